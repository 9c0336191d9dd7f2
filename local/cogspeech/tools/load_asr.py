"""Stage 3 for a pretrained recogniser: fetch it and, where its conf says so, fine-tune it on one split."""

import argparse
from pathlib import Path

from cogspeech.asr import WEIGHTS, backend_conf, backend_of
from cogspeech.asr.speech import Speech
from cogspeech.base.datadir import read_data_dir
from cogspeech.base.stamps import build_stamp
from cogspeech.base.study import NO_AUDIO, Portion, Study
from cogspeech.tools._shared import add_split_arguments, folds_of, split_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--added", nargs="*", type=Path, default=[], help="further data directories")
    add_split_arguments(parser)


def _speech(portion: Portion) -> list[Speech]:
    return [Speech(read_data_dir(at).subset(utterances)) for at, utterances in portion.items() if at.name != NO_AUDIO]


def run(args: argparse.Namespace) -> None:
    study, stamp, folds = Study(args.data), build_stamp(args.directory), folds_of(args.directory)
    name = split_name(study.groups(folds), args.split)
    backend, conf = backend_of(stamp.conf, stamp.conf_file), backend_conf(stamp.conf, stamp.conf_file)
    if backend == "whisper":
        conf.fetch(args.directory / name)
    elif backend == "wav2vec2" and not (args.directory / name / WEIGHTS).exists():
        from cogspeech.asr.wav2vec2 import Wav2Vec2

        model = Wav2Vec2(conf.model, ngpu=args.ngpu)  # a wrong name shows now, and decoding finds it in the cache
        if conf.epochs:
            split = study.split(name, folds, args.added)
            model.fine_tune(conf, _speech(split.train), _speech(split.dev), study.lang, args.directory / name)
