"""Who gives a prop and who takes it, from the people that a clause names beside its subject."""

from __future__ import annotations

from dataclasses import replace

from ..errors import HandfulError
from .anaphora import TAKING
from .clauses import Clause
from .examples import known_noun, known_verb
from .names import Names
from .performers import Speakers
from .phrases import Phrase
from .semantics import Meaning, unused
from .tokens import TokenString
from .words import PEOPLE

_SPOKEN_OF = ("toast", "call")  # the actions that can name a person without involving them


def is_taking(clause: Clause) -> bool:
    return bool(clause.words) and known_verb(clause.words[0]) in TAKING


def without_giver(clause: Clause, performer: str, speakers: Speakers) -> tuple[Clause, str | None]:
    """The clause "take the can from Anna" as "take the can", and the performer who gives it."""
    if not is_taking(clause):
        return clause, None
    text = TokenString(clause.words)
    found = text.cut(rf"(?:back |away )?(?:from|off) ({'|'.join(PEOPLE)}|him|her(?= $))(?= $)")
    if not found:
        return clause, None
    word = found[0][1]
    giver = speakers.cast.performer(word) if word in PEOPLE else speakers.other_than(word, performer)
    return (clause, None) if giver is None else (replace(clause, words=tuple(text.words)), giver)


def _is_name(phrase: Phrase, names: Names) -> bool:
    """Whether a phrase for a person is a name that no object has."""
    word = phrase.words[-1]
    return not (phrase.determiner or known_noun(word) or word == "them" or names.names_other(phrase.words))


def find_recipient(meaning: Meaning, action: str, performer: str, speakers: Speakers, names: Names) -> str | None:
    """The performer who is handed the prop. Raises HandfulError for one who is named and has no part in the step."""
    cast, recipients = speakers.cast, []
    for phrase in meaning.parse.phrases:
        if phrase.category != "person":
            continue
        word = phrase.words[-1]
        is_handed = action == "pass" and meaning.parse.verb != "show"
        if word in PEOPLE and len(phrase.words) == 1 and is_handed and phrase.preposition != "of":
            recipients.append(cast.performer(word))
        elif not set(PEOPLE).isdisjoint(phrase.words):
            if len(phrase.words) > 1 or not (action in _SPOKEN_OF or (phrase.is_purpose and action != "pass")):
                raise unused(names.spoken(phrase.all_words), meaning.text)
        elif is_handed and word in ("him", "her"):
            recipients.append(speakers.other_than(word, performer))
        elif is_handed and cast.has_names and _is_name(phrase, names):
            raise cast.unknown(word)
    if len(recipients) > 1:
        raise HandfulError('A prop is handed to one performer at a time; put "then" between two steps.')
    return recipients[0] if recipients else None
