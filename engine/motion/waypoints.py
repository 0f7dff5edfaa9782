"""From a waypoint as an action declares it to poses of this prop, and how hard each is on the arm."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, dot, frame, length, rigid, transform, unit
from ..grasp.objective import IMPOSSIBLE
from ..grasp.specs import far_end, prop_direction
from ..hand.joints import Posture, linkage_of
from ..hand.probes import HandBody
from ..hand.skeleton import Side
from ..plan.primitives import UPWARD, Direction, Stroke, Waypoint
from ..plan.workspace import ARM_BALLS, Workspace
from ..scene.blocking import RISE
from ..scene.performer import EASY_REACH, LANDMARKS
from .framing import in_view
from .strokes import LARGEST_STROKE, displacement, profile

TILTS = ((0.0, 0.0, 1.0), (0.2, 0.0, 1.0), (-0.2, 0.0, 1.0), (0.0, -0.25, 1.0))  # of a prop that cannot spill
ROLL_STEP = 30.0  # degrees between the turns about a free axis that are tried
HEAD_CLEARANCE = 0.125  # from the middle of the head to the middle of a hand
LIP_CLEARANCE = 0.03  # from the mouth to the middle of a finger
FACE_LANDMARKS = ("mouth", "eyes", "ear", "worn")
FINGER_RADIUS, IN_THE_FACE = 0.008, 200.0  # metres, and the cost of each metre that a finger is in the head
KNUCKLE_ROOM = 0.012  # metres from the middle of a finger to the plane in which two glasses meet
MOST_FACE_COST = 3.0  # which rules no grasp out, since the prop can still give way
HELD_CLEAR, WORKS_CLEAR = 0.05, 0.015  # metres over the table: of a prop that is only held, and of one at work
HELD_OUT, SEEN_HELD_OUT = 0.78, 0.64  # adult metres ahead, at most, for an unseen performer and for a character
HELD_ASIDE = (-0.08, 0.3)  # the range of adult metres towards the hand's own side
NARROW_NECK = 0.024
HELD_UP = 0.2  # metres above the table, for a meeting whose partner is not yet known
BEFORE_THE_CHEST = 0.34  # adult metres from the chest to the "front" landmark, seen from above
SEATED_SHOULDER = LANDMARKS["right_shoulder"][2]  # adult metres above the table
HELD_LOWER = 0.55  # the share of a chest's height above a seated adult's by which props are held lower
HOME_BELOW_SHOULDER, HOME_BELOW_TABLE = 0.15, 0.35  # adult metres: the least and the most, for a prop to be used there
FURTHEST_HOME = 0.8  # adult metres from the chest, seen from above, for the same
LOWEST_TABLE = 0.2  # metres below that landmark, at most, for the "table" one
WORN_AHEAD = 0.012  # metres in front of the eyes, for a prop that is worn over them
RESTING_GAP = 0.0005  # metres left under a prop that rests away from its home
EDGE_SOFTNESS = 0.004  # metres: the temperature of the softmax that finds a prop's nearest edge
DOWNHILL_WEIGHT = 6  # on downwards, against 1 on the waypoint's direction, for the point of a rim that meets the lips
TOP_WEIGHT = 2  # on upwards, against 1 on the waypoint's direction, for the edge that stands in for a rim

WORST_SHARE = 0.3  # of the discomfort of several moments that is the worst one's, and not their mean
TWO_SIDED = 0.5  # the share of its size that a stroke must go backwards for that end to be tried too
WIDE_TURN = 50  # degrees of a stroke's turn above which its middle is tried too
HAND_MIDDLE_ALONG, HAND_MIDDLE_PALMWARD = 0.09, 0.02  # metres from the wrist to the middle of a hand
HEAD_SCALE, LIP_SCALE = 0.012, 0.006  # metres short of HEAD_CLEARANCE and of LIP_CLEARANCE that cost 1

SPOUT_ROLL = 60  # degrees that a spout may point to either side of the waypoint's direction
UPRIGHT_ROLL_COST, FREE_ROLL_COST = 0.45, 0.05  # of a quarter turn about a free axis: the prop's upright, or another
STATED_ROLL_COST = 1.0  # of a quarter turn from the roll that a waypoint asks for
FREEDOM_COSTS = np.array([0.05, 0.25, 0.25, 0.4, 0.4, 0.4])  # of using all of each freedom: roll, leeway and play
SKEW = (0.3, 0.5, 0.8)  # a direction that no waypoint's axis has
RANK_COST, WORST_RANK = 0.12, 3  # for each place down a waypoint's list of directions, and the place where that stops


@dataclass(frozen=True, eq=False)
class WaypointPoses:
    """The poses of the prop that would do for one waypoint."""

    workspace: Workspace
    waypoint: Waypoint
    side: Side
    poses: Array  # (K, 4, 4)
    points: Array  # (K, 3) the waypoint's point, in the prop's space
    costs: Array  # (K,)
    coming_from: Array | None = None  # (4, 4) the pose before, if the way from it is to count as well
    is_aimed: bool = False  # at a target, so that it cannot give way to what stands round that
    is_open: bool = False  # the prop will be turned to suit whatever grasp it is in, so these poses favour none

    def direction(self, direction: Direction, poses: Array) -> Array:
        """Return a direction as (K, 3) vectors in the world."""
        if direction == "toward":
            if _by_spout(self.workspace, self.waypoint):
                return self.direction("forward", poses)
            direction = self.waypoint.toward
        if isinstance(direction, str):
            return poses[:, :3, :3] @ prop_direction(self.workspace.parts, direction)
        return np.tile(unit(performer_vector(self.workspace, self.side, direction)), (len(poses), 1))

    def stroke(self, stroke: Stroke, first: Array, second: Array) -> Array:
        """Return the (K, T, 4, 4) motions in the world that (T,) amounts of a stroke add to each pose."""
        workspace, poses = self.workspace, self.poses
        shift, cross, turn = np.zeros((3, len(poses), 3))
        if stroke.shift:
            shift = self.direction(stroke.shift[0], poses) * stroke.shift[1]
        if stroke.cross:
            cross = self.direction(stroke.cross[0], poses) * stroke.cross[1]
        if stroke.turn:
            turn = unit(np.cross(self.direction(stroke.turn[0], poses), self.direction(stroke.turn[1], poses)))
            turn *= np.radians(stroke.turn[2])
        local = self.points if stroke.pivot == "point" else np.tile(_grip(workspace), (len(poses), 1))
        pivot = transform(poses, local[:, None])[:, 0]
        if stroke.pivot == "head":
            pivot[:] = workspace.performer.landmark("head")
        return displacement(first, second, shift, cross, turn, pivot)

    def extremes(self, share: float = LARGEST_STROKE) -> Array:
        """Return (K, E, 4, 4) poses: each own, and a share of the furthest that the strokes take the prop from it."""
        poses = [self.poses[:, None]]
        for stroke in self.waypoint.gestures:
            if isinstance(stroke, Stroke):
                first, second = profile(stroke.profile, np.linspace(0, 1, 41), np.ones(2))
                far = [first.argmax(), first.argmin()] if first.min() < -TWO_SIDED else [first.argmax()]
                poses.append(self.stroke(stroke, share * first[far], second[far]) @ self.poses[:, None])
                if stroke.turn and stroke.turn[2] > WIDE_TURN:  # a wrist can be worse off half way than at either end
                    poses.append(self.stroke(stroke, share * first[far] / 2, second[far]) @ self.poses[:, None])
        return np.concatenate(poses, axis=1)

    def effort(self, body: HandBody, postures: Posture) -> Array:
        """Return the (B, K) discomfort of each grasp in each pose, with the pose's own cost."""
        if self.is_open:
            return np.tile(self.costs, (len(postures), 1))
        side, poses = body.model.side, self.extremes()
        if self.coming_from is not None:
            turn = Rotation.from_matrix(self.poses[:, :3, :3] @ self.coming_from[:3, :3].T).as_rotvec()
            rotation, centroid = (
                Rotation.from_rotvec(turn / 2).as_matrix() @ self.coming_from[:3, :3],
                self.workspace.prop.centroid,
            )
            middle = transform((self.poses + self.coming_from) / 2, centroid[None])[:, 0]
            poses = np.concatenate([poses, rigid(rotation, middle - rotation @ centroid)[:, None]], axis=1)
        held = postures[:, None, None].moved(poses)
        discomfort = self.workspace.arm(side).discomfort(held.rotation, held.position)
        middle = held.position + held.rotation @ [
            -HAND_MIDDLE_ALONG if side == "right" else HAND_MIDDLE_ALONG,
            -HAND_MIDDLE_PALMWARD,
            0,
        ]
        from_head = length(middle - self.workspace.performer.landmark("head")) / self.workspace.performer.size
        costs = overall(discomfort) + np.maximum(HEAD_CLEARANCE - from_head, 0).mean(axis=2) / HEAD_SCALE + self.costs
        if self.is_aimed and self.workspace.is_cluttered:
            costs += self.workspace.cramping(side, held[:, :, :2], self.workspace.settles, ARM_BALLS).max(axis=2)
        meets = self.waypoint.landmark == "meeting" and self.waypoint.point == "lip"
        if not (meets or self.waypoint.landmark in FACE_LANDMARKS):
            return costs
        fingers = body.knots.centres(linkage_of(body.model).transforms(postures))
        if meets:  # the rim, and not a finger, must be what the other's glass touches
            ways = (self.direction("toward", self.poses)[:, None] @ self.poses[:, :3, :3])[:, 0]
            ahead = (fingers @ ways.T).max(axis=1) - dot(self.points, ways) + self.workspace.performer.hand_padding
            return costs + np.clip(IN_THE_FACE * (ahead + KNUCKLE_ROOM), 0, MOST_FACE_COST)
        if self.waypoint.landmark == "mouth":
            costs += (
                np.maximum(LIP_CLEARANCE - length(fingers[:, None] - self.points[:, None]).min(axis=2), 0) / LIP_SCALE
            )
        points = np.concatenate([fingers[:, ::3], postures.position[:, None]], axis=1)
        gaps = self.workspace.to_bodies(transform(poses[:, :2], points[:, None, None]))[0].min(axis=(2, 3))
        return costs + np.clip(
            IN_THE_FACE * (FINGER_RADIUS + self.workspace.performer.hand_padding - gaps), 0, MOST_FACE_COST
        )

    @property
    def leeway(self) -> float:
        """The degrees by which the prop may tip. What would spill stays upright."""
        spills = self.workspace.parts.opening is not None and self.waypoint.along == (UPWARD,)
        return 0.0 if spills or self.workspace.cargo else self.waypoint.leeway

    def lowest(self) -> Array:
        """Return the (K,) height of the prop's lowest point, through its strokes."""
        return transform(self.extremes(), self.workspace.prop.outline)[..., 2].min(axis=(1, 2))

    def over(self, support: float) -> WaypointPoses:
        """Return the poses at rest on a support's height, or if they are not to rest, clear of the table."""
        table, clearance = self.workspace.table_height, HELD_CLEAR if self.waypoint.point == "centre" else WORKS_CLEAR
        if self.waypoint.is_exact:
            return self
        if self.waypoint.rests:
            rise = support - self.lowest()
        elif table is not None:
            rise = np.maximum(table + clearance - self.lowest(), 0)
        else:
            return self
        return replace(self, poses=rigid(np.eye(3), rise[:, None] * UP) @ self.poses)

    def freedom(self) -> Array:
        """Return the (6,) limits of `adjusted`: radians about the axis and across it, and then metres."""
        waypoint = self.waypoint
        rolls = waypoint.roll is None or waypoint.roll[2] >= ROLL_STEP
        play = 0.0 if self.is_aimed else waypoint.play * self.workspace.performer.size
        turns = np.radians([max(rolls * ROLL_STEP / 2, self.leeway), self.leeway, self.leeway])
        return np.r_[turns * (not waypoint.turns), play, play, play * (not (waypoint.rests or waypoint.is_exact))]

    def adjusted(self, shares: Array) -> WaypointPoses:
        """Return a lone pose, changed by each of (N, 6) shares of its freedom."""
        workspace, changes, (pose,) = self.workspace, shares * self.freedom(), self.poses
        if self.waypoint.rests:  # nearer than its landmark may be off the table's edge
            changes[:, 4] = np.maximum(changes[:, 4], 0)
        axes = frame(pose[:3, :3] @ _axis(workspace, self.waypoint), SKEW)
        rotations = Rotation.from_rotvec(changes[:, :3] @ axes.T).as_matrix() @ pose[:3, :3]
        points = _points(workspace, self.waypoint, self.side, rotations)
        spots = transform(pose, self.points) + performer_vector(workspace, self.side, changes[:, 3:])
        poses = rigid(rotations, spots - (rotations @ points[..., None])[..., 0])
        costs = self.costs + shares**2 @ FREEDOM_COSTS
        return replace(self, poses=poses, points=points, costs=costs).over(self.lowest()[0])

    def points_in(self, poses: Array) -> Array:
        """Return the waypoint's (N, 3) point in the prop's space, were the prop in any of (N, 4, 4) poses."""
        return _points(self.workspace, self.waypoint, self.side, poses[:, :3, :3])

    def shifted(self, shift: Array) -> WaypointPoses:
        return replace(self, poses=rigid(np.eye(3), shift) @ self.poses)

    def plainest(self) -> WaypointPoses:
        return self[np.argsort(self.costs)[:1]]

    def __add__(self, other: WaypointPoses) -> WaypointPoses:
        poses, points = np.r_[self.poses, other.poses], np.r_[self.points, other.points]
        return replace(self, poses=poses, points=points, costs=np.r_[self.costs, other.costs])

    def __getitem__(self, chosen: Array | slice) -> WaypointPoses:
        return replace(self, poses=self.poses[chosen], points=self.points[chosen], costs=self.costs[chosen])


