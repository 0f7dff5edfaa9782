"""A clip as a judge sees it: a strip of frames over the speed of its wrist, with no word of what it shows."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from handful.addon.preview import grid, save_picture
from handful.addon.preview.camera import aim_from
from handful.addon.preview.encode import render_scene
from handful.engine.arrays import Array, length, unit

from ..props import FPS
from ..shots.layout import Layout
from ..shots.strip import dress
from ..shots.takes import FIRST_FRAME

TILE, FRAMES, PLOT_HEIGHT, ON_A_PAGE = (200, 230), 8, 95, 5
SHOWN = (0.12, 0.93)  # shares of the clip between which the frames are evenly spaced
VIEW, FLOATING_VIEW = (-0.52, -0.85, 0.1), (-0.8, -0.5, 0.45)  # from the front, and the performer's right
FROM_THE_THIGHS, HALF_WIDTH, ROUND_A_PROP = 0.45, 0.38, 0.07  # the share of a body's height; and metres
TOP_SPEED, RULED_SPEEDS = 2.5, (0.0, 0.25, 1.0)  # metres a second. The scale is a square root, so that a tremor shows
BACKDROP = (0.55, 0.68, 0.8)
FONT_SIZE, MARGIN = 16, 6  # pixels


def save_clip_picture(layout: Layout, wrists: Array, prop: Array, name: str, path: Path) -> None:
    """Draw the open scene, in which the working wrists have (N, T, 3) paths and the prop a (T, 3) one."""
    scene, points = bpy.context.scene, [*wrists, prop - ROUND_A_PROP, prop + ROUND_A_PROP]
    dress(scene, [placing.name for placing in layout.props])
    scene.world = bpy.data.worlds.new("Backdrop")
    scene.world.color = BACKDROP
    for stand in layout.stands:
        heights = stand.actor.height * np.array([FROM_THE_THIGHS, 1])
        points.append([(stand.place[0] + x, stand.place[1], z) for x in (-HALF_WIDTH, HALF_WIDTH) for z in heights])
    aim_from(scene, unit(np.array(VIEW if layout.stands else FLOATING_VIEW)), np.concatenate(points), TILE)
    frames, tiles = np.rint(np.linspace(*SHOWN, FRAMES) * (len(prop) - 1)).astype(int), []
    for frame in frames:
        scene.frame_set(FIRST_FRAME + int(frame))
        tiles.append(render_scene(scene))
    strip, speeds = grid(tiles, FRAMES), FPS * length(np.gradient(wrists, axis=1)).max(axis=0)
    save_picture(np.vstack([strip, _plot(speeds, frames, name, strip.shape[1])]), path)


def _plot(speeds: Array, frames: Array, name: str, width: int) -> Array:
    """Return the plot of (T,) speeds over the seconds, with a mark at each of the strip's frames."""
    picture, font = Image.new("RGB", (width, PLOT_HEIGHT), "white"), ImageFont.load_default(FONT_SIZE)
    pen = ImageDraw.Draw(picture)
    across, floor = np.linspace(0, width - 1, len(speeds)), PLOT_HEIGHT - MARGIN
    heights, ruled = (floor * (1 - np.sqrt(np.minimum(each, TOP_SPEED) / TOP_SPEED)) for each in (speeds, RULED_SPEEDS))
    for speed, y in zip(RULED_SPEEDS, ruled):
        pen.line([0, y, width, y], "lightgrey")
        pen.text((width - 2, y), f"{speed:g} m/s" * bool(speed), "grey", font, "rm")
    for second, x in enumerate(across[::FPS]):
        pen.line([x, 0, x, floor], "lightgrey")
        pen.text((x + 2, 0), f"{second} s" * bool(second), "grey", font)
    for x in across[frames]:
        pen.line([x, floor, x, PLOT_HEIGHT], "red", 3)
    pen.line(list(zip(across, heights)), "navy", 2)
    pen.text((2, 0), name, "black", font)
    return np.array(picture)


def save_pages(pictures: Sequence[Path], folder: Path) -> None:
    """Stack some clips' pictures on pages, in the order of their names."""
    ordered = sorted(pictures)
    for number, first in enumerate(range(0, len(ordered), ON_A_PAGE), 1):
        rows = [np.array(Image.open(path).convert("RGB")) for path in ordered[first : first + ON_A_PAGE]]
        save_picture(np.vstack(rows), folder / f"page_{number:02}.png")
