"""The grasps that samples end in: settled by the contact solver, and ranked as any other grasp is."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...arrays import length
from ...grasp.placement import as_placements
from ...grasp.search import Grasp, Trust, refined
from ...grasp.surroundings import Surroundings
from ...grasp.wish import Wish
from ...grasp.wishing import cap_wish
from ...hand.skeleton import Side, other_side
from ..actions import ACTIONS, ANY
from ..beats import Assist
from ..gestures import rub_wish
from ..one_hand import CASUAL
from ..two_hands import mirroring, pair_wish, taker_wishes
from .codec import Decoded
from .cue import Cue

SAMPLES = Trust(8, (90.0, 6.0), weighed=5, polished=1, straying=40.0)
CEILING, PURPOSEFUL, TWO_HANDED = 5.5, 1.5, 2.0  # a grasp that costs more than these together is not shown
FOREIGN = 12.0  # the ceiling for models of other people's motion, whose grasps need not be the scripted source's


def _second_hand(cue: Cue, side: Side, partner: Grasp | None) -> list[tuple[float, Wish]]:
    errand, workspace, pose = cue.errand, cue.performance.workspace, cue.performance.pose
    action = ACTIONS[cue.situation.action]
    jobs = [beat.job for station in action.stations for beat in station.gestures if isinstance(beat, Assist)]
    if cue.kind.name == "join" and action.ending == "hand over":
        return list(taker_wishes(replace(errand, hold=CASUAL, steps=errand.steps[1:]), side))
    if cue.kind.name == "join" and jobs:
        wish = cap_wish(workspace.prop, workspace.parts) if jobs[0] == "twist" else rub_wish(errand, side)
        return [(0.0, errand.informed(wish, side, pose, []))]
    wish = pair_wish(errand, side, pose, partner is not None)
    if cue.kind.name == "join":  # it bears the weight alone while the other hand takes hold again
        return [(0.0, replace(wish, spare=None))]
    return [(0.0, mirroring(errand, wish, side, partner) if partner else wish)]


def wishes_of(cue: Cue, side: Side, partner: Grasp | None = None) -> list[tuple[float, Wish]]:
    """What the grasp at the end of this phrase is for, with each wish's price. `partner` is the other hand's."""
    errand, performance = cue.errand, cue.performance
    partner = partner or performance.grasps.get(other_side(side))
    if partner or cue.kind.name == "reach both":
        return _second_hand(cue, side, partner)
    if cue.kind.name == "fetch":
        return [
            (0.0, errand.informed(replace(wish, aims=(), slack=0.1), side, performance.pose, []))
            for _, wish in errand.wishes(ANY)
        ]
    at = None if cue.kind.verb == "regrip" else performance.pose
    return [(price, errand.informed(wish, side, at, errand.options(side))) for price, wish in errand.wishes()]


def ceiling_of(cue: Cue) -> float:
    if not cue.models.synthetic:
        return FOREIGN
    two_handed = (bool(cue.situation.holding) and cue.kind.verb == "reach") or cue.kind.name == "reach both"
    return CEILING + PURPOSEFUL * cue.errand.hold.purposeful + TWO_HANDED * two_handed


def grasps_among(
    cue: Cue, side: Side, ends: Decoded, wishes: list[tuple[float, Wish]], surroundings: Surroundings
) -> Iterator[tuple[int, Grasp]]:
    """The samples that settle into grasps worth showing, about the best first, each with its row."""
    prop, body = cue.performance.workspace.prop, cue.performance.bodies[side]
    placed = [as_placements(prop, body, wish, ends.snapped, ends.grips) for _, wish in wishes]
    centres = ends.snapped.position + (ends.snapped.rotation @ placed[0].centres[..., None])[..., 0]
    meant = np.argmin([length(centres - wish.anchor) / wish.slack for _, wish in wishes], axis=0)
    for number in np.argsort([price for price, _ in wishes]):
        (price, wish), rows = wishes[number], np.flatnonzero(meant == number)
        if not len(rows) or price + 1 > ceiling_of(cue):
            continue
        around = surroundings.with_attached(wish.keep_out) if wish.keep_out else surroundings
        aversion, prices = prop.field.paint(prop.points, wish.aversion), np.full(len(rows), price)
        some = as_placements(prop, body, wish, ends.snapped[rows], ends.grips[rows])
        for row, grasp in refined(prop, body, wish, around, aversion, some, SAMPLES, ceiling_of(cue), prices):
            yield int(rows[row]), grasp
