"""Stage 4, in three parts: `tune` one split's search, `search` one share of its speech, `join` the shares."""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

from cogspeech.asr.decode_conf import DecodeConf
from cogspeech.base.ctm import TimedWord, read_ctm, write_ctm
from cogspeech.base.stamps import build_stamp
from cogspeech.base.study import Study
from cogspeech.base.tables import write_table
from cogspeech.tools._shared import add_job_arguments, conf_of, folds_of, split_name

if TYPE_CHECKING:
    from cogspeech.asr.recogniser import Recogniser


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["tune", "search", "join"])
    for name in ("data", "dump", "asr", "directory"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--lm", type=Path)
    parser.add_argument("--ngpu", type=int, default=0)
    add_job_arguments(parser)


def _recogniser(args: argparse.Namespace, name: str) -> "Recogniser":
    from cogspeech.asr.recogniser import Recogniser

    return Recogniser(args.asr / name, args.ngpu, conf_of(DecodeConf, args.directory))


def _shard(args: argparse.Namespace, job: int) -> Path:
    return args.directory / "shards" / f"{job}of{args.jobs}.ctm"


def _tune(args: argparse.Namespace, study: Study, folds: int) -> None:
    from cogspeech.asr.decoding import WEIGHTS_FILE, tune_graph
    from cogspeech.asr.lm import ARPA
    from cogspeech.features.store import feature_dir

    name = split_name(study.groups(folds), args.job)
    if not (args.directory / name / WEIGHTS_FILE).exists():
        dev_dir, dev = next(iter(study.split(name, folds).dev.items()))
        features = feature_dir(args.dump, dev_dir)
        tune_graph(_recogniser(args, name), args.lm / name / ARPA, features, dev, study.lang, args.directory / name)


def _search(args: argparse.Namespace, study: Study, folds: int) -> None:
    from cogspeech.asr.decoding import Transcriber
    from cogspeech.features.fbank import Fbank
    from cogspeech.features.store import feature_dir

    groups = study.groups(folds)
    share, number = divmod(args.job - 1, len(groups))
    name, test_dir = split_name(groups, number + 1), args.data / study.test_sets[0]
    features, search = feature_dir(args.dump, test_dir), build_stamp(args.directory).options["search"]
    transcriber = Transcriber(
        _recogniser(args, name), search, args.directory / name, conf_of(Fbank, features), study.lang
    )
    test = study.split(name, folds).test.get(test_dir, [])
    write_ctm(_shard(args, args.job), transcriber.transcribe(features, test, share + 1, args.jobs // len(groups)))


def _join(args: argparse.Namespace, study: Study) -> None:
    words = {key: timed for job in range(args.jobs) for key, timed in read_ctm(_shard(args, job + 1)).items()}
    data, out = study.data(study.test_sets[0]), args.directory / study.test_sets[0]
    by_recording: dict[str, list[TimedWord]] = defaultdict(list)
    for recording, utterances in data.by_recording().items():
        by_recording[recording] = [word for utterance in utterances for word in words.get(utterance.id, [])]
    write_ctm(out / "ctm", by_recording)
    write_table(out / "text", {u.id: " ".join(timed.word for timed in words.get(u.id, [])) for u in data.utterances})


def run(args: argparse.Namespace) -> None:
    study, folds = Study(args.data), folds_of(args.asr)
    if args.action == "tune":
        _tune(args, study, folds)
    elif args.action == "join":
        _join(args, study)
    elif not _shard(args, args.job).exists():
        _search(args, study, folds)
