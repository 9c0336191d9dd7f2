"""The one model of a transcript as it is written, which every format's reader gives."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from cogspeech.base.errors import UserError
from cogspeech.corpora.corpus import Note, ReadOptions
from cogspeech.corpora.transcripts.roles import Cast

MAX_CHARACTERS = 2_000_000  # several times what the longest recording can hold
HEADERS = "titles, headers, comments or footers"


@dataclass(slots=True)
class Line:
    place: str  # for messages: a line number, or a tier and a time
    text: str | None  # None: a stretch of speech that nobody has transcribed
    speaker: str = ""  # the label, as written
    start: float | None = None  # seconds
    end: float | None = None
    after_blank: bool = False  # it opens a paragraph
    stamp_is_last: bool = False  # its one time stood after its text
    tokens: list[str] | None = None  # where the format has notation of its own, as CHAT has


@dataclass
class Draft:
    """One file while it is read."""

    path: Path
    cast: Cast
    options: ReadOptions
    notes: list[Note] = field(default_factory=list)
    describe: Callable[[set[str]], dict[str, str]] = lambda labels: {}  # what the headers say about a speaker
    no_speech: Counter[str] = field(default_factory=Counter)  # what was left out, by its kind
    has_times_of_day: bool = False  # its stamps say AM or PM
    roles: dict[str, str] = field(default_factory=dict)  # by speaker label, where the file declares them

    def error(self, line: Line, message: str) -> UserError:
        return UserError(f"{self.path}:{line.place}: {message}")

    def check_length(self, characters: int) -> None:
        if characters > MAX_CHARACTERS:
            limit = f"{MAX_CHARACTERS:,} characters"
            raise UserError(
                f"{self.path}: more text than the limit of {limit} for one recording; is it the right file?"
            )

    def note(self, action: str, reason: str) -> None:
        if (note := Note(str(self.path), action, reason)) not in self.notes:
            self.notes.append(note)
