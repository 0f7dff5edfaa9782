"""Sampled reaches and releases, bent to meet their grasps and to clear everything on the way."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ...grasp.search import Grasp
from ...grasp.surroundings import Surroundings, distance_to_spheres
from ...hand.joints import Posture
from ...hand.skeleton import Side, other_side
from ..builder import HAND_GAP, Approach
from ..reach import blockage, repaired
from .context import SegmentContext
from .grasping import grasps_among, objectives_of
from .models import Samples
from .tracks import hand_path, hand_spline, pinned

REACHES, RELEASES, SECOND_WAYS = 20, 6, 6  # samples in a batch
GRASPS_TRIED, WAYS_TRIED = 3, 2


def _way_in(
    context: SegmentContext, samples: Samples, rows: list[int], side: Side, grasp: Grasp, surroundings: Surroundings
) -> Approach | None:
    """The clearest of some samples' paths that can be repaired. A release is a way in, played backwards."""
    prop, body, start = context.builder.workspace.prop, context.builder.bodies[side], context.state.hands[side]
    leaves = context.kind.verb == "release"
    drawn = [samples.hand(row, side)[:: -1 if leaves else 1] for row in rows]
    paths = [
        pinned(hand_path(postures, samples.seconds(row)), None if leaves else start, grasp.posture)
        for postures, row in zip(drawn, rows)
    ]
    for number in np.argsort(blockage(prop, body, surroundings, paths))[:WAYS_TRIED] if len(rows) > 1 else [0]:
        seconds = context.seconds(samples, rows[number])
        if path := repaired(prop, body, surroundings, paths[number], round(30 * seconds)):
            return Approach(side, grasp, path, seconds, drawn[number])
    return None


def _approach(
    context: SegmentContext, samples: Samples, row: int, side: Side, grasp: Grasp, surroundings: Surroundings
) -> Approach | None:
    """By the sample's own path, or else by one that is drawn again with the settled grasp held as its end."""
    if approach := _way_in(context, samples, [row], side, grasp, surroundings):
        return approach
    end, columns = samples.values[row, -1].copy(), context.view.columns(side)
    end[columns] = context.view.frames(context.state.pose[None], {side: grasp.posture})[0, columns]
    return _way_in(context, context.draw(SECOND_WAYS, end), list(range(SECOND_WAYS)), side, grasp, surroundings)


def _note(context: SegmentContext, approach: Approach, drawn_end: Posture | None = None) -> None:
    """`drawn_end` is the grasp as GraspVAE decoded it, before the solver settled it."""
    assert approach.draft
    times = np.linspace(0, 1, len(approach.draft))
    context.cleanup.of_hand(pinned(hand_spline(approach.draft), None, drawn_end)(times), approach.path(times))


def _alone(context: SegmentContext, samples: Samples, side: Side) -> Iterator[tuple[tuple[Approach, Posture], ...]]:
    builder, ends = context.builder, samples.ends(side)
    room = surroundings = builder.surroundings(side)
    if context.kind.name == "join":
        room = builder.with_way_out(surroundings, other_side(side)) if context.task.spec.pair else surroundings
    for row, grasp in islice(grasps_among(context, side, ends, objectives_of(context, side), room), GRASPS_TRIED):
        if approach := _approach(context, samples, row, side, grasp, surroundings):
            yield ((approach, ends.snapped[row : row + 1]),)


def _together(
    context: SegmentContext, samples: Samples, side: Side, other: Side
) -> Iterator[tuple[tuple[Approach, Posture], ...]]:
    builder, ends = context.builder, {hand: samples.ends(hand) for hand in (side, other)}
    surroundings = builder.surroundings(side)
    for row, first in islice(
        grasps_among(context, side, ends[side], objectives_of(context, side), surroundings), WAYS_TRIED
    ):
        beside = builder.beside(surroundings, side, first.posture)
        for mate, second in islice(
            grasps_among(context, other, ends[other], objectives_of(context, other, first), beside), WAYS_TRIED
        ):
            spheres, radii = builder.spheres(other, second.posture)
            if (distance_to_spheres(*builder.spheres(side, first.posture))(spheres)[0] - radii).min() < HAND_GAP:
                continue  # neither hand could then leave without brushing the other
            if not (helper := _approach(context, samples, mate, other, second, beside)):
                continue
            if lead := _approach(
                context, samples, row, side, first, builder.beside(surroundings, other, second.posture)
            ):
                helper = replace(helper, seconds=lead.seconds)
                yield (lead, ends[side].snapped[row : row + 1]), (helper, ends[other].snapped[mate : mate + 1])
            break


def reach(context: SegmentContext) -> bool:
    sides, samples = context.state.movers(context.kind), context.draw(REACHES * (2 if context.builder.setbacks else 1))
    found = next(_alone(context, samples, *sides) if len(sides) == 1 else _together(context, samples, *sides), ())
    for approach, drawn_end in found:
        _note(context, approach, drawn_end)
    if found:
        context.builder.take(*(approach for approach, _ in found))
    return bool(found)


def release(context: SegmentContext) -> bool:
    builder, samples, ways = context.builder, context.draw(RELEASES), []
    for side in context.state.movers(context.kind):
        way = _way_in(context, samples, list(range(RELEASES)), side, builder.grasps[side], builder.surroundings(side))
        if way is None:
            return False
        ways.append(way)
    for way in ways:
        _note(context, way)
    builder.withdraw(*ways, briefly=context.kind.name == "loosen")
    return True
