"""How near each digit of a moving hand is to a surface, measured on its skin."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import Array, dot
from .joints import MODELS_KEPT
from .probes import HandBody, Probes
from .skin_samples import sample_skin
from .skinning import RIGID_ROWS

INDEX, MIDDLE, PINKY, RING, THUMB, PALM = DIGITS = tuple(range(6))  # in the order of FINGERS, and then the palm
EXACT_WITHIN = 0.012  # metres of gap, beyond which the bulk spheres are answer enough
DOUBT = 0.0008  # metres by which a probe may be nearer than the plane beside its bulk sphere suggests
BARE_SPACING, STANDS_OUT = 0.004, 0.005  # metres between points of a bare skin, and the most that a sphere overstates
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
def _layout(body: HandBody, bare: bool) -> tuple[Probes, Array, Array, Array]:
    """Return the skin's probes, the digits of the bulk spheres and of those probes, and each one's nearest sphere."""
    probes, flat = body.skin, np.tile(np.eye(4), (16, 1, 1))
    if bare:
        samples = sample_skin(body.model)  # a cell's first is a vertex, if it has any
        chosen = np.unique(np.rint(samples.points / BARE_SPACING), axis=0, return_index=True)[1]
        probes = replace(probes, basis=samples.basis(chosen, np.zeros(len(chosen))), radii=np.zeros(len(chosen)))
    owners = (cdist(probes.centres(flat), body.bulk.centres(flat)) - body.bulk.radii).argmin(axis=1)
    return probes, digits_of(body.bulk), digits_of(probes), owners


def digit_gaps(body: HandBody, transforms: Array, distance: FrameDistance, bare: bool = False) -> DigitGaps:
    """Return the gaps of a hand with (T, 16, 4, 4) bone transforms. Only the few probes that matter are measured.

    With `bare`, points of the skin itself stand in for its probes, which stand out of a coarse mesh's fingertips.
    """
    (skin, bulk_digits, skin_digits, owners), centres = _layout(body, bare), body.bulk.centres(transforms)
    count, spheres = centres.shape[:2]
    distances, normals = distance(np.repeat(np.arange(count), spheres), centres.reshape(-1, 3))
    distances, normals = distances.reshape(count, spheres), normals.reshape(centres.shape)
    by_digit = np.where(bulk_digits == np.array(DIGITS)[:, None], (distances - body.bulk.radii)[:, None], np.inf)
    nearest = np.arange(count)[:, None], by_digit.argmin(axis=2)
    points = centres[nearest] - body.bulk.radii[nearest[1], None] * normals[nearest]
    found = DigitGaps(by_digit.min(axis=2), normals[nearest], points)

    near, offsets = np.flatnonzero(found.gaps.min(axis=1) < EXACT_WITHIN), distances - dot(normals, centres)
    for frames in np.array_split(near, len(near) // CHUNK + 1) if len(near) else ():
        probes = skin.centres(transforms[frames])
        found.gaps[frames] += bare * STANDS_OUT
        guesses = dot(normals[frames][:, owners], probes) + offsets[frames][:, owners] - skin.radii
        rows, columns = np.nonzero(guesses < np.minimum(found.gaps[frames], EXACT_WITHIN)[:, skin_digits] + DOUBT)
        places, radii = probes[rows, columns], skin.radii[columns]
        gaps, directions = distance(frames[rows], places)
        # A distance has no sign, but a point behind the surface has it on the other side than its bulk sphere does.
        behind = (guesses[rows, columns] + radii < DOUBT) & (
            dot(directions, normals[frames[rows], owners[columns]]) < 0
        )
        gaps, directions = np.where(behind, -gaps, gaps), np.where(behind[:, None], -directions, directions)
        gaps, cells = gaps - radii, (frames[rows], skin_digits[columns])
        np.minimum.at(found.gaps, cells, gaps)
        least = gaps == found.gaps[cells]
        cells = cells[0][least], cells[1][least]
        found.normals[cells], found.points[cells] = directions[least], (places - radii[:, None] * directions)[least]
    return found
