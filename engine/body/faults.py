"""What is still wrong with a character's arms and body once they are solved."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Array, length
from ..errors import HandfulError
from ..hand.skeleton import Side
from ..maths.jitter import roughness
from ..scene.world import Spheres, World
from .bones import Poses
from .choices import telling_frames
from .elbow import trunk_depths
from .legs import KNEES, leg_radii, leg_spheres
from .limbs import SolvedArm, SolvedLimbs
from .physique import STATIONS, stations_along
from .posed_body import PosedBody
from .refit import joint_paths
from .regrasp import struck
from .scenery import Scenery
from .skin_depth import FINE_FROM, nearer_than, skin_depths, true_gap
from .staged import StagedBody
from .turns import runs

SHORT, HOPELESS = 0.003, 0.35  # metres by which an arm falls short: the first is warned of, and the second refused
LED_FROM = 0.25  # the share of its lead up to which a hand is about where the character's own animation has it
SMOOTH_FROM = 0.45  # the share of its lead from which a jerk is the clip's, and not the character's own
STRAINED, STRAINED_IN_PASSING = 1.5, 2.0  # shares of its range that a wrist uses in a grip, and between two
HAND_DEPTH = 0.0036  # real metres, of a hand's skin in a prop
BULK_DEPTH = 0.0025  # of its bulk spheres, which lie a little under the skin, in an obstacle or another hand
# Metres. An arm, a trunk and a head are only balls and slices here, which are true to about a centimetre.
ARM_DEPTH, TRUNK_DEPTH, HEAD_DEPTH = 0.012, 0.025, 0.008
ARMPIT_DEPTH = 0.011  # past what flesh gives, of the upper arm in the trunk; nearer the shoulder it is then far deeper
LOOSE, JERK = 0.0038, 0.002  # real metres from a hand to the prop that it holds, and from a smooth path
FASTEST = 5.5  # metres a second, of an elbow or any joint of a hand
FASTER = 1.5  # or else so many times the floating hand's own speed about then, as in a throw
CLOSER = 2.0  # times as often as an arm, that a moving hand is looked at
FEWEST_IN_A_HAND = 30  # spheres; an arm has fewer
BODY_DEPTH = 0.012  # metres, of the trunk, the head or a knee in a thing, more than in the character's own pose


@dataclass(frozen=True)
class BodyFault:
    words: str  # a sentence for the user
    side: Side | None = None  # of the hand or the arm
    frames: tuple[int, ...] = ()  # the worst of each stretch in which it shows


@dataclass(frozen=True, eq=False)
class FaultFinder:
    """Lengths are in the working space, whose unit is `scale` metres."""

    limbs: SolvedLimbs
    staged: StagedBody
    own: Poses  # the character as it is posed before its arms go to work
    acting: dict[Side, Array]  # (T,) the frames of each hand's takes
    first_frame: int
    scale: float
    remedy: str  # what gives another clip that suits the character

    @property
    def fps(self) -> float:
        return self.staged.fps

    @property
    def name(self) -> str:
        return self.limbs.upper.body.anatomy.skeleton.name

    def faults(self) -> list[BodyFault]:
        """Return the worst case of each kind of fault. An arm that is hopelessly short raises."""
        found = []
        for arm in self.limbs.arms:
            if (arm.target.progress == 1).any():
                found += [*self._reach(arm), *self._grip(arm), *self._hand(arm), *self._arm(arm)]
        return [*found, *self._body()]

    def _beyond(
        self, limit: Array | float, values: Array, frames: Array, side: Side | None, words: Callable[[int, int], str]
    ) -> Iterator[BodyFault]:
        """Yield a fault if any of the values at some frames is over a limit. `words` takes its row and its frame."""
        excess, numbers = values - limit, self.first_frame + frames
        if (excess > 0).any():
            worst = tuple(int(numbers[run][excess[run].argmax()]) for run in runs(excess > 0))
            yield BodyFault(words(int(excess.argmax()), numbers[excess.argmax()]), side, worst)

    def _runs_into(
        self, part: str, side: Side, label: Callable[[int], str], limit: float, sunk: Array, frames: Array
    ) -> Iterator[BodyFault]:
        def words(row: int, frame: int) -> str:
            return f'The {side} {part} of "{self.name}" runs into {label(row)} at frame {frame}: {self.remedy}.'

        return self._beyond(limit, sunk, frames, side, words)

    def _reach(self, arm: SolvedArm) -> Iterator[BodyFault]:
        side, frames = arm.chain.side, np.flatnonzero(arm.target.progress == 1)
        short = length(arm.chain.wrist - arm.poses.wrist)[frames]

        def too_short(row: int, frame: int) -> str:
            words = (
                f'The {side} arm of "{self.name}" is {100 * short[row] * self.scale:.1f} cm too short at frame {frame}'
            )
            if self.limbs.upper.spine.pinned[frames[row]] > 0:
                return f"{words}, when a prop at its face keeps it from leaning: move the other prop nearer."
            if not self.staged.acting.trunk:
                return f"{words}: raise Trunk under Character, or move the character nearer."
            if short[row] > HOPELESS:
                raise HandfulError(f"{words}, even leaning, so move the character to the prop, or {self.remedy}.")
            return f"{words}, even leaning: move the character nearer, or {self.remedy}."

        def bent(_: int, frame: int) -> str:
            words = f'The {side} wrist of "{self.name}" bends too far at frame {frame}'
            return f"{words}: for a grip that suits it, {self.remedy}."

        yield from self._beyond(SHORT, short, frames, side, too_short)
        limits = np.full(len(arm.target.progress), STRAINED_IN_PASSING)
        for grip in arm.target.grips:
            limits[grip.frames] = STRAINED
        yield from self._beyond(
            limits[frames], (arm.poses.strain[:, 0] * self.acting[side])[frames], frames, side, bent
        )

    def _grip(self, arm: SolvedArm) -> Iterator[BodyFault]:
        """Yield the faults of a hand on its way to, over and from the props."""
        target, side, fresh = arm.target, arm.chain.side, arm.target.progress > LED_FROM
        body, whose = target.hand.body, f'The {side} hand of "{self.name}"'
        every = np.flatnonzero(target.progress > SMOOTH_FROM)
        for grip in target.grips:  # nothing changes on its own prop
            fresh[grip.frames.start + 1 : grip.frames.stop] = False
        fresh &= ~target.touching
        near = nearer_than(body, target.scenery, target.postures, np.flatnonzero(fresh), FINE_FROM)
        near = np.union1d(near, np.flatnonzero(fresh & target.bearing)).astype(int)
        sunk = self.scale * skin_depths(body, target.scenery, target.postures, near, LOOSE / self.scale)
        if target.touches:  # which have been measured on the skin itself
            touching = np.flatnonzero(target.touching)
            depths = self.scale * np.max([each.depths[touching] for each in target.touches], axis=0)
            near, sunk = np.r_[near, touching], np.r_[sunk, depths.clip(0)]

        def sinks(row: int, frame: int) -> str:
            return f"{whose} sinks {1e3 * sunk[row]:.1f} mm into something at frame {frame}: {self.remedy}."

        def fault(verb: str) -> Callable[[int, int], str]:
            return lambda _, frame: f"{whose} {verb} at frame {frame}: {self.remedy}."

        yield from self._beyond(HAND_DEPTH, sunk, near, side, sinks)
        yield from self._beyond(LOOSE, -sunk * target.bearing[near], near, side, fault("loses its grip"))
        middles = np.array([(grip.frames.start + grip.frames.stop) // 2 for grip in target.grips], int)
        things = [target.scenery.things[grip.thing] for grip in target.grips]
        gaps = np.array([true_gap(body, thing, target.postures, frame) for thing, frame in zip(things, middles)])
        yield from self._beyond(LOOSE, self.scale * gaps, middles, side, fault("does not touch its prop"))
        paths = joint_paths(body, target.postures)
        joints, led = np.concatenate([paths, arm.poses.elbow], axis=1), np.flatnonzero(target.progress > 0)
        speeds = self.scale * self.fps * length(np.diff(joints, axis=0, prepend=joints[:1])).max(axis=1)
        limits = np.maximum(FASTEST, FASTER * self.scale * maximum_filter1d(target.speeds, round(self.fps / 6) | 1))
        yield from self._beyond(limits[led], speeds[led], led, side, fault("moves too fast"))
        rough = self.scale * (roughness(paths) - target.roughness)
        yield from self._beyond(JERK, rough[every], every, side, fault("jerks"))

    def _hand(self, arm: SolvedArm) -> Iterator[BodyFault]:
        """Yield what a hand runs into besides the props."""
        target, side, radii = arm.target, arm.chain.side, arm.target.spheres.radii
        paths = target.spheres.centres[:, :: len(radii) // 8]
        paths = np.concatenate([paths, *(path[:, None] for path in arm.scenery.paths())], axis=1)
        frames = telling_frames(CLOSER * paths, target.progress > LED_FROM, self.fps)
        centres, body, others = target.spheres.centres[frames], self.limbs.upper.leaning(frames), arm.scenery.hands
        hands = tuple(
            each for each in others.members if isinstance(each, Spheres) and len(each.radii) > FEWEST_IN_A_HAND
        )
        worlds = (
            (target.scenery.obstacles.at(frames), BULK_DEPTH / self.scale),
            (World(hands).at(frames), BULK_DEPTH / self.scale),
            (World(tuple(each for each in others.members if each not in hands)).at(frames), ARM_DEPTH),
            (World(tuple(filter(None, [body.head_collider()]))), HEAD_DEPTH),
        )
        for world, limit in (each for each in worlds if each[0]):
            sunk, owners = world.overlap(centres, radii)
            yield from self._runs_into("hand", side, partial(_label_at, world, owners), limit, sunk, frames)
        props = replace(target.scenery, obstacles=World(), hands=World(), head=World())
        for grip in target.grips if len(props.things) > 1 else ():
            some, sunk, owners = struck(target.spheres.centres[grip.frames], radii, props, grip, stride=1)
            label = partial(_label_at, props.beside(grip.thing), owners)
            yield from self._runs_into("hand", side, label, BULK_DEPTH / self.scale, sunk, some)
        sunk = (radii - body.distance(centres)).max(axis=1)
        sunk *= target.progress[frames] == 1  # a hand that hangs by the hip is within the trunk's convex slices
        yield from self._runs_into("hand", side, lambda _: "its trunk", TRUNK_DEPTH, sunk, frames)

    def _arm(self, arm: SolvedArm) -> Iterator[BodyFault]:
        """Yield what an arm runs into. An overlap that the character's own pose has as well is no fault of a lead."""
        stations, bones = arm.poses.stations[:, 0], arm.target.limb.bones
        frames = telling_frames(stations, arm.target.progress > 0, self.fps)
        own = stations_along(*(self.own[bone][frames, :3, 3] for bone in (bones.upper_arm, bones.forearm, bones.hand)))
        posed = self._arm_depths(arm, self.limbs.upper.leaning(frames), stations[frames], frames)
        before = self._arm_depths(arm, self.limbs.upper.body.at(frames), own, frames)
        for (sunk, labels, limit), (own_sunk, _, _) in zip(posed, before):
            sunk = sunk - np.maximum(own_sunk, 0) * (arm.target.progress[frames] < 1)
            yield from self._runs_into("arm", arm.chain.side, labels.__getitem__, limit, sunk, frames)

    def _arm_depths(
        self, arm: SolvedArm, body: PosedBody, stations: Array, frames: Array
    ) -> Iterator[tuple[Array, list[str], float]]:
        """Yield (F,) depths, with what the arm is in at each frame and how deep it may be."""
        yield (
            (
                trunk_depths(arm.chain, body, stations[:, None])[:, 0]
                + (TRUNK_DEPTH - ARMPIT_DEPTH) * (STATIONS[0] == STATIONS)
            ).max(axis=1),
            ["its trunk"] * len(frames),
            TRUNK_DEPTH,
        )
        yield (
            *_overlaps(arm.scenery, (arm.scenery.furniture + arm.scenery.hands), frames, stations, arm.chain.radii),
            ARM_DEPTH,
        )
        if head := body.head_collider():
            yield World((head,)).overlap(stations, arm.chain.radii)[0], ["its head"] * len(frames), TRUNK_DEPTH

    def _body(self) -> Iterator[BodyFault]:
        """Yield what the trunk, the head and the legs run into."""
        staged, scenery, upper = self.staged, self.limbs.arms[0].scenery, self.limbs.upper
        paths = np.stack([upper.body.head[:, :3, 3], upper.body.waist[:, :3, 3], upper.turns], axis=1)
        frames = telling_frames(paths, np.ones(len(paths), bool), self.fps)
        legs = staged.body.anatomy.chains.legs.values() if staged.legs else ()

        def spheres(body: PosedBody, poses: Poses) -> tuple[Array, Array]:
            centres, radii, _ = body.probes()
            centres = np.concatenate([centres, *(leg_spheres(leg, poses, KNEES)[frames] for leg in legs)], axis=1)
            return centres, np.concatenate([radii, *(leg_radii(body, KNEES) for _ in legs)])

        def sunk_in(centres: Array, radii: Array) -> Array:
            gaps = scenery.furniture.at(frames).closest(centres, radii.max())[0]
            return np.maximum(radii - np.minimum(gaps, scenery.thing_gaps(frames, centres, radii.max())), 0)

        centres, radii = spheres(upper.leaning(frames), self.own)
        if (sunk := sunk_in(centres, radii)).max() > BODY_DEPTH:
            sunk -= sunk_in(*spheres(staged.body.at(frames), staged.own))

        def words(row: int, frame: int) -> str:
            ball = [sunk[row].argmax()]
            [label] = _overlaps(scenery, scenery.furniture, frames[[row]], centres[[row]][:, ball], radii[ball])[1]
            return f'"{self.name}" runs into {label} at frame {frame}: give it more room, or move the prop nearer.'

        yield from self._beyond(BODY_DEPTH, sunk.max(axis=1), frames, None, words)


def _overlaps(scenery: Scenery, world: World, frames: Array, centres: Array, radii: Array) -> tuple[Array, list[str]]:
    """Return the (F,) depths of (F, N, 3) spheres in the props or in a world, and what they are in."""
    alone = (replace(scenery, things=(thing,)) for thing in scenery.things)
    sunk = [(radii - each.thing_gaps(frames, centres, radii.max())).max(axis=1) for each in alone]
    labels = [[f'"{thing.name}"'] * len(frames) for thing in scenery.things]
    if world:
        depth, owners = world.at(frames).overlap(centres, radii)
        sunk, labels = [*sunk, depth], [*labels, [_label(world, owner) for owner in owners]]
    return np.max(sunk, axis=0), [labels[deepest][row] for row, deepest in enumerate(np.argmax(sunk, axis=0))]


def _label_at(world: World, owners: Array, row: int) -> str:
    return _label(world, owners[row])


def _label(world: World, number: int) -> str:
    """Return a mesh's name in quotes. Hands and arms come with their own words."""
    member = next(member for first, member in list(world.numbered())[::-1] if first <= number)
    return world.names[number] if isinstance(member, Spheres) or member.solid else f'"{world.names[number]}"'
