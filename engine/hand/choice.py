"""Which hand a feature solves on. Importing this loads nothing heavy."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .probes import Body
    from .skeleton import Side


@dataclass(frozen=True)
class Mano:
    """The user's own copy of MANO."""

    path: str | Path  # MANO_RIGHT.pkl or MANO_LEFT.pkl, their folder, or their zip
    betas: tuple[float, ...] = ()  # shape parameters; those left out are zero


def hand_bodies(mano: Mano | None) -> dict[Side, Body]:
    """None is the bundled hand."""
    from .probes import bundled_bodies

    return bundled_bodies()
