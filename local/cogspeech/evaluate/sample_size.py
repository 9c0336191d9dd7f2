"""How many people a verdict needs. With fewer, a bootstrap's intervals are too narrow."""

from collections import Counter
from collections.abc import Mapping, Sequence

FEWEST_PEOPLE, FEWEST_IN_A_CLASS = 20, 5
TOO_FEW = f"that needs {FEWEST_PEOPLE} test people, and {FEWEST_IN_A_CLASS} in each class"


def has_enough_people(predictions: Sequence[Mapping[str, str]]) -> bool:
    if len({row["speaker"] for row in predictions}) < FEWEST_PEOPLE:
        return False
    if not any(column.startswith("p_") for column in predictions[0]):  # a score, which has no classes
        return True
    sizes = Counter(truth for truth, _ in {(row["truth"], row["speaker"]) for row in predictions})
    return min(sizes.values()) >= FEWEST_IN_A_CLASS