def overall(discomforts: Array) -> Array:
    """Return one discomfort for the moments along the last axis. A viewer remembers the worst, so that counts more."""
    worst = discomforts.max(axis=-1)
    return np.where(worst < IMPOSSIBLE, WORST_SHARE * worst + (1 - WORST_SHARE) * discomforts.mean(axis=-1), worst)


def performer_vector(workspace: Workspace, side: Side, vector: Direction | Array) -> Array:
    performer = workspace.performer
    return np.array(vector) @ [performer.outward(side), performer.forward, UP]


def _grip(workspace: Workspace) -> Array:
    return workspace.parts.handle.centre if workspace.parts.handle else workspace.prop.centroid


def _axis(workspace: Workspace, waypoint: Waypoint) -> Array:
    return workspace.rest_up if waypoint.axis is None else prop_direction(workspace.parts, waypoint.axis)


def _by_spout(workspace: Workspace, waypoint: Waypoint) -> bool:
    parts = workspace.parts
    return waypoint.point == "spout" and ("spout" in parts.regions or parts.traits.pours_by_spout)


def landmark(workspace: Workspace, name: str, side: Side, rest: Array) -> Array:
    performer = workspace.performer
    match name:
        case "home":
            return transform(rest, workspace.prop.centroid[None])[0]
        case "chest":  # one who stands over a low table holds things lower than one who sits at it
            chest, seated = performer.landmark("chest"), performer.position[2] + performer.size * LANDMARKS["chest"][2]
            return chest - HELD_LOWER * max(chest[2] - seated, 0) * UP
        case "front":
            chest = (performer.landmark("chest") - performer.position) @ performer.forward
            return performer.position + performer.forward * (chest + BEFORE_THE_CHEST * performer.size)
        case "table":
            spot = landmark(workspace, "front", side, rest)
            return (
                spot
                if workspace.table_height is None
                else np.r_[spot[:2], max(workspace.table_height, spot[2] - LOWEST_TABLE)]
            )
        case "meeting":
            return (
                workspace.meeting.place
                if workspace.meeting
                else landmark(workspace, "table", side, rest) + HELD_UP * UP
            )
        case "ear":
            return performer.landmark(f"{side}_ear")
        case "worn" if workspace.parts.traits.worn_on_ears:
            return (performer.landmark("right_ear") + performer.landmark("left_ear")) / 2
        case "worn":
            return performer.landmark("eyes") + WORN_AHEAD * performer.forward
    return performer.landmark(name)


