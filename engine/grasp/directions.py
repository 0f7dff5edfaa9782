"""What a step's directions demand of one grasp. The search is steered towards them, and yields no grasp that fails."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, Distance, dot, length, unit
from ..hand.joints import Posture
from ..hand.probes import PAD_NAMES, HandBody
from ..scene.prop_shape import PropShape
from .axes import FINGERWARD, FIST_AXIS, PALMWARD, THUMBWARD
from .digits import HeldOff, is_held_off, nearness, with_digits_off
from .named_grips import NamedGrip

# In the right hand's wrist frame.
BEHIND_THE_HAND = unit(-FINGERWARD - 0.85 * PALMWARD)  # from what a hand holds towards its back and its wrist
HAND_MIDDLE = np.array([-0.09, -0.03, 0.01])  # metres, of a hand that is closed on something

FREE, SOUGHT, ACCEPTED = np.cos(np.radians([22, 40, 55]))  # of a hand's axis to its direction: in a search, in a frame
ASTRAY_COST = 3.5  # of a hand that is as far from its direction as a search allows
THUMB_LEVEL, THUMB_DOWN_COST = -0.25, 9.0  # the sine under which a thumb points down, and the cost of each unit more
MOST_COST = 12.0  # of each term, so that far-off placements are still ranked by the others
SHIFT_SHARE, LEAST_SLACK = 0.2, 0.005  # of a hold's shift, and the least metres, by which it may be missed
SHIFT_COST = 1.5  # of missing it by that much
CURL_ROOM, CURL_COST = 0.013, 120.0  # metres from a curled digit's joints to the prop, and the cost of each it lacks


@dataclass(frozen=True, eq=False)
class GraspDirections:
    """All in the prop's space."""

    grip: NamedGrip | None = None
    fingers: HeldOff = ()
    shows_fingers: bool = True  # or else the grasp only has to allow them, since a later step asks for them
    quarter: Array | None = None  # (3,) unit, from the prop towards the side that the hand is on
    up: Array | None = None  # (3,) unit, if the quarter is not to be reached by turning the thumb down
    palm: Array | None = None  # (3,) unit, the way that the palm faces
    butt: Array | None = None  # (3,) unit, along a handle that is reversed, to the end that the thumb is at
    usual: Array | None = None  # (3,) where the middle of the hand would be, if it is to be shifted
    shift: Array | None = None  # (3,) metres from there
    curled: Array | None = None  # (N, 3) joints of the curled digits, in the right wrist's frame
    to_prop: Distance | None = None  # for those

    @property
    def pads(self) -> Array:
        """(len(PADS),) flags: whether each pad may be drawn to the prop."""
        off = (*(self.grip.idle if self.grip else ()), *(each for each in self.fingers if each[1] == "curled"))
        return np.array([not name.startswith(tuple(digit for digit, _ in off)) for name in PAD_NAMES])

    def passing(self) -> GraspDirections:
        """Return what is demanded of a grasp that only gets the prop off the table, to slide into this one."""
        return GraspDirections(quarter=self.quarter, up=self.up, palm=self.palm, butt=self.butt)

    def in_the_air(self) -> GraspDirections:
        """Return what is demanded of a grasp that the hand slides into, once it has the prop."""
        return replace(self, quarter=None, up=None, palm=None, shows_fingers=False)

    def _cosines(self, posture: Posture, handedness: int) -> Array:
        """Return (K, B) cosines between the hand's axes and their directions."""
        pairs = (BEHIND_THE_HAND, self.quarter), (PALMWARD, self.palm), (FIST_AXIS, self.butt)
        found = [posture.rotation @ (axis * [handedness, 1, 1]) @ way for axis, way in pairs if way is not None]
        return np.reshape(found, (-1, len(posture)))

    def _missed_shift(self, posture: Posture, handedness: int) -> Array:
        """Return the (B,) multiples of its slack by which the hold misses its shift."""
        if self.usual is None or self.shift is None:
            return np.zeros(len(posture))
        metres, moved = float(length(self.shift)), middle_of(posture, handedness) - self.usual
        return np.abs(moved @ self.shift / metres - metres) / max(SHIFT_SHARE * metres, LEAST_SLACK)

    def cost(self, posture: Posture, handedness: int) -> Array:
        """Return the (B,) cost of departing from the directions, in the unit of `grasp_cost`."""
        astray = ASTRAY_COST * np.maximum(FREE - self._cosines(posture, handedness), 0) / (FREE - SOUGHT)
        shift = SHIFT_COST * self._missed_shift(posture, handedness) ** 2
        costs = np.minimum(astray, MOST_COST).sum(axis=0) + np.minimum(shift, MOST_COST)
        if self.up is not None:
            costs += THUMB_DOWN_COST * np.maximum(THUMB_LEVEL - posture.rotation @ THUMBWARD @ self.up, 0)
        if self.curled is not None and self.to_prop:
            joints = posture.position[:, None] + dot(
                posture.rotation[:, None], (self.curled * [handedness, 1, 1])[:, None]
            )
            costs += CURL_COST * np.maximum(CURL_ROOM - self.to_prop(joints)[0], 0).max(axis=1)
        return np.asarray(costs)

    def is_placed(self, posture: Posture, handedness: int, within: float = SOUGHT) -> Array:
        """Return (B,) whether each wrist is turned and placed as directed."""
        return (self._cosines(posture, handedness) > within).all(axis=0) & (self._missed_shift(posture, handedness) < 1)

    def has_grip(self, prop: PropShape, body: HandBody, posture: Posture) -> bool:
        """Return whether a batch of one posture is in the named grip."""
        if self.grip is None:
            return True
        near, excused = nearness(prop, body, posture), tuple(digit for digit, _ in self.fingers)
        is_spare = all(is_held_off(near, posture.angles[0], *each) for each in self.grip.idle)
        return is_spare and self.grip.is_made(near, excused)

    def posed(
        self, prop: PropShape, body: HandBody, surroundings: Distance, posture: Posture
    ) -> tuple[Posture, Posture] | None:
        """Return a batch of one posture in the named grip, and with the fingers off too; or None if it cannot be."""
        if not self.is_placed(posture, body.model.handedness)[0]:
            return None
        plain = with_digits_off(prop, body, surroundings, posture, self.grip.idle if self.grip else ())
        if plain is None or not self.has_grip(prop, body, plain):
            return None
        shown = with_digits_off(prop, body, surroundings, plain, self.fingers)
        return None if shown is None else (plain, shown)


def middle_of(posture: Posture, handedness: int) -> Array:
    """Return the (B, 3) middles of some hands."""
    return posture.position + posture.rotation @ (HAND_MIDDLE * [handedness, 1, 1])
