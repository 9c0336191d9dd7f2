"""Any ESPnet encoder, cut below its top layer, with pooling and a linear head.

A recording is read in windows of one length. They need no padding, so no encoder can let a batch affect a
prediction, and memory does not grow with the recording.
"""

import argparse
from collections import defaultdict
from functools import cache, partial
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.utils import _pytree as pytree
from torch.utils.checkpoint import checkpoint

from cogspeech.asr.network import build_network
from cogspeech.base import compute
from cogspeech.base.audio import RATE
from cogspeech.base.errors import UserError
from cogspeech.classify.samples import Sample
from cogspeech.features.fbank import Fbank
from cogspeech.features.store import mean_and_scale

_VALUES_AT_ONCE = 2**23  # frames times the encoder's width, in one pass
_WIDTH_STEP = 16  # frames


class _Reached(Exception):
    """Ends an encoder's forward pass at its top layer, with that layer's arguments."""


def _top_layer(encoder: nn.Module) -> nn.Module:
    for name in ("layers", "encoders", "enc"):
        if isinstance(stack := getattr(encoder, name, None), nn.ModuleList | nn.Sequential):
            return stack[-1]
    raise UserError(f"cannot find the layers of a {type(encoder).__name__}; transfer another --asr_config")


class TransferNetwork(nn.Module):
    centre: torch.Tensor
    scale: torch.Tensor

    def __init__(
        self, args: argparse.Namespace, fbank: Fbank, outputs: int, pooling: str, seconds: float, train_windows: int
    ) -> None:
        super().__init__()
        self.asr, self.fbank, self.by_speaker = build_network(args), fbank, args.speaker_cmvn
        self.asr.ctc = None
        self.pooling, self.window, self.train_windows = (
            pooling,
            round(1000 * seconds / fbank.frame_shift),
            train_windows,
        )
        size = self.asr.encoder.output_size()
        self.at_once = max(1, _VALUES_AT_ONCE // (size * self.window))
        pooled = 2 * size if pooling == "statistics" else size
        self.output, self.attention = nn.Linear(pooled, outputs), nn.Linear(size, 1, bias=False)
        nn.init.zeros_(self.attention.weight)
        self.attention.requires_grad_(pooling == "attention")
        self.register_buffer("centre", torch.zeros(pooled))
        self.register_buffer("scale", torch.ones(pooled))
        self._top_arguments = cache(self._trace)

    def free(self, layers: str, identity: str) -> None:
        """`identity` names the frozen weights, under which their outputs are stored."""
        encoder = self.asr.encoder.requires_grad_(layers == "all")
        self.freed, self.identity = layers, identity
        _top_layer(encoder).requires_grad_(True)
        if layers == "first_last":
            next(m for m in encoder.modules() if isinstance(m, nn.Conv1d | nn.Conv2d | nn.Linear)).requires_grad_(True)

    def train(self, mode: bool = True) -> "TransferNetwork":
        """The encoder runs as in prediction: dropout or a batch's own norms would shift what the head is fitted to."""
        super().train(mode)
        for module in self.asr.eval().modules():
            if isinstance(module, nn.RNNBase):  # cuDNN has a backward pass in training mode alone
                module.train(mode).dropout = 0.0
        return self

    def _below_top(self, windows: torch.Tensor) -> tuple[list[Any], Any]:
        def stop(_: nn.Module, args: Any, kwargs: Any) -> None:
            raise _Reached(args, kwargs)

        with _top_layer(self.asr.encoder).register_forward_pre_hook(stop, with_kwargs=True):
            try:  # on a copy, since ESPnet normalises in place
                self.asr.encode(windows.clone(), torch.full((len(windows),), windows.shape[1], device=windows.device))
            except _Reached as reached:
                return pytree.tree_flatten(reached.args)
        raise UserError("this encoder passed over its top layer; transfer one without layer drop")

    @torch.no_grad()
    def _trace(self, width: int) -> tuple[list[Any], Any]:
        """The top layer's masks, lengths and positions, which depend on the width alone."""
        with torch.autocast(self.centre.device.type, enabled=False):
            return self._below_top(torch.zeros(1, width, self.fbank.size, device=self.centre.device))

    def _summaries(self, width: int, windows: torch.Tensor) -> torch.Tensor:
        """Each window's pooled states and, last, the log of its weight in the recording."""
        hidden = windows if self.freed == "last" else self._below_top(windows)[0][0]
        leaves, layout = self._top_arguments(width)
        others = [v.expand(len(hidden), *v.shape[1:]) if torch.is_tensor(v) else v for v in leaves[1:]]
        args, kwargs = pytree.tree_unflatten([hidden, *others], layout)
        states = pytree.tree_leaves(_top_layer(self.asr.encoder)(*args, **kwargs))[0].float()
        states = states[:, -1:] if self.pooling == "last" else states
        if self.pooling == "statistics":
            spread = (states.var(dim=1, correction=0) + 1e-6).sqrt()
            return nn.functional.pad(torch.cat([states.mean(dim=1), spread], dim=1), (0, 1))
        if self.pooling != "attention":
            return nn.functional.pad(states.mean(dim=1), (0, 1))
        energy = self.attention(states).float()
        return torch.cat([(energy.softmax(dim=1) * states).sum(dim=1), energy.logsumexp(dim=1)], dim=1)

    def _feature_windows(self, sample: Sample) -> np.ndarray:
        def compute_windows() -> np.ndarray:
            import soxr

            speech = soxr.resample(sample.speech().astype(np.float32), RATE, self.fbank.sample_frequency)
            frames = self.fbank(np.pad(speech, (0, max(0, self.fbank.width - len(speech)))))
            if self.by_speaker:
                mean, scale = mean_and_scale([frames])
                frames = (frames - mean) * scale
            starts = compute.even_windows(len(frames), self.window, _WIDTH_STEP, full=True)
            return np.array([frames.take(range(a, b), axis=0, mode="clip") for a, b in starts], np.float16)

        return sample.stored(f"{self.fbank!r} {self.by_speaker} {self.window}", "audio", compute_windows, large=True)

    def _inputs(self, sample: Sample) -> tuple[int, np.ndarray]:
        """The windows' width in frames, and their features or what the frozen layers make of them."""
        key = f"{self.fbank!r} {self.window}"
        width = sample.remember(f"width {key}", lambda: self._feature_windows(sample).shape[1])

        @torch.no_grad()
        def frozen() -> np.ndarray:
            groups = torch.from_numpy(self._feature_windows(sample)).split(self.at_once)
            with compute.mixed_precision(device := self.centre.device):
                states = [self._below_top(group.to(device).float())[0][0].half().cpu().numpy() for group in groups]
            return np.concatenate(states)

        if self.freed == "last":
            return width, sample.stored(f"below the top of {self.identity} {key}", "audio", frozen, large=True)
        return width, self._feature_windows(sample)

    def pool(self, samples: list[Sample]) -> torch.Tensor:
        by_width: dict[int, list[tuple[int, np.ndarray]]] = defaultdict(list)
        for number, sample in enumerate(samples):
            width, values = self._inputs(sample)
            windows = values[-1:] if self.pooling == "last" else values
            if self.training and self.train_windows:
                windows = windows[torch.randperm(len(windows))[: self.train_windows].numpy()]
            by_width[width].append((number, windows))
        pooled = {}
        for width, members in by_width.items():
            groups, read = (
                torch.from_numpy(np.concatenate([w for _, w in members])).split(self.at_once),
                partial(self._summaries, width),
            )
            if self.training and len(groups) > 1:  # keep one group's activations at a time
                read = partial(checkpoint, read, use_reentrant=False)
            self._top_arguments(width)
            summaries = torch.cat([read(group.to(self.centre.device).float()) for group in groups])
            for (number, _), own in zip(members, summaries.split([len(w) for _, w in members]), strict=True):
                pooled[number] = (own[:, -1:].softmax(dim=0) * own[:, :-1]).sum(dim=0)
        return torch.stack([pooled[number] for number in range(len(samples))])

    def forward(self, samples: list[Sample]) -> torch.Tensor:
        return self.output((self.pool(samples) - self.centre) * self.scale)
