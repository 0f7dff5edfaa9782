"""From floating hands to a character's bones: the whole pipeline."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import distance_transform_edt

from ..arrays import Array, length, rigid
from ..errors import HandfulError
from ..hand.joints import Posture
from ..hand.skeleton import Side
from ..maths.easing import ease
from ..maths.jitter import roughness
from ..runtime.threads import single_threaded_blas
from ..scene.mesh import Mesh
from ..scene.obstacles import ABOVE_TABLE, NEARBY, Obstacles, box_around
from ..scene.world import STILL, Collider, Spheres, World
from .anatomy import Anatomy, Limb
from .bones import Poses, Skeleton, scale_of
from .faults import BodyFault, FaultFinder
from .hand import Hand, build_hand, hand_size
from .hand_skin import HandSkin
from .leads import NEAR, engagement, led, swerved
from .limbs import ArmTarget, arm_chain, arm_lengths, pose_limbs
from .mapping import ArmBones
from .physique import Physique
from .posed_body import PosedBody
from .refit import adapted, cleared
from .scenery import Scenery, Thing
from .source import FIRM_TOUCH, TOUCHING, Source, study
from .turns import runs

MOST_MISMATCH = 1.7  # between the sizes of a character's hand and the floating one
WALKS_OFF, STRETCHES = 0.25, 0.05  # metres that a wrist may move about its shoulder, and to or from it, after its take
IDLE = 1e-4  # metres a frame within which a character's own wrist keeps still
WAITS, READY = 0.1, 0.4  # metres a second under which a floating hand waits, and seconds either side of its work
RAISED = -0.05  # metres above a floating wrist from which the character's own is not hanging
NO_FLOOR = 10.0  # metres below the props, for a take in mid-air
ON_TABLE = 0.001  # metres that a hand may be under the table's height and still lie on it
FLOOR_RECEDES = 4.0  # times as fast as a hand sinks below that, beside the table
FLOOR_RISES = (0.5, 0.9)  # the shares of a lead between which the endless table comes up from a metre below
CLEARED_FROM = 0.2  # the share of its lead from which a hand is bent round obstacles
LIGHT_TOUCH = 0.5  # the weight above which a hand still has hold of its prop after a take


@dataclass(frozen=True, eq=False)
class Floating:
    """A floating hand as it is in the shot."""

    side: Side
    skeleton: Skeleton
    bones: ArmBones
    poses: Poses
    acting: Array  # (T,) the frames of its takes

    def solved_at(self, scale: float) -> tuple[Hand, Posture]:
        """Return the hand and its (T,) postures in a space whose unit is `scale` metres."""
        hand = build_hand(self.skeleton, self.bones, self.side, scale / _scale(self.poses[self.bones.hand]))
        return hand, hand.posture(_shrunk(self.poses, scale))

    @property
    def size(self) -> float:
        """How many times larger than a real hand it is."""
        return hand_size(self.skeleton, self.bones) * _scale(self.poses[self.bones.hand])

    def spheres(self) -> Spheres:
        """Return the hand as an obstacle, in metres."""
        hand, postures = self.solved_at(self.size)
        name = f'"{self.skeleton.name}"'
        return Spheres((name,), self.size * hand.centres(postures), self.size * hand.body.bulk.radii)


@dataclass(frozen=True, eq=False)
class CharacterShot:
    """One character's share of T frames, in metres."""

    first_frame: int
    fps: float
    anatomy: Anatomy
    physique: Physique
    own: Poses  # the character in its own animation
    flesh: dict[Side, HandSkin | None]
    hands: dict[Side, Floating]
    props: tuple[Mesh, ...]  # those that the takes handle, each with its motion
    tables: Array  # (T,) heights; minus infinity where there is none
    obstacles: tuple[Mesh, ...]  # with a motion, if they move
    others: World  # the hands and arms of other performers
    back_fixed: Array  # (T,) the frames in which the back may not lean
    performs: bool  # the takes were made for this character

    @property
    def remedy(self) -> str:
        """What gives another clip that suits the character."""
        return "press Another Take" if self.performs else "choose it as the Character and press Another Take"


