"""Swings, stabs and sweeps: the prop runs through a row of stances, and stops where it meets its target."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation, RotationSpline

from ...arrays import UP, Array, length, rigid, transform, unit
from ...errors import HandfulError
from ...language.plan import Step
from ...maths.easing import bump, ease
from ...plan.wielding import Stance, Wielding, wielding_of
from ...scene.surface import Surface
from ..builder import MotionBuilder
from ..transport import JUDGED_POSES
from ..waypoint_choice import MOST_STRAIN
from .stances import TOUCHING, Poser
from .targets import target_middle, way_of

Course = Callable[[Array], Array]  # from (T,) shares of the way to (T, 4, 4) poses

WIND_UP_SECONDS, RECOVERY_SECONDS = 0.75, 0.8  # of the carries before and after the blows
SWING_SECONDS, STAB_SECONDS = 0.5, 0.33  # of the blow itself, if nothing stops it
HEAVY_SLOWING = 0.25  # more of that time for each metre of the prop's length
BACK_SECONDS, HELD_SECONDS = 0.65, 0.12  # from one blow to the next; and before that, at its end
PACE_POWER = 0.5  # of the step's pace, since a blow varies less than a reach
FULL_BLOODED, EVERYDAY, COMFORT_STEPS = 0.25, 0.7, 3  # as `Poser.comfort`, for a swing and a sweep; and tries up to 1
TURN_LEVER = 0.5  # metres that a radian counts for, in spacing the stances of a course
IMPACT_SAMPLES, IMPACT_GAP = 120, 0.004  # shares of a course that are tested, and the metres left to a target
IMPACT_SLOWING = 0.8  # the share by which a blow has slowed from its fastest when it lands
GUARD_LEEWAY, GUARD_PLAY = (
    30.0,
    (0.08, 0.04, 0.08),
)  # degrees and metres, for a point that cannot be drawn straight back
THRUST_LEEWAY = 25.0  # degrees by which a stab at nothing may rise or turn, to ease the wrists
LUNGE = 0.18  # adult metres further than usual, that a stab may go to get to its target
SWEEP_LIFT, SWEEP_SHARE = 0.05, 0.45  # metres that a broom rises on its way back; the share of a stroke that it is down
SWEEP_SIZES = (0.8, 1.0)  # the range of a random share of the way that each stroke goes


def course_through(poses: list[Array], point: Array) -> Course:
    """Return a smooth course through some (4, 4) poses, along which the prop's (3,) point moves on a spline."""
    rotations, places = Rotation.from_matrix(np.array(poses)[:, :3, :3]), transform(np.array(poses), point[None])[:, 0]
    steps = length(np.diff(places, axis=0)) + TURN_LEVER * (rotations[1:] * rotations[:-1].inv()).magnitude() + 1e-6
    shares = np.r_[0, np.cumsum(steps)] / steps.sum()
    turning, moving = RotationSpline(shares, rotations), CubicSpline(shares, places)

    def course(share: Array) -> Array:
        rotation = turning(share.clip(0, shares[-1])).as_matrix()
        return rigid(rotation, moving(share) - rotation @ point)

    return course


def _course(poser: Poser, stances: tuple[Stance, ...], comfort: float) -> Course:
    """Return the course through some stances. If the arms or the room forbid it, comfort counts for more."""
    tried = []
    for share in np.linspace(comfort, 1, COMFORT_STEPS):
        poses: list[Array] = []
        for stance in stances:
            poses.append(replace(poser, comfort=share).pose(stance, poses[-1] if poses else None))
        course = course_through(poses, poser.grip)
        between = course(np.linspace(0, 1, JUDGED_POSES))
        is_crowded = poser.crowding(between, stances[0].grounded).max() > TOUCHING
        tried.append((max(poser.builder.arm_strain(between).max() - MOST_STRAIN, 0) + is_crowded, course))
        if not tried[-1][0]:
            break
    return min(tried, key=lambda each: each[0])[1]


