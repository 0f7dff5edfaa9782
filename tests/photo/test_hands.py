"""Finding and posing hands, on pictures of our own hand that are painted here."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from scipy.spatial.transform import Rotation

from handful.engine.arrays import length, unit
from handful.engine.errors import HandfulError
from handful.engine.grasp.grips import EVERYDAY_GRIPS
from handful.engine.hand.crossing import FINGER_GAP, finger_gap
from handful.engine.hand.joints import LOWER, UPPER, Posture, degrees, linkage_of, uniform_degrees
from handful.engine.hand.model import bundled_hand
from handful.engine.hand.skeleton import SIDES
from handful.engine.hand.skinning import bone_ends, skin
from handful.engine.photo.camera import Camera
from handful.engine.photo.hands import find_hands, hand_landmarks, likely_holding
from handful.engine.photo.hands.crops import Pyramid, RotatedCrop
from handful.engine.photo.hands.networks import LandmarkPrediction
from handful.engine.photo.hands.pose_fit import fit_hand
from handful.engine.photo.hands.search import HandDetection
from handful.engine.photo.observation import Photo, SeenHand

CAMERA = Camera(640, 480, 768.0)
UPRIGHT = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])  # a right hand with its fingers up and its palm to the camera
MIRROR = np.diag([-1, 1, 1])


def posed(side, turn=(0, 30, 0), centre=(0, 0, 0.5), angles=EVERYDAY_GRIPS["sphere"].wide):
    """A hand turned by degrees about the camera's axes, with the middle of its landmarks at `centre`."""
    rotation = Rotation.from_euler("xyz", turn, degrees=True).as_matrix() @ UPRIGHT
    posture = Posture(
        (rotation if side == "right" else MIRROR @ rotation @ MIRROR)[None], np.zeros((1, 3)), angles[None]
    )
    return replace(posture, position=centre - hand_landmarks(bundled_hand(side), posture).mean(axis=1))


def triangles_of(side, posture):
    """(F, 3, 3): the skin, with its cuff drawn out into a forearm."""
    model = bundled_hand(side)
    flat = model.vertices.copy()
    cuff = np.unique(model.triangles)
    flat[cuff] = flat[cuff] * 1.3 + [0.12 * model.handedness, 0, 0]
    return skin(replace(model, vertices=flat), linkage_of(model).transforms(posture)[0])[model.faces]


def painted(*hands, camera=CAMERA):
    triangles = np.concatenate([triangles_of(*hand) for hand in hands])
    triangles = triangles[np.argsort(-triangles[..., 2].mean(axis=1))]
    normals = unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))
    colours = np.outer(0.45 + 0.55 * (normals @ unit([-0.3, -0.4, -1])).clip(0), [230, 175, 150]).astype(int)
    image = Image.new("RGB", (camera.width, camera.height), (70, 90, 110))
    canvas = ImageDraw.Draw(image)
    for corners, colour in zip(camera.project(triangles), colours):
        canvas.polygon(corners.ravel().tolist(), tuple(colour))
    return Photo("painted", np.asarray(image.filter(ImageFilter.GaussianBlur(1))), camera)


def exact_sighting(points, rightness):
    """What a faultless network would see of (21, 3) landmarks."""
    depths = (points[:, 2] - points[0, 2]) * CAMERA.focal / points[:, 2].mean()
    prediction = LandmarkPrediction(
        CAMERA.project(points), 0.85 * depths, 0.85 * (points - points.mean(axis=0)), 1.0, rightness
    )
    return HandDetection((prediction,), prediction, 1.0)


def degrees_between(one, other):
    return np.degrees(Rotation.from_matrix(one.rotation[0] @ other.rotation[0].T).magnitude())


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("turn", [(0, 30, 0), (10, 150, 100), (-20, 50, 200)])
def test_a_hand_is_found_at_its_distance(side, turn):
    truth = posed(side, turn)
    (hand,) = find_hands(painted((side, truth)))
    found, true = (hand_landmarks(bundled_hand(side), posture)[0] for posture in (hand.posture, truth))
    assert hand.side == side and hand.confidence > 0.7
    assert found[:, 2].mean() == pytest.approx(true[:, 2].mean(), rel=0.1)
    assert degrees_between(hand.posture, truth) < 20
    assert length(CAMERA.project(found) - CAMERA.project(true)).mean() < 12
    assert length(hand.landmarks - CAMERA.project(true)).mean() < 12


