"""The measures of a description that clinicians read. One that a recording does not allow is NaN."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from cogspeech.base import vad
from cogspeech.base.config import find_conf, load_conf
from cogspeech.base.errors import UserError
from cogspeech.base.text import FILLERS, PAUSES, UNKNOWN, sentences_of, tokenize, words_of
from cogspeech.classify.samples import Sample
from cogspeech.classify.word_lists import PRONOUNS

CONTENT_UNITS = "conf/content_units.yaml"
_DIVERSITY_WINDOW = 25
_PAUSE, _LONG_PAUSE = 0.25, 2.0  # seconds

type Units = Mapping[str, Sequence[str]]


def read_content_units(name: str) -> Units:
    units = load_conf(path := find_conf(name))
    if not all(isinstance(forms, list) for forms in units.values()):
        raise UserError(f"{path}: each unit takes a list of the words that name it, as in 'boy: [boy, son]'")
    return {unit: [" ".join(words_of(tokenize(str(form)))) for form in forms] for unit, forms in units.items()}


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def _fluent(tokens: Sequence[str]) -> list[str]:
    return [word for word in words_of(tokens) if word not in FILLERS and word != UNKNOWN and word[-1] != "-"]


def _repetitions(words: list[str]) -> int:
    """How often a word, or a phrase of up to three, is said again at once."""
    return sum(
        any(words[at - n : at] == words[at : at + n] for n in range(1, min(at, 3) + 1)) for at in range(len(words))
    )


def language_measures(tokens: Sequence[str], units: Units) -> dict[str, float]:
    spoken, words = words_of(tokens), _fluent(tokens)
    lengths = [len(_fluent(sentence)) for sentence in sentences_of(tokens)]
    windows = [words[at : at + _DIVERSITY_WINDOW] for at in range(max(1, len(words) - _DIVERSITY_WINDOW + 1))]
    text = f" {' '.join(word.removesuffix("'s") for word in words)} "
    named = sum(any(f" {form} " in text for form in forms) for forms in units.values())
    counts = {
        "fillers": sum(word in FILLERS for word in spoken),
        "repetitions": _repetitions(words),
        "fragments": sum(word[-1] == "-" for word in spoken),
        "unintelligible": spoken.count(UNKNOWN),
        "marked_pauses": sum(token in PAUSES for token in tokens),
        "pronouns": sum(word.split("'")[0] in PRONOUNS for word in words),
        "content_units": named,
    }
    return {
        "words": len(words),
        "different_words": len(set(words)),
        "lexical_diversity": _ratio(sum(len(set(window)) for window in windows), sum(map(len, windows))),
        "word_length": _ratio(sum(map(len, words)), len(words)),
        "sentence_length": _ratio(len(words), len(lengths)),
        "sentence_length_sd": float(np.std(lengths)) if lengths else math.nan,
        "content_units": named,
        **{f"{name}_per_100_words": 100 * _ratio(count, len(words)) for name, count in counts.items()},
    }


def speech_by_stretch(sample: Sample) -> list[list[vad.Span]]:
    """The participant's detected speech, grouped into the stretches between the examiner's turns."""
    detected, previous_end = sample.detected_speech(), -math.inf
    stretches: list[list[vad.Span]] = []
    others = [(turn.start + turn.end) / 2 for turn in sample.examiner if turn.start is not None and turn.end]
    for start, end in sample.turn_times():
        if not stretches or any(previous_end <= middle <= start for middle in others):
            stretches.append([])
        stretches[-1] += vad.within(detected, max(start, previous_end), end)
        previous_end = max(previous_end, end)
    return [spans for spans in stretches if spans]


def _gaps(groups: list[list[vad.Span]]) -> list[vad.Span]:
    return [(a, b) for spans in groups for (_, a), (b, _) in pairwise(spans) if b - a >= _PAUSE]


def pauses_in(sample: Sample) -> list[vad.Span]:
    return _gaps(speech_by_stretch(sample))


def timing_measures(sample: Sample) -> dict[str, float]:
    stretches = speech_by_stretch(sample)
    pauses = np.array([end - start for start, end in _gaps(stretches)])
    total = sum(spans[-1][1] - spans[0][0] for spans in stretches)
    speaking, words = total - pauses.sum(), len(_fluent(sample.tokens)) or math.nan
    detected = sample.detected_speech()
    inside = [end - start for start, end in _gaps([vad.within(detected, *turn) for turn in sample.turn_times()])]
    return {
        "speech_seconds": speaking,
        "words_per_minute": 60 * _ratio(words, total),
        "articulation_words_per_minute": 60 * _ratio(words, speaking),
        "pauses_per_minute": 60 * _ratio(len(pauses), total),
        "long_pauses_per_minute": 60 * _ratio(int((pauses >= _LONG_PAUSE).sum()), total),
        "mean_pause_seconds": _ratio(pauses.sum(), len(pauses)),
        "pause_share": _ratio(pauses.sum(), total),
        "pause_share_within_turns": _ratio(sum(inside), speaking + sum(inside)),
        "pauses_within_turns_per_minute": 60 * _ratio(len(inside), speaking + sum(inside)),
        "mean_run_seconds": _ratio(speaking, len(pauses) + len(stretches)),
    }


def all_measures(sample: Sample, units: Units) -> dict[str, float]:
    language = language_measures(sample.tokens, units) if sample.tokens else {}
    return {
        name: float(value) for name, value in (language | (timing_measures(sample) if sample.entry else {})).items()
    }
