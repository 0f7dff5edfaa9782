"""A way to word a direction, and the pieces that many wordings share."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..errors import HandfulError
from .amounts import NUMERAL, SECONDS_IN, value_of
from .directions import Changes
from .examples import known_verb
from .extents import METRES_IN
from .words import CONNECTIVES, MARK, word_set

WEAK, PLAIN, STRONG, UTMOST = 0.5, 1.0, 1.5, 2.0  # strengths: "a bit", the plain word, "very", "extremely"

Said = dict[str, Any]  # the named groups of a wording's pattern

OWNER = r"(?:(?:the|your|his|her|their|my|a|an|one) )?"
ROUGHLY = r"(?:(?:about|around|roughly|approximately|exactly|just|only|another) )?"
NUMBER = rf"(?:an? )?{NUMERAL}(?: {NUMERAL}){{0,2}}(?: of)?"
_AMOUNT = rf"(?:{NUMBER}|half (?:of )?an?|an? half|an? quarter (?:of )?an?|an?)"
TIME = rf"{ROUGHLY}(?P<time>{_AMOUNT}) (?:more |full |whole )?(?P<time_unit>{'|'.join(SECONDS_IN)})s?"
LENGTH = rf"(?:by )?{ROUGHLY}(?P<length>{_AMOUNT}) (?P<length_unit>{'|'.join(METRES_IN)})s?"
DEGREE = (
    r"(?:(?P<weak>(?:just |only )?(?:a (?:tiny |little )?bit|a little|a touch|a tad|a hair|slightly|somewhat|mildly|"
    r"kind of|kinda|sort of)) |"
    r"(?P<utmost>extremely|utmost|totally|completely|utterly|incredibly|absolutely|very very) |"
    r"(?P<strong>very|really|super|extra|ever so|so|terribly|much|a lot|lots|way|far|great) |"
    r"(?:quite|rather|fairly|pretty|even|visibly|clearly|obviously) )?"
)


@dataclass(frozen=True)
class Context:
    """A wording's words in a prompt, and those round them."""

    before: Sequence[str]
    words: Sequence[str]  # its own
    after: Sequence[str]

    @property
    def clause(self) -> Sequence[str]:
        """The words before it since the last connective, but for other directions."""
        start = max((index + 1 for index, word in enumerate(self.before) if word in CONNECTIVES), default=0)
        return [word for word in self.before[start:] if word[0] != MARK]

    @property
    def verb(self) -> str | None:
        """The verb of its clause, or of the one before if it stands after a comma."""
        words = [word for word in self.before if word[0] != MARK]
        runs = " ".join(words).replace(" and ", " , ").replace(" then ", " , ").split(" ,")
        return next((verb for run in reversed(runs) for verb in map(known_verb, run.split()[:3]) if verb), None)

    @property
    def previous(self) -> str:
        """The word before it. Empty at the start of the prompt."""
        return self.before[-1] if self.before else ""

    @property
    def following(self) -> str:
        """The next word. A comma stands for the end of the prompt and for another direction."""
        return self.after[0] if self.after and self.after[0][0] != MARK else ","

    @property
    def ends_phrase(self) -> bool:
        """Whether no noun follows, which it would describe."""
        return self.following in _AFTER_A_PHRASE or self.following.endswith("ly")


_AFTER_A_PHRASE = CONNECTIVES | word_set(
    "with using by for from to towards into onto on in at over as like off up down twice again please meanwhile"
)


@dataclass(frozen=True)
class Wording:
    keys: str  # words of which any match has one, so that most prompts are never searched
    pattern: str
    read: Callable[[Said], Changes]
    fits: Callable[[Context], bool] = lambda context: True  # whether it means that in a prompt. A note has no context
    leaves: str = ""  # the words that stay in a prompt, before the direction

    @cached_property
    def key_words(self) -> frozenset[str]:
        return word_set(self.keys)


def any_of(patterns: Mapping[str, str]) -> str:
    """Return a pattern that matches any of several, each as a group of its name."""
    return "|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns.items())


def sets(change: str, value: Any) -> Callable[[Said], Changes]:
    """Return the reading of a wording that always means the same."""
    return lambda said: [(change, value)]


def strength(said: Said) -> float:
    """Return what DEGREE has matched."""
    return WEAK if said.get("weak") else UTMOST if said.get("utmost") else STRONG if said.get("strong") else PLAIN


def size(said: Said) -> float:
    """Return how big a change DEGREE asks for: WEAK, PLAIN or STRONG."""
    return min(strength(said), STRONG)


def amount_of(text: str) -> float:
    """Return a number that may be "a", "half a" or "a couple of"."""
    if "half" in text or "quarter" in text:
        return 0.5 if "half" in text else 0.25
    number = re.sub(r"^an?\b| of$", "", text).strip()
    if (value := value_of(number) if number else 1.0) <= 0:
        raise HandfulError(f'Handful cannot act on "{text}": an amount is more than nothing.')
    return value


def seconds_of(said: Said) -> float | None:
    """Return what TIME has matched."""
    return amount_of(said["time"]) * SECONDS_IN[said["time_unit"]] if said.get("time") else None


def metres_of(said: Said) -> float | None:
    """Return what LENGTH has matched."""
    return amount_of(said["length"]) * METRES_IN[said["length_unit"]] if said.get("length") else None
