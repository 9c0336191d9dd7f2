"""The same speech in two spellings is no error.

The reference stays as it is. Where the hypothesis spells the same words another way, it takes the reference's spelling.
"""

import re
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, pairwise, product
from typing import Any

import editdistance
import kaldialign

from cogspeech.base.text import is_han, spoken_forms

_LONGEST = 4  # words of a phrase that may be spelt as one
_ALSO = {
    "okay": "ok", "alright": "allright", "mhm": "hmhm", "o'clock": "oclock", "ms": "miss", "mrs": "misses",
    "till": "til", "etc": "etcetera", "vs": "versus", "st": "street", "lemme": "letme", "gimme": "giveme",
    "outta": "outof", "shan't": "shallnot",
    "两": "二", "幺": "一", "〇": "零", "妳": "你", "牠": "它", "甚": "什", "麽": "么",
}  # fmt: skip
_HAS_OR_HAD = {"'s": "has", "'d": "had"}
_ROUND_NUMBERS = {"hundred", "thousand", "million", "billion"}
_AMOUNTS = {*_ROUND_NUMBERS, "half", "third", "quarter", "dollar", "pound"}
_SMALL_NUMBER = re.compile(r"one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w{3,5}ty")
_SYLLABIC_ER = re.compile("[女婴幼孤胎男健育少宠]儿|儿[子童女科歌]")  # elsewhere 儿 only colours the syllable before it
_BY_CONTEXT = {"and", "a", "cents", "儿"}


@cache
def _english() -> tuple[Any, re.Pattern[str]]:
    """Whisper's normaliser, for its British spellings, contractions and titles. The rest of it drops fillers."""
    with warnings.catch_warnings(action="ignore"):  # an escape in one of its docstrings
        from whisper_normalizer.english import EnglishTextNormalizer

    normaliser = EnglishTextNormalizer()
    return normaliser, re.compile("|".join(normaliser.replacers))


@cache
def _from_taiwan() -> Any:
    import opencc

    return opencc.OpenCC("tw2s")


@cache
def _spellings(word: str) -> frozenset[str]:
    """The ways to write a word, without spaces."""
    found = {word, _ALSO.get(word, word)}
    if is_han(word):
        return frozenset({*found, _from_taiwan().convert(word)})
    if not word.isascii():  # café
        found.add(unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode() or word)
    normaliser, any_rule = _english()
    found.add(american := normaliser.standardize_spellings.mapping.get(word, word))
    if any_rule.search(word):
        for pattern, replacement in normaliser.replacers.items():
            american = re.sub(pattern, replacement, american)
        found.add(american.replace(" ", ""))
    if word[-2:] in _HAS_OR_HAD:
        stem = word[:-2]
        found |= {stem + _HAS_OR_HAD[word[-2:]], normaliser.standardize_spellings.mapping.get(stem, stem) + word[-2:]}
    return frozenset(found)


def _spellings_at(words: Sequence[str], at: int) -> frozenset[str]:
    """Digits leave open whether 105 had an 'and' in it, and transcribers differ over 儿."""
    word = words[at]
    if word not in _BY_CONTEXT:
        return _spellings(word)
    before, after = words[at - 1] if at else "", words[at + 1] if at + 1 < len(words) else ""
    if word == "a":
        return frozenset({word, "one" if after in _AMOUNTS else word})
    if word == "and":
        is_optional = before in (*_ROUND_NUMBERS, "dollar", "dollars") and bool(_SMALL_NUMBER.fullmatch(after))
    elif word == "cents":
        is_optional = any(earlier.startswith("dollar") for earlier in words[max(0, at - 4) : at])
    else:
        is_optional = is_han(before) and not _SYLLABIC_ER.search(before + word + after)
    return frozenset({word, "" if is_optional else word})


def _may_be_respelt(own: Sequence[str], other: Sequence[str]) -> bool:
    """A quick look: whether a word that `other` lacks is in it under another spelling, or as several words."""
    joined = "".join(other)
    for word in set(own).difference(other):
        for spelling in _spellings(word):
            if spelling in joined and (spelling != word or _is_run_of(word, other)):
                return True
    return False


