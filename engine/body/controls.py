"""The bones that are keyed to pose an arm: its own, or the controls of a rig that has them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .bones import Skeleton
from .mapping import ArmBones


@dataclass(frozen=True)
class ControlRig:
    """Names are patterns. `{base}` and `{suffix}` are the parts of the mapped bone's name."""

    parts: str  # a regular expression that splits a deforming bone's name
    own: str  # the control of a clavicle or of a finger's bone
    hand: str  # the target of an arm's IK, or of a leg's
    swivel: str  # turns the elbow or the knee
    pole: str  # turns it instead, where `uses_pole` is on
    settings: str  # the bone that holds the arm's properties
    uses_pole: str
    fk: str  # 0 for IK and 1 for FK
    hips: str  # bends the body at the hips, which leaves the feet where they are only if the legs are in IK
    back: tuple[str, ...]  # bend it higher up, the lowest first
    head: str  # does not turn with the neck, unless the property `head_follows` of the hips' control is on
    head_follows: str
    eyes: tuple[str, ...]  # what the eyes look at, in one version of the rig or another
    legs: tuple[str, ...]  # the bones that hold the legs' properties


RIGIFY = ControlRig(
    parts=r"(?:DEF|ORG)-(?P<base>.+?)(?P<suffix>[._-][LR](?:\.\d+)?)?",
    own="{base}{suffix}",
    hand="{base}_ik{suffix}",
    swivel="{base}_ik{suffix}",
    pole="{base}_ik_target{suffix}",
    settings="{base}_parent{suffix}",
    uses_pole="pole_vector",
    fk="IK_FK",
    hips="torso",
    back=("spine_fk.002", "spine_fk.003"),
    head="head",
    head_follows="head_follow",
    eyes=("eyes", "eye_common"),
    legs=("thigh_parent.L", "thigh_parent.R"),
)
CONTROL_RIGS = (RIGIFY,)


@dataclass(frozen=True)
class Controls:
    """Of one arm. Without a control rig, all are empty."""

    of: dict[str, str]  # by mapped bone
    pole: str = ""
    settings: str = ""
    rig: ControlRig | None = None


def find_controls(skeleton: Skeleton, arm: ArmBones) -> Controls:
    for rig in CONTROL_RIGS:
        if hand := _named(skeleton, rig, rig.hand, arm.hand):
            plain = (arm.clavicle, *(bone for chain in arm.fingers.values() for bone in chain))
            found = {bone: _named(skeleton, rig, rig.own, bone) for bone in plain}
            found |= {arm.upper_arm: _named(skeleton, rig, rig.swivel, arm.upper_arm), arm.hand: hand}
            pole, settings = (_named(skeleton, rig, pattern, arm.upper_arm) for pattern in (rig.pole, rig.settings))
            return Controls({bone: control for bone, control in found.items() if control}, pole, settings, rig)
    return Controls({})


def control_rig(skeleton: Skeleton) -> ControlRig | None:
    return next((rig for rig in CONTROL_RIGS if rig.back[0] in skeleton), None)


def spine_control(skeleton: Skeleton) -> str:
    if rig := control_rig(skeleton):
        return rig.hips if rig.hips in skeleton and not skeleton.legs_in_fk else rig.back[0]
    return ""


def leg_controls(skeleton: Skeleton, thigh: str, foot: str, toe: str) -> dict[str, str]:
    """Return a leg's IK controls, each with the bone that it poses. Without a control rig there are none."""
    if not (rig := control_rig(skeleton)) or not _named(skeleton, rig, rig.hand, foot):
        return {}
    found = {_named(skeleton, rig, rig.hand, bone): bone for bone in (foot, toe)}
    found[_named(skeleton, rig, rig.swivel, thigh)] = thigh
    return {control: bone for control, bone in found.items() if control}


def _named(skeleton: Skeleton, rig: ControlRig, pattern: str, bone: str) -> str:
    parts = re.fullmatch(rig.parts, bone)
    name = pattern.format(**parts.groupdict("")) if parts else ""
    return name if name in skeleton else ""
