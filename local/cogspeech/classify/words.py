"""A transcript as the text models read it: sentences of NLTK tokens."""

from functools import cache

from nltk.tokenize import word_tokenize

from cogspeech.base.text import MARKS, PAUSES, UNKNOWN, sentences_of
from cogspeech.classify.samples import Sample

FRAGMENT = "<fragment>"


@cache
def _split(token: str) -> list[str]:
    if token in MARKS or token in PAUSES or token == UNKNOWN:
        return [token]
    # Words are already apart, so NLTK has only to split clitics, as GloVe's vocabulary does: "don't" is "do n't".
    return [FRAGMENT] if token.endswith("-") else word_tokenize(token.lower(), preserve_line=True)


def sentences(sample: Sample, pauses: bool) -> list[list[str]]:
    kept = (token for token in sample.tokens if pauses or token not in PAUSES)
    return [[part for token in sentence for part in _split(token)] for sentence in sentences_of(kept)] or [[UNKNOWN]]
