"""From floating hands to a character's bones: the whole pipeline."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, length, rigid, transform
from ..errors import HandfulError
from ..grasp.surroundings import distance_to_surface
from ..hand.joints import linkage_of
from ..hand.skeleton import Side
from ..maths.easing import ease
from ..runtime.threads import single_threaded_blas
from ..scene.mesh import Mesh
from ..scene.obstacles import ABOVE_TABLE, NEARBY, Obstacles, box_around
from ..scene.prop_shape import prepared
from .anatomy import Anatomy
from .bones import Poses, Skeleton, rotation_of, scale_of, unscaled
from .flesh import Flesh
from .hand import Hand, build_hand, hand_size
from .leads import engagement, led, swerved
from .limbs import ArmTarget, Effort, arm_lengths, pose_limbs
from .mapping import ArmBones
from .refit import adapted, cleared, depths
from .scenery import Scenery, Thing
from .source import study

MOST_MISMATCH = 1.7  # between the sizes of a character's hand and the floating one
SHORT, HOPELESS = 0.003, 0.35  # by which an arm falls short: the first is warned of, and the second refused
DEEPEST, STRAINED = 0.0035, 1.5
AT_THE_FACE, FACE_ASTRAY = 0.14, 0.02  # metres from the head's joint to a prop, and that a lean may then move it
WALKS_OFF = 0.25
REMEDY = "choose it as the Character and press Another Take"


@dataclass(frozen=True, eq=False)
class Floating:
    """A floating hand as it is in the shot."""

    skeleton: Skeleton
    bones: ArmBones
    poses: Poses
    acting: Array  # (T,) the frames of its takes


@dataclass(frozen=True, eq=False)
class Shot:
    """T frames, in metres."""

    first_frame: int
    fps: float
    anatomy: Anatomy
    own: Poses  # the character in its own animation
    flesh: dict[Side, Flesh | None]
    hands: dict[Side, Floating]
    props: list[tuple[Mesh, Array]]  # each as it is at some frame, with its (T, 4, 4) motion from there
    tables: Array  # (T,) heights; minus infinity where there is none
    obstacles: tuple[Mesh, ...] = ()
    back_fixed: Array | None = None  # (T,) the frames in which the back may not lean


@dataclass(frozen=True, eq=False)
class Posing:
    goals: Poses  # in the world, in metres
    progress: dict[Side, Array]  # (T,) from 0, where an arm keeps its own animation, to 1
    scale: float  # of the character's hands
    faults: list[str]  # sentences for the user


@single_threaded_blas()
def transfer(shot: Shot) -> Posing:
    anatomy, arm = shot.anatomy, shot.anatomy.limbs[next(iter(shot.hands))].bones
    scale = hand_size(anatomy.skeleton, arm) * _scale(shot.own[arm.hand])
    own, scenery = _shrunk(shot.own, scale), _scenery(shot, scale)
    targets: list[ArmTarget] = []
    for side in shot.hands:
        targets.append(_errand(shot, side, own, scenery, scale))
        body = targets[-1].hand.body
        centres = body.bulk.centres(linkage_of(body.model).transforms(targets[-1].postures))
        scenery = replace(scenery, other_hand=(centres, body.bulk.radii))
    goals, efforts = pose_limbs(anatomy, own, targets, shot.fps, shot.back_fixed)
    faults = [fault for target in targets for fault in _faults(shot, target, efforts[target.limb.side], scale)]
    faults += _face_faults(shot, own, goals, scenery, scale)
    goals = {bone: rigid(goal[:, :3, :3], scale * goal[:, :3, 3]) for bone, goal in goals.items()}
    return Posing(goals, {target.limb.side: target.progress for target in targets}, scale, faults)


def _scale(poses: Array) -> float:
    return float(np.median(scale_of(poses)))


def _shrunk(poses: Poses, scale: float) -> Poses:
    """In the working space, where the character's hand has a real one's size."""
    return {bone: np.diag([1 / scale] * 3 + [1]) @ pose for bone, pose in poses.items()}


def _scenery(shot: Shot, scale: float) -> Scenery:
    things = []
    for mesh, motion in shot.props:
        middle = (mesh.vertices.min(axis=0) + mesh.vertices.max(axis=0)) / 2
        prop = prepared((Mesh(mesh.name, ((mesh.vertices - middle) / scale).round(6), mesh.faces),))
        things.append(Thing(prop, rigid(rotation_of(motion), transform(motion, middle[None])[:, 0] / scale)))
    floors = np.maximum(shot.tables / scale, min(thing.poses[:, 2, 3].min() for thing in things) - 10)
    wrists = [shot.own[shot.anatomy.limbs[side].bones.hand][:, :3, 3] / scale for side in shot.hands]
    region = box_around(np.concatenate([*wrists, *(thing.poses[:, :3, 3] for thing in things)]), NEARBY)
    whole = Obstacles.of(shot.obstacles, scale=scale).within(*region)
    raised = whole.only(whole.face_boxes[:, 1, 2] > floors.min() + ABOVE_TABLE)
    return Scenery(tuple(things), floors, raised, distance_to_surface(whole.surface) if whole else None)


def _hands(shot: Shot, side: Side, scale: float) -> tuple[Hand, Hand]:
    """The floating one and the character's."""
    floating, skeleton, arm = shot.hands[side], shot.anatomy.skeleton, shot.anatomy.limbs[side].bones
    floating_scale = _scale(floating.poses[floating.bones.hand])
    ratio = scale / (hand_size(floating.skeleton, floating.bones) * floating_scale)
    if not 1 / MOST_MISMATCH < ratio < MOST_MISMATCH:
        raise HandfulError(f'"{skeleton.name}" has hands {ratio:.2g} times the size of the take\'s, so {REMEDY}.')
    return (
        build_hand(floating.skeleton, floating.bones, side, scale / floating_scale),
        build_hand(skeleton, arm, side, scale / _scale(shot.own[arm.hand]), shot.flesh[side]),
    )


