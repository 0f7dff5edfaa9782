"""Checksums of what Handful makes, kept in a custom property, by which the user's changes are found later."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Collection

import bpy

from .. import names
from ..bake.transaction import Transaction
from .aspects import Aspect, aspects_of

BLENDER = ".".join(map(str, bpy.app.version[:2]))
STABLE = ("name", "placement", "action", "geometry")  # the others list properties, which vary with Blender's version

Rebuild = Callable[[Transaction, bpy.types.ID], bpy.types.ID]  # makes a data-block again, as Handful first made it


def remember(data: bpy.types.ID, aspects: Collection[Aspect] | None = None) -> None:
    """Record some aspects, or all, as being Handful's work."""
    if aspects is None:
        data[names.CHECKSUMS] = {"blender": BLENDER, **_checksums(data)}
    else:
        data[names.CHECKSUMS] = {**data.get(names.CHECKSUMS, {}), **_checksums(data, aspects)}


def changes(data: bpy.types.ID, rebuild: Rebuild) -> set[Aspect]:
    """Return the aspects that the user has changed.

    What an earlier Handful or another version of Blender made is compared with a twin from `rebuild`.
    """
    made = dict(data.get(names.CHECKSUMS, {}))
    if made.get("blender") != BLENDER:
        with Transaction() as transaction:
            made = _checksums(rebuild(transaction, data)) | {
                aspect: made[aspect] for aspect in STABLE if aspect in made
            }
            transaction.reverse()
    now = _checksums(data)
    return {aspect for aspect in aspects_of(data) if made[aspect] != now[aspect]}


def blank_twin(transaction: Transaction, obj: bpy.types.Object) -> bpy.types.Object:
    """Return a Rebuild for a plain object whose data and placement cannot be made again, and are taken as they are."""
    twin = transaction.created(bpy.data.objects.new(obj.name, obj.data))
    twin.matrix_basis = obj.matrix_basis
    return twin


def _checksums(data: bpy.types.ID, aspects: Collection[Aspect] | None = None) -> dict[str, str]:
    return {
        aspect: hashlib.sha256(repr(read()).encode()).hexdigest()[:16]
        for aspect, read in aspects_of(data).items()
        if aspects is None or aspect in aspects
    }
