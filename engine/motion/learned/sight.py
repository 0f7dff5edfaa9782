"""The surface near a hand, as the point features that GraspVAE is conditioned on."""

from __future__ import annotations

from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, dot
from ...hand.joints import Posture
from ...hand.skeleton import Side
from .shape import PropFeatures

# Query points in a right wrist's frame, in metres, over all that its fingers can close on.
LOOKOUTS = np.array(
    list(product(np.linspace(-0.165, -0.035, 6), np.linspace(-0.095, -0.005, 4), np.linspace(-0.04, 0.065, 4)))
)
SEEN_WITHIN = 0.035  # metres from a query point
NEAREST_TOLERANCE = 0.1  # the share by which a point that is found may be further than the nearest, for speed
FADE_SLOPE = 3  # an offset fades out over the last SEEN_WITHIN / FADE_SLOPE metres
PALM = np.array([-0.09, -0.04, 0.0])  # about which a wrist is nudged
NUDGE_UNITS = np.repeat([0.01, 0.15], 3)  # metres and radians


def _mirror(side: Side) -> Array:
    return np.array([1.0 if side == "right" else -1.0, 1.0, 1.0])


def sight(shape: PropFeatures, side: Side, postures: Posture) -> Array:
    """Return (B, len(LOOKOUTS), 4): the surface's offset from each query point and its signed distance, up to 1.

    A left hand sees the mirror image, so one network serves both.
    """
    axes = postures.rotation * _mirror(side)
    queries = LOOKOUTS @ np.swapaxes(axes, 1, 2) + postures.position[:, None]
    distance, nearest = shape.tree.query(queries, distance_upper_bound=SEEN_WITHIN, eps=NEAREST_TOLERANCE)
    seen = np.isfinite(distance)
    nearest[~seen] = 0
    offsets = (shape.points[nearest] - queries) * seen[..., None]
    signed = np.where(seen, np.copysign(distance, -dot(offsets, shape.normals[nearest])), SEEN_WITHIN)
    # Offsets fade, so that nothing pops into sight.
    fade = np.minimum(FADE_SLOPE - FADE_SLOPE * np.abs(signed) / SEEN_WITHIN, 1)[..., None]
    return (np.concatenate([offsets @ axes * fade, signed[..., None]], axis=2) / SEEN_WITHIN).astype(np.float32)


def nudged(postures: Posture, side: Side, nudges: Array) -> Posture:
    """Return wrists shifted and turned by (B, 6) amounts of NUDGE_UNITS, in a right hand's own frame."""
    mirror, amounts = _mirror(side), nudges * NUDGE_UNITS
    rotation = postures.rotation @ Rotation.from_rotvec(amounts[:, 3:] * mirror * mirror[0]).as_matrix()
    palm = postures.position + (postures.rotation @ ((PALM + amounts[:, :3]) * mirror)[..., None])[..., 0]
    return Posture(rotation, palm - rotation @ (PALM * mirror), postures.angles)


def inverse_nudges(nudges: Array) -> Array:
    """Return the (B, 6) nudges that take nudged wrists back."""
    amounts = nudges * NUDGE_UNITS
    return -np.c_[Rotation.from_rotvec(-amounts[:, 3:]).apply(amounts[:, :3]), amounts[:, 3:]] / NUDGE_UNITS
