"""Self-contained HTML pages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2

from cogspeech.base.files import read_rows, write_text
from cogspeech.report.sections import Block, Rows, Table, versions_section
from cogspeech.report.verdicts import predicted_systems

FIGURES = [f"figures/{name}.svg" for name in ("roc", "calibration", "training", "predicted_*")]


def render(template: str, **values: Any) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return pages.get_template(template).render(values)


def _confusions(systems: dict[str, Path]) -> Iterator[tuple[str, Table]]:
    for name, directory in systems.items():
        if not name.startswith("control_"):
            counts = Counter((row["truth"], row["prediction"]) for row in read_rows(directory / "predictions.csv"))
            classes = sorted({label for pair in counts for label in pair})
            body = [[truth, *(counts[truth, guess] for guess in classes)] for truth in classes]
            yield name, Table(["true \\ predicted", *classes], body)


def write_report(workdir: Path, blocks: Sequence[Block], rows: Rows) -> None:
    """exp/report.html, and its figures as files of their own."""
    from cogspeech.report.figures import draw

    by_task: dict[str, dict[str, Path]] = {}
    for (task, system, input_name), directory in predicted_systems(workdir, rows).items():
        by_task.setdefault(task, {})[f"{system}, {input_name}"] = directory
    trained = {(workdir / row["dir"]).parents[2] for row in rows if row["task"] == "asr"}
    figures = draw(by_task, {directory.name: directory for directory in sorted(trained)})
    for name, _, svg in figures:
        write_text(workdir / "exp/figures" / name, svg)
    confusions = list(_confusions(by_task.get("cls", {})))
    page = render("report.html", blocks=blocks, figures=figures, confusions=confusions, footer=list(versions_section()))
    write_text(workdir / "exp/report.html", page)
