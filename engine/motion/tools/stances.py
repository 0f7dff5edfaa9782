"""From a stance as data to the pose of this prop that is easiest for the arms that hold it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, frame, length, rigid, transform, unit
from ...grasp.objective import FINGERWARD, IMPOSSIBLE
from ...hand.joints import Posture
from ...hand.skeleton import Side
from ...plan.wielding import Stance, wielding_of
from ...plan.workspace import HAND_BALLS, Workspace
from ..builder import CARRY_SECONDS, MotionBuilder
from ..durations import TIMING
from ..turns import pivot_of
from ..waypoints import SEATED_SHOULDER, performer_vector

CLOUD_SIZES, CLOUD_POINTS = (1.0, 0.5, 0.22), 56  # in shares of a stance's freedom, and the poses in each cloud
FREE_HAND_RADIUS = 0.085  # metres round the middle of a hand that is not on the prop
ON_THE_WAY, WAYS_TRIED = np.linspace(0, 1, 9)[1:-1], 12  # shares of a carry that are judged, to so many of a cloud
ARCHES_BY = 0.04  # metres by which a carry easily rises over the table
HANDS_SHARE = 0.75  # of the travel that sets a carry's time, which is the hands' and not that of the prop's far end
TROUBLESOME = 4.0  # the cost of a way over which another is looked for
DIRECT_TURN = np.radians(35)  # of the working end, under which no way round is better than the direct one
VIAS, VIA_LEEWAY, VIA_SHARE = 100, 70.0, 0.8  # poses to go by, their degrees of leeway, and each leg's share of time
AT_ARMS_LENGTH = Stance((0.0, 0.46, -0.02), (0.0, 0.3, 1.0), play=(0.2, 0.1, 0.12), leeway=60.0, roll=180.0)
WAITS_AT = np.array([-0.02, 0.07, 0.0])  # metres from a right wrist in its grasp to the hand's middle as it closes in
PROBES = 40  # points of a prop at which its room is tested
FLOOR_BELOW = 0.8  # adult metres under a performer's table height, where there is no table
MOST_DROP = 1.7  # times as far below the shoulders as for a seated performer
STEEPEST = np.sin(np.radians(66))  # the sine of a broom's slope. Upright, it could not swing
GROUND_GAP = 0.001  # metres under a working end that rests
SHOULDER_START = 0.08  # metres ahead of its stance, from which a stock is drawn in
SHOULDER_GAP, SEEN_SHOULDER_GAP = 0.005, 0.04  # metres that are left; a character's chest comes forward with its arms
SHOULDER_DEPTH = 0.05  # metres from the shoulder's joint to the front of it
TOLERATED = 0.6 * IMPOSSIBLE  # the discomfort of any posture that is within a joint's range, at most
SHOULDER_STEPS = np.arange(0, -0.25, -0.004)


@dataclass(frozen=True)
class StanceCosts:
    """In the unit of an arm's discomfort."""

    freedom: tuple[float, ...] = (0.8, 0.8, 0.8, 1.6, 1.6, 0.6)  # of using all of each: shifts, tips and the roll
    room: float = 0.025  # metres that the prop and the hands keep from everything
    room_scale: float = 0.004  # metres short of that which cost 1
    detour_scale: float = 0.01  # metres by which a hand must swerve round the prop to its place, which cost 1
    new_roll: float = 0.8  # for each squared radian of roll from a pose that comes before
    doubt: float = 0.35  # the standard deviation of noise on all costs, for each failed attempt
    widening: float = 0.15  # the share by which the freedom grows, likewise


COSTS = StanceCosts()
TOUCHING = 0.8 * COSTS.room / COSTS.room_scale  # the crowding from which a few probes may have missed a collision


def ground_of(workspace: Workspace) -> float:
    """Return the height of the table or the floor."""
    performer, table = workspace.performer, workspace.table_height
    return float(performer.position[2] - FLOOR_BELOW * performer.size) if table is None else table


