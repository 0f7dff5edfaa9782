"""Whether a take obeys a direction, from the skin, the bones and the prop that Blender evaluates, in metres."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from handful.engine.arrays import UP, Array, length, transform, unit

from .motion import angle
from .shots.contacts import TOUCH, Contacts
from .shots.footage import Limb, Rigid
from .shots.reader import Rig

DIGITS = ("thumb", "index", "middle", "ring", "pinky")
OFF, AGAINST = 0.0015, 0.01  # gaps over which skin is off the prop, and under which a palm is against it
STRAIGHT, CURLED = 35.0, 65.0  # degrees of a finger's middle joint
FACING, ARRIVING = 57.0, 65.0  # degrees from a side: of a hand, and of the last stretch of a path
LAST_STRETCH = 0.06
EXACT, SHIFTED, AT_A_HEIGHT = 0.008, 0.02, 0.06  # of a distance; of an offset from another take; and of a level
TURNED = 6.0  # degrees
# As (left, forwards, up) for the performer.
SIDES = {
    "left": (1, 0, 0),
    "right": (-1, 0, 0),
    "front": (0, -1, 0),
    "behind": (0, 1, 0),
    "above": (0, 0, 1),
    "below": (0, 0, -1),
}


def digit_chains(hand: bpy.types.PoseBone) -> dict[str, list[str]]:
    """Return the three bones of each digit that a hand has, by their names or their numbers."""
    chains = {}
    for number, digit in enumerate(DIGITS):
        names = [
            bone.name for bone in hand.children_recursive if re.search(f"{digit}|finger{number}", bone.name.lower())
        ]
        if len(names) >= 3:
            chains[digit] = names[:3]
    return chains


@dataclass(frozen=True, eq=False)
class HandPose:
    """One hand at one frame."""

    joints: dict[str, Array]  # (3, 3) of each digit, from its root
    gaps: dict[str, Array]  # (3,) from each digit's bones' skin to the prop
    palm_gap: float
    wrist: Array
    side: str

    def touches(self, digit: str) -> bool:
        return bool(self.gaps[digit][1:].min() < TOUCH)

    def is_off(self, digit: str) -> bool:
        return bool(self.gaps[digit][1:].min() > OFF)

    def bend(self, digit: str) -> float:
        return float(angle(*np.diff(self.joints[digit], axis=0)))

    @property
    def thumbward(self) -> Array:
        return unit(self.joints["index"][0] - self.joints["pinky"][0])

    @property
    def palmward(self) -> Array:
        return unit(np.cross(self.thumbward, self.joints["middle"][0] - self.wrist)) * (
            1 if self.side == "right" else -1
        )

    @property
    def behind(self) -> Array:
        """From between the ends of the thumb and the middle finger to the middle of the palm."""
        return unit(self.wrist + self.joints["middle"][0] - self.joints["thumb"][2] - self.joints["middle"][2])


@dataclass(frozen=True, eq=False)
class Directed:
    """The open scene's take, of one prop."""

    contacts: Contacts
    axes: Array  # (3, 3) the performer's left, forwards and up
    eyes: float  # their height
    hands: dict[str, tuple[bpy.types.Object, str]]  # for each side, its armature and the bone of its wrist

    @property
    def prop(self) -> Rigid:
        return next(iter(self.contacts.footage.props.values()))

    @cached_property
    def limb(self) -> Limb:
        """The hand that touches the prop for longest."""
        return max(
            self.contacts.footage.limbs, key=lambda limb: self.contacts.held(self.prop.name, side=limb.side).sum()
        )

    @cached_property
    def held(self) -> Array:
        return np.flatnonzero(self.contacts.held(self.prop.name, side=self.limb.side))

    def pose(self, frame: int) -> HandPose:
        scene, (armature, wrist) = bpy.context.scene, self.hands[self.limb.side]
        scene.frame_set(scene.frame_start + int(frame))
        rig, chains = Rig(armature, scene, 1), digit_chains(armature.pose.bones[wrist])
        rig.record(0)

        def gap(bone: str) -> float:
            points = transform(self.prop.inverses[frame], rig.vertices[0, rig.owners == bone].astype(float))
            return float(self.prop.solid.signed_distance(points, np.zeros(len(points), bool)).min(initial=np.inf))

        joints = {digit: rig.joints(chain)[0] for digit, chain in chains.items()}
        gaps = {digit: np.array([gap(bone) for bone in chain]) for digit, chain in chains.items()}
        return HandPose(joints, gaps, gap(wrist), rig.joints([wrist])[0, 0], self.limb.side)

    def way(self, side: str) -> Array:
        return np.array(SIDES[side]) @ self.axes


def _comes_from(path: Array, way: Array) -> bool:
    far = np.flatnonzero(length(path - path[-1]) > LAST_STRETCH)
    return bool(len(far) and angle(path[far[-1]] - path[-1], way) < ARRIVING)


