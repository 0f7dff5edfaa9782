"""Add Hand: a relaxed hand for the user to place."""

from __future__ import annotations

import bpy
import numpy as np
from mathutils import Matrix

from ...engine.arrays import UP, Array, frame, rigid
from ...engine.hand.choice import Mano, hand_model
from ...engine.hand.joints import RELAXED, Posture, linkage_of
from ...engine.hand.skeleton import Side
from ...engine.reference.grasp_set import PosedHand
from ...engine.scene.mesh import joined
from ...engine.scene.scale import fitting_scale
from ..bake.rig import add_rig
from ..bake.transaction import Transaction
from ..scene.geometry import read_meshes
from ..scene.linked import check_editable
from ..scene.prop import selected_objects
from ..scene.survey import Survey
from ..scene.units import metres_per_unit, rescaled
from . import record
from .job import prop_of
from .pose import set_pose

# In metres, for a real hand.
BEHIND, OFF = 0.105, 0.045  # the wrist, from the middle of the prop's side or top
LOWEST_SIDE = 0.07  # a lower prop is taken from above


def add_hand(context: bpy.types.Context, side: Side, hand_size: float, mano: Mano | None) -> bpy.types.Object:
    """Add a relaxed hand beside the selected prop and sized for it, or else at the 3D cursor. Returns its rig."""
    scene, unit = context.scene, metres_per_unit(context.scene)
    check_editable(scene)
    vertices = _selected_vertices(context)
    if vertices is None:
        scale, box = hand_size, np.array([scene.cursor.location] * 2) * unit
    else:
        scale, box = hand_size * fitting_scale(vertices, None, False), np.array([vertices.min(0), vertices.max(0)])
    model = hand_model(mano, side)
    placement = _beside(box, model.handedness, scale)
    pose = linkage_of(model).to_pose(Posture(placement[None, :3, :3], placement[None, :3, 3], RELAXED[None]))[0]
    with Transaction() as transaction:
        rig = add_rig(context, transaction, model.scaled(scale))
        rig.matrix_world = Matrix(rescaled(placement, 1 / unit))
        set_pose(scene, rig, PosedHand(model, pose, placement[:3, 3], ""))
    # A click on the hand must take its rig: a skin that is moved by itself leaves its bones behind.
    rig.show_in_front, rig.data.display_type = True, "STICK"
    for skin in record.skins([rig]):
        skin.hide_select = True
    return rig


def _selected_vertices(context: bpy.types.Context) -> Array | None:
    """Return the selected prop's (V, 3) vertices in metres, or None if it has no usable geometry."""
    context.view_layer.update()
    selection = selected_objects(context)
    if not read_meshes(context, [obj for top in selection for obj in (top, *top.children_recursive)]):
        return None
    vertices = joined(tuple(read_meshes(context, prop_of(context, Survey(context), selection).pieces).values()))[0]
    return vertices if np.isfinite(vertices).all() and np.ptp(vertices, axis=0).any() else None


def _beside(box: Array, handedness: int, scale: float) -> Array:
    """Return the (4, 4) pose of a wrist beside a (2, 3) box: as for a handshake, or palm down if the box is low.

    The fingers point along -Y.
    """
    middle, size = box.mean(axis=0), np.ptp(box, axis=0)
    is_low = size[2] < LOWEST_SIDE * scale
    back = UP if is_low else np.array([-handedness, 0.0, 0.0])
    position = middle + back * (np.abs(back) @ size / 2 + OFF * scale) + [0, BEHIND * scale, 0]
    position[2] = max(position[2], box[0, 2] + OFF * scale)
    return rigid(frame([0, handedness, 0], back), position)
