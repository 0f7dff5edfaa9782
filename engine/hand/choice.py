"""The choice of hand model: the bundled one, or the user's MANO. Importing this loads nothing heavy."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import HandfulError
from .skeleton import SHAPE_VALUES, SIDES, Side

if TYPE_CHECKING:
    from .model import HandModel
    from .probes import HandBody

LARGEST_BETA = 10.0  # MANO's betas are standard deviations


@dataclass(frozen=True)
class Mano:
    """The user's own copy of MANO."""

    path: str | Path  # MANO_RIGHT.pkl or MANO_LEFT.pkl, their folder, or their zip
    betas: tuple[float, ...] = ()  # shape parameters; those left out are zero

    def __post_init__(self) -> None:
        if not isinstance(self.path, str | os.PathLike) or not os.fspath(self.path):
            raise HandfulError(f"Give MANO as the path of its files, their folder or their zip, not {self.path!r}.")
        try:
            betas = tuple(map(float, self.betas))
        except (TypeError, ValueError) as error:
            raise HandfulError("Give MANO's shape parameters as a list of numbers.") from error
        if len(betas) > SHAPE_VALUES:
            raise HandfulError(f"MANO has {SHAPE_VALUES} shape parameters, not {len(betas)}.")
        if not all(abs(beta) <= LARGEST_BETA for beta in betas):
            raise HandfulError(f"MANO's shape parameters must be between {-LARGEST_BETA:g} and {LARGEST_BETA:g}.")
        object.__setattr__(self, "betas", betas)


ManoChoice = Mano | str | os.PathLike[str] | None  # a path is MANO's mean shape, and None the bundled hand


def as_mano(choice: ManoChoice) -> Mano | None:
    """Return the choice as a `Mano`, or None for the bundled hand."""
    return choice if choice is None or isinstance(choice, Mano) else Mano(choice)  # type: ignore[arg-type]


def hand_model(choice: ManoChoice, side: Side) -> HandModel:
    """Return the chosen model of one side."""
    from .mano import mano_hand
    from .model import bundled_hand

    mano = as_mano(choice)
    return mano_hand(mano.path, mano.betas, side) if mano else bundled_hand(side)


def hand_bodies(choice: ManoChoice) -> dict[Side, HandBody]:
    """Return the collision spheres of the chosen model, for both sides."""
    from .probes import body_of

    return {side: body_of(hand_model(choice, side)) for side in SIDES}
