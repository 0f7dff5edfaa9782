"""Paths of a hand that stays on the prop, in the prop's space: twisting, rubbing and pressing."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Array, rigid
from ..errors import DeadEnd
from ..grasp.contact_problem import FIXED_WRIST, ContactProblem, PostureStiffness, solve_contacts
from ..grasp.search import Grasp, polish_problem
from ..grasp.surroundings import Surroundings
from ..hand.crossing import FINGER_GAP, finger_gap
from ..hand.joints import FINGER_OF, Posture, linkage_of, uniform_degrees
from ..hand.paths import HandPath, smoothed, through
from ..hand.probes import HandBody
from ..hand.skinning import bone_ends
from ..maths.easing import bump, ease
from ..scene.prop_shape import PropShape
from .path_check import is_sound
from .strokes import displacement

PRESS_HEIGHT, RUB = 0.009, 0.022  # metres that a digit lifts before a press, and that a hand rubs
TWISTS = np.radians([38, 24, 14])  # of one twist: the largest that there is room for is used
LIFTED = uniform_degrees((0, -12, -12, -8), (-3, -10, 0, -9, -12))  # the change that takes the pads off a prop
TWIST_LIFT, PRESS_LIFT = 0.45, 0.4  # shares of that, on the way back from a twist and before a press
TWIST_MARGIN = 0.002  # metres between the fingers and a cap on the way back
SHORT_RUB = 0.6  # of RUB, where there is no room for all of it
# The wrist keeps to the stroke that it was given, and more so once that is roughly on the surface.
ROUGH_STIFFNESS = PostureStiffness(position=120, rotation=12, fingers=0.9)
FINE_STIFFNESS = PostureStiffness(position=250, rotation=25)
ROUGH_PASSES = ((7, 1.0), (4, 0.6))  # each as (solver steps, nodes over which the result is smoothed)
FINE_STEPS, PRESS_STEPS = 4, 7  # of the solver: on the exact surface, and to lift a digit
TWIST_NODES, RUB_NODES = 15, 9  # moments at which a path is solved
TWIST_FRAMES, RUB_FRAMES = 18, 10  # about how long each lasts, for the check of its path
TWIST_ENDS, RETURN_STARTS = 0.55, 0.58  # shares of a twist's time
LOOSEN_AT = 0.5  # the share of a twist's time from which the fingers loosen
STILL_TOUCHING = 0.1  # the share of that loosening up to which the pads stay on the cap
RUB_DIRECTIONS = 8  # that are compared
PRESS_TOP, PRESS_LANDS = 0.55, 0.95  # shares of a press's time at which the digit is highest, and is down again
PRESS_SHARES = np.linspace(0.125, 1, 8)[:, None]  # of a lift, of which the most that crosses no finger is used
PRESS_GIVE = 0.0005  # metres that the skin may sink in while a digit lifts


def on_surface(
    prop: PropShape,
    body: HandBody,
    surroundings: Surroundings,
    path: HandPath,
    pads: Array,
    margin: Array | float = 0.0,
) -> HandPath:
    """Return the path, bent to stay `margin` metres out of the prop while some pads stay on it.

    `pads` is the (N, len(PADS)) weight of each pad's contact at N evenly spaced times.
    """
    times = np.linspace(0, 1, len(pads))
    postures = base = path(times)
    for steps, width in ROUGH_PASSES:
        problem = ContactProblem(body, body.bulk, prop.field, surroundings, postures, pads, ROUGH_STIFFNESS, margin)
        postures = smoothed(solve_contacts(problem, postures, steps).posture, base, width)
    fine = replace(polish_problem(prop, body, surroundings, postures, pads), margin=margin, stiffness=FINE_STIFFNESS)
    return through(path, times, solve_contacts(fine, postures, FINE_STEPS).posture)


def twist_path(
    prop: PropShape, body: HandBody, surroundings: Surroundings, grasp: Grasp, axis: Array, pivot: Array
) -> tuple[HandPath, float]:
    """Return the path of one twist of a cap and back with loosened fingers, and its angle in radians."""

    def path(angle: float, time: Array) -> Posture:
        amount = ease(time, 0, TWIST_ENDS) - ease(time, RETURN_STARTS, 1)
        posture = grasp.posture.moved(displacement(amount, amount, np.zeros(3), np.zeros(3), angle * axis, pivot))
        return replace(posture, angles=posture.angles + TWIST_LIFT * LIFTED * bump(time, LOOSEN_AT)[:, None])

    loose = bump(np.linspace(0, 1, TWIST_NODES), LOOSEN_AT)[:, None]
    for angle in TWISTS:
        twist = on_surface(
            prop, body, surroundings, partial(path, angle), grasp.pads * (loose < STILL_TOUCHING), TWIST_MARGIN * loose
        )
        if is_sound(prop, body, surroundings, twist, TWIST_FRAMES):
            return twist, angle
    raise DeadEnd("the other hand has no room to twist")


def rub_path(prop: PropShape, body: HandBody, surroundings: Surroundings, grasp: Grasp) -> HandPath:
    """Return a path to and fro over the surface, along the line that best stays on it and clear of the other hand."""
    contacts = grasp.contacts
    lines = np.linalg.eigh(contacts.pushes.T @ contacts.pushes)[1].T[:2]
    turns = np.linspace(0, 2 * np.pi, RUB_DIRECTIONS, endpoint=False)
    shifts = RUB * np.c_[np.cos(turns), np.sin(turns)] @ lines
    spheres = body.bulk.centres(linkage_of(body.model).transforms(grasp.posture)) + shifts[:, None]
    blocked = np.maximum(body.bulk.radii - np.minimum(surroundings(spheres)[0], prop.field(spheres)[0]), 0).max(axis=1)
    order = np.argsort(np.abs(prop.field(contacts.points + shifts[:, None])[0]).mean(axis=1) + blocked)

    def path(shift: Array, time: Array) -> Posture:
        return grasp.posture.moved(rigid(np.eye(3), bump(time)[:, None] * shift))

    for shift in (shifts[order[0]], shifts[order[1]], SHORT_RUB * shifts[order[0]]):
        rub = on_surface(prop, body, surroundings, partial(path, shift), np.tile(grasp.pads, (RUB_NODES, 1)))
        if is_sound(prop, body, surroundings, rub, RUB_FRAMES):
            return rub
    raise DeadEnd("the other hand has no room to rub")


def press_path(prop: PropShape, body: HandBody, surroundings: Surroundings, grasp: Grasp, digit: int) -> HandPath:
    """Return a path on which one digit lifts as far as it has room to, and then comes down quickly."""
    own = digit == FINGER_OF
    at_tip = body.skin.moved_by[:, 6 + np.flatnonzero(own)[-1]]
    margin = np.r_[PRESS_HEIGHT * at_tip, np.zeros(len(at_tip))] - PRESS_GIVE  # from the prop, then from all else
    wanted = replace(grasp.posture, angles=grasp.posture.angles + PRESS_LIFT * LIFTED * own)
    problem = polish_problem(prop, body, surroundings, wanted, np.zeros((1, len(grasp.pads))))
    problem = replace(
        problem,
        prop=lambda at: prop.exact(at, body.skin.radii + PRESS_HEIGHT * at_tip),
        margin=margin,
        stiffness=FIXED_WRIST,
    )
    lifted = solve_contacts(problem, grasp.posture, PRESS_STEPS).posture
    change = (lifted.angles - grasp.posture.angles) * own
    # The other digits stay, though the solver may have moved them out of this one's way.
    tried = replace(
        grasp.posture[np.zeros(len(PRESS_SHARES), int)], angles=grasp.posture.angles + PRESS_SHARES * change
    )
    gaps = [finger_gap(bones[None]) for bones in bone_ends(body.model, linkage_of(body.model).transforms(tried))]
    change *= PRESS_SHARES[np.minimum.accumulate(gaps) > FINGER_GAP].max(initial=0)

    def path(time: Array) -> Posture:
        posture = grasp.posture[np.zeros(len(time), int)]
        return replace(
            posture,
            angles=posture.angles + change * (ease(time, 0, PRESS_TOP) - ease(time, PRESS_TOP, PRESS_LANDS))[:, None],
        )

    return path
