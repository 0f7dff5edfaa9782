"""A skinned hand on MANO's skeleton, and the bundled one."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, length, unit
from .skeleton import Side

BUNDLED = Path(__file__).parents[2] / "assets" / "hand.npz"
THUMB_PAD = np.array([-0.53, -0.46, -0.71])  # where the flat right hand's thumb pad faces
BUNDLED_NAME, MANO_NAME = "soma", "mano"


@dataclass(frozen=True, eq=False)
class HandModel:
    """A flat hand with its wrist at the origin.

    The right hand points along -X, palm to -Y, thumb to +Z. The left is its mirror in X.
    """

    name: str
    side: Side
    vertices: Array  # (V, 3)
    quads: Array  # (Q, 4)
    quad_uvs: Array  # (Q, 4, 2): all zero for a skin that has no UVs
    triangles: Array  # (N, 3): the faces that are not quads
    triangle_uvs: Array  # (N, 3, 2)
    joints: Array  # (16, 3), in the order of BONES
    tips: Array  # (5, 3), in the order of FINGERS
    weights: Array  # (V, 16)
    scale: float = 1.0  # already applied to the arrays
    # (135, V, 3): each vertex's shift before skinning, for each entry of each finger bone's rotation less the identity.
    correctives: Array | None = None
    # (16, 3) axis-angle: the turn that lays each bone as the bundled hand's lies, where its hinges are at zero.
    alignment: Array = field(default_factory=lambda: np.zeros((16, 3)))
    betas: tuple[float, ...] = ()  # MANO's shape parameters, already applied
    origin: Array = field(default_factory=lambda: np.zeros(3))  # where MANO's own file has the wrist

    @property
    def length(self) -> float:
        """The distance in metres from the wrist to the middle fingertip."""
        return float(length(self.tips[1] - self.joints[0]))

    @property
    def handedness(self) -> int:
        """1 for a right hand and -1 for a left one: the sign that a mirror gives to cross products."""
        return 1 if self.side == "right" else -1

    @cached_property
    def faces(self) -> Array:
        """(F, 3): the whole skin as triangles."""
        return np.r_[self.quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), self.triangles].astype(np.int64)

    @cached_property
    def tails(self) -> Array:
        """(16, 3): where each bone ends. The wrist ends at the middle finger's knuckle."""
        fingers = np.concatenate([self.joints[1:].reshape(5, 3, 3)[:, 1:], self.tips[:, None]], axis=1)
        return np.r_[self.joints[4:5], fingers.reshape(15, 3)]

    @cached_property
    def curl_axes(self) -> Array:
        """(16, 3): a positive turn about a bone's axis curls it towards its pad."""
        pads = np.tile([0.0, -1.0, 0.0], (16, 1))
        pads[13:] = THUMB_PAD * [self.handedness, 1, 1]
        return unit(np.cross(self.tails - self.joints, Rotation.from_rotvec(-self.alignment).apply(pads)))

    def scaled(self, factor: float) -> HandModel:
        """Return the hand scaled about its wrist."""
        return replace(
            self,
            vertices=self.vertices * factor,
            joints=self.joints * factor,
            tips=self.tips * factor,
            scale=self.scale * factor,
            correctives=None if self.correctives is None else self.correctives * factor,
            origin=self.origin * factor,
        )

    def mirrored(self) -> HandModel:
        """Return the hand of the other side."""
        mirror = np.array([-1.0, 1.0, 1.0])
        quad_order = [0, 3, 2, 1]  # keeps the diagonal along which a quad is split
        signs = np.tile(np.outer(mirror, mirror).ravel(), 15)[:, None, None]  # of a mirrored rotation's entries
        return replace(
            self,
            side="left" if self.side == "right" else "right",
            vertices=self.vertices * mirror,
            joints=self.joints * mirror,
            tips=self.tips * mirror,
            quads=self.quads[:, quad_order],
            quad_uvs=self.quad_uvs[:, quad_order],
            triangles=self.triangles[:, ::-1],
            triangle_uvs=self.triangle_uvs[:, ::-1],
            correctives=None if self.correctives is None else self.correctives * signs * mirror,
            alignment=self.alignment * -mirror,
            origin=self.origin * mirror,
        )


@cache
def bundled_hand(side: Side) -> HandModel:
    """Return NVIDIA's SOMA hand, which is 189 mm from wrist to fingertip."""
    if side == "left":
        return bundled_hand("right").mirrored()
    with np.load(BUNDLED) as file:
        arrays = {name: array.astype(float if array.dtype.kind == "f" else int) for name, array in file.items()}
    return HandModel(BUNDLED_NAME, "right", scale=1.0, **arrays)
