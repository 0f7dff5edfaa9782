"""How weapons and long tools are carried and worked, as data.

Directions and offsets are (outwards on the leading hand's side, forwards, up), and offsets are in adult metres.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from ..scene.parts import Parts

Vector = tuple[float, float, float]
DOWN = (0.0, 0.0, -1.0)


@dataclass(frozen=True)
class Stance:
    """A pose of a wielded prop. Within its freedom, the arms' comfort and the room round it decide."""

    offset: Vector  # of `point` from `landmark`
    pointing: Vector  # of the working end
    edge: Vector = DOWN  # where a blade's edge, the knuckles round a shaft, or a gun's underside faces
    point: Literal["grip", "sight"] = "grip"
    landmark: Literal["shoulders", "eyes"] = "shoulders"
    play: Vector = (0.08, 0.08, 0.08)  # metres by which the place may move
    leeway: float = 25.0  # degrees by which the working end may turn away
    roll: float = 50.0  # and by which the prop may roll
    grounded: bool = False  # the working end slopes down until it rests on the table or the floor
    shouldered: bool = False  # the level offsets are the butt's from the shoulder, to which it is then drawn back


@dataclass(frozen=True)
class Wielding:
    """The stances of one sort of prop. A blow begins at its first stance, and passes through the rest."""

    ready: Stance
    aim: Stance
    swing: tuple[Stance, ...]
    chop: tuple[Stance, ...]  # a swing downwards
    stab: tuple[Stance, ...]
    sweep: tuple[Stance, ...]

    def stances_of(self, action: str) -> tuple[Stance, ...]:
        """Return those that an action passes through, beside `ready`."""
        rows = {"aim": (self.aim,), "fire": (self.aim,), "swing": self.swing, "stab": self.stab, "sweep": self.sweep}
        return rows.get(action, ())


