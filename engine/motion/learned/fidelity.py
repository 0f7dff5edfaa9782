"""How far a sampled act is from what its action calls for. This only ranks samples, and never changes one."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import UP, Array, dot, length, transform
from ...grasp.specs import prop_direction
from ...plan.primitives import Stroke
from ..grasp_task import GraspTask
from ..scripted.source import waypoints_of
from ..waypoint_choice import options_for
from ..waypoints import WaypointPoses
from .face import at_the_face, places_of

# Misses that count as 1.
AT_THE_FACE, ELSEWHERE, STROKE_ADRIFT = 0.018, 0.06, 0.024  # metres
ASKEW, ROLLED, SPILLING = np.radians([17, 32, 12])
SMALL_STROKE = 0.4  # the share of its size that a stroke may lack
HARD, ABRUPT = 1.35, 0.7  # how much faster a blow falls than it rises, and the share of that speed that it lands with
SUBTLE = 0.015  # metres; a lone stroke that is smaller is not missed
LIP_ROOM = 0.022  # metres between the mouth and the skin
ARRIVED = 0.9  # the miss under which the prop has reached a waypoint
SEEN = 0.75  # the share of an action's strokes that must be there
BLOW_FRAMES = 12  # within which a blow rises, and within which it falls
LANDED = 0.01  # the share of a stroke within which a blow has landed
SOFTNESS_GAIN = 3  # the miss per unit by which a blow falls short of HARD or ABRUPT
LEAST_PEAK = 0.1  # the share of a stroke under which a peak is noise
TIP_STRICTNESS = 1.5  # a factor on the miss in angle, since tipping is the point of a pour
TIPPED_SHARE = 0.45  # of the whole turn from the furthest tip, within which the lip must stay put


def _directions(options: WaypointPoses, poses: Array) -> Array:
    """Return the (N, 2, 3) axis and roll direction of a waypoint in (N, 4, 4) poses, each over its tolerance."""
    waypoint, workspace = options.waypoint, options.workspace
    axis = workspace.rest_up if waypoint.axis is None else prop_direction(workspace.parts, waypoint.axis)
    roll = prop_direction(workspace.parts, waypoint.roll[0]) if waypoint.roll else np.zeros(3)
    if workspace.parts.traits.reversible:
        roll = np.zeros(3)
    return np.array([axis / ASKEW, roll / ROLLED]) @ np.swapaxes(poses[:, :3, :3], 1, 2)


def _arrival(options: WaypointPoses, poses: Array, strictness: float = 1.0) -> tuple[float, int]:
    """Return the least miss between the poses and any of a waypoint's, and the frame of the first arrival."""
    distances = length(places_of(options, poses)[:, None] - places_of(options, options.poses))
    angles = length(_directions(options, poses)[:, None] - _directions(options, options.poses)).max(axis=2)
    misses = np.maximum(distances / (AT_THE_FACE if at_the_face(options) else ELSEWHERE), strictness * angles).min(
        axis=1
    )
    there = misses <= max(misses.min(), ARRIVED)  # it may come back nearer after a stroke, but the first visit counts
    return float(misses.min()), int(np.argmax(there & np.r_[misses[1:] >= misses[:-1], True]))


def _softness(heights: Array, tops: Array) -> float:
    """Return the miss of the softest blow, which is over 1 if it falls little faster than it rose or lands slowly."""
    falls, misses = -np.diff(heights), []
    for top in tops:
        after = heights[top : top + BLOW_FRAMES]
        fall = falls[top : top + max(int(np.argmax(after < after.min() + LANDED)), 1)]
        if not len(fall) or fall.max() <= 0:
            return np.inf
        rise = -falls[max(top - BLOW_FRAMES, 0) : top].min()
        misses += [
            1 + SOFTNESS_GAIN * (HARD - fall.max() / rise),
            1 + SOFTNESS_GAIN * (ABRUPT - fall[-2:].max() / fall.max()),
        ]
    return max(misses)


