"""What touches what at each frame, and how deep."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.spatial import cKDTree

from handful.engine.arrays import Array, length, transform

from ..motion import AIRBORNE
from .footage import MOVING, UNCHANGED, Footage, Limb, Rigid, Skin, runs
from .solids import depth_in_skin

TOUCH = 0.004  # metres: the 3 mm within which a character's fingertip holds, and 1 mm for the points' spacing
NEAR = 0.006  # metres; wider gaps are reported as this
FAR = 0.02  # metres from a bounding box, beyond which the distance to the box stands for that to the surface
SAME = 0.0003  # metres that a point may move before it is measured again
SAME_GRIP = 0.001  # metres that a hand may move over a prop before the prop is looked for inside it again
FINGER_WIDTH = 0.012  # metres from the skin that touches, within which a wall may pass through a finger
SETTLE_SECONDS = 1.5  # a flat prop may shift into its working grip, and out of it, for this long


@dataclass(frozen=True, eq=False)
class Meeting:
    """One surface against a rigid one."""

    gaps: Array  # (T,) negative by the depth of one in the other, and at most NEAR
    slips: Array  # (T,) the median distance that the touching skin has slid, during a steady grip


def close_frames(one: Rigid | Skin, other: Rigid | Skin) -> Array:
    """Return the frames at which two bounding boxes are within NEAR of each other."""
    apart = np.maximum(one.bounds[:, 0] - other.bounds[:, 1], other.bounds[:, 0] - one.bounds[:, 1])
    return np.flatnonzero(apart.max(axis=1) < NEAR)


def meet(surface: Rigid | Skin, rigid: Rigid, steady: Array | None = None) -> Meeting:
    """Measure a surface against a rigid one. A point is measured again only once it could have come near.

    With `steady`, the (T,) frames in which a grip should not slip, the surface is a hand. Its depth is then taken both
    ways, since a finger that crosses a thin wall has no skin deep in it.
    """
    gaps, slips = np.full(len(rigid.poses), NEAR), np.zeros(len(rigid.poses))
    measured_at = distances = anchors = searched_at = None
    wall_depth, before = 0.0, -2
    for frame in close_frames(surface, rigid):
        follows, before = frame == before + 1, frame
        if follows and surface.steps[frame] + rigid.steps[frame] < UNCHANGED:
            gaps[frame], slips[frame] = gaps[frame - 1], slips[frame - 1]
            continue
        points = transform(rigid.inverses[frame], surface.points(frame))
        if measured_at is None:
            measured_at, anchors, searched_at = points + 1e3, points.copy(), points + 1e3
            distances = np.zeros(len(points))
        _refresh(rigid, points, measured_at, distances)
        gaps[frame] = min(distances.min(), NEAR)
        if steady is None:
            continue
        touching = distances < TOUCH
        loose = ~touching | ~(steady[frame] & follows)
        anchors[loose] = points[loose]
        if touching.any():
            slips[frame] = np.median(length(points[touching] - anchors[touching]))
        if gaps[frame] < SAME:
            if length(points[touching] - searched_at[touching]).max() > SAME_GRIP:
                searched_at, wall_depth = points, _wall_depth(surface, rigid, frame, points[distances < TOUCH / 2])
            gaps[frame] = min(gaps[frame], -wall_depth)
    return Meeting(gaps, slips)


def _refresh(rigid: Rigid, points: Array, measured_at: Array, distances: Array) -> None:
    """Bring `distances`, and the places that they were `measured_at`, up to date wherever that could matter."""
    moved = length(points - measured_at)
    stale = np.flatnonzero(moved > np.maximum(SAME, distances - NEAR))
    if not len(stale):
        return
    fresh = rigid.solid.box_distance(points[stale])
    near = fresh < FAR
    if near.any():
        outside = (fresh > 0) | (distances[stale] > moved[stale])
        fresh[near] = rigid.solid.signed_distance(points[stale[near]], outside[near])
    measured_at[stale], distances[stale] = points[stale], fresh


def _wall_depth(hand: Skin, rigid: Rigid, frame: int, touching: Array) -> float:
    beside = np.isfinite(cKDTree(touching).query(rigid.scatter, distance_upper_bound=FINGER_WIDTH)[0])
    return depth_in_skin(transform(rigid.poses[frame], rigid.scatter[beside]), hand.vertices[frame], hand.faces)


@dataclass(frozen=True, eq=False)
class Contacts:
    """The meetings of a shot's hands, props and table."""

    footage: Footage

    @cached_property
    def grips(self) -> dict[tuple[Limb, str], Meeting]:
        """By hand and prop."""
        steady = {name: self._steady(prop) for name, prop in self.footage.props.items()}
        return {
            (limb, name): meet(limb.hand, prop, steady[name])
            for limb in self.footage.limbs
            for name, prop in self.footage.props.items()
        }

    @cached_property
    def gaps(self) -> dict[frozenset[str], Array]:
        """(T,) for each pair among the props and the table."""
        table, props = self.footage.table, self.footage.props.values()
        gaps = {frozenset((prop.name, table.name)): meet(prop, table).gaps for prop in props}
        for one, other in combinations(props, 2):
            gaps[frozenset((one.name, other.name))] = np.minimum(meet(one, other).gaps, meet(other, one).gaps)
        return gaps

    def gap(self, one: str, other: str) -> Array:
        return self.gaps[frozenset((one, other))]

    def held(self, prop: str, performer: str = "", side: str = "") -> Array:
        """Return (T,) whether a hand touches a prop: any hand, or any of a performer's, or one of them."""
        limbs = [x for x in self.footage.limbs if performer in ("", x.performer) and side in ("", x.side)]
        touches = [self.grips[limb, prop].gaps < TOUCH for limb in limbs]
        return np.any([np.zeros(self.footage.frame_count, bool), *touches], axis=0)

    def supported(self, prop: str) -> Array:
        """Return (T,) whether a prop lies against the table, or against another prop that reaches lower."""
        props = self.footage.props
        below = [
            (self.gap(prop, name) < AIRBORNE) & (other.bottom < props[prop].bottom)
            for name, other in props.items()
            if name != prop
        ]
        return np.any([self.gap(prop, self.footage.table.name) < AIRBORNE, *below], axis=0)

    def _steady(self, prop: Rigid) -> Array:
        airborne = ~self.supported(prop.name)
        steady, size = airborne | (prop.steps > MOVING), np.ptp(prop.vertices, axis=0)
        if size[2] < size.max() / 2:
            settle = round(SETTLE_SECONDS * self.footage.fps)
            for run in runs(steady):
                steady[run[:settle]] = False
                steady[run[-settle:]] &= airborne[run[-1]] and run[-1] == len(steady) - 1
        return steady
