"""One clip after another, through the operators and the real engine."""

import bpy
import numpy as np
import pytest
from small_scenes import add, box, choose, made, path, perform, points, read, takes

from handful.engine.errors import HandfulError


def cylinder(name, radius, low, high):
    bpy.ops.mesh.primitive_cylinder_add(radius=radius, depth=high - low, location=(0, 0, (low + high) / 2))
    bpy.context.object.name = name
    return bpy.context.object


def adopt(parent, child):
    bpy.context.view_layer.update()
    child.parent, child.matrix_parent_inverse = parent, parent.matrix_world.inverted()


def go_on(prompt, *selection):
    """Generate at the end of the last take, and go to the end of the new one."""
    choose(*selection)
    bpy.ops.handful.animate(prompt=prompt)
    bpy.context.scene.frame_set(takes()[-1].end)
    return takes()[-1]


def holding():
    return {start.side: start.holding for start in read().request.starts}


@pytest.mark.parametrize("set_up", ["child", "sibling", "under a root"])
def test_a_cap_that_has_come_off_is_a_prop_of_its_own(scene, set_up):
    bottle, cap = cylinder("Bottle", 0.033, 0, 0.15), cylinder("Cap", 0.02, 0.15, 0.175)
    selection = [bottle, cap] if set_up == "sibling" else [bottle]
    if set_up == "child":
        adopt(bottle, cap)
    if set_up == "under a root":
        root = add("Root")
        adopt(root, bottle)
        adopt(root, cap)
    stood = points(bottle)
    go_on("open the bottle", *selection)
    assert holding() == {"right": "this prop", "left": "another prop"}

    take = go_on("put it down", *selection)
    cap_path = path(cap, range(take.start, take.end + 1))
    np.testing.assert_allclose(cap_path - cap_path[0], 0, atol=1e-5)
    np.testing.assert_allclose(points(bottle).mean(axis=0), stood.mean(axis=0), atol=2e-3)  # it may be turned a little
    np.testing.assert_allclose(points(bottle)[:, 2], stood[:, 2], atol=1e-3)

    choose(cap)
    assert holding() == {"right": "nothing", "left": "this prop"}
    go_on("put it down", cap)
    assert points(cap)[:, 2].min() == pytest.approx(0, abs=2e-3)
    np.testing.assert_allclose(points(bottle).mean(axis=0), stood.mean(axis=0), atol=2e-3)  # it may be turned a little
    np.testing.assert_allclose(points(bottle)[:, 2], stood[:, 2], atol=1e-3)

    lay = points(cap)
    go_on("pick it up", *selection)
    np.testing.assert_allclose(points(cap), lay, atol=1e-5)
    assert len(made("rig")) == 2


def test_a_cap_is_still_on_in_a_clip_that_is_cut_short_before_it_comes_off(scene):
    bottle, cap = cylinder("Bottle", 0.033, 0, 0.15), cylinder("Cap", 0.02, 0.15, 0.175)
    adopt(bottle, cap)
    scene.frame_set(go_on("open the bottle", bottle).holds[0].first + 5)
    go_on("put it down", bottle)
    assert [piece.name for piece in read().subject.pieces] == ["Bottle", "Cap"]
    assert points(cap)[:, 2].min() == pytest.approx(0.15, abs=2e-3)


@pytest.mark.parametrize("sizes", [(2, 0.06), (0.06, 2)])
def test_hands_of_the_wrong_size_do_not_go_on(scene, sizes):
    first, second = (box(size=(size,) * 3, location=(x, 0, 0)) for size, x in zip(sizes, (0, 20)))
    earlier, take = go_on("pick it up and put it down", first), go_on("pick it up", second)
    assert not earlier.rigs & take.rigs
    assert "wrong size" in take.notes[-1]


