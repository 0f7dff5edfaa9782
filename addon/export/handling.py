"""Which hand of a file has which object, and when. Frames are the scene's."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import bpy

from ...engine.hand.skeleton import Side
from ...engine.hand.touch_grips import TOUCH_GRIPS
from .. import names
from ..character.lineup import strips_of
from ..character.mappings import read_anatomy
from ..scene.bones import bone_names
from ..scene.units import time_stretch
from ..takes.record import Actor, Hold, Take

SAME_MOMENT = 2  # frames within which a beat belongs to a hold's start


@dataclass(frozen=True)
class Hand:
    """A hand bone of an exported armature."""

    rig: bpy.types.Object
    bone: str
    side: Side
    performer: str  # empty where the file has only one

    @property
    def socket(self) -> str:
        """The name of the bone under it that props hang on."""
        return "_".join(word.title() for word in names.words(f"{self.performer} socket {self.side}").split())


@dataclass(frozen=True)
class Grip:
    """Frames, inclusive, in which a hand is on an object without a break."""

    hand: Hand
    prop: bpy.types.Object
    first: int
    last: int
    carries: bool  # the object goes with the hand, unlike a door, or a thing that is only touched
    touches: bool  # with no grasp
    is_taken: bool  # at `first`, and not in the hand already
    is_released: bool  # at `last`


@dataclass(frozen=True)
class Landing:
    hand: Hand  # that puts it down, or threw it
    prop: bpy.types.Object
    frame: int


class Handling:
    """What the hands among some exported objects do in some takes."""

    def __init__(
        self, scene: bpy.types.Scene, takes: list[Take], objects: Collection[bpy.types.Object], end: int
    ) -> None:
        self._scene, self._objects, self._end = scene, objects, end
        shares = [(take, actor) for take in sorted(takes, key=lambda take: take.start) for actor in take.actors]
        self._hands = {(take, actor): dict(self._hands_of(take, actor)) for take, actor in shares}
        self._name_sockets()

    @property
    def takes(self) -> list[Take]:
        """Those that have a hand among the objects, in the order of their starts."""
        return list(dict.fromkeys(take for (take, _), hands in self._hands.items() if hands))

    @property
    def hands(self) -> list[Hand]:
        return list(dict.fromkeys(hand for hands in self._hands.values() for hand in hands.values()))

    def frame(self, key_frame: float) -> int:
        return round(key_frame * time_stretch(self._scene))

    @property
    def grips(self) -> list[Grip]:
        """A change of grip, and a hold that goes on into the next take, are no break."""
        found: list[Grip] = []
        for grip in sorted(self._holds(), key=lambda grip: grip.first):
            own = [number for number, each in enumerate(found) if each.hand == grip.hand]
            before = found[own[-1]] if own else None
            if before and before.prop == grip.prop and grip.first <= before.last + self.frame(1):
                found[own[-1]] = replace(before, last=grip.last, is_released=grip.is_released)
                continue
            if before and before.last >= grip.first:
                found[own[-1]] = replace(before, last=max(grip.first - 1, before.first), is_released=True)
            found.append(grip)
        return found

    @property
    def landings(self) -> list[Landing]:
        return [
            Landing(hands[beat.side], beat.prop, self.frame(beat.frame))
            for (take, actor), hands in self._hands.items()
            for beat in actor.beats
            if beat.kind == "land" and beat.side in hands and beat.prop in self._objects and beat.frame <= take.end
        ]

    def _holds(self) -> Iterator[Grip]:
        for (take, actor), hands in self._hands.items():
            for hold in (hold for hold in actor.holds if hold.side in hands):
                if prop := next((obj for obj in hold.objects if obj in self._objects), None):
                    touches, stays = _only_touches(actor, hold), hold.last >= take.end and hold.resumes is None
                    last = self._end if stays else self.frame(hold.last)
                    carries, is_taken = not (touches or hold.part), hold.first > take.start
                    yield Grip(
                        hands[hold.side], prop, self.frame(hold.first), last, carries, touches, is_taken, not stays
                    )

    def _hands_of(self, take: Take, actor: Actor) -> Iterator[tuple[Side, Hand]]:
        """Yield the hands of the character that plays an actor's share, or else its floating ones."""
        armatures = (obj for obj in self._objects if obj.type == "ARMATURE" and not names.role(obj))
        if character := next(
            (obj for obj in armatures if strips_of(obj, [replace(take, actors=[replace(actor, character=obj)])])), None
        ):
            for side, limb in read_anatomy(self._scene, character).limbs.items():
                yield side, Hand(character, limb.bones.hand, side, character.name)
            return
        for side, rig in actor.hands.items():
            if rig in self._objects and (bones := bone_names(rig)):
                yield side, Hand(rig, bones["wrist"], side, actor.name)

    def _name_sockets(self) -> None:
        """Leave a lone performer's name out, and tell apart any hands whose sockets would have the same name."""
        hands, named = self.hands, dict[Hand, Hand]()
        is_alone = len({hand.performer for hand in hands}) == 1
        for hand in hands:
            plain = replace(hand, performer="") if is_alone else hand
            is_taken = plain.socket in {each.socket for each in named.values()}
            named[hand] = replace(hand, performer=f"{hand.performer} {len(named) + 1}".strip()) if is_taken else plain
        self._hands = {share: {side: named[hand] for side, hand in own.items()} for share, own in self._hands.items()}


def _only_touches(actor: Actor, hold: Hold) -> bool:
    contacts = (beat for beat in actor.beats if beat.kind == "contact" and beat.side == hold.side)
    return any(beat.grip in TOUCH_GRIPS and abs(beat.frame - hold.first) < SAME_MOMENT for beat in contacts)
