"""Scenes with a prop and a character, and what Blender makes of them."""

import bpy
import numpy as np
from harness import characters
from harness.character_measures import fingertips, measure, measure_floating

from handful.addon.character.actions import TRANSFER, is_marked
from handful.addon.character.transfer import transfer_takes
from handful.addon.curves import curves_of, playing_strips
from handful.addon.takes import store

SHOULDERS = np.array([0, 0.44, 0.28])  # of the usual performer, for a prop on the origin


def unreal_name(side, part):
    if part[-1].isdigit():
        return f"{part[:-1]}_0{part[-1]}_{side[0]}" if part[-1] != "4" else ""
    words = {"hips": "pelvis", "spine": "spine_01", "chest": "spine_03", "neck": "neck_01", "shin": "calf"}
    word = (words | {"upper_arm": "upperarm", "forearm": "lowerarm", "cuff": "lowerarm_twist_01"}).get(part, part)
    return f"{word}_{side[0]}" if side else word


def vrm_name(side, part):
    if part[-1].isdigit():
        places = ("Metacarpal", "Proximal", "Distal") if "thumb" in part else ("Proximal", "Intermediate", "Distal")
        return (
            side + part[:-1].replace("pinky", "little").title() + places[int(part[-1]) - 1] if part[-1] != "4" else ""
        )
    words = {"clavicle": "Shoulder", "upper_arm": "UpperArm", "forearm": "LowerArm", "thigh": "UpperLeg"}
    return side + (words | {"shin": "LowerLeg"}).get(part, part.title()) if side else part


def vroid_name(side, part):
    word = part.replace("pinky", "little").title() if part[-1].isdigit() else vrm_name(side, part).removeprefix(side)
    return f"J_Bip_{side[:1].upper() or 'C'}_{word.replace('4', '3_end')}"


def smplx_name(side, part):
    words = {"hips": "pelvis", "spine": "spine1", "chest": "spine3", "clavicle": "collar", "upper_arm": "shoulder"}
    words |= {"forearm": "elbow", "hand": "wrist", "thigh": "hip", "shin": "knee", "foot": "ankle"}
    return "" if part.endswith("4") else "_".join(filter(None, (side, words.get(part, part))))


def unreal_joints():
    """In an A pose, with a bone for the forearm's twist and a metacarpal under each finger."""
    parts = {}
    for part, (parent, place) in characters.joints(droop=0.8).items():
        side, _, name = part.partition("_")
        if name.endswith("1") and name != "thumb1":
            parent = f"{part[:-1]}_metacarpal"
            parts[parent] = (f"{side}_hand", 0.7 * parts[f"{side}_hand"][1] + 0.3 * place)
        parts[part] = (parent, place)
        if name == "hand":
            parts[f"{side}_cuff"] = (f"{side}_forearm", (parts[f"{side}_forearm"][1] + place) / 2)
    return parts


def can(location=(0, 0, 0), name="Can"):
    """Selected, and standing on `location`."""
    bpy.ops.mesh.primitive_cylinder_add(radius=0.033, depth=0.12, location=np.add(location, (0, 0, 0.06)))
    bpy.context.object.name = name
    return bpy.context.object


def animate(prompt="pick up the can", **options):
    bpy.ops.handful.animate(prompt=prompt, source="SCRIPTED", **{"hand": "RIGHT"} | options)
    return store.load(bpy.context.scene)[-1]


def transfer(character):
    return transfer_takes(bpy.context, character.armature)


def strips(character):
    return [strip for strip in playing_strips(character.armature) if is_marked(strip, TRANSFER)]


def walk(character, speed=0.0, cyclic=True):
    """Swing the arms and the head, and go along -Y at `speed` metres a second."""
    armature = character.armature
    for part, angle in (("right_upper_arm", 0.3), ("left_upper_arm", -0.3), ("head", 0.15), ("spine", 0.04)):
        bone = armature.pose.bones[character.bones[part]]
        bone.rotation_mode = "XYZ"
        for frame, sign in ((1, 1), (16, -1), (31, 1)):
            bone.rotation_euler.x = sign * angle
            bone.keyframe_insert("rotation_euler", frame=frame)
    for curve in curves_of(armature) if cyclic else ():
        curve.modifiers.new("CYCLES")
    for frame in (301, 1) if speed else ():
        armature.location.y += 10 * speed * (-1 if frame > 1 else 1)
        armature.keyframe_insert("location", frame=frame)
    for curve in curves_of(armature):
        for key in curve.keyframe_points if curve.data_path == "location" else ():
            key.interpolation = "LINEAR"
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)


def places(character, frames, parts=None):
    """(T, N, 3) of the joints."""
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        rows.append([character.place(part) for part in parts or character.bones])
    return np.array(rows)


def assert_carries(character, prop, first, last, step=4):
    frames = range(first, last + 1, step)
    gripping = measure_floating(prop, frames).gripping()
    contact = measure(character.skins, fingertips(character.bones), prop, frames)
    assert sum(frames.any() for frames in gripping.values()) >= 2
    assert contact.widest_gap(gripping) < 0.003
    assert contact.depths.max() < 0.004
