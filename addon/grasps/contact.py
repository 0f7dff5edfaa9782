"""Contact on a copy of the prop. It is measured in the scene, so it is true of a hand that has been posed since."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.errors import HandfulError
from ...engine.mesh import Mesh, joined
from ...engine.photo.reconstruction import Solid
from ...engine.reference.heat import HeatMap, heat_colours, heat_map
from .. import names
from ..bake.collection import add_object
from ..bake.journal import Journal
from ..photo.shapes import new_cloud, new_mesh
from ..scene.geometry import read_meshes
from ..scene.hands import read_scale
from ..scene.units import metres_per_unit
from . import record

ELBOW_ROOM = 0.2  # metres between the prop and its copy, for a real hand
COLD_SIZE, HOT_SIZE = 0.4, 1.3  # of a point, against one of a closed cloud: Solid shading shows no point's colour


def set_style(context: bpy.types.Context, collection: bpy.types.Collection, style: record.ContactStyle) -> None:
    stored = record.load(collection)
    if style != "NONE":
        _replace(context, collection, measure(context, collection, stored.shown), style)
    else:
        remove(collection)
    stored.contact = style
    record.save(collection, stored)


def refresh(context: bpy.types.Context, collection: bpy.types.Collection) -> None:
    """Measure it again, if it is on show and there is still something to measure."""
    stored = record.load(collection)
    if record.pieces(context.scene, collection) and record.skins(record.rigs(collection, stored.shown)):
        set_style(context, collection, stored.contact)


def remove(collection: bpy.types.Collection) -> None:
    _delete(_copies(collection))


def read_grasp(
    context: bpy.types.Context, collection: bpy.types.Collection, number: int
) -> tuple[Mesh, tuple[Mesh, ...]]:
    """The prop and the skins of one grasp, as they now stand."""
    name = record.load(collection).prop
    pieces = tuple(read_meshes(context, record.pieces(context.scene, collection)).values())
    skins = tuple(read_meshes(context, record.skins(record.rigs(collection, number))).values())
    if not pieces:
        raise HandfulError(f'"{name}" is no longer in the scene.')
    if not skins:
        raise HandfulError(f"The hand of grasp {number} has been deleted, so show another.")
    return Mesh(name, *joined(pieces)), skins


def measure(context: bpy.types.Context, collection: bpy.types.Collection, number: int) -> HeatMap:
    return heat_map(*read_grasp(context, collection, number), _scale(context, collection))


def heat_mesh(journal: Journal, name: str, heat: HeatMap, unit: float) -> bpy.types.Mesh:
    mesh = new_mesh(journal, name, _solid(heat), unit)
    mesh.shade_flat()  # its small faces do not all share their corners with the large ones
    mesh.attributes.new(names.CONTACT, "FLOAT", "POINT").data.foreach_set("value", heat.vertex_heat.astype(np.float32))
    return mesh


def _heat_cloud(context: bpy.types.Context, journal: Journal, name: str, heat: HeatMap) -> bpy.types.PointCloud:
    cloud = new_cloud(context, journal, name, _solid(heat), metres_per_unit(context.scene))
    cloud.attributes[names.CONFIDENCE].name = names.CONTACT
    radii = cloud.attributes["radius"].data
    sizes = radii[0].value * (COLD_SIZE + (HOT_SIZE - COLD_SIZE) * heat.point_heat)
    radii.foreach_set("value", sizes.astype(np.float32))
    return cloud


def _solid(heat: HeatMap) -> Solid:
    return Solid(
        points=heat.points,
        point_colours=heat_colours(heat.point_heat),
        confidence=heat.point_heat,
        vertices=heat.vertices,
        faces=heat.faces,
        vertex_colours=heat_colours(heat.vertex_heat),
        hand_pose=np.zeros((16, 3)),
        wrist_position=np.zeros(3),
    )


def _replace(context: bpy.types.Context, collection: bpy.types.Collection, heat: HeatMap, style: str) -> None:
    """The copy stands beside the prop along X, or wherever the user has put it."""
    old, unit = _copies(collection), metres_per_unit(context.scene)
    name = f"{record.load(collection).prop[:48]} Contact"
    with Journal() as journal:
        data = heat_mesh(journal, name, heat, unit) if style == "MAP" else _heat_cloud(context, journal, name, heat)
        copy = add_object(context, journal, name, data, "contact", collection)
        copy.location.x = (np.ptp(heat.vertices[:, 0]) + ELBOW_ROOM * _scale(context, collection)) / unit
        if old:
            copy.matrix_basis = old[0].matrix_basis
    _delete(old)
    copy.name = data.name = name


def _scale(context: bpy.types.Context, collection: bpy.types.Collection) -> float:
    return read_scale(context.scene, record.rigs(collection)[0])


def _copies(collection: bpy.types.Collection) -> list[bpy.types.Object]:
    return [obj for obj in collection.objects if names.role(obj) == "contact"]


def _delete(objects: list[bpy.types.Object]) -> None:
    bpy.data.batch_remove([*objects, *(obj.data for obj in objects if obj.data.users == 1)])
