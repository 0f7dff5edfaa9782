"""From floating hands to a character's bones: the whole pipeline."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import distance_transform_edt

from ..arrays import Array, length, rigid, transform
from ..errors import HandfulError
from ..hand.joints import Posture
from ..hand.skeleton import Side
from ..maths.easing import ease
from ..maths.jitter import roughness
from ..runtime.threads import single_threaded_blas
from ..scene.acting import Acting
from ..scene.blocking import RISE, Blocking
from ..scene.mesh import Mesh
from ..scene.obstacles import ABOVE_TABLE, NEARBY, Obstacles, box_around
from ..scene.world import STILL, Collider, Spheres, World
from .anatomy import Anatomy, Limb
from .bones import Poses, Skeleton, scale_of, unscaled
from .carriage import Carriage, Staging, Wrist
from .faults import FEWEST_IN_A_HAND, BodyFault, FaultFinder
from .free_arm import FreeArm
from .gaze import Handling, Partner, attention
from .hand import Hand, build_hand, hand_size
from .hand_skin import HandSkin
from .leads import NEAR, PAUSE, engagement, led, swerved
from .legs import KNEES, leg_radii, leg_spheres
from .limbs import ArmTarget, arm_chain, arm_lengths, pose_limbs
from .mapping import ArmBones
from .physique import Physique
from .posed_body import PosedBody
from .refit import adapted, cleared
from .scenery import Scenery, Thing
from .source import FIRM_TOUCH, TOUCHING, HeldGrasp, Source, study
from .standing import free_legs, hangs_freely
from .trunk import away_from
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
WAKES, SETTLES = 0.3, 0.45  # seconds in which the body joins a take, and in which it leaves it afterwards
AT_THE_FACE = 0.05  # adult metres from a prop to the mouth, the eyes or an ear, within which the head is as planned
BORNE = 0.04  # metres from where it rests, from which a hand bears all of a prop's weight
LEAST_AMOUNT = 0.01  # of acting, which frees a part without moving it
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
    faces: tuple[Array, ...]  # (3,) the eyes of each of those
    acting: Acting
    blocking: Blocking  # with times from the scene's frame 0
    back_fixed: Array  # (T,) the frames in which only the arms may move
    spared: Collection[Side]  # arms that another transfer poses
    performs: bool  # the takes were made for this character

    @property
    def remedy(self) -> str:
        """What gives another clip that suits the character."""
        return "press Another Take" if self.performs else "choose it as the Character and press Another Take"


@dataclass(frozen=True, eq=False)
class Posing:
    goals: Poses  # in the world, in metres
    progress: dict[Side, Array]  # (T,) from 0, where a hand is the character's own, to 1, where it is the clip's
    active: Array  # (T,) from 0, where the body has its own animation but for its blocking, to 1
    displaced: Array  # (T,) whether the blocking has it elsewhere
    hanging: Collection[Side]  # arms that act with the body while they have nothing to do
    scale: float  # of the character's hands
    faults: list[BodyFault]
    limbs: World  # the hands and arms, in metres, as obstacles to others


@single_threaded_blas()
def transfer(shot: CharacterShot) -> Posing:
    """Return the poses in which a character does what the floating hands do."""
    anatomy, arm = shot.anatomy, shot.anatomy.limbs[next(iter(shot.hands))].bones
    scale = hand_size(anatomy.skeleton, arm) * _scale(shot.own[arm.hand])
    own, scenery = _shrunk(shot.own, scale), _scenery(shot, scale)
    staging = _staging(shot, own)
    scenery = replace(scenery, head=World(tuple(filter(None, [staging.planned.head_collider()]))))
    hands = _hands(shot, staging, scenery, scale)

    active = _active(shot, hands)
    posed, hanging = _posed(shot, staging, hands, scenery, active, scale)
    body = PosedBody.of(anatomy, shot.physique, posed)
    scenery = replace(scenery, head=World(tuple(filter(None, [body.head_collider()]))))
    targets = _arm_targets(shot, hands, posed, body, replace(scenery, hands=scenery.hands + _legs(staging, posed)))
    limbs = pose_limbs(body, posed, targets, shot.fps, shot.back_fixed | (not shot.acting.trunk))

    acting = {side: hand.acting for side, hand in shot.hands.items()}
    faults = FaultFinder(limbs, staging, posed, acting, shot.first_frame, scale, shot.remedy).faults()
    goals = _body_goals(anatomy, posed, limbs.upper.leaning(np.arange(len(active))).lean) | limbs.goals
    spheres = (limbs.spheres + World(tuple(arm.target.spheres for arm in limbs.arms))).moved(_scaling(scale))
    return Posing(
        {bone: rigid(goal[:, :3, :3], scale * goal[:, :3, 3]) for bone, goal in goals.items()},
        {side: hand.progress for side, hand in hands.items()},
        active,
        np.abs(np.c_[staging.stances, staging.nods]).max(axis=1) > IDLE,
        hanging,
        scale,
        faults,
        spheres,
    )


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


@dataclass(frozen=True, eq=False)
class _FittedHand:
    """A character's hand as it does what a floating one does, before any of it is led from the character's own pose."""

    hand: Hand
    source: Source
    postures: Posture
    progress: Array  # (T,) as `engagement` gives it
    floors: Array  # (T,) the table's height, which is endless only to a hand that is over it

    @property
    def holds(self) -> list[HeldGrasp]:
        """Each time that it has a prop, from the first grip of a touch to the end of the last."""
        source, found = self.source, []
        for touch in runs((source.pads.max(axis=1) > FIRM_TOUCH) | (source.gaps < TOUCHING)):
            if held := [grip for grip in source.grips if touch.start <= grip.frames.start < touch.stop]:
                found.append(replace(held[0], frames=slice(held[0].frames.start, held[-1].frames.stop)))
        return found


def _staging(shot: CharacterShot, own: Poses) -> Staging:
    anatomy, seconds = shot.anatomy, (shot.first_frame + np.arange(len(shot.back_fixed))) / shot.fps
    stances, nods = shot.blocking.stance_at(seconds), shot.blocking.nod_at(seconds)
    # The hands were planned for the blocking, so that plays whatever the amounts have since become.
    acting = shot.acting
    acting = replace(acting, legs=acting.legs or float(stances.any()), gaze=acting.gaze or LEAST_AMOUNT * nods.any())
    first = min(int(hand.acting.argmax()) for hand in shot.hands.values())
    legs = free_legs(anatomy, {bone: poses[first:] for bone, poses in own.items()}) if acting.legs else None
    return Staging(PosedBody.of(anatomy, shot.physique, own), own, acting, legs, stances * bool(legs), nods, seconds)


def _hands(shot: CharacterShot, staging: Staging, scenery: Scenery, scale: float) -> dict[Side, _FittedHand]:
    """Return the hands with each grip fitted again. Each is solved among the latest that is known of the other."""
    sources, skeleton = {side: _studied(shot, side, scenery, scale) for side in shot.hands}, shot.anatomy.skeleton
    spheres, hands = {side: source.spheres for side, source in sources.items()}, {}
    for side, source in sources.items():
        limb = shot.anatomy.limbs[side]
        hand = build_hand(skeleton, limb.bones, side, scale / _scale(shot.own[limb.bones.hand]), shot.flesh[side])
        floors = scenery.floors - FLOOR_RECEDES * np.maximum(scenery.floors - source.lowest - ON_TABLE, 0)
        postures = adapted(hand, source, _among(replace(scenery, floors=floors), spheres, side), shot.fps)
        hands[side] = _FittedHand(hand, source, postures, _progress(shot, limb, staging, source), floors)
        spheres[side] = replace(source.spheres, centres=hand.centres(postures), radii=hand.body.bulk.radii)
    return hands


def _among(scenery: Scenery, hands: dict[Side, Spheres], side: Side) -> Scenery:
    return replace(scenery, hands=scenery.hands + World(tuple(each for s, each in hands.items() if s != side)))


def _active(shot: CharacterShot, hands: dict[Side, _FittedHand]) -> Array:
    """Return `Posing.active`. The body acts from the start of a take, and for as long as a hand does."""
    progress = np.max([hand.progress for hand in hands.values()], axis=0)
    busy, frames = (
        np.any([hand.acting for hand in shot.hands.values()], axis=0) | (progress == 1),
        np.arange(len(progress)),
    )
    for pause in runs(~busy):
        busy[pause] = pause.start > 0 and pause.stop < len(busy) and pause.stop - pause.start < PAUSE * shot.fps
    spells = (
        ease(frames, spell.start, spell.start + WAKES * shot.fps)
        * (1 - ease(frames, spell.stop, spell.stop + SETTLES * shot.fps))
        for spell in runs(busy)
    )
    return np.max([ease(progress), *spells], axis=0) * away_from(shot.back_fixed, shot.fps)


def _posed(
    shot: CharacterShot, staging: Staging, hands: dict[Side, _FittedHand], scenery: Scenery, active: Array, scale: float
) -> tuple[Poses, list[Side]]:
    """Return the character's poses with all but the arms that are at work solved, and the sides whose arms hang."""
    anatomy, own, planned, frames = shot.anatomy, staging.own, staging.planned, np.arange(len(active))
    wrists, handlings = [], []
    for side, hand in hands.items():
        limb, kilograms = anatomy.limbs[side], np.zeros(len(active))
        for hold in hand.holds:
            thing = scenery.things[hold.thing]
            middles = transform(thing.poses, thing.prop.centroid[None])[:, 0]
            handlings.append(Handling(hold.frames, middles, hand.source.points.mean(axis=1)))
            lifted = middles[hold.frames] - middles[[hold.frames.start, hold.frames.stop - 1], None]
            airborne = ease(length(lifted[: 1 + (hold.frames.stop < len(active))]).min(axis=0), 0, BORNE)
            kilograms[hold.frames] = airborne * (shot.props[hold.thing].mass or thing.prop.true_mass)
        shoulder, span = own[limb.bones.upper_arm][:, :3, 3], np.add(*arm_lengths(anatomy, limb, own))
        wrists.append(Wrist(side, shoulder, hand.postures.position, span, ease(hand.progress), kilograms))
    if len(wrists) == 2:  # two hands on one prop share its weight
        shared = (wrists[0].kilograms > 0) & np.isclose(wrists[0].kilograms, wrists[1].kilograms, rtol=0.2)
        wrists = [replace(wrist, kilograms=wrist.kilograms / (1 + shared)) for wrist in wrists]

    others = [
        each for each in scenery.hands.members if isinstance(each, Spheres) and len(each.radii) > FEWEST_IN_A_HAND
    ]
    theirs = (
        np.array([each.at(frames).centres.mean(axis=1) for each in others]).reshape(-1, len(frames), 3).swapaxes(0, 1)
    )
    partners = [Partner(np.tile(face / scale, (len(frames), 1)), theirs) for face in shot.faces]
    eyes = transform(planned.head, shot.physique.face["eyes"][None])[:, 0]
    walking = np.abs(np.gradient(staging.footing, axis=0)).max(axis=(1, 2)) > IDLE
    looks = attention(handlings, partners, eyes, planned.chest, walking, shot.fps)
    near = AT_THE_FACE * planned.size
    pinned = 1 - away_from(scenery.thing_gaps(frames, planned.landmarks(), 2 * near).min(axis=1) < near, shot.fps)
    posed = anatomy.moved(own, Carriage(staging, wrists, scenery, active).solve(looks, pinned))

    body = PosedBody.of(anatomy, shot.physique, posed)
    free = [
        limb for side, limb in anatomy.limbs.items() if side not in shot.spared and hangs_freely(anatomy, limb, own)
    ]
    free = free if staging.acting.trunk or staging.stances.any() else []
    at_work = {side: hand.source.spheres for side, hand in hands.items()}
    for limb in free:
        busy = hands[limb.side].progress > 0 if limb.side in hands else np.zeros(len(active), bool)
        arm = FreeArm(limb, staging, posed, body, _among(scenery, at_work, limb.side))
        posed = anatomy.moved(posed, arm.motions(active, busy))
    return posed, [limb.side for limb in free]


