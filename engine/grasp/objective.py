"""What a grasp search aims for, and the cost of a posture that departs from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..arrays import UP, Array, Distance, dot, length
from ..hand.joints import Posture, linkage_of
from ..hand.probes import PAD_NAMES, HandBody
from ..hand.skinning import blend
from ..maths.easing import ease
from .axes import FINGERWARD, FIST_AXIS, PALMWARD, THUMBWARD
from .directions import GraspDirections
from .stability import NO_CONTACTS, Contacts
from .surroundings import Surroundings

__all__ = ["FINGERWARD", "FIST_AXIS", "FORBIDDEN", "IMPOSSIBLE", "PALMWARD", "THUMBWARD", "Aim", "GraspObjective"]

IMPOSSIBLE = 20.0  # the effort of a pose that no arm can take
FORBIDDEN = 10.0  # an aversion that no other term outweighs

LEAST_ALIGNED = 0.25  # the least cosine between FIST_AXIS and a handle that is held the right way round
ANCHOR_GAIN = 3  # makes the pseudo-Huber loss 1 at a distance of one slack
AIM_LINEAR, AIM_SQUARE = 0.35, 0.25  # on the chord between two directions; together 1 at right angles
HOLLOW_GAPS = (0.003, 0.03)  # metres from the prop, over which a palm goes from full to hollow
PALM_HEIGHTS = (0.014, 0.03)  # metres over the table, between which a hold gains the room for fingers to go round it
PALM_PADS = [PAD_NAMES.index(name) for name in ("palm", "web", "heel")]
ROOT_PADS = [PAD_NAMES.index(name) for name in ("index1", "middle1", "ring1")]
TOUCH_TOLERANCE = 0.02  # metres; a pad that is further from its button, or from its place in a loop, has missed it


@dataclass(frozen=True, eq=False)
class Aim:
    """A direction of the hand that should lie along a direction of the prop."""

    of_hand: Array  # (3,) unit, in the right wrist's frame
    of_prop: Array  # (3,) unit, in the prop's space
    weight: float = 1.0  # the cost of being at right angles


@dataclass(frozen=True, eq=False)
class GraspObjective:
    """The goals of one grasp search, in the prop's space. Costs are in the unit of `grasp_cost`."""

    grips: dict[str, float]  # the grips to try, and the cost of each
    aversion: Array  # (N,) the cost of holding by each of the prop's points
    anchor: Array  # (3,) where the grip should be centred
    slack: float = 0.07  # metres from the anchor that cost 1
    aims: tuple[Aim, ...] = ()
    hollow_palm: float = 0.0  # the cost of holding with the fingertips alone, where the table leaves room for more
    across: Array | None = None  # (3,) the line along which the hand should close
    outward: Array | None = None  # (3,) the side to press on, for one of two hands
    keep_out: Distance | None = None  # air that the hand must leave free
    effort: Callable[[Posture], Array] | None = None  # the arm's discomfort through the action
    downs: Array = field(default_factory=lambda: -UP[None])  # (K, 3) directions of gravity; none if it bears no weight
    helping: Contacts = NO_CONTACTS  # of the other hand
    spare: int | None = None  # a digit that must be free to lift, by its number in FINGERS
    touch: tuple[str, Array] | None = None  # a pad, and the button that it should be near
    bias: Callable[[Posture], Array] | None = None  # any other cost; it must be quick, since all placements pay it
    turned: Array | None = None  # (3, 3) the wrist's approximate rotation, where that is known
    directions: GraspDirections | None = None  # of the steps that it serves

    def right_way_round(self, posture: Posture, handedness: int) -> bool:
        """Return whether, in a batch of one posture, each handle that should leave the fist by the thumb does so."""
        fist = posture.rotation[0] @ (FIST_AXIS * [handedness, 1, 1])
        return all(fist @ aim.of_prop > LEAST_ALIGNED for aim in self.aims if aim.of_hand is FIST_AXIS)

    def misses_touch(self, body: HandBody, posture: Posture) -> bool:
        """Return whether, in a batch of one posture, the pad that `touch` names is off its point."""
        if self.touch is None:
            return False
        pads = blend(linkage_of(body.model).transforms(posture)[0], body.pad_points)
        return bool(length(pads[PAD_NAMES.index(self.touch[0])] - self.touch[1]) > TOUCH_TOLERANCE)

    def palm_weight(self, surroundings: Surroundings) -> float:
        """Return the cost of a hollow palm, which falls to 0 where the table leaves the fingers no way round."""
        return self.hollow_palm * float(ease(surroundings.height(self.anchor), *PALM_HEIGHTS))

    def hollowness(self, gaps: Array, surroundings: Surroundings) -> Array:
        """Return the (B,) cost of a palm and finger roots that stand off the prop, from (B, pads) gaps in metres."""
        gap = (gaps[:, PALM_PADS].min(axis=1) + gaps[:, ROOT_PADS].min(axis=1)) / 2
        return self.palm_weight(surroundings) * np.interp(gap, HOLLOW_GAPS, (0, 1))

    def misfit(self, posture: Posture, centres: Array, handedness: int) -> Array:
        """Return the (B,) cost of the anchor, aims and bias, for postures whose grips are centred on (B, 3) points."""
        cost = np.sqrt(1 + ANCHOR_GAIN * (length(centres - self.anchor) / self.slack) ** 2) - 1
        for aim in self.aims:
            astray = length(dot(posture.rotation, aim.of_hand * [handedness, 1, 1]) - aim.of_prop)
            cost += aim.weight * (AIM_LINEAR * astray + AIM_SQUARE * astray**2)
        if self.directions:
            cost += self.directions.cost(posture, handedness)
        return cost + self.bias(posture) if self.bias else cost
