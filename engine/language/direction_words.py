"""Each direction of a prompt as one word, which goes through the grammar of clauses untouched."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from .amounts import NUMERAL, value_of
from .directions import DECIMALS, direction_word
from .grasp_wordings import GRASP_WORDINGS
from .mood_wordings import mood_wordings
from .place_wordings import PLACE_WORDINGS
from .time_wordings import TIME_WORDINGS
from .tokens import TokenString
from .wording import Context, Wording, sets
from .words import DETERMINERS

_PACE = Wording(
    "speed pace",
    rf"(?:at )?(?P<number>{NUMERAL}) (?:times|x|(?P<percent>percent))(?: of)?(?: the)?(?: usual| normal)? (?:speed|pace)",
    lambda said: [("pace", round(value_of(said["number"]) / (100 if said["percent"] else 1), DECIMALS))],
)
_LOOP = Wording(
    "loop loops looping looped loopable seamless seamlessly cycle",
    r"(?:(?:on|in|as) an? (?:seamless |endless |continuous |perfect )?(?:loop|cycle)|(?:(?:and|then) )?(?:make it (?:a )?)?"
    r"(?:seamless(?:ly)? )?loop(?:s|ing|ed|able)?(?: it| that| this| the (?:clip|animation|whole thing))?(?: seamlessly| forever)?|seamless(?:ly)?)",
    sets("loop", True),
    lambda context: not DETERMINERS & {*context.before[-1:]} and (context.ends_phrase or not context.before),
)


@cache
def wordings() -> tuple[Wording, ...]:
    """Return the wordings that prompts and notes share. Of two that overlap, the first counts."""
    return (_PACE, _LOOP, *TIME_WORDINGS, *GRASP_WORDINGS, *PLACE_WORDINGS, *mood_wordings())


@cache
def direction_keys() -> frozenset[str]:
    return frozenset(key for wording in wordings() for key in wording.keys.split())


def join_directions(words: list[str], table: Sequence[Wording], in_context: bool = True) -> list[str]:
    """Return the words with each direction as one.

    Unless `in_context`, every match counts.
    """
    prompt, present = TokenString(words), set(words)
    for wording in table:
        if present.isdisjoint(wording.keys.split()):
            continue

        def joined(match: re.Match[str], wording: Wording = wording) -> str | None:
            before, after = match.string[: match.start()].split(), match.string[match.end() :].split()
            if in_context and not wording.fits(Context(before, after)):
                return None
            word = direction_word(wording.read(match.groupdict()), match[0].strip(" ,"))
            return f"{wording.leaves} {word}"

        prompt.cut(wording.pattern, joined)
    return prompt.words
