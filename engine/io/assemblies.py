"""A file's props with their joints. A moving part brings all that it is mounted on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import length
from ..scene.joints.find import with_joints
from ..scene.joints.hierarchy import ancestors, descendants, linked, moving_part
from ..scene.mesh import Mesh, Subject
from .mesh_formats.objects import FileObject

TOUCHING = 0.1  # of a prop's size: the gap between its box and that of what it may be mounted on


def pieces_of(objects: Sequence[FileObject]) -> tuple[Mesh, ...]:
    """Return the objects' meshes, each with its parent among them and its origin."""
    origins = {name: origin for item in objects for name, origin in zip((item.mesh.name, *item.parents), item.origins)}
    return linked([item.mesh for item in objects], [item.parents for item in objects], origins)[0]


def with_assemblies(objects: Sequence[FileObject], props: Sequence[Subject]) -> list[Subject]:
    """Return the props with their joints. Those that are parts of one assembly become one, in the first one's place."""
    found: list[Subject] = []
    for prop in props:
        taken = {piece.name for each in found for piece in each.pieces}
        if taken.isdisjoint(piece.name for piece in prop.pieces):
            taken |= {piece.name for other in props if other is not prop for piece in _unmounted(objects, other)}
            found.append(_assembly(objects, prop, taken))
    return found


def _unmounted(objects: Sequence[FileObject], prop: Subject) -> Sequence[Mesh]:
    """Return the pieces of a prop, unless it belongs to an assembly that another prop may share."""
    return () if any(p.joint and p.joint.moves for p in _assembly(objects, prop, set()).pieces) else prop.pieces


def _assembly(objects: Sequence[FileObject], prop: Subject, taken: set[str]) -> Subject:
    own = {piece.name for piece in prop.pieces}
    near = _jointed(objects, own | (_near(objects, prop) - taken), own)
    parts = [part for name in sorted(own) if (part := moving_part(near, name))]
    if not parts:
        return replace(prop, pieces=_jointed(objects, own)) if len(own) > 1 else prop
    bases = set()
    for part in parts:
        while outer := moving_part(near, part.parent):
            part = outer
        bases.add(part.parent or part.name)
    names = own | {piece.name for base in bases for piece in descendants(near, base)}
    names |= {item.mesh.name for item in objects if not bases.isdisjoint(item.parents)} - taken
    pieces = tuple(sorted(_jointed(objects, names), key=lambda piece: bool(piece.parent)))
    named = [piece for piece in pieces if prop.name in (piece.name, piece.group) and piece.parent]
    tops = [piece for piece in pieces if piece.name in own and piece.parent not in own and piece.parent]
    if not (chosen := named or tops):
        return replace(prop, pieces=pieces)
    is_part = len(chosen) == 1 and moving_part(pieces, chosen[0].name)
    return Subject(ancestors(pieces, chosen[0].name)[-1].name, pieces, selected=chosen[0].name if is_part else "")


def _jointed(objects: Sequence[FileObject], names: set[str], only: set[str] | None = None) -> tuple[Mesh, ...]:
    pieces = pieces_of([item for item in objects if item.mesh.name in names])
    return with_joints(Subject("", pieces), only=only or ()).pieces


def _near(objects: Sequence[FileObject], prop: Subject) -> set[str]:
    """Return the names of a prop's parents, and of the objects of the same file whose boxes touch its own."""
    names = {piece.name for piece in prop.pieces}
    own = [item for item in objects if item.mesh.name in names]
    points = np.concatenate([item.mesh.vertices for item in own])
    low, high = points.min(axis=0), points.max(axis=0)

    def touches(mesh: Mesh) -> bool:
        gap = np.maximum(low - mesh.vertices.max(axis=0), mesh.vertices.min(axis=0) - high)
        return bool(length(np.maximum(gap, 0)) <= TOUCHING * length(high - low))

    parents = {parent for item in own for parent in item.parents}
    kin = (item for item in objects if item.entry == own[0].entry and item.mesh.name not in names)
    return {item.mesh.name for item in kin if item.mesh.name in parents or touches(item.mesh)}
