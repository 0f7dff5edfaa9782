"""Where an elbow goes: easy on the wrist, and with the arm clear of the body, the table, the props and other arms."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

import numpy as np

from ..arrays import Array, dot, length, unit
from ..hand.skeleton import Side
from ..scene.world import World
from .choices import anticipated, cheapest_path, near_times, smoothed, telling_frames
from .physique import STATIONS, stations_along
from .posed_body import PosedBody
from .posture import finger_direction, posture_cost, swivelled, usual_plane, wrist_angles, wrist_strain
from .scenery import Scenery
from .turns import across, applied, matrices_of

SWIVELS = np.radians(np.arange(-96, 121, 8))[:, None]  # outwards from where people have the elbow
STRAIGHTEST = 0.995  # share of its length: an elbow that locks, pops
MOST_FOLDED = 0.02  # share of its length by which a wrist stays further from the shoulder than it could
LOOSE_BEND = np.radians(28)  # the most that the wrist of an empty hand bends as the arm swings it along
LINEAR_FROM = 2  # times `ElbowCosts.depth`, from which an overlap's cost grows linearly
SMOOTHING = 0.08  # seconds
# Adult metres by which flesh gives at each of the STATIONS. An upper arm always rests against the ribs.
GIVE = np.interp(STATIONS, [0.55, 1.0, 1.4], [0.024, 0.008, 0.004])
ARMPIT = np.where(STATIONS[0] == STATIONS, 2.5, 1.0)  # the first station stands for all of the arm above it too
# Adult metres for each radian of a shrug, at each station: the chest's skin goes with a clavicle, out into the armpit.
SWELL = np.interp(STATIONS, [0.55, 1.0], [0.085, 0.0])
ROOM = 0.012  # metres that an arm tries to keep from other things, since it is looked at only here and there
NEGLIGIBLE = 0.3  # a cost of collisions that is not worth a look at other poses
AROUND = 0.5  # seconds before and after a collision in which others are tried
OVER_TABLE = 0.2  # adult metres before the shoulders from where a table that has no mesh is taken to begin


@dataclass(frozen=True)
class ElbowCosts:
    """The terms beside the posture's own cost, in which 1 is a flaw that a viewer would notice."""

    steadiness: float = 0.15  # of swivelling at a radian a second
    strain: float = 12.0  # of a wrist's share of its range past `strain_from`, squared
    strain_from: float = 0.85
    wrench: float = 20.0  # of holding an upper arm level behind the shoulder
    wrench_from: float = 0.2  # share of the upper arm that an elbow may be behind the shoulder
    hanging_relief: float = 0.8  # and how much more a hanging one may
    depth: float = 0.008  # metres of overlap that cost 1


COSTS = ElbowCosts()


@dataclass(frozen=True, eq=False)
class ArmChain:
    """One arm over T frames."""

    side: Side
    radii: Array  # at the STATIONS
    shoulder: Array  # (T, 3) without the lean of the back
    wrist: Array  # (T, 3) where it is wanted
    rotation: Array  # (T, 3, 3) of the hand
    upper: Array  # (T,) lengths
    forearm: Array
    weight: Array  # (T,) from 0, where the arm is left to its own animation, to 1
    own_hinge: Array  # (T, 3) the elbow's axis in that animation

    def at(self, frames: Array) -> ArmChain:
        return replace(self, **{field.name: getattr(self, field.name)[frames] for field in fields(self)[2:]})


@dataclass(frozen=True, eq=False)
class ArmPoses:
    """K ways to pose an arm in each of T frames."""

    shoulder: Array  # (T, 3)
    elbow: Array  # (T, K, 3)
    wrist: Array  # (T, 3) as near as it gets to where it is wanted
    hinge: Array  # (T, K, 3) the elbow's axis
    strain: Array  # (T, K) the share of its range that the wrist uses
    discomfort: Array  # (T, K)
    bend: Array  # (T, K) radians between the forearm and the hand

    @property
    def stations(self) -> Array:
        """(T, K, len(STATIONS), 3)."""
        return stations_along(self.shoulder[:, None], self.elbow, self.wrist[:, None])


def arm_poses(arm: ArmChain, body: PosedBody, swivels: Array) -> ArmPoses:
    """Return the arm on a body at (K, 1) swivels, or at (T, 1, 1): one for each frame."""
    shoulder = applied(body.lean[:, :3, :3], arm.shoulder) + body.lean[:, :3, 3]
    way, whole = arm.wrist - shoulder, arm.upper + arm.forearm
    along, longest = unit(way), (1 - (1 - STRAIGHTEST) * arm.weight) * whole
    span = np.clip(length(way), np.abs(arm.upper - arm.forearm) + MOST_FOLDED * whole, longest)
    cosine = ((span**2 + arm.forearm**2 - arm.upper**2) / (2 * span * arm.forearm)).clip(-1, 1)
    axes = np.swapaxes(body.axes * [1 if arm.side == "left" else -1, -1, 1], -1, -2)  # outwards, forwards and up
    plane, spread = usual_plane(applied(axes, way) / whole[:, None])
    plane, tried = plane @ axes, swivels[:, 0]
    if swivels.ndim == 3:  # each frame's plane is turned by its own swivel, and no further
        turn, (usual, outward) = swivels[:, 0], plane[:, 1:].swapaxes(0, 1)
        turned = np.cos(turn) * usual + np.sin(turn) * outward, np.cos(turn) * outward - np.sin(turn) * usual
        plane, tried = np.stack([along, *turned], axis=1), np.zeros(1)
    bulge = swivelled(plane, cosine, tried)[0].T
    angles = tuple(angle.T for angle in wrist_angles(arm.side, plane, cosine, arm.rotation, tried))

    # The hinge's axis is blended, not the bulge: it stays across the arm however far that swings.
    weight, axis = np.minimum(2 * arm.weight, 1)[:, None, None], along[:, None]
    hinge = unit(across(weight * np.cross(bulge, axis) + (1 - weight) * arm.own_hinge[:, None], axis))
    ahead = span - cosine * arm.forearm
    aside = np.sqrt(np.maximum(arm.upper**2 - ahead**2, 0))
    upper = (ahead[:, None] * along)[:, None] + aside[:, None, None] * np.cross(axis, hinge)

    strain = wrist_strain(angles)
    _, behind, raised = np.moveaxis(upper @ body.axes / arm.upper[:, None, None], -1, 0)
    wrench = np.maximum(behind + COSTS.hanging_relief * np.minimum(raised, 0) - COSTS.wrench_from, 0)
    discomfort = posture_cost(angles, swivels[..., 0] / spread[:, None], raised) + COSTS.wrench * wrench**2
    discomfort += COSTS.strain * np.maximum(strain - COSTS.strain_from, 0) ** 2
    wrist, bend = shoulder + span[:, None] * along, np.arccos(np.cos(angles[0]) * np.cos(angles[1]))
    return ArmPoses(shoulder, shoulder[:, None] + upper, wrist, hinge, strain, discomfort, bend)


