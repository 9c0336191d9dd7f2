"""What every recogniser is given, and what it gives back."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from cogspeech.base.audio import RATE, cut, read_recording
from cogspeech.base.ctm import TimedWord
from cogspeech.base.datadir import DataDir, Utterance

type Hypotheses = dict[str, list[TimedWord]]  # by utterance


@dataclass
class Speech:
    data: DataDir
    features: Path | None = None  # stage 2's; without them, they are computed

    def waveforms(self, utterances: list[Utterance]) -> Iterator[tuple[Utterance, np.ndarray]]:
        for utterance in sorted(utterances, key=lambda u: (u.recording, u.start)):
            yield utterance, cut(read_recording(self.data.audio[utterance.recording]), utterance, RATE)


class Transcriber(Protocol):
    def transcribe(self, speech: Speech, job: int = 1, jobs: int = 1) -> Hypotheses:
        """One job's share of the utterances. The number of jobs changes no result."""
