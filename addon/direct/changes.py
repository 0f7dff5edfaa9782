"""Reading a take together with what the user has done to its objects."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...engine.arrays import Array, length, transform
from ...engine.clip import Clip
from ...engine.direct.posing import pose_in
from ...engine.errors import HandfulError
from ...engine.hand.choice import Mano
from ...engine.sheet import PosePin, as_numbers
from ..bake.baked_keys import BakedKeys
from ..bake.revising import absorb_edits, actions_of, untimed
from ..bake.transaction import Transaction
from ..character.sampling import rehearsal
from ..curves import curves_in
from ..job import Earlier
from ..scene.units import metres_per_unit
from ..takes.record import Take
from .posed import MOVED, Shown, differs, hand_pins, move_between
from .reading import read_clip, things_of


@dataclass(frozen=True, eq=False)
class Changes:
    earlier: Earlier
    pins: list[PosePin]
    places: dict[bpy.types.Object, Array]  # the (4, 4) world matrix at the take's start, of each prop that is moved


def edited_frames(take: Take) -> dict[bpy.types.Object, set[int]]:
    """Return the frames of the keys that the user has edited, by object."""
    found: dict[bpy.types.Object, set[int]] = {}
    for obj, action, slot in actions_of(take):
        baked = BakedKeys(action)
        frames = {round(frame) for curve in curves_in(action, slot) for frame in baked.edited(curve)[:, 0].tolist()}
        found.setdefault(obj, set()).update(frame for frame in frames if take.start <= frame <= take.end)
    return found


def shown_objects(context: bpy.types.Context, take: Take) -> list[bpy.types.Object]:
    """Return a take's things, characters and hands. A hand that is hidden cannot have been posed."""
    cast = [*(actor.character for actor in take.actors), *(rig for rig in take.rigs if rig.visible_get())]
    objects = dict.fromkeys([*(thing.object for thing in take.things), *cast])
    return [obj for obj in objects if obj and obj.name in context.view_layer.objects and not obj.hide_viewport]


def playhead(scene: bpy.types.Scene) -> int | None:
    """Return the frame of keys at the playhead, or None between two."""
    return round(frame) if abs((frame := scene.frame_current_final) - round(frame)) < 1e-3 else None


def is_as_keyed(context: bpy.types.Context, take: Take) -> bool:
    """Return whether the user has moved and posed nothing of a take."""
    scene, objects = context.scene, shown_objects(context, take)
    with rehearsal(scene, objects) as room:
        now, first = Shown.of(objects, room.to_metres), Shown.as_keyed(room, objects, take.start)
        keyed = now if (frame := playhead(scene)) is None else Shown.as_keyed(room, objects, frame)
        things = [thing for thing in take.things if thing.object in first.matrices]
        is_moved = any(differs(first.matrices[each.object], room.to_metres @ each.matrix) for each in things)
    return not (is_moved or any(now.differing(keyed, obj) for obj in objects))


