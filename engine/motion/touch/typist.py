"""Two hands that type: each fingertip's path over the keys, and the postures that follow those."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from ...arrays import UP, Array, length, transform, unit
from ...errors import DeadEnd, HandfulError
from ...grasp.contact_problem import CONTACT_STEPS, FingerPrior
from ...hand.digit_gaps import INDEX, MIDDLE, PINKY, RING, THUMB, bones_of
from ...hand.joints import Posture, degrees, linkage_of
from ...hand.orientation import oriented
from ...hand.paths import HandPath, difference, offset
from ...hand.probes import HandBody, bone_points
from ...hand.skeleton import Side, other_side
from ...hand.skinning import blend
from ...hand.touch_grips import TYPING
from ...maths.easing import bump, ease
from ...scene.keyboard import HOME_KEYS, SPACE, Keyboard, keyboard_of
from ...solve.collision_tasks import MILLIMETRES, SelfCollisionTask
from ...solve.configuration import HandConfiguration, per_freedom
from ...solve.limits import HUMAN_LIMITS
from ...solve.optimiser import Task, minimise
from ...solve.target_tasks import PointTask, PostureTask
from .gesture import Gesture
from .keystrokes import KEYS_OF, Keystroke, filler, keystrokes
from .room import PRESSED_IN, Room
from .strikes import TIP_RADIUS
from .travel import Work

HOME = degrees((-4, 24, 36, 18), (0, 24, 46, 24), (0, 26, 42, 22), (-2, 30, 26, 14), (30, 22, 0, 8, 6))
TURNED_IN, ROLLED, COCKED = 0.3, 0.1, 0.02  # tangents: of the hand towards the other, of its thumb up, its fingers up
SITS_OR_STANDS = (0.32, 0.62)  # adult metres from the shoulders down to the keys
STANDING_TILT = 0.26  # the tangent of the hands' slope, for one who stands
TIP_BONES = 3 * np.arange(1, 6)
RATE = 40.0  # postures a second that are solved
TRAVEL, HOVER, LIFT = 0.0025, 0.0075, 0.008  # metres that a key sinks, a finger waits above it, and rises to strike
FALLS_IN, RISES_IN, LIFTS_FOR = 0.085, 0.085, 0.26  # seconds
OVER_ITS_KEY, SETS_OFF, GOES_HOME = 0.035, 0.24, 0.28  # seconds before a stroke, likewise, and after it
SETTLES, LINGERS = 0.42, 0.3  # seconds over the home row before the first stroke, and after the last
FINGERS_SHARE, FINGERS_REACH = 0.45, 0.013  # of a reach from the home row that a finger makes alone; the most metres
GIVES_WAY = 0.7  # the share of one hand's move towards the other, by which that one moves aside
HAND_BLUR = 0.035  # seconds
LEAST_SPACING = 0.0185  # metres between the fingertips at rest, however small the keys
THUMB_INSIDE, THUMB_BEHIND = 0.0, 0.038  # metres from the resting index finger
BAR_EDGE = 0.12  # pitches from the middle of the space bar towards its near edge, where the thumb strikes it
RESTS_BEHIND = (0.0, -0.003, 0.004, -0.001, 0.009)  # metres by which each digit waits short of its key, in an arc
BOB = 0.0022  # metres that the wrist dips with a stroke
IDLE_WEIGHT = 0.3  # of a fingertip that only waits, against 1 for one that strikes
FREE_WRIST, STEADY_WRIST = (20.0, 60.0), (350.0, 45.0)  # millimetres of residual for a metre, and for a radian
FINGER_STIFFNESS = 0.5  # a factor on FingerPrior
PASSES, HOME_PASSES = (4, 2, 2), (10, 3)  # steps of the solver, between which the skin's height is corrected
FACING = np.cos(np.radians(65))  # the least cosine between the typist's heading and the keyboard's


@dataclass(frozen=True, eq=False)
class _Fingertips:
    """Where one hand's fingertips are to be at T times, in the keyboard's space."""

    places: Array  # (T, 5, 3) of the lowest skin of each digit
    weights: Array  # (T, 5)
    shifts: Array  # (T, 3) of the whole hand from the home row


def type_on(gesture: Gesture) -> None:
    """Type the step's text, or else a few common words."""
    builder, step = gesture.builder, gesture.step
    workspace, pose = builder.workspace, builder.pose
    facing = workspace.performer.forward @ pose[:3, :3]
    if (keyboard := keyboard_of(workspace.prop, facing)) is None:
        raise HandfulError(f"'{gesture.name}' has no level face with room for a keyboard of real size.")
    if keyboard.away @ facing < FACING:
        raise HandfulError(f"'{gesture.name}' is turned away from the performer, so turn one of them.")
    seconds = (step.seconds or 0) + gesture.spare_seconds * (step.seconds is not None or not step.text)
    if step.text:
        strokes = keystrokes(
            step.text * (step.count or 1), keyboard.keys, gesture.name, builder.rng, step.pace * builder.tempo, seconds
        )
    elif step.count:
        raise HandfulError("Typing has a count only with a text, so give that in quotes.")
    else:
        seconds += gesture.style.seconds * (not step.seconds)
        strokes = keystrokes(
            filler(seconds * step.pace, keyboard.keys, builder.rng),
            keyboard.keys,
            gesture.name,
            builder.rng,
            1,
            seconds,
        )
    travel = TRAVEL / max(workspace.scale, 1)  # a large hand presses a key no further
    below = (workspace.performer.landmark("left_shoulder") - transform(pose, keyboard.keys[HOME_KEYS[0]].top[None])[0])[
        2
    ]
    tilt = float(np.interp(below / workspace.performer.size, SITS_OR_STANDS, (0, STANDING_TILT)))
    lead = SETTLES - strokes[0].down
    strokes = [replace(stroke, down=stroke.down + lead, up=stroke.up + lead) for stroke in strokes]
    seconds = max(stroke.up for stroke in strokes) + LINGERS

    def work_from(room: Room, _: None) -> Work:
        path = _hand_path(room.body, keyboard, tilt, strokes, seconds, travel)
        if room.clearances(path(np.zeros(1)).moved(pose))[0][0] < 0:
            raise DeadEnd(f"the hands have no room over '{gesture.name}'")
        return Work(
            room, room, TYPING, lambda share: path(share).moved(pose), (pose[:3, 2], pose[:3, 2]), SETTLES / seconds / 2
        )

    start = gesture.perform(lambda room: [None], work_from, seconds)
    for name in dict.fromkeys(stroke.key for stroke in strokes):
        if (link := keyboard.keys[name].link) is not None:
            builder.move_link(
                "joint", link, start, seconds, _sinking([each for each in strokes if each.key == name], seconds, travel)
            )


