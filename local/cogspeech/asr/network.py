"""A trained ESPnet model, for inference.

Importing ESPnet's task takes longer than decoding a small test set, so a model made of this recipe's
encoders and ESPnet's RNN decoder is put together without it. Any other model is built by the task.
"""

import argparse
from pathlib import Path
from typing import Any

import torch
import yaml
from safetensors.torch import load_file
from torch import nn

from cogspeech.asr import WEIGHTS
from cogspeech.asr.tdnn_lstm import TdnnLstmEncoder
from cogspeech.asr.vgg_blstm import VggBlstmEncoder
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_text
from cogspeech.base.privacy import without_paths

ENCODERS = {"tdnn_lstm": TdnnLstmEncoder, "vgg_blstm": VggBlstmEncoder}


class _Ctc(nn.Module):
    def __init__(self, size: int, units: int) -> None:
        super().__init__()
        self.ctc_lo = nn.Linear(size, units)

    def log_softmax(self, encoded: torch.Tensor) -> torch.Tensor:
        return self.ctc_lo(encoded).log_softmax(dim=2)


class _Network(nn.Module):
    """The parts of ESPnetASRModel that decoding uses, under the same names."""

    def __init__(self, args: argparse.Namespace) -> None:
        super().__init__()
        self.encoder = ENCODERS[args.encoder](args.input_size, **args.encoder_conf)
        size, units, ctc_weight = (
            self.encoder.output_size(),
            len(args.token_list),
            args.model_conf.get("ctc_weight", 0.5),
        )
        self.ctc = _Ctc(size, units) if ctc_weight > 0 else None
        self.normalize = self.decoder = None
        if args.normalize:
            from espnet2.layers.utterance_mvn import UtteranceMVN

            self.normalize = UtteranceMVN(**args.normalize_conf)
        if ctc_weight < 1:
            from espnet2.asr.decoder.rnn_decoder import RNNDecoder

            self.decoder = RNNDecoder(units, size, **args.decoder_conf)

    def encode(self, speech: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.encoder(*(self.normalize(speech, lengths) if self.normalize else (speech, lengths)))[:2]


def read_arguments(directory: Path) -> argparse.Namespace:
    return argparse.Namespace(**yaml.load(read_text(directory / "config.yaml"), yaml.CSafeLoader))


def portable_arguments(directory: Path) -> dict[str, Any]:
    """The training arguments without this machine's paths. The groups that build the model stay as they are."""
    arguments = vars(read_arguments(directory))
    kept = {key: value for key, value in arguments.items() if key == "token_list" or key.endswith("_conf")}
    return without_paths(arguments) | kept | {"output_dir": "", "init_param": []}


def build_network(args: argparse.Namespace) -> Any:
    plain = args.model == "espnet" and not args.preencoder and not args.postencoder
    if (
        plain
        and args.encoder in ENCODERS
        and args.normalize in (None, "utterance_mvn")
        and args.decoder in (None, "rnn")
    ):
        return _Network(args)
    from cogspeech.asr.task import Task

    return Task.build_model(args)


def load_weights(model: nn.Module, weights: dict[str, torch.Tensor], source: Path | str) -> None:
    """ESPnet's loaders pass over tensors that do not match; this one refuses them."""
    try:
        model.load_state_dict(weights)
    except RuntimeError as error:
        cause = " ".join(str(error).split())[:200]
        raise UserError(f"{source}: does not match the model in its conf; train it again ({cause})") from None


def load_network(directory: Path) -> tuple[Any, argparse.Namespace]:
    args = read_arguments(directory)
    model = build_network(args)
    load_weights(model, load_file(directory / WEIGHTS), directory / WEIGHTS)
    return model.eval().requires_grad_(False), args
