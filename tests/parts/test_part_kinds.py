"""Each kind of prop is read the same way however it rests."""

import numpy as np
import pytest
from part_shapes import SHAPES, TILTS, X, Z, box, lathe, pose, rod, tumbler

ALIGNED = np.cos(np.radians(12))
NEAR = 0.014  # metres: less than a finger's width


@pytest.mark.parametrize("tilt", TILTS)
@pytest.mark.parametrize("name", SHAPES)
def test_frame_and_handle(name, tilt):
    shape = SHAPES[name]
    posed = pose(shape.shells, list(TILTS).index(tilt), tilt)
    parts = posed.find(shape.kind)
    if shape.up is not None:
        assert parts.up @ posed.turn @ shape.up > ALIGNED
    if shape.forward is not None:
        assert parts.forward @ posed.turn @ shape.forward > ALIGNED
    if shape.tip is not None:
        assert np.linalg.norm(parts.tip - posed.place(shape.tip)) < NEAR
    if shape.grip is None:
        assert parts.handle is None
        return
    handle_shape, centre, axis = shape.grip
    assert parts.handle.shape == handle_shape
    assert np.linalg.norm(parts.handle.centre - posed.place(centre)) < NEAR
    assert axis is None or parts.handle.axis @ posed.turn @ axis > np.cos(np.radians(20))  # grips slant


@pytest.mark.parametrize("tilt", ["upright", "on its side"])
@pytest.mark.parametrize(
    "name",
    ["mug", "six-sided mug", "cup", "bowl", "wineglass", "bottle", "teapot", "kettle", "pan", "hammer", "axe", "knife",
     "screwdriver", "spatula", "scissors", "cordless drill"],
)  # fmt: skip
def test_a_plain_shape_needs_no_noun(name, tilt):
    assert pose(SHAPES[name].shells, tilt=tilt).find(None).kind == SHAPES[name].kind


@pytest.mark.parametrize("name", ["mouse", "eyeglasses", "headphones", "gamepad", "camera", "handset"])
def test_no_handle_is_invented(name):
    parts = pose(SHAPES[name].shells).find(None)
    assert parts.kind is None
    assert parts.handle is None


def test_a_mugs_measures_and_regions():
    posed = pose(SHAPES["mug"].shells)
    parts = posed.find("mug")
    assert parts.opening.centre == pytest.approx(posed.place((0, 0, 95)), abs=0.002)
    assert parts.opening.radius == pytest.approx(0.040, abs=0.002)
    assert parts.handle.radius == pytest.approx(0.005, abs=0.002)
    assert parts.handle.gap == pytest.approx(0.027, abs=0.005)
    assert "spout" not in parts.regions
    assert np.mean(posed.shell[parts.regions["handle"]] == 1) > 0.97
    assert np.mean(parts.regions["handle"][posed.shell == 1]) > 0.8
    assert posed.local[parts.regions["rim"], 2].min() == pytest.approx(83, abs=2)
    radius, height = np.hypot(*posed.local[:, :2].T), posed.local[:, 2]
    lining = (radius < 34 + 4 * height / 95) & (height > 3)
    assert np.mean(lining[parts.regions["inside"]]) > 0.95
    assert np.mean(parts.regions["inside"][lining]) > 0.85


def test_a_single_sheet_is_not_all_inside():
    parts = pose([lathe((0, 0), (35, 0), (40, 90))]).find("cup")
    assert "inside" not in parts.regions
    assert parts.up @ Z > ALIGNED


def test_a_teapots_spout():
    posed = pose(SHAPES["teapot"].shells)
    assert np.mean(posed.shell[posed.find("teapot").regions["spout"]] == 1) > 0.95


def test_a_cap_is_found_by_its_step_or_as_a_piece():
    posed = pose([lathe((0, 0), (33, 0), (33, 150), (12, 180), (12, 190)), rod((0, 0, 188), (0, 0, 208), 16)])
    joined, apart = posed.find("bottle"), posed.find("bottle", posed.shell)
    assert joined.loose_joint is None
    assert posed.local[joined.regions["cap"], 2].min() == pytest.approx(188, abs=7)
    assert apart.loose_joint.link == 1
    assert apart.loose_joint.axis @ apart.up == pytest.approx(1)
    assert np.array_equal(apart.regions["cap"], posed.shell == 1)


def test_a_handle_that_is_its_own_piece_is_no_cap():
    posed = pose(SHAPES["mug"].shells)
    assert posed.find("mug", posed.shell).loose_joint is None


def test_a_straw_is_not_the_rim():
    posed = pose([tumbler(), rod((0, 0, 6), (12, 0, 170), 3)])
    assert posed.find("cup").opening.centre == pytest.approx(posed.place((0, 0, 95)), abs=0.004)


@pytest.mark.parametrize(
    ("name", "button"),
    [("cordless drill", (26, 0, 117)), ("flashlight", (112, 0, 20)), ("compact camera", (0, -35, 64))],
)
def test_buttons(name, button):
    posed = pose(SHAPES[name].shells, tilt="on its side")
    assert np.linalg.norm(posed.find(SHAPES[name].kind).button - posed.place(button)) < NEAR


def test_a_mouse_is_clicked_on_the_left():
    posed = pose(SHAPES["mouse"].shells)
    ahead, left, _ = (posed.find("mouse").button - posed.shift) @ posed.turn
    assert ahead > 0.015
    assert left > 0.005


def test_anything_else_points_along_its_length():
    posed = pose([box((0, 0, 0), (120, 60, 200))])
    parts = posed.find("box")
    assert parts.up == pytest.approx(Z)
    assert abs(parts.forward @ posed.turn @ X) > ALIGNED
