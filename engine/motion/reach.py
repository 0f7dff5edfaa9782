"""The way in to a grasp, clear of everything. Played backwards, it is the way out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..arrays import Array, length, transform, unit
from ..grasp.contact_problem import ContactProblem, PostureStiffness, solve_contacts
from ..grasp.depth import CLEARANCE
from ..grasp.objective import FINGERWARD, PALMWARD, THUMBWARD
from ..grasp.search import Grasp, polish_problem
from ..grasp.surroundings import Surroundings
from ..hand.joints import LOWER, UPPER, Posture, degrees, linkage_of, uniform_degrees
from ..hand.paths import HandPath, difference, evenly, offset, smoothed, through, turned
from ..hand.probes import PADS, HandBody, forearm
from ..hand.skeleton import Side
from ..hand.skinning import blend
from ..manner.style import PLAIN, Style
from ..maths.easing import PEAK_AT, arrive, ease
from ..scene.prop_shape import PropShape
from ..solve.configuration import FREEDOMS
from .closing import first_touch
from .durations import TIMING, deviation
from .path_check import is_sound

WIDEST_AT = 0.68  # the share of the reach at which the fingers are most open
CAREFUL_ARRIVAL = 0.86  # the share at which the wrist stops, where the fingers have no room to close on the way
CLOSING_SPEED = 0.4  # of the fingers' mean speed, with which they meet the prop
CURVE_POINTS = np.linspace(0, 1, 49)  # at which the length of the wrist's path is measured
DEEPEST = 0.0021
# Frames are solved apart, so each keeps close to the smooth path, and closer in the last pass, which is not smoothed.
ROUGH_STIFFNESS = PostureStiffness(position=220, rotation=25, fingers=1.2)
FINE_STIFFNESS = PostureStiffness(position=400, rotation=40, fingers=1.2)

_OPEN = degrees((1, -11, -14, -9), (0, -11, -14, -9), (-1, -11, -14, -9), (-2, -10, -13, -8), (2, -11, 0, -7, -9))
_UNHOOK = uniform_degrees((0, -3, -22, -14), (0, -8, 0, -5, -6))
# Ways to open, with the cost of each: as usual, barely, wide, and with the fingers straightening to leave a loop.
_OPENINGS = ((_OPEN, 0.0), (0.35 * _OPEN, 1.5), (1.9 * _OPEN, 0.5), (3.2 * _OPEN, 1.5), (2.6 * _UNHOOK, 1.0))
# Metres that the hand backs off; that its path arches more, swings the way that it backs off, and aside; and the cost.
DETOURS = np.array(
    [
        (0.11, 0, 0, 0, 0.6),
        (0.05, 0, 0, 0, 0),
        (0.2, 0, 0, 0, 1),
        (0.11, 0.12, 0, 0, 1.2),
        (0.2, 0.14, 0, 0, 2),
        (0.2, 0, 0.2, 0, 2.5),
        *((0.13, 0.06, 0, side, 2.5) for side in (0.18, -0.18)),
        (0.3, 0.3, 0, 0, 4),
        (0.13, 0.38, 0, 0, 4),
        *((0.2, 0.25, 0, side, 5) for side in (0.25, -0.25)),
        (0.3, 0, 0.35, 0, 5),
        (0.3, 0.2, 0.2, 0, 5),
    ]
)
# Shares of a reach's span by which its control point is raised, and strays. The path bows by 4/9 as much, and with
# its way in by about as much as people's do: 0.12 of the span, with a standard deviation of 0.045.
ARC, ARC_NOISE = 0.14, 0.07
CARE_COST = 8.0  # millimetres of blockage that a stop before the fingers close is as bad as
FIRST_TRIED, WAYS_IN, GOOD_ENOUGH = 5, 4, 0.7  # options in a first batch; ways in that get detours; millimetres of cost
WRIST_RADII, REACH_FRAMES = (0.03, 0.036), 30
FURTHEST_BEND, SHARPEST_BEND, BENT_UNTIL = 0.25, 1.0, 0.55  # of a known way's far end: metres, radians, and its share
# A hand whose best way in is blocked by so many millimetres is hooked in the prop, and is drawn out step by step.
HOOKED, THREADED_WAYS, THREADED_STEPS, THREADED_FROM = 25.0, 8, 20, 0.45  # the last is a share of the reach
MEMORY = 0.9  # the share of one step's correction that the next keeps
THREAD_DEPTH, THREAD_JUMP = 0.002, 0.03  # metres, and squared radians between two steps, that count as one trouble
BRUSHING = 6.0  # millimetres of blockage with which a known way is kept
OPENS_FROM = 0.03  # the share of the reach at which the fingers begin to open
TURNED_AT = 0.8  # the share of the reach at which the wrist has finished turning
ARC_AT = 0.3  # the share of the span at which the Bezier control point that arches the path stands
MOST_EXTENSION = 0.2  # radians below zero to which a hinge may open
# Weights in the directions in which a hand backs off.
RETREAT_BACK, RETREAT_UP = 0.7, 0.3  # the usual one: against both the fingers and the palm, and upwards
SLANT_FORWARD = 0.6  # along the fingers, against 1 away from the palm
SLANT_PALMWARD = 0.7  # the way that the palm faces, against 1 back along the fingers
ENTRY_WEIGHT = 2.2  # the side from which a step has the hand come, against 1 on each of those
LEAST_ENTRY = 0.16  # metres that it then backs off
FAR_ENTRY = 0.16  # and more, if that is the far side
RANK_COST, WORST_RANK = 0.4, 4  # millimetres for each place down the list of those, and the place where that stops
ROUGH_PASSES = ((4, 1.2), (3, 0.7))  # each as (solver steps, nodes over which the result is smoothed)
FINE_WITHIN = 0.003  # metres of clearance under which a node is settled on the true skin
FINE_GIVE = 0.0008  # metres that the skin may then sink in
THREAD_BLUR = 1.0  # steps over which the corrections of a hand that is drawn out are smoothed
_NODES = np.r_[np.linspace(0, 0.42, 7), np.linspace(0.47, 1, 17)]
_INNER, _CLOSING = np.arange(1, 22), np.arange(7, 21)
_TRAVEL = np.linspace(0.09, 0.45, 10)  # shares of a reach, in which the hand covers most of the way
_TRAVEL_ROOM = (0.014 * ease(_TRAVEL, 0.0, 0.2) * (1 - 0.6 * ease(_TRAVEL, 0.3, 0.5)))[:, None]  # metres
_MARGIN = (CLEARANCE * ease(1 - _NODES, 0.03, 0.42) - 0.0009)[:, None]


def wrist_progress(time: Array, metres: float, peak_at: float, careful: bool) -> Array:
    """Return the share of its way that a reaching wrist has come. Unless it is `careful`, it ends in motion."""
    if careful:
        return arrive(time / CAREFUL_ARRIVAL, peak_at=peak_at)
    return arrive(time, peak_at=peak_at, final_speed=TIMING.final_speed(metres))


def _bezier_weights(share: Array) -> Array:
    """Return the (T, 4) weights of a cubic Bezier curve's control points."""
    return np.stack([(1 - share) ** 3, 3 * share * (1 - share) ** 2, 3 * share**2 * (1 - share), share**3], axis=1)


