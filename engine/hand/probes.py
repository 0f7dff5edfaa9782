"""Spheres that stand in for the skin when it is tested against other things.

A sphere's clearance is its centre's distance less its radius. That needs no sign near the surface, so it
is right for open and thin-walled meshes, and it notices a wall that passes between two skin vertices.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from ..arrays import Array, dot, length, unit
from .joints import MODELS_KEPT, linkage_of
from .model import HandModel, bundled_hand
from .skeleton import BONES, FINGERS, SIDES, Side
from .skin_samples import sample_skin
from .skinning import RIGID_ROWS, blend, skinning_basis

SKIN_SPACING = 0.0035  # metres; close enough that a corner cannot sink a millimetre between probes
SKIN_RADIUS, THINNEST = 0.0055, 0.003  # metres: the largest and smallest radius of a skin probe
COVERAGE = 0.0022  # metres; the bulk spheres come this close to nearly all of the skin
PATCH_SIZE = 12  # skin probes in a pad

# Where a hand touches things: a bone, how far along it, and the way the skin faces there as
# (towards the pad, towards the tip, towards the thumb).
PADS: dict[str, tuple[str, float, tuple[float, float, float]]] = {
    **{f"{finger}3": (f"{finger}3", 0.6, (1, 0.35, 0)) for finger in FINGERS},
    **{f"{finger}2": (f"{finger}2", 0.5, (1, 0, 0)) for finger in FINGERS},
    **{f"{finger}1": (f"{finger}1", 0.68, (1, 0, 0)) for finger in FINGERS[:4]},
    "index_side": ("index2", 0.7, (0.2, 0, 1)),
    "middle_side": ("middle3", 0.2, (0.4, 0, 1)),
    "ring_side": ("ring2", 0.6, (0, 0, 1)),
    "palm": ("wrist", 0.93, (1, 0, 0.3)),
    "heel": ("wrist", 0.65, (1, 0, -1.1)),
    "web": ("index1", -0.15, (1, 0, 0.7)),
}
PAD_NAMES = tuple(PADS)
LARGEST_RADIUS = 0.018  # metres, of a bulk sphere: half the thickness of a palm
CREASE_DEPTH = 4e-4  # metres that a crease or a nail may reach into a sphere
LEAST_COVERED = 3  # skin points that another bulk sphere must add
PAD_DISTANCE_BIAS = 1.15  # over 1, so that of the vertices that face a pad's way the nearest is chosen
NORMAL_LEVER = 0.006  # metres that a unit of difference in normals counts for, in a pad's patch
KNOT_PLACES = [(0, 0.6), (1, 0.0), (1, 0.5), (2, 0.0), (2, 0.35), (2, 0.7)]  # a digit's bone, and how far along it
PALM_KNOT_SHARES = (0.55, 0.75, 0.95)  # of the way from the wrist to each knuckle
KNOT_NEIGHBOURS = 24  # skin points whose mean distance is a knot's radius
KNOT_GIVE = 0.0012  # metres that fingers flatten against each other
THINNEST_KNOT = 0.007  # metres of radius
PALM_KNOT = 0.011  # metres of radius
REST_GAP = 0.002  # metres that knots may close in, however near they are on the flat hand
FOREARM_POINTS = np.array([0.06, 0.11])  # metres behind the wrist


@dataclass(frozen=True, eq=False)
class SkinnedPoints:
    """N points that move with a hand."""

    basis: Array  # as from `skinning_basis`
    moved_by: Array  # (N, 27): the share of each point that the wrist's six freedoms and each hinge carry

    def centres(self, transforms: Array) -> Array:
        """Return the (..., N, 3) positions in metres, for (..., 16, 4, 4) bone transforms."""
        return blend(transforms, self.basis)


@dataclass(frozen=True, eq=False)
class Probes(SkinnedPoints):
    """Collision spheres that move with a hand."""

    radii: Array  # (N,)
    patches: Array  # (len(PADS), K): the probes of each pad


@dataclass(frozen=True, eq=False)
class HandBody:
    """A hand model with its collision spheres at each level of detail."""

    model: HandModel
    bulk: Probes  # about a hundred large spheres, and one small one on each pad
    skin: Probes  # those, and a small one under the skin every few millimetres
    knots: Probes  # along the bones, to keep fingers out of each other
    knot_gaps: Array  # (N, N) least distance between two knots; negative where they may overlap
    pad_points: Array  # the skinning basis of each pad's middle


def skinned_points(model: HandModel, basis: Array) -> SkinnedPoints:
    """Return the points that have a given skinning basis."""
    hinges = basis[3:RIGID_ROWS:4].T @ linkage_of(model).carries
    return SkinnedPoints(basis, np.c_[np.ones((len(hinges), 6)), hinges])


def bone_points(model: HandModel, positions: Array, bones: Array) -> SkinnedPoints:
    """Return points at (N, 3) positions on the flat hand, each carried rigidly by one of (N,) bones."""
    return skinned_points(model, skinning_basis(positions, np.eye(len(BONES))[bones]))


def _inscribed_radii(vertices: Array, normals: Array) -> Array:
    """Return the (V,) radius of the largest ball inside the skin that touches each vertex."""
    tree, radii = cKDTree(vertices), np.full(len(vertices), LARGEST_RADIUS)
    for _ in range(6):
        distance, nearest = tree.query(vertices - radii[:, None] * normals)
        chord = vertices - vertices[nearest]
        through = dot(chord, chord) / np.maximum(2 * dot(chord, normals), 1e-9)
        radii = np.where(distance < radii - CREASE_DEPTH, np.minimum(radii, through), radii)
    return radii


def _thin_out(points: Array, spacing: float) -> Array:
    """Return the indices of a subset of (N, 3) points in which no two are within `spacing`."""
    kept = np.ones(len(points), bool)
    pairs = cKDTree(points).query_pairs(spacing, output_type="ndarray")
    for first, second in pairs[np.lexsort(pairs.T[::-1])].tolist():
        if kept[first]:
            kept[second] = False
    return np.flatnonzero(kept)


def _cover(points: Array, centres: Array, radii: Array) -> list[int]:
    """Return the indices of a few spheres that together come near almost all of the points, chosen greedily."""
    covers = (cdist(centres, points) < (radii + COVERAGE)[:, None]).astype(np.float32)
    gain, bare, chosen = covers.sum(axis=1), np.ones(len(points), bool), []
    while gain.max() >= LEAST_COVERED:
        chosen.append(int(gain.argmax()))
        covered = bare & (covers[chosen[-1]] > 0)
        gain -= covers[:, covered].sum(axis=1)
        bare &= ~covered
    return chosen


def _pad_vertex(
    model: HandModel, points: Array, bone_name: str, along: float, facing: tuple[float, float, float]
) -> int:
    """Return the index of the skin point at the middle of a pad, which is given as in PADS."""
    bone = BONES.index(bone_name)
    span = model.tails[bone] - model.joints[bone]
    curl = model.curl_axes[bone]
    direction = unit(np.array(facing) @ [np.cross(curl, unit(span)), unit(span), curl * model.handedness])
    offsets = points - model.joints[bone] - along * span
    return int(np.argmin(length(offsets) * (PAD_DISTANCE_BIAS - unit(offsets) @ direction)))


def _knots(model: HandModel, points: Array) -> tuple[Array, Array, Array, Array]:
    """Return the spheres for self-collision: (N, 3) centres, (N,) radii, (N,) bones and (N, N) least distances."""
    places = KNOT_PLACES
    bones = np.array([1 + 3 * finger + bone for finger in range(5) for bone, _ in places])
    along = np.array([along for _, along in places] * 5)[:, None]
    centres = model.joints[bones] * (1 - along) + model.tails[bones] * along
    radii = np.maximum(
        np.sort(cdist(centres, points), axis=1)[:, :KNOT_NEIGHBOURS].mean(axis=1) - KNOT_GIVE, THINNEST_KNOT
    )
    palm = np.concatenate([model.joints[1:13:3] * share for share in PALM_KNOT_SHARES])
    centres, radii, bones = np.r_[centres, palm], np.r_[radii, np.full(12, PALM_KNOT)], np.r_[bones, np.zeros(12, int)]
    digit = (bones + 2) // 3
    gaps = np.minimum(radii[:, None] + radii, cdist(centres, centres) - REST_GAP)
    inner = bones % 3 == 1
    gaps[(digit[:, None] == digit) | (inner[:, None] & (digit == 0)) | ((digit == 0)[:, None] & inner)] = -1
    return centres, radii, bones, gaps


@lru_cache(maxsize=MODELS_KEPT)
def body_of(model: HandModel) -> HandBody:
    """Return the collision spheres of a hand model."""
    samples = sample_skin(model)
    vertices, normals = samples.points, samples.normals
    radii = _inscribed_radii(vertices, normals)
    if len(vertices) > len(model.vertices):  # the corners of a coarse mesh are not thin flesh, and need probes too
        radii = np.maximum(radii, THINNEST)
    even = _thin_out(vertices, SKIN_SPACING)
    even = even[radii[even] >= THINNEST]
    large = even[_cover(vertices[even], (vertices - radii[:, None] * normals)[even], radii[even])]
    pads = np.array([_pad_vertex(model, vertices, *place) for place in PADS.values()])
    # Facing counts as distance, so that a pad's patch keeps to its own side of its own finger.
    features = np.c_[vertices, NORMAL_LEVER * normals]
    patches = np.argsort(cdist(features[pads], features[even]), axis=1)[:, :PATCH_SIZE]

    def probes(basis: Array, sizes: Array, pad_probes: Array) -> Probes:
        return Probes(basis, skinned_points(model, basis).moved_by, sizes, pad_probes)

    def under_skin(small: Array, pad_probes: Array) -> Probes:
        ids, sizes = np.r_[large, small], np.r_[radii[large], np.minimum(radii[small], SKIN_RADIUS)]
        return probes(samples.basis(ids, sizes), sizes, pad_probes + len(large))

    centres, sizes, bones, gaps = _knots(model, vertices)
    return HandBody(
        model,
        bulk=under_skin(pads, np.arange(len(pads))[:, None]),
        skin=under_skin(even, patches),
        knots=probes(skinning_basis(centres, np.eye(16)[bones]), sizes, np.zeros((0, 1), int)),
        knot_gaps=gaps,
        pad_points=samples.basis(pads, np.zeros(len(pads))),
    )


def bundled_bodies() -> dict[Side, HandBody]:
    return {side: body_of(bundled_hand(side)) for side in SIDES}


def forearm(model: HandModel) -> Array:
    """Return (2, 3) points in the flat hand's frame that the forearm is near, however the wrist bends."""
    return FOREARM_POINTS[:, None] * [model.handedness, 0, 0]
