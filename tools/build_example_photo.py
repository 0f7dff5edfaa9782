"""Render the docs' example photo, a hand that holds the sample mug, and the mask of the mug in it.

    python tools/build_example_photo.py

The grasp is one that Handful itself finds. Needs bpy, and Handful installed.
"""

from __future__ import annotations

import math
from pathlib import Path

import bpy
import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

from handful.addon import names, preview
from handful.addon.bake.shaders import shader_inputs
from handful.addon.preview.camera import LENS_MM, aim
from handful.addon.preview.encode import render_scene
from handful.cli.blender_shot import animate_file
from handful.engine.formats import Convention
from handful.engine.photo.image_file import FILM_DIAGONAL
from handful.engine.request import Request

EXAMPLES = Path(__file__).parents[1] / "examples"
REQUEST = Request("pick up the mug by the body", seed=0, source="scripted")
VIEW = preview.View(azimuth=20, elevation=20)
SIZE, SAMPLES = (640, 480), 12
ROOM = 1.35  # the picture's extent, over that of the hand and the mug
SLEEVE_COLOUR = (0.25, 0.07, 0.04, 1)
# Metres up the arm from the wrist joint, and the sleeve's radius there: a cuff, and then looser cloth.
SLEEVE = ((0.012, 0.022), (0.008, 0.031), (0.014, 0.034), (0.045, 0.035), (0.05, 0.036), (0.08, 0.045), (0.6, 0.06))
SEGMENTS = 16


def add_sleeve(shot: preview.Shot, frame: int) -> None:
    wrist = shot.clip.hands[0].transforms()[frame, 0]
    angles = np.linspace(0, 2 * np.pi, SEGMENTS, endpoint=False)
    rings = [[(along, 0.85 * radius * np.cos(a), 1.1 * radius * np.sin(a)) for a in angles] for along, radius in SLEEVE]
    numbers = np.arange(len(SLEEVE) * SEGMENTS).reshape(-1, SEGMENTS)
    beside = np.roll(numbers, -1, axis=1)
    quads = np.stack([numbers[:-1], beside[:-1], beside[1:], numbers[1:]], axis=-1).reshape(-1, 4)
    mesh = bpy.data.meshes.new("Sleeve")
    mesh.from_pydata(np.concatenate(rings).tolist(), [], quads.tolist(), shade_flat=False)
    mesh.materials.append(cloth := bpy.data.materials.new("Cloth"))
    shader = shader_inputs(cloth)
    shader["Base Color"].default_value, shader["Roughness"].default_value = SLEEVE_COLOUR, 0.9
    sleeve = bpy.data.objects.new("Sleeve", mesh)
    sleeve.matrix_world = wrist.T.tolist()
    sleeve.modifiers.new("Subdivision", "SUBSURF")
    shot.scene.collection.objects.link(sleeve)


def render_mask(shot: preview.Shot) -> Image.Image:
    """The mug glows, and all else is black."""
    white, black = (bpy.data.materials.new(name) for name in ("White", "Black"))
    for material, glow in ((white, 1), (black, 0)):
        shader = shader_inputs(material)
        shader["Base Color"].default_value, shader["Specular IOR Level"].default_value = (0, 0, 0, 1), 0
        shader["Emission Strength"].default_value = glow
    for obj in shot.scene.objects:
        for slot in obj.material_slots:
            slot.material = white if obj in shot.props else black
    shader_inputs(shot.scene.world, "BACKGROUND")["Strength"].default_value = 0
    shot.scene.cycles.samples, shot.scene.cycles.use_denoising = 4, False
    return Image.fromarray(render_scene(shot.scene)[..., 0] > 180)


def main() -> None:
    shot = animate_file(EXAMPLES / "mug.glb", REQUEST, Convention(), (), None, None)
    frame = shot.grasp_frame
    add_sleeve(shot, frame)
    preview.dress(shot, samples=SAMPLES)
    next(obj for obj in shot.scene.objects if names.role(obj) == "skin").modifiers.new("Subdivision", "SUBSURF")
    shot.show(frame)
    points = shot.grasp_points(frame)
    aim(shot, VIEW, points.mean(axis=0) + ROOM * (points - points.mean(axis=0)), SIZE)
    exif = Image.Exif()
    focal = LENS_MM / shot.scene.camera.data.sensor_width * SIZE[0]
    exif.get_ifd(IFD.Exif)[Base.FocalLengthIn35mmFilm] = round(focal * FILM_DIAGONAL / math.hypot(*SIZE))
    Image.fromarray(render_scene(shot.scene)).save(EXAMPLES / "held_mug.jpg", quality=90, exif=exif)
    render_mask(shot).save(EXAMPLES / "held_mug_mask.png", optimize=True)


if __name__ == "__main__":
    main()
