"""What stage 1 prints: how it read the files, and what it made of them."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from cogspeech.base.labels import control_class
from cogspeech.base.study import DEV, TEST, Study
from cogspeech.corpora.corpus import NOT_USED, READ_AS, Corpus, Note

_MOST_NAMED = 8


def _listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MOST_NAMED} more" if len(items) > _MOST_NAMED else ""
    return ", ".join(items[:_MOST_NAMED]) + more


def readings(notes: Sequence[Note]) -> Iterator[str]:
    """What each column, speaker label, split and encoding was taken for, and what was not used."""
    used, unused, groups = [], [], defaultdict(list)
    for note in dict.fromkeys(notes):
        kind, _, name = note.item.partition(" ")
        if kind == "column" and note.action == NOT_USED:
            unused.append(name.strip("'"))
        elif kind == "column":
            used.append(note.reason if name == f"'{note.reason}'" else f"{name} as {note.reason}")
        elif note.action == READ_AS:
            groups[note.reason].append(note.item)
    if used:
        yield f"columns read: {', '.join(used)}"
    if unused:
        yield f"columns not used: {', '.join(unused)}"
    for meaning, items in groups.items():
        names = [os.path.basename(item) if os.path.isfile(item) else item for item in items]
        yield f"read as {meaning}: {_listed(names)}"


def counts(corpus: Corpus, study: Study) -> Iterator[str]:
    for name in study.sets:
        data = study.data(name)
        people = len({utterance.speaker for utterance in data.utterances})
        hours = f", {sum(map(data.seconds, data.utterances)) / 3600:.2f} h" if data.audio else ""
        yield f"{name}: {len(data.utterances)} utterances, {people} speakers{hours}"
    labels = Counter(recording.label for recording in corpus.recordings)
    for label, count in sorted(labels.items()) if any(labels) else []:
        people = len({recording.speaker for recording in corpus.recordings if recording.label == label})
        yield f"{label or 'no label'}: {count} recordings of {people} people"
    if len(labels.keys() - {""}) > 1 and not control_class(labels):
        yield "no label names the controls, so there is no sensitivity or specificity; call them 'control'"
    if (study.root / "spk2fold").exists():
        yield _design(study)
        yield from filter(None, [study.test_set_warning()])
    changes = Counter(
        (note.action, note.reason)
        for note in corpus.notes
        if note.action != READ_AS and not note.item.startswith("column '")
    )
    for (action, reason), count in changes.items():
        yield f"{count} {action}: {reason} ({study.root / 'import_report.tsv'})"


def _design(study: Study) -> str:
    people = Counter(study.folds.values())
    if TEST not in people:
        return f"cross-validation in {len(people)} folds, by person"
    training = people.total() - people[DEV] - people[TEST]
    return f"a fixed split: {training} training, {people[DEV]} dev and {people[TEST]} test people"
