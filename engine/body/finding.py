"""A mapping from a skeleton's hierarchy, with the help of its names where they say anything."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from ..arrays import length, unit
from ..hand.skeleton import SIDES, Side
from . import naming
from .bones import Skeleton
from .controls import spine_control
from .mapping import Mapping
from .naming import finger_of, side_of, words
from .slots import ARM_SLOTS

Chain = tuple[str, ...]

FROM_THUMB = ("index", "middle", "ring", "pinky")
FOREARM_TO_HAND, UPPER_TO_FOREARM = 1.4, 1.1  # usual ratios of length
HAND_TO_LAST_JOINT = 1.15  # a hand's length, over the distance from its wrist to the furthest joint
RATIO_WEIGHT = 2.0  # an arm's two parts are more surely alike than its hand is of the usual size
SAME_JOINT = 0.02  # share of the upper arm's length within which two bones start at one place
LIMB_BONES = 6  # above a hand, within which its shoulder is found however the arm is split
METACARPAL = 0.6  # a bone that starts at less than this share of the next one's distance from the wrist
LIMB_TO_HAND = 1.5  # the least ratio of a limb's length to the size of the hand at its end
THUMB_SHORTNESS = 0.3  # the weight of a digit's shortness, against its distance from the others, in finding the thumb


def find_mapping(skeleton: Skeleton) -> Mapping:
    """Return the mapping of a skeleton. What cannot be found is left empty."""
    hands = _hands(skeleton)
    slots: dict[str, str] = {}
    for side, (hand, fingers) in hands.items():
        arm = _arm(skeleton, hand, fingers, [other for other, _ in hands.values() if other != hand])
        slots |= {f"{side}_{slot}": bone for slot, bone in zip(ARM_SLOTS, (*arm, hand))}
        slots |= {f"{side}_{name}{n}": bone for name, chain in fingers.items() for n, bone in enumerate(chain, 1)}
    tops = (slots.get(f"{side}_clavicle") or slots.get(f"{side}_upper_arm") for side in SIDES)
    if top := next(filter(None, tops), None):
        slots |= {"spine": spine_control(skeleton) or _spine(skeleton, top), "head": _head(skeleton)}
    return Mapping({slot: bone for slot, bone in slots.items() if bone})


def _hands(skeleton: Skeleton) -> dict[Side, tuple[str, dict[str, Chain]]]:
    named = [name for name in skeleton.bones if words(name) & naming.HAND and not finger_of(name)]
    hands = {name: fingers for name in named if (fingers := _fingers(skeleton, name))}
    hands = hands or {name: fingers for name in _forks(skeleton) if (fingers := _fingers(skeleton, name))}

    def merit(hand: str) -> tuple[bool, bool, int, int]:
        plain = not words(hand) & (naming.AID | naming.TWIST)
        return skeleton[hand].deforms, plain, len(hands[hand]), len(skeleton.ancestors(hand))

    found: dict[Side, tuple[str, dict[str, Chain]]] = {}
    middle = np.mean([bone.head[0] for bone in skeleton.bones.values()]) if hands else 0.0
    for hand in sorted(hands, key=merit, reverse=True):
        side = side_of(hand) or ("left" if skeleton[hand].head[0] > middle else "right")
        found.setdefault(side, (hand, hands[hand]))
    return found


def _forks(skeleton: Skeleton) -> list[str]:
    """Bones at the end of a limb from which several short chains fan out, as a hand's do."""

    def is_fork(name: str) -> bool:
        limb, children = skeleton.ancestors(name), skeleton.children[name]
        if len(limb) < 3 or sum(bool(skeleton.children[child]) for child in children) < 3:
            return False
        if any(words(bone) & (naming.LEG | naming.HEAD | naming.FACE) for bone in (name, *limb[:2])):
            return False
        size = max(skeleton.span(name, other) for other in skeleton.descendants(name))
        return max(skeleton.span(name, bone) for bone in limb[:LIMB_BONES]) > LIMB_TO_HAND * size

    forks = list(filter(is_fork, skeleton.bones))
    carrying = {bone for fork in forks for bone in skeleton.ancestors(fork)}  # such as a chest
    return [fork for fork in forks if fork not in carrying]


def _chains(skeleton: Skeleton, hand: str) -> list[Chain]:
    """Return the chains from the hand to each of its ends, the longest first."""

    def counts(name: str) -> bool:
        fits = skeleton[name].deforms or not skeleton[hand].deforms
        return fits and not words(name) & (naming.AID | naming.END | naming.TWIST)

    bones = list(filter(counts, skeleton.descendants(hand)))
    paths = {name: [bone for bone in skeleton.ancestors(name)[::-1] if bone in bones] for name in bones}
    inner = {bone for path in paths.values() for bone in path}
    chains = [(*path, name) for name, path in paths.items() if name not in inner]
    return sorted(chains, key=lambda chain: -skeleton.span(hand, chain[-1]))


def _fingers(skeleton: Skeleton, hand: str) -> dict[str, Chain]:
    chains = _chains(skeleton, hand)
    named: dict[str, Chain] = {}
    for chain in chains:
        if finger := next(filter(None, map(finger_of, chain)), None):
            named.setdefault(finger, chain)
    if set(named) <= {"thumb", "ring"}:  # "third" is MMD's ring finger, but says nothing beside "first" and "second"
        named = _by_place(skeleton, hand, chains, named.get("thumb"))
    fingers = {finger: _phalanges(skeleton, hand, finger, chain) for finger, chain in named.items()}
    return {finger: chain for finger, chain in fingers.items() if chain}


