"""The ways in which a note is put, reworded so that each direction has one order of words: "lower it by 5 cm"."""

from __future__ import annotations

import re
from collections.abc import Callable

from .amounts import NUMERAL, SECONDS_IN
from .extents import METRES_IN
from .mood_wordings import MANNERS
from .tokens import TokenString

HAS_VERB = "*"  # stands for a verb and an object that could be a step by themselves. No typed word has it

_UNITS = "|".join((*METRES_IN, *SECONDS_IN, "degree", "percent"))
_AMOUNT = (
    rf"(?:by )?(?P<amount>(?:(?:about|another|just) )?(?:{NUMERAL}|an?|half an?|a (?:few|couple of)) (?:{_UNITS})s?"
    r"|(?:just )?a (?:little |tiny )?bit|a little|a touch|a tad|a hair|slightly|a lot)"
)
_PLACED = "higher|lower|closer|nearer|further|farther|up|down|left|right|forward|to the left|to the right"
_COMPARED = f"{_PLACED}|wider|slower|faster|later|earlier|sooner|longer|shorter"
_MANNERS = "|".join(MANNERS)
_ENDS = r"(?= (?:$|,|and |please ))"
_BEAT = r"(?:the )?(?:contact|start|end|release|landing|lift ?off|arrival)"
_REWORDINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"(?<=^ )(?:add|insert|put in|give it)(?= (?:an? |some )(?:\S+ ){0,2}(?:pause|beat|hesitation) )", ""),
    (r"slow (?:it |this |that )?down", "slower"),
    (r"speed (?:it |this |that )?up", "faster"),
    (rf"(?:raise|lift) it(?: up)? {_AMOUNT}(?: higher)?", rf"{HAS_VERB} \g<amount> higher"),
    (r"(?:raise|lift) it(?= higher )", HAS_VERB),
    (r"lower it(?: down)?", f"{HAS_VERB} lower"),
    (rf"(?:move|shift|put) ({_BEAT}) (?:to|on|at)", r"\1 on"),
    (rf"(?:push|move|shift) ({_BEAT}) back", r"\1 later"),
    (rf"(?:pull|bring) ({_BEAT}) forward", r"\1 earlier"),
    (r"(?:try|go with|(?:switch|swap|change) to)(?= \w+ (?:left|right|other) hand )", "with"),
    (r"play it straight", "normally"),
    (rf"delay(?: it| (?P<beat>{_BEAT}))?", r"\g<beat> later"),
    (rf"(?:move|shift) ({_BEAT})", r"\1"),
    (
        r"(?:tone|turn|bring|dial) (?:down|back) the|(?:tone|dial) down|ease (?:off|up on)(?: the)?|reduce(?: the)?",
        "less",
    ),
    (r"(?:lose|remove|drop|cut|skip) the(?= (?:pause|wait|hesitation|pinky|pinkie) )", "no"),
    (rf"(?P<word>{_COMPARED}) {_AMOUNT}{_ENDS}", r"\g<amount> \g<word>"),
    (rf"(?:move|bring|shift|hold|keep|put|set) it(?= (?:\S+ ){{0,4}}(?:{_PLACED}) )(?! down )", f"{HAS_VERB} ,"),
    (r"(?:hold|lift|raise|bring|keep) it(?= (?:\S+ ){1,3}(?:level|height|head) )", HAS_VERB),
    (rf"({_MANNERS}) ({NUMERAL} percent){_ENDS}", r"\2 \1"),
    (
        rf"({_MANNERS}) ([012](?:\.[0-9]+)?|\.[0-9]+){_ENDS}",
        lambda match: f"{100 * float(match[2]):g} percent {match[1]}",
    ),
    (r"than (?:that|this|before|it is)", ""),
    (r"look (away|elsewhere)", r"looking \1"),
)


def reword_note(words: list[str]) -> list[str]:
    note = TokenString(words)
    for pattern, wording in _REWORDINGS:
        note.cut(pattern, wording)
    return note.words
