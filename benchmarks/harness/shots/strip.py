"""A sheet of Workbench frames of the open scene, by which to judge a shot by eye."""

from __future__ import annotations

import colorsys
import textwrap
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from handful.addon.preview import grid, save_picture
from handful.addon.preview.camera import aim_from
from handful.addon.preview.encode import render_scene
from handful.engine.arrays import unit

from .layout import Layout

TILE, COLUMNS, FRAMES = (500, 440), 4, 12
FONT_SIZE, LINE_HEIGHT, LINE_LETTERS, MOST_LINES = 18, 23, 210, 7
SKIN_COLOUR, TABLE_COLOUR = (0.85, 0.68, 0.55, 1), (0.45, 0.45, 0.47, 1)


def save_strip(moments: dict[int, str], caption: Sequence[str], path: Path) -> None:
    """Draw the frames of `moments` with their titles, and others from the longest stretches between them."""
    scene, font = bpy.context.scene, ImageFont.load_default(FONT_SIZE)
    frames = sorted({scene.frame_start, scene.frame_end, *list(moments)[: FRAMES - 2]})
    while len(frames) < min(FRAMES, scene.frame_end - scene.frame_start + 1):
        widest = int(np.diff(frames).argmax())
        frames.insert(widest + 1, (frames[widest] + frames[widest + 1]) // 2)
    tiles = []
    for frame in frames:
        scene.frame_set(frame)
        tile = Image.fromarray(render_scene(scene))
        ImageDraw.Draw(tile).text((6, 4), f"{frame}  {moments.get(frame, '')}", "white", font)
        tiles.append(np.array(tile))
    sheet = grid(tiles, COLUMNS)
    lines = [line for text in caption for line in textwrap.wrap(text, LINE_LETTERS)][:MOST_LINES]
    banner = Image.new("RGB", (sheet.shape[1], LINE_HEIGHT * len(lines) + 8), "white")
    ImageDraw.Draw(banner).multiline_text((6, 4), "\n".join(lines), "black", font)
    save_picture(np.vstack([np.array(banner), sheet]), path)


def dress(scene: bpy.types.Scene, props: Sequence[str]) -> None:
    """Set a quick render, give each of the named props a colour, and add a camera."""
    scene.render.engine, scene.display.render_aa, scene.view_settings.view_transform = (
        "BLENDER_WORKBENCH",
        "OFF",
        "Standard",
    )
    scene.display.shading.color_type, scene.render.dither_intensity = "OBJECT", 0
    scene.render.image_settings.compression = 0
    for obj in scene.objects:
        obj.color = SKIN_COLOUR if obj.find_armature() else TABLE_COLOUR
    for number, name in enumerate(props):
        scene.objects[name].color = (*colorsys.hsv_to_rgb(0.15 + 0.8 * number / len(props), 0.7, 0.9), 1)
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)


def frame_table(scene: bpy.types.Scene, layout: Layout) -> None:
    """Dress the scene, and aim the camera at the props and the performers from the waist up."""
    dress(scene, [placing.name for placing in layout.props])
    points = [(*corner, layout.table[2]) for placing in layout.props for corner in placing.outline]
    for stand in layout.stands:
        points += [(*stand.place, height) for height in (layout.table[2], stand.actor.height)]
    facing = sum(np.array([np.sin(stand.heading), -np.cos(stand.heading)]) for stand in layout.stands)
    aside = (-0.6, 0) if len(layout.stands) == 1 else (-0.01, 0)  # two who face each other are seen from the side
    aim_from(scene, unit([*unit(facing + aside), 0.45]), np.array(points), TILE)
