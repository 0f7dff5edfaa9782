"""A prop slides from one grasp into another without being let go."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from ..arrays import Array, length
from ..grasp.contact_problem import ContactProblem, PostureStiffness, solve_contacts
from ..grasp.search import DEEPEST, Grasp, polish_problem
from ..grasp.stability import MOST_FORCE, grip_force, skin_contacts
from ..grasp.surroundings import OPEN_AIR
from ..hand.joints import Posture, linkage_of, uniform_degrees
from ..hand.paths import HandPath, backwards, difference, offset, smoothed, through, turned
from ..hand.probes import PAD_NAMES, HandBody
from ..hand.skinning import skin
from ..maths.easing import bump, ease
from ..scene.prop_shape import PropShape
from .path_check import is_sound

STEPS = 26  # of the slide, each solved from the one before so that no finger can jump across the prop
SHORT_BY = np.radians(55)  # the most that a slide may end turned from its goal
MEMORY = 0.75  # the share of one step's correction that the next begins with
SLIDE_STIFFNESS = PostureStiffness(position=110, rotation=9)  # the prop may push the hand off its route
FINE_STIFFNESS = PostureStiffness(position=400, rotation=35, fingers=1.6)  # the smoothed slide must stay smooth
_GONE = np.linspace(0, 1, STEPS)
NODES = np.linspace(0, 1, 14)

# Ways to make room on the way: none, the thumb stepping aside, and all the digits easing off.
_ROOM = (
    np.zeros(21),
    uniform_degrees((0, 0, 0, 0), (-18, -14, 0, -10, -12)),
    uniform_degrees((0, -10, -8, -4), (5, -14, 0, -8, -8)),
)
_TIPS = np.array([name.endswith("3") for name in PAD_NAMES])

Route = Callable[[Grasp, Grasp], HandPath]  # from one grasp to another, at an even rate


def progress(time: Array) -> Array:
    """The timing of a slide: less hurried in the middle than a reach."""
    return 0.3 * ease(time) + 0.35 * (1 - np.cos(np.pi * time))


def _blend(first: Grasp, second: Grasp) -> HandPath:
    """The hand turns about the prop, and the place where it holds moves evenly over both."""
    start, end = first.posture, second.posture
    in_hand = [(grasp.centre - grasp.posture.position[0]) @ grasp.posture.rotation[0] for grasp in (first, second)]

    def path(gone: Array) -> Posture:
        rotation, share = turned(start.rotation[0], end.rotation[0], gone), gone[:, None]
        held = (rotation @ (in_hand[0] + share * (in_hand[1] - in_hand[0]))[..., None])[..., 0]
        angles = start.angles + share * (end.angles - start.angles)
        return Posture(rotation, first.centre + share * (second.centre - first.centre) - held, angles)

    return path


def _pads(first: Grasp, second: Grasp, gone: Array) -> Array:
    """The fingertips keep hold throughout; the rest of the hand joins in as the prop comes to it."""
    share = gone[:, None]
    return np.maximum(first.pads * (1 - share**2) + second.pads * share**2, _TIPS * np.sqrt(bump(share)))


def _follow(prop: PropShape, body: HandBody, bases: list[Posture], pads: Array) -> tuple[list[Posture], Array]:
    """Solve several slides at once, step by step. Returns each one's postures, and how badly it went."""
    steps = [Posture.join([base[step : step + 1] for base in bases]) for step in range(STEPS)]
    solved, trouble, change = [steps[0]], np.zeros(len(bases)), np.zeros((len(bases), 27))
    for step in range(1, STEPS):
        wanted = offset(steps[step], MEMORY * change)
        problem = ContactProblem(body, body.bulk, prop.field, OPEN_AIR, wanted, pads[:, step], SLIDE_STIFFNESS)
        fit = solve_contacts(problem, offset(steps[step], change), 2)
        before, change = change, difference(fit.posture, steps[step])
        trouble += (fit.depth / 0.002) ** 2 + ((change - before)[:, 6:] ** 2).sum(axis=1) / 0.03
        solved.append(fit.posture)
    trouble += (change[:, 3:] ** 2).sum(axis=1) / 0.03  # ending far from the grasp that was wanted
    return [Posture.join([postures[n : n + 1] for postures in solved]) for n in range(len(bases))], trouble


