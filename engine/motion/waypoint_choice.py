"""Choosing the pose in which the prop visits a waypoint."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, islice, product

import numpy as np

from ..arrays import UP, Array, length, rigid, transform
from ..errors import DeadEnd
from ..grasp.objective import IMPOSSIBLE
from ..hand.skeleton import Side
from ..plan.primitives import Stroke, Waypoint
from .aiming import aimed, facing_partner
from .builder import MotionBuilder
from .places import target_mouth
from .strokes import LARGEST_STROKE, profile
from .transport import ROOM, Load
from .turns import turns_to
from .waypoints import FACE_LANDMARKS, WaypointPoses, performer_vector, waypoint_options

WANDER = 0.014  # how far a waypoint's place differs between takes
TURN_COST, RANKING_NOISE = 0.3, 0.06  # by unit of the wrist's worst discomfort on the way; on the costs of poses
AT_EASE = 0.7  # the cost for each hand under which a pose is not adjusted
CLOUD_SIZES, CLOUD_POINTS = (1.0, 0.45, 0.2), 7  # in shares of a pose's freedom; and for each way that it is free
OPEN_LEEWAY = 60  # degrees, from which a waypoint has no say in the choice of a grasp
STROKE_POSES = 17  # at which a stroke is tried
MOST_STRAIN = 0.98  # the share of its range that an arm may use at a waypoint
TRIED_POSES = 4  # at each shift

# Shifts of a waypoint that is in an obstacle, as (outwards, forwards, up), and what a metre along each costs.
NUDGES = np.array(
    list(
        product(
            (0, 0.06, -0.06, 0.13, -0.13, 0.22, -0.22),
            (0, -0.08, 0.08, -0.17, -0.24, -0.3),
            (0, 0.03, 0.07, 0.13, 0.2, -0.06, -0.11, -0.15),
        )
    )
)
NUDGE_COSTS, NUDGE_NOISE = np.array([1.2, 1.1, 1.0]), 0.04  # the second in metres, for each failed attempt
LOWERING_COST = 3.0  # more for each metre that a prop is raised less, where nothing is above it
SCREENED, VERIFIED = 40, 5  # shifts that are tried roughly at a time, and poses that are tried exactly in all
OVER_A_TARGET = ((0.0, 0.025), (0.06, 0.1))  # heights that are tried from every side, and then higher ones
CORE = 0.9  # the share of a prop that must have a straight way, which leaves out what it only brushes
FACE_PUSHES, FACE_GIVE, FURTHEST_PUSH = 10, 0.001, 0.06  # steps out of a face, the depth that is left, and their sum
ROOM_AT_TARGET, CLEAR_OF_THE_RIM = 0.003, 0.025  # metres round a prop at a vessel, and under it on its way there
DIP_SECONDS = 0.45
WORK_SECONDS, MOMENTS = 2.5, 4  # about how long a prop stays at a waypoint, and how often that is looked at
MOST_WANDER = 1.6  # in WANDERs, along each axis
RESTING_GIVE = 0.001  # metres that a hand may sink into the table while the prop rests on it
TABLE_ROOM = 0.01  # metres under a hand while the prop is in the air
RESTING_RISE_SCALE, RISE_SCALE = 0.005, 0.05  # metres of raising that cost 1: for a prop that should rest, and others
FACE_DEPTH_WEIGHT = 10  # on the depth that is left in a face, against 1 on the length of the push
PUSH_PER_COST, SLIGHT_PUSH = 0.008, 0.004  # metres of push that a cost of 1 is as bad as, and that nobody sees


def options_for(
    builder: MotionBuilder, waypoint: Waypoint, side: Side, pair: bool = False, target: str | None = None
) -> WaypointPoses:
    """Return the poses of a waypoint in its best form. Two hands work on the body's middle line."""
    options = next(_forms(builder, waypoint, side, pair, target))
    if waypoint.shift and builder.setbacks:  # a first attempt keeps the grasp that the usual place would get
        options = options.shifted(np.array(waypoint.shift))
    return replace(options, is_open=options.leeway >= OPEN_LEEWAY and not pair)


