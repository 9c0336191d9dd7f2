"""Kaldi tables: a key, a space and a value on each line, in byte order."""

from collections.abc import Mapping
from pathlib import Path

from cogspeech.base.errors import UserError
from cogspeech.base.files import read_text, write_lines


def read_table(path: Path) -> dict[str, str]:
    table: dict[str, str] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if fields := line.split(maxsplit=1):
            value = fields[1].strip() if len(fields) > 1 else ""
            if table.setdefault(fields[0], value) != value:
                raise UserError(f"{path}:{number}: '{fields[0]}' is listed twice with different values; keep one")
    return table


def read_optional_table(path: Path) -> dict[str, str]:
    return read_table(path) if path.exists() else {}


def write_table(path: Path, table: Mapping[str, object]) -> None:
    # Code point order is the byte order of UTF-8, which is what Kaldi's LC_ALL=C sort gives.
    write_lines(path, (f"{key} {table[key]}".rstrip() for key in sorted(table)))
