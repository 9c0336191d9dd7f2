"""Progress lines: a job prints them to its log, and the job runner shows them."""

import os
import re
import sys
import time
from pathlib import Path

_IN_JOB = "COGSPEECH_JOB"
JOB_ENVIRONMENT = {_IN_JOB: "1"}
NOTICE = "NOTICE "
_NEW_PHASE = 0.1  # a fall this large means that a job has begun to count something else
_LINE = re.compile(r"^PROGRESS ([\d.]+)% ?(.*)$", re.MULTILINE)


class Progress:
    def __init__(self, total: float) -> None:
        self.total = max(total, 1)
        self.printed_at = 0.0

    def update(self, done: float, note: str = "") -> None:
        if done >= self.total or time.monotonic() - self.printed_at > 2:
            self.printed_at = time.monotonic()
            detail(f"PROGRESS {100 * done / self.total:.1f}% {note}")


def detail(line: str) -> None:
    """For a job's log alone: `assess` runs the same code on a console."""
    if _IN_JOB in os.environ:
        print(line, flush=True)


def notice(message: str) -> None:
    """Say something from a job that the user should see on the console. Never transcript text."""
    print(NOTICE + message, flush=True)


def log_tail(log: Path, size: int = 8192) -> str:
    try:
        with log.open("rb") as stream:
            stream.seek(max(0, log.stat().st_size - size))
            return stream.read().decode(errors="replace")
    except FileNotFoundError:
        return ""


def latest(log: Path) -> tuple[float, str] | None:
    """The finished fraction, and the note, of a log's last progress line."""
    found = _LINE.findall(log_tail(log))
    return (float(found[-1][0]) / 100, found[-1][1]) if found else None


class Display:
    """One line that redraws itself on a terminal; a plain line every half minute anywhere else."""

    def __init__(self) -> None:
        self.on_terminal = sys.stderr.isatty()
        self.interval = 0.5 if self.on_terminal else 30
        self.shown_at = time.monotonic()
        self.first: tuple[float, float] | None = None
        self.last = 0.0

    def show(self, fraction: float, note: str) -> None:
        now = time.monotonic()
        if fraction and (not self.first or fraction < self.last - _NEW_PHASE):
            self.first = now, fraction
        self.last = fraction
        if now - self.shown_at < self.interval:
            return
        self.shown_at = now
        left = ""
        if self.first and fraction > self.first[1]:
            seconds = round((now - self.first[0]) * (1 - fraction) / (fraction - self.first[1]))
            left = f", {seconds // 60}:{seconds % 60:02} left"
        line = f"  {fraction:4.0%}{left}  {note}"
        if self.on_terminal:
            sys.stderr.write(f"\r\033[K  [{'#' * round(20 * fraction):<20}]{line}"[:82])
        else:
            sys.stderr.write(line + "\n")
        sys.stderr.flush()

    def close(self) -> None:
        if self.on_terminal:
            sys.stderr.write("\r\033[K")
