"""Where and how each hand holds a weapon or a long tool at work. All is in the prop's space."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, frame, length, unit
from ..hand.joints import RELAXED, Posture
from ..scene.parts import Handle, Parts
from ..scene.prop_shape import PropShape
from .objective import FINGERWARD, FORBIDDEN, THUMBWARD, Aim, GraspObjective
from .search import Grasp

INDEX_PAD = np.array([-0.145, -0.042, 0.028])  # metres from the right wrist to an index that is bent to a trigger
OVER_THE_TRIGGER = 0.017  # metres up and to the side, where the index waits
TRIGGER_SCALE = 0.014  # metres from there that cost 1
FREE_ROLLS = np.arange(0, 360, 30)  # degrees about a round handle
SAME_PLACE, SAME_TURN = 0.06, np.radians(55)  # metres and radians within which a grasp counts as a hold's


@dataclass(frozen=True)
class HoldStyle:
    """How a fist closes on one sort of handle."""

    grips: dict[str, float]  # as in GraspObjective
    slant: float  # degrees by which the handle leans from the line of the knuckles towards the fingers
    slack: float  # metres along the handle that cost 1
    slant_cost: float = 3.0  # of a handle that is at right angles to that
    roll_cost: float = 3.0  # of knuckles that are at right angles to their direction
    middle: tuple[float, float, float] = (-0.085, -0.035, 0.005)  # metres from the right wrist to the handle


ON_A_GUN = HoldStyle({"pistol": 0.0}, slant=20, slack=0.015, slant_cost=5.0, roll_cost=6.0)
ON_A_HILT = HoldStyle({"small wrap": -0.3, "large wrap": 0.0, "tool": 0.3}, slant=27, slack=0.02)
UNDER_A_BARREL = HoldStyle({"large wrap": 0.0, "tool": 0.0, "small wrap": 0.2}, slant=66, slack=0.03, slant_cost=6.0)
DOWN_A_SHAFT = HoldStyle({"tool": 0.0, "small wrap": 0.0, "large wrap": 0.2}, slant=50, slack=0.03, slant_cost=5.0)
ON_A_NECK = HoldStyle({"pistol": 0.0}, slant=10, slack=0.02, slant_cost=5.0, roll_cost=6.0)
ON_LEGS = HoldStyle({"large wrap": 0.0, "tool": 0.0}, slant=45, slack=0.02, roll_cost=5.0)
IN_LOOPS = HoldStyle({"shears": 0.0}, slant=35, slack=0.02, middle=(-0.09, -0.065, 0.015))
LEG_ROLLS = (-25, 155)  # degrees from the plane of the legs, one of which lies in the palm and one in the fingers
GUN_SLANTS = (22.0, 72.0)  # degrees, between which the slant follows a grip's rake, so that the hand stays level
STOCK_SLANT = 14.0  # degrees more behind a stock, where the forearm rises to the grip
GUN_ROLL, STOCK_ROLL = 8, -20  # degrees by which the knuckles point out from the bore; with a stock, the elbow is out
BARREL_ROLLS = (28, 50)  # degrees by which the palm is turned from under a fore-end to its own side of it
HOLLOW_PALM = 1.8  # as in GraspObjective


@dataclass(frozen=True, eq=False)
class Hold:
    """One hand's place on a prop, with the K ways round that it may take it."""

    handle: Handle
    style: HoldStyle
    handedness: int
    axes: Array  # (K, 3) along the handle, towards the thumb
    knuckles: Array  # (K, 3) across it, where the fingers point before they curl
    trigger: Array | None = None  # (3,) that the index finger must get to

    def __getitem__(self, chosen: Array | slice) -> Hold:
        return replace(self, axes=self.axes[chosen], knuckles=self.knuckles[chosen])

    @property
    def _in_hand(self) -> Array:
        """(3, 3) the handle's axis and the knuckles' direction as the first columns, in the right wrist's frame."""
        slant = np.radians(self.style.slant)
        return frame(np.cos(slant) * THUMBWARD + np.sin(slant) * FINGERWARD, FINGERWARD)

    @property
    def _middle(self) -> Array:
        return np.multiply(self.style.middle, [self.handedness, 1, 1])

    @property
    def wrists(self) -> Array:
        """(K, 3, 3) the wrist's rotations."""
        axis, knuckles, _ = self._in_hand.T * [self.handedness, 1, 1]
        return frame(self.axes, self.knuckles) @ frame(axis, knuckles).T

    @property
    def postures(self) -> Posture:
        """(K,) hands whose wrists are about where a grasp will have them."""
        position: Array = self.handle.centre - self.wrists @ self._middle
        return Posture(self.wrists, position, np.tile(RELAXED, (len(position), 1)))

    def objective(self, prop: PropShape, downs: Array) -> GraspObjective:
        """Return the objective of the first way round, for a grasp that bears (D, 3) directions of gravity."""
        axis, knuckles, _ = self._in_hand.T
        aims = Aim(axis, self.axes[0], self.style.slant_cost), Aim(knuckles, self.knuckles[0], self.style.roll_cost)
        keep_clear = prop.marked("keep_clear")
        aversion = np.zeros(len(prop.points)) if keep_clear is None else FORBIDDEN * keep_clear
        return GraspObjective(
            self.style.grips,
            aversion,
            self.handle.centre,
            self.style.slack,
            aims,
            HOLLOW_PALM,
            downs=downs,
            touch=None if self.trigger is None else ("index3", self._beside_trigger(prop)),
            bias=None if self.trigger is None else self._off_trigger,
        )

    def _beside_trigger(self, prop: PropShape) -> Array:
        """Return the (3,) point of the frame, on the hand's side of the trigger, on which the index waits."""
        assert self.trigger is not None
        ahead, aside = self.knuckles[0], self.handedness * np.cross(self.knuckles[0], self.axes[0])
        slant = np.radians(self.style.slant)
        spot = self.trigger + OVER_THE_TRIGGER * (np.cos(slant) * self.axes[0] - np.sin(slant) * ahead + aside)
        return np.asarray(prop.points[length(prop.points - spot).argmin()])

    def _off_trigger(self, postures: Posture) -> Array:
        """Return the (B,) cost of hands whose index finger would not fall on the trigger."""
        offsets = ((self.trigger - postures.position)[:, None] @ postures.rotation)[:, 0] * [self.handedness, 1, 1]
        return np.asarray(length(offsets - INDEX_PAD) / TRIGGER_SCALE)

    def is_met_by(self, grasp: Grasp) -> bool:
        """Return whether a grasp closes its palm on the handle, in one of the ways round."""
        turns = Rotation.from_matrix(self.wrists @ grasp.posture.rotation[0].T).magnitude()
        middle = grasp.posture.position[0] + grasp.posture.rotation[0] @ self._middle
        return bool(
            (grasp.grip.uses_palm or self.style is IN_LOOPS)
            and length(middle - self.handle.centre) < SAME_PLACE
            and turns.min() < SAME_TURN
        )