def _rotations(workspace: Workspace, waypoint: Waypoint, side: Side, current: Array) -> tuple[Array, Array]:
    """Return (K, 3, 3) ways to turn the prop, and the cost of each."""
    parts, alongs, roll = workspace.parts, waypoint.along, waypoint.roll
    if waypoint.turns:
        ranks = np.minimum(np.arange(len(waypoint.turns)), WORST_RANK)
        return Rotation.from_rotvec(waypoint.turns).as_matrix() @ current, RANK_COST * ranks
    axis = _axis(workspace, waypoint)
    if waypoint.axis is None and parts.opening is None and not waypoint.rests:
        alongs = TILTS
    if _by_spout(workspace, waypoint):
        roll = ("forward", waypoint.toward, SPOUT_ROLL)
    narrow = parts.opening is not None and parts.opening.radius < NARROW_NECK and not _by_spout(workspace, waypoint)
    lean = unit(np.cross(UP, performer_vector(workspace, side, waypoint.toward))) * np.radians(
        waypoint.narrow_neck * narrow
    )
    rotations, costs = [], []
    for rank, along in enumerate(alongs):
        direction = Rotation.from_rotvec(lean).apply(unit(performer_vector(workspace, side, along)))
        if roll is None:
            nominal = Rotation.align_vectors(direction, current @ axis)[0].as_matrix() @ current
            turns, price = (
                np.arange(-180.0, 180, ROLL_STEP),
                UPRIGHT_ROLL_COST if waypoint.axis in (None, "up") else FREE_ROLL_COST,
            )
        else:
            wanted = frame(direction, performer_vector(workspace, side, roll[1]))
            nominal = wanted @ frame(axis, prop_direction(parts, roll[0]) + 1e-6).T
            turns, price = np.linspace(-roll[2], roll[2], 1 + 2 * int(np.ceil(roll[2] / ROLL_STEP))), STATED_ROLL_COST
            # Of a prop that is the same from the front and the back, the left side is the one now on the left.
            outward = workspace.performer.outward(side)
            if parts.traits.reversible and outward @ nominal @ workspace.home[:3, :3].T @ outward < 0:
                nominal = np.diag([-1, -1, 1]) @ nominal
        rotations.append(Rotation.from_rotvec(np.radians(turns)[:, None] * direction).as_matrix() @ nominal)
        costs.append(price * (turns / 90) ** 2 + RANK_COST * min(rank, WORST_RANK))
    # Turn by turn, so that a grasp search that thins them out still has the best direction at every turn.
    return np.stack(rotations, axis=1).reshape(-1, 3, 3), np.stack(costs, axis=1).ravel()