def test_two_hands_come_from_left_to_right():
    hands = [("right", posed("right", centre=(0.14, 0, 0.7))), ("left", posed("left", centre=(-0.14, 0, 0.7)))]
    assert [hand.side for hand in find_hands(painted(*hands))] == ["left", "right"]


def test_a_box_leads_to_a_small_hand_whichever_way_it_is_dragged():
    camera = Camera(1280, 960, 1536.0)
    photo = painted(("right", posed("right", centre=(0.7, -0.4, 2.6))), camera=camera)
    (hand,) = find_hands(photo, (1090, 270, 1020, 200))
    assert hand.posture.position[0, 2] == pytest.approx(2.6, rel=0.15)


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (320, 240)])
def test_no_hand_is_seen_where_there_is_none(size):
    blotches = Image.fromarray(np.random.default_rng(0).integers(0, 256, (9, 9, 3), np.uint8)).resize(size)
    photo = Photo("blotches", np.asarray(blotches), Camera(*size, 1.2 * max(size)))
    assert find_hands(photo) == find_hands(photo, (0, 0, 0, 0)) == []


@pytest.mark.parametrize("box", [(0, 0, 10), (0, 0, 10, np.nan)])
def test_a_bad_box_is_explained(box):
    with pytest.raises(HandfulError, match="four numbers"):
        find_hands(Photo("black", np.zeros((480, 640, 3), np.uint8), CAMERA), box)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_place_in_a_crop_maps_back_to_the_photo(mirrored):
    pixels = np.zeros((600, 800, 3), np.uint8)
    pixels[200:216, 500:516] = 255
    crop = RotatedCrop(np.array([420.0, 280.0]), 700, 1.0, mirrored)
    weights = Pyramid(pixels).cut(crop, 192)[0, 0]
    place = (np.average(np.indices(weights.shape).T.reshape(-1, 2), 0, weights.ravel()) + 0.5) / 192
    assert crop.to_photo(place) == pytest.approx([508, 208], abs=0.5)


def test_landmarks_follow_the_model_in_side_and_size():
    flat = Posture(np.eye(3)[None], np.zeros((1, 3)), np.zeros((1, 21)))
    right = hand_landmarks(bundled_hand("right"), flat)
    assert hand_landmarks(bundled_hand("left").scaled(1.1), flat) == pytest.approx(1.1 * right @ MIRROR)
    assert length(right[0, 4::4] - bundled_hand("right").tips[[4, 0, 1, 3, 2]]).max() < 0.01


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("grip", ["large wrap", "tool", "tripod"])
def test_exact_landmarks_give_the_pose_and_outvote_a_doubtful_side(side, grip):
    truth = posed(side, (20, 50, 30), angles=EVERYDAY_GRIPS[grip].wide)
    points = hand_landmarks(bundled_hand(side), truth)[0]
    fit = fit_hand(exact_sighting(points, 0.4 if side == "right" else 0.6), CAMERA)
    assert fit.side == side
    assert degrees_between(fit.posture, truth) < 4
    assert fit.posture.position[0, 2] == pytest.approx(truth.position[0, 2], rel=0.025)


def test_crossed_landmarks_give_a_hand_that_is_possible():
    model = bundled_hand("right")
    points = hand_landmarks(model, posed("right"))[0]
    points[[7, 8, 11, 12]] = points[[11, 12, 7, 8]]
    posture = fit_hand(exact_sighting(points, 1.0), CAMERA).posture
    assert ((posture.angles >= LOWER) & (posture.angles <= UPPER)).all()
    assert finger_gap(bone_ends(model, linkage_of(model).transforms(posture))) > FINGER_GAP


def test_grips_are_likelier_to_hold_something_than_a_flat_hand_a_fist_or_a_sign():
    def holding(angles):
        return likely_holding(SeenHand("right", posed("right", angles=angles), np.zeros((21, 2))))

    assert min(holding(grip.pose(np.array(0.5))) for grip in EVERYDAY_GRIPS.values() if grip.jaws[0]) > 0.8
    assert holding(np.zeros(21)) < 0.1
    assert holding(uniform_degrees((0, 88, 100, 70), (50, 15, 15, 40, 50))) < 0.5
    straight, closed, tucked = (0, 8, 5, 3), (0, 70, 85, 50), (50, 15, 15, 35, 40)
    assert holding(uniform_degrees(closed, tucked)) > 0.8  # as round a handle
    assert holding(degrees(straight, closed, closed, closed, tucked)) < 0.1
    assert holding(degrees(straight, straight, closed, closed, tucked)) < 0.1
    assert holding(uniform_degrees(closed, (5, -15, 0, -5, -10))) < 0.1
