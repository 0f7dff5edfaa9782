"""Sampled reaches and releases, bent to meet their grasps and to clear everything on the way."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from ...arrays import Array, length
from ...grasp.search import Grasp
from ...grasp.surroundings import Surroundings, distance_to_spheres
from ...hand.joints import Posture
from ...hand.paths import HandPath, detour, evenly
from ...hand.skeleton import Side, other_side
from ...maths.easing import PEAK_AT
from ..builder import HAND_GAP, Approach, most_direct
from ..closing import first_touch
from ..durations import TIMING, deviation
from ..reach import CURVE_POINTS, blockage, repaired, wrist_progress
from .context import SegmentContext
from .grasps import grasps_among, objectives_of
from .models import SampleBatch
from .segment import CHECK_FPS
from .tracks import hand_path, hand_spline, pinned

REACHES, RELEASES, SECOND_WAYS = 20, 6, 6  # samples in a batch
GRASPS_TRIED, WAYS_TRIED = 3, 2  # of a batch, and first grasps of a pair
# Shapes to try: the share of a sample's departure from the straight line, and how much earlier on the way it comes.
# A person gets clear of a prop early, and then comes straight in.
BOWS = ((0.3, 0.0), (0.6, 0.06), (0.9, 0.14), (1.0, 0.0))
STRAIGHT_ENOUGH = 1.07  # the length of people's reaches from peak speed on, over the straight line's
DETOUR_COSTS = (450.0, 60.0)  # millimetres of blockage that a straight line's length more is as bad as; tried in turn
ROUNDABOUT, PICKY_ATTEMPTS = 1.2, 4  # a reach of a greater `detour` is dropped, in so many first attempts
FINGER_BLUR = 0.9  # frames of a sample
FINGER_LAG, FINGERS_DONE = 1.15, 0.96  # the power of time by which fingers are delayed, and where their sample is cut


def _way_in(postures: Posture, seconds: float) -> HandPath:
    """Return the path through a sample's frames, without the flutter of its fingers."""
    angles = gaussian_filter1d(postures.angles, FINGER_BLUR, axis=0, mode="nearest")
    return hand_path(replace(postures, angles=angles), seconds)


def _paced(path: HandPath, bow: tuple[float, float], peak_at: float, careful: bool) -> HandPath:
    """Return a sampled way in with a person's timing, and one of BOWS."""
    points, (size, earlier) = path(CURVE_POINTS).position, bow
    gone = evenly(points)[0]
    departures = PchipInterpolator(gone, points - points[0] - gone[:, None] * (points[-1] - points[0]))
    line = points[0] + CURVE_POINTS[:, None] * (points[-1] - points[0])
    points = line + size * departures(CURVE_POINTS + earlier * np.sin(np.pi * CURVE_POINTS))
    curve, metres = PchipInterpolator(evenly(points)[0], points), float(length(points[-1] - points[0]))

    def paced(time: Array) -> Posture:
        fingers = path(time if careful else FINGERS_DONE * time**FINGER_LAG)
        return replace(fingers, position=curve(wrist_progress(time, metres, peak_at, careful)))

    return paced


def _clearest_approach(
    context: SegmentContext, samples: SampleBatch, rows: list[int], side: Side, grasp: Grasp, surroundings: Surroundings
) -> Approach | None:
    """Return the straightest and clearest of some samples' paths that can be repaired, or None.

    A release is reversed.
    """
    builder, leaves = context.builder, context.kind.verb == "release"
    prop, body = builder.workspace.prop, builder.bodies[side]
    drawn = {row: _way_in(samples.hand(row, side)[:: -1 if leaves else 1], samples.seconds(row)) for row in rows}
    start = None if leaves else context.state.hands[side]
    touch = first_touch(prop, body, surroundings, grasp, start or drawn[rows[0]](np.zeros(1)))
    ways, peak_at = list(product(rows, BOWS)), PEAK_AT + deviation(builder.rng, TIMING.peak_spread)

    def candidates() -> Iterator[tuple[int, tuple[float, float], HandPath, bool]]:
        for careful in (False, True):
            paths = [
                pinned(_paced(pinned(drawn[row], start, touch), bow, peak_at, careful), None, touch)
                for row, bow in ways
            ]
            detours = np.array([max(detour(path) - STRAIGHT_ENOUGH, 0) for path in paths])
            blocked = blockage(prop, body, surroundings, paths)
            for best in dict.fromkeys(int(np.argmin(blocked + cost * detours)) for cost in DETOUR_COSTS[careful:]):
                yield *ways[best], paths[best], careful

    for row, bow, way, careful in candidates():
        frames = round(CHECK_FPS * samples.seconds(row))
        if path := repaired(prop, body, surroundings, way, frames):
            seconds = builder.release_seconds(path, context.kind.name == "loosen") if leaves else None
            times = np.linspace(0, 1, context.kind.frames)
            draft, bowed = (_paced(drawn[row], each, peak_at, careful)(times) for each in (bow, BOWS[-1]))
            return Approach(side, grasp, path, seconds, draft, float(length(draft.position - bowed.position).max()))
    return None


def _approach(
    context: SegmentContext, samples: SampleBatch, row: int, side: Side, grasp: Grasp, surroundings: Surroundings
) -> Approach | None:
    """Return an approach by the sample's own path, or else by new samples that are conditioned on the grasp."""
    grasp = context.builder.under_load(side, grasp, surroundings)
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
    context.cleanup.straightening = max(context.cleanup.straightening, approach.straightening)
    closed = pinned(approach.path, None, approach.grasp.posture)  # since a sample includes the closing
    context.cleanup.of_hand(pinned(hand_spline(approach.draft), None, drawn_end)(times), closed(times))


def _alone(context: SegmentContext, samples: SampleBatch, side: Side) -> Iterator[tuple[tuple[Approach, Posture], ...]]:
    """Yield approaches of one hand, each with its unsettled grasp."""
    builder, ends = context.builder, samples.ends(side)
    room = surroundings = builder.surroundings(side)
    if context.kind.name == "join":
        room = builder.with_way_out(surroundings, other_side(side)) if context.task.spec.pair else surroundings
    rows: dict[Approach, int] = {}

    def approaches() -> Iterator[Approach]:
        for row, grasp in islice(grasps_among(context, side, ends, objectives_of(context, side), room), GRASPS_TRIED):
            if approach := _approach(context, samples, row, side, grasp, surroundings):
                rows[approach] = row
                yield approach

    # Another attempt may well find a grasp on the near side, if any grasp will do.
    is_picky = builder.setbacks < PICKY_ATTEMPTS and not (context.task.spec.purposeful or builder.grasps)
    if (best := most_direct(approaches())) and not (is_picky and detour(best.path) > ROUNDABOUT):
        yield ((best, ends.snapped[rows[best], None]),)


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
