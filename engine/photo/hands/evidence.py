"""What the votes on a hand say of where its landmarks are, and how far to trust them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, length, unit
from ...hand.model import bundled_hand
from ..camera import Camera
from .landmarks import BEFORE, flat_landmarks
from .search import Sighting

# These three are measured on renders. A landmark is this far out, in metres, even if all votes agree on it.
LEAST_ERROR = np.array([0.0045, 0.005, 0.004, 0.003, 0.003] + [0.004, 0.0025, 0.0025, 0.003] * 4)
ERROR_PER_SCATTER = 1.3
DEPTH_SHARES = 0.8, 0.38  # of the network's two heads; both flatten a hand, so these add up to more than one


@dataclass(frozen=True, eq=False)
class Evidence:
    rays: Array  # (21, 3) through the landmarks, to a depth of 1
    errors: Array  # (21,) across the rays, in metres
    sight: Array  # (3,) the direction from the camera to the hand
    depths: Array  # (21,) metres along that, from the landmarks' mean
    distance: float  # a first guess at the hand's depth

    @property
    def points(self) -> Array:
        """(21, 3): a first guess at the landmarks in the camera's space."""
        return self.rays * ((self.distance / self.sight[2] + self.depths) / (self.rays @ self.sight))[:, None]


def rough_distance(sighting: Sighting, camera: Camera) -> float:
    """The depth at which the bones that the network sees are as long as ours."""
    seen = np.c_[sighting.consensus.landmarks, sighting.consensus.depths]
    ours, theirs = (
        length(points[1:] - points[BEFORE]).sum() for points in (flat_landmarks(bundled_hand("right")), seen)
    )
    return float(camera.focal * ours / max(theirs, 1.0))


def weigh(sighting: Sighting, camera: Camera, distance: float) -> Evidence:
    """The network's pixels become metres at this distance."""
    hand, pixel_size = sighting.consensus, distance / camera.focal
    scatter = length(np.std([vote.landmarks for vote in sighting.votes], axis=0)) * pixel_size
    unseen = length(hand.landmarks - np.clip(hand.landmarks, 0, [camera.width, camera.height])) * pixel_size
    depths = DEPTH_SHARES @ np.array([hand.depths * pixel_size, hand.world[:, 2]])
    return Evidence(
        camera.rays(hand.landmarks),
        np.hypot(LEAST_ERROR, ERROR_PER_SCATTER * scatter) + 0.3 * unseen,
        unit(camera.rays(hand.centre)),
        depths - depths.mean(),
        distance,
    )