def _legs(staging: Staging, posed: Poses) -> World:
    """Return the knees of a character that crouches, as obstacles to its arms."""
    anatomy = staging.body.anatomy
    if not (staging.stances[:, RISE] < 0).any():
        return World()
    centres = np.concatenate([leg_spheres(leg, posed, KNEES) for leg in anatomy.chains.legs.values()], axis=1)
    return World((Spheres(("its knee",), centres, np.tile(leg_radii(staging.body, KNEES), 2)),))


def _body_goals(anatomy: Anatomy, posed: Poses, lean: Array) -> Poses:
    """Return the goals of all but the arms at work, once the back has given way to those by a (T, 4, 4) `lean`."""
    chains, spine = anatomy.chains, anatomy.mapping["spine"]
    below = {bone for leg in chains.legs.values() for bone in leg.keyed} | {chains.hips} - {spine}
    arms = (bone for limb in anatomy.limbs.values() for bone in (*limb.arm_keyed, *limb.arm_keyed.values()))
    above = {
        *chains.back,
        chains.neck,
        anatomy.mapping["head"],
        *chains.eyes,
        chains.eye_target,
        spine,
        *arms,
        *anatomy.slung,
    }
    return {bone: unscaled(posed[bone] if bone in below else lean @ posed[bone]) for bone in (below | above) - {""}}