AHEAD = (0.0, 1.0, 0.0)
POINTED = Stance((0.12, 0.5, -0.06), AHEAD, play=(0.12, 0.12, 0.15), leeway=0, roll=110)
STABBING = (replace(POINTED, offset=(0.2, 0.22, -0.2)), replace(POINTED, offset=(0.14, 0.56, -0.16)))
SWEEPING = (
    Stance((0.3, 0.42, -0.14), (-0.55, 0.85, 0.0), grounded=True, play=(0.12, 0.12, 0.15), leeway=12, roll=120),
    Stance((0.14, 0.36, -0.14), (-0.95, 0.3, 0.0), grounded=True, play=(0.12, 0.12, 0.15), leeway=12, roll=120),
)
ONE_HANDED = Wielding(
    Stance((0.17, 0.36, -0.14), (-0.15, 0.6, 0.8), AHEAD),
    POINTED,
    (
        Stance((0.33, 0.17, 0.13), (0.25, -0.55, 0.8), (0.3, 0.8, 0.5)),
        Stance((0.27, 0.42, 0.06), (0.45, 0.35, 0.8), (-0.3, 0.9, -0.2)),
        Stance((0.06, 0.52, -0.09), (0.0, 0.95, 0.3), (-0.6, 0.2, -0.7)),
        Stance((-0.13, 0.4, -0.17), (-0.8, 0.6, 0.0), (-0.3, -0.4, -0.8)),
    ),
    (
        Stance((0.24, 0.2, 0.24), (0.05, -0.7, 0.7), (0.0, 0.7, 0.7)),
        Stance((0.18, 0.45, 0.12), (0.0, 0.3, 0.95), AHEAD),
        Stance((0.12, 0.5, -0.16), (-0.1, 1.0, 0.1)),
    ),
    STABBING,
    SWEEPING,
)
TWO_HANDED = Wielding(
    Stance((0.04, 0.37, -0.1), (0.0, 0.55, 0.83), AHEAD),
    replace(POINTED, offset=(0.03, 0.48, -0.14)),
    (
        Stance((0.2, 0.24, 0.1), (0.4, -0.4, 0.8), (0.5, 0.8, 0.2)),
        Stance((0.17, 0.4, 0.03), (0.5, 0.35, 0.8), (-0.3, 0.9, -0.2)),
        Stance((0.0, 0.5, -0.1), (0.0, 0.95, 0.3), (-0.6, 0.2, -0.7)),
        Stance((-0.17, 0.38, -0.15), (-0.8, 0.6, 0.05), (-0.3, -0.4, -0.8)),
    ),
    (
        Stance((0.05, 0.25, 0.3), (0.1, -0.5, 0.85), (0.0, 0.85, 0.5)),
        Stance((0.03, 0.44, 0.14), (0.0, 0.3, 0.95), AHEAD),
        Stance((0.02, 0.5, -0.14), (0.0, 1.0, 0.15)),
    ),
    (replace(POINTED, offset=(0.08, 0.3, -0.2)), replace(POINTED, offset=(0.03, 0.56, -0.17))),
    SWEEPING,
)
BATTING = (
    Stance((0.22, 0.22, 0.04), (0.3, -0.45, 0.85), (0.6, 0.8, 0.2), roll=70),
    Stance((0.22, 0.34, -0.1), (0.85, 0.15, 0.5), (0.0, 1.0, -0.3), roll=70),
    Stance((0.0, 0.5, -0.14), (0.05, 1.0, 0.2), (-0.6, 0.1, -0.8), roll=70),
    Stance((-0.2, 0.36, -0.09), (-0.85, 0.3, 0.45), (-0.4, 0.6, -0.6), roll=90),
)
BAT_READY = Stance((0.08, 0.33, -0.08), (0.15, 0.35, 0.9), AHEAD)
# The leading hand is behind the other, on a shaft or a stock.
LEVELLED = replace(POINTED, offset=(0.16, 0.2, -0.16), roll=150)
SPREAD_HANDS = Wielding(
    Stance((0.2, 0.27, -0.15), (-0.8, 0.55, 0.2), roll=150),
    LEVELLED,
    (
        Stance((0.13, 0.3, -0.16), (0.1, 0.6, 0.8), roll=150),
        Stance((0.15, 0.3, -0.15), (-0.3, 0.9, 0.35), roll=150),
        Stance((0.14, 0.32, -0.14), (-0.9, 0.4, 0.05), roll=150),
    ),
    (Stance((0.16, 0.3, -0.12), (-0.3, 0.4, 0.85), roll=150), Stance((0.16, 0.25, -0.12), (-0.4, 0.9, 0.05), roll=150)),
    (replace(LEVELLED, offset=(0.21, 0.02, -0.2)), replace(LEVELLED, offset=(0.14, 0.3, -0.18))),
    (
        replace(SWEEPING[0], offset=(-0.02, 0.24, -0.1), pointing=(-0.3, 0.95, 0.0), roll=180),
        replace(SWEEPING[1], offset=(-0.02, 0.28, -0.1), pointing=(-0.95, 0.3, 0.0), roll=180),
    ),
)
SIGHTED = Stance((0.032, 0.46, -0.012), AHEAD, point="sight", landmark="eyes", play=(0.0, 0.07, 0.0), leeway=0, roll=10)
PISTOL = replace(ONE_HANDED, ready=Stance((0.15, 0.38, -0.13), (-0.2, 1.0, -0.05), leeway=15, roll=20), aim=SIGHTED)
RIFLE = replace(
    SPREAD_HANDS,
    ready=Stance((0.15, 0.27, -0.14), (-0.65, 0.72, 0.22), roll=25),
    aim=replace(SIGHTED, offset=(-0.09, 0.1, -0.045), play=(0.02, 0.0, 0.025), roll=8, shouldered=True),
)
STOCKLESS = replace(RIFLE, aim=replace(SIGHTED, offset=(0.032, 0.22, -0.03)))
SPRAY = replace(
    PISTOL,
    aim=Stance((0.14, 0.45, -0.02), AHEAD, leeway=0, roll=12),
    ready=replace(PISTOL.ready, offset=(0.16, 0.36, -0.04)),
)
AT_WORK = Stance((0.13, 0.36, -0.13), (-0.45, 0.85, 0.25), (-0.2, 0.2, -1.0), roll=75)
JAWS = replace(ONE_HANDED, ready=AT_WORK)
TORCH = replace(ONE_HANDED, ready=Stance((0.26, 0.36, 0.0), (0.0, 0.2, 1.0), AHEAD, leeway=12))
FLASHLIGHT = replace(ONE_HANDED, ready=Stance((0.17, 0.36, -0.16), (-0.3, 0.9, 0.3), roll=110))


def wielding_of(parts: Parts, hands: int) -> Wielding:
    """Return the stances for a prop in so many hands."""
    style, apart = parts.traits.style, hands == 2 and parts.second_grip is not None
    if style == "gun":
        return PISTOL if parts.second_grip is None else STOCKLESS if parts.butt is None else RIFLE
    if style == "spray":
        return SPRAY
    if parts.traits.has_jaws:
        return JAWS
    if apart and parts.traits.has_long_shaft:
        return SPREAD_HANDS
    if hands == 2:
        return replace(TWO_HANDED, swing=BATTING, ready=BAT_READY) if style == "bat" else TWO_HANDED
    if not parts.works_sideways:
        return FLASHLIGHT
    return TORCH if style == "torch" else ONE_HANDED
