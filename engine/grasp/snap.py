"""Snap: from a hand that was placed roughly to the nearest good grasp."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from ..arrays import Array, length
from ..hand.joints import LOWER, RELAXED, UPPER, Posture, linkage_of
from ..hand.probes import HandBody
from ..hand.skinning import skin
from ..scene.prop_shape import PropShape
from .contact_problem import PostureStiffness, solve_contacts
from .grips import GRIPS, nearest_grips
from .objective import FORBIDDEN, GraspObjective
from .placement import Placements, as_placements, place
from .search import DEEPEST, MOST_STRAIN, Grasp, RefineSettings, polish_problem, refine, strain, touching_pads
from .specs import ORDINARY
from .stability import NO_CONTACTS, Contacts, skin_contacts
from .surroundings import Surroundings

FURTHEST = 0.11  # metres that the hand may move, as `palm_shift` measures it
NOTICED_SHIFT, NOTICED_BEND = 0.01, 0.1  # metres, and radians on the mean hinge, that each cost 1
SHAPED = 0.2  # radians: fingers whose mean hinge is curled this far past its rest were posed on purpose
ROUGH = RefineSettings(14, PostureStiffness(position=40.0, rotation=4.0), weighed=15, polished=3)
PLACED, COMPARED = 72, 3  # new placements that are solved, and valid grasps that are compared
LEAST_TOUCHING = 0.5  # the share of a grip's pads that touch, in a hand that has closed
# The cost of each grip that can hold a prop alone.
CLOSING = ORDINARY | {
    "hook": -0.4,
    "finger hook": -0.4,
    "writing": 0.5,
    "trigger": 0.3,
    "cradle": 0.8,
    "palm on top": 0.8,
}
PRESSING = {"palm": 0.3, "edge": 0.8}  # grips that hold nothing without a second hand
SLACK = 0.06  # metres, as GraspObjective.slack
GRIP_OFFSET = 0.045  # metres from the middle knuckle to where a prop is held
LEAST_INTENT = 0.15  # the weight of open fingers' angles, against 1 for fingers that were posed
START_WIDTH = 0.6  # from a grip's narrow pose at 0 to its wide one at 1
RIG_ROUNDING = 0.0003  # metres, so that a rig's single precision does not spoil a grasp at the limit
OPPOSED_COSINE = -0.5  # two contacts whose normals have a lower cosine squeeze the prop between them


def snap_grasp(
    prop: PropShape,
    body: HandBody,
    posture: Posture,
    surroundings: Surroundings,
    rng: np.random.Generator,
    helping: Contacts = NO_CONTACTS,
    bears_weight: bool = True,
) -> Grasp | None:
    """Return the valid grasp that is nearest to a posture, or None if there is none within FURTHEST.

    `posture` is a batch of one in the prop's space, and may be sunk into anything. One that is a valid grasp already
    comes back unchanged. `helping` are the other hand's contacts.
    """
    posture = replace(posture, angles=np.clip(posture.angles, LOWER, UPPER))
    keep_clear = prop.marked("keep_clear")
    objective = GraspObjective(
        CLOSING if bears_weight and not len(helping.points) else CLOSING | PRESSING,
        np.zeros(len(prop.points)) if keep_clear is None else FORBIDDEN * keep_clear,
        _landmarks(body, posture)[0, -1],
        slack=SLACK,
        downs=-surroundings.up[None] if bears_weight else np.zeros((0, 3)),
        helping=helping,
        bias=partial(_departure, body, posture),
        turned=posture.rotation[0],
    )
    if prop.surface.closest(objective.anchor[None])[0][0] > 2 * FURTHEST:
        return None
    aversion = prop.field.paint(prop.points, objective.aversion)
    if held := _if_valid(prop, body, posture, surroundings, objective, aversion):
        return held
    placed = _in_place(prop, body, objective, posture)
    if nearby := place(prop, body, objective, surroundings, aversion, rng, PLACED):
        placed += nearby
    found = refine(prop, body, objective, surroundings, aversion, placed, ROUGH, np.inf, np.zeros(len(placed.grips)))
    near = (grasp for _, grasp in found if palm_shift(body, posture, grasp.posture)[0] < FURTHEST and _closes(grasp))
    return min(islice(near, COMPARED), key=lambda grasp: grasp.cost, default=None)


def palm_shift(body: HandBody, start: Posture, postures: Posture) -> Array:
    """Return the (B,) mean distance in metres by which the palm's landmarks have moved from `start`."""
    return length(_landmarks(body, postures) - _landmarks(body, start)).mean(axis=1)


def _landmarks(body: HandBody, postures: Posture) -> Array:
    """Return (B, 4, 3) points: the wrist, the outer knuckles, and the place before the palm where a prop is held."""
    joints = body.model.joints
    points = np.array([joints[0], joints[1], joints[7], joints[4] + [0, -GRIP_OFFSET, 0]])
    return postures.position[:, None] + points @ np.swapaxes(postures.rotation, 1, 2)


def _departure(body: HandBody, start: Posture, postures: Posture) -> Array:
    """Return the (B,) cost of moving and bending away from `start`. Bending costs more from curled fingers."""
    intent = np.clip(np.maximum(start.angles - RELAXED, 0).mean() / SHAPED, LEAST_INTENT, 1.0)
    bent = np.abs(postures.angles - start.angles).mean(axis=1)
    return palm_shift(body, start, postures) / NOTICED_SHIFT + intent * bent / NOTICED_BEND


def _in_place(prop: PropShape, body: HandBody, objective: GraspObjective, posture: Posture) -> Placements:
    """Return placements that keep the wrist: one with the fingers as they are, and one for each grip."""
    angles = np.r_[posture.angles, [GRIPS[name].pose(np.array(START_WIDTH)) for name in objective.grips]]
    grips = np.r_[nearest_grips(posture.angles), [list(GRIPS).index(name) for name in objective.grips]]
    return as_placements(prop, body, objective, replace(posture[np.zeros(len(angles), int)], angles=angles), grips)


def _closes(grasp: Grasp) -> bool:
    """Return whether enough of the grip's pads touch the prop."""
    return bool(grasp.pads.sum() >= LEAST_TOUCHING * grasp.grip.pad_weights.sum())


def _if_valid(
    prop: PropShape,
    body: HandBody,
    posture: Posture,
    surroundings: Surroundings,
    objective: GraspObjective,
    aversion: Array,
) -> Grasp | None:
    """Return the posture as a grasp if it already is a valid one, or else None."""
    grip = list(GRIPS.values())[nearest_grips(posture.angles)[0]]
    fit = solve_contacts(polish_problem(prop, body, surroundings, posture, grip.pad_weights[None]), posture, steps=0)
    if fit.depth[0] > DEEPEST + RIG_ROUNDING:
        return None
    contacts = skin_contacts(prop, body.model, skin(body.model, linkage_of(body.model).transforms(posture))[0])
    if len(np.unique(contacts.digits)) < 2 or (prop.field.read(aversion, contacts.points) >= FORBIDDEN).any():
        return None
    grasp = Grasp(grip, posture, touching_pads(fit, grip.pad_weights)[0], contacts, 0.0)
    opposed = (contacts.pushes @ contacts.pushes.T).min() < OPPOSED_COSINE
    return grasp if (opposed or _closes(grasp)) and strain(prop, contacts, objective) < MOST_STRAIN else None
