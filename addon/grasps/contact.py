"""The contact map, shown on a copy of the prop. It is measured in the scene, so it follows a hand that is posed."""

from __future__ import annotations

import bpy
import numpy as np
from mathutils import Matrix

from ...engine.errors import HandfulError
from ...engine.photo.reconstruction import Solid
from ...engine.reference.heat import HeatMap, heat_colours, heat_map
from ...engine.scene.mesh import Mesh, joined
from .. import names
from ..bake.collection import add_object
from ..bake.transaction import Transaction
from ..changes.checksums import blank_twin, changes, remember
from ..changes.removal import delete, disown, is_in_use
from ..photo.shapes import new_cloud, new_mesh
from ..scene.geometry import read_meshes
from ..scene.hands import read_scale
from ..scene.units import metres_per_unit
from . import record

COPY_GAP = 0.2  # metres between the prop and its copy, for a real hand
COLD_SIZE, HOT_SIZE = 0.4, 1.3  # of a point, against one of a closed cloud: Solid shading shows no point's colour


def set_style(context: bpy.types.Context, collection: bpy.types.Collection, style: record.ContactStyle) -> None:
    """Show the current grasp's contact as a heat map or as points, or remove it."""
    stored = record.load(collection)
    if style != "NONE":
        _replace(context, collection, measure(context, collection, stored.shown), style)
    else:
        remove(context.scene, collection)
    stored.contact = style
    record.save(collection, stored)


def refresh(context: bpy.types.Context, collection: bpy.types.Collection) -> None:
    """Measure the contact again, if it is shown and the prop and the hand are still there."""
    stored = record.load(collection)
    if record.pieces(context.scene, collection) and record.skins(record.rigs(collection, stored.shown)):
        set_style(context, collection, stored.contact)


def remove(scene: bpy.types.Scene, collection: bpy.types.Collection) -> None:
    """Delete the prop's copy. One that the user has worked on or duplicated stays, as theirs."""
    shown = _shown(collection)
    if shown and not changes(shown, blank_twin) - {"placement"} and not is_in_use(scene, [shown]):
        delete([shown])
    disown(_copies(collection))


def read_grasp(
    context: bpy.types.Context, collection: bpy.types.Collection, number: int
) -> tuple[Mesh, tuple[Mesh, ...]]:
    """Return the prop and the skins of one grasp as they now are, in metres in the world."""
    name = record.load(collection).prop
    pieces = tuple(read_meshes(context, record.pieces(context.scene, collection)).values())
    skins = tuple(read_meshes(context, record.skins(record.rigs(collection, number))).values())
    if not pieces:
        raise HandfulError(f'"{name}" is no longer in the scene.')
    if not skins:
        raise HandfulError(f"The hand of grasp {number} has been deleted, so show another.")
    return Mesh(name, *joined(pieces)), skins


def measure(context: bpy.types.Context, collection: bpy.types.Collection, number: int) -> HeatMap:
    """Return the heat map of one grasp as it is now posed."""
    return heat_map(*read_grasp(context, collection, number), _scale(context, collection))


def heat_mesh(transaction: Transaction, name: str, heat: HeatMap, unit: float) -> bpy.types.Mesh:
    """Return a new mesh with the heat as colours and as an attribute. `unit` is metres per Blender unit."""
    mesh = new_mesh(transaction, name, _solid(heat), unit)
    mesh.shade_flat()  # its small faces do not all share their corners with the large ones
    mesh.attributes.new(names.CONTACT, "FLOAT", "POINT").data.foreach_set("value", heat.vertex_heat.astype(np.float32))
    return mesh


def _heat_cloud(context: bpy.types.Context, transaction: Transaction, name: str, heat: HeatMap) -> bpy.types.PointCloud:
    """Return a new point cloud whose points are larger where the heat is higher."""
    cloud = new_cloud(context, transaction, name, _solid(heat), metres_per_unit(context.scene))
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
    """Show a heat map on the prop's copy, which stays where the user put it or else goes beside the prop along X."""
    old, unit = _shown(collection), metres_per_unit(context.scene)
    name = _name(collection)
    with Transaction() as transaction:
        data = (
            heat_mesh(transaction, name, heat, unit)
            if style == "MAP"
            else _heat_cloud(context, transaction, name, heat)
        )
    if old and type(old.data) is type(data) and not changes(old, blank_twin) & {"geometry", "data"}:
        _exchange_data(old, data)
        return
    beside = (np.ptp(heat.vertices[:, 0]) + COPY_GAP * _scale(context, collection)) / unit
    place = old.matrix_basis.copy() if old else Matrix.Translation((beside, 0, 0))
    remove(context.scene, collection)
    copy = add_object(context, Transaction(), name, data, "contact", collection)
    copy.matrix_basis, data.name = place, name
    remember(copy)


def _exchange_data(obj: bpy.types.Object, data: bpy.types.Mesh | bpy.types.PointCloud) -> None:
    """Give the object new geometry, keeping its materials and its data's name."""
    old, name = obj.data, obj.data.name
    data.materials.clear()
    for material in old.materials:
        data.materials.append(material)
    obj.data = data
    if not old.users:
        bpy.data.batch_remove([old])
    data.name = name
    remember(obj, ["geometry"])


def _scale(context: bpy.types.Context, collection: bpy.types.Collection) -> float:
    return read_scale(context.scene, record.rigs(collection)[0])


def _name(collection: bpy.types.Collection) -> str:
    return f"{record.load(collection).prop[:48]} Contact"


def _copies(collection: bpy.types.Collection) -> list[bpy.types.Object]:
    return [obj for obj in collection.objects if names.role(obj) == "contact"]


def _shown(collection: bpy.types.Collection) -> bpy.types.Object | None:
    """Return Handful's own copy of the prop, and never the user's duplicate of it; or None."""
    return names.original(_copies(collection), _name(collection))
