"""What the readers share: finding files, and filling a Recording from a table row or a transcript."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from cogspeech.base import audio
from cogspeech.base.errors import UserError, raise_all
from cogspeech.base.labels import SCORE_RANGES, YEAR_RANGES
from cogspeech.corpora.corpus import Corpus, ReadOptions, Recording
from cogspeech.corpora.sheet import Row, plain_text
from cogspeech.corpora.transcripts import read_transcript

_RANGES = SCORE_RANGES | YEAR_RANGES
_SEXES = {
    **dict.fromkeys(("f", "female", "woman", "w", "女", "女性"), "female"),
    **dict.fromkeys(("m", "male", "man", "男", "男性"), "male"),
}


@contextmanager
def gathering(corpus: Corpus) -> Iterator[None]:
    """Note a fault and go on, so that all of a corpus's problems show in one pass."""
    try:
        yield
    except UserError as error:
        corpus.problems.append(str(error))
    except OSError as error:
        corpus.problems.append(f"{error.filename}: {error.strerror}")


@cache
def walk(root: Path) -> tuple[list[Path], list[Path]]:
    """The folders and files below a root, less hidden ones, macOS's litter and this recipe's own output."""
    folders, files, seen = [], [], set()
    for folder, subfolders, names in root.walk(follow_symlinks=True):
        if (
            (real := folder.resolve()) in seen
            or any(name.startswith("stamp.") for name in names)
            or ".workdir" in names
        ):
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
        folders.append(folder)
        files += [folder / name for name in sorted(names) if not name.startswith((".", "~$"))]
    return folders, files


def files_in(root: Path, *suffixes: str) -> list[Path]:
    return [path for path in walk(root)[1] if path.suffix.lower() in suffixes] if root.is_dir() else []


def audio_in(root: Path) -> list[Path]:
    """Audio files, the best format first."""
    return sorted(files_in(root, *audio.SUFFIXES), key=lambda path: audio.SUFFIXES.index(path.suffix.lower()))


def folder_names(path: Path, root: Path) -> set[str]:
    return {name.lower() for name in (root.resolve().name, *path.relative_to(root).parts[:-1])}


def _fold_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


@cache
def _listing(folder: Path) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in os.listdir(folder) if folder.is_dir() else []:
        names.setdefault(_fold_name(name), []).append(name)
    return names


def find_file(row: Row, column: str, base: Path) -> Path | None:
    """The file that a cell names, also as written on Windows or macOS: with backslashes, or in another letter case."""
    if not (name := row.value(column).strip('"')):
        return None
    if os.path.isfile(path := base / os.path.expanduser(name)):
        return Path(os.path.abspath(path))
    path = base
    for part in Path(name.replace("\\", "/")).parts:
        matches = _listing(path).get(_fold_name(part), [])
        path = path / (matches[0] if len(matches) == 1 else part)
    if not os.path.isfile(path):
        raise UserError(f"{row.where}: no {column} file '{name[:100]}'; paths start from the table's folder")
    return Path(os.path.abspath(path))


def _possible_number(row: Row, column: str) -> float | None:
    if column in SCORE_RANGES:  # "24/30"
        row = Row(row.where, {column: re.sub(rf" ?/ ?{SCORE_RANGES[column][1]}$", "", row[column])})
    value = row.number(column)
    if value is not None and column in _RANGES:
        low, high = _RANGES[column]
        if not low <= value <= high:
            raise UserError(f"{row.where}: {column} {value:g} is outside {low} to {high}; empty it if it is missing")
    return value


def describe(recording: Recording, row: Row, scores: Sequence[str]) -> None:
    """Take demographics and scores from a row, where it has them."""
    sex = plain_text(row.value("sex"))
    recording.sex = _SEXES.get(sex, sex) or recording.sex
    faults = []
    for column in ("age", "education", *scores):
        try:
            value = _possible_number(row, column)
        except UserError as error:
            faults.append(str(error))
            continue
        if value is not None and column in YEAR_RANGES:
            setattr(recording, column, value)
        if value is not None and column in scores:
            recording.scores[column] = value
    raise_all(list(dict.fromkeys(faults)))


def add_transcript(recording: Recording, path: Path, corpus: Corpus, options: ReadOptions) -> dict[str, str]:
    """Returns what the transcript's headers say. No model sees that unless a reader passes it on."""
    transcript = read_transcript(path, recording.speaker, options)
    recording.turns, recording.retraces = transcript.turns, int(transcript.facts.get("retraces", 0))
    recording.transcript = path
    corpus.notes += transcript.notes
    corpus.sources.append(path)
    return transcript.facts
