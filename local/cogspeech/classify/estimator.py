"""The interface of every classifier and regressor."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from cogspeech.classify.samples import Sample


@dataclass
class FitContext:
    """What one fold gives `fit` besides its training samples."""

    classes: int  # 0 for a score to regress
    dev: Sequence[Sample] = ()
    dev_targets: np.ndarray = field(default_factory=lambda: np.zeros(0))
    seed: int = 0
    ngpu: int = 0
    checkpoint: Path | None = None
    report: Callable[[float, str], None] = lambda fraction, note: None


class Estimator(BaseEstimator, ABC):
    """Targets are class numbers or scores. Subclasses are dataclasses whose fields are their conf keys."""

    def fit(self, samples: Sequence[Sample], targets: np.ndarray, context: FitContext) -> Self:
        self.classes_ = np.arange(context.classes)
        self.range_ = min([*targets, *context.dev_targets]), max([*targets, *context.dev_targets])
        self._fit(samples, targets, context)
        return self

    @abstractmethod
    def _fit(self, samples: Sequence[Sample], targets: np.ndarray, context: FitContext) -> None: ...

    @abstractmethod
    def _outputs(self, samples: Sequence[Sample]) -> np.ndarray:
        """A row a sample: each class's probability, or the one score."""

    def predict_proba(self, samples: Sequence[Sample]) -> np.ndarray:
        return self._outputs(samples)

    def predict(self, samples: Sequence[Sample]) -> np.ndarray:
        outputs = self._outputs(samples)
        return outputs.argmax(axis=1) if len(self.classes_) else outputs[:, 0].clip(*self.range_)

    def announce(self, samples: Sequence[Sample]) -> None:
        """Tell the user about anything that these settings leave out of the samples."""

    def explain(self, sample: Sample) -> dict[str, Any] | None:
        """The weight that each word and sentence had, for models that have such a thing."""
        return None


def shared_terms(samples: Sequence[Sample], terms: Iterable[Iterable[str]], min_people: int) -> list[str]:
    """The words or n-grams that enough different people used. Rarer ones can be names, and teach little."""
    by_person: dict[str, set[str]] = {}
    for sample, used in zip(samples, terms, strict=True):
        by_person.setdefault(sample.speaker, set()).update(used)
    people = Counter(term for used in by_person.values() for term in used)
    return sorted(term for term, count in people.items() if count >= min_people)
