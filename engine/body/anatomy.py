"""A skeleton with its mapping: the trunk, the limbs, and the bones that matter to them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import UP, Array, frame, length, rigid, unit
from ..hand.skeleton import Side
from ..maths.easing import ease
from . import naming
from .arm import FOREARM, UPPER_ARM
from .bones import Poses, Skeleton, rotation_of
from .chains import Chains, find_chains
from .controls import Controls, find_controls
from .mapping import ArmBones, Mapping
from .turns import across

OBJECT = ""  # among Poses, the armature itself
UPRIGHT = 0.9  # a back that is this near to one of the armature's axes is taken to lie along it
TWIST_AHEAD = 0.25  # share of the forearm past a twist bone's head at which it is taken to act
LEAST_TWIST_SHARE, MOST_TWIST_SHARE = 0.25, 0.9  # of the wrist's twist, that such a bone takes
FORWARD_BEND = 0.3  # the forward bend, as a sine, that an elbow which rests straight is taken to have
STRAIGHT_SINE, BENT_SINE = 0.1, 0.25  # of an elbow's bend at rest, between which that fades out


@dataclass(frozen=True, eq=False)
class Limb:
    side: Side
    bones: ArmBones
    controls: Controls
    twists: dict[str, float]  # bones of the forearm that only twist, with how far along it each acts
    palm: tuple[str, ...]  # bones between the hand and its fingers
    upper_twist: str = ""  # a bone between the upper arm and the forearm, which takes the upper arm's twist

    @property
    def keyed(self) -> dict[str, str]:
        """The bones that get keys, each with the bone that it poses."""
        arm = self.bones
        fingers = [bone for chain in arm.fingers.values() for bone in chain]
        if self.controls.rig:
            keyed = {control: bone for bone, control in self.controls.of.items()}
            return keyed | {bone: bone for bone in (self.controls.pole,) if bone}
        own = (arm.clavicle, arm.upper_arm, self.upper_twist, arm.forearm, *self.twists, arm.hand, *self.palm, *fingers)
        return {bone: bone for bone in own if bone}

    @property
    def arm_keyed(self) -> dict[str, str]:
        """Those of them that bring the wrist to its place and turn it."""
        arm = self.bones
        known = (arm.upper_arm, arm.forearm, arm.hand, self.controls.pole)
        return {control: bone for control, bone in self.keyed.items() if bone in known}


@dataclass(frozen=True, eq=False)
class Anatomy:
    skeleton: Skeleton
    mapping: Mapping

    @cached_property
    def limbs(self) -> dict[Side, Limb]:
        return {side: _limb(self.skeleton, side, self.mapping.arm(side)) for side in self.mapping.sides}

    @cached_property
    def chest(self) -> str:
        """What the arms hang from, or what the neck does, on a rig that hangs them from that."""
        arms = [limb.bones for limb in self.limbs.values()]
        above = [self.skeleton.ancestors(arm.clavicle or arm.upper_arm) for arm in arms]
        shared = (bone for bone in above[0] if bone in above[-1] and not naming.words(bone) & naming.NECK)
        return next(shared, next(iter(above[0]), OBJECT))

    @cached_property
    def axes(self) -> Array:
        """(3, 3) columns at rest, as a performer's: to the character's left, behind it, and up."""
        skeleton = self.skeleton
        shoulders = {side: skeleton[limb.bones.upper_arm].head for side, limb in self.limbs.items()}
        middle = skeleton[self.chest].head if self.chest else np.zeros(3)
        left = shoulders.get("left", middle) - shoulders.get("right", middle)
        base = self.mapping["spine"] or self.chest
        up = unit(across(np.mean(list(shoulders.values()), axis=0) - skeleton[base].head, unit(left))) if base else UP
        if len(shoulders) == 1 and self.mapping["spine"] not in ("", self.chest):
            up = unit(middle - skeleton[base].head)
        if np.abs(up).max() > UPRIGHT:
            up = np.sign(up) * (np.abs(up) == np.abs(up).max())
        return frame(up if up.any() else UP, left)[:, [1, 2, 0]]

    @cached_property
    def size(self) -> float:
        """The armature's units to an adult's metre, judged by the length of an arm."""
        arm, skeleton = next(iter(self.limbs.values())).bones, self.skeleton
        return (skeleton.span(arm.upper_arm, arm.forearm) + skeleton.span(arm.forearm, arm.hand)) / (
            UPPER_ARM + FOREARM
        )

    @cached_property
    def arm_lengths(self) -> tuple[float, float]:
        """Of the upper arm and the forearm, in adult metres."""
        arm = next(iter(self.limbs.values())).bones
        upper = self.skeleton.span(arm.upper_arm, arm.forearm) / self.size
        return upper, UPPER_ARM + FOREARM - upper

    @cached_property
    def middle(self) -> Array:
        """(3,) between the shoulders, at rest."""
        shoulders = np.array([self.skeleton[limb.bones.upper_arm].head for limb in self.limbs.values()])
        middle = shoulders.mean(axis=0)
        if len(shoulders) == 1 and self.chest:
            return middle - self.axes[:, 0] * ((middle - self.skeleton[self.chest].head) @ self.axes[:, 0])
        return middle

    @cached_property
    def body_space(self) -> Array:
        """The (4, 4) transform from adult metres, along a performer's axes from between the shoulders, to rest."""
        return rigid(self.size * self.axes, self.middle)

    @cached_property
    def chains(self) -> Chains:
        return find_chains(self.skeleton, self.mapping, self.chest, np.linalg.inv(self.body_space))

    @cached_property
    def watched(self) -> list[str]:
        """The bones whose poses a transfer needs."""
        bones = {*self.mapping.slots.values(), *(bone for limb in self.limbs.values() for bone in limb.keyed)}
        bones |= self.chains.bones
        parents = {self.skeleton[bone].parent or OBJECT for bone in bones if bone}
        return sorted({*bones, *parents, self.chest} - {OBJECT})

    @cached_property
    def slung(self) -> list[str]:
        """The tops of the arms that hang from the neck, which must be shifted back to the chest when that bends."""
        tops = (limb.bones.clavicle or limb.bones.upper_arm for limb in self.limbs.values())
        return [bone for bone in tops if self.chains.neck in self.skeleton.ancestors(bone)]

    @cached_property
    def carried(self) -> set[str]:
        """The bones that may be posed while no hand is at work."""
        chains, mapping = self.chains, self.mapping
        legs = (bone for leg in chains.legs.values() for bone in leg.keyed)
        arms = (bone for limb in self.limbs.values() for pair in limb.arm_keyed.items() for bone in pair)
        head = (chains.neck, mapping["head"], *chains.eyes, chains.eye_target)
        return {chains.hips, mapping["spine"], *chains.back, *head, *legs, *arms, *self.slung} - {""}

    def hinge(self, limb: Limb) -> Array:
        """Return the elbow's axis at rest. An arm that rests straight bends forwards."""
        arm = limb.bones
        shoulder, elbow, wrist = (self.skeleton[bone].head for bone in (arm.upper_arm, arm.forearm, arm.hand))
        upper = unit(elbow - shoulder)
        bend = across(unit(wrist - elbow), upper)
        forward = -FORWARD_BEND * (1 - ease(length(bend), STRAIGHT_SINE, BENT_SINE)) * self.axes[:, 1]
        return unit(np.cross(upper, bend + forward))

    def moved(self, poses: Poses, motions: Poses) -> Poses:
        """Return poses after some bones' (T, 4, 4) motions in the world, which take along all that hangs on them.

        A control goes with the bone that it poses, and a pole with the upper arm.
        """
        keyed = [*(limb.keyed for limb in self.limbs.values()), *(leg.keyed for leg in self.chains.legs.values())]
        posing = {control: bone for each in keyed for control, bone in each.items()}
        posing |= {limb.controls.pole: limb.bones.upper_arm for limb in self.limbs.values() if limb.controls.pole}

        def motion_of(bone: str) -> Array | None:
            while bone and (bone := posing.get(bone, bone)) not in motions:
                bone = self.skeleton[bone].parent or OBJECT
            return motions.get(bone)

        return {bone: pose if (motion := motion_of(bone)) is None else motion @ pose for bone, pose in poses.items()}

    def turn(self, poses: Poses, bone: str) -> Array:
        """Return the (T, 3, 3) turns from the armature at rest to the world, for whatever goes with a bone."""
        return rotation_of(poses[bone]) @ (self.skeleton[bone].rest[:3, :3].T if bone else np.eye(3))

    def carrying(self, poses: Poses, bone: str) -> Array:
        """Return the (T, 4, 4) transforms of `turn`, with the shift and the scale."""
        return poses[bone] @ np.linalg.inv(self.skeleton[bone].rest) if bone else poses[bone]


