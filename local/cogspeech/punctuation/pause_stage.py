"""punctuator2's second stage: a GRU over the frozen first stage's states and the pause after each word.

It is trained on recognised words, with the manual marks carried over by alignment, so it learns
from the same kind of times, and of errors, as it meets in use.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from cogspeech.base.ctm import TimedWord, pauses_after
from cogspeech.base.layers import run_rnns
from cogspeech.base.training import Schedule, Session, train
from cogspeech.punctuation.punctuator import Punctuator, best_bias, decide, mark_loss, window_batches
from cogspeech.punctuation.streams import CLASSES

_LONGEST_PAUSE = 3.0
_WINDOW, _BATCH, _UPDATES = 50, 32, 150


@dataclass
class Heard:
    """A recognised stream, as the first stage read it."""

    logits: torch.Tensor
    features: torch.Tensor

    @classmethod
    def of(cls, words: Sequence[TimedWord], punctuator: Punctuator) -> "Heard":
        logits, states = punctuator.scores([timed.word for timed in words], with_states=True)
        pauses = np.minimum(pauses_after(words), _LONGEST_PAUSE)[:, None]
        # Scaled up, since a handful of pause features stand beside hundreds of states.
        timing = 4 * np.hstack([np.log1p(pauses), pauses > 0.1, pauses > 0.4, pauses > 1])
        return cls(torch.from_numpy(logits), torch.from_numpy(np.hstack([states, timing]).astype(np.float32)))


class PauseStage(nn.Module):
    def __init__(self, input_size: int, size: int = 64) -> None:
        super().__init__()
        self.gru = nn.GRU(input_size, size, batch_first=True)
        self.output = nn.Linear(size, len(CLASSES))
        nn.init.zeros_(self.output.weight)  # start from the first stage's answer
        self.bias = 0.0

    def forward(self, logits: torch.Tensor, features: torch.Tensor) -> torch.Tensor:
        return logits + self.output(run_rnns([self.gru], [features])[0])

    @torch.no_grad()
    def _logits(self, heard: Heard) -> np.ndarray:
        return self(heard.logits[None], heard.features[None])[0].numpy()

    def labels(self, heard: Heard) -> np.ndarray:
        return decide(self._logits(heard), self.bias)


def fit_pause_stage(examples: list[tuple[Heard, np.ndarray]], dev: list[tuple[Heard, np.ndarray]]) -> PauseStage | None:
    """None where pauses do not raise the dev F1."""
    torch.manual_seed(0)
    stage = PauseStage(examples[0][0].features.shape[1])
    truth = np.concatenate([labels for _, labels in dev])

    def batches(chance: random.Random) -> list[list[tuple[int, slice]]]:
        return window_batches([len(labels) for _, labels in examples], _WINDOW, _BATCH, chance)

    def loss(batch: list[tuple[int, slice]]) -> torch.Tensor:
        logits = pad_sequence([examples[number][0].logits[span] for number, span in batch], True)
        features = pad_sequence([examples[number][0].features[span] for number, span in batch], True)
        return mark_loss(stage(logits, features), [examples[number][1][span] for number, span in batch])

    def dev_score() -> tuple[float, float]:
        return best_bias(np.concatenate([stage._logits(heard) for heard, _ in dev]), truth)

    schedule = Schedule(max(5, _UPDATES // len(batches(random.Random(0)))), 0.005, warmup=0.1, clip=2.0)
    with_pauses, stage.bias = max(train(stage, batches, loss, dev_score, schedule, Session()))
    without, _ = best_bias(np.concatenate([heard.logits for heard, _ in dev]), truth)
    return stage if with_pauses > without else None
