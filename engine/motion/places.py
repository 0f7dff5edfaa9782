"""Places in the shot: where a hand waits, and where on another object the prop goes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, transform
from ..hand.joints import RELAXED, Posture, linkage_of
from ..hand.orientation import oriented
from ..hand.probes import HandBody
from ..hand.skeleton import Side
from ..plan.staging import check_reach
from ..plan.workspace import Workspace, per_workspace
from ..scene.mouths import Mouth, mouth_of
from ..scene.performer import Performer
from ..scene.surface import Surface
from ..scene.world import World
from .waypoints import performer_vector

# Wrists at rest, as (outwards, forwards, up) from the performer. Later ones make room for a large prop.
WAITING = np.array(
    [
        (0.23, 0.13, 0.075),
        (0.26, 0.07, 0.075),
        (0.32, 0.08, 0.08),
        (0.27, 0.0, 0.09),
        (0.38, 0.02, 0.1),
        (0.25, 0.1, 0.2),
        (0.3, -0.08, 0.12),
        (0.3, 0.0, 0.33),
        (0.45, -0.15, 0.2),
    ]
)
# A character that stands with no table before it has its hand low and ahead, or its elbow would have to go back.
HANGING, NO_TABLE = np.array([(0.24, 0.22, -0.09), (0.26, 0.12, -0.16)]), 0.8  # the second is metres below the waist
ELBOW_ROOM = 0.035
# A hand that the user has put on the table sets off from there: adult metres from it, and the room that it needs.
FROM_OWN_WRIST, OWN_ROOM = np.array([(0, 0, 0), (0.025, -0.015, 0), (0.05, -0.03, 0), (0.06, -0.06, 0)]), 0.008
WIDEST_VESSEL = 0.16  # metres of radius, past which a hollow has room for a choice of place
FIRM = 0.5  # the share of a prop's feet that must bear
STANCE = 0.15 * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])  # shares of a prop's width round its middle

# A waiting hand. Vectors are (outwards, forwards, up).
IDLE_FINGERS = (-0.25, 1.0, 0.12)  # the way that the fingers point
IDLE_PALM = (-0.65, 0.0, -0.75)  # the way that the palm faces
TURN_NOISE = 0.07  # radians about each axis, as a standard deviation
PLACE_NOISE = (0.015, 0.015, 0.005)  # metres for an adult, likewise
LEAST_CURL, MOST_CURL = 0.85, 1.15  # the range of a random factor on the relaxed angles
TABLE_GAP = 0.006  # metres under the hand, at least
ROOM_WAIVED = 0.02  # metres of ELBOW_ROOM that only the prop needs, and bodies and obstacles do not

# The search for a place on another object.
SURFACE_SAMPLES, LEVEL_SPOTS = 6000, 60  # points on the object, and the most of the level ones that are tried
LEVEL_COSINE = 0.9  # between a face's normal and the vertical, above which it is level
EASIEST_AHEAD = 0.42  # metres in front of an adult, where a prop is easiest to put down
GRID_REACH, GRID_HEIGHT = 0.3, 0.3  # metres round and above that, of a grid whose nearest points are tried too
GRID_POINTS = 7  # along each side of the grid
DROP_HEIGHT = 0.08  # metres above a spot from which the prop is lowered
FOOT_HEIGHT = 0.003  # metres above the prop's lowest point within which a point is a foot
FOOT_GAP = 0.012  # metres that a foot may hang above the object and still bear
LANDING_GAP = 0.0003  # metres left under the prop
RAY_HEIGHT = 0.01  # metres above a spot from which a ceiling and a front wall are looked for
LEVEL_WAYS = np.array([(np.cos(turn), np.sin(turn), 0) for turn in np.arange(0.2, 2 * np.pi, np.pi / 4)])
ENCLOSED = 0.55  # the share of those ways in which a place inside a thing has a wall
HEADROOM = 0.02  # metres that the prop needs above it
TOUCHING_GAP = 0.002  # metres from an obstacle within which the prop touches it
EXACT_GAP = 0.003  # metres within which that distance is exact


@dataclass(frozen=True)
class LandingWeights:
    """The terms of the cost of a place on another object. A scale is the amount that costs 1."""

    unsteady: float = 8  # if none of the prop's feet bear
    reach_scale: float = 0.3  # metres from the easiest place
    off_centre_scale: float = 0.1  # metres from the middle of the object's mouth or top
    furthest_off_centre: float = 0.15  # metres past which that costs no more
    low_ceiling: float = 20  # for too little headroom
    shut_in: float = 20  # for both a ceiling and a wall on the performer's side
    touching: float = 6  # for touching an obstacle


WEIGHTS = LandingWeights()


def idle_posture(performer: Performer, side: Side) -> Posture:
    """Return a relaxed hand in front of its shoulder, in the world."""
    axes = np.array([performer.outward(side), performer.forward, UP])
    rotation = oriented(side, IDLE_FINGERS @ axes, IDLE_PALM @ axes)
    return Posture(rotation[None], (performer.position + performer.size * WAITING[:1] @ axes), RELAXED[None])


def _near_own_wrist(workspace: Workspace, side: Side) -> Array:
    """Return (N, 3) places at and near a character's own wrist, if it is over the table already, or else none."""
    performer = workspace.performer
    if f"{side}_wrist" not in (performer.landmarks or {}):
        return np.zeros((0, 3))
    wrist = performer.landmark(f"{side}_wrist")
    is_ready = wrist[2] > performer.position[2] and (wrist - performer.landmark("chest")) @ performer.forward > 0
    return wrist + performer.size * performer_vector(workspace, side, FROM_OWN_WRIST[: is_ready * len(FROM_OWN_WRIST)])


