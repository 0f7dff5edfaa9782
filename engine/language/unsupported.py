"""Directions that animators often give and Handful cannot follow, each refused by name."""

from __future__ import annotations

import re

from ..errors import HandfulError
from .amounts import NUMERAL
from .names import Names
from .tokens import TokenString
from .words import word_set

# The commonest small words of the languages that share English's letters.
_FOREIGN = word_set(
    "et puis ensuite avec le la les du une dans sur und dann danach mit der das dem ein eine auf y luego despues el "
    "los las una con del depois com uma poi dopo il della och sedan het een daarna potem sonra"
)
REASONS = (
    (
        rf"(?:before|after|around|near|to) (?:frames?|f|fr) {NUMERAL}"
        r"|(?:on|at|by|until|till) the (?:first|last|final|next|current) frame",
        'it takes an exact time, such as "on frame 40" or "until frame 90"',
    ),
    (rf"{NUMERAL} (?:blender )?units?", "it takes distances in real units, such as cm"),
    (
        r"(?:(?:from|to|towards) (?:the )?)?(?:camera|screen|frame|stage) (?:left|right)(?! hand)",
        "left and right are the performer's own",
    ),
    (
        r"(?:anything|any hand|either hand) (?:except|but|other than)|except|instead of",
        "it needs to be told what to do",
    ),
    (r"(?:in|with) each hand", "each hand's object must be named"),
    (rf"dial\w* {NUMERAL}(?= (?:$|,|and |then |on ))", "it dials no numbers"),
    (r"(faster|slower|harder|higher) and \1", "a step has one pace"),
)


def refuse_foreign(words: list[str], names: Names) -> None:
    """Raise HandfulError for words in another language, which the mending of typos would turn into English ones."""
    foreign = [word for word in words if (word in _FOREIGN or not word.isascii()) and word not in names.words]
    if foreign:
        raise HandfulError(f'Handful reads only English, so it cannot act on "{" ".join(foreign)}".')


def refuse_loose_while(prompt: str) -> None:
    """Raise HandfulError for "drink, while Ben waits, shake it", where "while" may go with either neighbour."""
    if re.search(r",\s*whil(?:e|st)\b[^,.;]*,\s*(?!(?:and|then|before|after|with)\b)\w+ \w", prompt, re.IGNORECASE):
        raise HandfulError('Handful cannot tell which step "while" belongs to; put "then" before or after its clause.')


def refuse_unsupported(words: list[str]) -> None:
    """Raise HandfulError for the first direction that is known to be beyond Handful."""
    for pattern, reason in REASONS:
        if found := TokenString(words).cut(pattern):
            raise HandfulError(f'Handful cannot act on "{found[0][0].strip()}", since {reason}.')
