"""The wordings that say how the hand takes its prop: "in a pinch grip", "pinky out", "from the left"."""

from __future__ import annotations

import re

from .plan import Digit
from .wording import OWNER, Changes, Context, Said, Wording, sets
from .words import word_set

_TAKING = word_set("pick lift grab hold take carry grasp grip raise clutch seize snatch clasp catch pluck keep")
_TOUCHING = word_set("press push tap poke touch flip flick hit point feel prod jab switch ring")
_VIEWING = word_set("look inspect examine view see watch photograph shoot study check read film")
_IN = r"(?:(?:with|in|using|use) )?"
# For each grip, the words before "grip" that name it, and the wordings that do so after a verb such as "hold".
_GRIPS = {
    "fist": (
        "fist|power|hammer|full|whole hand|full hand|cylindrical",
        rf"(?:with|in) {OWNER}(?:closed |tight |full )?fist|with {OWNER}whole hand",
    ),
    "fingertips": (
        "fingertips?|finger tips?|precision|claw",
        rf"(?:with|by|in|using|between) (?:just |only )?{OWNER}finger ?tips(?: only)?",
    ),
    "pinch": (
        "pinch|pincer|pinching|two finger",
        rf"(?:with|in) a pinch|(?:with|between|using) (?:just |only )?(?:(?:two|2) fingers|{OWNER}thumb and {OWNER}"
        rf"(?:forefinger|index(?: finger)?|finger)|{OWNER}(?:forefinger|index(?: finger)?|finger) and {OWNER}thumb)",
    ),
    "tripod": ("tripod|three finger|chuck", r"(?:with|between|using) (?:just |only )?(?:three|3) fingers"),
    "key": ("key|lateral|key pinch|lateral pinch", r"like a key|(?:with|in) a (?:key|lateral) pinch"),
    "hook": ("hook|hooked|suitcase", r"with hooked fingers|like a (?:suitcase|briefcase)"),
    "pen": ("pen|pencil|writing", r"like an? (?:pen|pencil)"),
    "palm": (
        "palm|open palm|flat palm|palmar|platform",
        rf"(?:on|in) {OWNER}(?:open |flat )?palm|on the flat of {OWNER}hand",
    ),
    "overhand": ("overhand|over hand|pronated|palm down", rf"over ?hand(?:ed)?|(?:with )?{OWNER}palm (?:facing )?down"),
    "underhand": (
        "underhand|under hand|supinated|palm up",
        rf"under ?hand(?:ed)?|(?:with )?{OWNER}palm (?:facing )?up",
    ),
    "reverse": (
        "reverse|reversed|inverted|ice ?pick|dagger",
        r"like an ice ?pick|(?:with )?(?:the )?blade (?:pointing )?down",
    ),
}
_GRIP_KEYS = "fist hand fingertips tips pinch fingers thumb key suitcase briefcase pen pencil palm overhand underhand overhanded underhanded icepick ice blade"
_DIGITS: dict[Digit, str] = {
    "thumb": "thumbs?",
    "index": "forefinger|(?:index|pointer)(?: fingers?)?|(?:first|trigger) finger",
    "middle": "middle(?: fingers?|(?= (?:,|and) ))",
    "ring": "ring(?: fingers?|(?= (?:,|and) ))",
    "pinky": "(?:pinky|pinkie|pinkies)(?: fingers?)?|(?:little|small) fingers?",
}
DIGIT_KEYS = "thumb thumbs forefinger index pointer finger fingers pinky pinkie pinkies"
_DIGIT = f"(?:{'|'.join(_DIGITS.values())})"
DIGITS = rf"{OWNER}(?P<digits>{_DIGIT}(?: (?:, )?(?:and |, ){OWNER}{_DIGIT})*)"
_OUT = (
    r"(?:(?:sticking|stuck|held|pointing|straight) )?(?:out|up)|raised|extended|lifted|straight|outstretched|in the air"
)
_CURLED = r"(?:curled|tucked|folded)(?: (?:in|up|under|away))?"
_QUARTERS = {"left": "left", "right": "right", "front": "front", "near side": "front", "behind": "behind"}
_QUARTERS |= {"back": "behind", "rear": "behind", "far side": "behind", "above": "above", "top": "above"}
_QUARTERS |= {"overhead": "above", "below": "below", "underneath": "below", "beneath": "below", "bottom": "below"}
_COMING = r"(?:com(?:es?|ing)(?: in| at it)?|approach(?:es|ing)?(?: it)?|reaching(?: in)?|going in)"
FROM = rf"from {OWNER}(?P<quarter>{'|'.join(_QUARTERS)})(?: hand side| side)?"
_FROM_ASIDE = rf"from {OWNER}(?P<quarter>left|right|front|near side|behind|back|rear|far side)(?: hand side| side)?"


