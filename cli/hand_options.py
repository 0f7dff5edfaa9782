"""The options that choose the hand model, for every command that makes hands."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..engine.errors import HandfulError
from ..engine.hand.choice import Mano
from .checks import number


def add_hand_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("official MANO, in place of the bundled hand").add_argument
    add("--mano", type=Path, metavar="PATH", help="MANO_RIGHT.pkl or MANO_LEFT.pkl, their folder or their zip")
    add("--betas", type=number, nargs="+", default=[], metavar="B", help="up to ten shape parameters")


def chosen_mano(arguments: argparse.Namespace) -> Mano | None:
    if arguments.betas and not arguments.mano:
        raise HandfulError("Only MANO has shape parameters, so give --mano with --betas.")
    return Mano(arguments.mano, tuple(arguments.betas)) if arguments.mano else None
