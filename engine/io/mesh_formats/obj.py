"""Wavefront OBJ files, read by trimesh."""

from __future__ import annotations

import io
import re
from collections import defaultdict
from pathlib import Path

from trimesh.exchange.obj import load_obj
from trimesh.util import decode_text

from ...errors import HandfulError
from ...maths.polygons import triangulate
from .objects import FileObject, Surface, joined_object

# A run of lines that can be passed on together, which keeps a scan quick, or else any one line.
LINES = re.compile(
    r"(?P<vertices>(?:v .*\n)++)"
    r"|(?P<triangles>(?:f(?: [1-9][0-9/]*+){3} ?\n)++)"
    r"|(?P<quads>(?:f(?: [1-9][0-9/]*+){4} ?\n)++)"
    r"|(?:v[nt] .*\n)++|.*\n"
)
CONTINUED = re.compile(r"^[ \t]*[vf][ \t](?:.*\\\n)+", re.MULTILINE)  # a vertex or a face that runs over its line
CORNERS = {"triangles": 3, "quads": 4}
Group = tuple[str, int]  # the faces of one object that have one number of corners


def read_obj(path: Path) -> list[FileObject]:
    """Return an object for each name in the file. Faces that come before any name take the file's."""
    text = decode_text(path.read_bytes()).removeprefix("\ufeff")
    text = text.replace("\r\n", "\n").replace("\r", "\n") + "\n"
    if "\\\n" in text:  # a comment or a path may end in a backslash too
        text = CONTINUED.sub(lambda lines: lines[0].replace("\\\n", " "), text)
    restated, groups = _restated(text, path.stem)
    if not groups:
        if "\nsurf " in text:
            raise HandfulError(f"{path.name} holds NURBS surfaces but no faces, so export it again as polygons.")
        return []
    geometry = load_obj(io.BytesIO(restated.encode()), skip_materials=True, split_objects=True)["geometry"]
    surfaces: dict[str, list[Surface]] = defaultdict(list)
    for number, (name, corners) in enumerate(groups):
        vertices, polygons = (geometry[str(number)][key] for key in ("vertices", "faces"))
        if (vertices.shape[1], polygons.shape[1]) != (3, corners):
            raise ValueError("a line lacks some of its numbers")
        surfaces[name].append((vertices, triangulate(vertices, polygons)))
    return [joined_object(name, found) for name, found in surfaces.items()]


def _restated(text: str, first_name: str) -> tuple[str, list[Group]]:
    """Return the same surfaces in the form that trimesh reads right, with each group as a numbered object.

    trimesh leaves polygons whole only where all of an object's have as many corners, counts a negative index back from
    the end of the file instead of from its own line, and misses lines that have tabs or are indented. Some
    exporters write their locale's decimal comma.
    """
    name, count, vertices = first_name, 0, []
    groups: dict[Group, list[str]] = defaultdict(list)
    for lines in LINES.finditer(text):
        if lines.lastgroup in CORNERS:
            groups[name, CORNERS[lines.lastgroup]].append(re.sub(r"/\S*", "", lines[0]))
        elif lines.lastgroup == "vertices":
            vertices.append(re.sub("#.*", "", lines[0]))
            count += lines[0].count("\n")
        else:
            keyword, rest = [*lines[0].split(maxsplit=1), "", ""][:2]
            if keyword == "o":
                name = rest.strip() or first_name
            elif keyword == "v":
                vertices.append(f"v {' '.join(rest.split()[:3])}\n")
                count += 1
            elif keyword == "f" and len(corners := rest.partition("#")[0].split()) >= 3:
                groups[name, len(corners)].append(_absolute_face(corners, count))
    objects = (f"o {number}\n{''.join(faces)}" for number, faces in enumerate(groups.values()))
    return "".join([*vertices, *objects]).replace(",", "."), list(groups)


def _absolute_face(corners: list[str], vertex_count: int) -> str:
    indices = [int(corner.partition("/")[0]) for corner in corners]
    indices = [index + vertex_count + 1 if index < 0 else index for index in indices]
    if min(indices) < 1:
        raise IndexError("a face names a vertex before the first")
    return f"f {' '.join(map(str, indices))}\n"
