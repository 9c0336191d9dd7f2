"""Tables of turns: with a header, or with none, as ELAN and Audacity export them."""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from cogspeech.base.errors import UserError
from cogspeech.corpora import sheet
from cogspeech.corpora.corpus import NOT_USED
from cogspeech.corpora.transcripts.intervals import without_markers
from cogspeech.corpora.transcripts.labels import carry_labels, take_labels
from cogspeech.corpora.transcripts.lines import HEADERS, Draft, Line
from cogspeech.corpora.transcripts.tiers import Tiers, lines_of
from cogspeech.corpora.transcripts.times import is_time, seconds_of

# What a column is for, by the first pattern that its name matches. Among several of a kind, the earlier pattern wins.
_UNITS = r"(?:_?(?:time|stamp|timestamp|in|s|sec|secs|seconds|ms|msec|milliseconds|hh|mm|ss))*"
_MEANINGS = [
    ("start", rf"(?:time_?)?(?:start|begin|onset|tmin|xmin|from|[开開]始(?:[时時][间間])?){_UNITS}"),
    ("end", rf"(?:time_?)?(?:end|stop|offset|tmax|xmax|to|[结結]束(?:[时時][间間])?){_UNITS}"),
    ("duration", rf"(?:duration|dur|length){_UNITS}"),
    ("start", rf"(?:time|timestamp|timecode|[时時][间間]){_UNITS}"),
    ("role", r"(?:speaker_?)?role|角色"),
    ("role", r"(?:speaker|spk|spkr|talker|who|tier)(?:_?(?:label|id|name|code|type|tag))?|[说說][话話]人|[发發]言人"),
    (
        "text",
        r"text|transcript|transcription|utterance|words?|content|sentence|speech|annotation|dialogue|[内內]容|文本",
    ),
]
_MILLISECONDS = re.compile(r"(?<!ss)_(?:ms|msec|milliseconds)$")


def refuse(path: Path) -> NoReturn:
    raise UserError(f"{path}: found no header row; a table of turns has the columns start, end, role and text")


def _columns(header: Sequence[str]) -> dict[str, str]:
    """The column for each meaning."""
    found: dict[str, str] = {}
    for meaning, pattern in _MEANINGS:
        for name in header:
            if re.fullmatch(pattern, name):
                found.setdefault(meaning, name)
    return found


def _is_header(names: list[str]) -> bool:
    found = _columns(names).keys()
    return len(found) > 1 and not found.isdisjoint(("start", "role")) and not any(map(is_time, names))


def _timed(draft: Draft, row: sheet.Row, columns: dict[str, str]) -> Line:
    line, times = Line(row.where.rpartition(":")[2], None), {}
    for meaning in ("start", "end", "duration"):
        if cell := row.value(name := columns.get(meaning, "?")):
            if not is_time(cell):
                raise draft.error(line, f"{name} '{cell[:30]}' is no time; write seconds, or h:mm:ss")
            times[meaning] = seconds_of(cell) / (1000 if _MILLISECONDS.search(name) and ":" not in cell else 1)
    line.start, line.end = times.get("start"), times.get("end")
    if line.start is not None and line.end is None and "duration" in times:
        line.end = line.start + times["duration"]
    if "end" in columns and (line.start is None) != (line.end is None):
        raise draft.error(line, "a turn needs a start and a later end, in seconds, or neither")
    return line


def _unnamed_speakers(draft: Draft, lines: list[Line]) -> list[Line]:
    lines = take_labels(draft, without_markers(draft, lines))
    carry_labels(lines)
    return lines


def _holds_speakers(draft: Draft, name: str, cells: Sequence[str], columns: dict[str, str]) -> bool:
    if any(len(cell.split()) > 3 for cell in cells):
        return False
    if "text" in columns and name in ("participant", "name", "person", "label"):
        return True
    return not draft.cast.is_speaker(name) and any(map(draft.cast.is_speaker, set(cells)))


def from_rows(draft: Draft, rows: Sequence[sheet.Row]) -> list[Line]:
    header = list(dict.fromkeys(name for row in rows for name in row.cells))
    columns = _columns(header)
    cells = {name: [row[name] for row in rows if row[name]] for name in header if name not in columns.values()}
    # A column with another name shows by its cells what it holds.
    others = [name for name in cells if not all(map(is_time, cells[name]))]
    for name in others:
        if "role" not in columns and _holds_speakers(draft, name, cells[name], columns):
            columns["role"] = name
    others = [name for name in others if name not in columns.values()]
    lines = [_timed(draft, row, columns) for row in rows]
    if "text" not in columns and "role" not in columns and others:  # ELAN's column for each tier
        tiers: Tiers = {name: [] for name in others if name not in ("file", "file_path")}
        for name, own in tiers.items():
            own += [
                Line(t.place, row[name], "", t.start, t.end) for t, row in zip(lines, rows, strict=True) if row[name]
            ]
        return lines_of(draft, tiers)
    if "text" not in columns and (worded := [name for name in others if any(" " in cell for cell in cells[name])]):
        raise UserError(f"{draft.path}: does the column '{worded[0]}' hold the words? Name it text, or remove it")
    for name in others:
        draft.note(NOT_USED, f"the column '{name}' of a table of turns")
    has_text = any(row[columns.get("text", "?")] for row in rows)
    for line, row in zip(lines, rows, strict=True):
        line.speaker, line.text = row[columns.get("role", "?")], row[columns["text"]] if has_text else None
    if columns.get("role") == "tier" and has_text:
        return _by_tier(draft, [replace(line, speaker="") for line in lines], [line.speaker for line in lines])
    return _unnamed_speakers(draft, lines) if has_text and not any(line.speaker for line in lines) else lines


def _by_tier(draft: Draft, lines: list[Line], names: Sequence[str]) -> list[Line]:
    tiers: Tiers = {}
    for line, name in zip(lines, names, strict=True):
        tiers.setdefault(name, []).append(line)
    return lines_of(draft, tiers)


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


def _headerless(draft: Draft, text: str) -> list[Line] | None:
    """Times in two or more columns: a tier and its speaker may stand before them, a speaker and the words after."""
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
    return _by_tier(draft, lines, names)


def read(draft: Draft, text: str) -> list[Line] | None:
    """None where the file is no table. A workbook has no `text`."""
    rows = sheet.find_table(draft.path, _is_header, text or None)
    if rows is not None:
        above = text.split("\n")[: int(rows[0].where.rpartition(":")[2]) - 2] if rows else []
        for number, line in enumerate(above, 1):
            label, _, said = line.partition(":")
            if draft.cast.is_speaker(label) and said.strip().endswith((".", "?")):
                raise UserError(f"{draft.path}:{number}: a turn above the table's header; move it into the table")
        return from_rows(draft, rows)
    return _headerless(draft, text) if text else None
