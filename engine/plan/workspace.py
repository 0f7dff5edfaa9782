"""The scene as one performer sees it while handling one prop.

Its space is the prop's own at the clip's first frame: the prop's base is the origin, and the hand has its real size,
so every tolerance is in real metres. Its times are seconds from the start of the activity that is being planned.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import UP, Array, Distance, rigid, transform
from ..body.arm import Arm
from ..grasp.surroundings import Surroundings, TiledDistance, unsigned
from ..hand.joints import Posture
from ..hand.probes import HandBody
from ..hand.skeleton import Side
from ..language.plan import Plan
from ..request import Request
from ..scene.mesh import Mesh, Subject
from ..scene.obstacles import NEARBY, Obstacles, box_around
from ..scene.parts import Parts
from ..scene.performer import FURTHEST, Performer
from ..scene.prop import Prop
from ..scene.prop_shape import PropShape
from ..scene.resting import SUNK, Neighbours, neighbours_of
from ..scene.scene import Scene
from ..scene.standing import Site
from ..scene.world import Collider, World
from .staging import build_scene

AROUND_GOALS = 0.5  # metres round the performer's head and the targets in which motion is planned
CELL = 0.012  # metres: of the grid in which distances to obstacles are remembered
TIME_STEP = 0.25  # seconds between the moments at which moving obstacles are remembered
# A right hand, and its forearm if the wrist is straight, as a few balls: metres in the wrist's frame, and radii.
HAND_BALLS = np.array([(-0.1, -0.015, 0, 0.035), (-0.05, 0, 0, 0.035), (0.0, 0, 0, 0.028)])
ARM_BALLS = np.r_[HAND_BALLS, [(0.05, 0, 0, 0.035), (0.12, 0, 0, 0.04)]]
CRAMPED_COST, MOST_CRAMPED = 110.0, 3.0  # for each metre that one of them is in something, and the limit
ARM_GIVE, ARM_COST, MOST_ARM_COST = 0.0, 200.0, 5.0  # a forearm in an obstacle: free depth, cost by metre, limit

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Meeting:
    """Where a prop is brought to another performer."""

    place: Array  # (3,)
    towards: Array  # (3,) the level direction to that performer
    closing: float = 0.0  # how far the prop must still go that way to touch the other's


@dataclass(frozen=True, eq=False)
class Workspace:
    scene: Scene
    handled: Prop
    scale: float  # the user's metres to one of these
    performer: Performer
    table_height: float | None
    home: Array  # (4, 4) the prop's pose where it rests
    start: Array  # (4, 4) its pose when the activity begins
    targets: dict[str, Mesh]  # the objects that steps aim at, where they will then be
    bodies: World  # every performer's head and trunk
    # All else that can move, in the user's space, at (T,) times and without some props.
    movers: Callable[[Array, Collection[Prop]], World]
    free_hand: Callable[[Side, Array], World] | None = None  # likewise, one of the performer's own that is in the shot
    settles: float = 0.0  # the time after which none of that moves
    cargo: tuple[Prop, ...] = ()  # other props that rest on this one
    reserved: World = field(default_factory=World)  # the props in other hands, at the places that they may go back to
    meeting: Meeting | None = None
    visited: Array | None = None  # (N, 3) further places that the hands are known to go to
    interiors: frozenset[str] = frozenset()  # the targets that the prop goes into, and not on top of
    may_step: bool = False  # the performer's feet are free to give way to a door
    begins: float = 0.0  # the clip's time at which its own is 0
    speed: float = 1.0  # its own seconds to one of the clip's
    # The (T, 4, 4) poses of any prop in the user's space at (T,) times, as the shot so far moves it.
    poses_of: Callable[[Prop, Array], Array] = lambda prop, times: np.tile(np.eye(4), (len(times), 1, 1))
    ajar: dict[int, Array] = field(default_factory=dict)  # (4, 4) motions against the prop, of links moved on joints
    _snapshots: dict[tuple[float, bool | Side], World] = field(default_factory=dict, init=False, repr=False)
    _distances: dict[float, tuple[Distance, ...]] = field(default_factory=dict, init=False, repr=False)

    @property
    def prop(self) -> PropShape:
        return self.handled.shape(self.scale)

    @cached_property
    def parts(self) -> Parts:
        return self.handled.parts(self.scale)

    @property
    def is_seen(self) -> bool:
        return self.performer.is_seen

    @property
    def origin(self) -> Array:
        """Of this space, in the user's."""
        return self.handled.origin

    @cached_property
    def from_user(self) -> Array:
        """(4, 4) from the user's space to this one."""
        return self.handled.to_own(self.scale)

    @property
    def rest_up(self) -> Array:
        """The direction of the prop that is up when it rests."""
        return UP @ self.home[:3, :3]

    @cached_property
    def lies_flat(self) -> bool:
        """At rest, the prop is much lower than it is long."""
        extents = np.ptp(transform(self.home, self.prop.hull), axis=0)
        return bool(extents[2] < extents.max() / 2)

    @cached_property
    def scenery(self) -> Obstacles:
        """All that keeps still, whole."""
        return self.scene.scenery.rescaled(self.origin, self.scale)

    def arm(self, side: Side) -> Arm:
        return Arm(self.performer, side, self.table_height)

    def obstacles(self, times: Array | float = 0.0) -> World:
        """Return what a hand must keep out of, at one time or at (T,) times."""
        return self._still + self._moving(times, for_prop=False)

    def barriers(self, times: Array | float = 0.0) -> World:
        """Return what the prop must keep out of: the obstacles, less its contents, its lid and the top that it is sunk
        in.
        """
        return self._still_barriers + self._moving(times, for_prop=True)

    @cached_property
    def is_cluttered(self) -> bool:
        return bool(self.obstacles())

    @property
    def has_neighbours(self) -> bool:
        """Whether the prop is one of several that are handled, so that the planner may choose its place."""
        return len(self.scene.props) > 1 and self.table_height is not None

    def around(self, prop_pose: Array, time: float = 0.0) -> Surroundings:
        """Return the table and the obstacles, as the contact solver takes them."""
        time = self._moment(time)
        if time not in self._distances:
            world = self.obstacles(time) + (self.bodies if self.is_seen else World())
            centre = (transform(self.start, self.prop.centroid[None])[0] + self.performer.landmark("chest")) / 2
            self._distances[time] = (unsigned(TiledDistance(world.distance, centre, CELL)),) if world else ()
        return Surroundings(prop_pose, self.table_height, self._distances[time], padding=self.performer.hand_padding)

    def idle(self, side: Side, times: Array | float) -> World:
        """Return one of the performer's hands, as earlier activities move it, at one time or at (T,) times."""
        assert self.free_hand
        if np.ndim(times) and np.min(times) < self.settles:
            return self.free_hand(side, np.asarray(times)).moved(self.from_user)
        key = self._moment(float(np.min(times))), side
        if key not in self._snapshots:
            self._snapshots[key] = self.free_hand(side, np.array([key[0]])).moved(self.from_user)
        return self._snapshots[key]

    @cached_property
    def to_bodies(self) -> Distance:
        """The signed distance to the heads and trunks, remembered on a grid."""
        return TiledDistance(self.bodies.distance, self.performer.landmark("head"), CELL)

    def arm_blockage(self, side: Side, hands: Posture, time: float) -> Array:
        """Return the (B,) discomfort that obstacles add to some hands: by cramping them, and by their forearms."""
        if not self.is_cluttered:
            return np.zeros(len(hands))
        arm, (to_obstacles,) = self.arm(side), self.around(np.eye(4), time).obstacles
        centres, discomfort = arm.forearms(hands.rotation, hands.position)
        depths = (arm.radii - ARM_GIVE - to_obstacles(centres)[0]).max(axis=-1)
        swerving = (discomfort + np.clip(ARM_COST * depths, 0, MOST_ARM_COST)).min(axis=-1) - discomfort.min(axis=-1)
        return swerving + self.cramping(side, hands, time, HAND_BALLS)

    def cramping(self, side: Side, hands: Posture, time: float, balls: Array) -> Array:
        """Return the (...) cost of the obstacles that are in some (N, 4) balls of hands, such as HAND_BALLS."""
        places = balls[:, :3] * [1 if side == "right" else -1, 1, 1]
        centres = hands.position[..., None, :] + places @ np.swapaxes(hands.rotation, -1, -2)
        gaps = self.around(np.eye(4), time).obstacles[0](centres)[0]
        return np.clip(CRAMPED_COST * (balls[:, 3] + self.performer.hand_padding - gaps).max(axis=-1), 0, MOST_CRAMPED)

    def site(self, prop_pose: Array) -> Site:
        """Return the performer's choice of places, with the prop in a pose."""
        boxes = tuple(box_around(mesh.vertices) for mesh in self.targets.values())
        return Site(self.scenery, transform(prop_pose, self.prop.outline), self.performer, boxes)

    def to_user(self, points: Array) -> Array:
        return self.origin + self.scale * points

    def motion_to_user(self, motion: Array) -> Array:
        rotation = motion[..., :3, :3]
        return rigid(rotation, self.to_user(motion[..., :3, 3]) - rotation @ self.origin)

    def motion_from_user(self, motion: Array) -> Array:
        return own_motion(motion, self.origin, self.scale)

    def posture_to_user(self, posture: Posture) -> Posture:
        return replace(posture, position=self.to_user(posture.position))

    def posture_from_user(self, posture: Posture) -> Posture:
        return replace(posture, position=(posture.position - self.origin) / self.scale)

    @cached_property
    def _still(self) -> World:
        performer = self.performer
        reach = box_around(performer.landmark("chest"), FURTHEST * performer.size)
        goals = [corner for mesh in self.targets.values() for corner in np.clip(box_around(mesh.vertices), *reach)]
        places = transform(np.array([self.home, self.start]), self.prop.outline[::8]).reshape(-1, 3)
        places = places if self.visited is None else np.r_[places, self.visited]
        box = np.r_[
            box_around(np.array([performer.landmark("head"), *goals]), AROUND_GOALS), box_around(places, NEARBY)
        ]
        return self.scene.still(self.to_user(box_around(box))).moved(self.from_user)

    @cached_property
    def _still_barriers(self) -> World:
        if not self._still:
            return World()
        (collider,), near = self._still.members, self._neighbours(self._still)
        assert isinstance(collider, Collider)
        obstacles = collider.obstacles
        floor = -np.inf if self.table_height is None else self.to_user(UP * (self.table_height + SUNK))[2]
        support = near.touched[obstacles.owners] & (obstacles.face_boxes[:, 1, 2] < floor)
        kept = obstacles.only(~near.contents[obstacles.owners] & ~support)
        return World((replace(collider, obstacles=kept),) if kept else ())

    @cached_property
    def _contents(self) -> frozenset[str]:
        """The names of the movable things that lie in or on the prop."""
        world = self.movers(np.zeros(1), ()).moved(self.from_user)
        return frozenset(np.array(world.names)[self._neighbours(world).contents]) if world else frozenset()

    def _neighbours(self, world: World) -> Neighbours:
        return neighbours_of(self.prop, self.start, world)

    def _moment(self, time: float) -> float:
        return self.settles if time >= self.settles else min(round(time / TIME_STEP) * TIME_STEP, self.settles)

    def _moving(self, times: Array | float, for_prop: bool) -> World:
        def world(at: Array) -> World:
            without = [*self.cargo, *(p for p in self.scene.props if p.links[0].name in self._contents)] * for_prop
            return self.movers(at, without).moved(self.from_user)

        if np.ndim(times) and np.min(times) < self.settles:
            return world(np.asarray(times))
        key = self._moment(float(np.min(times))), for_prop
        if key not in self._snapshots:
            self._snapshots[key] = world(np.array([key[0]]))
        return self._snapshots[key]


