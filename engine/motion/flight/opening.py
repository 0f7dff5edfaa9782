"""How a hand opens to let a prop fly, and gets out of its way. Played backwards, it is how a hand closes on one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from ...arrays import Array, length, spread_directions, transform, unit
from ...grasp.depth import depth_in_prop
from ...grasp.objective import FINGERWARD, PALMWARD
from ...grasp.search import Grasp
from ...grasp.surroundings import Surroundings
from ...hand.crossing import FINGER_GAP, finger_gap
from ...hand.joints import LOWER, SPREAD, THUMB, UPPER, Posture, degrees, linkage_of
from ...hand.probes import HandBody
from ...hand.skinning import bone_ends
from ...maths.easing import ease
from ...maths.tracks import Track
from ...scene.prop_shape import PropShape

HandTrack = Callable[[Array], Posture]  # from (T,) seconds to postures in the world

# Open hands, with the thumb still opposed and with it beside the palm.
CUPPED = degrees((7, -4, 8, 5), (0, -3, 10, 6), (-5, 0, 11, 6), (-10, 3, 10, 6), (55, -24, 8, -4, -4))
FLAT = degrees((7, -10, 3, 2), (0, -10, 3, 2), (-5, -8, 4, 2), (-10, -6, 4, 2), (18, -24, 0, -6, -6))
OPENINGS = ((CUPPED, 0.7, 0.0), (CUPPED, 1.0, 0.2), (FLAT, 0.8, 0.5), (FLAT, 1.0, 0.8))  # with a share, and a price
WIDER = np.radians(7)  # by which a hinge opens at least
EARLIEST = 0.07  # seconds before the prop goes, from which the fingers may move
WINDOWS = ((-0.04, 0.07, 0.0), (-EARLIEST, 0.03, 0.6))  # seconds between which they do, and a price
YIELDS = ((0.005, 0.1), (0.018, 0.8), (0.045, 1.8), (0.09, 3.0))  # metres that the hand draws away, and a price
YIELDS_FOR = 0.05  # seconds for which it goes on doing so after the fingers are open
MOMENTS = np.r_[np.arange(-3, 7) / 60, 0.12, 0.145, 0.17, 0.2, 0.24, 0.29]  # seconds at which a way is tried
FIRST_TRIED, VERIFIED = 10, 4  # of the cheapest ways, and of the clearest, which are tried on the true skin
DEEPEST = 0.0023  # metres, of the skin in the prop
ROUGH_GIVE, BLOCKAGE_COST = 0.002, 1500.0  # metres that a bulk sphere may seem to be in it, and the cost of each more
CLEAR_BY, CLEARS_IN = 0.014, (0.06, 0.14)  # metres that the prop is then off the hand, and between which seconds
WAYS = spread_directions(72)
STRIDES = np.array([0.008, 0.02, 0.04, 0.07])  # metres along one of them at which the prop is tried
STANDS_OFF = 0.004  # metres that the hand is taken to have drawn away by then


@dataclass(frozen=True, eq=False)
class Parting:
    """What a hand adds to its path while it lets go."""

    bend: Array  # (21,) radians
    shift: Array  # (3,) metres, in the wrist's frame
    window: tuple[float, float]

    def of(self, postures: Posture, seconds: Array) -> Posture:
        """Return (T,) postures of the grasp, as they are at (T,) seconds from the release."""
        first, last = self.window
        shifts = ease(seconds, first, last + YIELDS_FOR)[:, None] * (postures.rotation @ self.shift)
        angles = postures.angles + ease(seconds, first, last)[:, None] * self.bend
        return Posture(postures.rotation, postures.position + shifts, angles)


@dataclass(frozen=True, eq=False)
class Opener:
    """The ways in which one grasp can let go."""

    prop: PropShape
    body: HandBody
    grasp: Grasp

    @cached_property
    def _bends(self) -> Array:
        """(K, 21) from the grasp to each of OPENINGS."""
        angles, bends = self.grasp.posture.angles[0], []
        for hand, share, _ in OPENINGS:
            wanted = np.minimum(hand, angles - WIDER)
            wanted[[*SPREAD, THUMB[2]]] = hand[[*SPREAD, THUMB[2]]]
            bends.append(share * (wanted.clip(LOWER, UPPER) - angles))
        return np.array(bends)

    @cached_property
    def _backwards(self) -> Array:
        """(3,) in the wrist's frame: away from the side that the prop is on."""
        posture = self.grasp.posture
        return unit(-PALMWARD + unit((posture.position[0] - self.grasp.centre) @ posture.rotation[0]) / 2)

    def _depths(self, centres: Array, room: Array | float = 0.0) -> Array:
        """Return how far the bulk spheres at (..., N, 3) centres are in the prop and some room round it."""
        gaps = length(centres - np.clip(centres, *self.prop.bounds))
        near = gaps < self.body.bulk.radii + room
        gaps[near] = self.prop.field(centres[near])[0]
        return np.maximum(self.body.bulk.radii + room - gaps - ROUGH_GIVE, 0)

    @cached_property
    def blockages(self) -> Array:
        """(len(WAYS),) metres by which the open hand is in the way of a prop that leaves in each direction."""
        held = self.grasp.posture[np.zeros(2, int)]
        shift = STANDS_OFF * held.rotation @ self._backwards
        opened = Posture(held.rotation, held.position + shift, held.angles + self._bends[[1, -1]])
        centres = self.body.bulk.centres(linkage_of(self.body.model).transforms(opened))
        moved = centres[:, None, None] - (WAYS[:, None] * STRIDES[:, None])[:, :, None]
        return self._depths(moved).max(axis=3).mean(axis=2).min(axis=0)

    def blockage(self, ways: Array) -> Array:
        """Return the (B,) `blockages` of (B, 3) unit directions in the prop's space."""
        return self.blockages[np.argsort(-ways @ WAYS.T, axis=1)[:, :3]].mean(axis=1)

    def _options(self) -> tuple[list[Parting], Array]:
        """Return every way, and its price, the cheapest first."""
        freest = unit(np.exp(-self.blockages / ROUGH_GIVE) @ WAYS) @ self.grasp.posture.rotation[0]
        ways = (self._backwards, -freest, -FINGERWARD * [self.body.model.handedness, 1, 1])
        found = [
            (Parting(bend, metres * way, (first, last)), opening + window + price + rank * metres / YIELDS[1][0] / 4)
            for (bend, (*_, opening)), (first, last, window), (metres, price), (rank, way) in product(
                zip(self._bends, OPENINGS), WINDOWS, YIELDS, enumerate(ways)
            )
        ]
        found.sort(key=lambda option: option[1])
        return [option for option, _ in found], np.array([price for _, price in found])

    def parting(self, hand: HandTrack, prop: Track, around: Surroundings, until: float = np.inf) -> Parting | None:
        """Return the plainest way by which a hand on a path lets the prop go without touching it, or None.

        Both paths take seconds from the release, and are tried `until` a time. `around` is in the world.
        """
        moments, linkage = MOMENTS[until >= MOMENTS], linkage_of(self.body.model)
        postures, inward = hand(moments), np.linalg.inv(prop(moments))
        room = CLEAR_BY * ease(moments, *CLEARS_IN)[:, None]
        options, prices = self._options()
        for some in (slice(FIRST_TRIED), slice(FIRST_TRIED, None)):
            tried = Posture.join([option.of(postures, moments) for option in options[some]])
            transforms = linkage.transforms(tried).reshape(-1, len(moments), 16, 4, 4)
            centres = self.body.bulk.centres(transforms.reshape(-1, 16, 4, 4)).reshape(*transforms.shape[:2], -1, 3)
            depths = self._depths(transform(inward, centres), room).max(axis=(1, 2))
            for number in np.argsort(prices[some] + BLOCKAGE_COST * depths)[:VERIFIED]:
                if (
                    depths[number] < 2 * ROUGH_GIVE
                    and (around.distance(centres[number]) - self.body.bulk.radii).min() > 0
                    and depth_in_prop(self.prop, self.body, inward[:, None] @ transforms[number]) < DEEPEST
                    and finger_gap(bone_ends(self.body.model, transforms[number])) > FINGER_GAP
                ):
                    return options[some][number]
        return None