def _downs(strokes: list[Keystroke], times: Array) -> Array:
    """Return (T,) shares from 0, where a finger waits, to 1, where it is at the bottom of one of its strokes."""
    falls = (
        ease(times, each.down - FALLS_IN, each.down) - ease(times, each.up, each.up + RISES_IN) for each in strokes
    )
    return np.minimum(sum(falls, np.zeros(len(times))), 1)


def _heights(strokes: list[Keystroke], times: Array, travels: Array | float) -> Array:
    """Return the (T,) metres of a fingertip above the keys, which go down by `travels` under it."""
    lifts = np.max([0 * times, *(bump(times, each.down - LIFTS_FOR, each.down) for each in strokes)], axis=0)
    downs = _downs(strokes, times)
    return (1 - downs) * (HOVER + LIFT * lifts) - downs * (travels + PRESSED_IN)


def _sinking(strokes: list[Keystroke], seconds: float, travel: float) -> Callable[[Array, Array], Array]:
    """Return the path of a key that goes down with the finger on it."""

    def path(share: Array, poses: Array) -> Array:
        poses = poses.copy()
        poses[:, :3, 3] += (
            np.minimum(_heights(strokes, share * seconds, travel) + PRESSED_IN, 0)[:, None] * poses[:, :3, 2]
        )
        return poses

    return path


