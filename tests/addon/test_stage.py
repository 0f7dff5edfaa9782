"""What the scene tells the engine besides the prop's shape."""

import bpy
import numpy as np
import pytest
from small_scenes import add, box, choose, perform, read, wire_figure

from handful.addon.scene import surroundings
from handful.engine.scene.performer import EASY_REACH


@pytest.fixture
def prop(scene):
    return box("Mug", select=True)


def obstacles(prompt="pick it up"):
    return {mesh.name for mesh in read(prompt).request.stage.objects}


def test_the_frame_rate_is_the_scenes(scene, prop):
    scene.render.fps, scene.render.fps_base = 24, 1.001
    assert read().request.fps == pytest.approx(23.976, abs=1e-3)


def test_only_what_is_near_and_seen_is_an_obstacle(prop):
    box("Floor", size=(40, 40, 0.1), centre=(-15, 0, -0.05), location=(15, 0, 0))
    box("Bowl", location=(0.3, 0, 0))
    box("Far", location=(3, 0, 0))
    box("Hidden", location=(0.2, 0, 0), hide_viewport=True)
    box("Guide", location=(0.2, 0, 0), display_type="WIRE")
    box("Broken", location=(0.2, 0, 0)).data.vertices[0].co.x = float("nan")
    perform()
    assert obstacles() == {"Floor", "Bowl", "Broken"}


def test_a_collection_instance_is_an_obstacle_where_its_contents_are(scene, prop):
    source, part = bpy.data.collections.new("Source"), box("Part", location=(5, 0, 0))
    scene.collection.objects.unlink(part)
    source.objects.link(part)
    for name, x in (("Near", -4.8), ("Far", 0.2)):
        add(name, instance_type="COLLECTION", instance_collection=source, location=(x, 0, 0))
    assert obstacles() == {"Near"}


def test_an_object_that_the_prompt_names_counts_at_any_distance(prop):
    for name, x in (("Top_Shelf", 4), ("Top_Shelf.001", 3), ("Top_Shelf.002", 5), ("She", 3), ("(Ölkanne)", 3)):
        box(name, location=(x, 0, 0))
    assert obstacles("Put it on the top shelf!") == {"Top_Shelf.001"}
    assert "Top_Shelf.002" in obstacles("put it on Top_Shelf.002")
    assert obstacles("pour it into the ölkanne") == {"(Ölkanne)"}


def test_a_dense_floor_is_cropped(prop):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=120, y_subdivisions=120, size=12)
    choose(prop)
    [floor] = read().request.stage.objects
    assert surroundings.REACH <= np.abs(floor.vertices[floor.faces]).max() < surroundings.REACH + 0.2


@pytest.mark.parametrize("unit", [1, 0.5])
def test_an_older_files_wire_figure_can_be_moved_and_turned(scene, prop, unit):
    scene.unit_settings.scale_length = unit
    assert read().request.stage.performer is None
    figure = wire_figure((0, EASY_REACH / unit, 0))
    choose(prop, figure)
    assert read().request.stage.performer.position == pytest.approx([0, EASY_REACH, 0])
    figure.location, figure.rotation_euler.z, figure.scale = (1, 0, 0.1), -2.0, (1.2,) * 3
    stage = read().request.stage
    assert stage.performer.position == pytest.approx([unit, 0, 0.1 * unit])
    assert (stage.performer.heading, stage.performer.size, stage.objects) == (pytest.approx(-2), pytest.approx(1.2), ())


def test_the_performer_of_a_huge_prop_stands_clear_of_it_and_is_as_huge(scene):
    box(size=(2, 2, 2), select=True)
    bpy.ops.handful.add_performer()
    figure = bpy.context.object
    assert figure.location.y > 5
    assert figure.scale.z > 10


def test_an_unplaced_performer_does_not_reach_across_the_room(scene, prop):
    perform(lets_go=True)
    scene.frame_set(30)
    box("Far", location=(3, 0, 0), select=True)
    request = read().request
    assert (len(request.starts), request.stage.performer) == (1, None)


def heights(piece, mark):
    return piece.vertices[piece.faces[mark]][..., 2]


def test_vertex_groups_mark_faces_through_modifiers(prop):
    prop.vertex_groups.new(name="hold_here").add([0, 2, 4, 6], 1, "REPLACE")
    prop.vertex_groups.new(name="Keep Clear").add([1, 3, 5, 7], 1, "REPLACE")
    prop.modifiers.new("Subdivision", "SUBSURF").subdivision_type = "SIMPLE"
    [piece] = read().subject.pieces
    assert heights(piece, piece.hold_here).max() <= 0.0501
    assert heights(piece, piece.keep_clear).min() >= 0.0499


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
def test_selected_faces_count_only_on_request(prop, mode):
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_mode(type="FACE")
    bpy.ops.mesh.select_all(action="DESELECT")
    bpy.ops.object.mode_set(mode="OBJECT")
    prop.data.polygons[5].select = True
    bpy.ops.object.mode_set(mode=mode)
    [piece] = read().subject.pieces
    assert (piece.hold_here, piece.keep_clear) == (None, None)
    [piece] = read(selected_faces="KEEP_CLEAR").subject.pieces
    assert heights(piece, piece.keep_clear) == pytest.approx(np.full((2, 3), 0.1))
    assert read(selected_faces="HOLD_HERE").subject.pieces[0].hold_here.sum() == 2


def test_the_working_end_is_marked_at_the_cursor_and_stays_on_the_prop(scene, prop):
    prop.scale = (2, 1, 1)
    assert read().subject.working_end is None
    for x in (0.01, 0.03):
        scene.cursor.location = (x, 0, 0.1)
        bpy.ops.handful.mark_working_end()
    prop.location.y = 1
    assert read().subject.working_end == pytest.approx([0.03, 1, 0.1])
    assert len(prop.children) == 1
