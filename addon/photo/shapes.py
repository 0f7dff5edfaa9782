"""One alternative's object, as a mesh and as a point cloud."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.arrays import Array, length
from ...engine.photo.reconstruction import Solid
from ...engine.photo.srgb import to_linear
from .. import names
from ..bake.shaders import find_material, shader_inputs
from ..bake.temp_scene import temp_scene
from ..bake.transaction import Transaction

COVER = 0.7  # a point's radius, over the side of its share of the surface: enough to leave no holes


def new_mesh(transaction: Transaction, name: str, solid: Solid, unit: float) -> bpy.types.Mesh:
    """Create a solid's coloured mesh. `unit` is the metres in a Blender unit."""
    mesh = transaction.created(bpy.data.meshes.new(name))
    mesh.from_pydata((solid.vertices / unit).tolist(), [], solid.faces.tolist(), shade_flat=False)
    _colour(transaction, mesh, solid.vertex_colours)
    mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = names.COLOUR
    return mesh


def new_cloud(
    context: bpy.types.Context, transaction: Transaction, name: str, solid: Solid, unit: float
) -> bpy.types.PointCloud:
    cloud = transaction.created(_blank_cloud(context, len(solid.points)))
    cloud.name = name
    first, second, third = solid.vertices[solid.faces.T]
    area = length(np.cross(second - first, third - first)).sum() / 2
    radii = np.full(len(solid.points), COVER * np.sqrt(area / len(solid.points)))
    _store(cloud, "position", "FLOAT_VECTOR", "vector", solid.points / unit)
    _store(cloud, "radius", "FLOAT", "value", radii / unit)
    _store(cloud, names.CONFIDENCE, "FLOAT", "value", solid.confidence)
    _colour(transaction, cloud, solid.point_colours)
    cloud.update_tag()
    return cloud


def _blank_cloud(context: bpy.types.Context, count: int) -> bpy.types.PointCloud:
    """Create a cloud of `count` points. Before Blender 5.1 a script cannot resize one, so geometry nodes make it."""
    empty = bpy.data.pointclouds.new("Handful Workshop")
    if hasattr(empty, "resize"):
        empty.resize(count)
        return empty
    tree = bpy.data.node_groups.new("Handful Workshop", "GeometryNodeTree")
    try:
        tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        points = tree.nodes.new("GeometryNodePoints")
        points.inputs[0].default_value = count
        tree.links.new(points.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
        with temp_scene(context, empty) as blank:
            blank.modifiers.new("Points", "NODES").node_group = tree
            return blank.evaluated_get(context.evaluated_depsgraph_get()).data.copy()
    finally:
        bpy.data.batch_remove([tree, empty])


def _store(data: bpy.types.ID, name: str, kind: str, field: str, values: Array) -> None:
    attribute = data.attributes.get(name) or data.attributes.new(name, kind, "POINT")
    attribute.data.foreach_set(field, values.astype(np.float32).ravel())


def _colour(transaction: Transaction, data: bpy.types.ID, colours: Array) -> None:
    _store(data, names.COLOUR, "FLOAT_COLOR", "color", np.insert(to_linear(colours), 3, 1, axis=1))
    data.materials.clear()
    data.materials.append(find_material("colours") or _new_material(transaction))


def _new_material(transaction: Transaction) -> bpy.types.Material:
    material = transaction.created(bpy.data.materials.new("Handful Photo Colors"))
    material[names.ROLE] = "colours"
    shader = shader_inputs(material)
    colours = material.node_tree.nodes.new("ShaderNodeAttribute")
    colours.attribute_name, colours.location = names.COLOUR, (-450, 250)
    material.node_tree.links.new(colours.outputs["Color"], shader["Base Color"])
    return material
