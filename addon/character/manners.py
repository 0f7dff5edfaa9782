"""The manners of takes' steps, as a character's body shows them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...engine.body.bearing import FADE
from ...engine.manner.spells import Spell
from ...engine.manner.table import amounts_of
from ..takes.record import Actor, Take


def spells_in(takes: Sequence[Take], fps: float) -> Iterator[Spell]:
    """Yield a spell for each step with a manner that the first actor of some takes does, in the scene's seconds.

    It lasts from the end of the step before, so through a pause or a walk. That of a take's last step fades after the
    take, unless another take follows.
    """
    for take in takes:
        beats, since, side = take.actors[0].beats, float(take.start), next(iter(take.moved), "right")
        next_take = min((other.start for other in takes if other.start > take.start), default=float("inf"))
        for number, step in enumerate(take.steps):
            side = next((beat.side for beat in beats if beat.step == number), side)
            end = min(take.end + FADE * fps, next_take) if number == len(take.steps) - 1 else step.last
            amounts = amounts_of(step.manners.items(), step.hesitation, step.looks)
            if amounts and _doer(take, number) is take.actors[0]:
                yield Spell(min(step.first, since) / fps, end / fps, amounts, 1.0 if side == "right" else -1.0)
            since = max(since, step.last)


def _doer(take: Take, number: int) -> Actor:
    """Return who does a step: the actor with the first of its beats, or else with the last beat before it.

    Whoever takes or catches a prop in that step does not share its manner.
    """
    beats = [(beat, actor) for actor in take.actors for beat in actor.beats if beat.action not in ("receive", "catch")]
    own = sorted((each for each in beats if each[0].step <= number), key=lambda each: (-each[0].step, each[0].frame))
    catchers = (actor for actor in take.actors if any(beat.step == number for beat in actor.beats))
    if take.steps[number].action == "catch" or not own:
        return next(catchers, take.actors[0])
    return own[0][1]
