"""Times as transcripts write them."""

import re

from cogspeech.corpora.sheet import parse_number

# A video's h:mm:ss:frames, h:mm:ss, 1m05s, and m:ss.
_FRAMES, _LONG, _SPELT = r"\d\d?[:;]\d\d[:;]\d\d[:;]\d\d", r"\d{1,3}:\d\d?:\d\d?(?:[.,]\d{1,6})?", r"(?:\d+h)?\d+m\d+s"
CLOCK = rf"(?:{_FRAMES}|{_LONG}|{_SPELT}|\d{{1,3}}:\d\d(?:[.,]\d{{1,6}})?)"
# Forms that nobody says aloud: f4's #0:00:03-1#, CLAN's bullets, the first three above, a fraction, or no hours.
STAMP_IN_TEXT = re.compile(
    r"#\d+:\d\d:\d\d-\d+#|[\x15•]?(?<!\w)\d+_\d+\b[\x15•]?"
    rf"|(?<![\d:])(?:{_FRAMES}|{_LONG}|{_SPELT}|\d{{1,3}}:\d\d\.\d{{1,6}}|00?:\d\d)(?!\d)"
)
_CLOCK_PARTS = re.compile(r"(?:(\d+)[:;h])?(\d+)[:;m](\d+(?:[.,]\d*)?)(?:s|[:;](\d\d))?")
_FRAME_RATE = 30  # unknown; 25 would move a time by at most a sixth of a second


def seconds_of(text: str) -> float:
    """From a clock time, or from a number with or without an `s`. Raises ValueError on anything else."""
    if clock := _CLOCK_PARTS.fullmatch(text):
        hours, minutes, seconds, frames = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return 3600 * hours + 60 * minutes + seconds + frames / _FRAME_RATE
    return parse_number(text.removesuffix("s").strip())


def is_time(text: str) -> bool:
    try:
        return len(text) < 30 and seconds_of(text) >= 0
    except ValueError:
        return False
