"""How far a sampled act is from what its action calls for. It only judges samples: nothing of it goes into one."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.signal import find_peaks

from ...arrays import UP, Array, dot, length, transform
from ...grasp.holds import prop_direction
from ..beats import Stroke
from ..choosing import options_for
from ..errand import Errand
from ..scripted import stations_of
from ..stations import Options

# Misses that count as 1.
AT_THE_FACE, ELSEWHERE, STROKE_ADRIFT = 0.018, 0.06, 0.024  # metres
ASKEW, ROLLED, SPILLING = np.radians([17, 32, 12])
SMALL_STROKE = 0.4  # the share of its size that a stroke may lack
FACE = ("mouth", "eyes", "ear", "worn")
HARD, ABRUPT = 1.35, 0.7  # how much faster a blow falls than it rises, and the share of that speed that it lands with
SUBTLE = 0.015  # metres; a lone stroke that is smaller is not missed
LIP_ROOM = 0.022  # between the mouth and the skin
SEEN = 0.75  # the share of an action's strokes that must be there


def _directions(options: Options, poses: Array) -> Array:
    """(N, 2, 3) the two directions of the prop that a station cares about, each in units of its miss."""
    station, workspace = options.station, options.workspace
    axis = workspace.rest_up if station.axis is None else prop_direction(workspace.parts, station.axis)
    roll = prop_direction(workspace.parts, station.roll[0]) if station.roll else np.zeros(3)
    if workspace.parts.kind == "headphones":  # the same from the front and the back
        roll = np.zeros(3)
    return np.array([axis / ASKEW, roll / ROLLED]) @ np.swapaxes(poses[:, :3, :3], 1, 2)


def _places(options: Options, poses: Array) -> Array:
    return transform(poses, options.points_in(poses)[:, None])[:, 0]


def _arrival(options: Options, poses: Array) -> tuple[float, int]:
    """How near the poses come to any that would do, and when."""
    exact = options.station.landmark in FACE and options.station.point != "centre"
    astray = length(_places(options, poses)[:, None] - _places(options, options.poses))
    askew = length(_directions(options, poses)[:, None] - _directions(options, options.poses)).max(axis=2)
    misses = np.maximum(astray / (AT_THE_FACE if exact else ELSEWHERE), askew).min(axis=1)
    return float(misses.min()), int(np.argmax(misses < misses.min() + 0.1))


def _softness(heights: Array, tops: Array) -> float:
    """Of the softest blow, at 30 frames a second: 1 if it falls little faster than it rose, or slows before it lands."""
    falls, misses = -np.diff(heights), []
    for top in tops:
        after = heights[top : top + 12]
        fall = falls[top : top + max(int(np.argmax(after < after.min() + 0.01)), 1)]
        if not len(fall) or fall.max() <= 0:
            return np.inf
        rise = -falls[max(top - 12, 0) : top].min()
        misses += [1 + 3 * (HARD - fall.max() / rise), 1 + 3 * (ABRUPT - fall[-2:].max() / fall.max())]
    return max(misses)


def _strokes(options: Options, poses: Array, arrival: int, stroke: Stroke) -> float:
    """Whether the prop goes as far as a stroke does, that often, from where it arrived."""
    pose, outline = poses[arrival : arrival + 1], options.workspace.prop.outline
    here = replace(options, poses=pose, points=options.points_in(pose))
    far = here.stroke(stroke, np.ones(1), np.zeros(1))[0] @ pose
    moves = transform(far - pose, outline)[0]
    most = length(moves).argmax()
    if length(moves[most]) < SUBTLE and stroke.count == 1:
        return 0.0
    along = transform(poses - pose, outline[most : most + 1])[:, 0] @ moves[most] / dot(moves[most], moves[most])
    first = max(arrival - len(poses) // 3, 0)
    peaks, facts = find_peaks(along[first:], prominence=0.1)
    needed = int(np.ceil(SEEN * stroke.count))
    if len(peaks) < needed:
        return 1 / SMALL_STROKE
    miss = (1 - np.sort(facts["prominences"])[-needed]) / SMALL_STROKE
    if stroke.profile == "blow":
        miss = max(miss, _softness(along, first + peaks[np.argsort(facts["prominences"])[-stroke.count :]]))
    if stroke.profile == "dwell":  # the lip or the spout stays put while the rest turns
        out = np.flatnonzero(along > 0.6 * along.max())
        places = transform(poses[out], here.points)[:, 0] - transform(far, here.points)[0]
        miss = max(miss, length(places).max() / STROKE_ADRIFT if stroke.turn else 0)
    return float(miss)


class Likeness:
    def __init__(self, errand: Errand) -> None:
        performance = errand.performance
        pair = len(performance.grasps) == 2 and not errand.needs_a_free_hand
        self._stations = [options_for(performance, station, performance.lead, pair) for station in stations_of(errand)]
        self._workspace, self._hands = performance.workspace, performance.load().riders

    def __call__(self, poses: Array) -> float:
        """For (T, 4, 4) poses at 30 a second: near 0 if they are all that is asked for, and 1 at a miss that a viewer would see."""
        misses, upright = [0.0], self._workspace.parts.opening is not None
        for options in self._stations:
            miss, arrival = _arrival(options, poses)
            strokes = [gesture for gesture in options.station.gestures if isinstance(gesture, Stroke)]
            misses += [miss, *(_strokes(options, poses, arrival, stroke) for stroke in strokes)]
            upright &= options.station.along == (tuple(UP),) and not any(stroke.turn for stroke in strokes)
        if any(options.station.landmark == "mouth" for options in self._stations):
            mouth = transform(np.linalg.inv(poses), self._workspace.performer.landmark("mouth")[None])
            misses.append(LIP_ROOM / max((length(mouth - self._hands[0]) - self._hands[1]).min(), 1e-3))
        if upright:
            tilts = length(poses[:, :3, :3] @ self._workspace.rest_up - UP)
            misses.append((tilts.max() - tilts[0]) / SPILLING)
        return max(misses)
