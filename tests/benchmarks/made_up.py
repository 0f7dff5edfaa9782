"""Motions made from a few key poses, with no help from the engine: a rod, and hands that are a point for each bone."""

from dataclasses import dataclass, field

import numpy as np
from judges.motion import Hand, Motion
from scipy.spatial.transform import Rotation

from handful.engine.arrays import rigid, transform
from handful.engine.hand.model import bundled_hand
from handful.engine.hand.skeleton import BONES
from handful.engine.scene.performer import Performer

FPS = 30
PERFORMER = Performer(np.zeros(3))  # facing -Y
MOUTH, EYES, EAR, CHEST, HEAD = map(PERFORMER.landmark, ("mouth", "eyes", "right_ear", "chest", "head"))
X, Y, Z = np.eye(3)
RADIUS, BASE = 0.015, -0.44 * Y
TIP = BASE + 0.2 * Z
PLAIN = {"tip": TIP, "forward": -Y, "up": Z}
TOOL = PLAIN | {"handle": {"from": BASE + 0.01 * Z, "to": BASE + 0.12 * Z, "radius": 0.02}}
VESSEL = PLAIN | {"opening": {"centre": TIP, "radius": RADIUS}}
_turns, _heights = (grid.ravel() for grid in np.meshgrid(np.linspace(0, 6.2, 47), np.linspace(0, 0.2, 101)))
SURFACE = BASE + np.c_[RADIUS * np.cos(_turns), 0.8 * RADIUS * np.sin(_turns), _heights]


@dataclass
class Grip:
    """A hand that rides on the rod, thumb up, and touches it at one height from `start` to `end` seconds."""

    side: str = "right"
    height: float = 0.05
    fingertips: bool = False
    start: float = 0.4
    end: float = np.inf
    turn: tuple = (0, 0, 0)  # of the bones, as degrees about an axis
    shift: tuple = (0, 0, 0)  # of the bones
    presses: dict = field(default_factory=dict)  # a finger, and the times at which its tip goes 8 mm and back
    twist: float = 0.0  # degrees a second at which the skin goes round the rod


def key(seconds, at=TIP, turn=(0, 0, 0), ease=None):
    """After so long the rod's tip is at a point, and the rod has turned by degrees about an axis."""
    return seconds, np.r_[at, turn], ease or (lambda share: share**2 * (3 - 2 * share))


def motion(keys, grips=None, label=PLAIN):
    """It stands for half a second, and then goes through the keys."""
    track = [np.r_[TIP, 0, 0, 0]] * (FPS // 2)
    for seconds, goal, ease in keys:
        shares = ease(np.linspace(0, 1, round(seconds * FPS) + 1)[1:, None])
        track += list(track[-1] + shares * (goal - track[-1]))
    track = np.array(track)
    rotations = Rotation.from_rotvec(track[:, 3:], degrees=True).as_matrix()
    poses = rigid(rotations, track[:, :3] - rotations @ TIP)
    return Motion(FPS, SURFACE, poses, tuple(_hand(grip, poses) for grip in grips or [Grip()]), PERFORMER, label)


def _hand(grip, poses):
    times, model, numbers = np.arange(len(poses)) / FPS, bundled_hand(grip.side), np.arange(16)
    off = 0.1 * ((times < grip.start) | (times > grip.end))[:, None]
    radii = RADIUS + off + 0.03 * (grip.fingertips & ((numbers % 3 > 0) | (numbers == 0)))
    turns = np.pi * (numbers > 12) + np.radians(grip.twist) * times[:, None]
    middle = BASE + grip.height * Z
    skin = middle + np.stack([radii * np.cos(turns), 0.8 * radii * np.sin(turns), 0 * radii], axis=-1)
    flat = np.stack([model.joints, model.tails], axis=1) - model.joints[4] + 0.03 * Y
    bones = flat @ Rotation.from_rotvec(grip.turn, degrees=True).as_matrix().T + middle + grip.shift
    bones = np.tile(bones, (len(times), 1, 1, 1))
    for finger, moments in grip.presses.items():
        for moment in moments:
            bones[:, BONES.index(f"{finger}3"), 1, 1] += 0.008 * np.exp(-(((times - moment) / 0.06) ** 2))
    bones = transform(poses, bones.reshape(len(times), 32, 3)).reshape(bones.shape)
    return Hand(grip.side, transform(poses, skin), numbers, bones)
