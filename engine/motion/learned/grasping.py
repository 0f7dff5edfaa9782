"""The grasps that samples end in: settled by the contact solver, and ranked as any other grasp is."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...arrays import Array, length
from ...grasp.contact_problem import PostureStiffness
from ...grasp.placement import as_placements
from ...grasp.search import Grasp, Trust, refined
from ...grasp.surroundings import Surroundings
from ...grasp.wish import Wish
from ...grasp.wishing import cap_wish
from ...hand.arm import IMPOSSIBLE
from ...hand.joints import linkage_of
from ...hand.probes import PAD_NAMES, Body
from ...hand.skeleton import Side, other_side
from ...hand.skinning import blend
from ...prop.prop import Prop
from ..actions import ACTIONS, ANY, FINGERTIPS
from ..beats import Assist
from ..errand import Errand
from ..gestures import rub_wish
from ..one_hand import GOOD
from ..performance import VARIETY
from ..two_hands import mirroring, pair_wish, taker_wishes
from .codec import Decoded
from .cue import Cue

SAMPLES = Trust(8, PostureStiffness(position=90.0, rotation=6.0), weighed=5, polished=1, straying=40.0)
CEILING, PURPOSEFUL, PAIRED = 3.9, 2.1, 2.0  # a grasp that costs more than these together is not shown
RESIGNED = 0.8  # added after each failed draw, up to three
SHUNNED, MOSTLY = 1.7, 0.28  # nor is one with this share of its contact where the aversion is so high
ON_THE_SPOT = 0.02  # nor one whose finger is further than this from a trigger, or from the inside of a loop
STRAINING = 1.2  # what the weight may add to the ceiling, for a grasp that an action depends on
FOREIGN = 12.0  # the ceiling for models of other people's motion, whose grasps need not be the scripted source's


def _second_hand(cue: Cue, side: Side, partner: Grasp | None) -> list[tuple[float, Wish]]:
    errand, workspace, pose = cue.errand, cue.performance.workspace, cue.performance.pose
    action = ACTIONS[cue.situation.action]
    jobs = [beat.job for station in action.stations for beat in station.gestures if isinstance(beat, Assist)]
    if cue.kind.name == "join" and action.ending == "hand over":
        return list(taker_wishes(replace(errand, hold=FINGERTIPS, steps=errand.steps[1:]), side))
    if cue.kind.name == "join" and jobs:
        wish = cap_wish(workspace.prop, workspace.parts) if jobs[0] == "twist" else rub_wish(errand, side)
        return [(0.0, errand.informed(wish, side, pose, []))]
    wish = pair_wish(errand, side, pose, partner is not None)
    if cue.kind.name == "join":  # it bears the weight alone while the other hand takes hold again
        return [(0.0, replace(wish, spare=None))]
    return [(0.0, mirroring(errand, wish, side, partner) if partner else wish)]


def _provisional(errand: Errand, side: Side, wish: Wish) -> Wish:
    """A grasp to turn the prop by is awkward at first and eases as it turns, so only an impossible one is ruled out."""
    wish = errand.informed(replace(wish, aims=(), slack=0.1), side, errand.performance.pose, [])
    effort = wish.effort
    assert effort
    return replace(wish, effort=lambda postures: np.where(effort(postures) < IMPOSSIBLE, 0.0, IMPOSSIBLE))


def wishes_of(cue: Cue, side: Side, partner: Grasp | None = None) -> list[tuple[float, Wish]]:
    """What the grasp at the end of this phrase is for, with each wish's price. `partner` is the other hand's."""
    errand, performance = cue.errand, cue.performance
    partner = partner or performance.grasps.get(other_side(side))
    if partner or cue.kind.name == "reach both":
        return _second_hand(cue, side, partner)
    if cue.kind.name == "fetch":
        return [(0.0, _provisional(errand, side, wish)) for _, wish in errand.wishes(ANY)]
    at = None if cue.kind.verb == "regrip" else performance.pose
    return [(price, errand.informed(wish, side, at, errand.options(side))) for price, wish in errand.wishes()]


def ceiling_of(cue: Cue) -> float:
    if not cue.models.synthetic:
        return FOREIGN
    shared = cue.kind.name == "reach both" or (cue.kind.verb == "reach" and bool(cue.situation.holding))
    paired = shared and ACTIONS[cue.situation.action].ending != "hand over"
    return (
        CEILING
        + PURPOSEFUL * cue.errand.hold.purposeful
        + PAIRED * paired
        + RESIGNED * min(cue.performance.setbacks, 3)
    )


def _as_wished(prop: Prop, body: Body, wish: Wish, aversion: Array, grasp: Grasp) -> bool:
    """A search can trade these against other faults, since it has many grasps to choose from. A batch has few."""
    if (prop.field.read(aversion, grasp.contacts.points) > SHUNNED).mean() >= MOSTLY:
        return False
    if not wish.right_way_round(grasp.posture, body.model.handedness):
        return False
    if wish.touch is None:
        return True
    pads = blend(linkage_of(body.model).transforms(grasp.posture)[0], body.pad_points)
    return bool(length(pads[PAD_NAMES.index(wish.touch[0])] - wish.touch[1]) < ON_THE_SPOT)


def grasps_among(
    cue: Cue, side: Side, ends: Decoded, wishes: list[tuple[float, Wish]], surroundings: Surroundings
) -> Iterator[tuple[int, Grasp]]:
    """The samples that settle into grasps worth showing, about the best first, each with its row."""
    prop, body = cue.performance.workspace.prop, cue.performance.bodies[side]
    for price, wish in sorted(wishes, key=lambda way: way[0]):
        if price + GOOD > ceiling_of(cue):
            return
        around = surroundings.with_attached(wish.keep_out) if wish.keep_out else surroundings
        aversion, placed = (
            prop.field.paint(prop.points, wish.aversion),
            as_placements(prop, body, wish, ends.snapped, ends.grips),
        )
        extra = price + cue.performance.rng.exponential(VARIETY * (1 + 2 * cue.performance.setbacks), len(ends.grips))
        for row, grasp in refined(prop, body, wish, around, aversion, placed, SAMPLES, ceiling_of(cue), extra):
            if cue.errand.hold.purposeful and cue.kind.name != "fetch" and grasp.cost > ceiling_of(cue) + STRAINING:
                continue
            if cue.kind.name == "fetch" or not cue.models.synthetic or _as_wished(prop, body, wish, aversion, grasp):
                yield row, grasp