def _reached(prop: PropShape, body: HandBody, goal: Grasp, end: Posture, downs: Array) -> Grasp | None:
    """The grasp that a slide really ended in, if it is a good one."""
    if length(difference(end, goal.posture)[0, 3:6]) > SHORT_BY:  # it stuck on the way, perhaps the wrong way round
        return None
    fit = solve_contacts(polish_problem(prop, body, OPEN_AIR, end, goal.pads[None]), end, 5)
    contacts = skin_contacts(prop, body.model, skin(body.model, linkage_of(body.model).transforms(fit.posture))[0])
    if fit.depth[0] > DEEPEST or grip_force(prop, contacts, downs).max() > MOST_FORCE:
        return None
    return replace(goal, posture=fit.posture, contacts=contacts)


def _finished(
    prop: PropShape, body: HandBody, first: Grasp, last: Grasp, route: Route, track: Posture, down: Array
) -> HandPath | None:
    """A solved slide, smoothed, timed and settled on the true surface. None if it is not clean."""
    blend = route(first, last)
    rough = through(blend, _GONE, smoothed(track, blend(_GONE), 1.5))

    def eased(time: Array) -> Posture:
        return rough(progress(time))

    fine = polish_problem(prop, body, OPEN_AIR, eased(NODES), _pads(first, last, progress(NODES)))
    fit = solve_contacts(replace(fine, stiffness=FINE_STIFFNESS), fine.posture, 4)
    path = through(eased, NODES, fit.posture)
    clean = fit.depth.max() < DEEPEST and is_sound(prop, body, OPEN_AIR, path, 17) and _bears(prop, body, path, down)
    return path if clean else None


def _slides(
    prop: PropShape, body: HandBody, ways: list[tuple[Grasp, Grasp, Route]]
) -> Iterator[tuple[int, Route, Posture]]:
    """The most promising of some ways from one grasp towards another.

    Each comes as its number, its route with some way of making room, and its solved postures.
    """
    tries = [(number, partial(_roomy, way[2], room)) for (number, way), room in product(enumerate(ways), _ROOM)]
    if not tries:
        return
    ends = [ways[number][:2] for number, _ in tries]
    pads = np.array([_pads(*pair, _GONE) for pair in ends])
    tracks, trouble = _follow(prop, body, [route(*pair)(_GONE) for pair, (_, route) in zip(ends, tries)], pads)
    for best in np.argsort(trouble + [8 * (first.cost + last.cost) for first, last in ends])[:3]:
        yield *tries[best], tracks[best]


def _roomy(route: Route, room: Array, first: Grasp, last: Grasp) -> HandPath:
    path = route(first, last)
    return lambda gone: offset(path(gone), bump(gone)[:, None] * np.r_[np.zeros(6), room])


def slide_along(
    prop: PropShape, body: HandBody, first: Grasp, ways: list[tuple[Grasp, Route]], downs: Array
) -> tuple[int, Grasp, HandPath] | None:
    """By one of some routes towards its goal: its number, the grasp that it ends in, and the path.

    The last of `downs` is gravity meanwhile.
    """
    for number, route, track in _slides(prop, body, [(first, *way) for way in ways]):
        last = _reached(prop, body, ways[number][0], track[-1:], downs)
        if last and (path := _finished(prop, body, first, last, route, track, downs[-1:])):
            return number, last, path
    return None


def slide_into(
    prop: PropShape, body: HandBody, first: Grasp, goals: list[Grasp], downs: Array
) -> tuple[Grasp, HandPath] | None:
    """As `slide_along`, by the plain route."""
    slid = slide_along(prop, body, first, [(goal, _blend) for goal in goals], downs)
    return slid and slid[1:]


def slide_out(
    prop: PropShape, body: HandBody, first: Grasp, goals: list[Grasp], down: Array
) -> tuple[Grasp, HandPath] | None:
    """To exactly one of the goals, as a pinch that must clear the table needs: the slide from it, played backwards."""
    for number, route, track in _slides(prop, body, [(goal, first, _blend) for goal in goals]):
        if path := _finished(prop, body, goals[number], first, route, track, down[None]):
            return goals[number], backwards(path)
    return None


def _bears(prop: PropShape, body: HandBody, path: HandPath, down: Array) -> bool:
    """Whether the hand carries the prop's weight all through the slide."""
    skins = skin(body.model, linkage_of(body.model).transforms(path(np.linspace(0.04, 0.96, 20))))
    return all(grip_force(prop, skin_contacts(prop, body.model, vertices), down)[0] < MOST_FORCE for vertices in skins)