def _points(workspace: Workspace, waypoint: Waypoint, side: Side, rotations: Array) -> Array:
    prop, parts = workspace.prop, workspace.parts
    toward = unit(performer_vector(workspace, side, waypoint.toward)) @ rotations
    if waypoint.point == "end":
        return np.tile(far_end(prop, parts), (len(rotations), 1))
    if waypoint.point == "tip" and waypoint.landmark in ("eyes", "worn") and parts.kind is None:  # it has no eyepiece
        return np.tile(prop.centroid - prop.reach(prop.centroid, -parts.forward) * parts.forward, (len(rotations), 1))
    if waypoint.point == "tip" or _by_spout(workspace, waypoint):
        return np.tile(parts.tip, (len(rotations), 1))
    if waypoint.point in ("centre", "grip"):
        return np.tile(prop.centroid if waypoint.point == "centre" else _grip(workspace), (len(rotations), 1))
    if waypoint.point != "near" and parts.opening:
        normal = parts.opening.normal
        if waypoint.landmark == "mouth":  # the drink runs to the rim's lowest point, even if the vessel leans aside
            toward = toward - DOWNHILL_WEIGHT * UP @ rotations
        return parts.opening.centre + parts.opening.radius * unit(toward - normal * dot(toward, normal)[:, None])
    # The prop's own nearest edge: at the top, for something that stands in for a vessel.
    outwards = toward + (0 if waypoint.point == "near" else TOP_WEIGHT) * parts.up
    closeness = np.exp((outwards @ (prop.outline - prop.centroid).T) / EDGE_SOFTNESS)
    return closeness @ prop.outline / closeness.sum(axis=1, keepdims=True)


