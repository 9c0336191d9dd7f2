"""Paired differences between two systems, from the same resamples of the same people."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cogspeech.evaluate.bootstrap import interval, person_weights
from cogspeech.evaluate.metrics import Metrics, Rows, measure


@dataclass
class Difference:
    """The first system's figure less the second's."""

    first: float
    second: float
    low: float
    high: float
    p: float  # two-sided
    n: int

    @property
    def value(self) -> float:
        return self.first - self.second


def _differences(figures: Callable[[np.ndarray], list[Metrics]], people: Sequence[str]) -> dict[str, Difference]:
    first, second = figures(np.ones((1, len(people))))
    blocks = [figures(weights) for weights in person_weights(people)]
    found = {}
    for name in first.keys() & second.keys():
        drawn = np.concatenate([a[name] - b[name] for a, b in blocks])
        if len(drawn := drawn[np.isfinite(drawn)]):
            p = min(1.0, 2 * (1 + min((drawn <= 0).sum(), (drawn >= 0).sum())) / (1 + len(drawn)))
            low, high = interval(drawn)
            found[name] = Difference(float(first[name][0]), float(second[name][0]), low, high, float(p), len(people))
    return found


def compare_predictions(first: Rows, second: Rows) -> dict[str, Difference]:
    """Over the recordings that both systems scored."""
    others = {row["recording"]: row for row in second}
    if not (shared := [row for row in first if row["recording"] in others]):
        return {}
    sides = shared, [others[row["recording"]] for row in shared]
    return _differences(lambda weights: [measure(rows, weights) for rows in sides], [row["speaker"] for row in shared])


def compare_errors(first: Rows, second: Rows, metric: str) -> dict[str, Difference]:
    """From the rows of two speakers.tsv files that list the same speakers in the same order."""
    counts = [np.array([[int(row["errors"]), int(row["reference"])] for row in rows]) for rows in (first, second)]

    def rates(weights: np.ndarray) -> list[Metrics]:
        with np.errstate(divide="ignore", invalid="ignore"):
            return [{metric: 100 * (weights @ side[:, 0]) / (weights @ side[:, 1])} for side in counts]

    return _differences(rates, [row["speaker"] for row in first])
