"""A prior over hand poses, and a guess from a pose alone at whether the hand holds something."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit

from ...arrays import Array, length
from ...grasp.grips import EVERYDAY_GRIPS
from ...hand.joints import FINGER_OF, KNUCKLE, LAST, MIDDLE, uniform_degrees
from ...hand.model import bundled_hand
from ..observation import SeenHand
from .landmarks import hand_landmarks

OPEN = uniform_degrees((0, 2, 4, 2), (10, -8, 0, 0, 0))
# Degrees by which real hands stray from the grips: each hinge alone, and the hinges that move together.
ALONE = uniform_degrees((6, 10, 9, 7), (12, 10, 7, 10, 14))
CURL, CLAW = uniform_degrees((0, 10, 10, 6), (0, 0, 0, 6, 8)), uniform_degrees((0, -7, 9, 6), (0, 0, 0, 0, 0))
FIST_PENALTY = 0.6  # the share of the belief that a fist loses; it may still hold something thin
OPEN_WEIGHT = 3  # poses that the open hand counts for in the prior, as many as each grip


@dataclass(frozen=True)
class SoftThreshold:
    """A logistic step from 0 to 1, which is a half at `middle`. It falls instead if `width` is negative."""

    middle: float
    width: float

    def __call__(self, value: float) -> float:
        return expit((value - self.middle) / self.width)


# In degrees of a finger's three joints together: enough to hold, a closed hand, and a fist.
CURLED, CLOSED, CLENCHED = SoftThreshold(42, 9), SoftThreshold(165, 12), SoftThreshold(230, 10)
INDEX_STRAIGHTER = SoftThreshold(110, 12)  # degrees less curled than the last two fingers, as in pointing
# In metres from the thumb's tip: a fingertip near enough to pinch, and an index or a thumb that stands clear.
PINCHING, INDEX_FREE, THUMB_FREE = SoftThreshold(0.04, -0.008), SoftThreshold(0.045, 0.006), SoftThreshold(0.05, 0.004)


@cache
def grip_poses() -> Array:
    """Return (G, 21) hinge angles in radians: each grip at three widths."""
    return np.concatenate([grip.pose(np.linspace(0, 1, 3)) for grip in EVERYDAY_GRIPS.values()])


@cache
def pose_prior() -> tuple[Array, Array]:
    """Return the (21,) mean angles, and the (21, 21) matrix that turns offsets from them into standard deviations."""
    poses = np.r_[grip_poses(), [OPEN] * OPEN_WEIGHT]
    same_digit = FINGER_OF[:, None] == FINGER_OF
    together = same_digit * (np.outer(CURL, CURL) + np.outer(CLAW, CLAW)) + np.outer(CLAW, CLAW)
    covariance = np.cov(poses.T) + together + np.diag(ALONE**2)
    return poses.mean(axis=0), np.linalg.inv(np.linalg.cholesky(covariance))


def likely_holding(hand: SeenHand) -> float:
    """Return from 0 to 1 how much the pose looks like holding: curled or pinching, and no fist or gesture.

    A hand that is closed on nothing, or flat under a plate, cannot be told from its pose.
    """
    angles = np.degrees(hand.posture.angles[0])
    curls = angles[KNUCKLE] + angles[MIDDLE] + angles[LAST]
    landmarks = hand_landmarks(bundled_hand(hand.side), hand.posture)[0]
    tips = landmarks[4::4]
    curled = CURLED(np.sort(curls)[1:].mean())
    pinching = PINCHING(length(tips[1:3] - tips[0]).min())
    clenched = CLENCHED(curls.min())
    return float(max(curled, pinching) * (1 - FIST_PENALTY * clenched) * (1 - _gesturing(curls, landmarks)))


def _gesturing(curls: Array, landmarks: Array) -> float:
    """Return from 0 to 1 how much the pose looks like pointing or a thumbs-up, which hold nothing.

    `curls` is (4,) degrees, in the order of FINGERS, and `landmarks` is (21, 3).
    """
    from_thumb = length(landmarks[5:13] - landmarks[4])  # to the index and the middle finger, base to tip
    pointing = INDEX_STRAIGHTER(curls[2:].mean() - curls[0]) * INDEX_FREE(from_thumb[3])
    thumb_up = CLOSED(curls.min()) * THUMB_FREE(from_thumb.min())
    return float(max(pointing, thumb_up))
