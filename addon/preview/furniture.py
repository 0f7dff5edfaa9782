"""Where a preview's table and floor go, given what the scene already has. Lengths are in metres."""

from __future__ import annotations

import bpy
import igl
import numpy as np

from ...engine.arrays import Array
from .. import names
from ..scene.geometry import read_meshes
from ..scene.prop import is_shown
from ..scene.survey import CORNERS, Survey, has_geometry
from ..scene.units import metres_per_unit
from .footage import Footage

# For a performer of ordinary size.
HEIGHT, THICKNESS, LEG = 0.75, 0.035, 0.05
MARGIN = 0.45  # of the table, round the motion
BELLY = 0.17  # from the middle of the performer to the table's edge
TOUCH = 0.005  # a prop rests on what is this near
FLOOR_RADIUS = 25.0  # enough to fill the picture
CLEARANCE = 1e-4  # or the prop's base and the table would flicker

SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])

Quads = tuple[Array, Array]  # (V, 3) vertices and (F, 4) faces


def furniture(context: bpy.types.Context, footage: Footage) -> dict[str, Quads]:
    """A floor below everything, and a table unless the prop floats or stands on something.

    The scene must be at the first frame.
    """
    survey, unit, size = Survey(context), metres_per_unit(context.scene), footage.performer.size
    shown = [obj for obj in survey.objects if has_geometry(obj) and is_shown(obj) and not names.role(obj)]
    top = footage.points[:, 2].min() if footage.table_height is None else footage.table_height
    lowest = unit * survey.box(shown)[0, 2] if shown else top
    ground = (lowest if lowest < top - HEIGHT * size / 2 else top - HEIGHT * size) - CLEARANCE * size
    radius = FLOOR_RADIUS * max(size, np.ptp(footage.points, axis=0).max())
    square = radius * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    pieces = {"Floor": (square + np.r_[footage.points.mean(axis=0)[:2], ground], np.array([[0, 1, 2, 3]]))}
    foot = np.r_[footage.rest.mean(axis=0)[:2], top]
    near = np.flatnonzero(unit * survey.gaps(np.array([foot, foot]) / unit) <= TOUCH * size)
    scenery = [obj for obj in {survey.objects[row] for row in near} & set(shown) if obj not in footage.actors]
    if footage.table_height is not None and not _touches(context, scenery, foot, TOUCH * size):
        pieces["Table"] = _table(footage, top - CLEARANCE * size, ground)
    return pieces


def _touches(context: bpy.types.Context, objects: list[bpy.types.Object], point: Array, reach: float) -> bool:
    meshes = read_meshes(context, objects).values()
    return any(igl.point_mesh_squared_distance(point[None], m.vertices, m.faces)[0][0] <= reach**2 for m in meshes)


def _table(footage: Footage, top: float, ground: float) -> Quads:
    """Square to the performer, and short of their body unless the prop stands there."""
    performer, size = footage.performer, footage.performer.size
    origin = np.r_[performer.position[:2], 0]
    points, rest = ((cloud - origin) @ performer.rotation for cloud in (footage.points, footage.rest))
    left, front, _ = points.min(axis=0) - MARGIN * size
    right, back = points[:, 0].max() + MARGIN * size, max(-BELLY * size, rest[:, 1].max())
    under, leg = top - THICKNESS * size, LEG * size
    boxes = [([left, front, under], [right, back, top])]
    for x in (left + leg, right - 2 * leg):
        boxes += [([x, y, ground], [x + leg, y + leg, under]) for y in (front + leg, back - 2 * leg)]
    vertices = np.concatenate([np.where(CORNERS, high, low) for low, high in boxes])
    return vertices @ performer.rotation.T + origin, np.concatenate([SIDES + 8 * box for box in range(len(boxes))])
