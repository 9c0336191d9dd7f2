"""Stage 4, in three parts: `tune` one split's search, `search` one share of its speech, `join` the shares."""

import argparse
from pathlib import Path

from cogspeech.base.ctm import read_ctm, write_ctm
from cogspeech.base.datadir import read_data_dir
from cogspeech.base.study import Study, set_name
from cogspeech.base.tables import write_table
from cogspeech.tools._shared import add_job_arguments, asr_system, folds_of, split_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["tune", "search", "join"])
    for name in ("data", "dump", "asr", "directory"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--lm", type=Path)
    parser.add_argument("--added", nargs="*", type=Path, default=[], help="further training data directories")
    parser.add_argument("--held-out", nargs="*", type=Path, default=[], help="further test sets, for the first model")
    parser.add_argument("--ngpu", type=int, default=0)
    add_job_arguments(parser)


def _shard(args: argparse.Namespace, data_dir: Path, job: int) -> Path:
    return args.directory / "shards" / f"{set_name(data_dir)}.{job}of{args.jobs}.ctm"


def _tune(args: argparse.Namespace, study: Study, folds: int) -> None:
    from cogspeech.asr.decoding import WEIGHTS_FILE, tune_graph
    from cogspeech.asr.lm import ARPA
    from cogspeech.asr.speech import Speech

    name = split_name(study.groups(folds), args.job)
    if not (args.directory / name / WEIGHTS_FILE).exists():
        dev_dir, dev = min(study.split(name, folds, args.added).dev.items())
        speech = Speech(read_data_dir(dev_dir).subset(dev), args.dump / set_name(dev_dir))
        system = asr_system(study, args.dump, args.asr, args.directory, name)
        tune_graph(system.listener(args.ngpu), args.lm / name / ARPA, speech, study.lang, system.graph)


def _search(args: argparse.Namespace, study: Study, folds: int) -> None:
    from cogspeech.asr.speech import Speech

    groups = study.groups(folds)
    share, number = divmod(args.job - 1, len(groups))
    name, own = split_name(groups, number + 1), args.data / study.test_sets[0]
    sets = {own: study.data(own.name).subset(study.split(name, folds).test.get(own, []))}
    sets |= {directory: read_data_dir(directory) for directory in args.held_out if number == 0}
    if waiting := [directory for directory in sets if not _shard(args, directory, args.job).exists()]:
        transcriber = asr_system(study, args.dump, args.asr, args.directory, name).transcriber(args.ngpu)
        for directory in waiting:
            speech = Speech(sets[directory], args.dump / set_name(directory))
            words = transcriber.transcribe(speech, share + 1, args.jobs // len(groups))
            write_ctm(_shard(args, directory, args.job), words)


def _join(args: argparse.Namespace, directory: Path) -> None:
    shards = filter(Path.exists, (_shard(args, directory, job + 1) for job in range(args.jobs)))
    words = {key: timed for shard in shards for key, timed in read_ctm(shard).items()}
    data, out = read_data_dir(directory), args.directory / set_name(directory)
    by_recording = data.by_recording().items()
    write_ctm(out / "ctm", {name: [w for u in turns for w in words.get(u.id, [])] for name, turns in by_recording})
    write_table(out / "text", {u.id: " ".join(timed.word for timed in words.get(u.id, [])) for u in data.utterances})


def run(args: argparse.Namespace) -> None:
    study = Study(args.data)
    if args.action == "join":
        for directory in (args.data / study.test_sets[0], *args.held_out):
            _join(args, directory)
    else:
        (_tune if args.action == "tune" else _search)(args, study, folds_of(args.asr))
