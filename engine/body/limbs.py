"""The clavicles and the arms that bring a character's wrists where they are wanted."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, dot, frame, length, rigid, unit
from ..hand.joints import Posture
from ..maths.easing import ease
from ..scene.world import Spheres, World
from .anatomy import Anatomy, Limb
from .arm_ik import FOREARM_TWIST
from .bones import Poses, inverse, rotation_of, scale_of, unscaled
from .dodges import Shoulder, UpperBody, dodged
from .elbow import ArmChain, ArmPoses, solve_elbow
from .hand import Hand
from .leads import out_of_trunk
from .physique import stations_along
from .posed_body import PosedBody
from .scenery import Scenery
from .source import HeldGrasp
from .touching import FittedTouch
from .trunk import Spine, shrug
from .turns import about, across, applied, matrices_of, mixed_motion, swing

IDLE_HAND = np.array([0.05, 0.1, 0.15])  # metres past the wrist, of the spheres that stand for a hand that is not keyed
IDLE_HAND_RADIUS = 0.035
LEAVES_THE_BODY = 0.8  # the share of its lead from which a hand no longer goes with the back
EMPTY_FROM = (0.02, 0.06)  # metres from any prop, between which a hand becomes free to give way to the trunk
PALM_SPHERES = 12  # a hand's largest, with which it meets the trunk
STRETCHES_FROM = 0.6  # the share of its lead from which an IK target may go beyond the arm's reach


@dataclass(frozen=True, eq=False)
class ArmTarget:
    """What is asked of one arm."""

    limb: Limb
    hand: Hand
    postures: Posture
    progress: Array  # (T,) as `engagement` gives it
    scenery: Scenery  # with the hands of others, and the character's own other hand
    spheres: Spheres  # of the hand
    grips: tuple[HeldGrasp, ...]
    bearing: Array  # (T,) whether the floating hand is in a grip, or slides from one into the next
    roughness: Array  # (T,) of the floating hand's own motion
    gaps: Array  # (T,) from the floating hand to the nearest prop
    speeds: Array  # (T,) metres a second, of the floating hand's fastest pad
    touches: tuple[FittedTouch, ...]
    touching: Array  # (T,) as in `Source`


@dataclass(frozen=True, eq=False)
class SolvedArm:
    target: ArmTarget
    chain: ArmChain
    poses: ArmPoses  # one for each frame
    scenery: Scenery  # with the other arm too


@dataclass(frozen=True, eq=False)
class SolvedLimbs:
    goals: Poses  # the world poses wanted of the bones, which otherwise have their own
    upper: UpperBody
    arms: list[SolvedArm]
    spheres: World  # of both arms, without the hands that are keyed


def arm_lengths(anatomy: Anatomy, limb: Limb, own: Poses) -> tuple[Array, Array]:
    """Return the (T,) lengths of the upper arm and the forearm.

    What an IK rig's own animation stretches does not count.
    """
    arm, skeleton = limb.bones, anatomy.skeleton
    if limb.controls.rig:
        scale = scale_of(own[anatomy.chest])
        return scale * skeleton.span(arm.upper_arm, arm.forearm), scale * skeleton.span(arm.forearm, arm.hand)
    shoulder, elbow, wrist = (own[bone][:, :3, 3] for bone in (arm.upper_arm, arm.forearm, arm.hand))
    return length(elbow - shoulder), length(wrist - elbow)


def arm_chain(body: PosedBody, limb: Limb, own: Poses, postures: Posture, progress: Array) -> ArmChain:
    """Return the arm that is to bring a hand to some postures."""
    anatomy, arm = body.anatomy, limb.bones
    shoulder, hinge = own[arm.upper_arm][:, :3, 3], anatomy.turn(own, arm.upper_arm) @ anatomy.hinge(limb)
    return ArmChain(
        limb.side,
        body.size * body.physique.radii[limb.side],
        shoulder,
        postures.position,
        postures.rotation,
        *arm_lengths(anatomy, limb, own),
        ease(progress),
        across(hinge, unit(own[arm.hand][:, :3, 3] - shoulder)),
    )


def give_way(body: PosedBody, own: Poses, targets: list[ArmTarget], fps: float, back_fixed: Array) -> UpperBody:
    """Return the back and the clavicles as the arms need them. The back keeps still in the (T,) frames `back_fixed`."""
    anatomy = body.anatomy
    back, shoulders = anatomy.mapping["spine"], tuple(_shoulder(body, own, target) for target in targets)
    spine = Spine.of(own[back or anatomy.chest][:, :3, 3], body, targets[0].scenery, back_fixed | (not back), fps)
    return dodged(UpperBody(body, spine, np.zeros((len(back_fixed), 3)), shoulders, _idle_arm(body, targets, own)), fps)


def pose_limbs(upper: UpperBody, own: Poses, leaning: Poses, targets: list[ArmTarget], fps: float) -> SolvedLimbs:
    """Solve the arms. `own` and `leaning` are the character's poses before and after its back has given way."""
    anatomy, frames = upper.body.anatomy, np.arange(len(upper.turns))
    body = upper.leaning(frames)
    targets = [_carried(target, own, leaning, body, fps) for target in targets]
    arms_now = (
        replace(s.arm, wrist=t.postures.position, rotation=t.postures.rotation)
        for s, t in zip(upper.shoulders, targets)
    )
    upper = replace(upper, shoulders=tuple(replace(s, arm=arm) for s, arm in zip(upper.shoulders, arms_now)))
    goals: Poses = {}
    arms, spheres = [], World(tuple(filter(None, [_idle_arm(body, targets, leaning)])))
    for target, shoulder in zip(targets, upper.shoulders):
        if shoulder.pivot is not None:
            clavicle, shrugged = target.limb.bones.clavicle, about(shoulder.pivot, matrices_of(shoulder.turns))
            goals[clavicle] = body.lean @ shrugged @ unscaled(own[clavicle])
        chain, scenery = shoulder.chain(frames), replace(target.scenery, hands=target.scenery.hands + spheres)
        poses = solve_elbow(chain, body, scenery, fps)
        goals |= _arm_goals(anatomy, own, target, chain, poses)
        arms.append(SolvedArm(target, chain, poses, scenery))
        spheres += World((Spheres((_arm_name(anatomy, target.limb),), poses.stations[:, 0], chain.radii),))
    return SolvedLimbs(goals, upper, arms, spheres)


