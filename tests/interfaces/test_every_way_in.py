"""Whole shots come out alike through the operator, the command and Python."""

import numpy as np
import pytest
from engine_shapes import bottle, box, can, lathe, standing
from ways_in import Command, Operator, Python

from handful import HandfulError

ANNA, BEN = ((0, 0.44, 0), 0.0), ((0, -0.5, 0), np.pi)


@pytest.fixture(params=[Operator, Command, Python])
def way(request, scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return request.param


@pytest.fixture
def one_attempt(monkeypatch):
    monkeypatch.setattr("handful.engine.shot.retries.ATTEMPTS", 1)
    monkeypatch.setattr("handful.engine.shot.retries.LEARNED_ATTEMPTS", 1)


def glass(at):
    return lathe((0, 0), (0.03, 0), (0.034, 0.14), (0.031, 0.14), (0.027, 0.006), (0, 0.006), at=at)


def glass_and_bottle():
    return {"Glass": glass((0.14, 0, 0)), "Bottle": standing(bottle()[0], (-0.14, 0, 0))}


def jar_and_can():
    jar, lid = bottle()
    return {"Jar": jar, "Jar/Lid": lid, "Can": standing(can(), (-0.3, -0.1, 0))}


def assert_pours(shot):
    """The bottle's neck is lowest while it is over the glass, and the glass is off the table."""
    neck = shot.points["Bottle"][:, shot.points["Bottle"][0, :, 2] > 0.19].mean(axis=1)
    frame = (neck - shot.middle("Bottle"))[:, 2].argmin()
    offset = neck[frame] - shot.middle("Glass")[frame]
    assert np.linalg.norm(offset[:2]) < 0.04 and 0.03 < offset[2] < 0.2
    assert shot.points["Glass"][frame, :, 2].min() > 0.02 and shot.faults == ()


def test_one_prompt_goes_from_prop_to_prop(way):
    objects = {"Can": standing(can(), (-0.2, 0, 0)), "Box": box(0.05, 0.06, 0.1, at=(0.2, 0, 0))}
    shot = way(objects | {"Tray": box(0.14, 0.14, 0.02)}).animate("put the can on the tray, then pick up the box")
    assert shot.middle("Can")[-1] == pytest.approx([0, 0, 0.08], abs=0.05)
    assert shot.points["Can"][-1, :, 2].min() == pytest.approx(0.02, abs=0.002)
    assert shot.points["Box"][-1, :, 2].min() > 0.05 and shot.faults == ()


def test_one_hand_holds_while_the_other_pours(way):
    shot = way(glass_and_bottle()).animate("hold the glass in the left hand while pouring the bottle into it")
    assert shot.holds == {("", "left", "Glass"), ("", "right", "Bottle")}
    assert_pours(shot)


def test_a_later_clip_for_the_other_hand_leaves_the_first_hand_as_it_is(way):
    table = way(glass_and_bottle())
    first = table.animate("hold the glass in the left hand")
    keys = table.hand_keys("left")
    shot = table.animate("pour the bottle into the glass")
    assert (shot.holds, table.hand_keys("left")) == ({("", "right", "Bottle")}, keys)
    both = min(len(first.middle("Glass")), len(shot.middle("Glass")))
    np.testing.assert_allclose(shot.points["Glass"][:both], first.points["Glass"][:both], atol=1e-6)
    assert_pours(shot)


def test_one_performer_gives_to_another(way):
    table = way({"Can": standing(can(), (-0.1, 0.05, 0))})
    table.stand("Anna", *ANNA), table.stand("Ben", *BEN)
    shot = table.animate("Anna gives the can to Ben")
    assert ({(who, prop) for who, _, prop in shot.holds}, shot.faults) == ({("Anna", "Can"), ("Ben", "Can")}, ())
    assert shot.middle("Can")[-1, 1] < -0.08


def test_two_performers_clink_their_own_glasses(way):
    table = way({"Glass": glass((-0.15, 0.1, 0)), "Glass.001": glass((0.15, -0.15, 0))})
    table.stand("Anna", *ANNA), table.stand("Ben", *BEN)
    shot = table.animate("Anna and Ben clink glasses")
    assert {(who, prop) for who, _, prop in shot.holds} == {("Anna", "Glass"), ("Ben", "Glass.001")}
    gaps = np.linalg.norm(shot.points["Glass"][:, :, None] - shot.points["Glass.001"][:, None], axis=-1)
    assert gaps.min() < 0.008 and shot.faults == ()


def test_a_prop_lands_on_a_keyed_tray_and_rides_on_it(way):
    table = way({"Can": standing(can(), (-0.15, 0, 0)), "Tray": box(0.2, 0.2, 0.02, at=(0.35, 0, 0))})
    table.move("Tray", (-0.25, 0, 0), 240)
    shot = table.animate("put the can on the tray")
    offsets = (shot.middle("Can") - shot.middle("Tray"))[-8:]
    assert np.abs(offsets[:, :2]).max() < 0.07 and np.ptp(offsets, axis=0).max() < 0.001
    assert shot.points["Can"][-1, :, 2].min() == pytest.approx(0.02, abs=0.002)
    assert shot.middle("Tray")[-1, 0] < 0.3 and shot.faults == ()


@pytest.mark.fresh_clips
def test_a_keyed_obstacle_that_sweeps_through_a_held_prop_is_a_fault(way, one_attempt):
    table = way({"Can": can(), "Board": box(0.02, 0.5, 0.8, at=(1.2, 0, 0))})
    table.move("Board", (-1.6, 0, 0), 150)
    with pytest.raises(HandfulError, match="runs into 'Board'"):
        table.animate("hold the can for ten seconds")


@pytest.mark.fresh_clips
def test_a_walker_who_carries_a_prop_into_a_wall_is_a_fault(way, one_attempt):
    table = way({"Can": standing(can(), (-0.2, 0, 0)), "Wall": box(3, 0.1, 2, at=(0, -1.5, -1))})
    table.stand("Anna", (0, 0.75, 0), walk=(0, -2.4, 0), frames=180)
    with pytest.raises(HandfulError, match="runs into 'Wall'"):
        table.animate("Anna picks up the can")


def test_a_lid_comes_off_and_is_put_down_by_itself(way):
    shot = way(jar_and_can()).animate("twist off the jar's lid, then put the lid on the table")
    assert {prop for _, _, prop in shot.holds} == {"Jar", "Lid"} and shot.faults == ()
    assert shot.points["Lid"][-1, :, 2].min() == pytest.approx(0, abs=0.002)
    assert shot.points["Jar"][-1, :, 2].min() > 0.02 or np.allclose(*shot.middle("Jar")[[0, -1]], atol=0.002)


@pytest.mark.parametrize("prompt", ["put the lid on the table", "shake the can, then put the lid on the table"])
def test_a_lid_that_is_still_on_does_not_stand_for_its_jar(way, prompt):
    with pytest.raises(HandfulError, match="'Lid' is a piece of 'Jar'"):
        way(jar_and_can()).animate(prompt)
