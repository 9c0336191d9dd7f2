"""A trained ESPnet model, ready to listen and to search."""

import time
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cogspeech.asr import FEWEST_FRAMES
from cogspeech.asr.decode_conf import DecodeConf
from cogspeech.asr.decoding import Heard
from cogspeech.asr.network import load_network
from cogspeech.asr.speech import Speech
from cogspeech.asr.tokens import Tokens
from cogspeech.base import compute
from cogspeech.base.ark import Features
from cogspeech.base.datadir import Utterance
from cogspeech.base.progress import Progress, detail
from cogspeech.features.extract import extract
from cogspeech.features.fbank import Fbank
from cogspeech.features.store import InMemory, Matrices, SpeakerNormalised

_BATCH_FRAMES = 8000


class Recogniser:
    def __init__(self, directory: Path, fbank: Fbank, conf: DecodeConf, ngpu: int = 0) -> None:
        self.fbank, self.conf, self.device = fbank, conf, compute.device(ngpu)
        self.model, self.args = load_network(directory)
        self.model.to(self.device)
        self.tokens = Tokens.load(self.args.token_type, directory)

    def hear(
        self, speech: Speech, wanted: list[Utterance], search: bool, job: int = 1, jobs: int = 1
    ) -> Iterator[Heard]:
        """Batches are made before they are shared out, so `jobs` changes no result."""
        raw: Matrices = (
            Features(speech.features) if speech.features else InMemory(dict(extract(speech.data, self.fbank, 1, 1, 1)))
        )
        features = SpeakerNormalised(raw, speech.data.utterances) if self.args.speaker_cmvn else raw
        wanted = [utterance for utterance in wanted if raw.frames[utterance.id] >= FEWEST_FRAMES]
        batches = list(compute.batches_by_length([raw.frames[u.id] for u in wanted], _BATCH_FRAMES))[job - 1 :: jobs]
        progress, searcher, searching = Progress(len(batches)), self._searcher() if search else None, 0.0
        for done, batch in enumerate(batches, 1):
            chosen = [wanted[index] for index in batch]
            frames, lengths = compute.pad([torch.from_numpy(features[u.id]) for u in chosen])
            encoded, lengths = self.model.encode(frames.to(self.device), lengths.to(self.device))
            encoded = encoded[0] if isinstance(encoded, tuple) else encoded  # with intermediate CTC
            scores = self.model.ctc.log_softmax(encoded) if self.model.ctc else None
            started = time.perf_counter()
            found = searcher(encoded, lengths, scores) if searcher else [[]] * len(chosen)
            searching += time.perf_counter() - started
            for row, (utterance, steps) in enumerate(zip(chosen, lengths.tolist(), strict=True)):
                static = raw[utterance.id][:, self.fbank.use_energy : self.fbank.static_size]
                own = None if scores is None else scores[row, :steps].cpu().numpy()
                energy = np.log(np.exp(static).sum(axis=1))
                yield Heard(utterance, own, steps, energy, self.fbank.frame_shift / 1000, found[row])
            progress.update(done)
        detail(f"search took {searching:.3f} s")

    @property
    def _ctc_weight(self) -> float:
        return 0.0 if self.model.ctc is None else 1.0 if self.model.decoder is None else self.conf.ctc_weight

    def _searcher(self) -> Callable[[torch.Tensor, torch.Tensor, torch.Tensor | None], list[list[int]]]:
        from cogspeech.asr.attention import has_location_attention
        from cogspeech.asr.beam import beam_search

        decoder, conf = self.model.decoder, self.conf

        def together(encoded: torch.Tensor, lengths: torch.Tensor, scores: torch.Tensor | None) -> list[list[int]]:
            return beam_search(decoder, encoded, lengths, scores if self._ctc_weight else None, conf)

        def one_by_one(encoded: torch.Tensor, lengths: torch.Tensor, _: torch.Tensor | None) -> list[list[int]]:
            unpadded = (steps[:length] for steps, length in zip(encoded, lengths, strict=True))
            ranked = (self._espnet_search(steps, conf.maxlenratio, conf.minlenratio) for steps in unpadded)
            return [[unit for unit in best[0].yseq[1:-1].tolist() if unit] if best else [] for best in ranked]

        return together if self._ctc_weight < 1 and has_location_attention(decoder) else one_by_one

    @cached_property
    def _espnet_search(self) -> Any:
        """For every other kind of decoder."""
        from espnet2.legacy.nets.batch_beam_search import BatchBeamSearch
        from espnet2.legacy.nets.beam_search import BeamSearch
        from espnet2.legacy.nets.scorer_interface import BatchScorerInterface
        from espnet2.legacy.nets.scorers.ctc import CTCPrefixScorer
        from espnet2.legacy.nets.scorers.length_bonus import LengthBonus

        units, ctc_weight = len(self.tokens.units), self._ctc_weight
        scorers = {"length_bonus": LengthBonus(units)}
        if ctc_weight > 0:
            scorers["ctc"] = CTCPrefixScorer(self.model.ctc, units - 1)
        if ctc_weight < 1:
            scorers["decoder"] = self.model.decoder
        batched = all(isinstance(scorer, BatchScorerInterface) for scorer in scorers.values())
        return (BatchBeamSearch if batched else BeamSearch)(
            scorers=scorers,
            weights={"decoder": 1 - ctc_weight, "ctc": ctc_weight, "length_bonus": self.conf.penalty},
            beam_size=min(self.conf.beam_size, units),
            vocab_size=units,
            sos=units - 1,
            eos=units - 1,
            pre_beam_score_key=None if ctc_weight == 1 else "full",
        )
