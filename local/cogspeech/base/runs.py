"""Which directories a finished run stood on, so that one process can tell that its repeat has nothing to do."""

import os
from pathlib import Path

from cogspeech.base import stamps
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_json, read_text, write_json


def visit(directory: Path) -> None:
    if listing := os.environ.get("COGSPEECH_VISITED"):
        with open(listing, "a", encoding="utf-8") as stream:
            stream.write(stamps.relative(directory, Path(listing).parent) + "\n")


def remember(exp: Path, key: str) -> None:
    visited = read_text(exp / ".visited").splitlines()
    write_json(exp / ".runs" / key, {name: _request(exp / name) for name in visited})


def _request(directory: Path) -> str:
    return f"{stamps.fingerprint(directory)} {stamps.read_stamp(directory).conf_file}"


def is_unchanged(exp: Path, key: str) -> bool:
    def holds(directory: Path, request: str) -> bool:
        if not (directory / stamps.STAMP).exists() or _request(directory) != request:
            return False
        return stamps.is_current(directory) and not stamps.damage(directory, stamps.read_stamp(directory))

    if not (exp / ".runs" / key).exists():
        return False
    try:
        return all(holds((exp / name).resolve(), request) for name, request in read_json(exp / ".runs" / key).items())
    except UserError:  # the stage that meets this fault reports it
        return False
