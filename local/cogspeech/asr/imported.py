"""Hypotheses from a user's own recogniser: a Kaldi text file, or a CTM."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cogspeech.asr.speech import Hypotheses, Speech
from cogspeech.base import vad
from cogspeech.base.ctm import TimedWord, read_ctm_channels
from cogspeech.base.datadir import DataDir, channel_name
from cogspeech.base.errors import UserError
from cogspeech.base.progress import notice
from cogspeech.base.tables import read_table
from cogspeech.base.text import tokenize, words_of
from cogspeech.base.wav_scp import AudioSource

type Channels = dict[str, list[TimedWord]]

_CLEARLY_MORE = 2


@dataclass
class ImportConf:
    hypotheses: str = ""

    def __post_init__(self) -> None:
        if not Path(self.hypotheses).is_file():
            raise UserError(f"no such file '{self.hypotheses}'; give yours with --asr_args '--hypotheses FILE'")


def _spread(text: str, start: float, end: float, lang: str) -> list[TimedWord]:
    words = words_of(tokenize(text, lang))
    edges = np.linspace(start, end, len(words) + 1).tolist()
    return [TimedWord(word, edges[n], edges[n + 1]) for n, word in enumerate(words)]


def _by_number(channels: Channels) -> dict[int, list[TimedWord]]:
    """Counting from 1, whether the CTM's channels are A and B, 1 and 2, or 0 and 1."""
    first = 0 if "0" in channels else 1
    return {
        int(name) - first + 1 if name.isdecimal() else ord(name[0].upper()) - ord("A") + 1: words
        for name, words in channels.items()
    }


class ImportedTranscriber:
    def __init__(self, conf: ImportConf, lang: str) -> None:
        self.path, self.lang = Path(conf.hypotheses), lang

    def _check_ids(self, ids: set[str], known: set[str]) -> None:
        if strangers := sorted(ids - known):
            raise UserError(
                f"{self.path}: {len(strangers)} ids, such as '{strangers[0]}', are not in the test set; "
                "use those of its 'text' file or, in a .ctm, of its wav.scp"
            )

    def _from_text(self, data: DataDir) -> Hypotheses:
        texts = read_table(self.path)
        self._check_ids(set(texts), {utterance.id for utterance in data.utterances})
        given = (utterance for utterance in data.utterances if utterance.id in texts)
        return {u.id: _spread(texts[u.id], u.start, u.start + data.seconds(u), self.lang) for u in given}

    def _participants_channel(self, key: str, channels: Channels, turns: list[vad.Span]) -> str:
        """Where nothing names the channel, it is the one that speaks in the participant's turns."""
        seconds = {
            name: sum(b - a for word in words for a, b in vad.within(turns, word.start, word.end))
            for name, words in channels.items()
        }
        most, second = sorted(seconds, key=seconds.__getitem__, reverse=True)[:2]
        if seconds[most] <= _CLEARLY_MORE * seconds[second]:
            raise UserError(f"{self.path}: '{key}' has channels {most} and {second}; keep the participant's lines")
        notice(f"'{key}' has several channels in {self.path}: {most} fills the participant's turns, and is used")
        return most

    def _own_channels(self, data: DataDir) -> dict[str, list[TimedWord]]:
        """Each recording's words, from its own channel alone."""
        timed: dict[str, list[TimedWord]] = {}
        recordings = data.by_recording()
        for key, channels in read_ctm_channels(self.path).items():
            numbered = _by_number(channels)
            if key not in recordings and (apart := [n for n in numbered if channel_name(key, n) in recordings]):
                timed |= {channel_name(key, number): numbered[number] for number in apart}
            elif len(channels) == 1:
                (timed[key],) = channels.values()
            elif number := AudioSource.parse(data.audio.get(key, "")).channel:
                timed[key] = numbered.get(number, [])
            else:
                turns = [(u.start, u.start + data.seconds(u)) for u in recordings.get(key, [])]
                timed[key] = channels[self._participants_channel(key, channels, turns)]
        return timed

    def _from_ctm(self, data: DataDir) -> Hypotheses:
        timed, recordings = self._own_channels(data), data.by_recording()
        starts = {utterance.id: utterance.start for utterance in data.utterances}
        self._check_ids(set(timed), starts.keys() | recordings.keys())
        hypotheses: Hypotheses = {}
        outside = 0
        for key, words in timed.items():
            turns = recordings.get(key, [])
            spans = np.array([(u.start, u.start + data.seconds(u)) for u in turns]).reshape(-1, 2)
            for word, start, end in sorted(words, key=lambda word: word.start):
                overlaps = np.minimum(spans[:, 1], end) - np.maximum(spans[:, 0], start)
                if turns and overlaps.max() < 0:
                    outside += 1
                    continue
                owner, offset = (turns[overlaps.argmax()].id, 0.0) if turns else (key, starts[key])
                hypotheses.setdefault(owner, []).extend(_spread(word, offset + start, offset + end, self.lang))
        if outside:
            notice(f"{outside} words of {self.path} lie outside the participant's turns, and are left out")
        return hypotheses

    def transcribe(self, speech: Speech, job: int = 1, jobs: int = 1) -> Hypotheses:
        is_ctm = "ctm" in (self.path.suffix.lower()[1:], self.path.name)
        hypotheses = (self._from_ctm if is_ctm else self._from_text)(speech.data)
        if missing := len(speech.data.utterances) - len(hypotheses):
            notice(f"{missing} utterances have no words in {self.path}, and count as deletions")
        return hypotheses if job == 1 else {}
