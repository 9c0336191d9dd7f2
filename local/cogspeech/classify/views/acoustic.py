"""Views of the sound that need no pretrained model."""

import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from cogspeech.base.audio import RATE, read_recording
from cogspeech.base.config import check_choice
from cogspeech.classify.samples import Sample
from cogspeech.classify.views.view import VectorView
from cogspeech.features.fbank import Fbank

_SPEECH_MARGIN = 0.2  # seconds
_LEAST_SILENCE = 0.05  # the share of frames taken where somebody speaks throughout


@cache
def _smile(feature_set: str) -> Any:
    import opensmile

    return opensmile.Smile(opensmile.FeatureSet[feature_set], opensmile.FeatureLevel.Functionals)


@dataclass
class OpenSmile(VectorView):
    feature_set: str = "eGeMAPSv02"

    def __post_init__(self) -> None:
        check_choice("feature_set", self.feature_set, ("eGeMAPSv02", "GeMAPSv01b", "ComParE_2016", "emobase"))

    def vector(self, sample: Sample) -> np.ndarray:
        def compute() -> np.ndarray:
            with warnings.catch_warnings(action="ignore"):  # too short a signal gives NaN, which counts as missing
                return _smile(self.feature_set)(sample.speech() / np.float32(32768), RATE).ravel()

        return sample.stored(repr(self), "audio", compute)


@dataclass
class Duration(VectorView):
    """The length of the recording, and of the participant's turns."""

    def vector(self, sample: Sample) -> np.ndarray:
        seconds = np.array([sample.audio.durations[sample.recording], sum(b - a for a, b in sample.turn_times())])
        return np.concatenate([seconds, np.log1p(seconds)])


@dataclass
class Silence(VectorView):
    """The spectrum of the background: the quieter half of the frames in which nobody speaks."""

    def vector(self, sample: Sample) -> np.ndarray:
        def compute() -> np.ndarray:
            fbank = Fbank(num_mel_bins=40, frame_shift=25, preemphasis_coefficient=0, delta_order=0)
            frames = fbank(read_recording(sample.entry)).clip(min=0)  # digital silence would dwarf all else
            if not len(frames):
                return np.full(2 * fbank.size, np.nan, np.float32)
            is_speech, rate = np.zeros(len(frames), bool), 1000 / fbank.frame_shift
            for start, end in sample.detected_speech():
                is_speech[max(0, int((start - _SPEECH_MARGIN) * rate)) : int((end + _SPEECH_MARGIN) * rate)] = True
            count = max(1, int(_LEAST_SILENCE * len(frames)), int((~is_speech).sum()) // 2)
            quietest = frames[np.lexsort((frames.mean(axis=1), is_speech))[:count]]
            return np.concatenate([quietest.mean(axis=0), quietest.std(axis=0)])

        return sample.stored(repr(self), "audio", compute)
