"""Tables as people save them: CSV, TSV or XLSX, with a title above the header, empty rows and decimal commas."""

import csv
import io
import math
import re
import sys
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import chardet

from cogspeech.base.errors import UserError
from cogspeech.base.files import check_size
from cogspeech.corpora.corpus import READ_AS, Note

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOK_SUFFIXES)
MAX_MEGABYTES = 200
MAX_ROWS = 1_000_000
_HEADER_WITHIN, _MOST_COLUMNS, _LONGEST_NAME = 50, 16_384, 200
_MISSING = {"", "na", "n/a", "n.a.", "nan", "null", "none", "missing", "unknown", "#n/a", "-", "--", "–", "—", ".", "?"}
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "big5"]

type Lines = Iterable[tuple[int, list[str]]]


def read_noting_encoding(path: Path, notes: list[Note]) -> str:
    """A user's text file, as Excel, Notepad or Praat saved it."""
    check_size(path, MAX_MEGABYTES)
    content = path.read_bytes()
    without_bullets = content.replace(b"\x15", b" ")  # CHAT's would make it look binary
    encoding = chardet.detect(without_bullets, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding or "utf-8").read()
    except UnicodeError:
        raise UserError(f"{path}: not readable as text; save it as UTF-8") from None
    if encoding and not encoding.lower().startswith(("ascii", "utf-8")):
        notes.append(Note(str(path), READ_AS, f"text in the encoding {encoding}"))
    return text.removeprefix("\ufeff")


def column_name(header: str) -> str:
    """Lower case with underscores, less a unit in brackets: 'Age (years)' is `age`, 'CDR-SOB' is `cdr_sob`."""
    plain = re.sub(r"\((?:years?|y|yrs|s|sec|seconds|[\d/ -]+)\)", "", unicodedata.normalize("NFKC", header).casefold())
    return re.sub(r"[\W_]+", "_", plain).strip("_")


def plain_text(cell: str) -> str:
    """A label or a role, however it was typed: one case and width, single spaces, and no full stop after it."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).rstrip(".,;。 ")


def parse_number(text: str) -> float:
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").removeprefix("'")
    # Thousands are taken as such only where they cannot be decimals: 1 200, 1,200.5, 1.200,5.
    if grouped := re.fullmatch(r"-?\d{1,3}(?:([ '’])\d{3})+(?:[.,]\d+)?|-?\d{1,3}(?:([.,])\d{3})+(?!\2)[.,]\d+", plain):
        plain = plain.replace(grouped[1] or grouped[2], "")
    value = float(plain.replace(",", ".") if "." not in plain else plain)
    if not math.isfinite(value) or "_" in plain:
        raise ValueError(text)
    return value


@dataclass(slots=True)
class Row:
    where: str  # file and line, for messages
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def value(self, column: str) -> str:
        """The cell, or '' for NA and the like."""
        return "" if self[column].casefold() in _MISSING else self[column]

    def number(self, column: str) -> float | None:
        try:
            return parse_number(self[column]) if self.value(column) else None
        except ValueError:
            raise UserError(f"{self.where}: {column} '{self[column][:30]}' is no number; mend it or empty it") from None


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        zeros = re.fullmatch("0+", cell.number_format or "")  # how a spreadsheet shows an id's leading zeros
        return str(int(value)).zfill(len(zeros[0]) if zeros else 0)
    return "" if value is None else str(value)


def _workbook_sheets(path: Path) -> Iterator[Callable[[], Lines]]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > 5 * MAX_MEGABYTES * 2**20:
                raise UserError(f"{path}: unpacks to more than {5 * MAX_MEGABYTES} MB; is it the right file?")
        workbook = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError):
        raise UserError(f"{path}: not an XLSX workbook; save it again as XLSX or CSV") from None
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()

        def lines(sheet: Any = sheet) -> Lines:
            return enumerate(([_cell_text(cell) for cell in row] for row in sheet.iter_rows()), 1)

        yield lines


def _text_readings(text: str) -> Iterator[Callable[[], Lines]]:
    csv.field_size_limit(sys.maxsize)
    for delimiter in ",\t;|":

        def lines(delimiter: str = delimiter) -> Lines:
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            first = 1
            for cells in reader:
                # A quote that never closes takes in the rows below it.
                if any(part.count(delimiter) >= max(2, len(cells) - 1) for c in cells for part in c.split("\n")[1:]):
                    cells = ['"']
                yield first, cells
                first = reader.line_num + 1

        yield lines


def _names(cells: list[str]) -> list[str]:
    return [column_name(cell[:_LONGEST_NAME]) for cell in cells[:_MOST_COLUMNS]]


def _rows(path: Path, lines: Lines, header: list[str]) -> Iterator[Row]:
    for count, (number, cells) in enumerate(lines):
        if count > MAX_ROWS:
            raise UserError(f"{path}: more rows than the limit of {MAX_ROWS:,}; split the table")
        if cells == ['"']:
            raise UserError(f"{path}:{number}: a quotation mark opens here and takes in later rows; close or remove it")
        cells = [cell.strip().strip("\u200b\ufeff") for cell in cells]
        if any(cells[len(header) :]):
            raise UserError(f"{path}:{number}: more cells than the header has; quote cells that hold the separator")
        is_comment = not any(cells[1:]) and "".join(cells).startswith("#")
        repeats_header = _names(cells[:1]) == header[:1] and _names(cells) == header  # as joined files do
        if any(cells) and not is_comment and not repeats_header:
            yield Row(f"{path}:{number}", dict(zip_longest(header, cells[: len(header)], fillvalue="")))


def find_table(path: Path, is_header: Callable[[list[str]], bool], text: str | None = None) -> list[Row] | None:
    """The rows below the first line whose column names pass `is_header`; None without such a line."""
    is_workbook = path.suffix.lower() in WORKBOOK_SUFFIXES
    if text is None and not is_workbook:
        text = read_noting_encoding(path, [])
    tables = []
    for reading in _workbook_sheets(path) if is_workbook else _text_readings(text or ""):
        lines = iter(reading())
        for number, cells in islice(lines, _HEADER_WITHIN):
            if is_header(header := _names(cells)):
                if twice := next((name for name, count in Counter(header).items() if name and count > 1), None):
                    raise UserError(f"{path}:{number}: two columns mean '{twice}'; rename one")
                tables.append(list(_rows(path, lines, header)))
                break
        if tables and not is_workbook:
            break
    if len(filled := [rows for rows in tables if rows]) > 1:
        raise UserError(f"{path}: {len(filled)} sheets have these columns; put all the rows on one sheet")
    return (filled or tables)[0] if tables else None


def renamed(rows: Iterable[Row], names: Mapping[str, str]) -> list[Row]:
    return [Row(row.where, {names.get(column, column): cell for column, cell in row.cells.items()}) for row in rows]


def find_rows(path: Path, required: Iterable[str], aliases: Mapping[str, str] | None = None) -> list[Row] | None:
    """The table of a download, by its required columns ('a|b' takes either), with each alias under its meaning."""
    needs, meanings = [set(need.split("|")) for need in required], aliases or {}
    rows = find_table(path, lambda names: all(need & {meanings.get(n, n) for n in names} for need in needs))
    return rows and renamed(rows, {alias: name for alias, name in meanings.items() if name not in rows[0].cells})


def read_sheet(path: Path, required: Iterable[str], aliases: Mapping[str, str] | None = None) -> list[Row]:
    required = list(required)
    if (rows := find_rows(path, required, aliases)) is None:
        columns = "; ".join(need.replace("|", " or ") for need in required)
        raise UserError(f"{path}: found no header row; it needs the columns: {columns}")
    return rows
