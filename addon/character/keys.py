"""The poses that a transfer wants, as the channels of the bones that move."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import bpy
import numpy as np
from scipy.ndimage import binary_dilation

from ...engine.arrays import Array, length, rigid
from ...engine.body.anatomy import Anatomy, Limb
from ...engine.body.bones import Poses, rotation_of, scale_of, unscaled
from ...engine.body.driving import Sample, basis_for
from ...engine.body.transfer import Posing
from ...engine.body.turns import mixed, runs
from ...engine.hand.skeleton import Side
from ...engine.maths.easing import ease
from ..bake.rotations import rotation_channels, rotation_path
from ..bake.thinning import BODY_TOLERANCE, FINGER_TOLERANCE, HAND_LENGTH, Channels, Group, thinned
from .layer import BLEND, Spell

ARM_JOINS, FINGERS_JOIN = 0.22, 0.45  # how far into its lead a bone is wholly the transfer's
STILL = 1e-3  # radians, or metres, by which a bone that does not move may differ from its own animation
FINGER_LEVERS, BACK_LEVER = (0.1, 0.06, 0.03), 0.9  # metres from a joint to the fingertip
HEAD_LEVER, EYE_LEVER, LEG_LEVERS = 0.2, 0.015, (0.9, 0.5, 0.2, 0.05)  # and to the lips, the iris and the toes
LOOSE_TOLERANCE = 0.0006  # metres by which a foot, the face or a free hand may leave its path


@dataclass(frozen=True, eq=False)
class Keyed:
    """A bone that may get keys."""

    fade: Array  # (T,) from 0, its own animation, to 1
    group: str  # bones of one group are keyed at the same frames
    lever: float
    turns: bool = True
    shifts: bool = False
    tolerance: float = FINGER_TOLERANCE


def switch_paths(armature: bpy.types.Object, limb: Limb) -> dict[str, str]:
    """Return the data paths of whichever of "fk" and "pole" an arm's rig has."""
    rig, bone = limb.controls.rig, armature.pose.bones.get(limb.controls.settings)
    found = {"fk": rig.fk, "pole": rig.uses_pole} if rig and bone else {}
    return {role: f'{bone.path_from_id()}["{name}"]' for role, name in found.items() if name in bone}


def body_bones(anatomy: Anatomy, fade: Array) -> dict[str, Keyed]:
    """Return the bones of the trunk, the head and the legs."""
    chains, spine, head = anatomy.chains, anatomy.mapping["spine"], anatomy.mapping["head"]
    bones = {bone: Keyed(fade, "trunk", BACK_LEVER) for bone in (spine, *chains.back)}
    bones[chains.hips] = Keyed(fade, "trunk", BACK_LEVER, shifts=True)
    bones |= {bone: Keyed(fade, "head", HEAD_LEVER, tolerance=LOOSE_TOLERANCE) for bone in (chains.neck, head)}
    bones |= {bone: Keyed(fade, "eyes", EYE_LEVER) for bone in chains.eyes}
    bones[chains.eye_target] = Keyed(fade, "eyes", EYE_LEVER, turns=False, shifts=True)
    for side, leg in chains.legs.items():
        levers = dict(zip((leg.thigh, leg.shin, leg.foot, leg.toe), LEG_LEVERS))
        for control, bone in leg.keyed.items():
            is_target = control != bone == leg.foot
            lever = levers[leg.foot if control != bone == leg.thigh else bone]
            bones[control] = Keyed(fade, f"{side} leg", lever, shifts=is_target, tolerance=LOOSE_TOLERANCE)
    return {bone: keyed for bone, keyed in bones.items() if bone}