def _carried(target: ArmTarget, own: Poses, leaning: Poses, body: PosedBody, fps: float) -> ArmTarget:
    """Return a target whose hand is `leaning`'s while it is the character's own, and gives way to the back if empty."""
    postures, upright = target.postures, np.broadcast_to(np.eye(4), body.lean.shape)
    shares = ease(target.progress, 0, LEAVES_THE_BODY)
    motion = unscaled(leaning[target.limb.bones.hand]) @ np.linalg.inv(unscaled(own[target.limb.bones.hand]))
    postures = postures.moved(mixed_motion(motion, upright, shares, postures.position))
    postures = out_of_trunk(target.hand, postures, body, shares * ease(target.gaps, *EMPTY_FROM), fps)
    return replace(target, postures=postures, spheres=replace(target.spheres, centres=target.hand.centres(postures)))


def _shoulder(body: PosedBody, own: Poses, target: ArmTarget) -> Shoulder:
    arm, clavicle = arm_chain(body, target.limb, own, target.postures, target.progress), target.limb.bones.clavicle
    pivot = own[clavicle][:, :3, 3] if clavicle else None
    turns = np.zeros_like(arm.wrist) if pivot is None else shrug(pivot, arm, body.axes[..., 2])
    palm = np.argsort(target.spheres.radii)[-PALM_SPHERES:]
    return Shoulder(arm, target.scenery, pivot, turns, target.spheres.centres[:, palm], target.spheres.radii[palm])


def _idle_arm(body: PosedBody, targets: list[ArmTarget], own: Poses) -> Spheres | None:
    idle = (limb for limb in body.anatomy.limbs.values() if all(limb is not target.limb for target in targets))
    if (limb := next(idle, None)) is None:
        return None
    shoulder, elbow, wrist = (
        own[bone][:, :3, 3] for bone in (limb.bones.upper_arm, limb.bones.forearm, limb.bones.hand)
    )
    hand = wrist[:, None] + IDLE_HAND[:, None] * unit(wrist - elbow)[:, None]
    radii = np.r_[body.size * body.physique.radii[limb.side], np.full(len(IDLE_HAND), IDLE_HAND_RADIUS)]
    centres = np.concatenate([stations_along(shoulder, elbow, wrist), hand], axis=1)
    return Spheres((_arm_name(body.anatomy, limb),), centres, radii)


def _arm_name(anatomy: Anatomy, limb: Limb) -> str:
    return f'the {limb.side} arm of "{anatomy.skeleton.name}"'


