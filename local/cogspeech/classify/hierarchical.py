"""BHANN, and the HBRNN and BLSTM baselines, of Pan et al. 2019."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cogspeech.base.config import Conf
from cogspeech.base.errors import UserError
from cogspeech.base.privacy import MIN_PEOPLE, shared_terms
from cogspeech.base.progress import notice
from cogspeech.classify import glove
from cogspeech.classify.estimator import FitContext, State
from cogspeech.classify.neural import NeuralEstimator
from cogspeech.classify.samples import Sample
from cogspeech.classify.text_networks import Document, FlatNetwork, HierarchicalNetwork
from cogspeech.classify.words import per_token, sentences

_GLOVE_SPREAD = 0.4  # words without a vector start at the scale of those that have one


def _cached_sentences(sample: Sample, pauses: bool) -> list[list[str]]:
    return sample.remember(f"sentences {pauses}", lambda: sentences(sample.tokens, pauses))


@dataclass(repr=False, eq=False)
class Blstm(NeuralEstimator):
    embeddings: str = ""  # a GloVe file, `hub`, or '' for a random start
    embedding_size: int = 100
    hidden_size: int = 100
    dropout: float = 0.3
    max_sentences: int = 0  # the paper cuts at 30 sentences of 30 words; 0 keeps everything
    max_words: int = 0
    min_people: int = MIN_PEOPLE
    pauses: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.dropout < 1:
            raise UserError("'dropout' must be at least 0 and below 1")
        if self.embeddings:
            glove.locate(self.embeddings)

    def _cut(self, whole: list[list[str]]) -> list[list[str]]:
        limit = self.max_sentences * self.max_words
        return [[word for sentence in whole for word in sentence][:limit]] if limit else whole

    def _sentences(self, sample: Sample) -> list[list[str]]:
        return self._cut(_cached_sentences(sample, self.pauses))

    def _network(self, embeddings: torch.Tensor, outputs: int) -> torch.nn.Module:
        return FlatNetwork(embeddings, self.hidden_size, outputs, self.dropout)

    def _build(self, samples: Sequence[Sample], outputs: int, context: FitContext) -> torch.nn.Module:
        used = ((word for sentence in self._sentences(sample) for word in sentence) for sample in samples)
        words = sorted(shared_terms((sample.speaker for sample in samples), used, self.min_people))
        self.ids_ = {word: number for number, word in enumerate(words, 1)}  # 0 is every other word
        embeddings = _GLOVE_SPREAD * torch.randn(len(words) + 1, self.embedding_size)
        for word, vector in (
            glove.vectors(self.embeddings, words, self.embedding_size).items() if self.embeddings else ()
        ):
            embeddings[self.ids_[word]] = torch.from_numpy(vector)
        return self._network(embeddings, outputs)

    def _state(self) -> State:
        return super()._state() | {"words": list(self.ids_)}

    def _rebuild(self, state: State, outputs: int) -> torch.nn.Module:
        self.ids_ = {word: number for number, word in enumerate(state["words"], 1)}
        return self._network(torch.zeros(len(self.ids_) + 1, self.embedding_size), outputs)

    def export(self, directory: Path, lang: str) -> Conf:
        return {"embeddings": ""}  # the trained vectors are among the weights

    def _encode(self, sample: Sample) -> Document:
        return [np.array([self.ids_.get(word, 0) for word in sentence]) for sentence in self._sentences(sample)]

    def announce(self, samples: Sequence[Sample]) -> None:
        whole = [sum(map(len, _cached_sentences(sample, self.pauses))) for sample in samples]
        lost = np.array(whole) - [sum(map(len, self._sentences(sample))) for sample in samples]
        if lost.any():
            notice(
                f"max_sentences and max_words cut {lost.sum()} of {sum(whole)} tokens, in {(lost > 0).sum()} recordings"
            )


@dataclass(repr=False, eq=False)
class Hbrnn(Blstm):
    dense_size: int = 50

    def _cut(self, whole: list[list[str]]) -> list[list[str]]:
        return [sentence[: self.max_words or None] for sentence in whole[: self.max_sentences or None]]

    def _network(self, embeddings: torch.Tensor, outputs: int) -> torch.nn.Module:
        return HierarchicalNetwork(embeddings, self.hidden_size, outputs, self.dropout, self.dense_size, 0)


@dataclass(repr=False, eq=False)
class Bhann(Hbrnn):
    attention_size: int = 30

    def _network(self, embeddings: torch.Tensor, outputs: int) -> torch.nn.Module:
        sizes = self.dense_size, self.attention_size
        return HierarchicalNetwork(embeddings, self.hidden_size, outputs, self.dropout, *sizes)

    @torch.no_grad()
    def explain(self, sample: Sample) -> dict[str, Any]:
        assert isinstance(self.network_, HierarchicalNetwork)
        weighted = zip(self._sentences(sample), *self.network_.attention(self._encode(sample)), strict=True)
        return {
            "sentences": [
                {"weight": round(weight, 5), "words": words, "word_weights": [round(each, 5) for each in word_weights]}
                for words, weight, word_weights in weighted
            ]
        }

    def token_weights(self, sample: Sample, column: int) -> list[float]:
        weights = []
        for words, found in zip(
            _cached_sentences(sample, self.pauses), self.explain(sample)["sentences"], strict=False
        ):
            weights += [found["weight"] * each for each in found["word_weights"]]
            weights += [0.0] * (len(words) - len(found["words"]))
        return per_token(sample.tokens, self.pauses, weights)