def arched_path(
    far: Posture, grasp: Posture, retreat: Array, arc: Array, opened: Array, peak_at: float, careful: bool
) -> HandPath:
    """Return a reach that bows by (3,) `arc`, has the fingers `opened` on the way, and comes in from (3,) `retreat`."""
    start, end = far.position[0], grasp.position[0]
    controls = np.array([start, start + ARC_AT * (end - start) + arc, end + retreat, end])
    lengths, metres = evenly(_bezier_weights(CURVE_POINTS) @ controls), float(length(end - start))

    def path(time: Array) -> Posture:
        position = _bezier_weights(np.interp(wrist_progress(time, metres, peak_at, careful), *lengths)) @ controls
        closed = arrive((time - WIDEST_AT) / (1 - WIDEST_AT), peak_at=0.5, final_speed=CLOSING_SPEED)
        angles = far.angles + (opened - far.angles) * ease(time, OPENS_FROM, WIDEST_AT)[:, None]
        angles += (grasp.angles - opened) * closed[:, None]
        return Posture(turned(far.rotation[0], grasp.rotation[0], ease(time, 0, TURNED_AT)), position, angles)

    return path


def arc_of(style: Style, side: Side, way: Array, up: Array) -> Array:
    """Return the (3,) metres that a manner adds to the arc of a reach along (3,) `way`."""
    outward = unit(np.cross(way, up)) * (1 if side == "right" else -1)
    return style.boldness * float(length(way)) * (style.force.rise * up + style.force.swing * outward)


