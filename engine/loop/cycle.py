"""A cycle of strokes, or a held pose, cut from the middle of a longer action.

More strokes are drawn than are wanted. The cut begins and ends at the same point of a stroke, and its last stroke fades
into the one that led up to its first.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from ..arrays import Array, length, transform
from ..clip import Clip, Contact
from ..errors import HandfulError
from ..hand.joints import linkage_of
from ..language.plan import Step
from ..language.words import word_set
from ..maths.easing import ease
from ..maths.seams import mixed_paths
from ..motion.motion import Motion
from ..motion.schedule import Schedule
from ..plan.loop_actions import IDLE_SECONDS
from ..plan.primitives import Pause
from ..plan.repeats import main_gesture
from ..scene.performer import Performer
from .paths import Paths

STROKES = word_set(
    "shake hammer chop peel cook stir write screw brush drill click browse play clean inspect see "
    "cut squeeze fire swing stab sweep"
)
POSES = word_set("aim call")  # which are held
ARRIVALS = ("arrive", "land")  # beats after which the prop is where it works
SPARE_STROKES = 3  # to get going, to fade into, and to stop
POSE_FADE = 1.0  # seconds in which a held pose fades into its start
SEARCH_RATE = 120.0  # samples a second at which the cut is looked for
PERIODS = (0.4, 2.5)  # the range of a stroke's time, in shares of the usual
AS_ALIKE = 0.15  # by which a period may match worse than a multiple of it, from 0 for the same to 1 for unrelated
LAG_PLAY = 0.2  # the share of a period by which a run of uneven strokes may be longer or shorter than so many periods
SEAM_SECONDS = {2: 0.05, 3: 0.3}  # round the seam, in which the second and the third derivative should be least
JOLT_WEIGHT = 0.05  # metres of mismatch that a seam at the sharpest change of the cycle is as bad as


@dataclass(frozen=True)
class Cut:
    """In the seconds of the longer action."""

    start: float
    seconds: float
    fade: float

    def rate(self, frames: int) -> float:
        """Return the frames a second at which it has so many, not counting the one that repeats the first."""
        return frames / self.seconds

    def of(self, paths: Paths) -> Paths:
        """Return the cycle from the paths of the whole action, which are sampled at one of its `rate`s."""
        rows = self.rows(paths.fps)
        earlier = np.maximum(rows - (len(rows) - 1), 0)
        shares = ease(rows, rows[-1] - min(self.fade, self.seconds) * paths.fps, rows[-1])
        cut = paths.each(lambda path: mixed_paths(path[rows], path[earlier], shares))
        return replace(cut, holding=[holding[rows] for holding in paths.holding])

    def rows(self, rate: float) -> Array:
        return round(self.start * rate) + np.arange(round(self.seconds * rate) + 1)


@dataclass(frozen=True)
class Cycle:
    """What is wanted of one step."""

    step: Step
    seconds: float | None  # None: as long as its strokes take

    @staticmethod
    def suits(step: Step) -> bool:
        return step.action in STROKES | POSES

    @property
    def period(self) -> float | None:
        """About the seconds of one stroke; None for a held pose."""
        gesture = main_gesture(self.step)
        return None if gesture is None or isinstance(gesture, Pause) else gesture.seconds

    @property
    def count(self) -> int:
        """Of strokes."""
        gesture = main_gesture(self.step)
        assert gesture and not isinstance(gesture, Pause)
        return self.step.count or (max(round(self.seconds / gesture.seconds), 1) if self.seconds else gesture.count)

    @property
    def drawn(self) -> Step:
        """The longer step that the cycle is cut from."""
        if self.period:
            return replace(self.step, count=self.count + SPARE_STROKES, seconds=None, within=None)
        return replace(self.step, seconds=(self.seconds or IDLE_SECONDS) + 2 * POSE_FADE, within=None)

    def find(self, schedule: Schedule) -> Cut:
        """Return the stretch of the drawn step whose ends are most alike, with its seam where nothing is sudden."""
        strip = schedule.strips[-1]
        first = min((strip.time_of(beat.time) for beat in strip.timeline.beats if beat.kind in ARRIVALS), default=0.0)
        times = np.arange(first, schedule.end, 1 / SEARCH_RATE)
        points = _points(schedule, schedule.planned(times))
        if self.period:
            fade = _period(points, self.period * SEARCH_RATE)
            lags = self.count * fade + np.arange(-round(LAG_PLAY * fade), round(LAG_PLAY * fade) + 1)
        else:
            fade, lags = round(POSE_FADE * SEARCH_RATE), np.array([round((self.seconds or IDLE_SECONDS) * SEARCH_RATE)])
        jolts, found = _jolts(points), []
        for lag in lags[lags + fade + fade // 2 < len(points)]:
            # Both ends must be alike through the fade and a little beyond, where one that has left the strokes is not.
            apart, width = length(points[lag:] - points[:-lag]), fade + fade // 2
            costs = uniform_filter1d(apart, width)[width // 2 : len(apart) - width // 2]
            costs = costs + jolts[fade : fade + len(costs)]
            found.append((costs.min(), fade + int(costs.argmin()), int(lag)))
        if not found:
            raise HandfulError("Its strokes do not repeat evenly enough for a cycle, so loop the whole action.")
        _, start, lag = min(found)
        return Cut(float(times[start]), lag / SEARCH_RATE, fade / SEARCH_RATE)


def _points(schedule: Schedule, motion: Motion) -> Array:
    """Return (T, N) coordinates of the hands' joints, of which a difference's length is its mean in real metres."""
    columns = []
    for hand, postures in motion.hands.items():
        model, scale = schedule.scene.hands[hand.side].model, schedule.scene.scale_of(hand.performer)
        bones = linkage_of(model).transforms(replace(postures, position=postures.position / scale))
        columns.append(transform(bones, model.joints[:, None])[:, :, 0].reshape(len(bones), -1))
    points = np.concatenate(columns, axis=1)
    return points / np.sqrt(points.shape[1] / 3)


def _jolts(points: Array) -> Array:
    """Return the (T,) costs of a seam at each of (T, N) points: for its change of speed, and for an impact near it."""
    costs = np.zeros(len(points))
    for order, seconds in SEAM_SECONDS.items():
        changes = np.pad(length(np.diff(points, order, axis=0)), (order - 1, 1), mode="edge")
        costs += JOLT_WEIGHT * maximum_filter1d(changes, round(seconds * SEARCH_RATE)) / (changes.max() or 1)
    return costs


def _period(points: Array, usual: float) -> int:
    """Return the samples after which (T, N) points best repeat their velocities."""
    changes = np.diff(points, axis=0)
    lags = np.arange(round(PERIODS[0] * usual), min(round(PERIODS[1] * usual), len(changes) // 2))
    unlike = np.array([_unlikeness(changes[lag:], changes[:-lag]) for lag in lags])
    dips = np.flatnonzero((unlike[1:-1] <= unlike[:-2]) & (unlike[1:-1] <= unlike[2:])) + 1
    return int(lags[dips[(unlike[dips] <= unlike[dips].min() + AS_ALIKE).argmax()]]) if len(dips) else round(usual)


def _unlikeness(first: Array, second: Array) -> float:
    return float(np.square(first - second).sum() / ((np.square(first) + np.square(second)).sum() or 1))


def cut_clip(whole: Clip, cut: Cut, fps: float) -> Clip:
    """Return the cycle of a clip that is sampled at one of the cut's rates, to be played at `fps`."""
    rows = cut.rows(whole.fps)
    first, last = int(rows[0]), int(rows[-1])
    clip = cut.of(Paths.of_clip(whole)).into_clip(whole)

    def kept(contacts: tuple[Contact, ...]) -> tuple[Contact, ...]:
        within = (each for each in contacts if each.first <= last and each.last >= first)
        return tuple(
            replace(each, first=max(each.first - first, 0), last=min(each.last, last) - first) for each in within
        )

    def posed(performer: Performer) -> Performer:
        return (
            replace(performer, blocking=performer.blocking.frozen(cut.start, 0.0)) if performer.blocking else performer
        )

    arrivals = [beat for beat in whole.beats if beat.kind in ARRIVALS and beat.time <= cut.start]
    return replace(
        clip,
        fps=fps,
        hands=tuple(replace(hand, contacts=kept(hand.contacts)) for hand in clip.hands),
        markers=(),
        beats=tuple(replace(beat, kind="arrive", time=0.0) for beat in arrivals[-1:]),
        steps=tuple(replace(step, start=0.0, end=(last - first) / fps) for step in clip.steps),
        phases=tuple(replace(phase, onset=0.0, start=0.0, end=(last - first) / fps) for phase in clip.phases),
        stage=replace(clip.stage, performer=clip.stage.performer and posed(clip.stage.performer)),
    )
