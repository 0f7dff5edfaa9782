"""Touching a thing without a grasp: whether a step did its job."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..arrays import Array, length, transform, unit
from ..body.turns import runs
from ..hand.digit_gaps import PALM, DigitGaps
from ..hand.skeleton import FINGERS
from ..hand.skinning import bone_ends
from ..hand.touch_grips import TOUCH_GRIPS
from ..scene.keyboard import LEFT_SHIFT, RIGHT_SHIFT, SHIFTED, keyboard_of, plain
from ..scene.scene import HandId
from .step_frames import StepFrames
from .touches import touch_gaps, transforms_on

# Metres, for a hand of real size.
TOUCHES, LEAVES = 0.0015, 0.003  # gaps under which skin touches, and over which it has let go
WIPED, PRESSED, SHOVED = 0.008, 0.0003, 0.004  # the least that a wiping hand, a button and a shoved prop move
SHOVE_TOLERANCE = 0.005
STAYS_ON = 0.8  # the share of its time for which a touch that stays must be on the surface, or a finger on its aim
FLIPPED = 0.2  # the share of its range by which a switch must move
FEWEST_KEYS = 2


def misses(frames: StepFrames) -> Iterator[str]:
    """Yield a phrase for each goal that the step misses."""
    timed, times = frames.timed, frames.motion.times
    spans = {
        each.hand: np.flatnonzero(each.during(times))
        for each in frames.motion.holdings
        if each.prop is timed.prop
        and each.grip in TOUCH_GRIPS
        and timed.start < each.end <= timed.end
        and each.hand.performer == timed.performer
    }
    if not spans or not all(map(len, spans.values())):
        yield f"{frames.name} is not touched"
    elif timed.step.action == "point":
        yield from _pointing(frames, spans)
    elif timed.step.action == "type":
        yield from _typing(frames, spans)
    else:
        for hand, span in spans.items():
            yield from _touching(frames, touch_gaps(frames.scene, frames.motion, hand, timed.prop), span)
        yield from _moving(frames)


def _contacts(gaps: Array) -> list[slice]:
    """Return the stretches of (T,) gaps in which the skin is on the surface. A tremor does not split one."""
    return [near for near in runs(gaps < LEAVES) if gaps[near].min() < TOUCHES]


def _touching(frames: StepFrames, found: DigitGaps, span: Array) -> Iterator[str]:
    step, gaps = frames.timed.step, found.gaps.min(axis=1)
    count = len(_contacts(gaps[max(span[0] - 1, 0) : span[-1] + 2]))
    if not count:
        yield f"{frames.name} is not touched"
    elif step.digit and found.gaps[span].min(axis=0).argmin() != FINGERS.index(step.digit):
        yield f"{frames.name} is not touched with the {step.digit}"
    elif step.action in ("press", "tap", "knock", "pat") and count != (step.count or count):
        yield f"{frames.name} is touched {count} times, not {step.count}"
    elif step.action in ("wipe", "feel", "lean", "shove") and (gaps[span] < LEAVES).mean() < STAYS_ON:
        yield f"the hand does not stay on {frames.name}"
    elif step.action == "wipe" and length(np.ptp(found.points[span, PALM], axis=0)) < WIPED:
        yield f"{frames.name} is not wiped"


def _moving(frames: StepFrames) -> Iterator[str]:
    """Yield what is wrong with how a button, a switch or a shoved prop has moved."""
    step, prop = frames.timed.step, frames.timed.prop
    poses = frames.motion.poses[prop][[max(frames.frames[0] - 1, 0), frames.frames[-1]]]  # a step may begin in contact
    travel = float(length(np.diff(transform(poses, prop.box), axis=0)).max()) / frames.scale
    if step.action == "shove":
        if abs(travel - (step.metres or 0) / frames.scale) > SHOVE_TOLERANCE if step.metres else travel < SHOVED:
            yield f"{frames.name} slides {100 * travel * frames.scale:.1f} cm"
    elif prop.joint and step.action == "flip":
        values = prop.joint.value_of(poses)
        if np.ptp(values) < FLIPPED * (prop.joint.high - prop.joint.low):
            yield f"{frames.name} is not flipped"
    elif prop.joint and prop.motion is None and travel > PRESSED:
        yield f"{frames.name} does not come back"


def _pointing(frames: StepFrames, spans: dict[HandId, Array]) -> Iterator[str]:
    for hand, span in spans.items():
        model = frames.scene.hands[hand.side].model
        bones = bone_ends(model, transforms_on(frames.scene, frames.motion, hand, frames.timed.prop)[span])
        knuckles, tips = bones[:, 1, 0], bones[:, 3, 1]
        if np.isfinite(frames.shape.surface.ray(tips, unit(tips - knuckles))).mean() < STAYS_ON:
            yield f"the finger does not point at {frames.name}"


def _typing(frames: StepFrames, spans: dict[HandId, Array]) -> Iterator[str]:
    """Read what the fingers type, from where their skin meets the keyboard."""
    step, performer = frames.timed.step, frames.scene.performers[frames.timed.performer]
    first = min(span[0] for span in spans.values())
    if performer.motion:
        performer = performer.moved(performer.motion.at(frames.motion.times[[first]])[0][0])
    keyboard = keyboard_of(frames.shape, performer.forward @ frames.motion.poses[frames.timed.prop][first, :3, :3])
    assert keyboard
    struck, shifted = [], np.zeros(len(frames.motion.times), bool)
    for hand, span in spans.items():
        found = touch_gaps(frames.scene, frames.motion, hand, frames.timed.prop)
        for digit in range(PALM):
            for contact in _contacts(found.gaps[span, digit]):
                down = span[contact][found.gaps[span[contact], digit] < TOUCHES]
                key = keyboard.key_at(found.points[down[len(down) // 2], digit])
                if key in (LEFT_SHIFT, RIGHT_SHIFT):
                    shifted[down] = True
                else:
                    struck.append((int(down[len(down) // 2]), key or "\N{REPLACEMENT CHARACTER}"))
    capitals = {key: upper for upper, key in SHIFTED.items()}
    typed = "".join(capitals.get(key, key) if shifted[frame] else key for frame, key in sorted(struck))
    if typed != plain(step.text) * (step.count or 1) if step.text else len(typed) < FEWEST_KEYS:
        yield f"the fingers type {typed!r}"
