"""Tables as spreadsheets save them, and tables that are safe to open in one."""

from __future__ import annotations

import codecs
import csv
import io
import locale
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...engine.errors import HandfulError
from ...engine.files import reading, replacing

MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
CODE_PAGE = locale.getencoding() if os.name == "nt" else "cp1252"  # in which Excel saves plain CSV
DELIMITERS = ",;\t|"
HEADERS = ({"mesh", "prompt"}, {"photo"})  # a header has all of one of these
WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
LONGEST_PREAMBLE = 50  # lines of titles above the header
MOST_MEGABYTES = 50
# Also after a separator, since a spreadsheet that is set to another one starts a new cell there.
FORMULA = re.compile(r'(^|[,;])(?=[\s"]*[=+\-@])')


@dataclass(frozen=True)
class Row:
    line: int  # as a spreadsheet numbers it
    cells: dict[str, str]  # those that are filled, by column
    fault: str = ""


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    rows: list[Row]
    delimiter: str


def column_name(text: str) -> str:
    """Return a heading's plain form: hand_size for both `Hand Size` and `--hand-size`."""
    return "_".join(re.findall(r"[^\W_]+", text.casefold()))


def read_sheet(path: Path, encoding: str | None = None) -> Sheet:
    lines = io.StringIO(_text(path, encoding), newline=None).readlines()
    if max(map(len, lines), default=0) > csv.field_size_limit():
        raise HandfulError(f"{path.name} is not a table: one of its lines is far too long.")
    start, delimiter, columns = _header(path, lines)
    rows = [row for row in _rows(lines, start + 1, columns, delimiter) if row.cells or row.fault]
    if not rows:
        raise HandfulError(f"{path.name} has no rows under its header.")
    return Sheet([column for column in columns if column], rows, delimiter)


def write_sheet(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(columns)
        writer.writerows([_safe(value, delimiter) for value in row] for row in rows)


def _safe(value: object, delimiter: str) -> object:
    if isinstance(value, str):
        return FORMULA.sub(r"\1'", re.sub(r"[\x00-\x1f]+", " ", value))
    # Where cells are parted by semicolons, 1.5 is the first of May.
    return str(value).replace(".", ",") if isinstance(value, float) and delimiter == ";" else value


def _text(path: Path, encoding: str | None) -> str:
    if path.suffix.lower() in WORKBOOKS:
        raise HandfulError(f"{path.name} is a workbook, so save it as CSV and pass that.")
    with reading(path, "a table"):
        if path.stat().st_size > MOST_MEGABYTES * 1e6:
            raise HandfulError(f"{path.name} is over {MOST_MEGABYTES} MB, so part it into several batches.")
        data = path.read_bytes()
    # Not charset_normalizer, which guesses from a few accents, and takes some short tables in UTF-8 for cp1252.
    marked = [name for mark, name in MARKS.items() if data.startswith(mark)]
    for name in [encoding] if encoding else marked or ["utf-8", CODE_PAGE]:
        with suppress(LookupError, UnicodeError):
            return data.decode(name).lstrip("\N{BYTE ORDER MARK}")
    raise HandfulError(f"{path.name} cannot be read as {name}, so save it as CSV UTF-8 or give its --encoding.")


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """Return the header's line number, its delimiter and its columns. A title or `sep=;` may be above it."""
    for start, line in enumerate(lines[:LONGEST_PREAMBLE]):
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            columns = [column_name(cell) for cell in _cells(line, delimiter)]
            if any(needed <= set(columns) for needed in HEADERS):
                return start, delimiter, columns
    raise HandfulError(f"{path.name} needs a header row that names the columns mesh and prompt, or photo.")


def _rows(lines: list[str], start: int, columns: list[str], delimiter: str) -> Iterator[Row]:
    """Yield the rows. A quoted cell may span lines, but a stray quote must not swallow the rows below it."""
    line = start
    while start < len(lines):
        rest = (lines[number] for number in range(start, len(lines)))
        reader, line = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True), line + 1
        try:
            cells, start = next(reader), start + reader.line_num
        except csv.Error:
            cells, start = _cells(lines[start], delimiter), start + 1
            if lines[start - 1].count('"') % 2:
                yield Row(line, {}, "It opens a quote that is never closed.")
                continue
        yield _row(line, columns, [cell.strip() for cell in cells], delimiter)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _row(line: int, columns: list[str], cells: list[str], delimiter: str) -> Row:
    filled = [(column, cell) for column, cell in zip(columns, cells) if column and cell]
    named = dict(filled)
    if filled and all(column_name(cell) == column for column, cell in filled):
        return Row(line, {})  # the header again, where two tables were joined
    if any(cells[max(number for number, column in enumerate(columns) if column) + 1 :]):
        return Row(line, named, f"It has more cells than the header, so put text with {delimiter!r} in double quotes.")
    if twice := [column for column, cell in filled if named[column] != cell]:
        return Row(line, named, f"It has two columns named {twice[0]}, which disagree.")
    return Row(line, named)
