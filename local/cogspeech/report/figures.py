"""The report's plots, as SVG."""

import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from cycler import cycler
from matplotlib.figure import Figure

from cogspeech.base.files import read_rows
from cogspeech.base.labels import control_class
from cogspeech.evaluate.metrics import Rows
from cogspeech.evaluate.roc import fold_numbers, roc_curve

type Systems = dict[str, Path]  # by the name to show

_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "cogspeech",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "axes.prop_cycle": cycler(color=[*matplotlib.color_sequences["tab10"], *matplotlib.color_sequences["tab20b"][::2]]),
}
_DIAGONAL: Any = {"color": "0.8", "linewidth": 1, "zorder": 0}
_COLUMNS = 3
_CALIBRATION_BINS = 5


def _panels(titles: list[str], x_label: str, y_label: str) -> tuple[Figure, Any]:
    columns, rows = min(_COLUMNS, len(titles)), -(-len(titles) // _COLUMNS)
    figure = Figure((3.6 * columns, 3.2 * rows))
    spacing = {"wspace": 0.3, "hspace": 0.55}
    margins = {"left": 0.18 / columns, "right": 0.98, "bottom": 0.16 / rows, "top": 1 - 0.15 / rows}
    grid = figure.add_gridspec(rows, columns, **spacing, **margins)
    panels = [figure.add_subplot(grid[divmod(number, columns)]) for number in range(len(titles))]
    for panel, title in zip(panels, titles, strict=True):
        panel.set(xlabel=x_label, ylabel=y_label)
        panel.set_title(title.replace(", ", "\n", 1), fontsize=9, y=1.0)
        panel.locator_params(nbins=4)
    return figure, panels


def _square(x_label: str, y_label: str, lines: int) -> tuple[Figure, Any]:
    figure = Figure((10, max(4.4, 0.2 * lines + 0.8)))
    panel = figure.add_axes((0.06, 0.12, 0.38, 0.84), xlabel=x_label, ylabel=y_label)
    panel.plot([0, 1], [0, 1], **_DIAGONAL)
    return figure, panel


def _negative_class(rows: Rows) -> str:
    """The control class or, with none, the first."""
    classes = [column[2:] for column in rows[0] if column.startswith("p_")]
    return control_class(classes) or classes[0]


def _positive(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Who is outside the negative class, and the probability given to that."""
    negative = _negative_class(rows)
    is_positive = np.array([row["truth"] != negative for row in rows])
    return is_positive, 1 - np.array([float(row[f"p_{negative}"]) for row in rows])


def _roc(predictions: dict[str, Rows]) -> Figure:
    figure, panel = _square("1 - specificity", "sensitivity", len(predictions))
    for name, rows in predictions.items():
        style = ":" if name.startswith("control_") else "-"
        false_alarms, hits = roc_curve(*_positive(rows), fold_numbers(rows))
        panel.plot(false_alarms, hits, style, label=f"{name} (AUC {np.trapezoid(hits, false_alarms):.3f})")
    panel.legend(loc="upper left", bbox_to_anchor=(1.03, 1))
    return figure


def _calibration(predictions: dict[str, Rows]) -> Figure:
    figure, panel = _square(
        "mean predicted probability, in fifths of the recordings", "observed share", len(predictions)
    )
    for name, rows in predictions.items():
        positive, chances = _positive(rows)
        bins = np.array_split(np.argsort(chances, kind="stable"), min(_CALIBRATION_BINS, len(rows)))
        panel.plot([chances[at].mean() for at in bins], [positive[at].mean() for at in bins], "o-", ms=3, label=name)
    panel.legend(loc="upper left", bbox_to_anchor=(1.03, 1))
    return figure


def _against_truth(task: str, predictions: dict[str, Rows]) -> Figure:
    figure, panels = _panels(list(predictions), f"true {task}", f"predicted {task}")
    for panel, rows in zip(panels, predictions.values(), strict=True):
        truth, predicted = (np.array([float(row[column]) for row in rows]) for column in ("truth", "prediction"))
        panel.plot(*[[truth.min(), truth.max()]] * 2, **_DIAGONAL)
        panel.plot(truth, predicted, "o", ms=3, alpha=0.5)
    return figure


def _training(curves: dict[str, list[dict[str, str]]]) -> Figure:
    figure, panels = _panels(list(curves), "epoch", "")
    for panel, rows in zip(panels, curves.values(), strict=True):
        column = "dev_loss" if "dev_loss" in rows[0] else "dev_score"
        panel.set_ylabel("dev loss" if column == "dev_loss" else "dev macro F, or minus the MAE")
        for fold in dict.fromkeys(row["fold"] for row in rows):
            own = [row for row in rows if row["fold"] == fold]
            panel.plot([int(row["epoch"]) for row in own], [float(row[column]) for row in own], linewidth=0.8)
    return figure


def _figures(by_task: dict[str, Systems], recognisers: Systems) -> Iterator[tuple[str, str, Figure]]:
    curves = {
        name: [row for path in sorted(directory.glob("*/epochs.tsv")) for row in read_rows(path)]
        for name, directory in recognisers.items()
    }
    for task, systems in by_task.items():
        predictions: dict[str, Rows] = {
            name: read_rows(directory / "predictions.csv") for name, directory in systems.items()
        }
        real = {name: rows for name, rows in predictions.items() if not name.startswith("control_")}
        if task == "cls":
            negative = _negative_class(next(iter(predictions.values())))
            yield "roc", f"ROC: everybody else against '{negative}', the mean of the folds' curves", _roc(predictions)
        if real and task == "cls":
            yield "calibration", "Calibration, out of fold", _calibration(real)
        elif real:
            yield f"predicted_{task}", f"Predicted against true {task}", _against_truth(task, real)
        for name, directory in systems.items():
            if (directory / "epochs.tsv").exists():
                curves[name if task == "cls" else f"{name}, {task}"] = read_rows(directory / "epochs.tsv")
    if curves := {name: rows for name, rows in curves.items() if rows}:
        yield "training", "Training curves, a line a fold", _training(curves)


def draw(by_task: dict[str, Systems], recognisers: Systems) -> list[tuple[str, str, str]]:
    """Each figure's file name, title and SVG."""
    drawn = []
    # The browser draws the text, so a glyph that matplotlib's font lacks does not matter.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        for name, title, figure in _figures(by_task, recognisers):
            figure.savefig(
                svg := io.StringIO(), format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format"))
            )
            drawn.append((f"{name}.svg", title, svg.getvalue()[svg.getvalue().index("<svg") :]))
    return drawn
