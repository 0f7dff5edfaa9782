"""The prop is read as a render shows it, and the user's settings stay as they were."""

import bpy
import numpy as np
import pytest
from small_scenes import add, box, choose, points, read


def subdivided(levels, render_levels, **attributes):
    obj = box(**attributes)
    modifier = obj.modifiers.new("Subdivision", "SUBSURF")
    modifier.levels, modifier.render_levels = levels, render_levels
    return obj


def simplified():
    render = bpy.context.scene.render
    render.use_simplify, render.simplify_subdivision = True, 0
    return subdivided(3, 3)


def simplified_in_renders():
    render = bpy.context.scene.render
    render.use_simplify, render.simplify_subdivision_render = True, 1
    return subdivided(3, 3)


def shown_in(viewport, render):
    obj = box()
    modifier = obj.modifiers.new("Array", "ARRAY")
    modifier.show_viewport, modifier.show_render = viewport, render
    return obj


def driven():
    obj = subdivided(0, 2)
    obj.modifiers[0].driver_add("levels").driver.expression = "0"
    return obj


def multires():
    obj = box(select=True)
    modifier = obj.modifiers.new("Multires", "MULTIRES")
    for _ in range(2):
        bpy.ops.object.multires_subdivide(modifier=modifier.name)
    modifier.levels = 0
    return obj


def screwed():
    obj = box(centre=(0.1, 0, 0.05))
    obj.modifiers.new("Screw", "SCREW").steps = 3
    return obj


def ring():
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.04)
    curve = bpy.context.object.data
    curve.bevel_depth, curve.resolution_u, curve.render_resolution_u = 0.01, 1, 8
    curve.splines[0].resolution_u = 2
    return bpy.context.object


def instanced():
    inner, collection = subdivided(0, 2), bpy.data.collections.new("Asset")
    bpy.context.scene.collection.objects.unlink(inner)
    collection.objects.link(inner)
    return add("Instance", instance_type="COLLECTION", instance_collection=collection)


def with_a_viewport_switch():
    tree = bpy.data.node_groups.new("Proxy", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeSubdivisionSurface", "GeometryNodeIsViewport", "GeometryNodeSwitch")
    source, smooth, is_viewport, switch = map(tree.nodes.new, kinds)
    switch.input_type = "GEOMETRY"
    tree.links.new(source.outputs[0], smooth.inputs[0])
    for output, socket in zip((is_viewport, smooth, source), switch.inputs):
        tree.links.new(output.outputs[0], socket)
    tree.links.new(switch.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    obj = box()
    obj.modifiers.new("Proxy", "NODES").node_group = tree
    return obj


PROPS = {
    "simplify": simplified,
    "simplify in renders": simplified_in_renders,
    "levels": lambda: subdivided(0, 2),
    "driven levels": driven,
    "render only": lambda: shown_in(False, True),
    "viewport only": lambda: shown_in(True, False),
    "multires": multires,
    "screw": screwed,
    "curve": ring,
    "instance": instanced,
    "is viewport": with_a_viewport_switch,
}


def vertices_of(depsgraph):
    clouds = [
        [instance.matrix_world @ vertex.co for vertex in instance.object.data.vertices]
        for instance in depsgraph.object_instances
        if instance.object.type == "MESH"
    ]
    return np.concatenate(clouds)


def rendered_vertices(scene):
    """What Blender hands to a render engine."""
    seen = []

    class Spy(bpy.types.RenderEngine):
        bl_idname = bl_label = "SPY"

        def render(self, depsgraph):
            seen.append(vertices_of(depsgraph))

    bpy.utils.register_class(Spy)
    try:
        scene.camera = add("Camera", bpy.data.cameras.new("Camera"))
        scene.render.engine, scene.render.resolution_percentage = "SPY", 1
        bpy.ops.render.render()
    finally:
        scene.render.engine = "CYCLES"
        bpy.utils.unregister_class(Spy)
    return seen[0]


@pytest.mark.parametrize("kind", PROPS)
def test_the_prop_is_the_one_that_renders(scene, kind):
    choose(PROPS[kind]())
    in_viewport = vertices_of(bpy.context.evaluated_depsgraph_get())
    surface = read().subject.whole.vertices
    assert len(surface) != len(in_viewport)
    np.testing.assert_allclose(surface, rendered_vertices(scene), atol=1e-6)
    np.testing.assert_array_equal(vertices_of(bpy.context.evaluated_depsgraph_get()), in_viewport)


def test_a_modifier_that_edit_mode_hides_counts(scene):
    subdivided(1, 1, select=True).modifiers[0].show_in_editmode = False
    bpy.ops.object.mode_set(mode="EDIT")
    assert len(read().subject.whole.vertices) == 26
    assert not bpy.context.object.modifiers[0].show_in_editmode


def test_a_child_in_a_collection_that_does_not_render_is_no_surface(scene):
    in_collection(box("Hull", size=(0.1, 0.1, 0.1), parent=box(select=True))).hide_render = True
    assert list(read().pieces) == ["Box"]


def in_collection(obj):
    """Move an object to a new collection, and return that."""
    collection = bpy.data.collections.new("Detail")
    bpy.context.scene.collection.children.link(collection)
    bpy.context.scene.collection.objects.unlink(obj)
    collection.objects.link(obj)
    return collection


HIDING = {
    "eye": lambda obj: obj.hide_set(True),
    "disabled": lambda obj: setattr(obj, "hide_viewport", True),
    "collection disabled": lambda obj: setattr(in_collection(obj), "hide_viewport", True),
}


@pytest.mark.parametrize("hiding", HIDING)
def test_a_child_that_only_the_viewport_hides_is_read_where_it_renders(scene, hiding):
    prop = box(select=True)
    handle, cutter = subdivided(1, 1, name="Handle", parent=prop, location=(0.05, 0, 0)), box("Cutter", parent=prop)
    cutter.location.z = 0.5
    prop.modifiers.new("Cut", "BOOLEAN").object = cutter
    expected = points(handle) + np.array([3, 0, 0])
    for obj in (handle, cutter):
        HIDING[hiding](obj)
    prop.location.x = 3
    box("Near the origin", location=(-1, 0, 0))
    switches = (handle.hide_get(), handle.hide_viewport, handle.users_collection)
    job = read()
    assert list(job.pieces) == ["Box", "Handle"] and "Handle" in job.notes[0]
    np.testing.assert_allclose(job.subject.pieces[1].vertices, expected, atol=1e-6)
    assert not (job.request.stage.objects or job.request.stage.background)
    assert (handle.hide_get(), handle.hide_viewport, handle.users_collection) == switches


def test_a_linked_obstacle_is_read_as_it_renders(scene, tmp_path):
    shelf = subdivided(0, 1, name="Shelf", location=(0.2, 0, 0))
    bpy.data.libraries.write(str(tmp_path / "set.blend"), {shelf})
    bpy.data.objects.remove(shelf)
    with bpy.data.libraries.load(str(tmp_path / "set.blend"), link=True) as (_, linked):
        linked.objects = ["Shelf"]
    scene.collection.objects.link(linked.objects[0])
    box(select=True)
    assert [len(mesh.vertices) for mesh in read().request.stage.objects] == [26]


def test_an_export_holds_the_prop_that_the_hand_fits(scene, tmp_path):
    choose(simplified())
    rendered = rendered_vertices(scene)
    bpy.ops.handful.export(filepath=str(tmp_path / "prop.fbx"))
    assert scene.render.simplify_subdivision == 0
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "prop.fbx"))
    np.testing.assert_allclose(points(bpy.context.selected_objects[0]), rendered, atol=1e-5)
