"""How a new clip stands to the takes that are already in the shot."""

from __future__ import annotations

from dataclasses import replace

import bpy

from ...engine.hand.skeleton import SIDES, Side
from .. import names
from ..curves import action_of, playing_strips
from .record import Hold, Take


def in_shot(takes: list[Take]) -> list[Take]:
    return [take for take in takes if not take.shelved]


def by_performer(takes: list[Take]) -> list[Take]:
    """Return a copy of each take for each of its actors, with that actor alone. They are for reading only."""
    return [replace(take, actors=[actor]) for take in takes for actor in take.actors]


def latest(takes: list[Take]) -> Take | None:
    """The take that the panel shows and Another Take redraws."""
    return next(reversed(in_shot(takes)), None)


def earlier(takes: list[Take], frame: int) -> list[Take]:
    """The takes that began before a frame, the most recent first."""
    return sorted((take for take in in_shot(takes) if take.start < frame), key=lambda take: take.start)[::-1]


def continued(takes: list[Take], roots: list[bpy.types.Object], frame: int) -> Take | None:
    """The take whose hands go on: one that has ended, or one of this prop, which is then cut short."""
    seen: set[bpy.types.Object] = set()
    free = []
    for take in earlier(takes, frame):
        if take.rigs and not take.rigs & seen and (take.end <= frame or take.moves(roots)):
            free.append(take)
        seen |= take.rigs
    return next((take for take in free if take.moves(roots)), free[0] if free else None)


def rivals(takes: list[Take], objects: set[bpy.types.Object], start: int, end: int) -> list[Take]:
    """The takes that begin within a clip on any of its objects, and the takes that continue those."""
    found: list[Take] = []
    for take in in_shot(takes):
        clashes = start <= take.start < end and objects & {*take.roots, *take.rigs}
        if clashes or any(take.start > rival.start and take.rigs & rival.rigs for rival in found):
            found.append(take)
    return found


def alternatives(takes: list[Take], take: Take) -> list[Take]:
    """The takes that were set aside for this one, and can take its place again."""
    return [
        other
        for other in takes
        if other.shelved
        and other.place == take.place
        and other.moves(take.roots)
        and all(binding.object and binding.action for binding in other.bindings)
    ]


def lifted_by_deleted_hand(
    scene: bpy.types.Scene, takes: list[Take], roots: list[bpy.types.Object], frame: int
) -> tuple[Take, Hold] | None:
    """The take and the hold that have a prop off its table at a frame, if the user has deleted that hand."""
    take = next((take for take in earlier(takes, frame) if take.moves(roots)), None)
    if take is None or take.roots[0] not in roots:
        return None
    if not all(action_of(obj) or playing_strips(obj) for obj in take.keyed if names.role(obj) != "rig"):
        return None  # the prop's keys are gone too
    holds = [hold for hold in take.holds if not hold.piece and _lasts(take, hold, frame)]
    present = any((rig := take.hands.get(hold.side)) and rig.name in scene.objects for hold in holds)
    return (take, holds[0]) if holds and not present else None


def hold_at(takes: list[Take], rig: bpy.types.Object, side: Side, frame: int) -> tuple[Take, Hold] | None:
    """What a hand holds at a frame, and the take in which it last did so."""
    past = earlier(takes, frame)
    take = next((take for take in past if take.hands.get(side) == rig and side in take.moved), None)
    if take is None:
        return None
    holds = (hold for hold in take.holds if hold.side == side and _lasts(take, hold, frame))
    return next(((take, hold) for hold in holds), None)


def _lasts(take: Take, hold: Hold, frame: int) -> bool:
    return hold.first <= min(frame, take.end) <= hold.last and (hold.resumes is None or frame < hold.resumes)


def holds_with_both(take: Take) -> bool:
    """Whether two hands have the prop together for most of the time that it is held."""
    right, left = (
        {frame for hold in take.holds if hold.side == side for frame in range(hold.first, hold.last + 1)}
        for side in SIDES
    )
    return len(right & left) > len(right | left) / 2
