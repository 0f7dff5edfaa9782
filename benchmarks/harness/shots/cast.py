"""The characters of a folder: each is imported once, brought to an adult's size, and kept as a .blend."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from judges.shots.reader import Anatomy, find_anatomy
from mathutils import Matrix, Vector

from handful.cli.blender_files import IMPORTERS
from handful.engine.arrays import Array

from ..character_measures import surface
from ..props import FPS

WOMEN = ("Anna", "Clara", "Emma", "Grace", "Iris", "Kate", "Maria", "Olga")
MEN = ("Ben", "David", "Felix", "Henry", "Jack", "Leo", "Noah", "Peter")
SUFFIXES = (".fbx", ".glb", ".gltf")
ADULT_HEIGHTS, ADULT_HEIGHT = (1.5, 2.0), 1.8  # metres; a character outside the range is scaled to that height
IDLE_ACTION = "Idle_Loop"
IDLE_REPEATS = 200
HANGING = np.radians(14)  # between a lowered arm and the vertical, which clears the hips


@dataclass(frozen=True)
class Actor:
    """A character that stands on the origin and faces -Y. Lengths are in metres."""

    name: str
    source: str  # its file's stem
    blend: Path
    anatomy: Anatomy
    height: float
    shoulder_height: float
    front: float  # of its belly and thighs, from the origin
    arm_length: float  # from the shoulder to the wrist

    @property
    def possessive(self) -> str:
        return "her" if self.name in WOMEN else "his"


def import_cast(characters: Path, folder: Path) -> list[Actor]:
    return import_files(sorted(path for path in characters.rglob("*") if path.suffix.lower() in SUFFIXES), folder)


def import_files(files: list[Path], folder: Path) -> list[Actor]:
    """Import up to eight women and eight men, who are told apart by "female" in the file's name."""
    names = {True: list(WOMEN), False: list(MEN)}
    return [_import(path, left.pop(0), folder) for path in files if (left := names["female" in path.stem.lower()])]


def bundled_actor(folder: Path) -> Actor:
    """Return the body that Add Performer gives. The add-on must be registered."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.handful.add_performer()
    return _keep("bundled", "Sam", folder)


def _import(path: Path, name: str, folder: Path) -> Actor:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = FPS
    IMPORTERS[path.suffix.lower()](filepath=str(path))
    return _keep(path.stem, name, folder)


def _keep(source: str, name: str, folder: Path) -> Actor:
    """Measure the open scene's character, and write it to the folder."""
    scene = bpy.context.scene
    armature = next(obj for obj in scene.objects if obj.type == "ARMATURE")
    skins = [obj for obj in scene.objects if obj.type == "MESH" and obj.find_armature() == armature]
    bpy.data.batch_remove([obj for obj in scene.objects if obj != armature and obj not in skins])
    armature.animation_data_clear()  # some files key the object itself to the origin
    for bone in armature.pose.bones:
        bone.matrix_basis = Matrix()
    armature.name = name
    bpy.context.view_layer.update()
    height = surface(skins)[0][:, 2].max()
    if not ADULT_HEIGHTS[0] <= height <= ADULT_HEIGHTS[1]:
        armature.matrix_world = Matrix.Scale(ADULT_HEIGHT / height, 4) @ armature.matrix_world
        bpy.context.view_layer.update()
    anatomy, vertices = find_anatomy(armature), surface(skins)[0]
    shoulder, wrist = (_joint(armature, bones["left"]) for bones in (anatomy.upper_arms, anatomy.hands))
    belly = (np.abs(vertices[:, 2] / shoulder.z - 0.62) < 0.15) & (np.abs(vertices[:, 0]) < shoulder.x)
    blend, idle = folder / f"{name}.blend", {action for action in bpy.data.actions if action.name == IDLE_ACTION}
    bpy.data.libraries.write(str(blend), {armature, *skins, *idle})
    sizes = float(vertices[:, 2].max()), shoulder.z, float(-vertices[belly, 1].min()), (wrist - shoulder).length
    return Actor(name, source, blend, anatomy, *sizes)


def _joint(armature: bpy.types.Object, bone: str) -> Vector:
    return armature.matrix_world @ armature.pose.bones[bone].head


def summon(actor: Actor, place: Array, heading: float, idle: bool) -> None:
    """Stand a character at a (2,) place of the scene. With `idle` it plays its idle loop, or else lowers its arms."""
    with bpy.data.libraries.load(str(actor.blend)) as (stored, wanted):
        wanted.objects, wanted.actions = stored.objects, stored.actions if idle else []
    for obj in wanted.objects:
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.update()
    armature = bpy.data.objects[actor.name]
    if wanted.actions:
        track = armature.animation_data_create().nla_tracks.new()
        track.strips.new(IDLE_ACTION, 0, wanted.actions[0]).repeat = IDLE_REPEATS
    elif idle:
        _lower_arms(armature, actor.anatomy)
    armature.matrix_world = Matrix.Translation((*place, 0)) @ Matrix.Rotation(heading, 4, "Z") @ armature.matrix_world


def _lower_arms(armature: bpy.types.Object, anatomy: Anatomy) -> None:
    for side, sign in (("right", -1), ("left", 1)):
        bone, shoulder = armature.pose.bones[anatomy.upper_arms[side]], _joint(armature, anatomy.upper_arms[side])
        hanging = Vector((sign * np.sin(HANGING), 0, -np.cos(HANGING)))
        turn = (_joint(armature, anatomy.hands[side]) - shoulder).rotation_difference(hanging).to_matrix().to_4x4()
        turn = Matrix.Translation(shoulder) @ turn @ Matrix.Translation(-shoulder)
        bone.matrix = armature.matrix_world.inverted() @ turn @ armature.matrix_world @ bone.matrix
