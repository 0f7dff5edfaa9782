"""Which of a character's bones is which."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from ..errors import HandfulError
from ..files import reading, replacing
from ..hand.skeleton import FINGERS, SIDES, Side
from .bones import Skeleton
from .slots import ARM_SLOTS, SLOTS

FORMAT_VERSION = 1
LARGEST_FILE = 100_000  # bytes


@dataclass(frozen=True)
class ArmBones:
    clavicle: str
    upper_arm: str
    forearm: str
    hand: str
    fingers: dict[str, tuple[str, ...]]  # one to three bones of each finger that the hand has


@dataclass(frozen=True)
class Mapping:
    slots: dict[str, str] = field(default_factory=dict)  # a bone's name for any of SLOTS

    def __getitem__(self, slot: str) -> str:
        return self.slots.get(slot, "")

    def arm(self, side: Side) -> ArmBones:
        chains = {finger: [self[f"{side}_{finger}{number}"] for number in (1, 2, 3)] for finger in FINGERS}
        fingers = {finger: tuple(filter(None, chain)) for finger, chain in chains.items() if any(chain)}
        clavicle, upper_arm, forearm, hand = (self[f"{side}_{slot}"] for slot in ARM_SLOTS)
        return ArmBones(clavicle, upper_arm, forearm, hand, fingers)

    @property
    def sides(self) -> list[Side]:
        """Those with an arm that can hold something."""
        arms = {side: self.arm(side) for side in SIDES}
        return [side for side, arm in arms.items() if arm.upper_arm and arm.forearm and arm.hand and arm.fingers]


def validate_mapping(skeleton: Skeleton, mapping: Mapping) -> None:
    named = [bone for bone in mapping.slots.values() if bone]
    for bone in named:
        if bone not in skeleton:
            raise HandfulError(f'"{skeleton.name}" has no bone "{bone}", so mend that entry under Character > Bones.')
        if named.count(bone) > 1:
            raise HandfulError(f'The bone "{bone}" is listed twice under Character > Bones.')
    if not mapping.sides:
        raise HandfulError(f'No arm with fingers was found in "{skeleton.name}", so set one under Character > Bones.')
    for arm in map(mapping.arm, mapping.sides):
        if set(arm.fingers) == {"thumb"}:
            raise HandfulError(f'"{arm.hand}" needs a finger besides its thumb, so set one under Character > Bones.')
        for chain in ((arm.upper_arm, arm.forearm, arm.hand), *((arm.hand, *bones) for bones in arm.fingers.values())):
            for upper, lower in pairwise(chain):
                if upper not in skeleton.ancestors(lower):
                    raise HandfulError(f'"{lower}" does not hang under "{upper}", so mend it under Character > Bones.')
                if skeleton.span(upper, lower) == 0:
                    raise HandfulError(f'"{lower}" starts where "{upper}" does, so mend it under Character > Bones.')


def with_prefix_of(skeleton: Skeleton, mapping: Mapping) -> Mapping:
    """Return the mapping for a skeleton whose names differ only before a colon, as "mixamorig1:Head" does from
    "mixamorig:Head".
    """
    by_stem = {name.rpartition(":")[2]: name for name in skeleton.bones}
    bones = {slot: by_stem.get(bone.rpartition(":")[2], bone) for slot, bone in mapping.slots.items()}
    renamed = Mapping(bones | {slot: bone for slot, bone in mapping.slots.items() if bone in skeleton})
    if absent := [bone for bone in renamed.slots.values() if bone and bone not in skeleton]:
        raise HandfulError(f'That mapping is for another skeleton: "{skeleton.name}" has no bone "{absent[0]}".')
    return renamed


def save_mapping(mapping: Mapping, path: Path) -> None:
    bones = {slot: mapping[slot] for slot in SLOTS if mapping[slot]}
    with replacing(path) as scratch:
        scratch.write_text(json.dumps({"format_version": FORMAT_VERSION, "bones": bones}, indent=1), "utf-8")


def load_mapping(path: Path) -> Mapping:
    with reading(path, "a Handful bone mapping"):
        if path.stat().st_size > LARGEST_FILE:
            raise ValueError("it is too large")
        content = json.loads(path.read_text("utf-8"))
        if content["format_version"] > FORMAT_VERSION:
            raise HandfulError(f"{path.name} needs a newer version of Handful.")
        bones = dict(content["bones"])
        for slot, bone in bones.items():
            if slot not in SLOTS or not isinstance(bone, str):
                raise ValueError(f"{slot!r} is not the place of a bone")
        return Mapping(bones)
