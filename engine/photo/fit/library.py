"""The bundled templates, which `tools/build_templates.py` draws from the procedural props."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ...arrays import Array, unit
from ...scene.mesh import Mesh

FILE = Path(__file__).parents[3] / "assets" / "templates" / "templates.npz"
POINTS = 448
BYTE, STEPS = 127, 400  # quantisation steps to half of a template's side, for its points and its vertices
THICKNESS_UNIT = 0.0005  # metres to a stored step of wall thickness


@dataclass(frozen=True, eq=False)
class TemplateLibrary:
    """All templates, in metres. Each is in its own space, centred on its bounding box."""

    families: Array  # (T,) names
    points: Array  # (3, T, POINTS) of the outer surface; any first few are spread evenly
    normals: Array  # (3, T, POINTS)
    thicknesses: Array  # (T, POINTS) of the wall under each point
    areas: Array  # (T,)
    tied: Array  # (T, 3) the difference of two axes that stretch together, as those across a round thing do
    upright: Array  # (T,) whether it is mostly held with +Z up
    vertices: list[Array]
    faces: list[Array]

    def mesh(self, number: int) -> Mesh:
        """Return one template as a mesh of closed parts, which may overlap."""
        return Mesh(str(self.families[number]), self.vertices[number], self.faces[number])


@cache
def library() -> TemplateLibrary:
    with np.load(FILE) as file:
        halves = file["halves"]
        vertices, faces = (
            np.split(file[name].T.cumsum(axis=0, dtype=np.int64), file[f"{name}_ends"][:-1])
            for name in ("vertices", "faces")
        )
        return TemplateLibrary(
            file["families"],
            (file["points"] * halves.T[..., None] / BYTE).astype(np.float32),
            np.moveaxis(unit(np.moveaxis(file["normals"].astype(np.float32), 0, -1)), -1, 0).copy(),
            (file["thicknesses"] * THICKNESS_UNIT).astype(np.float32),
            file["areas"],
            file["tied"],
            file["upright"],
            [each * half / STEPS for each, half in zip(vertices, halves)],
            faces,
        )
