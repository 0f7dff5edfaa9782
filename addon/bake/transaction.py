"""All or nothing: a bake that fails half-way leaves the scene as it was."""

from __future__ import annotations

from collections.abc import Callable
from types import TracebackType
from typing import Any, TypeVar

import bpy

from ..curves import action_of, play, slot_of

Data = TypeVar("Data")


class Transaction:
    """Changes go through here, and are reversed if the `with` block raises."""

    def __init__(self) -> None:
        self._reversals: list[Callable[[], object]] = []

    def __enter__(self) -> Transaction:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if error:
            self.reverse()

    def reverse(self) -> None:
        while self._reversals:
            self._reversals.pop()()

    def on_failure(self, reversal: Callable[[], object]) -> None:
        self._reversals.append(reversal)

    def created(self, data: Data) -> Data:
        self.on_failure(lambda: bpy.data.batch_remove([data]))
        return data

    def set(self, owner: Any, attribute: str, value: Any) -> None:
        old = getattr(owner, attribute)
        setattr(owner, attribute, value)
        self.on_failure(lambda: setattr(owner, attribute, old))

    def play(self, obj: bpy.types.Object, action: bpy.types.Action | None, slot: str) -> None:
        """Make an Action the object's active one.

        The Action that this displaces stays in the file, though nothing else may use it.
        """
        displaced = action_of(obj)
        self.watch_action(obj)
        play(obj, action, slot)
        if displaced and not displaced.users:
            self.set(displaced, "use_fake_user", True)

    def watch_action(self, obj: bpy.types.Object) -> None:
        """Call this before giving an object another Action."""
        action, slot = action_of(obj), slot_of(obj)
        self.on_failure((lambda: play(obj, action, slot)) if obj.animation_data else obj.animation_data_clear)
