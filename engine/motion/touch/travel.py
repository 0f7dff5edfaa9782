"""A touching hand's way to its work and back, and the beats and the span of that work."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ...arrays import UP, Array, length, unit
from ...clip import Beat, BeatKind
from ...errors import DeadEnd
from ...grasp.depth import CLEARANCE
from ...hand.joints import Posture
from ...hand.paths import HandPath, backwards, distance_along
from ...hand.skeleton import Side
from ...manner.style import PLAIN, Style
from ...maths.easing import PEAK_AT, ease
from ...scene.world import World
from ..builder import CARRY_SECONDS, FIRST_MOMENT, LAG, MotionBuilder
from ..durations import TIMING, deviation
from ..places import waiting_posture
from ..reach import ARC, ARC_NOISE, CAREFUL_ARRIVAL, DETOURS, arc_of, arched_path
from ..timeline import Span
from .room import Room

NODES = np.r_[np.linspace(0.06, 0.6, 12), np.linspace(0.64, 0.94, 9)]  # shares of a way, at which it is measured
ROOM_AT = ease(NODES, 0, 0.3) * ease(1 - NODES, 0.08, 0.5)  # the share of CLEARANCE that it should have at each
GRAZING = 0.0012  # metres by which a way may lack that
WAYS_AT_ONCE, MOST_WAYS = 3, 24
BACKS_OFF = 0.6  # the share of a grasp's retreat that a touch needs, since no finger has to get round anything
SECOND_WAY_COST = 0.8  # for each place down the list of directions in which to back off, in the units of DETOURS
RISE = 0.25  # of a hand that backs off, for each 1 along the surface's normal
QUICKER = 0.85  # a touch's reach against a grasp's, whose fingers have to open and close
HOVER, HOVER_SECONDS = 0.045, 0.3  # metres from the surface, and the time to there, between two repeats
LEAVES_AT = 0.55  # the share of a way out, counted from its end, at which the hand is fastest


@dataclass(frozen=True, eq=False)
class Work:
    """What one hand does between its reach and its return. The path is in the workspace."""

    room: Room  # as the hand arrives
    room_after: Room
    grip: str
    path: HandPath
    normals: tuple[Array, Array]  # (3,) each: the ways in which the hand backs off, at the start and at the end
    touches_after: float = 0.0  # the share of the time before the first touch. If 0, the reach runs into that

    @property
    def side(self) -> Side:
        return self.room.side


def way_in(
    room: Room,
    far: Posture,
    end: Posture,
    normal: Array,
    rng: np.random.Generator,
    peak_at: float,
    stops: bool,
    style: Style = PLAIN,
) -> HandPath:
    """Return a clear path from `far` to `end`, which it comes to against a normal. It `stops` there, or runs on."""
    way = (end.position - far.position)[0]
    aside, span = unit(np.cross(way, UP)), float(length(way))
    arc = span * ((ARC + deviation(rng, ARC_NOISE)) * UP + deviation(rng, ARC_NOISE) * aside)
    arc += arc_of(style, room.side, way, UP)
    wristward = room.body.model.handedness * end.rotation[0, :, 0]
    retreats = unit([normal + RISE * UP, normal + wristward, normal + 2 * UP + 1e-3 * wristward, wristward])
    options = sorted(product(enumerate(retreats), DETOURS), key=lambda each: SECOND_WAY_COST * each[0][0] + each[1][-1])

    def path_by(retreat: Array, detour: Array) -> HandPath:
        out, over, around, beside, _ = detour
        bow, back = arc + over * UP + around * retreat + beside * aside, min(BACKS_OFF * out + span / 8, span)
        path = arched_path(far, end, back * retreat, bow, end.angles, peak_at, stops)
        return (lambda time: path(CAREFUL_ARRIVAL * time)) if stops else path

    ends = np.minimum(np.minimum(*room.clearances(Posture.join([far, end]))), 0)
    wanted = CLEARANCE * ROOM_AT + np.interp(NODES, (0, 1), ends)
    for first in range(0, MOST_WAYS, WAYS_AT_ONCE):
        paths = [path_by(retreat, detour) for (_, retreat), detour in options[first : first + WAYS_AT_ONCE]]
        gaps = np.minimum(*room.clearances(Posture.join([path(NODES) for path in paths]))).reshape(len(paths), -1)
        if (clear := (gaps > wanted - GRAZING).all(axis=1)).any():
            return paths[int(clear.argmax())]
    raise DeadEnd("the hand has no way to the place")


def ways_of(builder: MotionBuilder, work: Work, hovers: bool) -> tuple[HandPath, HandPath]:
    """Return a hand's way in to its work, and its way out: to rest or, if it `hovers`, only off the surface."""
    rng, (first, last) = builder.rng, (work.path(np.array([share])) for share in (0.0, 1.0))
    far, peak_at = builder.free_posture(work.side), PEAK_AT + deviation(rng, TIMING.peak_spread)
    coming = way_in(work.room, far, first, work.normals[0], rng, peak_at, work.touches_after > 0, builder.style)
    room = work.room_after
    far = replace(last, position=last.position + HOVER * work.normals[1])
    if not hovers or np.min(room.clearances(far)) < CLEARANCE:
        far = waiting_posture(
            builder.workspace, room.body, room.pose, rng, np.array([builder.time + CARRY_SECONDS]), World()
        )
    return coming, backwards(way_in(room, far, last, work.normals[1], rng, LEAVES_AT, stops=False))


def add_work(
    builder: MotionBuilder, works: Sequence[Work], ways: Sequence[tuple[HandPath, HandPath]], seconds: float
) -> float:
    """Add the reach of one or two hands, so many seconds of work, and their return. Return when the work starts."""

    def lasting(path: HandPath, usual: float) -> float:
        return builder.lasting(HOVER_SECONDS if distance_along(path) < 2 * HOVER else QUICKER * usual)

    coming = max(lasting(path, TIMING.reach_seconds(distance_along(path))) for path, _ in ways)
    going = max(lasting(path, TIMING.release_seconds(distance_along(path), briefly=False)) for _, path in ways)
    timing = builder.retiming("reach", coming)
    coming, leavings = timing.seconds, [builder.leaving(path, going) for _, path in ways]
    going = max(seconds for seconds, _ in leavings)
    sets_off = max(
        builder.advance(coming, early=coming), FIRST_MOMENT, *(builder.free_at.get(w.side, 0) for w in works)
    )
    start, timeline = sets_off + coming, builder.timeline
    for number, (work, (way_there, _), (_, way_back)) in enumerate(zip(works, ways, leavings)):
        side, lag, touches = work.side, LAG * number, start + work.touches_after * seconds
        gaps = work.room.least_gaps if len(works) == 1 else None
        builder.free_move(side, sets_off + lag, coming - lag, builder.reaching(side, way_there, timing, gaps))
        builder.free_move(side, start, seconds, work.path)
        builder.free_move(side, start + seconds, going - lag, way_back)
        timeline.spans.append(Span(side, work.grip, touches, start + seconds))
        beats: dict[BeatKind, float] = {"reach": sets_off + lag, "contact": touches, "release": start + seconds}
        for kind, time in beats.items():
            timeline.beats.append(Beat(kind, time, side, step=builder.step, grip=work.grip * (kind == "contact")))
    builder.skip_to(start + seconds, works[0].room_after.pose)
    builder.advance(going, overlap=TIMING.overlap * going)
    return start
