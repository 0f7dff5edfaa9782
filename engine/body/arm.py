"""How hard it is for the performer's unseen arm to put a hand somewhere."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce

import numpy as np

from ..arrays import UP, Array, dot, length, unit
from ..grasp.objective import IMPOSSIBLE
from ..hand.skeleton import Side
from ..maths.easing import ease
from ..scene.mesh import Mesh
from ..scene.performer import ALONG_FOREARM, Performer
from .posture import finger_direction, posture_cost, swivelled, usual_plane, wrist_angles, wrist_strain

UPPER_ARM, FOREARM = 0.31, 0.26
EASY_SPAN = 0.93  # the share of its length that an arm reaches before the body leans
MOST_LEAN = 0.40
SHORTEST_SPAN = 0.07  # metres that a fully bent elbow leaves between shoulder and wrist, beyond the bones' difference
TABLE_RANGE = 0.1  # metres above the table at which it no longer strains an elbow at all
ELBOW_RADIUS = 0.035
SWIVELS = np.radians([-36, -18, 0, 16, 33, 52, 74])  # of the elbow, outwards from where people have it
# Where the shoulder goes, as (outwards, forwards, up), when the torso leans or turns to help an awkward wrist.
TORSO = np.array([(0.12, 0.13, 0.02), (-0.13, 0.04, 0.0), (0.0, 0.06, 0.12), (0.03, -0.1, -0.04)])
TORSO_RELIEF = 0.2  # metres; over the span from shoulder to wrist, the most strain that the torso can relieve
SPAN_PADDING = 0.01  # metres added to that span, for a wrist at the shoulder
# A character, unlike an unseen performer, shows its arm and its trunk.
CHARACTER_TORSO = 0.6  # the share of TORSO that its clavicle and back manage
AT_THE_FACE = 0.25  # metres from the mouth to a wrist, within which its back must keep still
RIBS_BELOW = (0.12, 0.3)  # metres below the shoulder, where its trunk is measured
NECK_HEIGHT = 0.1  # metres above the shoulder up to which the trunk, and then the throat, is in an arm's way
RIBS_ROOM = 0.025  # metres from the trunk to the axis of an arm that is pressed against it
RIBS_RANGE = 0.1  # metres further off at which that no longer strains the arm at all

MOST_TWIST = np.radians(42)  # of its trunk, towards a hand that reaches across it
EASY_TWIST = 0.12  # metres that this moves the shoulder for a discomfort of 1
TWISTS_ACROSS, TWISTS_AWAY = (-0.06, 0.4), (0.22, 0.45)  # metres of a wrist past the body's middle, and from its axis


@dataclass(frozen=True)
class DiscomfortCosts:
    """The terms of an arm's discomfort, beside its posture's cost. Strain is a share of a joint's range."""

    most_awkward: float = 0.6 * IMPOSSIBLE  # what a posture tends to, however unusual: only strain is impossible
    lean_scale: float = 0.25  # metres of reach past EASY_SPAN that cost 1
    strain: float = 25  # of the strain past `strain_from`, squared
    strain_from: float = 0.8  # the strain that is free
    limit_from: float = 0.92  # the strain at which IMPOSSIBLE starts to be added
    limit_width: float = 0.08  # the further strain over which all of it is


COSTS = DiscomfortCosts()


def _discomfort(awkward: Array, strain: Array) -> Array:
    return (
        COSTS.most_awkward * np.tanh(awkward / COSTS.most_awkward)
        + COSTS.strain * np.maximum(strain - COSTS.strain_from, 0) ** 2
        + IMPOSSIBLE * np.clip((strain - COSTS.limit_from) / COSTS.limit_width, 0, 1)
    )


def trunk_twist(across: Array, ahead: Array) -> Array:
    """Return the radians by which a trunk turns after a wrist, at adult metres past its middle and in front of it."""
    return MOST_TWIST * ease(across, *TWISTS_ACROSS) * ease(np.hypot(across, ahead), *TWISTS_AWAY)


