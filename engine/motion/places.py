"""Places in the shot: where a hand waits, and where on another object the prop goes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, frame, length, transform
from ..hand.joints import RELAXED, Posture, linkage_of
from ..hand.probes import HandBody
from ..hand.skeleton import Side
from ..plan.staging import check_reach
from ..plan.workspace import Workspace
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
ELBOW_ROOM = 0.035
WIDEST_VESSEL = 0.16  # metres of radius, past which a hollow has room for a choice of place
FIRM = 0.5  # the share of a prop's feet that must bear
STANCE = 0.15 * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])  # shares of a prop's width round its middle


def oriented(side: Side, fingers: Array, palm: Array) -> Array:
    """Return the wrist's rotation that points the fingers and faces the palm these ways."""
    return frame(fingers if side == "left" else -fingers, -palm)


def idle_posture(performer: Performer, side: Side) -> Posture:
    """Return a relaxed hand in front of its shoulder, in the world."""
    axes = np.array([performer.outward(side), performer.forward, UP])
    rotation = oriented(side, (-0.25, 1.0, 0.12) @ axes, (-0.65, 0.0, -0.75) @ axes)
    return Posture(rotation[None], (performer.position + performer.size * WAITING[:1] @ axes), RELAXED[None])


def waiting_posture(
    workspace: Workspace, body: HandBody, prop_pose: Array, rng: np.random.Generator, times: Array, others: World
) -> Posture:
    """Return a varied `idle_posture` that is clear of everything and of `others` at (T,) times."""
    side, performer = body.model.side, workspace.performer
    rotation = Rotation.from_rotvec(rng.normal(0, 0.07, 3)).as_matrix() @ idle_posture(performer, side).rotation[0]
    places = (WAITING + rng.normal(0, (0.015, 0.015, 0.005))) * performer.size
    wrists = performer.position + np.array([performer_vector(workspace, side, place) for place in places])
    angles = RELAXED * rng.uniform(0.85, 1.15)
    postures = Posture(np.tile(rotation, (len(wrists), 1, 1)), wrists, np.tile(angles, (len(wrists), 1)))
    centres = body.bulk.centres(linkage_of(body.model).transforms(postures))
    if workspace.table_height is not None:
        rise = (
            np.maximum(workspace.table_height + 0.006 - (centres[..., 2] - body.bulk.radii).min(axis=1), 0)[:, None]
            * UP
        )
        postures, centres = replace(postures, position=wrists + rise), centres + rise[:, None]
    gaps = workspace.prop.surface.closest(transform(np.linalg.inv(prop_pose), centres).reshape(-1, 3))[0].reshape(
        len(wrists), -1
    )
    if workspace.is_seen:
        gaps = np.minimum(gaps, workspace.to_bodies(centres)[0] + 0.02)
    if world := workspace.obstacles(times) + others:
        moments = np.broadcast_to(centres, (len(times), *centres.shape))
        gaps = np.minimum(gaps, world.closest(moments, 3 * ELBOW_ROOM)[0].min(axis=0) + 0.02)
    best = int(np.minimum((gaps - body.bulk.radii).min(axis=1) - performer.hand_padding, ELBOW_ROOM).argmax())
    return postures[best : best + 1]


@lru_cache(2)  # an attempt asks for it at every pose of every waypoint
def target_surface(workspace: Workspace, name: str) -> Surface:
    mesh = workspace.targets[name]
    surface = Surface(mesh.vertices, mesh.faces)
    nearest = surface.closest(workspace.performer.landmark("chest")[None])[1]
    check_reach(workspace.performer.moved(np.linalg.inv(workspace.from_user)), workspace.to_user(nearest), name)
    return surface


@lru_cache(2)
def target_mouth(workspace: Workspace, name: str) -> Mouth:
    return mouth_of(target_surface(workspace, name), np.eye(4))


@lru_cache(2)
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
    points, faces = surface.sample(6000)
    level = np.abs(surface.normals[faces, 2]) > 0.9
    easy = performer.position + 0.42 * performer.size * performer.forward
    # Of an object of any size, the part that is nearest to hand.
    ring = np.linspace(-0.3, 0.3, 7)
    near = surface.closest(easy + np.array([(x, y, 0.3) for x in ring for y in ring]))[1]
    spots = np.r_[[mouth.centre], points[level][:: level.sum() // 60 + 1], near]
    outline = transform(rest, np.r_[prop.outline, prop.points[::100]])
    centre, floor = transform(rest, prop.centroid[None])[0], outline[:, 2].min()
    shifts = spots - np.r_[centre[:2], floor]

    # Lower the prop onto each spot from a little above it, and see what it comes down on.
    drops = surface.ray(outline + shifts[:, None] + 0.08 * UP, -UP) - 0.08
    fall = drops.min(axis=1)
    feet = outline[:, 2] < floor + 0.003
    standing = (drops[:, feet] < np.where(np.isfinite(fall), fall, 0)[:, None] + 0.012).mean(axis=1)
    if mouth.takes(outline) and mouth.radius < WIDEST_VESSEL:  # it goes in, not on the rim
        inside = length((spots - mouth.centre)[:, :2]) < mouth.radius / 2
        standing = inside * np.isfinite(fall) * np.maximum(standing, FIRM)
    else:  # and there is something under it on every side of its middle
        middles = np.c_[spots[:, :2], spots[:, 2] + 0.08] + STANCE[:, None] * np.ptp(outline[:, :2], axis=0).min()
        standing *= (surface.ray(middles, -UP) < 0.08 + np.nan_to_num(fall, posinf=0) + 0.012).all(axis=0)
    shifts[:, 2] -= np.where(np.isfinite(fall), fall, 0) - 0.0003
    costs = 8 * (1 - standing) + length(spots - easy) / 0.3 + length((spots - mouth.centre)[:, :2]).clip(0, 0.15) / 0.1
    headroom, way_in = (surface.ray(spots + 0.01 * UP, way) for way in (UP, -performer.forward))
    costs += 20 * (headroom < np.ptp(outline[:, 2]) + 0.02) + 20 * (
        np.isfinite(headroom) & np.isfinite(way_in)
    )  # shut in
    gaps = workspace.obstacles(time).closest(outline[~feet] + shifts[:, None], 0.003)[0]
    costs += 6 * (gaps.min(axis=1, initial=1) < 0.002)
    best = int((costs + noise(len(costs))).argmin())
    return shifts[best] if standing[best] >= FIRM else None
