"""The kinds of segment that the model samples one at a time, and the states that they start from.

A step is a few segments: reach and act, or fetch, regrip and act. Each starts and ends with everything at rest.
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
from .shape import PropFeatures

CHECK_FPS = 30  # at which samples are tested, whatever the clip's rate
SHORT_FRAMES = 32  # a segment with more has room for a rhythm


@dataclass(frozen=True)
class SegmentKind:
    name: str
    verb: Literal["reach", "carry", "regrip", "release"]
    frames: int  # into which it is divided, however long it lasts
    moving: tuple[bool, bool] = (False, False)  # the leading hand and the other; one that holds moves over the prop

    @property
    def is_long(self) -> bool:
        return self.frames > SHORT_FRAMES

    @property
    def moves_prop(self) -> bool:
        return self.verb in ("carry", "regrip")


LEAD, OTHER, BOTH = (True, False), (False, True), (True, True)
KINDS = {
    kind.name: kind
    for kind in (
        SegmentKind("reach", "reach", 16, LEAD),
        SegmentKind("fetch", "reach", 16, LEAD),  # for a grasp that only gets the prop ready
        SegmentKind("join", "reach", 16, OTHER),
        SegmentKind("reach both", "reach", 16, BOTH),
        SegmentKind("regrip", "regrip", 32, LEAD),  # the prop slides into another grasp
        SegmentKind("move", "carry", 32),  # to where the next grasp is taken
        SegmentKind("set down", "carry", 32),
        SegmentKind("act", "carry", 32),
        SegmentKind("long act", "carry", 96),
        SegmentKind("work", "carry", 96, BOTH),  # an act in which fingers press, twist or rub
        SegmentKind("release", "release", 16, LEAD),
        SegmentKind("loosen", "release", 16, LEAD),  # to take hold again
        SegmentKind("release other", "release", 16, OTHER),
        SegmentKind("release both", "release", 16, BOTH),
    )
}
ACTS = ("act", "long act", "work")
END, SWAP = "end", "swap"  # the step is done; the other hand should lead it
CHOICES = (*KINDS, END, SWAP)


@dataclass(frozen=True, eq=False)
class State:
    """The prop and both hands between two segments."""

    shape: PropFeatures
    performer: Performer
    table_height: float
    pose: Array  # (4, 4) of the prop
    rest: Array  # its pose when it last rested
    hands: dict[Side, Posture]  # both, each a batch of one in the prop's space
    holding: frozenset[Side]
    lead: Side
    action: str
    history: tuple[str, ...] = ()  # the kinds of the step's segments so far

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.lead, other_side(self.lead)

    def movers(self, kind: SegmentKind) -> list[Side]:
        """Return the hands that move in a kind of segment."""
        return [side for side, moves in zip(self.sides, kind.moving) if moves]

    def allows(self, kind: SegmentKind) -> bool:
        """Return whether the hands hold, or are free, as a kind of segment needs at its start."""
        movers = set(self.movers(kind))
        if kind.verb == "reach":
            return not movers & self.holding
        return bool(self.holding) if kind.verb == "carry" else movers <= self.holding

    def after(self, segment: SampledSegment) -> State:
        """Return the state at the end of a segment."""
        kind, pose, holding = segment.kind, segment.prop[-1], self.holding
        left_behind = np.linalg.inv(pose) @ self.pose
        hands = {side: segment.hands[side][-1:] if side in segment.hands else hand for side, hand in self.hands.items()}
        hands = {side: hand if side in holding else hand.moved(left_behind) for side, hand in hands.items()}
        if kind.verb in ("reach", "release"):
            holding = holding.symmetric_difference(segment.hands)
        rest = pose if kind.name == "set down" else self.rest
        return replace(self, pose=pose, rest=rest, hands=hands, holding=holding, history=(*self.history, kind.name))


@dataclass(frozen=True, eq=False)
class SampledSegment:
    """One segment, as it was recorded or sampled."""

    kind: SegmentKind
    seconds: float
    prop: Array  # (T, 4, 4)
    # The hands that move, in the prop's space. For one that does not hold the prop, that space stays as it starts.
    hands: dict[Side, Posture]
    clearance: Array | None = None  # (T,) the height over the table that the model meant the prop to have


def leading(sides: Container[Side]) -> Side:
    """Return which of the hands on the prop the networks see first."""
    return "right" if "right" in sides else "left"
