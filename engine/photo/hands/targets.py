"""The targets of a hand fit: where the detection's votes put each landmark, and how uncertain that is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, length, unit
from ...hand.model import bundled_hand
from ..camera import Camera
from .landmarks import BEFORE, flat_landmarks
from .search import HandDetection

# These three are measured on renders. A landmark is this far out, in metres, even if all votes agree on it.
LEAST_ERROR = np.array([0.0045, 0.005, 0.004, 0.003, 0.003] + [0.004, 0.0025, 0.0025, 0.003] * 4)
ERROR_PER_SCATTER = 1.3
DEPTH_SHARES = 0.8, 0.38  # of the network's two heads; both flatten a hand, so these add up to more than one
ERROR_PER_OVERHANG = 0.3  # metres of error for each metre that a landmark lies outside the photo


@dataclass(frozen=True, eq=False)
class LandmarkTargets:
    rays: Array  # (21, 3) through the landmarks, to a depth of 1
    errors: Array  # (21,) across the rays, in metres
    sight: Array  # (3,) the direction from the camera to the hand
    depths: Array  # (21,) metres along that, from the landmarks' mean
    distance: float  # a first guess at the hand's depth

    @property
    def points(self) -> Array:
        """A first guess at the (21, 3) landmarks in the camera's space, in metres."""
        return self.rays * ((self.distance / self.sight[2] + self.depths) / (self.rays @ self.sight))[:, None]


def rough_distance(detection: HandDetection, camera: Camera) -> float:
    """Return the depth, in metres, at which the detected bones are as long as the bundled hand's."""
    seen = np.c_[detection.consensus.landmarks, detection.consensus.depths]
    ours, theirs = (
        length(points[1:] - points[BEFORE]).sum() for points in (flat_landmarks(bundled_hand("right")), seen)
    )
    return float(camera.focal * ours / max(theirs, 1.0))


def landmark_targets(detection: HandDetection, camera: Camera, distance: float) -> LandmarkTargets:
    """Return the targets for a detection, with its pixels turned into metres at `distance`."""
    hand, pixel_size = detection.consensus, distance / camera.focal
    scatter = length(np.std([vote.landmarks for vote in detection.votes], axis=0)) * pixel_size
    unseen = length(hand.landmarks - np.clip(hand.landmarks, 0, [camera.width, camera.height])) * pixel_size
    depths = DEPTH_SHARES @ np.array([hand.depths * pixel_size, hand.world[:, 2]])
    return LandmarkTargets(
        camera.rays(hand.landmarks),
        np.hypot(LEAST_ERROR, ERROR_PER_SCATTER * scatter) + ERROR_PER_OVERHANG * unseen,
        unit(camera.rays(hand.centre)),
        depths - depths.mean(),
        distance,
    )
