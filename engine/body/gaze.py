"""What a character looks at, and how its head and its eyes share the turn."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ..arrays import UP, Array, length, transform, unit
from ..maths.easing import ease
from .choices import cheapest_path
from .turns import applied, matrices_of, runs

LOOKS_AHEAD = 0.45  # seconds: the eyes are where a carried prop will be so much later
BEFORE_CONTACT = (1.5, 0.5)  # seconds before a hand takes a prop, between which that comes to matter most
AFTER_RELEASE = 0.35  # seconds for which the eyes stay on a prop that has been put down
WORKING_END = 0.6  # the look goes past a prop's middle by this share of the way from the hand to there
MOVING = (0.02, 0.1)  # adult metres a second of a hand against the body, between which it draws the eyes
LINGERS = 1.0  # seconds round a move in which it does so
TOO_NEAR = (0.14, 0.24)  # adult metres from the eyes, between which a prop can be looked at
GLANCES = ((-1.5, -0.8), (0.3, 1.2))  # seconds from a meeting with a partner, in which the eyes are on their face
MEETS = 0.3  # adult metres between a hand and the partner's
SWITCH_COST = 0.012  # of a change of target, against seconds spent on one that matters less
AFTER_WALK = 0.6  # seconds: a walker looks at what it will be looking at so long after it arrives
# A prop is in flight while it speeds up downwards by so many adult m/s², if that lasts so many seconds.
FALLS, SHORTEST_FALL = 1.2, 0.13
FINGERS_LEAVE = 0.12  # seconds between the end of a touch and the start of a flight, at most
AIMS_FOR, WATCHES_FOR = 0.85, 1.2  # seconds before a release, and after a landing, in which nothing matters more
KEEPS_UP = 0.1  # seconds by which the look is ahead of a flying prop, since the head lags

HEAD_SMOOTHING, HEAD_LAG, EYE_SMOOTHING = 0.11, 0.06, 0.025  # seconds
OWN_SMOOTHING = 0.6  # seconds: the user's head keeps the moves that are quicker than this
HEAD_SHARES, EYELESS_SHARES = (0.75, 0.55), (0.88, 0.62)  # of the yaw and the pitch to a target
STEEP_BIAS = 0.6  # how much of straight ahead is added to the way to a target that is straight down
HEAD_LOW, HEAD_HIGH = np.radians([-75, -42]), np.radians([75, 35])  # of the head's yaw and elevation
EYE_LOW, EYE_HIGH = np.radians([-27, -21]), np.radians([27, 16])  # likewise of the eyes, in the head


@dataclass(frozen=True)
class Interest:
    """How much each thing draws the eyes. The one that does so most gets them."""

    nothing: float = 0.2
    partner: float = 0.35
    held: float = 0.1
    partners_prop: float = 0.6
    carried: float = 0.8
    taken: float = 1.0
    glance: float = 1.3
    flying: float = 1.5


INTEREST = Interest()


@dataclass(frozen=True, eq=False)
class Handling:
    """A hand on a prop."""

    frames: slice
    middles: Array  # (T, 3) of the prop
    pads: Array  # (T, N, 3) of the hand
    unwatched: Array  # (T,) the frames in which it does something that one does not look at
    fixed: bool = False  # the eyes stay on it even while the hand keeps still, as on what is pointed at

    @property
    def hand(self) -> Array:
        return self.pads.mean(axis=1)


@dataclass(frozen=True, eq=False)
class Partner:
    face: Array  # (T, 3)
    hands: Sequence[Array]  # (T, 3) each


@dataclass(frozen=True, eq=False)
class Attention:
    points: Array  # (T, 3)
    weights: Array  # (T,) 0 where there is nothing to look at


def attention(
    handlings: Sequence[Handling], partners: Sequence[Partner], eyes: Array, body: Array, walking: Array, fps: float
) -> Attention:
    """Return what the (T, 3) eyes look at. `body` leads from adult metres at the chest to the world."""
    inward, frames = np.linalg.inv(body), np.arange(len(eyes))
    options = [(eyes, np.full(len(frames), INTEREST.nothing))]
    options += [_on_prop(each, eyes, inward, fps) for each in handlings]
    options += [flight for each in handlings for flight in _on_flights(each, inward, fps)]
    for partner in partners:
        options += _on_partner(partner, handlings, inward, fps)
    points, interest = (np.stack(each, axis=1) for each in zip(*options))
    chosen = cheapest_path(-interest, frames / fps, SWITCH_COST / fps * (1 - np.eye(len(options))))
    for walk in runs(walking):
        takes = any(abs(each.frames.start - walk.stop) < BEFORE_CONTACT[1] * fps for each in handlings)
        ahead = min(walk.stop + (not takes) * round(AFTER_WALK * fps), len(frames) - 1)
        frames[walk.start : ahead] = ahead
    return Attention(points[frames, chosen[frames]], (chosen[frames] > 0).astype(float))


def _on_prop(handling: Handling, eyes: Array, inward: Array, fps: float) -> tuple[Array, Array]:
    """Return the (T, 3) places at which a prop is looked at, and its (T,) interest."""
    frames, first, last = np.arange(len(eyes)), handling.frames.start, handling.frames.stop - 1
    held = (first <= frames) & (frames <= last)
    later = np.where(held, np.minimum(frames + round(LOOKS_AHEAD * fps), last), frames)
    beyond = WORKING_END * (handling.middles - handling.hand) * ease(frames, first, first + LOOKS_AHEAD * fps)[:, None]
    points = gaussian_filter1d((handling.middles + held[:, None] * beyond)[later], HEAD_SMOOTHING * fps, axis=0)
    seconds = (first - frames) / fps
    interest = INTEREST.taken * ease(-seconds, *np.negative(BEFORE_CONTACT)) * (frames < first)
    interest += (
        held
        * ~handling.unwatched
        * np.maximum(
            INTEREST.held, INTEREST.carried * np.maximum(_activity(handling.pads, inward, fps), handling.fixed)
        )
    )
    interest += INTEREST.carried * ((last < frames) & (frames < last + AFTER_RELEASE * fps))
    apart = length(applied(inward[:, :3, :3], points - eyes))
    return points, interest * np.where(held, ease(apart, *TOO_NEAR), 1)


def _on_flights(handling: Handling, inward: Array, fps: float) -> Iterator[tuple[Array, Array]]:
    """Yield the (T, 3) places and the (T,) interest of a prop that flies out of the hand, or into it.

    A thrower looks at where the prop will come down, and then follows it.
    """
    middles, frames, metre = handling.middles, np.arange(len(handling.middles)), length(inward[:, :3, 0])
    if len(frames) < 3 or handling.fixed:
        return
    falling = np.pad(np.diff(middles[:, 2], 2), 1) * fps**2 * metre < -FALLS
    moving = fps * length(np.gradient(middles, axis=0)) * metre > MOVING[1]
    ahead, slack = middles[np.minimum(frames + round(KEEPS_UP * fps), frames[-1])], round(FINGERS_LEAVE * fps)
    for fall in (run for run in runs(falling) if run.stop - run.start >= SHORTEST_FALL * fps):
        first, last = handling.frames.start, handling.frames.stop - 1
        if fall.start - slack <= last < fall.stop - slack:
            rests = fall.stop + int(np.append(maximum_filter1d(moving, slack + 1)[fall.stop :], False).argmin())
            aims = (last - AIMS_FOR * fps < frames) & (frames <= last)
            follows = (last < frames) & (frames < rests + AFTER_RELEASE * fps)
            interest = INTEREST.flying * (aims | (follows & (frames < fall.stop + WATCHES_FOR * fps)))
            way = ease(frames, last, last + SHORTEST_FALL * 2 * fps)[:, None]
            lands = middles[fall.stop - 1]
            yield lands + way * (ahead - lands), np.maximum(interest, INTEREST.partners_prop * follows)
        if abs(fall.stop - first) <= slack:
            yield ahead, INTEREST.flying * ((fall.start - AIMS_FOR * fps < frames) & (frames <= first))


def _activity(points: Array, inward: Array, fps: float) -> Array:
    """Return (T,) shares that say whether any of (T, N, 3) points moves against the body about then."""
    speeds = fps * length(np.gradient(transform(inward, points), axis=0)).max(axis=1)
    return ease(maximum_filter1d(speeds, round(LINGERS * fps) + 1), *MOVING)


def _on_partner(
    partner: Partner, handlings: Sequence[Handling], inward: Array, fps: float
) -> list[tuple[Array, Array]]:
    """Return a partner's face and each of their hands, with the interest of each."""
    seconds, face = np.arange(len(inward)) / fps, np.full(len(inward), INTEREST.partner)
    for handling in handlings if partner.hands else ():
        apart = length(np.array(partner.hands) - handling.hand).min(axis=0) * length(inward[:, :3, 0])
        if (near := apart[handling.frames] < MEETS).any():
            since = seconds - seconds[handling.frames][near.argmax()]
            face[np.any([(start < since) & (since < end) for start, end in GLANCES], axis=0)] = INTEREST.glance
    return [
        (partner.face, face),
        *((hand, INTEREST.partners_prop * _activity(hand[:, None], inward, fps)) for hand in partner.hands),
    ]


