"""Settling the hand on the object, while it still matches its landmarks."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...grasp.solver import FREEDOMS, Problem, linearise, stepped
from ...grasp.surroundings import OPEN_AIR
from ...hand.joints import HINGES, Posture
from ...hand.model import bundled_hand
from ...hand.probes import PAD_NAMES, body_of
from ...mesh import Mesh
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


def settled(hand: SeenHand, mesh: Mesh, camera: Camera) -> Posture:
    """The pads that are near the object touch it, and nothing sinks in."""
    body, grip, distance = body_of(bundled_hand(hand.side)), Grip(hand), signed_distance(mesh)
    pads = PULLS * ((distance(grip.centres)[0] - grip.radii)[grip.pads] < IN_REACH)
    rough = Problem(body, body.bulk, distance, OPEN_AIR, hand.posture, pads[None], 0, WRIST_STIFFNESS, FINGER_STIFFNESS)
    posture = _solve(rough, hand.posture, hand, camera, 9)
    return _solve(replace(rough, probes=body.skin, rows=72), posture, hand, camera, 4)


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
