"""What a model may see of a recording."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cogspeech.base import vad
from cogspeech.base.audio import RATE, cut, read_recording
from cogspeech.base.ctm import TimedWord, pauses_after
from cogspeech.base.datadir import DataDir, Utterance
from cogspeech.base.stamps import size_and_time
from cogspeech.base.text import SENTENCE_ENDS, pause_token
from cogspeech.base.wav_scp import source_files
from cogspeech.classify.store import Store

SENTENCE_PAUSE = 0.5  # seconds; where nothing else says where sentences end


class OtherTurn(NamedTuple):
    tokens: list[str]
    start: float | None
    end: float | None


@dataclass(eq=False)
class Sample:
    recording: str
    speaker: str  # for grouping inner folds and counting who uses a word; never a feature
    tokens: list[str] = field(default_factory=list)
    audio: DataDir = field(default_factory=DataDir)  # the participant's turns; empty where the input is text alone
    lang: str = "en"
    examiner: list[OtherTurn] = field(default_factory=list)  # its words are for control_examiner alone
    facts: dict[str, str] = field(default_factory=dict)  # demographics, for the confs that ask for them
    store: Store = field(default_factory=Store)
    augmentation: str = ""
    _memory: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def entry(self) -> str:
        return self.audio.audio.get(self.recording, "")

    def number(self, fact: str) -> float:
        return float(self.facts.get(fact) or math.nan)

    def turn_times(self) -> list[vad.Span]:
        return [(turn.start, turn.start + self.audio.seconds(turn)) for turn in self.audio.utterances]

    def speech(self) -> np.ndarray:
        """The participant's turns, end to end."""
        samples = np.concatenate([cut(read_recording(self.entry), turn, RATE) for turn in self.audio.utterances])
        if not self.augmentation:
            return samples
        from cogspeech.classify.augment import augment

        return augment(samples, self.augmentation)

    def detected_speech(self) -> list[vad.Span]:
        return self.stored("speech", "audio", lambda: np.array(vad.speech_in(self.entry))).tolist()

    def remember[T](self, key: str, compute: Callable[[], T]) -> T:
        if key not in self._memory:
            self._memory[key] = compute()
        return self._memory[key]

    def stored(self, key: str, reads: str, compute: Callable[[], np.ndarray], large: bool = False) -> np.ndarray:
        """The result of slow work on this sample's `text` or `audio`. A large one is not kept in memory."""

        def audio_key() -> str:
            files = [size_and_time(Path(name)) for name in source_files([self.entry])]
            return repr([self.entry, files, self.turn_times(), self.augmentation])

        def fetch() -> np.ndarray:
            content = " ".join(self.tokens) if reads == "text" else self.remember("audio", audio_key)
            return self.store.get(f"{key} {content}", compute)

        return fetch() if large and self.store.directory else self.remember(key, fetch)


def manual_tokens(utterances: Sequence[Utterance]) -> list[str]:
    """A transcript with no sentence ends of its own is split at its turns."""
    if any(token in SENTENCE_ENDS for utterance in utterances for token in utterance.tokens):
        return [token for utterance in utterances for token in utterance.tokens]
    return [token for utterance in utterances if utterance.words for token in [*utterance.tokens, "."]]


def recognised_tokens(words: Sequence[TimedWord], marks: Sequence[str] | None) -> list[str]:
    tokens: list[str] = []
    for position, (timed, pause) in enumerate(zip(words, pauses_after(words), strict=True)):
        is_pause = pause >= SENTENCE_PAUSE
        mark = "." * is_pause if marks is None else marks[position]
        tokens += filter(None, [timed.word, mark, pause_token(pause) if is_pause and position + 1 < len(words) else ""])
    return tokens
