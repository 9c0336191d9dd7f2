"""Training examples, and ESPnet's batches of them."""

import argparse
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import torch
from espnet2.iterators.abs_iter_factory import AbsIterFactory
from espnet2.samplers.build_batch_sampler import build_batch_sampler

from cogspeech.base.compute import pad
from cogspeech.base.tables import write_table
from cogspeech.features.store import Matrices


@dataclass(slots=True)
class Example:
    features: Matrices
    key: str
    labels: list[int]

    @property
    def frames(self) -> int:
        return self.features.frames[self.key]

    @property
    def ctc_steps(self) -> int:
        """CTC needs a step for each label, and a blank between equal ones."""
        return len(self.labels) + sum(a == b for a, b in pairwise(self.labels))


class Batches(AbsIterFactory):
    """Reads the arks directly, in the batches that the conf's `batch_type` makes."""

    def __init__(self, examples: dict[str, Example], args: argparse.Namespace, shapes: Path, training: bool) -> None:
        self.examples, self.training, self.seed = examples, training, args.seed
        write_table(shapes, {name: f"{example.frames},{args.input_size}" for name, example in examples.items()})

        def setting(name: str) -> object:
            return (None if training else getattr(args, f"valid_{name}")) or getattr(args, name)

        sampler = build_batch_sampler(
            type=setting("batch_type"),
            batch_size=setting("batch_size"),
            batch_bins=setting("batch_bins"),
            shape_files=[str(shapes)],
            fold_lengths=args.fold_length[:1],
            sort_in_batch=args.sort_in_batch,
            sort_batch=args.sort_batch,
            min_batch_size=max(1, args.ngpu),
        )
        self.batches = list(sampler)
        self.per_epoch = (args.num_iters_per_epoch if training else None) or len(self.batches)

    def _epoch(self, epoch: int) -> list[Sequence[str]]:
        """An epoch is the next stretch of an endless series of shuffled passes."""
        if not self.training:
            return self.batches
        first, count = (epoch - 1) * self.per_epoch, len(self.batches)
        series = []
        for number in range(first // count, (first + self.per_epoch - 1) // count + 1):
            series += random.Random(self.seed + number).sample(self.batches, count)
        return series[first % count :][: self.per_epoch]

    def build_iter(
        self, epoch: int, shuffle: bool | None = None
    ) -> Iterator[tuple[list[str], dict[str, torch.Tensor]]]:
        for names in self._epoch(epoch):
            examples = [self.examples[name] for name in names]
            speech, speech_lengths = pad([torch.from_numpy(e.features[e.key]) for e in examples])
            text, text_lengths = pad([torch.tensor(e.labels) for e in examples], -1)
            batch = {"speech": speech, "speech_lengths": speech_lengths, "text": text, "text_lengths": text_lengths}
            yield list(names), batch
