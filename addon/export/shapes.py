"""Shape keys on a copy."""

from __future__ import annotations

from collections.abc import Iterator

import bpy
import numpy as np

from ...engine.arrays import Array
from .keys import key
from .scratch import Scratch

Shape = tuple[str, Array, Array]  # a shape key's name, its (V, 3) offsets and its (T,) values


def add_shapes(scratch: Scratch, copy: bpy.types.Object, shapes: list[Shape]) -> None:
    basis, values = positions(copy.data), {}
    if not copy.data.shape_keys:
        copy.shape_key_add(name="Basis")
    for name, offsets, rows in (half for shape in shapes for half in _halves(*shape)):
        block = copy.shape_key_add(name=name, from_mix=False)
        block.points.foreach_set("co", (basis + offsets).astype(np.float32).ravel())
        values[block, "value"] = rows
    key(scratch, copy.data.shape_keys, values, even_if_still=True)


def positions(mesh: bpy.types.Mesh) -> Array:
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.ravel())
    return points


def _halves(name: str, offsets: Array, values: Array) -> Iterator[Shape]:
    """Yield a shape key as one or two whose values are from 0 to 1, since importers clamp them to that."""
    most, least = max(values.max(), 1), values.min()
    yield name, most * offsets, np.maximum(values, 0) / most
    if least < 0:
        yield f"{name} Negative", least * offsets, np.minimum(values, 0) / least
