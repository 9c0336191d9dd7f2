"""What the neural estimators share: targets, losses, and picking the epoch on the dev fold."""

import random
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, ClassVar

import numpy as np
import torch
from torch.nn import functional

from cogspeech.base import compute
from cogspeech.base.config import check_choice, check_positive
from cogspeech.base.training import OPTIMISERS, Schedule, Score, Session, train
from cogspeech.classify.estimator import Estimator, FitContext, State
from cogspeech.classify.samples import Sample


def _macro_f1(truth: np.ndarray, predicted: np.ndarray) -> float:
    present = np.union1d(truth, predicted)[:, None]
    is_true, is_predicted = truth == present, predicted == present
    return float(np.mean(2 * (is_true & is_predicted).sum(axis=1) / (is_true.sum(axis=1) + is_predicted.sum(axis=1))))


@dataclass(repr=False, eq=False)
class NeuralEstimator(Estimator):
    epochs: int = 20
    batch_size: int = 20
    learning_rate: float = 0.001
    optimiser: str = "adam"
    patience: int = 0
    balance_classes: bool = False
    learns_from_dev: ClassVar[bool] = False
    uses_seed: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_positive(self, "epochs", "batch_size", "learning_rate")
        check_choice("optimiser", self.optimiser, OPTIMISERS)

    @abstractmethod
    def _build(self, samples: Sequence[Sample], outputs: int, context: FitContext) -> torch.nn.Module:
        """The untrained network. It maps a list of encoded samples to a row of outputs each."""

    @abstractmethod
    def _rebuild(self, state: State, outputs: int) -> torch.nn.Module:
        """A network of the shape that the saved weights need."""

    @abstractmethod
    def _encode(self, sample: Sample) -> Any: ...

    def _start(self, inputs: list[Any], targets: np.ndarray, context: FitContext) -> None:
        """A last chance to set the weights that training starts from."""

    def _state(self) -> State:
        weights = {name: tensor.cpu().numpy() for name, tensor in self.network_.state_dict().items()}
        return {"centre": self.centre_, "spread": self.spread_, "weights": weights}

    def _restore(self, state: State) -> None:
        self.centre_, self.spread_ = state["centre"], state["spread"]
        self.network_ = self._rebuild(state, len(self.classes_) if len(self.classes_) > 2 else 1).eval()
        self.network_.load_state_dict({name: torch.tensor(values) for name, values in state["weights"].items()})

    def _batches(
        self, inputs: list[Any], targets: np.ndarray, chance: random.Random
    ) -> list[tuple[list[Any], list[int]]]:
        order = chance.sample(range(len(inputs)), len(inputs))
        batches = (order[first : first + self.batch_size] for first in range(0, len(order), self.batch_size))
        return [([inputs[index] for index in batch], batch) for batch in batches]

    def _logits(self, inputs: list[Any]) -> torch.Tensor:
        """Two classes share one sigmoid unit, as in both papers: the first class's logit is zero."""
        outputs = self.network_(inputs).float()
        return functional.pad(outputs, (1, 0)) if len(self.classes_) == 2 else outputs

    @torch.no_grad()
    def _run(self, inputs: list[Any]) -> np.ndarray:
        steps = range(0, len(inputs), self.batch_size)
        logits = torch.cat([self._logits(inputs[first : first + self.batch_size]) for first in steps]).cpu().double()
        return (logits.softmax(dim=1) if len(self.classes_) else logits * self.spread_ + self.centre_).numpy()

    def _fit(self, samples: Sequence[Sample], targets: np.ndarray, context: FitContext) -> None:
        device, classes = compute.device(context.ngpu), context.classes
        torch.manual_seed(context.seed)
        self.centre_, self.spread_ = float(targets.mean()), float(targets.std()) or 1.0
        self.network_ = self._build(samples, classes if classes > 2 else 1, context).to(device)
        inputs, dev_inputs = [self._encode(sample) for sample in samples], [self._encode(s) for s in context.dev]
        wanted = torch.tensor(targets if classes else (targets - self.centre_) / self.spread_, device=device)
        self._start(inputs, targets, context)
        weights, epochs_done = None, count()
        if classes and self.balance_classes:
            weights = 1 / torch.bincount(wanted, minlength=classes).clamp(min=1)

        def loss(batch: tuple[list[Any], list[int]]) -> torch.Tensor:
            logits, truth = self._logits(batch[0]), wanted[batch[1]]
            if classes:
                return functional.cross_entropy(logits, truth, weights)
            return functional.mse_loss(logits[:, 0], truth.float())

        def dev_score() -> Score:
            if not dev_inputs:  # the last epoch is the one to keep
                return (next(epochs_done),)
            outputs, truth = self._run(dev_inputs), context.dev_targets
            if not classes:
                return (-np.abs(outputs[:, 0].clip(*self.range_) - truth).mean(),)
            # A small dev fold gives many epochs the same F-score; the likelihood breaks the tie.
            return _macro_f1(truth, outputs.argmax(axis=1)), np.log(outputs[range(len(truth)), truth] + 1e-12).mean()

        self.dev_scores_ = train(
            self.network_,
            lambda chance: self._batches(inputs, targets, chance),
            loss,
            dev_score,
            Schedule(context.epochs or self.epochs, self.learning_rate, self.patience, optimiser=self.optimiser),
            Session(device, context.seed, context.checkpoint, context.report),
        )

    def _outputs(self, samples: Sequence[Sample]) -> np.ndarray:
        return self._run([self._encode(sample) for sample in samples])
