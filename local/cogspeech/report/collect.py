"""Gathering the scores that are current."""

from dataclasses import dataclass, field
from pathlib import Path

from cogspeech.base.errors import UserError
from cogspeech.base.files import read_rows, read_text
from cogspeech.base.stamps import REPLACED, STAMP, is_current
from cogspeech.evaluate.results import SCORES, SUMMARY

KEY = ("task", "system", "input", "metric")
_TASK_ORDER = {"asr": 0, "punc": 1, "cls": 2}


@dataclass
class Scores:
    rows: list[dict[str, str]] = field(default_factory=list)  # of results.tsv
    lines: list[tuple[str, Path]] = field(default_factory=list)  # each summary line, with its directory
    stale: list[Path] = field(default_factory=list)


def _still_holds(directory: Path) -> bool:
    try:
        return is_current(directory.resolve())
    except UserError:  # its conf no longer parses
        return False


def collect(workdir: Path) -> Scores:
    scores, found = Scores(), []
    for folder, subfolders, files in (workdir / "exp").walk():
        subfolders[:] = [name for name in subfolders if name not in (REPLACED, "log")]
        if SCORES in files and STAMP in files:
            if not _still_holds(folder):
                scores.stale.append(folder)
            elif rows := read_rows(folder / SCORES):
                task = rows[0]["task"]
                found.append(
                    ((_TASK_ORDER.get(task, 3), task, rows[0]["system"], rows[0]["metric"] == "cer", folder), rows)
                )
    for (*_, folder), rows in sorted(found):
        scores.rows += [row | {"dir": str(folder.relative_to(workdir))} for row in rows]
        scores.lines += [(line, folder) for line in read_text(folder / SUMMARY).splitlines()]
    scores.stale.sort()
    return scores
