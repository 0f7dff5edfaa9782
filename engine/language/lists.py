"""A clause about several objects as one clause for each: "pick up the mug and the apple", "put them down"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .clauses import Clause
from .history import History
from .lookup import possible_objects, singular
from .names import Names
from .phrases import Phrase, parse_clause
from .referents import Referents
from .semantics import Meaning
from .targets import is_destination

_DONE_TO_EACH = ("pour", "drink", "stir", "look", "inspect", "eat")  # "drink from the mug and the can"
_PAIRS = ("eyeglasses", "headphones", "binoculars", "scissors")  # one object that is called "them"


def with_phrases(clause: Clause, phrases: Sequence[Phrase]) -> Clause:
    """Return the clause with other phrases after its verb."""
    return replace(clause, words=(clause.words[0], *(word for phrase in phrases for word in phrase.all_words)))


def _phrases(clause: Clause, names: Names) -> tuple[Phrase, ...]:
    return parse_clause(clause.words, names.about("")).phrases if clause.words else ()


def _in_scene(phrase: Phrase, names: Names) -> list[str]:
    """Return the objects that a noun could be, without a selection that it fits only for want of a name."""
    is_noun = phrase.is_object or (bool(phrase.words) and phrase.category == "liquid")
    options = possible_objects(phrase, names) if is_noun else []
    return [name for name in options if name != names.prop or names.prop_kind or names.is_prop(phrase.words)]


def _listed_phrases(clause: Clause, reading: Meaning | None, names: Names) -> list[Clause]:
    """Return one clause for each object of "the mug, the can and the apple"."""
    phrases = _phrases(clause, names)
    end = max((index for index, phrase in enumerate(phrases) if phrase.preposition == "and"), default=0)
    start = end
    while (
        start > 0
        and phrases[start].preposition in ("and", "")
        and phrases[start - 1].is_object | (phrases[start - 1].category in ("it", "liquid"))
    ):
        start -= 1
    members = phrases[start : end + 1]
    if len(members) < 2 or not all(_in_scene(p, names) or p.words == ("it",) for p in members):
        return [clause]
    first = members[0].preposition
    if first and (reading is None or reading.sense not in _DONE_TO_EACH):  # "put it in the bowl and the can"
        return [clause]
    return [
        with_phrases(clause, (*phrases[:start], replace(p, preposition=first), *phrases[end + 1 :])) for p in members
    ]


def _plural_objects(phrase: Phrase, performer: str, history: History, names: Names) -> list[str]:
    """Return the objects of "them", "both" or "the mugs". Empty for a phrase that speaks of one."""
    if phrase.words in (("them",), ("both",)):
        held, group = history.held_by(performer), history.last_group()
        last = group[-1].prop if group else names.prop
        if phrase.words == ("them",) and (names.about(last).prop_kind in _PAIRS or last.casefold().endswith("s")):
            return []
        same = [e.prop for e in history.entries[-2:] if e.meaning.clause.number == group[-1].meaning.clause.number]
        return held[::-1] if len(held) > 1 else [*dict.fromkeys(same)]
    one = (
        singular(phrase, names) if phrase.is_object and (phrase.article != "a" or phrase.determiner == "both") else None
    )
    return sorted(_in_scene(one, names)) if one else []


def _handled_or_filled(meaning: Meaning) -> list[tuple[str, ...]]:
    """Return the words of each phrase that stands for the prop, or for what is poured into."""
    parse = meaning.parse
    filled = [p for p in parse.phrases if p.words and meaning.sense == "pour" and is_destination(parse, p, "pour")]
    return [phrase.all_words for phrase in (*meaning.props, *filled)]


def split_objects(
    clause: Clause, reading: Meaning | None, performer: str, history: History, names: Names
) -> list[Clause]:
    """Return one clause for each object that is handled or filled.

    `reading` is the clause's meaning for no prop at all.
    """
    if "and" in clause.words:
        return _listed_phrases(clause, reading, names)
    phrases = _phrases(clause, names)
    wanted = _handled_or_filled(reading) if reading else []
    for index, phrase in enumerate(phrases):
        if phrase.all_words in wanted:
            objects = _plural_objects(phrase, performer, history, names)
            if len(objects) > 1 and not (phrase.determiner in ("both", "two", "2") and len(objects) > 2):
                marked = (Phrase(phrase.preposition, "the", (names.token(name),)) for name in objects)
                return [with_phrases(clause, (*phrases[:index], one, *phrases[index + 1 :])) for one in marked]
    return [clause]


def for_one_person(clause: Clause, reading: Meaning | None, performer: str, referents: Referents) -> Clause:
    """Return what a clause says of one of its subjects: "pick up their glass" for "pick up the glasses"."""
    names = referents.names
    phrases = _phrases(clause, names)
    ones = [singular(phrase, names) if phrase.is_object else None for phrase in phrases]
    if any(ones):
        return with_phrases(clause, [replace(one, determiner="their") if one else p for p, one in zip(phrases, ones)])
    has_handled = any(performer in (entry.performer, entry.step.recipient) for entry in referents.history.entries)
    if reading and reading.sense in ("drink", "toast") and not (reading.props or has_handled):  # "they drink"
        preposition = "from" if reading.sense == "drink" else "with"
        return with_phrases(clause, (*phrases, Phrase(preposition, "the", (names.token(referents.vessel(performer)),))))
    return clause
