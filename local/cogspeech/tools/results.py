"""Rewrite exp/results.tsv and print the current scores; with --report, write RESULTS.md and report.html too."""

import argparse
import hashlib
from pathlib import Path

from cogspeech.base import runs
from cogspeech.base.config import load_conf
from cogspeech.base.files import read_json, read_rows, write_json, write_lines, write_rows
from cogspeech.base.stamps import fingerprint
from cogspeech.base.study import Study
from cogspeech.evaluate.results import COLUMNS
from cogspeech.report import verdicts
from cogspeech.report.collect import Scores, collect
from cogspeech.report.own_files import is_ours, rewriting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workdir", type=Path)
    parser.add_argument("--report", choices=["true", "false"], default="false")
    parser.add_argument("--caveat", default="", help="what these scores are no evidence of")
    parser.add_argument("--published", type=Path, help="a paper's figures, to set beside ours")
    parser.add_argument("--remember", metavar="KEY", help="note that the run with this key has finished")
    parser.add_argument("--if-unchanged", metavar="KEY", help="exit with 3, unless that run would have nothing to do")


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _write_pages(args: argparse.Namespace, scores: Scores) -> list[dict[str, str]]:
    """Each file is worked out again only when what it shows has changed. Returns the verdicts on the controls."""
    data, exp = args.workdir / "data", args.workdir / "exp"
    shown = read_json(exp / ".shown") if (exp / ".shown").exists() else {}
    figures = _digest(scores.rows, [fingerprint(directory) for _, directory in scores.lines])
    if shown.get("controls") != figures or not is_ours(exp, "controls.tsv"):
        with rewriting(exp, "controls.tsv"):
            write_rows(exp / "controls.tsv", verdicts.COLUMNS, verdicts.judge(args.workdir, scores.rows))
        write_json(exp / ".shown", shown := shown | {"controls": figures})
    judged, published = read_rows(exp / "controls.tsv"), load_conf(args.published) if args.published else None
    corpus = [fingerprint(path) for path in (data, data / "recordings.tsv", *sorted(data.glob("*/utt2spk")))]
    report, pages = _digest(figures, args.caveat, published, corpus), ("RESULTS.md", "report.html")
    present = [(exp / name).exists() and "report" in shown for name in pages]
    # An earlier report may not go stale, whatever the stop stage.
    if (args.report == "true" or any(present)) and (shown.get("report") != report or not all(present)):
        from cogspeech.report.markdown import markdown
        from cogspeech.report.page import FIGURES, write_report
        from cogspeech.report.sections import results_blocks, versions_section

        blocks = list(results_blocks(data, scores.rows, judged, args.caveat, published))
        with rewriting(exp, *pages, *FIGURES):
            write_lines(exp / "RESULTS.md", markdown([*blocks, *versions_section()]))
            write_report(args.workdir, blocks, scores.rows)
        write_json(exp / ".shown", shown | {"report": report})
    return judged


def run(args: argparse.Namespace) -> int:
    exp = args.workdir / "exp"
    if args.if_unchanged:
        if not runs.is_unchanged(exp, args.if_unchanged):
            return 3
        print("Nothing to do: everything is up to date.")
    scores = collect(args.workdir)
    with rewriting(exp, "results.tsv"):
        write_rows(exp / "results.tsv", [*COLUMNS, "dir"], scores.rows)
    judged = _write_pages(args, scores)
    if args.remember:
        runs.remember(exp, args.remember)
    if scores.lines:
        print(f"\nCurrent scores ({exp / 'results.tsv'}):")
    for line, directory in scores.lines:
        print(line, directory)
    if warnings := list(verdicts.warnings_of(judged)):
        print(f"\nControls that are not beaten at the 95% level ({exp / 'controls.tsv'}):", *warnings, sep="\n")
    if scores.stale:
        print(f"Left out until they are run again, since their inputs changed: {', '.join(map(str, scores.stale))}")
    if (
        scores.lines
        and (args.workdir / "data/corpus.json").exists()
        and (warning := Study(args.workdir / "data").test_set_warning())
    ):
        print(warning)
    if scores.lines and args.caveat:
        print(args.caveat)
    return 0
