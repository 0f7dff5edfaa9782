"""Where a preview's table and floor go, given what the scene already has. Lengths are in metres."""

from __future__ import annotations

import bpy
import igl
import numpy as np

from ...engine.arrays import Array, length
from .. import names
from ..scene.geometry import read_meshes
from ..scene.prop import is_shown
from ..scene.survey import CORNERS, Survey, gap, has_geometry
from ..scene.units import metres_per_unit
from .footage import Footage

# For a performer of ordinary size.
HEIGHT, THICKNESS, LEG = 0.75, 0.035, 0.05
MARGIN = 0.45  # of the table, round the motion
BELLY = 0.17  # from the middle of the performer to the table's edge
ROOM, APRON = 0.02, 0.15  # from that edge to a character, whose skin counts down to so far below the top
TOUCH = 0.005  # a prop rests on what is this near
FOOTPRINT = 0.2  # the most that the base of one prop spans
TABLE_REACH = 1.5  # the table also carries what stands at its height this near to a prop
FLOOR_RADIUS = 25.0  # enough to fill the picture
CLEARANCE = 1e-4  # or the prop's base and the table would flicker

SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])

Quads = tuple[Array, Array]  # (V, 3) vertices and (F, 4) faces


def furniture(context: bpy.types.Context, footage: Footage, seamless: bool = False) -> dict[str, Quads]:
    """Return a floor below everything, and a table unless the props float or stand on something.

    A `seamless` floor is raised to take the table's place. The scene must be at the first frame.
    """
    survey, unit, size = Survey(context), metres_per_unit(context.scene), footage.performer.size
    shown = [obj for obj in survey.objects if has_geometry(obj) and is_shown(obj) and not names.role(obj)]
    scenery = {obj: unit * survey.box([obj]) for obj in shown if obj not in footage.actors}
    top = footage.points[:, 2].min() if footage.table_height is None else footage.table_height
    feet = footage.rest[footage.rest[:, 2] <= footage.rest[:, 2].min() + TOUCH * size]
    foot = np.r_[feet[length(feet - feet[0]) <= FOOTPRINT * size].mean(axis=0)[:2], top]
    near = [obj for obj, box in scenery.items() if gap(box, np.array([foot, foot])) <= TOUCH * size]
    is_supported = footage.table_height is not None and _touches(context, near, foot, TOUCH * size)

    lowest = min(unit * survey.box(shown)[0, 2] if shown else top, footage.points[:, 2].min())
    needs_table = footage.table_height is not None and not is_supported
    if needs_table and seamless and lowest >= top - TOUCH * size:
        needs_table, ground = False, top
    else:
        ground = lowest if is_supported or lowest < top - HEIGHT * size / 2 else top - HEIGHT * size
    ground -= CLEARANCE * size
    radius = FLOOR_RADIUS * max(size, np.ptp(footage.points, axis=0).max())
    square = radius * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    pieces = {"Floor": (square + np.r_[footage.points.mean(axis=0)[:2], ground], np.array([[0, 1, 2, 3]]))}
    if needs_table:
        standing = [box for box in scenery.values() if abs(box[0, 2] - top) <= TOUCH * size]
        corners = [np.where(CORNERS, high, low) for low, high in standing]
        load = [each for each in corners if length(each - foot).max() <= TABLE_REACH * size]
        pieces["Table"] = _table(footage, np.concatenate([footage.rest, *load]), top - CLEARANCE * size, ground)
    return pieces


def _touches(context: bpy.types.Context, objects: list[bpy.types.Object], point: Array, reach: float) -> bool:
    meshes = read_meshes(context, objects).values()
    return any(igl.point_mesh_squared_distance(point[None], m.vertices, m.faces)[0][0] <= reach**2 for m in meshes)


def _table(footage: Footage, load: Array, top: float, ground: float) -> Quads:
    """Return a table that is square to the performer. It is under the (N, 3) `load`, and else short of everyone."""
    performer, size = footage.performer, footage.performer.size
    origin = np.r_[performer.position[:2], 0]
    over = np.concatenate(footage.props) if footage.characters else footage.points
    points, load = ((cloud - origin) @ performer.rotation for cloud in (np.r_[over, load], load))
    # The edges, each measured outwards: left, front, right and back.
    edges, least = _outwards(points).max(axis=0) + MARGIN * size, _outwards(load).max(axis=0)
    edges[3] = max(-BELLY * size, least[3])
    for body in footage.characters:
        if not len(level := body[(top - APRON * size < body[:, 2]) & (body[:, 2] < top - TOUCH * size)]):
            continue
        short = _outwards((level - origin) @ performer.rotation).min(axis=0) - ROOM * size
        side = np.argmax(short - least)
        edges[side] = np.clip(short[side], least[side], edges[side])
    left, front, right, back = edges * [-1, -1, 1, 1]
    under, leg = top - THICKNESS * size, LEG * size
    boxes = [([left, front, under], [right, back, top])]
    for x in (left + leg, right - 2 * leg):
        boxes += [([x, y, ground], [x + leg, y + leg, under]) for y in (front + leg, back - 2 * leg)]
    vertices = np.concatenate([np.where(CORNERS, high, low) for low, high in boxes])
    return vertices @ performer.rotation.T + origin, np.concatenate([SIDES + 8 * box for box in range(len(boxes))])


def _outwards(points: Array) -> Array:
    """Return (..., 4): how far each point lies along -X, -Y, X and Y."""
    return np.concatenate([-points[..., :2], points[..., :2]], axis=-1)
