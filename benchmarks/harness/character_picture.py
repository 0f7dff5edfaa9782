"""Draw the picture in docs/characters.md. From the benchmarks folder: python -m harness.character_picture"""

from __future__ import annotations

from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from handful.addon.preview import grid, save_picture
from handful.addon.preview.camera import aim_from
from handful.addon.preview.encode import render_scene
from handful.addon.preview.studio import light, plain_material
from handful.addon.takes import store

from . import characters
from .character_measures import surface
from .command import workbench

ROOT = Path(__file__).parents[2]
TILE = (300, 380)
TABLE = 0.92


def lower_arms(character: characters.Character) -> None:
    for side, sign in characters.SIGNS.items():
        bone = character.armature.pose.bones[character.bones[f"{side}_upper_arm"]]
        turn = Matrix.Rotation(-1.35 * sign, 4, "Z")  # the armature's Z is the world's -Y
        bone.matrix = Matrix.Translation(bone.head) @ turn @ Matrix.Translation(-bone.head) @ bone.matrix


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, character = bpy.context.scene, characters.mixamo()
    lower_arms(character)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, -0.62, TABLE - 0.02), scale=(1.1, 0.7, 0.04))
    bpy.context.object.data.materials.append(plain_material("Table", (0.4, 0.3, 0.2), 0.8))
    wood = plain_material("Mannequin", (0.7, 0.5, 0.33), 0.5)
    for skin in character.skins:
        skin.data.materials.append(wood)
    bpy.ops.import_scene.gltf(filepath=str(ROOT / "examples" / "mug.glb"))
    mug = bpy.data.objects["Mug"]
    mug.location = (-0.12, -0.46, TABLE)
    bpy.ops.handful.animate(prompt="drink from the mug", hand="RIGHT")
    bpy.ops.handful.transfer()

    take, pictures = store.load(scene)[-1], []
    contact, sip = take.holds[0].first, round(0.62 * take.end)
    body = np.array([[x, y, z] for x in (-0.25, 0.2) for y in (-0.45, 0.05) for z in (0.85, 1.78)])
    light(scene, samples=24)
    for frame, close in ((take.start, False), (contact, False), (sip, False), (contact + 15, True)):
        scene.frame_set(frame)
        near = np.r_[surface([mug])[0], [character.place("right_hand")]]
        aim_from(scene, np.array([-0.8, -0.55, 0.25]), near if close else body, TILE)
        pictures.append(render_scene(scene))
    save_picture(grid(pictures, len(pictures)), ROOT / "docs" / "images" / "character.webp")


if __name__ == "__main__":
    with workbench():
        main()
