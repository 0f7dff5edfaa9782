"""A character's trunk and head over the frames of a shot, as its arms and the scenery meet them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, dot, length, transform, unit
from ..maths.easing import ease
from ..scene.mesh import Mesh
from ..scene.obstacles import Obstacles
from ..scene.performer import FACE
from ..scene.world import Collider
from .anatomy import Anatomy
from .bones import Poses
from .physique import Physique, chest_shares, joint_height, trunk_carriers
from .torso import NORMALS, Torso

BENDS_FROM, BENDS_TO = -0.05, 0.08  # adult metres above the spine's joint, between which the skin joins a lean
PROBE_RADIUS = 0.035  # adult metres, of the balls just under the skin with which the body meets other things
FRONT = np.flatnonzero(NORMALS[:, 1] < -0.1)[::2]  # the points of a ring that get such a ball
HEAD_PROBES = 48
PROBED_FROM = -0.55  # adult metres above the shoulders


@dataclass(frozen=True, eq=False)
class PosedBody:
    """Each (T, 4, 4) transform leads from body space to the world, in the character's own animation."""

    anatomy: Anatomy
    physique: Physique
    torso: Torso
    skull: Obstacles | None  # in body space
    waist: Array
    chest: Array
    head: Array
    lean: Array  # (T, 4, 4) the turn of the back, in the world, on top of those
    shrugs: Array  # (T,) radians by which a manner raises the clavicles

    @staticmethod
    def of(anatomy: Anatomy, physique: Physique, poses: Poses) -> PosedBody:
        waist, chest = trunk_carriers(anatomy, poses)
        head = anatomy.carrying(poses, anatomy.mapping["head"] or anatomy.chest) @ anatomy.body_space
        skull = Obstacles.of([Mesh("its head", *physique.head)]) if physique.head else None
        upright = np.broadcast_to(np.eye(4), chest.shape)
        torso, level = physique.torso or Torso.usual(), np.zeros(len(chest))
        return PosedBody(anatomy, physique, torso, skull, waist, chest, head, upright, level)

    def at(self, frames: Array) -> PosedBody:
        names = ("waist", "chest", "head", "lean", "shrugs")
        return replace(self, **{name: getattr(self, name)[frames] for name in names})

    def leaning(self, lean: Array) -> PosedBody:
        return replace(self, lean=lean)

    @cached_property
    def size(self) -> float:
        """The world's units to an adult's metre."""
        return float(length(self.chest[0, :3, 0]))

    @cached_property
    def axes(self) -> Array:
        """(T, 3, 3) columns to the chest's left, behind it, and up."""
        return np.swapaxes(unit(np.swapaxes((self.lean @ self.chest)[:, :3, :3], 1, 2)), 1, 2)

    @property
    def head_joint(self) -> Array:
        """(3,) in body space."""
        head = self.anatomy.skeleton[self.anatomy.mapping["head"] or self.anatomy.chest].head
        return transform(np.linalg.inv(self.anatomy.body_space), head[None])[0]

    def skull_ball(self) -> Array:
        """Return the (4,) centre and radius, in body space, of a ball that reaches the face."""
        face = self.physique.face
        return np.r_[face["head"], max(length(face[name] - face["head"]) for name in FACE)]

    def landmarks(self) -> Array:
        """Return the (T, L, 3) places of the mouth, the eyes and the ears."""
        places = [point for name, point in self.physique.face.items() if name != "head"]
        return transform(self.lean @ self.head, np.array(places))

    def head_collider(self) -> Collider | None:
        return Collider(self.skull, self.lean @ self.head, solid=True) if self.skull else None

    def distance(self, points: Array) -> Array:
        """Return the (T, N) signed distances of (T, N, 3) points from the trunk."""
        carriers = (self.waist, self.lean @ self.waist, self.lean @ self.chest)
        hips, waist, chest = (transform(np.linalg.inv(carrier), points) for carrier in carriers)
        return self.size * self.torso.distance(self._blended(waist[..., 2:], hips, waist, chest))

    def spine_at(self, points: Array) -> Array:
        """Return the (T, 3) places on the trunk's axis that are level with (T, 3) points, along the chest's axes."""
        top, up = (self.lean @ self.chest)[:, :3, 3], self.axes[..., 2]
        return top + up * dot(points - top, up)[:, None]

    def probes(self, stride: int = 1) -> tuple[Array, Array, Array]:
        """Return balls under the skin that a lean carries forwards, with one in every `stride` of the trunk's.

        That is their (T, N, 3) centres, their (N,) radii, and the (N,) mask of those in the head.
        """
        rings = self.torso.rings[self.torso.heights > PROBED_FROM]
        points = (rings[:, FRONT] - PROBE_RADIUS * np.c_[NORMALS, np.zeros(len(NORMALS))][FRONT]).reshape(-1, 3)
        points = points[:: stride + (stride > 1 and len(FRONT) % stride == 0)]
        carried = (transform(each, points) for each in (self.waist, self.lean @ self.waist, self.lean @ self.chest))
        centres = self._blended(points[:, 2:], *carried)
        if self.skull:
            skull = self.skull.vertices[:: len(self.skull.vertices) // HEAD_PROBES]
            inset = skull - PROBE_RADIUS * unit(skull - self.skull.boxes[0].mean(axis=0))
            centres = np.concatenate([centres, transform(self.lean @ self.head, inset)], axis=1)
        count = centres.shape[1]
        return centres, np.full(count, PROBE_RADIUS * self.size), np.arange(count) >= len(points)

    def _blended(self, heights: Array, hips: Array, waist: Array, chest: Array) -> Array:
        """Mix the places that three carriers give some points, by the points' (..., 1) heights in body space."""
        joint = joint_height(self.anatomy, self.anatomy.mapping["spine"])
        upper = waist + chest_shares(self.anatomy, heights) * (chest - waist)
        return hips + ease(heights, joint + BENDS_FROM, joint + BENDS_TO) * (upper - hips)
