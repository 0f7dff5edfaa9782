"""The bones of a character besides its arms: the hips, the back, the neck, the eyes and the legs."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from ..arrays import Array, length
from ..hand.skeleton import SIDES, Side
from . import naming
from .bones import Skeleton
from .controls import control_rig, leg_controls
from .mapping import Mapping
from .naming import side_of, words

BESIDE_MIDDLE = 0.025  # adult metres from the body's middle, from which a joint may be a hip and not the pelvis
AT_THE_HIPS = 0.2  # adult metres from between the hip joints, within which a bone belongs to the pelvis
SAME_JOINT = 0.01  # adult metres within which two bones start at one place
TOE_AHEAD = 0.04  # adult metres before the ankle, from which a foot's child is its toes
UNEVEN_LEG = 0.5  # adult metres of a leg's length that a thigh e times as long as its shin is as unlikely as


@dataclass(frozen=True)
class Leg:
    thigh: str
    shin: str
    foot: str
    toe: str  # it may have none
    keyed: dict[str, str]  # the bones that get keys, each with the bone that it poses


@dataclass(frozen=True)
class Chains:
    """What cannot be found is empty."""

    hips: str = ""  # carries the legs and the back
    back: tuple[str, ...] = ()  # from the lowest up
    neck: str = ""
    eyes: tuple[str, ...] = ()
    eye_target: str = ""  # a control that the eyes look at, which is keyed in their place
    legs: dict[Side, Leg] = field(default_factory=dict)  # both or neither

    @property
    def bones(self) -> set[str]:
        legs = (bone for leg in self.legs.values() for bone in (leg.thigh, leg.shin, leg.foot, leg.toe, *leg.keyed))
        return {self.hips, *self.back, self.neck, *self.eyes, self.eye_target, *legs} - {""}


def find_chains(skeleton: Skeleton, mapping: Mapping, chest: str, inward: Array) -> Chains:
    """Return a skeleton's chains. `inward` is the (4, 4) transform from the armature's space to body space."""
    places = {name: inward[:3, :3] @ bone.head + inward[:3, 3] for name, bone in skeleton.bones.items()}
    rig, head = control_rig(skeleton), mapping["head"]
    trunk = [chest, *skeleton.ancestors(chest)] if chest else []
    back = trunk[: trunk.index(mapping["spine"]) + 1][::-1] if mapping["spine"] in trunk else []
    if rig:
        back = [bone for bone in back if bone in (rig.hips, *rig.back)]
    else:
        back[1:] = [bone for bone in back[1:] if not skeleton[bone].constrained]
    necks = [bone for bone in skeleton.ancestors(head) if bone not in trunk] if head else []
    necks = [bone for bone in necks if words(bone) & naming.NECK and not words(bone) & naming.AID]
    tops = [arm.clavicle or arm.upper_arm for arm in map(mapping.arm, mapping.sides)]
    necks = [
        bone for bone in necks if not any(skeleton[top].connected and bone in skeleton.ancestors(top) for top in tops)
    ]
    legs = _legs(skeleton, places)
    hips = (rig.hips if rig else _hips(skeleton, places, legs, trunk)) if legs else ""
    target = next((name for name in (rig.eyes if rig else ()) if name in skeleton), "")
    eyes = () if rig or not head else _eyes(skeleton, head)
    return Chains(hips, tuple(back), necks[-1] if necks else "", eyes, target, legs if hips else {})


def _legs(skeleton: Skeleton, places: dict[str, Array]) -> dict[Side, Leg]:
    named = [
        name for name in skeleton.bones if words(name) & naming.FOOT and not words(name) & (naming.AID | naming.END)
    ]
    named.sort(key=lambda name: (not skeleton[name].deforms, len(skeleton.ancestors(name))))
    feet = {side: [name for name in named if side_of(name) == side] for side in SIDES}
    if not all(feet.values()):
        return {}
    shared = set.intersection(*(set(skeleton.ancestors(found[0])) for found in feet.values()))
    legs = {side: _leg(skeleton, places, found[0], shared) for side, found in feet.items()}
    return {side: leg for side, leg in legs.items() if leg} if all(legs.values()) else {}


def _leg(skeleton: Skeleton, places: dict[str, Array], foot: str, shared: set[str]) -> Leg | None:
    """Return the longest leg above a foot whose thigh and shin are about as long as each other."""
    limb = [bone for bone in skeleton.ancestors(foot) if bone not in shared and abs(places[bone][0]) > BESIDE_MIDDLE]

    def misfit(pair: tuple[str, str]) -> tuple[bool, float, int]:
        lower, upper = length(np.diff([places[bone] for bone in (foot, *pair)], axis=0)) + SAME_JOINT
        aids = any(words(bone) & (naming.TWIST | naming.AID) for bone in pair)
        return aids, round(UNEVEN_LEG * abs(np.log(upper / lower)) - upper - lower, 2), -sum(map(limb.index, pair))

    if len(limb) < 2:
        return None
    shin, thigh = min(combinations(limb, 2), key=misfit)
    ahead = (bone for bone in skeleton.children[foot] if places[bone][1] < places[foot][1] - TOE_AHEAD)
    toe = next((bone for bone in ahead if not words(bone) & (naming.AID | naming.END)), "")
    own = {bone: bone for bone in (thigh, shin, foot, toe) if bone}
    return Leg(thigh, shin, foot, toe, leg_controls(skeleton, thigh, foot, toe) or own)


def _hips(skeleton: Skeleton, places: dict[str, Array], legs: dict[Side, Leg], trunk: list[str]) -> str:
    """Return the bone that carries the legs and the back, and with them all the skin of the pelvis."""
    middle = np.mean([places[leg.thigh] for leg in legs.values()], axis=0)
    carriers = [bone for bone in trunk if all(bone in skeleton.ancestors(leg.thigh) for leg in legs.values())]
    near = [bone for bone in carriers if length(places[bone] - middle) < AT_THE_HIPS and skeleton[bone].deforms]
    above = carriers[carriers.index(near[-1]) :] if near else carriers
    return next((bone for bone in above if not skeleton[bone].connected), "")


def _eyes(skeleton: Skeleton, head: str) -> tuple[str, ...]:
    others = naming.EYELID | naming.AID | naming.END
    named = [name for name in skeleton.descendants(head) if words(name) & naming.EYE and not words(name) & others]
    found = [next((name for name in named if side_of(name) == side), "") for side in SIDES]
    return tuple(found) if all(found) and not any(skeleton[name].constrained for name in found) else ()