def own_motion(motion: Array, origin: Array, scale: float) -> Array:
    """Return (..., 4, 4) motions of the user's space, as seen in a space with another origin and scale."""
    return rigid(motion[..., :3, :3], (transform(motion, origin[None])[..., 0, :] - origin) / scale)


def workspace_in(scene: Scene, prop: Prop, performer: str = "") -> Workspace:
    """Return a prop's workspace at the first frame, with nothing moving."""
    scale, first = scene.scale_of(performer), np.zeros(1)
    to_own, poses = prop.to_own(scale), {each: np.eye(4)[None] for each in scene.props}
    return Workspace(
        scene,
        prop,
        scale,
        scene.performers[performer].moved(to_own),
        None if scene.table_height is None else (scene.table_height - prop.origin[2]) / scale,
        own_motion(prop.home, prop.origin, scale),
        np.eye(4),
        {name: replace(t.mesh, vertices=transform(to_own, t.mesh.vertices)) for name, t in scene.targets.items()},
        scene.bodies(first).moved(to_own),
        lambda times, without: scene.movable(poses, [prop, *without]),
    )


def build_workspace(
    subject: Subject, request: Request, plan: Plan, scale: float, hands: dict[Side, HandBody]
) -> Workspace:
    """Return the workspace of a lone prop."""
    scene = build_scene(subject, request, plan, scale, hands)
    return workspace_in(scene, scene.props[0])


def per_workspace(function: Callable[..., Result]) -> Callable[..., Result]:
    """Cache a function of a workspace and hashable arguments, for as long as something else keeps that workspace."""
    results: WeakKeyDictionary[Workspace, dict[tuple[Hashable, ...], Result]] = WeakKeyDictionary()

    @wraps(function)
    def cached(workspace: Workspace, *arguments: Hashable) -> Result:
        known = results.setdefault(workspace, {})
        if arguments not in known:
            known[arguments] = function(workspace, *arguments)
        return known[arguments]

    return cached
