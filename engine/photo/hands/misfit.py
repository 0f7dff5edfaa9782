"""How badly postures explain the evidence: residuals in standard deviations, and their Jacobians.

The 27 freedoms are a turn about the wrist, a shift, and the hinges.
"""

from __future__ import annotations

import numpy as np

from ...arrays import Array, length
from ...hand.crossing import FINGER_GAP
from ...hand.joints import HINGES, Posture, linkage_of
from ...hand.model import HandModel
from .evidence import Evidence
from .landmarks import BEFORE, CARRIERS, carried, flat_landmarks
from .prior import pose_prior

Term = tuple[Array, Array]  # (B, N) residuals and their (B, N, 27) Jacobian

FREEDOMS = 6 + HINGES
OUTLIER = 2.0  # standard deviations beyond which a landmark loses its pull
DEPTH_ERROR, STEP_ERROR = 0.024, 0.011  # metres: of a landmark's depth, and of that against the one before it
CLEARANCE, CROSSING_ERROR = FINGER_GAP + 0.003, 0.0015

_DEPTH_WEIGHTS = np.r_[(np.eye(21) - 1 / 21) / DEPTH_ERROR, (np.eye(21)[1:] - np.eye(21)[BEFORE]) / STEP_ERROR]
# Knots along each digit, as (bone, share of its length), that keep digits out of each other.
_KNOTS = ((0, 0.7), (1, 0.0), (1, 0.33), (1, 0.67), (2, 0.0), (2, 0.35), (2, 0.7))
_KNOT_BONES = np.array([first + bone for first in range(1, 16, 3) for bone, _ in _KNOTS])
_KNOT_SHARES = np.array([share for _, share in _KNOTS] * 5)[:, None]
_KNOT_PAIRS = np.nonzero(((_KNOT_BONES - 1) // 3)[:, None] < (_KNOT_BONES - 1) // 3)


class Misfit:
    def __init__(self, model: HandModel, evidence: Evidence) -> None:
        self.evidence, self._linkage = evidence, linkage_of(model)
        knots = model.joints[_KNOT_BONES] * (1 - _KNOT_SHARES) + model.tails[_KNOT_BONES] * _KNOT_SHARES
        self._bones, self._flat = np.r_[CARRIERS, _KNOT_BONES], np.r_[flat_landmarks(model), knots]

    def __call__(self, posture: Posture) -> Term:
        points, motion = self._points(posture)
        landmarks, knots = (points[:, :21], motion[:, :21]), (points[:, 21:], motion[:, 21:])
        terms = self._across(*landmarks), self._along(*landmarks), _crossing(*knots), _strangeness(posture.angles)
        residuals, jacobians = zip(*terms)
        return np.concatenate(residuals, axis=1), np.concatenate(jacobians, axis=1)

    def _points(self, posture: Posture) -> tuple[Array, Array]:
        """The (B, N, 3) landmarks and knots, and how the freedoms move them: (B, N, 27, 3)."""
        transforms, axes, origins = self._linkage.transforms_and_hinges(posture)
        points = carried(transforms, self._bones, self._flat)
        turn = np.cross(np.eye(3), (points - posture.position[:, None])[:, :, None])
        bend = np.cross(axes[:, None], points[:, :, None] - origins[:, None])
        bend *= self._linkage.carries[self._bones, :, None]
        return points, np.concatenate([turn, np.broadcast_to(np.eye(3), turn.shape), bend], axis=2)

    def _across(self, points: Array, motion: Array) -> Term:
        """Reprojection, under Cauchy's loss."""
        depths = np.maximum(points[..., 2:], 0.02)
        seen = points[..., :2] / depths
        weights = (self.evidence.distance / self.evidence.errors)[:, None]
        residuals = (seen - self.evidence.rays[:, :2]) * weights
        slopes = (motion[..., :2] - motion[..., 2:] * seen[:, :, None]) * (weights / depths)[..., None]
        # The residuals are shortened so that their squares are the loss, and the slopes so that they give its gradient.
        squares = (length(residuals)[..., None] / OUTLIER) ** 2 + 1e-9
        shrink = np.sqrt(np.log1p(squares) / squares)
        slopes /= ((1 + squares) * shrink)[..., None]
        return (residuals * shrink).reshape(-1, 42), np.swapaxes(slopes, 2, 3).reshape(-1, 42, FREEDOMS)

    def _along(self, points: Array, motion: Array) -> Term:
        sight = self.evidence.sight
        return (points @ sight - self.evidence.depths) @ _DEPTH_WEIGHTS.T, _DEPTH_WEIGHTS @ (motion @ sight)


def _crossing(knots: Array, motion: Array) -> Term:
    apart = knots[:, _KNOT_PAIRS[0]] - knots[:, _KNOT_PAIRS[1]]
    gaps = np.maximum(length(apart), 1e-6)
    close = (gaps < CLEARANCE).any(axis=0)
    first, second, apart, gaps = _KNOT_PAIRS[0][close], _KNOT_PAIRS[1][close], apart[:, close], gaps[:, close]
    slopes = ((motion[:, first] - motion[:, second]) @ apart[..., None])[..., 0] * ((gaps < CLEARANCE) / gaps)[
        ..., None
    ]
    return np.minimum(gaps - CLEARANCE, 0) / CROSSING_ERROR, slopes / CROSSING_ERROR


def _strangeness(angles: Array) -> Term:
    mean, whitening = pose_prior()
    slopes = np.c_[np.zeros((HINGES, 6)), whitening]
    return (angles - mean) @ whitening.T, np.broadcast_to(slopes, (len(angles), *slopes.shape))
