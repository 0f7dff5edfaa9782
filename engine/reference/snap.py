"""Snap as the add-on calls it, with the hand and the result in the user's space."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import UP
from ..errors import HandfulError
from ..grasp.contact_problem import solve_contacts
from ..grasp.grips import GRIPS, nearest_grips
from ..grasp.search import PAD_REACH, Grasp, polish_problem, touching_pads
from ..grasp.snap import snap_grasp
from ..grasp.stability import MOST_FORCE, NO_CONTACTS, Contacts, grip_force, skin_contacts
from ..grasp.surroundings import CachedDistance, Surroundings, distance_to_spheres
from ..hand.choice import Mano, hand_bodies
from ..hand.joints import Posture, linkage_of
from ..hand.probes import HandBody
from ..hand.skinning import bone_transforms, skin
from ..language.plan import Plan
from ..motion.builder import HAND_GAP
from ..plan.workspace import build_workspace
from ..request import HandStart, Progress, Request
from ..runtime.threads import single_threaded_blas
from ..scene.mesh import Subject
from ..scene.prop_shape import PropShape
from ..scene.stage import Stage
from ..shot.validate import validate_request, validate_subject
from .following import FIRM_GRIP
from .grasp_set import PosedHand
from .results import posed

PARTNER_CELL = 0.006  # metres, of the grid that caches distances to the other hand
GRIP_REACH = 0.012  # metres from the prop within which a pad of the hand's grip is pressed on
PRESSING_STEPS = 12  # of the contact solver


@dataclass(frozen=True, eq=False)
class SnapRequest:
    hand: HandStart
    scale: float  # the hand's
    stage: Stage
    mano: Mano | None = None
    partner: HandStart | None = None  # the other hand, which it keeps out of and shares the weight with
    keep_wrist: bool = False  # only the fingers may move, as where the user has posed the wrist for a pin


@dataclass(frozen=True, eq=False)
class Snapped:
    hand: PosedHand
    carries: bool  # whether the prop could be lifted so


@single_threaded_blas()
def snap_hand(subject: Subject, request: SnapRequest, progress: Progress | None = None) -> Snapped:
    """Return the grasp nearest to a hand. It is one that cannot carry the prop only if none can, as on a crate."""
    report, shot = progress or (lambda share, words: None), Request("", scale=request.scale, stage=request.stage)
    validate_request(shot)
    validate_subject(subject)
    report(0.1, "Measuring the prop")
    bodies = hand_bodies(request.mano)
    workspace = build_workspace(subject, shot, Plan(()), request.scale, bodies)
    prop, surroundings, helping = workspace.prop, workspace.around(np.eye(4)), NO_CONTACTS
    if partner := request.partner:
        other = bodies[partner.side]
        wrist = (partner.wrist_position - workspace.origin) / workspace.scale
        transforms = bone_transforms(other.model, partner.pose, wrist)
        helping = skin_contacts(prop, other.model, skin(other.model, transforms))
        centres = other.bulk.centres(transforms)
        spheres = distance_to_spheres(centres, other.bulk.radii + HAND_GAP)
        surroundings = surroundings.with_attached(CachedDistance(spheres, centres.mean(axis=0), PARTNER_CELL))

    report(0.6, "Closing the hand")
    body, wrist = bodies[request.hand.side], (request.hand.wrist_position - workspace.origin) / workspace.scale
    posture, rng = linkage_of(body.model).from_pose(request.hand.pose[None], wrist[None]), np.random.default_rng(0)
    if request.keep_wrist:
        pressed = _pressed(prop, body, posture, surroundings)
        return Snapped(posed(workspace, body, pressed), _carries(prop, pressed.contacts + helping))
    for carries in (True, False):
        if grasp := snap_grasp(prop, body, posture, surroundings, rng, helping, carries):
            return Snapped(posed(workspace, body, grasp), carries)
    raise HandfulError(f"No grasp of '{subject.name}' is near the hand, so move its palm closer and face it that way.")


def _pressed(prop: PropShape, body: HandBody, posture: Posture, surroundings: Surroundings) -> Grasp:
    """Return a hand whose wrist stays, with the pads that are near the prop on its true surface."""
    grip = list(GRIPS.values())[nearest_grips(posture.angles)[0]]
    problem = polish_problem(prop, body, surroundings, posture, np.zeros((1, len(grip.pad_weights))))
    pads = 1.0 * (solve_contacts(problem, posture, steps=0).gaps < np.where(grip.pad_weights, GRIP_REACH, PAD_REACH))
    fit = solve_contacts(replace(problem, pads=pads, stiffness=FIRM_GRIP), posture, PRESSING_STEPS)
    pressed = replace(posture, angles=fit.posture.angles)
    contacts = skin_contacts(prop, body.model, skin(body.model, linkage_of(body.model).transforms(pressed))[0])
    return Grasp(grip, pressed, touching_pads(fit, pads)[0], contacts, float(fit.cost[0]))


def _carries(prop: PropShape, contacts: Contacts) -> bool:
    return bool(len(contacts.points) and grip_force(prop, contacts, -UP[None])[0] < MOST_FORCE)
