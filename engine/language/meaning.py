"""What one clause asks for, before the kind of prop is known."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import HandfulError
from .classifier import ranked
from .clauses import Clause
from .describe import action_name
from .examples import known_verb
from .names import Names
from .phrases import Parse, Phrase, gist, parse_clause
from .plan import ACTIONS
from .roles import check_phrases, prop_phrase, take_part
from .words import FUNCTION_WORDS, listed

LEAST_SCORE = 0.35
LEAST_SCORE_OF_NEW_VERB = 0.45  # a verb that no example has is more often something that Handful cannot do
_AGAIN = ("repeat", "do it", "do that", "do the same", "repeat it", "repeat that", "same", "do so")


@dataclass(frozen=True)
class Meaning:
    clause: Clause
    sense: str  # an action, a key of SENSES, or "again"
    parse: Parse
    part: str | None = None
    prop: Phrase | None = None


def unable(clause: Clause, parse: Parse, names: Names) -> HandfulError:
    nearest = [action_name(label) for label, _ in ranked("actions", gist(parse)) if label in ACTIONS][:3]
    choices = listed([f'"{name}"' for name in nearest], "and")
    return HandfulError(f'Handful cannot do "{names.spoken(clause.words)}"; the nearest actions it has are {choices}.')


def read_clause(clause: Clause, names: Names) -> Meaning:
    words = clause.words
    if (
        not words
        or (words[0] in FUNCTION_WORDS and not known_verb(words[0]) and words[0] != "down")
        or words[0][0] == "@"
    ):
        raise HandfulError('The prompt names no action; try "pick it up", "drink from it" or "pass it to someone".')
    part, parse = take_part(parse_clause(words, names), names)
    if " ".join(words) in _AGAIN:
        return Meaning(clause, "again", parse, part)
    sense, score = ranked("actions", gist(parse))[0]
    if sense == "unable" or score < (LEAST_SCORE if known_verb(parse.verb) else LEAST_SCORE_OF_NEW_VERB):
        raise unable(clause, parse, names)
    prop = prop_phrase(parse, sense, names)
    check_phrases(parse, sense, prop, names)
    return Meaning(clause, sense, parse, part, prop)
