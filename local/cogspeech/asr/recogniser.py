"""A trained ESPnet model, ready to encode and decode."""

import argparse
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
import yaml
from espnet2.legacy.nets.batch_beam_search import BatchBeamSearch
from espnet2.legacy.nets.beam_search import BeamSearch
from espnet2.legacy.nets.scorer_interface import BatchScorerInterface
from espnet2.legacy.nets.scorers.ctc import CTCPrefixScorer
from espnet2.legacy.nets.scorers.length_bonus import LengthBonus
from safetensors.torch import load_file

from cogspeech.asr.attention import RnnBatchScorer, has_location_attention
from cogspeech.asr.batches import pad
from cogspeech.asr.decode_conf import DecodeConf
from cogspeech.asr.task import Task, load_weights
from cogspeech.asr.tokens import Tokens
from cogspeech.asr.training import WEIGHTS
from cogspeech.base import compute
from cogspeech.base.files import read_text


class Recogniser:
    def __init__(self, directory: Path, ngpu: int = 0, conf: DecodeConf | None = None) -> None:
        self.args = argparse.Namespace(**yaml.safe_load(read_text(directory / "config.yaml")))
        self.tokens = Tokens.load(self.args.token_type, directory)
        self.device = compute.device(ngpu)
        self.conf = conf or DecodeConf()
        self.model = Task.build_model(self.args)
        load_weights(self.model, load_file(directory / WEIGHTS), directory / WEIGHTS)
        self.model.to(self.device).eval().requires_grad_(False)

    def encode(self, matrices: Sequence[np.ndarray]) -> list[torch.Tensor]:
        speech, lengths = pad([torch.from_numpy(matrix) for matrix in matrices])
        encoded, lengths = self.model.encode(speech.to(self.device), lengths.to(self.device))
        encoded = encoded[0] if isinstance(encoded, tuple) else encoded  # with intermediate CTC
        return [steps[:length] for steps, length in zip(encoded, lengths.tolist(), strict=True)]

    def log_probabilities(self, encoded: torch.Tensor) -> np.ndarray:
        return self.model.ctc.log_softmax(encoded[None])[0].cpu().numpy()

    def greedy_search(self, encoded: torch.Tensor) -> list[int]:
        return [unit for unit, _ in groupby(self.log_probabilities(encoded).argmax(axis=1).tolist()) if unit]

    @cached_property
    def _beam_search(self) -> BeamSearch:
        model, conf = self.model, self.conf
        ctc_weight = 0.0 if model.ctc is None else 1.0 if model.decoder is None else conf.ctc_weight
        scorers = {"length_bonus": LengthBonus(model.vocab_size)}
        if ctc_weight > 0:
            scorers["ctc"] = CTCPrefixScorer(model.ctc, model.eos)
        if ctc_weight < 1:
            scorers["decoder"] = (
                RnnBatchScorer(model.decoder) if has_location_attention(model.decoder) else model.decoder
            )
        batched = isinstance(scorers.get("decoder", scorers["length_bonus"]), BatchScorerInterface)
        return (BatchBeamSearch if batched else BeamSearch)(
            scorers=scorers,
            weights={"decoder": 1 - ctc_weight, "ctc": ctc_weight, "length_bonus": conf.penalty},
            beam_size=min(conf.beam_size, model.vocab_size),
            vocab_size=model.vocab_size,
            sos=model.sos,
            eos=model.eos,
            pre_beam_score_key=None if ctc_weight == 1 else "full",
        )

    def beam_search(self, encoded: torch.Tensor) -> list[int]:
        best = self._beam_search(encoded, self.conf.maxlenratio, self.conf.minlenratio)
        return [unit for unit in best[0].yseq[1:-1].tolist() if unit] if best else []
