"""Detection and rating with a recogniser's encoder, as in Lin et al. 2024."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file

from cogspeech.asr import WEIGHTS
from cogspeech.asr.network import load_weights, portable_arguments
from cogspeech.base import compute
from cogspeech.base.config import check_choice, check_positive
from cogspeech.base.errors import UserError
from cogspeech.base.stamps import fingerprint
from cogspeech.classify.augment import AUGMENTATIONS, with_copies
from cogspeech.classify.estimator import FitContext, State
from cogspeech.classify.heads import as_columns, combine, ridge
from cogspeech.classify.neural import NeuralEstimator
from cogspeech.classify.samples import Sample
from cogspeech.classify.transfer_network import TransferNetwork
from cogspeech.classify.views.view import scaling_of
from cogspeech.features.fbank import Fbank


@dataclass(repr=False, eq=False)
class EncoderTransfer(NeuralEstimator):
    transfer: bool = True
    free: str = "last"
    pooling: str = "statistics"
    window_seconds: float = 8.0
    train_seconds: float = 24.0
    augmentations: Sequence[str] = AUGMENTATIONS
    augment: str = "scores"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_positive(self, "window_seconds")
        check_choice("free", self.free, ("last", "first_last", "all"))
        check_choice("pooling", self.pooling, ("statistics", "mean", "last", "attention"))
        check_choice("augment", self.augment, ("none", "scores", "all"))
        for name in self.augmentations:
            check_choice("augmentation", name, AUGMENTATIONS)
        if not self.transfer and self.free != "all":
            raise UserError("an encoder that is not transferred has to be trained whole; set 'free: all'")

    def _fit(self, samples: Sequence[Sample], targets: np.ndarray, context: FitContext) -> None:
        if self.augment == "all" or (self.augment == "scores" and not context.classes):
            samples, targets = with_copies(samples, targets, context.classes, self.augmentations)
        super()._fit(samples, targets, context)

    def _empty_network(self, outputs: int) -> TransferNetwork:
        windows = round(self.train_seconds / self.window_seconds)
        arguments, fbank = argparse.Namespace(**self.source_["arguments"]), Fbank(**self.source_["fbank"])
        network = TransferNetwork(arguments, fbank, outputs, self.pooling, self.window_seconds, windows)
        network.free(self.free, self.source_["identity"])
        return network

    def _build(self, samples: Sequence[Sample], outputs: int, context: FitContext) -> torch.nn.Module:
        assert context.recogniser
        # Without its decoder and its tokens, which may be words.
        arguments = portable_arguments(context.recogniser) | {"decoder": None, "model_conf": {"ctc_weight": 1.0}}
        arguments |= {"token_list": ["<blank>", "<sos/eos>"], "bpemodel": None, "specaug": None}
        checkpoint = context.recogniser / WEIGHTS
        self.source_: State = {"arguments": arguments, "fbank": context.fbank, "identity": fingerprint(checkpoint)}
        network = self._empty_network(outputs)
        if self.transfer:
            weights = {
                k.removeprefix("encoder."): v for k, v in load_file(checkpoint).items() if k.startswith("encoder.")
            }
            load_weights(network.asr.encoder, weights, checkpoint)
            print(f"{len(weights)} tensors of {checkpoint} are transferred")
        return network

    @torch.no_grad()
    def _start(self, inputs: list[Any], targets: np.ndarray, context: FitContext) -> None:
        """Fit the head first: a random one would send the freed layers noise, which undoes what they knew."""
        network = self.network_.eval()
        assert isinstance(network, TransferNetwork)
        with compute.mixed_precision(network.centre.device):
            pooled = torch.cat([network.pool([sample]) for sample in inputs]).cpu().numpy()
        scaling = scaling_of(pooled)
        scale = scaling["scale"] / np.sqrt(pooled.shape[1])
        head = ridge((pooled - scaling["mean"]) * scale, targets, context.classes, [s.speaker for s in inputs])
        found = combine(head.held_out[:, None], targets, context.classes, self.balance_classes)
        weights, bias = found.weights[0] * head.weights.T, found.weights[0] * head.bias + found.bias
        if not context.classes:  # copies of the rare scores would pull everybody's prediction towards them
            real = np.array([not sample.augmentation for sample in inputs])
            bias += np.mean(as_columns(targets, 0)[real] - found.weights[0] * head.held_out[real] - found.bias)
        elif context.classes == 2:
            weights, bias = weights[1:] - weights[:1], bias[1:] - bias[:1]
        places = network.centre, network.scale, network.output.weight, network.output.bias
        for place, values in zip(places, (scaling["mean"], scale, weights, bias), strict=True):
            place.copy_(torch.from_numpy(values))

    def _encode(self, sample: Sample) -> Sample:
        return sample

    def _state(self) -> State:
        return super()._state() | {"source": self.source_}

    def _rebuild(self, state: State, outputs: int) -> torch.nn.Module:
        self.source_ = state["source"]
        return self._empty_network(outputs)
