"""Word times in NIST's CTM format."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from cogspeech.base.errors import UserError
from cogspeech.base.files import read_text, write_lines


class TimedWord(NamedTuple):
    word: str
    start: float  # seconds into the recording
    end: float


def pauses_after(words: Sequence[TimedWord]) -> list[float]:
    """The seconds of silence after each word; endless after the last."""
    return [max(0.0, after.start - word.end) for word, after in pairwise(words)] + [float("inf")] * bool(words)


def as_written(word: TimedWord) -> TimedWord:
    """With the times that it has after a trip through a CTM file."""
    start = round(word.start, 2)
    return TimedWord(word.word, start, start + round(word.end - word.start, 2))


def ctm_lines(words: Mapping[str, Iterable[TimedWord]]) -> Iterator[str]:
    return (f"{key} 1 {w.start:.2f} {w.end - w.start:.2f} {w.word}" for key in sorted(words) for w in words[key])


def write_ctm(path: Path, words: Mapping[str, Iterable[TimedWord]]) -> None:
    write_lines(path, ctm_lines(words))


def read_ctm_channels(path: Path) -> dict[str, dict[str, list[TimedWord]]]:
    """The words by id, then by channel."""
    words: dict[str, dict[str, list[TimedWord]]] = defaultdict(lambda: defaultdict(list))
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if line.strip() and not line.startswith(";;"):
            try:
                key, channel, start, duration, word = line.split()[:5]
                words[key][channel].append(TimedWord(word, float(start), float(start) + float(duration)))
            except ValueError:
                raise UserError(
                    f"{path}:{number}: a CTM line holds an id, a channel, a start, a length and a word"
                ) from None
    return dict(words)


def read_ctm(path: Path) -> dict[str, list[TimedWord]]:
    """A CTM with one channel a recording, as `write_ctm` writes it."""
    words = {}
    for key, channels in read_ctm_channels(path).items():
        if len(channels) > 1:
            raise UserError(f"{path}: '{key}' has {len(channels)} channels; keep the participant's lines")
        (words[key],) = channels.values()
    return words