def test_a_lid_that_stays_behind_is_noted(scene):
    jar = box("Jar", select=True)
    box("Saucer", size=(0.07, 0.07, 0.01), centre=(0, 0, -0.005))
    assert read().notes == []
    lid = box("Lid", size=(0.06, 0.06, 0.01), centre=(0, 0, 0.105))
    assert ['"Lid"' in note for note in read().notes] == [True]
    choose(jar, lid)
    assert read().notes == []


@pytest.mark.parametrize("prompt", ["put it on the cutting board", "put it on the boards", "put it on cuttingboard"])
def test_a_far_object_is_found_by_the_words_of_its_name(scene, prompt):
    box("Mug", select=True)
    for name in ("SM_CuttingBoard_01", "SM_Lamp_On"):
        box(name, location=(0.9, 0, 0))
    assert [mesh.name for mesh in read(prompt).request.stage.objects] == ["SM_CuttingBoard_01"]


def test_marks_that_cannot_work_are_explained(scene):
    prop = box("Hammer", select=True)
    prop.data.polygons.foreach_set("select", [False] * 6)
    assert "No faces" in read(selected_faces="HOLD_HERE").notes[0]
    prop.data.polygons.foreach_set("select", [True] * 6)
    with pytest.raises(HandfulError, match="All of"):
        read(selected_faces="KEEP_CLEAR")
    scene.cursor.location = (2, 0, 0)
    with pytest.raises(RuntimeError, match="cursor is far"):
        bpy.ops.handful.mark_working_end()
    add("Working End", parent=prop, location=(2, 0, 0))
    with pytest.raises(HandfulError, match="far from"):
        read()


@pytest.mark.parametrize(("place", "stays"), [((0.2, 0, 0.12), True), ((0, -0.1, 0.75), False), ((0, 0.8, 0), False)])
def test_the_performer_steps_up_to_a_prop_that_is_not_at_hand(scene, place, stays):
    earlier = go_on("pick it up and put it down", box("First"))
    take = go_on("pick it up", box("Second", location=place))
    assert earlier.rigs <= take.rigs
    assert np.allclose(take.actors[0].place, earlier.actors[0].place) == stays


def test_a_prop_whose_hand_was_deleted_is_still_put_down_on_its_table(scene):
    prop = box("Can")
    go_on("pick it up", prop)
    bpy.data.batch_remove([*made("rig"), *made("skin")])
    go_on("put it down", prop)
    assert points(prop)[:, 2].min() == pytest.approx(0, abs=2e-3)


def test_a_prop_starts_afresh_once_its_keys_are_deleted_too(scene):
    prop = box(select=True)
    perform()
    bpy.data.batch_remove([*made("rig"), *made("skin")])
    prop.animation_data_clear()
    scene.frame_set(30)
    assert (read().request.in_hand, read().request.home) == (False, None)


def test_options_that_cannot_apply_are_noted(scene):
    box(select=True)
    perform()
    scene.frame_set(21)
    assert (read().notes, "Hand Size" in read(hand_size=1.3).notes[0]) == ([], True)


def test_a_far_prop_must_wait_until_the_hands_are_free(scene):
    go_on("pick it up", box("First"))
    with pytest.raises(RuntimeError, match="put that down first"):
        go_on("pick it up", box("Second", location=(2, 0, 0)))


def test_a_take_goes_on_from_where_its_set_was_moved(scene):
    prop = box(select=True)
    perform(turn=0.0)
    scene.frame_set(21)
    before = read("put it down").request
    prop.parent = made("rig")[0].parent = add("Set", location=(1, 2, -0.5), rotation_euler=(0, 0, 1))
    after, motion = read("put it down").request, np.array(prop.parent.matrix_world)
    assert (after.stage.table_height, after.stage.performer.heading) == pytest.approx((-0.5, 1.1))
    np.testing.assert_allclose(after.home, motion @ before.home @ np.linalg.inv(motion), atol=1e-5)
    np.testing.assert_allclose(after.stage.performer.position, (motion @ [0, 0.44, 0, 1])[:3], atol=1e-5)
