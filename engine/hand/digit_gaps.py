"""How near each digit of a moving hand is to a surface, measured on its skin."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import Array, dot
from .joints import MODELS_KEPT
from .probes import HandBody, Probes
from .skinning import RIGID_ROWS

INDEX, MIDDLE, PINKY, RING, THUMB, PALM = DIGITS = tuple(range(6))  # in the order of FINGERS, and then the palm
EXACT_WITHIN = 0.012  # metres of gap, beyond which the bulk spheres are answer enough
DOUBT = 0.0008  # metres by which a probe may be nearer than the plane beside its bulk sphere suggests
CHUNK = 96  # frames whose skin is in memory at once

# From the (K,) frames of (K, 3) points to their (K,) distances, and the (K, 3) directions in which those grow.
FrameDistance = Callable[[Array, Array], tuple[Array, Array]]


@dataclass(frozen=True, eq=False)
class DigitGaps:
    """For each of T frames and each of DIGITS, the place where the skin is nearest to a surface."""

    gaps: Array  # (T, 6) metres; negative where it has sunk in, and infinite for a digit that the hand lacks
    normals: Array  # (T, 6, 3) from the surface to the skin
    points: Array  # (T, 6, 3) on the skin


def bones_of(probes: Probes) -> Array:
    """Return the (N,) number of the bone that does most to carry each probe."""
    return probes.basis[3:RIGID_ROWS:4].argmax(axis=0)


def digits_of(probes: Probes) -> Array:
    """Return the (N,) one of DIGITS that each probe belongs to."""
    bones = bones_of(probes)
    return np.where(bones == 0, PALM, (bones - 1) // 3)


@lru_cache(MODELS_KEPT)
def _layout(body: HandBody) -> tuple[Array, Array, Array]:
    """Return the digits of the bulk spheres, those of the skin's probes, and each probe's nearest bulk sphere."""
    flat = np.tile(np.eye(4), (16, 1, 1))
    owners = (cdist(body.skin.centres(flat), body.bulk.centres(flat)) - body.bulk.radii).argmin(axis=1)
    return digits_of(body.bulk), digits_of(body.skin), owners


def digit_gaps(body: HandBody, transforms: Array, distance: FrameDistance) -> DigitGaps:
    """Return the gaps of a hand with (T, 16, 4, 4) bone transforms. Only the few probes that matter are measured."""
    (bulk_digits, skin_digits, owners), centres = _layout(body), body.bulk.centres(transforms)
    count, spheres = centres.shape[:2]
    distances, normals = distance(np.repeat(np.arange(count), spheres), centres.reshape(-1, 3))
    distances, normals = distances.reshape(count, spheres), normals.reshape(centres.shape)
    by_digit = np.where(bulk_digits == np.array(DIGITS)[:, None], (distances - body.bulk.radii)[:, None], np.inf)
    nearest = np.arange(count)[:, None], by_digit.argmin(axis=2)
    points = centres[nearest] - body.bulk.radii[nearest[1], None] * normals[nearest]
    found = DigitGaps(by_digit.min(axis=2), normals[nearest], points)

    near, offsets = np.flatnonzero(found.gaps.min(axis=1) < EXACT_WITHIN), distances - dot(normals, centres)
    for frames in np.array_split(near, len(near) // CHUNK + 1) if len(near) else ():
        probes = body.skin.centres(transforms[frames])
        guesses = dot(normals[frames][:, owners], probes) + offsets[frames][:, owners] - body.skin.radii
        rows, columns = np.nonzero(guesses < np.minimum(found.gaps[frames], EXACT_WITHIN)[:, skin_digits] + DOUBT)
        places, radii = probes[rows, columns], body.skin.radii[columns]
        gaps, directions = distance(frames[rows], places)
        gaps, cells = gaps - radii, (frames[rows], skin_digits[columns])
        np.minimum.at(found.gaps, cells, gaps)
        least = gaps == found.gaps[cells]
        cells = cells[0][least], cells[1][least]
        found.normals[cells], found.points[cells] = directions[least], (places - radii[:, None] * directions)[least]
    return found
