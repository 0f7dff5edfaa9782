"""What the user has moved or posed by hand since a take was keyed: props and targets, and poses to pin."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from ...engine.arrays import Array, length
from ...engine.body.anatomy import Anatomy, Limb
from ...engine.body.anchoring import unscaled_in
from ...engine.body.bones import Poses, unscaled
from ...engine.body.hand import plain_hand
from ...engine.clip import Clip, HandTrack
from ...engine.direct.posing import joints_of, pose_in
from ...engine.errors import HandfulError
from ...engine.hand.joints import linkage_of
from ...engine.hand.skeleton import FINGERS
from ...engine.sheet import PosePin, as_numbers
from ..character.mappings import read_anatomy
from ..character.sampling import Rehearsal
from ..scene.bones import bone_names
from ..scene.hands import poses_of_bones
from ..takes.record import Take
from .reading import actor_of

MOVED = 2e-4  # metres, or radians, by which a pose that the user has changed differs from its keys
RIGID = 1e-3


@dataclass(frozen=True, eq=False)
class Shown:
    """Some objects as the viewport shows them, keyed or not, in metres."""

    matrices: dict[bpy.types.Object, Array]
    bones: dict[bpy.types.Object, dict[str, Array]] = field(default_factory=dict)

    @staticmethod
    def of(objects: list[bpy.types.Object], to_metres: Array) -> Shown:
        matrices, bones = {obj: to_metres @ np.array(obj.matrix_world) for obj in objects}, {}
        for obj in (obj for obj in objects if obj.pose):
            posed = np.empty((len(obj.pose.bones), 4, 4), np.float32)
            obj.pose.bones.foreach_get("matrix", posed.ravel())
            bones[obj] = dict(zip(obj.pose.bones.keys(), matrices[obj] @ posed.swapaxes(1, 2)))
        return Shown(matrices, bones)

    @staticmethod
    def as_keyed(room: Rehearsal, objects: list[bpy.types.Object], frame: int) -> Shown:
        next(room.play([frame]))
        posed = Shown.of(evaluated := [room.posed(obj) for obj in objects], room.to_metres)
        pairs = list(zip(objects, evaluated))
        return Shown({obj: posed.matrices[own] for obj, own in pairs}, {o: posed.bones[e] for o, e in pairs if o.pose})

    def node(self, obj: bpy.types.Object, bone: str) -> Array:
        return self.bones[obj][bone] if bone else self.matrices[obj]

    def differing(self, other: Shown, obj: bpy.types.Object) -> bool:
        own, others = ([each.matrices[obj], *each.bones.get(obj, {}).values()] for each in (self, other))
        return differs(np.array(own), np.array(others))


def differs(one: Array, two: Array) -> bool:
    """Return whether (..., 4, 4) poses do, at any scale."""
    turns = np.abs(one - two)[..., :3, :3].max(axis=(-1, -2)) / np.maximum(length(one[..., :3, 0]), 1e-12)
    return bool(max(turns.max(), np.abs(one - two)[..., :3, 3].max()) > MOVED)


def move_between(old: Array, new: Array, name: str) -> Array:
    """Return the (4, 4) rigid motion from one of a thing's poses to another."""
    move = new @ np.linalg.pinv(old)
    if np.abs(move[:3, :3] @ move[:3, :3].T - np.eye(3)).max() > RIGID:
        raise HandfulError(f'"{name}" has changed its size, so give it that back or generate the take again.')
    return unscaled(move)


def hand_pins(
    scene: bpy.types.Scene, take: Take, clip: Clip, row: int, now: Shown, keyed: Shown, chosen: bool
) -> Iterator[PosePin]:
    """Yield a pin for each wrist, elbow and digit that differs from its keys, or that is active if one is `chosen`."""
    for hand in clip.hands:
        actor = actor_of(take, hand.performer)
        rig, armature, blank = (
            actor.hands[hand.model.side],
            actor.character,
            PosePin("wrist", row, (), hand.model.side, hand.performer),
        )
        if rig in now.bones and (now.differing(keyed, rig) or (active := chosen and _active_bone(rig))):
            yield from _of_rig(rig, clip, blank, now, "" if now.differing(keyed, rig) else str(active))
        if armature in now.bones and (now.differing(keyed, armature) or (active := chosen and _active_bone(armature))):
            anatomy, poses = read_anatomy(scene, armature), (now.bones[armature], keyed.bones[armature])
            is_first = hand is next(each for each in clip.hands if each.performer == hand.performer)
            active = "" if now.differing(keyed, armature) else str(active)
            yield from _of_character(anatomy, clip, hand, blank, *poses, active, is_first)


