"""Whether a step obeyed its directions: its grip, its side, its fingers, and its distances and angles."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, transform, unit
from ..grasp.digits import is_held_off, nearness
from ..grasp.directions import ACCEPTED, GraspDirections, middle_of
from ..grasp.named_grips import NAMED
from ..hand.joints import Posture
from ..hand.touch_grips import TOUCH_GRIPS
from ..motion.motion import Holding
from ..plan.actions import ACTIONS
from ..plan.directions import (
    RAISES,
    UPRIGHT_WITHIN,
    degrees_of,
    given,
    height_of,
    quarter_of,
    travel_of,
    turn_signs,
    way_of,
)
from ..plan.workspace import own_motion
from ..scene.performer import Performer
from ..scene.scene import HandId
from .step_frames import StepFrames

SAMPLES, LAST_SAMPLES, LEAST_SHOWN = (
    9,
    3,
    2,
)  # frames of a hold: those looked at, its last, and those that show a finger
# Metres, for a hand of real size.
LAST_STRETCH = 0.06  # of a reach or a put-down, whose direction is the side that it comes from
MOVED_WITHIN, AT_A_HEIGHT = 0.012, 0.03  # of a distance and of a level, with a held prop's drift
COMES_FROM = np.cos(np.radians(57))  # between that stretch and its side
TURNED_WITHIN = np.radians(6)
POURED_WITHIN = np.radians(8)
SAME_HOLD = 1e-6  # seconds between two grips of a hand that does not let go


def misses(frames: StepFrames) -> Iterator[str]:
    """Yield a phrase for each of a step's directions that its frames do not show."""
    step = frames.timed.step
    if ACTIONS[step.action].family == "touch" or not (given(step) or step.action in ("tilt", "rotate", "invert")):
        return
    directed = _Directed(frames)
    yield from directed.of_the_hands()
    if ACTIONS[step.action].family == "handling":
        yield from directed.of_the_prop()


def _last_stretch(points: Array) -> Array:
    """Return the (3,) direction in which a (T, 3) path lies, a LAST_STRETCH before its end."""
    far = np.flatnonzero(length(points - points[-1]) > LAST_STRETCH)
    return unit(points[far[-1] if len(far) else 0] - points[-1])


