"""Snap in the scene: which hand, which prop, and the pose that comes back."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import numpy as np

from ...engine.arrays import Array, length
from ...engine.errors import HandfulError
from ...engine.hand.choice import Mano
from ...engine.reference.snap import Snapped, SnapRequest
from ...engine.request import HandStart, Request
from ...engine.scene.mesh import Subject
from ...engine.scene.stage import Stage
from ...engine.scene.surface import Surface
from .. import names
from ..bake.temp_scene import leave_edit_mode
from ..bake.transaction import Transaction
from ..curves import curves_of, playing_strips
from ..scene.bones import pose_bones
from ..scene.geometry import read_meshes
from ..scene.hands import check_whole, is_whole, mano_of, read_betas, read_pose, read_scale
from ..scene.prop import PropObjects, is_shown, selected_objects
from ..scene.subject import SelectedFaces, read_subject
from ..scene.surroundings import read_stage
from ..scene.survey import Survey, diagonal, has_geometry
from ..scene.units import current_frame, metres_per_unit
from ..takes import history, store
from . import contact, record
from .job import prop_of
from .pose import auto_key, set_fingers, set_pose

# In metres, for a real hand.
NEARBY = 0.2  # from the palm to a prop that is not selected
FURNITURE = 0.7  # an object with a longer diagonal is taken for the prop only if nothing smaller is nearby
COMPARED = 8  # objects, whose boxes are nearest
SCALE_TOLERANCE = 0.01  # the share by which a rig or a bone may be stretched
PARTNER_TOLERANCE = 0.02  # the share by which two hands of one person may differ in size


@dataclass(frozen=True, eq=False)
class SnapJob:
    subject: Subject
    request: SnapRequest
    rig: int  # its `session_uid`
    frame: int  # a scene frame


def prepare(
    context: bpy.types.Context, mid_air: bool, faces: SelectedFaces = "IGNORE", mano: Mano | None = None
) -> SnapJob:
    """Return the job for the selected hand and prop. It leaves the frame unevaluated, to keep an unkeyed pose."""
    context.view_layer.update()
    survey, selection = Survey(context), selected_objects(context)
    rig = _chosen_rig(context, survey, selection)
    check_rig(rig)
    return job_for(context, survey, rig, selection or [_nearest_object(context, survey, rig)], mid_air, faces, mano)


def job_for(
    context: bpy.types.Context,
    survey: Survey,
    rig: bpy.types.Object,
    selection: list[bpy.types.Object],
    mid_air: bool,
    faces: SelectedFaces,
    mano: Mano | None,
    keep_wrist: bool = False,
) -> SnapJob:
    """Return the job for one hand, and the prop that a selection stands for."""
    scene, prop = context.scene, prop_of(context, survey, selection)
    subject = read_subject(context, prop, faces)
    table = None if mid_air else _table(context, prop, subject)
    stage = read_stage(
        context, survey, prop, Request("", scale=read_scale(scene, rig), stage=Stage(table, table is None))
    )
    partner = _partner(context, rig)
    request = SnapRequest(
        _start(scene, rig),
        read_scale(scene, rig),
        stage,
        mano_of(rig, mano),
        _start(scene, partner) if partner else None,
        keep_wrist,
    )
    return SnapJob(subject, request, rig.session_uid, scene.frame_current)


def finish(context: bpy.types.Context, job: SnapJob, result: Snapped) -> list[str]:
    """Pose the rig with the result, and return sentences for the user."""
    scene = context.scene
    rig = next((obj for obj in scene.objects if obj.session_uid == job.rig), None)
    if rig is None or not is_whole(rig) or scene.frame_current != job.frame:
        raise HandfulError("The hand or the frame changed before the grasp was ready, so snap again.")
    with Transaction() as transaction:
        leave_edit_mode(context, transaction)
        keyed = auto_key(context, rig, (set_fingers if job.request.keep_wrist else set_pose)(scene, rig, result.hand))
    context.view_layer.update()
    for collection in set(rig.users_collection) & set(record.all_sets(scene)):
        contact.refresh(context, collection)
    notes = [f'Snapped to "{job.subject.name}": {result.hand.grip}.']
    if not result.carries:
        notes.append("This grasp alone could not lift it.")
    if curves_of(rig) and not keyed:
        notes.append("Key the pose to keep it when the frame changes.")
    return notes


def visible_rigs(context: bpy.types.Context) -> list[bpy.types.Object]:
    rigs = (obj for obj in context.view_layer.objects if names.role(obj) == "rig" and obj.pose)
    return [rig for rig in rigs if any(obj.visible_get() for obj in (rig, *record.skins([rig])))]


def is_animated(rig: bpy.types.Object) -> bool:
    """Return whether a hand belongs to a take, or has keys on more than one frame."""
    return bool(playing_strips(rig)) or any(len(curve.keyframe_points) > 1 for curve in curves_of(rig))


def _chosen_rig(context: bpy.types.Context, survey: Survey, selection: list[bpy.types.Object]) -> bpy.types.Object:
    """Return the selected hand's rig, the active one first, or else the rig that is nearest to the prop."""
    rigs, active = visible_rigs(context), context.view_layer.objects.active
    if not rigs:
        raise HandfulError("There is no hand to snap, so press Add Hand first.")
    if picked := [rig for rig in rigs if any(obj.select_get() for obj in (rig, *record.skins([rig])))]:
        return max(picked, key=lambda rig: active in (rig, *rig.children))
    if len(rigs) > 1 and not selection:
        raise HandfulError("Select the hand to snap.")
    middle = survey.box(selection).mean(axis=0) if selection else np.zeros(3)
    return min(rigs, key=lambda rig: float(length(_palm(rig) - middle)) if is_whole(rig) else np.inf)


