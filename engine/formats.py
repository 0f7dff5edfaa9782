"""The file formats that Handful reads and writes, with their axes and units. Imports nothing heavy."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from .errors import HandfulError

# Read without Blender. Each has the up axis that Blender's own importer assumes for it.
MESH_FORMATS = {".obj": "y", ".ply": "z", ".stl": "z", ".glb": "y", ".gltf": "y"}
UNITLESS_FORMATS = (".obj", ".ply", ".stl")
# Read by Blender. These state their own axes and units.
BLENDER_FORMATS = (".fbx", ".usd", ".usda", ".usdc", ".usdz", ".blend")
PICTURE_FORMATS = (".png", ".jpg", ".jpeg", ".webp")
# Written by Blender, with hands, props and their animation.
EXPORT_FORMATS = {
    **dict.fromkeys((".glb", ".gltf"), "GLTF"),
    ".fbx": "FBX",
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), "USD"),
}
RECONSTRUCTION_FORMATS = (".glb", ".npz", ".ply", ".obj")  # written without Blender
BINARY_FBX = b"Kaydara FBX Binary  \x00\x1a\x00"  # the version follows
# What a failed download or checkout leaves under a mesh's name, by its first bytes in lower case.
NOT_MESHES: dict[tuple[bytes, ...], str] = {
    (b"version https://git-lfs",): "only a Git LFS pointer, so fetch the mesh with `git lfs pull`",
    (b"<!doctype html", b"<html"): "a web page, so download the mesh itself",
}

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
TURN_TO_Z_UP = {
    "x": ((0, 0, -1), (0, 1, 0), (1, 0, 0)),
    "y": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "z": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
}


@dataclass(frozen=True)
class Convention:
    """How to take a mesh's numbers, where the user says. None leaves it to the format."""

    up: str | None = None
    units: str | None = None

    def __post_init__(self) -> None:
        for label, value, choices in (("up axis", self.up, TURN_TO_Z_UP), ("units", self.units, METRES_PER_UNIT)):
            if value is not None and value not in tuple(choices):
                raise HandfulError(f"The {label} must be {listed(choices, 'or')}, not {value!r}.")

    def matrix(self, default_up: str) -> list[list[float]]:
        """Return (4, 4) from the mesh's numbers to metres with Z up."""
        size = METRES_PER_UNIT[self.units or "m"]
        return [*([size * entry for entry in (*row, 0)] for row in TURN_TO_Z_UP[self.up or default_up]), [0, 0, 0, 1]]


def check_suffix(path: Path, suffixes: Collection[str], verb: str) -> str:
    """Return the path's suffix in lower case, provided that it is one of those that Handful can read or write."""
    suffix = path.suffix.lower()
    if suffix not in suffixes:
        raise HandfulError(f"Cannot {verb} {path.name or path}: its name must end in {listed(suffixes, 'or')}.")
    return suffix


def check_contents(path: Path) -> None:
    """Refuse a file that has a mesh's name but is known by its first bytes to be something else."""
    with path.open("rb") as file:
        start = file.read(64).lstrip().lower()
    for signature, truth in NOT_MESHES.items():
        if start.startswith(signature):
            raise HandfulError(f"{path.name} is {truth}.")


def other_fbx_variant(path: Path) -> str | None:
    """Return what kind of FBX the file is, if it is one but not binary FBX 7.1 or later."""
    with path.open("rb") as file:
        start = file.read(4096)
    if not start.startswith(BINARY_FBX):
        return "an ASCII FBX" if re.search(rb"; FBX \d|FBXHeaderExtension:", start) else None
    version = int.from_bytes(start[len(BINARY_FBX) :][:4], "little")
    return f"an FBX of the old version {version / 1000:g}" if 1000 < version < 7100 else None


def listed(words: Collection[str], conjunction: str = "and", most: int = 12) -> str:
    """Return the words as a sentence would list them: "a, b and c"."""
    *first, last = [*list(words)[:most], f"{len(words) - most} more"] if len(words) > most else words
    return f"{', '.join(first)} {conjunction} {last}" if first else last
