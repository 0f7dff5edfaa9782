"""Making earlier takes play as they were keyed, so that a new clip starts from their true poses."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy

from ...engine.errors import HandfulError
from ..curves import action_of, playing_strips, solo_track, strips_with
from ..takes import history
from ..takes.record import Take
from ..takes.succession import HandSet
from .hands import check_whole, is_whole
from .hidden import revealed
from .temporary import temporarily


@contextmanager
def as_keyed(context: bpy.types.Context, takes: list[Take], selection: list[bpy.types.Object]) -> Iterator[None]:
    """Show the takes as they are keyed.

    For a while nothing is in Tweak Mode, and the takes' hands are posed even if disabled or in Rest Position.
    """
    scene, shot = context.scene, history.in_shot(takes)
    with ExitStack() as stack:
        for obj in {*selection, *(obj for take in shot for obj in take.keyed)}:
            if obj.animation_data:
                stack.enter_context(temporarily(obj.animation_data, "use_tweak_mode", False))
        rigs = {rig for take in shot for rig in take.rigs if rig.name in scene.objects}
        for rig in rigs:
            stack.enter_context(temporarily(rig.data, "pose_position", "POSE"))
        stack.enter_context(revealed(context, rigs))
        yield


def check_continuable(scene: bpy.types.Scene, hands: HandSet, same_prop: bool) -> None:
    """Refuse to go on from a take that does not play, or whose hands can no longer take a pose."""
    for rig in hands.actor.rigs:
        if rig.name in scene.objects and (same_prop or is_whole(rig)):
            check_whole(rig)
    for binding in hands.takes[0].bindings:
        obj = binding.object
        strips = strips_with(obj, binding.action) if obj and obj.name in scene.objects else []
        if obj and strips and not set(strips) & set(playing_strips(obj)) and (solo_track(obj) or not action_of(obj)):
            raise HandfulError(
                f'The NLA strip "{strips[0].name}" of "{obj.name}" does not play, and this clip goes on from it, '
                "so unmute it and turn off Solo on other tracks."
            )
