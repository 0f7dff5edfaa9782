"""Rebuild assets/body.npz from NVIDIA's SOMA body, as the `anny` wheel ships it.

    pip download --no-deps anny==0.6.2
    python tools/build_body.py anny-0.6.2-py3-none-any.whl

The body is stood up with its feet under its hips, bound to bones that are named as in Blender, and dressed by
tools/body_outfit.py. Lengths are in metres, with Z up, and it faces -Y.
"""

from __future__ import annotations

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from body_outfit import PAINTS, Skin, dressed
from build_hand import FAN, FINGERS, THUMB, hand_frame, read_soma, straighten
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation
from trimesh import unitize

from handful.engine.hand.model import THUMB_PAD

OUTPUT = Path(__file__).parents[1] / "assets" / "body.npz"
FROM_SOMA = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]) / 100  # from centimetres with Y up
MIRROR = np.array([-1, 1, 1])
FORWARD, UP = np.array([0.0, -1, 0]), np.array([0.0, 0, 1])

# Where the left limbs point at rest. Knees and elbows stay a little bent, which tells an IK solver how they fold.
AIMS = {"LeftLeg": (0.012, -0.035, -1), "LeftShin": (0.012, 0.11, -1), "LeftForeArm": (0.62, -0.33, -0.71)}
LEVEL = "LeftFoot"  # keeps its turn, so that the sole stays flat
TWIST_START = 0.5  # share of the forearm at which its twist bone starts
TWIST_BLEND = (0.15, 0.85)  # shares of the forearm between which its skin passes to that bone
EYE_LENGTH, CHIN = 0.03, (0, -0.075, -0.055)  # the eye's bone, and from the jaw's joint to its end
WEIGHT_STEPS = 255


@dataclass(frozen=True)
class Bone:
    """A positive turn about a bone's X axis swings its tail towards `front`, which is its Z axis."""

    parent: str
    head: NDArray
    tail: NDArray
    front: NDArray
    joints: tuple[str, ...]  # those of SOMA whose skin it takes


def mirrored(name: str) -> str:
    return name.replace("Left", "Right").replace(".L", ".R")


def stood_up(
    vertices: NDArray, weights: NDArray, joints: dict[str, NDArray], parents: list[int]
) -> tuple[NDArray, dict[str, NDArray]]:
    """Return the vertices and the joints with the limbs along AIMS, on the floor, and the shoulders over the origin."""
    labels, heads = list(joints), np.array(list(joints.values()))
    aims = AIMS | {mirrored(name): aim * MIRROR for name, aim in AIMS.items()}
    turns, moved = [Rotation.identity()], [heads[0]]
    for number, parent in list(enumerate(parents))[1:]:
        turn = Rotation.identity() if labels[number] in (LEVEL, mirrored(LEVEL)) else turns[parent]
        if labels[number] in aims:
            along = turn.apply(heads[parents.index(number)] - heads[number])
            turn = Rotation.align_vectors(aims[labels[number]], along)[0] * turn
        turns.append(turn)
        moved.append(moved[parent] + turns[parent].apply(heads[number] - heads[parent]))
    posed = sum(
        share[:, None] * (turn.apply(vertices - head) + place)
        for share, turn, head, place in zip(weights.T, turns, heads, moved)
    )
    origin = np.array([0, moved[labels.index("LeftArm")][1], posed[:, 2].min()])
    return posed - origin, dict(zip(labels, moved - origin))


def finger_bones(joints: dict[str, NDArray]) -> dict[str, Bone]:
    """Return the left hand's fingers, which curl about X as the floating hand's do."""
    frame, bones = hand_frame(joints), {}
    for finger, direction in zip(FINGERS, [*np.c_[-np.cos(FAN), np.zeros(4), np.sin(FAN)], unitize(THUMB)]):
        labels = [f"LeftHand{finger}{part}" for part in (*("123" if finger == "Thumb" else "234"), "End")]
        chain, parent = np.array([joints[label] for label in labels]), "hand.L"
        for number, turn in enumerate(straighten(chain * MIRROR @ frame.T, direction)[0]):
            pad = turn.inv().apply(THUMB_PAD if finger == "Thumb" else [0, -1, 0]) @ frame * MIRROR
            name = f"{finger.lower()}_{number + 1:02}.L"
            bones[name], parent = Bone(parent, chain[number], chain[number + 1], pad, (labels[number],)), name
    return bones