@dataclass(frozen=True, eq=False)
class Arm:
    performer: Performer
    side: Side
    table_height: float | None

    @cached_property
    def shoulder(self) -> Array:
        return self.performer.landmark(f"{self.side}_shoulder")

    @cached_property
    def axes(self) -> Array:
        """(3, 3): the directions outwards, forwards and up, as rows."""
        return np.array([self.performer.outward(self.side), self.performer.forward, UP])

    @cached_property
    def radii(self) -> Array:
        """(4,) of the spheres of `forearms`."""
        return self.performer.size * np.array(self.performer.forearm_radii)

    def discomfort(self, rotation: Array, position: Array) -> Array:
        """Return the cost of (..., 3, 3) and (..., 3) wrists: 0 at ease, 1 when awkward, IMPOSSIBLE past a limit."""
        awkward, strain = self._options(rotation, position)
        discomfort = np.asarray(_discomfort(awkward, strain).min(axis=0))
        # The torso is tried only where it could help: moving the shoulder turns the forearm most when the hand is near.
        span = length(position - self.shoulder) / self.performer.size
        hard = (discomfort > COSTS.most_awkward) & (strain.min(axis=0) < 1 + TORSO_RELIEF / (span + SPAN_PADDING))
        if hard.any():
            helped = _discomfort(*self._with_torso(rotation[hard], position[hard])).min(axis=(0, 2))
            discomfort[hard] = np.minimum(discomfort[hard], np.maximum(helped, COSTS.most_awkward))
        return discomfort

    def strain(self, rotation: Array, position: Array) -> Array:
        """Return the share of its range that the hardest-pressed joint uses. Above 1, no arm can do it."""
        unaided = self._options(rotation, position)[1].min(axis=0)
        return np.minimum(unaided, self._with_torso(rotation, position)[1].min(axis=(0, -1)))

    def forearms(self, rotation: Array, position: Array) -> tuple[Array, Array]:
        """Return (..., K, 4, 3) centres of spheres along the forearm for K elbows, and the discomfort of each."""
        plane, cosine, _ = self._plane((position - self.shoulder - self._twisted(position)) / self.performer.size)
        forearm = np.moveaxis(swivelled(plane, cosine, SWIVELS)[1], (0, 1), (-1, -2))
        centres = position[..., None, None, :] - forearm[..., None, :] * self.performer.size * ALONG_FOREARM[:, None]
        return centres, np.moveaxis(_discomfort(*self._options(rotation, position)), 0, -1)

    def easiest(self, rotation: Array, position: Array) -> tuple[Array, Array]:
        """Return the (...) radians between the forearm and the hand, and the elbow's height above the shoulder in
        adult metres, at the elbow's easiest swivel.
        """
        centres, discomfort = self.forearms(rotation, position)
        best = np.take_along_axis(centres[..., 0, :], discomfort.argmin(axis=-1)[..., None, None], axis=-2)[..., 0, :]
        forearm, fingers = unit(position - best), finger_direction(self.side, rotation)
        height = (position[..., 2] - self.shoulder[2]) / self.performer.size - self.performer.arm_lengths[1] * forearm[
            ..., 2
        ]
        return np.arccos(dot(forearm, fingers).clip(-1, 1)), height

    def _twisted(self, wrist: Array) -> Array:
        """Return the (..., 3) shift of a character's shoulder as its trunk turns after (..., 3) wrists."""
        performer = self.performer
        if not performer.is_seen:
            return np.zeros(3)
        axes = np.array([-performer.outward(self.side), performer.forward])
        across, ahead = np.moveaxis((wrist - performer.position) @ axes.T / performer.size, -1, 0)
        angle, lever = trunk_twist(across, ahead), (performer.position - self.shoulder) @ axes[0]
        return lever * np.stack([1 - np.cos(angle), np.sin(angle)], axis=-1) @ axes

    def _plane(self, reach: Array) -> tuple[Array, Array, Array]:
        """Return the usual arm's (..., 3, 3) plane in the world, its forearm's cosine and its swivel's spread.

        The wrists are at (..., 3) offsets from an adult's shoulder.
        """
        upper, forearm = self.performer.arm_lengths
        span = np.clip(length(reach), abs(upper - forearm) + SHORTEST_SPAN, EASY_SPAN * (upper + forearm))
        plane, spread = usual_plane(reach @ self.axes.T / (upper + forearm))
        cosine = ((span**2 + forearm**2 - upper**2) / (2 * span * forearm)).clip(-1, 1)
        return (plane.reshape(-1, 3) @ self.axes).reshape(plane.shape), cosine, spread

    def _with_torso(self, rotation: Array, position: Array) -> tuple[Array, Array]:
        shifts = self.performer.size * TORSO @ self.axes
        if self.performer.is_seen:
            free = length(position - self.performer.landmark("mouth")) > AT_THE_FACE * self.performer.size
            shifts = CHARACTER_TORSO * shifts * free[..., None, None]
        return self._options(rotation[..., None, :, :], position[..., None, :], shifts)

    def _options(self, rotation: Array, position: Array, shift: Array | float = 0.0) -> tuple[Array, Array]:
        """Return the awkwardness and strain for each place of the elbow, along the first axis."""
        twisted = self._twisted(position)
        shift = shift + twisted
        reach = (position - self.shoulder - shift) / self.performer.size
        upper, lower = self.performer.arm_lengths
        lean = np.maximum(length(reach) - EASY_SPAN * (upper + lower), 0)
        plane, cosine, spread = self._plane(reach)
        angles, forearm = (
            wrist_angles(self.side, plane, cosine, rotation, SWIVELS),
            swivelled(plane, cosine, SWIVELS)[1],
        )
        strain = np.maximum(wrist_strain(angles), lean / MOST_LEAN)
        rise = (reach[..., 2] - lower * forearm[2]) / upper
        awkward = posture_cost(angles, np.divide.outer(SWIVELS, spread), rise)
        awkward += (lean / COSTS.lean_scale) ** 2 + (length(twisted) / (EASY_TWIST * self.performer.size)) ** 2
        if self.table_height is not None:
            height = (position[..., 2] - self.table_height) / self.performer.size
            sunk = ELBOW_RADIUS - (height - lower * forearm[2])
            strain = np.maximum(strain, 1 + sunk / TABLE_RANGE)
        trunk = next((mesh for mesh in self.performer.colliders or () if mesh.name == "trunk"), None)
        if trunk and self.performer.is_seen:
            strain = np.maximum(strain, 1 + self._in_trunk(trunk, position - shift / 2, forearm) / RIBS_RANGE)
        return awkward, strain

    def _in_trunk(self, trunk: Mesh, wrist: Array, forearm: Array) -> Array:
        """Return how deep the arm is in the trunk, for (..., 3) wrists and (3, K, ...) directions of the forearm."""
        performer = self.performer
        shoulder = (self.shoulder - performer.position) @ performer.rotation / performer.size
        middle, halves = _ribs(trunk, round(shoulder[2], 3))
        axes, spans = performer.rotation, halves + RIBS_ROOM
        wrist = (wrist - performer.position) @ axes / performer.size - np.r_[middle, shoulder[2] + NECK_HEIGHT]
        # Coordinate by coordinate, since numpy is slow along a short last axis.
        x, y, z = np.moveaxis(wrist / np.r_[spans, 1], -1, 0)
        ahead, aside, rise = performer.arm_lengths[1] * forearm
        along_x, along_y = ((ahead * axes[0, n] + aside * axes[1, n]) / spans[n] for n in range(2))
        outside = [
            np.maximum(
                (np.sqrt((x - share * along_x) ** 2 + (y - share * along_y) ** 2) - 1) * spans.min(), z - share * rise
            )
            for share in (1, 1 / 2, 1 / 8)
        ]
        return -reduce(np.minimum, outside)


@lru_cache(16)
def _ribs(trunk: Mesh, shoulder_height: float) -> tuple[Array, Array]:
    """Return the (2,) middle and the (2,) half axes of the ellipse round a trunk's ribs, seen from above."""
    below = shoulder_height - trunk.vertices[:, 2]
    level = (RIBS_BELOW[0] < below) & (below < RIBS_BELOW[1])
    points = trunk.vertices[level if level.any() else slice(None), :2]
    return (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0) / 2
