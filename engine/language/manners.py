"""The words of a clause that say how: its pace, and qualifiers that are true of some actions and not of others."""

from __future__ import annotations

import re
from itertools import takewhile

from .examples import examples, is_gesture, known_noun
from .lexicon import noun_class
from .plan import ACTIONS, JOINTED, THROWS
from .tokens import TokenString, only
from .words import DETERMINERS, FUNCTION_WORDS, word_set

PACES = {"slow": (0.85, 0.7, 0.6), "fast": (1.2, 1.4, 1.6)}  # for a little, the plain word, and very
_STRONG = "very|really|super|extremely|ever|so|extra|incredibly|ultra|real"
_WEAK = "a bit|a little|slightly|somewhat"
_DEGREE = rf"(?:(?P<strong>(?:(?:{_STRONG}) )+)|(?P<weak>(?:{_WEAK}) )|(?:quite|rather|fairly|pretty|more|as) )?"
_AMOUNT = r"(?<!for )a (?:little bit|little|bit|tad|touch)(?= (?:$|,|(?:with|by|to|from|into|in|on|off|for|out|up)\b))"

ONCE_EACH = word_set("press flip tap pat fire swing stab squeeze")  # which are done once unless a count is given
STROKING = word_set("shake hammer chop stir clean brush peel cook screw write click play browse drill") | word_set(
    "tap knock pat wipe type cut squeeze fire swing stab sweep"
)
# The actions that each heading of examples/manners.txt is true of. A word under no heading is true of none.
TRUE_OF = {
    "slow": ACTIONS,
    "fast": ACTIONS,
    "plain": ACTIONS,
    "hard": STROKING | JOINTED | THROWS | {"press", "flip"},  # which is shown as a faster pace
    "repeated": STROKING | ONCE_EACH,
    "tight": word_set("grab hold lift screw close squeeze"),
    "amount": STROKING | JOINTED | word_set("pour drink eat inspect lift move tilt rotate"),
    "whole": STROKING | JOINTED | word_set("press pour drink eat put_down let_go inspect wear"),
    "loud": word_set("knock"),  # which is shown as a faster pace
    "overarm": word_set("throw"),
    "underarm": word_set("toss"),
    "fine": word_set("chop peel"),
    "deep": word_set("drink pour drill"),
    "attentive": word_set("inspect see browse call"),
}
_OF_A_GESTURE = ("slow", "fast", "hard", "tight", "plain", "loud", "overarm", "underarm")


def is_true_of(qualifier: str, action: str) -> bool:
    """Return whether an action's motion already shows what a qualifier asks for."""
    return action in TRUE_OF.get(examples("manners").get(qualifier, ""), ())


def _adverb(word: str, before: list[str], after: list[str]) -> str | None:
    """Return the word as an adverb, if it says how the clause is done and not what the prop is like."""
    manners = examples("manners")
    nouns = list(takewhile(lambda other: other not in FUNCTION_WORDS and other not in manners, after))
    if before and before[-1] in DETERMINERS - {"some", "this", "that"} and not (nouns or set(after[:1]) & set(manners)):
        return None  # it is the noun
    forms = (word, word + "ly", word[:-1] + "y", word[:-1] + "ily", word + "ally")
    adverb = next((form for form in forms if form in manners), None)
    if word.endswith("ly") and len(word) > 4 and not (known_noun(word) or noun_class(word)):
        return word if adverb or not nouns or not set(before[-2:]) & DETERMINERS else None  # "the lovely mug"
    phrase = list(takewhile(lambda other: other not in FUNCTION_WORDS, after[:3]))
    if (before or word in manners) and any(is_gesture(noun, before[:-1]) for noun in phrase):
        return adverb if manners.get(adverb or "") in _OF_A_GESTURE else None  # "a quick sip"
    if word == "quick" and before[-1:] == ["a"] and nouns and known_noun(nouns[-1]) == "idea":
        return adverb  # "a quick note"
    opener = next((other for other in reversed(before) if other in FUNCTION_WORDS), "")
    return None if word not in manners or (nouns and opener in DETERMINERS) else word  # "the hard drive"


def take_manner(clause: TokenString) -> tuple[float | None, tuple[str, ...]]:
    """Return the clause's pace, and its qualifiers."""
    literal: list[float] = []
    implied: list[float] = []
    qualifiers: list[str] = []

    def read(match: re.Match[str]) -> str | None:
        adverb = _adverb(match["word"], match.string[: match.start()].split(), match.string[match.end() :].split())
        if adverb is None and match["weak"] == "slightly ":  # "push it slightly forward"
            qualifiers.append("slightly")
            return match["word"]
        if adverb is None:
            return None
        qualifiers.append(adverb)
        manner = examples("manners").get(adverb)
        if paces := PACES.get("fast" if manner in ("hard", "loud") else manner or ""):
            pace = paces[2 if match["strong"] else 0 if match["weak"] else 1]
            (literal if adverb.startswith(("slow", "fast", "quick", "rapid")) else implied).append(pace)
        return ""

    clause.cut(rf"{_DEGREE}(?P<word>[a-z]+)", read)
    qualifiers += ["a little"] * len(clause.cut(_AMOUNT)) + ["all the way"] * len(clause.cut("all the way"))
    only([pace > 1 for pace in literal], "pace")
    return next(iter(literal + implied), None), tuple(qualifiers)  # "gently but fast" is fast
