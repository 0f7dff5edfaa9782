"""What is still wrong with a character's arms and back once they are solved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, length
from ..errors import HandfulError
from ..hand.skeleton import Side
from ..scene.world import Spheres, World
from .bones import Poses
from .choices import telling_frames
from .elbow import trunk_depths
from .limbs import SolvedArm, SolvedLimbs
from .physique import stations_along
from .posed_body import PosedBody
from .refit import FINE_FROM, depths, nearer_than
from .scenery import Scenery

SHORT, HOPELESS = 0.003, 0.35  # metres by which an arm falls short: the first is warned of, and the second refused
LED_FROM = 0.25  # the share of its lead up to which a hand is about where the character's own animation has it
STRAINED, STRAINED_IN_PASSING = 1.5, 2.0  # shares of its range that a wrist uses in a grip, and between two
HAND_DEPTH = 0.0035  # metres, of a hand in a prop, an obstacle or another hand
# Metres. An arm and a trunk are only balls and slices here, which are true to about a centimetre.
ARM_DEPTH, TRUNK_DEPTH = 0.012, 0.025


@dataclass(frozen=True, eq=False)
class FaultFinder:
    """Lengths are in the working space, whose unit is `scale` metres."""

    limbs: SolvedLimbs
    own: Poses
    acting: dict[Side, Array]  # (T,) the frames of each hand's takes
    first_frame: int
    fps: float
    scale: float
    remedy: str  # what gives another clip that suits the character

    @property
    def name(self) -> str:
        return self.limbs.upper.body.anatomy.skeleton.name

    def faults(self) -> list[str]:
        """Return a sentence for each. An arm that is hopelessly short raises."""
        found = []
        for arm in self.limbs.arms:
            if (arm.target.progress == 1).any():
                found += [*self._reach(arm), *self._hand(arm), *self._arm(arm)]
        return [*found, *self._lean()]

    def _worst(self, values: Array, frames: Array) -> tuple[float, int]:
        return (values.max(), self.first_frame + frames[values.argmax()]) if len(frames) else (0.0, 0)

    def _reach(self, arm: SolvedArm) -> Iterator[str]:
        side, frames = arm.chain.side, np.flatnonzero(arm.target.progress == 1)
        shortfalls = length(arm.chain.wrist - arm.poses.wrist)
        short, frame = self._worst(shortfalls[frames], frames)
        words = f'The {side} arm of "{self.name}" is {100 * short * self.scale:.1f} cm too short at frame {frame}'
        if short > SHORT and self.limbs.upper.spine.pinned[frame - self.first_frame] > 0:
            yield f"{words}, when a prop at its face keeps it from leaning: move the other prop nearer."
        elif short > HOPELESS:
            raise HandfulError(f"{words}, even leaning, so move the character to the prop, or {self.remedy}.")
        elif short > SHORT:
            yield f"{words}, even leaning: move the character nearer, or {self.remedy}."
        limits = np.full(len(shortfalls), STRAINED_IN_PASSING)
        for grip in arm.target.grips:
            limits[grip.frames] = STRAINED
        strain, frame = self._worst((arm.poses.strain[:, 0] * self.acting[side] / limits)[frames], frames)
        if strain > 1:
            words = f'The {side} wrist of "{self.name}" bends too far at frame {frame}'
            yield f"{words}: for a grip that suits it, {self.remedy}."

    def _hand(self, arm: SolvedArm) -> Iterator[str]:
        target, whose = arm.target, f'The {arm.chain.side} hand of "{self.name}"'
        body, centres, fresh = target.hand.body, target.spheres.centres, target.progress == 1
        frames = telling_frames(centres[:, :: centres.shape[1] // 8], target.progress > LED_FROM, self.fps)
        for grip in target.grips:  # nothing changes on its own prop
            fresh[grip.frames.start + 1 : grip.frames.stop] = False
        some = nearer_than(body, target.scenery, target.postures, np.flatnonzero(fresh)[::2], FINE_FROM)
        some = np.union1d(some, [grip.frames.start for grip in target.grips if fresh[grip.frames.start]]).astype(int)
        depth, frame = self._worst(depths(body, target.scenery, target.postures, some), some)
        if depth > HAND_DEPTH:
            yield f"{whose} sinks {1e3 * depth * self.scale:.1f} mm into something at frame {frame}: {self.remedy}."
        for world, limit in ((target.scenery.obstacles, HAND_DEPTH), (target.scenery.hands, ARM_DEPTH)):
            if world:
                sunk, owners = world.at(frames).overlap(centres[frames], target.spheres.radii)
                if sunk.max() > limit:
                    yield self._runs_into(whose, _label(world, owners[sunk.argmax()]), sunk, frames)
        sunk = (target.spheres.radii - self.limbs.upper.leaning(frames).distance(centres[frames])).max(axis=1)
        sunk *= target.progress[frames] == 1  # a hand that hangs by the hip is within the trunk's convex slices
        if sunk.max() > TRUNK_DEPTH:
            yield self._runs_into(whose, "its trunk", sunk, frames)

    def _arm(self, arm: SolvedArm) -> Iterator[str]:
        """An overlap that the character's own pose has as well is no fault of a lead."""
        stations, bones = arm.poses.stations[:, 0], arm.target.limb.bones
        frames = telling_frames(stations, arm.target.progress > 0, self.fps)
        own = stations_along(*(self.own[bone][frames, :3, 3] for bone in (bones.upper_arm, bones.forearm, bones.hand)))
        posed = self._arm_depths(arm, self.limbs.upper.leaning(frames), stations[frames], frames)
        before = self._arm_depths(arm, self.limbs.upper.body.at(frames), own, frames)
        for (sunk, labels, limit), (own_sunk, _, _) in zip(posed, before):
            sunk = sunk - np.maximum(own_sunk, 0) * (arm.target.progress[frames] < 1)
            if sunk.max() > limit:
                yield self._runs_into(f'The {arm.chain.side} arm of "{self.name}"', labels[sunk.argmax()], sunk, frames)

    def _arm_depths(
        self, arm: SolvedArm, body: PosedBody, stations: Array, frames: Array
    ) -> Iterator[tuple[Array, list[str], float]]:
        """Yield (F,) depths, with what the arm is in at each frame and how deep it may be."""
        yield (
            trunk_depths(arm.chain, body, stations[:, None]).max(axis=(1, 2)),
            ["its trunk"] * len(frames),
            TRUNK_DEPTH,
        )
        yield (
            *_overlaps(arm.scenery, (arm.scenery.furniture + arm.scenery.hands), frames, stations, arm.chain.radii),
            ARM_DEPTH,
        )
        if head := body.head_collider():
            yield World((head,)).overlap(stations, arm.chain.radii)[0], ["its head"] * len(frames), TRUNK_DEPTH

    def _lean(self) -> Iterator[str]:
        upper, scenery = self.limbs.upper, self.limbs.arms[0].scenery
        frames = telling_frames(upper.turns[:, None], length(upper.spine.allowed(upper.turns)) > 0.01, self.fps)
        if len(frames):
            sunk, centres, radii = upper.lean_depths(frames, upper.leaning(frames))
            row, ball = np.unravel_index(sunk.argmax(), sunk.shape)
            if sunk.max() > ARM_DEPTH:
                [label] = _overlaps(
                    scenery, scenery.furniture, frames[[row]], centres[[row]][:, [ball]], radii[[ball]]
                )[1]
                frame = self.first_frame + frames[row]
                yield f'"{self.name}" leans into {label} at frame {frame}: move the prop nearer.'

    def _runs_into(self, whose: str, label: str, sunk: Array, frames: Array) -> str:
        return f"{whose} runs into {label} at frame {self._worst(sunk, frames)[1]}: {self.remedy}."


def _overlaps(scenery: Scenery, world: World, frames: Array, centres: Array, radii: Array) -> tuple[Array, list[str]]:
    """Return the (F,) depths of (F, N, 3) spheres in the props or in a world, and what they are in."""
    alone = (replace(scenery, things=(thing,)) for thing in scenery.things)
    sunk = [(radii - each.thing_gaps(frames, centres, radii.max())).max(axis=1) for each in alone]
    labels = [[f'"{thing.name}"'] * len(frames) for thing in scenery.things]
    if world:
        depth, owners = world.at(frames).overlap(centres, radii)
        sunk, labels = [*sunk, depth], [*labels, [_label(world, owner) for owner in owners]]
    return np.max(sunk, axis=0), [labels[deepest][row] for row, deepest in enumerate(np.argmax(sunk, axis=0))]


def _label(world: World, number: int) -> str:
    """Return a mesh's name in quotes. Hands and arms come with their own words."""
    member = next(member for first, member in list(world.numbered())[::-1] if first <= number)
    return world.names[number] if isinstance(member, Spheres) else f'"{world.names[number]}"'
