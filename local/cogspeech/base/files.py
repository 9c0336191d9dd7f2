"""Reading text, and writing files that are either whole or absent."""

import csv
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cogspeech.base.errors import UserError

# What a spreadsheet would run as a formula, with or without guards of ours before it.
_FORMULA = re.compile(r"'*(?:[=@\t\r]|[+-](?![\d.]+(?:e[+-]?\d+)?$))")


def check_size(path: Path, max_megabytes: int) -> None:
    if path.stat().st_size > max_megabytes * 2**20:
        raise UserError(f"{path}: larger than the limit of {max_megabytes} MB; is it the right file?")


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text; save it as UTF-8") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` once the block has finished."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.part.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    write_text(path, "".join(f"{line}\n" for line in lines))


def read_json(path: Path) -> Any:
    return json.loads(read_text(path))


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=1) + "\n")


def _delimiter(path: Path) -> str:
    return "," if path.suffix == ".csv" else "\t"


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], delimiter: str = "") -> None:
    """Write a CSV or TSV file in which no cell is a spreadsheet formula."""

    def cell(value: Any) -> str:
        text = "" if value is None else str(value)
        return f"'{text}" if _FORMULA.match(text) else text

    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter=delimiter or _delimiter(path), lineterminator="\n")
        writer.writerow(map(cell, columns))
        writer.writerows([cell(row.get(column)) for column in columns] for row in rows)


def read_rows(path: Path) -> list[dict[str, str]]:
    """Read what `write_rows` wrote."""
    with path.open(encoding="utf-8-sig", newline="") as stream:
        rows = [
            [cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in row]
            for row in csv.reader(stream, delimiter=_delimiter(path))
            if row
        ]
    return [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]
