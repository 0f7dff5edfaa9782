"""The props, performers and obstacles of a shot, in the user's metres. Times are seconds from its first frame."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..hand.probes import HandBody
from ..hand.skeleton import Side
from ..maths.tracks import between_frames
from .body_shapes import body_obstacles
from .mesh import Mesh
from .obstacles import ABOVE_TABLE, Obstacles, box_around
from .performer import Performer
from .physics import Physics
from .prop import Prop
from .surface import Surface
from .world import STILL, Collider, World


class HandId(NamedTuple):
    performer: str  # a key of `Scene.performers`
    side: Side


@dataclass(frozen=True, eq=False)
class Target:
    """An object that a step aims at."""

    mesh: Mesh
    prop: Prop | None = None  # that it moves with; None if it keeps still

    @cached_property
    def surface(self) -> Surface:
        return Surface(self.mesh.vertices, self.mesh.faces)


@dataclass(frozen=True, eq=False)
class Scene:
    props: tuple[Prop, ...]  # all that can move: what the plan handles, what hands hold, and what the user has keyed
    named: dict[str | None, Prop]  # the first two sorts, by the names that steps use; None is the selected prop
    performers: dict[str, Performer]  # by name, but "" for the stage's own. Each has its `hand_scale`
    hands: dict[Side, HandBody]  # at their real size
    scenery: Obstacles  # all that keeps still
    table_height: float | None  # of a level plane that nothing goes below; None in mid-air
    targets: dict[str, Target] = field(default_factory=dict)
    supports: dict[Prop, Prop] = field(default_factory=dict)  # what a prop starts on or in, if that can move
    fps: float = 30.0  # of the props' own motions
    physics: Physics = field(default_factory=Physics)
    loops: bool = False  # what is put back must stand exactly as it did
    _cropped: list[tuple[Array, Obstacles]] = field(default_factory=list, repr=False)
    _tracks: dict[Prop, Callable[[Array], Array]] = field(default_factory=dict, repr=False)

    def scale_of(self, performer: str) -> float:
        """Return the size of a performer's hands, where 1 is a real hand's."""
        scale = self.performers[performer].hand_scale
        assert scale
        return scale

    def keyed_until(self, prop: Prop) -> float:
        """Return the time at which the user's own animation of a prop ends."""
        return 0.0 if prop.motion is None else (len(prop.motion) - 1) / self.fps

    def keyed_poses(self, prop: Prop, times: Array) -> Array:
        """Return the (T, 4, 4) poses that the user's own animation gives a prop at (T,) times."""
        if prop.motion is None or len(prop.motion) < 2:
            return np.tile(np.eye(4), (len(times), 1, 1))
        if prop not in self._tracks:
            self._tracks[prop] = between_frames(np.asarray(prop.motion, float), prop.box.mean(axis=0), self.fps)
        return self._tracks[prop](times)

    def still(self, box: Array) -> World:
        """Return the scenery above the table, in at least a (2, 3) box. Its search tree is kept for the next call."""
        region = box_around(np.concatenate([box, *(earlier for earlier, _ in self._cropped)]))
        if not self._cropped or not np.array_equal(region, self._cropped[0][0]):
            low, high = region
            if self.table_height is not None:
                low = np.r_[low[:2], max(low[2], self.table_height + ABOVE_TABLE * self.scale_of(""))]
            self._cropped[:] = [(region, self.scenery.within(low, high))]
        obstacles = self._cropped[0][1]
        return World((Collider(obstacles, STILL),) if obstacles else ())

    def movable(self, poses: Mapping[Prop, Array], without: Collection[Prop] = ()) -> World:
        """Return the props as colliders in their (T, 4, 4) poses. A link that has its own poses has left its prop."""
        colliders = []
        for prop in self.props:
            parted = any(piece.parent is prop for piece in poses)
            for body in prop.pieces if parted else (prop,):
                owner = body if body in poses else prop
                if owner not in without and body.obstacles:
                    path = poses[owner]
                    colliders.append(Collider(body.obstacles, path[:1] if np.ptp(path, axis=0).max() < 1e-9 else path))
        return World(tuple(colliders))

    @cached_property
    def _bodies(self) -> dict[str, dict[str, Obstacles]]:
        return {key: body_obstacles(performer) for key, performer in self.performers.items()}

    def bodies(self, times: Array, performers: Collection[str] | None = None) -> World:
        """Return the heads and trunks of all performers, or of some, as colliders at (T,) times."""
        colliders = []
        for key in self.performers if performers is None else performers:
            performer = self.performers[key]
            trunk, head = performer.motion.at(times) if performer.motion else (STILL, STILL)
            for name, obstacles in self._bodies[key].items():
                colliders.append(
                    Collider(obstacles, (head if name == "head" else trunk) @ performer.placement, solid=True)
                )
        return World(tuple(colliders))
