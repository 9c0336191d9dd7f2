"""Finding and normalising the features that stage 2 wrote."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

import numpy as np

from cogspeech.base.ark import Features
from cogspeech.base.datadir import Utterance
from cogspeech.base.study import set_name


def feature_dir(dump: Path, data_dir: Path, speed: str = "1.0") -> Path:
    return dump / (set_name(data_dir) + ("" if float(speed) == 1 else f"_sp{speed}"))


class Matrices(Protocol):
    frames: dict[str, int]

    def __getitem__(self, key: str) -> np.ndarray: ...


class InMemory(dict[str, np.ndarray]):
    def __init__(self, matrices: dict[str, np.ndarray]) -> None:
        super().__init__(matrices)
        self.frames = {key: len(matrix) for key, matrix in matrices.items()}


class SpeakerNormalised:
    """Features less their speaker's mean, over the speaker's deviation, as in Kaldi.

    A recording of several turns is normalised by itself, so that a new visit needs no earlier one.
    """

    def __init__(self, features: Matrices, utterances: Iterable[Utterance]) -> None:
        self.features, self.frames = features, features.frames
        groups = defaultdict(list)
        for utterance in utterances:
            whole = utterance.start == 0 and utterance.end is None
            groups[utterance.speaker, "" if whole else utterance.recording].append(utterance.id)
        self.statistics: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        for keys in groups.values():
            if spoken := [key for key in keys if self.frames[key]]:
                self.statistics |= dict.fromkeys(spoken, mean_and_scale(features[key] for key in spoken))

    def __getitem__(self, key: str) -> np.ndarray:
        mean, scale = self.statistics[key]
        return (self.features[key] - mean) * scale


def mean_and_scale(matrices: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    count, total, squares = 0, np.zeros(1), np.zeros(1)
    for matrix in matrices:
        count += len(matrix)
        total = total + matrix.sum(axis=0, dtype=np.float64)
        squares = squares + np.square(matrix, dtype=np.float64).sum(axis=0)
    mean = total / count
    return mean.astype(np.float32), ((squares / count - mean**2).clip(min=1e-6) ** -0.5).astype(np.float32)


def open_features(directory: Path, utterances: Iterable[Utterance], by_speaker: bool) -> Matrices:
    return SpeakerNormalised(Features(directory), utterances) if by_speaker else Features(directory)
