"""Solving a character again over the stretches of a take that have changed, within the strip that it has."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.body.anatomy import Anatomy
from ...engine.body.anchoring import FADES, Anchors, in_hand
from ...engine.body.bones import unscaled
from ...engine.hand.skeleton import FINGERS
from ...engine.maths.easing import ease
from ...engine.scene.scene import HandId
from ...engine.sheet import PosePin
from ..bake.patch import Patch
from ..bake.strips import fit_strip
from ..bake.transaction import Transaction
from ..curves import bone_in, holder_of, set_property, strip_curves
from ..takes.edits import strip_fingerprint
from ..takes.record import Take
from ..takes.summary import drawn_from, pins_of
from . import layer
from .actions import ARMS, HANDS, TRANSFER
from .blocking import blocking_in
from .keys import Puppet
from .lineup import Chain, Lineup, strip_frames
from .sampling import Rehearsal
from .trial import tried_sample

MARGIN = 1.7  # seconds round the changed frames that are solved too, since the eyes and the arms look ahead
SETS_OFF = 0.5  # seconds into a take, within which a change also bears on how the arms leave their own pose

Pins = dict[int, dict[str, Array]]  # as in `Anchors`


def pinned_bones(armature: bpy.types.Object, anatomy: Anatomy, takes: list[Take], frames: range) -> Pins:
    """Return `Anchors.pins` for a character over some frames."""
    found: Pins = {}
    for take in takes:
        for pin in (pin for pin in _own_pins(armature, take) if take.start + pin.frame in frames):
            bones = {name: np.array(pose) for name, pose in pin.bones}
            if pin.of == "elbow" and not bones and pin.side in anatomy.limbs:
                bones = {anatomy.limbs[pin.side].bones.forearm: np.array(pin.pose[0])}
            found.setdefault(frames.index(take.start + pin.frame), {}).update(bones)
    return {row: bones for row, bones in found.items() if bones}


def near_pins(anchors: Anchors, fps: float) -> Array:
    """Return (T,) shares that are 1 on the frames of pinned poses, and fade round them."""
    rows = np.arange(len(anchors.known))
    return np.max([0 * rows, *(1 - ease(np.abs(rows - row), 0, FADES * fps) for row in anchors.pins)], axis=0)


def _own_pins(armature: bpy.types.Object, take: Take) -> Iterator[PosePin]:
    keys = {actor.key for actor in take.actors if actor.character == armature}
    return (pin for pin in pins_of(take) if pin.performer in keys and (pin.bones or pin.of == "elbow"))


@dataclass(frozen=True, eq=False)
class StripPatch:
    """A patch of a take, as it bears on one strip of a character."""

    strip: bpy.types.NlaStrip
    patch: Patch  # over all the strip's frames
    frames: range  # that are solved
    posed: tuple[int, ...] = ()  # on which the user has just posed a digit, and seen the rest of the body as it is

    @staticmethod
    def of(
        armature: bpy.types.Object,
        anatomy: Anatomy,
        lineup: Lineup,
        patch: Patch,
        old: Take,
        new: Take,
        whole: range,
        fps: float,
    ) -> StripPatch | None:
        """Return None if the character has to be keyed anew. `whole` are all the frames that a transfer solves."""
        strips = [each for each in lineup.replaced if strip_frames(each)[0] <= old.end and each.frame_end >= old.start]
        if len(strips) != 1 or len(lineup.chains) > 1 or new.loops or not plays_as_keyed(strip := strips[0]):
            return None
        hands = [
            HandId(a.key, side)
            for take in (old, new)
            for a in take.actors
            if a.character == armature
            for side in a.moved
        ]
        touched, is_animated = (
            patch.for_hands(hands).touched if hands else patch.touched.copy(),
            bool(anatomy.skeleton.animated),
        )
        known = {(pin.of, pin.side, pin.pose, pin.bones) for pin in _own_pins(armature, old)}
        fresh = [pin for pin in _own_pins(armature, new) if (pin.of, pin.side, pin.pose, pin.bones) not in known]
        is_alone = all(pin.of in FINGERS for pin in fresh) and drawn_from(old) == drawn_from(new)
        posed = tuple(new.start + pin.frame for pin in fresh if is_alone)
        for pin in fresh:
            touched[max(pin.frame - round(FADES * fps), 1) : pin.frame + round(FADES * fps) + 1] = True
        if patch.is_new and not fresh and touched[: round(SETS_OFF * fps)].any():
            touched[: touched.argmax()] = True
        if is_animated and patch.shifts:  # its own motion does not move along
            touched[touched.argmax() :] = True
        last = max(whole[-1], round(strip.frame_end) + patch.last - patch.old_last)
        wide = replace(patch, touched=touched, is_new=True).widened(
            min(whole[0], round(strip.frame_start)), last, round(strip.frame_end)
        )
        rows = np.flatnonzero(wide.touched)
        if not len(rows):
            return StripPatch(strip, wide, whole[:0])
        # A bone that is keyed for the first time has to follow its own animation everywhere else.
        if is_animated and drawn_from(old) != drawn_from(new):
            return StripPatch(strip, wide, whole)
        first, last = wide.first + rows[0] - round(MARGIN * fps), wide.first + rows[-1] + round(MARGIN * fps)
        stances = blocking_in(lineup.takes, armature, fps).stance_at
        is_walking = any(np.ptp(stances(end / fps + np.linspace(-1, 1, 5)), axis=0).any() for end in (first, last))
        frames = whole if is_walking else range(max(first, whole[0]), min(last, whole[-1]) + 1)
        return StripPatch(strip, wide, frames, posed)

    @property
    def bones(self) -> set[str]:
        return {bone_in(curve.data_path) for curve in strip_curves(self.strip)}

    def covers(self, frames: tuple[int, ...]) -> bool:
        """Return whether any of some frames is keyed again."""
        return not frames or any(self.patch.touched[frame - self.patch.first] for frame in frames)

    def anchors(self, room: Rehearsal, armature: bpy.types.Object, anatomy: Anatomy, pins: Pins) -> Anchors:
        """Return the frames that stay, with some pins. The strip must still play."""
        digits = {bone for limb in anatomy.limbs.values() for bone in in_hand(limb)}
        for frame in self.posed:
            seen, row = room.sample(armature, anatomy.watched, [frame]).world, self.frames.index(frame)
            pins = pins | {
                row: {bone: unscaled(pose[0]) for bone, pose in seen.items() if bone not in digits} | pins[row]
            }
        rows = np.array(self.frames) - self.patch.first
        known = ~self.patch.touched[rows]
        if not known.any():
            return Anchors(known, pins=pins)
        sampled = room.sample(armature, anatomy.watched, self.patch.origins[rows][known].astype(int)).world
        return Anchors(known, {bone: poses[(np.cumsum(known) - 1).clip(0)] for bone, poses in sampled.items()}, pins)

    def key(
        self,
        transaction: Transaction,
        scene: bpy.types.Scene,
        room: Rehearsal,
        puppet: Puppet,
        chain: Chain,
        sparse: bool,
    ) -> None:
        """Key the strip, which must be muted, from a puppet."""
        strip, patch, frames, action = self.strip, self.patch, self.frames, self.strip.action
        first = frames[puppet.spans[0].start] if patch.touched[0] else round(strip.frame_start)
        last = (
            frames[puppet.spans[-1].stop - 1]
            if patch.touched[-1]
            else patch.last - round(patch.origins[-1] - strip.frame_end)
        )
        was_edited, holds_on, puppet.spans = layer.is_edited(strip), puppet.holds_on, [slice(0, len(frames))]
        old_paths = {curve.data_path for curve in strip_curves(strip)}
        tried, [[before]] = tried_sample(transaction, scene, room, [puppet], frames, old_paths)
        channels = puppet.channels(puppet.bases(tried), puppet.spans[0], before)
        outside = np.flatnonzero(~patch.touched[np.array(frames) - patch.first])
        own = puppet.channels({bone: puppet.own.basis[bone] for bone in puppet.bones}, puppet.spans[0], before)
        for path in channels.keys() - old_paths - puppet.switches.keys():
            channels[path][outside] = own[path][outside]
        groups = puppet.groups() if sparse else ()
        patch.rekey(transaction, puppet.armature.name, action, holder_of(strip), channels, groups, frames[0])
        fit_strip(transaction, strip, first, last)
        if patch.touched[-1]:
            transaction.set(strip, "extrapolation", "HOLD_FORWARD" if holds_on else "NOTHING")
            transaction.set(strip, "blend_out", 0 if holds_on else layer.BLEND)
        marks = {HANDS: chain.hand_ids(transaction), ARMS: " ".join(sorted(chain.sides))}
        mark_strip(transaction, strip, marks | ({} if was_edited else {TRANSFER: strip_fingerprint(strip)}))


def mark_strip(transaction: Transaction, strip: bpy.types.NlaStrip, marks: dict[str, str]) -> None:
    action = strip.action
    for name, value in marks.items():
        transaction.on_failure(partial(set_property, action, f'["{name}"]', action.get(name, "")))
        action[name] = value


def plays_as_keyed(strip: bpy.types.NlaStrip) -> bool:
    """Return whether a strip plays its keys on their own frames."""
    is_moved = abs(strip.frame_start - strip.action_frame_start) + abs(strip.frame_end - strip.action_frame_end) > 1e-3
    return not (is_moved or strip.use_reverse or strip.use_animated_time or strip.action.library)
