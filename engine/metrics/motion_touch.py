"""One hand against the prop, frame by frame."""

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
from .motion_frames import pieces_inward
from .solid import Solid
from .voxels import VOXEL, SurfaceVoxels

CONTACT = 0.005
STILL = 2e-5  # bone transforms that agree this closely are one pose


class Shape:
    """Pieces of the prop that move as one, prepared for measuring."""

    def __init__(self, pieces: Sequence[Mesh]) -> None:
        surface = Surface(*joined(tuple(pieces)))
        self.solid, self.voxels = Solid(surface), SurfaceVoxels(surface)
        self.hull = surface.vertices[ConvexHull(surface.vertices, qhull_options="QJ").vertices]


@dataclass(frozen=True, eq=False)
class Touch:
    """Lengths are in metres."""

    near: Array  # (T, V) bool: the hand's vertices that are within CONTACT of the surface
    volume: Array  # (T,) of the surface voxels in the hand
    depth: Array  # (T,) of the deepest hand vertex
    intrusion: float  # the furthest that the prop's surface reaches into the hand

    def __add__(self, other: Touch) -> Touch:
        depth, intrusion = np.maximum(self.depth, other.depth), max(self.intrusion, other.intrusion)
        return Touch(self.near | other.near, self.volume + other.volume, depth, intrusion)

    @property
    def contact(self) -> Array:
        """(T,) share of the hand's vertices."""
        return self.near.mean(axis=1)

    @property
    def touching(self) -> Array:
        """(T,) bool. A hand that the prop has swallowed whole is near no surface, but it counts."""
        return self.near.any(axis=1) | (self.depth > 0) | (self.volume > 0)


@lru_cache(2)
def shapes_of(subject: Subject, scale: float, leaving: tuple[str, ...]) -> tuple[Shape, ...]:
    """The prop without the pieces that leave it, then each of those."""
    staying, shapes = pieces_inward(subject, scale), []
    for name in leaving:
        names = [piece.name for piece in staying]
        if name not in names or len(names) == 1:
            raise HandfulError(f"The clip takes '{name}' off the prop, but '{subject.name}' has no such piece.")
        shapes.append(Shape([staying.pop(names.index(name))]))
    return Shape(staying), *shapes


def touch(hand: HandTrack, parts: Sequence[PartTrack], shapes: Sequence[Shape]) -> Touch:
    transforms = hand.transforms()
    first, *others = (
        _touch_part(hand, np.linalg.inv(part.motion)[:, None] @ transforms, shape) for part, shape in zip(parts, shapes)
    )
    return sum(others, first)


def _touch_part(hand: HandTrack, transforms: Array, shape: Shape) -> Touch:
    """`transforms` are the bones', in the shape's own space. Each pose is measured once."""
    poses = np.rint(transforms / STILL).astype(np.int64).reshape(len(transforms), -1)
    _, fresh, source = np.unique(poses, axis=0, return_index=True, return_inverse=True)
    skins, faces, source = np.ascontiguousarray(skin(hand.model, transforms[fresh])), hand.model.faces, source.ravel()
    inside = [shape.voxels.inside(vertices, faces) for vertices in skins]
    worst = int(np.argmax([shape.voxels.rough_intrusion(*pose, faces) for pose in zip(inside, skins)]))
    return Touch(
        near=shape.solid.within(skins, CONTACT)[source],
        volume=VOXEL**3 * np.array([len(voxels) for voxels in inside])[source],
        depth=shape.solid.depth(skins).max(axis=1)[source],
        intrusion=shape.voxels.intrusion(inside[worst], skins[worst], faces),
    )
