"""The options that write a clip for a game."""

from __future__ import annotations

import argparse

from ..engine.errors import HandfulError
from ..engine.formats import EXPORT_FORMATS
from .checks import suffix_of


def add_game_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("for a game, in a glTF or FBX file").add_argument
    add("--clips", choices=("steps", "takes"), help="a named clip for each, with hand sockets and contact events")
    add("--in-place", action="store_true", help="take the travel of the character's root out")


def check_game_options(arguments: argparse.Namespace) -> None:
    kind = EXPORT_FORMATS.get(suffix_of(arguments.output))
    if arguments.clips and kind not in ("GLTF", "FBX"):
        raise HandfulError("Named clips go into a .glb, .gltf or .fbx file, so give -o one of those.")
    if arguments.in_place and not kind:
        raise HandfulError("--in-place changes only what is exported, so give -o a glTF, FBX or USD file.")
