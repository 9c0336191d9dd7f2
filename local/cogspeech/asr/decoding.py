"""Stage 4 for models that score units: tune the search on dev speech, and transcribe."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Protocol

import kaldialign
import numpy as np

from cogspeech.asr.decode_conf import DecodeConf
from cogspeech.asr.graph import GraphSearch, build_graph
from cogspeech.asr.speech import Hypotheses, Speech
from cogspeech.asr.tokens import Tokens, spoken_words
from cogspeech.asr.word_times import time_words, unit_steps
from cogspeech.base.ctm import TimedWord
from cogspeech.base.datadir import Utterance
from cogspeech.base.files import read_json, write_json, write_rows
from cogspeech.base.progress import notice
from cogspeech.base.study import hold_out
from cogspeech.base.text import scored_words

WEIGHTS_FILE = "weights.json"
_TUNING_SECONDS = 900  # enough to settle two weights


@dataclass
class Heard:
    utterance: Utterance
    scores: np.ndarray | None  # CTC's log probabilities, a row a step
    steps: int
    energy: np.ndarray  # the log energy of each frame
    frame_shift: float
    units: list[int] = field(default_factory=list)  # what beam search found


class Listener(Protocol):
    tokens: Tokens
    conf: DecodeConf

    def hear(
        self, speech: Speech, wanted: list[Utterance], search: bool, job: int = 1, jobs: int = 1
    ) -> Iterator[Heard]: ...


def tune_graph(listener: Listener, arpa: Path, dev: Speech, lang: str, out: Path) -> None:
    """Build the graph, and pick the LM weight and the insertion penalty with the fewest dev errors."""
    conf = listener.conf
    if unspelled := build_graph(arpa, listener.tokens, lang, out):
        notice(f"{unspelled} words of {arpa} are not in the lexicon: the recogniser's tokens cannot spell them")
    scored = [utterance for utterance in dev.data.utterances if not utterance.flag]
    if (share := _TUNING_SECONDS / max(1, sum(map(dev.data.seconds, scored)))) < 1:
        sample = hold_out((u.id for u in scored), share)
        scored = [u for u in scored if u.id in sample]
    pairs = [(scored_words(" ".join(h.utterance.words), lang), h.scores) for h in listener.hear(dev, scored, False)]
    search = GraphSearch(out, conf.graph_beam, conf.max_active)
    errors: dict[tuple[float, float], int] = {}

    def count_errors(weights: tuple[float, float]) -> int:
        if weights not in errors:
            search.set_weights(*weights)
            errors[weights] = sum(
                kaldialign.edit_distance(reference, scored_words(" ".join(search(scores)), lang))["total"]
                for reference, scores in pairs
                if reference and scores is not None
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


class UnitTranscriber:
    def __init__(self, listener: Listener, search: str, graph_dir: Path, lang: str) -> None:
        self.listener, self.search, self.lang = listener, search, lang
        if search == "graph":
            self.graph = GraphSearch(graph_dir, listener.conf.graph_beam, listener.conf.max_active)
            self.graph.set_weights(**read_json(graph_dir / WEIGHTS_FILE))

    def _units(self, heard: Heard) -> list[int]:
        if self.search == "beam" or heard.scores is None:
            return heard.units
        if self.search == "graph":
            return self.listener.tokens.encode(spoken_words(self.graph(heard.scores), self.lang))
        return [unit for unit, _ in groupby(heard.scores.argmax(axis=1).tolist()) if unit]

    def _timed_words(self, heard: Heard) -> list[TimedWord]:
        units = self._units(heard)
        if not (words := self.listener.tokens.decode(units)):
            return []
        frames = ((unit_steps(heard.scores, units, heard.steps) + 0.5) * len(heard.energy) / heard.steps).astype(int)
        spikes = [(word, frames[at[0]], frames[at[-1]]) for word, at in words]
        return time_words(spikes, heard.energy, heard.utterance.start, heard.frame_shift)

    def transcribe(self, speech: Speech, job: int = 1, jobs: int = 1) -> Hypotheses:
        listened = self.listener.hear(speech, speech.data.utterances, self.search == "beam", job, jobs)
        return {heard.utterance.id: self._timed_words(heard) for heard in listened}
