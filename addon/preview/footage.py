"""Where a scene's hands, props and characters go, read from the scene itself, with all of the user's edits."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np

from ...engine.arrays import Array, transform
from ...engine.errors import HandfulError
from ...engine.scene.obstacles import box_around
from ...engine.scene.performer import EASY_REACH, Performer
from ...engine.scene.stage import Stage
from .. import names
from ..export.contents import armature_of, chosen_frames, handiwork, with_belongings
from ..scene.geometry import read_meshes
from ..scene.performer import remembered_performer
from ..scene.prop import is_shown, selected_objects
from ..scene.rendered import as_rendered
from ..scene.survey import gap, has_geometry
from ..scene.units import metres_per_unit
from ..takes import history, store

READ_FRAMES = (48, 120)  # the fewest and the most, of a shot that has as many
READ_STEP = 8  # frames, in which a hand strays less than the picture's margin
POINTS, CHARACTER_POINTS = 400, 4000  # of each object
NEAR_PROP = 0.25  # metres: a character that comes this near to a prop is in the picture
KNEES, HIPS = 0.25, 0.5  # shares of a character's height
LEGS_MOVE = 0.15  # metres that its shins or its crown move in a step or a crouch

Clouds = dict[bpy.types.Object, Array]  # (N, 3) for each object


@dataclass(frozen=True, eq=False)
class Footage:
    """Points on what a camera must take in, at some of a shot's frames. Lengths are in metres."""

    actors: set[bpy.types.Object]  # props, skins and characters
    frames: list[int]  # scene frames
    props: list[Array]  # (N, 3) at each of the frames
    skins: list[Array]  # likewise, of the hands and of what is seen of the characters
    characters: list[Array]  # (N, 3) of the whole of each, at all of the frames
    performer: Performer
    table_height: float | None  # None in mid-air

    @cached_property
    def points(self) -> Array:
        """(N, 3) of all the frames."""
        return np.concatenate([*self.props, *self.skins])

    @property
    def rest(self) -> Array:
        """(N, 3) of the props at the first frame, or with no props, of the hands."""
        return self.props[0] if len(self.props[0]) else self.skins[0]


def scene_footage(context: bpy.types.Context) -> Footage:
    """Read all the takes in the shot. With no take, the selection is the prop."""
    scene, takes = context.scene, history.in_shot(store.load(context.scene))
    objects = with_belongings(context, [*handiwork(context), *([] if takes else selected_objects(context))])
    heights = [take.table_height for take in takes if take.table_height is not None]
    performer = next(filter(None, map(remembered_performer, takes)), None)
    stage = Stage(min(heights, default=None), mid_air=bool(takes) and not heights, performer=performer)
    return read_footage(context, objects, chosen_frames(scene, objects, "CLIPS"), stage)