class Puppet:
    """Some bones of a character, with the poses that are wanted of them."""

    def __init__(
        self, armature: bpy.types.Object, anatomy: Anatomy, goals: Poses, scale: float, own: Sample, switches: Channels
    ) -> None:
        """Start with no bones. `switches` are the (T,) values of the `switch_paths` in its own animation."""
        self.armature, self.anatomy, self.scale, self.own, self._own_switches = armature, anatomy, scale, own, switches
        self.wanted, self.goals = goals, dict(goals)
        self.bones: dict[str, Keyed] = {}
        self.switches: Channels = {}
        self.spans = [slice(0, 1)]  # of the strips
        self.holds_on = False
        self.exact: tuple[int, ...] = ()  # as in Posing

    @staticmethod
    def of(
        armature: bpy.types.Object,
        anatomy: Anatomy,
        posing: Posing,
        own: Sample,
        switches: Channels,
        sides: Collection[Side],
        kept: Collection[str],
        pinned: Array,
    ) -> Puppet:
        """Return the body of a posing, with the arms of some `sides` and any that is idle.

        Bones that do not move are left out, but for those that are to be `kept`. Near a pinned pose, by (T,) shares,
        no bone is left to its own animation.
        """
        puppet, whole = (
            Puppet(armature, anatomy, posing.goals, posing.scale, own, switches),
            np.ones(len(posing.active)),
        )
        puppet.bones = body_bones(anatomy, whole)
        for side, limb in anatomy.limbs.items():
            hangs = (side in posing.idle) * ease(posing.active, 0, ARM_JOINS)
            if side in sides and side in posing.progress:
                progress = posing.progress[side]
                puppet.add_limb(
                    limb, ease(progress, 0, ARM_JOINS), ease(progress, 0, FINGERS_JOIN), hangs, posing.acted
                )
            elif side not in posing.progress:
                puppet.add_limb(limb, 0 * whole, None, hangs, posing.acted)
        for bone in anatomy.slung:
            puppet.bones[bone] = Keyed(whole, "head", BACK_LEVER, shifts=True, tolerance=BODY_TOLERANCE)
        puppet.bones = {b: replace(keyed, fade=np.maximum(keyed.fade, pinned)) for b, keyed in puppet.bones.items()}
        puppet.bones = {bone: keyed for bone, keyed in puppet.bones.items() if bone in kept or puppet.moves(bone)}
        progress = np.max([posing.progress[side] for side in sides if side in posing.progress], axis=0)
        # A strip begins and ends with the character's own animation while it blends.
        puppet.spans = runs(
            binary_dilation((progress + posing.active + pinned > 0) | posing.displaced, iterations=BLEND + 1)
        )
        puppet.holds_on = bool(progress[-1] == 1 or posing.displaced[-1])
        puppet.exact = posing.exact
        return puppet

    def add_limb(
        self, limb: Limb, fade: Array, finger_fade: Array | None, hangs: Array, acted: dict[str, Array] | None = None
    ) -> None:
        """Add an arm, which (T,) shares take from its own animation: `fade` to its work, and `hangs` with the body.

        Without a `finger_fade` it does no work, and only its main bones and those that are `acted` are added.
        """
        skeleton, arm, switches = self.anatomy.skeleton, limb.bones, self._own_switches
        paths = switch_paths(self.armature, limb)
        fk = switches.get(paths.get("fk", ""), np.zeros(len(fade)))
        if fk.any() and finger_fade is not None:
            self.switches[paths["fk"]] = (fk * (1 - fade))[:, None]
        levers = {
            bone: (name, lever) for name, chain in arm.fingers.items() for bone, lever in zip(chain, FINGER_LEVERS)
        }
        to_metres = float(scale_of(self.own.world[arm.hand]).mean())
        tolerance = LOOSE_TOLERANCE if finger_fade is None else BODY_TOLERANCE
        acted = acted or {}
        hanging = limb.arm_keyed | {control: bone for control, bone in limb.keyed.items() if bone in acted}
        for control, bone in (hanging if finger_fade is None else limb.keyed).items():
            offset = np.linalg.inv(skeleton[bone].rest) @ skeleton[control].rest
            self.goals[control] = self.wanted[bone] @ rigid(offset[:3, :3], to_metres * offset[:3, 3])
            lever = HAND_LENGTH + to_metres * skeleton.span(bone, arm.hand) / self.scale
            keyed = Keyed(
                np.maximum(fade, hangs) if control in hanging else fade, limb.side, lever, tolerance=tolerance
            )
            if bone in levers:
                digit, lever = levers[bone]
                shares = np.maximum(0 if finger_fade is None else finger_fade, acted.get(bone, 0))
                keyed = Keyed(shares, f"{limb.side} {digit}", lever)
            elif limb.controls.rig and bone != arm.clavicle:
                is_pole = bone == limb.controls.pole
                if (is_pole and not switches.get(paths.get("pole", ""), np.zeros(1)).any()) or (
                    finger_fade is None and fk.all()
                ):
                    continue
                # A target does not go with the body by itself, and while the arm is in FK its controls lie anywhere.
                is_target = is_pole or bone == arm.hand
                shares = np.ones(len(fade)) if is_target else np.maximum(keyed.fade, fk)
                lever = HAND_LENGTH if bone == arm.hand else HAND_LENGTH / 4
                keyed = Keyed(shares, limb.side, lever, not is_pole, is_target, tolerance)
            self.bones[control] = keyed

    def _basis(self, bone: str, keyed: Keyed, sample: Sample) -> Array:
        own, wanted = self.own.basis[bone], basis_for(self.anatomy.skeleton, bone, self.goals, sample)
        location = own[:, :3, 3] + keyed.fade[:, None] * (wanted - own)[:, :3, 3]
        return rigid(mixed(rotation_of(own), wanted[:, :3, :3], keyed.fade), location)

    @cached_property
    def _first_bases(self) -> Poses:
        return {bone: self._basis(bone, keyed, self.own) for bone, keyed in self.bones.items()}

    def moves(self, bone: str) -> bool:
        keyed, change = self.bones[bone], self._first_bases[bone] - unscaled(self.own.basis[bone])
        shift = length(change[:, :3, 3]).max() * self._unit(bone)
        return bool((keyed.turns and length(change[:, :3, :3]).max() > STILL) or (keyed.shifts and shift > STILL))

    def _unit(self, bone: str) -> float:
        """Return the metres, for a hand of real size, in one unit of a bone's location."""
        return float(scale_of(self.own.world[bone]).mean()) / self.scale

    def _paths(self, bone: str) -> dict[str, str]:
        keyed, posed = self.bones[bone], self.armature.pose.bones[bone]
        names = {"turn": keyed.turns and rotation_path(posed.rotation_mode), "shift": keyed.shifts and "location"}
        return {kind: posed.path_from_id(name) for kind, name in names.items() if name}

    @property
    def is_rigged(self) -> bool:
        """Whether a constraint or a driver may move a keyed bone, or one above it."""
        skeleton, animation = self.anatomy.skeleton, self.armature.animation_data
        bones = {each for bone in self.bones for each in (bone, *skeleton.ancestors(bone))}
        controlled = any(limb.controls.rig for limb in self.anatomy.limbs.values())
        return bool(
            controlled or (animation and animation.drivers) or any(skeleton[bone].constrained for bone in bones)
        )

    @property
    def paths(self) -> set[str]:
        return {*self.switches, *(path for bone in self.bones for path in self._paths(bone).values())}

    def bases(self, sample: Sample) -> Poses:
        """Return each bone's own (T, 4, 4) transforms, given a sample of the rig."""
        known = self._first_bases if sample is self.own else {}
        return {b: known[b] if b in known else self._basis(b, keyed, sample) for b, keyed in self.bones.items()}

    def channels(self, bases: Poses, span: slice, before: dict[str, list[float]]) -> Channels:
        """Return the channels of some rows of the bases, which go on from the values `before`."""
        channels = {path: values[span] for path, values in self.switches.items()}
        for bone, basis in bases.items():
            mode = self.armature.pose.bones[bone].rotation_mode
            for kind, path in self._paths(bone).items():
                turns, shifts = basis[span, :3, :3], basis[span, :3, 3]
                channels[path] = rotation_channels(turns, mode, before[path]) if kind == "turn" else shifts
        return channels

    def spells(self, sample: Sample, first: int, previous: list[dict[str, list[float]]], sparse: bool) -> list[Spell]:
        """Return the stretches to key. `previous` has the values from which each span's channels go on."""
        bases, groups = self.bases(sample), self.groups() if sparse else ()
        return [
            Spell(
                first + span.start,
                thinned(self.channels(bases, span, before), groups, exact=[each - span.start for each in self.exact]),
                self.holds_on and span is self.spans[-1],
            )
            for span, before in zip(self.spans, previous)
        ]

    def groups(self) -> list[Group]:
        groups: dict[str, Group] = {}
        for bone, keyed in self.bones.items():
            for kind, path in self._paths(bone).items():
                lever = keyed.lever if kind == "turn" else self._unit(bone) * min(keyed.lever / HAND_LENGTH, 1)
                groups.setdefault(keyed.group, Group({}, keyed.tolerance)).levers[path] = lever
        return list(groups.values())
