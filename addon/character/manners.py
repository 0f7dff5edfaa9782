"""The manners of takes' steps, as a character's body shows them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import inf

from ...engine.body.bearing import FADE
from ...engine.manner.spells import Spell
from ...engine.manner.table import amounts_of
from ..takes.record import Actor, KeyedBeat, Take

TAKING = ("receive", "catch")  # in a step of another performer's


def spells_in(takes: Sequence[Take], partners: Sequence[Actor], fps: float) -> Iterator[Spell]:
    """Yield a spell for each step with a manner that is done by the one actor of some takes, in the scene's seconds.

    It lasts from the end of the step before, so through a pause or a walk. That of a take's last step fades after the
    take, unless another take follows.
    """
    for take in takes:
        beats, since, side = take.actors[0].beats, float(take.start), next(iter(take.moved), "right")
        theirs = [[beat for beat in actor.beats if take.start <= beat.frame <= take.end] for actor in partners]
        next_take = min((other.start for other in takes if other.start > take.start), default=inf)
        for number, step in enumerate(take.steps):
            side = next((beat.side for beat in beats if beat.step == number), side)
            end = min(take.end + FADE * fps, next_take) if number == len(take.steps) - 1 else step.last
            amounts = amounts_of(step.manners.items(), step.hesitation, step.looks)
            if amounts and all(_claim(beats, number) >= _claim(each, number) for each in theirs):
                yield Spell(min(step.first, since) / fps, end / fps, amounts, 1.0 if side == "right" else -1.0)
            since = max(since, step.last)


def _claim(beats: list[KeyedBeat], number: int) -> tuple[int, bool]:
    """Return what is greatest for the performer who does a step: it has the latest beats, and is not only the taker."""
    last = max((beat.step for beat in beats if beat.step <= number), default=-1)
    return last, not any(beat.step == last and beat.action in TAKING for beat in beats)
