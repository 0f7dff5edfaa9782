"""Baking reference grasps into the scene, as a collection with a rig for each hand of each grasp."""

from __future__ import annotations

import bpy
import numpy as np
from mathutils import Matrix

from ...engine.reference.grasp_set import GraspSet, PosedHand, ReferenceGrasp
from .. import names
from ..bake.collection import add_collection
from ..bake.rig import add_rig, name_rig
from ..bake.temp_scene import leave_edit_mode
from ..bake.transaction import Transaction
from ..changes.hands import is_customised
from ..changes.removal import delete, delete_if_empty, is_shared, unlink
from ..scene.units import metres_per_unit
from ..scene.worn import match_worn_visibility
from ..takes import store
from . import contact, record
from .job import GraspJob
from .pose import set_pose
from .visibility import hide, show


def bake(context: bpy.types.Context, job: GraspJob, grasps: GraspSet) -> bpy.types.Collection:
    """Add the grasps to the scene, and return their collection. If this raises, nothing has changed.

    They replace the prop's earlier set, unless the user has renamed that.
    """
    scene, pieces = context.scene, job.objects(context.scene)
    earlier = [found for found in record.all_sets(scene) if set(record.pieces(scene, found)) & set(pieces)]
    stored = record.GraspSetRecord(
        job.subject.name, [_entry(grasp) for grasp in grasps], grasps.reading, [*grasps.notes, *job.notes]
    )
    stored.contact = record.load(earlier[-1]).contact if earlier else "NONE"
    with Transaction() as transaction:
        leave_edit_mode(context, transaction)
        collection = add_collection(context, transaction, "Grasps", "grasps")
        for number, grasp in enumerate(grasps, 1):
            for hand in grasp.hands:
                rig = _add_hand(context, transaction, collection, hand)
                rig[names.GRASP], rig[names.GRIP] = number, hand.grip
                rig[names.PROMPT], rig[names.SEED] = grasps.prompt, grasps.seed
        record.start(collection, stored, pieces)

    for old in filter(record.has_given_name, earlier):
        discard(context, old)
    _name_set(collection)
    show(context, collection, 1)
    return collection


def discard(context: bpy.types.Context, collection: bpy.types.Collection) -> int:
    """Delete a set, and return how many of its hands were kept as ordinary ones because the user worked on them."""
    scene = context.scene
    if is_shared(scene, collection):
        unlink(scene, collection)
        return 0
    contact.remove(scene, collection)
    rigs, is_named = record.rigs(collection), record.has_given_name(collection)
    kept = [rig for rig in rigs if _is_posed(rig) or is_customised(scene, rig)]
    delete([obj for rig in rigs if rig not in kept for obj in names.with_skins(rig)])
    for rig in kept:
        hide(context, rig, False)
    match_worn_visibility(context, store.load(context.scene))
    for rig in [obj for obj in collection.objects if names.GRASP in obj]:
        del rig[names.GRASP], rig[names.FOUND_POSE]
    if not delete_if_empty(scene, collection) and is_named:
        collection.name = f"{collection.name} Kept"
    return len(kept)


def _entry(grasp: ReferenceGrasp) -> record.GraspEntry:
    hands = "both hands" if len(grasp.hands) == 2 else f"{grasp.hands[0].model.side} hand"
    return record.GraspEntry(grasp.grip, grasp.place, hands, grasp.figures)


def _add_hand(
    context: bpy.types.Context, transaction: Transaction, collection: bpy.types.Collection, hand: PosedHand
) -> bpy.types.Object:
    """Add a posed rig, with its origin at the wrist so that it is easy to move and turn."""
    rig = add_rig(context, transaction, hand.model, collection)
    rig.matrix_world = Matrix.Translation(hand.wrist_position / metres_per_unit(context.scene))
    set_pose(context.scene, rig, hand)
    rig[names.FOUND_POSE] = _placement(rig)
    return rig


def _name_set(collection: bpy.types.Collection) -> None:
    """Name the collection and its rigs. Call it once the earlier set has given up those names."""
    record.rename(collection)
    for rig in record.rigs(collection):
        name_rig(rig, names.grasp(rig[names.GRASP], rig[names.GRIP], rig[names.SIDE]))


def _placement(rig: bpy.types.Object) -> list[float]:
    """Return the rig's and its bones' matrices as one flat list, by which a later change is noticed."""
    return np.ravel([rig.matrix_basis, *(bone.matrix_basis for bone in rig.pose.bones)]).tolist()


def _is_posed(rig: bpy.types.Object) -> bool:
    """Return whether the user has moved, posed or keyed the rig since it was made."""
    found, now = np.array(rig[names.FOUND_POSE]), np.array(_placement(rig))
    return bool(rig.animation_data or found.shape != now.shape or not np.allclose(found, now, atol=1e-5))
