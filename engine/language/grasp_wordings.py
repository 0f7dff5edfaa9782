"""The wordings that say how the hand takes its prop: "in a pinch grip", "pinky out", "from the left"."""

from __future__ import annotations

import re

from .directions import Changes
from .plan import NAMED_GRIPS, Digit
from .wording import OWNER, Context, Said, Wording, any_of
from .words import CONNECTIVES, word_set

_TAKING = word_set("pick lift grab hold take carry grasp grip raise clutch seize snatch clasp catch pluck keep")
_TOUCHING = word_set("press push tap poke touch flip flick hit point feel prod jab ring")
_WORKING = word_set("open close shut pull push slide turn")
_VIEWING = word_set("look inspect examine view see watch photograph shoot study check read film")
# The words before "grip" that name each one.
GRIP_NAMES = any_of(
    {
        "fist": "fist|power|hammer|full|whole hand|full hand|cylindrical",
        "fingertips": "fingertips?|finger tips?|precision",
        "key": "key pinch|lateral pinch|key|lateral",
        "pinch": "pinch|pincer|pinching|two finger",
        "tripod": "tripod|three finger",
        "hook": "hook|hooked|suitcase",
        "pen": "pen|pencil|writing",
        "overhand": "overhand|over hand|pronated|palm down",
        "underhand": "underhand|under hand|supinated|palm up",
        "palm": "palm|open palm|flat palm|palmar|platform",
        "reverse": "reverse|reversed|inverted|ice ?pick|dagger",
    }
)
_ONLY = r"(?:just |only )?"
_INDEX = rf"{OWNER}(?:forefinger|index finger|index|finger)"
# The wordings that name each grip after a verb such as "hold", and that mean something else after others.
_GRIP_DESCRIPTIONS = any_of(
    {
        "fist": rf"(?:with|in) {OWNER}(?:closed |tight |full )?fist|with {OWNER}whole hand",
        "fingertips": rf"(?:with|by|in|using|between) {_ONLY}{OWNER}finger ?tips(?: only)?",
        "pinch": rf"(?:with|in) a pinch|(?:with|between|using) {_ONLY}"
        rf"(?:(?:two|2) fingers|{OWNER}thumb and {_INDEX}|{_INDEX} and {OWNER}thumb)",
        "tripod": rf"(?:with|between|using) {_ONLY}(?:three|3) fingers",
        "key": r"like a key|(?:with|in) a (?:key|lateral) pinch",
        "hook": r"with hooked fingers|like a (?:suitcase|briefcase)",
        "pen": r"like an? (?:pen|pencil)",
        "overhand": rf"over ?hand(?:ed)?|(?:with )?{OWNER}palm (?:facing )?down",
        "underhand": rf"under ?hand(?:ed)?|(?:with )?{OWNER}palm (?:facing )?up",
        "palm": rf"on {OWNER}(?:open |flat )?palm|in {OWNER}(?:open|flat) palm|on the flat of {OWNER}hand",
        "reverse": r"like an ice ?pick|(?:with )?(?:the )?blade (?:pointing )?down",
    }
)
_GRIP_KEYS = (
    "fist hand fingertips tips pinch fingers thumb key suitcase briefcase pen pencil palm overhand underhand "
    "overhanded underhanded icepick ice blade"
)
_DIGITS: dict[Digit, str] = {
    "thumb": "thumb",
    "index": "forefinger|(?:index|pointer)(?: fingers?)?|(?:first|trigger) finger",
    "middle": "middle(?: fingers?|(?= (?:,|and) ))",
    "ring": "ring(?: fingers?|(?= (?:,|and) ))",
    "pinky": "(?:pinky|pinkie|pinkies)(?: fingers?)?|(?:little|small) fingers?",
}
DIGIT_KEYS = "thumb forefinger index pointer finger fingers pinky pinkie pinkies"
_DIGIT = f"(?:{'|'.join(_DIGITS.values())})"
DIGITS = rf"{OWNER}(?P<digits>{_DIGIT}(?: (?:, )?(?:and |, ){OWNER}{_DIGIT})*)"
_OUT = (
    r"(?:(?:sticking|stuck|held|pointing|straight) )?(?:out|up)|raised|extended|lifted|straight|outstretched|in the air"
)
_CURLED = r"(?P<curled>(?:curled|tucked|folded)(?: (?:in|up|under|away))?)"
_POSING = (
    r"(?:while )?(?:stick(?:s|ing)?(?: out)?|rais(?:es?|ing)|extend(?:s|ing)?|lift(?:s|ing)?"
    rf"|(?P<curled>(?:curl|tuck)(?:s|ing)?(?: in)?)) {DIGITS}(?: out| up| in(?= (?:$|,)))?"
)
_SIDES = {"left": "left", "right": "right", "front": "front", "near side": "front"}
_SIDES |= dict.fromkeys(("behind", "back", "rear", "far side"), "behind")
_QUARTERS = _SIDES | dict.fromkeys(("above", "top", "overhead"), "above")
_QUARTERS |= dict.fromkeys(("below", "underneath", "beneath", "bottom"), "below")
COMING = r"(?:com(?:es?|ing)(?: in| at it)?|approach(?:es|ing)?(?: it)?|reaching(?: in)?|going in)"
FROM = rf"from {OWNER}(?P<quarter>{'|'.join(_QUARTERS)})(?: hand side| side)?(?! hand )"