def _retreats(body: HandBody, grasp: Grasp, up: Array) -> Array:
    """Return (N, 3) directions in which the hand might back off, the most natural first."""
    mirror = [body.model.handedness, 1, 1]
    finger, palm, thumb = (grasp.posture.rotation[0] @ (axis * mirror) for axis in (FINGERWARD, PALMWARD, THUMBWARD))
    usual = -RETREAT_BACK * finger - RETREAT_BACK * palm
    others = [
        -palm,
        -finger,
        up,
        finger * SLANT_FORWARD - palm,
        palm * SLANT_PALMWARD - finger,
        usual + thumb,
        usual - thumb,
        -thumb,
        thumb,
    ]
    ways = unit(np.array([usual + RETREAT_UP * up, *others]))
    return ways if grasp.entry is None else unit(ways + ENTRY_WEIGHT * grasp.entry)


def _clearance(prop: PropShape, body: HandBody, surroundings: Surroundings, postures: Posture) -> Array:
    centres = body.bulk.centres(linkage_of(body.model).transforms(postures))
    return np.minimum(prop.field(centres)[0], surroundings.distance(centres)) - body.bulk.radii


def blockage(
    prop: PropShape, body: HandBody, surroundings: Surroundings, paths: list[HandPath], nodes: Array = _INNER
) -> Array:
    """Return how far each of some ways in cuts into the room that it should leave, in millimetres."""
    clearance = _clearance(prop, body, surroundings, Posture.join([path(_NODES[nodes]) for path in paths]))
    short = np.minimum(clearance.reshape(len(paths), len(nodes), -1) - _MARGIN[nodes], 0)
    return 1e3 * np.sqrt((short**2).sum(axis=(1, 2)))


def repaired(
    prop: PropShape, body: HandBody, surroundings: Surroundings, path: HandPath, frames: int = REACH_FRAMES
) -> HandPath | None:
    """Return a way in to a grasp, of about so many frames, bent until it is clear of everything.

    None if it cannot be.
    """
    postures = base = path(_NODES)
    no_pads = np.zeros((len(_NODES), len(PADS)))
    for steps, width in ROUGH_PASSES:
        problem = ContactProblem(body, body.bulk, prop.field, surroundings, postures, no_pads, ROUGH_STIFFNESS, _MARGIN)
        postures = smoothed(solve_contacts(problem, postures, steps).posture, base, width)
    return _finished(prop, body, surroundings, path, postures, frames)


def _finished(
    prop: PropShape, body: HandBody, surroundings: Surroundings, path: HandPath, postures: Posture, frames: int
) -> HandPath | None:
    """Return a path through roughly solved nodes once they are settled on the true skin, or None if it is not sound."""
    no_pads = np.zeros((len(_NODES), len(PADS)))
    near = _clearance(prop, body, surroundings, postures).min(axis=1) < FINE_WITHIN
    near[-1] = True
    fine = polish_problem(prop, body, surroundings, postures[near], no_pads[near])
    fit = solve_contacts(replace(fine, margin=-FINE_GIVE, stiffness=FINE_STIFFNESS), postures[near], 2)
    if fit.depth.max() >= DEEPEST:
        return None
    postures.rotation[near], postures.position[near] = fit.posture.rotation, fit.posture.position
    postures.angles[near] = fit.posture.angles
    path = through(path, _NODES, postures)
    return path if is_sound(prop, body, surroundings, path, frames) else None


