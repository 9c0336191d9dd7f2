"""Write each recording's speech and language measures as a table."""

import argparse
import math
from pathlib import Path

from cogspeech.base.files import write_rows
from cogspeech.base.progress import Progress
from cogspeech.base.study import Study
from cogspeech.classify.datasets import Source, load_samples
from cogspeech.classify.measures import all_measures, read_content_units
from cogspeech.classify.store import Store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--input", default="manual", help="as in results.tsv: manual, audio+manual, audio+asr...")
    parser.add_argument("--units", required=True, help="the list of content units")
    for name in ("ctm", "punctuated", "store"):
        parser.add_argument(f"--{name}", type=Path)


def run(args: argparse.Namespace) -> None:
    study, units = Study(args.data), read_content_units(args.units)
    samples, _ = load_samples(study, Source(args.input, args.ctm, args.punctuated, Store(args.store)))
    rows, progress = [], Progress(len(study.recordings))
    for done, row in enumerate(study.recordings, 1):
        measures = all_measures(samples[row["recording"]], units) if row["recording"] in samples else {}
        rows.append({key: row[key] for key in ("recording", "speaker", "label")})
        rows[-1] |= {name: "" if math.isnan(value) else f"{value:.5g}" for name, value in measures.items()}
        progress.update(done)
    write_rows(args.table, list(dict.fromkeys(column for row in rows for column in row)), rows)