def _arm_targets(
    shot: CharacterShot, hands: dict[Side, _FittedHand], posed: Poses, body: PosedBody, scenery: Scenery
) -> list[ArmTarget]:
    """Return where the character's hands go, led into and out of its own pose and clear of each other."""
    spheres, targets = {side: hand.source.spheres for side, hand in hands.items()}, []
    for side, hand in hands.items():
        targets.append(_led(shot.anatomy.limbs[side], hand, posed, body, scenery, spheres))
        spheres[side] = targets[-1].spheres
    for number, target in enumerate(targets):
        side, free = target.limb.side, target.progress > CLEARED_FROM
        around = _among(target.scenery, spheres, side)
        postures = cleared(target.hand, hands[side].source, around, target.postures, free, shot.fps)
        spheres[side] = replace(target.spheres, centres=target.hand.centres(postures))
        targets[number] = replace(target, postures=postures, spheres=spheres[side])
    return [replace(target, scenery=_among(target.scenery, spheres, target.limb.side)) for target in targets]


def _studied(shot: CharacterShot, side: Side, scenery: Scenery, scale: float) -> Source:
    if not 1 / MOST_MISMATCH < (ratio := scale / shot.hands[side].size) < MOST_MISMATCH:
        name = shot.anatomy.skeleton.name
        raise HandfulError(f'"{name}" has hands {ratio:.2g} times the size of the take\'s, so {shot.remedy}.')
    hand, postures = shot.hands[side].solved_at(scale)
    return study(hand.body, postures, scenery, shot.fps)


