"""An armature at rest, and its bones over some frames."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, length, rigid, unit

UNSHEARED = 1e-4  # the cosine between two axes of a matrix that is only rounded

Poses = dict[str, Array]  # by bone: (T, 4, 4)


@dataclass(frozen=True, eq=False)
class Bone:
    parent: str | None
    rest: Array  # (4, 4) in the armature's space
    tail: Array  # (3,); importers make these up, so it need not point at the next joint
    deforms: bool = True
    constrained: bool = False  # something poses it, besides limits
    inherits_rotation: bool = True
    local_location: bool = True
    connected: bool = False  # its head stays on its parent's tail

    @property
    def head(self) -> Array:
        return self.rest[:3, 3]


@dataclass(frozen=True, eq=False)
class Skeleton:
    name: str
    bones: dict[str, Bone]
    legs_in_fk: bool = False  # of a control rig
    animated: frozenset[str] = frozenset()  # the bones that the user's own keys move; "" for the whole armature

    def __getitem__(self, name: str) -> Bone:
        return self.bones[name]

    def __contains__(self, name: str) -> bool:
        return name in self.bones

    @cached_property
    def children(self) -> dict[str | None, list[str]]:
        children = defaultdict(list)
        for name, bone in self.bones.items():
            children[bone.parent].append(name)
        return children

    def ancestors(self, name: str) -> list[str]:
        """Return a bone's ancestors, the parent first."""
        found = []
        while (parent := self[name].parent) is not None:
            found.append(name := parent)
        return found

    def descendants(self, name: str) -> list[str]:
        found = list(self.children[name])
        for child in found:
            found += self.children[child]
        return found

    def span(self, first: str, second: str) -> float:
        """Return the distance between two bones' heads."""
        return float(length(self[first].head - self[second].head))


def scale_of(matrices: Array) -> Array:
    return np.cbrt(np.abs(np.linalg.det(matrices[..., :3, :3])))


def rotation_of(matrices: Array) -> Array:
    """Return the rotations nearest to (..., 3, 3) or (..., 4, 4) transforms that may be scaled."""
    linear = matrices[..., :3, :3]
    columns = unit(inverse(linear))
    shear = columns @ inverse(columns) - np.eye(3)
    if np.abs(shear).max(initial=0) < UNSHEARED:  # one step of Newton and Schulz is then exact, and far quicker
        return inverse(columns - shear @ columns / 2)
    left, _, right = np.linalg.svd(linear)
    return left @ right


def unscaled(matrices: Array) -> Array:
    return rigid(rotation_of(matrices), matrices[..., :3, 3])


def inverse(rotations: Array) -> Array:
    return np.swapaxes(rotations, -1, -2)
