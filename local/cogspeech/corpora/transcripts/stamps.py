"""Time stamps and line numbers at the edges of a plain text's lines.

'10:30' may be speech. It is a time stamp where the file puts stamps in that place: before the label, after it, or last.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from cogspeech.corpora.transcripts.labels import NAME, is_name
from cogspeech.corpora.transcripts.lines import Draft, Line
from cogspeech.corpora.transcripts.roles import Cast
from cogspeech.corpora.transcripts.times import CLOCK, STAMP_IN_TEXT, seconds_of

_SECONDS = r"\d{1,6}(?:\.\d+ ?s?|s)"
_TO = r"(?: *(?:[-–—]{1,2}>|[-–—~→,]|to) *|\s+)"
_BARE = rf"(?:{CLOCK}(?:{_TO}{CLOCK}| ?[AaPp][Mm])?|{_SECONDS}{_TO}{_SECONDS}|\d+_\d+)(?![\w:;]\d|\w)"
_STAMP = rf"[\[(<{{【（#] *(?:{_BARE}(?:-\d+(?=#))?|\d+ *(?:-{{1,2}}>|[-–]) *\d+) *[\])>}}】）#]|\[{_SECONDS}\]|{_BARE}"
_ALONE = re.compile(rf"(?:TC\s+)?({_STAMP}):?")
# Each has three groups: what stands before the stamp, the stamp, and what follows it.
_FIRST = re.compile(rf"()({_STAMP})(?: *[-–—|:](?!\d))?\s*+(.+)", re.DOTALL)
_AFTER_LABEL = re.compile(
    rf"((?:\[[^\]]{{1,40}}\]:?|[^:：]{{1,40}}?(?:：|(?<!\d):|:(?!\d)))\s*)({_STAMP})(?: *[-–—|])?\s*(.*)", re.DOTALL
)
_BEFORE_COLON = re.compile(rf"([^:：]{{1,40}}?)[\s,|-]*(?<![\d:])({_STAMP})\s*([:：](?!\d).*)", re.DOTALL)
_BETWEEN = re.compile(rf"([^:：.?!]{{1,40}}?\s)({_STAMP})(\s+\S.*)", re.DOTALL)
_LAST = re.compile(rf"(?<![\d:;.\[(<#])({_STAMP})$")
_LONGEST_STAMP = 50
_ONE_TIME = re.compile(rf"{CLOCK}|\d+(?:\.\d+)?")
_LEADING_NUMBERS = re.compile(r"(\d+(?:\.\d+)?)(?:\s+(\d+(?:\.\d+)?))?(?:[.):]?\s+|[、．]|\.(?=[一-鿿]))(?=\S)")
_HTK_UNITS = 1e7  # a second


class Found(NamedTuple):
    line: Line
    stamp: str
    rest: str  # the line's text without it


def _times(stamp: str) -> list[float]:
    if stamp.startswith("#"):
        stamp = stamp.replace("-", ".")
    times = [seconds_of(time) for time in _ONE_TIME.findall(stamp)]
    return [time / 1000 for time in times] if "_" in stamp else times


def _is_unspeakable(stamp: str) -> bool:
    return bool(STAMP_IN_TEXT.search(stamp)) or not stamp[0].isdigit()


def _are_stamps(found: Sequence[Found], lines: int, cast: Cast) -> bool:
    """Times that could be speech must rise, and be on most lines or only beside labels."""
    if any(_is_unspeakable(each.stamp) for each in found):
        return True
    starts = [_times(each.stamp)[0] for each in found]
    if len(found) < 2 or starts != sorted(starts):
        return False

    def is_beside_a_label(each: Found) -> bool:
        opens_the_line = (each.line.text or "").startswith(each.stamp)
        return not each.rest or is_name(each.rest.partition(":")[0] if opens_the_line else each.rest, cast)

    return len(found) >= 0.6 * lines or all(map(is_beside_a_label, found))


def _is_regular(found: Sequence[Found], cast: Cast) -> bool:
    """A stray stamp after or among the words says too little to time a turn by."""
    if all(is_name(each.rest, cast) for each in found):
        return True
    starts = [_times(each.stamp)[0] for each in found]
    return len(set(starts)) > 1 and 2 * sum(a < b for a, b in pairwise(starts)) >= len(starts) - 1


def _found_by(pattern: re.Pattern[str], lines: Sequence[Line]) -> list[Found]:
    matches = ((line, pattern.fullmatch(line.text or "")) for line in lines)
    return [Found(line, match[2], match[1] + match[3]) for line, match in matches if match]


def _found_between(lines: Sequence[Line], cast: Cast) -> list[Found]:
    """'Participant 0:03 the boy': with a colon added, the label is found like any other."""
    matches = ((line, _BETWEEN.fullmatch(line.text or "")) for line in lines)
    return [Found(line, m[2], f"{m[1].strip()}:{m[3]}") for line, m in matches if m and is_name(m[1].strip(), cast)]


def _found_last(lines: Sequence[Line]) -> list[Found]:
    """After a name alone, as Otter writes it, or else after a turn's words."""
    found = []
    for line in lines:
        text = line.text or ""
        if match := _LAST.search(text, max(1, len(text) - _LONGEST_STAMP)):
            found.append(Found(line, match[1], text[: match.start()].rstrip(" \t-–—|,")))
    after_names = [each for each in found if NAME.fullmatch(each.rest)]
    return after_names if 2 * len(after_names) > len(found) else found


