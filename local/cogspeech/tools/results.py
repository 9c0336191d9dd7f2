"""Rewrite exp/results.tsv and print the current scores; with --report, write exp/RESULTS.md too."""

import argparse
import hashlib
from pathlib import Path

from cogspeech.base.config import load_conf
from cogspeech.base.files import read_text, write_lines, write_rows
from cogspeech.base.stamps import fingerprint
from cogspeech.evaluate.results import COLUMNS
from cogspeech.report.collect import Scores, collect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workdir", type=Path)
    parser.add_argument("--report", choices=["true", "false"], default="false")
    parser.add_argument("--caveat", default="", help="what these scores are no evidence of")
    parser.add_argument("--published", type=Path, help="a paper's figures, to set beside ours")


def _write_report(args: argparse.Namespace, scores: Scores) -> None:
    """The page ends with a digest of what it shows, so that an unchanged one is not worked out again."""
    data, page = args.workdir / "data", args.workdir / "exp/RESULTS.md"
    published = load_conf(args.published) if args.published else None
    inputs = [fingerprint(path) for path in (data, data / "recordings.tsv", *sorted(data.glob("*/utt2spk")))]
    digest = f"<!-- {hashlib.sha256(repr([scores.rows, args.caveat, published, inputs]).encode()).hexdigest()[:16]} -->"
    if page.exists() and digest in read_text(page):
        return
    if args.report == "true" or page.exists():  # an earlier report may not go stale
        from cogspeech.report.markdown import results_markdown

        write_lines(page, [*results_markdown(data, scores.rows, args.caveat, published), "", digest])


def run(args: argparse.Namespace) -> None:
    scores = collect(args.workdir)
    write_rows(args.workdir / "exp/results.tsv", [*COLUMNS, "dir"], scores.rows)
    _write_report(args, scores)
    if scores.lines:
        print(f"\nCurrent scores ({args.workdir / 'exp/results.tsv'}):")
    for line, directory in scores.lines:
        print(line, directory)
    if scores.stale:
        print(f"Left out until they are run again, since their inputs changed: {', '.join(map(str, scores.stale))}")
    if scores.lines and args.caveat:
        print(args.caveat)
