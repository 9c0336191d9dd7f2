"""Stage 7, in two parts: `fit` one job's share of the folds, `score` all the predictions."""

import argparse
import json
from collections import Counter
from pathlib import Path

from cogspeech.base.files import read_json, write_lines, write_rows
from cogspeech.base.progress import notice
from cogspeech.base.stamps import build_stamp
from cogspeech.base.study import Study
from cogspeech.classify import build_estimator, reads
from cogspeech.classify.samples import LABEL, Source, load_dataset
from cogspeech.evaluate.folds import Task
from cogspeech.evaluate.metrics import score_predictions
from cogspeech.evaluate.results import Scorer, write_results
from cogspeech.tools._shared import add_job_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["fit", "score"])
    parser.add_argument("data", type=Path)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--ctm", type=Path, help="a recogniser's words; without it, the manual ones")
    parser.add_argument("--punctuated", type=Path, help="stage 6's text for those words")
    parser.add_argument("--added", nargs="*", type=Path, default=[], help="further data roots, for training only")
    parser.add_argument("--ngpu", type=int, default=0)
    add_job_arguments(parser)


def _task(args: argparse.Namespace) -> Task:
    stamp, study = build_stamp(args.directory), Study(args.data)
    target, needs_audio = stamp.options["target"], reads(stamp.conf, stamp.conf_file) != "text"
    added = [load_dataset(Study(root), target, Source(needs_audio)) for root in args.added]
    return Task.of(study, target, load_dataset(study, target, Source(needs_audio, args.ctm, args.punctuated)), added)


def _fit(args: argparse.Namespace) -> None:
    from cogspeech.classify.estimator import FitContext
    from cogspeech.evaluate.cross_validation import run_share

    stamp, task = build_stamp(args.directory), _task(args)
    context = FitContext(len(task.classes), ngpu=args.ngpu)
    estimator = build_estimator(stamp.conf, stamp.conf_file)
    run_share(estimator, task, int(stamp.options["seeds"]), context, args.directory, args.job, args.jobs)
    if args.job == 1:
        left_out = ({"recording": name, "reason": reason} for name, reason in task.dataset.left_out.items())
        write_rows(args.directory / "left_out.tsv", ["recording", "reason"], left_out)
        for reason, count in Counter(task.dataset.left_out.values()).items():
            notice(f"{count} recordings left out: {reason} ({args.directory / 'left_out.tsv'})")


def _score(args: argparse.Namespace) -> None:
    options, out = build_stamp(args.directory).options, args.directory
    by_seed = []
    for seed in range(int(options["seeds"])):
        entries = [entry for path in (out / "folds").glob(f"[0-9]*.seed{seed}.json") for entry in read_json(path)]
        entries.sort(key=lambda entry: entry["row"]["recording"])
        by_seed.append(rows := [entry["row"] for entry in entries])
        write_rows(out / (f"predictions.seed{seed}.csv" if seed else "predictions.csv"), list(rows[0]), rows)
        if explained := [{"recording": e["row"]["recording"], **e["explanation"]} for e in entries if e["explanation"]]:
            write_lines(out / "attention.jsonl", (json.dumps(entry, ensure_ascii=False) for entry in explained))
    task = "cls" if options["target"] == LABEL else options["target"]
    results, summary = score_predictions(by_seed, Scorer(task, options["system"], options["input"]))
    write_results(out, results, summary)
    print(summary[0], out)


def run(args: argparse.Namespace) -> None:
    (_fit if args.action == "fit" else _score)(args)