def _led(
    limb: Limb, fitted: _FittedHand, posed: Poses, body: PosedBody, scenery: Scenery, others: dict[Side, Spheres]
) -> ArmTarget:
    hand, source, progress = fitted.hand, fitted.source, fitted.progress
    postures = led(hand, fitted.postures, posed, progress)
    scenery = replace(scenery, floors=fitted.floors - (1 - ease(progress, *FLOOR_RISES)), obstacles=scenery.furniture)
    chain = arm_chain(body, limb, posed, postures, progress)
    postures = swerved(hand.body, postures, progress, chain, body, _among(scenery, others, limb.side))
    name = f'the {limb.side} hand of "{body.anatomy.skeleton.name}"'
    spheres, bearing = Spheres((name,), hand.centres(postures), hand.body.bulk.radii), np.zeros(len(progress), bool)
    for hold in fitted.holds:
        bearing[hold.frames] = True
    rough = roughness(source.points)
    return ArmTarget(limb, hand, postures, progress, scenery, spheres, source.grips, bearing, rough, source.gaps)


def _progress(shot: CharacterShot, limb: Limb, staging: Staging, source: Source) -> Array:
    """Return the hand's `engagement`. After its take, it keeps hold of a prop only until the character walks away."""
    own, acting = staging.own, shot.hands[limb.side].acting
    wrist, floating = (
        own[limb.bones.hand][:, :3, 3],
        transform(np.linalg.inv(staging.carriage), source.postures.position[:, None])[:, 0],
    )
    way = floating - own[limb.bones.upper_arm][:, :3, 3]
    as_left = way[np.maximum.accumulate(np.where(acting, np.arange(len(way)), 0))]
    longest = np.maximum(np.add(*arm_lengths(shot.anatomy, limb, own)), length(as_left) + STRETCHES)
    in_reach = (length(way) < longest) & (length(way - as_left) < WALKS_OFF)
    in_reach &= length(way[:, :2]) > length(as_left[:, :2]) - STRETCHES  # nor does it walk into its own hand
    idle = (length(np.diff(wrist, axis=0, prepend=wrist[:1])) < IDLE) & in_reach & ~shot.back_fixed
    moving = length(np.diff(floating, axis=0, prepend=floating[:1])) > WAITS / shot.fps
    at_work = acting & (moving | (source.gaps < NEAR))
    raised = (wrist[:, 2] > floating[:, 2] + RAISED) & (not hangs_freely(shot.anatomy, limb, own))
    # A hand that only waits is left to the character, unless that holds it up.
    if at_work.any() and not (raised[acting & ~at_work].all() and raised.any()):
        acting, idle = acting & (distance_transform_edt(~at_work) < READY * shot.fps), idle & raised
    return engagement(acting, (source.pads.max(axis=1) > LIGHT_TOUCH) & in_reach, source.gaps, idle, shot.fps)