def trailing(arm: ArmChain, body: PosedBody, shares: Array) -> Array:
    """Return the (T, 3, 3) turns that bring an empty hand nearly into line with its forearm, by (T,) shares.

    The elbow is then free to go where people have it, and does not wing out to spare the wrist.
    """
    usual = arm_poses(arm, body, np.zeros((1, 1)))
    fingers, bend = finger_direction(arm.side, arm.rotation), usual.bend[:, 0]
    excess = bend - LOOSE_BEND * np.tanh(bend / LOOSE_BEND)
    return matrices_of(unit(np.cross(fingers, usual.wrist - usual.elbow[:, 0])) * (shares * excess)[:, None])


def trunk_depths(arm: ArmChain, body: PosedBody, stations: Array) -> Array:
    """Return how much deeper than flesh gives the (T, K, N, 3) stations are in the trunk, as (T, K, N)."""
    return sunk_in_trunk(arm.radii, body, stations)


def sunk_in_trunk(radii: Array, body: PosedBody, stations: Array) -> Array:
    """Return `trunk_depths` for an arm with (N,) radii."""
    gaps = body.distance(stations.reshape(len(stations), -1, 3)).reshape(stations.shape[:-1])
    return radii + body.size * (SWELL * np.maximum(body.shrugs, 0)[:, None, None] - GIVE) - gaps


def collision_costs(arm: ArmChain, body: PosedBody, scenery: Scenery, frames: Array, poses: ArmPoses) -> Array:
    """Return the (F, K) costs of what the poses run into. The arm and the body are at those F frames already."""
    stations = poses.stations
    points, reach = stations.reshape(len(frames), -1, 3), float(arm.radii.max()) + ROOM
    world = (scenery.furniture + scenery.hands).at(frames) + World(tuple(filter(None, [body.head_collider()])))
    gaps = np.minimum(scenery.thing_gaps(frames, points, reach), world.closest(points, reach)[0])
    if not scenery.furniture:
        over = dot(points - body.chest[:, None, :3, 3], -body.axes[:, None, :, 1]) > OVER_TABLE * body.size
        gaps = np.where(over, np.minimum(gaps, points[..., 2] - scenery.floors[frames, None]), gaps)
    depths = np.maximum(
        arm.radii + ROOM - gaps.reshape(stations.shape[:-1]), ARMPIT * trunk_depths(arm, body, stations)
    )
    return overlap_cost(depths).sum(axis=-1)


def overlap_cost(depths: Array) -> Array:
    """Return a cost that grows with the square of a shallow overlap, and in step with a deep one."""
    shares = np.maximum(depths, 0) / COSTS.depth
    return shares * np.minimum(shares, LINEAR_FROM)


def solve_elbow(arm: ArmChain, body: PosedBody, scenery: Scenery, fps: float) -> ArmPoses:
    """Return the one pose for each frame that costs least over the whole shot."""
    frames = telling_frames(np.stack([arm.wrist, arm.shoulder, *scenery.paths()], axis=1), arm.weight > 0, fps)
    if len(frames) == 0:
        return arm_poses(arm, body, np.zeros((1, 1)))
    times, moves = frames / fps, COSTS.steadiness * (SWIVELS - SWIVELS.T) ** 2

    def collisions_at(some: Array, swivels: Array) -> Array:
        some_arm, some_body = arm.at(some), body.at(some)
        return collision_costs(some_arm, some_body, scenery, some, arm_poses(some_arm, some_body, swivels))

    # Most of the time the easiest pose is clear, so the others are tried only round the frames where it is not.
    discomfort = arm_poses(arm.at(frames), body.at(frames), SWIVELS).discomfort
    collisions, unknown = np.zeros_like(discomfort), np.ones(len(frames), bool)
    chosen = cheapest_path(discomfort, times, moves)
    while unknown.any():
        struck = times[unknown][collisions_at(frames[unknown], SWIVELS[chosen[unknown], None])[:, 0] > NEGLIGIBLE]
        if len(struck) == 0:
            break
        rows = unknown & near_times(times, struck, AROUND)
        collisions[rows], unknown = collisions_at(frames[rows], SWIVELS), unknown & ~rows
        chosen = cheapest_path(discomfort + anticipated(collisions, times), times, moves)
    return arm_poses(arm, body, smoothed(SWIVELS[chosen], frames, len(arm.weight), SMOOTHING * fps)[..., None])
