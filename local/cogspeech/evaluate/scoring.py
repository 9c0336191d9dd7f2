"""Scoring texts: from a reference and a hypothesis to the words that are compared, a block of utterances at a time."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched
from typing import NamedTuple

from cogspeech.base.jobs import cores
from cogspeech.base.text import FILLERS, is_scored, normalised_words, scored_words
from cogspeech.evaluate.alignment import heard_outside_gaps
from cogspeech.evaluate.error_rate import Block, Tally, trn_id
from cogspeech.evaluate.spellings import respelt, with_numbers_as_said

_AT_ONCE = 5000
_MOST_WORKERS = 4

type Texts = tuple[str, str, str, str]  # utterance, speaker, reference, hypothesis


class Scored(NamedTuple):
    ref_trn: str
    hyp_trn: str
    alignments: str
    tally: Tally
    without_fillers: Tally


def compared_words(said: str, heard: str, lang: str) -> tuple[list[str], list[str]]:
    """The words of the reference and of the hypothesis that are aligned and counted."""
    reference, hypothesis = normalised_words(said, lang), scored_words(heard, lang)
    if reference == hypothesis:
        return reference, hypothesis
    is_plain = (said + heard).replace(" ", "").replace("'", "").isalpha()  # no digits, tags or fragments
    if not is_plain:
        hypothesis = with_numbers_as_said(reference, hypothesis, (said, heard), lang)
    hypothesis = respelt(reference, hypothesis)
    if not is_plain and not all(map(is_scored, reference)):
        return list(filter(is_scored, reference)), heard_outside_gaps(reference, hypothesis)
    return reference, hypothesis


def _score_block(texts: Sequence[Texts], metric: str, lang: str) -> Scored:
    def units(words: list[str]) -> list[str]:
        return list("".join(words)) if metric == "cer" else words

    def fluent(words: list[str]) -> list[str]:
        return [word for word in words if word not in FILLERS]

    pairs = []
    for key, who, said, heard in texts:
        reference, hypothesis = compared_words(said, heard, lang)
        pairs.append((trn_id(key, who), who, units(reference), units(hypothesis)))
    block = Block(pairs)
    tally = without_fillers = Tally.of(block)
    if metric == "wer" and not FILLERS.isdisjoint(block.words):
        without_fillers = Tally.of(Block([(key, who, fluent(ref), fluent(hyp)) for key, who, ref, hyp in pairs]))
    tally.confusions.update(block.confusions())
    references = "".join(f"{' '.join(ref)} ({key})\n" for key, _, ref, _ in pairs)
    hypotheses = "".join(f"{' '.join(hyp)} ({key})\n" for key, _, _, hyp in pairs)
    return Scored(references, hypotheses, "".join(block.lines()), tally, without_fillers)


def score_texts(texts: Sequence[Texts], metric: str, lang: str) -> Iterator[Scored]:
    """In order. Many blocks are shared out among the cores."""
    blocks, score = list(batched(texts, _AT_ONCE)), partial(_score_block, metric=metric, lang=lang)
    if (workers := min(cores(), len(blocks), _MOST_WORKERS)) == 1:
        yield from map(score, blocks)
        return
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(workers) as pool:
        yield from pool.map(score, blocks)
