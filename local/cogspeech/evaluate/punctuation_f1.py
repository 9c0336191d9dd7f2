"""Precision, recall and F1 of restored marks, each and overall, as the IWSLT papers count them."""

from collections.abc import Mapping

import numpy as np

from cogspeech.base.text import replace_words, words_of
from cogspeech.evaluate.bootstrap import ratio_interval
from cogspeech.evaluate.results import Result, Scorer
from cogspeech.punctuation.streams import Stream, mark_counts

_NAMES = ("comma", "period", "question")


def _figures(counts: np.ndarray) -> dict[str, float]:
    right, guessed, true = counts.tolist()
    return {
        "f1": 200 * right / max(1, guessed + true),
        "precision": 100 * right / max(1, guessed),
        "recall": 100 * right / max(1, true),
    }


def score_punctuation(
    manual: Mapping[str, list[str]], restored: Mapping[str, list[str]], speakers: Mapping[str, str], scorer: Scorer
) -> tuple[list[Result], list[str]]:
    """For recognised words, the manual marks are first carried over by aligning the two word streams."""
    counts, people = [], []
    for name, tokens in manual.items():
        if name in restored and Stream.of(tokens).labels.any():
            truth = Stream.of(replace_words(tokens, words_of(restored[name]))).labels
            recording = mark_counts(truth, Stream.of(restored[name]).labels)
            recording[:, 2] = np.maximum(recording[:, 2], mark_counts(*[Stream.of(tokens).labels] * 2)[:, 2])
            counts.append(recording)
            people.append(speakers[name])
    if not counts:
        return [], []
    by_recording, by_mark = np.sum(counts, axis=1), np.sum(counts, axis=0)
    bounds = ratio_interval(200 * by_recording[:, 0], by_recording[:, 1:].sum(axis=1), people)
    overall, marks = _figures(by_mark.sum(axis=0)), int(by_mark[:, 2].sum())
    results = [scorer.result(name, value, marks, bounds if name == "f1" else ()) for name, value in overall.items()]
    each = {name: row for name, row in zip(_NAMES, by_mark, strict=True) if row[1:].any()}
    for mark, row in each.items():
        results += [scorer.result(f"{name}_{mark}", value, int(row[2])) for name, value in _figures(row).items()]
    details = ", ".join(f"{mark} {_figures(row)['f1']:.2f}" for mark, row in each.items())
    return results, [f"%F1 {overall['f1']:.2f} [ P {overall['precision']:.2f}, R {overall['recall']:.2f}, {details} ]"]
