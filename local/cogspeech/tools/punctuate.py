"""Stage 6, in three parts: `train` one split's model, `restore` its test people's marks, `score` all splits."""

import argparse
from pathlib import Path

from cogspeech.base.ctm import read_ctm
from cogspeech.base.errors import UserError
from cogspeech.base.progress import Progress
from cogspeech.base.stamps import build_stamp
from cogspeech.base.study import Study, utterances_in
from cogspeech.base.tables import read_table, write_table
from cogspeech.evaluate.punctuation_f1 import score_punctuation
from cogspeech.evaluate.results import Scorer, write_results
from cogspeech.punctuation import build_punctuator
from cogspeech.punctuation.streams import Stream, outside_streams, own_streams, recording_tokens
from cogspeech.tools._shared import add_split_arguments, folds_of, split_name

_OUTSIDE_DEV_SHARE = 0.05


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["train", "restore", "score"])
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("directory", type=Path, nargs="?")
    parser.add_argument("--ctm", type=Path, help="a recogniser's words; without it, the manual ones")
    add_split_arguments(parser)


def _train(args: argparse.Namespace, study: Study, name: str) -> None:
    from cogspeech.base import compute
    from cogspeech.base.training import Session
    from cogspeech.punctuation.punctuator import WEIGHTS

    stamp, directory = build_stamp(args.model), args.model / name
    if (directory / WEIGHTS).exists():
        return
    punctuator, split = build_punctuator(stamp.conf, stamp.conf_file), study.split(name, folds_of(args.model))
    own, dev = (own_streams(utterances_in(part)) for part in (split.train, split.dev))
    if not (streams := own + outside_streams(punctuator.text, study.lang)):
        raise UserError(f"{name}: no punctuated text to learn from; list some under 'text' in {stamp.conf_file}")
    if not dev:
        last = streams.pop()
        cut = len(last.words) - max(1, round(_OUTSIDE_DEV_SHARE * len(last.words)))
        streams.append(Stream(last.words[: cut or 1], last.labels[: cut or 1], last.speaker))
        dev = [Stream(last.words[cut:], last.labels[cut:])]
    punctuator.min_people = study.min_people(punctuator.min_people)
    session = Session(compute.device(args.ngpu), 0, directory / "checkpoint.pt", Progress(1).update)
    punctuator.fit(streams, dev, study.lang, session, directory)


def _restore(args: argparse.Namespace, study: Study, name: str) -> None:
    from cogspeech.base import compute
    from cogspeech.punctuation.restoring import restore

    stamp, directory = build_stamp(args.model), args.directory / name
    if (directory / "text").exists():
        return
    punctuator = build_punctuator(stamp.conf, stamp.conf_file)
    punctuator.load(args.model / name, compute.device(args.ngpu))
    restored = restore(punctuator, study.split(name, folds_of(args.model)), args.ctm and read_ctm(args.ctm), directory)
    write_table(directory / "text", {recording: " ".join(tokens) for recording, tokens in restored.items()})


def _score(args: argparse.Namespace, study: Study, names: list[str]) -> None:
    restored = {key: text for name in names for key, text in read_table(args.directory / name / "text").items()}
    write_table(args.directory / "text", restored)
    utterances = [u for name in study.test_sets[: 1 if args.ctm else None] for u in study.data(name).utterances]
    options = build_stamp(args.directory).options
    results, summary = score_punctuation(
        recording_tokens(utterances),
        {key: text.split() for key, text in restored.items()},
        {utterance.recording: utterance.speaker for utterance in utterances},
        Scorer("punc", options["system"], options["input"]),
    )
    write_results(args.directory, results, summary)
    for line in summary:
        print(line, args.directory)


def run(args: argparse.Namespace) -> None:
    study = Study(args.data)
    groups = study.groups(folds_of(args.model))
    if args.action == "score":
        _score(args, study, list(groups))
    else:
        (_train if args.action == "train" else _restore)(args, study, split_name(groups, args.split))
