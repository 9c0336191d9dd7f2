"""Words and phrases that few people used can be names. No model that may be packed keeps them."""

from collections import Counter
from collections.abc import Hashable, Iterable

MIN_PEOPLE = 3


def shared_terms[Term: Hashable](people: Iterable[str], terms: Iterable[Iterable[Term]], min_people: int) -> set[Term]:
    """The terms that enough different people used. `people` names the person behind each item of `terms`."""
    by_person: dict[str, set[Term]] = {}
    for person, used in zip(people, terms, strict=True):
        by_person.setdefault(person, set()).update(used)
    counts = Counter(term for used in by_person.values() for term in used)
    return {term for term, count in counts.items() if count >= min_people}
