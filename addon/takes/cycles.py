"""Reading the scene under a cycle of strokes, whose first frame has the prop at work and not where the user put it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from .. import names
from ..bake.shelf import unkey
from ..bake.transaction import Transaction
from . import history
from .record import Take


@contextmanager
def before_cycles(context: bpy.types.Context, takes: list[Take], start: int) -> Iterator[None]:
    """For a while, put the props of the loops that begin at a frame back where they were before those takes."""
    loops = [take for take in history.in_shot(takes) if take.loops and take.start == start and take.options["in_hand"]]
    bindings = [each for take in loops for each in take.bindings if each.object and names.role(each.object) != "rig"]
    transaction = Transaction()
    try:
        unkey(transaction, [each for each in bindings if not each.edited])
        context.view_layer.update()
        yield
    finally:
        transaction.reverse()
        context.view_layer.update()