def _homes(keyboard: Keyboard, side: Side) -> Array:
    """Return the (5, 3) places on the keys over which a hand's digits rest."""
    outward, homes = keyboard.right * (1 if side == "right" else -1), np.zeros((5, 3))
    for number, digit in enumerate((INDEX, MIDDLE, RING, PINKY)):
        wider = max(LEAST_SPACING - keyboard.pitch, 0) * (number + 1)
        homes[digit] = keyboard.keys[KEYS_OF[side, digit][0]].top + wider * outward
    homes[THUMB] = homes[INDEX] - THUMB_INSIDE * outward - THUMB_BEHIND * keyboard.away
    if bar := keyboard.keys.get(SPACE):
        way = bar.top - homes[THUMB]
        homes[THUMB] += way @ keyboard.away * keyboard.away + way * UP
    return homes - np.outer(RESTS_BEHIND, keyboard.away)


def _through(strokes: list[Keystroke], values: Array, rest: Array, times: Array) -> Array:
    """Return (T, ...) values that are (N, ...) ones during some strokes, and go back to `rest` if there is time."""
    knots: list[tuple[float, Array]] = [(-1.0, rest)]
    for stroke, value in zip(strokes, values):
        left, comes = knots[-1][0], stroke.down - OVER_ITS_KEY
        if stroke.down - SETS_OFF > left + GOES_HOME:
            knots += [(left + GOES_HOME, rest), (stroke.down - SETS_OFF, rest)]
        knots += [(max(comes, left + 1 / RATE), value), (max(stroke.up + OVER_ITS_KEY / 2, left + 2 / RATE), value)]
    knots.append((knots[-1][0] + GOES_HOME, rest))
    moments, places = (np.array(each) for each in zip(*knots))
    return PchipInterpolator(moments, places)(np.minimum(times, moments[-1]))


def _reaching(keyboard: Keyboard, side: Side, strokes: list[Keystroke], times: Array) -> tuple[Array, Array]:
    """Return the (N, 3) places at which a hand strikes its keys, and the (T, 3) shifts by which it follows them."""
    homes = _homes(keyboard, side)

    def struck_at(stroke: Keystroke) -> Array:
        key = keyboard.keys[stroke.key]
        along = np.clip((homes[stroke.digit] - key.top) @ keyboard.right, *(key.ends - key.top) @ keyboard.right)
        return key.top + along * keyboard.right - (stroke.digit == THUMB) * BAR_EDGE * keyboard.pitch * keyboard.away

    aims = np.array([struck_at(stroke) for stroke in strokes]).reshape(-1, 3)
    reaches = aims - homes[[stroke.digit for stroke in strokes]]
    own = np.minimum(FINGERS_SHARE * length(reaches), FINGERS_REACH)[:, None] * unit(reaches) * [1, 1, 0]
    shifts = _through(strokes, reaches - own, np.zeros(3), times)
    return aims, gaussian_filter1d(shifts, HAND_BLUR * RATE, axis=0, mode="nearest")


