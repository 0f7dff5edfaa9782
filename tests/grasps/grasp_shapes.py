"""Props, and measures that use none of the engine's own geometry."""

import igl
import numpy as np
import trimesh


def standing(mesh):
    return mesh.apply_translation([0, 0, -mesh.bounds[0, 2]])


def block(*extents):
    return standing(trimesh.creation.box(extents))


def can():
    return standing(trimesh.creation.cylinder(0.032, 0.13, sections=24))


def gaps(points, mesh):
    """Signed, for a closed mesh."""
    points, vertices, faces = np.ascontiguousarray(points), np.array(mesh.vertices), np.array(mesh.faces)
    inside = np.abs(igl.fast_winding_number(vertices, faces, points)) > 0.9
    return np.sqrt(igl.point_mesh_squared_distance(points, vertices, faces)[0]) * np.where(inside, -1, 1)


def holds(skin, mesh):
    """Whether skin is on a closed mesh over a fair area, and in neither it nor the table."""
    gap = gaps(skin, mesh)
    return gap.min() > -0.003 and (gap < 0.002).sum() > 10 and skin[:, 2].min() > mesh.bounds[0, 2] - 0.0025


def apart(first, second):
    return np.linalg.norm(first - second, axis=1).mean()
