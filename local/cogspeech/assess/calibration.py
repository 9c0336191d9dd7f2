"""Probabilities and score intervals that hold for new people, from a system's out-of-fold predictions."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from cogspeech.evaluate.metrics import Rows

COVERAGE = 0.9
_SUREST = 1e-4


def _centred_logs(probabilities: np.ndarray) -> np.ndarray:
    logs = np.log(probabilities.clip(_SUREST))
    return logs - logs.mean(axis=-1, keepdims=True)


def fit_calibration(rows: Rows, classes: Sequence[str]) -> dict[str, Any]:
    """A temperature and a bias for each class. The latter restores the corpus's shares after balanced training."""
    from cogspeech.classify.heads import combine

    logs = _centred_logs(np.array([[float(row[f"p_{name}"]) for name in classes] for row in rows]))
    found = combine(logs[:, None], np.array([classes.index(row["truth"]) for row in rows]), len(classes), False)
    return {"scale": float(found.weights[0]), "bias": found.bias.tolist()}


def calibrated(probabilities: np.ndarray, calibration: dict[str, Any]) -> np.ndarray:
    logits = calibration["scale"] * _centred_logs(probabilities) + calibration["bias"]
    chances = np.exp(logits - logits.max())
    return chances / chances.sum()


def interval_reach(rows: Rows) -> float | None:
    """The conformal half-width; None with too few people for one. A person counts once, however many their visits."""
    errors = np.array([abs(float(row["prediction"]) - float(row["truth"])) for row in rows])
    _, person, visits = np.unique([row["speaker"] for row in rows], return_inverse=True, return_counts=True)
    share = math.ceil(COVERAGE * (len(visits) + 1)) / len(visits)
    if share > 1:
        return None
    return float(np.quantile(errors, share - 1e-9, weights=1 / visits[person], method="inverted_cdf"))
