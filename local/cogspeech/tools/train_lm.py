"""Stage 3: estimate the n-gram model of one split."""

import argparse
from pathlib import Path

from cogspeech.asr.lm import ARPA, LmConf, train_lm
from cogspeech.base.study import Study
from cogspeech.tools._shared import add_split_arguments, conf_of, folds_of, split_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--added", nargs="*", type=Path, default=[], help="further data directories")
    add_split_arguments(parser)


def run(args: argparse.Namespace) -> None:
    study, folds = Study(args.data), folds_of(args.directory)
    split = study.split(split_name(study.groups(folds), args.split), folds, args.added)
    if not (args.directory / split.name / ARPA).exists():
        train_lm(conf_of(LmConf, args.directory), split, study, args.directory / split.name)