def _impact(builder: MotionBuilder, course: Course, target: str | None) -> float | None:
    """Return the share of a course at which the prop is about to enter its target, or None if it never does."""
    if not target:
        return None
    prop, mesh = builder.workspace.prop, builder.workspace.targets[target]
    surface, points, share = Surface(mesh.vertices, mesh.faces), np.r_[prop.outline, prop.points[::40]], 0.0
    speed = (
        IMPACT_SAMPLES
        * length(np.diff(transform(course(np.linspace(0, 1, IMPACT_SAMPLES)), prop.outline), axis=0)).max()
    )
    for _ in range(IMPACT_SAMPLES):  # each step is as long as cannot cross the gap
        gap = surface.closest(transform(course(np.array([share]))[0], points))[0].min()
        if gap < 1.5 * IMPACT_GAP:
            return share
        if (share := share + (gap - IMPACT_GAP) / speed) > 1:
            return None
    return share


def _run(
    builder: MotionBuilder, course: Course, shares: Callable[[Array], Array], seconds: float, early: float = 0.0
) -> None:
    """Move the prop along a course, at the shares that a function of the time gives."""
    back = np.linalg.inv(builder.pose)
    builder.move_prop(lambda time, poses: course(shares(time)) @ back @ poses, seconds, early=early)


def _landing(time: Array) -> Array:
    """Return the progress of a blow that gathers speed, and has little time to lose it."""
    return ease(time ** (1 / IMPACT_SLOWING**2))


def _drawing_back(end: float, share: float, time: Array) -> Array:
    return end * (1 - share * ease(time))


def _strike(builder: MotionBuilder, course: Course, seconds: float, count: int, stop: float | None) -> None:
    """Wind up, and add so many blows along a course, each as far as `stop` if it meets something there."""
    Poser.of(builder).carry(course(np.zeros(1))[0], WIND_UP_SECONDS)
    seconds *= (1 + HEAVY_SLOWING * builder.workspace.prop.extents.max()) / builder.pace**PACE_POWER
    end = 1.0 if stop is None else stop
    for number in range(count):
        _run(
            builder,
            course,
            lambda time: end * (ease(time) if stop is None else _landing(time)),
            seconds * end**0.5,
            HELD_SECONDS,
        )
        builder.beat("arrive", builder.lead, builder.time)
        builder.wait(HELD_SECONDS * (stop is not None))
        if number < count - 1 or stop is not None:
            drawn = 1.0 if number < count - 1 else 0.5  # the last only comes clear of its target
            _run(builder, course, partial(_drawing_back, end, drawn), builder.lasting(BACK_SECONDS * drawn**0.5))


def recover(builder: MotionBuilder, seconds: float = RECOVERY_SECONDS) -> None:
    """Bring the prop to its ready stance."""
    poser, stance = Poser.of(builder), _wielding(builder).ready
    if builder.resting or not poser.is_in(stance):
        Poser.of(builder).carry(poser.pose(stance), seconds)


def _wielding(builder: MotionBuilder) -> Wielding:
    return wielding_of(builder.workspace.parts, len(builder.grasps))


def _swing_stances(builder: MotionBuilder, step: Step) -> tuple[Stance, ...]:
    """Return the stances of a swing: a forehand, unless the prompt gives another direction."""
    wielding = _wielding(builder)
    if step.direction in ("down", "up"):
        return wielding.chop if step.direction == "down" else wielding.chop[::-1]
    if step.direction not in (None, "left", "right", "away"):
        raise HandfulError(f"Nothing can be swung {step.direction}, so say up, down, left or right.")
    return wielding.swing[::-1] if step.direction == builder.lead else wielding.swing


def swing(builder: MotionBuilder, step: Step, count: int) -> None:
    workspace, poser, stances = builder.workspace, Poser.of(builder), _swing_stances(builder, step)
    if step.target:
        origin = poser.origin(stances[0])
        through = min(stances, key=lambda stance: -unit(stance.pointing)[1])
        passing = workspace.performer.size * np.array(through.offset) + workspace.prop.reach(
            poser.grip, poser.axes[:, 0]
        ) / 2 * unit(through.pointing)
        way = way_of(workspace, step, origin)
        poser = poser.facing(unit(unit(way * [1, 1, 0]) + (way[2] / length(way[:2]) - passing[2] / passing[1]) * UP))
    course = _course(poser, stances, FULL_BLOODED)
    _strike(builder, course, SWING_SECONDS, count, _impact(builder, course, step.target))


