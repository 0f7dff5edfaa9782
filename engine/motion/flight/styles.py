"""Ways of throwing, as data. Places and directions are (outwards, along the throw, up), in adult metres."""

from __future__ import annotations

from dataclasses import dataclass, replace

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Style:
    """The arm's swing: from a wind-up, through the release, to the end of the follow-through."""

    wrist: Triple  # at the release, from the shoulder; for two hands, from between the shoulders
    hand: tuple[Triple, Triple] | None  # the ways that the fingers and the palm then face; None keeps the prop as it is
    fastest: float  # m/s with which an adult gets a light prop away
    swing_seconds: float  # from the wind-up to the release, unless the swing would be longer than `longest`
    longest: float
    flatness: float  # how much more level the swing is than the flight that it begins
    cocked: Triple  # what a swing of full length adds to the wind-up
    turns: tuple[float, float]  # radians by which such a swing pitches the hand forwards, before and after the release
    curl: Triple  # what it adds to the follow-through
    follow_seconds: float
    ready: float  # the share of the way from the wind-up to the release at which the prop is first held
    wind_seconds: float  # from there back to the wind-up


UNDERHAND = Style(
    wrist=(0.01, 0.33, -0.25),
    hand=((-0.15, 1.0, -0.15), (-0.45, 0.25, 1.0)),
    fastest=7.0,
    swing_seconds=0.24,
    longest=0.4,
    flatness=0.9,
    cocked=(0.05, 0.0, 0.0),
    turns=(-0.6, -0.55),
    curl=(-0.02, -0.01, 0.1),
    follow_seconds=0.32,
    ready=0.7,
    wind_seconds=0.42,
)
UPWARD = replace(
    UNDERHAND,
    wrist=(-0.03, 0.3, -0.22),
    hand=((-0.2, 1.0, 0.1), (-0.45, -0.1, 1.0)),
    swing_seconds=0.17,
    longest=0.26,
    flatness=0.0,
    cocked=(0.0, 0.0, 0.0),
    turns=(-0.3, -0.15),
    curl=(0.0, 0.0, -0.04),
    follow_seconds=0.23,
    ready=0.55,
    wind_seconds=0.3,
)
OVERHAND = Style(
    wrist=(0.09, 0.26, 0.2),
    hand=((-0.15, 0.15, 1.0), (-0.3, 1.0, -0.1)),
    fastest=13.0,
    swing_seconds=0.2,
    longest=0.42,
    flatness=1.0,
    cocked=(0.12, 0.0, 0.0),
    turns=(0.9, 1.2),
    curl=(-0.2, 0.0, -0.38),
    follow_seconds=0.38,
    ready=0.3,
    wind_seconds=0.36,
)
FROM_THE_CHEST = replace(
    OVERHAND,
    wrist=(0.0, 0.4, -0.02),
    hand=None,
    fastest=8.0,
    longest=0.2,
    cocked=(0.0, 0.0, -0.04),
    turns=(0.15, 0.2),
    curl=(0.0, -0.03, -0.05),
    follow_seconds=0.26,
    ready=0.6,
)
SCOOPED = replace(UNDERHAND, wrist=(0.0, 0.38, -0.2), hand=None, longest=0.24, cocked=(0, 0, 0), turns=(-0.3, -0.2))
DROPPED = replace(UPWARD, hand=None, longest=0.0, curl=(0.0, 0.0, 0.0), follow_seconds=0.14)


def style_of(action: str, goes_up: bool, hands: int) -> Style:
    if action == "drop":
        return DROPPED
    if goes_up:
        return UPWARD if hands == 1 else replace(UPWARD, wrist=SCOOPED.wrist, hand=None, turns=(0.0, 0.0))
    return ((UNDERHAND, SCOOPED), (OVERHAND, FROM_THE_CHEST))[action == "throw"][hands - 1]
