"""What the punctuation models share: training on windows, and reading a stream of any length through them."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_model, save_model
from torch.nn.utils.rnn import pad_sequence

from cogspeech.base.config import check_positive
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_json, replacing, write_json
from cogspeech.base.privacy import MIN_PEOPLE
from cogspeech.base.training import Schedule, Session, train
from cogspeech.punctuation.streams import CLASSES, Stream, overall_f1

WEIGHTS = "model.safetensors"
PADDING = -100  # the label that the loss ignores
_BIASES = np.array([0, 0.25, -0.25, 0.5, -0.5, 0.75, 1.0, 1.25, 1.5])


def mark_loss(logits: torch.Tensor, labels: Sequence[np.ndarray]) -> torch.Tensor:
    targets = pad_sequence([torch.from_numpy(row) for row in labels], True, PADDING).to(logits.device)
    return torch.nn.functional.cross_entropy(logits.float().flatten(0, 1), targets.flatten())


def window_batches(
    lengths: Sequence[int], window: int, size: int, chance: random.Random
) -> list[list[tuple[int, slice]]]:
    """Shuffled batches of (stream, words). The cuts fall elsewhere in every epoch."""
    windows = []
    for number, length in enumerate(lengths):
        starts = range(-chance.randrange(window), length, window) if length > window else [0]
        starts = sorted({min(max(start, 0), max(0, length - window)) for start in starts})
        windows += [(number, slice(start, start + window)) for start in starts]
    chance.shuffle(windows)
    return [windows[first : first + size] for first in range(0, len(windows), size)]


def decide(logits: np.ndarray, bias: float) -> np.ndarray:
    return (logits - bias * (np.arange(len(CLASSES)) == 0)).argmax(axis=1)


def best_bias(logits: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """The dev F1 at the best lean towards writing a mark, and that lean."""
    scores = [overall_f1(truth, decide(logits, bias)) for bias in _BIASES]
    return max(scores), float(_BIASES[np.argmax(scores)])


@dataclass
class Punctuator(ABC):
    window: int = 50
    batch_size: int = 32
    epochs: int = 10
    min_updates: int = 0  # a small corpus gets more epochs, up to this many updates
    patience: int = 0
    learning_rate: float = 0.002
    pause_stage: bool = True
    min_people: int = MIN_PEOPLE  # for a model that has a vocabulary of its own
    text: Sequence[str] = ()  # outside punctuated text files

    def __post_init__(self) -> None:
        check_positive(self, "window", "batch_size", "epochs", "learning_rate")
        for name in self.text:
            if not Path(name).is_file():
                raise UserError(f"no such text file: {name}")
        self.bias = 0.0
        self.device = torch.device("cpu")
        self.network: torch.nn.Module

    @abstractmethod
    def _create(self, streams: list[Stream], lang: str, directory: Path) -> None:
        """Make the untrained network, and save whatever `_restore` needs besides the weights."""

    @abstractmethod
    def _restore(self, directory: Path) -> None: ...

    @abstractmethod
    def _read(self, windows: list[list[str]]) -> tuple[torch.Tensor, torch.Tensor]:
        """Each word's logits, and the hidden state behind them, padded to the longest window."""

    def fit(self, streams: list[Stream], dev: list[Stream], lang: str, session: Session, directory: Path) -> None:
        torch.manual_seed(session.seed)
        self._create(streams, lang, directory)
        self.device = session.device
        self.network.to(self.device)
        lengths, truth = [len(stream.words) for stream in streams], np.concatenate([stream.labels for stream in dev])

        def batches(chance: random.Random) -> list[list[tuple[int, slice]]]:
            return window_batches(lengths, self.window, self.batch_size, chance)

        def loss(batch: list[tuple[int, slice]]) -> torch.Tensor:
            logits, _ = self._read([streams[number].words[span] for number, span in batch])
            return mark_loss(logits, [streams[number].labels[span] for number, span in batch])

        def dev_score() -> tuple[float, float]:
            return best_bias(np.concatenate([self.scores(stream.words)[0] for stream in dev]), truth)

        epochs = max(self.epochs, self.min_updates // len(batches(random.Random(0))))
        schedule = Schedule(epochs, self.learning_rate, self.patience, warmup=0.08, weight_decay=0.01, clip=2.0)
        scores = train(self.network, batches, loss, dev_score, schedule, session)
        dev_f1, self.bias = max(scores)
        write_json(directory / "decision.json", {"bias": self.bias, "dev_f1": round(100 * dev_f1, 2)})
        with replacing(directory / WEIGHTS) as scratch:
            save_model(self.network, str(scratch))

    def load(self, directory: Path, device: torch.device) -> None:
        self._restore(directory)
        load_model(self.network, directory / WEIGHTS)
        self.bias, self.device = read_json(directory / "decision.json")["bias"], device
        self.network.to(device).eval()

    @torch.no_grad()
    def scores(self, words: Sequence[str], with_states: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Logits (and states) for every word: the mean over overlapping windows, trusting each most in its middle."""
        words = [word.lower() for word in words]
        width = min(self.window, len(words))
        starts = sorted({*range(0, len(words) - width, max(1, self.window // 2)), len(words) - width})
        trust = np.minimum(np.arange(1, width + 1), np.arange(width, 0, -1)).astype(np.float32)[:, None]
        total, weight = np.zeros((len(words), len(CLASSES)), np.float32), np.zeros((len(words), 1), np.float32)
        for first in range(0, len(starts) if words else 0, self.batch_size):
            chosen = starts[first : first + self.batch_size]
            logits, states = self._read([words[start : start + width] for start in chosen])
            values = torch.cat([logits, states], dim=2) if with_states else logits
            if not first:
                total = np.zeros((len(words), values.shape[2]), np.float32)
            for start, rows in zip(chosen, values.float().cpu().numpy(), strict=True):
                total[start : start + width] += trust * rows
                weight[start : start + width] += trust
        total /= weight
        return total[:, : len(CLASSES)], total[:, len(CLASSES) :]

    def labels(self, words: Sequence[str]) -> np.ndarray:
        return decide(self.scores(words)[0], self.bias)
