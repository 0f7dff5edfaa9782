"""In-hand regrasping: a prop slides from one grasp into another without being let go. All is in the prop's space."""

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
DEPTH_SCALE = 0.002  # metres into the prop that cost 1 at a step
CHANGE_SCALE = 0.03  # squared radians that cost 1: of a jump between steps, or of missing the goal
GRASP_WEIGHT = 8  # on the costs of the two grasps, against 1 on that of the slide
FINISHED = 3  # the most slides, the cheapest first, that are refined on the exact surface
_SHARES = np.linspace(0, 1, STEPS)  # of the way, at each step
NODES = np.linspace(0, 1, 14)  # shares of the time at which a slide is refined
MINIMUM_JERK_SHARE, COSINE_AMPLITUDE = 0.3, 0.35  # the mix in `progress`; the first and twice the second make 1
SLIDE_BLUR = 1.5  # steps over which a solved slide is smoothed
GRASP_STEPS, FINE_STEPS = 5, 4  # of the solver on the exact surface: for the last grasp, and for the slide
SLIDE_FRAMES = 17  # about how long a slide lasts, for the check of its path
BEARS_FROM, BEARS_UNTIL = 0.04, 0.96  # shares of the time between which the hold on the prop is tested
BEARING_TESTS = 20  # moments at which it is

# Changes of angle that make room midway: none, the thumb stepping aside, and all the digits easing off.
_DETOURS = (
    np.zeros(21),
    uniform_degrees((0, 0, 0, 0), (-18, -14, 0, -10, -12)),
    uniform_degrees((0, -10, -8, -4), (5, -14, 0, -8, -8)),
)
_TIPS = np.array([name.endswith("3") for name in PAD_NAMES])

Route = Callable[[Grasp, Grasp], HandPath]  # from one grasp to another, at an even rate


def progress(time: Array) -> Array:
    """Return a slide's share of the way at (T,) shares of its time. Its peak of speed is lower than a reach's."""
    return MINIMUM_JERK_SHARE * ease(time) + COSINE_AMPLITUDE * (1 - np.cos(np.pi * time))


def direct_route(first: Grasp, second: Grasp) -> HandPath:
    """Return the path on which the hand turns evenly about its grasp's centre, as that moves between two grasps."""
    start, end = first.posture, second.posture
    in_hand = [(grasp.centre - grasp.posture.position[0]) @ grasp.posture.rotation[0] for grasp in (first, second)]

    def path(shares: Array) -> Posture:
        rotation, share = turned(start.rotation[0], end.rotation[0], shares), shares[:, None]
        held = (rotation @ (in_hand[0] + share * (in_hand[1] - in_hand[0]))[..., None])[..., 0]
        angles = start.angles + share * (end.angles - start.angles)
        return Posture(rotation, first.centre + share * (second.centre - first.centre) - held, angles)

    return path


def _pads(first: Grasp, second: Grasp, shares: Array) -> Array:
    """Return the (T, len(PADS)) contact weights at (T,) shares of the way. The fingertips keep hold throughout."""
    share = shares[:, None]
    return np.maximum(first.pads * (1 - share**2) + second.pads * share**2, _TIPS * np.sqrt(bump(share)))


def _follow(prop: PropShape, body: HandBody, bases: list[Posture], pads: Array) -> tuple[list[Posture], Array]:
    """Solve B slides at once, step by step, and return each one's (STEPS,) postures and their (B,) costs."""
    steps = [Posture.join([base[step : step + 1] for base in bases]) for step in range(STEPS)]
    solved, costs, change = [steps[0]], np.zeros(len(bases)), np.zeros((len(bases), 27))
    for step in range(1, STEPS):
        wanted = offset(steps[step], MEMORY * change)
        problem = ContactProblem(body, body.bulk, prop.field, OPEN_AIR, wanted, pads[:, step], SLIDE_STIFFNESS)
        fit = solve_contacts(problem, offset(steps[step], change), 2)
        before, change = change, difference(fit.posture, steps[step])
        costs += (fit.depth / DEPTH_SCALE) ** 2 + ((change - before)[:, 6:] ** 2).sum(axis=1) / CHANGE_SCALE
        solved.append(fit.posture)
    costs += (change[:, 3:] ** 2).sum(axis=1) / CHANGE_SCALE  # ending far from the grasp that was wanted
    return [Posture.join([postures[n : n + 1] for postures in solved]) for n in range(len(bases))], costs