def check_rig(rig: bpy.types.Object) -> None:
    """Raise if the rig cannot be posed or measured, and say why."""
    check_whole(rig)
    if rig.library:
        raise HandfulError(f'"{rig.name}" is linked from another file, so make a library override of it.')
    if rig.mode == "EDIT" or rig.data.pose_position == "REST":
        raise HandfulError(f'"{rig.name}" is showing its rest position, so put it in its pose first.')
    size = np.array(rig.matrix_world.to_scale())
    if size.min() <= 0 or np.ptp(size) > SCALE_TOLERANCE * size.max():
        raise HandfulError(f'"{rig.name}" is mirrored or stretched, so give it the same positive scale on each axis.')
    if any(not np.allclose(bone.scale, 1, atol=SCALE_TOLERANCE) for bone in rig.pose.bones):
        raise HandfulError(f'"{rig.name}" has scaled bones, so clear their scale and scale the whole rig.')


def _palm(rig: bpy.types.Object) -> Array:
    """Return the (3,) point between the middle finger and the thumb, in the world and in Blender units."""
    knuckle, thumb = (pose_bones(rig)[name] for name in ("middle2", "thumb3"))
    return np.array(rig.matrix_world @ ((knuckle.head + thumb.head) / 2))


def _nearest_object(context: bpy.types.Context, survey: Survey, rig: bpy.types.Object) -> bpy.types.Object:
    """Return the visible object that is nearest to the palm, preferring any that is smaller than furniture."""
    unit, palm = metres_per_unit(context.scene), _palm(rig)
    reach, large = np.array([NEARBY, FURNITURE]) * read_scale(context.scene, rig) / unit
    gaps = survey.gaps(np.array([palm, palm]))
    near = (survey.objects[row] for row in np.argsort(gaps, kind="stable") if gaps[row] <= reach)
    shown = [obj for obj in near if has_geometry(obj) and is_shown(obj) and not names.role(obj)]
    distances = {
        obj: Surface(mesh.vertices / unit, mesh.faces).closest(palm[None])[0][0]
        for obj, mesh in read_meshes(context, shown[:COMPARED]).items()
        if np.isfinite(mesh.vertices).all() and np.ptp(mesh.vertices, axis=0).any()
    }
    if not (within := [obj for obj, distance in distances.items() if distance <= reach]):
        raise HandfulError(f'No prop is near "{rig.name}", so move the hand up to one.')
    return min(within, key=lambda obj: (diagonal(survey.box([obj])) > large, distances[obj]))


def _table(context: bpy.types.Context, prop: PropObjects, subject: Subject) -> float | None:
    """Return the table's height in metres: the prop's lowest point, unless a take has moved it. None is mid-air."""
    scene = context.scene
    take = history.continued(store.load(scene), prop.roots, current_frame(scene))
    lowest = float(subject.whole.vertices[:, 2].min())
    if take and take.moves(prop.roots):
        return None if take.table_height is None else min(take.table_height, lowest)
    return lowest


def _partner(context: bpy.types.Context, rig: bpy.types.Object) -> bpy.types.Object | None:
    """Return the nearest rig of the other side that has the same size and model, or None."""
    scene = context.scene
    others = [
        other
        for other in visible_rigs(context)
        if other[names.SIDE] != rig[names.SIDE] and read_betas(other) == read_betas(rig) and is_whole(other)
        if np.isclose(read_scale(scene, other), read_scale(scene, rig), rtol=PARTNER_TOLERANCE)
    ]
    return min(others, key=lambda other: float(length(_palm(other) - _palm(rig))), default=None)


def _start(scene: bpy.types.Scene, rig: bpy.types.Object) -> HandStart:
    return HandStart(rig[names.SIDE], *read_pose(scene, rig))