def waiting_posture(
    workspace: Workspace, body: HandBody, prop_pose: Array, rng: np.random.Generator, times: Array, others: World
) -> Posture:
    """Return a varied `idle_posture` that is clear of everything and of `others` at (T,) times."""
    side, performer = body.model.side, workspace.performer
    rng = np.random.default_rng(0) if workspace.scene.loops else rng  # a hand comes back to where it set off
    rotation = (
        Rotation.from_rotvec(rng.normal(0, TURN_NOISE, 3)).as_matrix() @ idle_posture(performer, side).rotation[0]
    )
    drop = np.inf if workspace.table_height is None else performer.position[2] - workspace.table_height
    hangs = workspace.is_seen and drop > NO_TABLE * performer.size
    places = (np.r_[HANGING[: len(HANGING) * hangs], WAITING] + rng.normal(0, PLACE_NOISE)) * performer.size
    wrists = performer.position + np.array([performer_vector(workspace, side, place) for place in places])
    own = _near_own_wrist(workspace, side)
    wrists, room = np.r_[own, wrists], np.r_[np.full(len(own), OWN_ROOM), np.full(len(wrists), ELBOW_ROOM)]
    angles = RELAXED * rng.uniform(LEAST_CURL, MOST_CURL)
    postures = Posture(np.tile(rotation, (len(wrists), 1, 1)), wrists, np.tile(angles, (len(wrists), 1)))
    centres = body.bulk.centres(linkage_of(body.model).transforms(postures))
    if workspace.table_height is not None:
        rise = (
            np.maximum(workspace.table_height + TABLE_GAP - (centres[..., 2] - body.bulk.radii).min(axis=1), 0)[:, None]
            * UP
        )
        postures, centres = replace(postures, position=wrists + rise), centres + rise[:, None]
    gaps = workspace.prop.surface.closest(transform(np.linalg.inv(prop_pose), centres).reshape(-1, 3))[0].reshape(
        len(wrists), -1
    )
    if workspace.is_seen:
        gaps = np.minimum(gaps, workspace.to_bodies(centres)[0] + ROOM_WAIVED)
    if world := workspace.obstacles(times) + others:
        moments = np.broadcast_to(centres, (len(times), *centres.shape))
        gaps = np.minimum(gaps, world.closest(moments, 3 * ELBOW_ROOM)[0].min(axis=0) + ROOM_WAIVED)
    best = int(np.minimum((gaps - body.bulk.radii).min(axis=1) - performer.hand_padding - room, 0).argmax())
    return postures[best : best + 1]


@per_workspace  # an attempt asks for it at every pose of every waypoint
def target_surface(workspace: Workspace, name: str) -> Surface:
    mesh = workspace.targets[name]
    surface = Surface(mesh.vertices, mesh.faces)
    nearest = surface.closest(workspace.performer.landmark("chest")[None])[1]
    check_reach(workspace.performer.moved(np.linalg.inv(workspace.from_user)), workspace.to_user(nearest), name)
    return surface


@per_workspace
def target_mouth(workspace: Workspace, name: str) -> Mouth:
    return mouth_of(target_surface(workspace, name), np.eye(4))


@per_workspace
def first_landing(workspace: Workspace, target: str, rest: tuple[float, ...]) -> Array | None:
    """Return the `landing_shift` of a first attempt, for the 16 numbers of a resting pose."""
    return landing_shift(workspace, target, np.reshape(rest, (4, 4)), workspace.settles, np.zeros)


