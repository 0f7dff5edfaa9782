"""Reading photos and masks as people have them, and making them upright, sRGB and of limited size."""

from __future__ import annotations

import io
import math
import os
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps
from PIL.ExifTags import IFD, Base

from ..arrays import Array
from ..errors import HandfulError
from ..files import PathLike, reading
from .camera import Camera
from .mask.mask_image import marked_by_alpha, marked_by_colour
from .mask.orientation import ORIENTATIONS, as_stored, better_fit, upright
from .observation import Photo

Source = PathLike | Image.Image | Array

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "TGA")  # those that Pillow reads by itself
HEIF_HEADER = re.compile(
    rb"....ftyp(?:he[iv].|m[is]f1(?!.*avi[fs]))", re.DOTALL
)  # AVIF may share HEIF's general brands
LONGEST_SIDE = 1600  # pixels; a larger photo is scaled down, since the networks see no more detail
SHORTEST_SIDE = 32  # pixels; a smaller photo cannot show a hand
MOST_MEGAPIXELS = 120  # a larger file is refused before it is decoded, to bound memory
USUAL_FOCAL = 1.2  # in longer sides, for a photo that does not give its lens
SANE_FOCALS = (0.25, 20.0)  # in longer sides: lenses from 9 to 720 mm on 35 mm film
FILM_DIAGONAL = math.hypot(36, 24)  # mm
MILLIMETRES_PER_EXIF_UNIT = {2: 25.4, 3: 10.0, 4: 1.0}
SAME_SHAPE = 0.02  # the relative difference in aspect that rounding a size can cause
SRGB = ImageCms.createProfile("sRGB")


@dataclass(frozen=True)
class _DecodedImage:
    name: str
    colours: Image.Image  # RGB
    alpha: Array | None  # (H, W) bytes
    shrink: float
    exif: dict[int, object]
    orientation: int  # EXIF's, which has been applied


def read_photo(source: Source) -> Photo:
    """Read a path, a PIL image, or an (H, W, 3 or 4) array with its top row first. Floats run from 0 to 1."""
    picture = _read(source, "photo")
    size = picture.colours.size
    if min(size) < SHORTEST_SIDE:
        raise HandfulError(f"{picture.name} is too small or narrow to show a hand, so use a larger photo.")
    focal = _focal(picture.exif, size)
    camera = Camera(*size, focal or USUAL_FOCAL * max(size))
    opaque = None if picture.alpha is None else picture.alpha > 127
    alpha = opaque if opaque is not None and 0 < opaque.mean() < 1 else None
    pixels = np.array(picture.colours)
    return Photo(picture.name, pixels, camera, picture.shrink, alpha, focal is not None, picture.orientation)


def read_mask(source: Source, photo: Photo) -> Array:
    """Return (H, W) bool from a picture of the photo's shape and any size, in which the object stands out.

    If the photo's file says that it is to be turned, the mask may lie as the photo is shown or as it is stored.
    """
    picture = _read(source, "mask")
    size, pixels = picture.colours.size, photo.pixels
    if picture.orientation == 1:
        ways = {1: pixels, photo.orientation: as_stored(pixels, photo.orientation)}
    elif _same_shape(size, pixels.shape[1::-1]):
        ways = {1: pixels}
    else:  # the photo's tag was copied to a mask that was upright already
        undoing = {6: 8, 8: 6}.get(picture.orientation, picture.orientation)
        ways = {undoing: as_stored(pixels, undoing)}
    ways = {way: lying for way, lying in ways.items() if _same_shape(size, lying.shape[1::-1])}
    if not ways:
        shapes = "{} by {} against {} by {}".format(
            *(round(side * picture.shrink) for side in size),
            *(round(side * photo.shrink) for side in pixels.shape[1::-1]),
        )
        raise HandfulError(
            f"{picture.name} is not the shape of {photo.name} ({shapes}), so paint it over the whole photo."
        )
    marked = None if picture.alpha is None else marked_by_alpha(picture.alpha, picture.name)
    if marked is None:
        photos = [np.asarray(_resize(Image.fromarray(lying), size)) for lying in ways.values()]
        marked = marked_by_colour(np.asarray(picture.colours), picture.name, photos)
    masks = [_resized_mask(upright(marked, way), pixels.shape[1::-1]) for way in ways]
    if masks[0].all() or not masks[0].any():
        raise HandfulError(f"{picture.name} marks no object, so paint the object white and the rest black.")
    mask = better_fit(masks, photo) if len(masks) > 1 else masks[0]
    if mask is None:
        raise HandfulError(
            f"{photo.name} is stored turned or mirrored (EXIF orientation {photo.orientation}), and {picture.name} "
            "fits it no better as it is shown than as it is stored, so save the photo upright and paint over that."
        )
    return mask


def _resized_mask(mask: Array, size: Sequence[int]) -> Array:
    return np.asarray(Image.fromarray(mask).convert("L").resize(list(size), Image.Resampling.BILINEAR)) > 127