def _arm_goals(anatomy: Anatomy, own: Poses, target: ArmTarget, chain: ArmChain, poses: ArmPoses) -> Poses:
    """Return the world poses of an arm's bones, from the upper arm to the fingers."""
    limb, arm = target.limb, target.limb.bones
    joints = [own[bone][:, :3, 3] for bone in (arm.upper_arm, arm.forearm, arm.hand)]
    own_hinges = [anatomy.turn(own, bone) @ anatomy.hinge(limb) for bone in (arm.upper_arm, arm.forearm)]
    shoulder, elbow, wrist, hinge = poses.shoulder, poses.elbow[:, 0], poses.wrist, poses.hinge[:, 0]

    def aimed(bone: str, head: Array, tail: Array, number: int) -> Array:
        turn = frame(tail - head, hinge) @ inverse(frame(joints[number + 1] - joints[number], own_hinges[number]))
        return rigid(turn @ rotation_of(own[bone]), head)

    # Where a rig's IK can stretch, its target stays on the prop.
    stretches = 1 - ease(target.progress, 0, 1 - STRETCHES_FROM) + ease(target.progress, STRETCHES_FROM, 1)
    place = wrist + (chain.wrist - wrist) * stretches[:, None] * bool(limb.controls.rig)
    goals = target.hand.poses(replace(target.postures, position=place))
    goals[arm.upper_arm] = aimed(arm.upper_arm, shoulder, elbow, 0)
    goals[arm.forearm] = aimed(arm.forearm, elbow, wrist, 1)
    if limb.upper_twist:
        goals |= _upper_twisted(limb, own, goals[arm.upper_arm], elbow)
    own_twist = np.arctan2(dot(np.cross(own_hinges[0], own_hinges[1]), unit(joints[2] - joints[1])), dot(*own_hinges))
    goals |= _twisted(anatomy, limb, goals, wrist, chain.weight, own_twist)
    for bone in limb.palm:
        goals[bone] = rigid(anatomy.turn(goals, arm.hand) @ anatomy.skeleton[bone].rest[:3, :3], wrist)
    if limb.controls.pole:
        bulge = np.cross(unit(wrist - shoulder), hinge)
        goals[limb.controls.pole] = rigid(np.eye(3), elbow + (chain.upper + chain.forearm)[:, None] * bulge)
    return goals


def _upper_twisted(limb: Limb, own: Poses, goal: Array, elbow: Array) -> Poses:
    """Split the upper arm's goal: it only swings, and its twist bone turns the elbow's hinge without moving it."""
    upper, twist = limb.bones.upper_arm, limb.upper_twist
    shoulder, own_elbow = goal[:, :3, 3], own[limb.bones.forearm][:, :3, 3]
    swung, axis = swing(own_elbow - own[upper][:, :3, 3], elbow - shoulder), unit(elbow - shoulder)
    rotation = swung @ rotation_of(own[upper])
    angles = dot(Rotation.from_matrix(goal[:, :3, :3] @ inverse(rotation)).as_rotvec(), axis)
    to_elbow = applied(swung, own_elbow - own[twist][:, :3, 3])
    turn = matrices_of(angles[:, None] * unit(to_elbow + 1e-6 * axis))
    return {upper: rigid(rotation, shoulder), twist: rigid(turn @ swung @ rotation_of(own[twist]), elbow - to_elbow)}


def _twisted(anatomy: Anatomy, limb: Limb, goals: Poses, wrist: Array, weight: Array, own: Array) -> Poses:
    """Return the forearm's bones, each with its share of the hand's turn about it. `own` is the forearm's own twist."""
    arm, skeleton = limb.bones, anatomy.skeleton
    if limb.controls.rig:
        return {}
    forearm, elbow = anatomy.turn(goals, arm.forearm), goals[arm.forearm][:, :3, 3]
    axis = unit(wrist - elbow)
    quaternions = Rotation.from_matrix(anatomy.turn(goals, arm.hand) @ inverse(forearm)).as_quat()
    twist = np.unwrap(2 * np.arctan2(dot(quaternions[:, :3], axis), quaternions[:, 3]))
    twist -= 2 * np.pi * np.round(np.median(twist[weight == weight.max()]) / (2 * np.pi))
    angles = weight * twist * (0 if limb.twists else FOREARM_TWIST) + (1 - weight) * own
    twisted = {arm.forearm: about(elbow, matrices_of(angles[:, None] * axis)) @ goals[arm.forearm]}
    for bone, share in limb.twists.items():
        own_axis = applied(forearm, unit(skeleton[arm.hand].head - skeleton[bone].head))
        about_axis = own_axis if bone in skeleton.ancestors(arm.hand) else axis  # so that the wrist stays put
        turn = matrices_of(share * twist[:, None] * about_axis) @ forearm @ skeleton[bone].rest[:3, :3]
        twisted[bone] = rigid(turn, elbow)
    return twisted
