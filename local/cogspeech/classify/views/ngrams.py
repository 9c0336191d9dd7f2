"""TF-IDF of n-grams: of words, of word classes, and of the examiner's words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from cogspeech.base.config import check_positive
from cogspeech.base.privacy import MIN_PEOPLE, shared_terms
from cogspeech.base.text import FILLERS, UNKNOWN
from cogspeech.classify.samples import Sample
from cogspeech.classify.views.view import View
from cogspeech.classify.word_lists import word_class
from cogspeech.classify.words import flat_tokens


def _ngrams(tokens: Sequence[str], longest: int) -> list[str]:
    return [" ".join(tokens[at : at + n]) for n in range(1, longest + 1) for at in range(len(tokens) - n + 1)]


@dataclass
class Words(View):
    ngram: int = 2
    min_people: int = MIN_PEOPLE
    pauses: bool = True

    def __post_init__(self) -> None:
        check_positive(self, "ngram")

    def _tokens(self, sample: Sample) -> list[str]:
        return flat_tokens(sample.tokens, self.pauses)

    def _counts(self, sample: Sample) -> Counter[str]:
        return sample.remember(repr(self), lambda: Counter(_ngrams(self._tokens(sample), self.ngram)))

    def fit(self, samples: Sequence[Sample]) -> None:
        counts = [self._counts(sample) for sample in samples]
        terms = sorted(shared_terms((sample.speaker for sample in samples), counts, self.min_people)) or [UNKNOWN]
        self.state = {"terms": terms, "idf": np.ones(len(terms))}
        self.state["idf"] = 1 + np.log((1 + len(samples)) / (1 + self.transform(samples).getnnz(axis=0)))

    def transform(self, samples: Sequence[Sample]) -> Any:
        ids = {term: number for number, term in enumerate(self.state["terms"])}
        rows = [[(ids[term], n) for term, n in self._counts(sample).items() if term in ids] for sample in samples]
        columns, counts = np.array([cell for row in rows for cell in row], np.int64).reshape(-1, 2).T
        values = (1 + np.log(counts)) * self.state["idf"][columns]
        return normalize(sparse.csr_matrix((values, columns, np.cumsum([0, *map(len, rows)])), (len(rows), len(ids))))

    def word_weights(self, sample: Sample, weights: np.ndarray) -> list[float]:
        """Each token's share of the model's output: an n-gram's part is spread over its words."""
        row, tokens, counts = self.transform([sample]), self._tokens(sample), self._counts(sample)
        parts = {self.state["terms"][n]: value * weights[n] for n, value in zip(row.indices, row.data, strict=True)}
        shares = np.zeros(len(tokens))
        for size in range(1, self.ngram + 1):
            for at in range(len(tokens) - size + 1):
                term = " ".join(tokens[at : at + size])
                shares[at : at + size] += parts.get(term, 0.0) / counts[term] / size
        return shares.tolist()


@dataclass
class WordClasses(Words):
    """Grammar without the topic: function words stay, and other words become their inflection."""

    ngram: int = 3

    def _tokens(self, sample: Sample) -> list[str]:
        return ["<filler>" if token in FILLERS else word_class(token) for token in super()._tokens(sample)]


@dataclass
class ExaminerWords(Words):
    def _tokens(self, sample: Sample) -> list[str]:
        turns = [token for turn in sample.examiner for token in ["<turn>", *flat_tokens(turn.tokens, False)]]
        return turns or ["<silent>"]
