"""A transcript as the text models read it: sentences of NLTK tokens."""

from collections.abc import Sequence
from functools import cache

from cogspeech.base.text import MARKS, PAUSES, UNKNOWN, sentences_of

FRAGMENT = "<fragment>"
_CONTRACTED = frozenset({"cannot", "gimme", "gonna", "gotta", "lemme", "wanna"})


@cache
def _split(token: str) -> list[str]:
    if token.endswith("-"):
        return [FRAGMENT]
    if token in MARKS or token in PAUSES or token == UNKNOWN or (token.isalnum() and token.lower() not in _CONTRACTED):
        return [token.lower()]
    from nltk.tokenize import word_tokenize

    # Words are already apart, so NLTK has only to split clitics, as GloVe's vocabulary does: "don't" is "do n't".
    return word_tokenize(token.lower(), preserve_line=True)


def sentences(tokens: Sequence[str], pauses: bool) -> list[list[str]]:
    kept = (token for token in tokens if pauses or token not in PAUSES)
    return [[part for token in sentence for part in _split(token)] for sentence in sentences_of(kept)] or [[UNKNOWN]]


def flat_tokens(tokens: Sequence[str], pauses: bool) -> list[str]:
    return [part for token in tokens if pauses or token not in PAUSES for part in _split(token)]


def per_token(tokens: Sequence[str], pauses: bool, weights: Sequence[float]) -> list[float]:
    """From a weight for each of NLTK's tokens back to one for each of the transcript's."""
    rest = iter(weights)
    return [sum(next(rest, 0.0) for _ in flat_tokens([token], pauses)) for token in tokens]
