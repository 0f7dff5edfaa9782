"""A character's blocking, as its takes remember it."""

from __future__ import annotations

from collections.abc import Iterable

import bpy
import numpy as np

from ...engine.scene.blocking import Blocking
from ..takes.record import Take


def blocking_in(takes: Iterable[Take], armature: bpy.types.Object, fps: float) -> Blocking:
    """Return the blocking that some takes give a character, with times from frame 0. Each cuts the last short."""
    blocking = Blocking()
    for take in sorted(takes, key=lambda take: take.start):
        for actor in (actor for actor in take.actors if actor.character == armature):
            blocking = blocking.then(blocking.frozen(take.start / fps, take.start / fps)) if blocking else blocking
            stances, nods = np.reshape(actor.stances, (-1, 6)), np.reshape(actor.nods, (-1, 5))
            blocking = blocking.then(Blocking(*(np.c_[keys[:, 0] / fps, keys[:, 1:]] for keys in (stances, nods))))
    return blocking
