"""What a prompt says of a performer's state, which holds for all their steps: "she is tired", "a drunk man"."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile

from ..errors import HandfulError
from .directions import Direction, directed, directions_of, is_direction
from .examples import known_noun
from .lexicon import is_adjective
from .mood_wordings import unknown_mood
from .plan import Plan, Step
from .roster import Roster, usual_pronoun
from .tokens import TokenString
from .verbs import Words
from .words import APOSTROPHE_S, CONNECTIVES, MARK, PEOPLE, SUBJECT_PRONOUNS, listed, word_set

_GROUPS = word_set("they everyone everybody both")
_LINKS = (",", "and", "then", "but", "so", "because", "while", "when")  # after which a state is no outcome
_PERSON = rf"(?:{'|'.join(PEOPLE)})"
_PEOPLE = rf"{_PERSON}(?: and {_PERSON})*(?:{APOSTROPHE_S})?"
_SUBJECT = rf"(?P<subject>he|she|you|i|{'|'.join(sorted(_GROUPS))}|{_PEOPLE}|(?:the|my|our) [a-z]+)"
_STATES = rf"(?P<states>{MARK}\S+(?: (?:(?:and|but|,) )?{MARK}\S+)*)"
_OPENS = rf"(?:(?<=^ )|{'|'.join(f'(?<= {word} )' for word in _LINKS)})"
_ENDS = rf"(?= (?:$|(?:{'|'.join(sorted(CONNECTIVES))}|as) ))"
_IS = r"(?:is|are|am|was|were|feels?|looks?|seems?|(?P<changes>gets?|becomes?|grows?))(?: both| all| getting| feeling)?"
_AFTER_SUBJECT = rf"{_OPENS}{_SUBJECT}(?: , who| who| ,)?(?: {_IS})?(?P<now> now)? {_STATES}(?: now| today)?{_ENDS}"
_BEFORE_SUBJECT = rf"{_OPENS}(?:(?:an?|the) )?{_STATES}(?P<aside> ,)? (?P<subject>[a-z0-9]+)"
_OTHER_MOOD = rf"(?<!because ){_OPENS}{_SUBJECT} (?:is|feels|looks) (?:very |so )?(?P<word>[a-z]+)(?= (?:$|, |and ))"
_OF_A_MOVEMENT = r"ly$|^(?:with|without|like|as|in|be|while|looking|not|do|and|but) "  # how an adverbial is worded
_UNACTED = word_set("thirsty hungry done finished ready right left")  # which ask nothing of the motion


@dataclass(frozen=True)
class State:
    """Manners that a prompt gives to a performer."""

    subject: Words  # a word for each person. Empty for whoever acts
    directions: tuple[Direction, ...]
    since: Words  # the prompt up to where the state begins. Empty if it holds from the start


def _adjectives(words: str) -> tuple[Direction, ...]:
    """Return the directions of some words if all say what a person is like, and none how one step is done."""
    directions = tuple(each for word in words.split() if is_direction(word) for each in directions_of(word))
    is_state = (each.change in ("manner", "looks") and not re.search(_OF_A_MOVEMENT, each.text) for each in directions)
    return directions if all(is_state) else ()


def _is_person(word: str) -> bool:
    return word in SUBJECT_PRONOUNS | _GROUPS | {"you", "i", "character"} or known_noun(word) == "person"


def _people(subject: str) -> Words:
    words = subject.replace(APOSTROPHE_S, "").split()
    return tuple(word for word in words if word in PEOPLE) or (words[-1],)


def _without_statement(before: list[str], subject: Words, after: list[str]) -> list[str]:
    """Return the words round a statement, with its subject handed on to a clause that leans on it."""
    rest = list(dropwhile(lambda word: word in (",", "and", "so", "as", "while", "when"), after))
    if not rest or (before and rest[0] in CONNECTIVES):
        return [*list(dropwhile(lambda word: word in CONNECTIVES, before[::-1]))[::-1], *rest]
    rest, before = rest[rest[0] in CONNECTIVES :], [*before[:-1], ","] if before[-1:] == ["because"] else before
    is_named = subject[0] in PEOPLE
    if rest and rest[0] in SUBJECT_PRONOUNS and is_named and not before:
        return [*subject, *rest[1:]]
    is_handed_on = (is_named or subject[0] in SUBJECT_PRONOUNS) and not any(map(_is_person, rest[:2]))
    return [*before, *subject * is_handed_on, *rest]


def _refuse_other_moods(words: list[str]) -> None:
    for match in TokenString(words).cut(_OTHER_MOOD) if {"is", "feels", "looks"} & {*words} else ():
        word = match["word"]
        is_mood = is_adjective(word) and word not in _UNACTED and not word.endswith("ing")
        if is_mood and _is_person(_people(match["subject"])[0]):
            raise unknown_mood(word)


def _taken(match: re.Match[str]) -> tuple[State, list[str]] | None:
    """Return the state that a match gives, and the prompt's words without it. None if it gives none."""
    before, after = match.string[: match.start()].split(), match.string[match.end() :].split()
    directions, subject, said = _adjectives(match["states"]), _people(match["subject"]), match.groupdict()
    is_person, is_aside = _is_person(subject[0]), bool(said.get("aside"))
    may_look_back = is_aside and before[-1:] == [","]  # "drink, tired, she ..."
    if not directions or may_look_back or not (is_person or (is_aside and not before)):
        return None
    begins = said.get("changes") or said.get("now") or "then" in before[-2:]
    state = State(subject * is_person, directions, tuple(before) if begins else ())
    if "aside" not in said:
        return state, _without_statement(before, subject, after)
    is_noun = not (is_aside or subject[0] in PEOPLE or subject[0] in SUBJECT_PRONOUNS)
    return state, [*before, *["the"] * is_noun, *subject, *after]


