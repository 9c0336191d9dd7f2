"""Times as transcripts write them."""

import re

from cogspeech.corpora.sheet import parse_number

CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,6})?"  # m:ss or h:mm:ss
# Forms that nobody says aloud: f4's #0:00:03-1#, CLAN's bullets, h:mm:ss, a fraction, or no hours.
STAMP_IN_TEXT = re.compile(
    r"#\d+:\d\d:\d\d-\d+#|[\x15•]?(?<!\w)\d+_\d+\b[\x15•]?"
    r"|(?<![\d:])(?:\d{1,3}:\d\d:\d\d(?:[.,:]\d{1,6})?|\d{1,3}:\d\d\.\d{1,6}|00?:\d\d)(?!\d)"
)
_CLOCK_PARTS = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:[.,]\d*)?)")


def seconds_of(text: str) -> float:
    """From a clock time, or from a number with or without an `s`. Raises ValueError on anything else."""
    if clock := _CLOCK_PARTS.fullmatch(text):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    return parse_number(text.removesuffix("s").strip())


def is_time(text: str) -> bool:
    try:
        return len(text) < 30 and seconds_of(text) >= 0
    except ValueError:
        return False
