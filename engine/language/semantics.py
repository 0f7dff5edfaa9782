"""What one clause asks for, before the kind of prop is known."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from ..errors import HandfulError
from .caps import with_owner_apart
from .classifier import ranked
from .clauses import Clause
from .describe import action_name
from .descriptions import stray_words
from .examples import examples, known_verb
from .holds import take_part
from .manners import is_true_of
from .matcher import ExampleMatch, match_examples, may_add
from .mentions import prop_phrases
from .mood_wordings import unknown_mood
from .names import Names
from .phrases import Parse, Phrase, parse_clause
from .plan import JOINTED, TOUCHES
from .senses import TOOLS, resolve
from .words import DEFINITE, DIRECTIONS, FUNCTION_WORDS, listed

_AGAIN = ("repeat", "do it", "do that", "do the same", "repeat it", "repeat that", "same", "do so")
_PROP_PREPOSITIONS = ("", "with", "using", "of", "from", "off")  # and any, for what is done with a tool


@dataclass(frozen=True)
class Meaning:
    clause: Clause
    text: str  # the clause as a message quotes it
    sense: str  # an action, a key of SENSES, or "again"
    parse: Parse
    part: str | None = None
    props: tuple[Phrase, ...] = ()  # the phrases that must stand for the prop
    extra: tuple[Phrase, ...] = ()  # the phrases that its example lacks

    @property
    def to_other_hand(self) -> bool:
        return any(phrase.all_words == ("to", "the", "other", "hand") for phrase in self.parse.phrases)


def unable(text: str) -> HandfulError:
    choices = listed([f'"{action_name(label)}"' for label, _ in ranked("actions", text)[:3]], "and")
    return HandfulError(f'Handful cannot do "{text}"; the nearest actions it has are {choices}.')


def unused(words: str, text: str) -> HandfulError:
    return HandfulError(f'Handful cannot act on "{words}" when asked to "{text}", so leave that out.')


def _looks_through(parse: Parse, names: Names) -> bool:
    """Return whether a clause about looking has binoculars look at something else: "look at the ship"."""
    if "binoculars" not in {names.prop_kind, *(phrase.category for phrase in parse.phrases)}:
        return False
    sights = [phrase for phrase in parse.governed_by("", "at", "over") if phrase.category not in ("binoculars", "it")]
    return parse.has("with", "using", "through") or any(not (p.is_idiom or names.is_prop(p.words)) for p in sights)


def _possible_matches(parse: Parse, names: Names) -> list[ExampleMatch]:
    """Return the examples that fit a clause better than any that Handful cannot do."""
    return list(takewhile(lambda match: match.sense not in ("unable", "chatter"), match_examples(parse, names)))


def read_clause(clause: Clause, names: Names) -> Meaning:
    words, text = clause.words, names.spoken(clause.words)
    if (
        not words
        or (words[0] in FUNCTION_WORDS and not known_verb(words[0]) and words[0] != "down")
        or words[0][0] == "@"
    ):
        raise HandfulError('The prompt names no action; try "pick it up", "drink from it" or "pass it to someone".')
    part, parse = take_part(parse_clause(words, names), names)
    if " ".join(words) in _AGAIN:
        return Meaning(clause, text, "again", parse, part)
    if not (matches := _possible_matches(parse, names)):
        raise unable(text)
    if matches[0].sense == "open" and (parted := with_owner_apart(parse, names)) != parse:
        matches = _possible_matches(parted, names) or matches
    meanings = []
    for match in matches:
        sense = "see" if match.sense in ("inspect", "look") and _looks_through(match.parse, names) else match.sense
        meanings.append(
            Meaning(clause, text, sense, match.parse, part, prop_phrases(match.parse, sense, names), match.extra)
        )
    whole = (m for m in meanings if not any(_unused_phrases(m, resolve(m.sense, names.prop_kind) or m.sense, names)))
    meaning = next(whole, meanings[0])
    for phrase in meaning.parse.phrases:
        if stray := stray_words(phrase, names):
            raise unused(names.spoken(stray), text)
    return meaning


def _describes_previous(phrase: Phrase, parse: Parse, names: Names) -> bool:
    """Return whether a phrase with "of" only says whose or what the one before it is: "a sip of tea", "the vase of
    tulips".
    """
    previous = parse.phrases[parse.phrases.index(phrase) - 1]
    is_filling = previous.is_object and phrase.determiner not in DEFINITE and phrase.category != "body"
    is_drink = previous.category == "gesture" and not phrase.determiner and phrase.words[-1] not in DIRECTIONS
    return is_filling or is_drink or phrase.category in ("liquid", "food") or names.is_prop(phrase.words)


def _unused_phrases(meaning: Meaning, action: str, names: Names) -> Iterator[Phrase]:
    for phrase in meaning.extra:
        could_be_prop = (
            phrase.is_object or phrase.category == "it" or bool(phrase.words and names.is_prop(phrase.words))
        )
        is_only = sum(other.preposition == phrase.preposition for other in meaning.props) == 1
        is_prop = (
            phrase in meaning.props
            and (
                phrase.preposition in _PROP_PREPOSITIONS
                or (meaning.sense in TOOLS and phrase.preposition in ("on", "in", "through"))
            )
            and is_only
            and could_be_prop
        )
        is_owner = (
            phrase.preposition == "of" and bool(phrase.words) and _describes_previous(phrase, meaning.parse, names)
        )
        labels = (meaning.sense, action)
        if not (
            is_prop
            or is_owner
            or phrase.is_purpose
            or phrase.preposition == "unmoved"
            or any(may_add(phrase, n, names) for n in labels)
        ):
            yield phrase


def _second_objects(meaning: Meaning, action: str, names: Names) -> Iterator[Phrase]:
    """Yield what a prop would be brought against: the paper of "press the stamp on the paper"."""
    if action in TOUCHES | JOINTED and any(not phrase.preposition for phrase in meaning.props):
        things = (phrase for phrase in meaning.parse.governed_by("on", "onto", "at", "against") if phrase.is_object)
        yield from (phrase for phrase in things if phrase not in meaning.props and not may_add(phrase, action, names))


def check_every_word(meaning: Meaning, action: str, names: Names) -> None:
    """Refuse a clause with a phrase or a qualifier that its action would have to ignore."""
    for phrase in (*_unused_phrases(meaning, action, names), *_second_objects(meaning, action, names)):
        if phrase.preposition == "and" and phrase.is_object:
            is_there = names.names_other(phrase.words)
            raise unused(names.spoken(phrase.all_words), meaning.text) if is_there else names.missing(phrase.words)
        raise unused(names.spoken(phrase.all_words), meaning.text)
    for qualifier in meaning.clause.modifiers.qualifiers:
        if qualifier not in examples("manners") and qualifier not in examples("moods"):
            raise unknown_mood(qualifier)
        if not is_true_of(qualifier, action):
            raise unused(qualifier, meaning.text)
