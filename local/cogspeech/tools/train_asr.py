"""Stage 3: train the recogniser of one split."""

import argparse
from pathlib import Path

from cogspeech.base.stamps import build_stamp
from cogspeech.base.study import Study
from cogspeech.features.fbank import Fbank
from cogspeech.features.store import feature_dir
from cogspeech.tools._shared import add_split_arguments, conf_of, folds_of, split_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path)
    parser.add_argument("dump", type=Path)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--added", nargs="*", type=Path, default=[], help="further data directories")
    add_split_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from cogspeech.asr import WEIGHTS, training

    study, stamp, folds = Study(args.data), build_stamp(args.directory), folds_of(args.directory)
    split = study.split(split_name(study.groups(folds), args.split), folds, args.added)
    if (args.directory / split.name / WEIGHTS).exists():
        return
    recipe = training.Recipe(
        dump=args.dump,
        fbank=conf_of(Fbank, feature_dir(args.dump, args.data / study.test_sets[0])),
        speeds=stamp.options["speed_perturb_factors"].split(),
        token_type=stamp.options["token_type"],
        nbpe=int(stamp.options.get("nbpe", 0)),
        lang=study.lang,
        ngpu=args.ngpu,
        min_people=study.min_people(),
    )
    training.train(stamp.conf, stamp.conf_file, split, recipe, args.directory / split.name)
