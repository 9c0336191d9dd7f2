"""A user's own corpus: a table with a row for each recording."""

import re
import unicodedata
from pathlib import Path

from cogspeech.base.errors import UserError, unknown
from cogspeech.base.labels import CONTROL_NAMES, SCORES
from cogspeech.corpora import sheet
from cogspeech.corpora.corpus import Corpus, Note, ReadOptions, Recording
from cogspeech.corpora.fields import add_transcript, describe, find_file, gathering

_ALIASES = {
    **dict.fromkeys(("recording_id", "recordingid", "session", "session_id"), "recording"),
    **dict.fromkeys(("speaker_id", "speakerid", "participant", "participant_id", "subject", "subject_id"), "speaker"),
    **dict.fromkeys(("patient", "patient_id", "person"), "speaker"),
    **dict.fromkeys(("diagnosis", "dx", "class", "group"), "label"),
    **dict.fromkeys(("audio_path", "audio_file", "wav"), "audio"),
    **dict.fromkeys(("transcript_path", "transcript_file", "transcription"), "transcript"),
    **dict.fromkeys(("cdrsob", "cdr_sb"), "cdr_sob"),
    "gender": "sex",
    "educ": "education",
    "split": "fold",
}
_NOT_SCORES = {"recording", "speaker", "label", "audio", "transcript", "fold", "sex", "retraces", "asr", "punc", "cls"}


def _table_in(path: Path) -> Path | None:
    candidates = (
        [path] if path.is_file() else [file for file in sorted(path.iterdir()) if file.stem.lower() == "corpus"]
    )
    return next((file for file in candidates if file.suffix.lower() in sheet.SUFFIXES), None)


def recognises(path: Path) -> bool:
    return _table_in(path) is not None


def _whole(text: str) -> str:
    """A spreadsheet may save 3 as 3.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)


def _read_row(row: sheet.Row, base: Path, scores: list[str], corpus: Corpus, lang: str) -> None:
    if not row.value("audio") and not row.value("transcript"):
        corpus.leave_out(row["recording"] or row.where, "a row with no audio and no transcript")
        return
    if not row["speaker"]:
        raise UserError(f"{row.where}: no speaker; fill it in on every row, so that a person's visits stay together")
    recording = Recording(
        row["recording"] or Path((row.value("audio") or row["transcript"]).replace("\\", "/")).stem,
        unicodedata.normalize("NFC", row["speaker"]),
        label=_whole(sheet.plain_text(row.value("label") if row["label"].lower() != "none" else "none")),
        fold=_whole(sheet.plain_text(row.value("fold")).replace(" ", "_")),
    )
    corpus.recordings.append(recording)
    with gathering(corpus):
        describe(recording, row, scores)
    with gathering(corpus):
        recording.audio = str(find_file(row, "audio", base) or "")
    if transcript := find_file(row, "transcript", base):
        add_transcript(recording, transcript, corpus, lang)


def _check_people(corpus: Corpus, rows: list[sheet.Row]) -> None:
    """One person under two names would be trained on and tested on at once."""
    spellings: dict[str, str] = {}
    owners: dict[tuple[str, str], str] = {}
    for row in rows:
        name = row["speaker"]
        key = re.sub(r"(?<!\d)0+(?=\d)", "", _whole(unicodedata.normalize("NFKC", name).casefold()))
        if spellings.setdefault(key, name) != name:
            corpus.problems.append(f"{row.where}: is speaker '{name}' also '{spellings[key]}'? Spell each one way")
        files = row.value("audio"), row.value("transcript")
        if any(files) and owners.setdefault(files, name) != name:
            corpus.problems.append(
                f"{row.where}: speakers '{name}' and '{owners[files]}' have the same files; keep one"
            )


def _merge_control_names(corpus: Corpus) -> None:
    if len(names := {recording.label for recording in corpus.recordings} & CONTROL_NAMES) > 1:
        corpus.notes.append(Note(" ".join(sorted(names)), "merged", "several names for the control class"))
        for recording in corpus.recordings:
            recording.label = "control" if recording.label in names else recording.label


def read(path: Path, options: ReadOptions) -> Corpus:
    table = _table_in(path)
    assert table
    rows = sheet.read_sheet(table, ("speaker", "audio|transcript"), _ALIASES)
    columns = {column for row in rows for column in row.cells}
    targets = [sheet.column_name(name) for name in options.targets]
    for name in targets:
        if name not in columns - _NOT_SCORES:
            raise UserError(f"{table}: --targets: {unknown('score column', name, columns - _NOT_SCORES)}")
    corpus = Corpus(sources=[table])
    for row in rows:
        with gathering(corpus):
            _read_row(row, table.parent, targets or list(SCORES), corpus, options.lang)
    _check_people(corpus, rows)
    _merge_control_names(corpus)
    return corpus
