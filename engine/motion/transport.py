"""The prop's way from one pose to another: an arc, over the table and round what is in the way."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, rigid, transform
from ..grasp.surroundings import distance_to_spheres
from ..maths.easing import arrive, ease
from ..plan.workspace import Workspace

ROOM = 0.008  # left between the prop and what it passes
# Detours in the order in which they are tried: (up, sideways, towards the performer).
DETOURS = np.array(
    [
        (0, 0, 0),
        (0.03, 0, 0),
        (0.07, 0, 0),
        (0.13, 0, 0),
        (0.05, 0, 0.12),
        (-0.05, 0, 0.1),
        (0.22, 0, 0),
        (0.05, 0.15, 0),
        (0.05, -0.15, 0),
        (0.35, 0, 0),
        (0.2, 0, 0.25),
        (0.1, 0.25, 0),
        (0.1, -0.25, 0),
    ]
)


@dataclass(frozen=True, eq=False)
class Glide:
    """A move between two poses, to be applied as a PropMove."""

    start: Array
    end: Array
    pivot: Array  # the prop's point that follows the arc
    turn: Array | None = None  # a rotation vector; None is the short way round
    bulge: Array | float = 0.0  # of the arc, half way
    leaves: bool = False  # its support, straight upwards
    lands: bool = False  # straight downwards, with no overshoot
    turning: Callable[[Array], Array] | None = None  # the timing of the turn, where it must match another move's

    @property
    def shift(self) -> Array:
        return (transform(self.end, self.pivot[None]) - transform(self.start, self.pivot[None]))[0]

    def __call__(self, time: Array, poses: Array) -> Array:
        shift, turn = self.shift, self.turn
        if turn is None:
            turn = Rotation.from_matrix(self.end[:3, :3] @ self.start[:3, :3].T).as_rotvec()
        overshoot = 0.0 if self.lands else min(0.03, 0.005 / (float(length(shift)) + 1e-6))
        first, last = 0.07 * self.leaves, 1 - 0.14 * self.lands
        gone, across = arrive(time), arrive(np.clip((time - first) / (last - first), 0, 1), overshoot)
        moved = np.c_[across, across, arrive(time, overshoot)] * shift + (4 * gone * (1 - gone))[:, None] * self.bulge
        # The turn trails the travel a little, as a wrist trails its arm.
        turned = self.turning(time) if self.turning else ease(time, 0.04 + 0.08 * self.leaves, 1 - 0.2 * self.lands)
        rotation = Rotation.from_rotvec(turned[:, None] * turn).as_matrix() @ poses[:, :3, :3]
        return rigid(rotation, transform(poses, self.pivot[None])[:, 0] + moved - rotation @ self.pivot)


@dataclass(frozen=True, eq=False)
class Load:
    """The prop with the hands on it, and all that they could run into."""

    workspace: Workspace
    riders: tuple[Array, Array]  # centres and radii of the holding hands' spheres, in the prop's space
    bystanders: tuple[Array, Array]  # of the free hands', in the world

    def intrusion(self, poses: Array) -> Array:
        """(T,) how far it is into something in each pose, counting the room that it should leave."""
        workspace, (spheres, radii), prop = self.workspace, self.riders, self.workspace.prop
        depths, centres = [np.zeros((len(poses), 1))], transform(poses, spheres)
        if (table := workspace.table_height) is not None:
            depths += [table - transform(poses, prop.outline)[..., 2], table - 0.001 - centres[..., 2] + radii]
        if workspace.to_obstacles:
            depths.append(radii - workspace.to_obstacles(centres)[0])
        if workspace.barriers:
            points = transform(poses, np.r_[prop.outline, prop.points[::100]])
            depths.append(ROOM - workspace.barriers.nearest(points)[0])
        if len(self.bystanders[0]):
            others = transform(np.linalg.inv(poses), self.bystanders[0])
            gaps = np.minimum(prop.field(others)[0], distance_to_spheres(spheres[::2], radii[::2])(others)[0])
            depths.append(ROOM + self.bystanders[1] - gaps)
        return np.concatenate(depths, axis=1).max(axis=1)


def cleared(load: Load, glide: Glide, before: Array, rng: np.random.Generator) -> Glide:
    """On the lowest arc that is clear. `before` is where the prop would be without it, at evenly spaced times."""
    shift, forward = glide.shift, load.workspace.performer.forward
    sideways = np.cross(UP, forward)
    # Things swing about the elbow, so they bow upwards when they travel and outwards when they rise.
    bow = (0.13 * length(shift[:2]) + 0.04 * (glide.leaves and glide.lands)) * UP + 0.08 * abs(shift[2]) * forward
    bow += length(shift) * rng.normal(0, 0.025) * sideways
    times = np.linspace(0, 1, len(before))
    unavoidable = load.intrusion(np.array([before[0], glide.end]))
    allowed = np.maximum(unavoidable[0] * (times < 0.25), unavoidable[1] * (times > 0.75)) + 2e-4
    tried = []
    for detour in DETOURS @ np.array([UP, sideways, -forward]):
        arc = replace(glide, bulge=bow + detour)
        tried.append((np.maximum(load.intrusion(arc(times, before)) - allowed, 0).sum(), arc))
        if tried[-1][0] == 0:
            break
    return min(tried, key=lambda attempt: attempt[0])[1]
