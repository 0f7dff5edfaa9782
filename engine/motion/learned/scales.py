"""Normalising each kind of segment to the size of the diffusion's noise, and back."""

from __future__ import annotations

from dataclasses import dataclass

from ...arrays import Array


@dataclass(frozen=True, eq=False)
class Scale:
    """The (frames, channels) mean and spread of one kind's departures from their origins."""

    mean: Array
    spread: Array

    def inward(self, departures: Array) -> Array:
        return (departures - self.mean) / self.spread

    def outward(self, values: Array) -> Array:
        return self.mean + self.spread * values
