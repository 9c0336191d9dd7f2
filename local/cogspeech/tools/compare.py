"""Test two systems against each other on the same people, and show what differs between their settings."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cogspeech.base.errors import UserError, unknown
from cogspeech.base.files import read_rows, read_text
from cogspeech.base.stamps import STAMP, is_current, read_stamp
from cogspeech.evaluate.paired import Difference, compare_errors, compare_predictions
from cogspeech.evaluate.results import SCORES

_SHOWN = ("wer", "cer", "f1", "accuracy", "auc", "mae", "rmse")
_HELP = "a directory under exp/, or a system's name in exp/results.tsv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help=_HELP)
    parser.add_argument("b", metavar="B", help=_HELP)
    parser.add_argument("--workdir", type=Path, default=Path(), help="where names are looked up")


def _scored_dirs(name: str, workdir: Path) -> dict[tuple[str, str, str], Path]:
    """By task, input and first metric."""
    if (path := Path(name)).exists():
        found = [
            scores.parent
            for scores in (path if path.is_dir() else path.parent).rglob(SCORES)
            if ".replaced" not in scores.parts
        ]
    else:
        table = workdir / "exp/results.tsv"
        rows = read_rows(table) if table.exists() else []
        if not (found := [workdir / row["dir"] for row in rows if row["system"] == name]):
            hint = unknown("system", name, {row["system"] for row in rows}) if rows else f"no {table} to look it up in"
            raise UserError(f"{name}: no such directory, and {hint}")
    keyed: dict[tuple[str, str, str], Path] = {}
    for directory in sorted(set(found)):
        if (rows := read_rows(directory / SCORES)) and rows[0]["task"] != "punc":
            if (directory / STAMP).exists() and not is_current(directory.resolve()):
                raise UserError(f"{directory}: its inputs have changed; run it again first")
            if keyed.setdefault((rows[0]["task"], rows[0]["input"], rows[0]["metric"]), directory) != directory:
                raise UserError(f"{name}: holds several systems; name one, such as {directory}")
    if not keyed:
        raise UserError(f"{name}: holds no WER or classifier scores; give {_HELP}")
    return keyed


def _flat(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        yield from _flat(value, f"{prefix}{key}.") if isinstance(value, dict) and value else [(prefix + key, value)]


def _settings(directory: Path) -> dict[str, Any]:
    """For a WER, those of the decoding and the training above it too."""
    stamps = [read_stamp(at) for at in (directory, *directory.resolve().parents[:3]) if (at / STAMP).exists()]
    return {key: value for stamp in stamps for key, value in _flat(stamp.conf | stamp.options) if key != "system"}


def _test(first: Path, second: Path, metric: str) -> dict[str, Difference]:
    if metric in ("wer", "cer"):
        if read_text(first / "ref.trn") != read_text(second / "ref.trn"):
            raise UserError(f"{first} and {second} were scored against different references")
        return compare_errors(read_rows(first / "speakers.tsv"), read_rows(second / "speakers.tsv"), metric)
    rows, others = (read_rows(directory / "predictions.csv") for directory in (first, second))
    truths = {row["recording"]: row["truth"] for row in others}
    if any(truths.get(row["recording"], row["truth"]) != row["truth"] for row in rows) or not (
        found := compare_predictions(rows, others)
    ):
        raise UserError(f"{first} and {second} were not scored on the same recordings and targets")
    return found


def _loser_is_beaten(first: Path, second: Path, differences: dict[str, Difference]) -> bool:
    """Against a classifier below chance, it is chance that has to be beaten."""
    if "auc" not in differences or min((auc := differences["auc"]).first, auc.second) >= 0.5:
        return True
    winner, loser = (
        read_rows(at / "predictions.csv") for at in ((first, second) if auc.value > 0 else (second, first))
    )
    return compare_predictions(winner, loser, is_control=True)["auc"].low > 0


def _report(first: Path, second: Path, metric: str) -> Iterator[str]:
    differences = _test(first, second, metric)
    yield from (f"A: {first}", f"B: {second}")
    for name, found in ((name, differences[name]) for name in _SHOWN if name in differences):
        digits, unit = (
            3 if name in ("auc", "mae", "rmse") else 2,
            "speakers" if name in ("wer", "cer") else "recordings",
        )
        a, b, low, high = (f"{figure:.{digits}f}" for figure in (found.first, found.second, found.low, found.high))
        better = "A" if (found.value > 0) == (name in ("f1", "accuracy", "auc")) else "B"
        verdict = "no significant difference" if found.low <= 0 <= found.high else f"{better} is better"
        if verdict.endswith("better") and not _loser_is_beaten(first, second, differences):
            verdict = "neither is better than chance"
        line = f"  {name.upper():<9}A {a}, B {b}, A - B {found.value:+.{digits}f}"
        if found.enough_people:
            yield f"{line} [{low}, {high}], p = {found.p:.3f}, {found.n} {unit}: {verdict}"
        else:
            yield f"{line} (too few people to test), {found.n} {unit}"
    ours, theirs = _settings(first), _settings(second)
    for key in sorted(ours.keys() | theirs.keys()):
        if ours.get(key) != theirs.get(key):
            yield f"  differs: {key}: {ours.get(key, '(none)')} | {theirs.get(key, '(none)')}"


def run(args: argparse.Namespace) -> None:
    first, second = _scored_dirs(args.a, args.workdir), _scored_dirs(args.b, args.workdir)
    # The same task on the same input, where there is one; failing that, across inputs.
    pairs = [(key, key) for key in first if key in second] or [
        (a, b) for a in first for b in second if a[::2] == b[::2]
    ]
    if not pairs:
        raise UserError(f"{args.a} and {args.b} have no task in common")
    print("\n\n".join("\n".join(_report(first[a], second[b], a[2])) for a, b in pairs))
    print("Intervals are 95%, from a paired bootstrap over people.")
