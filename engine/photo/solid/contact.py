"""Settling the hand on the object, while it still matches its landmarks."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import Array, Distance
from ...grasp.contact_problem import CONTACT_STEPS, SKIN_ROWS, ContactProblem, PostureStiffness, solve_contacts
from ...grasp.surroundings import OPEN_AIR
from ...hand.joints import Posture, linkage_of
from ...hand.model import bundled_hand
from ...hand.probes import HandBody, body_of
from ...scene.mesh import Mesh
from ...scene.surface import Surface
from ...solve.collision_tasks import MILLIMETRES
from ...solve.target_tasks import LandmarkTask
from ..camera import Camera
from ..hands.landmarks import FINGERTIPS, landmark_points
from ..observation import SeenHand
from .depth import HandSpheres, signed_distance, vertex_normals

IN_REACH = 0.012  # metres: a pad further than this from the object is not holding it
PULLS = np.where(FINGERTIPS, 1.0, 0.4)  # contact weights: the fingertips matter most to a grip
LANDMARK_WEIGHT = 0.2  # of a landmark's millimetre across the picture, against 1 for each probe that has sunk in
STIFFNESS = PostureStiffness(position=5000.0, rotation=400.0, fingers=1.3)  # the wrist stays where the photo has it
# Shorter steps than a grasp search takes, since the hand starts near to right.
SETTLING_STEPS = replace(CONTACT_STEPS, initial_damping=0.05, damping_boost=0.05, longest_step=6.0)
PIERCED = 0.003  # metres: a hand that is still this deep after settling is caught in something
BULK_STEPS = 9  # solver steps on the coarse spheres
FILLED_STEPS = 16  # with hollows filled, which moves fingers further
SKIN_STEPS = 4  # and last on the skin, which costs more
RAY_OFFSET = 1e-4  # metres, so that a ray does not hit the faces that it starts from


def settled(hand: SeenHand, mesh: Mesh, camera: Camera) -> Posture:
    """Return the hand's posture in which the pads near the object touch it, and nothing sinks in.

    A finger that was fitted through a cup's wall would be pushed on inside, so the hand is also settled as if every
    hollow were solid, and the better of the two is kept.
    """
    body, spheres, distance = body_of(bundled_hand(hand.side)), HandSpheres(hand), signed_distance(mesh)
    pads = PULLS * ((distance(spheres.centres)[0] - spheres.radii)[spheres.pads] < IN_REACH)
    rough = ContactProblem(body, body.bulk, distance, OPEN_AIR, hand.posture, pads[None], STIFFNESS)
    fine = replace(rough, probes=body.skin, rows=SKIN_ROWS)
    starts = [_solve(rough, hand.posture, hand, camera, BULK_STEPS)]
    if _sunk(starts[0], body, distance) > PIERCED:
        filled = replace(rough, prop=signed_distance(mesh, _outer(mesh)))
        starts.append(_solve(filled, hand.posture, hand, camera, FILLED_STEPS))
    postures = [_solve(fine, start, hand, camera, SKIN_STEPS) for start in starts]
    return min(postures, key=lambda posture: _sunk(posture, body, distance))


def _sunk(posture: Posture, body: HandBody, distance: Distance) -> float:
    """Return how deep the deepest of the hand's spheres is in the object, in metres."""
    centres = body.bulk.centres(linkage_of(body.model).transforms(posture))[0]
    return float((body.bulk.radii - distance(centres)[0]).max())


def _outer(mesh: Mesh) -> Array:
    """Return the indices of some vertices, none of which faces another part of the mesh."""
    some = np.arange(0, len(mesh.vertices), 2)
    normals = vertex_normals(mesh)[some]
    return some[np.isinf(Surface(mesh.vertices, mesh.faces).ray(mesh.vertices[some] + RAY_OFFSET * normals, normals))]


def _solve(problem: ContactProblem, start: Posture, hand: SeenHand, camera: Camera, steps: int) -> Posture:
    """Return the posture that solves the contact problem while it keeps to the photo's landmarks."""
    weight = LANDMARK_WEIGHT * MILLIMETRES * hand.posture.position[0, 2]
    landmarks = LandmarkTask(landmark_points(problem.body.model), camera.rays(hand.landmarks)[:, :2], weight)
    return solve_contacts(problem, start, steps, [landmarks], SETTLING_STEPS).posture
