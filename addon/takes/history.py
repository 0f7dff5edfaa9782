"""How a new clip stands to the takes that are already in the shot."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import bpy

from ...engine.hand.skeleton import SIDES
from .. import names
from ..curves import action_of, playing_strips
from .record import Actor, Hold, Take


def in_shot(takes: list[Take]) -> list[Take]:
    return [take for take in takes if not take.shelved]


def by_performer(takes: list[Take]) -> list[Take]:
    """Return a copy of each take for each of its actors, with that actor alone. They are for reading only."""
    return [replace(take, actors=[actor]) for take in takes for actor in take.actors]


def latest(takes: list[Take]) -> Take | None:
    """Return the take that the panel shows and Another Take redraws."""
    return next(reversed(in_shot(takes)), None)


def earlier(takes: list[Take], frame: int) -> list[Take]:
    """Return the takes that began before a frame, the most recent first."""
    return sorted((take for take in in_shot(takes) if take.start < frame), key=lambda take: take.start)[::-1]


def continued(takes: list[Take], roots: list[bpy.types.Object], frame: int) -> Take | None:
    """Return the last take of a prop that began before a frame."""
    return next((take for take in earlier(takes, frame) if take.moves(roots)), None)


def with_followers(takes: list[Take], is_chosen: Callable[[Take], bool]) -> list[Take]:
    """Return the chosen takes of the shot, and those that were made later to continue or to join them."""
    found: list[Take] = []
    for take in in_shot(takes):
        if is_chosen(take) or any(take.start >= other.start and take.rigs & other.rigs for other in found):
            found.append(take)
    return found


def last_held(takes: list[Take], frame: int) -> list[bpy.types.Object]:
    """Return a selection for the prop that was taken last before a frame. It is empty if there is none."""
    holds = [(hold, take) for take in earlier(takes, frame) for hold in take.holds if hold.first <= frame]
    if not (whole := [pair for pair in holds if not pair[0].piece]):
        return []
    hold, take = max(whole, key=lambda pair: (min(pair[0].last, frame), pair[0].first))
    return [obj for prop in take.props if set(prop) & set(hold.objects) for obj in prop if obj]


def alternatives(takes: list[Take], take: Take) -> list[Take]:
    """Return the takes that were set aside for this one, and can take its place again."""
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
    """Return the take and the hold that have a prop off its table at a frame, if the user has deleted that hand."""
    if (take := continued(takes, roots, frame)) is None:
        return None
    if not all(action_of(obj) or playing_strips(obj) for obj in take.keyed if names.role(obj) != "rig"):
        return None  # the prop's keys are gone too
    holds = [
        (actor.hands.get(hold.side), hold)
        for actor in take.actors
        for hold in actor.holds
        if not (hold.piece or hold.part) and next(iter(hold.objects), None) in roots and _lasts(take, hold, frame)
    ]
    present = any(rig and rig.name in scene.objects for rig, _ in holds)
    return (take, holds[0][1]) if holds and not present else None


def last_move(past: list[Take], rig: bpy.types.Object) -> tuple[Take, Actor] | None:
    """Return the first of some takes in which a hand acts, and whose hand it is there."""
    return next(((take, actor) for take in past for actor in take.actors if rig in actor.moved_rigs), None)


def hold_at(past: list[Take], rig: bpy.types.Object, frame: int) -> tuple[Take, Hold] | None:
    """Return what a hand holds at a frame, and in which take. `past` has the most recent take first."""
    if not (last := last_move(past, rig)):
        return None
    take, actor = last
    holds = (hold for hold in actor.holds if actor.hands.get(hold.side) == rig and _lasts(take, hold, frame))
    return next(((take, hold) for hold in holds), None)


def _lasts(take: Take, hold: Hold, frame: int) -> bool:
    return hold.first <= min(frame, take.end) <= hold.last and (hold.resumes is None or frame < hold.resumes)


def holds_with_both(take: Take) -> bool:
    """Return whether two hands have the prop together for most of the time that it is held."""
    right, left = (
        {frame for hold in take.holds if hold.side == side for frame in range(hold.first, hold.last + 1)}
        for side in SIDES
    )
    return len(right & left) > len(right | left) / 2
