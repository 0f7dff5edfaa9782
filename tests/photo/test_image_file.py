"""Photos and masks in the forms that people have them."""

import re
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms
from PIL.ExifTags import IFD, Base

from handful.engine.errors import HandfulError
from handful.engine.photo.image_file import read_mask, read_photo

COLOURS = np.array([[[200, 40, 40], [40, 200, 40]], [[40, 40, 200], [220, 220, 220]]], np.uint8)
QUARTERS = COLOURS.repeat(48, axis=0).repeat(64, axis=1)
TOP_LEFT = (COLOURS[0, 0] == QUARTERS).all(axis=2)
HEIC = Path(__file__).parents[1] / "data" / "quarters.heic"  # stored on its side, with a 26 mm lens


def saved(image, path, **options):
    image.save(path, **options)
    return path


def assert_quarters(photo, expected=QUARTERS):
    assert photo.pixels.dtype == np.uint8 and photo.pixels.shape == (96, 128, 3)
    assert np.abs(photo.pixels.astype(int) - expected).mean() < 4


def exif_of(**tags):
    exif = Image.Exif()
    exif.get_ifd(IFD.Exif).update({Base[name]: value for name, value in tags.items()})
    return exif


@pytest.mark.parametrize("kind", ["RGB jpg", "CMYK jpg", "RGB png", "RGBA png", "RGB webp", "CMYK tif", "RGB bmp"])
def test_formats_agree(tmp_path, kind):
    mode, suffix = kind.split()
    photo = read_photo(saved(Image.fromarray(QUARTERS).convert(mode), tmp_path / f"a.{suffix}", quality=95))
    assert_quarters(photo)
    assert (photo.alpha, photo.shrink, photo.focal_known, photo.camera.focal) == (None, 1, False, 1.2 * 128)


@pytest.mark.parametrize(
    "source",
    [QUARTERS, QUARTERS / 255, QUARTERS * 1.0, QUARTERS.astype(int), QUARTERS.astype(np.uint16) * 257],
    ids=["bytes", "fractions", "floats", "integers", "16-bit"],
)
def test_arrays_agree(source):
    assert_quarters(read_photo(source))


def test_palette_grey_and_16_bits(tmp_path):
    assert_quarters(read_photo(Image.fromarray(QUARTERS).quantize(4)))
    for grey in (QUARTERS[..., 0], QUARTERS[..., 0].astype(np.uint16) * 257):
        assert_quarters(read_photo(saved(Image.fromarray(grey), tmp_path / "a.png")), QUARTERS[..., :1])


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_exif_rotation(tmp_path, suffix):
    exif = Image.Exif()
    exif[Base.Orientation] = 6
    assert_quarters(read_photo(saved(Image.fromarray(np.rot90(QUARTERS)), tmp_path / f"a.{suffix}", exif=exif)))


def test_heic():
    photo = read_photo(HEIC)
    assert_quarters(photo)
    assert photo.camera.focal == pytest.approx(96, abs=0.5)


