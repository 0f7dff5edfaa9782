"""The way in to a grasp, clear of everything. Played backwards, it is the way out."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from ..arrays import Array, length, unit
from ..grasp.contact_problem import ContactProblem, PostureStiffness, solve_contacts
from ..grasp.depth import CLEARANCE
from ..grasp.objective import FINGERWARD, PALMWARD, THUMBWARD
from ..grasp.search import Grasp, polish_problem
from ..grasp.surroundings import Surroundings
from ..hand.joints import FINGER_OF, LOWER, UPPER, Posture, degrees, linkage_of, uniform_degrees
from ..hand.paths import HandPath, smoothed, through, turned
from ..hand.probes import PADS, HandBody
from ..maths.easing import arrive, ease
from ..scene.prop_shape import PropShape
from .path_check import is_sound

WIDEST_AT = 0.64  # the share of the reach at which the fingers are most open
ARRIVES_AT = 0.9  # the wrist; the fingers are still closing
LANDS_AT = np.array([0.92, 0.945, 1.0, 0.97, 0.9])[FINGER_OF]  # thumb first, pinky last
DEEPEST = 0.0021
# Frames are solved apart, so each keeps close to the smooth path, and closer in the last pass, which is not smoothed.
ROUGH_STIFFNESS = PostureStiffness(position=220, rotation=25, fingers=1.2)
FINE_STIFFNESS = PostureStiffness(position=400, rotation=40, fingers=1.2)

_OPEN = degrees((1, -11, -14, -9), (0, -11, -14, -9), (-1, -11, -14, -9), (-2, -10, -13, -8), (2, -11, 0, -7, -9))
_UNHOOK = uniform_degrees((0, -3, -22, -14), (0, -8, 0, -5, -6))
# Ways to open, with the cost of each: as usual, barely, wide, and with the fingers straightening to leave a loop.
_OPENINGS = ((_OPEN, 0.0), (0.35 * _OPEN, 1.5), (1.9 * _OPEN, 0.5), (3.2 * _OPEN, 1.5), (2.6 * _UNHOOK, 1.0))
# How far the hand backs off, how much more its path arches, and swings out the way that it backs off; and the cost.
_DETOURS = ((0.11, 0, 0, 0), (0.2, 0, 0, 1), (0.2, 0.14, 0, 2), (0.2, 0, 0.2, 2.5), (0.3, 0.3, 0, 4), (0.3, 0, 0.35, 5))
_NODES = np.r_[np.linspace(0, 0.42, 7), np.linspace(0.47, 1, 17)]
_INNER = np.arange(1, 22)
_MARGIN = (CLEARANCE * ease(1 - _NODES, 0.03, 0.42) - 0.0009)[:, None]


def _path(far: Posture, grasp: Posture, retreat: Array, arc: Array, opened: Array) -> HandPath:
    start, end = far.position[0], grasp.position[0]
    controls = np.array([start, start + 0.3 * (end - start) + arc, end + retreat, end])

    def path(time: Array) -> Posture:
        gone = arrive(time / ARRIVES_AT)[:, None]
        weights = np.c_[(1 - gone) ** 3, 3 * gone * (1 - gone) ** 2, 3 * gone**2 * (1 - gone), gone**3]
        angles = far.angles + (opened - far.angles) * ease(time, 0.03, WIDEST_AT)[:, None]
        angles += (grasp.angles - opened) * ease(time[:, None], WIDEST_AT, LANDS_AT)
        return Posture(turned(far.rotation[0], grasp.rotation[0], ease(time, 0, 0.7)), weights @ controls, angles)

    return path


def _retreats(body: HandBody, grasp: Grasp, up: Array) -> Array:
    """(N, 3) directions in which the hand might back off, the most natural first."""
    mirror = [body.model.handedness, 1, 1]
    finger, palm, thumb = (grasp.posture.rotation[0] @ (axis * mirror) for axis in (FINGERWARD, PALMWARD, THUMBWARD))
    usual = -0.7 * finger - 0.7 * palm
    others = [-palm, -finger, up, finger * 0.6 - palm, palm * 0.7 - finger, usual + thumb, usual - thumb, -thumb, thumb]
    return unit(np.array([usual + 0.3 * up, *others]))


def _clearance(prop: PropShape, body: HandBody, surroundings: Surroundings, postures: Posture) -> Array:
    centres = body.bulk.centres(linkage_of(body.model).transforms(postures))
    return np.minimum(prop.field(centres)[0], surroundings(centres)[0]) - body.bulk.radii


def blockage(
    prop: PropShape, body: HandBody, surroundings: Surroundings, paths: list[HandPath], nodes: Array = _INNER
) -> Array:
    """How far each of some ways in cuts into the room that it should leave, in millimetres."""
    clearance = _clearance(prop, body, surroundings, Posture.join([path(_NODES[nodes]) for path in paths]))
    short = np.minimum(clearance.reshape(len(paths), len(nodes), -1) - _MARGIN[nodes], 0)
    return 1e3 * np.sqrt((short**2).sum(axis=(1, 2)))


def repaired(
    prop: PropShape, body: HandBody, surroundings: Surroundings, path: HandPath, frames: int = 30
) -> HandPath | None:
    """A way in to a grasp, of about so many frames, bent until it is clear of everything. None if it cannot be."""
    postures = base = path(_NODES)
    no_pads = np.zeros((len(_NODES), len(PADS)))
    for steps, width in ((4, 1.2), (3, 0.7)):
        problem = ContactProblem(body, body.bulk, prop.field, surroundings, postures, no_pads, ROUGH_STIFFNESS, _MARGIN)
        postures = smoothed(solve_contacts(problem, postures, steps).posture, base, width)
    near = _clearance(prop, body, surroundings, postures).min(axis=1) < 0.003
    near[-1] = True
    fine = polish_problem(prop, body, surroundings, postures[near], no_pads[near])
    fit = solve_contacts(replace(fine, margin=-0.0008, stiffness=FINE_STIFFNESS), postures[near], 2)
    if fit.depth.max() >= DEEPEST:
        return None
    postures.rotation[near], postures.position[near] = fit.posture.rotation, fit.posture.position
    postures.angles[near] = fit.posture.angles
    path = through(path, _NODES, postures)
    return path if is_sound(prop, body, surroundings, path, frames) else None


def reach_path(
    prop: PropShape, body: HandBody, surroundings: Surroundings, grasp: Grasp, far: Posture, rng: np.random.Generator
) -> HandPath | None:
    """From `far` to the grasp, in the prop's space. None if there is no way in."""
    up, blocked = surroundings.up, partial(blockage, prop, body, surroundings)
    span = float(length(grasp.posture.position - far.position)[0])
    arc = span * (up * rng.uniform(0.16, 0.3) + rng.normal(0, 0.04, 3))

    def opened(change: Array) -> Array:
        return np.clip(grasp.posture.angles + grasp.grip.opening * change, np.maximum(LOWER, -0.2), UPPER)

    ways = [
        (direction, opened(change), cost + 0.4 * min(rank, 4))
        for (rank, direction), (change, cost) in product(enumerate(_retreats(body, grasp, up)), _OPENINGS)
    ]
    paths = [_path(far, grasp.posture, 0.11 * direction, arc, angles) for direction, angles, _ in ways]
    close_in = np.argsort(blocked(paths, np.arange(7, 21)) + [cost for *_, cost in ways])[:5]
    # The best ways in are then tried with wider detours, for whatever stands between the hand and the grasp.
    choices = list(product(close_in, _DETOURS))
    paths = [
        _path(far, grasp.posture, out * ways[n][0], arc + over * up + around * ways[n][0], ways[n][1])
        for n, (out, over, around, _) in choices
    ]
    costs = blocked(paths) + [ways[n][2] + cost for n, (*_, cost) in choices]
    return next(filter(None, (repaired(prop, body, surroundings, paths[n]) for n in np.argsort(costs)[:2])), None)
