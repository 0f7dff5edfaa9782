"""The tremor, sway and sag that a step's manner lays over its hands and its prop."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import UP, Array
from ..manner.spells import Spell, amounts_at
from ..manner.table import MANNERS, amounts_of
from ..manner.traits import Unrest
from ..maths.waves import wander
from ..scene.prop import Prop
from ..scene.scene import HandId
from .motion import Motion, TimedStep

FADE = 0.45  # seconds in which it comes and goes, inside its step
LONGEST_REACH = 3.0  # seconds before a hand has its prop, from which it is on its way
TREMOR_PERIODS, SWAY_PERIODS, FIDGET_PERIODS = (0.2, 0.34), (1.4, 3.0), (0.35, 0.9)  # seconds
TREMOR_TURN = 5.0  # radians for each metre of tremor
SWAY_AXES = np.array([1, 1, 0.6])  # an arm sways less against gravity


@dataclass(frozen=True, eq=False)
class Restlessness:
    """The manners of one hand or prop over T moments. It is false if they have nothing to add."""

    times: Array
    amounts: dict[str, Array]  # (T,) each
    seed: tuple[int, ...]

    @staticmethod
    def of_prop(motion: Motion, prop: Prop, seed: tuple[int, ...]) -> Restlessness:
        """A prop whose step gives a distance, an angle or a place may tremble, but it does not sag or sway."""
        spells = []
        for timed in (timed for timed in motion.steps if timed.prop is prop):
            step, spell = timed.step, _spell(motion, timed, timed.start - timed.step.pause)
            if step.metres is not None or step.degrees is not None or any(step.offset):
                spell = replace(spell, amounts={n: a for n, a in spell.amounts.items() if _stays(MANNERS[n].unrest)})
            spells.append(spell)
        return _during(spells, motion, seed)

    @staticmethod
    def of_hand(motion: Motion, hand: HandId, seed: tuple[int, ...]) -> Restlessness:
        """A hand has the manner of each step in which it is on the prop, from when it sets off."""
        spells: list[Spell] = []
        for timed in motion.steps:
            own = (
                each for each in motion.holdings if each.hand == hand and timed.prop in (each.prop, each.prop.parent)
            )
            if takes := [each.start for each in own if each.start < timed.end and each.end > timed.start]:
                sets_off = max([takes[0] - LONGEST_REACH, *(spell.end for spell in spells)])
                spells.append(_spell(motion, timed, min(sets_off, timed.start - timed.step.pause)))
        return _during(spells, motion, seed)

    def __bool__(self) -> bool:
        return bool(self.amounts)

    def of(self, trait: Callable[[Unrest], float]) -> Array:
        """Return the (T,) sum of one trait."""
        return sum((amount * trait(MANNERS[name].unrest) for name, amount in self.amounts.items()), 0 * self.times)

    def moves(self, near: Array, wide: Array, levers: Array, turning: float = 1.0) -> Array:
        """Return (T, 6) rotation vectors and shifts, in real metres.

        `near` and `wide` are the (T,) shares of the room that a tremor and a sway need. A wrist droops about the
        (T, 3) `levers`, and every turn is `turning` times as large.
        """
        rng = np.random.default_rng(self.seed)
        tremor, sway = (wander(rng, self.times, 6, periods) for periods in (TREMOR_PERIODS, SWAY_PERIODS))
        tremor *= (near * self.of(lambda each: each.tremor))[:, None]
        turns = np.radians(self.of(lambda each: each.wobble)[:, None] * sway[:, :3])
        turns += np.radians(self.of(lambda each: each.droop))[:, None] * levers
        shifts = self.of(lambda each: each.sway)[:, None] * sway[:, 3:] * SWAY_AXES
        shifts -= self.of(lambda each: each.sag)[:, None] * UP
        return np.c_[
            turning * (wide[:, None] * turns + TREMOR_TURN * tremor[:, :3]), wide[:, None] * shifts + tremor[:, 3:]
        ]

    def bends(self) -> Array:
        """Return the (T, 5) degrees by which an empty hand's digits bend."""
        waves = wander(np.random.default_rng([*self.seed, 0, 1]), self.times, 5, FIDGET_PERIODS)
        return self.of(lambda each: each.curl)[:, None] + self.of(lambda each: each.fidget)[:, None] * waves


def _stays(unrest: Unrest) -> bool:
    return not (unrest.sag or unrest.sway or unrest.droop or unrest.wobble)


def _spell(motion: Motion, timed: TimedStep, start: float) -> Spell:
    """Return a step's spell. The last of a shot has no end, or a sagging prop would rise as the clip stops."""
    step, is_last = timed.step, timed is motion.steps[-1]
    return Spell(start, np.inf if is_last else timed.end, amounts_of(step.manners, 0.0, True))


def _during(spells: list[Spell], motion: Motion, seed: tuple[int, ...]) -> Restlessness:
    amounts = amounts_at(spells, motion.times, FADE)
    return Restlessness(motion.times, {name: each for name, each in amounts.items() if each.any()}, seed)
