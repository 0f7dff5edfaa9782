"""A sampled change of grip, solved step by step so that the fingers keep hold of the prop."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from ...arrays import Array, length
from ...grasp.search import Grasp, near
from ...grasp.surroundings import OPEN_AIR
from ...hand.joints import Posture
from ...hand.paths import HandPath, difference, offset
from ..regrip import Route, progress, slide_along
from .carry import carry_of, perform
from .context import SegmentContext
from .grasps import grasps_among, objectives_of
from .tracks import LEVER, hand_path

BATCH, GOALS = 14, 3  # samples, and the most of their grasps that are tried
_TIMES = np.linspace(0, 1, 64)
NEARNESS = 0.3  # the weight on keeping the new grasp's directions near the old one's
LATEST_START = 0.7  # of a slide, as a share of its segment


def _progress(postures: Posture) -> Array:
    """Return the (T,) share of the way from the first posture to the last, made never to fall."""
    change = difference(postures, postures[:1]) * np.r_[[1] * 3, [LEVER] * 3, [LEVER / 3] * 21]
    from_start, to_end = length(change), length(change - change[-1])
    return np.maximum.accumulate(from_start / (from_start + to_end + 1e-9))


def _begins(shares: Array) -> float:
    """Return the share of the segment at which a slide with the usual timing best matches the (64,) progress."""
    starts = np.linspace(0, LATEST_START, 29)[:, None]
    return float(
        starts[np.abs(progress(np.clip((_TIMES - starts) / (1 - starts), 0, 1)) - shares).sum(axis=1).argmin(), 0]
    )


def _route(path: HandPath, first: Grasp, last: Grasp) -> HandPath:
    """Return the sampled slide at an even rate, bent to run between two grasps."""
    begins = _begins(_progress(path(_TIMES)))
    ends = difference(Posture.join([first.posture, last.posture]), path(np.array([begins, 1.0])))

    def even(shares: Array) -> Posture:
        time = begins + (1 - begins) * np.interp(shares, progress(_TIMES), _TIMES)
        return offset(path(time), np.c_[1 - shares, shares] @ ends)

    return even


def regrip(context: SegmentContext) -> bool:
    """Add a sampled change of grip to the builder, and return whether one could be solved."""
    builder, side, samples = context.builder, context.state.lead, context.sample(BATCH)
    old, body, ends = builder.grasps[side], builder.bodies[side], samples.ends(side)
    objectives = [
        (price, near(objective, old, body.model.handedness, NEARNESS))
        for price, objective in objectives_of(context, side)
    ]
    goals = list(islice(grasps_among(context, side, ends, objectives, OPEN_AIR), GOALS))
    sampled = [hand_path(samples.hand(row, side), samples.seconds(row)) for row, _ in goals]
    ways: list[tuple[Grasp, Route]] = [(goal, partial(_route, path)) for (_, goal), path in zip(goals, sampled)]
    downs = np.r_[objectives[0][1].downs, -builder.pose[2:3, :3]]
    slid = slide_along(builder.workspace.prop, body, old, ways, downs)
    if slid is None:
        return False
    number, grasp, path = slid
    row, begins = goals[number][0], _begins(_progress(sampled[number](_TIMES)))
    carry, unsettled = carry_of(context, samples, row), replace(grasp, posture=ends.snapped[row : row + 1])
    context.cleanup.of_hand(_route(sampled[number], old, unsettled)(progress(_TIMES)), path(_TIMES))
    start, clock = perform(context, carry)
    after = clock.time_of(begins) / clock.seconds

    def in_step(time: Array) -> Posture:  # with the prop's swing, so that the wrist keeps still
        return path(np.clip((clock(after + (1 - after) * time) - begins) / (1 - begins), 0, 1))

    builder.slide(side, in_step, start + after * clock.seconds, (1 - after) * clock.seconds, grasp)
    return True
