"""Where a recording holds speech, by the Silero voice activity detector."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import numpy as np

from cogspeech.base.audio import RATE, read_recording

type Span = tuple[float, float]  # seconds

LONGEST = 25.0  # fits a Whisper window, padding and all
_BLOCK = 600 * RATE  # the detector holds several float copies of what it is given
_SEARCHED_PAUSE, _DECAY = round(0.6 * RATE), round(0.1 * RATE)  # the latter lets the loud voice die away


def _detect(samples: np.ndarray, start: int, end: int) -> list[tuple[int, int]]:
    """The speech between two sample positions, from a detector that has heard nothing before."""
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    # A low threshold: losing a quiet word costs more than keeping a cough.
    options = VadOptions(0.35, None, 60, LONGEST, min_silence_duration_ms=150, speech_pad_ms=0)
    return [
        (first + found["start"], first + found["end"])
        for first in range(start, end, _BLOCK)
        for found in get_speech_timestamps(samples[first : min(end, first + _BLOCK)] / np.float32(32768), options)
    ]


@lru_cache(maxsize=2)
def speech_in(entry: str) -> list[Span]:
    """Stretches of speech, split at every pause of 0.15 s or more."""
    samples = read_recording(entry)
    found = _detect(samples, 0, len(samples))
    # The detector adapts to a loud voice and then misses a quiet one, so each pause is searched again afresh.
    for (_, start), (end, _) in list(pairwise([*found, (len(samples), len(samples))])):
        if end - start > _SEARCHED_PAUSE:
            found += _detect(samples, start + _DECAY, end)
    return [(start / RATE, end / RATE) for start, end in sorted(found)]


def within(spans: Iterable[Span], start: float, end: float) -> list[Span]:
    return [(max(a, start), min(b, end)) for a, b in spans if min(b, end) > max(a, start)]


def phrases(spans: Iterable[Span], start: float, end: float, gap: float = 0.6, margin: float = 0.25) -> list[Span]:
    """The speech between two times, joined over short pauses, with a margin that never makes two pieces overlap."""
    joined: list[Span] = []
    for a, b in within(spans, start, end):
        if joined and a - joined[-1][1] < gap and b - joined[-1][0] <= LONGEST:
            joined[-1] = joined[-1][0], b
        else:
            joined.append((a, b))
    limits = [start, *((joined[n][1] + joined[n + 1][0]) / 2 for n in range(len(joined) - 1)), end]
    return [(max(a - margin, limits[n]), min(b + margin, limits[n + 1])) for n, (a, b) in enumerate(joined)]
