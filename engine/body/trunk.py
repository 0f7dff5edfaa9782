"""What a clavicle adds to an arm's reach, and how freely the back may give way to an arm."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter1d

from ..arrays import Array, dot, length, unit
from ..maths.easing import ease
from .elbow import ArmChain
from .posed_body import PosedBody
from .scenery import Scenery
from .turns import about, matrices_of

MOST_SHRUG = np.radians(16)
MOST_TURN_AT_FACE = np.radians(15)  # about the line to a prop at the face; more would turn the nose into it
RAISED = np.radians(12)  # the clavicle, with the wrist well above the shoulder
SHRUGS_FROM = 0.72  # the share of the arm's length
FULL_SHRUG = 1.1  # the share at which the clavicle has turned by all of MOST_SHRUG
RISES_FROM, RISEN_AT = -0.35, 0.7  # the wrist's heights above the shoulder, in arm lengths, between which it rises
DROP_RESISTED = 0.7  # the share of a downward reach that the shoulder does not follow
SMOOTHING = 0.1  # seconds
STRAIGHTENING = 0.5  # seconds in which the back gives up a lean
AT_THE_FACE = 0.03  # adult metres from a prop to the mouth, the eyes or an ear


@dataclass(frozen=True, eq=False)
class Spine:
    """The joint about which the back turns, and how freely it may in each of T frames."""

    pivot: Array  # (T, 3)
    free: Array  # (T,) from 0, where it may not turn at all, to 1
    pinned: Array  # (T,) from 0 to 1, where a prop is at the face, which must then stay where it is
    to_face: Array  # (T, 3) unit vectors to where that prop touches

    @staticmethod
    def of(pivot: Array, body: PosedBody, scenery: Scenery, fixed: Array, fps: float) -> Spine:
        """Return a body's spine. `fixed` is the (T,) mask of the frames in which the back may not turn."""
        landmarks, frames = body.landmarks(), np.arange(len(pivot))
        gaps = scenery.thing_gaps(frames, landmarks, 2 * AT_THE_FACE * body.size)
        touching = gaps.min(axis=1) < AT_THE_FACE * body.size
        nearest = distance_transform_edt(~touching, return_indices=True)[1][0] if touching.any() else frames
        to_face = gaussian_filter1d(landmarks[frames, gaps.argmin(axis=1)[nearest]] - pivot, SMOOTHING * fps, axis=0)
        return Spine(pivot, away_from(fixed, fps), 1 - away_from(touching, fps), unit(to_face))

    def at(self, frames: Array) -> Spine:
        return Spine(self.pivot[frames], self.free[frames], self.pinned[frames], self.to_face[frames])

    def allowed(self, turns: Array) -> Array:
        """Return what is left of (T, 3) rotation vectors within the limits."""
        twist = dot(turns, self.to_face).clip(-MOST_TURN_AT_FACE, MOST_TURN_AT_FACE)[:, None] * self.to_face
        return self.free[:, None] * (turns + self.pinned[:, None] * (twist - turns))

    def motion(self, turns: Array) -> Array:
        """Return the (T, 4, 4) lean for (T, 3) rotation vectors."""
        return about(self.pivot, matrices_of(self.allowed(turns)))


def away_from(marked: Array, fps: float, rises: tuple[float, float] = (0, STRAIGHTENING)) -> Array:
    """Return (T,) shares that rise from 0 to 1 between two times from the marked frames, as a back straightens."""
    return ease(distance_transform_edt(~marked) / fps, *rises) if marked.any() else np.ones(len(marked))


def shrug(pivot: Array, arm: ArmChain, up: Array) -> Array:
    """Return the (T, 3) rotation vectors of the clavicle about its (T, 3) head."""
    lever, way, whole = arm.shoulder - pivot, arm.wrist - arm.shoulder, arm.upper + arm.forearm
    far = ease(length(way) / whole, SHRUGS_FROM, FULL_SHRUG)
    high = ease(dot(way, up) / whole, RISES_FROM, RISEN_AT)
    level = unit(way) - DROP_RESISTED * up * np.minimum(dot(unit(way), up), 0)[:, None]  # a shoulder hardly drops
    return np.cross(unit(lever), MOST_SHRUG * far[:, None] * level + RAISED * high[:, None] * up) * arm.weight[:, None]