def read_changes(context: bpy.types.Context, take: Take, mano: Mano | None, is_pinning: bool) -> Changes:
    """Return a take's clip, with what has been moved and each pose at the playhead that differs from its keys.

    If the user `is_pinning`, keys of theirs at the playhead count as such poses, and so does the selection as it is.
    """
    scene, objects, things = context.scene, shown_objects(context, take), things_of(take)
    frame, edits, to_metres = playhead(scene), edited_frames(take), np.diag([metres_per_unit(scene)] * 3 + [1])
    first_holds = {obj: hold.first for hold in sorted(take.holds, key=lambda hold: -hold.first) for obj in hold.objects}
    # With auto-keying, moving a prop before it is taken edits a key.
    early = {obj: min(own) for obj, own in edits.items() if own and min(own) <= first_holds.get(obj, -np.inf)}
    absorbed = {**early, **{obj: frame for obj in objects if is_pinning and frame is not None}}
    with rehearsal(scene, objects) as room, ExitStack() as stack:
        now = Shown.of(objects, to_metres)
        placed = {obj: Shown.as_keyed(room, [obj], when) for obj, when in early.items() if obj in now.matrices}
        uids, transaction = [(obj.session_uid, when) for obj, when in absorbed.items()], Transaction()
        stack.callback(transaction.reverse)
        absorb_edits(transaction, scene, take, uids)
        clip, first = read_clip(scene, take, mano), Shown.as_keyed(room, objects, take.start)
        keyed = now if frame is None else Shown.as_keyed(room, objects, frame)
    row = int(np.clip(frame or 0, take.start, take.end)) - take.start
    moves, places, pins, parts = {}, {}, [], {part.name: part for part in clip.parts}
    for name, thing in ((name, thing) for name, thing in things.items() if thing.object in now.matrices):
        obj, part = thing.object, parts.get(name)
        whole = move_between(to_metres @ thing.matrix, first.matrices[obj], name)  # as by moving all its keys
        if differs(whole, np.eye(4)) and not _has_hands_along(take, clip, whole):
            moves[name] = whole
            parts |= {name: replace(part, motion=np.linalg.inv(whole) @ part.motion @ whole)} if part else {}
        there, usual = (placed[obj], first) if obj in placed else (now, keyed)
        is_posed = differs(there.node(obj, thing.bone), usual.node(obj, thing.bone))
        is_chosen = part and is_pinning and obj == context.view_layer.objects.active and obj.select_get()
        if not (is_posed or is_chosen) or (part and _goes_with_parent(now, keyed, obj)):
            continue
        move = move_between(usual.node(obj, thing.bone), there.node(obj, thing.bone), name)
        if part and obj not in placed and differs(part.motion[: row + 1], np.eye(4)):  # a hand has moved it by now
            pin = PosePin("prop", row, (), part=name)
            pins.append(replace(pin, pose=as_numbers(move @ pose_in(clip, pin))))
        else:
            _check_may_move(take, obj, name)
            moves[name] = move @ moves.get(name, np.eye(4))
            places[obj] = np.linalg.inv(to_metres) @ move @ first.matrices[obj]
    if frame is not None:
        is_chosen = is_pinning and not any(now.differing(keyed, obj) for obj in objects)
        pins = [pin for pin in pins if is_chosen or differs(np.array(pin.pose), pose_in(clip, pin))]
        pins += hand_pins(scene, take, clip, row, now, keyed, is_chosen)
    if pins and not take.start <= (frame or 0) <= take.end:
        raise HandfulError(f"A pose can be pinned only within the take, on frames {take.start} to {take.end}.")
    moves = {name: move for name, move in moves.items() if differs(move, np.eye(4))}
    is_displaced = any(
        one is not two and differs(two.motion, np.eye(4)) for one, two in zip(parts.values(), clip.parts)
    )
    steady = sorted({(each - take.start) / clip.fps for own in edits.values() for each in own})
    earlier = Earlier(
        replace(clip, parts=tuple(parts.values()), check=replace(clip.check, faults=untimed(take.faults))),
        moves,
        steady,
        uids,
        [rig.session_uid for rig in take.rigs],
        is_displaced,
    )
    return Changes(earlier, pins, {obj: place for obj, place in places.items() if moves})


def _has_hands_along(take: Take, clip: Clip, move: Array) -> bool:
    """Return whether the hands have been moved just as a prop has, so that they still meet it."""
    wrist = transform(move, np.array([take.summary["wrist"]]))[0]
    return bool(length(wrist - clip.hands[0].wrist_position[0]) < 10 * MOVED)


def _goes_with_parent(now: Shown, keyed: Shown, obj: bpy.types.Object) -> bool:
    """Return whether an object differs from its keys only because its parent, which the take also moves, does."""
    parent = obj.parent
    return parent in now.matrices and not differs(
        *(np.linalg.inv(e.matrices[parent]) @ e.matrices[obj] for e in (now, keyed))
    )


def _check_may_move(take: Take, obj: bpy.types.Object, name: str) -> None:
    if any(binding.object == obj and (binding.before or binding.layered) for binding in take.bindings):
        raise HandfulError(f'Earlier keys bring "{name}" to where this take finds it, so move it in those.')
