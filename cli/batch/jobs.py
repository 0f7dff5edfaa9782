"""What each row asks for, and where its files go."""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...engine.errors import HandfulError
from ...engine.formats import check_suffix
from .cells import COMMANDS, SUBJECTS, columns_of, command_line, command_of, parser_of, path_in
from .sheet import Row, Sheet

OUTPUTS = ("output", "preview")
LONGEST_NAME = 60  # letters of a mesh's name and its prompt in a file's name: a path on Windows ends at 260


@dataclass(frozen=True)
class RowJob:
    command: str
    arguments: tuple[str, ...]
    subject: Path  # the mesh or the photo
    inputs: tuple[Path, ...]
    outputs: tuple[Path, ...]
    settings: str  # a digest of the options that differ from their defaults, with paths as seen from the table


@dataclass(frozen=True)
class PlannedRow:
    """A row with its job, or with the reason why it has none. Rows that ask for the same share a job."""

    row: Row
    job: RowJob | None = None
    fault: str = ""


@dataclass(frozen=True)
class Layout:
    table: Path
    folder: Path  # for the results, and the outputs that no row names
    named_outputs: Path  # what a row's own output is relative to
    suffix: str

    @classmethod
    def of(cls, arguments: argparse.Namespace) -> Layout:
        table, suffix = (
            arguments.jobs.parent.resolve() / arguments.jobs.name,
            f".{arguments.format.lower().lstrip('.')}",
        )
        folder = arguments.output.resolve() if arguments.output else table.parent / f"{table.stem}-out"
        return cls(table, folder, folder if arguments.output else table.parent, suffix)

    @property
    def results(self) -> Path:
        return self.folder / f"{self.table.stem}-results.csv"


def plan(sheet: Sheet, layout: Layout) -> list[PlannedRow]:
    entries = [_entry(row, layout, sheet.delimiter == ";") for row in sheet.rows]
    read = [path for row in sheet.rows for path in _subjects(row, layout.table.parent)]
    read += [path for entry in entries if entry.job for path in entry.job.inputs]
    return list(_kept_apart(entries, {layout.table, layout.results, *read}))


def seen_from(folder: Path, path: Path) -> str:
    """Return a name that stays the same when a folder is moved with all that is in it."""
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def _subjects(row: Row, folder: Path) -> Iterator[Path]:
    """Yield a row's mesh or photo, which must not be written over even if the row is bad."""
    for column in SUBJECTS.keys() & row.cells.keys():
        with suppress(HandfulError):
            yield path_in(row.cells[column], folder)


def _entry(row: Row, layout: Layout, decimal_comma: bool) -> PlannedRow:
    try:
        return (
            PlannedRow(row, fault=row.fault) if row.fault else PlannedRow(row, _job(row.cells, layout, decimal_comma))
        )
    except HandfulError as error:
        return PlannedRow(row, fault=str(error))


def _job(cells: dict[str, str], layout: Layout, decimal_comma: bool) -> RowJob:
    command = command_of(cells)
    asked = {column: cell for column, cell in cells.items() if column not in OUTPUTS}
    arguments = command_line(command, asked, layout.table.parent, decimal_comma)
    options = parser_of(command).parse_args(arguments)
    changed = {
        action.dest: value
        for action in columns_of(command).values()
        if (value := getattr(options, action.dest)) != action.default
    }
    described = json.dumps(changed, sort_keys=True, default=lambda path: seen_from(layout.table.parent, Path(path)))
    settings = hashlib.sha256(described.encode()).hexdigest()
    subject = next(changed[column] for column in SUBJECTS if column in changed)
    inputs = tuple(value for value in changed.values() if isinstance(value, Path))

    words = "-".join(re.findall(r"[^\W_]+", f"{subject.stem} {cells.get('prompt', '')}".lower()))
    name = f"{words.encode()[:LONGEST_NAME].decode(errors='ignore').strip('-')}-{options.seed}-{settings[:8]}"
    outputs = _outputs(cells, layout, name)
    check_suffix(outputs["output"], COMMANDS[command].OUTPUT_FORMATS, "write")
    named = [f"--{column}={path}" for column, path in outputs.items()]
    return RowJob(command, (*named, *arguments), subject, inputs, tuple(outputs.values()), settings)


def _outputs(cells: dict[str, str], layout: Layout, name: str) -> dict[str, Path]:
    """Return the outputs by column. A cell may give a whole name, a name without a suffix, or a suffix alone."""
    outputs = {}
    for column, cell in ({"output": layout.suffix} | cells).items():
        if column in OUTPUTS and re.fullmatch(r"\*?\.\w+", cell):
            outputs[column] = path_in(f"{name}{cell.lstrip('*').lower()}", layout.folder)
        elif column in OUTPUTS:
            path = path_in(cell, layout.named_outputs)
            outputs[column] = path if path.suffix else Path(f"{path}{layout.suffix if column == 'output' else '.png'}")
    return outputs


def _place(path: Path) -> str:
    """Return one key for all names of a file, also where the file system ignores case and how accents are composed."""
    return unicodedata.normalize("NFC", os.path.realpath(path)).casefold()


def _kept_apart(entries: list[PlannedRow], inputs: Iterable[Path]) -> Iterator[PlannedRow]:
    """Yield the rows, with a fault for each that would write over an input or an earlier row's output."""
    read = set(map(_place, inputs))
    writers: dict[str, PlannedRow] = {}
    for entry in entries:
        places = {_place(path): path for path in entry.job.outputs} if entry.job else {}
        rivals = [place for place in places if place in writers and not _same(writers[place], entry)]
        if taken := [path for place, path in places.items() if place in read]:
            yield PlannedRow(
                entry.row, fault=f"{taken[0].name} is an input of this batch, so give the output another name."
            )
        elif rivals:
            fault = f"Line {writers[rivals[0]].row.line} writes {places[rivals[0]].name} too, so give it another name."
            yield PlannedRow(entry.row, fault=fault)
        else:
            first = [writers.setdefault(place, entry) for place in places]
            yield replace(entry, job=first[0].job) if first else entry


def _same(first: PlannedRow, second: PlannedRow) -> bool:
    jobs = [(entry.job.settings, entry.job.outputs) for entry in (first, second) if entry.job]
    return jobs[0] == jobs[1]
