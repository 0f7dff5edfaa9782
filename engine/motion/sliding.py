"""Moves that a hand makes while it stays on the prop: changing its grip, twisting, rubbing, pressing."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Array, rigid
from ..grasp.search import Grasp, polishing
from ..grasp.solver import Problem, solve
from ..grasp.surroundings import Surroundings
from ..hand.joints import FINGER_OF, Posture, alike
from ..hand.probes import Body
from ..prop.prop import Prop
from .easing import bump, ease
from .paths import smoothed, through
from .strokes import displacement
from .timeline import HandPath

PRESS_HEIGHT = 0.009
LIFTED = alike((0, -12, -12, -8), (-3, -10, 0, -9, -12))


def on_surface(
    prop: Prop, body: Body, surroundings: Surroundings, path: HandPath, pads: Array, margin: Array | float = 0.0
) -> HandPath:
    """The path, bent to stay out of the prop while (N, len(PADS)) pads, evenly spaced in time, stay on it."""
    times = np.linspace(0, 1, len(pads))
    postures = base = path(times)
    for steps, width in ((7, 1.0), (4, 0.6)):
        problem = Problem(body, body.bulk, prop.field, surroundings, postures, pads, margin, (120, 12), 0.9)
        postures = smoothed(solve(problem, postures, steps).posture, base, width)
    fine = replace(polishing(prop, body, surroundings, postures, pads), margin=margin, wrist_stiffness=(250, 25))
    return through(path, times, solve(fine, postures, 4).posture)


def twist_path(prop: Prop, body: Body, surroundings: Surroundings, grasp: Grasp, turn: Array, pivot: Array) -> HandPath:
    """One turn of a cap, and back with loosened fingers."""

    def path(time: Array) -> Posture:
        amount = ease(time, 0, 0.55) - ease(time, 0.62, 0.95)
        posture = grasp.posture.moved(displacement(amount, amount, np.zeros(3), np.zeros(3), turn, pivot))
        return replace(posture, angles=posture.angles + 0.45 * LIFTED * bump(time, 0.52)[:, None])

    loose = bump(np.linspace(0, 1, 15), 0.52)[:, None]
    return on_surface(prop, body, surroundings, path, grasp.pads * (loose < 0.1), 0.002 * loose)


def rub_path(prop: Prop, body: Body, surroundings: Surroundings, grasp: Grasp) -> HandPath:
    """There and back over the surface, along whichever line stays nearest to it."""
    contacts = grasp.contacts
    lines = np.linalg.eigh(contacts.pushes.T @ contacts.pushes)[1].T[:2]
    shifts = 0.022 * np.r_[lines, -lines, [lines[0] * 0.7 + lines[1] * 0.7], [lines[0] * 0.7 - lines[1] * 0.7]]
    shift = shifts[np.abs(prop.field(contacts.points + shifts[:, None])[0]).mean(axis=1).argmin()]

    def path(time: Array) -> Posture:
        return grasp.posture.moved(rigid(np.eye(3), bump(time)[:, None] * shift))

    return on_surface(prop, body, surroundings, path, np.tile(grasp.pads, (11, 1)))


def press_path(prop: Prop, body: Body, surroundings: Surroundings, grasp: Grasp, digit: int) -> HandPath:
    """One digit lifts as far as it has room to, and comes down smartly."""
    own = digit == FINGER_OF
    at_tip = body.skin.moved_by[:, 6 + np.flatnonzero(own)[-1]]
    margin = np.r_[PRESS_HEIGHT * at_tip, np.zeros(len(at_tip))] - 0.0005  # from the prop, then from all else
    wanted = replace(grasp.posture, angles=grasp.posture.angles + 0.4 * LIFTED * own)
    problem = polishing(prop, body, surroundings, wanted, np.zeros((1, len(grasp.pads))))
    problem = replace(
        problem,
        prop=lambda at: prop.exact(at, body.skin.radii + PRESS_HEIGHT * at_tip),
        margin=margin,
        wrist_stiffness=(1e4, 1e3),
    )
    lifted = solve(problem, grasp.posture, 7).posture
    change = (lifted.angles - grasp.posture.angles) * own

    def path(time: Array) -> Posture:
        posture = grasp.posture[np.zeros(len(time), int)]
        return replace(
            posture, angles=posture.angles + change * (ease(time, 0, 0.55) - ease(time, 0.55, 0.95))[:, None]
        )

    return path
