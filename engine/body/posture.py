"""The posture prior: how people hold an elbow and a wrist, and the cost of holding them otherwise.

Directions and places are along the trunk's (outwards, forwards, up), so that one prior serves both arms.
"""

from __future__ import annotations

import json
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from ..arrays import UP, Array, unit
from ..hand.skeleton import Side

FILE = Path(__file__).parents[2] / "assets" / "posture.json"
HELD_OUT = unit([0.5, 1.0, 0.0])  # the direction of the arm whose elbow hangs straight down at a swivel of zero
# Radians that a wrist can flex and deviate towards the thumb, and that a forearm can pronate from thumb up.
LOWEST, HIGHEST = np.radians([-72, -42, -90]), np.radians([72, 26, 95])


@dataclass(frozen=True, eq=False)
class PosturePrior:
    """Normal distributions of an arm's free angles, in radians. `engine/training/posture.py` fits them.

    A reach is the wrist's place about the shoulder, in arm lengths. The swivel is the elbow's turn outwards about it.
    """

    swivel: Array  # (4,) the mean, as a constant and the factors on a reach
    log_spread: Array  # (4,) likewise, the logarithm of the swivel's standard deviation
    reaches: Array  # (2, 3) the box of the recorded reaches, beyond which both keep their values
    wrist: Array  # (3,) the mean flexion, radial deviation and pronation
    wrist_spread: Array  # (3,) their standard deviations

    def swivel_at(self, reach: Array) -> tuple[Array, Array]:
        """Return the (...) mean and standard deviation of the swivel at (..., 3) reaches."""
        reach = reach.clip(*self.reaches)
        return self.swivel[0] + reach @ self.swivel[1:], np.exp(self.log_spread[0] + reach @ self.log_spread[1:])

    def save(self, path: Path) -> None:
        rows = (f' "{field.name}": {getattr(self, field.name).round(4).tolist()}' for field in fields(self))
        path.write_text("{\n" + ",\n".join(rows) + "\n}\n", "utf-8")


@dataclass(frozen=True)
class PostureCosts:
    """A cost of 1 is a flaw that a viewer would notice."""

    variance: float = 0.1  # of one angle that is a standard deviation from its mean; three of them would be noticed
    swivel_tail: float = 3.0  # standard deviations past which a swivel's cost grows linearly, as some tasks force one
    # Skin shows a bent wrist as a kink, at angles that people do use. This is the whole bend, in any direction.
    kink_from: float = np.radians(22)
    kink_scale: float = np.radians(16)  # of further bend, which costs 1
    # The recordings say where an elbow goes for a given wrist, but not that a lower wrist would have been easier.
    raised: float = 2.0  # of a level upper arm
    raised_from: float = 0.6  # the share of its length by which an elbow must be below the shoulder to cost nothing


COSTS = PostureCosts()


@cache
def posture_prior() -> PosturePrior:
    return PosturePrior(**{name: np.array(values) for name, values in json.loads(FILE.read_text("utf-8")).items()})


def hanging(along: Array) -> tuple[Array, Array]:
    """Return the (..., 3) directions of an elbow's bulge at swivels of zero and of a quarter turn.

    `along` is the unit direction from the shoulder to the wrist. The bulge is carried there by the least turn from
    HELD_OUT, so it flips only behind the back.
    """
    down = (along + HELD_OUT) * (along[..., 2] / np.maximum(1 + along @ HELD_OUT, 1e-9))[..., None] - UP
    return down, np.cross(down, along)


def usual_plane(reach: Array) -> tuple[Array, Array]:
    """Return the (..., 3, 3) axes of the usual arm at (..., 3) reaches, and the (...) spread of its swivel.

    The rows are the direction to the wrist, that of the elbow's bulge, and the way in which it swivels outwards.
    """
    along, (swivel, spread) = unit(reach), posture_prior().swivel_at(reach)
    (down, out), cosine, sine = hanging(along), np.cos(swivel)[..., None], np.sin(swivel)[..., None]
    return np.stack([along, cosine * down + sine * out, cosine * out - sine * down], axis=-2), spread


def swivelled(plane: Array, cosine: Array, swivels: Array) -> tuple[Array, Array]:
    """Return the (3, K, ...) directions of the elbow's bulge and of the forearm, at (K,) swivels from a plane.

    The forearm makes an angle of (...) `cosine` with the line from the shoulder to the wrist. The coordinates come
    first, since numpy is slow along a short last axis.
    """
    axes, turn = np.moveaxis(plane, (-1, -2), (0, 1)).copy(), np.c_[np.cos(swivels), np.sin(swivels)]
    bulge = (turn @ axes[:, 1:].reshape(3, 2, -1)).reshape(3, len(turn), *axes.shape[2:])
    forearm = -np.sqrt(1 - cosine**2) * bulge
    forearm += cosine * axes[:, :1]
    return bulge, forearm


def finger_direction(side: Side, rotation: Array) -> Array:
    """Return the (..., 3) directions from the wrist to the knuckles of (..., 3, 3) hands."""
    return rotation[..., 0] * (-1 if side == "right" else 1)


def wrist_angles(side: Side, plane: Array, cosine: Array, rotation: Array, swivels: Array) -> tuple[Array, ...]:
    """Return the (K, ...) flexion, radial deviation and pronation of (..., 3, 3) hands, as `swivelled` poses arms."""
    local = plane @ rotation  # in the wrist's frame, whose last axis is the thumb's
    bulge, (x, y, z) = swivelled(local, cosine, swivels)
    thumb_up = -np.sqrt(1 - cosine**2) * local[..., 0, 2] - cosine * bulge[2]
    palm_in = np.multiply.outer(np.sin(swivels), local[..., 1, 2])
    palm_in -= np.multiply.outer(np.cos(swivels), local[..., 2, 2])
    return np.arctan2(y, -x if side == "right" else x), -np.arcsin(z.clip(-1, 1)), np.arctan2(palm_in, thumb_up)


def wrist_strain(angles: tuple[Array, ...]) -> Array:
    """Return the largest share of its range, from its usual value, that any of a wrist's three angles uses."""
    flexion, deviation, pronation = (
        np.maximum((angle - usual) / (highest - usual), (angle - usual) / (lowest - usual))
        for angle, usual, lowest, highest in zip(angles, posture_prior().wrist, LOWEST, HIGHEST, strict=True)
    )
    return np.maximum(np.maximum(flexion, deviation), pronation)


def posture_cost(angles: tuple[Array, ...], swivel: Array, rise: Array) -> Array:
    """Return the cost of arms, which is 0 for the usual posture with a low elbow.

    `angles` are the wrist's, `swivel` is in standard deviations from the usual one, and `rise` is the elbow's height
    above the shoulder as a share of the upper arm.
    """
    prior, off = posture_prior(), np.abs(swivel)
    unlikely = sum(((each - mean) / spread) ** 2 for each, mean, spread in zip(angles, prior.wrist, prior.wrist_spread))
    unlikely += off**2 - np.maximum(off - COSTS.swivel_tail, 0) ** 2
    kink = np.maximum(np.sqrt(angles[0] ** 2 + angles[1] ** 2) - COSTS.kink_from, 0) / COSTS.kink_scale
    return COSTS.variance * unlikely + kink**2 + COSTS.raised * np.maximum(1 + rise / COSTS.raised_from, 0) ** 2
