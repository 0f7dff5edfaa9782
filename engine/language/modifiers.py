"""What a clause says beside its action: which hand, how fast, how often and for how long."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from .amounts import MULTIPLES, NUMBERS, REPEATS, take_count, take_seconds
from .directions import Direction, directions_of, is_direction
from .extents import Extent, take_extent
from .hands import take_hands, take_one_handed
from .manners import take_manner
from .quotes import text_of
from .tokens import TokenString, only
from .words import word_set

MODIFIER_WORDS = frozenset({*NUMBERS, *MULTIPLES, *REPEATS}) | word_set(
    "left right both other hand hands handed times second seconds secs minute minutes frames very really"
)
# Words that change nothing in the motion.
_FILLERS = (
    r"(?:for )?a (?:little |short |long |brief |good )?(?:while|moment|bit|beat)(?: more| longer)?"
    r"(?= (?:$|,|(?:with|by|to|from|into|in|on|off|for)\b))",
    r"as (?:possible|(?:you|he|she|they) can)|for some time|in a row|at (?:a )?normal (?:speed|pace)|each time",
    r"right (?:now|away)|(?<!move )(?<!it )right(?= (?:back|up|down|there|into|onto|on|in|off|out|over|at|through)\b)",
    r"(?<=it )right(?= (?:back|up|down|there|into|off|out)\b)",
    r"again|instead|too|as well|now|first|also|just|next|at the end|(?:some )?more(?= $)|nice|a lot|very much",
)


@dataclass(frozen=True)
class Modifiers:
    hand: str | None = None  # left, right, both, other or same
    receiver: str | None = None  # the hand after "to": left, right or other
    pace: float | None = None
    count: int | None = None
    seconds: float | None = None
    is_deadline: bool = False  # the seconds are those in which the action is to be over
    one_handed: bool = False
    qualifiers: tuple[str, ...] = ()  # adverbs, which the action must be true to
    overlap: str = ""  # "meanwhile" for during the last step, or "simultaneously", which may be about the clause's own
    extent: Extent | None = None
    side: str | None = None  # to which the prop is moved: left or right
    text: str | None = None  # that is typed
    directions: tuple[Direction, ...] = ()


@lru_cache(maxsize=256)
def take_modifiers(words: tuple[str, ...]) -> tuple[Modifiers, tuple[str, ...]]:
    """Return a clause's modifiers, and its other words."""
    clause = TokenString([word for word in words if text_of(word) is None and not is_direction(word)])
    directions = tuple(each for word in filter(is_direction, words) for each in directions_of(word))
    text = only([text for text in map(text_of, words) if text is not None], "text")
    overlap = "".join(match[1] for match in clause.cut("(meanwhile|simultaneously)")[:1])
    hand, receiver = take_hands(clause)
    one_handed = take_one_handed(clause)
    extent, side = take_extent(clause)
    seconds, is_deadline = take_seconds(clause)
    count = take_count(clause)
    pace, qualifiers = take_manner(clause)
    clause.cut(rf"(?<!the )(?:{'|'.join(_FILLERS)})")
    modifiers = Modifiers(
        hand,
        receiver,
        pace,
        count,
        seconds,
        is_deadline,
        one_handed,
        qualifiers,
        overlap,
        extent,
        side,
        text,
        directions,
    )
    return modifiers, tuple(clause.words)
