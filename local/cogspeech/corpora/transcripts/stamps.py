"""Time stamps and line numbers at the edges of a plain text's lines.

'10:30' may be speech. It is a time stamp where the file puts stamps in that place: before the label, after it, or last.
"""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from cogspeech.corpora.transcripts.lines import Line
from cogspeech.corpora.transcripts.times import CLOCK, STAMP_IN_TEXT, seconds_of

_SECONDS = r"\d{1,6}(?:\.\d+ ?s?|s)"
_TO = r"(?: *(?:-{1,2}>|[-–—~→,]|to) *|\s+)"
_BARE = rf"(?:{CLOCK}(?:{_TO}{CLOCK})?|{_SECONDS}{_TO}{_SECONDS}|\d+_\d+)(?![\w:]\d|\w)"
_STAMP = rf"[\[(<{{【（#] *(?:{_BARE}(?:-\d+(?=#))?|\d+ *(?:-{{1,2}}>|[-–]) *\d+) *[\])>}}】）#]|\[{_SECONDS}\]|{_BARE}"
_FIRST = re.compile(rf"()({_STAMP})(?: *[-–—|:](?!\d))?\s*(.*)", re.DOTALL)
_AFTER_LABEL = re.compile(
    rf"((?:\[[^\]]{{1,40}}\]:?|[^:：]{{1,40}}?(?:：|(?<!\d):|:(?!\d)))\s*)({_STAMP})(?: *[-–—|])?\s*(.*)", re.DOTALL
)
_BEFORE_COLON = re.compile(rf"([^:：]{{1,40}}?)[\s,|-]*(?<![\d:])({_STAMP})\s*([:：](?!\d).*)", re.DOTALL)
_BETWEEN = re.compile(rf"([^:：.?!]{{1,40}}?\s)({_STAMP})(\s+\S.*)", re.DOTALL)
_LAST = re.compile(rf"(?<![\d:.\[(<#])({_STAMP})$")
_ONE_TIME = re.compile(rf"{CLOCK}|\d+(?:\.\d+)?")
_NAME = re.compile(r"[\[(]?(?:\w{1,4}\. )?[\w'’ @&,-]{1,40}(?: \([\w /]+\))?[\])]?")
_LONGEST_STAMP = 50
_LEADING_NUMBERS = re.compile(r"(\d+(?:\.\d+)?)(?:\s+(\d+(?:\.\d+)?))?[.):]?\s+(?=\S)")
_HTK_UNITS = 1e7  # a second

type Found = tuple[Line, str, str]  # a line, its stamp, and its text without that


def _times(stamp: str) -> list[float]:
    if stamp.startswith("#"):
        stamp = stamp.replace("-", ".")
    times = [seconds_of(time) for time in _ONE_TIME.findall(stamp)]
    return [time / 1000 for time in times] if "_" in stamp else times


def _are_stamps(found: Sequence[Found], lines: int) -> bool:
    if any(STAMP_IN_TEXT.search(stamp) or not stamp[0].isdigit() or not rest for _, stamp, rest in found):
        return True
    starts = [_times(stamp)[0] for _, stamp, _ in found]
    return len(found) >= max(2, lines / 4) and all(a <= b for a, b in pairwise(starts))


def _found_by(pattern: re.Pattern[str], lines: Sequence[Line]) -> list[Found]:
    matches = ((line, pattern.fullmatch(line.text or "")) for line in lines)
    return [(line, match[2], match[1] + match[3]) for line, match in matches if match]


def _found_between(lines: Sequence[Line], is_label: Callable[[str], bool]) -> list[Found]:
    """'Participant 0:03 the boy': with a colon added, the label is found like any other."""
    matches = ((line, _BETWEEN.fullmatch(line.text or "")) for line in lines)
    return [(line, m[2], f"{m[1].strip()}:{m[3]}") for line, m in matches if m and is_label(m[1])]


def _found_last(lines: Sequence[Line]) -> list[Found]:
    """After a name alone, as Otter writes it, or else after a turn's words."""
    found = []
    for line in lines:
        text = line.text or ""
        if match := _LAST.search(text, max(1, len(text) - _LONGEST_STAMP)):
            found.append((line, match[1], text[: match.start()].rstrip(" \t-–—|,")))
    after_names = [each for each in found if _NAME.fullmatch(each[2])]
    return after_names if 2 * len(after_names) > len(found) else found


def _is_regular(found: Sequence[Found], is_label: Callable[[str], bool]) -> bool:
    if all(_NAME.fullmatch(rest) and (is_label(rest) or rest.istitle()) for _, _, rest in found):
        return True
    starts = [_times(stamp)[0] for _, stamp, _ in found]
    return len(set(starts)) > 1 and 2 * sum(a < b for a, b in pairwise(starts)) >= len(starts) - 1


def _take_leading_numbers(lines: Sequence[Line]) -> None:
    """Rising numbers before nearly every line are line numbers, or times in seconds."""
    found = [(line, match) for line in lines if (match := _LEADING_NUMBERS.match(line.text or ""))]
    firsts = [float(match[1]) for _, match in found]
    has_decimals = any("." in match[1] for _, match in found)
    if len(found) < (1 if has_decimals and found[0][1][2] else 2) or firsts != sorted(firsts):
        return
    between = int(found[-1][0].place) - int(found[0][0].place)
    if 2 * len(found) <= sum(0 <= int(line.place) - int(found[0][0].place) <= between for line in lines):
        return
    if not has_decimals and 4 * len(found) < len(lines):  # a few lines that start with a count
        return
    has_ends = all(match[2] and float(match[2]) >= float(match[1]) for _, match in found)
    unit = _HTK_UNITS if has_ends and float(found[-1][1][2]) > _HTK_UNITS / 2 and not has_decimals else 1
    for line, match in found:
        line.text = match.string[match.start(2) if match[2] and not has_ends else match.end() :]
        if has_ends or has_decimals:
            line.start, line.end = float(match[1]) / unit, float(match[2]) / unit if has_ends else None


def take_stamps(lines: Sequence[Line], is_label: Callable[[str], bool]) -> None:
    """Move each line's stamp out of its text and into its times, at the place where the file has the most."""
    _take_leading_numbers(lines)
    untimed = [line for line in lines if line.start is None]
    early = [_found_by(pattern, untimed) for pattern in (_FIRST, _BEFORE_COLON, _AFTER_LABEL)]
    # A stray stamp after or among the words says too little to time a turn by.
    late = [
        found for found in (_found_last(untimed), _found_between(untimed, is_label)) if _is_regular(found, is_label)
    ]
    places = [found for found in [*early, *late] if _are_stamps(found, len(lines))]
    commonest = max(places, key=len, default=[])
    for line, stamp, rest in commonest:
        first, *second = _times(stamp)
        line.stamp_is_last = bool(rest) and (line.text or "").endswith(stamp) and not second
        line.text, line.start, line.end = rest, first, second[0] if second else None
