"""The poses that a transfer wants, as the channels of the bones that move."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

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
STILL = 1e-3  # radians, by which a bone that does not move may differ from its own animation
FINGER_LEVERS, BACK_LEVER = (0.1, 0.06, 0.03), 0.9  # metres from a joint to the fingertip


@dataclass(frozen=True, eq=False)
class Keyed:
    """A bone that may get keys."""

    fade: Array  # (T,) from 0, its own animation, to 1
    group: str  # bones of one group are keyed at the same frames
    lever: float
    turns: bool = True
    shifts: bool = False


def switch_paths(armature: bpy.types.Object, limb: Limb) -> dict[str, str]:
    """Return the data paths of whichever of "fk" and "pole" an arm's rig has."""
    rig, bone = limb.controls.rig, armature.pose.bones.get(limb.controls.settings)
    found = {"fk": rig.fk, "pole": rig.uses_pole} if rig and bone else {}
    return {role: f'{bone.path_from_id()}["{name}"]' for role, name in found.items() if name in bone}


class Puppet:
    """Which bones a transfer keys, and how."""

    def __init__(
        self,
        armature: bpy.types.Object,
        anatomy: Anatomy,
        posing: Posing,
        own: Sample,
        switches: dict[str, Array],
        sides: Collection[Side],
        keys_spine: bool,
    ) -> None:
        """Prepare a character's keys.

        For some `sides` of a posing. With `keys_spine`, the back is keyed even if it does not bend. `switches` are the
        (T,) values of the `switch_paths` in the character's own animation.
        """
        self.armature, self.anatomy, self.posing, self.own = armature, anatomy, posing, own
        self.sides = [side for side in posing.progress if side in sides]
        self.progress = np.max([posing.progress[side] for side in self.sides], axis=0)
        self.goals: Poses = dict(posing.goals)
        self.bones: dict[str, Keyed] = {}
        self.switches: Channels = {}
        if spine := anatomy.mapping["spine"]:
            self.bones[spine] = Keyed(np.ones(len(self.progress)), "spine", BACK_LEVER)
        for side in self.sides:
            self._add_limb(anatomy.limbs[side], switches)
        self._first_bases = {bone: self._basis(bone, keyed, own) for bone, keyed in self.bones.items()}
        moving = {bone for bone, keyed in self.bones.items() if self._moves(bone, keyed)}
        self.bones = {b: keyed for b, keyed in self.bones.items() if b in moving or (keys_spine and b == spine)}
        for limb in anatomy.limbs.values() if spine in moving else ():
            if limb.controls.rig and limb.side not in posing.progress:
                self._carry_along(limb, spine)

    def _carry_along(self, limb: Limb, spine: str) -> None:
        """Key an idle hand so that it goes with the back.

        An idle hand in IK would stay behind as the back leans, and stretch its arm.
        """
        control, world = limb.controls.of[limb.bones.hand], self.own.world
        self.goals[control] = self.goals[spine] @ np.linalg.inv(unscaled(world[spine])) @ unscaled(world[control])
        self.bones[control] = Keyed(np.ones(len(self.progress)), limb.side, HAND_LENGTH, shifts=True)

    def _add_limb(self, limb: Limb, switches: dict[str, Array]) -> None:
        skeleton, arm, progress = self.anatomy.skeleton, limb.bones, self.posing.progress[limb.side]
        paths, fade = switch_paths(self.armature, limb), ease(progress, 0, ARM_JOINS)
        fk = switches.get(paths.get("fk", ""), np.zeros(len(fade)))
        if fk.any():
            self.switches[paths["fk"]] = (fk * (1 - fade))[:, None]
        levers = {
            bone: (name, lever) for name, chain in arm.fingers.items() for bone, lever in zip(chain, FINGER_LEVERS)
        }
        to_metres = float(scale_of(self.own.world[arm.hand]).mean())
        for control, bone in limb.keyed.items():
            offset = np.linalg.inv(skeleton[bone].rest) @ skeleton[control].rest
            self.goals[control] = self.posing.goals[bone] @ rigid(offset[:3, :3], to_metres * offset[:3, 3])
            lever = HAND_LENGTH + to_metres * skeleton.span(bone, arm.hand) / self.posing.scale
            keyed = Keyed(fade, limb.side, lever)
            if bone in levers:
                keyed = Keyed(ease(progress, 0, FINGERS_JOIN), f"{limb.side} {levers[bone][0]}", levers[bone][1])
            elif limb.controls.rig and bone != arm.clavicle:  # while the arm is in FK, its IK controls lie anywhere
                is_pole = bone == limb.controls.pole
                if is_pole and not switches.get(paths.get("pole", ""), np.zeros(1)).any():
                    continue
                lever = HAND_LENGTH if bone == arm.hand else HAND_LENGTH / 4
                keyed = Keyed(np.maximum(fade, fk), limb.side, lever, not is_pole, is_pole or bone == arm.hand)
            self.bones[control] = keyed

    def _basis(self, bone: str, keyed: Keyed, sample: Sample) -> Array:
        own, wanted = self.own.basis[bone], basis_for(self.anatomy.skeleton, bone, self.goals, sample)
        location = own[:, :3, 3] + keyed.fade[:, None] * (wanted - own)[:, :3, 3]
        return rigid(mixed(rotation_of(own), wanted[:, :3, :3], keyed.fade), location)

    def _moves(self, bone: str, keyed: Keyed) -> bool:
        turns = self._first_bases[bone][:, :3, :3] - rotation_of(self.own.basis[bone])
        return keyed.shifts or bool(length(turns)[self.progress > 0].max(initial=0) > STILL)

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

    @property
    def spans(self) -> list[slice]:
        """Of the strips, which begin and end with the character's own animation while they blend."""
        return runs(binary_dilation(self.progress > 0, iterations=BLEND + 1))

    def spells(self, sample: Sample, first: int, previous: list[dict[str, list[float]]], sparse: bool) -> list[Spell]:
        """Return the stretches to key. `previous` has the values from which each span's channels go on."""
        known = self._first_bases if sample is self.own else {}
        bases = {b: known[b] if b in known else self._basis(b, keyed, sample) for b, keyed in self.bones.items()}
        spells = []
        for span, before in zip(self.spans, previous):
            channels = {path: values[span] for path, values in self.switches.items()}
            for bone, basis in bases.items():
                mode = self.armature.pose.bones[bone].rotation_mode
                for kind, path in self._paths(bone).items():
                    turned = kind == "turn"
                    channels[path] = (
                        rotation_channels(basis[span, :3, :3], mode, before[path]) if turned else basis[span, :3, 3]
                    )
            keys = thinned(channels, self._groups() if sparse else ())
            spells.append(Spell(first + span.start, keys, holds_on=bool(self.progress[span][-1] == 1)))
        return spells

    def _groups(self) -> list[Group]:
        levers: dict[str, dict[str, float]] = {}
        for bone, keyed in self.bones.items():
            unit = float(scale_of(self.own.world[bone]).mean()) / self.posing.scale
            for kind, path in self._paths(bone).items():
                lever = keyed.lever if kind == "turn" else unit * keyed.lever / HAND_LENGTH
                levers.setdefault(keyed.group, {})[path] = lever
        arms = self.posing.progress
        return [Group(paths, BODY_TOLERANCE if name in arms else FINGER_TOLERANCE) for name, paths in levers.items()]
