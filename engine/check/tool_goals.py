"""Using a weapon, a long tool, or a joint in the hand: whether a step did its job."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from scipy.signal import find_peaks

from ..arrays import Array, dot, length, transform, unit
from ..grasp.specs import far_end
from ..hand.joints import KNUCKLE, MIDDLE
from ..hand.skeleton import BONES, SIDES
from ..hand.skinning import bone_ends
from ..scene.cap_seat import off_seat, seat_of
from ..scene.joint import Joint
from ..scene.links import mover_of
from ..scene.obstacles import box_around
from ..scene.scene import HandId
from .step_frames import ON_THE_TARGET, StepFrames
from .touches import transforms_on

# Metres, for a hand of real size.
OFF_THE_SIGHTS = 0.15  # from between the eyes to the line of sight
OFF_THE_SHOULDER = 0.24  # from a shoulder's joint to the butt
OFF_THE_TRIGGER = 0.04  # from the last bone of the index
LEAST_THRUST, LEAST_SWEEP = 0.05, 0.08  # that the working end goes in one stroke
ON_THE_GROUND = 0.012
OFF_ITS_SEAT = 0.004  # of any point of a cap
OFF_TARGET = np.radians(4)  # beyond the target's outline
LEAST_PULL = np.radians(5)  # of the index's joints together
LEAST_SWING = np.radians(35)  # that the prop turns in one blow, unless its target stops it
LEAST_STROKE, OFF_ITS_GOAL = 0.04, 0.12  # shares of a joint's range
BLOW_SPEED = 0.8  # metres a second of the working end, at the usual pace


def _strokes(values: Array, size: float) -> int:
    """Return how many times (T,) values rise by some size and fall by it again."""
    return len(find_peaks(values, prominence=size)[0])


def _pointing(frames: StepFrames) -> Array:
    """Return the (T, 3) direction of the working end."""
    return unit(frames.placed[:, :3, :3] @ frames.parts.working_direction)


def _working_end(frames: StepFrames) -> Array:
    """Return the working end's (T, 3) path, at the scale of a real hand."""
    parts = frames.parts
    point = parts.tip if parts.button is not None else far_end(frames.shape, parts)
    return np.asarray(transform(frames.placed, point[None])[:, 0] / frames.scale)


def _landmark(frames: StepFrames, name: str, carrier: int) -> Array:
    """Return the (3,) place of a landmark at the step's end. `carrier` is 0 for the body and 1 for the head."""
    performer = frames.scene.performers[frames.timed.performer]
    moved = performer.motion.at(frames.motion.times[frames.frames[-1:]])[carrier][0] if performer.motion else np.eye(4)
    return np.asarray(transform(moved, performer.landmark(name)[None])[0] / frames.scale)


def _aims(frames: StepFrames) -> Iterator[str]:
    parts, way, step = frames.parts, _pointing(frames)[-1], frames.timed.step
    if step.target:
        box = box_around(transform(frames.target_poses[-1], frames.target.mesh.vertices)) / frames.scale
        offset = box.mean(axis=0) - transform(frames.placed[-1], frames.shape.centroid[None])[0] / frames.scale
        spread = np.arctan2(length(box[1] - box[0]) / 2, length(offset))
        if np.arccos(np.clip(unit(offset) @ way, -1, 1)) > spread + OFF_TARGET:
            yield f"{frames.name} is not aimed at '{step.target}'"
    if parts.sight is not None:
        sight = transform(frames.placed[-1], parts.sight[None])[0] / frames.scale
        if length(np.cross(sight - _landmark(frames, "eyes", 1), way)) > OFF_THE_SIGHTS:
            yield f"the sights of {frames.name} do not come to the eye"
    if parts.butt is not None:
        butt = transform(frames.placed[-1], parts.butt[None])[0] / frames.scale
        if min(length(butt - _landmark(frames, f"{side}_shoulder", 0)) for side in SIDES) > OFF_THE_SHOULDER:
            yield f"{frames.name} does not come to the shoulder"


def _fires(frames: StepFrames) -> Iterator[str]:
    yield from _aims(frames)
    scene, motion, timed, pulls = frames.scene, frames.motion, frames.timed, 0
    for hand in (HandId(timed.performer, side) for side in SIDES):
        if hand in motion.hands:
            bones = bone_ends(
                scene.hands[hand.side].model, transforms_on(scene, motion, hand, timed.prop)[frames.frames]
            )
            gaps = length(bones[:, BONES.index("index3")] - frames.parts.button).min(axis=1)
            bends = motion.hands[hand].angles[frames.frames][:, [KNUCKLE[0], MIDDLE[0]]].sum(axis=1)
            pulls = max(pulls, int((gaps[find_peaks(bends, prominence=LEAST_PULL)[0]] < OFF_THE_TRIGGER).sum()))
    if pulls < (timed.step.count or 1):
        yield f"the index finger does not work the trigger of {frames.name}"


