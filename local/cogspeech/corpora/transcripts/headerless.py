"""Tables of turns with no header, as ELAN and Audacity export them."""

import csv
from collections.abc import Sequence
from dataclasses import replace

from cogspeech.base.errors import UserError
from cogspeech.corpora.transcripts.lines import HEADERS, Draft, Line
from cogspeech.corpora.transcripts.tiers import by_tier, lines_of
from cogspeech.corpora.transcripts.times import is_time, seconds_of


def _time_columns(rows: Sequence[list[str]]) -> list[int]:
    """The first run of columns that hold a time in every row."""
    timed = [at for at in range(min(map(len, rows))) if all(is_time(row[at]) for row in rows)]
    return [at for number, at in enumerate(timed) if at - number == timed[0]]


def _start_and_end(rows: Sequence[list[str]], timed: list[int]) -> tuple[int, int] | None:
    """ELAN can write each time in several forms, then a duration; a first column may number the rows."""
    for start in timed:
        is_clock = ":" in rows[0][start]
        if len(timed) > 2 and [row[start] for row in rows] == [str(n) for n in range(1, len(rows) + 1)]:
            continue
        for end in (at for at in timed if at > start and (":" in rows[0][at]) == is_clock):
            spans = [(seconds_of(row[start]), seconds_of(row[end])) for row in rows]
            in_other_units = all(abs(b - 1000 * a) < 1 for a, b in spans) and len(timed) > 2
            if 2 * sum(b > a for a, b in spans) > len(rows) and not in_other_units:
                return start, end
    return None


def read(draft: Draft, text: str) -> list[Line] | None:
    """Times in two or more columns: a tier and its speaker may stand before them, a speaker and the words after.

    None where the text is no such table.
    """
    is_csv = draft.path.suffix.lower() == ".csv"
    if not is_csv and "\t" not in text:
        return None
    # A line that starts with a backslash is Audacity's frequency range.
    written = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip() and line[0] not in "\\#"]
    split = ((n, next(csv.reader([line])) if is_csv else line.split("\t")) for n, line in written)
    numbered = [(n, [cell.strip() for cell in row]) for n, row in split if sum(is_time(c.strip()) for c in row) > 1]
    rows = [row for _, row in numbered]
    if 2 * len(rows) <= len(written) or not (times := _start_and_end(rows, timed := _time_columns(rows))):
        return None
    first, with_times = numbered[0][0], {number for number, _ in numbered}
    if stray := [number for number, _ in written if number > first and number not in with_times]:
        raise UserError(
            f"{draft.path}:{stray[0]}: this line has no times, though the others do; add them, or remove it"
        )
    draft.no_speech[HEADERS] += len(written) - len(rows)
    last = timed[-1] if timed[0] == 0 or any(len(row) > timed[-1] + 1 for row in rows) else times[1]
    lines, names = [], []
    for number, row in numbered:
        before, after = row[: timed[0]], row[last + 1 :] or [""]
        if len(after) > 1 and not before:
            before, after = after[:1], after[1:]
        tier, speaker = [*before, "", ""][:2]
        speaker = "" if draft.cast.is_speaker(tier) else speaker
        lines.append(Line(str(number), after[0], speaker, seconds_of(row[times[0]]), seconds_of(row[times[1]])))
        names.append(f"{tier} {speaker}".strip())
    if not any(line.text for line in lines):
        return [replace(line, text=None, speaker=line.speaker or name) for line, name in zip(lines, names, strict=True)]
    return lines_of(draft, by_tier(lines, names))
