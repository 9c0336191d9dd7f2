"""Paired differences between two systems, from the same resamples of the same people."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cogspeech.evaluate.bootstrap import interval, person_weights
from cogspeech.evaluate.metrics import Metrics, Rows, measure
from cogspeech.evaluate.sample_size import has_enough_people


@dataclass
class Difference:
    """The first system's figure less the second's."""

    first: float
    second: float
    low: float
    high: float
    p: float  # two-sided
    n: int
    enough_people: bool  # for a verdict

    @property
    def value(self) -> float:
        return self.first - self.second


def _differences(
    figures: Callable[[np.ndarray], list[Metrics]], people: Sequence[str], enough_people: bool, widening: float = 1.0
) -> dict[str, Difference]:
    first, second = figures(np.ones((1, len(people))))
    blocks = [figures(weights) for weights in person_weights(people)]
    found = {}
    for name in first.keys() & second.keys():
        ours, theirs = float(first[name][0]), float(second[name][0])
        drawn = np.concatenate([a[name] - b[name] for a, b in blocks])
        drawn = drawn + (widening - 1) * (drawn - (ours - theirs))
        if len(drawn := drawn[np.isfinite(drawn)]):
            p = min(1.0, 2 * (1 + min((drawn <= 0).sum(), (drawn >= 0).sum())) / (1 + len(drawn)))
            low, high = interval(drawn)
            found[name] = Difference(ours, theirs, low, high, float(p), len(people), enough_people)
    return found


def _widening(rows: Rows) -> float:
    """Folds share their training people, which a bootstrap of the predictions cannot see (Nadeau and Bengio 2003)."""
    folds = len({row.get("fold") for row in rows})
    return math.sqrt(1 + folds / (folds - 1)) if folds > 1 else 1.0


def _no_worse_than_chance(metrics: Metrics, rows: Rows, weights: np.ndarray) -> Metrics:
    if "auc" in metrics:
        return {"auc": np.maximum(metrics["auc"], 0.5)}
    truth = [float(row["truth"]) for row in rows]
    constant = weights @ np.abs(np.array(truth) - statistics.median(truth)) / weights.sum(axis=1)
    return {"mae": np.minimum(metrics["mae"], constant)}


def compare_predictions(first: Rows, second: Rows, is_control: bool = False) -> dict[str, Difference]:
    """Over the recordings that both scored. With `is_control`, in AUC or MAE, and `second` is at least at chance."""
    others = {row["recording"]: row for row in second}
    if not (ours := [row for row in first if row["recording"] in others]):
        return {}
    theirs = [others[row["recording"]] for row in ours]

    def figures(weights: np.ndarray) -> list[Metrics]:
        rival = measure(theirs, weights)
        return [measure(ours, weights), _no_worse_than_chance(rival, theirs, weights) if is_control else rival]

    return _differences(figures, [row["speaker"] for row in ours], has_enough_people(ours), _widening(ours))


def compare_errors(first: Rows, second: Rows, metric: str) -> dict[str, Difference]:
    """From the rows of two speakers.tsv files that list the same speakers in the same order."""
    counts = [np.array([[int(row["errors"]), int(row["reference"])] for row in rows]) for rows in (first, second)]

    def rates(weights: np.ndarray) -> list[Metrics]:
        with np.errstate(divide="ignore", invalid="ignore"):
            return [{metric: 100 * (weights @ side[:, 0]) / (weights @ side[:, 1])} for side in counts]

    return _differences(rates, [row["speaker"] for row in first], len(first) > 1)
