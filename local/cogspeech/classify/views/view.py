"""The interface of a view."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cogspeech.base.config import Conf
from cogspeech.classify.samples import Sample

_MOST_DEVIATIONS = 4.0  # one wild measurement may not decide a prediction


class View(ABC):
    """Subclasses are dataclasses whose fields are their conf keys. What `fit` learns is in `state`."""

    state: dict[str, Any]

    @abstractmethod
    def fit(self, samples: Sequence[Sample]) -> None: ...

    @abstractmethod
    def transform(self, samples: Sequence[Sample]) -> Any:
        """A row a sample, of about unit length; dense or sparse."""

    def prepare(self, sample: Sample) -> object:
        """Do the slow work that no fold's data affects, so that it is stored."""
        return None

    def warm_up(self, sample: Sample) -> object:
        """Load what `transform` will need for a sample like this one."""
        return None

    def export(self, directory: Path, lang: str) -> Conf:
        """Copy what the view reads from elsewhere into a packed model, and return the settings that then differ."""
        return {}


class VectorView(View):
    """A fixed vector a recording, standardised on the training people. A missing value counts as their mean."""

    @abstractmethod
    def vector(self, sample: Sample) -> np.ndarray: ...

    def prepare(self, sample: Sample) -> object:
        return self.vector(sample)

    def fit(self, samples: Sequence[Sample]) -> None:
        self.state = scaling_of(np.array([self.vector(sample) for sample in samples]))

    def transform(self, samples: Sequence[Sample]) -> np.ndarray:
        scores = (np.array([self.vector(sample) for sample in samples]) - self.state["mean"]) * self.state["scale"]
        return np.nan_to_num(scores).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS) / np.float32(np.sqrt(scores.shape[1]))


def scaling_of(rows: np.ndarray) -> dict[str, np.ndarray]:
    whole = not np.isnan(rows).any()
    with warnings.catch_warnings(action="ignore"):  # a column may be missing for everybody
        mean, spread = (rows.mean(axis=0), rows.std(axis=0)) if whole else (np.nanmean(rows, 0), np.nanstd(rows, 0))
        return {"mean": np.nan_to_num(mean), "scale": np.where(spread > 1e-5 * np.abs(mean) + 1e-12, 1 / spread, 0)}
