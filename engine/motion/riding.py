"""A clip that was drawn for a performer who keeps still, carried along by one who moves."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import distance_transform_edt, gaussian_filter1d
from scipy.spatial.transform import Rotation, RotationSpline

from ..arrays import Array, length, rigid, transform
from ..body.turns import mixed_motion
from ..hand.joints import linkage_of
from ..hand.probes import Body
from ..hand.skeleton import Side
from ..maths.easing import ease
from ..plan.workspace import Workspace
from ..request import Request
from ..scene.obstacles import ABOVE_TABLE, AIRBORNE, Obstacles
from ..scene.performer import BodyMotion
from .timeline import Frames, Timeline

TAKES_UP = 0.5  # seconds in which a prop that leaves its rest, or a hand that leaves a prop, joins the body
AT_THE_FACE, OFF_THE_FACE = 0.06, 0.22  # between the prop and the nearest of FACE
FACE = ("mouth", "eyes", "right_ear", "left_ear")
WALKS = 0.15  # a body that strays less than this only sways
AT_THE_PROP, AT_A_TARGET = 0.02, 0.12


def performed(
    timeline: Timeline, times: Array, workspace: Workspace, bodies: dict[Side, Body], request: Request
) -> Frames:
    """The timeline at some times, which are frames of the request's rate, carried along if the performer moves."""
    motion = request.stage.performer.motion if request.stage.performer else None
    if motion is None:
        return timeline.sample(times)
    if not (request.seconds or request.path):
        times = _carried_on(times, timeline, motion, request.fps, workspace.scale)
    return _ridden(timeline.sample(times), timeline, workspace, bodies, motion, request)


def _carried_on(times: Array, timeline: Timeline, motion: BodyMotion, fps: float, scale: float) -> Array:
    """The timeline's times, with its last pose kept for as long as the performer walks on with the prop."""
    seconds = np.arange(len(times) - 1, round(min(motion.shot_seconds, motion.times[-1]) * fps) + 1) / fps
    if len(seconds) < 2 or all(span.end < np.inf for span in timeline.spans):
        return times
    path = transform(_resampled(motion.times, motion.body, seconds), motion.middle[None])[:, 0]
    return np.pad(times, (0, len(seconds) - 1), "edge") if length(path - path[0]).max() > WALKS * scale else times


def _ridden(
    frames: Frames,
    timeline: Timeline,
    workspace: Workspace,
    bodies: dict[Side, Body],
    motion: BodyMotion,
    request: Request,
) -> Frames:
    """Free hands and a carried prop go with the body, or near the face with the head.

    A prop that is at rest, or has a path of its own, is left as it is, and so is a hand at it.
    """
    seconds = np.arange(len(frames.times)) / request.fps
    body, head = (
        workspace.motion_from_user(_resampled(motion.times, path, seconds)) for path in (motion.body, motion.head)
    )
    outline = transform(frames.prop, workspace.prop.outline)
    middle, still = outline.mean(axis=1), np.broadcast_to(np.eye(4), body.shape)
    face = np.array([workspace.performer.landmark(name) for name in FACE])
    from_face = length(outline[:, :, None] - face).min(axis=(1, 2))
    at_face = gaussian_filter1d(1 - ease(from_face, AT_THE_FACE, OFF_THE_FACE), 0.05 * request.fps, mode="nearest")
    anchored = _anchored(workspace, timeline, outline)
    if request.in_hand:  # where it starts is no place of rest
        anchored &= ~np.minimum.accumulate(anchored)
    freedom = _away_from(anchored | bool(request.path), request.fps)
    carried = mixed_motion(still, mixed_motion(body, head, at_face, middle), freedom, middle)

    hands = {}
    for side, posture in frames.hands.items():
        centres = bodies[side].bulk.centres(linkage_of(bodies[side].model).transforms(posture))
        poses = [frames.prop] if frames.piece is None else [frames.prop, frames.piece]
        gaps = [workspace.prop.field(transform(np.linalg.inv(pose), centres))[0] for pose in poses]
        tied = (np.min(gaps, axis=0) - bodies[side].bulk.radii).min(axis=1) < AT_THE_PROP
        tied[0] |= any(start.side == side for start in request.starts)
        hands[side] = posture.moved(mixed_motion(carried, body, _away_from(tied, request.fps), posture.position))
    piece = None if frames.piece is None else carried @ frames.piece
    return replace(frames, prop=carried @ frames.prop, hands=hands, piece=piece)


def _resampled(times: Array, path: Array, seconds: Array) -> Array:
    seconds = seconds.clip(times[0], times[-1])
    rotations = RotationSpline(times, Rotation.from_matrix(path[:, :3, :3]))(seconds)
    return rigid(rotations.as_matrix(), CubicSpline(times, path[:, :3, 3])(seconds))


def _anchored(workspace: Workspace, timeline: Timeline, outline: Array) -> Array:
    """(T,) whether the prop is at rest, at work on the table, or at an object that it is aimed at."""
    anchored = np.zeros(len(outline), bool)
    for rest in timeline.rests:
        anchored |= length(outline - transform(rest, workspace.prop.outline)).max(axis=1) < AIRBORNE
    if workspace.table_height is not None:
        anchored |= outline[..., 2].min(axis=1) < workspace.table_height + 2 * AIRBORNE
    targets = Obstacles.of(list(workspace.targets.values())).within(*workspace.region)
    if workspace.table_height is not None:
        targets = targets.only(targets.face_boxes[:, 1, 2] > workspace.table_height + ABOVE_TABLE)
    anchored |= targets.nearest(outline[:, ::8])[0].min(axis=1) < AT_A_TARGET
    return anchored


def _away_from(marked: Array, fps: float) -> Array:
    """(T,) from 0 at the marked frames to 1 well away from them."""
    if not marked.any():
        return np.ones(len(marked))
    shares = ease(distance_transform_edt(~marked) / fps, 0, TAKES_UP)
    return gaussian_filter1d(shares, 0.04 * fps, mode="nearest") * ~marked