def take_states(words: list[str]) -> tuple[list[State], list[str]]:
    """Return the states that a prompt gives, and its other words. Raises HandfulError for a mood outside the six."""
    _refuse_other_moods(words)
    states: list[State] = []
    for pattern in (_AFTER_SUBJECT, _BEFORE_SUBJECT) if any(map(is_direction, words)) else ():
        while taken := next(filter(None, map(_taken, TokenString(words).cut(pattern))), None):
            states.append(taken[0])
            words = taken[1]
    return sorted(states, key=lambda state: len(state.since)), words


def _performers(state: State, actors: Sequence[str], roster: Roster) -> list[str]:
    """Return those of the performers who act that a state is said of."""
    word = state.subject[0] if state.subject else ""
    if word in PEOPLE:
        named = [roster.performer(each) or "" for each in state.subject]
        if idle := [name for name in named if name not in actors]:
            raise HandfulError(
                f'{idle[0] or "The performer"} has no step, so "{state.directions[0].text}" cannot be shown.'
            )
        return named
    pronoun = word if word in SUBJECT_PRONOUNS else usual_pronoun(word)
    if word in _GROUPS or len(roster.nearest) == 1:
        return list(actors)
    certain = [name for name in actors if pronoun and roster.pronouns[name] == pronoun]
    options = certain or [name for name in actors if not (pronoun and roster.pronouns[name])]
    if not state.subject:
        return list(actors[:1])
    if len(options) != 1:
        choices = listed([name or "the performer" for name in options or roster.nearest])
        raise HandfulError(f'Handful cannot tell whether {choices} is "{state.directions[0].text}"; use a name.')
    return options


def _in_state(step: Step, state: State) -> Step:
    """Return the step in a state. A manner that is said of the step itself keeps its own amount."""
    own = [Direction("manner", pair) for pair in step.manners]
    return directed(step, [*state.directions, *own])


def with_states(
    plan: Plan, states: Sequence[State], roster: Roster, first_step: Callable[[State], int], end: int | None = None
) -> Plan:
    """Return the plan with each state on its performer's steps, from `first_step` of it up to `end`."""
    steps = list(plan.steps)
    for state in reversed(states):  # so that a later amount wins
        places = range(len(steps))[first_step(state) : end]
        actors = [roster.own if steps[n].performer is None else steps[n].performer or "" for n in places]
        if not actors:
            raise HandfulError(f'No step comes after "{state.directions[0].text}", so say it sooner.')
        meant = _performers(state, list(dict.fromkeys(actors)), roster)
        for place, actor in zip(places, actors):
            steps[place] = _in_state(steps[place], state) if actor in meant else steps[place]
    return replace(plan, steps=tuple(steps))