@dataclass(frozen=True, eq=False)
class Poser:
    """Finds poses for the prop in some hands, which need not have it yet."""

    builder: MotionBuilder
    hands: dict[Side, Posture]  # in the prop's space, each a batch of one; the leading hand is first
    turn: Array = field(default_factory=lambda: np.eye(3))  # (3, 3) of every stance, towards what it is aimed at
    comfort: float = 1.0  # the share of a tolerable discomfort that counts

    @staticmethod
    def of(builder: MotionBuilder) -> Poser:
        return Poser(builder, {side: grasp.posture for side, grasp in builder.grasps.items()})

    @property
    def side(self) -> Side:
        return next(iter(self.hands))

    @cached_property
    def grip(self) -> Array:
        """(3,) the prop's point that is in the leading hand."""
        handle, grasp = self.builder.workspace.parts.handle, self.builder.grasps.get(self.side)
        if grasp and not (handle and self.builder.workspace.parts.traits.style):
            return grasp.centre
        assert handle
        return handle.centre

    @cached_property
    def axes(self) -> Array:
        """(3, 3) the prop's pointing and its edge as the first columns."""
        parts, handedness = self.builder.workspace.parts, self.builder.bodies[self.side].model.handedness
        knuckles = self.hands[self.side].rotation[0] @ (FINGERWARD * [handedness, 1, 1])
        return frame(
            parts.working_direction,
            -parts.up if (parts.button is not None and parts.works_sideways) or parts.sight is not None else knuckles,
        )

    @cached_property
    def probes(self) -> tuple[Array, Array]:
        """The (N, 3) centres and (N,) radii of a few spheres that stand for the prop and the hands."""
        prop = self.builder.workspace.prop
        points = [
            prop.outline[:: len(prop.outline) // (PROBES // 2) + 1],
            prop.points[:: 2 * len(prop.points) // PROBES],
        ]
        radii = [np.zeros(sum(map(len, points)))]
        for side, hand in self.hands.items():
            places = HAND_BALLS[:, :3] * [self.builder.bodies[side].model.handedness, 1, 1]
            points, radii = [*points, hand.position + places @ hand.rotation[0].T], [*radii, HAND_BALLS[:, 3]]
        return np.concatenate(points), np.concatenate(radii)

    def direction(self, vector: tuple[float, float, float] | Array) -> Array:
        return performer_vector(self.builder.workspace, self.side, vector) @ self.turn.T

    def origin(self, stance: Stance) -> Array:
        performer = self.builder.workspace.performer
        shoulders = (performer.landmark("left_shoulder") + performer.landmark("right_shoulder")) / 2
        return performer.landmark("eyes") if stance.landmark == "eyes" else shoulders

    def point(self, stance: Stance) -> Array:
        sight = self.builder.workspace.parts.sight
        return sight if stance.point == "sight" and sight is not None else self.grip

    def poses(self, stance: Stance, shares: Array) -> Array:
        """Return the (K, 4, 4) poses of a stance, changed by (K, 6) shares of its freedom."""
        workspace, point = self.builder.workspace, self.point(stance)
        offsets = stance.offset + shares[:, :3] * stance.play
        if stance.landmark == "shoulders":  # one who stands holds things lower than one who sits at a table
            drop = (self.origin(stance)[2] - ground_of(workspace)) / (workspace.performer.size * SEATED_SHOULDER)
            offsets[:, 2] += min(stance.offset[2], 0) * (np.clip(drop, 1, MOST_DROP) - 1)
        if stance.shouldered and workspace.parts.butt is not None:
            # The eyes may have come across to the stock, which stays at its shoulder.
            performer = workspace.performer
            shoulder = (performer.landmark(f"{self.side}_shoulder") - self.origin(stance)) @ self.direction(
                np.eye(3)[:2]
            ).T
            offsets[:, :2] += (shoulder + np.r_[0, (point - workspace.parts.butt) @ self.axes[:, 0]]) / performer.size
        places = self.origin(stance) + workspace.performer.size * self.direction(offsets)
        wanted = frame(self.direction(stance.pointing), self.direction(stance.edge))
        tips = np.radians(stance.leeway) * shares[:, 3:5] @ wanted.T[1:]
        rolls = np.radians(stance.roll) * shares[:, 5:] * wanted[:, 0]
        rotations = (Rotation.from_rotvec(tips) * Rotation.from_rotvec(rolls)).as_matrix() @ wanted @ self.axes.T
        if not stance.grounded:
            return rigid(rotations, places - rotations @ point)
        pointing, reach = rotations @ self.axes[:, 0], workspace.prop.reach(point, self.axes[:, 0])
        slopes = np.arcsin(np.clip((places[:, 2] - ground_of(workspace)) / reach, 0, STEEPEST)) + np.arcsin(
            pointing[:, 2]
        )
        rotations = Rotation.from_rotvec(slopes[:, None] * unit(np.cross(UP, pointing))).as_matrix() @ rotations
        return self.grounded(rigid(rotations, places - rotations @ point))

    def grounded(self, poses: Array) -> Array:
        """Return (K, 4, 4) poses, raised or lowered until they touch the ground."""
        workspace = self.builder.workspace
        lowest = transform(poses, workspace.prop.outline)[..., 2].min(axis=1)
        return rigid(np.eye(3), (ground_of(workspace) + GROUND_GAP - lowest)[:, None] * UP) @ poses

    def discomfort(self, poses: Array) -> Array:
        """Return the (...) discomfort of the arms, with the prop in (..., 4, 4) poses."""
        held = {side: hand[0].moved(poses) for side, hand in self.hands.items()}
        each = np.array(
            [self.builder.workspace.arm(side).discomfort(h.rotation, h.position) for side, h in held.items()]
        )
        return np.asarray((each - (1 - self.comfort) * np.minimum(each, TOLERATED)).sum(axis=0))

    def crowding(self, poses: Array, grounded: bool = False) -> Array:
        """Return the (K,) cost of coming near the table, obstacles or bodies. A `grounded` prop may touch the first."""
        points, radii = self.probes
        placed, around = transform(poses, points), self.builder.around(np.eye(4), CARRY_SECONDS)
        gaps = around.distance(placed)
        if grounded:
            gaps[placed[..., 2] < ground_of(self.builder.workspace) + 2 * COSTS.room * (radii == 0)] = 1.0
        gaps = np.minimum(gaps, self.builder.workspace.to_bodies(placed)[0])
        for side in set(self.builder.timeline.hand_segments).difference(self.builder.grasps):
            centres = self.builder.spheres(side, self.builder.free_posture(side))[0]
            gaps = np.minimum(gaps, length(placed - centres.mean(axis=0)) - FREE_HAND_RADIUS)
        return np.maximum(COSTS.room + radii - gaps, 0).max(axis=1) / COSTS.room_scale + self._in_the_way(poses)

    def _in_the_way(self, poses: Array) -> Array | float:
        """Return the (K,) cost of a prop that lies between a free hand and its place on it."""
        builder, costs = self.builder, np.zeros(len(poses))
        for side in set(self.hands).difference(builder.grasps) if builder.grasps else ():
            hand, mirror = self.hands[side], [builder.bodies[side].model.handedness, 1, 1]
            near = hand.position + hand.rotation[0] @ (WAITS_AT * mirror)
            far = transform(
                np.linalg.inv(poses), builder.spheres(side, builder.free_posture(side))[0].mean(axis=0)[None]
            )
            way = far + ON_THE_WAY[1::2, None] * (near - far)
            gaps = length(way[:, :, None] - self.probes[0]).min(axis=(1, 2))
            costs += np.maximum(FREE_HAND_RADIUS - gaps, 0) / COSTS.detour_scale
        return costs

    def way_costs(self, poses: Array, start: Array | None = None) -> Array:
        """Return the (K,) trouble of carrying the prop to some poses: for the arms that have it, and for the body."""
        builder, start = self.builder, self.builder.pose if start is None else start
        pivot, (points, radii) = pivot_of(builder.grasps), self.probes
        turns = Rotation.from_matrix(poses[:, :3, :3] @ start[:3, :3].T).as_rotvec()[:, None] * ON_THE_WAY[:, None]
        rotations = Rotation.from_rotvec(turns.reshape(-1, 3)).as_matrix().reshape(len(poses), -1, 3, 3) @ start[:3, :3]
        places = transform(start, pivot[None]) + ON_THE_WAY[:, None] * transform(poses - start, pivot[None])
        between = rigid(rotations, places - rotations @ pivot)
        strain = np.maximum(Poser.of(builder).discomfort(between) - TOLERATED, 0).max(axis=1)
        placed = transform(between, points)
        depths = (radii - builder.workspace.to_bodies(placed)[0]).max(axis=(1, 2))
        depths = np.maximum(depths, ground_of(builder.workspace) - ARCHES_BY - placed[..., 2].min(axis=(1, 2)))
        return np.asarray(strain + np.maximum(depths, 0) / COSTS.room_scale)

    def costs(self, stance: Stance, shares: Array, before: Array | None = None) -> tuple[Array, Array]:
        """Return the poses of `poses`, and their (K,) costs. `before` is a pose from which they should not roll."""
        poses = self.poses(stance, shares)
        costs: Array = self.discomfort(poses) + shares**2 @ np.array(COSTS.freedom)
        costs += 0.0 if stance.shouldered else self.crowding(poses, stance.grounded)
        if before is not None:
            turns = Rotation.from_matrix(before[:3, :3].T @ poses[:, :3, :3]).as_rotvec()
            costs += COSTS.new_roll * (turns @ self.axes[:, 0]) ** 2
        return poses, costs

    def pose(self, stance: Stance, before: Array | None = None) -> Array:
        """Return the easiest (4, 4) pose of a stance, from ever smaller clouds of changes."""
        rng, setbacks, best = self.builder.rng, self.builder.setbacks, np.zeros(6)
        limit = 1 + COSTS.widening * setbacks
        leaning = rng.normal(0, COSTS.doubt * (1 + setbacks), 6)
        for size in CLOUD_SIZES:
            shares = np.r_[best[None], best + size * limit * rng.uniform(-1, 1, (CLOUD_POINTS, 6))].clip(-limit, limit)
            poses, costs = self.costs(stance, shares, before)
            costs += shares @ leaning
            few = np.argsort(costs)[:WAYS_TRIED]
            on_the_way = self.way_costs(poses[few]) / 2 if before is None and self.builder.grasps else 0.0
            chosen = int(few[np.argmin(costs[few] + on_the_way)])
            best = shares[chosen]
        return self._shouldered(poses[chosen]) if stance.shouldered else np.asarray(poses[chosen])

    def _shouldered(self, pose: Array) -> Array:
        """Return a pose drawn back along its bore, until the prop or a hand is about to touch the performer."""
        workspace, way = self.builder.workspace, pose[:3, :3] @ self.axes[:, 0]
        prop, (spheres, radii) = workspace.prop, self.builder.load().riders
        rear = prop.points[(prop.points - self.grip) @ self.axes[:, 0] < 0][::25]
        points, sizes = np.r_[rear, spheres[::4]], np.r_[np.zeros(len(rear)), radii[::4]]
        start = rigid(np.eye(3), SHOULDER_START * way) @ pose
        poses = rigid(np.eye(3), SHOULDER_STEPS[:, None] * way) @ start
        gap = SEEN_SHOULDER_GAP if workspace.is_seen else SHOULDER_GAP
        is_clear = (workspace.to_bodies(transform(poses, points))[0] - sizes).min(axis=1) > gap
        discomfort = self.discomfort(poses)
        is_easy = discomfort < discomfort.min() + TOLERATED
        is_easy[: discomfort.argmin()] = True
        assert workspace.parts.butt is not None
        behind = (
            transform(poses, workspace.parts.butt[None])[:, 0] - workspace.performer.landmark(f"{self.side}_shoulder")
        ) @ way
        return np.asarray(poses[max(int(np.argmin(is_clear & (behind > SHOULDER_DEPTH) & is_easy)) - 1, 0)])

    def facing(self, way: Array) -> Poser:
        """Return the poser with its stances turned from straight ahead to a (3,) direction."""
        forward = self.builder.workspace.performer.forward
        return replace(self, turn=frame(way, UP) @ frame(forward, UP).T)

    def carry(self, pose: Array, seconds: float, lands: bool = False) -> None:
        """Carry the prop to a pose: by way of another, if the direct way twists an arm or hits the body."""
        builder = self.builder
        is_near = (pose[:3, :3] @ self.axes[:, 0]) @ (builder.pose[:3, :3] @ self.axes[:, 0]) > np.cos(DIRECT_TURN)
        if not is_near and (direct := self.way_costs(pose[None])[0]) > TROUBLESOME:
            ready = wielding_of(builder.workspace.parts, len(builder.grasps)).ready
            stances = replace(ready, leeway=VIA_LEEWAY, roll=180), AT_ARMS_LENGTH
            clouds = [self.costs(stance, builder.rng.uniform(-1, 1, (VIAS, 6))) for stance in stances]
            few = np.concatenate([poses[np.argsort(costs)[: 2 * WAYS_TRIED]] for poses, costs in clouds])
            ways = self.way_costs(few) + self.way_costs(few, pose)
            if ways.min() < direct:
                self._briskly(few[np.argmax(ways <= ways.min())], VIA_SHARE * seconds, False)
                seconds *= VIA_SHARE
        self._briskly(pose, seconds, lands)

    def _briskly(self, pose: Array, seconds: float, lands: bool) -> None:
        builder = self.builder
        whole, hands = (
            float(length(transform(pose - builder.pose, points)).mean())
            for points in (builder.workspace.prop.outline, pivot_of(builder.grasps)[None])
        )
        usual, brisk = (
            TIMING.carry_seconds(seconds, metres, builder.heaviness, lands)
            for metres in (whole, HANDS_SHARE * hands + (1 - HANDS_SHARE) * whole)
        )
        with builder.at_pace(builder.pace * usual / brisk):
            builder.carry(pose, seconds, lands)

    def is_in(self, stance: Stance) -> bool:
        """Return whether the prop's place and direction are within a stance's freedom already."""
        pose, (middle,) = self.builder.pose, self.poses(stance, np.zeros((1, 6)))
        shift = transform(pose - middle, self.point(stance)[None])[0] / self.builder.workspace.performer.size
        alignment = (pose[:3, :3] @ self.axes[:, 0]) @ (middle[:3, :3] @ self.axes[:, 0])
        return bool(length(shift) < length(np.array(stance.play)) and alignment > np.cos(np.radians(stance.leeway)))

    def travel(self, pose: Array) -> float:
        """Return the mean metres from where the prop is to a pose."""
        return float(length(transform(pose - self.builder.pose, self.probes[0])).mean())
