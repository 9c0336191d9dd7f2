"""Praat's TextGrid, long or short. Both are one stream of strings and numbers; all else in them is comment."""

import re
from collections.abc import Iterator

from cogspeech.base.errors import UserError
from cogspeech.corpora.transcripts.lines import Draft, Line
from cogspeech.corpora.transcripts.tiers import Tiers, lines_of

_VALUE = re.compile(r'"((?:[^"]|"")*+)"|![^\n]*|(?<![^\s=])([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?!\S)')


def recognises(text: str) -> bool:
    return text.lstrip().startswith('File type = "ooTextFile')


def _values(text: str) -> Iterator[str | float]:
    for match in _VALUE.finditer(text):
        if match[1] is not None:
            yield match[1].replace('""', '"')
        elif match[2]:
            yield float(match[2])


def _tiers(draft: Draft, text: str) -> Tiers:
    values = _values(text)

    def take[T](kind: type[T]) -> T:
        if not isinstance(value := next(values, None), kind):
            raise UserError(f"{draft.path}: not a whole TextGrid; open it in Praat, and use 'Save as text file'")
        return value

    tiers: Tiers = {}
    take(str), take(str), take(float), take(float)  # the file's type and class, its start and end
    for _ in range(int(take(float))):
        kind, name, _, _, size = take(str), take(str), take(float), take(float), int(take(float))
        if kind != "IntervalTier":  # points hold no speech
            for _ in range(size):
                take(float), take(str)
            continue
        lines, reached = tiers.setdefault(name, []), 0.0
        for number in range(1, size + 1):
            start, end, label = take(float), take(float), take(str)
            lines.append(Line(f" tier '{name}', interval {number}", label, "", start, end))
            if start < reached - 0.001:
                draft.note("overlapping", f"intervals {number - 1} and {number} of the tier '{name}' overlap")
            reached = end
    if next(values, None) is not None:
        raise UserError(f"{draft.path}: holds more intervals than its 'size' lines say; mend those")
    return tiers


def read(draft: Draft, text: str) -> list[Line]:
    return lines_of(draft, _tiers(draft, text))
