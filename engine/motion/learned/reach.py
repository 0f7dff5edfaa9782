"""Sampled reaches and releases, bent to meet their grasps and to clear everything on the way."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...arrays import Array
from ...grasp.search import Grasp
from ...grasp.surroundings import Surroundings, distance_to_spheres
from ...hand.joints import Posture
from ...hand.skeleton import Side, other_side
from ..builder import HAND_GAP, Approach
from ..reach import blockage, repaired
from .context import SegmentContext
from .grasps import grasps_among, objectives_of
from .models import SampleBatch
from .segment import CHECK_FPS
from .tracks import hand_path, hand_spline, pinned

REACHES, RELEASES, SECOND_WAYS = 20, 6, 6  # samples in a batch
GRASPS_TRIED, WAYS_TRIED = 3, 2  # of a batch, and paths that are repaired for each
ARCHES, WORTH_LOWERING = np.array([0.06, 0.11]), 1.5  # metres to which a reach is lowered, if so many times as high
ARCH_COST = 60.0  # millimetres of blockage that a metre of arch is as bad as


def _clearest_approach(
    context: SegmentContext, samples: SampleBatch, rows: list[int], side: Side, grasp: Grasp, surroundings: Surroundings
) -> Approach | None:
    """Return the clearest of some samples' paths that can be repaired, or None. A release is reversed."""
    prop, body, start = context.builder.workspace.prop, context.builder.bodies[side], context.state.hands[side]
    leaves = context.kind.verb == "release"
    drawn = {row: samples.hand(row, side)[:: -1 if leaves else 1] for row in rows}
    ways = [(row, *lowered) for row in rows for lowered in _lowered(drawn[row], surroundings.up)]
    paths = [
        pinned(hand_path(postures, samples.seconds(row)), None if leaves else start, grasp.posture)
        for row, postures, _ in ways
    ]
    costs = ARCH_COST * np.array([arch for *_, arch in ways])
    if len(paths) > 1:
        costs += blockage(prop, body, surroundings, paths)
    for number in np.argsort(costs)[:WAYS_TRIED]:
        row = ways[number][0]
        seconds = context.seconds(samples, row)
        if path := repaired(prop, body, surroundings, paths[number], round(CHECK_FPS * seconds)):
            return Approach(side, grasp, path, seconds, drawn[row])
    return None


def _lowered(postures: Posture, up: Array) -> Iterator[tuple[Posture, float]]:
    """Yield a path, and lower ones if it arches high, each with the metres that it rises above its higher end."""
    heights = postures.position @ up
    above = np.maximum(heights - heights[[0, -1]].max(), 0)
    yield postures, above.max()
    for arch in ARCHES[above.max() > ARCHES * WORTH_LOWERING]:
        drop = gaussian_filter1d(above, 1.0) * (1 - arch / above.max())
        yield replace(postures, position=postures.position - (drop * (above > 0))[:, None] * up), arch


def _approach(
    context: SegmentContext, samples: SampleBatch, row: int, side: Side, grasp: Grasp, surroundings: Surroundings
) -> Approach | None:
    """Return an approach by the sample's own path, or else by new samples that are conditioned on the grasp."""
    if approach := _clearest_approach(context, samples, [row], side, grasp, surroundings):
        return approach
    end, columns = samples.values[row, -1].copy(), context.view.columns(side)
    end[columns] = context.view.frames(context.state.pose[None], {side: grasp.posture})[0, columns]
    return _clearest_approach(
        context, context.sample(SECOND_WAYS, end), list(range(SECOND_WAYS)), side, grasp, surroundings
    )


def _record_cleanup(context: SegmentContext, approach: Approach, drawn_end: Posture | None = None) -> None:
    """Record how far an approach is from its sample. `drawn_end` is the grasp before the solver settled it."""
    assert approach.draft
    times = np.linspace(0, 1, len(approach.draft))
    context.cleanup.of_hand(pinned(hand_spline(approach.draft), None, drawn_end)(times), approach.path(times))


def _alone(context: SegmentContext, samples: SampleBatch, side: Side) -> Iterator[tuple[tuple[Approach, Posture], ...]]:
    """Yield approaches of one hand, each with its unsettled grasp."""
    builder, ends = context.builder, samples.ends(side)
    room = surroundings = builder.surroundings(side)
    if context.kind.name == "join":
        room = builder.with_way_out(surroundings, other_side(side)) if context.task.spec.pair else surroundings
    for row, grasp in islice(grasps_among(context, side, ends, objectives_of(context, side), room), GRASPS_TRIED):
        if approach := _approach(context, samples, row, side, grasp, surroundings):
            yield ((approach, ends.snapped[row : row + 1]),)


def _together(
    context: SegmentContext, samples: SampleBatch, side: Side, other: Side
) -> Iterator[tuple[tuple[Approach, Posture], ...]]:
    """Yield pairs of approaches of two hands, each with its unsettled grasp."""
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
    """Add a sampled reach to the builder, and return whether one could be cleaned up."""
    sides = context.state.movers(context.kind)
    samples = context.sample(REACHES * (2 if context.builder.setbacks else 1))
    found = next(_alone(context, samples, *sides) if len(sides) == 1 else _together(context, samples, *sides), ())
    for approach, drawn_end in found:
        _record_cleanup(context, approach, drawn_end)
    if found:
        context.builder.take(*(approach for approach, _ in found))
    return bool(found)


def release(context: SegmentContext) -> bool:
    """Add a sampled release to the builder, and return whether one could be cleaned up."""
    builder, samples, ways = context.builder, context.sample(RELEASES), []
    for side in context.state.movers(context.kind):
        way = _clearest_approach(
            context, samples, list(range(RELEASES)), side, builder.grasps[side], builder.surroundings(side)
        )
        if way is None:
            return False
        ways.append(way)
    for way in ways:
        _record_cleanup(context, way)
    builder.withdraw(*ways, briefly=context.kind.name == "loosen")
    return True
