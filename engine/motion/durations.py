"""The durations of reaches, carries and releases."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class TimingSettings:
    """How long the basic moves take at the usual pace, and how much they overlap."""

    shortest: float = 0.92  # the least random factor on a move's duration
    longest: float = 1.1  # and the greatest
    reach: float = 0.72  # seconds, before the distance is counted
    reach_per_metre: float = 0.9  # seconds
    hold: float = 1e-3  # seconds of the segment that puts a hand in its grasp, where it then stays
    firm_up: float = 0.03  # seconds from contact to the prop's first move
    firm_up_per_kilogram: float = 0.1  # seconds
    release_delay: float = 0.04  # seconds of stillness before a hand lets go
    release: float = 0.7  # seconds, before the distance is counted
    brief_release: float = 0.5  # likewise, for a hand that will take hold again
    release_per_metre: float = 0.8  # seconds
    short_carry: float = 0.8  # the factor on a carry's duration, before the distance is counted
    carry_per_metre: float = 0.8  # added to that factor
    light_carry: float = 0.95  # a second factor, before the mass is counted
    carry_per_kilogram: float = 0.3  # added to that factor
    overlap: float = 0.3  # the share of a move, at its end, in which the next may begin
    carry_early: float = 0.3  # the share of a carry that may lie before the end of the last move
    glide_early: float = 0.2  # likewise for a glide
    lift_at: float = 0.1  # the share of a carry at which the "lift" beat is marked


TIMING = TimingSettings()
