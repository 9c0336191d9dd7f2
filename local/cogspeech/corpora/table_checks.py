"""Faults that show only across the rows of a corpus's table."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import editdistance

from cogspeech.base.labels import SCORE_RANGES
from cogspeech.corpora.corpus import Recording
from cogspeech.corpora.sheet import Row, parse_number

_MISSING_CODE = re.compile(r"-1|-(?:7+|8+|9+)|7{2,}|8{2,}|9{2,}")


def whole(text: str) -> str:
    """A spreadsheet may save 3 as 3.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)


def people_spelt_twice(rows: Sequence[Row]) -> Iterator[str]:
    """One person under two names would be trained on and tested on at once."""
    spellings: dict[str, str] = {}
    for row in rows:
        name = row["speaker"]
        if re.fullmatch(r"\d[.,]\d+E\+\d+", name):
            yield f"{row.where}: a spreadsheet has rounded the speaker's id to {name}; export that column as text"
        plain = re.sub(r"(?<=[a-z])[\s_-](?=\d)", "", whole(unicodedata.normalize("NFKC", name).casefold()))
        key = re.sub(r"(?<!\d)0+(?=\d)", "", plain)
        if spellings.setdefault(key, name) != name:
            yield f"{row.where}: is speaker '{name}' also '{spellings[key]}'? Spell each one way"


def missing_codes(rows: Sequence[Row], column: str) -> Iterator[str]:
    """In a score with no known range: 999, -9 and the like, far from all other values."""
    if column in SCORE_RANGES:
        return
    coded = [row for row in rows if _MISSING_CODE.fullmatch(row[column])]
    try:
        others = [
            parse_number(cell) for row in rows if (cell := row.value(column)) and not _MISSING_CODE.fullmatch(cell)
        ]
    except ValueError:  # reported with its row
        return
    lowest, highest = min(others, default=-1), max(map(abs, others), default=float("inf"))
    for row in coded:
        if lowest >= 0 > int(row[column]) or abs(int(row[column])) > 3 * highest:
            yield f"{row.where}: is {column} {row[column]} missing? Empty it, or write {row[column]}.0 if it is real"


def doubtful_labels(recordings: Sequence[Recording], table: object) -> Iterator[str]:
    labels = sorted({recording.label for recording in recordings} - {""})
    if len(labels) > 2:
        yield from (
            f"{table}: is the label {code} missing? Empty those cells"
            for code in labels
            if _MISSING_CODE.fullmatch(code)
        )
    if {"0", "1", "9"} == set(labels):
        yield f"{table}: is the label 9 missing? Empty those cells"
    yield from (
        f"{table}: is the label '{label}' a class of its own? Settle it, or empty it"
        for label in labels
        if "?" in label
    )
    words = [label for label in labels[:100] if label.isalpha() and len(label) >= 6]
    for at, first in enumerate(words):
        for second in words[at + 1 :]:
            # Neither "typical" and "atypical", nor "groupa" and "groupb".
            is_typo = first[0] == second[0] and first[:-1] != second[:-1] and editdistance.eval(first, second) == 1
            if is_typo or (first != second and sorted(first) == sorted(second)):
                yield f"{table}: are the labels '{first}' and '{second}' one class? Spell each one way"