def _forms(
    builder: MotionBuilder, waypoint: Waypoint, side: Side, pair: bool, target: str | None
) -> Iterator[WaypointPoses]:
    workspace = builder.workspace
    if pair:
        waypoint = replace(waypoint, offset=(0.0, *waypoint.offset[1:]))
    if target and waypoint.at_target:
        for form, spot in aimed(workspace, waypoint, side, target, builder.rest):
            yield waypoint_options(workspace, form, side, builder.pose, builder.rest, spot)
    else:
        yield waypoint_options(
            workspace, facing_partner(workspace, waypoint, side), side, builder.pose, builder.rest, None
        )


def varied(waypoint: Waypoint, rng: np.random.Generator) -> Waypoint:
    """Return a waypoint a little off its place, unless that is a mouth, an eye or an ear, or where the prop already
    rests.
    """
    exact = waypoint.landmark not in ("table", "front", "chest") and (waypoint.point != "centre" or waypoint.rests)
    wander = rng.normal(0, WANDER, 3).clip(-MOST_WANDER * WANDER, MOST_WANDER * WANDER) * [1, 1, not waypoint.rests]
    return waypoint if exact else replace(waypoint, offset=tuple(waypoint.offset + wander))


def _nudges(builder: MotionBuilder, waypoint: Waypoint) -> Array:
    """Return the (N, 3) shifts to try, the shortest first. Work on the table stays on it."""
    nudges = NUDGES[NUDGES[:, 2] == 0] if waypoint.rests or waypoint.is_exact else NUDGES
    costs, middle = length(nudges * NUDGE_COSTS), transform(builder.pose, builder.workspace.prop.centroid[None])
    if waypoint.landmark == "home" and builder.workspace.barriers(builder.present).blocks(middle, middle + UP)[0] < 0:
        costs += LOWERING_COST * np.maximum(-nudges[:, 2], 0)
    if builder.setbacks:
        costs += builder.rng.exponential(NUDGE_NOISE * builder.setbacks, len(costs)) * (costs > 0)
    return nudges[np.argsort(costs, kind="stable")]


def _is_cut_off(builder: MotionBuilder, pose: Array) -> bool:
    """Return whether an obstacle lies on the straight way from where the prop is to a pose."""
    points, middle = builder.workspace.prop.outline[::4], builder.workspace.prop.centroid
    starts, ends = (transform(each, middle + CORE * (points - middle)) for each in (builder.pose, pose))
    return bool((builder.workspace.barriers(builder.present).blocks(starts, ends) >= 0).any())


def _costed(builder: MotionBuilder, options: WaypointPoses, load: Load) -> tuple[WaypointPoses, Array]:
    """Return the poses with the hands raised out of the table, and their (K,) costs for the present grasps."""
    workspace, rests, (spheres, radii) = builder.workspace, options.waypoint.rests, load.riders
    costs = TURN_COST * turns_to(workspace, builder.grasps, builder.pose, options.poses)[1]
    for side, grasp in builder.grasps.items():
        costs += options.effort(builder.bodies[side], grasp.posture)[0]
        costs += workspace.arm_blockage(side, grasp.posture.moved(options.poses), load.time)
    if workspace.table_height is not None and not options.waypoint.is_exact:
        lowest = (transform(options.extremes(), spheres)[..., 2] - radii).min(axis=(1, 2))
        rise = np.maximum(workspace.table_height + (-RESTING_GIVE if rests else TABLE_ROOM) - lowest, 0)
        options = replace(options, poses=rigid(np.eye(3), rise[:, None] * UP) @ options.poses)
        costs += rise / (RESTING_RISE_SCALE if rests else RISE_SCALE)
    return options, costs