def _errand(shot: Shot, side: Side, own: Poses, scenery: Scenery, scale: float) -> ArmTarget:
    limb, floating = shot.anatomy.limbs[side], shot.hands[side]
    original, hand = _hands(shot, side, scale)
    source = study(original.body, original.posture(_shrunk(floating.poses, scale)), scenery, shot.fps)
    # After its take, a hand keeps hold of a prop only until the character walks away from it.
    way = source.postures.position - own[limb.bones.upper_arm][:, :3, 3]
    as_left = way[np.maximum.accumulate(np.where(floating.acting, np.arange(len(way)), 0))]
    longest = np.maximum(np.add(*arm_lengths(shot.anatomy, limb, own)), length(as_left) + 0.05)
    in_reach = (length(way) < longest) & (length(way - as_left) < WALKS_OFF)
    progress = engagement(floating.acting, (source.pads.max(axis=1) > 0.5) & in_reach, source.gaps, shot.fps)

    # The table is endless only to a hand that is over it.
    floors = np.minimum(scenery.floors, source.lowest + 0.001)
    postures = adapted(hand, source, replace(scenery, floors=floors), shot.fps)
    scenery = replace(scenery, floors=floors - (1 - ease(progress, 0.5, 0.9)))
    wrist = own[limb.bones.hand]
    postures = led(postures, rotation_of(wrist) @ hand.rests[0].T, wrist[:, :3, 3], progress)
    if scenery.furniture:
        postures = swerved(hand.body, postures, progress, scenery.furniture)
    return ArmTarget(limb, hand, cleared(hand, source, scenery, postures, progress > 0.2, shot.fps), progress, scenery)


def _faults(shot: Shot, target: ArmTarget, effort: Effort, scale: float) -> Iterator[str]:
    name, side, frames = shot.anatomy.skeleton.name, target.limb.side, np.flatnonzero(target.progress == 1)
    if len(frames) == 0:
        return

    def worst(values: Array, among: Array = frames) -> tuple[float, int]:
        return values.max(), shot.first_frame + among[values.argmax()]

    short, frame = worst(effort.short[frames])
    words = f'The {side} arm of "{name}" is {100 * short * scale:.1f} cm too short at frame {frame}, even leaning'
    if short > HOPELESS:
        raise HandfulError(f"{words}, so move the character to the prop, {REMEDY}.")
    if short > SHORT:
        yield f"{words}: move the character nearer, or {REMEDY}."
    strain, frame = worst((effort.strain * shot.hands[side].acting)[frames])
    if strain > STRAINED:
        yield f'The {side} wrist of "{name}" bends too far at frame {frame}: for a grip that suits it, {REMEDY}.'
    some = frames[:: len(frames) // 60 + 1]
    depth, frame = worst(depths(target.hand.body, target.scenery, target.postures, some), some)
    if depth > DEEPEST:
        yield f"The {side} hand sinks {1e3 * depth * scale:.1f} mm into the prop at frame {frame}: try Another Take."
    if obstacles := target.scenery.obstacles:
        body = target.hand.body
        gaps, owners = obstacles.nearest(body.bulk.centres(linkage_of(body.model).transforms(target.postures[some])))
        sunk = body.bulk.radii - gaps
        depth, frame = worst(sunk.max(axis=1), some)
        if depth > DEEPEST:
            culprit = obstacles.names[owners.flat[sunk.argmax()]]
            yield f'The {side} hand runs into "{culprit}" at frame {frame}: {REMEDY}.'


def _face_faults(shot: Shot, own: Poses, goals: Poses, scenery: Scenery, scale: float) -> Iterator[str]:
    """A lean for one hand takes the face from a prop that the other has brought to it."""
    spine, head = shot.anatomy.mapping["spine"], shot.anatomy.mapping["head"]
    if not (spine and head and len(scenery.things) > 1):
        return
    upright = own[head][:, None, :3, 3]
    shifts = length(transform(goals[spine] @ np.linalg.inv(unscaled(own[spine])), upright) - upright)[:, 0]
    shifts *= scenery.to_things(np.arange(len(upright)))(upright)[0][:, 0] < AT_THE_FACE
    if shifts.max() > FACE_ASTRAY:
        yield (
            f'"{shot.anatomy.skeleton.name}" leans {100 * scale * shifts.max():.0f} cm for one hand at frame '
            f"{shot.first_frame + shifts.argmax()}, while a prop is at its face: move the other prop nearer."
        )
