"""Contact and penetration between one hand and the prop, frame by frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.spatial import ConvexHull

from ..arrays import Array
from ..clip import HandTrack, PartTrack
from ..errors import HandfulError
from ..hand.skinning import skin
from ..scene.mesh import Mesh, Subject, joined
from ..scene.surface import Surface
from .interior import PropInterior
from .motion_frames import pieces_inward
from .voxels import VOXEL, SurfaceVoxels

CONTACT = 0.005  # metres from the surface within which a hand's vertex is in contact
STILL = 2e-5  # bone transforms that agree this closely are one pose, which is measured once


class PartGeometry:
    """Pieces of the prop that move as one, prepared for measuring."""

    def __init__(self, pieces: Sequence[Mesh]) -> None:
        surface = Surface(*joined(tuple(pieces)))
        self.solid, self.voxels = PropInterior(surface), SurfaceVoxels(surface)
        self.hull = surface.vertices[ConvexHull(surface.vertices, qhull_options="QJ").vertices]


@dataclass(frozen=True, eq=False)
class ContactMeasures:
    """One hand's contact with the prop in T frames, in metres and cubic metres."""

    near: Array  # (T, V) bool: the hand's vertices that are within CONTACT of the surface
    volume: Array  # (T,) of the surface voxels in the hand
    depth: Array  # (T,) of the deepest hand vertex
    intrusion: float  # the furthest that the prop's surface reaches into the hand

    def __add__(self, other: ContactMeasures) -> ContactMeasures:
        depth, intrusion = np.maximum(self.depth, other.depth), max(self.intrusion, other.intrusion)
        return ContactMeasures(self.near | other.near, self.volume + other.volume, depth, intrusion)

    @property
    def contact(self) -> Array:
        """The (T,) share of the hand's vertices that are in contact."""
        return self.near.mean(axis=1)

    @property
    def touching(self) -> Array:
        """Whether the hand touches in each of (T,) frames. One that is wholly inside the prop counts too."""
        return self.near.any(axis=1) | (self.depth > 0) | (self.volume > 0)


@lru_cache(2)
def part_geometries(subject: Subject, scale: float, leaving: tuple[str, ...]) -> tuple[PartGeometry, ...]:
    """Return the geometry of the prop without the pieces named in `leaving`, and then that of each of those."""
    staying, shapes = pieces_inward(subject, scale), []
    for name in leaving:
        names = [piece.name for piece in staying]
        if name not in names or len(names) == 1:
            raise HandfulError(f"The clip takes '{name}' off the prop, but '{subject.name}' has no such piece.")
        shapes.append(PartGeometry([staying.pop(names.index(name))]))
    return PartGeometry(staying), *shapes


def touch(hand: HandTrack, parts: Sequence[PartTrack], shapes: Sequence[PartGeometry]) -> ContactMeasures:
    transforms = hand.transforms()
    first, *others = (
        _touch_part(hand, np.linalg.inv(part.motion)[:, None] @ transforms, shape) for part, shape in zip(parts, shapes)
    )
    return sum(others, first)


def _touch_part(hand: HandTrack, transforms: Array, shape: PartGeometry) -> ContactMeasures:
    """Measure a hand against one part. `transforms` is the bones' (T, 16, 4, 4), in the part's own space."""
    poses = np.rint(transforms / STILL).astype(np.int64).reshape(len(transforms), -1)
    _, fresh, source = np.unique(poses, axis=0, return_index=True, return_inverse=True)
    skins, faces, source = np.ascontiguousarray(skin(hand.model, transforms[fresh])), hand.model.faces, source.ravel()
    inside = [shape.voxels.inside(vertices, faces) for vertices in skins]
    worst = int(np.argmax([shape.voxels.rough_intrusion(*pose, faces) for pose in zip(inside, skins)]))
    return ContactMeasures(
        near=shape.solid.within(skins, CONTACT)[source],
        volume=VOXEL**3 * np.array([len(voxels) for voxels in inside])[source],
        depth=shape.solid.depth(skins).max(axis=1)[source],
        intrusion=shape.voxels.intrusion(inside[worst], skins[worst], faces),
    )