def _is_at_hand(workspace: Workspace, side: Side, spot: Array) -> bool:
    """Return whether a place is one to work at, and not a high shelf, the floor, or where the body has come from."""
    performer = workspace.performer
    lowest = performer.position[2] - HOME_BELOW_TABLE * performer.size
    highest = performer.landmark(f"{side}_shoulder")[2] - HOME_BELOW_SHOULDER * performer.size
    away = length((spot - performer.landmark("chest"))[:2])
    crouches = performer.blocking.stance_at(np.array([performer.blocking.end]))[0, RISE] < 0  # it will stand up
    return not performer.is_seen or bool(
        not crouches and lowest < spot[2] < highest and away < FURTHEST_HOME * performer.size
    )


def _spot(workspace: Workspace, waypoint: Waypoint, side: Side, rest: Array) -> Array:
    """Return the (3,) place of a waypoint. A prop that is held out from where it stood stays within the arm's range."""
    performer = workspace.performer
    spot = landmark(workspace, waypoint.landmark, side, rest)
    if waypoint.landmark in ("home", "table") and not waypoint.rests and not _is_at_hand(workspace, side, spot):
        spot = landmark(workspace, "front", side, rest)
    spot = spot + performer.size * performer_vector(workspace, side, waypoint.offset)
    if waypoint.landmark != "home" or waypoint.offset[1] <= 0:
        return spot
    standing = (performer.landmark(f"{side}_shoulder")[2] - performer.position[2]) / performer.size / SEATED_SHOULDER
    spot[2] += performer.size * waypoint.offset[2] * max(standing - 1, 0)  # higher from a lower table
    axes = performer.size * np.array([performer.outward(side), performer.forward])
    place = axes @ (spot - performer.position) / performer.size**2
    furthest = SEEN_HELD_OUT if workspace.is_seen else HELD_OUT
    nearest = EASY_REACH + waypoint.offset[1] / 3
    return spot + (np.clip(place, (HELD_ASIDE[0], nearest), (HELD_ASIDE[1], furthest)) - place) @ axes


def waypoint_options(
    workspace: Workspace, waypoint: Waypoint, side: Side, current: Array, rest: Array, spot: Array | None
) -> WaypointPoses:
    """Return the poses that would do for a waypoint.

    `current` and `rest` are the prop's poses now and when it last rested. `spot` replaces the landmark.
    """
    if waypoint.landmark == "here":
        return WaypointPoses(
            workspace, waypoint, side, current[None].copy(), workspace.prop.centroid[None], np.zeros(1)
        )
    rotations, costs = _rotations(workspace, waypoint, side, current[:3, :3])
    points = _points(workspace, waypoint, side, rotations)
    is_aimed = spot is not None
    if spot is None:
        spot = _spot(workspace, waypoint, side, rest) if waypoint.spot is None else np.array(waypoint.spot)
        spot = in_view(workspace, waypoint, spot) if waypoint.spot is None else spot
    options = WaypointPoses(
        workspace,
        waypoint,
        side,
        rigid(rotations, spot - (rotations @ points[..., None])[..., 0]),
        points,
        costs,
        is_aimed=is_aimed,
    )
    at_home = waypoint.landmark == "home"
    return options.over(transform(rest, workspace.prop.hull)[:, 2].min() if at_home else spot[2] + RESTING_GAP)
