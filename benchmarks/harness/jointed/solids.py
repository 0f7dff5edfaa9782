"""The shapes that procedural assemblies are made of. The front faces -Y."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from handful.engine.arrays import unit
from handful.engine.scene.joint import Joint, JointKind, Role

Solids = list[trimesh.Trimesh]
X, Y, Z = np.eye(3)
FIXED = Joint("fixed")


@dataclass(frozen=True, eq=False)
class Part:
    """One object, in its shut pose."""

    name: str
    solids: Solids
    parent: str = ""
    joint: Joint | None = None


def joint(kind: JointKind, role: Role, pivot: ArrayLike, axis: ArrayLike, opened: float, low: float = 0.0) -> Joint:
    """Return a joint that is shut at 0 and opens in its positive sense. A hinge's values are given in degrees."""
    opened, low = np.radians([opened, low]) if kind == "hinge" else (opened, low)
    return Joint(kind, np.array(pivot, float), unit(np.array(axis, float)), low, opened, 0.0, opened, role=role)


def box(corner: ArrayLike, opposite: ArrayLike) -> Solids:
    return [trimesh.creation.box(bounds=np.sort(np.array([corner, opposite], float), axis=0))]


def rod(start: ArrayLike, end: ArrayLike, radius: float, sides: int = 16) -> Solids:
    return [trimesh.creation.cylinder(radius, segment=np.array([start, end], float), sections=sides)]


def ball(middle: ArrayLike, radius: float) -> Solids:
    return [trimesh.creation.icosphere(2, radius).apply_translation(middle)]


def ring(middle: ArrayLike, radius: float, thickness: float, stretch: float = 1.0) -> Solids:
    """Return a level ring, stretched along Y."""
    torus = trimesh.creation.torus(radius, thickness / 2, 20, 8)
    return [torus.apply_scale((1, stretch, 1)).apply_translation(middle)]


def shell(corner: ArrayLike, opposite: ArrayLike, wall: float, *openings: str) -> Solids:
    """Return a hollow box without the sides that are named, such as "-y" and "+z"."""
    bounds, sides = np.sort(np.array([corner, opposite], float), axis=0), []
    for axis, letter in enumerate("xyz"):
        for end, sign in enumerate("-+"):
            side = bounds.copy()
            side[1 - end, axis] = bounds[end, axis] + wall * (1 - 2 * end)
            sides += [] if sign + letter in openings else box(*side)
    return sides


def bar_handle(middle: ArrayLike, along: ArrayLike, span: float, out: ArrayLike = -Y, stand: float = 0.04) -> Solids:
    """Return a bar on two posts, whose feet lie either side of a point on a surface."""
    middle, half, rise = np.array(middle, float), span / 2 * np.array(along), stand * np.array(out)
    posts = [solid for foot in (middle - half, middle + half) for solid in rod(foot, foot + rise, 0.005)]
    return posts + rod(middle + rise - 1.15 * half, middle + rise + 1.15 * half, 0.007)


def pull_knob(foot: ArrayLike, radius: float = 0.016) -> Solids:
    return rod(foot, foot - 0.025 * Y, 0.006) + ball(foot - 0.03 * Y, radius)
