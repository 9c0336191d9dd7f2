"""ADReSSo 2021's diagnosis task, with its official split: audio and turn times, no transcripts."""

from pathlib import Path

from cogspeech.corpora.challenge import AD_LABELS, apply_tables, folders_below, side_tables
from cogspeech.corpora.corpus import Corpus, Note, ReadOptions, Recording, Turn
from cogspeech.corpora.fields import audio_in, files_in, gathering, walk
from cogspeech.corpora.sheet import read_sheet
from cogspeech.corpora.transcripts.roles import PARTICIPANT, role_of


def _sounds(root: Path) -> list[Path]:
    return [path for path in audio_in(root) if path.stem.startswith(("adrso", "adrsdt"))]


def recognises(path: Path) -> bool:
    return bool(_sounds(path))


def _add_turns(recording: Recording, table: Path | None, corpus: Corpus) -> None:
    if table:
        corpus.sources.append(table)
        rows = read_sheet(table, ("role", "start", "end"), {"speaker": "role", "begin": "start"})
        usable = [row for row in rows if row["role"] and 0 <= (row.number("start") or 0) < (row.number("end") or 0)]
        for row in usable:  # in milliseconds
            start, end = ((row.number(column) or 0) / 1000 for column in ("start", "end"))
            recording.turns.append(Turn(None, start, end, role_of(row["role"]) == PARTICIPANT))
        recording.turns.sort(key=lambda turn: turn.start or 0)
        corpus.notes += [Note(recording.id, "left out", "a turn with no usable times")] * (len(rows) - len(usable))
    if not any(turn.participant for turn in recording.turns):
        recording.turns = []


def read(path: Path, options: ReadOptions) -> Corpus:
    corpus = Corpus(sources=list(walk(path)[0]))
    rows = side_tables(path, corpus)
    tables = {table.stem: table for table in files_in(path, ".csv") if "segmentation" in folders_below(table, path)}
    for sound in {sound.stem: sound for sound in reversed(_sounds(path))}.values():
        if "progression" in (folders := folders_below(sound, path)):
            corpus.leave_out(sound.stem, "from the progression task")
            continue
        recording = Recording(sound.stem, sound.stem, audio=str(sound.absolute()))
        with gathering(corpus):
            apply_tables(recording, rows, AD_LABELS, folders)
            _add_turns(recording, tables.get(sound.stem), corpus)
            corpus.recordings.append(recording)
    return corpus
