"""Where a reconstruction stands in a world with Z up."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation
from trimesh.bounds import oriented_bounds

from ..arrays import UP, Array, rigid, transform
from ..clip import HandTrack
from .reconstruction import Reconstruction, Solid

LEVEL = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])  # a camera that looks along +Y
FLIP_VIEW = np.diag([1.0, -1, -1, 1])  # Blender's and glTF's cameras look along -Z, with Y up
LARGEST_LEAN = np.radians(35)  # an object that leans further in the photo is taken to be held aslant
BOXED_POINTS = 1000  # enough to find the oriented bounding box, and quick


def camera_to_world(result: Reconstruction) -> Array:
    """Return the rigid (4, 4) transform that stands the likeliest object on the origin, with the camera towards -Y.

    A photo does not say how its camera was tilted, so an object that is nearly upright in it is made upright.
    """
    solid = result.alternatives[0]
    some = np.random.default_rng(0).permutation(solid.points)[:BOXED_POINTS] @ LEVEL.T
    axes = oriented_bounds(some)[0][:3, :3]
    nearest = max([*axes, *-axes], key=lambda axis: axis @ UP)
    rotation = LEVEL
    if nearest @ UP > np.cos(LARGEST_LEAN):
        rotation = Rotation.align_vectors([UP], [nearest])[0].as_matrix() @ LEVEL
    turned = solid.vertices @ rotation.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    return rigid(rotation, -np.r_[(low + high)[:2] / 2, low[2]])


def moved(solid: Solid, motion: Array) -> Solid:
    """Return the object and its hand after a (4, 4) rigid motion."""
    wrist_rotation = Rotation.from_matrix(motion[:3, :3]) * Rotation.from_rotvec(solid.hand_pose[0])
    return replace(
        solid,
        points=transform(motion, solid.points),
        vertices=transform(motion, solid.vertices),
        hand_pose=np.r_[[wrist_rotation.as_rotvec()], solid.hand_pose[1:]],
        wrist_position=transform(motion, solid.wrist_position[None])[0],
    )


def hand_track(result: Reconstruction, solid: Solid) -> HandTrack:
    """Return a one-frame track of the hand as it holds `solid`."""
    return HandTrack(result.hand, solid.hand_pose[None], solid.wrist_position[None])
