"""When manners are shown, and how they ease in and out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..maths.easing import ease

JOINED = 0.05  # seconds between two spells, within which they are one


@dataclass(frozen=True, eq=False)
class Spell:
    """The seconds in which one step's manners are shown."""

    start: float
    end: float
    amounts: dict[str, float]  # as `amounts_of` gives them
    aside: float = 0.0  # 1 if the right hand does the step, so that the free side is the left, and -1 if the left does


def envelope(spans: Iterable[tuple[float, float, float]], times: Array, fade: float) -> Array:
    """Return the (T,) amount of some spans, each a start, an end and an amount. Of two at once, the greater counts.

    It is 0 outside them, and eases in and out within `fade` seconds. What two neighbours share does not dip.
    """
    spans, amounts, below = sorted(spans), np.zeros(len(times)), 0.0
    for level in sorted({amount for _, _, amount in spans}):
        joined: list[list[float]] = []
        for start, end, _ in (span for span in spans if span[2] >= level):
            if joined and start <= joined[-1][1] + JOINED:
                joined[-1][1] = max(joined[-1][1], end)
            else:
                joined.append([start, end])
        for start, end in joined:
            amounts += (level - below) * ease(times - start, 0, fade) * ease(end - times, 0, fade)
        below = level
    return amounts


def amounts_at(spells: Sequence[Spell], times: Array, fade: float) -> dict[str, Array]:
    """Return the (T,) amounts of each manner that any of some spells has."""
    names = dict.fromkeys(name for spell in spells for name in spell.amounts)
    return {
        name: envelope(((s.start, s.end, s.amounts[name]) for s in spells if name in s.amounts), times, fade)
        for name in names
    }
