"""Views through a frozen pretrained model. Its output is stored, so torch is loaded only for new recordings."""

from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from cogspeech.base.config import Conf, check_positive
from cogspeech.base.errors import UserError
from cogspeech.base.hub import TEXT_ENCODERS, export_model
from cogspeech.base.stamps import fingerprint
from cogspeech.classify.samples import Sample
from cogspeech.classify.views.view import VectorView


@dataclass
class _Pretrained(VectorView):
    model: str = ""  # a hub name or a folder; by default one for the corpus's language
    defaults: ClassVar[dict[str, str]]
    reads: ClassVar[str]

    def _name(self, lang: str) -> str:
        return self.model or self.defaults[lang]

    @abstractmethod
    def _compute(self, name: str, sample: Sample) -> np.ndarray: ...

    def vector(self, sample: Sample) -> np.ndarray:
        name = self._name(sample.lang)
        version = sample.remember(name, lambda: fingerprint(Path(name)))

        def compute() -> np.ndarray:
            if not np.isfinite(values := self._compute(name, sample)).all():  # or it would pass for a missing value
                raise UserError(f"the model '{name}' gives no numbers for {sample.recording}; name another model")
            return values

        return sample.stored(f"{self!r} {name} {version}", self.reads, compute)

    def warm_up(self, sample: Sample) -> object:
        from cogspeech.classify.embeddings import load_encoder

        return load_encoder(self._name(sample.lang), self.reads == "text", sample.store.ngpu)

    def export(self, directory: Path, lang: str) -> Conf:
        return {"model": export_model(self._name(lang), directory / f"{self.reads}_encoder", self.reads == "text")}


@dataclass
class TextEncoder(_Pretrained):
    window: int = 128  # word pieces
    defaults: ClassVar[dict[str, str]] = TEXT_ENCODERS
    reads: ClassVar[str] = "text"

    def __post_init__(self) -> None:
        if not 16 <= self.window <= 512:
            raise UserError("'window' must lie between 16 and 512")

    def _compute(self, name: str, sample: Sample) -> np.ndarray:
        from cogspeech.classify.embeddings import embed_text

        return embed_text(name, sample.tokens, self.window, sample.store.ngpu)


@dataclass
class SpeechEncoder(_Pretrained):
    layers: str = "all"  # or `last`, whose mean alone is used, as in Lin et al.
    window_seconds: float = 15.0
    defaults: ClassVar[dict[str, str]] = dict.fromkeys(("en", "zh"), "openai/whisper-base")
    reads: ClassVar[str] = "audio"

    def __post_init__(self) -> None:
        check_positive(self, "window_seconds")
        if self.layers not in ("all", "last") or self.window_seconds > 30:
            raise UserError("'layers' takes all or last, and 'window_seconds' at most 30")

    def _compute(self, name: str, sample: Sample) -> np.ndarray:
        from cogspeech.classify.embeddings import embed_speech

        means, deviations = embed_speech(name, sample.speech(), self.window_seconds, sample.store.ngpu)
        return means[-1] if self.layers == "last" else np.concatenate([means, deviations]).ravel()
