"""What a grasp on a handle, an edge or a face should be like."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ...arrays import Array, Distance, frame, length
from ...grasp.objective import PALMWARD, Aim, GraspObjective
from ...grasp.surroundings import TiledDistance, distance_to_surface, unsigned
from ...plan.workspace import CELL
from ...scene.handholds import HAND_SPAN, Handhold
from ...scene.patch import patch_of
from ...scene.prop_shape import PropShape
from ...scene.surface import Surface

# The grips to try, and what each costs.
ON_A_BAR = {"small wrap": -0.8, "tool": -0.5, "hook": -0.3, "large wrap": -0.5, "fingertips": 0.2, "rim": 0.2}
ON_A_KNOB = {"fingertips": 0.0, "tripod": -0.1, "sphere": -0.4, "disc": 0.0, "pinch": 0.5, "lateral": 0.5, "rim": 0.5}
ON_A_BAR |= {"tripod": 0.8}
ON_A_KNOB |= {"small wrap": 0.0, "hook": 0.3}
ON_AN_EDGE = {"rim": -0.2, "fingertips": 0.0, "large wrap": 0.2, "tripod": 0.3, "edge": 0.8}
ON_A_FACE = {"palm": 0.0, "edge": 0.1}
SHORTEST_BAR, SLENDER = 0.065, 1.8  # metres along a handle that the fingers wrap, and that over its width
OFF_THE_HOLD = 2.0  # the aversion to the rest of the part
NEAR_THE_HOLD = 0.012  # metres from a hold's points, within which a point belongs to it
SLACKS = {"handle": 0.04, "edge": 0.08, "face": 0.07}  # metres from the chosen spot that cost 1
FACING = 0.6  # the cost of a palm that is at right angles to the way into a knob
NO_WEIGHT = np.zeros((0, 3))


@dataclass(frozen=True, eq=False)
class Site:
    """One hold of a thing, prepared for the hand."""

    hold: Handhold
    shape: PropShape  # the patch round it
    rest: tuple[Distance, ...]  # to what lies outside the patch
    objective: GraspObjective


def site_of(surface: Surface, hold: Handhold, along: Array, handy: Array, turns: bool = False) -> Site:
    """Return the site of a hold on a surface. `along` is a (3,) direction of its edges, and `handy` an easy place.

    `turns` says that the hand will twist it.
    """
    spot = hold.spot(handy)
    patch = patch_of(surface, spot, frame(hold.normal, along + 1e-3))
    rest = (unsigned(TiledDistance(distance_to_surface(patch.rest), spot, CELL / 2)),) if patch.rest else ()
    tree = cKDTree(hold.points)
    spacing = float(np.median(tree.query(hold.points[::8], 2)[0][:, 1]))
    gaps = tree.query(patch.shape.points, distance_upper_bound=HAND_SPAN)[0]
    is_off = gaps > max(2 * spacing, NEAR_THE_HOLD if hold.kind != "handle" else NEAR_THE_HOLD / 3)
    grips = {"edge": ON_AN_EDGE, "face": ON_A_FACE}.get(hold.kind) or (ON_A_BAR if _is_bar(hold, spot) else ON_A_KNOB)
    objective = GraspObjective(
        grips,
        OFF_THE_HOLD * is_off,
        spot,
        SLACKS[hold.kind],
        aims=(Aim(PALMWARD, -hold.normal, FACING),) * (turns and grips is ON_A_KNOB),
        outward=None if hold.kind == "handle" else hold.normal,
        downs=NO_WEIGHT,
    )
    return Site(hold, patch.shape, rest, objective)


def _is_bar(hold: Handhold, spot: Array) -> bool:
    points = hold.points[length(hold.points - spot) < 2 * HAND_SPAN]
    _, width, long = np.sort(np.ptp(points @ np.linalg.eigh(np.cov(points.T))[1], axis=0))
    return bool(long > max(SHORTEST_BAR, SLENDER * width))