def landing_shift(
    workspace: Workspace, target: str, rest: Array, time: float, noise: Callable[[int], Array]
) -> Array | None:
    """Return the (3,) shift from a resting pose to a steady place on an object, or None if it has no such place.

    `noise` gives so many random costs, by which another attempt comes to another place.
    """
    prop, performer = workspace.prop, workspace.performer
    surface, mouth = target_surface(workspace, target), target_mouth(workspace, target)
    points, faces = surface.sample(SURFACE_SAMPLES)
    level = np.abs(surface.normals[faces, 2]) > LEVEL_COSINE
    easy = performer.position + EASIEST_AHEAD * performer.size * performer.forward
    # Of an object of any size, the part that is nearest to hand.
    ring = np.linspace(-GRID_REACH, GRID_REACH, GRID_POINTS)
    near = surface.closest(easy + np.array([(x, y, GRID_HEIGHT) for x in ring for y in ring]))[1]
    spots = np.r_[[mouth.centre], points[level][:: level.sum() // LEVEL_SPOTS + 1], near]
    if target in workspace.interiors and len(inner := _enclosed(surface, points[level])):
        takes = mouth.takes(transform(rest, prop.outline)) and mouth.radius < WIDEST_VESSEL
        spots = spots if takes and mouth.depth > RAY_HEIGHT else inner[:: len(inner) // (2 * LEVEL_SPOTS) + 1]
    outline = transform(rest, np.r_[prop.outline, prop.points[::100]])
    centre, floor = transform(rest, prop.centroid[None])[0], outline[:, 2].min()
    shifts = spots - np.r_[centre[:2], floor]

    # Lower the prop onto each spot from a little above it, and see what it comes down on.
    drops = surface.ray(outline + shifts[:, None] + DROP_HEIGHT * UP, -UP) - DROP_HEIGHT
    fall = drops.min(axis=1)
    feet = outline[:, 2] < floor + FOOT_HEIGHT
    standing = (drops[:, feet] < np.where(np.isfinite(fall), fall, 0)[:, None] + FOOT_GAP).mean(axis=1)
    if mouth.takes(outline) and mouth.radius < WIDEST_VESSEL:  # it goes in, not on the rim
        inside = length((spots - mouth.centre)[:, :2]) < mouth.radius / 2
        standing = inside * np.isfinite(fall) * np.maximum(standing, FIRM)
    else:  # and there is something under it on every side of its middle
        middles = (
            np.c_[spots[:, :2], spots[:, 2] + DROP_HEIGHT] + STANCE[:, None] * np.ptp(outline[:, :2], axis=0).min()
        )
        standing *= (surface.ray(middles, -UP) < DROP_HEIGHT + np.nan_to_num(fall, posinf=0) + FOOT_GAP).all(axis=0)
    shifts[:, 2] -= np.where(np.isfinite(fall), fall, 0) - LANDING_GAP
    costs = (
        WEIGHTS.unsteady * (1 - standing)
        + length(spots - easy) / WEIGHTS.reach_scale
        + length((spots - mouth.centre)[:, :2]).clip(0, WEIGHTS.furthest_off_centre) / WEIGHTS.off_centre_scale
    )
    headroom, way_in = (surface.ray(spots + RAY_HEIGHT * UP, way) for way in (UP, -performer.forward))
    costs += WEIGHTS.low_ceiling * (headroom < np.ptp(outline[:, 2]) + HEADROOM) + WEIGHTS.shut_in * (
        np.isfinite(headroom) & np.isfinite(way_in)
    )
    gaps = workspace.obstacles(time).closest(outline[~feet] + shifts[:, None], EXACT_GAP)[0]
    costs += WEIGHTS.touching * (gaps.min(axis=1, initial=1) < TOUCHING_GAP)
    best = int((costs + noise(len(costs))).argmin())
    return shifts[best] if standing[best] >= FIRM else None


def _enclosed(surface: Surface, spots: Array) -> Array:
    """Return those of (N, 3) places on a surface that have its walls on most sides, and air above them."""
    above = spots + RAY_HEIGHT * UP
    walls = np.isfinite(surface.ray(np.repeat(above[:, None], len(LEVEL_WAYS), axis=1), LEVEL_WAYS)).mean(axis=1)
    return spots[(walls > ENCLOSED) & (surface.ray(spots + LANDING_GAP * UP, UP) > DROP_HEIGHT)]
