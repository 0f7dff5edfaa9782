"""From the poses wanted in the world to the values of the bones that are keyed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, rigid
from .bones import Poses, Skeleton, rotation_of, unscaled
from .turns import applied


@dataclass(frozen=True, eq=False)
class Sample:
    """An armature over T frames."""

    world: Poses  # with its scale
    basis: Poses  # each bone's own location, rotation and scale


def basis_for(skeleton: Skeleton, bone: str, goals: Poses, sample: Sample) -> Array:
    """Return the bone's own (T, 4, 4) transforms that take it to its goal, once all others are at theirs.

    What lies between it and the nearest goal above it is taken to move rigidly with that. Where a rig's constraints
    make that untrue, the answer improves if it is asked again with a sample of the rig as the first answer poses it.
    """
    world, basis, rest = sample.world[bone], sample.basis[bone], skeleton[bone]
    carrier = next((above for above in skeleton.ancestors(bone) if above in goals), None)
    shift = goals[carrier] @ np.linalg.inv(unscaled(sample.world[carrier])) if carrier else np.eye(4)[None]
    space = world @ np.linalg.inv(basis)
    turned = shift @ space if rest.inherits_rotation else space
    rotation = np.swapaxes(rotation_of(turned), 1, 2) @ goals[bone][:, :3, :3]

    axes = (space if rest.local_location else sample.world[rest.parent or ""])[:, :3, :3]
    origin = shift @ rigid(axes, world[:, :3, 3] - applied(axes, basis[:, :3, 3]))
    return rigid(rotation, np.linalg.solve(origin, goals[bone][:, :, 3:])[:, :3, 0])
