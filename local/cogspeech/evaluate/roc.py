"""AUC and the ROC curve, within folds.

Two folds are scored by two models, each of which learned from the other's people. Comparing scores across folds
therefore biases AUC downwards (Airola et al. 2011), so only people of the same fold are compared.
"""

from collections.abc import Mapping, Sequence

import numpy as np


def has_pairs(folds: Sequence[str], truth: Sequence[str]) -> bool:
    """Whether any fold holds two classes. The fold '' is never tested."""
    found = {pair for pair in zip(folds, truth, strict=True) if pair[0]}
    return len(found) > len({fold for fold, _ in found})


def fold_numbers(predictions: Sequence[Mapping[str, str]]) -> np.ndarray:
    """Each row's fold. Where no fold holds two classes, all rows count as one."""
    folds = [row.get("fold", "") for row in predictions]
    if not has_pairs(folds, [row["truth"] for row in predictions]):
        return np.zeros(len(folds), int)
    return np.unique(folds, return_inverse=True)[1]


def auc(positive: np.ndarray, scores: np.ndarray, folds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The chance that a positive outscores a negative of its own fold, a tie counting half.

    `positive`, `scores` and `folds` are (samples,); `weights` is (resamples, samples). Returns (resamples,).
    """
    won, pairs = np.zeros(len(weights)), np.zeros(len(weights))
    for fold in np.unique(folds):
        members = np.flatnonzero(folds == fold)
        order = members[np.argsort(scores[members])]
        starts = np.flatnonzero(np.diff(scores[order], prepend=-np.inf))
        ill, well = (np.add.reduceat(weights[:, order] * side[order], starts, axis=1) for side in (positive, ~positive))
        won += (ill * (well.cumsum(axis=1) - well / 2)).sum(axis=1)
        pairs += ill.sum(axis=1) * well.sum(axis=1)
    return won / pairs


def _fold_curve(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    _, level = np.unique(-scores, return_inverse=True)
    well, ill = (np.append(0, np.bincount(level, side).cumsum()) for side in (~positive, positive))
    return well / well[-1], ill / ill[-1]


def roc_curve(positive: np.ndarray, scores: np.ndarray, folds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates: the folds' curves, averaged so that the area is `auc`."""
    curves, pairs = [], []
    for members in (folds == fold for fold in np.unique(folds)):
        if count := positive[members].sum() * (~positive[members]).sum():
            curves.append(_fold_curve(positive[members], scores[members]))
            pairs.append(count)
    if not curves:
        return np.full(2, np.nan), np.full(2, np.nan)
    # Both sides of every step, so that vertical parts stay vertical.
    steps = np.unique(np.concatenate([false_alarms for false_alarms, _ in curves]))
    grid = (steps[:, None] + [-1e-9, 1e-9]).ravel()
    hits = np.average([np.interp(grid, *curve) for curve in curves], axis=0, weights=pairs)
    return grid.clip(0, 1), hits
