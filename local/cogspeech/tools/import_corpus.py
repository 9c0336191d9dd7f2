"""Stage 1: turn a corpus into Kaldi data directories, folds and an import report."""

import argparse
from collections import Counter
from pathlib import Path

from cogspeech.base.study import Study
from cogspeech.corpora import read_corpus
from cogspeech.corpora.corpus import ReadOptions
from cogspeech.corpora.prepare import prepare


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--layout", default="auto")
    parser.add_argument("--lang", default="")
    parser.add_argument("--targets", default="", help="score columns, separated by spaces or commas")
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--cv-split", default="official", choices=["official", "paper"])
    parser.add_argument("--apart-from", type=Path, help="add training data only, and nobody who is in this data root")


def run(args: argparse.Namespace) -> None:
    options = ReadOptions(args.lang, tuple(args.targets.replace(",", " ").split()), args.cv_split)
    corpus = read_corpus(args.corpus, args.layout, options)
    prepare(corpus, args.corpus, args.directory, args.lang, args.folds, args.apart_from)
    study = Study(args.directory)
    for name in study.sets:
        data = study.data(name)
        people = len({utterance.speaker for utterance in data.utterances})
        hours = f", {sum(map(data.seconds, data.utterances)) / 3600:.2f} h" if data.audio else ""
        print(f"  {name}: {len(data.utterances)} utterances, {people} speakers{hours}")
    labelled = [recording for recording in corpus.recordings if recording.label]
    for label, count in sorted(Counter(recording.label for recording in labelled).items()):
        print(f"  {label}: {count} recordings of {len({r.speaker for r in labelled if r.label == label})} people")
    for (action, reason), count in Counter((note.action, note.reason) for note in corpus.notes).items():
        print(f"  {count} {action}: {reason} ({args.directory / 'import_report.tsv'})")