@dataclass(frozen=True, eq=False)
class Posing:
    goals: Poses  # in the world, in metres
    progress: dict[Side, Array]  # (T,) from 0, where an arm keeps its own animation, to 1
    scale: float  # of the character's hands
    faults: list[BodyFault]
    limbs: World  # the hands and arms, in metres, as obstacles to others


@single_threaded_blas()
def transfer(shot: CharacterShot) -> Posing:
    """Return the poses in which a character does what the floating hands do."""
    anatomy, arm = shot.anatomy, shot.anatomy.limbs[next(iter(shot.hands))].bones
    scale = hand_size(anatomy.skeleton, arm) * _scale(shot.own[arm.hand])
    own, scenery = _shrunk(shot.own, scale), _scenery(shot, scale)
    body = PosedBody.of(anatomy, shot.physique, own)

    scenery = replace(scenery, head=World(tuple(filter(None, [body.head_collider()]))))
    targets = _arm_targets(shot, own, body, scenery, scale)
    limbs = pose_limbs(body, own, targets, shot.fps, shot.back_fixed)

    acting = {side: hand.acting for side, hand in shot.hands.items()}
    faults = FaultFinder(limbs, own, acting, shot.first_frame, shot.fps, scale, shot.remedy).faults()
    goals = {bone: rigid(goal[:, :3, :3], scale * goal[:, :3, 3]) for bone, goal in limbs.goals.items()}
    spheres = (limbs.spheres + World(tuple(arm.target.spheres for arm in limbs.arms))).moved(_scaling(scale))
    return Posing(goals, {target.limb.side: target.progress for target in targets}, scale, faults, spheres)


def _scale(poses: Array) -> float:
    return float(np.median(scale_of(poses)))


def _scaling(factor: float) -> Array:
    return np.diag([factor] * 3 + [1.0])


def _shrunk(poses: Poses, scale: float) -> Poses:
    """Return poses in the working space, where the character's hand has a real one's size."""
    return {bone: _scaling(1 / scale) @ pose for bone, pose in poses.items()}


def _scenery(shot: CharacterShot, scale: float) -> Scenery:
    def motion(mesh: Mesh) -> Array:
        return STILL if mesh.motion is None else _scaling(1 / scale) @ mesh.motion @ _scaling(scale)

    things = tuple(Thing.of(replace(mesh, vertices=mesh.vertices / scale), motion(mesh)) for mesh in shot.props)
    places = [thing.poses[:, :3, 3] for thing in things]
    floors = np.maximum(shot.tables / scale, np.min(places, axis=(0, 1))[2] - NO_FLOOR)
    wrists = [shot.own[shot.anatomy.limbs[side].bones.hand][:, :3, 3] / scale for side in shot.hands]
    still = Obstacles.of([mesh for mesh in shot.obstacles if mesh.motion is None], scale=scale)
    whole = still.within(*box_around(np.concatenate([*wrists, *places]), NEARBY))
    raised = whole.only(whole.face_boxes[:, 1, 2] > floors.min() + ABOVE_TABLE)
    moving = [(Obstacles.of([mesh], scale=scale), motion(mesh)) for mesh in shot.obstacles if mesh.motion is not None]
    obstacles, furniture = (
        World(tuple(Collider(*each) for each in ((faces, STILL), *moving) if each[0])) for faces in (raised, whole)
    )
    return Scenery(things, floors, obstacles, furniture, shot.others.moved(_scaling(1 / scale)))


def _arm_targets(shot: CharacterShot, own: Poses, body: PosedBody, scenery: Scenery, scale: float) -> list[ArmTarget]:
    """Return where the character's hands go. Each is solved among the latest that is known of the other."""
    sources = {side: _studied(shot, side, scenery, scale) for side in shot.hands}
    spheres = {side: source.spheres for side, source in sources.items()}

    def among_hands(side: Side, base: Scenery) -> Scenery:
        return replace(base, hands=scenery.hands + World(tuple(each for s, each in spheres.items() if s != side)))

    targets = []
    for side, source in sources.items():
        targets.append(_fitted(shot, side, source, own, body, among_hands(side, scenery), scale))
        spheres[side] = targets[-1].spheres
    for number, target in enumerate(targets):
        side, hand, free = target.limb.side, target.hand, target.progress > CLEARED_FROM
        postures = cleared(hand, sources[side], among_hands(side, target.scenery), target.postures, free, shot.fps)
        spheres[side] = replace(target.spheres, centres=hand.centres(postures))
        targets[number] = replace(target, postures=postures, spheres=spheres[side])
    return [replace(target, scenery=among_hands(target.limb.side, target.scenery)) for target in targets]


