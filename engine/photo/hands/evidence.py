"""What the votes on a hand say of where its landmarks are, and how far to trust them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, length, unit
from ..camera import Camera
from .search import Sighting

# The rest is measured on renders. A landmark is this far out, in metres, even if all votes agree on it.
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
    rightness: float

    @property
    def points(self) -> Array:
        """(21, 3): a first guess at the landmarks in the camera's space."""
        return self.rays * ((self.distance / self.sight[2] + self.depths) / (self.rays @ self.sight))[:, None]


def weigh(sighting: Sighting, camera: Camera) -> Evidence:
    hand = sighting.consensus
    sight = unit(camera.rays(hand.centre))
    world = hand.world - hand.world.mean(axis=0)
    across = Rotation.align_vectors(sight, [0, 0, 1])[0].apply(world * [1, 1, 0])
    across = across[:, :2] - across[:, 2:] * sight[:2] / sight[2]
    pixel_size = max(np.linalg.norm(across), 0.05) / max(np.linalg.norm(hand.landmarks - hand.centre), 1.0)
    scatter = length(np.std([vote.landmarks for vote in sighting.votes], axis=0)) * pixel_size
    unseen = length(hand.landmarks - np.clip(hand.landmarks, 0, [camera.width, camera.height])) * pixel_size
    return Evidence(
        camera.rays(hand.landmarks),
        np.hypot(LEAST_ERROR, ERROR_PER_SCATTER * scatter) + 0.3 * unseen,
        sight,
        DEPTH_SHARES @ np.array([(hand.depths - hand.depths.mean()) * pixel_size, world[:, 2]]),
        float(camera.focal * pixel_size),
        hand.rightness,
    )
