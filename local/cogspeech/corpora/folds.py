"""Folds by person."""

import random
from collections import Counter, defaultdict

from cogspeech.base.study import DEV, TEST, TRAIN
from cogspeech.corpora.corpus import Corpus, Recording


def _balanced(recordings: list[Recording], count: int) -> dict[str, str]:
    """Each person, most recordings first, joins the fold that has the fewest of their class."""
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for recording in recordings:
        labels[recording.speaker][recording.label] += 1
    people = sorted(labels)
    random.Random(0).shuffle(people)
    folds: list[Counter[str]] = [Counter() for _ in range(min(count, len(people)))]
    assigned = {}
    for person in sorted(people, key=lambda person: -labels[person].total()):
        label = max(sorted(labels[person]), key=labels[person].__getitem__)
        best = min(range(len(folds)), key=lambda fold: (folds[fold][label], folds[fold].total()))
        folds[best] += labels[person]
        assigned[person] = str(best + 1)
    return assigned


def assign_folds(corpus: Corpus, count: int, source: object) -> dict[str, str]:
    """Each person's fold: the corpus's own if it has them. A fixed test set is the fold `test`."""
    given: dict[str, set[str]] = defaultdict(set)
    for recording in corpus.recordings:
        given[recording.speaker] |= {recording.fold} - {""}
    if not any(given.values()):
        return _balanced(corpus.recordings, count)
    for person, names in given.items():
        if len(names) != 1:
            fault = f"is in folds {' and '.join(sorted(names))}" if names else "has no fold, though others do"
            corpus.problems.append(f"{source}: speaker '{person}' {fault}; give each person one fold")
    folds = {person: min(names) for person, names in given.items() if names}
    if set(folds.values()) <= {TRAIN, DEV, TEST}:
        folds |= _balanced([r for r in corpus.recordings if folds.get(r.speaker) == TRAIN], count)
    return folds
