"""The one type that every corpus reader returns."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(slots=True)
class Turn:
    tokens: list[str] | None  # None: speech that nobody has transcribed
    start: float | None = None
    end: float | None = None
    participant: bool = True
    # Kaldi data directories name their utterances, and may have several speakers in a recording.
    id: str = ""
    speaker: str = ""


@dataclass(slots=True)
class Transcript:
    turns: list[Turn] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)  # from headers: group, age, sex, mmse, media, retraces


@dataclass(slots=True)
class Recording:
    id: str
    speaker: str
    turns: list[Turn] = field(default_factory=list)
    audio: str = ""  # an absolute path, or a wav.scp pipe
    label: str = ""
    fold: str = ""  # a name of the user's, or train, dev or test
    age: float | None = None
    sex: str = ""
    education: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    retraces: int = 0


@dataclass(slots=True)
class Note:
    """A line of the import report."""

    item: str
    action: str
    reason: str


@dataclass
class Corpus:
    recordings: list[Recording] = field(default_factory=list)
    speech_only: bool = False  # an ASR or punctuation corpus: train, dev and test sets, not folds
    notes: list[Note] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # gathered, so that the user sees them in one pass
    sources: list[Path] = field(default_factory=list)  # the files and folders that were read

    def leave_out(self, item: str, reason: str) -> None:
        self.notes.append(Note(item, "left out", reason))


@dataclass
class ReadOptions:
    lang: str = ""
    targets: tuple[str, ...] = ()
    split: str = "official"  # Common Voice: `paper` adds other.tsv
