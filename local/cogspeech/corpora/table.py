"""A user's own corpus: a table with a row for each recording."""

import unicodedata
from dataclasses import replace
from pathlib import Path

from cogspeech.base.errors import UserError, unknown
from cogspeech.base.labels import CONTROL_NAMES, SCORES
from cogspeech.base.wav_scp import one_channel
from cogspeech.corpora import columns, sheet
from cogspeech.corpora.corpus import NOT_USED, READ_AS, Corpus, Note, ReadOptions, Recording
from cogspeech.corpora.fields import add_transcript, describe, find_file, gathering
from cogspeech.corpora.table_checks import doubtful_labels, missing_codes, people_spelt_twice, whole

_NOT_YET_KNOWN = {"unk", "pending", "tbc", "tbd", "not assessed", "not done", "not known", "undetermined"}
_NOT_SCORES = {*columns.MEANINGS, "retraces", "asr", "punc", "cls", ""} - {"age", "education", *SCORES}


def _table_in(path: Path) -> Path | None:
    candidates = (
        [path] if path.is_file() else [file for file in sorted(path.iterdir()) if file.stem.lower() == "corpus"]
    )
    return next((file for file in candidates if file.suffix.lower() in sheet.SUFFIXES), None)


def recognises(path: Path) -> bool:
    return _table_in(path) is not None


def _audio_entry(row: sheet.Row, base: Path) -> str:
    if not (path := find_file(row, "audio", base)):
        return ""
    if (channel := sheet.plain_text(row.value("channel"))) and channel not in columns.CHANNELS:
        raise UserError(f"{row.where}: channel {channel}, but channels count from 1; write 1 or left, 2 or right")
    return one_channel(str(path), columns.CHANNELS.get(channel, 0))


def _label(row: sheet.Row) -> str:
    if row["label"].lower() == "none":  # no impairment, rather than no value
        return "none"
    label = whole(sheet.plain_text(row.value("label")))
    return "" if label in _NOT_YET_KNOWN else label


def _read_row(row: sheet.Row, base: Path, scores: list[str], corpus: Corpus, options: ReadOptions) -> None:
    if not row.value("audio") and not row.value("transcript"):
        corpus.leave_out(row["recording"] or row.where, "a row with no audio and no transcript")
        return
    if not row["speaker"]:
        raise UserError(f"{row.where}: no speaker; fill it in on every row, so that a person's visits stay together")
    recording = Recording(
        row["recording"] or Path((row.value("audio") or row["transcript"]).replace("\\", "/")).stem,
        unicodedata.normalize("NFC", row["speaker"]),
        label=_label(row),
        fold=whole(sheet.plain_text(row.value("fold")).replace(" ", "_")),
    )
    corpus.recordings.append(recording)
    with gathering(corpus):
        describe(recording, row, scores)
    with gathering(corpus):
        recording.audio = _audio_entry(row, base)
    if transcript := find_file(row, "transcript", base):
        participant = row.value("participant_label") or options.participant
        add_transcript(recording, transcript, corpus, replace(options, participant=participant))


def _merge_control_names(corpus: Corpus) -> None:
    if len(names := {recording.label for recording in corpus.recordings} & CONTROL_NAMES) > 1:
        corpus.notes.append(Note(" ".join(sorted(names)), "merged", "several names for the control class"))
        for recording in corpus.recordings:
            recording.label = "control" if recording.label in names else recording.label


def _rows_by_meaning(table: Path, options: ReadOptions, corpus: Corpus) -> list[sheet.Row]:
    text = None if table.suffix.lower() in sheet.WORKBOOK_SUFFIXES else sheet.read_noting_encoding(table, corpus.notes)
    if (rows := sheet.find_table(table, columns.is_header, text)) is None:
        raise UserError(
            f"{table}: found no header row; it needs the columns: speaker (the person's id); audio or transcript"
        )
    if not rows:
        raise UserError(f"{table}: has no rows below its header; add one for each recording")
    targets = [sheet.column_name(name) for name in options.targets]
    meanings = columns.column_meanings(table, rows, targets)
    for target in targets:
        if target in _NOT_SCORES or (target not in meanings.values() and not options.is_added):
            raise UserError(f"{table}: --targets: {unknown('score column', target, meanings.keys() - _NOT_SCORES)}")
    unwanted = set(SCORES) - set(targets or SCORES)
    used = {name: meaning for name, meaning in meanings.items() if meaning and meaning not in unwanted}
    for name in meanings:
        action, reason = (READ_AS, used[name]) if name in used else (NOT_USED, "a column")
        corpus.notes.append(Note(f"column '{name}'", action, reason))
    return [sheet.Row(row.where, {meaning: row[name] for name, meaning in used.items()}) for row in rows]


def read(path: Path, options: ReadOptions) -> Corpus:
    table = _table_in(path)
    assert table
    corpus = Corpus(sources=[table], may_hold_copies=True)
    rows = _rows_by_meaning(table, options, corpus)
    scores = [sheet.column_name(name) for name in options.targets] or list(SCORES)
    for row in rows:
        with gathering(corpus):
            _read_row(row, table.parent, scores, corpus, options)
    corpus.problems += people_spelt_twice(rows)
    corpus.problems += [problem for score in scores for problem in missing_codes(rows, score)]
    _merge_control_names(corpus)
    corpus.problems += doubtful_labels(corpus.recordings, table)
    for sex in sorted({recording.sex for recording in corpus.recordings} - {"female", "male", ""}):
        corpus.notes.append(Note(f"sex '{sex}'", NOT_USED, "by control_demographics, which knows f and m"))
    return corpus
