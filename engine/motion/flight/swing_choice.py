"""Fitting a style of throw to the grasp, the arm, the mark and whatever stands round about."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, length, rigid, transform, unit
from ...grasp.objective import IMPOSSIBLE
from ...hand.orientation import oriented
from ...hand.skeleton import Side
from ..builder import MotionBuilder
from .air import Air
from .marks import Mark
from .opening import Opener
from .physics import Launch, centre_of_mass
from .styles import Style
from .swing import Swing, about, follow_seconds, swing_seconds

SAMPLES, ELITE, NARROWING = 70, 7, 0.4  # of each of two rounds; those that the second is drawn round, and how closely
TURNS_WITH_AIM = 0.8  # the share of a mark's bearing by which the swing turns that way
ARM_AHEAD = 0.3  # adult metres that the mark must be past the wrist at the release
FOLLOWS_ON = 0.24  # of the way that the release's speed would cover, where the follow-through ends
MOST_SPIN, CAUGHT_SPIN = 8.0, 0.7  # radians a second, and of a prop that is to be caught
DROP_HEIGHT, LEAST_DROP = 0.24, 0.06  # adult metres over the table, and over the mark, of a dropped prop's underside
OVER_THE_TABLE = 0.04  # metres, at the bottom of a swing
ROOM = 0.02  # metres that the hand and the prop keep from everything
FEW = 14  # points of the prop by which that is judged


@dataclass(frozen=True)
class SwingCosts:
    """The terms of a pose's cost, and how freely it may differ from the style's."""

    discomfort: float = 0.3
    departure: float = 0.3  # for each standard deviation, squared
    crowding: float = 200.0  # for each metre of room that is lacking
    blockage: float = 900.0  # for each metre by which the hand is in the prop's way
    too_fast: float = 10.0  # for each m/s
    place: float = 0.045  # adult metres, as a standard deviation
    turn: float = 0.36  # radians, likewise
    swing_share: float = 0.16  # of a swing's length, likewise for its ends


COSTS = SwingCosts()


@dataclass(frozen=True, eq=False)
class SwingChooser:
    """Draws swings for the grasps that a builder's hands have."""

    builder: MotionBuilder
    style: Style
    air: Air
    fastest: float  # m/s
    height: float | None = None  # of a drop, if the prompt gives it

    @cached_property
    def openers(self) -> dict[Side, Opener]:
        builder = self.builder
        return {
            side: Opener(builder.workspace.prop, builder.bodies[side], each) for side, each in builder.grasps.items()
        }

    @cached_property
    def centre(self) -> Array:
        return centre_of_mass(self.builder.workspace.prop)

    @cached_property
    def _wrist(self) -> Array:
        """(3,) in the prop's space; for two hands, the point between theirs."""
        return np.mean([grasp.posture.position[0] for grasp in self.builder.grasps.values()], axis=0)

    @cached_property
    def _probes(self) -> tuple[Array, Array]:
        """The centres and radii of a few spheres of the hands, and then FEW points of the prop, in its space."""
        (centres, radii), outline = self.builder.load().riders, self.builder.workspace.prop.outline
        points = outline[np.linspace(0, len(outline) - 1, FEW).astype(int)]
        padding = self.builder.workspace.performer.hand_padding
        return np.r_[centres[::4], points], np.r_[radii[::4] + padding, np.zeros(FEW)]

    def _pose_costs(self, poses: Array, is_held: bool = True) -> Array:
        """Return the (B,) cost of the arms' discomfort and of the lack of room, with the prop in (B, 4, 4) poses."""
        builder, workspace = self.builder, self.builder.workspace
        costs = np.zeros(len(poses))
        for side, grasp in builder.grasps.items():
            hand = grasp.posture[0].moved(poses)
            discomfort = workspace.arm(side).discomfort(hand.rotation, hand.position)
            costs += COSTS.discomfort * (discomfort + workspace.arm_blockage(side, hand, builder.present))
            costs += np.maximum(discomfort - IMPOSSIBLE / 2, 0)
        points, radii = (each[: None if is_held else -FEW] for each in self._probes)
        points = transform(poses, points)
        gaps = np.minimum(builder.around(np.eye(4)).distance(points), workspace.to_bodies(points)[0]) - radii
        return costs + COSTS.crowding * np.maximum(ROOM - gaps.min(axis=1), 0)

    def _best(self, usual: Array, spread: Array, cost: Callable[[Array], Array]) -> Array:
        """Return about the cheapest (6,) change, of those that differ from the usual one by some (6,) spreads."""
        rng = self.builder.rng

        def ranked(draws: Array) -> Array:
            return draws[np.argsort(cost(usual + spread * draws) + COSTS.departure * (draws**2).sum(axis=1))]

        elite = ranked(rng.normal(size=(SAMPLES, 6)) * np.linspace(0, 1.6, SAMPLES)[:, None])[:ELITE]
        near = np.repeat(elite, SAMPLES // ELITE, axis=0) + NARROWING * rng.normal(size=(SAMPLES, 6))
        return usual + spread * ranked(np.r_[elite[:1], near])[0]

    def _axes(self, mark: Mark) -> tuple[Array, Array]:
        """Return the (3,) shoulder, and the (3, 3) directions outwards, along the throw and up, as rows."""
        builder, performer = self.builder, self.builder.workspace.performer
        shoulder = np.mean([performer.landmark(f"{side}_shoulder") for side in builder.grasps], axis=0)
        axes, way = builder.workspace.arm(builder.lead).axes, mark.spot - shoulder
        bearing = 0.0 if mark.relative else np.arctan2(np.cross(performer.forward, way)[2], performer.forward @ way)
        return shoulder, Rotation.from_rotvec(TURNS_WITH_AIM * bearing * UP).apply(axes)

    def usual_release(self, mark: Mark) -> Array:
        """Return the prop's (4, 4) pose at the release as the style has it."""
        builder, style, performer = self.builder, self.style, self.builder.workspace.performer
        (shoulder, axes), rotation = self._axes(mark), builder.pose[:3, :3]
        if not style.longest:
            return self._over(mark)
        if style.hand:
            hand = oriented(builder.lead, *(np.array(style.hand) @ axes))
            rotation = hand @ builder.grasps[builder.lead].posture.rotation[0].T
        wrist = np.array(style.wrist)
        if not mark.relative:  # the hand stays short of a mark that is near
            wrist[1] = np.clip((mark.spot - shoulder) @ axes[1] / performer.size - ARM_AHEAD, wrist[1] / 2, wrist[1])
        pose = rigid(rotation, shoulder + performer.size * wrist @ axes - rotation @ self._wrist)
        if (table := builder.workspace.table_height) is None:
            return pose
        dip = self._chord(mark.arc(transform(pose, self.centre[None]), self.air.gravity)[0][0])[2]
        lowest = (transform(pose, self._probes[0])[:, 2] - self._probes[1]).min() + min(dip, 0)
        return rigid(np.eye(3), max(table + OVER_THE_TABLE - lowest, 0) * UP) @ pose

    def _over(self, mark: Mark) -> Array:
        """Return the prop's pose as it is, but over a mark and high enough to fall."""
        workspace, pose = self.builder.workspace, self.builder.pose
        centre, size = transform(pose, self.centre[None])[0], workspace.performer.size
        lowest = transform(pose, workspace.prop.outline)[:, 2].min()
        table = workspace.performer.position[2] if workspace.table_height is None else workspace.table_height
        level = max(max(table, workspace.performer.position[2] - LEAST_DROP) + DROP_HEIGHT * size, lowest)
        level = max(level, mark.spot[2] + LEAST_DROP * size)
        if self.height:
            level = (table if mark.purpose == "free" else mark.spot[2]) + self.height
        return rigid(np.eye(3), np.r_[(mark.spot - centre)[:2], level - lowest]) @ pose

    def _release(self, mark: Mark, usual: Array, freedom: float) -> Array:
        """Return the prop's (4, 4) pose at the release, near a usual one."""
        is_dropped, size = not self.style.longest, self.builder.workspace.performer.size
        pivot = transform(usual, (self.centre if is_dropped else self._wrist)[None])[0]
        spread = freedom * np.repeat([COSTS.place * size, COSTS.turn], 3)
        if is_dropped:
            spread[:3] *= [mark.purpose == "free", mark.purpose == "free", 0 if self.height else 1 / 2]

        def cost(changes: Array) -> Array:
            poses = about(pivot, changes) @ usual
            velocities = mark.arc(transform(poses, self.centre[None])[:, 0], self.air.gravity)[0] * (not is_dropped)
            ways = unit(self.air.gravity[None] if is_dropped else velocities)[:, None] @ poses[:, :3, :3]
            blockage = sum(opener.blockage(ways[:, 0]) for opener in self.openers.values())
            excess = np.maximum(length(velocities) - self.fastest, 0)
            # The swing comes from below or behind, so that needs room too.
            behind = rigid(np.eye(3), self._chord(velocities) / 2) @ poses
            room = self._pose_costs(np.r_[poses, behind]).reshape(2, -1).mean(axis=0)
            return room + COSTS.blockage * blockage + COSTS.too_fast * excess

        return about(pivot, self._best(np.zeros(6), spread, cost)[None])[0] @ usual

    def _chord(self, velocities: Array) -> Array:
        """Return the (..., 3) shifts from the release back to the wind-up, for (..., 3) velocities."""
        style, size, ways = self.style, self.builder.workspace.performer.size, unit(velocities)
        metres = np.minimum(length(velocities) * style.swing_seconds / 2, style.longest * size)
        return -metres[..., None] * unit(ways + style.flatness * ways * [1, 1, 0])

    def swing(self, mark: Mark, usual: Array, freedom: float = 1.0) -> Swing:
        """Return a swing at a mark. Its release is near a (4, 4) pose, the nearer the less `freedom` it has."""
        style, size, gravity = self.style, self.builder.workspace.performer.size, self.air.gravity
        pose, axes = self._release(mark, usual, freedom), self._axes(mark)[1]
        place, wrist = transform(pose, np.array([self.centre, self._wrist]))
        if not style.longest:
            launch = Launch(pose, self.centre, np.zeros(3), np.zeros(3), gravity)
            return Swing(launch, wrist, np.zeros(6), np.zeros(6), style.follow_seconds)
        velocity, pitch = mark.arc(place[None], gravity)[0][0], np.cross(UP, axes[1])
        chord = self._chord(velocity)
        fullness = float(length(chord)) / (style.longest * size)
        spread = np.repeat([COSTS.swing_share * length(chord), COSTS.turn * fullness], 3)

        def end(shift: Array, extra: Array, turn: float, is_held: bool) -> Array:
            usual = np.r_[shift + fullness * size * extra @ axes, fullness * turn * pitch]
            return self._best(usual, spread, lambda changes: self._pose_costs(about(wrist, changes) @ pose, is_held))

        cocked = end(chord, np.array(style.cocked), -style.turns[0], True)
        onwards = FOLLOWS_ON * follow_seconds(style.follow_seconds, float(length(velocity))) * velocity
        finish = end(onwards, np.array(style.curl), style.turns[1], False)
        spin = -(cocked[3:] - finish[3:]) / (swing_seconds(cocked, velocity) + style.follow_seconds / 2)
        spin = unit(spin) * min(float(length(spin)), CAUGHT_SPIN if mark.purpose == "caught" else MOST_SPIN)
        return Swing(Launch(pose, self.centre, velocity, spin, gravity), wrist, cocked, finish, style.follow_seconds)
