"""The grasp of scissors: the thumb through one loop and the middle finger through the other, in the prop's space."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import length
from ..hand.crossing import FINGER_GAP, finger_gap
from ..hand.joints import Posture, linkage_of
from ..hand.probes import HandBody, bone_points
from ..hand.skeleton import BONES
from ..hand.skinning import bone_ends, skin
from ..scene.parts import Parts
from ..scene.prop_shape import PropShape
from ..solve.target_tasks import PointTask
from .contact_problem import ContactProblem, PostureStiffness, solve_contacts
from .grips import GRIPS
from .holds import Hold
from .objective import PALMWARD
from .search import DEEPEST, MOST_STRAIN, Grasp, polish_problem, touching_pads
from .stability import MOST_FORCE, grip_force, skin_contacts
from .surroundings import Surroundings

GRIP = GRIPS["shears"]
DIGITS = np.array([BONES.index("thumb3"), BONES.index("middle3")])
ROLLS = np.radians([0, 20, -20])  # of the hand about the blades, from which it is solved
OPENINGS = (0.2, 0.7)  # shares of the grip's range, likewise
DEPTHS = (-0.008, 0.002, 0.009, 0.016, 0.022)  # metres past the loops' plane, to which the fingertips go in turn
PULL = 500.0  # millimetres of residual for a metre that a fingertip is off the middle of its loop
STIFFNESS = PostureStiffness(position=5, rotation=5, fingers=1.0)
FIRST_STEPS, STEPS, CLOSING_STEPS = 10, 3, 6  # of the solver: to the loops, at each depth, and onto the rings
TABLE_ROOM = 0.0005  # metres under the fingertips
SHALLOW_COST = 100.0  # for each metre that the fingertips stop short of the last depth


def looped(prop: PropShape, parts: Parts, body: HandBody, hold: Hold, surroundings: Surroundings) -> Iterator[Grasp]:
    """Yield grasps in a hold's first way round, the best first. The fingertips are pushed in as far as they fit."""
    model, linkage, wrist = body.model, linkage_of(body.model), hold.wrists[0]
    loops = np.array([loop.centre for loop in parts.loops])
    loops = loops[np.argsort(loops @ hold.knuckles[0])]
    inwards = parts.up * np.sign(parts.up @ wrist @ PALMWARD)
    tips = bone_points(model, bone_ends(model, np.tile(np.eye(4), (16, 1, 1)))[DIGITS, 1], DIGITS)
    rotations = np.repeat(
        Rotation.from_rotvec(ROLLS[:, None] * parts.forward).as_matrix() @ wrist, len(OPENINGS), axis=0
    )
    posture = Posture(rotations, np.zeros((len(rotations), 3)), GRIP.pose(np.tile(OPENINGS, len(ROLLS))))
    shifts = loops.mean(axis=0) + DEPTHS[0] * inwards - tips.centres(linkage.transforms(posture)).mean(axis=1)
    wanted = posture = replace(posture, position=shifts)
    no_pads, pads = np.zeros((len(posture), len(GRIP.pad_weights))), np.tile(GRIP.pad_weights, (len(posture), 1))
    for depth in DEPTHS:
        task = PointTask(tips, loops + depth * inwards, np.full(2, PULL))
        problem = ContactProblem(body, body.bulk, prop.field, surroundings, wanted, no_pads, STIFFNESS)
        posture = solve_contacts(problem, posture, STEPS if depth > DEPTHS[0] else FIRST_STEPS, [task]).posture
    closing = polish_problem(prop, body, surroundings, posture, pads)
    fit = solve_contacts(replace(closing, stiffness=PostureStiffness(200, 10)), posture, CLOSING_STEPS)
    transforms = linkage.transforms(fit.posture)
    offsets = tips.centres(transforms) - loops
    astray = length(offsets - (offsets @ inwards)[..., None] * inwards).max(axis=1)
    costs = SHALLOW_COST * (DEPTHS[-1] - (offsets @ inwards).min(axis=1) + astray) + length(
        fit.posture.angles - wanted.angles
    )
    for row in np.argsort(costs):
        is_through = (offsets[row] @ inwards).min() > 0 and astray[row] < DEPTHS[-1]
        if not is_through or fit.depth[row] > DEEPEST or finger_gap(bone_ends(model, transforms[[row]])) < FINGER_GAP:
            continue
        contacts = skin_contacts(prop, model, skin(model, transforms[row]))
        if grip_force(prop, contacts, np.r_[np.eye(3), -np.eye(3)]).max() < MOST_STRAIN * MOST_FORCE:
            yield Grasp(GRIP, fit.posture[row : row + 1], touching_pads(fit, pads)[row], contacts, float(costs[row]))


def drawn_out(prop: PropShape, body: HandBody, grasp: Grasp, surroundings: Surroundings) -> Iterator[Grasp]:
    """Yield a grasp drawn up out of the loops until it is clear of the table, with the fingertips still in them."""
    model, linkage = body.model, linkage_of(body.model)
    lowest = (surroundings.height(body.skin.centres(linkage.transforms(grasp.posture))[0]) - body.skin.radii).min()
    support = surroundings.height(prop.outline).min()
    wanted = replace(
        grasp.posture, position=grasp.posture.position + max(support + TABLE_ROOM - lowest, 0) * surroundings.up
    )
    fit = solve_contacts(polish_problem(prop, body, surroundings, wanted, grasp.pads[None]), wanted, CLOSING_STEPS)
    contacts = skin_contacts(prop, model, skin(model, linkage.transforms(fit.posture))[0])
    if fit.depth[0] < DEEPEST and len(contacts.points):
        yield replace(grasp, posture=fit.posture, contacts=contacts, pads=touching_pads(fit, grasp.pads[None])[0])
