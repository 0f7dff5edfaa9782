"""The wordings that say where a step happens: "10 cm higher", "a bit closer", "at eye level"."""

from __future__ import annotations

import re
from typing import get_args

from .directions import Changes
from .plan import Height
from .wording import DEGREE, LENGTH, OWNER, Context, Said, Wording, any_of, metres_of, size
from .words import DETERMINERS, word_set

# For each way, its axis of Step.offset and its sign.
AXES = {"left": (0, 1), "right": (0, -1), "away": (1, 1), "nearer": (1, -1), "up": (2, 1), "down": (2, -1)}
_YOU = r"(?: (?:to|from) (?:you|yourself|her|him|herself|himself|me|(?:your|his|her|the) body)(?! body))?"
_FURTHER = r"(?:further|farther|more)"
_TOWARDS = rf"(?:over )?(?:to(?:wards?)? {OWNER})?"
_OFFSETS = any_of(
    {
        "up": rf"higher(?: up)?|{_FURTHER} up",
        "down": rf"lower(?: down)?|{_FURTHER} down",
        "left": rf"{_FURTHER} {_TOWARDS}left",
        "right": rf"{_FURTHER} {_TOWARDS}right",
        "nearer": rf"(?:closer|nearer)(?: in)?{_YOU}|{_FURTHER} (?:in|back)",
        "away": rf"{_FURTHER} (?:away|out|forwards?){_YOU}",
    }
)
HEIGHT = "(?:up |down )?(?:{})".format(
    any_of(
        {
            "waist": r"(?:(?:at|to) )?(?:waist|hip|belly) (?:height|level|high)",
            "chest": r"(?:(?:at|to) )?chest (?:height|level|high)",
            "shoulder": r"(?:(?:at|to) )?shoulder (?:height|level|high)",
            "eyes": rf"(?:(?:at|to) )?(?:eye|head|face) (?:height|level|high)|level with {OWNER}eyes",
            "overhead": r"(?:high )?(?:(?:above|over) (?:your|his|her|their|the|my) head|overhead)",
        }
    )
)
HEIGHT_KEYS = "height level high head overhead"
_ARTICLES = DETERMINERS - {"this", "that"}
# Verbs for which a way is that of the prop's travel, and not where the step happens.
_TRAVELLING = word_set(
    "pull push slide drag shove move bring shift nudge scoot draw tug yank toss throw lob fling hurl chuck lean "
    "aim point swing stab thrust slash fire shoot open close turn twist tilt tip lower flip flick reach"
)
_PLACING = word_set("hold keep put set place lay")
_OVER_THE_HEAD = word_set("hit strike bash whack smack") | word_set(
    "swing slash put throw toss pour slip pull fit place pop stick set"
)  # for which "over your head" is no height


def _offset(said: Said) -> Changes:
    return [("offset", (*AXES[way], metres_of(said), size(said))) for way in AXES if said.get(way)]


def height(said: Said) -> Changes:
    return [("height", name) for name in get_args(Height) if said[name]]


def _says_where(context: Context) -> bool:
    """Return whether a word such as "lower" is neither a verb, nor said of a noun, nor the way that a prop travels."""
    is_verb = context.previous == "," and context.words[0] == "lower" and context.verb != "hold"
    if is_verb or not context.before or context.previous in _ARTICLES | {"and", "then"}:
        return False
    if context.verb in ("look", "inspect", "examine") and not re.search("[0-9]|higher|lower", " ".join(context.words)):
        return False  # "look closer"
    is_compared = context.following in ("to", "than", "from", "onto")
    return context.ends_phrase and not is_compared and context.verb not in _TRAVELLING


def _is_height(context: Context) -> bool:
    is_noun = not context.before or context.previous in _ARTICLES | {"from", "by"}
    return context.ends_phrase and not is_noun and context.verb not in _OVER_THE_HEAD


PLACE_WORDINGS = (
    Wording(
        "higher lower closer nearer further farther more",
        rf"(?:{LENGTH} |{DEGREE})(?:{_OFFSETS})",
        _offset,
        _says_where,
    ),
    Wording(
        "left right",
        rf"(?:{LENGTH}|(?P<weak>a (?:little )?bit|a little|slightly)) {_TOWARDS}(?:(?P<left>left)|(?P<right>right))",
        _offset,
        lambda context: context.verb in _PLACING and context.ends_phrase,
    ),
    Wording(HEIGHT_KEYS, HEIGHT, height, lambda each: _is_height(each) and each.verb in ("bring", "move"), leaves="up"),
    Wording(HEIGHT_KEYS, HEIGHT, height, _is_height),
)
