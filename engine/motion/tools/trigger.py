"""The index finger's way to a trigger, and its pull. All is in the prop's space."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ...arrays import Array, length
from ...hand.crossing import FINGER_GAP, finger_gap
from ...hand.joints import FINGER_OF, LOWER, Posture, linkage_of
from ...hand.probes import PAD_NAMES
from ...hand.skeleton import Side
from ...hand.skinning import blend, bone_ends
from ...maths.easing import ease
from ...scene.prop_shape import PropShape
from ..builder import MotionBuilder

INDEX = np.flatnonzero(FINGER_OF == 0)
# The index's poses that are tried, as degrees of spread, knuckle and middle joint. The last joint follows.
SPREADS, KNUCKLES, MIDDLES, TENDON = np.arange(-12, 19, 6), np.arange(-14, 60, 6), np.arange(6, 100, 6), 0.55
GIVE = 0.0012  # metres by which a fingertip may press into the prop
PULL, LEAST_PULL = 4, 2  # steps of MIDDLES from a ready finger to one that has pulled
ON_THE_WAY = np.linspace(0, 1, 8)[1:-1]  # shares of a move at which it is tested
OUTWARDS = np.radians([[0, 0, 0, 0], [0, -14, 0, 0], [0, -26, 6, 4]])  # bows by which a finger gets round a guard
TRIED = 24  # of the best poses, for a way there
BEND_COST = 0.012  # metres from the trigger that a radian of bend makes up for


@dataclass(frozen=True, eq=False)
class TriggerFinger:
    side: Side
    held: Posture  # the grasp's own
    ready: Array  # (4,) the index's angles on the trigger
    pulled: Array  # (4,)
    bow: Array  # (4,) added midway between the grasp's and `ready`

    def _posed(self, angles: Array) -> Posture:
        postures = self.held[np.zeros(len(angles), int)]
        postures.angles[:, INDEX] = angles
        return postures

    def reaching(self, time: Array) -> Posture:
        share, own = ease(time)[:, None], self.held.angles[0, INDEX]
        return self._posed(own + share * (self.ready - own) + 4 * share * (1 - share) * self.bow)

    def leaving(self, time: Array) -> Posture:
        return self.reaching(1 - time)

    def pulling(self, shares: Array) -> Posture:
        """Return the hand at (T,) shares of a pull."""
        return self._posed(self.ready + shares[:, None] * (self.pulled - self.ready))


def _depths(builder: MotionBuilder, prop: PropShape, finger: TriggerFinger, angles: Array) -> Array:
    """Return the (K,) metres by which the index is in the prop or the other hand, at (K, 4) angles."""
    body = builder.bodies[finger.side]
    own = np.flatnonzero(body.skin.moved_by[:, 6 + INDEX[2]] > 0)[::3]
    centres = blend(linkage_of(body.model).transforms(finger._posed(angles)), body.skin.basis[:, own])
    radii = body.skin.radii[own]
    depths = (radii - builder.surroundings(finger.side).distance(centres)).max(axis=1)
    rough = (radii - prop.field(centres)[0]).max(axis=1)
    unsure = np.abs(rough) < prop.field.cell
    rough[unsure] = (radii - prop.exact(centres[unsure], radii)[0]).max(axis=1, initial=-1)
    return np.maximum(depths, rough)


def _crosses(builder: MotionBuilder, finger: TriggerFinger, angles: Array) -> bool:
    model = builder.bodies[finger.side].model
    return finger_gap(bone_ends(model, linkage_of(model).transforms(finger._posed(angles)))) <= FINGER_GAP


def trigger_finger(builder: MotionBuilder) -> TriggerFinger:
    """Return the index's poses that come nearest to the trigger without entering the prop.

    Where a guard is too small for a finger, it works the trigger from the guard's mouth.
    """
    side, prop, trigger = builder.lead, builder.workspace.prop, builder.workspace.parts.button
    body, held = builder.bodies[side], builder.grasps[side].posture
    own = held.angles[0, INDEX]
    finger = TriggerFinger(side, held, own, own, np.zeros(4))
    grid = np.radians([(*each, TENDON * each[2]) for each in product(SPREADS, KNUCKLES, MIDDLES[LEAST_PULL:])])
    pads = blend(linkage_of(body.model).transforms(finger._posed(grid)), body.pad_points)[:, PAD_NAMES.index("index3")]
    costs = length(pads - trigger) - BEND_COST * grid[:, 2]
    grid = grid[np.argsort(costs)[: len(grid) // 3]]
    give = max(GIVE, float(_depths(builder, prop, finger, own[None])[0]))
    step = np.radians(np.diff(MIDDLES)[0]) * np.array([0, 0, 1, TENDON])
    for pulled in grid[_depths(builder, prop, finger, grid) <= give][:TRIED]:
        for steps, bow in product((PULL, LEAST_PULL), OUTWARDS):
            tried = replace(finger, ready=np.maximum(pulled - steps * step, LOWER[INDEX]), pulled=pulled, bow=bow)
            way = np.r_[tried.reaching(ON_THE_WAY).angles[:, INDEX], np.linspace(tried.ready, pulled, 4)]
            if _depths(builder, prop, finger, way).max() <= give and not _crosses(builder, finger, way):
                return tried
    return replace(finger, ready=np.maximum(own - PULL * step, LOWER[INDEX]))
