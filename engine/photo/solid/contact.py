"""Settling the hand on the object, while it still matches its landmarks."""

from __future__ import annotations

from dataclasses import replace

import igl
import numpy as np

from ...arrays import Array
from ...grasp.solver import FREEDOMS, Problem, linearise, stepped
from ...grasp.surroundings import OPEN_AIR, Distance
from ...hand.joints import HINGES, Posture, linkage_of
from ...hand.model import bundled_hand
from ...hand.probes import PAD_NAMES, Body, body_of
from ...mesh import Mesh
from ...prop.surface import Surface
from ..camera import Camera
from ..hands.landmarks import hand_landmarks
from ..observation import SeenHand
from .depth import Grip, signed_distance

IN_REACH = 0.012  # a pad further than this from the object is not holding it
FINGERTIPS = np.array([name.endswith("3") for name in PAD_NAMES])
PULLS = np.where(FINGERTIPS, 1.0, 0.4)
LANDMARK_WEIGHT = 0.2  # of a landmark's millimetre across the picture, against 1 for each probe that has sunk in
WRIST_STIFFNESS, FINGER_STIFFNESS = (5000.0, 400.0), 1.3  # as in Problem
STEP_UNITS = np.r_[[1e3] * 3, [60.0] * 3, [35.0] * HINGES]  # a step of one unit moves the skin about a millimetre
LONGEST_STEP = 6.0
PIERCED = 0.003  # a hand that is still this deep after settling is caught in something


def settled(hand: SeenHand, mesh: Mesh, camera: Camera) -> Posture:
    """The pads that are near the object touch it, and nothing sinks in.

    A finger that was fitted through a cup's wall would be pushed on inside, so the hand is also settled as if every
    hollow were solid, and the better of the two is kept.
    """
    body, grip, distance = body_of(bundled_hand(hand.side)), Grip(hand), signed_distance(mesh)
    pads = PULLS * ((distance(grip.centres)[0] - grip.radii)[grip.pads] < IN_REACH)
    rough = Problem(body, body.bulk, distance, OPEN_AIR, hand.posture, pads[None], 0, WRIST_STIFFNESS, FINGER_STIFFNESS)
    fine, starts = replace(rough, probes=body.skin, rows=72), [_solve(rough, hand.posture, hand, camera, 9)]
    if _sunk(starts[0], body, distance) > PIERCED:
        filled = replace(rough, prop=signed_distance(mesh, _outer(mesh)))
        starts.append(_solve(filled, hand.posture, hand, camera, 16))
    postures = [_solve(fine, start, hand, camera, 4) for start in starts]
    return min(postures, key=lambda posture: _sunk(posture, body, distance))


def _sunk(posture: Posture, body: Body, distance: Distance) -> float:
    """The depth of the deepest of the hand's spheres."""
    centres = body.bulk.centres(linkage_of(body.model).transforms(posture))[0]
    return float((body.bulk.radii - distance(centres)[0]).max())


def _outer(mesh: Mesh) -> Array:
    """Some of the vertices, none of which faces another part of the mesh."""
    some = np.arange(0, len(mesh.vertices), 2)
    normals = np.nan_to_num(igl.per_vertex_normals(mesh.vertices, mesh.faces))[some]
    return some[np.isinf(Surface(mesh.vertices, mesh.faces).ray(mesh.vertices[some] + 1e-4 * normals, normals))]


def _solve(problem: Problem, posture: Posture, hand: SeenHand, camera: Camera, steps: int) -> Posture:
    """Levenberg-Marquardt on the contact solver's cost, with the distances from the photo's landmarks added."""
    cost, gradient, curvature = _linearise(problem, posture, hand, camera)
    damping = 0.05
    for _ in range(steps):
        step = -np.linalg.solve(curvature + np.diag(damping * STEP_UNITS**2), gradient)
        step /= max(np.abs(step * STEP_UNITS).max() / LONGEST_STEP, 1)
        trial = stepped(problem, posture, step[None])
        linearised = _linearise(problem, trial, hand, camera)
        if linearised[0] < cost:
            posture, (cost, gradient, curvature), damping = trial, linearised, damping / 2
        else:
            damping = 6 * damping + 0.05
    return posture


def _linearise(problem: Problem, posture: Posture, hand: SeenHand, camera: Camera) -> tuple[float, Array, Array]:
    fit, gradient, curvature = linearise(problem, posture)
    nudges = np.eye(FREEDOMS + 1, FREEDOMS, -1) * 1e-5
    pixels = camera.project(hand_landmarks(problem.body.model, stepped(problem, posture, nudges)))
    weight = LANDMARK_WEIGHT * 1e3 * hand.posture.position[0, 2] / camera.focal
    residuals = weight * (pixels - hand.landmarks).reshape(FREEDOMS + 1, -1)
    errors, jacobian = residuals[0], (residuals[1:] - residuals[0]) / 1e-5
    return fit.cost[0] + errors @ errors, gradient[0] + jacobian @ errors, curvature[0] + jacobian @ jacobian.T