def _strokes(options: WaypointPoses, poses: Array, arrival: int, stroke: Stroke) -> float:
    """Return the miss in the size and number of strokes that the prop makes from where it arrived."""
    pose, outline = poses[arrival : arrival + 1], options.workspace.prop.outline
    here = replace(options, poses=pose, points=options.points_in(pose))
    far = here.stroke(stroke, np.ones(1), np.zeros(1))[0] @ pose
    moves = transform(far - pose, outline)[0]
    most = length(moves).argmax()
    if length(moves[most]) < SUBTLE and stroke.count == 1:
        return 0.0
    along = transform(poses - pose, outline[most : most + 1])[:, 0] @ moves[most] / dot(moves[most], moves[most])
    first = max(arrival - len(poses) // 3, 0)
    from scipy.signal import find_peaks  # slow to load, and only for actions with strokes

    peaks, properties = find_peaks(along[first:], prominence=LEAST_PEAK)
    needed = int(np.ceil(SEEN * stroke.count))
    if len(peaks) < needed:
        return 1 / SMALL_STROKE
    miss = (1 - np.sort(properties["prominences"])[-needed]) / SMALL_STROKE
    if stroke.profile == "blow":
        miss = max(miss, _softness(along, first + peaks[np.argsort(properties["prominences"])[-stroke.count :]]))
    return float(miss)


def _tipping(options: WaypointPoses, poses: Array, stroke: Stroke) -> float:
    """Return the miss in how far and where the prop tips, and in how still its lip or spout stays meanwhile."""
    assert stroke.turn
    tipped = replace(options, poses=options.stroke(stroke, np.ones(1), np.zeros(1))[:, 0] @ options.poses)
    miss = _arrival(tipped, poses, TIP_STRICTNESS)[0]
    axes = _directions(options, poses)[:, 0] * ASKEW
    furthest = int(axes[:, 2].argmin())
    meanwhile = length(axes - axes[furthest]) < TIPPED_SHARE * np.radians(stroke.turn[2])
    path = transform(poses, options.points_in(poses[furthest : furthest + 1]))[:, 0]
    return max(miss, float(length(path[meanwhile] - path[furthest]).max()) / STROKE_ADRIFT)


def _visit(options: WaypointPoses, poses: Array) -> float:
    """Return the worst miss of a waypoint and its strokes."""
    strokes = [gesture for gesture in options.waypoint.gestures if isinstance(gesture, Stroke)]
    if strokes and strokes[0].profile == "dwell" and strokes[0].turn:
        return _tipping(options, poses, strokes[0])
    miss, arrival = _arrival(options, poses)
    return max([miss, *(_strokes(options, poses, arrival, stroke) for stroke in strokes)])


class ActionFidelity:
    """Measures sampled acts against the waypoints of a task's action."""

    def __init__(self, task: GraspTask) -> None:
        builder = task.builder
        pair = len(builder.grasps) == 2 and not task.needs_a_free_hand
        self._waypoints = [options_for(builder, waypoint, builder.lead, pair) for waypoint in waypoints_of(task)]
        self._workspace, self._hands = builder.workspace, builder.load().riders

    @property
    def face(self) -> WaypointPoses | None:
        """The last of the action's waypoints at the performer's face, if it has any."""
        return next(filter(at_the_face, reversed(self._waypoints)), None)

    def __call__(self, poses: Array) -> float:
        """Return the worst miss of (T, 4, 4) poses at CHECK_FPS: near 0 if they do all that is asked, 1 if it shows."""
        misses, upright = [0.0], self._workspace.parts.opening is not None
        for options in self._waypoints:
            misses.append(_visit(options, poses))
            turns = any(isinstance(gesture, Stroke) and gesture.turn for gesture in options.waypoint.gestures)
            upright &= options.waypoint.along == (tuple(UP),) and not turns
        if any(options.waypoint.point == "near" for options in self._waypoints):  # a bite, and not of the fingers
            mouth = transform(np.linalg.inv(poses), self._workspace.performer.landmark("mouth")[None])
            misses.append(LIP_ROOM / max((length(mouth - self._hands[0]) - self._hands[1]).min(), 1e-3))
        if upright:
            tilts = length(poses[:, :3, :3] @ self._workspace.rest_up - UP)
            misses.append((tilts.max() - tilts[0]) / SPILLING)
        return max(misses)
