"""Takes side by side: what is shown is what is picked, and nothing of it stays."""

import bpy
import numpy as np
import pytest
from character_shots import SHOULDERS, animate, can
from harness import characters
from small_scenes import box, make_clip, snapshot, takes
from ticks import ESCAPE, finish, tick

from handful.addon.compare.cleanup import OWN_RANGE, stands
from handful.addon.ui.compare import HANDFUL_OT_compare_takes, HANDFUL_OT_pick_take
from handful.addon.worker.client import WORKER
from handful.engine.errors import HandfulError


@pytest.fixture
def drawn(scene, monkeypatch):
    """A take, from a stand-in for the engine whose clips differ by seed. It refuses seed 13."""

    def draw(subject, request):
        if request.seed == 13:
            raise HandfulError("No clip passed the check.")
        job = type("Job", (), {"subject": subject, "request": request})
        return make_clip(
            job, frames=21 + request.seed, turn=1.0 + request.seed, sides=[("right", "left")[request.seed % 2]]
        )

    monkeypatch.setattr("handful.engine.animate.animate", draw)
    monkeypatch.setattr(WORKER, "submit", lambda *job: setattr(draw, "job", job))
    monkeypatch.setattr(WORKER, "poll", lambda: draw(*draw.job))
    box(select=True)
    return lambda **options: bpy.ops.handful.animate(prompt="pick it up", **options)


def played(stand, frames):
    """Return the vertices of what a stand shows, less its offset; or without one, of what the shot itself shows."""
    scene, now, rows = bpy.context.scene, bpy.context.scene.frame_current, []
    for frame in frames:
        scene.frame_set(frame)
        meshes = []
        for each in bpy.context.evaluated_depsgraph_get().object_instances:
            if each.object.type == "MESH" and (each.parent and each.parent.original) == stand:
                points = np.empty((len(each.object.data.vertices), 3), np.float32)
                each.object.data.vertices.foreach_get("co", points.ravel())
                matrix = np.array(each.matrix_world)
                meshes.append(points @ matrix[:3, :3].T + matrix[:3, 3] - (stand.location if stand else 0))
        rows.append(np.concatenate(sorted(meshes, key=len)))
    scene.frame_set(now)
    return np.array(rows)


def state():
    return snapshot(), bpy.context.scene.use_preview_range, OWN_RANGE in bpy.context.scene


@pytest.mark.parametrize("tie", [False, True])
def test_the_take_that_is_picked_is_the_one_that_was_shown(scene, drawn, tie):
    drawn(tie=tie)
    frames = (1, 12, 22)
    present = played(None, frames)
    bpy.ops.handful.compare_takes(count=3)
    shown = {number: played(stand, frames) for number, stand in stands(scene).items()}
    assert len(shown) == 3 and not np.allclose(shown[1], shown[3], atol=1e-3)
    assert np.array_equal(played(None, frames), present)
    bpy.ops.handful.pick_take(number=3)
    assert np.allclose(played(None, frames), shown[3], atol=1e-5)
    assert ([take.seed for take in takes() if not take.shelved], stands(scene)) == ([3], {})


def test_a_character_plays_in_the_row_as_it_does_once_picked(scene):
    prop, character = can(), characters.mixamo(body=False)
    character.stand(SHOULDERS)
    scene.handful_character.armature = character.armature
    bpy.context.view_layer.objects.active = prop
    prop.select_set(True)
    assert animate().character == character.armature
    before, frames = state(), (1, 25, 50, 90)
    bpy.ops.handful.compare_takes(count=1)
    shown = played(stands(scene)[1], frames)
    bpy.ops.handful.close_takes()
    assert state() == before
    bpy.ops.handful.pick_take(number=1)
    assert np.allclose(played(None, frames), shown, atol=1e-5)


def test_kept_takes_are_shown_and_picked_in_the_same_way(scene, drawn, button):
    for seed in (0, 1, 2):
        drawn(seed=seed), bpy.ops.handful.keep_take()
    before = state()
    assert finish(button(HANDFUL_OT_compare_takes, which="KEPT")) == {"FINISHED"}
    shown = played(stands(scene)[2], (1, 15))
    bpy.ops.handful.close_takes()
    assert state() == before
    bpy.ops.handful.compare_takes(which="AGAIN")
    assert np.array_equal(played(stands(scene)[2], (1, 15)), shown)
    assert finish(button(HANDFUL_OT_pick_take, number=2)) == {"FINISHED"}
    assert np.allclose(played(None, (1, 15)), shown, atol=1e-5) and len(takes()) == 3


def test_no_copy_outlasts_a_save_an_undo_or_a_cancel(scene, drawn, button, tmp_path):
    drawn()
    before, path = state(), str(tmp_path / "shot.blend")
    operator = button(HANDFUL_OT_compare_takes)
    assert (tick(operator), operator.modal(bpy.context, ESCAPE), state()) == ({"PASS_THROUGH"}, {"CANCELLED"}, before)

    bpy.ops.ed.undo_push()
    bpy.ops.handful.compare_takes(count=1)
    bpy.ops.ed.undo_push(), bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert state() == before

    bpy.ops.handful.compare_takes(count=1)
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    with bpy.data.libraries.load(path) as (saved, _):
        assert sorted(saved.objects) == before[0]["data"]["objects"]
    bpy.ops.wm.open_mainfile(filepath=path)
    assert state() == before and not bpy.ops.handful.pick_take.poll()


def test_a_seed_that_is_refused_is_left_out(scene, drawn, button):
    drawn(seed=11)
    assert (finish(button(HANDFUL_OT_compare_takes)), len(stands(scene))) == ({"FINISHED"}, 2)
    bpy.ops.handful.close_takes()
    before = state()
    with pytest.raises(RuntimeError, match="No clip passed"):
        bpy.ops.handful.compare_takes(count=1, seed=13)
    assert state() == before


def test_no_take_is_picked_for_a_prop_that_has_changed(scene, drawn):
    drawn()
    bpy.ops.handful.compare_takes(count=1)
    with pytest.raises(RuntimeError, match="numbered 1 to 1"):
        bpy.ops.handful.pick_take(number=2)
    scene.objects["Box"].modifiers.new("Bevel", "BEVEL")
    with pytest.raises(RuntimeError, match="was changed"):
        bpy.ops.handful.pick_take(number=1)
