"""Stage 1: turn a corpus into Kaldi data directories, folds and an import report."""

import argparse
from pathlib import Path

from cogspeech.base.study import Study
from cogspeech.corpora import read_corpus
from cogspeech.corpora.corpus import ReadOptions
from cogspeech.corpora.prepare import prepare
from cogspeech.corpora.summary import counts, readings
from cogspeech.tools._shared import add_speaker_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--layout", default="auto")
    parser.add_argument("--lang", default="")
    parser.add_argument("--targets", default="", help="score columns, separated by spaces or commas")
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--cv-split", default="official", choices=["official", "paper"])
    parser.add_argument("--apart-from", type=Path, help="add training data only, and nobody who is in this data root")
    add_speaker_arguments(parser)


def run(args: argparse.Namespace) -> None:
    targets = tuple(args.targets.replace(",", " ").split())
    options = ReadOptions(args.lang, targets, args.cv_split, args.participant, args.examiner, bool(args.apart_from))
    corpus = read_corpus(args.corpus, args.layout, options)
    try:
        prepare(corpus, args.corpus, args.directory, args.lang, args.folds, args.apart_from)
    finally:  # how the files were read may explain a fault
        for line in readings(corpus.notes):
            print(f"  {line}")
    for line in counts(corpus, Study(args.directory)):
        print(f"  {line}")
