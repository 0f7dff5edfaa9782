"""The props and the characters that shots are made of, from a benchmark's folders."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

from ..props import categorised
from .cast import Actor, import_cast
from .catalogue import LARGEST, Item, read_item


def add_folders(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("meshes", type=Path, help="folder of meshes, in metres with Z up")
    parser.add_argument("categories", type=Path, help="CSV with the columns name and category")
    parser.add_argument("characters", type=Path, help="folder of rigged .fbx, .glb or .gltf files")


def check_folders(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    for folder in (options.meshes, options.characters):
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    if not options.categories.is_file():
        parser.error(f"{options.categories} is not a file")


def read_material(
    options: argparse.Namespace, folder: Path, say: Callable[..., None]
) -> tuple[list[Item], list[Actor]]:
    """Return the props that fit on a table, and the characters, which are imported into a scratch folder."""
    items = [read_item(*entry) for entry in categorised(options.meshes, options.categories).items()]
    skipped = [item for item in items if item.size.max() > LARGEST]
    items, cast = [item for item in items if item not in skipped], import_cast(options.characters, folder)
    if len(cast) < 2:
        raise SystemExit(f"{options.characters} must hold at least two characters")
    names = ", ".join(item.mesh.stem for item in skipped) or "none"
    say(f"{len(items)} props and {len(cast)} characters; too large for a table top: {names}")
    return items, cast
