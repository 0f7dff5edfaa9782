"""Which of the scene's hands a new take uses again, so that the user's work on them stays in the shot."""

from __future__ import annotations

import math
from collections.abc import Sequence

import bpy

from ...engine.clip import Clip, HandTrack
from ...engine.hand.model import HandModel
from ...engine.hand.skeleton import Side
from .. import names
from ..changes.hands import is_customised
from ..scene.hands import read_scale, usable_rigs
from ..takes import history
from ..takes.record import Actor, Take
from .rig import SAME_SIZE, add_rig, fits, is_model, name_rig
from .shelf import hide_hand
from .transaction import Transaction


def own_rigs(scene: bpy.types.Scene, take: Take) -> dict[Side, bpy.types.Object]:
    """Return the hands that a take brought, and not those of the takes that it continues."""
    return {side: rig for side, rig in usable_rigs(scene, take).items() if rig in take.created}


def stranded_rigs(scene: bpy.types.Scene, takes: list[Take], old: Take, clip: Clip) -> list[bpy.types.Object]:
    """Return the hands with the user's work on them that would belong to no take if the clip replaced `old`."""
    rigs = [rig for rig in old.created if rig and names.role(rig) == "rig" and rig.name in scene.objects]
    spare = [rig for rig in rigs if not any(is_model(rig, track.model) for track in clip.hands)]
    return [rig for rig in spare if not _in_other_takes(takes, old, rig) and is_customised(scene, rig)]


def choose_rigs(
    context: bpy.types.Context,
    transaction: Transaction,
    take: Take,
    actors: dict[HandTrack, Actor],
    takes: list[Take],
    replaced: Take | None,
    rivals: list[Take],
) -> dict[bpy.types.Object, HandTrack]:
    """Give each track's actor a rig for it, and return the tracks by rig."""
    scene, chosen = context.scene, {}
    lenders = [rival for rival in rivals if rival.moves(take.roots)] + history.alternatives(takes, take)[::-1]
    busy = {rig for other in history.in_shot(takes) if other not in (replaced, *rivals) for rig in other.rigs}
    for track, actor in actors.items():
        rig, model = actor.hands.get(track.model.side), track.model
        if not (rig and fits(scene, rig, model)):
            rig = _inherit(transaction, scene, takes, replaced, _offered([replaced], take, actor), model)
        if rig is None:
            shares = _offered(lenders, take, actor)
            rig = _borrow(transaction, scene, [share for share in shares if not share.rigs & busy], model)
            take.created.append(rig := rig or _new_rig(context, transaction, take, actor, model))
        actor.hands[model.side], chosen[rig] = rig, track
    return chosen


def _offered(lenders: Sequence[Take | None], take: Take, actor: Actor) -> list[Take]:
    """Return the shares of some takes whose hands an actor may have: its own, or the only ones there are."""
    return [
        share
        for lender in filter(None, lenders)
        for share in history.by_performer([lender])
        if share.actors[0].is_same(actor)
        or (len(lender.actors) == len(take.actors) == 1 and share.rigs <= set(lender.created))
    ]


def _new_rig(
    context: bpy.types.Context, transaction: Transaction, take: Take, actor: Actor, model: HandModel
) -> bpy.types.Object:
    rig = add_rig(context, transaction, model)
    if actor.name and len(take.actors) > 1:
        name_rig(rig, f"{actor.name} {names.rig(model.side)}")
    return rig


def _inherit(
    transaction: Transaction,
    scene: bpy.types.Scene,
    takes: list[Take],
    replaced: Take | None,
    shares: list[Take],
    model: HandModel,
) -> bpy.types.Object | None:
    """Return the hand of a take that is being replaced. One that the user has worked on is scaled to a new size."""
    rig = usable_rigs(scene, shares[0]).get(model.side) if shares else None
    if replaced is None or rig is None or not is_model(rig, model):
        return None
    if not math.isclose(factor := model.scale / read_scale(scene, rig), 1, rel_tol=SAME_SIZE):
        if _in_other_takes(takes, replaced, rig) or not is_customised(scene, rig):
            return None
        size = rig.scale.copy()
        transaction.on_failure(lambda: setattr(rig, "scale", size))
        rig.scale = size * factor
        bpy.context.view_layer.update()
    return rig


def _borrow(
    transaction: Transaction, scene: bpy.types.Scene, lenders: list[Take], model: HandModel
) -> bpy.types.Object | None:
    """Return a hand that the user has worked on, from takes that are set aside. Each of those keeps its own Action."""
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
