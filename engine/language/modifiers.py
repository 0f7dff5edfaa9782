"""The words of a clause that say which hand, how fast, how often and for how long."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import TypeVar

from ..errors import HandfulError
from .classifier import classify
from .examples import examples, known_noun
from .words import DETERMINERS, FUNCTION_WORDS, word_set

Value = TypeVar("Value")

MOST_REPEATS = 50
MOST_SECONDS = 120
# The pace for a little, the plain word, and very.
PACES = {"slow": (0.85, 0.7, 0.6), "fast": (1.2, 1.4, 1.6)}
LEAST_MANNER_SCORE = 0.6

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
NUMBERS = {word: value for value, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split())}
NUMBERS |= {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80}
NUMBERS |= {"ninety": 90, "single": 1, "couple": 2, "few": 3, "several": 3}
MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
REPEATS = {"once": 1, "twice": 2, "thrice": 3, "double": 2, "triple": 3}
MODIFIER_WORDS = frozenset({*NUMBERS, *MULTIPLES, *REPEATS}) | word_set(
    "left right both other hand hands handed times second seconds secs minute minutes very really handle"
)

_NUMERAL = rf"(?:-?[0-9]*\.?[0-9]+|{'|'.join([*NUMBERS, *MULTIPLES])})"
_NUMBER = rf"(?:(?:about|around|roughly|exactly|just|at least) )?(?:a )?(?P<number>{_NUMERAL}(?: (?:or )?{_NUMERAL})*)"
_OWNER = r"(?:(?:only|just) )?(?:(?:the|your|my|his|her|their|a|one) )?(?:(?:own|bare) )?"
_SIDE = r"(?P<side>left|right|other|opposite|free|second|off|non dominant|dominant)"
_LIMB = r"(?:hand|arm|fist|palm)"
_ENDS = r"(?= (?:$|(?:to|by|for|from|into|on|onto|it|the|one|slowly|quickly|twice)\b))"
_WITH = r"(?:with|using|use|in|by|between)"
_SIDES = {"left": "left", "non dominant": "left", "right": "right", "dominant": "right"}
_STRONG, _WEAK = "very|really|super|extremely|ever so|so|extra|incredibly|ultra", "a bit|a little|slightly|somewhat"
_DEGREE = rf"(?:(?P<strong>(?:(?:{_STRONG}) )+)|(?P<weak>(?:{_WEAK}) )|(?:quite|rather|fairly|pretty|more|real|as) )?"
_PACE_PHRASES = {
    r"in slow (?:motion|mo)|slo(?:w)? mo|with (?:great |extra |the utmost )?(?:care|caution)|at (?:a )?(?:half|low) "
    r"speed|(?:take|taking) (?:your|his|her|their) time|not (?:too|so|very) (?:fast|quickly|hard)|little by little|"
    r"bit by bit|without (?:rushing|hurrying)|no (?:rush|hurry)|(?:be|being) (?:careful|gentle)|at a snail pace": "slowly",
    r"in a (?:hurry|rush|flash)|(?:at|with) (?:a )?(?:full|high|top|double|great) speed|with (?:great |full )?"
    r"(?:force|vigou?r|speed|haste|gusto|energy)|like (?:crazy|mad)|(?:twice|double) as fast|be quick|hurry up|"
    r"with all your (?:might|strength)": "quickly",
}
# Words that change nothing in the motion.
_FILLERS = (
    r"as (?:possible|you can)|(?:for )?(?:just )?a (?:little |short |long |brief )?(?:while|moment|bit|little|tad)"
    r"(?! (?:of|\w+ly)\b)(?: more| longer)?(?= (?:$|(?:with|by|to|from|into|in|on|off|for)\b))|for some time|in a row|"
    r"at a normal (?:speed|pace)|all the way|in (?:one|a single) go|once more|once again|again|instead|too|as well|"
    r"right (?:now|away)|right(?= (?:back|up|down|there|into|onto|on|in|off|out|over|at|through)\b)|now|first|also|"
    r"just|next|afterwards|at the end|more(?= $)|nice|way(?= up)|one handed(?:ly)?|single handed(?:ly)?"
)


@dataclass(frozen=True)
class Modifiers:
    hand: str | None = None  # left, right, both, or other
    receiver: str | None = None  # the hand after "to": left, right or other
    pace: float | None = None
    count: int | None = None
    seconds: float | None = None

    def filled_from(self, other: Modifiers) -> Modifiers:
        unset = [field.name for field in fields(self) if getattr(self, field.name) is None]
        return replace(self, **{name: getattr(other, name) for name in unset})


class _Clause:
    """A clause from which phrases are cut as they are read."""

    def __init__(self, words: list[str]) -> None:
        self.text = f" {' '.join(words)} "

    def cut(self, pattern: str, leaving: str | Callable[[re.Match[str]], str | None] = "") -> list[re.Match[str]]:
        """Replace whole words that match. A function may decline a match by returning None."""
        found = []

        def replacement(match: re.Match[str]) -> str:
            left = leaving if isinstance(leaving, str) else leaving(match)
            if left is not None:
                found.append(match)
            return match[0] if left is None else f" {left}".rstrip()

        self.text = re.sub(rf" (?:{pattern})(?= )", replacement, self.text)
        return found


def _one(values: list[Value], what: str) -> Value | None:
    if len(set(values)) > 1:
        raise HandfulError(f'One step can have only one {what}; put "then" between two steps.')
    return values[0] if values else None


def _number(text: str) -> float:
    total = 0.0
    for word in text.rpartition(" or ")[2].split():
        if word in MULTIPLES:
            total = (total or 1) * MULTIPLES[word]
        else:
            total = (total if total >= 20 else 0) + (NUMBERS[word] if word in NUMBERS else float(word))
    return total


def _hands(clause: _Clause) -> tuple[str | None, str | None]:
    """The hand that acts, and the one that receives."""
    to_other = "to @"  # a stand-in, which the later patterns leave alone
    clause.cut(r"(?:from )?(?:one )?hand to (?:hand|(?:the other|another)(?: hand| one)?)", to_other)
    clause.cut(r"between (?:the |your |both )?(?:two )?hands", to_other)
    crossing = rf"(?:from )?{_OWNER}(?P<side>left|right) (?:hand )?(?:over )?(?:in)?to {_OWNER}(?:left|right|other)"
    givers = clause.cut(
        rf"{crossing}(?: hand| one)?",
        lambda match: (
            to_other if "hand" in match[0] or re.match(" (pass|hand|sw|trans|off|chang)", clause.text) else None
        ),
    )
    placing = re.match(" (?:put|place|set|pop|drop|lay)", clause.text)
    receivers = clause.cut(rf"(?:to|into|onto{'|in' * bool(placing)}) {_OWNER}{_SIDE} {_LIMB}", to_other)
    receivers += clause.cut(r"to (?:the|your) (?P<side>other)(?: one)?(?= $)", to_other)
    if re.match(" (?:switch|swap|transfer|offhand|change)", clause.text):
        receivers += clause.cut(rf"to {_OWNER}(?P<side>left|right){_ENDS}", to_other)

    both = clause.cut(
        rf"(?:{_WITH} )?(?:(?:the|your|a) )?(?:both|two|2) (?:of )?(?:(?:the|your|my|his|her|their) )?"
        rf"(?:{_LIMB}s|handed(?:ly)?(?: grip)?|hand grip)|bimanual(?:ly)?|with both{_ENDS}|double handed"
    )
    # "With your hands" is how anything is done, but "wrap your hands around it" counts them.
    clause.cut(r"(?:with|using|in) (?:(?:the|your|my|his|her|their) )?(?:bare )?hands")
    both += clause.cut(r"(?:your|his|her|my) hands(?= (?:around|on) )", "your hand")
    if both and re.match(r" (?:wrap|put|place|close|lay|rest) (?:around|on) ", clause.text):
        clause.cut(r"around|on", lambda match: f"your hand{match[0]}")
    sides = givers + clause.cut(rf"(?:{_WITH} )?{_OWNER}(?P<side>left|right) handed(?:ly)?(?: grip)?")
    sides += clause.cut(rf"(?:{_WITH}|from|out of) {_OWNER}{_SIDE} {_LIMB}(?: only)?")
    sides += clause.cut(
        rf"(?:the|your|my|his|her|their) {_SIDE} {_LIMB}(?= (?:around|on|off|away|from|to it)\b)", "your hand"
    )
    sides += clause.cut(rf"{_OWNER}{_SIDE.replace('|off', '')} hand(?: only)?(?! side)")
    sides += clause.cut(rf"(?:with|using) {_OWNER}(?P<side>left|right|other)(?: one)?{_ENDS}")
    sides += clause.cut(r"in your (?P<side>left|right)(?= $)")
    lefty = clause.cut(r"(?:as a |like a )?(?:lefty|leftie|southpaw)|lh")
    righty = clause.cut(r"(?:as a |like a )?righty|rh")
    clause.cut(rf"(?:with|using|in) {_OWNER}(?:single |either |same )?hand|with (?:the|your) finger(?:tip)?s|by hand")
    clause.cut(to_other, "to the other hand")

    hands = [_SIDES.get(match["side"], "other") for match in sides]
    hands += ["both"] * len(both) + ["left"] * len(lefty) + ["right"] * len(righty)
    return _one(hands, "hand"), _one([_SIDES.get(match["side"], "other") for match in receivers], "receiving hand")


def _seconds(clause: _Clause) -> float | None:
    unit = r"(?P<unit>s|secs?|seconds?|mins?|minutes?|hours?|days?|weeks?|years?|ms|milliseconds?)"
    clause.cut(r"(?:a )?half (?:of )?(?:a )?(?=second|minute)(\w+)", lambda match: f"0.5 {match[1]}")
    clause.cut(r"(?:for|over|in) an? (?:full |whole )?(sec|second|minute|hour|day|week|year)", lambda m: f"1 {m[1]}")
    clause.cut(rf"(?:for|to) (?:a|the) count of ({_NUMERAL})", lambda match: f"{match[1]} seconds")
    found = clause.cut(
        rf"(?:(?:for|over|in|within|during|lasting|taking) )?{_NUMBER}(?: of)?(?: (?:more|full|whole))? {unit}(?: long)?"
    )
    lengths = {"mi": 60, "ho": 3600, "da": 86400, "we": 6e5, "ye": 3e7, "ms": 1e-3}
    units = [1e-3 if match["unit"].startswith("milli") else lengths.get(match["unit"][:2], 1) for match in found]
    seconds = _one([_number(match["number"]) * length for match, length in zip(found, units)], "length")
    if clause.cut("forever|for ever|indefinitely") or (seconds is not None and not 0 < seconds <= MOST_SECONDS):
        raise HandfulError(f"A step must last more than 0 and at most {MOST_SECONDS} seconds.")
    return seconds


def _count(clause: _Clause) -> int | None:
    def gestures(match: re.Match[str]) -> str | None:
        """Three small sips are a count, and three onions are not."""
        return f"a {match['noun']}" if known_noun(match["noun"].split()[-1]) == "gesture" else None

    clause.cut(r"once or twice", "twice")
    clause.cut(r"once (?:more|again)|one more time")
    found = clause.cut(rf"(?:for )?{_NUMBER}(?: of)?(?: more)? (?:times?|x)(?: over)?")
    found += clause.cut(r"(?:x|times) (?P<number>[0-9]+)")
    for adjectives in range(3):
        found += clause.cut(rf"{_NUMBER}(?: of)? (?P<noun>(?:[a-z]+ ){{{adjectives}}}[a-z]+)", gestures)
    words = clause.cut(r"once|twice|thrice|(?:double|triple)(?= (?:click|tap))")
    count = _one([_number(match["number"]) for match in found] + [REPEATS[match[0][1:]] for match in words], "count")
    if count is not None and not (1 <= count <= MOST_REPEATS and count % 1 == 0):
        raise HandfulError(f"A count must be a whole number from 1 to {MOST_REPEATS}.")
    return None if count is None else int(count)


def _manner(word: str, before: list[str], after: list[str]) -> str | None:
    """Slow, fast or even, if the word says how the clause is done and not what the prop is like."""
    manners = examples("manners")
    following = next((after[:n] for n, other in enumerate(after) if other in FUNCTION_WORDS), after)
    if before[-1:] and before[-1] in DETERMINERS - {"some", "this", "that"} and not following:
        return None
    adverbs = (word, word + "ly", word[:-1] + "y", word[:-1] + "ily", word + "ally")
    manner = next((manners[adverb] for adverb in adverbs if adverb in manners), None)
    if word.endswith("ly") and not known_noun(word) and len(word) > 5:
        return manner or classify("manners", word, LEAST_MANNER_SCORE) or "even"
    if any(known_noun(noun) == "gesture" for noun in following[:3]) and (before or word in manners):
        return manner  # a quick sip
    describes = following and next((w for w in reversed(before) if w in FUNCTION_WORDS), "") in DETERMINERS
    return manners.get(word) if not (describes and not any(map(_is_modifier, following))) else None


def _is_modifier(word: str) -> bool:
    return word in examples("manners") or word in MODIFIER_WORDS


def _pace(clause: _Clause) -> float | None:
    found: list[tuple[bool, float]] = []

    def read(match: re.Match[str]) -> str | None:
        word = match["word"]
        manner = _manner(word, match.string[: match.start()].split(), match.string[match.end() :].split())
        if manner in PACES:
            literal = word.startswith(("slow", "fast", "quick", "rapid"))
            found.append((literal, PACES[manner][2 if match["strong"] else 0 if match["weak"] else 1]))
        return None if manner is None else ""

    clause.cut(rf"{_DEGREE}(?P<word>[a-z]+)", read)
    _one([pace > 1 for literal, pace in found if literal], "pace")
    return max(found, key=lambda pair: pair[0])[1] if found else None  # "gently but fast" is fast


def reword_paces(text: str) -> str:
    """Phrases for a pace as one adverb, so that "take your time" is not read as a clause of its own."""
    for pattern, adverb in _PACE_PHRASES.items():
        text = re.sub(rf"\b(?:{pattern})\b", adverb, text)
    return text


def take_modifiers(words: list[str]) -> tuple[Modifiers, list[str]]:
    """A clause's modifiers, and its other words."""
    clause = _Clause(words)
    hand, receiver = _hands(clause)
    seconds, count, pace = _seconds(clause), _count(clause), _pace(clause)
    clause.cut(rf"(?<!the )(?:{_FILLERS})")
    return Modifiers(hand, receiver, pace, count, seconds), clause.text.split()