def _threaded(prop: PropShape, body: HandBody, surroundings: Surroundings, paths: list[HandPath]) -> HandPath | None:
    """Return one of some ways in, found by drawing the hand out of its grasp a step at a time, or None.

    Each step starts from the one before, so a finger in a loop slides out of it, and cannot jump across its bar.
    """
    times = np.linspace(1, THREADED_FROM, THREADED_STEPS)
    bases, no_pads = Posture.join([path(times) for path in paths]), np.zeros((len(paths), len(PADS)))
    changes, trouble = np.zeros((len(times), len(paths), FREEDOMS)), np.zeros(len(paths))
    for step in range(1, len(times)):
        base, margin = bases[step :: len(times)], np.interp(times[step], _NODES, _MARGIN[:, 0]) / 2
        wanted = offset(base, MEMORY * changes[step - 1])
        problem = ContactProblem(body, body.bulk, prop.field, surroundings, wanted, no_pads, ROUGH_STIFFNESS, margin)
        fit = solve_contacts(problem, offset(base, changes[step - 1]), 2)
        changes[step] = difference(fit.posture, base)
        trouble += (fit.depth / THREAD_DEPTH) ** 2 + ((changes[step] - changes[step - 1])[:, 6:] ** 2).sum(
            axis=1
        ) / THREAD_JUMP
    for number in np.argsort(trouble)[:2]:
        smooth = (
            gaussian_filter1d(changes[::-1, number], THREAD_BLUR, axis=0, mode="nearest") * (times[::-1] < 1)[:, None]
        )
        change = np.stack([np.interp(_NODES, times[::-1], column) for column in smooth.T], axis=1)
        postures = offset(paths[number](_NODES), change * ease(_NODES, 0, THREADED_FROM)[:, None])
        if path := _finished(prop, body, surroundings, paths[number], postures, REACH_FRAMES):
            return path
    return None


def _cheapest(priors: Array, blocked: Callable[[Array], Array], count: int) -> tuple[Array, Array]:
    """Return the numbers and costs of the `count` best options, trying only those whose prior lets them be the best."""
    costs, order = np.full(len(priors), np.inf), np.argsort(priors, kind="stable")
    for batch in np.split(order, [FIRST_TRIED, 3 * FIRST_TRIED]):
        if len(batch) and priors[batch[0]] + GOOD_ENOUGH < costs.min():
            costs[batch] = priors[batch] + blocked(batch)
    best = np.argsort(costs, kind="stable")[: min(count, np.isfinite(costs).sum())]
    return best, costs[best]


def _travel_blockage(prop: PropShape, body: HandBody, surroundings: Surroundings, paths: list[HandPath]) -> Array:
    """Return how far each path's hand and wrist come too near to things before it closes in, in millimetres."""
    postures, some = Posture.join([path(_TRAVEL) for path in paths]), slice(None, None, 3)
    transforms = linkage_of(body.model).transforms(postures)
    centres = np.concatenate(
        [blend(transforms, body.bulk.basis[:, some]), transform(transforms[:, 0], forearm(body.model)[:2])], axis=1
    )
    radii = np.r_[body.bulk.radii[some], WRIST_RADII]
    things = replace(surroundings, table_height=None).distance(centres) - surroundings.padding
    gaps = np.minimum(np.minimum(prop.field(centres)[0], surroundings.height(centres)), things) - radii
    short = np.minimum(gaps.reshape(len(paths), len(_TRAVEL), -1) - _TRAVEL_ROOM, 0)
    return 1e3 * np.sqrt((short**2).sum(axis=(1, 2)))


