"""The options that say who performs, and where they stand."""

from __future__ import annotations

import argparse
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .checks import number

if TYPE_CHECKING:
    from ..engine.scene.performer import Performer

PLACE = ("X", "Y", "Z", "DEGREES")
FIRST_PERSON = "first person"  # in place of True, for `body`


class AppendPerson(argparse.Action):
    """Appends [name, x, y, z, degrees]."""

    def __call__(self, parser: Any, arguments: argparse.Namespace, values: Any, flag: str | None = None) -> None:
        name, earlier = values[0].strip(), getattr(arguments, self.dest)
        try:
            place = [number(text) for text in values[1:]]
        except ValueError:
            raise argparse.ArgumentError(self, f"needs a name and then four numbers, not {' '.join(values)}") from None
        if not name or name.casefold() in (person[0].casefold() for person in earlier):
            raise argparse.ArgumentError(self, f"needs another name for each person, not {name!r}")
        setattr(arguments, self.dest, [*earlier, [name, *place]])


def add_people_options(group: Any) -> None:
    where = "the middle of the body at table height, and its turn about Z from facing -Y"
    group.add_argument("--performer", type=number, nargs=4, metavar=PLACE, help=where)
    who = "someone whom the prompt can name, placed as by --performer; can be repeated"
    group.add_argument("--person", action=AppendPerson, nargs=5, default=[], metavar=("NAME", *PLACE), help=who)
    add = group.add_mutually_exclusive_group().add_argument
    add("--body", action="store_true", help="each of them is a whole person, in place of floating hands")
    arms = "the performer is a pair of arms under a camera, which frames the work"
    add("--first-person", action="store_const", const=FIRST_PERSON, default=False, dest="body", help=arms)


def chosen_people(arguments: argparse.Namespace) -> tuple[Performer | None, tuple[Performer, ...]]:
    """Return the stage's performer and the partners.

    Without --performer the first person performs, unless they are the only one and the prompt names them as another.
    """
    from ..engine.language.read import named_performers

    people = tuple(_performer(place, name) for name, *place in arguments.person)
    if arguments.performer:
        return _performer(arguments.performer), people
    names, opening = [person.name for person in people], " ".join(arguments.prompt.split()[:1])
    is_guest = len(names) == 1 and named_performers(arguments.prompt, names) and not named_performers(opening, names)
    return (None, people) if is_guest or not people else (people[0], people[1:])


def _performer(place: Sequence[float], name: str = "") -> Performer:
    import numpy as np

    from ..engine.scene.performer import Performer

    return Performer(np.array(place[:3]), math.radians(place[3]), name=name)
