"""The words of a clause that say how fast."""

from __future__ import annotations

import re
from itertools import takewhile

from .classifier import classify
from .examples import examples, is_gesture, known_noun
from .wording import Wording, only
from .words import DETERMINERS, FUNCTION_WORDS

PACES = {"slow": (0.85, 0.7, 0.6), "fast": (1.2, 1.4, 1.6)}  # for a little, the plain word, and very
LEAST_SCORE = 0.6
_STRONG = "very|really|super|extremely|ever|so|extra|incredibly|ultra|real"
_WEAK = "a bit|a little|slightly|somewhat"
_DEGREE = rf"(?:(?P<strong>(?:(?:{_STRONG}) )+)|(?P<weak>(?:{_WEAK}) )|(?:quite|rather|fairly|pretty|more|as) )?"


def _manner(word: str, before: list[str], after: list[str]) -> str | None:
    """Slow, fast or even, if the word says how the clause is done and not what the prop is like."""
    manners = examples("manners")
    nouns = list(takewhile(lambda other: other not in FUNCTION_WORDS and other not in manners, after))
    if before and before[-1] in DETERMINERS - {"some", "this", "that"} and not (nouns or set(after[:1]) & set(manners)):
        return None  # it is the noun
    adverbs = (word, word + "ly", word[:-1] + "y", word[:-1] + "ily", word + "ally")
    manner = next((manners[adverb] for adverb in adverbs if adverb in manners), None)
    if word.endswith("ly") and len(word) > 5 and not known_noun(word):
        return manner or classify("manners", word, LEAST_SCORE) or "even"
    phrase = list(takewhile(lambda other: other not in FUNCTION_WORDS, after[:3]))
    if (before or word in manners) and any(is_gesture(noun, before[:-1]) for noun in phrase):
        return manner  # "a quick sip"
    if word == "quick" and before[-1:] == ["a"] and nouns and known_noun(nouns[-1]) == "idea":
        return manner  # "a quick note"
    opener = next((other for other in reversed(before) if other in FUNCTION_WORDS), "")
    return None if nouns and opener in DETERMINERS else manners.get(word)  # "the hard drive" is not done hard


def take_pace(clause: Wording) -> float | None:
    literal: list[float] = []
    implied: list[float] = []

    def read(match: re.Match[str]) -> str | None:
        word = match["word"]
        manner = _manner(word, match.string[: match.start()].split(), match.string[match.end() :].split())
        if manner in PACES:
            pace = PACES[manner][2 if match["strong"] else 0 if match["weak"] else 1]
            (literal if word.startswith(("slow", "fast", "quick", "rapid")) else implied).append(pace)
        return None if manner is None else ""

    clause.cut(rf"{_DEGREE}(?P<word>[a-z]+)", read)
    only([pace > 1 for pace in literal], "pace")
    return next(iter(literal + implied), None)  # "gently but fast" is fast
