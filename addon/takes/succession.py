"""Which takes a new clip replaces, cuts short or plays beside, and whose hands can go on in it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

import bpy

from . import history
from .record import Actor, Hold, Take


@dataclass(frozen=True, eq=False)
class HandSet:
    """One performer's hands, through the takes that share them."""

    takes: list[Take]  # the latest first
    actor: Actor  # the latest, with the hands of all of them

    def moves(self, roots: list[bpy.types.Object]) -> bool:
        return any(take.moves(roots) for take in self.takes)


class Succession:
    """The shot as a clip finds it that starts at `frame` and handles the props that have `roots`."""

    def __init__(self, takes: list[Take], roots: list[bpy.types.Object], frame: int) -> None:
        self.frame, self._takes = frame, takes
        # These give way, if the clip lasts until they begin.
        self.leaving = history.with_followers(takes, lambda take: take.start >= frame and take.moves(roots))
        self._staying = [take for take in history.in_shot(takes) if take not in self.leaving]
        self._begun = history.earlier(self._staying, frame + 1)
        self.cut = [
            take
            for take in self._begun
            if take.start < frame < take.end and (take.moves(roots) or not set(take.targets).isdisjoint(roots))
        ]
        self.playing = [take for take in self._begun if take.end > frame and take not in self.cut]

    def hand_sets(self) -> list[HandSet]:
        """Return the hands that are in the shot by then, those that began to act last first."""
        found: list[HandSet] = []
        for take in self._begun:
            for actor in (actor for actor in take.actors if actor.rigs):
                if known := next((each for each in found if each.actor.rigs & actor.rigs), None):
                    known.takes.append(take)
                    known.actor.hands.update(actor.hands | known.actor.hands)
                else:
                    found.append(HandSet([take], replace(actor, hands=dict(actor.hands))))
        return found

    def busy_with(self, rig: bpy.types.Object) -> Take | None:
        """Return the take that goes on moving a hand during the clip."""
        last = history.last_move(self._begun, rig)
        return last[0] if last and last[0] in self.playing else None

    def busy_until(self, rig: bpy.types.Object) -> int:
        """Return the last frame of the takes that move a hand."""
        return max(take.end for take in self._staying if any(rig in actor.moved_rigs for actor in take.actors))

    def hold(self, rig: bpy.types.Object) -> tuple[Take, Hold] | None:
        """Return what a hand holds as the clip starts; for a busy hand, what it holds then or next."""
        if not (take := self.busy_with(rig)):
            return history.hold_at(self._begun, rig, self.frame)
        holds = (hold for actor in take.actors for hold in actor.holds if actor.hands.get(hold.side) == rig)
        return next(((take, hold) for hold in holds if hold.last >= self.frame), None)

    def holders(self, objects: Collection[bpy.types.Object]) -> list[bpy.types.Object]:
        """Return the characters that hold any of some objects, or whose takes of them are cut short."""
        return [
            each.actor.character
            for each in self.hand_sets()
            if each.actor.character
            and (
                any((held := self.hold(rig)) and set(held[1].objects) & set(objects) for rig in each.actor.rigs)
                or any(take in self.cut and take.moves(objects) for take in each.takes)
            )
        ]

    def rivals(self, take: Take, busy: Collection[bpy.types.Object]) -> list[Take]:
        """Return the takes that give way to the clip's `take`, which was planned round some `busy` hands."""

        def clashes(other: Take) -> bool:
            if not take.start <= other.start < take.end:
                return False
            return other.moves(take.roots) or any(
                (actor.rigs & own.rigs and actor.moved_rigs.difference(busy))
                or (actor.character and actor.character == own.character and set(actor.moved) & set(own.moved))
                for actor in other.actors
                for own in take.actors
            )

        return history.with_followers(self._takes, clashes)
