"""Classification and regression metrics. Each takes rows of sample weights, so that a bootstrap is one call."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from cogspeech.base.labels import control_class
from cogspeech.evaluate.bootstrap import interval, person_weights
from cogspeech.evaluate.results import Result, Scorer
from cogspeech.evaluate.roc import auc, fold_numbers

type Metrics = dict[str, np.ndarray]
type Rows = Sequence[Mapping[str, str]]  # of predictions.csv

_PLAIN = {"auc", "mae", "mse", "rmse", "r2", "evs"}  # the rest are percentages


def _classification(rows: Rows, classes: list[str], weights: np.ndarray) -> Metrics:
    truth, predicted = (
        np.array([row[column] for row in rows])[:, None] == classes for column in ("truth", "prediction")
    )
    right, true, guessed = weights @ (truth & predicted), weights @ truth, weights @ predicted
    present = (true + guessed > 0).sum(axis=1)
    metrics = {
        "f1": 100 * np.nansum(2 * right / (true + guessed), axis=1) / present,
        "precision": 100 * np.nansum(right / guessed, axis=1) / present,
        "recall": 100 * np.nansum(right / true, axis=1) / present,
        "accuracy": 100 * right.sum(axis=1) / weights.sum(axis=1),
    }
    if control := control_class(classes):  # every other class counts as positive
        well, called_well = truth[:, classes.index(control)], predicted[:, classes.index(control)]
        metrics["sensitivity"] = 100 * (weights @ (~well & ~called_well)) / (weights @ ~well)
        metrics["specificity"] = 100 * (weights @ (well & called_well)) / (weights @ well)
    scores = np.array([[float(row[f"p_{name}"]) for name in classes] for row in rows])
    tested = np.flatnonzero(truth.any(axis=0))
    for name, folds in (("auc", fold_numbers(rows)), ("auc_pooled", np.zeros(len(rows), int))):
        areas = np.array([auc(truth[:, n], scores[:, n], folds, weights) for n in tested])
        metrics[name] = np.nansum(areas, axis=0) / np.isfinite(areas).sum(axis=0)
    return metrics


def _regression(rows: Rows, weights: np.ndarray) -> Metrics:
    truth, predicted = (np.array([float(row[column]) for row in rows]) for column in ("truth", "prediction"))
    share, error = weights / weights.sum(axis=1, keepdims=True), predicted - truth
    squared, variance = share @ error**2, (share * (truth - (share @ truth)[:, None]) ** 2).sum(axis=1)
    variance[variance < 1e-12] = np.nan
    return {
        "mae": share @ np.abs(error),
        "mse": squared,
        "rmse": np.sqrt(squared),
        "r2": 1 - squared / variance,
        "evs": 1 - (squared - (share @ error) ** 2) / variance,
    }


def measure(rows: Rows, weights: np.ndarray | None = None) -> Metrics:
    classes = [column[2:] for column in rows[0] if column.startswith("p_")]
    compute: Callable[[np.ndarray], Metrics] = (
        partial(_classification, rows, classes) if classes else partial(_regression, rows)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        return compute(np.ones((1, len(rows))) if weights is None else weights)


def resampled(rows: Rows) -> Metrics:
    blocks = [measure(rows, weights) for weights in person_weights([row["speaker"] for row in rows])]
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def score_predictions(by_seed: Sequence[Rows], scorer: Scorer) -> tuple[list[Result], list[str]]:
    """The figures are the first seed's, as in predictions.csv. Further seeds give a mean and a range."""
    rows, count = by_seed[0], len(by_seed[0])
    value = {name: float(values[0]) for name, values in measure(rows).items()}
    bounds = {name: interval(values) for name, values in resampled(rows).items()}

    def result(metric: str, figure: float, limits: Sequence[float] = ()) -> Result:
        return scorer.result(metric, figure, count, limits, digits=4 if metric.split("_")[0] in _PLAIN else 2)

    results = [result(name, figure, bounds[name]) for name, figure in value.items() if np.isfinite(figure)]
    if "f1" in value:
        folds = np.array([row["fold"] for row in rows])
        by_fold = measure(rows, (folds == np.unique(folds)[:, None]).astype(float))
        results += [result(f"{name}_folds", by_fold[name].mean()) for name in ("f1", "precision", "recall")]
    for name in sorted(value.keys() & {"f1", "auc", "mae"}) if len(by_seed) > 1 else ():
        figures = [float(measure(seed_rows)[name][0]) for seed_rows in by_seed]
        results.append(result(f"{name}_seeds", float(np.mean(figures)), [min(figures), max(figures)]))
    if "f1" in value:
        details = (
            f"P {value['precision']:.2f}, R {value['recall']:.2f}, acc {value['accuracy']:.2f}, AUC {value['auc']:.3f}"
        )
        return results, [f"%F1 {value['f1']:.2f} [ {details}, n {count} ]"]
    return results, [f"%MAE {value['mae']:.3f} [ RMSE {value['rmse']:.3f}, R2 {value['r2']:.3f}, n {count} ]"]