def test_a_colour_profile_is_applied_and_a_damaged_one_ignored(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    assert_quarters(read_photo(saved(Image.fromarray(QUARTERS[..., ::-1]), tmp_path / "a.png", icc_profile=swapped)))
    assert_quarters(read_photo(saved(Image.fromarray(QUARTERS), tmp_path / "a.png", icc_profile=profile[:90])))


def test_transparent_pixels_keep_their_colours_when_scaled():
    cut_out = np.dstack([QUARTERS, 255 * TOP_LEFT.astype(np.uint8)]).repeat(25, axis=0).repeat(25, axis=1)
    photo = read_photo(cut_out)
    assert photo.alpha.mean() == pytest.approx(0.25) and photo.alpha[0, 0]
    assert (photo.pixels[-1, -1] == 220).all()


def test_48_megapixels(tmp_path):
    image = Image.new("RGB", (8000, 6000), (200, 40, 40))
    photo = read_photo(saved(image, tmp_path / "a.jpg", exif=exif_of(FocalLengthIn35mmFilm=26)))
    assert (photo.pixels.shape, photo.shrink, photo.focal_known) == ((1200, 1600, 3), 5, True)
    assert photo.camera.focal == pytest.approx(1202, abs=1)


@pytest.mark.parametrize(
    ("tags", "focal"),
    [
        ({"FocalLength": 50.0, "FocalPlaneXResolution": 2540.0, "ExifImageWidth": 3200, "ExifImageHeight": 2400}, 200),
        ({"FocalLengthIn35mmFilm": 26, "ExifImageWidth": 3000, "ExifImageHeight": 3000}, None),
        ({"FocalLengthIn35mmFilm": 0}, None),
        ({"FocalLengthIn35mmFilm": 60000}, None),
        ({"FocalLength": 4.2}, None),
    ],
)
def test_focal_length(tmp_path, tags, focal):
    photo = read_photo(saved(Image.fromarray(QUARTERS), tmp_path / "a.jpg", exif=exif_of(**tags)))
    assert photo.focal_known == (focal is not None)
    assert photo.camera.focal == pytest.approx(focal or 1.2 * 128)


@pytest.mark.parametrize("side", [11_500, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    path = saved(Image.fromarray(QUARTERS), tmp_path / "a.png")
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(HandfulError, match="more than 120 megapixels"):
        read_photo(path)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "heic"])
def test_a_truncated_file(tmp_path, suffix):
    data = (HEIC if suffix == "heic" else saved(Image.fromarray(QUARTERS), tmp_path / f"a.{suffix}")).read_bytes()
    path = tmp_path / f"cut.{suffix}"
    path.write_bytes(data[: len(data) * 3 // 4])
    with pytest.raises(HandfulError, match="cut short"):
        read_photo(path)


def test_what_is_no_photo(tmp_path):
    for source in (Path(__file__), tmp_path, tmp_path / "a.jpg", None, np.zeros((64, 64, 7)), np.zeros((4, 4, 3))):
        with pytest.raises(HandfulError):
            read_photo(source)


def test_masks(tmp_path):
    photo = read_photo(QUARTERS)
    opaque = np.dstack([0 * QUARTERS, 255 * TOP_LEFT.astype(np.uint8)])
    file = saved(Image.fromarray(TOP_LEFT), tmp_path / "mask.png")
    for source in (TOP_LEFT, TOP_LEFT.astype(np.uint8), TOP_LEFT[::4, ::4] * 1.0, opaque, file):
        assert (read_mask(source, photo) != TOP_LEFT).sum() <= 4  # scaling rounds the corner
    with pytest.raises(HandfulError, match="not the shape"):
        read_mask(TOP_LEFT.T, photo)
    with pytest.raises(HandfulError, match="marks no object"):
        read_mask(np.zeros((96, 128)), photo)


@pytest.mark.parametrize("module", ["pi_heif", "_pi_heif"])
def test_only_a_heif_photo_needs_its_library(tmp_path, module):
    (tmp_path / f"{module}.py").write_text("raise ImportError('DLL load failed while importing _pi_heif')")
    photos = [saved(Image.fromarray(QUARTERS), tmp_path / name) for name in ("a.jpg", "a.avif")]
    misnamed = tmp_path / "iphone.jpg"
    misnamed.write_bytes(HEIC.read_bytes())
    script = (
        f"import sys; sys.path.insert(0, {str(tmp_path)!r})\n"
        "from handful.engine.photo.image_file import read_photo\n"
        "for path in sys.argv[1:]: print(read_photo(path).name)"
    )
    result = subprocess.run([sys.executable, "-c", script, *photos, misnamed], capture_output=True, text=True)
    assert result.stdout.split() == ["a.jpg", "a.avif"]
    assert re.search("library pi-heif will not load .*, so ", result.stderr.splitlines()[-1])
