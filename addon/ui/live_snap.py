"""Live Snap in Blender's event loop. A handler notices a drag, and a timer runs until its grasp is settled."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

import bpy

from ...engine.errors import HandfulError
from ...engine.libraries import loading_libraries
from .preferences import chosen_mano
from .wait import redraw_progress

if TYPE_CHECKING:
    from ..grasps.live import LiveSession

TICK = 1 / 60  # seconds from the start of one step to the start of the next
LONGEST_STEP = 0.1  # seconds by which the fingers move on at once, however long Blender has kept them waiting
DRAGS = {f"TRANSFORM_OT_{name}" for name in ("translate", "rotate", "trackball", "resize")}  # gizmos run these too
MODES = ("OBJECT", "POSE")


class LiveSnap:
    def __init__(self) -> None:
        self._session: LiveSession | None = None
        self._failure = ""
        self._drag = self._followed = 0  # addresses of transform operators: the one that runs, and the last followed
        self._is_preparing = False
        self._stepped = 0.0
        self._timer = self._tick  # one bound method, by which Blender knows the timer

    @property
    def note(self) -> str:
        """What came of the last drag."""
        return self._failure or (self._session.note if self._session else "")

    @property
    def is_at_work(self) -> bool:
        return bpy.app.timers.is_registered(self._timer)

    def register(self) -> None:
        for handlers, handler in _handlers():
            handlers.append(handler)

    def unregister(self) -> None:
        for handlers, handler in _handlers():
            handlers.remove(handler)
        self.switch(False)

    def switch(self, is_on: bool) -> None:
        """Get ready for a first drag, or end the worker."""
        self._is_preparing, self._failure = is_on, ""
        if is_on:
            self._wake()
            return
        if self.is_at_work:
            bpy.app.timers.unregister(self._timer)
        if self._session:
            self._session.worker.stop()
        self._session = None

    def notice(self, context: bpy.types.Context, depsgraph: bpy.types.Depsgraph) -> None:
        """Begin to follow a drag that has just started. A drag of keys, in the Graph Editor, is none."""
        if not (drag := _running_drag(context)):
            return
        is_new, self._drag = drag != self._drag, drag
        if depsgraph.id_type_updated("ACTION") or context.mode not in MODES or _is_playing(context):
            if self._session and self._session.is_following:
                self._session.cancel()
        elif is_new and self._open():
            assert self._session
            settings, self._followed, self._failure = context.scene.handful, drag, ""
            try:
                self._session.begin(context, settings.mid_air, settings.selected_faces, chosen_mano(context))
            except HandfulError as error:
                self._failure = str(error)
        self._wake()

    def forget(self) -> None:
        if self._session:
            self._session.forget()
            self._session.note = ""

    def _open(self) -> bool:
        try:
            with loading_libraries():
                from ..grasps.live import LiveSession
        except HandfulError as error:
            self._failure = str(error)
            return False
        self._session = self._session or LiveSession()
        return True

    def _wake(self) -> None:
        if not self.is_at_work:
            self._stepped = time.monotonic()
            bpy.app.timers.register(self._timer, persistent=True)

    def _tick(self) -> float | None:
        context, now = bpy.context, time.monotonic()
        seconds, self._stepped, note = min(now - self._stepped, LONGEST_STEP), now, self.note
        try:
            goes_on = self._open() and self._step(context, seconds)
        except (HandfulError, OSError) as error:
            self.forget()
            self._failure, goes_on = str(error), False
        if self.note != note:
            redraw_progress()
        return max(TICK - (time.monotonic() - now), 0) if goes_on else None

    def _step(self, context: bpy.types.Context, seconds: float) -> bool:
        """Do what is due, and return whether more is to come."""
        session, drag = self._session, _running_drag(context)
        assert session
        if self._is_preparing:
            self._is_preparing = False
            session.prepare(context, chosen_mano(context))
        session.work(context)
        if session.is_following:
            if drag:
                session.follow(context, seconds)
            elif _was_confirmed(context, self._followed):
                session.drop(context)
            else:
                session.cancel()
        if not drag:
            self._drag = 0
        if drag or session.is_following or session.is_busy:
            return True
        if session.has_changes:
            session.has_changes = False
            bpy.ops.ed.undo_push(message="Snap")
        return False


def _running_drag(context: bpy.types.Context) -> int:
    """Return the address of the transform operator that is running, or 0."""
    running = (operator for window in context.window_manager.windows for operator in window.modal_operators)
    return next((operator.as_pointer() for operator in running if operator.bl_idname in DRAGS), 0)


def _was_confirmed(context: bpy.types.Context, drag: int) -> bool:
    """Return whether an operator that has ended was finished. Only then does Blender list it for Repeat Last."""
    return any(operator.as_pointer() == drag for operator in context.window_manager.operators)


def _is_playing(context: bpy.types.Context) -> bool:
    return any(window.screen.is_animation_playing for window in context.window_manager.windows)


@bpy.app.handlers.persistent
def _on_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if scene.handful_grasps.live and scene == bpy.context.scene:
        LIVE.notice(bpy.context, depsgraph)


@bpy.app.handlers.persistent
def _before_data_goes(*_: object) -> None:
    LIVE.forget()


@bpy.app.handlers.persistent
def _on_load(*_: object) -> None:
    LIVE.switch(bpy.context.scene.handful_grasps.live and not bpy.app.background)


def _handlers() -> list[tuple[list[object], object]]:
    events = bpy.app.handlers
    ends = [(handlers, _before_data_goes) for handlers in (events.undo_pre, events.redo_pre, events.load_pre)]
    return [(events.depsgraph_update_post, _on_update), (events.load_post, _on_load), *ends]


LIVE = LiveSnap()