class _Directed:
    def __init__(self, frames: StepFrames) -> None:
        self.frames, self.step, self.motion, self.name = frames, frames.timed.step, frames.motion, frames.name
        self.poses = self.motion.poses[frames.timed.prop]

    def _performer(self, frame: int) -> Performer:
        performer = self.frames.scene.performers[self.frames.timed.performer]
        return performer.moved(performer.motion.at(self.motion.times[[frame]])[0][0]) if performer.motion else performer

    @cached_property
    def _holdings(self) -> list[Holding]:
        timed = self.frames.timed
        own = (each for each in self.motion.holdings if each.hand.performer == timed.performer)
        return [each for each in own if each.prop is timed.prop and each.grip not in TOUCH_GRIPS]

    def _held(self, hand: HandId) -> Array:
        """Return the step's frames in which a hand has the prop."""
        times = self.motion.times[self.frames.frames]
        return self.frames.frames[np.any([each.during(times) for each in self._holdings if each.hand == hand], axis=0)]

    def _on_prop(self, hand: HandId, frames: Array) -> Posture:
        prop, scale, posture = self.frames.timed.prop, self.frames.scale, self.motion.hands[hand][frames]
        posture = replace(posture, position=(posture.position - prop.origin) / scale)
        return posture.moved(np.linalg.inv(own_motion(self.poses[frames], prop.origin, scale)))

    def of_the_hands(self) -> Iterator[str]:
        """Yield what is wrong with the hand that has the prop last, or longest if two have it to the end."""
        held = {hand: self._held(hand) for hand in dict.fromkeys(each.hand for each in self._holdings)}
        hands = [hand for hand in held if len(held[hand]) and hand in self.motion.hands]
        if not hands:
            return
        hand = max(hands, key=lambda each: (held[each][-1], len(held[each])))
        if ACTIONS[self.step.action].family == "joint" or self.step.is_helped:
            hand = max(hands, key=lambda each: len(held[each]))
        samples = held[hand][np.linspace(0, len(held[hand]) - 1, SAMPLES).astype(int)]
        if self.step.grip and not self._has_grip(hand, samples):
            yield f"{self.name} is not held in {NAMED[self.step.grip].called}"
        if self.step.fingers:
            yield from self._fingers(hand, samples)
        if self.step.quarter and self.step.action != "put_down" and not self._comes_from_its_side(hand, samples[-1]):
            yield f"the hand does not come to {self.name} from the side that is asked"

    def _has_grip(self, hand: HandId, samples: Array) -> bool:
        named, body, handle = NAMED[str(self.step.grip)], self.frames.scene.hands[hand.side], self.frames.parts.handle
        butt = -handle.axis if named.is_reversed and handle else None
        is_kept = ACTIONS[self.step.action].ending == "keep" and not named.palm_up
        for frame in samples[::-1][: LAST_SAMPLES if is_kept else None]:
            palm = named.palm_up * self.poses[frame, 2, :3] if named.palm_up else None
            directions = GraspDirections(named, self.step.fingers, palm=palm, butt=butt)
            posture = self._on_prop(hand, np.array([frame]))
            is_placed = directions.is_placed(posture, body.model.handedness, ACCEPTED)[0]
            if is_placed and directions.has_grip(self.frames.shape, body, posture):
                return True
        return False

    def _fingers(self, hand: HandId, samples: Array) -> Iterator[str]:
        body, postures = self.frames.scene.hands[hand.side], self._on_prop(hand, samples)
        near = [nearness(self.frames.shape, body, postures[[row]]) for row in range(len(samples))]
        for digit, pose in self.step.fingers:
            if sum(is_held_off(each, angles, digit, pose) for each, angles in zip(near, postures.angles)) < LEAST_SHOWN:
                yield f"the {digit} is not {pose}"

    def _comes_from_its_side(self, hand: HandId, frame: int) -> bool:
        """Return whether the reach that led to a hand's hold at a frame did, or is not among the frames."""
        assert self.step.quarter
        times, start = self.motion.times, np.inf
        for holding in sorted((each for each in self._holdings if each.hand == hand), key=lambda each: -each.start):
            if holding.start <= times[frame] and holding.end >= min(start, times[frame]) - SAME_HOLD:
                start = holding.start
        if ACTIONS[self.step.action].family == "joint":  # a long stroke takes hold again as it can
            start = min(
                each.start for each in self._holdings if each.hand == hand and each.end > self.frames.timed.start
            )
        if (contact := int(np.searchsorted(times, start))) < 2 or contact == len(times):
            return True
        handedness, way = self.frames.scene.hands[hand.side].model.handedness, self._side(contact)
        posture = self.motion.hands[hand][: contact + 1]
        middles = middle_of(replace(posture, position=posture.position / self.frames.scale), handedness)
        is_there = GraspDirections(quarter=way).is_placed(posture[[contact]], handedness, ACCEPTED)[0]
        return bool(is_there and _last_stretch(middles[:-1]) @ way > COMES_FROM)

    def _side(self, frame: int) -> Array:
        assert self.step.quarter
        return quarter_of(self._performer(frame), self.step.quarter)

    def of_the_prop(self) -> Iterator[str]:
        step, frames = self.step, self.frames
        middles = transform(frames.placed, frames.shape.centroid[None])[:, 0]
        first, last = self._performer(frames.frames[0]), self._performer(frames.frames[-1])
        if step.action == "move" or (step.action in RAISES and step.metres):
            wanted = travel_of(step, first)
            gone = (middles - middles[0]) @ unit(wanted)
            nearest = min(gone[gone.argmax() :], key=lambda each: abs(each - length(wanted)))
            if abs(nearest - length(wanted)) > MOVED_WITHIN * frames.scale:
                yield f"{self.name} moves {100 * nearest:.1f} cm, not {100 * length(wanted):.1f}"
        heights = middles[-len(middles) // 4 :, 2]
        if step.height and np.abs(heights - height_of(last, step.height)).min() > AT_A_HEIGHT * frames.scale:
            yield f"{self.name} does not get to the height that is asked"
        comes_in = step.action == "put_down" and step.quarter
        if comes_in and _last_stretch(middles / frames.scale) @ self._side(frames.frames[-1]) < COMES_FROM:
            yield f"{self.name} is not put down from the side that is asked"
        if step.action in ("tilt", "invert"):
            yield from self._tilted(first)
        elif step.action == "rotate":
            yield from self._rotated()
        elif step.action == "pour" and step.degrees:
            tipped = np.arccos(np.clip((self.poses[frames.frames, 2, :3] @ frames.parts.up).min(), -1, 1))
            if abs(tipped - np.radians(step.degrees)) > POURED_WITHIN:
                yield f"{self.name} is tipped by {np.degrees(tipped):.0f} degrees, not {step.degrees:g}"

    def _tilted(self, performer: Performer) -> Iterator[str]:
        rotations, wanted = self.poses[self.frames.frames, :3, :3], np.radians(degrees_of(self.step))
        # Its top is the end that is uppermost at first, or the one that is so at rest if it hardly leans.
        tops = [rotations[0, 2]]
        rests = self.poses[: self.frames.frames[0] + 1, 2, :3]
        tops += [up for up in (UP, *rests[:1]) if rotations[0, 2] @ up > UPRIGHT_WITHIN]
        for top in (rotations[-1] @ each for each in tops):
            leans = self.step.direction is None or top @ way_of(performer, self.step.direction) > ACCEPTED * np.sin(
                wanted
            )
            if abs(np.arccos(np.clip(top[2], -1, 1)) - wanted) < TURNED_WITHIN and (
                leans or wanted > np.pi - TURNED_WITHIN
            ):
                return
        yield f"{self.name} is not tilted by {np.degrees(wanted):.0f} degrees"

    def _rotated(self) -> Iterator[str]:
        rotations = self.poses[self.frames.frames, :3, :3]
        turned = Rotation.from_matrix(rotations[1:] @ np.swapaxes(rotations[:-1], 1, 2)).as_rotvec()[:, 2].sum()
        wanted = np.radians(degrees_of(self.step))
        if min(abs(turned - sign * wanted) for sign in turn_signs(self.step)) > TURNED_WITHIN:
            yield f"{self.name} turns by {abs(np.degrees(turned)):.0f} degrees, not {np.degrees(wanted):.0f}"
