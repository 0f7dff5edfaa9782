"""The way of an empty hand to where it catches, or back to rest, clear of the scenery and of the flying prop."""

from __future__ import annotations

import numpy as np

from ...arrays import UP, Array, length, transform
from ...hand.joints import Posture, linkage_of
from ...hand.paths import HandPath, turned
from ...hand.skeleton import Side, other_side
from ...maths.easing import arrive, ease
from ...maths.tracks import Track
from ...scene.world import Spheres, World
from ..builder import MotionBuilder
from ..places import waiting_posture

# Metres by which a path bows, as (outwards, forwards, up), the plainest first.
BOWS = np.array(
    [(0, 0, 0.02), (0.05, 0, 0.05), (0, -0.07, 0.06), (0.12, -0.04, 0.02), (0, 0, 0.14), (0.1, -0.12, 0.14)]
)
SHARES = np.linspace(0.1, 1, 19)  # of its time, at which it is tried
ROOM = 0.012  # metres that it should leave
LINGERS = 0.1  # seconds at the end of the follow-through
RETURN_SECONDS = 1.05  # for a metre; a shorter way takes nearly as long
RAISED_BY = (0.0, 0.1, 0.2)  # metres, of a hand that waits, to let the prop roll by


def _lacking(builder: MotionBuilder, side: Side, postures: Posture, times: Array, prop: Track) -> float:
    """Return the metres of room that a hand lacks in (T,) postures, summed. `prop` takes the timeline's times."""
    workspace, body, other = builder.workspace, builder.bodies[side], other_side(side)
    centres = body.bulk.centres(linkage_of(body.model).transforms(postures))[:, ::2]
    local = transform(np.linalg.inv(prop(times)), centres)
    gaps = np.maximum(workspace.prop.field(local)[0], length(local - np.clip(local, *workspace.prop.bounds)))
    around = builder.around(np.eye(4))
    gaps = np.minimum(gaps, np.minimum(around.distance(centres), workspace.to_bodies(centres)[0]))
    if other in builder.timeline.hand_segments:
        theirs = builder.spheres(other, builder.timeline.postures(other, times, prop(times)))[0]
        hand = Spheres(("",), theirs.reshape(len(times), -1, 3), builder.bodies[other].bulk.radii)
        gaps = np.minimum(gaps, World((hand,)).closest(centres)[0])
    gaps = (gaps - body.bulk.radii[::2]).min(axis=1)
    return float(np.maximum(min(ROOM, gaps[-1]) - gaps, 0).sum() + len(gaps) * max(-gaps[-1], 0))


def clear_path(
    builder: MotionBuilder, side: Side, first: Posture, last: Posture, start: float, seconds: float, prop: Track
) -> tuple[HandPath, float]:
    """Return the plainest clear path between two postures in the world, and the room that it still lacks."""

    def bowed(bow: Array) -> HandPath:
        def path(time: Array) -> Posture:
            gone, shaped = arrive(time)[:, None], ease(time)
            position = first.position + gone * (last.position - first.position) + 4 * gone * (1 - gone) * bow
            angles = first.angles + shaped[:, None] * (last.angles - first.angles)
            return Posture(turned(first.rotation[0], last.rotation[0], shaped), position, angles)

        return path

    found = []
    bows = (
        BOWS
        * np.r_[min(float(length(last.position - first.position)[0]) / BOWS.max(), 1), np.ones(len(BOWS) - 1)][:, None]
    )
    for path in map(bowed, bows @ builder.workspace.arm(side).axes):
        found.append((path, _lacking(builder, side, path(SHARES), start + seconds * SHARES, prop)))
        if not found[-1][1]:
            break
    return min(found, key=lambda way: way[1])


def go_to_rest(builder: MotionBuilder, side: Side, prop: Track, until: float) -> None:
    """Bring a hand back from its follow-through, to wait where the prop does not come `until` a time."""
    first, start, ways = builder.free[side], builder.free_at[side] + LINGERS, []
    rest, times = prop(np.array([until]))[0], np.array([start])
    usual = waiting_posture(builder.workspace, builder.bodies[side], rest, builder.rng, times, World())
    seconds = builder.lasting(RETURN_SECONDS * float(length(usual.position - first.position)[0] + ROOM) ** 0.25)
    waits = np.arange(start + seconds, max(until, start + seconds + 1e-6), 1 / 30)
    for rise in RAISED_BY:
        last = Posture(usual.rotation, usual.position + rise * UP, usual.angles)
        path, lacking = clear_path(builder, side, first, last, start, seconds, prop)
        ways.append((path, lacking + _lacking(builder, side, last[np.zeros(len(waits), int)], waits, prop)))
        if ways[-1][1] < ROOM:
            break
    builder.free_move(side, start, seconds, min(ways, key=lambda way: way[1])[0])
