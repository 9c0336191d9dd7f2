"""Where `assess` may write. It replaces its own earlier outputs, and nothing else."""

import csv
from collections.abc import Collection
from pathlib import Path

from cogspeech.assess.assessment import DISCLAIMER
from cogspeech.base.errors import UserError

_LOOKED_AT = 2**16  # bytes


def _start_of(path: Path) -> str:
    with path.open("rb") as stream:
        return stream.read(_LOOKED_AT).decode("utf-8", errors="replace")


def is_our_table(path: Path) -> bool:
    header = _start_of(path).partition("\n")[0]
    return header.startswith("recording,") and ",input,refused,notes" in header


def check_replaceable(path: Path) -> None:
    if path.is_file() and path.stat().st_size:
        start = _start_of(path)
        is_our_page = start.lstrip().lower().startswith(("{", "<!doctype html")) and DISCLAIMER in start
        if not is_our_page and not is_our_table(path):
            raise UserError(f"{path}: exists, and is no earlier output of assess; name a new file")


def keep_if_it_has_more(path: Path, columns: Collection[str], recordings: Collection[str]) -> Path | None:
    """Move an earlier table aside if it has columns or rows that the new one lacks, such as the user's own."""
    if not path.is_file():
        return None
    with path.open(encoding="utf-8", errors="replace", newline="") as stream:
        header, *rows = [row for row in csv.reader(stream) if row] or [[]]
    if set(header) <= set(columns) and {row[0].lstrip("'") for row in rows} <= set(recordings):
        return None
    number = 1
    while (kept := path.with_name(f"{path.stem}.replaced{number}{path.suffix}")).exists():
        number += 1
    return path.rename(kept)
