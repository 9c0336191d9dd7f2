"""Devices, precision and padding, for everything that runs on torch."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache

import torch
from torch.nn.utils.rnn import pad_sequence

from cogspeech.base.errors import UserError


def device(ngpu: int) -> torch.device:
    torch.set_flush_denormal(True)  # decaying gradients otherwise slow a recurrent net many times over
    if ngpu > torch.cuda.device_count():
        raise UserError(f"--ngpu {ngpu}, but torch sees {torch.cuda.device_count()} GPUs; use --ngpu 0 for the CPU")
    return torch.device("cuda" if ngpu else "cpu")


@cache
def has_fast_bf16(kind: str) -> bool:
    """Whether bfloat16 is native here. Emulated, it is slower than float32."""
    if os.environ.get("COGSPEECH_PRECISION") == "fp32":
        return False
    return torch.cuda.is_bf16_supported(False) if kind == "cuda" else torch.cpu._is_avx512_bf16_supported()


def mixed_precision(on: torch.device) -> AbstractContextManager[object]:
    return torch.autocast(on.type, torch.bfloat16, enabled=has_fast_bf16(on.type))


def length_mask(lengths: torch.Tensor, width: int) -> torch.Tensor:
    """True at the real steps of each padded sequence."""
    return torch.arange(width, device=lengths.device) < lengths[:, None]


def pad(matrices: Sequence[torch.Tensor], value: float = 0) -> tuple[torch.Tensor, torch.Tensor]:
    return pad_sequence(list(matrices), True, value), torch.tensor([len(matrix) for matrix in matrices])


def even_windows(length: int, most: int, step: int, full: bool = False) -> list[tuple[int, int]]:
    """Windows of one width, a multiple of `step`, that cover a sequence and overlap as little as they can.

    With `full` they are `most` wide wherever the sequence is that long. A lone window may run past its end.
    """
    count = max(1, -(-length // most))
    width = most if full and count > 1 else min(most, max(1, -(-length // (count * step))) * step)
    return [(start := round(n * max(0, length - width) / max(1, count - 1)), start + width) for n in range(count)]


def batches_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices in batches of similar length whose padded size stays within the budget."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batch and (len(batch) + 1) * lengths[batch[0]] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
