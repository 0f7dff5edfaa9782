"""Settling the hand on the object, while it still matches its landmarks."""

from __future__ import annotations

from dataclasses import replace

import igl
import numpy as np

from ...arrays import Array, Distance
from ...grasp.contact_problem import CONTACT_STEPS, SKIN_ROWS, ContactProblem, PostureStiffness, solve_contacts
from ...grasp.surroundings import OPEN_AIR
from ...hand.joints import Posture, linkage_of
from ...hand.model import bundled_hand
from ...hand.probes import PAD_NAMES, Body, body_of
from ...scene.mesh import Mesh
from ...scene.surface import Surface
from ...solve.collision_tasks import MILLIMETRES
from ...solve.target_tasks import LandmarkTask
from ..camera import Camera
from ..hands.landmarks import landmark_points
from ..observation import SeenHand
from .depth import Grip, signed_distance

IN_REACH = 0.012  # a pad further than this from the object is not holding it
FINGERTIPS = np.array([name.endswith("3") for name in PAD_NAMES])
PULLS = np.where(FINGERTIPS, 1.0, 0.4)
LANDMARK_WEIGHT = 0.2  # of a landmark's millimetre across the picture, against 1 for each probe that has sunk in
STIFFNESS = PostureStiffness(position=5000.0, rotation=400.0, fingers=1.3)  # the wrist stays where the photo has it
# Shorter steps than a grasp search takes, since the hand starts near to right.
SETTLING_STEPS = replace(CONTACT_STEPS, initial_damping=0.05, damping_boost=0.05, longest_step=6.0)
PIERCED = 0.003  # a hand that is still this deep after settling is caught in something


def settled(hand: SeenHand, mesh: Mesh, camera: Camera) -> Posture:
    """The pads that are near the object touch it, and nothing sinks in.

    A finger that was fitted through a cup's wall would be pushed on inside, so the hand is also settled as if every
    hollow were solid, and the better of the two is kept.
    """
    body, grip, distance = body_of(bundled_hand(hand.side)), Grip(hand), signed_distance(mesh)
    pads = PULLS * ((distance(grip.centres)[0] - grip.radii)[grip.pads] < IN_REACH)
    rough = ContactProblem(body, body.bulk, distance, OPEN_AIR, hand.posture, pads[None], STIFFNESS)
    fine, starts = replace(rough, probes=body.skin, rows=SKIN_ROWS), [_solve(rough, hand.posture, hand, camera, 9)]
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


def _solve(problem: ContactProblem, start: Posture, hand: SeenHand, camera: Camera, steps: int) -> Posture:
    """Return the posture that solves the contact problem while it keeps to the photo's landmarks."""
    weight = LANDMARK_WEIGHT * MILLIMETRES * hand.posture.position[0, 2]
    landmarks = LandmarkTask(landmark_points(problem.body.model), camera.rays(hand.landmarks)[:, :2], weight)
    return solve_contacts(problem, start, steps, [landmarks], SETTLING_STEPS).posture