def _by_place(skeleton: Skeleton, hand: str, chains: list[Chain], thumb: Chain | None) -> dict[str, Chain]:
    """Name fingers by their places. The thumb points away from the rest, which are in a row beside it."""
    jointed = [chain for chain in chains if len(chain) > 1] or chains
    chains = list({chain[-2:][0]: chain for chain in jointed[::-1]}.values())
    if not chains:
        return {}
    ends = np.array([skeleton[chain[-1]].head for chain in chains]) - skeleton[hand].head
    if thumb is None and len(chains) > 1:
        thumb = chains[int(np.argmax(length(ends - np.median(ends, axis=0)) - THUMB_SHORTNESS * length(ends)))]
    if thumb is None:
        return {"middle": chains[0]}
    apart = unit(ends) @ unit(skeleton[thumb[-1]].head - skeleton[hand].head)
    row = [chains[number] for number in np.argsort(-apart) if chains[number] != thumb]
    return {"thumb": thumb, **dict(zip(FROM_THUMB if len(row) > 1 else ("middle",), row))}


def _phalanges(skeleton: Skeleton, hand: str, finger: str, chain: Chain) -> Chain:
    """Return a finger's chain without the bones of the palm, or one that only marks the tip.

    A thumb begins with its metacarpal.
    """
    chain = tuple(bone for bone in chain if not words(bone) & naming.PALM or finger == finger_of(bone) == "thumb")
    while len(chain) > 3 and finger != "thumb":
        if skeleton.span(hand, chain[0]) > METACARPAL * skeleton.span(hand, chain[1]):
            break
        chain = chain[1:]
    return chain[:3]


def _arm(skeleton: Skeleton, hand: str, fingers: dict[str, Chain], others: list[str]) -> tuple[str, str, str]:
    """Return the clavicle, the upper arm and the forearm."""
    trunk = {bone for other in others for bone in skeleton.ancestors(other)}
    limb = [bone for bone in skeleton.ancestors(hand) if bone not in trunk and not words(bone) & naming.SPINE]

    def named(known: set[str], unless: set[str]) -> list[str]:
        """Return the top bone of those that have a `known` word and no word of `unless`, if there is one."""
        bones = [bone for bone in limb[::-1] if words(bone) & known and not words(bone) & (naming.TWIST | unless)]
        return sorted(bones, key=lambda bone: (bool(words(bone) & naming.AID), not skeleton[bone].deforms))[:1]

    def misfit(joints: tuple[str, str]) -> tuple[float, bool, bool, int]:
        """Return how unlike an arm's the lengths are.

        Of bones at one place, the top one that bends the skin freely wins.
        """
        lower, upper = skeleton.span(joints[0], hand), skeleton.span(*joints)
        usual = FOREARM_TO_HAND * hand_length, UPPER_TO_FOREARM * lower
        errors = np.abs(np.log(np.divide([lower, upper], usual))) if min(upper, *usual) > 0 else np.full(2, np.inf)
        bones = [skeleton[bone] for bone in joints]
        return (
            round(float(errors @ [1, RATIO_WEIGHT]), 2),
            not all(bone.deforms for bone in bones),
            any(bone.constrained for bone in bones),
            -sum(map(limb.index, joints)),
        )

    hand_length = HAND_TO_LAST_JOINT * max(skeleton.span(hand, chain[-1]) for chain in fingers.values())
    pairs = list(combinations(limb, 2))  # each a forearm and an upper arm
    pairs = [pair for pair in pairs if not any(words(bone) & naming.TWIST for bone in pair)] or pairs
    pairs = [pair for pair in pairs if pair[0] in named(naming.FOREARM, set())] or pairs
    pairs = [pair for pair in pairs if pair[1] in named(naming.UPPER_ARM, naming.FOREARM | naming.CLAVICLE)] or pairs
    if not pairs:
        return "", "", ""
    forearm, upper_arm = min(pairs, key=misfit)
    above = [bone for bone in limb[limb.index(upper_arm) + 1 :] if others or side_of(bone)]
    above = [bone for bone in above if skeleton.span(bone, upper_arm) > SAME_JOINT * skeleton.span(upper_arm, forearm)]
    clavicles = [bone for bone in above if words(bone) & naming.CLAVICLE and not words(bone) & naming.AID]
    return next(iter([*clavicles, *above[::-1]]), ""), upper_arm, forearm


def _spine(skeleton: Skeleton, arm_top: str) -> str:
    """Return the lowest bone of the back that does not carry the legs too."""
    back = [bone for bone in skeleton.ancestors(arm_top) if words(bone) & naming.SPINE]
    legless = (bone for bone in back[::-1] if not any(words(part) & naming.LEG for part in skeleton.descendants(bone)))
    return next(legless, "")


def _head(skeleton: Skeleton) -> str:
    heads = [name for name in skeleton.bones if words(name) & naming.HEAD and not words(name) & naming.AID]
    return min(heads, key=lambda name: (not skeleton[name].deforms, len(name)), default="")
