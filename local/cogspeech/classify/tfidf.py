"""TF-IDF of word n-grams with a linear model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer

from cogspeech.base.config import check_positive
from cogspeech.base.text import UNKNOWN
from cogspeech.classify.estimator import shared_terms
from cogspeech.classify.linear import LinearEstimator
from cogspeech.classify.samples import Sample
from cogspeech.classify.words import sentences


@lru_cache(maxsize=20_000)  # every fold asks again
def _ngrams(sample: Sample, longest: int, pauses: bool) -> list[str]:
    tokens = [token for sentence in sentences(sample, pauses) for token in sentence]
    return [" ".join(tokens[at : at + n]) for n in range(1, longest + 1) for at in range(len(tokens) - n + 1)]


@dataclass(repr=False, eq=False)
class Tfidf(LinearEstimator):
    ngram: int = 2
    min_people: int = 3
    pauses: bool = True

    def __post_init__(self) -> None:
        check_positive(self, "ngram")

    def _terms(self, sample: Sample) -> list[str]:
        return _ngrams(sample, self.ngram, self.pauses)

    def _fit_features(self, samples: Sequence[Sample]) -> Any:
        vocabulary = shared_terms(samples, map(self._terms, samples), self.min_people) or [UNKNOWN]
        self.vectorizer_ = TfidfVectorizer(analyzer=self._terms, vocabulary=vocabulary, sublinear_tf=True)
        return self.vectorizer_.fit_transform(samples)

    def _features(self, samples: Sequence[Sample]) -> Any:
        return self.vectorizer_.transform(samples)
