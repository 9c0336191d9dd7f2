"""Tables of turns with a header."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NoReturn

from cogspeech.base.errors import UserError
from cogspeech.corpora import sheet
from cogspeech.corpora.corpus import NOT_USED
from cogspeech.corpora.transcripts.intervals import without_markers
from cogspeech.corpora.transcripts.labels import carry_labels, take_labels
from cogspeech.corpora.transcripts.lines import Draft, Line
from cogspeech.corpora.transcripts.tiers import Tiers, by_tier, lines_of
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
_MOST_SPEAKERS = 6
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


def _place(row: sheet.Row) -> str:
    return row.where.rpartition(":")[2]


def _timed(draft: Draft, row: sheet.Row, columns: dict[str, str]) -> Line:
    line, times = Line(_place(row), None), {}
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


def _holds_speakers(draft: Draft, name: str, cells: Sequence[str], has_text: bool) -> bool:
    """For a column whose name is not ours."""
    if not cells or any(len(cell.split()) > 3 for cell in cells):
        return False
    if has_text and re.search("speak|spk|talk|role|participant|person|^name$|^label$", name):
        return True
    return not draft.cast.is_speaker(name) and any(map(draft.cast.is_speaker, set(cells)))


def _check_unused(draft: Draft, name: str, cells: Sequence[str], columns: dict[str, str]) -> None:
    if "text" not in columns and any(" " in cell for cell in cells):
        raise UserError(f"{draft.path}: does the column '{name}' hold the words? Name it text, or remove it")
    changes = sum(above != cell for above, cell in pairwise(cells))
    if "role" not in columns and 2 <= len(set(cells)) <= min(changes, _MOST_SPEAKERS):  # its values take turns
        raise UserError(f"{draft.path}: does the column '{name}' say who speaks? Name it role, or remove it")
    draft.note(NOT_USED, f"the column '{name}' of a table of turns")


def _column_for_each_tier(rows: Sequence[sheet.Row], timed: Sequence[Line], names: Sequence[str]) -> Tiers:
    """As ELAN exports them."""
    return {
        name: [replace(line, text=row[name]) for line, row in zip(timed, rows, strict=True) if row[name]]
        for name in names
        if name not in ("file", "file_path")
    }


def _from_rows(draft: Draft, rows: Sequence[sheet.Row]) -> list[Line]:
    header = list(rows[0].cells) if rows else []
    columns = _columns(header)
    cells = {name: [row[name] for row in rows if row[name]] for name in header if name not in columns.values()}
    for name in cells:
        if "role" not in columns and _holds_speakers(draft, name, cells[name], "text" in columns):
            columns["role"] = name
    others = [name for name in cells if name not in columns.values() and not all(map(is_time, cells[name]))]
    lines = [_timed(draft, row, columns) for row in rows]
    if others and columns.keys().isdisjoint(("text", "role")):
        return lines_of(draft, _column_for_each_tier(rows, lines, others))
    for name in others:
        _check_unused(draft, name, cells[name], columns)
    has_text = "text" in columns and any(row[columns["text"]] for row in rows)
    labels = [row[columns["role"]] if "role" in columns else "" for row in rows]
    for line, row in zip(lines, rows, strict=True):
        line.text = row[columns["text"]] if has_text else None
    if has_text and columns.get("role") == "tier":
        return lines_of(draft, by_tier(lines, labels))
    if has_text and not any(labels):
        return _unnamed_speakers(draft, lines)
    return [replace(line, speaker=label) for line, label in zip(lines, labels, strict=True)]


def read(draft: Draft, text: str) -> list[Line] | None:
    """None where the file is no table. A workbook has no `text`."""
    if (rows := sheet.find_table(draft.path, _is_header, text or None)) is None:
        return None
    above = text.split("\n")[: int(_place(rows[0])) - 2] if rows else []
    for number, line in enumerate(above, 1):
        label, _, said = line.partition(":")
        if draft.cast.is_speaker(label) and said.strip().endswith((".", "?")):
            raise UserError(f"{draft.path}:{number}: a turn above the table's header; move it into the table")
    return _from_rows(draft, rows)
