"""From a file's tree of meshes and empties to pieces that each have a parent and an origin."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Array, frame, length, rigid
from ..mesh import Mesh
from .naming import MOVING, meaning_of

ALIKE = 0.7  # of the largest piece under an empty: any that is this large may be the one that the others are mounted on
LOWER = 0.01  # of that size: by how much one piece must start below another to count as its base
NEAR_ORIGIN = 0.15  # of a piece's size: an origin further outside its box says nothing about it


def linked(
    meshes: Sequence[Mesh], lineages: Sequence[Sequence[str]], origins: Mapping[str, Array]
) -> tuple[tuple[Mesh, ...], dict[str, list[str]]]:
    """Return the meshes with parents and origins, and for each the nodes that stand for it, its origin's first.

    `lineages` has the names of each mesh's ancestors, the nearest first, and `origins` any node's (4, 4) world matrix.
    An empty stands for the main piece under it, so a door may hang on a hinge empty, or stand beside its frame.
    """
    boxes = {mesh.name: _box(mesh) for mesh in meshes}
    under, stated = defaultdict(list), {mesh.name for mesh in meshes if mesh.statement or mesh.joint}
    for mesh, lineage in zip(meshes, lineages):
        for ancestor in lineage:
            if ancestor in boxes:
                break
            under[ancestor].append(mesh.name)
    mains = {name: name for name in boxes} | {
        empty: _main(empty, [name for name in names if name not in stated] or names, boxes)
        if meaning_of(empty) not in MOVING
        else _main(empty, names, boxes)
        for empty, names in under.items()
    }
    pieces, nodes = [], {}
    for mesh, lineage in zip(meshes, lineages):
        parent = next((mains[name] for name in lineage if mains[name] != mesh.name), "")
        own = [mesh.name, *(name for name in lineage if mains[name] == mesh.name)]
        near = [name for name in own if name in origins and _is_near(origins[name][:3, 3], boxes[mesh.name])]
        node = near[-1] if near and parent else mesh.name
        nodes[mesh.name] = list(dict.fromkeys([node, *own]))
        origin = _unscaled(origins[node]) if node in origins else mesh.origin
        group = next((name for name in own[1:] if parent and meaning_of(name) in MOVING), "")
        pieces.append(replace(mesh, parent=parent or mesh.parent, origin=origin, group=group))
    return tuple(pieces), nodes


def descendants(pieces: Sequence[Mesh], name: str) -> list[Mesh]:
    """Return the piece of a name and all that it carries, parents before their children."""
    found = [piece for piece in pieces if piece.name == name]
    for member in found:
        found += [piece for piece in pieces if piece.parent == member.name and piece not in found]
    return found


def ancestors(pieces: Sequence[Mesh], name: str) -> list[Mesh]:
    """Return the piece of a name and those that carry it, the nearest first."""
    by_name, found = {piece.name: piece for piece in pieces}, []
    while piece := by_name.pop(name, None):
        found.append(piece)
        name = piece.parent
    return found


def moving_part(pieces: Sequence[Mesh], name: str) -> Mesh | None:
    """Return the piece of a name if it is on a hinge or a slide, or else such a piece that it is fixed to."""
    for piece in ancestors(pieces, name):
        if not piece.joint or piece.joint.kind != "fixed":
            return piece if piece.joint and piece.joint.moves else None
    return None


def _box(mesh: Mesh) -> Array:
    points = np.nan_to_num(mesh.vertices) if len(mesh.vertices) else np.zeros((1, 3))
    return np.array([points.min(axis=0), points.max(axis=0)])


def _main(empty: str, names: list[str], boxes: dict[str, Array]) -> str:
    """Return the piece that the others under an empty are mounted on: a large one, no moving part, and the lowest."""
    sizes = {name: float(length(boxes[name][1] - boxes[name][0])) for name in names}
    largest = max(sizes.values())
    large = [name for name in names if sizes[name] >= ALIKE * largest]
    if meaning_of(empty) not in MOVING or any(meaning_of(name) == "body" for name in large):
        large = [name for name in large if meaning_of(name) not in MOVING] or large
    bottom = min(boxes[name][0, 2] for name in large)
    return max((name for name in large if boxes[name][0, 2] <= bottom + LOWER * largest), key=sizes.__getitem__)


def _is_near(point: Array, box: Array) -> bool:
    return bool(np.maximum(box[0] - point, point - box[1]).max() <= NEAR_ORIGIN * length(box[1] - box[0]))


def _unscaled(matrix: Array) -> Array:
    return rigid(frame(matrix[:3, 0], matrix[:3, 1]), matrix[:3, 3])
