"""Motion that was planned in a still scene, carried along by what moves: the body, a support or a target."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, field

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import distance_transform_edt, gaussian_filter1d

from ..arrays import Array, length, transform
from ..body.turns import mixed_motion
from ..hand.joints import linkage_of
from ..hand.probes import HandBody
from ..hand.skeleton import Side
from ..maths.easing import ease
from ..maths.tracks import Track
from ..plan.workspace import Workspace
from ..scene.obstacles import ABOVE_TABLE, AIRBORNE, Obstacles, box_around
from ..scene.performer import FACE, BodyMotion
from .timeline import Timeline

RATE = 30.0  # samples a second of the shares that each anchor has
TAKES_UP, CATCHES_UP = 0.5, 0.8  # seconds in which a prop or a hand joins the body, and in which it joins a target
AT_THE_FACE, OFF_THE_FACE = 0.06, 0.22  # metres between the prop and the nearest of FACE
AT_THE_PROP, AT_A_TARGET = 0.05, 0.12  # metres
THROWN_IN = 0.1  # seconds before and after a flight in which nothing carries the prop along either
SMOOTHING = 0.045  # seconds


@dataclass(frozen=True, eq=False)
class Anchors:
    """How things move away from where the activity was planned, in the user's space. None keeps still."""

    motion: BodyMotion | None = None  # of the performer
    planned: Array = field(
        default_factory=lambda: np.array([np.eye(4)] * 2)
    )  # that of its body and its head, as planned
    support: Track | None = None  # what the prop would do if it were left alone
    target: Track | None = None

    def __bool__(self) -> bool:
        return any((self.motion, self.support, self.target))

    @property
    def body(self) -> Track | None:
        return self._away_from_plan(0)

    @property
    def head(self) -> Track | None:
        return self._away_from_plan(1)

    def _away_from_plan(self, part: int) -> Track | None:
        motion, back = self.motion, np.linalg.inv(self.planned[part])
        return (lambda times: motion.at(times)[part] @ back) if motion else None