def _is_taking(context: Context) -> bool:
    return context.verb in _TAKING and context.ends_phrase


def _grip(said: Said) -> Changes:
    return [("grip", grip) for grip in _GRIPS if said.get(grip)]


def named_digits(said: Said) -> list[Digit]:
    """Return what DIGITS has matched."""
    return [digit for digit, words in _DIGITS.items() if re.search(rf"\b(?:{words})", said["digits"] + " ")]


def _fingers(said: Said) -> Changes:
    return [("finger", (digit, "curled" if said.get("curled") else "out")) for digit in named_digits(said)]


def quarter(said: Said) -> Changes:
    return [("quarter", _QUARTERS[said["quarter"]])]


def _is_approach(context: Context) -> bool:
    """Return whether a side is where the hand comes from, and neither a place nor a point of view."""
    is_path = context.following == "to" and not {"left", "right"}.isdisjoint(context.after[1:3])
    return (
        (context.ends_phrase or not context.clause)
        and context.following not in ("of", "hand", "the")
        and not is_path
        and context.verb not in _VIEWING
    )


_NAMED = "|".join(f"(?P<{grip}>{names})" for grip, (names, _) in _GRIPS.items())
_DESCRIBED = "|".join(f"(?P<{grip}>{words})" for grip, (_, words) in _GRIPS.items())
GRASP_WORDINGS = (
    Wording(
        "grip grasp hold",
        rf"{_IN}(?:an? |the )?(?:{_NAMED}) (?:grip|grasp|hold(?= (?:$|,)))",
        _grip,
        lambda context: context.following not in ("it", "the", "them") or bool(context.before),
    ),
    Wording(_GRIP_KEYS, _DESCRIBED, _grip, _is_taking),
    Wording("pinch pinches", r"pinch(?:es)?(?= (?:it|them|the) )", sets("grip", "pinch"), leaves="grab"),
    Wording(
        DIGIT_KEYS,
        rf"(?:(?:with|keep(?:s|ing)?|and keep) )?{DIGITS} (?:{_OUT}|(?P<curled>{_CURLED}))",
        _fingers,
        lambda context: not {"stick", "sticks", "sticking"} & {*context.before[-1:]},
    ),
    Wording(
        DIGIT_KEYS,
        rf"(?:while )?(?:stick(?:s|ing)?(?: out)?|rais(?:es?|ing)|extend(?:s|ing)?|lift(?:s|ing)?|(?P<curled>(?:curl|tuck)(?:s|ing)?(?: in)?)) "
        rf"{DIGITS}(?: out| up| in(?= (?:$|,)))?",
        _fingers,
    ),
    Wording(DIGIT_KEYS, rf"with {OWNER}(?:raised|extended|lifted|(?P<curled>curled|tucked)) {DIGITS}", _fingers),
    Wording(
        "thumb middle ring pinky pinkie little",
        rf"(?:with|using|use) {OWNER}(?P<digits>{'|'.join(words for digit, words in _DIGITS.items() if digit != 'index')})",
        lambda said: [("digit", digit) for digit in named_digits(said)],
        lambda context: context.verb in _TOUCHING and context.ends_phrase,
    ),
    Wording(
        "from",
        rf"{_COMING} {FROM}(?: (?:and|to)(?= (?:grab|take|pick|lift) ))?",
        quarter,
        lambda context: context.following not in ("of", "hand", "the"),
    ),
    Wording("from", _FROM_ASIDE, quarter, _is_approach),
)
