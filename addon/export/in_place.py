"""Taking the root's travel out of a shot, for a game that moves the character itself."""

from __future__ import annotations

from dataclasses import replace

import bpy
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from ...engine.arrays import UP, Array, rigid
from ...engine.errors import HandfulError
from ..character.layer import transferred
from ..character.mappings import read_anatomy
from ..scene.units import frame_rate, metres_per_unit, rescaled
from .contents import armature_of
from .sampling import Samples
from .transforms import unscaled

STRIDE_SECONDS = 0.3  # the width of the blur that leaves a walk's progress, and takes out its single steps
STANDS = 0.02  # metres, and radians, within which feet stay where they are


def without_travel(scene: bpy.types.Scene, samples: Samples) -> tuple[Samples, Array | None]:
    """Return the samples as they are seen from the character's root, which stays as it is at the first frame.

    Also returns that root's (T, 3) path in metres, or None if there is no character.
    """
    characters = [obj for obj in samples.poses if transferred(obj)]
    if len(characters) > 1:
        raise HandfulError("In Place follows one character, so select one with its props and export Selected Only.")
    if not characters:
        return samples, None
    rig, unit = characters[0], metres_per_unit(scene)
    root = _root(scene, rig, samples)
    back, first = root[0] @ np.linalg.inv(root), samples.worlds[rig][0]
    within = np.linalg.inv(first) @ back @ samples.worlds[rig]  # what the armature's bones take over from it
    worlds = {
        obj: np.broadcast_to(world[0], world.shape) if rig in (obj, armature_of(obj)) else back @ world
        for obj, world in samples.worlds.items()
    }
    poses = samples.poses | {rig: within[:, None] @ samples.poses[rig]}
    return replace(samples, worlds=worlds, poses=poses, carried=rescaled(back, unit)), unit * root[:, :3, 3]


def _root(scene: bpy.types.Scene, rig: bpy.types.Object, samples: Samples) -> Array:
    """Return the (T, 4, 4) path of the ground between the feet. A character with no legs goes with its armature."""
    legs, worlds = read_anatomy(scene, rig).chains.legs, samples.worlds[rig]
    if not legs:
        return unscaled(worlds)
    feet = np.array([unscaled(worlds @ samples.poses[rig][:, rig.pose.bones.find(leg.foot)]) for leg in legs.values()])
    turns = (feet[..., :3, :3] @ feet[:, :1, :3, :3].swapaxes(-1, -2)).mean(axis=0)
    headings = np.unwrap(np.arctan2(turns[:, 1, 0] - turns[:, 0, 1], turns[:, 0, 0] + turns[:, 1, 1]))
    path = np.c_[feet[:, :, :2, 3].mean(axis=0) * metres_per_unit(scene), headings]
    if np.ptp(path, axis=0).max() < STANDS:
        return np.tile(np.eye(4), (len(path), 1, 1))
    width = STRIDE_SECONDS * frame_rate(scene)
    margin = int(4 * width) + 1
    path = gaussian_filter1d(np.pad(path, ((margin, margin), (0, 0)), "reflect", reflect_type="odd"), width, axis=0)
    path = path[margin:-margin]
    places = np.c_[path[:, :2] / metres_per_unit(scene), np.zeros(len(path))]
    return rigid(Rotation.from_rotvec(path[:, 2:] * UP).as_matrix(), places)
