"""Shots made from a few key poses, with no help from the engine: simple props, and hands that are small blocks."""

from dataclasses import dataclass, field

import numpy as np
import trimesh
from judges.shots.contacts import Contacts
from judges.shots.footage import Body, Footage, Limb, Rigid, Skin
from scipy.spatial.transform import Rotation

from handful.engine.arrays import rigid, transform

FPS, FRAMES = 30, 150
TIMES = np.arange(FRAMES) / FPS
RADIUS, HEIGHT, WALL = 0.04, 0.1, 0.002
MOUTH = np.array([0, 0.4, 0.5])  # Anna stands at +Y of a table whose top is at zero
HOMES = {"Cup": (0, 0, 0), "Glass": (0.3, 0, 0), "Stick": (-0.3, 0, 0), "Book": (0, -0.3, 0)}
_INNER = RADIUS - WALL
_PROFILE = [(0, 0), (RADIUS, 0), (RADIUS, HEIGHT), (_INNER, HEIGHT), (_INNER, WALL), (0, WALL)]
VESSEL = trimesh.creation.revolve(_PROFILE, sections=16)


def block(low, high):
    return trimesh.creation.box(bounds=np.array([low, high], float))


SHAPES = {
    "Cup": VESSEL,
    "Glass": VESSEL,
    "Stick": block((-0.004, -0.004, 0), (0.004, 0.004, 0.2)),
    "Book": block((-0.06, -0.06, 0), (0.06, 0.06, 0.02)),
}


def track(*keys):
    """(T, 4, 4) eased from nothing through keys of seconds, a shift and, if any, a turn as degrees about an axis."""
    times, values = [0.0], [np.zeros(6)]
    for seconds, shift, *turn in keys:
        times, values = [*times, seconds], [*values, np.r_[shift, turn[0] if turn else (0, 0, 0)]]
    place = np.interp(TIMES, times, range(len(times)))
    place = place // 1 + (place % 1) ** 2 * (3 - 2 * (place % 1))
    eased = np.transpose([np.interp(place, range(len(times)), column) for column in np.transpose(values)])
    return rigid(Rotation.from_rotvec(eased[:, 3:], degrees=True).as_matrix(), eased[:, :3])


def moves(*keys):
    """A track that waits a second for the hand."""
    return track((1, (0, 0, 0)), *keys)


@dataclass
class Grip:
    """A block that rides on a prop, against its +X side or else the other, from `start` to `end` seconds."""

    prop: str = "Cup"
    performer: str = "Anna"
    side: str = "right"
    start: float = 0.9
    end: float = 9.0
    gap: float = 0.001
    sign: int = 1
    extra: np.ndarray = field(default_factory=track)  # its motion over the prop
    arm: tuple | None = None  # the corners of an arm that keeps still


def _skin(name, mesh, poses):
    return Skin(name, transform(poses, np.array(mesh.vertices)), np.array(mesh.faces, np.int64))


def _limb(grip, poses):
    top, near = SHAPES[grip.prop].bounds[1], SHAPES[grip.prop].bounds[1, 0] + grip.gap
    sides = sorted([grip.sign * near, grip.sign * (near + 0.016)])
    hand = block((sides[0], -0.008, top[2] - 0.04), (sides[1], 0.008, top[2] - 0.02))
    off, on = (0.15 * grip.sign, 0, 0), (0, 0, 0)
    reach = track((0.001, off), (grip.start - 0.6, off), (grip.start, on), (grip.end, on), (grip.end + 0.6, off))
    reach[0], name = reach[1], f"{grip.performer}'s {grip.side} hand"
    skin = _skin(name, hand, poses[grip.prop] @ reach @ grip.extra)
    arm = grip.arm and _skin("arm", block(*grip.arm), track())
    return Limb(grip.performer, grip.side, skin, skin.vertices[:, :1], arm)


def shot(*grips, **tracks):
    """The contacts of a shot in which the named props follow tracks, each about the middle of its base."""
    poses, props = {name: rigid(np.eye(3), home) @ tracks.get(name, track()) for name, home in HOMES.items()}, {}
    for name, mesh in SHAPES.items():
        rim = np.add(HOMES[name], (0, 0, HEIGHT))
        label = {"tip": rim, "opening": {"centre": rim, "radius": RADIUS}} if mesh is VESSEL else {}
        motion = poses[name] @ np.linalg.inv(poses[name][0])
        props[name] = Rigid(name, mesh.vertices + HOMES[name], np.array(mesh.faces), motion, label)
    top = block((-0.6, -0.5, -0.04), (0.6, 0.3, 0))
    head = _skin("head", block((-0.08, 0.4, 0.45), (0.08, 0.6, 0.7)), track())
    trunk = _skin("trunk", block((-0.2, 0.4, -0.2), (0.2, 0.6, 0.35)), track())
    landmarks = dict.fromkeys(("mouth", "eyes", "right_ear", "left_ear"), np.tile(MOUTH, (FRAMES, 1, 1)))
    table, anna = Rigid("Table", top.vertices, top.faces, track()), Body("Anna", 0.0, head, trunk, landmarks)
    return Contacts(Footage(FPS, table, props, {"Anna": anna}, tuple(_limb(grip, poses) for grip in grips)))
