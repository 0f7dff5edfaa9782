"""Which of the scene's hands a new take uses again, so that the user's work on them stays in the shot."""

from __future__ import annotations

import math

import bpy

from ...engine.clip import Clip
from ...engine.hand.model import HandModel
from ...engine.hand.skeleton import Side
from .. import names
from ..changes.hands import is_customised
from ..scene.hands import read_scale, usable_rigs
from ..takes.record import Take
from .rig import SAME_SIZE, fits, is_model
from .shelf import hide_hand
from .transaction import Transaction


def own_rigs(scene: bpy.types.Scene, take: Take) -> dict[Side, bpy.types.Object]:
    """The hands that a take brought, and not those of the takes that it continues."""
    return {side: rig for side, rig in usable_rigs(scene, take).items() if rig in take.created}


def stranded_rigs(scene: bpy.types.Scene, takes: list[Take], old: Take, clip: Clip) -> list[bpy.types.Object]:
    """The hands with the user's work on them that would belong to no take if the clip replaced `old`."""
    models = {track.model.side: track.model for track in clip.hands}
    rigs = [rig for rig in old.created if rig and names.role(rig) == "rig" and rig.name in scene.objects]
    spare = [rig for rig in rigs if not (model := models.get(rig[names.SIDE])) or not is_model(rig, model)]
    return [rig for rig in spare if not _in_other_takes(takes, old, rig) and is_customised(scene, rig)]


def inherit(
    transaction: Transaction, scene: bpy.types.Scene, takes: list[Take], replaced: Take, model: HandModel
) -> bpy.types.Object | None:
    """The hand of a take that is being replaced. One that the user has worked on is scaled to a new size."""
    rig = usable_rigs(scene, replaced).get(model.side)
    if rig is None or not is_model(rig, model):
        return None
    if not math.isclose(factor := model.scale / read_scale(scene, rig), 1, rel_tol=SAME_SIZE):
        if _in_other_takes(takes, replaced, rig) or not is_customised(scene, rig):
            return None
        size = rig.scale.copy()
        transaction.on_failure(lambda: setattr(rig, "scale", size))
        rig.scale = size * factor
        bpy.context.view_layer.update()
    return rig


def borrow(
    transaction: Transaction, scene: bpy.types.Scene, lenders: list[Take], model: HandModel
) -> bpy.types.Object | None:
    """A hand that the user has worked on, from takes that are set aside. Each of those keeps its own Action."""
    for rig in filter(None, (own_rigs(scene, lender).get(model.side) for lender in lenders)):
        constrained = any(owner.constraints for owner in (rig, *rig.pose.bones))
        if not constrained and fits(scene, rig, model) and is_customised(scene, rig):
            if rig.hide_viewport:
                transaction.on_failure(lambda: hide_hand(rig, True))  # noqa: B023 - the loop ends here
                hide_hand(rig, False)
            transaction.play(rig, None, "")
            bpy.context.view_layer.update()
            return rig
    return None


def _in_other_takes(takes: list[Take], take: Take, rig: bpy.types.Object) -> bool:
    return any(rig in other.rigs for other in takes if other is not take)
