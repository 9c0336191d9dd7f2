"""Stage 4: tune the search on dev speech, and transcribe."""

from collections.abc import Iterator
from pathlib import Path

import kaldialign
import numpy as np
import torch

from cogspeech.asr.graph import GraphSearch, build_graph
from cogspeech.asr.recogniser import Recogniser
from cogspeech.asr.tokens import spoken_words
from cogspeech.asr.training import FEWEST_FRAMES
from cogspeech.asr.word_times import quiet_frames, unit_steps, word_spans
from cogspeech.base.ark import Features
from cogspeech.base.compute import batches_by_length
from cogspeech.base.ctm import TimedWord
from cogspeech.base.datadir import Utterance
from cogspeech.base.files import read_json, write_json, write_rows
from cogspeech.base.progress import Progress, notice
from cogspeech.base.study import hold_out
from cogspeech.base.text import scored_words
from cogspeech.features.fbank import Fbank
from cogspeech.features.store import open_features

WEIGHTS_FILE = "weights.json"
_BATCH_FRAMES = 8000
_TUNING_FRAMES = 90_000  # a quarter of an hour settles two weights


def _encode(
    recogniser: Recogniser, directory: Path, utterances: list[Utterance], wanted: list[Utterance], job: int, jobs: int
) -> Iterator[tuple[Utterance, torch.Tensor]]:
    """One job's share of the batches. Batches are made before they are shared, so `jobs` changes no result."""
    features = open_features(directory, utterances, recogniser.args.speaker_cmvn)
    wanted = [utterance for utterance in wanted if features.frames[utterance.id] >= FEWEST_FRAMES]
    batches = list(batches_by_length([features.frames[u.id] for u in wanted], _BATCH_FRAMES))[job - 1 :: jobs]
    progress = Progress(len(batches))
    for done, batch in enumerate(batches, 1):
        chosen = [wanted[index] for index in batch]
        yield from zip(chosen, recogniser.encode([features[u.id] for u in chosen]), strict=True)
        progress.update(done)


def tune_graph(recogniser: Recogniser, arpa: Path, features: Path, dev: list[Utterance], lang: str, out: Path) -> None:
    """Build the graph, and pick the LM weight and the insertion penalty with the fewest dev errors."""
    conf = recogniser.conf
    if unspelled := build_graph(arpa, recogniser.tokens, lang, out):
        notice(f"{unspelled} words of {arpa} are not in the lexicon: the recogniser's tokens cannot spell them")
    scored = [utterance for utterance in dev if not utterance.flag]
    frames = Features(features).frames
    if (share := _TUNING_FRAMES / max(1, sum(frames[u.id] for u in scored))) < 1:
        sample = hold_out((u.id for u in scored), share)
        scored = [u for u in scored if u.id in sample]
    pairs = [
        (scored_words(" ".join(u.words), lang), recogniser.log_probabilities(encoded))
        for u, encoded in _encode(recogniser, features, dev, scored, 1, 1)
    ]
    search = GraphSearch(out, conf.graph_beam, conf.max_active)
    errors: dict[tuple[float, float], int] = {}

    def count_errors(weights: tuple[float, float]) -> int:
        if weights not in errors:
            search.set_weights(*weights)
            errors[weights] = sum(
                kaldialign.edit_distance(reference, scored_words(" ".join(search(scores)), lang))["total"]
                for reference, scores in pairs
                if reference
            )
        return errors[weights]

    # One weight at a time, until neither moves. A tie keeps the middle value.
    best = sorted(conf.lm_weights)[len(conf.lm_weights) // 2], min(conf.insertion_penalties, key=abs)
    previous = None
    while best != previous:
        previous = best
        best = min([best, *((weight, best[1]) for weight in conf.lm_weights)], key=count_errors)
        best = min([best, *((best[0], penalty) for penalty in conf.insertion_penalties)], key=count_errors)
    total = max(1, sum(len(reference) for reference, _ in pairs))
    columns = ["lm_weight", "insertion_penalty", "dev_wer"]
    rows = [dict(zip(columns, (*key, f"{100 * n / total:.2f}"), strict=True)) for key, n in sorted(errors.items())]
    write_rows(out / "tuning.tsv", columns, rows)
    write_json(out / WEIGHTS_FILE, {"lm_weight": best[0], "word_cost": best[1]})
    notice(f"{out.name}: LM weight {best[0]}, insertion penalty {best[1]}, dev WER {100 * errors[best] / total:.2f}")


class Transcriber:
    def __init__(self, recogniser: Recogniser, search: str, graph_dir: Path, fbank: Fbank, lang: str) -> None:
        self.recogniser, self.search, self.fbank, self.lang = recogniser, search, fbank, lang
        if search == "graph":
            self.graph = GraphSearch(graph_dir, recogniser.conf.graph_beam, recogniser.conf.max_active)
            self.graph.set_weights(**read_json(graph_dir / WEIGHTS_FILE))

    def _timed_words(self, encoded: torch.Tensor, raw: np.ndarray, offset: float) -> list[TimedWord]:
        recogniser = self.recogniser
        scores = recogniser.log_probabilities(encoded) if recogniser.model.ctc else None
        if self.search == "graph" and scores is not None:
            units = recogniser.tokens.encode(spoken_words(self.graph(scores), self.lang))
        else:
            units = recogniser.greedy_search(encoded) if self.search == "greedy" else recogniser.beam_search(encoded)
        if not (words := recogniser.tokens.decode(units)):
            return []
        frames = ((unit_steps(scores, units, len(encoded)) + 0.5) * len(raw) / len(encoded)).astype(int)
        energy = np.logaddexp.reduce(raw[:, self.fbank.use_energy : self.fbank.static_size], axis=1)
        spans = word_spans([(frames[at[0]], frames[at[-1]]) for _, at in words], quiet_frames(energy))
        shift = self.fbank.frame_shift / 1000
        return [
            TimedWord(word, offset + start * shift, offset + end * shift)
            for (word, _), (start, end) in zip(words, spans, strict=True)
        ]

    def transcribe(
        self, features: Path, utterances: list[Utterance], job: int, jobs: int
    ) -> dict[str, list[TimedWord]]:
        raw = Features(features)
        return {
            utterance.id: self._timed_words(encoded, raw[utterance.id], utterance.start)
            for utterance, encoded in _encode(self.recogniser, features, utterances, utterances, job, jobs)
        }
