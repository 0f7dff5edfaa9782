"""Conversions between Blender's images and picture files."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from PIL import Image

from ...engine.arrays import Array
from ...engine.errors import HandfulError
from ...engine.photo.srgb import to_bytes, to_srgb
from .job import Picture

READ_BY_BLENDER_ALONE = {"OPEN_EXR", "OPEN_EXR_MULTILAYER", "HDR", "CINEON", "DPX", "JPEG2000", "IRIS"}


def picture_of(image: bpy.types.Image) -> Picture:
    """Return an image as a picture: its own file if possible, since Blender drops rotation, lens and profile."""
    width, height = image.size  # which loads it, and so tells its format
    if image.source == "FILE" and not image.is_dirty and image.file_format not in READ_BY_BLENDER_ALONE:
        if image.packed_file:
            return Picture(image.name, image.packed_file.data)
        path = Path(bpy.path.native_pathsep(bpy.path.abspath(image.filepath, library=image.library))).absolute()
        if path.is_file() or not width:
            return Picture.at(path)
    if not width:
        raise HandfulError(f'The image "{image.name}" has no pixels to read, so save it as a file and choose that.')
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    pixels = np.nan_to_num(pixels[::-1], copy=False)
    if image.is_float and not image.colorspace_settings.is_data:
        pixels[..., :3] = to_srgb(pixels[..., :3])
    return Picture(image.name, _encoded(to_bytes(pixels[..., 0] if image.channels == 1 else pixels), "TIFF"))


def pack_photo(image: bpy.types.Image, pixels: Array) -> None:
    """Pack (H, W, 3) bytes into an image as a JPEG with no path."""
    contents = _encoded(pixels, "JPEG", quality=95, subsampling=0)
    image.pack(data=contents, data_len=len(contents))
    image.source = "FILE"


def paint(image: bpy.types.Image, pixels: Array) -> None:
    """Show (H, W, 3) bytes, top row first, in a generated image."""
    height, width, _ = pixels.shape
    image.generated_width, image.generated_height = width, height
    image.pixels.foreach_set(np.insert(pixels[::-1] / np.float32(255), 3, 1, axis=2).ravel())
    image.update()


def _encoded(pixels: Array, file_format: str, **options: Any) -> bytes:
    Image.fromarray(pixels).save(file := io.BytesIO(), file_format, **options)
    return file.getvalue()
