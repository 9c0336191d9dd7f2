"""Views that a clinician could read: measures of language and timing, and demographics."""

import math
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cogspeech.base.config import Conf, find_conf
from cogspeech.classify.measures import CONTENT_UNITS, language_measures, read_content_units, timing_measures
from cogspeech.classify.samples import Sample
from cogspeech.classify.views.view import VectorView


def _evened(measures: dict[str, float]) -> np.ndarray:
    """Counts and rates have long tails, which their roots lack."""
    return np.sqrt(np.array(list(measures.values()), np.float64).clip(min=0))


@dataclass
class Language(VectorView):
    content_units: str = CONTENT_UNITS

    def __post_init__(self) -> None:
        self.units = read_content_units(self.content_units)

    def vector(self, sample: Sample) -> np.ndarray:
        return sample.remember(repr(self), lambda: _evened(language_measures(sample.tokens, self.units)))

    def export(self, directory: Path, lang: str) -> Conf:
        return {
            "content_units": Path(shutil.copyfile(find_conf(self.content_units), directory / "language_units.yaml"))
        }


@dataclass
class Timing(VectorView):
    def vector(self, sample: Sample) -> np.ndarray:
        return sample.remember(repr(self), lambda: _evened(timing_measures(sample)))


@dataclass
class Demographics(VectorView):
    def vector(self, sample: Sample) -> np.ndarray:
        sex = {"female": 1.0, "male": 0.0}.get(sample.facts.get("sex", ""), math.nan)
        return np.array([sample.number("age"), sample.number("education"), sex])