def stab(builder: MotionBuilder, step: Step, count: int) -> None:
    """Thrust the prop along its own length. Raise `HandfulError` if its target is out of reach."""
    workspace, poser = builder.workspace, Poser.of(builder)
    drawn, thrust = _wielding(builder).stab
    origin = poser.origin(drawn) + workspace.performer.size * poser.direction(drawn.offset)
    way = way_of(workspace, step, origin)
    poser = replace(poser.facing(way), turn=poser.facing(way * [1, 1, 0]).turn)
    pointing = tuple(poser.direction(np.eye(3)) @ way)
    end = poser.pose(replace(thrust, pointing=pointing, leeway=0.0 if step.target else THRUST_LEEWAY))
    way = end[:3, :3] @ poser.axes[:, 0]
    grip, travel = transform(end, poser.grip[None])[0], workspace.performer.size * (thrust.offset[1] - drawn.offset[1])
    if step.target:
        wanted = unit(target_middle(workspace, step.target) - grip + travel * way)
        turn = Rotation.align_vectors(wanted, way)[0].as_matrix()
        pivot, way = grip - travel * way, wanted
        end = rigid(turn, pivot - turn @ pivot) @ end
    shifts = np.linspace(-travel, LUNGE * workspace.performer.size * bool(step.target), 25)
    poses = rigid(np.eye(3), shifts[:, None] * way) @ end
    is_easy = builder.arm_strain(poses) < MOST_STRAIN
    easy = poses[is_easy & ((poser.crowding(poses) < TOUCHING) | (shifts > -travel / 2))]
    first, last = easy[[0, -1]] if len(easy) > 1 else poses[[0, -1]]
    keys = [first, last]
    if length(first[:3, 3] - poses[0, :3, 3]) > travel / 3:  # the point rises as the hand draws further back
        keys.insert(0, poser.pose(replace(drawn, pointing=pointing, leeway=GUARD_LEEWAY, play=GUARD_PLAY), first))
    course = course_through(keys, poser.grip)
    stop = _impact(builder, course, step.target)
    if step.target and stop is None:
        raise HandfulError(f"'{step.target}' is too far away to stab, so move it nearer.")
    _strike(builder, course, STAB_SECONDS, count, stop)


def sweep(builder: MotionBuilder, step: Step, count: int, seconds: float) -> None:
    """Draw the working end over the ground so many times, and lift it on each way back."""
    poser, stances = Poser.of(builder), _wielding(builder).sweep
    if step.direction not in (None, "left", "right"):
        raise HandfulError(f"Nothing can be swept {step.direction}, so say left or right.")
    through = _course(poser, stances[::-1] if step.direction == builder.lead else stances, EVERYDAY)
    sizes, reach = builder.rng.uniform(*SWEEP_SIZES, count), builder.workspace.prop.reach(poser.grip, poser.axes[:, 0])

    def course(strokes: Array) -> Array:
        number = np.minimum(strokes.astype(int), count - 1)
        phase = strokes - number
        poses = poser.grounded(through(sizes[number] * (ease(phase, 0, SWEEP_SHARE) - ease(phase, SWEEP_SHARE, 1))))
        grips, across = (
            transform(poses, poser.grip[None])[:, 0],
            unit(np.cross(poses[:, :3, :3] @ poser.axes[:, 0], UP)),
        )
        turns = Rotation.from_rotvec((SWEEP_LIFT / reach * bump(phase, SWEEP_SHARE))[:, None] * across).as_matrix()
        return rigid(turns, grips - (turns @ grips[..., None])[..., 0]) @ poses

    Poser.of(builder).carry(course(np.zeros(1))[0], WIND_UP_SECONDS, lands=True)
    strokes = count - (1 - SWEEP_SHARE)
    _run(builder, course, lambda time: strokes * time, strokes * seconds)
