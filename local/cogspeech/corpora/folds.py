"""Folds by person."""

import random
import re
from collections import Counter, defaultdict

from cogspeech.base.study import DEV, TEST, TRAIN
from cogspeech.corpora.corpus import READ_AS, Corpus, Note, Recording

_FEWEST_FOLDS = 3  # training, dev and test
_SPLITS = {
    TRAIN: "train|training|trn|tr|[训訓][练練]集?",
    DEV: "dev|devel|development|val|valid|validation|[验驗][证證]集?",
    TEST: "test|testing|tst|eval|evaluation|held_?out|hold_?out|[测測][试試]集?",
}


def split_named(name: str) -> str:
    """train, dev or test; '' for any other name."""
    plain = re.sub(r"[\s_-]+", "_", name).removesuffix("_set").removesuffix("_data")
    return next((split for split, pattern in _SPLITS.items() if re.fullmatch(pattern, plain)), "")


def _name_splits(corpus: Corpus, source: object) -> None:
    splits = {recording.fold: split_named(recording.fold) for recording in corpus.recordings if recording.fold}
    # "train1" is no fold of a cross-validation.
    if not any(splits.values()) and not any(re.match("train|test|valid", name) for name in splits):
        return
    for name, split in sorted(splits.items()):
        if split:
            corpus.notes.append(Note(f"split '{name}'", READ_AS, split))
        else:
            corpus.problems.append(f"{source}: is the split '{name}' train, dev or test? Write one of those")
    if set(splits.values()) == {TRAIN, DEV}:
        corpus.problems.append(f"{source}: has training and dev people, but no test set; call those to score 'test'")
    for recording in corpus.recordings:
        recording.fold = splits.get(recording.fold) or recording.fold


def _balanced(recordings: list[Recording], count: int) -> dict[str, str]:
    """Each person, most recordings first, joins the fold that has the fewest of their class."""
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for recording in recordings:
        labels[recording.speaker][recording.label] += 1
    people = sorted(labels)
    random.Random(0).shuffle(people)
    main_class = {person: max(sorted(labels[person]), key=labels[person].__getitem__) for person in people}
    if len(sizes := sorted(Counter(filter(None, main_class.values())).values())) > 1:
        count = min(count, max(_FEWEST_FOLDS, sizes[-2]))  # AUC is measured within folds, so each needs two classes
    folds: list[Counter[str]] = [Counter() for _ in range(min(count, len(people)))]
    assigned = {}
    for person in sorted(people, key=lambda person: -labels[person].total()):
        label = main_class[person]
        best = min(range(len(folds)), key=lambda fold: (folds[fold][label], folds[fold].total()))
        folds[best] += labels[person]
        assigned[person] = str(best + 1)
    return assigned


def assign_folds(corpus: Corpus, count: int, source: object) -> dict[str, str]:
    """Each person's fold: the corpus's own if it has them. A fixed test set is the fold `test`."""
    _name_splits(corpus, source)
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
