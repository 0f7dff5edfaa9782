"""What one clause asks for, before the kind of prop is known."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import HandfulError
from .classifier import ranked
from .clauses import Clause
from .describe import action_name
from .examples import known_verb, verb_senses
from .gist import gist
from .holds import take_part
from .mentions import check_phrases, prop_phrase
from .names import Names
from .phrases import Parse, Phrase, parse_clause
from .plan import ACTIONS, KINDS
from .senses import USES
from .words import FUNCTION_WORDS, listed

LEAST_SCORE = 0.3
LEAST_SCORE_OF_NEW_VERB = 0.4  # a verb that no example has is more often something that Handful cannot do
LEAST_SCORE_OF_NEW_SENSE = 0.5  # of a verb that the examples use only for other things
USUAL_BONUS = 0.1  # for what the prop is for, which settles a close call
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


def _least_score(verb: str, sense: str) -> float:
    if verb not in verb_senses():
        return LEAST_SCORE_OF_NEW_VERB
    return LEAST_SCORE if sense in verb_senses()[verb] else LEAST_SCORE_OF_NEW_SENSE


def _sense(parse: Parse, names: Names) -> str | None:
    kinds = {names.prop_kind, *(phrase.sort for phrase in parse.phrases)}
    usual = {USES[kind] for kind in kinds if kind in USES and kind != "food"}
    scores = {label: score + USUAL_BONUS * (label in usual) for label, score in ranked("actions", gist(parse))}
    sense = max(scores, key=scores.__getitem__)
    if sense in ("unable", "chatter") or verb_senses().get(parse.verb) == {"unable"}:
        return None
    props = [phrase.sort for phrase in parse.linked("") if phrase.sort in KINDS | {"it"}]
    if "it" in props[1:]:
        return None  # a second "it" belongs to a verb that was not recognised
    if scores[sense] < _least_score(parse.verb, sense):
        return None
    if parse.verb in ("stop", "quit") and sense != "let_go":
        return None  # "stop drinking" is close in meaning to its opposite
    sights = [phrase for phrase in parse.linked("", "at", "over") if phrase.is_object and phrase.sort != "binoculars"]
    looks_elsewhere = parse.has("with", "using") or not all(names.is_prop(sight.words) for sight in sights)
    if sense in ("inspect", "look") and "binoculars" in kinds and looks_elsewhere:
        return "see"  # "look at the ship"
    return sense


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
    if (sense := _sense(parse, names)) is None:
        raise unable(clause, parse, names)
    prop = prop_phrase(parse, sense, names)
    check_phrases(parse, sense, prop, names)
    return Meaning(clause, sense, parse, part, prop)
