"""The user's marks beat the geometry."""

import numpy as np
import pytest
from part_shapes import SHAPES, X, Z, box, pose


@pytest.mark.parametrize(
    ("name", "point", "forward"),
    [
        ("hammer", (-70, 0, 268), -X),
        ("knife", (-11, 0, 200), -X),
        ("screwdriver", (0, 0, 0), -X),
        ("cup", (-40, 0, 95), -X),
        ("mouse", (-52, 0, 0), -X),
    ],
)
def test_the_working_end_is_the_tip_and_turns_the_tool(name, point, forward):
    posed = pose(SHAPES[name].shells)
    parts = posed.find(SHAPES[name].kind, working_end=posed.place(point))
    assert parts.tip == pytest.approx(posed.place(point))
    assert parts.forward @ posed.turn @ forward > 0.97


@pytest.mark.parametrize("name", [name for name, shape in SHAPES.items() if shape.forward is not None])
def test_marking_the_true_working_end_keeps_the_frame(name):
    shape = SHAPES[name]
    posed = pose(shape.shells)
    parts = posed.find(shape.kind, working_end=posed.place(shape.tip))
    assert parts.forward @ posed.turn @ shape.forward > 0.97


def test_a_plain_prop_works_towards_the_mark():
    posed = pose([box((-30, -20, 0), (30, 20, 200))])
    assert posed.find("box", working_end=posed.place((0, 0, 200))).forward @ Z > 0.99


def test_choking_up_on_a_hammer():
    posed = pose(SHAPES["hammer"].shells)
    marked = (posed.local[:, 2] > 150) & (posed.local[:, 2] < 240)
    parts = posed.find("hammer", hold_here=marked)
    assert np.array_equal(parts.regions["handle"], marked)
    assert parts.handle.centre == pytest.approx(posed.place((0, 0, 195)), abs=0.003)
    assert parts.handle.length == pytest.approx(0.09, abs=0.005)
    assert parts.handle.radius == pytest.approx(0.014, abs=0.002)
    assert parts.handle.axis @ Z > 0.99


def test_holding_the_other_end_turns_a_stick_round():
    posed = pose(SHAPES["screwdriver"].shells)
    parts = posed.find("screwdriver", hold_here=posed.local[:, 0] > 130)
    assert parts.forward @ posed.turn @ X < -0.99
    assert parts.handle.axis @ parts.forward > 0.99


def test_a_marked_loop_is_still_a_loop():
    posed = pose(SHAPES["mug"].shells)
    assert posed.find("mug", hold_here=posed.shell == 1).handle.shape == "loop"


def test_a_band_round_a_mug_is_held_thumb_up():
    posed = pose(SHAPES["mug"].shells)
    handle = posed.find("mug", hold_here=(posed.shell == 0) & (np.abs(posed.local[:, 2] - 45) < 15)).handle
    assert handle.shape == "stick"
    assert handle.axis @ Z > 0.98


def test_an_empty_mark_is_no_mark():
    posed = pose(SHAPES["mug"].shells)
    assert posed.find("mug", hold_here=np.zeros(len(posed.points), bool)).handle.shape == "loop"
