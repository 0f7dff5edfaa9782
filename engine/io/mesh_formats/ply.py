"""PLY files. plyfile reads binary ones, whose faces trimesh needs to be all alike; trimesh reads text, far faster."""

from __future__ import annotations

import codecs
import io
import re
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from plyfile import PlyData, PlyElementParseError
from trimesh.exchange.ply import load_ply

from ...arrays import Array
from ...errors import HandfulError
from ...maths.polygons import triangulate
from .objects import FileObject, joined_object

REMARK = re.compile(rb"\n(?:comment|obj_info)\b[^\n]*")  # may be in any encoding, which neither library allows for
CORNER_LISTS = ("vertex_indices", "vertex_index")
Tables = dict[str, dict[str, Any]]  # each element's columns


def read_ply(path: Path) -> list[FileObject]:
    """Return the file's one object, under the file's name."""
    header, end, body = path.read_bytes().removeprefix(codecs.BOM_UTF8).partition(b"end_header")
    header = REMARK.sub(b"", header) + end
    if end and not re.search(rb"element\s+face\s+0*[1-9]", header):
        held = "triangle strips" if b"element tristrips" in header else "points"
        raise HandfulError(f"{path.name} holds {held} but no faces, so export it again as a mesh of faces.")
    tables = _text_tables(header, body) if b"ascii" in header.split()[:3] else _binary_tables(header, body)
    vertices = np.column_stack([tables["vertex"][axis] for axis in "xyz"]).astype(float)
    (polygons,) = (column for name, column in tables["face"].items() if name in CORNER_LISTS)
    faces = np.concatenate([triangulate(vertices, alike) for alike in _by_corner_count(polygons)])
    return [joined_object(path.stem, [(vertices, faces)])]


def _text_tables(header: bytes, body: bytes) -> Tables:
    """trimesh trips over blank lines, and over texture coordinates on mixed faces unless they go by another name."""
    contents = header.replace(b"texcoord", b"unused") + re.sub(rb"\n\s*\n", b"\n", body)
    elements = load_ply(io.BytesIO(contents), skip_materials=True, fix_texture=False)["metadata"]["_ply_raw"]
    tables = {name: element["data"] for name, element in elements.items() if element["length"]}
    if any(len(column) < elements[name]["length"] for name, table in tables.items() for column in table.values()):
        raise EOFError("there are fewer rows than the header says")
    return tables


def _binary_tables(header: bytes, body: bytes) -> Tables:
    with TemporaryFile() as file:  # plyfile is fast only on a file that it can map
        file.writelines([header, body])
        return {
            element.name: {column.name: np.array(element[column.name]) for column in element.properties}
            for element in _elements(file)
        }


def _elements(file: IO[bytes]) -> PlyData:
    """plyfile reads row by row, a hundred times more slowly, unless it is told how many corners all faces have."""
    for corners in (3, 4):
        file.seek(0)
        lengths = {**dict.fromkeys(CORNER_LISTS, corners), "texcoord": 2 * corners}
        try:
            return PlyData.read(file, known_list_len={"face": lengths})
        except PlyElementParseError as error:
            if corners == 3 and "end-of-file" in error.message and "texcoord" not in error.element:
                raise  # too short even for triangles
    file.seek(0)
    return PlyData.read(file)


def _by_corner_count(polygons: Array) -> list[Array]:
    """Return (P, K) tables of the polygons that have K corners, from one such table or a column of lists."""
    if polygons.ndim == 2:
        return [polygons]
    counts = np.fromiter(map(len, polygons), int)
    return [np.stack(list(polygons[counts == count])) for count in np.unique(counts)]