def _swings(frames: StepFrames) -> Iterator[str]:
    step, seconds = frames.timed.step, np.diff(frames.motion.times[frames.frames])
    turns = np.arccos(dot(_pointing(frames)[1:], _pointing(frames)[:-1]).clip(-1, 1))
    is_quick = turns > turns.max() / 4
    speed = (length(np.diff(_working_end(frames), axis=0)) / seconds).max()
    too_slow = speed < BLOW_SPEED * min(step.pace, 1)
    if too_slow or (not step.target and turns[is_quick].sum() < LEAST_SWING * (step.count or 1)):
        yield f"{frames.name} is not swung with its working end leading"


def _stabs(frames: StepFrames) -> Iterator[str]:
    step, moves = frames.timed.step, np.diff(_working_end(frames), axis=0)
    ahead = dot(moves, _pointing(frames)[1:])
    thrusts = np.r_[0, np.cumsum(ahead * (np.abs(ahead) > length(moves) / 2))]
    if _strokes(np.r_[thrusts, thrusts.min()], LEAST_THRUST) < (step.count or 1):
        yield f"{frames.name} is not thrust point first"
    if step.target:
        yield from frames.meets(ON_THE_TARGET, f"{frames.name} does not get to '{step.target}'")


def _sweeps(frames: StepFrames) -> Iterator[str]:
    table, moves = frames.scene.table_height, length(np.diff(_working_end(frames), axis=0))
    lowest = transform(frames.placed, frames.shape.outline)[1:, :, 2].min(axis=1) / frames.scale
    is_down = lowest < (lowest.min() if table is None else table / frames.scale) + ON_THE_GROUND
    if moves[is_down].sum() < LEAST_SWEEP * (frames.timed.step.count or 1):
        yield f"{frames.name} does not sweep the ground"


def _openness(frames: StepFrames) -> tuple[Joint, Array] | None:
    """Return the prop's joint and its (T,) share of the way from shut to open, or None if the prop is rigid."""
    prop, poses, name = frames.timed.prop, frames.motion.poses, frames.timed.step.piece
    for number, link in enumerate(prop.pieces):
        joint = prop.links[number].joint
        if joint and mover_of(prop, number) == number and name in (None, link.name):
            moved = np.linalg.inv(poses[prop][frames.frames]) @ poses.get(link, poses[prop])[frames.frames]
            return joint, (joint.value_of(moved) - joint.shut) / (joint.opened - joint.shut)
    return None


def _snips(frames: StepFrames) -> Iterator[str]:
    if not frames.parts.traits.has_jaws:
        yield from _fires(frames)
    elif found := _openness(frames):
        shares = found[1]
        if _strokes(shares, LEAST_STROKE) < (frames.timed.step.count or 1) or shares[-1] > OFF_ITS_GOAL:
            yield f"{frames.name} is not opened and closed"


def _flips(frames: StepFrames) -> Iterator[str]:
    step, found = frames.timed.step, _openness(frames)
    assert found
    (joint, shares), opens = found, step.action == "flip_open"
    least = LEAST_STROKE if frames.parts.traits.has_jaws else 1 - OFF_ITS_GOAL  # one hand opens jaws only so far
    goal = step.share
    if step.degrees:
        goal = shares[0] + np.radians(step.degrees) / abs(joint.opened - joint.shut) * (1 if opens else -1)
    is_met = shares[-1] > least if opens else shares[-1] < OFF_ITS_GOAL
    if not (is_met if goal is None else abs(shares[-1] - goal) < OFF_ITS_GOAL):
        yield f"{frames.name} is not {'opened' if opens else 'closed'} as far as was asked"


def _recaps(frames: StepFrames) -> Iterator[str]:
    cap = frames.timed.prop
    motion = np.linalg.inv(frames.target_poses[-1]) @ frames.motion.poses[cap][frames.frames[-1]]
    if off_seat(seat_of(cap, frames.target, frames.scale), cap, motion) > OFF_ITS_SEAT * frames.scale:
        yield f"{frames.name} does not go back on '{frames.timed.step.target}'"


GOALS: dict[str, Callable[[StepFrames], Iterator[str]]] = {
    "aim": _aims,
    "fire": _fires,
    "swing": _swings,
    "stab": _stabs,
    "sweep": _sweeps,
    "cut": _snips,
    "squeeze": _snips,
    "flip_open": _flips,
    "flip_shut": _flips,
    "recap": _recaps,
}


def misses(frames: StepFrames) -> Iterator[str]:
    """Yield a phrase for each goal that the step misses."""
    return GOALS[frames.timed.step.action](frames)
