"""The check's measures of a prop that hands move."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..arrays import Array, length, transform
from ..body.turns import runs
from ..grasp.stability import MOST_FORCE, NO_CONTACTS, grip_force
from ..maths.jitter import jitter
from ..motion.motion import Motion
from ..plan.workspace import own_motion
from ..scene.obstacles import AIRBORNE, box_around
from ..scene.prop import Prop
from ..scene.resting import SUNK, neighbours_of
from ..scene.scene import HandId, Scene
from ..scene.world import Crossing, World
from .hands import AROUND_HANDS, HandFrames
from .reading import CROSSED_MM, Reading, called, changes

SAME_TILT = 0.06  # between two directions of gravity for which one squeeze stands
SAME_PLACE = 5e-4  # metres by which a prop must move to be measured again against bodies that keep still
SQUEEZE_CAP = 10  # times MOST_FORCE: what is reported for a grip that no force would make hold


class PropFrames:
    """One prop over the frames, in its own space at the first frame."""

    def __init__(
        self, scene: Scene, motion: Motion, prop: Prop, hands: dict[HandId, HandFrames], several: bool
    ) -> None:
        self.scene, self.motion, self.prop, self.hands, self.name = scene, motion, prop, hands, called(prop, several)
        self.holdings = [holding for holding in motion.holdings if holding.prop is prop]
        self.scale = scene.scale_of(self.holdings[0].hand.performer)
        self.shape, self.from_user = prop.shape(self.scale), prop.to_own(self.scale)
        self.poses = own_motion(motion.poses[prop], prop.origin, self.scale)
        self.held = np.any([holding.during(motion.times) for holding in self.holdings], axis=0)
        self.table = None if scene.table_height is None else (scene.table_height - prop.origin[2]) / self.scale

    @cached_property
    def outline(self) -> Array:
        return transform(self.poses, self.shape.outline)

    @cached_property
    def lowest(self) -> Array:
        return self.outline[..., 2].min(axis=1)

    def readings(self) -> Iterator[Reading]:
        if self.held.any() and not self.prop.is_borne_by_joint:
            yield Reading("squeeze_newtons", self._squeeze(), self.name)
        if self.held.any():
            swung = self.held | self.motion.leaving(self.prop)  # a swing goes on into the flight
            yield Reading("jitter_mm", 1e3 * max(jitter(self.outline[run]) for run in runs(swung)))
        if self.prop in self.motion.given:
            return
        if self.table is not None and self.held.any():
            floor = min(self.table, self.shape.bounds[0, 2])
            yield Reading("table_mm", 1e3 * (floor - self.lowest[self.held].min()))
        for run in runs(self.held):
            yield from self._in_hand(run)
        yield from self._left_alone()

    def _carried(self) -> Array:
        """Return the frames in which nothing but hands bears the prop."""
        carried = self.held & (self.table is None or self.lowest > self.table + AIRBORNE)
        for run in runs(self.held):
            taken, left = run.start > 0, run.stop < len(self.held)
            for frame in (*[run.start] * taken, *[run.stop - 1] * left):
                carried[run] &= np.abs(self.lowest[run] - self.lowest[frame]) > AIRBORNE
        return np.flatnonzero(carried & (length(self.outline - self.shape.outline).max(axis=1) > AIRBORNE))

    def _squeeze(self) -> float:
        """Return the hardest grip that any carried frame needs, of the performer who has the better hold."""
        frames, downs, hardest = self._carried(), -self.poses[:, 2, :3], 0.0
        performers = dict.fromkeys(holding.hand.performer for holding in self.holdings)
        teams = [
            [self.hands[hand].on(self.prop) for hand in self.motion.hands if hand.performer == who]
            for who in performers
        ]
        holds = [
            np.any([h.during(self.motion.times) for h in self.holdings if h.hand == hand], axis=0)
            for hand in self.motion.hands
        ]
        grips = [
            self.hands[hand].on(self.prop).changes[1] * held
            for hand, held in zip(self.motion.hands, holds)
            if np.any(held)
        ]
        states = np.c_[np.transpose(grips), np.rint(downs / SAME_TILT)][frames]
        for frame in frames[np.unique(states, axis=0, return_index=True)[1]] if len(frames) else ():
            contacts = [(team[0].shape, sum((hand.contacts(frame) for hand in team), NO_CONTACTS)) for team in teams]
            hardest = max(hardest, min(grip_force(*each, downs[frame : frame + 1])[0] for each in contacts))
        return min(hardest, SQUEEZE_CAP * MOST_FORCE)

    def _path(self, frames: slice) -> Array:
        return transform(self.poses[frames], np.r_[self.shape.outline, self.shape.points[::30]])

    def _others(self) -> World:
        """Return the movable things, but for those that belong to it or rest on it."""
        motion, prop = self.motion, self.prop
        kin = [prop, *prop.pieces, *(prop.parent.pieces if prop.parent else ()), *filter(None, [prop.parent])]
        return self.scene.movable(motion.poses, kin).moved(self.from_user)

    def _in_hand(self, run: slice) -> Iterator[Reading]:
        path = self._path(run)
        box = self.prop.origin + self.scale * box_around(path, AROUND_HANDS)
        world = (self.scene.still(box).moved(self.from_user) + self._others()).at(run)
        # Open meshes have no inside, so look for points of the prop that cross them. What it runs into on a joint
        # is a matter for the step's goal.
        for crossing in () if self.prop.is_borne_by_joint else world.swept(path):
            if len(owners := crossing.owners[~self._excused(world, crossing, run)]):
                yield Reading("obstacle_mm", CROSSED_MM, f"{self.name} runs into '{world.names[owners[0]]}'")
        bodies = self.scene.bodies(self.motion.times[run]).moved(self.from_user)
        frames = np.arange(len(path)) if bodies.moves else changes(path[:, ::16], SAME_PLACE)[0]
        if bodies:
            depths, owners = bodies.at(frames).overlap(path[frames], 0.0)
            yield Reading(
                "body_mm", 1e3 * depths.max(), f"{self.name} goes into {bodies.names[owners[depths.argmax()]]}"
            )

    def _excused(self, world: World, crossing: Crossing, run: slice) -> Array:
        """Return (N,) which crossings only draw the prop out of what it was sunk in, or are of its contents."""
        collider, poses = crossing.collider, self.poses[run]
        near = neighbours_of(self.shape, poses[0], world.at(slice(0, 1)))
        points = transform(collider.poses[0], crossing.points)
        low, high = box_around(self.outline[run.start], SUNK)
        sunk = ((low < points) & (points < high)).all(axis=1)
        if self.table is not None:
            sunk |= points[:, 2] < self.table + SUNK
        excused = near.contents[crossing.owners] | (near.touched[crossing.owners] & sunk)
        corners = transform(collider.inverses @ poses, self.shape.outline[::8]) * collider.scale
        for end in (0, -1) if run.stop < len(self.held) else (0,):  # and the first and last moments on its support
            away = length(corners - corners[end]).max(axis=1) > SUNK
            excused |= ~(away[crossing.frames] & away[crossing.frames + 1])
        return excused

    def _left_alone(self) -> Iterator[Reading]:
        """Yield what runs into the prop while no hand has it.

        A keyed object may not run into it where it has been put down.
        """
        keyed = [other for other in self.scene.props if other.motion is None or other is self.prop]
        world = self.scene.movable(self.motion.poses, keyed).moved(self.from_user)
        lying = ~self.held & ~self.motion.flying(self.prop) & (self.motion.times > self.holdings[0].start)
        for run in runs(lying) if world else ():
            for crossing in world.at(run).swept(self._path(run)):
                yield Reading("obstacle_mm", CROSSED_MM, f"'{world.names[crossing.owners[0]]}' runs into {self.name}")