def _rolled(handle: Handle, style: HoldStyle, handedness: int, start: Array, degrees: Array) -> Hold:
    """Return a hold whose knuckles are turned from a (3,) direction by (K,) degrees, towards the back of the hand."""
    across = unit(start - handle.axis * (start @ handle.axis))
    knuckles = Rotation.from_rotvec(-handedness * np.radians(degrees)[:, None] * handle.axis).apply(across)
    return Hold(handle, style, handedness, np.tile(handle.axis, (len(knuckles), 1)), knuckles)


def _through_loops(parts: Parts, handedness: int) -> Hold:
    """Return the hold of scissors from either face, with the thumb in whichever loop leaves the index ahead."""
    first, second = (loop.centre for loop in parts.loops)
    across = unit(second - first)
    handle = Handle("loop", (first + second) / 2, parts.forward, float(length(second - first)), parts.loops[0].radius)
    return Hold(handle, IN_LOOPS, handedness, np.tile(parts.forward, (2, 1)), np.array([across, -across]))


def leading_hold(parts: Parts, handedness: int) -> Hold:
    """Return the hold of the hand that works a prop: its knuckles follow a gun's bore or a sword's edge."""
    handle, style = parts.handle, parts.traits.style
    assert handle
    if style == "gun":
        rake = float(np.degrees(np.arcsin(handle.axis @ parts.forward)))
        fist = replace(ON_A_GUN, slant=float(np.clip(rake + STOCK_SLANT * (parts.butt is not None), *GUN_SLANTS)))
        roll = GUN_ROLL if parts.butt is None else STOCK_ROLL
        return replace(
            _rolled(handle, fist, handedness, parts.forward - parts.up, np.array([roll])), trigger=parts.button
        )
    if style == "spray":
        return replace(
            _rolled(handle, ON_A_NECK, handedness, parts.forward, np.array([GUN_ROLL])), trigger=parts.button
        )
    if parts.traits.has_jaws:
        legs = _rolled(handle, ON_LEGS, handedness, np.cross(parts.forward, parts.up), np.array(LEG_ROLLS))
        return _through_loops(parts, handedness) if parts.loops else legs
    rolls = FREE_ROLLS if style != "sword" else np.array([0] if parts.one_sided else [0, 180])
    hold = _rolled(handle, ON_A_HILT, handedness, parts.forward if parts.works_sideways else parts.up, rolls)
    return _either_way(hold) if parts.traits.has_long_shaft else hold


def _either_way(hold: Hold) -> Hold:
    """Return a hold whose later ways round have the thumb towards the other end."""
    return replace(hold, axes=np.r_[hold.axes, -hold.axes], knuckles=np.r_[hold.knuckles, hold.knuckles])


def second_hold(parts: Parts, handedness: int) -> Hold | None:
    """Return the other hand's hold, or None if the prop has none."""
    if (handle := parts.second_grip) is None:
        return None
    if parts.traits.style == "gun":
        inwards = -handedness * np.cross(parts.forward, parts.up)
        return _rolled(handle, UNDER_A_BARREL, handedness, inwards, np.array(BARREL_ROLLS))
    if not parts.traits.has_long_shaft:
        return _rolled(handle, ON_A_HILT, handedness, parts.forward, FREE_ROLLS)
    return _either_way(_rolled(handle, DOWN_A_SHAFT, handedness, parts.forward, FREE_ROLLS))