class Ride:
    """A carried prop and a free hand go with the body, or near the face with the head.

    A prop at rest goes with its support, one at a target with that, and a hand at the prop with the prop.
    """

    def __init__(
        self, timeline: Timeline, workspace: Workspace, hands: dict[Side, HandBody], anchors: Anchors, in_hand: bool
    ) -> None:
        self.workspace, self.anchors = workspace, anchors
        self._times = times = np.arange(int((timeline.seconds + 2 * CATCHES_UP) * RATE)) / RATE
        frames, prop = timeline.sample(times), workspace.prop
        outline = transform(frames.prop, prop.outline)
        unmoved = _is_at(outline, transform(timeline.start, prop.outline))
        waiting, at_target = np.minimum.accumulate(unmoved), _at_target(workspace, timeline, times, outline)
        at_rest, at_home = (
            _at_rest(workspace, timeline, outline),
            _is_at(outline, transform(workspace.home, prop.outline)),
        )
        anchored = at_target | at_rest
        if in_hand:  # where it starts is no place of rest
            anchored &= ~waiting
        if workspace.handled.joint or any(segment.kind == "given" for segment in timeline.link_segments):
            anchored[:] = True
        flying = times < timeline.since
        for flight in timeline.flights:
            flying |= (times >= flight.start - THROWN_IN) & (times <= flight.end + THROWN_IN)
        anchored |= flying
        face = np.array([workspace.performer.landmark(name) for name in FACE])
        from_face = length(outline[:, :, None] - face).min(axis=(1, 2))
        shares = [
            gaussian_filter1d(1 - ease(from_face, AT_THE_FACE, OFF_THE_FACE), SMOOTHING * RATE, mode="nearest"),
            _away_from(anchored, TAKES_UP),
            (1 - _away_from(at_target, CATCHES_UP)) * _away_from(waiting | at_home, CATCHES_UP),
            (1 - _away_from(unmoved if np.allclose(timeline.start, workspace.home) else waiting, TAKES_UP))
            * _away_from(flying, TAKES_UP)
            * (not timeline.since),  # a caught prop leaves the way that it was on
        ]
        self._prop_shares = PchipInterpolator(times, np.transpose(shares))
        self._hand_shares = {}
        for side, posture in frames.hands.items():
            centres = hands[side].bulk.centres(linkage_of(hands[side].model).transforms(posture))
            paths = [frames.prop, *(timeline.poses(times, link) for link in timeline.parted)]
            local = np.array([transform(np.linalg.inv(poses), centres) for poses in paths])
            gaps = (
                np.maximum(prop.field(local)[0], length(local - np.clip(local, *prop.bounds))) - hands[side].bulk.radii
            )
            at_prop = gaps.min(axis=(0, 2)) < AT_THE_PROP
            for span in (span for span in timeline.spans if span.side == side):
                at_prop |= (times >= span.start) & (times <= span.end)
            self._hand_shares[side] = PchipInterpolator(times, _away_from(at_prop, TAKES_UP))

    def with_anchors(self, anchors: Anchors) -> Ride:
        ride = copy(self)
        ride.anchors = anchors
        return ride

    def of_prop(self, times: Array, own_times: Array, poses: Array) -> Array:
        """Return (T, 4, 4) motions to add to the prop's planned poses, at the clip's `times` and the activity's own."""
        at_face, free, at_target, at_start = self._prop_shares(own_times.clip(0, self._times[-1])).clip(0, 1).T
        middles, anchors = transform(poses, self.workspace.prop.centroid[None])[:, 0], self.anchors
        motion = np.tile(np.eye(4), (len(times), 1, 1))
        for track, shares in (
            (anchors.body, free),
            (anchors.head, free * at_face),
            (anchors.target, at_target),
            (anchors.support, at_start),
        ):
            motion = self._towards(motion, track, times, shares, middles)
        return motion

    def of_hand(self, side: Side, times: Array, own_times: Array, carried: Array, wrists: Array) -> Array:
        """Likewise for a hand, given what `of_prop` adds to the prop."""
        shares = self._hand_shares[side](own_times.clip(0, self._times[-1])).clip(0, 1)
        body = self.anchors.body or (lambda at: np.tile(np.eye(4), (len(at), 1, 1)))
        return self._towards(carried, body, times, shares, wrists)

    def _towards(self, motion: Array, track: Track | None, times: Array, shares: Array, points: Array) -> Array:
        if track is None or not (some := shares > 1e-9).any():
            return motion
        motion, other = motion.copy(), self.workspace.motion_from_user(track(times[some]))
        motion[some] = mixed_motion(motion[some], other, shares[some], points[some])
        return motion


def _is_at(outlines: Array, outline: Array) -> Array:
    return length(outlines - outline).max(axis=1) < AIRBORNE


def _at_rest(workspace: Workspace, timeline: Timeline, outline: Array) -> Array:
    """Return (T,) whether the prop is at rest, at work on the table, or where it meets another performer."""
    resting = np.any([_is_at(outline, transform(rest, workspace.prop.outline)) for rest in timeline.rests], axis=0)
    if workspace.table_height is not None:
        resting |= outline[..., 2].min(axis=1) < workspace.table_height + 2 * AIRBORNE
    if workspace.meeting:
        resting |= length(outline - workspace.meeting.place).min(axis=1) < AT_A_TARGET
    return resting


def _at_target(workspace: Workspace, timeline: Timeline, times: Array, outline: Array) -> Array:
    """Return (T,) whether the prop is near an object that a step aims it at, in that step or after the last."""
    near = np.zeros(len(times), bool)
    for step, start, end in timeline.steps:
        if step.target in workspace.targets:
            target = Obstacles.of([workspace.targets[step.target]]).within(*box_around(outline, AT_A_TARGET))
            if workspace.table_height is not None:
                target = target.only(target.face_boxes[:, 1, 2] > workspace.table_height + ABOVE_TABLE)
            stays = end == timeline.steps[-1][2]
            near |= (
                (times >= start)
                & ((times <= end) | stays)
                & (target.nearest(outline[:, ::8])[0].min(axis=1) < AT_A_TARGET)
            )
    return near


def _away_from(marked: Array, seconds: float) -> Array:
    """Return (T,) shares from 0 at the marked frames to 1 at so many seconds from them."""
    if not marked.any():
        return np.ones(len(marked))
    shares = ease(distance_transform_edt(~marked) / RATE, 0, seconds)
    return gaussian_filter1d(shares, SMOOTHING * RATE, mode="nearest") * ~marked
