"""Live Snap through a drag. Without a window Blender runs no modal transform, so the tests move the objects."""

import time

import bpy
import numpy as np
import pytest
from character_shots import animate, can
from harness.character_measures import measure_floating

from handful.addon.curves import curves_of
from handful.addon.grasps.live import LiveSession
from handful.addon.scene.bones import pose_bones
from handful.engine.reference.following import FingerFollower

STEP = 1 / 30


@pytest.fixture(scope="module")
def session():
    with pytest.MonkeyPatch.context() as patch:  # pytest changes the environment, which would restart the worker
        patch.setattr("handful.addon.worker.client._inheritance", tuple)
        yield (session := LiveSession())
    session.worker.stop()


@pytest.fixture
def away(scene):
    """A can, and a hand that would be round it 30 cm further along X."""
    prop = can()
    bpy.ops.handful.add_hand()
    rig = bpy.context.object
    rig.location.x += 0.022 - 0.3
    return prop, rig


def fingers(rig):
    return np.array([bone.matrix_basis for bone in pose_bones(rig).values()])[1:]


def begin(session):
    bpy.context.view_layer.update()
    session.begin(bpy.context, False, "IGNORE", None)


def wait(session):
    while session.is_busy:
        session.work(bpy.context)
        time.sleep(0.01)


def drag(session, moved, metres, steps=10):
    """Move an object or a bone along X, and let the fingers come to rest."""
    for step in [metres / steps] * steps + [0] * 15:
        moved.location.x += step
        bpy.context.view_layer.update()
        while not session.follow(bpy.context, STEP):
            wait(session)


def holds(prop):
    bpy.context.view_layer.update()
    frame = bpy.context.scene.frame_current
    contact = measure_floating(prop, range(frame, frame + 1))
    return sum(gaps[0] < 0.003 for gaps in contact.gaps.values()) >= 4 and contact.depths[0] < 0.004


@pytest.mark.parametrize("dragged", ["hand", "prop"])
def test_fingers_close_on_a_prop_and_open_away_from_it(session, away, dragged):
    prop, rig = away
    moved, way = (rig, 0.3) if dragged == "hand" else (prop, -0.3)
    first, wrist = fingers(rig), pose_bones(rig)["wrist"].matrix_basis.copy()
    begin(session)
    drag(session, moved, way)
    assert holds(prop) and pose_bones(rig)["wrist"].matrix_basis == wrist
    drag(session, moved, -way)
    assert np.allclose(fingers(rig), first, atol=1e-4)


def test_nothing_is_solved_while_nothing_moves_and_a_cancel_leaves_no_trace(session, away, monkeypatch):
    _, rig = away
    first = fingers(rig)
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
    begin(session)
    drag(session, rig, 0.3)
    monkeypatch.setattr(FingerFollower, "aim", pytest.fail)
    monkeypatch.setattr(FingerFollower, "advance", pytest.fail)
    drag(session, rig, 0)
    session.cancel()
    assert np.array_equal(fingers(rig), first) and not (curves_of(rig) or session.has_changes or session.is_busy)


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_drop_is_snapped_and_auto_keyed_unless_the_user_has_gone_on(session, away, goes_on):
    prop, rig = away
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
    bpy.context.preferences.edit.use_keyframe_insert_available = False
    wrist = pose_bones(rig)["wrist"].matrix_basis.copy()
    begin(session)
    drag(session, rig, 0.31)
    session.drop(bpy.context)
    session.work(bpy.context)
    rig.location.z += 0.01 * goes_on
    bpy.context.view_layer.update()
    wait(session)
    assert session.has_changes and {len(curve.keyframe_points) for curve in curves_of(rig)} == {1}
    assert (pose_bones(rig)["wrist"].matrix_basis == wrist) == goes_on
    assert goes_on or (holds(prop) and session.note.startswith('Snapped to "Can"'))


def test_a_takes_hand_keeps_its_grip_and_the_wrist_that_the_user_gave_it(session, scene):
    _, take = can(), animate()
    rig = take.hands["right"]
    scene.frame_set(take.end)
    wrist, first = pose_bones(rig)["wrist"], fingers(rig)
    keys = sum(len(curve.keyframe_points) for curve in curves_of(rig))
    begin(session)
    drag(session, wrist, 0.005)
    posed = wrist.matrix_basis.copy()
    session.drop(bpy.context)
    wait(session)
    assert session.note.startswith("Snapped") and wrist.matrix_basis == posed
    assert 0.005 < np.abs(fingers(rig) - first).max() < 0.5
    assert sum(len(curve.keyframe_points) for curve in curves_of(rig)) == keys


def test_a_hand_and_its_prop_that_are_dragged_together_stay_as_they_are(session, away):
    prop, rig = away
    rig.location.x += 0.3
    begin(session)
    first, prop.location.z, rig.location.z = fingers(rig), prop.location.z + 0.1, rig.location.z + 0.1
    drag(session, rig, 0)
    session.drop(bpy.context)
    assert np.array_equal(fingers(rig), first) and not (session.has_changes or session.is_busy)


def test_a_finger_at_an_edge_does_not_flicker_as_the_mouse_trembles(session, away):
    _, rig = away
    begin(session)
    drag(session, rig, 0.3)
    for height in np.arange(0.06, 0.12, 0.004):  # each finger in turn passes the can's top
        poses = []
        for tremor in (0, 0.0005, -0.0005, 0.0005, -0.0005):
            rig.location.z = height + tremor
            bpy.context.view_layer.update()
            session.follow(bpy.context, np.inf)
            poses.append(fingers(rig))
        assert np.abs(np.diff(poses[2:], axis=0)).max() < 0.15
