"""Knowing a recording again by the fine rise and fall of its loudness, which survives re-encoding and denoising."""

from functools import lru_cache

import numpy as np

from cogspeech.base.audio import read_audio

_RATE, _FRAMES_A_SECOND = 8000, 100
_OPENING, _OUTLINE = 16, 32  # seconds, and the points that they are cut into
_TREND = 15  # frames


def _loudness(samples: np.ndarray) -> np.ndarray:
    hop = _RATE // _FRAMES_A_SECOND
    return np.sqrt(np.square(samples[: len(samples) // hop * hop], dtype=np.float32).reshape(-1, hop).mean(axis=1))


def outline(entry: str) -> np.ndarray:
    """The coarse loudness of a recording's opening, of unit length: quick to make and to compare."""
    frames = _loudness(read_audio(entry, _RATE, _OPENING)[: _OPENING * _RATE])
    parts = np.array([part.sum() for part in np.array_split(frames, _OUTLINE)])
    parts -= parts.mean()
    return parts / (np.linalg.norm(parts) or 1)


@lru_cache(maxsize=2000)
def _rhythm(entry: str) -> np.ndarray:
    if len(frames := _loudness(read_audio(entry, _RATE))) <= _TREND:
        return np.zeros(1, np.float32)
    return frames[_TREND // 2 : -(_TREND // 2)] - np.convolve(frames, np.full(_TREND, 1 / _TREND), "valid")


def likeness(first: str, second: str) -> tuple[float, float]:
    """The correlation of the shorter recording with the longer at the best offset, and the shorter's seconds."""
    short, long = sorted((_rhythm(first), _rhythm(second)), key=len)
    size = len(short) + len(long)
    products = np.fft.irfft(np.fft.rfft(long, size) * np.fft.rfft(short, size).conj(), size)
    offset = int(products.argmax())
    offset -= size * (offset >= len(long))
    matched = long[max(0, offset) : offset + len(short)]
    norms = np.linalg.norm(short) * np.linalg.norm(matched)
    return float(products.max() / norms) if norms else 0.0, len(short) / _FRAMES_A_SECOND


def sound_alike(first: str, second: str) -> bool:
    correlation, seconds = likeness(first, second)
    return correlation > (0.6 if seconds > 10 else 0.9)  # a few words by two people can have much the same rhythm
