"""The words of a clause that say how often and for how long."""

from __future__ import annotations

import re

from ..errors import HandfulError
from .examples import is_gesture, known_noun
from .tokens import TokenString, only

MOST_REPEATS = 50
MOST_SECONDS = 120

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
NUMBERS = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
NUMBERS |= {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80}
NUMBERS |= {"ninety": 90, "single": 1, "couple": 2, "few": 3, "several": 3}
MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
REPEATS = {"once": 1, "twice": 2, "thrice": 3, "double": 2, "triple": 3}
SECONDS_IN = {"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "ms": 1e-3, "millisecond": 1e-3}
SECONDS_IN |= {"hour": 3600, "day": 86400, "week": 7 * 86400, "year": 365 * 86400}

NUMERAL = rf"(?:-?[0-9]*\.?[0-9]+|{'|'.join([*NUMBERS, *MULTIPLES])})"
_ABOUT = r"(?:(?:about|around|roughly|approximately|exactly|just|only|at least|another|a good|a full) )?"
_NUMBER = rf"{_ABOUT}(?:a )?(?P<number>{NUMERAL}(?: (?:or |to )?{NUMERAL}){{0,3}})(?: of)?"
_UNIT = rf"(?P<unit>{'|'.join(SECONDS_IN)})s?"


def is_number(word: str) -> bool:
    return re.fullmatch(NUMERAL, word) is not None


def value_of(text: str) -> float:
    """Return a number in figures or words. Of a range, its end."""
    total = 0.0
    for word in re.split(" or | to ", text)[-1].split():
        if word in MULTIPLES:
            total = (total or 1) * MULTIPLES[word]
        elif total and (total < 20 or word not in NUMBERS) and text.split()[0] not in ("few", "couple", "single"):
            raise HandfulError(f'Handful cannot read "{text}" as one number.')
        else:
            total = (total if total >= 20 else 0) + (NUMBERS[word] if word in NUMBERS else float(word))
    return total


def frames_to_seconds(words: list[str], fps: float) -> list[str]:
    """Return the words, with "for 48 frames" as a length in seconds."""
    prompt = TokenString(words)
    prompt.cut(rf"{_NUMBER}(?: more)? (?:frames?|f|fr)", lambda match: f"{value_of(match['number']) / fps:.6f} seconds")
    return prompt.words


def take_seconds(clause: TokenString) -> tuple[float | None, bool]:
    """Return the length, and whether it is the time in which the action is to be over: "in two seconds"."""
    clause.cut(r"(?:a )?half (?:of )?(?:a )?(sec|second|minute)", r"0.5 \1")
    clause.cut(rf"(for|over|in|wait|pause) an? (?:full |whole )?{_UNIT}(?! time)", r"\1 1 \g<unit>")
    clause.cut(rf"(?:for|to) (?:a|the) count of ({NUMERAL})", r"\1 seconds")
    found = clause.cut(
        rf"(?:(?:for|during|lasting|(?P<deadline>over|in|within|taking)) )?{_NUMBER}(?: more| full| whole)? {_UNIT}"
        "(?: long| or so)?"
    )
    seconds = only([round(value_of(match["number"]) * SECONDS_IN[match["unit"]], 6) for match in found], "length")
    if clause.cut("(?<!the )(?:forever|for ever|indefinitely)") or not (seconds is None or 0 < seconds <= MOST_SECONDS):
        raise HandfulError(f"A step must last more than 0 and at most {MOST_SECONDS} seconds.")
    return seconds, any(match["deadline"] for match in found)


def _counted_gesture(match: re.Match[str]) -> str | None:
    """Three small sips are a count, and three onions are not."""
    before = match.string[: match.start()].split()
    *adjectives, noun = match["noun"].split()
    is_counted = is_gesture(noun, before) and not any(known_noun(word) == "person" for word in adjectives)
    return f"a {match['noun']}" if is_counted else None


def take_count(clause: TokenString) -> int | None:
    clause.cut(r"once or twice", "twice")
    clause.cut(r"once (?:more|again)|one (?:more|last) time|a second time")
    found = clause.cut(rf"(?:for )?{_NUMBER}(?: more)? (?:times?|x)(?: over)?")
    found += clause.cut(r"(?:x|times) (?P<number>[0-9]+)")
    for adjectives in range(3):
        found += clause.cut(rf"{_NUMBER} (?P<noun>(?:[a-z]+ ){{{adjectives}}}[a-z]+)", _counted_gesture)
    words = clause.cut(r"(?<!the )(?:once|twice|thrice)|(?:double|triple)(?= (?:click|tap|press|knock))")
    count = only([value_of(match["number"]) for match in found] + [REPEATS[match[0][1:]] for match in words], "count")
    if count is not None and not (1 <= count <= MOST_REPEATS and count % 1 == 0):
        raise HandfulError(f"A count must be a whole number from 1 to {MOST_REPEATS}.")
    return None if count is None else int(count)