def _read(source: Source, role: str) -> _DecodedImage:
    if isinstance(source, Image.Image):
        name = f"The {role}"
        _check_size(source.size, name)
        try:
            return _prepare(source, name, max(source.size))
        except (OSError, ValueError) as error:  # PIL decodes a file only now
            raise HandfulError(f"{name} is damaged, cut short or closed, so open it again.") from error
    if not isinstance(source, str | os.PathLike):
        return _read(_from_array(np.asarray(source), role), role)
    path = Path(source)
    with reading(path, "a JPEG, PNG, WebP, HEIC or TIFF picture"), _open(path) as image:
        _check_size(image.size, path.name)
        longer_side = max(image.size)
        image.draft(None, _reduced(image.size))
        return _prepare(image, path.name, longer_side)


def _open(path: Path) -> Image.Image:
    with path.open("rb") as file:
        is_heif = HEIF_HEADER.match(file.read(48))
    if is_heif:  # only now, so that no other photo depends on this library's loading
        from pi_heif import register_heif_opener

        register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            return Image.open(path, formats=["HEIF"] if is_heif else FORMATS)
    except Image.DecompressionBombError as error:
        raise _too_large(path.name) from error


def _check_size(size: tuple[int, int], name: str) -> None:
    if math.prod(size) > MOST_MEGAPIXELS * 1e6:
        raise _too_large(name)


def _too_large(name: str) -> HandfulError:
    return HandfulError(f"{name} has more than {MOST_MEGAPIXELS} megapixels, so scale it down first.")


def _from_array(pixels: Array, role: str) -> Image.Image:
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    is_picture = pixels.ndim >= 2 and pixels.shape[2:] in ((), (3,), (4,)) and pixels.size
    if not is_picture or pixels.dtype.kind not in "buif":
        raise HandfulError(f"Give the {role} as a path, or as an array of shape (height, width, 3 or 4).")
    return Image.fromarray(_eight_bits(pixels))


def _eight_bits(values: Array) -> Array:
    if values.dtype == np.uint8:
        return values
    if values.dtype.kind in "bf":
        white = 255 if np.mean(values[::8, ::8] > 1) > 0.5 else 1  # a few values over 1 are highlights
    else:
        white = 255 if values.max() <= 255 else 65535
    return (np.nan_to_num(values.astype(np.float32)).clip(0, white) * (255 / white)).round().astype(np.uint8)


def _prepare(image: Image.Image, name: str, longer_side: int) -> _DecodedImage:
    """Make an image upright, sRGB and small enough. Alpha is resized separately, so clear pixels keep their colour."""
    exif = dict(image.getexif().get_ifd(IFD.Exif))
    orientation = image.getexif().get(Base.Orientation)
    profile = image.info.get("icc_profile")
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_eight_bits(np.asarray(image)))
    size, alpha = _reduced(image.size), None
    colour_mode = image.mode if image.mode in ("CMYK", "L") else "L" if image.mode == "LA" else "RGB"
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = np.asarray(_resize(image.getchannel("A"), size))
    colours = _resize(image if image.mode == colour_mode else image.convert(colour_mode), size)
    orientation = int(orientation) if orientation in ORIENTATIONS else 1
    return _DecodedImage(name, _in_srgb(colours, profile), alpha, longer_side / max(size), exif, orientation)


def _reduced(size: tuple[int, int]) -> tuple[int, int]:
    scale = min(1, LONGEST_SIDE / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _resize(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Convert to sRGB. A profile that is damaged, or is for other channels, is ignored, as viewers ignore it."""
    if profile:
        with suppress(ImageCms.PyCMSError):
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), SRGB, outputMode="RGB") or image
    return image.convert("RGB")


def _same_shape(first: Sequence[float], second: Sequence[float]) -> bool:
    return math.isclose(first[0] * second[1], first[1] * second[0], rel_tol=SAME_SHAPE + 1 / min(*first, *second))


def _focal(exif: dict[int, object], size: tuple[int, int]) -> float | None:
    """Return the focal length in pixels, or None if EXIF gives no sane one or the photo has been cropped since."""

    def number(tag: int) -> float:
        value = exif.get(tag)
        return float(value) if isinstance(value, Real) and float(value) > 0 else 0.0

    taken = sorted([number(Base.ExifImageWidth), number(Base.ExifImageHeight)])
    if all(taken) and not _same_shape(taken, sorted(size)):
        return None
    focal = number(Base.FocalLengthIn35mmFilm) * math.hypot(*size) / FILM_DIAGONAL
    if not focal and all(taken):
        unit = MILLIMETRES_PER_EXIF_UNIT.get(int(number(Base.FocalPlaneResolutionUnit)), 25.4)
        focal = number(Base.FocalLength) * number(Base.FocalPlaneXResolution) / unit * max(size) / taken[1]
    return focal if SANE_FOCALS[0] <= focal / max(size) <= SANE_FOCALS[1] else None
