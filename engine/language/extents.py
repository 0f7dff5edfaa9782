"""The words of a clause that say how far and to which side: "halfway", "by 30 degrees", "10 cm to the left"."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..errors import HandfulError
from .amounts import NUMERAL, value_of
from .tokens import TokenString, only
from .words import DETERMINERS, MARK, word_set

A_CRACK, A_LITTLE, HALF, MOST = 0.15, 0.25, 0.5, 0.85  # shares of a joint's range
FULL_TURN = 360.0  # degrees
METRES_IN = {"mm": 1e-3, "cm": 1e-2, "m": 1.0, "inch": 0.0254, "inches": 0.0254, "ft": 0.3048, "foot": 0.3048}
METRES_IN |= {"feet": 0.3048, "yard": 0.9144}
METRES_IN |= {
    f"{prefix}{metre}": scale
    for prefix, scale in (("milli", 1e-3), ("centi", 1e-2), ("", 1.0))
    for metre in ("metre", "meter")
}
_FRACTIONS = {"half": 1 / 2, "third": 1 / 3, "quarter": 1 / 4, "fourth": 1 / 4, "eighth": 1 / 8}
_SHARES = {"a crack": A_CRACK, "ajar": A_CRACK, "a sliver": A_CRACK, "most of the way": MOST, "wide": 1.0}
_SHARES |= dict.fromkeys(("halfway", "half way", "half", "partway", "part way", "partly", "partially", "midway"), HALF)
EXTENT_WORDS = frozenset(METRES_IN) | word_set("deg degree degrees percent halfway partway ajar revolution")

_MARK = "="  # opens the one word into which an extent's words are joined; no typed word has it
_ROUGHLY = r"(?:(?:by|through|to) )?(?:(?:about|around|roughly|approximately|exactly|just|only|another) )?"
_NUMBER = rf"(?P<number>(?:an? )?{NUMERAL}(?: {NUMERAL}){{0,2}}(?: of)?|an?)"
_FRACTION = rf"(?:(?P<parts>an?|one|two|three) )?(?P<fraction>{'|'.join(_FRACTIONS)})s?"
_TURN = r"(?:turn|rotation|revolution|twist|circle)s?"
_WHOLE = "(?:full|complete|whole)"
_NOT_A_NOUN = (
    rf"(?= (?:$|,|{MARK}|and |then |open |closed |shut |with |using |by |for |in |out |up |down |while |\w+ly ))"
)
# Each way to give an extent, with the field of a step that it fills.
_WORDINGS = (
    ("degrees", rf"(?:{_FRACTION}|{_NUMBER}) (?:of )?(?:an? )?(?P<whole>{_WHOLE} )?(?P<turn>{_TURN})"),
    ("degrees", rf"{_NUMBER} (?:degrees?|deg)"),
    ("metres", rf"(?:{_FRACTION} (?:of )?an?|{_NUMBER}) (?P<unit>{'|'.join(METRES_IN)})s?"),
    ("share", rf"{_NUMBER} (?P<percent>percent)(?: of the way)?"),
    ("share", rf"(?:{_FRACTION}|(?P<number>0\.[0-9]+)) (?:of )?the way"),
    ("share", rf"(?P<share>{'|'.join(sorted(_SHARES, key=len, reverse=True))})"),
)
_SIDE = (
    r"(?:(?:from )?(?:the )?(?:left|right) (?=to (?:the )?(?:left|right) ))?"
    r"(?:(?:over |off )?(?:to|towards) (?:(?:the|your|his|her) )?)?(?P<side>left|right)(?:wards?| side)?"
    rf"(?= (?:$|{_MARK}|with |by |all |for |\w+ly |twice |{NUMERAL} ))"
)


@dataclass(frozen=True)
class Extent:
    """How far a clause moves its prop."""

    field: str  # share, degrees or metres
    value: float
    text: str  # as it was typed


def _is_extent(match: re.Match[str]) -> bool:
    """Return whether words say how far, and not what a thing is like or how often: "the 5 cm cube", "two turns"."""
    said, before = match.groupdict(), match.string[: match.start()].split()
    if before and before[-1] in DETERMINERS - {"this", "that"} | {"in"}:
        return False
    if said.get("share") in ("half", "wide", "a crack"):
        return re.match(_NOT_A_NOUN, match.string[match.end() :]) is not None
    is_count = said.get("turn") and not (said["fraction"] or said["whole"] or "." in said["number"])
    return not is_count or (match[0].startswith(" by ") and said["number"] not in ("a", "an"))


def join_extents(words: list[str]) -> list[str]:
    """Return the words with each extent as one, so that no clause is parted inside it."""
    prompt = TokenString(words)

    def joined(match: re.Match[str]) -> str | None:
        if not _is_extent(match):
            return None
        word = _MARK + "_".join(match[0].split())
        last_words = match.string[: match.start()].split()[-5:]
        is_given = match.groupdict().get("turn") and any(re.fullmatch("g[ia]v(?:es?|ing)", w) for w in last_words)
        return f"a turn {word}" if is_given else word

    for _, wording in _WORDINGS:
        prompt.cut(_ROUGHLY + wording, joined)
    return prompt.words


def spoken_extent(word: str) -> str:
    return word.removeprefix(_MARK).replace("_", " ")


def _extent(text: str) -> Extent:
    field, said = next(
        (field, match.groupdict()) for field, wording in _WORDINGS if (match := re.fullmatch(_ROUGHLY + wording, text))
    )
    if share := said.get("share"):
        return Extent(field, _SHARES[share], text)
    number = re.sub(r"^an?\b| of$", "", said.get("number") or said.get("parts") or "").strip()
    value = (value_of(number) if number else 1.0) * _FRACTIONS.get(said.get("fraction") or "", 1.0)
    value *= FULL_TURN if said.get("turn") else 0.01 if said.get("percent") else METRES_IN.get(said.get("unit", ""), 1)
    if value <= 0 or (field == "share" and value > 1):
        limit = "and at most the whole way" if field == "share" else "so give a direction in words"
        raise HandfulError(f'Handful cannot act on "{text}": an amount is more than nothing, {limit}.')
    return Extent(field, round(value, 3 if field == "share" else 6), text)


def take_extent(clause: TokenString) -> tuple[Extent | None, str | None]:
    """Return how far a clause moves its prop, and whether to the left or to the right."""

    def side(match: re.Match[str]) -> str | None:
        before = match.string[: match.start()].split()
        is_other = not before or before[-1] in DETERMINERS | {"on", "in", "screen", "camera", "stage", "frame", "all"}
        return None if is_other or clause.opens_with("swip") else ""

    sides = [match["side"] for match in clause.cut(_SIDE, side)]
    extents = [_extent(spoken_extent(match[0].strip())) for match in clause.cut(rf"{_MARK}\S+")]
    return only(extents, "amount"), only(sides, "direction")
