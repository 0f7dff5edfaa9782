"""What a prop at rest stands on, leans against and holds."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, length, transform
from .obstacles import box_around
from .prop_shape import PropShape
from .world import Collider, World

TOUCHING = 0.001  # metres
SUNK = 0.015  # metres that a prop may have been sunk into what it stands on, or leans against
CONTENTS_SIZE = 1.5  # in prop sizes: the most that a lid, or a spoon in a mug, measures


@dataclass(frozen=True, eq=False)
class Neighbours:
    """How each of a world's N meshes relates to a prop at rest."""

    touched: Array  # (N,) whether the prop is on, in or against it
    contents: Array  # (N,) whether it lies in or on the prop, as a spoon or a lid does


def neighbours_of(shape: PropShape, pose: Array, world: World) -> Neighbours:
    """Return which meshes of a still world touch a prop in a (4, 4) pose, and which lie in or on it."""
    gaps, _, owners = world.closest(transform(pose, shape.points[::10]), 2 * TOUCHING)
    touched, contents = np.isin(np.arange(len(world.names)), owners[gaps <= TOUCHING]), []
    low, high = box_around(transform(pose, shape.outline))
    for first, member in world.numbered():
        if not isinstance(member, Collider):
            contents.append(np.zeros(1, bool))
            continue
        corners = transform(member.poses[0], member.obstacles.boxes)
        lows, highs = corners.min(axis=1), corners.max(axis=1)
        middles, small = (lows + highs) / 2, length(highs - lows) < CONTENTS_SIZE * length(high - low)
        over = ((low < middles) & (middles < high))[:, :2].all(axis=1) & (lows[:, 2] > low[2] + TOUCHING)
        inside = ((lows >= low) & (highs <= high)).all(axis=1)
        contents.append(inside | (touched[first : first + len(lows)] & over & small))
    return Neighbours(touched, np.concatenate([np.zeros(0, bool), *contents]))
