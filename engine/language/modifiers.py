"""What a clause says beside its action: which hand, how fast, how often and for how long."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from .amounts import MULTIPLES, NUMBERS, REPEATS, take_count, take_seconds
from .hands import take_hands
from .pace import take_pace
from .wording import Wording
from .words import word_set

MODIFIER_WORDS = frozenset({*NUMBERS, *MULTIPLES, *REPEATS}) | word_set(
    "left right both other hand hands handed times second seconds secs minute minutes very really"
)
# Words that change nothing in the motion.
_FILLERS = (
    r"(?:for )?a (?:little |short |long |brief |good )?(?:while|moment|bit|little|tad|beat)(?: more| longer)?"
    r"(?= (?:$|(?:with|by|to|from|into|in|on|off|for|higher|closer)\b))",
    r"as (?:possible|you can)|for some time|in a row|at a normal (?:speed|pace)|all the way|way(?= up)|each time",
    r"right (?:now|away)|right(?= (?:back|up|down|there|into|onto|on|in|off|out|over|at|through)\b)",
    r"again|instead|too|as well|now|first|also|just|next|at the end|(?:some )?more(?= $)|nice|a lot|very much",
)


@dataclass(frozen=True)
class Modifiers:
    hand: str | None = None  # left, right, both or other
    receiver: str | None = None  # the hand after "to": left, right or other
    pace: float | None = None
    count: int | None = None
    seconds: float | None = None


@lru_cache(maxsize=256)
def take_modifiers(words: tuple[str, ...]) -> tuple[Modifiers, tuple[str, ...]]:
    """A clause's modifiers, and its other words."""
    clause = Wording(words)
    hand, receiver = take_hands(clause)
    seconds, count, pace = take_seconds(clause), take_count(clause), take_pace(clause)
    clause.cut(rf"(?<!the )(?:{'|'.join(_FILLERS)})")
    return Modifiers(hand, receiver, pace, count, seconds), tuple(clause.words)