def _reached(prop: PropShape, body: HandBody, goal: Grasp, end: Posture, downs: Array) -> Grasp | None:
    """Return the grasp that a slide ended in, or None if it is far from its goal, too deep or too weak."""
    if length(difference(end, goal.posture)[0, 3:6]) > SHORT_BY:  # it stuck on the way, perhaps the wrong way round
        return None
    fit = solve_contacts(polish_problem(prop, body, OPEN_AIR, end, goal.pads[None]), end, GRASP_STEPS)
    contacts = skin_contacts(prop, body.model, skin(body.model, linkage_of(body.model).transforms(fit.posture))[0])
    if fit.depth[0] > DEEPEST or grip_force(prop, contacts, downs).max() > MOST_FORCE:
        return None
    return replace(goal, posture=fit.posture, contacts=contacts)


def _finished(
    prop: PropShape, body: HandBody, first: Grasp, last: Grasp, route: Route, track: Posture, down: Array
) -> HandPath | None:
    """Return a solved slide smoothed, timed and refined on the exact surface, or None if it collides or is too weak."""
    blend = route(first, last)
    rough = through(blend, _SHARES, smoothed(track, blend(_SHARES), SLIDE_BLUR))

    def eased(time: Array) -> Posture:
        return rough(progress(time))

    fine = polish_problem(prop, body, OPEN_AIR, eased(NODES), _pads(first, last, progress(NODES)))
    fit = solve_contacts(replace(fine, stiffness=FINE_STIFFNESS), fine.posture, FINE_STEPS)
    path = through(eased, NODES, fit.posture)
    clean = (
        fit.depth.max() < DEEPEST
        and is_sound(prop, body, OPEN_AIR, path, SLIDE_FRAMES)
        and _bears(prop, body, path, down)
    )
    return path if clean else None


def _slides(
    prop: PropShape, body: HandBody, ways: list[tuple[Grasp, Grasp, Route]]
) -> Iterator[tuple[int, Route, Posture]]:
    """Yield the cheapest slides for some (start, goal, route): each one's index, route with detour, and postures."""
    tries = [
        (number, partial(_with_detour, way[2], room)) for (number, way), room in product(enumerate(ways), _DETOURS)
    ]
    if not tries:
        return
    ends = [ways[number][:2] for number, _ in tries]
    pads = np.array([_pads(*pair, _SHARES) for pair in ends])
    tracks, costs = _follow(prop, body, [route(*pair)(_SHARES) for pair, (_, route) in zip(ends, tries)], pads)
    for best in np.argsort(costs + [GRASP_WEIGHT * (first.cost + last.cost) for first, last in ends])[:FINISHED]:
        yield *tries[best], tracks[best]


def _with_detour(route: Route, room: Array, first: Grasp, last: Grasp) -> HandPath:
    """Return a route's path with a (21,) change of the hinge angles added midway."""
    path = route(first, last)
    return lambda shares: offset(path(shares), bump(shares)[:, None] * np.r_[np.zeros(6), room])


def slide_along(
    prop: PropShape, body: HandBody, first: Grasp, ways: list[tuple[Grasp, Route]], downs: Array
) -> tuple[int, Grasp, HandPath] | None:
    """Return the index of the best (goal, route), the grasp that it ends in and the path; or None if all fail.

    `downs` are (K, 3) directions of gravity that the new grasp must bear. The last is gravity during the slide.
    """
    for number, route, track in _slides(prop, body, [(first, *way) for way in ways]):
        last = _reached(prop, body, ways[number][0], track[-1:], downs)
        if last and (path := _finished(prop, body, first, last, route, track, downs[-1:])):
            return number, last, path
    return None


def slide_into(
    prop: PropShape, body: HandBody, first: Grasp, goals: list[Grasp], downs: Array
) -> tuple[Grasp, HandPath] | None:
    """Return the grasp and the path as `slide_along` does, taking the direct route to each goal."""
    slid = slide_along(prop, body, first, [(goal, direct_route) for goal in goals], downs)
    return slid and slid[1:]


def slide_out(
    prop: PropShape, body: HandBody, first: Grasp, goals: list[Grasp], down: Array
) -> tuple[Grasp, HandPath] | None:
    """Return one of the goals and a path that ends exactly in it, or None.

    A pinch that must clear the table allows no error, so the slide is solved from the goal and played backwards.
    """
    for number, route, track in _slides(prop, body, [(goal, first, direct_route) for goal in goals]):
        if path := _finished(prop, body, goals[number], first, route, track, down[None]):
            return goals[number], backwards(path)
    return None


def _bears(prop: PropShape, body: HandBody, path: HandPath, down: Array) -> bool:
    """Return whether the hand can bear the prop's weight all through a slide."""
    skins = skin(
        body.model, linkage_of(body.model).transforms(path(np.linspace(BEARS_FROM, BEARS_UNTIL, BEARING_TESTS)))
    )
    return all(grip_force(prop, skin_contacts(prop, body.model, vertices), down)[0] < MOST_FORCE for vertices in skins)
