"""A recording's words as one stream, with no trace of its turns, and the marks that follow them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cogspeech.base.datadir import Utterance
from cogspeech.base.files import read_text
from cogspeech.base.text import MARKS, marks_of, tokenize, words_of

CLASSES = ("", *MARKS)


@dataclass
class Stream:
    words: list[str]
    labels: np.ndarray  # indices into CLASSES
    speaker: str = ""  # none for outside text

    @classmethod
    def of(cls, tokens: Sequence[str]) -> "Stream":
        labels = np.array([CLASSES.index(mark) for mark in marks_of(tokens)], np.int64)
        return cls([word.lower() for word in words_of(tokens)], labels)


def recording_tokens(utterances: Iterable[Utterance]) -> dict[str, list[str]]:
    tokens: dict[str, list[str]] = defaultdict(list)
    for utterance in sorted(utterances, key=lambda u: (u.recording, u.start, u.id)):
        tokens[utterance.recording] += utterance.tokens
    return dict(tokens)


def punctuated_streams(transcripts: Iterable[Sequence[str]]) -> list[Stream]:
    """A transcript with no marks at all was not punctuated, and would teach a model to write none."""
    return [stream for stream in map(Stream.of, transcripts) if stream.labels.any()]


def own_streams(utterances: Sequence[Utterance]) -> list[Stream]:
    speakers = {utterance.recording: utterance.speaker for utterance in utterances}
    streams = (
        replace(Stream.of(tokens), speaker=speakers[name]) for name, tokens in recording_tokens(utterances).items()
    )
    return [stream for stream in streams if stream.labels.any()]


def outside_streams(paths: Iterable[str], lang: str) -> list[Stream]:
    return punctuated_streams(tokenize(read_text(Path(path)), lang) for path in paths)


def mark_counts(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """For each mark: how many were right, how many predicted, how many true."""
    tallies = (truth[truth == predicted], predicted, truth)
    return np.stack([np.bincount(labels, minlength=len(CLASSES))[1:] for labels in tallies], axis=1)


def overall_f1(truth: np.ndarray, predicted: np.ndarray) -> float:
    right, guessed, true = mark_counts(truth, predicted).sum(axis=0)
    return 2 * right / max(1, guessed + true)