def _eased(builder: MotionBuilder, chosen: WaypointPoses, load: Load) -> tuple[WaypointPoses, Array]:
    """Return the easiest pose within a lone one's freedom and its (1,) cost, from ever smaller clouds of changes."""
    best, free = np.zeros(6), chosen.freedom() > 0
    free[3] &= len(builder.grasps) == 1  # two hands stay on the body's middle line
    for size in CLOUD_SIZES if free.sum() > 1 else CLOUD_SIZES[:1]:
        shares = best + size * free * builder.rng.uniform(-1, 1, (CLOUD_POINTS * free.sum(), 6))
        shares = np.r_[best[None], shares].reshape(-1, 2, 3)
        shares = (shares / np.maximum(length(shares), 1)[..., None]).reshape(-1, 6)
        options, costs = _costed(builder, chosen.adjusted(shares), load)
        best = shares[costs.argmin()]
    return options[costs.argmin(keepdims=True)], costs.min(keepdims=True)


def _ranked(builder: MotionBuilder, options: WaypointPoses, load: Load) -> tuple[WaypointPoses, Array]:
    """Return the poses and their costs, the easiest for the present grasps first.

    If that one is not easy already, the easiest within its freedom goes before it.
    """
    raised, costs = _costed(builder, options, load)
    order = np.argsort(costs + builder.rng.normal(0, RANKING_NOISE, len(costs)))
    raised, costs, first = raised[order], costs[order], options[order[:1]]
    if costs[0] < AT_EASE * len(builder.grasps) or not first.freedom().any():
        return raised, costs
    eased, cost = _eased(builder, first, load)
    return eased + raised, np.r_[cost, costs]


def _swept(chosen: WaypointPoses) -> Array:
    """Return a lone pose, and the (T, 4, 4) ones that one of each of its strokes passes through."""
    poses = [chosen.poses]
    for stroke in (gesture for gesture in chosen.waypoint.gestures if isinstance(gesture, Stroke)):
        # The middle one of three strokes has its full size.
        first, second = profile(stroke.profile, (1 + np.linspace(0, 1, STROKE_POSES)) / 3, np.full(3, LARGEST_STROKE))
        kept = np.unique(np.c_[first, second].round(1), axis=0, return_index=True)[1]
        poses.append(chosen.stroke(stroke, first[np.sort(kept)], second[np.sort(kept)])[0] @ chosen.poses[0])
    return np.concatenate(poses)


