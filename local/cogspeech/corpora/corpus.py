"""The one type that every corpus reader returns."""

from dataclasses import dataclass, field
from pathlib import Path

READ_AS, NOT_USED, LEFT_OUT = "read as", "not used", "left out"  # the commonest actions of the import report


@dataclass(slots=True)
class Turn:
    tokens: list[str] | None  # None: speech that nobody has transcribed
    start: float | None = None
    end: float | None = None
    participant: bool = True
    # Kaldi data directories name their utterances, and may have several speakers in a recording.
    id: str = ""
    speaker: str = ""


@dataclass(slots=True, frozen=True)
class Note:
    """A line of the import report."""

    item: str
    action: str
    reason: str


@dataclass(slots=True)
class Transcript:
    turns: list[Turn] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)  # from CHAT's headers: group, age, sex, education, media...
    notes: list[Note] = field(default_factory=list)  # how the file was read


@dataclass(slots=True)
class Recording:
    id: str
    speaker: str
    turns: list[Turn] = field(default_factory=list)
    audio: str = ""  # an absolute path, or a wav.scp entry
    label: str = ""
    fold: str = ""  # a name of the user's, or train, dev or test
    age: float | None = None
    sex: str = ""
    education: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    retraces: int = 0
    transcript: Path | None = None


@dataclass
class Corpus:
    recordings: list[Recording] = field(default_factory=list)
    speech_only: bool = False  # an ASR or punctuation corpus: train, dev and test sets, not folds
    notes: list[Note] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # gathered, so that the user sees them in one pass
    sources: list[Path] = field(default_factory=list)  # the files and folders that were read
    may_hold_copies: bool = False  # put together by hand, so one recording may be there under two names

    def leave_out(self, item: str, reason: str) -> None:
        self.notes.append(Note(item, LEFT_OUT, reason))


@dataclass(frozen=True)
class ReadOptions:
    lang: str = ""
    targets: tuple[str, ...] = ()
    split: str = "official"  # Common Voice: `paper` adds validated.tsv and other.tsv
    participant: str = ""  # the speaker labels of the person assessed, with commas between them
    examiner: str = ""  # those of everybody else
    is_added: bool = False  # training data only, which may lack a target
    drop_impossible_times: bool = False  # for a download, which its user should not have to edit
