"""The hand as 21 hinges within human limits, which is what the solvers move."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, rigid, unit
from .alignment import aligned_transforms
from .model import HandModel
from .skeleton import PARENTS
from .skinning import bone_ends, finger_turns

MODELS_KEPT = 16  # in the caches: every shape that a user tries is another model

# Each finger has (spread, knuckle, middle, last), in the order of FINGERS; spread is towards the thumb.
# The thumb has (swing across the palm, base curl, twist, knuckle, tip).
HINGES = 21
SPREAD, KNUCKLE, MIDDLE, LAST = (np.arange(first, 16, 4) for first in range(4))
THUMB = np.arange(16, 21)
FINGER_OF = np.r_[np.repeat(np.arange(4), 4), [4] * 5]
BONE_OF = np.r_[(np.array([1, 1, 2, 3]) + 3 * np.arange(4)[:, None]).ravel(), 13, 13, 13, 14, 15]
LOWER = np.radians([-18, -15, 0, 0] * 4 + [-20, -25, -20, -10, -15])
UPPER = np.radians([18, 90, 100, 75] * 4 + [85, 45, 35, 55, 80])

# Hinges are laid out five to a digit, so that all digits are posed at once. Fingers leave the third slot empty.
_SLOT = np.r_[(np.array([0, 1, 3, 4]) + 5 * np.arange(4)[:, None]).ravel(), 20:25]
FIT_STEPS = 8  # of Gauss-Newton, from a relaxed hand to any pose
FIT_DAMPING = 1e-9  # keeps a step finite where two of the thumb's hinges line up


def degrees(
    index: tuple[float, ...],
    middle: tuple[float, ...],
    ring: tuple[float, ...],
    pinky: tuple[float, ...],
    thumb: tuple[float, ...],
) -> Array:
    """Return (21,) hinge angles in radians from degrees, given with the fingers in their order on a hand."""
    return np.radians([*index, *middle, *pinky, *ring, *thumb])


def uniform_degrees(finger: tuple[float, ...], thumb: tuple[float, ...]) -> Array:
    """Return (21,) hinge angles in radians from degrees, with the same for all four fingers."""
    return degrees(finger, finger, finger, finger, thumb)


RELAXED = degrees((-1, 20, 24, 12), (0, 24, 30, 16), (3, 27, 35, 19), (6, 28, 38, 22), (28, 14, 5, 12, 14))


@dataclass(frozen=True, eq=False)
class Posture:
    """Wrist poses and hinge angles of any number of hands, along the leading axes."""

    rotation: Array  # (..., 3, 3) of the wrist
    position: Array  # (..., 3) of the wrist, in metres
    angles: Array  # (..., 21) radians

    def __getitem__(self, index: object) -> Posture:
        return Posture(self.rotation[index], self.position[index], self.angles[index])  # type: ignore[call-overload]

    def __len__(self) -> int:
        return len(self.position)

    @property
    def wrist(self) -> Array:
        """(..., 4, 4) the wrists' poses."""
        return rigid(self.rotation, self.position)

    def moved(self, motion: Array) -> Posture:
        """Return the postures carried by (..., 4, 4) rigid transforms."""
        rotation = motion[..., :3, :3]
        position = (rotation @ self.position[..., None])[..., 0] + motion[..., :3, 3]
        return Posture(rotation @ self.rotation, position, np.broadcast_to(self.angles, (*position.shape[:-1], HINGES)))

    def where(self, chosen: Array, other: Posture) -> Posture:
        """Return these postures where (B,) `chosen` is true, and those of `other` elsewhere."""
        return Posture(
            np.where(chosen[:, None, None], self.rotation, other.rotation),
            np.where(chosen[:, None], self.position, other.position),
            np.where(chosen[:, None], self.angles, other.angles),
        )

    @staticmethod
    def join(batches: list[Posture]) -> Posture:
        """Return several batches as one."""
        return Posture(*(np.concatenate([getattr(b, name) for b in batches]) for name in Posture.__annotations__))