def _studied(shot: CharacterShot, side: Side, scenery: Scenery, scale: float) -> Source:
    if not 1 / MOST_MISMATCH < (ratio := scale / shot.hands[side].size) < MOST_MISMATCH:
        name = shot.anatomy.skeleton.name
        raise HandfulError(f'"{name}" has hands {ratio:.2g} times the size of the take\'s, so {shot.remedy}.')
    hand, postures = shot.hands[side].solved_at(scale)
    return study(hand.body, postures, scenery, shot.fps)


def _fitted(
    shot: CharacterShot, side: Side, source: Source, own: Poses, body: PosedBody, scenery: Scenery, scale: float
) -> ArmTarget:
    """Return one hand's motion with each grip fitted again, led into and out of the character's own pose."""
    limb, skeleton = shot.anatomy.limbs[side], shot.anatomy.skeleton
    hand = build_hand(skeleton, limb.bones, side, scale / _scale(shot.own[limb.bones.hand]), shot.flesh[side])
    progress = _progress(shot, limb, own, source)

    # The table is endless only to a hand that is over it.
    floors = scenery.floors - FLOOR_RECEDES * np.maximum(scenery.floors - source.lowest - ON_TABLE, 0)
    postures = led(hand, adapted(hand, source, replace(scenery, floors=floors), shot.fps), own, progress)
    scenery = replace(scenery, floors=floors - (1 - ease(progress, *FLOOR_RISES)), obstacles=scenery.furniture)
    postures = swerved(hand.body, postures, progress, arm_chain(body, limb, own, postures, progress), body, scenery)
    spheres = Spheres((f'the {side} hand of "{skeleton.name}"',), hand.centres(postures), hand.body.bulk.radii)
    bearing, rough = np.zeros(len(progress), bool), roughness(source.points)
    for touch in runs((source.pads.max(axis=1) > FIRM_TOUCH) | (source.gaps < TOUCHING)):
        if held := [grip.frames for grip in source.grips if touch.start <= grip.frames.start < touch.stop]:
            bearing[held[0].start : held[-1].stop] = True
    return ArmTarget(limb, hand, postures, progress, scenery, spheres, source.grips, bearing, rough, source.gaps)


def _progress(shot: CharacterShot, limb: Limb, own: Poses, source: Source) -> Array:
    """Return the hand's `engagement`. After its take, it keeps hold of a prop only until the character walks away."""
    acting, wrist = shot.hands[limb.side].acting, own[limb.bones.hand][:, :3, 3]
    way = source.postures.position - own[limb.bones.upper_arm][:, :3, 3]
    as_left = way[np.maximum.accumulate(np.where(acting, np.arange(len(way)), 0))]
    longest = np.maximum(np.add(*arm_lengths(shot.anatomy, limb, own)), length(as_left) + STRETCHES)
    in_reach = (length(way) < longest) & (length(way - as_left) < WALKS_OFF)
    in_reach &= length(way[:, :2]) > length(as_left[:, :2]) - STRETCHES  # nor does it walk into its own hand
    idle = (length(np.diff(wrist, axis=0, prepend=wrist[:1])) < IDLE) & in_reach & ~shot.back_fixed
    moving = length(np.diff(source.postures.position, axis=0, prepend=source.postures.position[:1])) > WAITS / shot.fps
    at_work = acting & (moving | (source.gaps < NEAR))
    raised = wrist[:, 2] > source.postures.position[:, 2] + RAISED
    # A hand that only waits is left to the character, unless that is in a T-pose.
    if at_work.any() and not raised[acting & ~at_work].all():
        acting, idle = acting & (distance_transform_edt(~at_work) < READY * shot.fps), idle & raised
    return engagement(acting, (source.pads.max(axis=1) > LIGHT_TOUCH) & in_reach, source.gaps, idle, shot.fps)