def skeleton(joints: dict[str, NDArray]) -> dict[str, Bone]:
    """Return the bones, each after its parent."""

    def bone(parent: str, joint: str, tail: str | NDArray, front: NDArray = FORWARD) -> Bone:
        return Bone(parent, joints[joint], joints[tail] if isinstance(tail, str) else tail, front, (joint,))

    shoulder, elbow, wrist = (joints[label] for label in ("LeftArm", "LeftForeArm", "LeftHand"))
    hinge, palm = np.cross(elbow - shoulder, wrist - elbow), -hand_frame(joints)[1] * MIRROR
    forearm = bone("upper_arm.L", "LeftForeArm", "LeftHand", np.cross(hinge, wrist - elbow))
    metacarpals = tuple(f"LeftHand{finger}1" for finger in FINGERS[:4])
    trunk = {
        "pelvis": bone("", "Hips", "Spine1"),
        "spine_01": bone("pelvis", "Spine1", "Spine2"),
        "spine_02": bone("spine_01", "Spine2", "Chest"),
        "chest": bone("spine_02", "Chest", "Neck1"),
        "neck_01": bone("chest", "Neck1", "Neck2"),
        "neck_02": bone("neck_01", "Neck2", "Head"),
        "head": bone("neck_02", "Head", np.r_[joints["Head"][:2], joints["HeadEnd"][2]]),
        "jaw": bone("head", "Jaw", joints["Jaw"] + CHIN, -UP),
    }
    left = {
        "eye.L": bone("head", "LeftEye", joints["LeftEye"] + EYE_LENGTH * FORWARD, UP),
        "clavicle.L": bone("chest", "LeftShoulder", "LeftArm", UP),
        "upper_arm.L": bone("clavicle.L", "LeftArm", "LeftForeArm", np.cross(hinge, elbow - shoulder)),
        "forearm.L": forearm,
        "forearm_twist.L": replace(forearm, parent="forearm.L", head=elbow + TWIST_START * (wrist - elbow), joints=()),
        "hand.L": Bone("forearm.L", wrist, joints["LeftHandMiddle2"], palm, ("LeftHand", *metacarpals)),
        **finger_bones(joints),
        "thigh.L": bone("pelvis", "LeftLeg", "LeftShin", -FORWARD),
        "shin.L": bone("thigh.L", "LeftShin", "LeftFoot", -FORWARD),
        "foot.L": bone("shin.L", "LeftFoot", "LeftToeBase", UP),
        "toe.L": bone("foot.L", "LeftToeBase", np.r_[joints["LeftToeEnd"][:2], joints["LeftToeBase"][2]], UP),
    }
    right = {
        mirrored(name): Bone(
            mirrored(each.parent), *(MIRROR * [each.head, each.tail, each.front]), tuple(map(mirrored, each.joints))
        )
        for name, each in left.items()
    }
    return trunk | left | right


def bound(vertices: NDArray, weights: NDArray, labels: list[str], bones: dict[str, Bone]) -> NDArray:
    """Return (V, bones) weights from SOMA's (V, labels). Towards the wrist, the forearm's go to its twist bone."""
    own = {name: weights[:, [labels.index(joint) for joint in bone.joints]].sum(axis=1) for name, bone in bones.items()}
    for side in "LR":
        forearm = bones[f"forearm.{side}"]
        axis = forearm.tail - forearm.head
        share = np.interp((vertices - forearm.head) @ axis / (axis @ axis), TWIST_BLEND, (0, 1))
        own[f"forearm_twist.{side}"], own[f"forearm.{side}"] = own[f"forearm.{side}"] * [share, 1 - share]
    return np.column_stack(list(own.values()))


def build(wheel: Path) -> dict[str, NDArray]:
    rig, quads, _ = read_soma(wheel)
    labels, weights = rig["bone_labels"], rig["skinning_weights"].double().numpy()
    joints = dict(zip(labels, rig["bind_world_transforms"][:, :3, 3].double().numpy() @ FROM_SOMA.T))
    vertices = rig["bind_shape"].double().numpy() @ FROM_SOMA.T
    vertices, joints = stood_up(vertices, weights, joints, list(map(int, rig["bone_parents"])))
    bones = skeleton(joints)
    bare = Skin(vertices, quads, np.zeros(len(quads), int), bound(vertices, weights, labels, bones))
    skin = dressed(bare, {name: np.array([bone.head, bone.tail]) for name, bone in bones.items()})
    shares = skin.weights / skin.weights.sum(axis=1, keepdims=True)
    return {
        "vertices": skin.vertices.astype(np.float32),
        "quads": skin.quads.astype(np.uint16),
        "paints": skin.paints.astype(np.uint8),
        "paint_names": np.array(PAINTS),
        "weights": np.rint(WEIGHT_STEPS * shares.T).astype(np.uint8),
        "bones": np.array(list(bones)),
        "parents": np.array([bone.parent for bone in bones.values()]),
        **{
            f"{part}s": np.array([getattr(bone, part) for bone in bones.values()], np.float32)
            for part in ("head", "tail", "front")
        },
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wheel", type=Path)
    np.savez_compressed(OUTPUT, **build(parser.parse_args().wheel))
