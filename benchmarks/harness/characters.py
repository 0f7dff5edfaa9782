"""Characters to transfer to. They stand on the origin and face -Y, and nothing of Handful's own hand is in them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import addon_utils
import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from handful.engine.arrays import Array, transform, unit

from .character_skins import add_skin, body_limbs, hand_limbs

SIGNS = {"right": -1, "left": 1}
DIGITS = ("thumb", "index", "middle", "ring", "pinky")
TRUNK = {
    "hips": (None, (0, 0, 0.98)),
    "spine": ("hips", (0, 0, 1.08)),
    "chest": ("spine", (0, 0, 1.28)),
    "neck": ("chest", (0, 0.01, 1.5)),
    "head": ("neck", (0, 0, 1.59)),
}
LEFT_SIDE = {  # in a T pose
    "clavicle": ("chest", (0.04, 0.01, 1.45)),
    "upper_arm": ("clavicle", (0.18, 0.02, 1.44)),
    "forearm": ("upper_arm", (0.46, 0.025, 1.44)),
    "hand": ("forearm", (0.73, 0.02, 1.44)),
    "thigh": ("hips", (0.09, 0, 0.93)),
    "shin": ("thigh", (0.1, 0, 0.52)),
    "foot": ("shin", (0.1, 0.02, 0.09)),
}
# From the left wrist: each digit's first joint, its direction, and its bones' lengths. The hand measures 217 mm, 15%
# more than Handful's. Its palm is 52% of that where Handful's is 48%, it is wider, and its thumb and pinky are longer.
LEFT_HAND = {
    "thumb": ((0.028, -0.028, -0.014), (0.72, -0.56, -0.4), (0.05, 0.038, 0.036)),
    "index": ((0.11, -0.035, -0.002), (1, -0.12, -0.04), (0.041, 0.027, 0.027)),
    "middle": ((0.113, -0.008, 0.002), (1, -0.01, -0.04), (0.046, 0.03, 0.028)),
    "ring": ((0.107, 0.018, -0.001), (1, 0.1, -0.04), (0.043, 0.029, 0.027)),
    "pinky": ((0.097, 0.042, -0.007), (1, 0.22, -0.04), (0.036, 0.024, 0.025)),
}

Namer = Callable[[str, str], str]  # from a side, or "", and a part such as "forearm" or "index2"


@dataclass(frozen=True, eq=False)
class Character:
    armature: bpy.types.Object
    bones: dict[str, str]  # by part, such as "head" or "right_index3"

    def place(self, part: str) -> Array:
        """Where a part's joint is now."""
        return np.array(self.armature.matrix_world @ self.armature.pose.bones[self.bones[part]].head)

    @property
    def skins(self) -> list[bpy.types.Object]:
        return [child for child in self.armature.children if child.type == "MESH"]

    def stand(self, between_shoulders: Array, heading: float = 0.0) -> None:
        self.armature.rotation_euler.z = heading
        bpy.context.view_layer.update()
        middle = (self.place("left_upper_arm") + self.place("right_upper_arm")) / 2
        self.armature.location = np.array(self.armature.location) + between_shoulders - middle
        bpy.context.view_layer.update()


def mixamo_name(side: str, part: str) -> str:
    words = {"chest": "Spine2", "clavicle": "Shoulder", "upper_arm": "Arm", "forearm": "ForeArm", "thigh": "UpLeg"}
    word = f"Hand{part.title()}" if part[-1].isdigit() else (words | {"shin": "Leg"}).get(part, part.title())
    return f"mixamorig:{side.title()}{word}"


def joints(digits: tuple[str, ...] = DIGITS, droop: float = 0.0) -> dict[str, tuple[str | None, Array]]:
    """Each part's parent and place. A digit's fourth is its tip. The arms `droop` so many radians from a T pose."""
    left = {part: (parent, np.array(place)) for part, (parent, place) in LEFT_SIDE.items()}
    for digit in digits:
        base, way, lengths = LEFT_HAND[digit]
        for number, along in enumerate(np.cumsum([0, *lengths]), 1):
            place = left["hand"][1] + base + along * unit(way)
            left[f"{digit}{number}"] = (f"{digit}{number - 1}" if number > 1 else "hand", place)
    found = {part: (parent, np.array(place)) for part, (parent, place) in TRUNK.items()}
    shoulder, lowered = left["upper_arm"][1], Rotation.from_rotvec([0, droop, 0])
    for side, sign in SIGNS.items():
        for part, (parent, place) in left.items():
            place = shoulder + lowered.apply(place - shoulder) if place[0] > shoulder[0] else place
            found[f"{side}_{part}"] = (parent if parent in TRUNK else f"{side}_{parent}", place * [sign, 1, 1])
    return found


