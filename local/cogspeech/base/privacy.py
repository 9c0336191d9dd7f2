"""Words and phrases that few people used can be names. No model that may be packed keeps them, or any path."""

import os
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

MIN_PEOPLE = 3


def shared_terms[Term: Hashable](people: Iterable[str], terms: Iterable[Iterable[Term]], min_people: int) -> set[Term]:
    """The terms that enough different people used. `people` names the person behind each item of `terms`."""
    by_person: dict[str, set[Term]] = {}
    for person, used in zip(people, terms, strict=True):
        by_person.setdefault(person, set()).update(used)
    counts = Counter(term for used in by_person.values() for term in used)
    return {term for term, count in counts.items() if count >= min_people}


def without_paths(settings: Any) -> Any:
    """With each path cut to its last part, since folders are named after people and clinics. Hub names stay."""
    if isinstance(settings, dict):
        return {key: without_paths(value) for key, value in settings.items()}
    if isinstance(settings, list | tuple):
        return [without_paths(value) for value in settings]
    if isinstance(settings, str) and (
        settings.startswith(("/", "./", "../", "~")) or os.path.exists(settings.split(":")[0])
    ):
        return os.path.basename(settings.rstrip("/"))
    return settings
