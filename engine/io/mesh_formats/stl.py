"""STL files, read by trimesh."""

from __future__ import annotations

from pathlib import Path

from trimesh.exchange.stl import load_stl

from .objects import FileObject, joined_object


def read_stl(path: Path) -> list[FileObject]:
    """Return all of the file's solids as one object under the file's name, as Blender does."""
    with path.open("rb") as file:
        loaded = load_stl(file)
    solids = loaded["geometry"].values() if "geometry" in loaded else [loaded]
    if not solids:
        raise ValueError("it is neither text with a whole solid nor as long as its binary header says")
    return [joined_object(path.stem, [(solid["vertices"], solid["faces"]) for solid in solids])]
