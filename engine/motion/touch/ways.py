"""The directions that a prompt names."""

from __future__ import annotations

from ...arrays import UP, Array
from ...scene.performer import Performer


def directions_of(performer: Performer) -> dict[str | None, Array]:
    """Return the (3,) unit vector of each straight direction that a step can have, as a performer sees it."""
    left, forward = performer.outward("left"), performer.forward
    return {"up": UP, "down": -UP, "left": left, "right": -left, "away": forward, "nearer": -forward}
