"""Plain weapons and long tools at real size. Each lies on its side at a height of zero, and points along +X."""

from __future__ import annotations

import numpy as np
import trimesh

from handful.engine.arrays import Array

from ..jointed.solids import Solids, ball, box, ring, rod

Shape = tuple[Solids, list[tuple[float, float]]]  # and the grip's ends, from the little finger's to the thumb's


def _slab(outline: list[tuple[float, float]], thickness: float) -> Solids:
    """Return a flat, convex shape."""
    return [trimesh.convex.convex_hull([(x, y, side * thickness / 2) for x, y in outline for side in (-1, 1)])]


def _action(x: float) -> Solids:
    """Return a raked grip that hangs from a place on the X axis, with a trigger in its guard."""
    grip = _slab([(x, 0), (x + 0.048, 0), (x + 0.022, -0.1), (x - 0.026, -0.1)], 0.028)
    trigger = box((x + 0.062, 0, -0.003), (x + 0.067, -0.02, 0.003))
    return grip + trigger + ring((x + 0.07, -0.008, 0), 0.027, 0.005)


def pistol() -> Shape:
    slide = box((-0.015, 0, -0.014), (0.18, 0.036, 0.014)) + rod((0.18, 0.022, 0), (0.19, 0.022, 0), 0.007)
    return slide + _action(0.0), [(0.002, -0.085), (0.021, -0.015)]


def rifle() -> Shape:
    stock = _slab([(-0.24, 0.05), (-0.01, 0.05), (-0.01, 0.015), (-0.24, -0.05)], 0.034)
    body = box((-0.02, 0, -0.018), (0.2, 0.06, 0.018)) + rod((0.2, 0.03, 0), (0.42, 0.03, 0), 0.022)
    barrel = rod((0.42, 0.04, 0), (0.64, 0.04, 0), 0.009)
    return stock + body + barrel + _action(0.0), [(0.002, -0.085), (0.021, -0.015)]


def sword() -> Shape:
    hilt = (
        ball((0, 0, 0), 0.021) + rod((0, 0, 0), (0.13, 0, 0), 0.014) + rod((0.135, -0.08, 0), (0.135, 0.08, 0), 0.009)
    )
    blade = _slab([(0.14, -0.022), (0.14, 0.022), (0.68, 0.017), (0.76, 0), (0.68, -0.017)], 0.005)
    return hilt + blade, [(0.03, 0), (0.12, 0)]


def bat() -> Shape:
    profile = [
        (0, 0),
        (0.025, 0),
        (0.025, 0.012),
        (0.014, 0.025),
        (0.015, 0.28),
        (0.033, 0.58),
        (0.033, 0.81),
        (0, 0.82),
    ]
    along = trimesh.transformations.rotation_matrix(np.pi / 2, (0, 1, 0))
    return [trimesh.creation.revolve(np.array(profile), sections=20, transform=along)], [(0.03, 0), (0.28, 0)]


def broom() -> Shape:
    return rod((0, 0, 0), (1.25, 0, 0), 0.013) + box((1.24, -0.14, -0.025), (1.34, 0.14, 0.025)), [(0.02, 0), (0.8, 0)]


KINDS = {build.__name__: build for build in (pistol, rifle, sword, bat, broom)}


def weapon(kind: str) -> tuple[trimesh.Trimesh, Array]:
    """Return one of KINDS with its middle over the origin, and the (2, 3) ends of its grip."""
    solids, grip = KINDS[kind]()
    mesh = trimesh.util.concatenate(solids)
    shift = -np.r_[mesh.bounds.mean(axis=0)[:2], mesh.bounds[0, 2]]
    return mesh.apply_translation(shift), np.c_[grip, np.zeros(2)] + shift
