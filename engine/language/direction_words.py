"""Each direction of a prompt as one word, which goes through the grammar of clauses untouched."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, partial

from .amounts import NUMERAL, value_of
from .directions import DECIMALS, direction_word
from .grasp_wordings import GRASP_WORDINGS
from .mood_wordings import mood_wordings
from .place_wordings import PLACE_WORDINGS
from .time_wordings import TIME_WORDINGS
from .tokens import TokenString
from .wording import Context, Wording, sets
from .words import DETERMINERS

_SEAMLESS = r"(?:(?:seamless(?:ly)?|endless|continuous|perfect) )?"
_OF_THE_CLIP = (
    Wording(
        "speed pace",
        rf"(?:at )?(?P<number>{NUMERAL}) (?:times|x|(?P<percent>percent))"
        r"(?: of)?(?: the)?(?: usual| normal)? (?:speed|pace)",
        lambda said: [("pace", round(value_of(said["number"]) / (100 if said["percent"] else 1), DECIMALS))],
    ),
    Wording(
        "percent",
        rf"(?P<percent>{NUMERAL}) percent (?:(?P<slower>slower)|faster|quicker)",
        lambda said: [("pace", round(1 + value_of(said["percent"]) / (-100 if said["slower"] else 100), DECIMALS))],
    ),
    Wording(
        "loop cycle",
        rf"(?:on|in|as) an? {_SEAMLESS}(?:loop|cycle)|(?:an? )?{_SEAMLESS}loop of",
        sets("loop", True),
        lambda context: context.previous not in DETERMINERS and context.following not in ("rope", "string", "of"),
    ),
    Wording(
        "loop loops looping looped loopable seamless seamlessly",
        rf"(?:(?:and|then) )?(?:make it (?:a )?|so (?:that )?it )?{_SEAMLESS}loop(?:s|ing|ed|able)?"
        r"(?: it| that| this| the (?:clip|animation|whole thing))?(?: seamlessly| forever)?|seamless(?:ly)?",
        sets("loop", True),
        lambda context: (
            context.previous not in DETERMINERS | {"by"} and (context.following in (",", "and") or not context.before)
        ),
    ),
)


@cache
def wordings() -> tuple[Wording, ...]:
    """Return the wordings that prompts and notes share. Of two that overlap, the first counts."""
    return (*_OF_THE_CLIP, *TIME_WORDINGS, *GRASP_WORDINGS, *PLACE_WORDINGS, *mood_wordings())


def _joined(wording: Wording, in_context: bool, match: re.Match[str]) -> str | None:
    before, after = match.string[: match.start()].split(), match.string[match.end() :].split()
    if in_context and not wording.fits(Context(before, match[0].split(), after)):
        return None
    said = match.groupdict()
    has_object = " " in (said.get("verb") or "")
    word = direction_word([*wording.read(said), *[("verb", True)] * has_object], match[0].strip(" ,"))
    return f"{wording.leaves} {word}" if in_context else word


def join_directions(words: list[str], table: Sequence[Wording], in_context: bool = True) -> list[str]:
    """Return the words with each direction as one. Unless `in_context`, every match counts and leaves nothing."""
    prompt, present = TokenString(words), set(words)
    for wording in table:
        if not present.isdisjoint(wording.key_words):
            prompt.cut(wording.pattern, partial(_joined, wording, in_context))
    return prompt.words
