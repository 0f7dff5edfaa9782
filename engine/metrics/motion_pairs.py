"""The meshes and prompts to evaluate, and the CSV files that list them."""

from __future__ import annotations

import csv
import math
from dataclasses import dataclass, replace
from pathlib import Path

from scipy.spatial.transform import Rotation

from ..errors import HandfulError
from ..files import PathLike, reading
from ..formats import Convention
from ..io.mesh_file import Selection, read_objects, select
from ..scene.mesh import Mesh

DELIMITERS = ",;\t"


@dataclass(frozen=True)
class Pair:
    mesh: Path
    prompt: str
    yaw: float = 0.0  # degrees about Z, anticlockwise from above
    name: str | None = None  # the prop's. It also chooses the file's object of that name, if there is one


def load_pair(pair: Pair, convention: Convention) -> Selection:
    """Return the pair's prop and the objects around it, all turned by its yaw about the middle of the prop."""
    objects = read_objects(pair.mesh, convention)
    names = [name for item in objects for name in (item.mesh.name, *item.parents)]
    chosen = select(objects, pair.prompt, [name for name in names if name.casefold() == (pair.name or "").casefold()])
    vertices = chosen.subject.whole.vertices
    middle = (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    turn = Rotation.from_euler("z", pair.yaw, degrees=True).as_matrix()

    def turned(meshes: tuple[Mesh, ...]) -> tuple[Mesh, ...]:
        if not pair.yaw:
            return meshes
        return tuple(replace(mesh, vertices=(mesh.vertices - middle) @ turn.T + middle) for mesh in meshes)

    subject = replace(chosen.subject, name=pair.name or chosen.subject.name, pieces=turned(chosen.subject.pieces))
    return replace(chosen, subject=subject, others=turned(chosen.others))


def read_pairs(path: PathLike) -> list[Pair]:
    """Read a CSV file with the columns mesh and prompt, and perhaps yaw and name. Other columns are ignored."""
    path = Path(path)
    with reading(path, "a CSV file in UTF-8"), path.open(encoding="utf-8-sig", newline="") as file:
        lines = list(file)
        start, delimiter, columns = _header(path, lines)
        reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
        rows = [(start + 1 + reader.line_num, [cell.strip() for cell in row]) for row in reader]
    pairs = [_pair(path, line, columns, cells) for line, cells in rows if any(cells)]
    if not pairs:
        raise HandfulError(f"{path.name} has no rows under its header.")
    return pairs


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """Return the header's line index, its delimiter and its columns. A title may stand above it."""
    for start, line in enumerate(lines):
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            columns = [cell.strip().casefold() for cell in cells]
            if {"mesh", "prompt"} <= set(columns):
                return start, delimiter, columns
    raise HandfulError(f"{path.name} needs a header row that names the columns mesh and prompt.")


def _pair(path: Path, line: int, columns: list[str], cells: list[str]) -> Pair:
    place, row = f"Line {line} of {path.name}", dict(zip(columns, cells))
    if any(cells[len(columns) :]):
        raise HandfulError(f"{place} has more cells than the header, so put its prompt in double quotes.")
    for column in ("mesh", "prompt"):
        if not row.get(column):
            raise HandfulError(f"{place} has no {column}.")
    mesh = path.parent / row["mesh"].replace("\\", "/")
    return Pair(mesh, row["prompt"], _degrees(row.get("yaw") or "0", place), row.get("name") or None)


def _degrees(text: str, place: str) -> float:
    try:
        degrees = float(text.removesuffix("°").replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        degrees = math.nan
    if not math.isfinite(degrees):
        raise HandfulError(f"{place} has the yaw {text!r}, which is not a number of degrees.")
    return degrees
