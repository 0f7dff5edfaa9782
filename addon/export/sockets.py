"""Sockets: bones under the hands that have a held prop's very pose, so that a game can hang it there with no offset."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import numpy as np
from scipy.ndimage import distance_transform_edt

from ...engine.arrays import Array
from .handling import Grip, Hand
from .transforms import unscaled

# The glTF exporter gives an object's own space Y up, and leaves a bone's as it is.
GLTF_AXES = np.array([(1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)])


@dataclass(frozen=True, eq=False)
class Socket:
    name: str
    bone: str  # the hand's
    path: Array  # (T, 4, 4) in the armature's space: of the prop, in the frames in which it `holds` one
    holds: Array  # (T,)

    def offsets(self, hand: Array) -> Array:
        """Return its (T, 4, 4) poses under a hand with such a path. An empty socket waits at the nearest grasp."""
        if not self.holds.any():
            return np.tile(np.eye(4), (len(hand), 1, 1))
        nearest = distance_transform_edt(~self.holds, return_distances=False, return_indices=True)[0]
        return np.linalg.inv(hand[nearest]) @ self.path[nearest]


def socket_of(hand: Hand, grips: list[Grip], worlds: dict[bpy.types.Object, Array], frames: range, kind: str) -> Socket:
    """Return a hand's socket, given the (T, 4, 4) world matrices of the objects' copies, for a kind of file."""
    numbers, rig = np.array(frames), worlds[hand.rig]
    path, holds = np.tile(np.eye(4), (len(frames), 1, 1)), np.zeros(len(frames), bool)
    for grip in (grip for grip in grips if grip.hand == hand and grip.carries and grip.prop in worlds):
        during = (grip.first <= numbers) & (numbers <= grip.last)
        path[during], holds[during] = unscaled(np.linalg.pinv(rig) @ worlds[grip.prop])[during], True
    return Socket(hand.socket, hand.bone, path @ GLTF_AXES if kind == "GLTF" else path, holds)
