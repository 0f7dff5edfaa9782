"""Phrases, the stretches of motion that the model draws one at a time, and the states that they start from.

A step is a few phrases: reach and act, or fetch, regrip and act. Each starts and ends with everything at rest.
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...arrays import Array
from ...hand.joints import Posture
from ...hand.skeleton import Side, other_side
from ...scene.performer import Performer
from .shape import Shape


@dataclass(frozen=True)
class Kind:
    name: str
    verb: Literal["reach", "carry", "regrip", "release"]
    frames: int  # into which it is divided, however long it lasts
    moving: tuple[bool, bool] = (False, False)  # the leading hand and the other; one that holds moves over the prop

    @property
    def moves_prop(self) -> bool:
        return self.verb in ("carry", "regrip")


LEAD, OTHER, BOTH = (True, False), (False, True), (True, True)
KINDS = {
    kind.name: kind
    for kind in (
        Kind("reach", "reach", 16, LEAD),
        Kind("fetch", "reach", 16, LEAD),  # for a grasp that only gets the prop ready
        Kind("join", "reach", 16, OTHER),
        Kind("reach both", "reach", 16, BOTH),
        Kind("regrip", "regrip", 32, LEAD),  # the prop slides into another grasp
        Kind("move", "carry", 32),  # to where the next grasp is taken
        Kind("set down", "carry", 32),
        Kind("act", "carry", 32),
        Kind("long act", "carry", 96),
        Kind("work", "carry", 96, BOTH),  # an act in which fingers press, twist or rub
        Kind("release", "release", 16, LEAD),
        Kind("loosen", "release", 16, LEAD),  # to take hold again
        Kind("release other", "release", 16, OTHER),
        Kind("release both", "release", 16, BOTH),
    )
}
ACTS = ("act", "long act", "work")
END, SWAP = "end", "swap"  # the step is done; the other hand should lead it
CHOICES = (*KINDS, END, SWAP)


@dataclass(frozen=True, eq=False)
class State:
    shape: Shape
    performer: Performer
    table_height: float
    pose: Array  # (4, 4) of the prop
    rest: Array  # its pose when it last rested
    hands: dict[Side, Posture]  # both, each a batch of one in the prop's space
    holding: frozenset[Side]
    lead: Side
    action: str
    history: tuple[str, ...] = ()  # the kinds of the step's phrases so far

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.lead, other_side(self.lead)

    def movers(self, kind: Kind) -> list[Side]:
        return [side for side, moves in zip(self.sides, kind.moving) if moves]

    def allows(self, kind: Kind) -> bool:
        """Whether the hands are where such a phrase starts."""
        movers = set(self.movers(kind))
        if kind.verb == "reach":
            return not movers & self.holding
        return bool(self.holding) if kind.verb == "carry" else movers <= self.holding

    def after(self, phrase: Phrase) -> State:
        kind, pose, holding = phrase.kind, phrase.prop[-1], self.holding
        left_behind = np.linalg.inv(pose) @ self.pose
        hands = {side: phrase.hands[side][-1:] if side in phrase.hands else hand for side, hand in self.hands.items()}
        hands = {side: hand if side in holding else hand.moved(left_behind) for side, hand in hands.items()}
        if kind.verb in ("reach", "release"):
            holding = holding.symmetric_difference(phrase.hands)
        rest = pose if kind.name == "set down" else self.rest
        return replace(self, pose=pose, rest=rest, hands=hands, holding=holding, history=(*self.history, kind.name))


@dataclass(frozen=True, eq=False)
class Phrase:
    kind: Kind
    seconds: float
    prop: Array  # (T, 4, 4)
    # The hands that move, in the prop's space. For one that does not hold the prop, that space stays as it starts.
    hands: dict[Side, Posture]
    clearance: Array | None = None  # (T,) the height over the table that the model meant the prop to have


def leading(sides: Container[Side]) -> Side:
    """Of the hands that are on the prop, the one that the networks see first."""
    return "right" if "right" in sides else "left"
