"""DementiaBank's Pitt corpus as downloaded: the Cookie Theft task, with the selection of Pan et al."""

import re
from pathlib import Path

from cogspeech.corpora.corpus import Corpus, ReadOptions, Recording
from cogspeech.corpora.fields import add_transcript, audio_in, describe, files_in, folder_names, gathering, walk
from cogspeech.corpora.sheet import Row, read_sheet

_STEM = re.compile(r"(\d{3})-(\d)")
_LABELS = {"control": "control", "probablead": "ad", "possiblead": "ad"}
# The spreadsheet's diagnosis codes, by their first digit.
_GROUP_CODES = {"1": "probablead", "2": "possiblead", "3": "vascular", "6": "mci", "7": "mci", "8": "control"}


def _cookie_files(files: list[Path], root: Path) -> list[Path]:
    return [path for path in files if "cookie" in (names := folder_names(path, root)) and "0extra" not in names]


def _transcripts(root: Path) -> list[Path]:
    return [path for path in _cookie_files(files_in(root, ".cha"), root) if _STEM.fullmatch(path.stem)]


def recognises(path: Path) -> bool:
    return bool(_transcripts(path))


def _read_people(root: Path, corpus: Corpus) -> dict[str, Row]:
    for path in files_in(root, ".xlsx"):
        if path.name.lower() == "pitt-data.xlsx":
            corpus.sources.append(path)
            return {row["id"].zfill(3): row for row in read_sheet(path, ("id", "mms"))}
    return {}


def _visit_row(person: Row, visit: int) -> Row:
    """File visit V is the sheet's visit V + 1. The sheet marks a missing value with a negative one."""
    columns = {
        "mmse": f"mmse{visit + 1}" if visit else "mms",
        "cdr": f"cdr{visit + 1}" if visit else "cdrfs",
        "age": "" if visit else "entryage",
        "education": "educ",
    }
    return Row(person.where, {name: person[at] for name, at in columns.items() if at and person[at][:1] != "-"})


def _group(text: str) -> str:
    """From @ID, or from a cell of the sheet. 'Memory' is MCI of memory alone."""
    group = _GROUP_CODES.get(text[:1], f"code {text}") if text.isdigit() else text.replace(" ", "").lower()
    return "mci" if group == "memory" else group


def _groups_in_sheet(person: Row) -> dict[int, str]:
    """By visit: `basedx` is visit 0, and `dx1` visit 1."""
    columns = {0: "basedx"} | {int(name[2:]): name for name in person.cells if re.fullmatch(r"dx\d+", name)}
    return {visit: _group(cell) for visit, name in columns.items() if (cell := person.value(name)) and cell[0] != "-"}


def _latest_group(person: Row, visit: int) -> str:
    so_far = {number: group for number, group in _groups_in_sheet(person).items() if number <= visit}
    return so_far[max(so_far)] if so_far else ""


def read(path: Path, options: ReadOptions) -> Corpus:
    corpus = Corpus(sources=list(walk(path)[0]))
    people = _read_people(path, corpus)
    # The original recording is preferred to its denoised copy, NNN-Vc.wav.
    sounds = sorted(_cookie_files(audio_in(path), path), key=lambda sound: sound.stem.endswith("c"))
    audio = {sound.stem.removesuffix("c"): sound for sound in reversed(sounds)}
    groups: dict[str, str] = {}
    recordings = []
    for transcript in _transcripts(path):
        speaker, visit = transcript.stem.split("-")
        if transcript.stem in groups:
            corpus.leave_out(str(transcript.relative_to(path)), "a second copy of a transcript")
            continue
        recording = Recording(transcript.stem, speaker)
        with gathering(corpus):
            facts = add_transcript(recording, transcript, corpus, options)
            person = people.get(speaker, Row("", {}))
            describe(recording, _visit_row(person, int(visit)), ("mmse", "cdr"))
            # Pitt keeps the MMSE in CHAT's education field.
            header = {"age": facts.get("age", ""), "sex": facts.get("sex", ""), "mmse": facts.get("education", "")}
            describe(recording, Row(str(transcript), header), ["mmse"])
            groups[recording.id] = _group(facts.get("group", "")) or _latest_group(person, int(visit))
            recording.audio = str(audio[recording.id].absolute()) if recording.id in audio else ""
            recordings.append(recording)
    ever_mci = {recording.speaker for recording in recordings if groups[recording.id] == "mci"}
    ever_mci |= {speaker for speaker, person in people.items() if "mci" in _groups_in_sheet(person).values()}
    for recording in recordings:
        group = groups[recording.id]
        if recording.speaker in ever_mci:
            corpus.leave_out(recording.id, "the person has MCI at some visit")
        elif group not in _LABELS:
            corpus.leave_out(recording.id, f"neither control nor AD ({group or 'no diagnosis'})")
        else:
            recording.label = _LABELS[group]
            corpus.recordings.append(recording)
    return corpus
