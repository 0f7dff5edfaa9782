"""Who gives a prop and who takes it, from the people that a clause names beside its subject."""

from __future__ import annotations

from dataclasses import replace

from ..errors import HandfulError
from .anaphora import TAKING
from .clauses import Clause
from .examples import known_noun, known_verb
from .history import History, StepEntry
from .names import Names
from .performers import Speakers
from .phrases import Phrase
from .plan import THROWS, Step
from .roster import CALLED_BY_SEX, usual_pronoun
from .semantics import Meaning, unable, unused
from .steps import merged
from .tokens import TokenString
from .words import PEOPLE

_NOT_TO = ("of", "against", "on", "onto", "in", "into")
_SPOKEN_OF = ("toast", "call")  # the actions that can name a person without involving them


def is_taking(clause: Clause) -> bool:
    return bool(clause.words) and known_verb(clause.words[0]) in TAKING


def without_giver(clause: Clause, performer: str, speakers: Speakers, history: History) -> tuple[Clause, str | None]:
    """Return the clause "take the can from Anna" as "take the can", and the performer who gives it, if that is said."""
    if not (is_taking(clause) or [*map(known_verb, clause.words[:1])] == ["catch"]):
        return clause, None
    text = TokenString(clause.words)
    found = text.cut(rf"(?:back |away )?(?:from|off) ({'|'.join(PEOPLE)}|him|her)(?= $)")
    if not found:
        is_held_by_another = set(history.holders().values()) - {performer}
        is_taken_back = is_held_by_another and text.cut("back(?= $)")
        return replace(clause, words=tuple(text.words)) if is_taken_back else clause, None
    word = found[0][1]
    giver = speakers.roster.performer(word) if word in PEOPLE else speakers.other_than(word, performer)
    return (clause, None) if giver is None else (replace(clause, words=tuple(text.words)), giver)


def throw_before(catch: StepEntry, giver: str, history: History, speakers: Speakers) -> StepEntry | None:
    """Return the giver's throw for "Ben catches the ball from Anna". None if the last step has made it."""
    speakers.note([giver])
    last = history.last
    if last and last.step.action in THROWS and (last.prop, last.performer) == (catch.prop, giver):
        return None
    return replace(catch, step=Step("throw", recipient=catch.performer), performer=giver)


def as_handover(
    entry: StepEntry, giver: str | None, history: History, speakers: Speakers, names: Names
) -> StepEntry | None:
    """Return the giver's pass for "Ben takes the can from Anna", and the entry itself if it takes nothing from anyone.

    None if the last step has made the handover. If that only held the prop out, the pass takes its place.
    """
    step, last, taker = entry.step, history.last, entry.performer
    holder = history.holders().get(entry.prop)
    is_taken = is_taking(entry.meaning.clause) and step.action in ("lift", "grab")
    was_passed = last is not None and (last.prop, last.step.action) == (entry.prop, "pass")
    giver = holder if giver is None and is_taken and holder != taker else giver
    if giver is None:
        is_plain = step in (Step("lift"), Step("grab")) and not (step.cues or step.within)
        is_done = last is not None and was_passed and last.step.recipient == taker and is_taken and is_plain
        return None if is_done else entry
    _find_recipient(entry.meaning, step.action, taker, speakers, names)
    if not is_taken or step.target or step.seconds or step.count:
        raise unable(entry.meaning.text)
    if step.hand or step.part:
        raise HandfulError('A handover can name only the hand that gives; add a step such as "hold it by the rim".')
    if entry.meaning.clause.modifiers.directions or step.within:
        said = next((each.text for each in entry.meaning.clause.modifiers.directions), "in so many seconds")
        raise HandfulError(f'A handover is the step of the one who gives, so say "{said}" of the giving.')
    if holder not in (None, giver):
        raise HandfulError(f'{giver or "The performer"} does not have "{entry.prop}" to give.')
    speakers.note([giver])
    step = Step("pass", pace=step.pace, recipient=taker, together=step.together)
    if last and was_passed and last.step.recipient is None:
        step = replace(merged(history.entries.pop().step, step), target=None, together=last.step.together)
    return replace(entry, step=step, performer=giver)


def with_recipient(step: Step, entry: StepEntry, history: History, speakers: Speakers, names: Names) -> Step:
    """Return the step with the performer who is handed its prop: the one named, or who gave it for "give it back"."""
    recipient = _find_recipient(entry.meaning, step.action, entry.performer, speakers, names)
    if recipient is None and step.action in THROWS | {"pass"} and entry.meaning.parse.has("back") and not step.target:
        passes = (e for e in reversed(history.entries) if (e.prop, e.step.recipient) == (entry.prop, entry.performer))
        recipient = next((earlier.performer for earlier in passes), None)
    if recipient is None:
        return step
    if step.target:
        raise HandfulError('A prop is handed to a performer or towards an object; put "then" between two steps.')
    speakers.note([recipient])
    return replace(step, recipient=recipient)


def _is_name(phrase: Phrase, names: Names) -> bool:
    """Return whether a phrase for a person is a name that no object has."""
    word = phrase.words[-1]
    return not (phrase.determiner or known_noun(word) or word == "them" or names.names_other(phrase.words))


def _find_recipient(meaning: Meaning, action: str, performer: str, speakers: Speakers, names: Names) -> str | None:
    """Return the performer who is handed the prop.

    Raises HandfulError for one who is named and has no part in the step.
    """
    roster, recipients = speakers.roster, []
    is_tasted = any(phrase.category == "gesture" for phrase in meaning.parse.phrases)  # "offer Ben a bite"
    is_handed = action in THROWS or (action == "pass" and meaning.parse.verb != "show" and not is_tasted)
    for phrase in meaning.parse.phrases:
        if phrase.category != "person":
            continue
        word = phrase.words[-1]
        if action in THROWS and phrase.preposition == "at" and not names.names_other(phrase.words):
            raise HandfulError('A prop is thrown at an object, or to a performer who catches it; say "to".')
        if word in PEOPLE and len(phrase.words) == 1 and is_handed and phrase.preposition not in _NOT_TO:
            recipients.append(roster.performer(word))
        elif not set(PEOPLE).isdisjoint(phrase.words):
            if len(phrase.words) > 1 or not (action in _SPOKEN_OF or (phrase.is_purpose and action != "pass")):
                raise unused(names.spoken(phrase.all_words), meaning.text)
        elif is_handed and (word in ("him", "her") or (word in CALLED_BY_SEX and phrase.article == "the")):
            recipients.append(speakers.other_than(usual_pronoun(word) or word, performer))
        elif is_handed and roster.has_names and _is_name(phrase, names):
            raise roster.unknown(word)
    if len(recipients) > 1:
        raise HandfulError('A prop is handed to one performer at a time; put "then" between two steps.')
    return recipients[0] if recipients else None