class Linkage:
    """The hinges of one hand model. The same angles give the same gesture on any model."""

    def __init__(self, model: HandModel) -> None:
        aligned = aligned_transforms(model)
        heads, tails = np.swapaxes(bone_ends(model, aligned), 0, 1)
        axes = (aligned[:, :3, :3] @ model.curl_axes[..., None])[BONE_OF, :, 0]
        axes[SPREAD] = [0, model.handedness, 0]
        axes[THUMB[0]] = [1, 0, 0]
        axes[THUMB[2]] = -model.handedness * unit(tails[13] - heads[13])
        origins = heads[BONE_OF]
        generators = np.zeros((25, 4, 4))
        generators[_SLOT, :3, :3] = np.cross(np.eye(3), axes[:, None])
        generators[_SLOT, :3, 3] = np.cross(origins, axes)
        # (21, 3): each hinge's axis in its parent bone's frame, at rest.
        self.axes = (axes[:, None] @ aligned[np.array(PARENTS)[BONE_OF], :3, :3])[:, 0]
        self._aligned = aligned if model.alignment.any() else None
        self._generators, self._squares = generators, generators @ generators
        self._lines = np.stack([np.c_[axes, np.zeros(HINGES)], np.c_[origins, np.ones(HINGES)]], axis=2)
        # (16, 21): whether a hinge carries a bone.
        bones = np.arange(16)[:, None]
        self.carries = (bones >= BONE_OF) & (bones <= 3 * FINGER_OF + 3)

    def _frames(self, posture: Posture) -> tuple[Array, Array]:
        """Return the (B, 16, 4, 4) bone transforms, and the (B, 25, 4, 4) transform after each hinge's slot."""
        angles = np.zeros((len(posture), 25, 1, 1))
        angles[:, _SLOT, 0, 0] = posture.angles
        frames = np.eye(4) + np.sin(angles) * self._generators + (1 - np.cos(angles)) * self._squares
        frames = frames.reshape(-1, 5, 5, 4, 4)
        wrist = rigid(posture.rotation, posture.position)[:, None]
        parent = wrist
        for slot in range(5):
            parent = frames[:, :, slot] = parent @ frames[:, :, slot]
        bones = np.concatenate([wrist, frames[:, :, 2:].reshape(-1, 15, 4, 4)], axis=1)
        return bones if self._aligned is None else bones @ self._aligned, frames.reshape(-1, 25, 4, 4)

    def transforms(self, posture: Posture) -> Array:
        """Return the (B, 16, 4, 4) bone transforms of a batch."""
        return self._frames(posture)[0]

    def transforms_and_hinges(self, posture: Posture) -> tuple[Array, Array, Array]:
        """Return the (B, 16, 4, 4) bone transforms, and the hinges' (B, 21, 3) axes and (B, 21, 3) origins."""
        transforms, frames = self._frames(posture)
        lines = frames[:, _SLOT, :3] @ self._lines
        return transforms, lines[..., 0], lines[..., 1]

    def to_pose(self, posture: Posture) -> Array:
        """Return (B, 16, 3) axis-angle poses in MANO's convention."""
        transforms = self.transforms(posture)
        rotations = np.concatenate([transforms[:, :1, :3, :3], finger_turns(transforms)], axis=1)
        return Rotation.from_matrix(rotations.reshape(-1, 3, 3)).as_rotvec().reshape(-1, 16, 3)

    def from_pose(self, pose: Array, wrist_position: Array) -> Posture:
        """Return the postures nearest to (..., 16, 3) axis-angle poses, which may turn about axes that no hinge has."""
        batch, poses = pose.shape[:-2], pose.reshape(-1, 16, 3)
        wanted = Rotation.from_rotvec(poses[:, 1:].reshape(-1, 3))
        angles = np.tile(RELAXED, (len(poses), 1))
        of_bone = np.arange(1, 16)[:, None] == BONE_OF
        for _ in range(FIT_STEPS):  # Gauss-Newton, on each bone's turn relative to its parent
            posture = Posture(np.eye(3)[None], np.zeros((len(poses), 3)), angles)
            error = (wanted * Rotation.from_rotvec(self.to_pose(posture)[:, 1:].reshape(-1, 3)).inv()).as_rotvec()
            axes = np.where((BONE_OF % 3 == 1)[:, None], self.transforms_and_hinges(posture)[1], self.axes)
            jacobian = (of_bone[:, None] * np.swapaxes(axes, 1, 2)[:, None]).reshape(-1, 45, HINGES)
            transposed = np.swapaxes(jacobian, 1, 2)
            # Damped by each bone's squared error, or a thumb far from rest leaps to angles beyond its limits.
            damping = FIT_DAMPING + (error**2).reshape(-1, 15, 3).sum(axis=2)[:, BONE_OF - 1, None]
            hessian = transposed @ jacobian + damping * np.eye(HINGES)
            angles += np.linalg.solve(hessian, transposed @ error.reshape(-1, 45, 1))[..., 0]
        rotation = Rotation.from_rotvec(poses[:, 0]).as_matrix().reshape(*batch, 3, 3)
        return Posture(rotation, wrist_position, angles.reshape(*batch, HINGES))


@lru_cache(maxsize=MODELS_KEPT)
def linkage_of(model: HandModel) -> Linkage:
    return Linkage(model)