def read_footage(context: bpy.types.Context, objects: list[bpy.types.Object], span: range, stage: Stage) -> Footage:
    """Read some props and hands, and the characters near them. This leaves the playhead at the first frame."""
    hands = [obj for obj in objects if names.role(obj) == "skin"]
    props = [obj for obj in objects if has_geometry(obj) and obj not in hands]
    bodies = [obj for obj in context.view_layer.objects if armature_of(obj) and obj not in objects and is_shown(obj)]
    frames = spaced(np.array(span), int(np.clip(len(span) // READ_STEP, *READ_FRAMES))).tolist()
    with as_rendered(context, [*props, *hands, *bodies]):  # once, and not at each frame
        rows = _read_rows(context, [*props, *hands], bodies, frames)
    context.scene.frame_set(frames[0])

    prop_rows, hand_rows = ([joined_points(row, group) for row in rows] for group in (props, hands))
    if not all(len(prop) + len(skin) for prop, skin in zip(prop_rows, hand_rows)):
        raise HandfulError("There is nothing to look at yet, so generate a clip or select a mesh.")
    if not np.isfinite(np.concatenate([*prop_rows, *hand_rows])).all():
        raise HandfulError("A hand or a prop has a position that is not a number, so mend or hide it.")
    rest = prop_rows[0] if len(prop_rows[0]) else hand_rows[0]
    lowest = float(np.r_[prop_rows[0], hand_rows[0]][:, 2].min())
    performer = stage.performer or Performer(np.array([rest[:, 0].mean(), rest[:, 1].max() + EASY_REACH, lowest]))
    table_height = None if stage.mid_air else lowest if stage.table_height is None else stage.table_height

    groups = [[obj for obj in bodies if armature_of(obj) == armature] for armature in set(map(armature_of, bodies))]
    characters = [[joined_points(row, group) for row in rows] for group in groups]
    seen = [_seen_of_character(character, prop_rows, performer.size) for character in characters]
    skins = [np.concatenate(parts) for parts in zip(hand_rows, *seen)]
    swept = [np.concatenate(character) for character in characters]
    return Footage({*props, *hands, *bodies}, frames, prop_rows, skins, swept, performer, table_height)


def read_points(context: bpy.types.Context, objects: Iterable[bpy.types.Object], count: int = POINTS) -> Clouds:
    """Return some vertices of each object at the current frame, with its outermost, in metres."""
    clouds = {obj: mesh.vertices for obj, mesh in read_meshes(context, list(objects)).items()}
    return {
        obj: np.r_[spaced(cloud, count), cloud[cloud.argmin(axis=0)], cloud[cloud.argmax(axis=0)]]
        for obj, cloud in clouds.items()
    }


def joined_points(clouds: Clouds, objects: Iterable[bpy.types.Object]) -> Array:
    """Return the (N, 3) points of those of the objects that have any."""
    return np.concatenate([np.empty((0, 3)), *(clouds[obj] for obj in objects if obj in clouds)])


def spaced(values: Array, count: int) -> Array:
    """Return up to `count` evenly spaced rows, with both ends."""
    return values[np.linspace(0, len(values) - 1, min(count, len(values))).astype(int)]


def _read_rows(
    context: bpy.types.Context, objects: list[bpy.types.Object], bodies: list[bpy.types.Object], frames: list[int]
) -> list[Clouds]:
    """Return the points at each frame. An object that keeps its shape is read once, since it may be a large scan."""
    scene, rows = context.scene, []

    def to_world(obj: bpy.types.Object) -> Array:
        return np.diag([*[metres_per_unit(scene)] * 3, 1]) @ np.array(obj.matrix_world)

    scene.frame_set(frames[0])
    rigid = [obj for obj in objects if obj.type == "MESH" and not obj.is_deform_modified(scene, "RENDER")]
    rigid = [obj for obj in rigid if obj.visible_get() and abs(obj.matrix_world.determinant()) > 0]
    local = {obj: transform(np.linalg.inv(to_world(obj)), cloud) for obj, cloud in read_points(context, rigid).items()}
    for frame in frames:
        scene.frame_set(frame)
        row = {obj: transform(to_world(obj), cloud) for obj, cloud in local.items()}
        row |= read_points(context, (obj for obj in objects if obj not in rigid))
        rows.append(row | read_points(context, bodies, CHARACTER_POINTS))
    return rows


def _seen_of_character(rows: list[Array], props: list[Array], size: float) -> list[Array]:
    """Return the (N, 3) points at each frame that a camera takes in, of a character with those `rows` of points.

    One that never comes near the props is left out. One whose legs stay where they are is seen from the hips up.
    """
    near = [_near(*pair, NEAR_PROP * size) for pair in zip(rows, props)]
    if not any(map(len, near)) or not all(map(len, rows)):
        return near
    feet, height = rows[0][:, 2].min(), np.ptp(rows[0][:, 2])
    shins = [points[points[:, 2] <= points[:, 2].min() + KNEES * height] for points in rows]
    outlines = [[*box_around(shin).ravel()[[0, 1, 3, 4]], points[:, 2].max()] for shin, points in zip(shins, rows)]
    if np.ptp(outlines, axis=0).max() > LEGS_MOVE * size:
        return rows
    return [np.r_[points[points[:, 2] > feet + HIPS * height], close] for points, close in zip(rows, near)]


def _near(points: Array, prop: Array, reach: float) -> Array:
    if len(prop) == 0:
        return points[:0]
    return points[gap(np.array([prop.min(axis=0), prop.max(axis=0)]), np.array([points, points])) <= reach]