def _take_leading_numbers(lines: Sequence[Line]) -> None:
    """Rising numbers before most lines are line numbers, or times in seconds."""
    found = [(at, match) for at, line in enumerate(lines) if (match := _LEADING_NUMBERS.match(line.text or ""))]
    firsts = [float(match[1]) for _, match in found]
    has_decimals = any("." in match[1] for _, match in found)
    has_ends = all(match[2] and float(match[2]) >= float(match[1]) for _, match in found)
    if len(found) < (1 if has_decimals and has_ends else 2) or firsts != sorted(firsts):
        return
    if 2 * len(found) <= found[-1][0] - found[0][0] or 4 * len(found) < len(lines):
        return
    if not has_decimals and not has_ends and all(re.match(r"\d+ [a-z]", match.string) for _, match in found):
        return  # "2 cups"
    unit = _HTK_UNITS if has_ends and float(found[-1][1][2]) > _HTK_UNITS / 2 and not has_decimals else 1
    for at, match in found:
        line = lines[at]
        line.text = match.string[match.start(2) if match[2] and not has_ends else match.end() :]
        if has_ends or has_decimals:
            line.start, line.end = float(match[1]) / unit, float(match[2]) / unit if has_ends else None


def _stand_below_their_turns(alone: Sequence[Found], lines: Sequence[Line]) -> bool:
    """Stamps on lines of their own: at the foot of each paragraph, as ELAN prints them, or last in the file."""
    stamps = {id(each.line) for each in alone}
    at_a_foot = [not line.after_blank and below.after_blank for line, below in pairwise(lines) if id(line) in stamps]
    ends_the_file = id(lines[-1]) in stamps and id(lines[0]) not in stamps and not lines[-1].after_blank
    if ends_the_file and len(alone) > 1 and (all(at_a_foot) or not any(each.line.after_blank for each in alone)):
        return True
    return len(at_a_foot) > 1 and all(at_a_foot)


def take_stamps(draft: Draft, lines: list[Line]) -> list[Line]:
    """Move each stamp out of the text and into its line's times."""
    _take_leading_numbers(lines)
    cast, untimed = draft.cast, [line for line in lines if line.start is None]
    alone = [Found(line, match[1], "") for line in untimed if (match := _ALONE.fullmatch(line.text or ""))]
    worded = [line for line in untimed if not _ALONE.fullmatch(line.text or "")]
    places = [_found_by(pattern, worded) for pattern in (_FIRST, _BEFORE_COLON, _AFTER_LABEL)]
    places += [found for found in (_found_last(worded), _found_between(worded, cast)) if _is_regular(found, cast)]
    in_lines = max((found for found in places if _are_stamps(found, len(lines), cast)), key=len, default=[])
    if not _are_stamps(alone, len(lines), cast):
        alone = []
    elif len(alone) > len(in_lines):  # the file's stamps have lines of their own, and the others are strays
        in_lines = []
    taken = in_lines + alone
    elapsed = [each for each in taken if each.stamp[-1] not in "Mm"]
    draft.has_times_of_day = 2 * len(elapsed) < len(taken)
    if not draft.has_times_of_day:  # a date line's 10:30 AM is no stamp
        taken = elapsed
    are_below = bool(alone) and _stand_below_their_turns(alone, lines)
    for line, stamp, rest in taken:
        first, *second = _times(stamp)
        is_last = (line.text or "").endswith(stamp) if rest else are_below
        line.text, line.start, line.end = rest, first, second[0] if second else None
        line.stamp_is_last = is_last and not second
    return _lift_stamps(lines, alone) if are_below else lines


def _lift_stamps(lines: list[Line], alone: Sequence[Found]) -> list[Line]:
    """Give each stamp to the first line of the turn above it."""
    stamps, kept, first = {id(each.line) for each in alone}, [], None
    for line in lines:
        if id(line) not in stamps:
            first = line if first is None or line.after_blank else first
            kept.append(line)
        elif first:
            first.start, first.end, first.stamp_is_last = line.start, line.end, line.stamp_is_last
            first = None
    return kept