def _active_bone(armature: bpy.types.Object) -> str:
    is_active = bpy.context.view_layer.objects.active == armature and armature.select_get()
    bone = armature.data.bones.active if armature.mode == "POSE" else None
    return (bone.name if bone else armature.name) * is_active


def _of_rig(rig: bpy.types.Object, clip: Clip, blank: PosePin, now: Shown, active: str) -> Iterator[PosePin]:
    bones = bone_names(rig)
    poses, wrists = poses_of_bones(rig, np.array([[now.bones[rig][name] for name in bones.values()]]))
    hand = next(each for each in clip.hands if (each.performer, each.model.side) == (blank.performer, blank.side))
    posed = replace(clip, hands=(replace(hand, pose=poses, wrist_position=wrists),))
    digit = next((each for each in FINGERS if active in (bones[f"{each}{number}"] for number in (1, 2, 3))), "wrist")
    for of in ("wrist", *FINGERS):
        pin = replace(blank, of=of)  # type: ignore[arg-type]
        pose = pose_in(posed, replace(pin, frame=0))
        if of == digit if active else np.abs(pose - pose_in(clip, pin)).max() > MOVED:
            yield replace(pin, pose=as_numbers(pose))


def _of_character(
    anatomy: Anatomy, clip: Clip, hand: HandTrack, blank: PosePin, now: Poses, keyed: Poses, active: str, has_body: bool
) -> Iterator[PosePin]:
    """Yield one arm's pins. Each has the bones that hold it, and an arm's has the trunk that it hangs on."""
    limb, skeleton = anatomy.limbs[blank.side], anatomy.skeleton
    arm, active = limb.bones, limb.keyed.get(active, active)

    def bones(names: set[str]) -> tuple[tuple[str, tuple[tuple[float, ...], ...]], ...]:
        return tuple((name, as_numbers(unscaled(now[name]))) for name in sorted(names - {""}))

    def turns_alone(bone: str) -> bool:
        parent = skeleton[bone].parent
        return differs(*(np.linalg.inv(each[parent]) @ each[bone] if parent else each[bone] for each in (now, keyed)))

    in_arms = {bone for each in anatomy.limbs.values() for pair in each.keyed.items() for bone in pair}
    body = {bone for bone in anatomy.carried - in_arms if has_body and not active and turns_alone(bone)}
    held = {arm.clavicle, arm.upper_arm, limb.upper_twist, arm.forearm, *limb.twists, arm.hand, limb.controls.pole}
    held |= body | (
        anatomy.carried - in_arms if body else anatomy.carried.intersection(skeleton.ancestors(arm.upper_arm))
    )
    if active in (arm.hand, skeleton.name) if active else differs(now[arm.hand], keyed[arm.hand]):
        wrist = unscaled(now[arm.hand]) @ np.linalg.inv(unscaled(keyed[arm.hand])) @ pose_in(clip, blank)
        yield replace(blank, pose=as_numbers(wrist), bones=bones(held))
    elif (
        active in (arm.upper_arm, arm.forearm, limb.controls.pole)
        if active
        else body or differs(now[arm.forearm], keyed[arm.forearm])
    ):
        yield replace(blank, of="elbow", pose=as_numbers([now[arm.forearm][:3, 3]]), bones=bones(held))
    for digit, chain in arm.fingers.items():
        in_hand = (np.linalg.inv(each[arm.hand]) @ [each[bone] for bone in chain if bone] for each in (now, keyed))
        if any(chain) and (active in chain if active else differs(*in_hand)):
            pose = _floating_pose(anatomy, limb, hand, blank.frame, now, keyed)[joints_of(digit)]
            own = tuple((bone, as_numbers(unscaled_in(now[arm.hand], now[bone]))) for bone in chain if bone)
            yield replace(blank, of=digit, pose=as_numbers(pose), bones=own)  # type: ignore[arg-type]


def _floating_pose(anatomy: Anatomy, limb: Limb, hand: HandTrack, row: int, now: Poses, keyed: Poses) -> Array:
    """Return a floating hand's (16, 3) pose with its hinges turned as the user has turned a character's."""
    own, linkage = plain_hand(anatomy.skeleton, limb.bones, limb.side), linkage_of(hand.model)
    posed, before = (own.posture({bone: pose[None] for bone, pose in each.items()}).angles for each in (now, keyed))
    posture = linkage.from_pose(hand.pose[[row]], hand.wrist_position[[row]])
    turned = linkage.to_pose(replace(posture, angles=posture.angles + posed - before)) - linkage.to_pose(posture)
    return np.asarray(hand.pose[row] + turned[0])
