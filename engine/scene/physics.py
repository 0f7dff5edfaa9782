"""What a prop in flight obeys: gravity, and how things bounce and slide."""

from __future__ import annotations

from dataclasses import dataclass, field

EARTH = (0.0, 0.0, -9.81)  # m/s²


@dataclass(frozen=True)
class Material:
    """How an object's surface behaves in a collision. As in Blender, the values of two that meet are multiplied."""

    bounciness: float  # the share of its speed that is left after an impact, from 0 to 1
    friction: float


@dataclass(frozen=True)
class Physics:
    gravity: tuple[float, float, float] = EARTH  # the user's metres per second squared
    materials: dict[str, Material] = field(default_factory=dict)  # by the names of meshes; others are guessed