def _fingertips(keyboard: Keyboard, side: Side, both: list[Keystroke], times: Array, travel: float) -> _Fingertips:
    """Return one hand's fingertips for the strokes of both. It gives way as the other reaches towards it."""
    strokes, others = ([each for each in both if (each.side == side) == is_own] for is_own in (True, False))
    (aims, shifts), homes = _reaching(keyboard, side, strokes, times), _homes(keyboard, side)
    outward = keyboard.right * (1 if side == "right" else -1)
    nearing = np.maximum(_reaching(keyboard, other_side(side), others, times)[1] @ outward, 0)
    shifts = shifts + GIVES_WAY * nearing[:, None] * outward
    places, weights = homes + shifts[:, None], np.full((len(times), 5), IDLE_WEIGHT)
    for digit in range(5):
        rows = [row for row, stroke in enumerate(strokes) if stroke.digit == digit]
        mine = [strokes[row] for row in rows]
        travels = np.array([travel * (keyboard.keys[stroke.key].link is not None) for stroke in mine])
        # With each key's place and travel goes a 1, whose curve says how far the finger has left the hand for them.
        curves = _through(mine, np.c_[aims[rows] - homes[digit], travels, np.ones(len(rows))], np.zeros(5), times)
        offsets, shares = curves[:, :3], curves[:, 4:]
        places[:, digit] += offsets - shares * shifts
        places[:, digit, 2] += _heights(mine, times, curves[:, 3])
        weights[:, digit] += (1 - IDLE_WEIGHT) * shares[:, 0]
    return _Fingertips(places, weights, shifts - BOB * _downs(strokes, times)[:, None] * UP)


def _solved(
    body: HandBody, start: Posture, tips: _Fingertips, wrist: tuple[float, float], passes: tuple[int, ...]
) -> Posture:
    """Return the (T,) postures near `start` whose fingertips are at their places."""
    model, linkage = body.model, linkage_of(body.model)
    balls = bone_points(model, model.tips - TIP_RADIUS * unit(model.tips - model.joints[TIP_BONES]), TIP_BONES)
    stiffness = np.diag(per_freedom(*wrist, 0) ** 2)
    stiffness[6:, 6:] = FINGER_STIFFNESS**2 * FingerPrior().matrix()
    hand, targets = HandConfiguration(model, start), tips.places + TIP_RADIUS * UP
    others = SelfCollisionTask(body.knots, body.knot_gaps), PostureTask(hand, stiffness)
    bones = bones_of(body.skin)
    probes = np.flatnonzero(np.isin(bones, TIP_BONES))
    for number, steps in enumerate(passes):
        if number:
            lows = blend(linkage.transforms(hand.posture), body.skin.basis[:, probes])[..., 2] - body.skin.radii[probes]
            lowest = np.stack([lows[:, bones[probes] == bone].min(axis=1) for bone in TIP_BONES], axis=1)
            targets = targets + (tips.places[..., 2] - lowest)[..., None] * UP
        tasks: list[Task[HandConfiguration]] = [PointTask(balls, targets, MILLIMETRES * tips.weights), *others]
        hand = minimise(hand, tasks, HUMAN_LIMITS, CONTACT_STEPS, steps).configuration
    return hand.posture


def _hand_path(
    body: HandBody, keyboard: Keyboard, tilt: float, strokes: list[Keystroke], seconds: float, travel: float
) -> HandPath:
    """Return one hand's path in the keyboard's space, from the home row through its own of some strokes and back."""
    side, homes = body.model.side, _homes(keyboard, body.model.side)
    inward = keyboard.right * (-1 if side == "right" else 1)
    rotation = oriented(side, keyboard.away + TURNED_IN * inward + (COCKED - tilt) * UP, ROLLED * inward - UP)
    guess = Posture(rotation[None], np.zeros((1, 3)), HOME[None])
    tips = transform(linkage_of(body.model).transforms(guess)[0, TIP_BONES], body.model.tips[:, None])[:, 0]
    guess = replace(guess, position=(homes + HOVER * UP - tips)[:THUMB].mean(axis=0)[None])
    resting = _Fingertips((homes + HOVER * UP)[None], np.full((1, 5), IDLE_WEIGHT), np.zeros((1, 3)))
    home = _solved(body, guess, resting, FREE_WRIST, HOME_PASSES)

    shares = np.linspace(0, 1, int(seconds * RATE) + 1)
    wanted, start = _fingertips(keyboard, side, strokes, shares * seconds, travel), home[np.zeros(len(shares), int)]
    solved = _solved(body, replace(start, position=start.position + wanted.shifts), wanted, STEADY_WRIST, PASSES)
    spline = CubicSpline(shares, difference(solved, home), bc_type="clamped")
    return lambda share: offset(home, spline(share))
