"""From a sampled cloud to a smooth mesh whose outline is the photo's."""

from __future__ import annotations

import igl
import numpy as np
from scipy import ndimage, sparse
from scipy.spatial import cKDTree

from ...arrays import Array, dot, length
from ...errors import HandfulError
from ...scene.mesh import Mesh
from ...scene.surface import Surface
from .cloud import GAP, denoised, filled, roughness, spacing_of, without_strays
from .lathe import fit_lathe
from .primitive import Primitive, fit_primitive
from .silhouette import Silhouette
from .volume import FINEST_CELL, Volume

BARE = 0.0025  # metres: the mask gets points of its own where it is this far from all of the cloud
SMOOTHING_ROUNDS = 30
LAST_WARPS = (0.016, 0.009, 0.006)  # their widths, in metres
BROAD_WARPS, CLOSE_WARPS = (1 / 6, 1 / 10), (1 / 16, 1 / 24)  # of a template, as shares of its size
DENSEST = 50_000  # points on a template
LEAST_ROUND = 0.68  # the share of the points that must be on a surface of revolution
PRIMITIVE_FAVOUR = 0.03  # its sharp edges are worth this share of the points, against a surface of revolution
MOST_SNAP = 0.95  # the share of the way to a primitive that a vertex goes, so that no face collapses
FACING_GAIN, FACING_OFFSET = 3, 0.5  # turn the cosine between their normals into that share; inner walls stay
THIN_SKIN, THICK_RELIEF = 0.55, 0.5  # cells that a thin wall's sides keep off a template, and how much less if thick
TAUBIN_STEPS = (0.66, -0.665)  # towards the neighbours' mean and away again
BARE_NEIGHBOURS = 48  # points of the cloud whose mean depth a bare part of the mask takes


def surface_of(cloud: Array, silhouette: Silhouette) -> Mesh:
    """Return the mesh of an (N, 3) cloud: closed and wound outwards, with small and even faces."""
    points, spacing, primitive = _cleaned(without_strays(cloud), silhouette)
    points = np.r_[points, _for_bare_mask(points, spacing, silhouette)]
    axes = primitive.axes if primitive else np.linalg.eigh(np.cov(points.T))[1]
    volume = Volume(points, spacing, axes, silhouette.beyond)
    vertices, faces = volume.mesh()
    if not len(faces):
        raise HandfulError("No shape fits that mask, so mark more of the object, or try another seed.")

    vertices = smoothed(vertices, faces, SMOOTHING_ROUNDS)
    if primitive:
        facing = dot(igl.per_vertex_normals(vertices, faces), primitive.measure(vertices)[1])
        vertices = primitive.snapped(
            vertices, MOST_SNAP * volume.thickness(vertices) * np.clip(FACING_GAIN * facing - FACING_OFFSET, 0, 1)
        )
        vertices = smoothed(vertices, faces, 2)
    return Mesh("object", silhouette.bent(vertices, volume.cell, LAST_WARPS), faces)


def surface_around(template: Mesh, axes: Array, silhouette: Silhouette, closely: bool) -> Mesh:
    """Return a mesh like `surface_of`'s round a fitted template, whose own axes are the columns of `axes`.

    It is bent only broadly, which keeps its edges straight, unless it is to follow the outline `closely`.
    """
    exact = Surface(template.vertices, template.faces)
    spacing = max(float(np.sqrt(exact.areas.sum() / DENSEST)), FINEST_CELL / 2)
    points = exact.sample(int(exact.areas.sum() / spacing**2) + 1)[0]
    volume = Volume(points, spacing, axes, lambda places: np.zeros(len(places)))
    vertices, faces = volume.mesh()
    vertices = smoothed(vertices, faces, SMOOTHING_ROUNDS // 3)
    distances, feet, _ = exact.closest(vertices)
    skin = volume.cell * (THIN_SKIN - THICK_RELIEF * volume.thickness(vertices))  # keeps a wall's sides apart
    vertices = feet + (vertices - feet) * np.minimum(skin / (distances + 1e-9), 1)[:, None]
    size = float(length(np.ptp(vertices @ axes, axis=0)))
    widths = tuple(size * share for share in BROAD_WARPS + CLOSE_WARPS * closely)
    return Mesh(template.name, silhouette.bent(smoothed(vertices, faces, 2), volume.cell, widths), faces)


def _cleaned(cloud: Array, silhouette: Silhouette) -> tuple[Array, float, Primitive | None]:
    """Return a dense, smooth cloud that roughly fits the outline, its first spacing, and its primitive, if any."""
    noise = roughness(cloud)
    smooth = denoised(cloud, noise)
    spacing, size = spacing_of(smooth), float(length(np.ptp(smooth, axis=0)))
    points = silhouette.bent(smooth, GAP * spacing, (size / 6, size / 6, size / 12))
    lathe, meets = fit_lathe(points, spacing)
    primitive = fit_primitive(points + cloud - smooth, noise, spacing, lathe.axis)
    if meets.mean() >= (primitive.share + PRIMITIVE_FAVOUR if primitive else LEAST_ROUND):
        points, more = lathe.rounded(meets)
        return np.r_[filled(points, spacing), more], spacing, None
    points = primitive.snapped(points) if primitive else silhouette.bent(points, GAP * spacing, (size / 24,))
    return filled(points, spacing), spacing, primitive


def smoothed(vertices: Array, faces: Array, rounds: int) -> Array:
    """Return the (V, 3) vertices after rounds of Taubin's filter, which does not shrink a mesh."""
    links = sparse.csr_array(igl.adjacency_matrix(faces), dtype=float)
    mean = sparse.diags_array(1 / links.sum(axis=1)) @ links
    for step in TAUBIN_STEPS * rounds:
        vertices = vertices + step * (mean @ vertices - vertices)
    return vertices


def _for_bare_mask(points: Array, spacing: float, silhouette: Silhouette) -> Array:
    """Return (M, 3) points for the parts of the mask that the cloud misses, at the depth of its nearest parts."""
    uncovered = ndimage.distance_transform_edt(~silhouette.covered(points, spacing)) * silhouette.cell
    bare = ndimage.binary_propagation(silhouette.mask & (uncovered > BARE), mask=silhouette.mask & (uncovered > 0))
    places = np.argwhere(bare).astype(float)
    if not len(places):
        return np.zeros((0, 3))
    near = cKDTree(silhouette.places(points)).query(places, BARE_NEIGHBOURS)[1]
    return silhouette.points(places, points[near, 2].mean(axis=1))
