"""What the commands that read a mesh have in common."""

from __future__ import annotations

import argparse
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..engine.formats import BLENDER_FORMATS, MESH_FORMATS, METRES_PER_UNIT, TURN_TO_Z_UP, check_suffix
from .checks import check_output, needs_blender, number, suffix_of


def add_mesh_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the mesh").add_argument
    add(
        "--prop", action="append", default=[], metavar="NAME", help="an object of the prop; takes * and can be repeated"
    )
    add("--up", type=str.lower, choices=TURN_TO_Z_UP, help="the axis that points up (default: the format's)")
    add(
        "--units",
        type=str.lower,
        choices=METRES_PER_UNIT,
        help="the length of one unit (default: the file's, or m if that is plausible)",
    )


def add_stage_options(parser: argparse.ArgumentParser) -> Any:
    """Add the table's options, and return their group."""
    stage = parser.add_argument_group("the stage, in metres with Z up")
    add = stage.add_mutually_exclusive_group().add_argument
    add("--table-height", type=number, metavar="Z", help="default: level with the prop's lowest point")
    add("--mid-air", action="store_true", help="there is no table")
    return stage


def check_files(arguments: argparse.Namespace, outputs: Collection[str], previews: Collection[str]) -> bool:
    """Refuse names that cannot work before any slow step. Returns whether these files need Blender."""
    mesh: Path = arguments.mesh
    only_blender_reads = check_suffix(mesh, (*MESH_FORMATS, *BLENDER_FORMATS), "read") in BLENDER_FORMATS
    check_output(arguments.output, outputs, [mesh])
    check_output(arguments.preview, previews, [mesh])
    output = None if suffix_of(arguments.output) == ".npz" else arguments.output
    return needs_blender([mesh if only_blender_reads else None, output, arguments.preview])