def grip(said: Said) -> Changes:
    return [("grip", name) for name in NAMED_GRIPS if said.get(name)]


def named_digits(said: Said) -> list[Digit]:
    """Return what DIGITS has matched."""
    return [digit for digit, words in _DIGITS.items() if re.search(rf"\b(?:{words})", said["digits"] + " ")]


def _fingers(said: Said) -> Changes:
    return [("finger", (digit, "curled" if said.get("curled") else "out")) for digit in named_digits(said)]


def quarter(said: Said) -> Changes:
    return [("quarter", _QUARTERS[said["quarter"]])]


def _is_whole_step(context: Context) -> bool:
    """Return whether nothing else is done meanwhile: "lift it, then raise your pinky"."""
    return context.previous == "then" and context.following in CONNECTIVES - {"and"}


def _is_side(context: Context) -> bool:
    """Return whether a side is no word of a place: "from the back of the shelf"."""
    return context.following not in ("of", "the")


def _is_approach(context: Context) -> bool:
    """Return whether a side is where the hand comes from, and neither the start of a path nor a point of view.

    After a verb such as "grab", "from below" and "from the top" name a part.
    """
    is_path = context.following == "to" and not {"left", "right"}.isdisjoint(context.after[1:3])
    is_aside = not _SIDES.keys().isdisjoint((*context.words, " ".join(context.words[-2:])))
    is_aside |= context.verb in _WORKING or (context.verb in _TAKING and context.words[-1] == "above")
    is_whole = _is_side(context) and (context.ends_phrase or not context.clause)
    return is_aside and is_whole and not is_path and context.verb not in _VIEWING


GRASP_WORDINGS = (
    Wording(
        "grip grasp hold",
        rf"(?:(?:with|in|using|use) )?(?:an? |the )?(?:{GRIP_NAMES}) (?:grip|grasp|hold(?= (?:$|,)))",
        grip,
        lambda context: context.words[0] != "the" and context.following not in ("it", "the", "them"),
    ),
    Wording(_GRIP_KEYS, _GRIP_DESCRIPTIONS, grip, lambda context: context.verb in _TAKING and context.ends_phrase),
    Wording(DIGIT_KEYS, _POSING, _fingers, _is_whole_step, leaves="hold it"),
    Wording(DIGIT_KEYS, _POSING, _fingers),
    Wording(DIGIT_KEYS, rf"(?:(?:with|keep(?:s|ing)?) )?{DIGITS} (?:{_OUT}|{_CURLED})", _fingers),
    Wording(DIGIT_KEYS, rf"with {OWNER}(?:raised|extended|lifted|{_CURLED}) {DIGITS}", _fingers),
    Wording(
        "thumb middle ring pinky pinkie little",
        rf"(?:with|using|use) {OWNER}(?!index|fore|pointer|first|trigger)(?P<digits>{_DIGIT})",
        lambda said: [("digit", digit) for digit in named_digits(said)],
        lambda context: context.verb in _TOUCHING and context.ends_phrase,
    ),
    Wording("from", rf"{COMING} {FROM}(?: (?:and|to)(?= (?:grab|take|pick|lift)s? ))?", quarter, _is_side),
    Wording("from", FROM, quarter, _is_approach),
)
