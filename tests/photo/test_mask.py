"""The held object's mask, on flat-shaded pictures of the bundled hand."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image, ImageDraw
from scipy.ndimage import binary_erosion

from handful.engine.errors import HandfulError
from handful.engine.hand.joints import Posture, linkage_of, uniform_degrees
from handful.engine.hand.model import bundled_hand
from handful.engine.hand.skinning import bone_ends, skin
from handful.engine.photo.camera import Camera
from handful.engine.photo.mask.held_mask import EmptyHand, object_mask
from handful.engine.photo.mask.segmenter import segmenter_of
from handful.engine.photo.mask.weights import MissingWeights, fetch_weights
from handful.engine.photo.observation import Photo, SeenHand

CAMERA = Camera(480, 400, 600)
NOTHING, HAND, SLEEVE, PROP, CLUTTER = range(5)
COLOURS = {HAND: (225, 170, 140), SLEEVE: (70, 70, 80), PROP: (40, 90, 200), CLUTTER: (60, 160, 70)}
WRIST = np.array([0.09, 0, 0.6])
PALM_TO_CAMERA = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


def rod(start, end, radius):
    return trimesh.creation.cylinder(radius, segment=WRIST + np.array([start, end])).subdivide_to_size(0.02, 12)


def picture(prop_length=0.2, camera=CAMERA, clutter=None):
    """A photo of a hand round an upright rod, the hand, and what each pixel shows."""
    model = bundled_hand("right")
    posture = Posture(PALM_TO_CAMERA[None], WRIST[None], uniform_degrees((0, 35, 55, 35), (30, 10, 5, 15, 15))[None])
    transforms = linkage_of(model).transforms(posture)[0]
    ends = bone_ends(model, transforms)
    digits = [[*ends[first : first + 3, 0], ends[first + 2, 1]] for first in (13, 1, 4, 10, 7)]
    hand = SeenHand("right", posture, camera.project(np.vstack([WRIST, *digits])))
    meshes = {
        HAND: trimesh.Trimesh(skin(model, transforms), model.faces),
        SLEEVE: rod((0.005, 0, 0), (0.2, 0, 0), 0.036),
        CLUTTER: clutter or rod((-0.3, 0.12, 0.1), (-0.3, 0.2, 0.1), 0.025),
    }
    if prop_length:
        meshes[PROP] = rod((-0.09, -prop_length / 2, -0.04), (-0.09, prop_length / 2, -0.04), 0.024)
    pixels, kinds = paint(meshes, camera)
    return Photo("rod", pixels, camera), hand, kinds


def paint(meshes, camera):
    size = (camera.width, camera.height)
    image, kinds = Image.new("RGB", size, (235, 235, 225)), Image.new("L", size)
    faces = [(kind, *face) for kind, mesh in meshes.items() for face in zip(mesh.triangles, mesh.face_normals)]
    for kind, corners, normal in sorted(faces, key=lambda face: -face[1][:, 2].mean()):
        polygon, shade = camera.project(corners).ravel().tolist(), 0.6 + 0.4 * abs(normal[2])
        ImageDraw.Draw(image).polygon(polygon, tuple(int(shade * channel) for channel in COLOURS[kind]))
        ImageDraw.Draw(kinds).polygon(polygon, kind)
    return np.array(image), np.array(kinds)


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def box_of(mask):
    rows, columns = np.nonzero(mask)
    return columns.min() - 8, rows.min() - 5, columns.max() + 4, rows.max() + 9


def middle_of(mask):
    return np.argwhere(mask).mean(axis=0)[::-1]


@pytest.fixture(scope="module")
def holding():
    return picture()


@pytest.fixture(scope="module")
def empty():
    return picture(prop_length=0)


@pytest.fixture(scope="module")
def weights():
    return fetch_weights()


@pytest.fixture
def no_weights(tmp_path, monkeypatch):
    for variable in ("HANDFUL_CACHE", "HF_HUB_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path))


def test_the_object_is_found_from_the_hand_and_from_a_box_dragged_backwards(holding, weights):
    photo, hand, kinds = holding
    left, top, right, bottom = box_of(kinds == PROP)
    for box in (None, (right, bottom, left, top)):
        held = object_mask(photo, hand, weights, box)
        assert overlap(held.mask, kinds == PROP) > 0.85
        assert not (held.mask & binary_erosion(kinds == HAND, iterations=4)).any()
        assert 0.3 < held.score <= 1


def test_clicks_add_and_take_away_without_encoding_again(holding, weights):
    photo, hand, kinds = holding
    object_mask(photo, hand, weights)
    encoded = segmenter_of(weights)._embedding_of.cache_info().misses
    on_clutter = (*middle_of(kinds == CLUTTER), True)
    on_ends = [(*pixel, False) for pixel in np.argwhere(binary_erosion(kinds == PROP, iterations=9))[[0, -1], ::-1]]
    assert overlap(object_mask(photo, hand, weights, clicks=[on_clutter]).mask, kinds >= PROP) > 0.85
    assert overlap(object_mask(photo, hand, weights, clicks=[on_clutter, *on_ends]).mask, kinds == CLUTTER) > 0.8
    assert segmenter_of(weights)._embedding_of.cache_info().misses == encoded


def test_a_long_object_is_followed_out_of_the_crop(weights):
    photo, hand, kinds = picture(prop_length=0.8, camera=Camera(400, 800, 480))
    assert overlap(object_mask(photo, hand, weights).mask, kinds == PROP) > 0.8


def test_an_empty_hand_is_refused(empty, holding, weights):
    photo, hand, _ = empty
    for box in (None, box_of(holding[2] == PROP)):
        with pytest.raises(EmptyHand, match="seems to be"):
            object_mask(photo, hand, weights, box)


def test_a_thing_behind_the_hand_is_told_from_one_in_it(holding, weights):
    photo, hand, kinds = picture(prop_length=0, clutter=rod((-0.06, 0, 0.1), (-0.06, 0, 0.11), 0.11))
    behind = object_mask(photo, hand, weights, box_of(kinds == CLUTTER))
    held = object_mask(*holding[:2], weights)
    assert behind.hiding < 0.04 and behind.clear_of_palm < 0.5
    assert held.hiding > 0.1 and held.clear_of_palm > 0.6


def test_a_cut_out_of_both_with_sam(holding, weights):
    photo, hand, kinds = holding
    held = object_mask(replace(photo, alpha=np.isin(kinds, [HAND, SLEEVE, PROP])), hand, weights)
    assert overlap(held.mask, kinds == PROP) > 0.85


@pytest.mark.parametrize("opaque", [[PROP], [HAND, PROP], [HAND, SLEEVE, PROP, CLUTTER]])
def test_a_cut_out_needs_no_weights(holding, no_weights, opaque):
    photo, hand, kinds = holding
    held = object_mask(replace(photo, alpha=np.isin(kinds, opaque)), hand)
    assert overlap(held.mask, kinds == PROP) > 0.95 and held.score > 0.5


def test_a_cut_out_of_an_empty_hand_is_refused(empty, no_weights):
    photo, hand, kinds = empty
    with pytest.raises(EmptyHand):
        object_mask(replace(photo, alpha=kinds != NOTHING), hand)


def test_without_a_telling_alpha_the_weights_are_asked_for(holding, no_weights):
    photo, hand, kinds = holding
    for alpha in (None, binary_erosion(np.ones_like(kinds), iterations=10), kinds == CLUTTER):
        with pytest.raises(MissingWeights, match="or give a mask"):
            object_mask(replace(photo, alpha=alpha), hand)


@pytest.mark.parametrize(
    "hints",
    [{"box": (0, 0, 9)}, {"box": (0, 0, np.nan, 9)}, {"box": (500, 0, 600, 90)}, {"clicks": [(-1, 5, True)]}],
    ids=str,
)
def test_bad_hints(holding, no_weights, hints):
    with pytest.raises(HandfulError, match=r"box|click"):
        object_mask(*holding[:2], **hints)