def _is_run_of(word: str, words: Sequence[str]) -> bool:
    return any(word.startswith(first) and word[len(first) :].startswith(second) for first, second in pairwise(words))


def _phrases(words: Sequence[str], start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """Each spelling of each short phrase between two positions, with its place; the shortest first."""
    spellings = [_spellings_at(words, at) for at in range(start, end)]
    for length in range(1, _LONGEST + 1):
        for first in range(end - start - length + 1):
            for parts in product(*spellings[first : first + length]):
                if parts[0]:  # a word may be left out only after the one that allows it
                    yield "".join(parts), start + first, start + first + length


def _disputes(reference: Sequence[str], hypothesis: Sequence[str]) -> list[list[int]]:
    """Where the two differ, with a word of context: [start, end] in the reference, then in the hypothesis."""
    found: list[list[int]] = []
    said = heard = 0
    for ours, theirs in kaldialign.align(reference, hypothesis, ""):
        if ours != theirs and (not found or found[-1][1] < said):
            found.append([max(0, said - 1), 0, max(0, heard - 1), 0])
        said, heard = said + bool(ours), heard + bool(theirs)
        if ours != theirs:
            found[-1][1], found[-1][3] = min(len(reference), said + 1), min(len(hypothesis), heard + 1)
    return found


def _respelt_part(reference: Sequence[str], hypothesis: list[str], dispute: list[int]) -> list[str]:
    """The hypothesis's side of one dispute, with every respelling that takes errors away."""
    start, end, first, last = dispute
    target = reference[start:end]
    known: dict[str, list[Sequence[str]]] = {}
    for spelling, a, b in _phrases(reference, start, end):
        known.setdefault(spelling, []).append(reference[a:b])
    slots = [[word] for word in hypothesis[first:last]]  # what each word has become

    def errors(candidate: list[list[str]]) -> int:
        return editdistance.eval(target, list(chain.from_iterable(candidate)))

    fewest, done = errors(slots), set[int]()
    for spelling, a, b in _phrases(hypothesis, first, last):
        for phrase in known.get(spelling, []):
            # "now here" is not "no where": one side is a single word, or a number with a word that may be left out.
            is_regrouping = min(len(phrase), b - a) > 1 and phrase[0] != hypothesis[a]
            if phrase == hypothesis[a:b] or is_regrouping or not done.isdisjoint(range(a, b)):
                continue
            candidate = [*slots[: a - first], list(phrase), *[[]] * (b - a - 1), *slots[b - first :]]
            if (count := errors(candidate)) < fewest:
                slots, fewest = candidate, count
                done.update(range(a, b))
    return list(chain.from_iterable(slots))


def _needs_a_look(reference: Sequence[str], hypothesis: Sequence[str]) -> bool:
    both = {*reference, *hypothesis}
    if "儿" in both or not _AMOUNTS.isdisjoint(both) or "dollars" in both:
        return True
    return _may_be_respelt(reference, hypothesis) or _may_be_respelt(hypothesis, reference)


def respelt(reference: list[str], hypothesis: list[str]) -> list[str]:
    if reference == hypothesis or not _needs_a_look(reference, hypothesis):
        return hypothesis
    result, position = [], 0
    for dispute in _disputes(reference, hypothesis):
        result += hypothesis[position : dispute[2]] + _respelt_part(reference, hypothesis, dispute)
        position = dispute[3]
    return result + hypothesis[position:]


def with_numbers_as_said(reference: list[str], hypothesis: list[str], texts: tuple[str, str], lang: str) -> list[str]:
    """Digits in either text can be said in several ways. Take the way that the other side has."""
    said, heard = (f" {' '.join(words)} " for words in (reference, hypothesis))
    for is_reference, text in zip((True, False), texts, strict=True):
        for usual, *others in spoken_forms(text, lang):
            if f" {usual} " in (heard if is_reference else said):
                continue
            found = [form for form in others if f" {form} " in (heard if is_reference else said)]
            if found:
                form = max(found, key=len)
                old, new = (form, usual) if is_reference else (usual, form)
                heard = heard.replace(f" {old} ", f" {new} ", 1)
    return heard.split()
