"""RESULTS.md: figures and counts only, never anything that a person said."""

import platform
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

from cogspeech import __version__
from cogspeech.base.config import Conf
from cogspeech.base.study import Study
from cogspeech.report.corpus_tables import corpus_counts, demographics

type Rows = list[dict[str, str]]

_HEADINGS = {"asr": "Speech recognition", "punc": "Punctuation", "cls": "Classification"}
_LIBRARIES = ("espnet", "torch", "scikit-learn", "kaldiio", "sentencepiece", "nltk", "soundfile")
_COLUMNS = {
    "punc": ("f1", "precision", "recall", "f1_comma", "f1_period", "f1_question"),
    "cls": ("f1", "precision", "recall", "accuracy", "sensitivity", "specificity", "auc", "f1_folds", "f1_seeds"),
}


def _escape(text: object) -> str:
    """Users' labels and names stay text."""
    return re.sub(r"([\\`*|<>&]|\](?=[(\[:]))", r"\\\1", str(text))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    for cells in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(map(_escape, cells))} |"
    yield ""


def _cell(row: dict[str, str] | None) -> str:
    return "" if row is None else row["value"] + (f" [{row['low']}, {row['high']}]" if row["low"] else "")


def _task_table(task: str, rows: Rows) -> Iterator[str]:
    systems: dict[tuple[str, str], dict[str, dict[str, str]]] = {}
    for row in rows:
        systems.setdefault((row["system"], row["input"]), {})[row["metric"]] = row
    present = list(dict.fromkeys(row["metric"] for row in rows))
    metrics = [metric for metric in _COLUMNS.get(task, present) if metric in present]
    body = (
        [*key, next(iter(found.values()))["n"], *(_cell(found.get(m)) for m in metrics)]
        for key, found in systems.items()
    )
    yield from (f"## {_HEADINGS.get(task, _escape(task))}", "")
    yield from table(["system", "input", "n", *metrics], body)


def _beside_published(published: Conf, rows: Rows, counts: dict[str, str]) -> Iterator[str]:
    yield from (f"## Beside {published['source']}", "")
    if "corpus" in published:
        yield from (f"### {published['corpus']['title']}", "")
        figures = published["corpus"]["figures"].items()
        yield from table(
            ["", "published", "this run"], ([name, value, counts.get(name, "")] for name, value in figures)
        )
    for spec in published["tables"]:
        body = []
        for line in spec["rows"]:
            matching = [
                row
                for row in rows
                if row["task"] == line.get("task", spec.get("task"))
                and re.fullmatch(line["system"], row["system"])
                and re.fullmatch(line["input"], row["input"])
            ]
            body.append([line["name"], "published", *line["figures"]])
            for key in dict.fromkeys((row["system"], row["input"]) for row in matching) or [None]:
                ours = {row["metric"]: row for row in matching if (row["system"], row["input"]) == key}
                body.append(["", ", ".join(key) if key else "not run", *(_cell(ours.get(m)) for m in spec["metrics"])])
        yield from (f"### {spec['title']}", "")
        yield from table(["", "from", *spec["metrics"]], body)


def results_markdown(data: Path, rows: Rows, caveat: str, published: Conf | None) -> Iterator[str]:
    study = Study(data)
    counts = corpus_counts(study)
    yield from ("# Results", "")
    if caveat:
        yield from (f"**{caveat}**", "")
    yield from ("Brackets hold 95% intervals from 1,000 bootstrap resamples of people.", "", "## Corpus", "")
    yield from table(["", "count"], counts.items())
    if groups := demographics(study):
        yield from table(groups[0], groups[1:])
    for task in dict.fromkeys(row["task"] for row in rows):
        yield from _task_table(task, [row for row in rows if row["task"] == task])
    if published:
        yield from _beside_published(published, rows, counts)
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    yield from ("## Versions", "", f"cogspeech {__version__}, Python {platform.python_version()}, {libraries}")
