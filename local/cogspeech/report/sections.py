"""What RESULTS.md, report.html and the model card say: figures and counts only, never anything that a person said."""

import platform
import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from cogspeech import __version__
from cogspeech.base.config import Conf
from cogspeech.base.study import Study
from cogspeech.report.corpus_tables import corpus_counts, demographics
from cogspeech.report.verdicts import warnings_of

type Rows = list[dict[str, str]]


class Heading(NamedTuple):
    level: int
    text: str


class Paragraph(NamedTuple):
    text: str
    strong: bool = False


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


type Block = Heading | Paragraph | Table

_HEADINGS = {"asr": "Speech recognition", "punc": "Punctuation", "cls": "Classification"}
_LIBRARIES = ("espnet", "torch", "scikit-learn", "kaldiio", "sentencepiece", "nltk", "soundfile", "transformers")
_COLUMNS = {
    "punc": ("f1", "precision", "recall", "f1_comma", "f1_period", "f1_question"),
    "cls": (
        "f1",
        "precision",
        "recall",
        "accuracy",
        "sensitivity",
        "specificity",
        "auc",
        "f1_folds",
        "f1_seeds",
        "auc_seeds",
    ),
}


def _cell(row: dict[str, str] | None) -> str:
    return "" if row is None else row["value"] + (f" [{row['low']}, {row['high']}]" if row["low"] else "")


def corpus_section(study: Study) -> Iterator[Block]:
    yield from (Heading(2, "Corpus"), Table(["", "count"], list(corpus_counts(study).items())))
    if groups := demographics(study):
        yield Table(groups[0], groups[1:])
    if warning := study.test_set_warning():
        yield Paragraph(warning, True)


def score_sections(rows: Rows, verdicts: Rows) -> Iterator[Block]:
    for task in dict.fromkeys(row["task"] for row in rows):
        systems: dict[tuple[str, str], dict[str, dict[str, str]]] = {}
        for row in rows:
            if row["task"] == task:
                systems.setdefault((row["system"], row["input"]), {})[row["metric"]] = row
        present = list(dict.fromkeys(metric for found in systems.values() for metric in found))
        metrics = [metric for metric in _COLUMNS.get(task, present) if metric in present]
        body = [
            [*key, next(iter(found.values()))["n"], *(_cell(found.get(metric)) for metric in metrics)]
            for key, found in systems.items()
        ]
        yield from (Heading(2, _HEADINGS.get(task, task)), Table(["system", "input", "n", *metrics], body))
        yield from _control_section([row for row in verdicts if row["task"] == task])


def _control_section(verdicts: Rows) -> Iterator[Block]:
    if not verdicts:
        return
    controls = list(dict.fromkeys(row["control"] for row in verdicts))
    gains: dict[tuple[str, str], dict[str, str]] = {}
    for row in verdicts:
        gains.setdefault((row["system"], row["input"]), {})[row["control"]] = _cell(row | {"value": row["gain"]})
    better = "higher the AUC is" if verdicts[0]["metric"] == "auc" else "lower the MAE is"
    yield Heading(3, "Against the controls")
    yield from (Paragraph(warning, True) for warning in warnings_of(verdicts))
    yield Paragraph(
        f"How much {better} than each control's, on the same people; a control below chance counts as at chance. "
        "To beat one, the interval must lie above 0."
    )
    yield Table(
        ["system", "input", *controls], [[*key, *(row.get(c, "") for c in controls)] for key, row in gains.items()]
    )


def _beside_published(published: Conf, rows: Rows, counts: dict[str, str]) -> Iterator[Block]:
    yield Heading(2, f"Beside {published['source']}")
    if "corpus" in published:
        figures = [[name, value, counts.get(name, "")] for name, value in published["corpus"]["figures"].items()]
        yield from (Heading(3, published["corpus"]["title"]), Table(["", "published", "this run"], figures))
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
        yield from (Heading(3, spec["title"]), Table(["", "from", *spec["metrics"]], body))


def versions_section() -> Iterator[Block]:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    yield from (
        Heading(2, "Versions"),
        Paragraph(f"cogspeech {__version__}, Python {platform.python_version()}, {libraries}"),
    )


def results_blocks(data: Path, rows: Rows, verdicts: Rows, caveat: str, published: Conf | None) -> Iterator[Block]:
    study = Study(data)
    yield Heading(1, "Results")
    if caveat:
        yield Paragraph(caveat, True)
    yield Paragraph(
        "Brackets hold 95% intervals from 1,000 bootstrap resamples of people; for _seeds, the range over seeds."
    )
    yield from corpus_section(study)
    yield from score_sections(rows, verdicts)
    if published:
        yield from _beside_published(published, rows, corpus_counts(study))
