"""Which links of a hand-held prop move on its joints."""

from __future__ import annotations

from .prop import Prop


def mover_of(prop: Prop, number: int) -> int | None:
    """Return the number of the link on whose joint a link moves: itself or one that carries it. None is the base."""
    numbers = {link.name: each for each, link in enumerate(prop.links)}
    for _ in prop.links:
        link = prop.links[number]
        if link.parent not in numbers:
            break
        if link.joint and link.joint.moves:
            return number
        number = numbers[link.parent]
    return None


def is_jointed(prop: Prop, number: int) -> bool:
    return mover_of(prop, number) is not None