def head_turns(ways: Array, weights: Array, own: Array, has_eyes: bool, fps: float) -> Array:
    """Return the (T, 3, 3) turns that take a head part of the way to (T, 3) directions, from where it faces by itself.

    All are along the body's upright axes.
    """
    steady = gaussian_filter1d(_angles(own), OWN_SMOOTHING * fps, axis=0, mode="nearest")
    # A head does not turn aside for a thing that is almost under it or over it.
    wanted = np.c_[_angles(unit(ways) - STEEP_BIAS * unit(ways)[:, 2:] ** 2 * [0, 1, 0])[:, 0], _angles(ways)[:, 1]]
    for look in runs(weights > 0):  # a target behind does not flip from one shoulder to the other
        wanted[look, 0] = np.unwrap(wanted[look, 0][::-1])[::-1]
    wanted = np.clip(wanted * (HEAD_SHARES if has_eyes else EYELESS_SHARES), HEAD_LOW, HEAD_HIGH)
    offsets = gaussian_filter1d(weights[:, None] * (wanted - steady), HEAD_SMOOTHING * fps, axis=0, mode="nearest")
    offsets = offsets[np.maximum(np.arange(len(offsets)) - round(HEAD_LAG * fps), 0)]
    return _facing(steady + offsets) @ _facing(steady).swapaxes(1, 2)


def eye_turns(ways: Array, weights: Array, fps: float) -> Array:
    """Return the (T, 3, 3) turns of the eyes towards (T, 3) directions, along the head's axes."""
    angles = weights[:, None] * np.clip(_angles(ways), EYE_LOW, EYE_HIGH)
    return _facing(gaussian_filter1d(angles, EYE_SMOOTHING * fps, axis=0, mode="nearest"))


def _angles(ways: Array) -> Array:
    """Return the (T, 2) yaw to the left and the elevation of (T, 3) directions."""
    left, back, up = unit(ways).T
    return np.c_[np.arctan2(left, -back), np.arcsin(up.clip(-1, 1))]


def _facing(angles: Array) -> Array:
    return matrices_of(angles[:, :1] * UP) @ matrices_of(angles[:, 1:] * [-1, 0, 0])
