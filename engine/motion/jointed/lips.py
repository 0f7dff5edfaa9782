"""Raising a shut lid that has no handle: the thumb hooks its edge while the fingers lie on top."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, dot, unit
from ...grasp.grips import GRIPS
from ...grasp.objective import GraspObjective
from ...grasp.placement import as_placements
from ...grasp.search import NEARBY, Grasp, refine, search_fields
from ...grasp.surroundings import Surroundings
from ...hand.joints import Posture, linkage_of
from ...hand.orientation import oriented
from ...hand.probes import PAD_NAMES, HandBody
from ...hand.skinning import blend
from .holding import Site

LIP_GRIPS = ("fingertips", "rim", "disc")
DRAWN, SOLVED = 1200, 12  # placements
TURN_NOISE = 0.45  # radians about each axis, from a hand that lies palm down and points at the hinge
THUMB = PAD_NAMES.index("thumb3")
FINGERS = [PAD_NAMES.index(name) for name in ("index3", "middle3", "ring3")]
UNDER_THE_TOP = 0.004  # metres from the lid's top down to the thumb's pad
DEPTH_SCALE, GAP_SCALE = 0.006, 0.01  # metres that cost 1: of a hand in anything, and of fingertips off the lid


def lip_grasps(
    site: Site,
    body: HandBody,
    objective: GraspObjective,
    top: Array,
    surroundings: Surroundings,
    rng: np.random.Generator,
) -> Iterator[Grasp]:
    """Yield grasps of an edge, about the best first. `top` is the (3,) normal of the lid's outer face."""
    shape, outward, names = site.shape, site.hold.normal, list(GRIPS)
    lip = objective.anchor + outward * ((site.hold.points - objective.anchor) @ outward).max()
    lip += top * (((site.hold.points - lip) @ top).max() - UNDER_THE_TOP)
    lip = shape.surface.closest(lip[None])[1][0]
    grips = rng.choice([names.index(name) for name in LIP_GRIPS], DRAWN)
    angles = np.array([GRIPS[names[grip]].pose(share) for grip, share in zip(grips, rng.random(DRAWN))])
    turns = Rotation.from_rotvec(rng.normal(0, TURN_NOISE, (DRAWN, 3))).as_matrix()
    postures = Posture(turns @ oriented(body.model.side, -outward, -top), np.zeros((DRAWN, 3)), angles)
    transforms = linkage_of(body.model).transforms(postures)
    pads, spheres = blend(transforms, body.pad_points), body.bulk.centres(transforms)
    shifts = lip - pads[:, THUMB]
    postures, pads, spheres = replace(postures, position=shifts), pads + shifts[:, None], spheres + shifts[:, None]
    clearance = np.minimum(shape.field(spheres)[0], surroundings.distance(spheres)) - body.bulk.radii
    costs = np.maximum(-clearance.min(axis=1), 0) / DEPTH_SCALE
    costs += np.abs(shape.field(pads[:, FINGERS])[0]).mean(axis=1) / GAP_SCALE
    costs += 1 + dot(unit(pads[:, THUMB] - spheres[:, body.bulk.patches[THUMB, 0]]), outward)
    some = np.argsort(costs)[: DRAWN // 8]
    some = some[np.argsort(costs[some] + (objective.effort(postures[some]) if objective.effort else 0))[:SOLVED]]
    objective = replace(
        objective,
        grips=dict.fromkeys(LIP_GRIPS, 0.0),
        aversion=0 * objective.aversion,
        touch=("thumb3", lip),
        outward=None,
    )
    placed = as_placements(shape, body, objective, postures[some], grips[some])
    around, aversion = search_fields(shape, objective, surroundings)
    for _, grasp in refine(shape, body, objective, around, aversion, placed, NEARBY, np.inf, np.zeros(len(some))):
        yield grasp
