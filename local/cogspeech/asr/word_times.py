"""When each recognised word was said.

CTC marks a word with a short spike, so the gap between spikes is no pause. The spikes only say
where to look: the pause between two words is the longest quiet stretch between their spikes.
"""

from itertools import pairwise

import numpy as np

from cogspeech.base.audio import RATE
from cogspeech.base.ctm import TimedWord

FRAME_SHIFT = 0.01
_SHORTEST_PAUSE = 12  # frames; a stop consonant's closure is shorter


def unit_steps(log_probabilities: np.ndarray | None, units: list[int], steps: int) -> np.ndarray:
    """The encoder step of each unit: by CTC alignment or, failing that, evenly spread."""
    if log_probabilities is not None and len(units) + int((np.diff(units) == 0).sum()) <= steps:
        import torch
        from torchaudio.functional import forced_align

        path = forced_align(torch.from_numpy(log_probabilities)[None], torch.tensor([units]))[0][0].numpy()
        return np.flatnonzero((path != 0) & (path != np.concatenate([[0], path[:-1]])))
    return (np.arange(len(units)) + 0.5) * steps / len(units) - 0.5


def log_energy(samples: np.ndarray) -> np.ndarray:
    """Of each frame of the differenced signal, so that a low hum counts for little."""
    width = round(FRAME_SHIFT * RATE)
    change = np.diff(samples[: len(samples) // width * width].astype(np.float32), prepend=np.float32(0))
    return np.log1p(np.square(change).reshape(-1, width).sum(axis=1))


def quiet_frames(energy: np.ndarray) -> np.ndarray:
    """Frames in the lowest quarter of the range of log energies, and well below the loud ones."""
    low, high = np.percentile(energy, [3, 95])
    return energy < min(max(low + 0.25 * (high - low), high - 9), high - 3)


def word_spans(spikes: list[tuple[int, int]], quiet: np.ndarray) -> list[tuple[int, int]]:
    """Each word's first frame and the frame after its last, from its first and last spike."""
    edges = np.flatnonzero(np.diff(np.concatenate([[0], quiet, [0]]))).reshape(-1, 2)
    pauses = edges[edges[:, 1] - edges[:, 0] >= _SHORTEST_PAUSE]
    leading = int(edges[0, 1]) if len(edges) and quiet[0] else 0
    trailing = int(edges[-1, 0]) if len(edges) and quiet[-1] else len(quiet)
    middles = pauses.mean(axis=1)
    starts, ends = [min(leading, spikes[0][0])], []
    for (_, before), (after, _) in pairwise(spikes):
        between = pauses[np.searchsorted(middles, before) : np.searchsorted(middles, after)]
        end, start = between[np.diff(between).argmax()] if len(between) else ((before + after + 1) // 2,) * 2
        ends.append(max(int(end), starts[-1] + 1))
        starts.append(max(int(start), ends[-1]))
    ends.append(max(trailing, starts[-1] + 1))
    return list(zip(starts, ends, strict=True))


def time_words(
    spikes: list[tuple[str, int, int]], energy: np.ndarray, offset: float, shift: float = FRAME_SHIFT
) -> list[TimedWord]:
    """From each word with the frames of its first and last spike."""
    spans = word_spans([(first, last) for _, first, last in spikes], quiet_frames(energy))
    return [
        TimedWord(word, float(offset + start * shift), float(offset + end * shift))
        for (word, _, _), (start, end) in zip(spikes, spans, strict=True)
    ]
