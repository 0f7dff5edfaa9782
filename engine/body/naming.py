"""What riggers call bones. To know another rig, add its words here."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from ..hand.skeleton import Side

SIDE_WORDS: dict[Side, set[str]] = {"right": {"r", "right", "rt"}, "left": {"l", "left", "lf"}}
FINGER_WORDS = {
    "thumb": {"thumb"},
    "index": {"index", "pointer", "forefinger", "fore"},
    "middle": {"middle", "mid"},
    "ring": {"ring", "third"},
    "pinky": {"pinky", "pinkie", "little", "small"},
}
HAND = {"hand", "wrist"}
FOREARM = {"forearm", "lowerarm", "elbow"}
UPPER_ARM = {"upperarm", "uparm", "arm", "shldr"}
CLAVICLE = {"clavicle", "collar", "shoulder"}
PALM = {"palm", "metacarpal", "carpal", "meta"}
END = {"end", "tip", "nub", "top"}  # marks where its parent ends, and moves nothing
AID = {"ik", "pole", "target", "weapon", "prop", "socket", "attach", "item", "helper", "corrective", "mch", "vis"}
AID |= {"dummy", "shadow", "anchor"}
TWIST = {"twist", "roll"}
LEG = {"thigh", "leg", "upleg", "upperleg", "knee", "shin", "calf", "foot", "ankle", "toe", "toes"}
FOOT = {"foot", "ankle"}
NECK = {"neck"}
SPINE = {"spine", "abdomen", "waist", "chest", "upperbody"}
HEAD = {"head"}
FACE = {"face", "jaw", "neck", "hair"}
LIP = {"lip", "lips", "mouth"}
EYE = {"eye", "faceeye"}
EYELID = {"lid", "eyelid", "blink", "brow", "eyebrow", "lash", "eyelash", "highlight"}
EAR = {"ear"}

# MMD's bones, in the words above. The longest entry that fits is taken, so 手首 is a wrist and not a hand's neck.
JAPANESE = {
    "左": "left",
    "右": "right",
    "上半身": "spine",
    "腰": "waist",
    "首": "neck",
    "頭": "head",
    "目": "eye",
    "両目": "gaze",
    "耳": "ear",
    "髪": "hair",
    "肩": "shoulder",
    "腕": "arm",
    "前腕": "forearm",
    "ひじ": "elbow",
    "肘": "elbow",
    "手首": "wrist",
    "手捩": "twist",
    "捩": "twist",
    "捻": "twist",
    "親指": "thumb",
    "人指": "index",
    "人差指": "index",
    "人差し指": "index",
    "中指": "middle",
    "薬指": "ring",
    "小指": "pinky",
    "先": "tip",
    "ダミー": "dummy",
    "補助": "helper",
    "足": "leg",
    "足首": "ankle",
    "ひざ": "knee",
    "膝": "knee",
    "つま先": "toe",
}

_JAPANESE_WORD = re.compile("|".join(sorted(JAPANESE, key=len, reverse=True)))
_JOINED_WORD = re.compile("(?<=[a-z])(?=twist|metacarpal)")  # as in "l_forearmtwist1"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


@lru_cache(8192)
def words(name: str) -> frozenset[str]:
    """Return a bone's words, and each pair of neighbours as one: "mixamorig:LeftForeArm" has "left" and "forearm"."""
    stem = unicodedata.normalize("NFKC", re.split("[:|]", name)[-1])  # MMD's digits and letters are full-width
    english = _JOINED_WORD.sub(" ", _JAPANESE_WORD.sub(lambda word: f" {JAPANESE[word[0]]} ", stem))
    single = [word.lower() for word in _WORD.findall(english)]
    return frozenset([*single, *(first + second for first, second in pairwise(single))])


def side_of(name: str) -> Side | None:
    return next((side for side, known in SIDE_WORDS.items() if known & words(name)), None)


def finger_of(name: str) -> str | None:
    return next((finger for finger, known in FINGER_WORDS.items() if known & words(name)), None)