def _screened(builder: MotionBuilder, load: Load, options: WaypointPoses, shifts: Array) -> Iterator[tuple[Array, int]]:
    """Yield each shift and pose number that the arms can take and that seems clear, to judge by a few points."""
    workspace, (spheres, radii), options = load.workspace, load.riders, options[:TRIED_POSES]
    points = np.r_[
        workspace.prop.outline[:: len(workspace.prop.outline) // 16 + 1], workspace.prop.points[::900], spheres[::5]
    ]
    sizes = np.r_[np.full(len(points) - len(radii[::5]), ROOM), radii[::5] + workspace.performer.hand_padding]
    extremes = options.extremes()
    places = transform(extremes, points)
    around = replace(workspace.around(np.eye(4), load.time), table_height=None)
    for first in range(0, len(shifts), SCREENED):
        moved = places + shifts[first : first + SCREENED, None, None, None]
        clear = (around.distance(moved) > sizes).all(axis=(2, 3))
        if workspace.table_height is not None:
            clear &= moved[..., 2].min(axis=(2, 3)) > workspace.table_height - FACE_GIVE
        rows, numbers = np.nonzero(clear)
        easy = builder.arm_strain(rigid(np.eye(3), shifts[first + rows])[:, None] @ extremes[numbers]) < MOST_STRAIN
        yield from ((shifts[first + row], int(number)) for row, number in np.c_[rows, numbers][easy.all(axis=1)])


def _is_clear(load: Load, chosen: WaypointPoses, room: float) -> bool:
    """Return whether nothing is in the way of a lone pose and its strokes, for as long as the prop stays."""
    swept, settles = _swept(chosen), load.workspace.settles
    moments = np.unique(np.minimum(load.time + WORK_SECONDS * np.linspace(0, 1, MOMENTS), max(settles, load.time)))
    give = FACE_GIVE * chosen.waypoint.rests
    return all(replace(load, time=time).intrusion(swept, room=room, in_a_row=True).max() <= give for time in moments)


def _shifted(options: WaypointPoses, number: int, shift: Array) -> WaypointPoses:
    return options[number : number + 1].shifted(shift)


def _clear(builder: MotionBuilder, load: Load, options: WaypointPoses, nudges: Array) -> Iterator[WaypointPoses]:
    """Yield the easiest pose if it is clear, and then others at the shortest of some nudges."""
    if builder.arm_strain(options[:1].extremes()).max() < MOST_STRAIN and _is_clear(load, options[:1], ROOM):
        yield options[:1]
    shifts = performer_vector(load.workspace, options.side, nudges)
    # One pose at each shift, so that the few exact tests are not all spent on one place.
    spread = (next(same) for _, same in groupby(_screened(builder, load, options, shifts), lambda each: tuple(each[0])))
    for shift, number in islice(spread, VERIFIED):
        if _is_clear(load, chosen := _shifted(options, number, shift), ROOM):
            yield chosen


def _clear_at_target(load: Load, options: WaypointPoses, rises: Iterable[float]) -> WaypointPoses | None:
    poses = (
        _shifted(options, number, rise * UP)
        for rise in rises
        for number in range(min(len(options.poses), TRIED_POSES // 2))
    )
    return next((chosen for chosen in poses if _is_clear(load, chosen, ROOM_AT_TARGET)), None)


def _out_of_the_face(builder: MotionBuilder, load: Load, options: WaypointPoses, costs: Array) -> WaypointPoses:
    """Return the first few poses, each pushed out of the performer's head, the easiest and least pushed first."""
    workspace, (spheres, radii), options = load.workspace, load.riders, options[: 2 * TRIED_POSES]
    points = np.r_[workspace.prop.outline, workspace.prop.points[::15], spheres]
    sizes = np.r_[np.zeros(len(points) - len(radii)), radii]
    poses, misses = options.poses.copy(), np.full(len(options.poses), np.inf)
    for number in range(len(poses)):
        shift, swept = np.zeros(3), transform(_swept(options[number : number + 1])[::2], points)
        for _ in range(FACE_PUSHES):
            gaps, away, _ = workspace.bodies.closest(swept + shift, float(sizes.max()) + 1e-6)
            depths = np.maximum(sizes - gaps - FACE_GIVE, 0)
            if depths.max() < FACE_GIVE / 2 or length(shift) > FURTHEST_PUSH:
                break
            way = np.einsum("tn,tni->i", depths**2, away)
            shift += depths.max() * way / max(float(length(way)), 1e-12) * (length(way) / (depths**2).sum()) ** 0.5
        poses[number, :3, 3] += shift
        strain = builder.arm_strain(replace(options, poses=poses)[number : number + 1].extremes()).max()
        misses[number] = (
            length(shift)
            + FACE_DEPTH_WEIGHT * depths.max()
            + PUSH_PER_COST * costs[number]
            + max(strain - MOST_STRAIN, 0)
        )
        if misses.min() < PUSH_PER_COST * costs[min(number + 1, len(costs) - 1)] + SLIGHT_PUSH:
            break
    return replace(options, poses=poses)[np.argsort(misses, kind="stable")]


def _first_possible(builder: MotionBuilder, load: Load, options: WaypointPoses) -> WaypointPoses:
    """Return the first pose that is clear and that the arms can take, at a place that a step has fixed."""
    name, strains = builder.workspace.handled.name, builder.arm_strain(options.extremes()).max(axis=1)
    if strains.min() > MOST_STRAIN:
        raise DeadEnd(f"the arm cannot take '{name}' to the place that is asked")
    for number in np.flatnonzero(strains <= MOST_STRAIN)[:TRIED_POSES]:
        if _is_clear(load, chosen := options[number : number + 1], ROOM_AT_TARGET):
            return chosen
    raise DeadEnd(f"there is no room for '{name}' at the place that is asked")


def _with_shift(builder: MotionBuilder, usual: WaypointPoses, shift: Array) -> WaypointPoses:
    """Return the pose that is a (3,) shift from the usual one. It may be turned to ease the arm there."""
    load, waypoint = builder.load(), replace(usual.waypoint, is_exact=True, play=0.0)
    moved = replace(usual, waypoint=waypoint).shifted(shift)
    return _first_possible(builder, load, _ranked(builder, moved, load)[0])


def best_pose(builder: MotionBuilder, options: WaypointPoses) -> WaypointPoses:
    """Return the one pose that suits the grasps that the hands have, moved clear of the table, the obstacles and the
    face.

    After a failed attempt, a waypoint that is not at the face also stays on this side of the obstacles.
    """
    load, waypoint = builder.load(), options.waypoint
    (options, costs), beyond = _ranked(builder, options, load), None
    if waypoint.is_exact and not waypoint.play:
        return _first_possible(builder, load, options)
    if waypoint.landmark in FACE_LANDMARKS and waypoint.spot is None:
        return _out_of_the_face(builder, load, options, costs)[:1]
    stays = waypoint.rests and (waypoint.landmark == "home" or not builder.workspace.is_cluttered)
    for chosen in _clear(builder, load, options, _nudges(builder, waypoint)) if not stays else ():
        if waypoint.rests or not (builder.setbacks and _is_cut_off(builder, chosen.poses[0])):
            return chosen
        beyond = beyond or chosen
    return beyond or options[:1]


def _best_at_target(builder: MotionBuilder, forms: Iterator[WaypointPoses]) -> WaypointPoses:
    """Return the first form with a pose that is clear and that the arm can take.

    Over a target it may also go higher.
    """
    load, ranked, possible = builder.load(), [], []
    for form in forms:
        options, costs = _ranked(builder, form, load)
        if form.waypoint.rests:
            return options[:1]
        ranked.append(options)
        inside = form.waypoint.at_target == "in"
        if costs.min() < IMPOSSIBLE:
            possible.append(options[costs < IMPOSSIBLE])
            if chosen := _clear_at_target(load, possible[-1], [0.0] if inside else OVER_A_TARGET[0]):
                return chosen
    higher = (_clear_at_target(load, options, OVER_A_TARGET[1]) for options in possible * (not inside))
    return next(filter(None, higher), (possible or ranked)[-1 if inside else 0][:1])


def _above_the_rim(builder: MotionBuilder, pose: Array, target: str) -> Array:
    """Return a pose, raised until the whole prop is over the target's rim."""
    lowest = transform(pose, builder.workspace.prop.outline)[:, 2].min()
    rise = target_mouth(builder.workspace, target).centre[2] + CLEAR_OF_THE_RIM - lowest
    return rigid(np.eye(3), max(rise, 0) * UP) @ pose


def come_out(builder: MotionBuilder, target: str) -> None:
    """Draw a tool straight up out of a vessel."""
    builder.glide(_above_the_rim(builder, builder.pose, target), DIP_SECONDS)


def go_to(builder: MotionBuilder, waypoint: Waypoint, target: str | None = None) -> WaypointPoses:
    """Carry the prop to a waypoint, and return the one pose that it is then in."""
    forms = _forms(builder, varied(waypoint, builder.rng), builder.lead, len(builder.grasps) == 2, target)
    if waypoint.landmark == "here":
        return next(forms)
    is_aimed = target and waypoint.at_target not in (None, "towards")
    chosen = _best_at_target(builder, forms) if is_aimed else best_pose(builder, next(forms))
    if waypoint.shift:
        chosen = _with_shift(builder, chosen, np.array(waypoint.shift))
    if waypoint.rests and waypoint.landmark == "home" and builder.resting:
        builder.shove(chosen.poses[0], waypoint.seconds)
    elif target and waypoint.at_target == "in":
        builder.carry(_above_the_rim(builder, chosen.poses[0], target), waypoint.seconds)
        builder.glide(chosen.poses[0], DIP_SECONDS)
    else:
        builder.carry(chosen.poses[0], waypoint.seconds, lands=waypoint.rests)
    return chosen
