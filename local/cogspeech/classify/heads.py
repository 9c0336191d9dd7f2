"""Linear read-outs, each with its outputs for people it was not fitted on, and the weights that combine them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse, special

_PENALTIES = np.logspace(-2.5, 2, 10)  # for rows of unit length
_SVM_COSTS = (0.1, 1.0, 10.0, 100.0)
_INNER_FOLDS = 5
_TOWARDS_EQUAL = 1.0  # how hard the views' weights are drawn together, against the summed loss
_LEAST_WEIGHT = 1e-3


class Head(NamedTuple):
    weights: np.ndarray  # (features, outputs)
    bias: np.ndarray
    held_out: np.ndarray  # each sample's outputs from a head that was fitted without that person


def as_columns(targets: np.ndarray, classes: int) -> np.ndarray:
    return np.eye(classes)[targets] if classes else (targets[:, None] - targets.mean()) / (targets.std() or 1)


def _kernel(features: Any) -> np.ndarray:
    products = features @ features.T
    return (products.toarray() if sparse.issparse(products) else products).astype(np.float64)


def ridge(features: Any, targets: np.ndarray, classes: int, people: Sequence[str]) -> Head:
    """Leaving one person out has a closed form, so every penalty is judged on everybody for one decomposition."""
    wanted, count = as_columns(targets, classes), len(targets)
    wanted = wanted - wanted.mean(axis=0)
    if features.shape[1] < count and not sparse.issparse(features):
        vectors, roots, _ = np.linalg.svd(features - features.mean(axis=0, dtype=np.float64), full_matrices=False)
        values = roots**2
    else:
        kernel = _kernel(features)
        values, vectors = np.linalg.eigh(kernel - kernel.mean(axis=0) - kernel.mean(axis=1)[:, None] + kernel.mean())
    vectors, values = vectors[:, values > 1e-6], values[values > 1e-6]
    rows_of, by_size = defaultdict(list), defaultdict(list)
    for row, person in enumerate(people):
        rows_of[person].append(row)
    for own_rows in rows_of.values():
        by_size[len(own_rows)].append(own_rows)
    projected, best = vectors.T @ wanted, None
    for penalty in _PENALTIES:
        shrunk = vectors * (values / (values + penalty))
        residuals, held_out, loss = wanted - shrunk @ projected, np.zeros_like(wanted), 0.0
        for size, groups in by_size.items():
            if size < count:
                rows = np.array(groups)
                leverage = shrunk[rows] @ vectors[rows].transpose(0, 2, 1) + 1 / count
                errors = np.linalg.solve(np.eye(size) - leverage, residuals[rows])
                # Less the other people's mean, which leans away from this person's own target.
                held_out[rows] = wanted[rows] - errors + wanted[rows].sum(axis=1, keepdims=True) / (count - size)
                loss += np.square(errors).sum()
        if best is None or loss < best[0]:
            best = loss, penalty, held_out
    assert best
    weights = np.asarray(features.T @ (vectors @ (projected / (values + best[1])[:, None])))
    return Head(weights, -np.asarray(features.mean(axis=0)).ravel() @ weights, best[2])


def svm(features: Any, targets: np.ndarray, classes: int, people: Sequence[str]) -> Head:
    """A linear SVM for each class against the rest, or for the score. Inner folds of people pick the cost."""
    from sklearn.model_selection import GroupKFold
    from sklearn.svm import SVC, SVR

    wanted, kernel = as_columns(targets, classes), _kernel(features)

    def fit(rows: np.ndarray, cost: float) -> tuple[np.ndarray, np.ndarray]:
        duals, bias = np.zeros_like(wanted), np.zeros(wanted.shape[1])
        for column, truth in enumerate(wanted[rows].T):
            if np.ptp(truth):
                model = SVC(kernel="precomputed", class_weight="balanced") if classes else SVR(kernel="precomputed")
                model.set_params(C=cost).fit(kernel[np.ix_(rows, rows)], truth)
                duals[rows[model.support_], column], bias[column] = model.dual_coef_[0], model.intercept_[0]
        return duals, bias

    folds = min(_INNER_FOLDS, len(set(people)))
    splits = list(GroupKFold(folds).split(targets, groups=people)) if folds > 1 else []
    held_out = {cost: np.zeros_like(wanted) for cost in _SVM_COSTS}
    for cost, outputs in held_out.items():
        for train, held in splits:
            duals, bias = fit(train, cost)
            outputs[held] = kernel[held] @ duals + bias
    cost = min(held_out, key=lambda cost: combine(held_out[cost][:, None], targets, classes, True).loss)
    duals, bias = fit(np.arange(len(targets)), cost)
    return Head(np.asarray(features.T @ duals), bias, held_out[cost])


class Combination(NamedTuple):
    weights: np.ndarray  # of each view; never negative
    bias: np.ndarray
    loss: float


def combine(outputs: np.ndarray, targets: np.ndarray, classes: int, balanced: bool) -> Combination:
    """From held-out outputs of shape (samples, views, columns) to calibrated logits, or to the standardised score."""
    wanted, (count, views, columns) = as_columns(targets, classes), outputs.shape
    shares = np.ones(count)
    if classes:
        sizes = np.bincount(targets)[targets]
        shares = count / sizes / len(set(targets)) if balanced else shares
        # Platt's soft targets: a few people, cleanly separated, do not prove certainty.
        wanted = (wanted * sizes[:, None] + 1 / (classes - 1)) / (sizes[:, None] + classes / (classes - 1))

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, spread = parameters[:views], parameters[:views] - parameters[:views].mean()
        combined = weights @ outputs + parameters[views:]
        if classes:
            logs = special.log_softmax(combined, axis=1)
            losses, slopes = -(wanted * logs), np.exp(logs) - wanted
        else:
            losses, slopes = np.square(combined - wanted), 2 * (combined - wanted)
        slopes = slopes * shares[:, None]
        gradient = [*np.einsum("nvc,nc->v", outputs, slopes) + 2 * _TOWARDS_EQUAL * spread, *slopes.sum(axis=0)]
        return shares @ losses.sum(axis=1) + _TOWARDS_EQUAL * spread @ spread, np.array(gradient)

    start, bounds = [1 / views] * views + [0.0] * columns, [(_LEAST_WEIGHT, None)] * views + [(None, None)] * columns
    found = optimize.minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds)
    return Combination(found.x[:views], found.x[views:], found.fun)


HEADS = {"ridge": ridge, "svm": svm}
