"""What each kind of prop is like, beyond what its shape shows. Generic code asks this table, never a kind's name."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Style = Literal["gun", "sword", "bat", "torch", "broom", "spray"]


@dataclass(frozen=True)
class Traits:
    pours_by_spout: bool = False  # it tips forward to pour, even where no spout was found
    worn_on_ears: bool = False  # otherwise a worn prop sits before the eyes
    reversible: bool = False  # it is the same from the front and the back
    viewed_from_behind: bool = False  # its screen or eyepiece faces away from the direction in which it works
    held_by_rim: bool = False  # fingers may lie over its rim and inside it, with the thumb any way up
    needs_handle: bool = False  # too hot or heavy to take by the body
    held_either_way: bool = False  # which end works is only a guess, so the handle's direction matters little
    may_be_long: bool = False  # at real size it may be as long as a broom
    style: Style | None = None  # in which it is wielded, by its grip, whatever is done with it
    has_jaws: bool = False  # its two halves turn against each other, and one hand works them
    has_long_shaft: bool = False  # the second hand may take it with the thumb towards either end
    usual_length: float | None = None  # metres at real size, to which hands are fitted if it is far larger or smaller


TRAITS: dict[str | None, Traits] = {
    None: Traits(may_be_long=True),
    "axe": Traits(may_be_long=True),
    "bat": Traits(may_be_long=True, style="bat", usual_length=0.85),
    "binoculars": Traits(viewed_from_behind=True),
    "bowl": Traits(held_by_rim=True),
    "broom": Traits(may_be_long=True, style="broom", has_long_shaft=True, usual_length=1.3),
    "camera": Traits(viewed_from_behind=True),
    "headphones": Traits(worn_on_ears=True, reversible=True),
    "pistol": Traits(style="gun", usual_length=0.22),
    "pitcher": Traits(pours_by_spout=True, needs_handle=True),
    "pliers": Traits(has_jaws=True),
    "rifle": Traits(may_be_long=True, style="gun", usual_length=0.95),
    "scissors": Traits(has_jaws=True),
    "spray": Traits(style="spray"),
    "sword": Traits(may_be_long=True, style="sword", usual_length=0.9),
    "teapot": Traits(pours_by_spout=True, needs_handle=True),
    "tool": Traits(held_either_way=True, may_be_long=True),
    "torch": Traits(may_be_long=True, style="torch", usual_length=0.5),
}


def traits_of(kind: str | None) -> Traits:
    """Return the traits of a kind of prop. None is a prop of unknown kind."""
    return TRAITS.get(kind, Traits())
