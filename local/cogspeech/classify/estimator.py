"""The interface of every classifier and regressor."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

from cogspeech.base.config import Conf
from cogspeech.classify.samples import Sample

type State = dict[str, Any]  # plain values and arrays, nested at will


@dataclass
class FitContext:
    """What one fold gives `fit` besides its training samples."""

    classes: int  # 0 for a score to regress
    dev: Sequence[Sample] = ()
    dev_targets: np.ndarray = field(default_factory=lambda: np.zeros(0))
    epochs: int = 0  # how long to train where there is no dev fold to tell
    control: int | None = None  # the healthy class
    recogniser: Path | None = None  # the one that never heard this fold's test people
    fbank: Conf = field(default_factory=dict)  # its features
    seed: int = 0
    ngpu: int = 0
    checkpoint: Path | None = None
    report: Callable[[float, str], None] = lambda fraction, note: None


class Estimator(BaseEstimator, ABC):
    """Targets are class numbers or scores. Subclasses are dataclasses whose fields are their conf keys."""

    learns_from_dev: ClassVar[bool] = True  # rather than picking an epoch on it
    uses_seed: ClassVar[bool] = False

    def fit(self, samples: Sequence[Sample], targets: np.ndarray, context: FitContext) -> Self:
        self.classes_ = np.arange(context.classes)
        self.range_ = float(min([*targets, *context.dev_targets])), float(max([*targets, *context.dev_targets]))
        self.dev_scores_: Sequence[tuple[float, ...]] = []  # by epoch, for a model that has epochs
        self._fit(samples, targets, context)
        return self

    @abstractmethod
    def _fit(self, samples: Sequence[Sample], targets: np.ndarray, context: FitContext) -> None: ...

    @abstractmethod
    def _outputs(self, samples: Sequence[Sample]) -> np.ndarray:
        """A row a sample: each class's probability, or the one score."""

    @abstractmethod
    def _state(self) -> State: ...

    @abstractmethod
    def _restore(self, state: State) -> None: ...

    def predict_proba(self, samples: Sequence[Sample]) -> np.ndarray:
        return self._outputs(samples)

    def predict(self, samples: Sequence[Sample]) -> np.ndarray:
        outputs = self._outputs(samples)
        return outputs.argmax(axis=1) if len(self.classes_) else outputs[:, 0].clip(*self.range_)

    def state(self) -> State:
        """Everything that `fit` learned."""
        return {"classes": len(self.classes_), "range": list(self.range_), "model": self._state()}

    def restore(self, state: State) -> Self:
        self.classes_, self.range_ = np.arange(state["classes"]), tuple(state["range"])
        self._restore(state["model"])
        return self

    def export(self, directory: Path, lang: str) -> Conf:
        """Copy what predicting reads from elsewhere into a packed model, and return the settings that then differ."""
        return {}

    def prepare(self, samples: Sequence[Sample], sample: Sample) -> None:
        """Do the slow work on one of the samples that no fold's data affects, so that it is stored."""

    def warm_up(self, sample: Sample) -> None:
        """Load what a prediction for a sample like this one will need."""

    def announce(self, samples: Sequence[Sample]) -> None:
        """Tell the user about anything that these settings leave out of the samples."""

    def explain(self, sample: Sample) -> dict[str, Any] | None:
        """The attention that each word and sentence had, for models that have such a thing."""
        return None

    def token_weights(self, sample: Sample, column: int) -> list[float] | None:
        """For each of the sample's tokens, its attention or how far it raised one output."""
        return None
