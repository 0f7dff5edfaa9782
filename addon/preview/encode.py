"""Rendering to pixels, and pixels to files.

Blender reads `#` and braces in an output path as patterns, so it only ever renders into a scratch folder.
"""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

from ...engine.arrays import Array
from ...engine.files import confirm_whole, replacing, writing
from .camera import aim, best_view
from .shot import Shot


def render(shot: Shot, frame: int, caption: str = "") -> Array:
    shot.show(frame)
    return render_scene(shot.scene, caption)


def render_scene(scene: bpy.types.Scene, caption: str = "") -> Array:
    """Return the current frame through the scene's camera, as (height, width, 3) sRGB bytes, top row first."""
    settings = scene.render
    settings.use_stamp, settings.stamp_note_text = bool(caption), f" {caption}"
    _set_format(settings, "IMAGE", "PNG")
    with tempfile.TemporaryDirectory() as folder:
        settings.filepath = str(Path(folder, "frame.png"))
        bpy.ops.render.render(write_still=True)
        with writing(Path(settings.filepath)):
            confirm_whole(Path(settings.filepath))
        with Image.open(settings.filepath) as image:
            return np.array(image.convert("RGB"))


def save_picture(pixels: Array, path: Path) -> None:
    """Write (height, width, 3) bytes in the format that the suffix names."""
    with replacing(path) as scratch:
        Image.fromarray(np.asarray(pixels, np.uint8)).save(scratch, quality=92)


def save_video(shot: Shot, path: Path, size: tuple[int, int] = (640, 480)) -> None:
    """Write the whole clip as H.264 in an .mp4, from a fixed camera. The width and height must be even."""
    scene, settings = shot.scene, shot.scene.render
    aim(shot, best_view(shot), shot.all_points(), size)
    scene.frame_start, scene.frame_end, scene.frame_step = shot.scene_frames[0], shot.scene_frames[-1], 1
    settings.use_stamp = False
    _set_format(settings, "VIDEO", "FFMPEG")
    video = settings.ffmpeg
    video.format, video.codec, video.constant_rate_factor, video.audio_codec = "MPEG4", "H264", "HIGH", "NONE"
    with replacing(path) as scratch, tempfile.TemporaryDirectory() as folder:
        settings.filepath = str(Path(folder, "clip.mp4"))
        bpy.ops.render.render(animation=True)
        confirm_whole(Path(settings.filepath))
        shutil.copyfile(settings.filepath, scratch)


def _set_format(settings: bpy.types.RenderSettings, media_type: str, file_format: str) -> None:
    if bpy.app.version >= (5, 0):
        settings.image_settings.media_type = media_type
    settings.image_settings.file_format = file_format
    settings.image_settings.color_mode, settings.image_settings.color_depth = "RGB", "8"
