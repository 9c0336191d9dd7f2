"""The four augmentations of Lin et al., which make more of the training recordings whose target is rare."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cogspeech.base.audio import change_speed
from cogspeech.classify.samples import Sample

AUGMENTATIONS = ("noise", "shift", "stretch", "pitch")
_SCORE_BINS = 3
_FFT, _HOP = 512, 128


def _stretch(samples: np.ndarray, rate: float) -> np.ndarray:
    """Faster or slower, at the same pitch."""
    import torch
    from torchaudio.functional import phase_vocoder

    window = torch.hann_window(_FFT)
    spectrum = torch.stft(torch.from_numpy(np.pad(samples, (0, _FFT))), _FFT, _HOP, window=window, return_complex=True)
    stretched = phase_vocoder(spectrum, rate, torch.linspace(0, np.pi * _HOP, _FFT // 2 + 1)[:, None])
    return torch.istft(stretched, _FFT, _HOP, window=window).numpy()[: round(len(samples) / rate)]


def augment(samples: np.ndarray, kind: str) -> np.ndarray:
    """Seeded by the audio, so that every fold gets the same copy and can share what is computed from it."""
    chance = np.random.default_rng([zlib.crc32(samples.tobytes()), AUGMENTATIONS.index(kind)])
    wave, sign = samples.astype(np.float32), chance.choice([-1, 1])
    if kind == "noise":
        level = np.sqrt(np.mean(wave**2)) * 10 ** (-chance.uniform(15, 30) / 20)
        return wave + np.float32(level) * chance.standard_normal(len(wave), np.float32)
    if kind == "shift":
        return np.roll(wave, int(sign * chance.uniform(0.05, 0.3) * len(wave)))
    if kind == "stretch":
        return _stretch(wave, 1 + sign * chance.uniform(0.03, 0.1))
    factor = 2 ** (sign * chance.uniform(0.5, 2) / 12)
    return change_speed(_stretch(wave, 1 / factor), factor)


def with_copies(
    samples: Sequence[Sample], targets: np.ndarray, classes: int, kinds: Sequence[str]
) -> tuple[list[Sample], np.ndarray]:
    """Each class, or each third of a score's range, gets copies until it is about as large as the largest."""
    groups = (
        targets if classes else np.digitize(targets, np.linspace(targets.min(), targets.max(), _SCORE_BINS + 1)[1:-1])
    )
    sizes = np.bincount(groups)
    copies, sources = list(samples), list(range(len(samples)))
    for index, (sample, group) in enumerate(zip(samples, groups, strict=True)):
        first = zlib.crc32(sample.recording.encode())
        for turn in range(min(len(kinds), round(sizes.max() / sizes[group]) - 1)):
            copies.append(replace(sample, augmentation=kinds[(first + turn) % len(kinds)]))
            sources.append(index)
    return copies, targets[sources]
