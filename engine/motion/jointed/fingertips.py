"""Holds without opposed jaws, which the grasp search has no sites for: a thumb under a lip, and fingers that push."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import cKDTree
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

LIP_GRIPS, PUSHING_GRIPS = ("fingertips", "rim", "disc"), ("palm", "edge")
DRAWN, REACHED, SOLVED = 900, 260, 10  # placements that are tried for fit, tried for the arm, and solved
LIP_NOISE, PUSH_NOISE = 0.45, 0.15  # radians about each axis
STEEPEST_PUSH = 0.9  # the slope from a face up to the wrist of a hand that pushes with its fingertips
PUSH_SPREAD = 0.03  # metres round the chosen spot
FINGERS = [PAD_NAMES.index(name) for name in ("index3", "middle3", "ring3")]
UNDER_THE_TOP = 0.004  # metres from the lid's top down to the thumb's pad
DEPTH_SCALE, GAP_SCALE = 0.006, 0.01  # metres that cost 1: of a hand in anything, and of fingertips off the part


@dataclass(frozen=True, eq=False)
class FingertipSearch:
    site: Site
    body: HandBody
    objective: GraspObjective
    surroundings: Surroundings
    rng: np.random.Generator

    def lips(self, top: Array) -> Iterator[Grasp]:
        """Yield grasps in which the thumb hooks a shut lid's edge, and the fingers lie on its face of normal `top`."""
        hold, anchor = self.site.hold, self.objective.anchor
        lip = anchor + hold.normal * ((hold.points - anchor) @ hold.normal).max()
        lip += top * (((hold.points - lip) @ top).max() - UNDER_THE_TOP)
        lip = self.site.shape.surface.closest(lip[None])[1]
        rotations = self._noise(LIP_NOISE) @ oriented(self.body.model.side, -hold.normal, -top)
        objective = replace(self.objective, touch=("thumb3", lip[0]))
        return replace(self, objective=objective)._solved(LIP_GRIPS, rotations, "thumb3", lip)

    def pushes(self) -> Iterator[Grasp]:
        """Yield hands that push on a face: flat, or with the fingertips where the wrist would bend too far."""
        normal, rng = self.site.hold.normal, self.rng
        along = unit(np.cross(rng.normal(size=(DRAWN, 3)), normal))
        fingers = unit(along - rng.uniform(0, STEEPEST_PUSH, (DRAWN, 1)) * normal)
        rotations = self._noise(PUSH_NOISE) @ oriented(self.body.model.side, fingers, np.tile(-normal, (DRAWN, 1)))
        points = self.site.hold.points
        spots = self.objective.anchor + rng.normal(0, PUSH_SPREAD, (DRAWN, 3))
        return self._solved(PUSHING_GRIPS, rotations, "middle3", points[cKDTree(points).query(spots)[1]])

    def _noise(self, radians: float) -> Array:
        return Rotation.from_rotvec(self.rng.normal(0, radians, (DRAWN, 3))).as_matrix()

    def _solved(self, choices: tuple[str, ...], rotations: Array, pad: str, places: Array) -> Iterator[Grasp]:
        """Yield the best of hands with (DRAWN, 3, 3) wrists, each with one pad at its place."""
        shape, body, names, lead = self.site.shape, self.body, list(GRIPS), PAD_NAMES.index(pad)
        grips = self.rng.choice([names.index(name) for name in choices], DRAWN)
        angles = np.array([GRIPS[names[grip]].pose(share) for grip, share in zip(grips, self.rng.random(DRAWN))])
        transforms = linkage_of(body.model).transforms(Posture(rotations, np.zeros((DRAWN, 3)), angles))
        pads, spheres = blend(transforms, body.pad_points), body.bulk.centres(transforms)
        shifts = places - pads[:, lead]
        postures, pads, spheres = Posture(rotations, shifts, angles), pads + shifts[:, None], spheres + shifts[:, None]
        clearance = np.minimum(shape.field(spheres)[0], self.surroundings.distance(spheres)) - body.bulk.radii
        costs = np.maximum(-clearance.min(axis=1), 0) / DEPTH_SCALE
        costs += np.abs(shape.field(pads[:, FINGERS])[0]).mean(axis=1) / GAP_SCALE
        costs += 1 + dot(unit(pads[:, lead] - spheres[:, body.bulk.patches[lead, 0]]), self.site.hold.normal)
        some, effort = np.argsort(costs)[:REACHED], self.objective.effort
        some = some[np.argsort(costs[some] + (effort(postures[some]) if effort else 0))[:SOLVED]]
        objective = replace(
            self.objective, grips=dict.fromkeys(choices, 0.0), aversion=0 * self.objective.aversion, outward=None
        )
        placed = as_placements(shape, body, objective, postures[some], grips[some])
        around, aversion = search_fields(shape, objective, self.surroundings)
        for _, grasp in refine(shape, body, objective, around, aversion, placed, NEARBY, np.inf, np.zeros(len(some))):
            yield grasp
