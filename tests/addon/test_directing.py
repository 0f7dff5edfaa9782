"""Update in Blender: markers, notes, steps, moved props, pinned poses and the user's own keys."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from small_scenes import box, choose, made, snapshot, takes

from handful.addon.bake.key_table import read_table, with_key_at, write_table
from handful.addon.character.layer import is_edited, transferred
from handful.addon.character.sampling import rehearsal
from handful.addon.curves import curves_of, key_points
from handful.addon.takes import edits, store
from handful.engine.errors import HandfulError

PROMPT = "pick up the box, shake it twice, then put it down"
SAME = 1e-5


@pytest.fixture
def prop(scene):
    choose(prop := box())
    return prop


@pytest.fixture
def rig(prop):
    bpy.ops.handful.animate(prompt=PROMPT, source="SCRIPTED")
    return made("rig")[0]


@pytest.fixture
def figure(prop):
    bpy.ops.handful.add_performer()
    figure = bpy.context.object
    choose(prop)
    bpy.ops.handful.animate(prompt=PROMPT, source="SCRIPTED")
    return figure


def marker(name):
    return next(each for each in bpy.context.scene.timeline_markers if each.name == name)


def played(*objects):
    """(T, N, 3) joints and origins, over the take."""
    with rehearsal(bpy.context.scene, objects) as room:
        bones = [(obj, name) for obj in objects for name in (obj.pose.bones.keys()[::3] if obj.pose else [""])]
        return np.array(
            [[room.matrix(*bone)[:3, 3] for bone in bones] for _ in room.play(range(1, takes()[-1].end + 1))]
        )


def changed(old, new):
    frames = 1 + np.flatnonzero(np.abs(old - new).max(axis=(1, 2)) > SAME)
    return frames[0], frames[-1]


def in_hand(armature, bone, prop, frames):
    """(T, 3) where a bone is, as the prop sees it."""
    with rehearsal(bpy.context.scene, [armature, prop]) as room:
        return np.array(
            [(np.linalg.inv(room.matrix(prop)) @ room.matrix(armature, bone))[:3, 3] for _ in room.play(frames)]
        )


def hand_of(figure):
    return f"hand.{takes()[-1].moved[0][0].upper()}"


@pytest.mark.parametrize("seed", range(5))
def test_a_key_is_added_without_changing_a_curve(scene, prop, seed):
    rng = np.random.default_rng(seed)
    for frame in rng.choice(60, 8, replace=False).tolist():
        prop.location.x = rng.normal()
        prop.keyframe_insert("location", index=0, frame=frame)
    [curve], frames = curves_of(prop), np.arange(-5, 70, 0.5)
    for key in curve.keyframe_points:
        key.interpolation, key.handle_left_type, key.handle_right_type = (
            rng.choice(["BEZIER", "LINEAR", "CONSTANT"]),
            "FREE",
            "FREE",
        )
    before, table = [curve.evaluate(frame) for frame in frames], read_table(curve)
    for frame in rng.integers(-3, 66, 10):
        table = with_key_at(table, frame)
    write_table(curve, table)
    assert [curve.evaluate(frame) for frame in frames] == pytest.approx(before, abs=1e-4)


def test_a_dragged_marker_is_met_on_a_character_and_the_rest_stays(figure, prop):
    before, frame, actions = played(figure, prop), marker("contact").frame + 6, sorted(bpy.data.actions.keys())
    marker("contact").frame = frame
    bpy.ops.handful.update()
    [take] = takes()
    assert take.holds[0].first == marker("contact").frame == frame
    assert [beat.kind for beat in take.actors[0].beats if beat.pinned] == ["contact"]
    assert changed(before, played(figure, prop))[1] < take.steps[1].last
    assert np.ptp(in_hand(figure, hand_of(figure), prop, range(frame + 25, frame + 60)), axis=0).max() < 0.002
    assert sorted(bpy.data.actions.keys()) == actions
    assert not (edits.is_edited(take) or any(map(is_edited, transferred(figure))))


def test_a_step_of_a_character_is_redrawn_alone_and_then_posed(scene, figure, prop):
    before, take = played(figure, prop), takes()[-1]
    bpy.ops.handful.another_take(step=2)
    first, last = changed(before, played(figure, prop))
    assert marker("lift").frame < first < last <= marker("release").frame
    assert np.ptp(in_hand(figure, hand_of(figure), prop, range(first + 20, last - 20)), axis=0).max() < 0.002
    assert len(takes()) == len(transferred(figure)) == 1

    scene.frame_set(frame := round(take.steps[1].first) + 20)
    forearm, hand = (figure.pose.bones[hand_of(figure).replace("hand", name)] for name in ("forearm", "hand"))
    forearm.matrix_basis = forearm.matrix_basis @ Matrix.Rotation(0.12, 4, "X")
    bpy.context.view_layer.update()
    posed, held = np.array([forearm.head, hand.head]), in_hand(figure, hand.name, prop, [frame])
    bpy.ops.handful.pin_pose()
    scene.frame_set(frame)
    assert np.array([forearm.head, hand.head]) == pytest.approx(posed, abs=0.001)
    assert in_hand(figure, hand.name, prop, [frame]) == pytest.approx(held, abs=0.001)
    assert not takes()[-1].faults


def test_keys_of_the_users_survive_in_and_beside_a_redrawn_step(rig):
    curve = next(each for each in curves_of(rig) if "pinky3" in each.data_path and each.array_index == 1)
    edited = [(frame, curve.evaluate(frame) + 0.05) for frame in (12, round(takes()[-1].steps[1].first) + 25)]
    for key in edited:
        curve.keyframe_points.insert(*key)
    for _ in range(2):
        bpy.ops.handful.another_take(step=2)
        assert all((np.abs(key_points(curve) - key).max(axis=1) < SAME).any() for key in edited)
    assert any(f"frame {edited[1][0]} are kept" in note for note in takes()[-1].notes)
    assert edits.is_edited(takes()[-1])


@pytest.mark.parametrize("how", ["unkeyed", "keyed"])
def test_a_moved_prop_is_taken_where_it_now_stands(scene, rig, prop, how):
    frame = marker("contact").frame
    held = in_hand(rig, rig.pose.bones[0].name, prop, [frame])
    prop.location.x += 0.04
    if how == "keyed":
        prop.keyframe_insert("location")
        scene.frame_set(20)
    bpy.ops.handful.update()
    assert played(prop)[[0, frame - 2], 0, 0] == pytest.approx(0.04, abs=1e-4)
    assert in_hand(rig, rig.pose.bones[0].name, prop, [frame]) == pytest.approx(held, abs=0.001)


def test_a_note_in_the_prompt_amends_the_selected_step_of_a_reopened_file(rig, tmp_path):
    end = takes()[-1].end
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    scene = bpy.context.scene
    scene.objects["Box"].name = "Carton"
    scene.handful_steps.active = 1
    bpy.ops.handful.animate(prompt="four times")
    [take] = takes()
    assert take.end > end
    assert "Carton" in scene.handful_steps.steps[1].words
    assert "4 times" in take.reading[1]


def test_a_refused_update_leaves_the_scene_as_it_was(scene, rig):
    marker("contact").frame = 3
    before = snapshot()
    with pytest.raises(RuntimeError, match="too little time"):
        bpy.ops.handful.update()
    with pytest.raises(RuntimeError, match="purple"):
        bpy.ops.handful.update(note="purple")
    assert snapshot() == before
    bpy.ops.handful.edit_steps(change="REVERT")
    assert marker("contact").frame == takes()[-1].holds[0].first


def test_a_pin_holds_through_another_take_and_through_json(scene, rig, tmp_path):
    frame = marker("contact").frame
    bpy.ops.handful.pin_beat(index=1)
    bpy.ops.handful.another_take()
    assert marker("contact").frame == frame
    bpy.ops.handful.export_beats(filepath=str(tmp_path / "beats.json"))
    beats = json.loads((tmp_path / "beats.json").read_text())
    assert beats["steps"][0]["beats"][1] == {"kind": "contact", "frame": frame, "pinned": True}
    beats["steps"][0]["beats"][1]["frame"] += 4
    bpy.ops.handful.update(beats=json.dumps(beats))
    assert marker("contact").frame == frame + 4


def test_a_marker_of_the_users_is_not_taken_for_one_that_was_dragged(scene, prop):
    scene.timeline_markers.new("contact", frame=60)
    bpy.ops.handful.animate(prompt=PROMPT, source="SCRIPTED")
    frame = takes()[-1].holds[0].first
    scene.timeline_markers.remove(next(m for m in scene.timeline_markers if (m.name, m.frame) == ("contact", frame)))
    bpy.ops.handful.update()
    assert sorted(m.frame for m in scene.timeline_markers if m.name == "contact") == sorted([frame, 60])


def test_an_arm_that_has_done_its_work_stays_down_while_a_later_step_is_posed(scene, prop):
    other = box("Block", location=(-0.25, 0, 0))
    bpy.ops.handful.add_performer()
    figure = bpy.context.object
    choose(prop)
    prompt = "touch the box with the left hand, then lift the block with the right hand and shake it six times"
    bpy.ops.handful.animate(prompt=prompt, source="SCRIPTED")
    frame = takes()[-1].end - 15
    scene.frame_set(frame)
    before = figure.pose.bones["hand.L"].head.copy()
    other.location.z += 0.02
    bpy.ops.handful.pin_pose()
    scene.frame_set(frame)
    assert (figure.pose.bones["hand.L"].head - before).length < 0.02


def test_an_update_that_fails_while_it_bakes_keeps_every_key_and_a_moved_prop(rig, prop, monkeypatch):
    marker("contact").frame += 5
    bpy.ops.handful.update()
    prop.location.x += 0.03
    before, keys = snapshot(), edits.fingerprint(rig)

    def fail(*arguments):
        raise HandfulError("Stopped.")

    monkeypatch.setattr("handful.addon.bake.take.key_characters", fail)
    with pytest.raises(RuntimeError, match="Stopped"):
        bpy.ops.handful.update(note="slower")
    assert (snapshot(), edits.fingerprint(rig)) == (before, keys)
    assert prop.location.x == pytest.approx(0.03)


def test_a_note_that_only_gives_a_time_needs_no_solve(rig, monkeypatch):
    frame = marker("contact").frame
    monkeypatch.delattr("handful.addon.direct.update.read_job")
    bpy.ops.handful.update(note=f"contact on {frame + 6}")
    bpy.ops.handful.update(note="contact 2 frames earlier")
    assert marker("contact").frame == frame + 4


def test_a_fault_goes_once_its_frame_is_drawn_again(scene, rig):
    [take] = stored = takes()
    take.faults = [f"It jerks at frame {frame}" for frame in (12, round(take.steps[1].first) + 25)]
    store.save(scene, stored)
    bpy.ops.handful.another_take(step=2)
    assert takes()[-1].faults == ["It jerks at frame 12"]