def humanoid(
    name: str,
    namer: Namer,
    parts: dict[str, tuple[str | None, Array]],
    centimetres: bool = False,
    stubs: bool = False,
) -> Character:
    """With `centimetres` it lies on its back, 100 times too large, and the object rights that, as an FBX file's does.

    With `stubs` its bones point anywhere, as those of a format that stores only joints.
    """
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(armature)
    if centimetres:
        armature.scale, armature.rotation_euler.x = (0.01,) * 3, np.pi / 2
    bpy.context.view_layer.update()
    inward, rng = np.array(armature.matrix_world.inverted()), np.random.default_rng(0)
    bones = {part: namer(*(part.split("_", 1) if part.split("_")[0] in SIGNS else ("", part))) for part in parts}
    bones = {part: bone for part, bone in bones.items() if bone}
    active, bpy.context.view_layer.objects.active = bpy.context.view_layer.objects.active, armature
    bpy.ops.object.mode_set(mode="EDIT")
    for part, bone_name in bones.items():
        parent, head = parts[part]
        ahead = (place for above, place in parts.values() if above == part and not np.allclose(place, head))
        tail = head + 0.03 * unit(rng.normal(size=3)) if stubs else next(ahead, head + np.array([0, 0, 0.02]))
        bone = armature.data.edit_bones.new(bone_name)
        bone.head, bone.tail = transform(inward, np.array([head, tail]))
        bone.roll, bone.parent = rng.uniform(-3, 3), armature.data.edit_bones.get(bones.get(parent, ""))
    bpy.ops.object.mode_set(mode="OBJECT")
    armature.select_set(False)
    bpy.context.view_layer.objects.active = active
    return Character(armature, bones)


def clothe(character: Character, places: dict[str, Array], girth: float, cell: float, body: bool = True) -> Character:
    """Give it hands whose fingers have a radius of `girth` and faces of about `cell` metres, and a coarser body."""
    bones = character.bones
    for side in SIGNS:
        digits = {
            digit: (
                [bones[f"{side}_{digit}{n}"] for n in (1, 2, 3)],
                [places[f"{side}_{digit}{n}"] for n in (1, 2, 3, 4)],
            )
            for digit in DIGITS
            if f"{side}_{digit}1" in bones
        }
        forearm, hand = f"{side}_forearm", f"{side}_hand"
        limbs = hand_limbs(
            bones.get(f"{side}_cuff", bones[forearm]), bones[hand], places[forearm], places[hand], digits, girth
        )
        add_skin(character.armature, f"{side.title()} Glove", limbs, cell, 0.0022)
    if body:
        add_skin(character.armature, "Body", body_limbs(bones, places), 0.017, 0.008)
    return character


def mixamo(digits: tuple[str, ...] = DIGITS, body: bool = True) -> Character:
    parts = joints(digits)
    character = humanoid("Mixamo", mixamo_name, parts, centimetres=True)
    return clothe(character, {part: place for part, (_, place) in parts.items()}, 0.0098, 0.004, body)


def rigify(skin: bool = True) -> Character:
    """The human that Blender ships, generated."""
    addon_utils.enable("rigify", default_set=True)
    bpy.ops.object.armature_human_metarig_add()
    source = bpy.context.object
    bpy.ops.pose.rigify_generate()
    armature = bpy.context.object
    bpy.data.objects.remove(source)
    addon_utils.disable("rigify", default_set=True)
    armature.select_set(False)
    bones = {"hips": "DEF-spine", "spine": "DEF-spine.001", "chest": "DEF-spine.003", "head": "DEF-spine.006"}
    places = {}
    for side in SIGNS:
        suffix = side[0].upper()
        bones |= {f"{side}_{part}": f"DEF-{part}.{suffix}" for part in LEFT_SIDE if part != "clavicle"}
        bones[f"{side}_cuff"] = f"DEF-forearm.{suffix}.001"
        for digit in DIGITS:
            stem = digit if digit == "thumb" else f"f_{digit}"
            bones |= {f"{side}_{digit}{n}": f"DEF-{stem}.0{n}.{suffix}" for n in (1, 2, 3)}
            places[f"{side}_{digit}4"] = np.array(armature.data.bones[bones[f"{side}_{digit}3"]].tail_local)
    places |= {part: np.array(armature.data.bones[bone].head_local) for part, bone in bones.items()}
    character = Character(armature, bones)
    return clothe(character, places, 0.008, 0.003) if skin else character


Summoner = Callable[[], Character]


def stored(build: Summoner, path: Path) -> Summoner:
    """Build a character once, and append it from a file from then on."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    character = build()
    names = [obj.name for obj in (character.armature, *character.skins)]
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)

    def summon() -> Character:
        with bpy.data.libraries.load(str(path)) as (_, wanted):
            wanted.objects = list(names)
        for obj in wanted.objects:
            bpy.context.scene.collection.objects.link(obj)
        bpy.context.view_layer.update()
        return Character(wanted.objects[0], character.bones)

    return summon
