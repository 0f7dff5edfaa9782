"""What riggers call bones. To know another rig, add its words here."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import pairwise

from ..hand.skeleton import Side

SIDE_WORDS: dict[Side, set[str]] = {"right": {"r", "right", "rt"}, "left": {"l", "left", "lf"}}
FINGER_WORDS = {
    "thumb": {"thumb"},
    "index": {"index", "pointer", "forefinger"},
    "middle": {"middle", "mid"},
    "ring": {"ring"},
    "pinky": {"pinky", "pinkie", "little", "small"},
}
HAND = {"hand", "wrist"}
FOREARM = {"forearm", "lowerarm", "elbow"}
UPPER_ARM = {"upperarm", "uparm", "arm"}
PALM = {"palm", "metacarpal", "carpal", "meta"}
END = {"end", "tip", "nub", "top"}  # marks where its parent ends, and moves nothing
AID = {"ik", "pole", "target", "weapon", "prop", "socket", "attach", "item", "helper", "corrective", "mch", "vis"}
TWIST = {"twist", "roll"}
LEG = {"thigh", "leg", "upleg", "upperleg", "knee", "shin", "calf", "foot", "ankle", "toe", "toes"}
SPINE = {"spine", "abdomen", "waist", "chest"}
HEAD = {"head"}
FACE = {"face", "jaw", "neck", "hair"}
LIP = {"lip", "lips", "mouth"}
EYE = {"eye", "faceeye"}
EAR = {"ear"}

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


@lru_cache(8192)
def words(name: str) -> frozenset[str]:
    """A bone's words, and each pair of neighbours as one: "mixamorig:LeftForeArm" has "left" and "forearm"."""
    single = [word.lower() for word in _WORD.findall(re.split("[:|]", name)[-1])]
    return frozenset([*single, *(first + second for first, second in pairwise(single))])


def side_of(name: str) -> Side | None:
    return next((side for side, known in SIDE_WORDS.items() if known & words(name)), None)


def finger_of(name: str) -> str | None:
    return next((finger for finger, known in FINGER_WORDS.items() if known & words(name)), None)
