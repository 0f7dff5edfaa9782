"""What a scene's hands and props do, read from the scene itself, with all of the user's edits."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.errors import HandfulError
from ...engine.scene.performer import EASY_REACH, Performer
from .. import names
from ..export.contents import armature_of, chosen_frames, handiwork, with_belongings
from ..scene.geometry import read_meshes
from ..scene.performer import remembered_performer
from ..scene.prop import is_shown, selected_objects
from ..scene.rendered import as_rendered
from ..scene.survey import gap, has_geometry
from ..scene.units import metres_per_unit
from ..takes import history, store
from .camera import FRONT_VIEWS, JUDGED_FRAMES, PROP_RAYS, View, front_view, sight
from .shot import FINGER_RADIUS

READ_FRAMES = 48
POINTS = 400  # of each object
NEAR_PROP = 0.25  # metres: as much of a character is in the picture


@dataclass(frozen=True, eq=False)
class Footage:
    """Lengths are in metres."""

    actors: set[bpy.types.Object]  # props, skins and characters
    points: Array  # (N, 3): what the camera must take in
    rest: Array  # (N, 3) of the props, at the first frame
    performer: Performer
    table_height: float | None  # None in mid-air
    view: View


def read_footage(context: bpy.types.Context) -> Footage:
    """It leaves the playhead at the first frame. With no take, the selection is the prop."""
    scene, takes = context.scene, history.in_shot(store.load(context.scene))
    objects = with_belongings(context, [*handiwork(context), *([] if takes else selected_objects(context))])
    hands = [obj for obj in objects if names.role(obj) == "skin"]
    props = [obj for obj in objects if has_geometry(obj) and obj not in hands]
    bodies = [obj for obj in context.view_layer.objects if armature_of(obj) and obj not in objects and is_shown(obj)]
    frames = _some(np.array(chosen_frames(scene, objects, "CLIPS")), READ_FRAMES).tolist()
    performer = next(filter(None, map(remembered_performer, takes)), None)

    rows = []
    with as_rendered(context, [*props, *hands, *bodies]):  # once, and not at each frame
        for frame in frames:
            scene.frame_set(frame)
            rows.append([_points(context, props), _points(context, hands), _points(context, bodies, 10 * POINTS)])
    if not all(len(prop) + len(skin) for prop, skin, _ in rows):
        raise HandfulError("There is nothing to look at yet, so generate a clip or select a mesh.")
    rest = rows[0][0] if len(rows[0][0]) else rows[0][1]
    lowest = float(np.concatenate(rows[0][:2])[:, 2].min())
    performer = performer or Performer(np.array([rest[:, 0].mean(), rest[:, 1].max() + EASY_REACH, lowest]))
    rows = [[prop, np.r_[skin, _near(body, prop, NEAR_PROP * performer.size)]] for prop, skin, body in rows]
    points = np.concatenate([part for row in rows for part in row])
    if not np.isfinite(points).all():
        raise HandfulError("A hand or a prop has a position that is not a number, so mend or hide it.")
    heights = [take.table_height for take in takes if take.table_height is not None] if takes else [lowest]
    view = _view(scene, performer, frames, rows)
    scene.frame_set(frames[0])
    return Footage({*props, *hands, *bodies}, points, rest, performer, min(heights, default=None), view)


def _some(values: Array, count: int) -> Array:
    """Evenly spaced, with both ends."""
    return values[np.linspace(0, len(values) - 1, min(count, len(values))).astype(int)]


def _points(context: bpy.types.Context, objects: list[bpy.types.Object], count: int = POINTS) -> Array:
    """(N, 3): some vertices of each object, with its outermost."""
    clouds = [mesh.vertices for mesh in read_meshes(context, objects).values()]
    some = [np.r_[_some(cloud, count), cloud[cloud.argmin(axis=0)], cloud[cloud.argmax(axis=0)]] for cloud in clouds]
    return np.concatenate([np.empty((0, 3)), *some])


def _near(points: Array, prop: Array, reach: float) -> Array:
    if len(prop) == 0:
        return points[:0]
    return points[gap(np.array([prop.min(axis=0), prop.max(axis=0)]), np.array([points, points])) <= reach]


def _view(scene: bpy.types.Scene, performer: Performer, frames: list[int], rows: list[list[Array]]) -> View:
    unit, directions = metres_per_unit(scene), [view.turned(performer.heading) for view in FRONT_VIEWS]
    seen = []
    for row in _some(np.arange(len(frames)), JUDGED_FRAMES):
        scene.frame_set(frames[row])
        prop, skin = (_some(points, PROP_RAYS) / unit for points in rows[row])
        seen.append(sight(scene, skin, prop, directions, FINGER_RADIUS * performer.size / unit))
    middles = np.array([np.concatenate(row).mean(axis=0) for row in rows])
    return front_view(performer.heading, middles, np.mean(seen, axis=0))
