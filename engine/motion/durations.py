"""How long reaches, carries and releases take, how much that varies, and what a load does to it.

The laws and spreads are fitted to the 12 training people of UE_ADL.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..maths.easing import ease

UNNOTICED, CRUSHING = 0.35, 9.0  # kg in one hand: the most that does not show, and the least that shows in full
FEATHER, FEATHERY = 0.1, -0.12  # kg up to which a prop is light, if the user says so, and its heaviness then
WIDEST_SPREAD = 2.0  # standard deviations; no draw is further out, so that "slowly" is always slow


@dataclass(frozen=True)
class TimingSettings:
    """How long the basic moves take at the usual pace, and how much they overlap."""

    take_spread: float = 0.15  # the standard deviation of log duration between people, which all of a take shares
    move_spread: float = 0.11  # and between one person's moves
    peak_spread: float = 0.05  # of the share of a move's time at which it is fastest
    reach: float = 1.3  # seconds for a metre
    reach_power: float = 0.16  # of the distance; the fingers need their time, however near the prop is
    release: float = 1.4  # seconds for a metre
    brief_release: float = 1.25  # likewise, for a hand that will take hold again
    release_power: float = 0.3
    carry: float = 1.8  # the factor on a waypoint's seconds, for a metre
    carry_power: float = 0.48
    shortest_way: float = 0.16  # metres; a shorter move takes as long as this one
    quickest_carry: float = 0.62  # seconds
    landing: float = 1.2  # a factor, for a carry that sets the prop down
    heavy_carry: float = 0.9  # added to a factor of 1 by a crushing load
    carry_peak: float = 0.39  # the share of a carry's time at which it is fastest
    landing_peak: float = 0.45  # likewise if it sets the prop down
    heavy_peak: float = 0.1  # added to those by a crushing load, which is slow to get going
    contact_speed: float = 0.1  # m/s with which the wrist gets to the prop
    most_contact_speed: float = 0.7  # of a short reach's mean speed
    landing_speed: float = 0.1  # of a carry's mean speed, with which the prop gets to its support
    closing: float = 0.75  # seconds from the first touch until the grip has settled
    least_closing: float = 0.4  # seconds to which the end of an activity may cut that short
    taking_over: float = 0.25  # seconds for which a hand keeps hold after another has come to take the prop
    loosening: float = 0.5  # seconds before a release in which the grip relaxes
    least_loosening: float = 0.12  # seconds
    firm_up: float = 0.02  # seconds from the first touch to the prop's first move
    heavy_firm_up: float = 0.45  # seconds that a crushing load adds. The grip goes on closing for as long again
    release_delay: float = 0.08  # seconds from a prop's landing until the pads leave it
    heavy_release_delay: float = 0.2  # seconds that a crushing load adds
    overlap: float = 0.3  # the share of a move, at its end, in which the next may begin
    carry_overlap: float = 0.36  # the share of a carry, at either end, that it may have in common with another move
    glide_early: float = 0.2  # the share of a glide that may lie before the end of the last move
    lift_at: float = 0.1  # the share of a carry at which the "lift" beat is marked

    def reach_seconds(self, metres: float) -> float:
        return self.reach * max(metres, self.shortest_way) ** self.reach_power

    def final_speed(self, metres: float) -> float:
        """Return the share of its mean speed with which a reach ends."""
        return min(self.contact_speed * self.reach_seconds(metres) / (metres + 1e-9), self.most_contact_speed)

    def release_seconds(self, metres: float, briefly: bool) -> float:
        return (self.brief_release if briefly else self.release) * max(metres, self.shortest_way) ** self.release_power

    def carry_seconds(self, usual: float, metres: float, heaviness: float, lands: bool) -> float:
        """Return a carry's length from a waypoint's seconds. Far and heavy take longer, and so does setting down."""
        seconds = max(usual * self.carry * max(metres, self.shortest_way) ** self.carry_power, self.quickest_carry)
        return seconds * (1 + self.heavy_carry * heaviness) * (self.landing if lands else 1)


TIMING = TimingSettings()


def deviation(rng: np.random.Generator, spread: float) -> float:
    """Return a normal draw with a standard deviation of `spread`, without its tails."""
    return spread * float(np.clip(rng.normal(), -WIDEST_SPREAD, WIDEST_SPREAD))


def heaviness(kilograms: float, hands: int, is_given: bool) -> float:
    """Return how much a load shows, from 0 to 1. It is a little under 0 for a prop that is given as light."""
    if is_given and kilograms <= FEATHER:
        return FEATHERY
    share = np.log(kilograms / max(hands, 1) ** 0.5 / UNNOTICED) / np.log(CRUSHING / UNNOTICED)
    return float(ease(np.asarray(share)))
