"""What poses hands take, before any picture is seen."""

from __future__ import annotations

from functools import cache

import numpy as np
from scipy.special import expit

from ...arrays import Array, length
from ...grasp.grips import GRIPS
from ...hand.joints import FINGER_OF, KNUCKLE, LAST, MIDDLE, alike
from ...hand.model import bundled_hand
from ..observation import SeenHand
from .landmarks import hand_landmarks

OPEN = alike((0, 2, 4, 2), (10, -8, 0, 0, 0))
# Degrees by which real hands stray from the grips: each hinge alone, and the hinges that move together.
ALONE = alike((6, 10, 9, 7), (12, 10, 7, 10, 14))
CURL, CLAW = alike((0, 10, 10, 6), (0, 0, 0, 6, 8)), alike((0, -7, 9, 6), (0, 0, 0, 0, 0))


@cache
def grip_poses() -> Array:
    """(G, 21): each grip at three widths."""
    return np.concatenate([grip.pose(np.linspace(0, 1, 3)) for grip in GRIPS.values()])


@cache
def pose_prior() -> tuple[Array, Array]:
    """The (21,) mean angles, and the (21, 21) matrix that turns a difference from them into standard deviations."""
    poses = np.r_[grip_poses(), [OPEN] * 3]
    same_digit = FINGER_OF[:, None] == FINGER_OF
    together = same_digit * (np.outer(CURL, CURL) + np.outer(CLAW, CLAW)) + np.outer(CLAW, CLAW)
    covariance = np.cov(poses.T) + together + np.diag(ALONE**2)
    return poses.mean(axis=0), np.linalg.inv(np.linalg.cholesky(covariance))


def likely_holding(hand: SeenHand) -> float:
    """From 0 to 1, by the pose alone: the fingers curl, or a fingertip meets the thumb, and it is no fist or sign.

    A hand that is closed on nothing, or flat under a plate, cannot be told from its pose.
    """
    angles = np.degrees(hand.posture.angles[0])
    curls = angles[KNUCKLE] + angles[MIDDLE] + angles[LAST]
    landmarks = hand_landmarks(bundled_hand(hand.side), hand.posture)[0]
    tips = landmarks[4::4]
    curled = expit((np.sort(curls)[1:].mean() - 42) / 9)
    pinching = expit((0.04 - length(tips[1:3] - tips[0]).min()) / 0.008)
    clenched = expit((curls.min() - 230) / 10)
    return float(max(curled, pinching) * (1 - 0.6 * clenched) * (1 - _signing(curls, landmarks)))


def _signing(curls: Array, landmarks: Array) -> float:
    """From 0 to 1: the index or the thumb stands out from a closed hand, with nothing to press against.

    `curls` is (4,) degrees, in the order of FINGERS, and `landmarks` is (21, 3).
    """
    from_thumb = length(landmarks[5:13] - landmarks[4])  # to the index and the middle finger, base to tip
    pointing = expit((curls[2:].mean() - curls[0] - 110) / 12) * expit((from_thumb[3] - 0.045) / 0.006)
    thumb_up = expit((curls.min() - 165) / 12) * expit((from_thumb.min() - 0.05) / 0.004)
    return float(max(pointing, thumb_up))
