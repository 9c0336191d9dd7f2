"""Stage 7, in two parts: `fit` one job's share of the folds, `score` all the predictions."""

import argparse
import json
from collections import Counter
from pathlib import Path

from cogspeech.base.files import read_json, write_lines, write_rows
from cogspeech.base.progress import notice
from cogspeech.base.stamps import build_stamp
from cogspeech.classify.datasets import LABEL
from cogspeech.evaluate.experiment import Experiment
from cogspeech.evaluate.metrics import score_predictions
from cogspeech.evaluate.results import Scorer, write_results
from cogspeech.tools._shared import add_job_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["fit", "score"])
    parser.add_argument("directory", type=Path, help="its stamp names the conf and the inputs")
    parser.add_argument("--ngpu", type=int, default=0)
    add_job_arguments(parser)


def _fit(args: argparse.Namespace) -> None:
    from cogspeech.evaluate.cross_validation import run_share

    experiment = Experiment(args.directory, args.ngpu)
    task, estimator, seeds = experiment.task, experiment.estimator(), int(experiment.options["seeds"])
    if seeds > 1 and not estimator.uses_seed:
        notice(f"--seeds {seeds} does not apply: this model has no randomness, so it runs once")
        seeds = 1
    run_share(estimator, task, seeds, experiment.context, args.directory, args.job, args.jobs)
    if args.job == 1:
        left_out = ({"recording": name, "reason": reason} for name, reason in task.dataset.left_out.items())
        write_rows(args.directory / "left_out.tsv", ["recording", "reason"], left_out)
        for reason, count in Counter(task.dataset.left_out.values()).items():
            notice(f"{count} recordings left out: {reason} ({args.directory / 'left_out.tsv'})")


def _score(out: Path) -> None:
    options, by_seed = build_stamp(out).options, []
    for seed in range(int(options["seeds"])):
        folds = [read_json(path) for path in sorted((out / "folds").glob(f"[0-9]*.seed{seed}.json"))]
        if not folds:  # a model with no randomness has run once
            break
        rows, attention = (
            sorted((item for fold in folds for item in fold[part]), key=lambda item: item["recording"])
            for part in ("rows", "attention")
        )
        by_seed.append(rows)
        write_rows(out / (f"predictions.seed{seed}.csv" if seed else "predictions.csv"), list(rows[0]), rows)
        if attention:
            write_lines(out / "attention.jsonl", (json.dumps(entry, ensure_ascii=False) for entry in attention))
        if not seed and (epochs := [row for fold in folds for row in fold["epochs"]]):
            write_rows(out / "epochs.tsv", list(epochs[0]), epochs)
    task = "cls" if options["target"] == LABEL else options["target"]
    results, summary = score_predictions(by_seed, Scorer(task, options["system"], options["input"]))
    write_results(out, results, summary)
    print(summary[0], out)


def run(args: argparse.Namespace) -> None:
    if args.action == "fit":
        _fit(args)
    else:
        _score(args.directory)
