"""Whether the user has worked on a hand, apart from posing and keying it."""

from __future__ import annotations

import bpy

from ...engine.hand.model import bundled_hand
from .. import names
from ..bake.rig import add_rig, name_rig
from ..bake.transaction import Transaction
from ..scene.units import metres_per_unit
from .checksums import changes
from .removal import is_in_use


def is_customised(scene: bpy.types.Scene, rig: bpy.types.Object) -> bool:
    """Return whether the rig or its skin was changed or renamed, or something of the user's relies on them."""
    _, *skins = members = names.with_skins(rig)
    if len(skins) > 1 or any(obj.mode not in {"OBJECT", "POSE"} for obj in members) or is_in_use(scene, members):
        return True
    return bool(changes(rig, _rebuild) - {"placement", "action"} or any(changes(skin, _rebuild) for skin in skins))


def _rebuild(transaction: Transaction, obj: bpy.types.Object) -> bpy.types.Object:
    """MANO's hand differs from this twin, so one without checksums is never taken for untouched."""
    rig, context = obj if names.role(obj) == "rig" else obj.parent, bpy.context
    model = bundled_hand(rig[names.SIDE]).scaled(rig[names.SCALE] * metres_per_unit(context.scene))
    twin = add_rig(context, transaction, model, context.scene.collection)
    if names.GRASP in rig:
        name_rig(twin, names.grasp(rig[names.GRASP], rig[names.GRIP], rig[names.SIDE]))
    [skin] = twin.children
    skin.color = obj.color  # Handful 0.1 set it on reference grasps alone
    return twin if obj == rig else skin
