"""The back, the clavicles and the arms that bring a character's wrists where they are wanted."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, dot, frame, length, rigid, transform, unit
from ..hand.joints import Posture
from ..hand.skeleton import Side
from ..maths.easing import ease
from .anatomy import Anatomy, Limb
from .bones import Poses, inverse, rotation_of, scale_of, unscaled
from .elbow import bulges
from .hand import Hand
from .scenery import Scenery
from .trunk import Reach, lean, shrug
from .turns import about, across, applied, matrices_of, swing

STRAIGHTEST = 0.995  # share of its length: an elbow that locks, pops
FOREARM_TWIST = 0.6  # of the wrist's, in an arm that has no bone for twisting


@dataclass(frozen=True, eq=False)
class ArmTarget:
    """What is asked of one arm."""

    limb: Limb
    hand: Hand
    postures: Posture
    progress: Array  # (T,) as `engagement` gives it
    scenery: Scenery


@dataclass(frozen=True, eq=False)
class Effort:
    short: Array  # (T,) how far the arm falls short of the wrist
    strain: Array  # (T,) the share of its range that the wrist uses


def arm_lengths(anatomy: Anatomy, limb: Limb, own: Poses) -> tuple[Array, Array]:
    """(T,) of the upper arm and the forearm. What an IK rig's own animation stretches does not count."""
    arm, skeleton = limb.bones, anatomy.skeleton
    if limb.controls.rig:
        scale = scale_of(own[anatomy.chest])
        return scale * skeleton.span(arm.upper_arm, arm.forearm), scale * skeleton.span(arm.forearm, arm.hand)
    shoulder, elbow, wrist = (own[bone][:, :3, 3] for bone in (arm.upper_arm, arm.forearm, arm.hand))
    return length(elbow - shoulder), length(wrist - elbow)


def pose_limbs(
    anatomy: Anatomy, own: Poses, targets: list[ArmTarget], fps: float, back_fixed: Array | None = None
) -> tuple[Poses, dict[Side, Effort]]:
    """The world poses wanted of the bones, which otherwise have their `own`. `back_fixed` is as in Shot."""
    axes = anatomy.turn(own, anatomy.chest) @ anatomy.axes
    reaches, shrugs = [], []
    for target in targets:
        arm = target.limb.bones
        span = np.add(*arm_lengths(anatomy, target.limb, own))
        reach = Reach(own[arm.upper_arm][:, :3, 3], target.postures.position, span, ease(target.progress))
        shrugs.append(shrug(own[arm.clavicle][:, :3, 3], reach, axes[..., 2]) if arm.clavicle else np.eye(4))
        reaches.append(replace(reach, shoulder=_moved(shrugs[-1], reach.shoulder)))

    efforts, spine = {}, anatomy.mapping["spine"]
    leaning = lean(own[spine][:, :3, 3], reaches, fps, back_fixed) if spine else np.eye(4)
    goals = {spine: leaning @ unscaled(own[spine])} if spine else {}
    middle = np.mean([own[limb.bones.upper_arm][:, :3, 3] for limb in anatomy.limbs.values()], axis=0)
    trunk = leaning @ rigid(axes, middle if len(anatomy.limbs) == 2 else own[anatomy.chest][:, :3, 3])
    for target, reach, shrugged in zip(targets, reaches, shrugs):
        if clavicle := target.limb.bones.clavicle:
            goals[clavicle] = leaning @ shrugged @ unscaled(own[clavicle])
        reach = replace(reach, shoulder=_moved(leaning, reach.shoulder))
        posed, efforts[target.limb.side] = _pose_arm(anatomy, own, target, reach, trunk, fps)
        goals |= posed
    return goals, efforts


def _moved(motion: Array, points: Array) -> Array:
    return transform(motion, points[:, None])[:, 0]


def _hinge(anatomy: Anatomy, limb: Limb) -> Array:
    """The elbow's axis at rest. An arm that rests straight bends forwards."""
    arm = limb.bones
    shoulder, elbow, wrist = (anatomy.skeleton[bone].head for bone in (arm.upper_arm, arm.forearm, arm.hand))
    upper = unit(elbow - shoulder)
    bend = across(unit(wrist - elbow), upper)
    return unit(np.cross(upper, bend - 0.3 * (1 - ease(length(bend), 0.1, 0.25)) * anatomy.axes[:, 1]))


def _pose_arm(
    anatomy: Anatomy, own: Poses, target: ArmTarget, reach: Reach, trunk: Array, fps: float
) -> tuple[Poses, Effort]:
    limb, arm, rotation = target.limb, target.limb.bones, target.postures.rotation
    upper, forearm = arm_lengths(anatomy, limb, own)
    joints = [own[bone][:, :3, 3] for bone in (arm.upper_arm, arm.forearm, arm.hand)]
    own_hinges = [anatomy.turn(own, bone) @ _hinge(anatomy, limb) for bone in (arm.upper_arm, arm.forearm)]
    own_along = unit(joints[2] - joints[0])

    along, wanted = unit(reach.wrist - reach.shoulder), length(reach.wrist - reach.shoulder)
    longest = (1 - (1 - STRAIGHTEST) * reach.weight) * reach.length
    span = np.clip(wanted, np.abs(upper - forearm) + 0.02 * reach.length, longest)
    bulge, strain = bulges(limb.side, reach, rotation, forearm, trunk, target.scenery, fps)
    # The hinge's axis is blended, not the bulge: it stays across the arm however far that swings.
    weight = reach.weight[:, None]
    hinge = unit(across(weight * np.cross(bulge, along) + (1 - weight) * across(own_hinges[0], own_along), along))
    bulge = np.cross(along, hinge)
    ahead = (span**2 + upper**2 - forearm**2) / (2 * span)
    elbow = reach.shoulder + ahead[:, None] * along + np.sqrt(np.maximum(upper**2 - ahead**2, 0))[:, None] * bulge
    wrist = reach.shoulder + span[:, None] * along

    def aimed(bone: str, head: Array, tail: Array, number: int) -> Array:
        turn = frame(tail - head, hinge) @ inverse(frame(joints[number + 1] - joints[number], own_hinges[number]))
        return rigid(turn @ rotation_of(own[bone]), head)

    # Where a rig's IK can stretch, its target stays on the prop.
    place = wrist + (reach.wrist - wrist) * ease(target.progress, 0.6, 1)[:, None] * bool(limb.controls.rig)
    goals = target.hand.poses(replace(target.postures, position=place))
    goals[arm.upper_arm] = aimed(arm.upper_arm, reach.shoulder, elbow, 0)
    goals[arm.forearm] = aimed(arm.forearm, elbow, wrist, 1)
    if limb.upper_twist:
        goals |= _upper_twisted(limb, own, goals[arm.upper_arm], elbow)
    own_twist = np.arctan2(dot(np.cross(own_hinges[0], own_hinges[1]), unit(joints[2] - joints[1])), dot(*own_hinges))
    goals |= _twisted(anatomy, limb, goals, wrist, reach.weight, own_twist)
    for bone in limb.palm:
        goals[bone] = rigid(anatomy.turn(goals, arm.hand) @ anatomy.skeleton[bone].rest[:3, :3], wrist)
    if limb.controls.pole:
        goals[limb.controls.pole] = rigid(np.eye(3), elbow + reach.length[:, None] * bulge)
    return goals, Effort(np.abs(wanted - span), strain)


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
    """The forearm's bones, each with its share of the hand's turn about it. `own` is the forearm's own twist."""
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
