"""Resampling people, not recordings: one person's visits are not independent."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 1000
_AT_ONCE = 2**21  # weights held in memory


def person_weights(people: Sequence[str]) -> Iterator[np.ndarray]:
    """Blocks of resamples, a row each: how often the person behind each item was drawn."""
    names, owner = np.unique(people, return_inverse=True)
    generator = np.random.default_rng(0)
    block = max(1, _AT_ONCE // len(people))
    for done in range(0, RESAMPLES, block):
        draws = generator.integers(len(names), size=(min(block, RESAMPLES - done), len(names)))
        yield np.array([np.bincount(row, minlength=len(names))[owner] for row in draws], np.float64)


def interval(resampled: np.ndarray) -> list[float]:
    """The central 95%; nothing where no resample had a value."""
    finite = resampled[np.isfinite(resampled)]
    return np.percentile(finite, [2.5, 97.5]).tolist() if len(finite) else []


def ratio_interval(numerators: ArrayLike, denominators: ArrayLike, people: Sequence[str]) -> list[float]:
    if len(set(people)) < 2:
        return []
    with np.errstate(divide="ignore", invalid="ignore"):
        return interval(
            np.concatenate([np.dot(w, numerators) / np.dot(w, denominators) for w in person_weights(people)])
        )