def _limb(skeleton: Skeleton, side: Side, arm: ArmBones) -> Limb:
    controls = find_controls(skeleton, arm)
    if controls.rig:
        return Limb(side, arm, controls, {}, ())
    in_hand, carrying = {arm.hand, *skeleton.descendants(arm.hand)}, skeleton.ancestors(arm.hand)
    twists = {}
    for name in skeleton.descendants(arm.forearm):
        bone, twisting = skeleton[name], name in carrying or naming.words(name) & naming.TWIST
        if twisting and name not in in_hand and bone.deforms and not bone.constrained:
            along = skeleton.span(arm.forearm, name) / skeleton.span(arm.forearm, arm.hand)
            twists[name] = float(np.clip(along + TWIST_AHEAD, LEAST_TWIST_SHARE, MOST_TWIST_SHARE))
    above = (bone for chain in arm.fingers.values() for bone in skeleton.ancestors(chain[0]))
    palm = tuple(dict.fromkeys(bone for bone in above if bone in in_hand - {arm.hand}))
    between = carrying[carrying.index(arm.forearm) + 1 : carrying.index(arm.upper_arm)]
    free = (name for name in between[::-1] if naming.words(name) & naming.TWIST and not skeleton[name].constrained)
    return Limb(side, arm, controls, twists, palm, next(free, ""))
