"""Controls that have nothing to learn from. The others are linear models on one view each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from cogspeech.classify.estimator import Estimator, FitContext, State
from cogspeech.classify.linear import Linear
from cogspeech.classify.samples import Sample


@dataclass(repr=False, eq=False)
class Majority(Estimator):
    """The commonest class, or the median score."""

    def _fit(self, samples: Sequence[Sample], targets: np.ndarray, context: FitContext) -> None:
        known = np.concatenate([targets, context.dev_targets.astype(targets.dtype)])
        classes = context.classes
        self.answer_ = np.eye(classes)[np.bincount(known).argmax()] if classes else np.median(known, keepdims=True)

    def _outputs(self, samples: Sequence[Sample]) -> np.ndarray:
        return np.tile(self.answer_, (len(samples), 1))

    def _state(self) -> State:
        return {"answer": self.answer_}

    def _restore(self, state: State) -> None:
        self.answer_ = state["answer"]


@dataclass(repr=False, eq=False)
class Shuffled(Linear):
    """Trained with the targets dealt out among the training people at random."""

    uses_seed: ClassVar[bool] = True

    def _fit(self, samples: Sequence[Sample], targets: np.ndarray, context: FitContext) -> None:
        samples = [*samples, *context.dev]
        targets = np.concatenate([targets, context.dev_targets.astype(targets.dtype)])
        _, firsts, person = np.unique([sample.speaker for sample in samples], return_index=True, return_inverse=True)
        dealt = np.random.default_rng([context.seed, *firsts]).permutation(targets[firsts])
        super()._fit(samples, dealt[person], replace(context, dev=(), dev_targets=targets[:0]))
