"""Skeletons whose arms have twist and helper bones between their joints, as their makers name them."""

import numpy as np
from harness import characters

DIGITS = characters.DIGITS


def split_joints(extras, droop=0.7, aside=0.0):
    """`extras` lists, for a joint, the bones that come before it in the chain, each with its share of the way there."""
    parts = {}
    for part, (parent, place) in characters.joints(droop=droop).items():
        side, _, joint = part.partition("_")
        start = parts[parent][1] if parent else place
        for extra, share in extras.get(joint, ()):
            off_axis = np.array([0, aside * (0 < share < 1), 0])
            parts[f"{side}_{extra}"] = (parent, start + share * (place - start) + off_axis)
            parent = f"{side}_{extra}"
        parts[part] = (parent, place)
    return parts


def namer(pattern, trunk, limb, digits, sides=("L", "R"), numbers="1234"):
    """Words are in the order of the parts that they name. A tip's number may be a word of its own."""
    parts = "hips spine chest neck head clavicle upper_arm forearm hand thigh shin foot upper_twist cuff"
    words = dict(zip(f"{parts} before after spacer".split(), [*trunk.split(","), *limb.split(",")]))
    fingers = dict(zip(DIGITS, digits.split(",")))

    def name(side, part):
        word = fingers[part[:-1]] + numbers[int(part[-1]) - 1] if part[-1].isdigit() else words[part]
        return pattern.format(side=sides[side == "right"], word=word) if side else word

    return name


def nameless():
    numbers = iter(range(999))
    return lambda *_: f"Bone.{next(numbers):03}"


TWISTS = {"forearm": [("upper_twist", 0.55)], "hand": [("cuff", 0.6)]}
MMD = TWISTS | {"clavicle": [("before", 1)], "upper_arm": [("after", 1)]}
SPACED = {"forearm": [("upper_twist", 0.33), ("after", 0.66)], "hand": [("cuff", 0.5), ("spacer", 1)]}
JAPANESE = (
    "センター,上半身,上半身2,首,頭",
    "肩,腕,ひじ,手首,足,ひざ,足首,腕捩,手捩,肩P,肩C",
    "親指,人指,中指,薬指,小指",
)
FULL_WIDTH = [*map(chr, range(0xFF11, 0xFF14)), "先"]

# Each rig's namer, and its extra bones.
RIGS = {
    "mmd": (namer("{side}{word}", *JAPANESE, "左右", FULL_WIDTH), MMD),
    "mmd tools": (namer("{word}.{side}", *JAPANESE, "LR", FULL_WIDTH), MMD),
    "mmd in english": (
        namer(
            "{word}_{side}",
            "center,upper body,upper body2,neck,head",
            "shoulder,arm,elbow,wrist,leg,knee,ankle,arm twist,wrist twist,shoulderP,shoulderC",
            "thumb,fore,middle,third,little",
        ),
        MMD,
    ),
    "daz": (
        namer(
            "{side}{word}",
            "hip,abdomenLower,chestUpper,neckLower,head",
            "Collar,ShldrBend,ForearmBend,Hand,ThighBend,Shin,Foot,ShldrTwist,ForearmTwist",
            "Thumb,Index,Mid,Ring,Pinky",
            "lr",
        ),
        TWISTS,
    ),
    "genesis 9": (
        namer(
            "{side}_{word}",
            "hip,spine1,spine4,neck1,head",
            "shoulder,upperarm,forearm,hand,thigh,shin,foot,upperarmtwist1,forearmtwist1",
            "thumb,index,mid,ring,pinky",
            "lr",
        ),
        TWISTS,
    ),
    "character creator": (
        namer(
            "CC_Base_{side}_{word}",
            "CC_Base_Hip,CC_Base_Waist,CC_Base_Spine02,CC_Base_NeckTwist01,CC_Base_Head",
            "Clavicle,Upperarm,Forearm,Hand,Thigh,Calf,Foot,UpperarmTwist01,ForearmTwist01",
            "Thumb,Index,Mid,Ring,Pinky",
        ),
        TWISTS,
    ),
    "split limbs and a dummy": (
        namer(
            "{word}.{side}",
            "hips,spine,chest,neck,head",
            "shoulder,arm1,arm4,hand,thigh,shin,foot,arm2,arm5,unused,arm3,hand_dummy",
            "thumb,index,middle,ring,pinky",
        ),
        SPACED,
    ),
}
