"""Reseating: while one hand bears the prop, the other loosens, shifts and closes again. All is in the prop's space."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from ..arrays import Array, length, unit
from ..grasp.contact_problem import ContactProblem, PostureStiffness, solve_contacts
from ..grasp.depth import DEEPEST_IN_MOTION, depth_in_prop
from ..grasp.objective import FINGERWARD, PALMWARD
from ..grasp.search import DEEPEST, Grasp, polish_problem
from ..grasp.surroundings import Surroundings
from ..hand.joints import Posture, linkage_of, uniform_degrees
from ..hand.paths import HandPath, difference, offset, smoothed, through
from ..hand.probes import PADS, HandBody
from ..maths.easing import ease
from ..scene.prop_shape import PropShape
from .path_check import is_sound
from .regrip import direct_route

SECONDS, SECONDS_PER_RADIAN, SECONDS_PER_METRE = 0.38, 0.1, 1.6  # that it takes; more to turn, and to back off
FURTHEST_TURN = np.radians(140)  # beyond which a hand lets go and reaches again instead
BACK_OFFS = (0.012, 0.035, 0.065)  # metres that the hand may draw away from the prop midway
RETREATS = unit(np.array([-FINGERWARD, -PALMWARD, -FINGERWARD - PALMWARD]))  # ways out of a grasp, in its wrist's frame
OPENINGS = (0.6, 1.6)  # shares of OPEN by which its fingers may loosen
OPEN = uniform_degrees((0, -10, -12, -8), (0, -11, 0, -7, -9))
BACK_OFF_COST, OPENING_COST = 200.0, 2.0  # millimetres of blockage that a metre, and a share of OPEN, are as bad as
HOPELESS = 70.0  # millimetres of blockage that no solving clears
TRAVELS = (0.1, 0.9)  # shares of the time between which the hand moves over; before and after, it only loosens
LOOSE_BY = 0.38  # the share of the time in which the fingers open, and likewise close
ROOM, GIVE = 0.005, 0.0008  # metres: that it should keep from the prop midway, and that its skin may sink in
ROUGH_PASSES = ((4, 1.2), (3, 0.8))  # each as (solver steps, nodes over which the result is smoothed)
ROUGH_STIFFNESS = PostureStiffness(position=200, rotation=22, fingers=1.2)  # nodes are solved apart, so each keeps
FINE_STIFFNESS = PostureStiffness(position=400, rotation=40, fingers=1.4)  # near to the smooth path
FINE_STEPS, TRIED, RATE = 2, 2, 30  # of the solver on the true skin; paths that are solved; frames a second
NODES, FINE_NODES = np.linspace(0, 1, 17), np.linspace(0, 1, 29)  # shares of the time at which it is solved


def _looseness(time: Array) -> Array:
    return ease(time, 0, LOOSE_BY) * ease(1 - time, 0, LOOSE_BY)


def _loosening(time: Array, outs: Array, ins: Array, openings: Array) -> Array:
    """Return the (K, T, 27) changes from the direct way, for K hands that leave and return by (K, 3) shifts."""
    share = ease(time, *TRAVELS)[:, None]
    shifts = np.sin(np.pi * time)[:, None] ** 2 * ((1 - share) * outs[:, None] + share * ins[:, None])
    angles = openings[:, None, None] * _looseness(time)[:, None] * OPEN
    return np.concatenate([shifts, np.zeros_like(shifts), angles], axis=2)


def _cleared(
    prop: PropShape, body: HandBody, surroundings: Surroundings, path: HandPath, seconds: float
) -> HandPath | None:
    """Return a path bent until it is clear of everything, or None if it cannot be."""
    postures = base = path(NODES)
    no_pads, margin = np.zeros((len(NODES), len(PADS))), ROOM * _looseness(NODES)[:, None] - GIVE
    for steps, width in ROUGH_PASSES:
        problem = ContactProblem(body, body.bulk, prop.field, surroundings, postures, no_pads, ROUGH_STIFFNESS, margin)
        postures = smoothed(solve_contacts(problem, postures, steps).posture, base, width)
    path = through(path, NODES, postures)
    fine = polish_problem(prop, body, surroundings, path(FINE_NODES), np.zeros((len(FINE_NODES), len(PADS))))
    fit = solve_contacts(replace(fine, margin=-GIVE, stiffness=FINE_STIFFNESS), fine.posture, FINE_STEPS)
    path = through(path, FINE_NODES, fit.posture)
    between = linkage_of(body.model).transforms(path((FINE_NODES[1:] + FINE_NODES[:-1]) / 2))
    is_clear = (
        fit.depth.max() < DEEPEST
        and is_sound(prop, body, surroundings, path, round(RATE * seconds))
        and depth_in_prop(prop, body, between) < DEEPEST_IN_MOTION
    )
    return path if is_clear else None


def reseat_path(
    prop: PropShape, body: HandBody, surroundings: Surroundings, first: Grasp, last: Grasp
) -> tuple[HandPath, float] | None:
    """Return the path from one grasp to another and its seconds, or None if there is no clear one."""
    turn = float(length(difference(last.posture, first.posture)[0, 3:6]))
    if turn > FURTHEST_TURN:
        return None
    retreats = [(RETREATS * [body.model.handedness, 1, 1]) @ grasp.posture.rotation[0].T for grasp in (first, last)]
    metres, outs, ins, openings = map(np.array, zip(*product(BACK_OFFS, *retreats, OPENINGS)))
    outs, ins, route = metres[:, None] * outs, metres[:, None] * ins, direct_route(first, last)

    def paths(rows: slice, time: Array) -> Posture:
        changes = _loosening(time, outs[rows], ins[rows], openings[rows])
        return offset(Posture.join([route(ease(time, *TRAVELS))] * len(changes)), np.concatenate(changes))

    spheres = body.bulk.centres(linkage_of(body.model).transforms(paths(slice(None), NODES[1:-1])))
    gaps = np.minimum(prop.field(spheres)[0], surroundings.distance(spheres)) - body.bulk.radii
    blockage = 1e3 * length(np.minimum(gaps, 0).reshape(len(metres), -1))
    best = np.argsort(blockage + BACK_OFF_COST * metres + OPENING_COST * openings)[:TRIED]
    for row in best[blockage[best] < HOPELESS]:
        seconds = SECONDS + SECONDS_PER_RADIAN * turn + SECONDS_PER_METRE * metres[row]
        if path := _cleared(prop, body, surroundings, partial(paths, slice(row, row + 1)), seconds):
            return path, seconds
    return None