def grip(take: Directed, name: str) -> Iterator[str]:
    hand, prop = take.pose(take.held[-1]), take.prop
    on, off = ({digit for digit in DIGITS if test(digit)} for test in (hand.touches, hand.is_off))
    roots = min(hand.palm_gap, *(hand.gaps[digit][0] for digit in DIGITS[1:4]))
    is_fist, points = (
        len(on - {"thumb"}) >= 3 and roots < AGAINST,
        prop.points(take.held[-1]) - hand.joints["middle"][0],
    )
    is_made = {
        "fist": is_fist,
        "fingertips": "thumb" in on and len(on) >= 3 and roots > OFF,
        "pinch": on >= {"thumb", "index"} and off >= {"middle", "ring", "pinky"},
        "tripod": on >= {"thumb", "index", "middle"} and off >= {"ring", "pinky"},
        "key": "thumb" in on and hand.gaps["index"][1] < TOUCH,
        "hook": hand.gaps["index"][:2].min() < TOUCH and hand.bend("index") > STRAIGHT,
        "pen": on >= {"thumb", "index", "middle"} and hand.palm_gap < np.ptp(prop.vertices, axis=0).max(),
        "palm": len(on - {"thumb"}) >= 3 and hand.palm_gap < AGAINST,
        "overhand": angle(take.pose(take.held[0]).palmward if name == "overhand" else UP, -UP) < FACING,
        "underhand": angle(hand.palmward, UP) < FACING,
        "reverse": is_fist and points[length(points).argmax()] @ hand.thumbward < 0,
    }[name]
    if not is_made:
        yield f"no {name} grip: {', '.join(sorted(on))} touch, and the palm is {1e3 * hand.palm_gap:.0f} mm off"


def quarter(take: Directed, side: str) -> Iterator[str]:
    if (astray := angle(take.pose(take.held[0]).behind, take.way(side))) > FACING:
        yield f"the hand is {astray:.0f} degrees from that side"
    if not _comes_from(take.limb.hand.vertices[: take.held[0] + 1].mean(axis=1), take.way(side)):
        yield "the reach does not end from that side"


def finger(take: Directed, digit: str, pose: str) -> Iterator[str]:
    """It is judged where the prop is highest."""
    hand = take.pose(int(take.prop.centre[:, 2].argmax()))
    if not (hand.is_off(digit) and (hand.bend(digit) < STRAIGHT if pose == "out" else hand.bend(digit) > CURLED)):
        gap = hand.gaps[digit][1:].min()
        yield f"the {digit} is {1e3 * gap:.0f} mm off, and bent by {hand.bend(digit):.0f} degrees"


def pressed_with(take: Directed, digit: str) -> Iterator[str]:
    hand = take.pose(int(take.contacts.grips[take.limb, take.prop.name].gaps.argmin()))
    if (nearest := min(DIGITS, key=lambda each: hand.gaps[each].min())) != digit:
        yield f"the {nearest} touches it"


def moved(take: Directed, side: str, metres: float) -> Iterator[str]:
    if abs((gone := (take.prop.centre[-1] - take.prop.centre[0]) @ take.way(side)) - metres) > EXACT:
        yield f"it moves by {100 * gone:.1f} cm"


def at_eye_level(take: Directed, least: float, most: float) -> Iterator[str]:
    if not least < (above := take.prop.centre[-1, 2] - take.eyes) < most:
        yield f"it ends {100 * above:.0f} cm above the eyes"


def tilted(take: Directed, degrees: float, side: str = "") -> Iterator[str]:
    frame = int(take.prop.tilt.argmax())
    is_astray = side and angle(take.prop.up[frame] * [1, 1, 0], take.way(side)) > FACING / 2
    if abs(take.prop.tilt[frame] - degrees) > TURNED or is_astray:
        yield f"it tilts by {take.prop.tilt[frame]:.0f} degrees" + ", another way" * bool(is_astray)


def rotated(take: Directed, *degrees: float) -> Iterator[str]:
    """Any of the `degrees` will do, which are anticlockwise from above."""
    turned = np.degrees(Rotation.from_matrix(take.prop.poses[-1, :3, :3]).as_rotvec()[2])
    if all(abs((turned - each + 180) % 360 - 180) > TURNED for each in degrees):
        yield f"it turns by {turned:.0f} degrees"


def put_down_from(take: Directed, side: str) -> Iterator[str]:
    if not _comes_from(take.prop.centre, take.way(side)):
        yield "it does not come in from that side"


def place_of(take: Directed, of_the_hand: bool) -> Array:
    """Return where the prop ends, or the middle of the hand that has it."""
    return take.limb.hand.vertices[-1].mean(axis=0) if of_the_hand else take.prop.centre[-1]


def shifted(take: Directed, usual: Array, side: str, metres: float, of_the_hand: bool) -> Iterator[str]:
    """`usual` is the `place_of` the same take without its offset."""
    if abs((gone := (place_of(take, of_the_hand) - usual) @ take.way(side)) - metres) > min(SHIFTED, metres / 2):
        yield f"it is {100 * gone:.1f} cm that way from the usual place"
