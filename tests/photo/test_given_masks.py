"""Masks as people save them, each against the example photo's true one."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from PIL.ExifTags import Base
from scipy.ndimage import gaussian_filter

from handful.engine.errors import HandfulError
from handful.engine.photo.held_object import HAND_IN_MASK, observe
from handful.engine.photo.image_file import read_mask, read_photo
from handful.engine.photo.mask.orientation import as_stored, upright
from handful.engine.photo.mask.outline import filled, outline_of
from handful.engine.photo.request import PhotoRequest

EXAMPLES = Path(__file__).parents[2] / "examples"
PHOTO = read_photo(EXAMPLES / "held_mug.jpg")
MUG = np.array(Image.open(EXAMPLES / "held_mug_mask.png").convert("L")) > 127
WHITE = 255 * MUG.astype(np.uint8)
ELSEWHERE = np.pad(np.ones((90, 90), bool), [(300, 90), (40, 510)])


def painted(paint, backdrop, region=MUG):
    return np.where(region[..., None], paint, backdrop).astype(np.uint8)


def palette(indices, colours):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(np.ravel(colours).tolist())
    return image


def with_round_corners(pixels):
    alpha = np.full_like(WHITE, 255)
    alpha[:9, :9] = alpha[-9:, -9:] = 0
    return np.dstack([pixels, alpha])


def overlap(first, second):
    return np.count_nonzero(first & second) / np.count_nonzero(first | second)


def saved(picture, path, orientation=1):
    exif = Image.Exif()
    exif[Base.Orientation] = orientation
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(path, exif=exif)
    return path


MASKS = {
    "black on white.png": 255 - WHITE,
    "black on white.jpg": 255 - WHITE,
    "white on black.jpg": WHITE,
    "one bit.png": ~MUG,
    "0 and 1.png": MUG.astype(np.uint8),
    "0 and 1 in 16 bits.png": MUG.astype(np.uint16),
    "16 bits.png": 65535 * (~MUG).astype(np.uint16),
    "floats.tif": MUG.astype(np.float32),
    "palette.png": palette(MUG, [(0, 0, 0), (128, 0, 0)]),
    "red on white.png": painted([255, 0, 0], [255, 255, 255]),
    "yellow on purple.jpg": painted([253, 231, 37], [68, 1, 84]),
    "grey on white.png": painted([200], [255])[..., 0],
    "feathered.png": gaussian_filter(255 - WHITE, 3),
    "small.png": (255 - WHITE)[::2, ::2],
    "large.png": WHITE.repeat(3, axis=0).repeat(3, axis=1),
    "alpha only.png": np.dstack([0 * WHITE, WHITE]),
    "faint alpha.png": painted([255, 0, 0, 100], [0, 0, 0, 0]),
    "erased from the photo.png": np.dstack([PHOTO.pixels, 255 - WHITE]),
    "round corners.png": with_round_corners(WHITE),
    "cut-out.png": np.dstack([PHOTO.pixels, WHITE]),
    "cut-out on black.png": painted(PHOTO.pixels, [0, 0, 0]),
    "cut-out on white.jpg": painted(PHOTO.pixels, [255, 255, 255]),
    "white beside grey.png": WHITE + 100 * ELSEWHERE.astype(np.uint8),
}


@pytest.mark.parametrize("name", MASKS)
def test_a_mask_as_people_save_it_marks_the_object(tmp_path, name):
    assert overlap(read_mask(saved(MASKS[name], tmp_path / name), PHOTO), MUG) > 0.95


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (palette(MUG + 2 * ELSEWHERE, [(0, 0, 0), (128, 0, 0), (0, 128, 0)]), "regions in 2 colours"),
        (MUG + 2 * ELSEWHERE.astype(np.uint8), "regions in 2 colours"),
        (np.broadcast_to(np.arange(640) > 250, (480, 640)), "light or the dark part"),
        (np.random.default_rng(0).random((480, 640)), "no plain backdrop"),
        (painted([255, 0, 0], PHOTO.pixels), "no plain backdrop"),
        (painted(PHOTO.pixels, np.median(PHOTO.pixels[MUG], axis=0)), "colour that the object may have too"),
        (np.full((480, 640), 255), "marks no object"),
        (np.eye(256), r"not the shape .*\(256 by 256 against 640 by 480\)"),
    ],
)
def test_an_ambiguous_mask_is_refused_with_the_reason(picture, cause):
    with pytest.raises(HandfulError, match=cause):
        read_mask(picture, PHOTO)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientations_are_exifs(tmp_path, orientation):
    stored = np.arange(6, dtype=np.uint8).reshape(2, 3)
    with Image.open(saved(stored, tmp_path / "a.png", orientation)) as image:
        np.testing.assert_array_equal(upright(stored, orientation), ImageOps.exif_transpose(image))
    np.testing.assert_array_equal(as_stored(upright(stored, orientation), orientation), stored)


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("crop", [np.s_[:, :], np.s_[:, 130:610]], ids=["oblong", "square"])
def test_a_mask_may_lie_as_the_photo_is_stored_or_as_it_is_shown(tmp_path, orientation, crop):
    photo = read_photo(saved(as_stored(PHOTO.pixels[crop], orientation), tmp_path / "a.jpg", orientation))
    stored = as_stored(WHITE[crop], orientation)
    for mask in (MUG[crop], stored, saved(stored, tmp_path / "tagged.png", orientation)):
        np.testing.assert_array_equal(read_mask(mask, photo), MUG[crop])


@pytest.mark.parametrize("orientation", [5, 6, 8])
def test_an_upright_mask_that_was_given_the_photos_tag(tmp_path, orientation):
    np.testing.assert_array_equal(read_mask(saved(WHITE, tmp_path / "a.png", orientation), PHOTO), MUG)


def test_a_rough_mask_goes_to_the_hand_or_is_refused(tmp_path):
    photo = read_photo(saved(as_stored(PHOTO.pixels, 3), tmp_path / "a.jpg", 3))
    patches = np.zeros((2, 480, 640), bool)
    patches[0, 150:260, 440:540] = patches[1, 20:60, 20:60] = True
    np.testing.assert_array_equal(read_mask(as_stored(patches[0], 3), photo), patches[0])
    with pytest.raises(HandfulError, match="EXIF orientation 3"):
        read_mask(patches[1], photo)


@pytest.fixture(scope="module")
def hand():
    """(H, W) bool: roughly where it is."""
    seen = observe(PHOTO, PhotoRequest(mask=MUG))
    assert (seen.mask == MUG).all() and not seen.notes
    return filled(outline_of(seen.hand, PHOTO.camera).bones, MUG.shape)


def test_a_mask_that_takes_in_the_hand_gives_the_object_alone(hand, monkeypatch):
    monkeypatch.setattr("handful.engine.photo.mask.held_mask.find_weights", lambda folder: None)
    seen = observe(PHOTO, PhotoRequest(mask=MUG | hand))
    assert overlap(seen.mask, MUG) > 0.85 and seen.notes == (HAND_IN_MASK,)
    with pytest.raises(HandfulError, match="covers the hand and all around it"):
        observe(PHOTO, PhotoRequest(mask=np.pad(np.ones((456, 608), bool), [(12, 12), (16, 16)])))


def test_a_box_or_a_click_beside_a_mask_is_not_ignored(hand):
    inside = tuple(np.argwhere(MUG)[5000, ::-1])
    chosen = observe(PHOTO, PhotoRequest(mask=MUG | ELSEWHERE, box=(285, 125, 555, 392), clicks=[(*inside, True)]))
    assert overlap(chosen.mask, MUG) > 0.99
    with pytest.raises(HandfulError, match="nothing inside the box"):
        observe(PHOTO, PhotoRequest(mask=MUG, box=(0, 0, 50, 50)))
    with pytest.raises(HandfulError, match="click contradicts the mask"):
        observe(PHOTO, PhotoRequest(mask=MUG, clicks=[(*inside, False)]))