def reach_path(
    prop: PropShape,
    body: HandBody,
    surroundings: Surroundings,
    grasp: Grasp,
    far: Posture,
    rng: np.random.Generator,
    style: Style = PLAIN,
) -> HandPath | None:
    """Return a path from `far` to the grasp's first touch, in the prop's space, or None if there is no way in."""
    grasp = replace(grasp, posture=first_touch(prop, body, surroundings, grasp, far))
    up, way = surroundings.up, (grasp.posture.position - far.position)[0]
    aside, peak_at = unit(np.cross(way, up)), PEAK_AT + deviation(rng, TIMING.peak_spread)
    arc = float(length(way)) * ((ARC + deviation(rng, ARC_NOISE)) * up + deviation(rng, ARC_NOISE) * aside)
    arc += arc_of(style, body.model.side, way, up)

    def opened(change: Array) -> Array:
        change = change * np.exp(style.boldness * style.force.opening)
        return np.clip(grasp.posture.angles + grasp.grip.opening * change, np.maximum(LOWER, -MOST_EXTENSION), UPPER)

    ways = list(product(_retreats(body, grasp, up), (opened(change) for change, _ in _OPENINGS)))
    priors = np.array(
        [
            cost + RANK_COST * min(rank, WORST_RANK)
            for rank in range(len(ways) // len(_OPENINGS))
            for _, cost in _OPENINGS
        ]
    )

    def path(number: int, detour: Array, careful: bool = True) -> HandPath:
        (direction, angles), (out, over, around, beside, _) = ways[number], detour
        out = out if grasp.entry is None else max(out, LEAST_ENTRY + FAR_ENTRY * max(float(grasp.entry @ unit(way)), 0))
        bow = arc + over * up + around * direction + beside * aside
        return arched_path(far, grasp.posture, out * direction, bow, angles, peak_at, careful)

    def near_blockage(numbers: Array) -> Array:
        return blockage(prop, body, surroundings, [path(n, DETOURS[0]) for n in numbers], _CLOSING)

    near, costs = _cheapest(priors, near_blockage, THREADED_WAYS)
    close_in, hooked = near[:WAYS_IN], costs[0] > HOOKED
    # The best ways in are then tried with wider detours, for whatever stands between the hand and the grasp.
    choices = list(product(close_in, DETOURS, (False, True)))

    def whole_blockage(numbers: Array) -> Array:
        paths = [path(*choices[n]) for n in numbers]
        return blockage(prop, body, surroundings, paths, _CLOSING) + _travel_blockage(prop, body, surroundings, paths)

    prices = np.array([priors[n] + detour[-1] + CARE_COST * careful for n, detour, careful in choices])
    best, _ = _cheapest(prices, whole_blockage, 2)
    # If neither can be repaired, the hand takes the best way with care. That is the odd one of each pair.
    tried = dict.fromkeys([*best, best[0] | 1])
    plain = (repaired(prop, body, surroundings, path(*choices[n])) for n in tried if not hooked)
    return next(filter(None, plain), None) or _threaded(
        prop, body, surroundings, [path(n, choices[best[0]][1]) for n in near]
    )


def rerouted(way_in: HandPath, far: Posture) -> HandPath:
    """Return a way in that comes from `far`, and closes in as before."""
    change = difference(far, way_in(np.zeros(1)))
    return lambda time: offset(way_in(time), (1 - ease(time, 0, BENT_UNTIL))[:, None] * change)


def retraced(
    prop: PropShape, body: HandBody, surroundings: Surroundings, way_in: HandPath, far: Posture
) -> HandPath | None:
    """Return a known way in from `far`, or None if that is a long way from its start or something is now in its way."""
    change, path = difference(far, way_in(np.zeros(1))), rerouted(way_in, far)
    if length(change[0, :3]) > FURTHEST_BEND or length(change[0, 3:6]) > SHARPEST_BEND:
        return None
    clear = _travel_blockage(prop, body, surroundings, [path])[0] < BRUSHING
    return path if clear and is_sound(prop, body, surroundings, path, REACH_FRAMES) else None
