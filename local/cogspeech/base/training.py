"""The one training loop of the punctuation models and the classifiers."""

import copy
import io
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import torch

from cogspeech.base.compute import mixed_precision
from cogspeech.base.files import replacing

_WORTH_SAVING = 5.0  # seconds of work since the last checkpoint

OPTIMISERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adam": partial(torch.optim.AdamW, fused=True),
    "adadelta": partial(torch.optim.Adadelta, eps=1e-8),
}

type Score = tuple[float, ...]  # higher is better; later items break ties


@dataclass
class Schedule:
    epochs: int
    learning_rate: float
    patience: int = 0  # epochs without a better dev score before stopping; 0 never stops
    warmup: float = 0.0  # above 0: rise over this share of the steps, then fall linearly
    weight_decay: float = 0.0
    clip: float = 0.0
    optimiser: str = "adam"


@dataclass
class Session:
    """Where and how one model is trained."""

    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    seed: int = 0
    checkpoint: Path | None = None
    report: Callable[[float, str], None] = lambda fraction, note: None


def save_whole(value: object, path: Path, save: Callable[..., None] = torch.save) -> None:
    buffer = io.BytesIO()  # torch would report a full disk as a zip error
    save(value, buffer)
    with replacing(Path(path)) as scratch:
        scratch.write_bytes(buffer.getbuffer())


def _rate(schedule: Schedule, done: float) -> float:
    if not schedule.warmup:
        return schedule.learning_rate
    return schedule.learning_rate * min(done / schedule.warmup, (1 - done) / (1 - schedule.warmup))


def train[Batch](
    model: torch.nn.Module,
    make_batches: Callable[[random.Random], Sequence[Batch]],
    loss_of: Callable[[Batch], torch.Tensor],
    dev_score: Callable[[], Score],
    schedule: Schedule,
    session: Session,
) -> list[Score]:
    """Leave the model at its best epoch on dev, and return every epoch's dev score.

    Each epoch seeds itself, so a run that resumes from its checkpoint ends with the same weights.
    """
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = OPTIMISERS[schedule.optimiser](weights, weight_decay=schedule.weight_decay)
    scores: list[Score] = []
    best: dict[str, Any] = {}
    if session.checkpoint and session.checkpoint.exists():
        scores, best, current, optimiser_state = torch.load(session.checkpoint, session.device)
        model.load_state_dict(current)
        optimiser.load_state_dict(optimiser_state)
    saved_at = time.monotonic()
    for epoch in range(len(scores), schedule.epochs):
        if scores and 0 < schedule.patience < epoch - scores.index(max(scores)):
            break
        torch.manual_seed(1000 * session.seed + epoch)
        model.train()
        batches = make_batches(random.Random(1000 * session.seed + epoch))
        for step, batch in enumerate(batches):
            done = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
            session.report(done, f"epoch {epoch + 1}/{schedule.epochs}")
            optimiser.param_groups[0]["lr"] = _rate(schedule, done)
            with mixed_precision(session.device):
                loss = loss_of(batch)
            loss.backward()
            if schedule.clip:
                torch.nn.utils.clip_grad_norm_(weights, schedule.clip)
            optimiser.step()
            optimiser.zero_grad()
        model.eval()
        with torch.no_grad():
            score = tuple(map(float, dev_score()))
        print(f"epoch {epoch + 1}: dev score {score[0]:.4f}")
        if not scores or score > max(scores):
            best = copy.deepcopy(model.state_dict())
        scores.append(score)
        if session.checkpoint and time.monotonic() - saved_at > _WORTH_SAVING and epoch + 1 < schedule.epochs:
            save_whole((scores, best, model.state_dict(), optimiser.state_dict()), session.checkpoint)
            saved_at = time.monotonic()
    model.load_state_dict(best)
    model.eval()
    if session.checkpoint:
        session.checkpoint.unlink(missing_ok=True)
    return scores
