"""How a character's manners show in its body: its stance, its sway and breath, its shoulders and its looks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, length, unit
from ..manner.spells import Spell, amounts_at, envelope
from ..manner.table import MANNERS
from ..manner.traits import ArmPose, Gaze, Pose
from ..maths.easing import ease
from ..maths.waves import wander
from .gaze import Attention
from .trunk import away_from
from .turns import applied

FADE = 0.75  # seconds in which a body takes on a manner, and leaves it
HELD_UP = 0.45  # the share of their manner that the trunk and the head keep while a prop is held up before them
RIGHTS_ITSELF = (0.1, 1.1)  # seconds from a prop at the face, between which the trunk and the head are as planned
BACK_TRAILS, HEAD_TRAILS = 0.2, 0.5  # seconds by which each is behind the weight
LENGTHWISE = 0.6  # a body sways forwards and back by this share of what it does sideways
WIDEST_SWAY = 1.7  # standard deviations
SHOULDERS_BREATHE = 1.3  # degrees of the clavicles for each of the back
LOOK_TURNS = 0.1  # seconds in which a look goes over to another place
LOOK_PERIODS, LOOK_SPREAD = (2.0, 5.0), 0.09  # in looks: of the waves that make their rhythm uneven, and by how much
CHECKS = (-0.65, -0.05)  # seconds from a contact, between which even a careless person looks
FULL_LOOK = 0.5  # the amount of a manner from which its looks take the eyes wholly
FAR_OFF = 3.0  # adult metres to what is looked at elsewhere
LEAST_GESTURE = 0.6  # the amount of a manner under which the free arm is left as it is
FAINT = 0.1  # the amount of a manner that hardly moves the body
WEIGHT, ARM, LOOKS = range(3)  # the streams of random numbers


def _gesture(spell: Spell) -> dict[str, float]:
    """Return the manner that has the free arm, if any. It has all of it: half a hand on the hip means nothing."""
    name = max(spell.amounts, key=lambda name: spell.amounts[name] * bool(MANNERS[name].arm))
    return {name: 1.0} if MANNERS[name].arm and spell.amounts[name] >= LEAST_GESTURE else {}


@dataclass(frozen=True, eq=False)
class Bearing:
    """A character's manners over T frames. It is false if there are none. Waves go by the scene's time."""

    seconds: Array  # (T,) of the scene
    amounts: dict[str, Array]  # (T,) each, by the rows of MANNERS
    gestures: dict[str, Array]  # (T,) shares of the free arm, likewise
    aside: Array  # (T,) as in `Spell`
    clear: Array  # (T,) from 0, where a prop is at the face, to 1
    seed: int

    @staticmethod
    def of(
        spells: Sequence[Spell], seed: int, seconds: Array, active: Array, at_face: Array, held_up: Array
    ) -> Bearing:
        """The (T,) shares `active` are as in `Posing`. The last two mark where a prop is at the face, and before it."""
        amounts = {name: active * each for name, each in amounts_at(spells, seconds, FADE).items()}
        leftward, rightward = (
            envelope(((spell.start, spell.end, 1.0) for spell in spells if spell.aside == sign), seconds, FADE)
            for sign in (1, -1)
        )
        fps = 1 / (seconds[1] - seconds[0])
        from_face, from_view = (away_from(near, fps, RIGHTS_ITSELF) for near in (at_face, held_up))
        clear = from_face * (HELD_UP + (1 - HELD_UP) * from_view)
        shown = {name: each for name, each in amounts.items() if each.any()}
        gestures = amounts_at([replace(spell, amounts=_gesture(spell)) for spell in spells], seconds, FADE)
        gestures = {name: active * each for name, each in gestures.items() if name in shown}
        return Bearing(seconds, shown, gestures, leftward - rightward, clear, seed)

    def __bool__(self) -> bool:
        return bool(self.amounts)

    @property
    def fps(self) -> float:
        return float(1 / (self.seconds[1] - self.seconds[0]))

    @property
    def presence(self) -> Array:
        """(T,) from 0, where there is no manner, to 1 as soon as there is a little of any."""
        return ease(sum(self.amounts.values(), 0 * self.seconds), 0, FAINT)

    def _sum(self, trait: Callable[[Pose], float]) -> Array:
        return sum((amount * trait(MANNERS[name].pose) for name, amount in self.amounts.items()), 0 * self.seconds)

    def pose(self, trait: Callable[[Pose], float]) -> Array:
        """Return the (T,) sum of a trait of the trunk or the head, which give it up for a prop at the face."""
        return self.clear * self._sum(trait)

    def _rng(self, name: str, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, list(MANNERS).index(name), stream])

    def _waves(self, name: str, stream: int, count: int, lag: float = 0.0) -> Array:
        waves = wander(self._rng(name, stream), self.seconds - lag, count, MANNERS[name].rocking.seconds)
        return WIDEST_SWAY * np.tanh(waves / WIDEST_SWAY)

    def _sway(self, part: str, lag: float) -> Array:
        """Return how far a part, which is a field of `Rocking`, has swayed: (T, 2) to the left and behind."""
        sways = np.zeros((len(self.seconds), 2))
        for name, amount in self.amounts.items():
            sways += getattr(MANNERS[name].rocking, part) * amount[:, None] * self._waves(name, WEIGHT, 2, lag)
        return self.clear[:, None] * sways * [1, LENGTHWISE]

    def _breath(self) -> Array:
        """Return the (T,) degrees by which breathing in has straightened the back."""
        rows = ((amount, MANNERS[name].rocking) for name, amount in self.amounts.items())
        waves = (amount * each.breath * np.sin(2 * np.pi * self.seconds / each.breath_seconds) for amount, each in rows)
        return -sum(waves, 0 * self.seconds)

    def weight(self) -> Array:
        """Return the (T, 2) adult metres, to the left and behind, by which the weight is off its usual place."""
        return self._sway("weight", 0.0) + (self.aside * self.pose(lambda each: each.weight))[:, None] * [1, 0]

    def hips(self) -> Array:
        """Return the hips' (T, 3) radians of pitch, roll and yaw, as the whole-body solve has them."""
        hinge, hip = self.pose(lambda each: each.hinge), self.aside * self.pose(lambda each: each.hip)
        return np.radians(np.c_[hinge, -hip, 0 * hip])

    def back(self, thrusts: Array) -> Array:
        """Likewise for the back, with the (T,) metres a second at which a wrist goes down or forwards."""
        left, behind = self._sway("back", BACK_TRAILS).T
        pitch = self.pose(lambda each: each.bow) + thrusts * self.pose(lambda each: each.thrust)
        slant, twist = self.aside * self.pose(lambda each: each.slant), self.aside * self.pose(lambda each: each.twist)
        return np.radians(np.c_[pitch - behind - self.clear * self._breath(), slant + left, twist])

    def head(self) -> Array:
        """Likewise for the head, against where it would look."""
        left, behind = self._sway("head", HEAD_TRAILS).T
        nod, tilt = self.pose(lambda each: each.nod), self.aside * self.pose(lambda each: each.tilt)
        return np.radians(np.c_[nod - behind, tilt + left, 0 * nod])

    def shoulders(self) -> Array:
        """Return the (T, 2) radians by which the clavicles are raised, and brought forward."""
        raised = self._sum(lambda each: each.shrug) + SHOULDERS_BREATHE * self._breath()
        return np.radians(np.c_[raised, self._sum(lambda each: each.hunch)])

    def arm_poses(self) -> Iterator[tuple[ArmPose, Array, Array]]:
        """Yield each pose of a free arm, with its (T,) share and the (T, 3) adult metres by which its wrist stirs."""
        for name, shares in self.gestures.items():
            if pose := MANNERS[name].arm:
                yield pose, shares, pose.stirs * self._waves(name, ARM, 3)

    def attention(self, usual: Attention, eyes: Array, body: Array, hand: Array, contacts: Sequence[int]) -> Attention:
        """Return what is looked at in these manners.

        `eyes` and `body` are as `attention` takes them, the (T, 3) `hand` is at work, and `contacts` are frames.
        """
        rows = sorted(((MANNERS[name].gaze, name) for name in self.amounts), key=lambda row: row[0].away)
        points, weights, far = usual.points, usual.weights, FAR_OFF * length(body[:, :3, 0])
        checks = [(self.seconds[frame] + CHECKS[0], self.seconds[frame] + CHECKS[1], 1.0) for frame in contacts]
        for gaze, name in rows:
            share = np.minimum(self.amounts[name] / FULL_LOOK, 1)
            if gaze.stare:
                points = np.where(weights[:, None] > 0, points, hand)
                weights = np.maximum(weights, gaze.stare * share * self.clear)
            if gaze.away:
                away, ways = self._looks_away(name, gaze)
                away = away * share * (1 - envelope(checks, self.seconds, LOOK_TURNS) * (gaze.away < 1))
                kept = ((1 - away) * weights)[:, None] * unit(points - eyes)
                ways = unit(kept + away[:, None] * unit(applied(body[:, :3, :3], ways)))
                points = np.where(away[:, None] > 0, eyes + far[:, None] * ways, points)
                weights = weights + away * (1 - weights)
        return Attention(points, weights)

    def _looks_away(self, name: str, gaze: Gaze) -> tuple[Array, Array]:
        """Return (T,) shares that say when the eyes are elsewhere, and (T, 3) where, along the body's axes."""
        rng, looks = self._rng(name, LOOKS), self.seconds / gaze.seconds
        looks = looks + 2 * rng.random() + LOOK_SPREAD * wander(rng, looks, 1, LOOK_PERIODS)[:, 0]
        phase, turn = looks % 1, LOOK_TURNS / gaze.seconds
        away = ease(phase, 0, turn) * ease(gaze.away - phase, 0, turn) if gaze.away < 1 else np.ones(len(looks))
        sides = 1 - 2 * (np.floor(looks) % 2) if gaze.alternates else self.aside
        yaw, up = np.radians(gaze.aside) * sides * np.minimum(self.amounts[name], 1), np.radians(gaze.up)
        return away, np.c_[np.sin(yaw) * np.cos(up), -np.cos(yaw) * np.cos(up), np.full(len(yaw), np.sin(up))]
