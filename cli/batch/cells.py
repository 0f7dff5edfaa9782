"""From a row's cells to a command line. The commands' own parsers say which columns there are, and of what kind."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NoReturn

from ...engine.errors import HandfulError
from .. import animate, reconstruct
from ..people import PLACE, AppendPerson
from .sheet import column_name

COMMANDS = {"animate": animate, "reconstruct": reconstruct}
SUBJECTS = {"mesh": "animate", "photo": "reconstruct"}  # the column that says which command a row is for
# A spreadsheet saves a tick box in its own language.
YES = {"true", "yes", "y", "1", "x", "on", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
NO = {"false", "no", "n", "0", "off", "falsch", "faux", "falso", "onwaar"}
REPEATS = "|"  # between the values of an option that can be repeated
THOUSANDS = r"[+-]?[1-9]\d{0,2}"  # what may stand before a thousands separator


class RowParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = re.sub(r"(?:argument )?(?:-\w/)?--([\w-]+)", lambda found: column_name(found[1]), message)
        if found := re.fullmatch(r"(\w+): invalid (\w+) value: (.*)", message):
            whole = found[2] in ("int", "frame_number")
            message = f"{found[1]} must be a {'whole ' * whole}number, not {found[3]}"
        raise HandfulError(f"Column {message}.")


@cache
def parser_of(command: str) -> RowParser:
    parser = RowParser(add_help=False, allow_abbrev=False)
    COMMANDS[command].add_arguments(parser)
    return parser


@cache
def columns_of(command: str) -> dict[str, argparse.Action]:
    actions = parser_of(command)._actions
    return {column_name(max(action.option_strings, key=len, default=action.dest)): action for action in actions}


def known_columns() -> set[str]:
    return {column for command in COMMANDS for column in columns_of(command)}


def command_of(cells: Mapping[str, str]) -> str:
    subjects = [column for column in SUBJECTS if column in cells]
    if len(subjects) != 1:
        raise HandfulError("It has both a mesh and a photo." if subjects else "It has neither a mesh nor a photo.")
    command = SUBJECTS[subjects[0]]
    if stray := sorted(known_columns().intersection(cells).difference(columns_of(command))):
        raise HandfulError(f"Column {stray[0]} does not apply to a {subjects[0]}, so leave it empty.")
    return command


def path_in(cell: str, folder: Path) -> Path:
    """Explorer's Copy as Path adds quotes, and a table from Windows has backslashes."""
    if "\0" in cell or os.fsdecode(cell.encode(sys.getfilesystemencoding(), "replace")) != cell:
        raise HandfulError(f"{cell!r} cannot be a file's name on this system.")
    name = cell.strip('"').replace("\\", "/")
    return Path.home() / name[2:] if name.startswith("~/") else folder / name


def command_line(command: str, cells: Mapping[str, str], folder: Path, decimal_comma: bool) -> list[str]:
    """Return the arguments after the command's name. No cell's text can become an option."""
    options: list[str] = []
    positionals = ["--"]
    for column, action in columns_of(command).items():
        if action.option_strings:
            options += _option(action, column, cells[column], folder, decimal_comma) if column in cells else []
        elif column in cells:
            positionals.append(_value(action, column, cells[column], folder, decimal_comma))
        else:
            raise HandfulError(f"It has no {column}.")
    return options + positionals


def plain_number(text: str, decimal_comma: bool) -> str:
    """Return a number as Python writes it, or else the text. 1.000 stays, so that it is not read as a whole number."""
    number = re.sub(r"[\s'\N{RIGHT SINGLE QUOTATION MARK}](?=\d{3}(?!\d))", "", text.lstrip("'"))
    number = number.replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(THOUSANDS + r",\d{3}", number) and not decimal_comma:
        raise ValueError(f"{text!r} could be {number.replace(',', '')} or {number.replace(',', '.')}")
    for group, point in (",.", ".,"):
        if re.fullmatch(THOUSANDS + rf"[{group}]\d{{3}}(([{group}]\d{{3}})+|([{group}]\d{{3}})*[{point}]\d+)", number):
            number = number.replace(group, "")
    number = number.replace(",", ".")
    if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", number):
        return text
    if "e" in number.lower():
        return f"{float(number):.15f}"  # never a whole number, since a spreadsheet has dropped a long seed's digits
    return number if re.fullmatch(THOUSANDS + r"\.000", number) else re.sub(r"(?<=\d)\.0*$", "", number)


def _option(action: argparse.Action, column: str, cell: str, folder: Path, decimal_comma: bool) -> Iterator[str]:
    flag = max(action.option_strings, key=len)
    if action.nargs == 0:
        if (word := re.sub(r"[.,]0+$", "", cell.casefold())) not in YES | NO:
            raise HandfulError(f"Column {column} must be yes or no, not {cell!r}.")
        yield from [flag] if word in YES else []
        return
    for part in cell.split(REPEATS) if isinstance(action.default, list) else [cell]:
        if action.nargs in (None, "?"):
            yield f"{flag}={_value(action, column, part.strip(), folder, decimal_comma)}"
            continue
        if isinstance(action, AppendPerson):
            yield from [flag, *_person(column, part, decimal_comma)]
            continue
        values = [_value(action, column, text, folder, decimal_comma) for text in _listed(part, action.nargs)]
        if any(re.match(r"-[^\d.]", value) for value in values):
            raise HandfulError(f"Column {column} must hold numbers, not {cell!r}.")
        if isinstance(action.nargs, int) and len(values) != action.nargs:
            raise HandfulError(f"Column {column} must hold {action.nargs} numbers parted by spaces, not {cell!r}.")
        yield from [flag, *values]


def _person(column: str, cell: str, decimal_comma: bool) -> list[str]:
    """Return a name, which may have spaces, and the numbers that follow it."""
    words = _listed(cell, len(PLACE) + 1)
    name, place = " ".join(words[: -len(PLACE)]), [_number(column, w, decimal_comma) for w in words[-len(PLACE) :]]
    if not name or name.startswith("-") or any(re.match(r"-[^\d.]", value) for value in place):
        raise HandfulError(f"Column {column} must hold a name and {len(PLACE)} numbers, not {cell!r}.")
    return [name, *place]


def _listed(cell: str, wanted: int | str | None) -> list[str]:
    """Commas part the numbers unless something else does, or there is one and it may be a decimal comma."""
    values = [value for value in re.split(r",?[\s;]+", cell.strip("()[] ")) if value]
    if len(values) == 1 and (isinstance(wanted, int) or cell.count(",") > 1 or "." in cell):
        return values[0].split(",")
    return values


def _value(action: argparse.Action, column: str, cell: str, folder: Path, decimal_comma: bool) -> str:
    if action.type is Path:
        return str(path_in(cell, folder))
    if action.choices:
        return next((str(choice) for choice in action.choices if str(choice).casefold() == cell.casefold()), cell)
    if action.type in (None, str):
        return " ".join(cell.split()) if column == "prompt" else cell
    return _number(column, cell, decimal_comma)


def _number(column: str, cell: str, decimal_comma: bool) -> str:
    try:
        return plain_number(cell, decimal_comma)
    except ValueError as error:
        raise HandfulError(f"Column {column}: {error}, so write it as one of those.") from error
