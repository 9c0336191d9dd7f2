"""A Common Voice locale: its official split or, as in Lin et al., a larger one with all validated and other clips."""

import csv
import io
import os
from collections.abc import Iterator
from pathlib import Path

from cogspeech.base.errors import UserError
from cogspeech.base.files import read_text
from cogspeech.base.study import DEV, TEST, TRAIN, hold_out
from cogspeech.base.text import tokenize
from cogspeech.corpora.corpus import Corpus, ReadOptions, Recording, Turn

_PAPER_HELD_OUT = 0.125  # each of dev and test: 14,709 of the paper's 118,873 utterances
_SPEAKER_DIGITS = 16  # of client_id's 128


def _locales(path: Path) -> list[Path]:
    found = (table.parent for pattern in ("train.tsv", "*/train.tsv", "*/*/train.tsv") for table in path.glob(pattern))
    return [folder for folder in found if (folder / "clips").is_dir()]


def recognises(path: Path) -> bool:
    return path.is_dir() and bool(_locales(path))


def _rows(table: Path) -> Iterator[dict[str, str]]:
    # Sentences hold lone quotation marks.
    reader = csv.DictReader(io.StringIO(read_text(table)), delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
    if missing := {"client_id", "path", "sentence"} - set(reader.fieldnames or []):
        raise UserError(f"{table}: no column '{min(missing)}'; use the table as it was downloaded")
    yield from reader


def _resplit(recordings: list[Recording]) -> None:
    speakers = {recording.speaker for recording in recordings}
    test = hold_out(speakers, _PAPER_HELD_OUT)
    dev = hold_out(speakers - test, _PAPER_HELD_OUT / (1 - _PAPER_HELD_OUT))
    for recording in recordings:
        recording.fold = TEST if recording.speaker in test else DEV if recording.speaker in dev else TRAIN


def read(path: Path, options: ReadOptions) -> Corpus:
    root, *others = sorted(_locales(path))
    if others:
        raise UserError(f"{path}: holds several locales; name one, such as {root}")
    corpus = Corpus(speech_only=True)
    clips, seen = root.absolute() / "clips", set()
    present = set(os.listdir(clips))
    further = ("validated", "other") if options.split == "paper" else ()
    for part in (TEST, DEV, TRAIN, *further):
        corpus.sources.append(table := root / f"{part}.tsv")
        for row in _rows(table) if table.exists() else []:
            name = row["path"] if row["path"] in present else row["path"] + ".mp3"
            if part == "validated" and name in seen:  # it holds the official sets too
                continue
            if name not in present:
                corpus.leave_out(row["path"], "no such clip")
                seen.add(name)
            elif name in seen:
                corpus.leave_out(name, "a clip that is listed twice")
            else:
                seen.add(name)
                speaker = row["client_id"][:_SPEAKER_DIGITS]
                key = f"{speaker}-{name.rpartition('.')[0]}"
                turn = Turn(tokenize(row["sentence"], options.lang), 0.0, id=key)
                corpus.recordings.append(Recording(key, speaker, [turn], f"{clips}/{name}", fold=part))
    if options.split == "paper":
        _resplit(corpus.recordings)
    return corpus
