"""Kaldi's `compute-fbank-feats | add-deltas`, in NumPy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cogspeech.base.config import check_choice, check_positive
from cogspeech.base.errors import UserError

_BLOCK_FRAMES = 256  # a block's work arrays stay in the processor's cache
_EPSILON = np.finfo(np.float32).eps
_WINDOWS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "povey": lambda phase: (0.5 - 0.5 * np.cos(phase)) ** 0.85,
    "hanning": lambda phase: 0.5 - 0.5 * np.cos(phase),
    "hamming": lambda phase: 0.54 - 0.46 * np.cos(phase),
    "blackman": lambda phase: 0.42 - 0.5 * np.cos(phase) + 0.08 * np.cos(2 * phase),
    "rectangular": np.ones_like,
}


@dataclass
class Fbank:
    """The options have Kaldi's names and defaults, but for dither, which is off."""

    sample_frequency: float = 16000.0
    frame_length: float = 25.0
    frame_shift: float = 10.0
    num_mel_bins: int = 23
    low_freq: float = 20.0
    high_freq: float = 0.0
    dither: float = 0.0
    preemphasis_coefficient: float = 0.97
    remove_dc_offset: bool = True
    window_type: str = "povey"
    snip_edges: bool = True
    use_energy: bool = False
    delta_order: int = 2
    delta_window: int = 2

    def __post_init__(self) -> None:
        check_positive(self, "sample_frequency", "frame_length", "frame_shift", "num_mel_bins", "delta_window")
        check_choice("window_type", self.window_type, _WINDOWS)
        self.width = int(self.sample_frequency * 0.001 * self.frame_length)
        self.shift = int(self.sample_frequency * 0.001 * self.frame_shift)
        self.fft_size = 1 << (self.width - 1).bit_length()
        phase = 2 * np.pi * np.arange(self.width) / (self.width - 1)
        self.window = _WINDOWS[self.window_type](phase).astype(np.float32)
        # A row for the real part and one for the imaginary, so that one product sums the power too.
        self.banks = np.repeat(self._mel_banks(), 2, axis=0)
        self.static_size = self.num_mel_bins + self.use_energy
        self.size = self.static_size * (self.delta_order + 1)

    def _mel_banks(self) -> np.ndarray:
        def mel(hertz: float | np.ndarray) -> np.ndarray:
            return 1127 * np.log1p(np.asarray(hertz) / 700)

        nyquist = self.sample_frequency / 2
        high = self.high_freq if self.high_freq > 0 else nyquist + self.high_freq
        if not 0 <= self.low_freq < high <= nyquist:
            raise UserError(f"low-freq and high-freq must lie in order between 0 and {nyquist:g} Hz")
        edges = np.linspace(mel(self.low_freq), mel(high), self.num_mel_bins + 2)
        bins = mel(np.arange(self.fft_size // 2 + 1) * self.sample_frequency / self.fft_size)[:, None]
        banks = np.minimum(bins - edges[:-2], edges[2:] - bins).clip(min=0) / (edges[1] - edges[0])
        banks[-1] = 0
        if not banks.any(axis=0).all():
            raise UserError("num-mel-bins is too large for this frame length")
        return banks.astype(np.float32)

    def _frames(self, samples: np.ndarray) -> np.ndarray:
        if self.snip_edges:
            count = max(0, 1 + (len(samples) - self.width) // self.shift)
        else:
            count = (len(samples) + self.shift // 2) // self.shift
            before = self.width // 2 - self.shift // 2
            samples = np.pad(samples, (before, self.width), mode="symmetric") if count else samples
        step = samples.strides[0]
        return np.lib.stride_tricks.as_strided(samples, (count, self.width), (self.shift * step, step))

    def _static(self, samples: np.ndarray, seed: int) -> np.ndarray:
        frames = self._frames(samples)
        static = np.empty((len(frames), self.static_size), np.float32)
        padded = np.zeros((min(len(frames), _BLOCK_FRAMES), self.fft_size), np.float32)
        emphasis = np.float32(self.preemphasis_coefficient)
        for first in range(0, len(frames), _BLOCK_FRAMES):
            block = frames[first : first + _BLOCK_FRAMES].astype(np.float32)
            rows = static[first : first + len(block)]
            if self.dither:
                block += self.dither * np.random.default_rng([seed, first]).standard_normal(block.shape, np.float32)
            if self.remove_dc_offset:
                block -= np.einsum("ij->i", block)[:, None] / np.float32(self.width)
            if self.use_energy:
                rows[:, 0] = np.einsum("ij,ij->i", block, block)
            starts, flat = block[:, 0] * (1 - emphasis), block.reshape(-1)
            flat[1:] -= emphasis * flat[:-1]
            block[:, 0] = starts
            np.multiply(block, self.window, out=padded[: len(block), : self.width])
            # NumPy stays in single precision only when it is asked to scale the result.
            spectrum = np.fft.rfft(padded[: len(block)], norm="forward").view(np.float32)
            rows[:, self.use_energy :] = np.square(spectrum, out=spectrum) @ self.banks * self.fft_size**2
        return np.log(np.maximum(static, _EPSILON, out=static), out=static)

    def __call__(self, samples: np.ndarray, seed: int = 0) -> np.ndarray:
        """Features of shape (frames, size) from samples on the 16-bit scale."""
        return add_deltas(self._static(samples, seed), self.delta_order, self.delta_window)


def add_deltas(static: np.ndarray, order: int, window: int) -> np.ndarray:
    frames, size = static.shape
    features = np.empty((frames, size * (order + 1)), np.float32)
    features[:, :size] = static
    if not frames:
        return features
    # Kaldi repeats the edge frames of the static features, not those of each delta.
    current = static[np.arange(-order * window, frames + order * window).clip(0, frames - 1)]
    scale = 2 * sum(step**2 for step in range(1, window + 1))
    for level in range(1, order + 1):
        length = len(current) - 2 * window
        delta = np.zeros((length, size), np.float32)
        for step in range(1, window + 1):
            delta += (current[window + step :][:length] - current[window - step :][:length]) * np.float32(step / scale)
        current = delta
        features[:, level * size : (level + 1) * size] = delta[(order - level) * window :][:frames]
    return features
