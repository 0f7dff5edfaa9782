"""Two performers who touch their glasses together: the wordings, and their two steps."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..errors import HandfulError
from .clauses import Clause
from .concurrency import overlaps_last
from .directions import directed, repeated
from .examples import known_verb
from .history import StepEntry
from .manners import is_true_of
from .phrases import Parse
from .plan import Step
from .referents import Referents
from .semantics import Meaning, unused
from .steps import STATED_HANDS
from .words import APOSTROPHE_S, PEOPLE

_PERSON = f"(?:{'|'.join(PEOPLE)})"
_NOUN = r"(?!(?:with|against|to|together|each|one|them|him|her)\b)[a-z@][a-z0-9]*"
_VESSEL = rf"(?: (?:them|it)| (?:(?:the|their|his|her|your|a) )?(?P<noun>(?:{_NOUN} )?{_NOUN}))?"
_MUTUAL = r" (?:together|(?:(?:with|to) )?(?:each other|one another))"
_PARTNER = rf" (?:with|against) (?P<partner>{_PERSON}|him|her)"
_THEIRS = rf" (?:(?:with|against|to|on) )?(?P<owner>{_PERSON}{APOSTROPHE_S})(?: (?P<other>(?:{_NOUN} )?{_NOUN}))?"
_TOUCHING = ("clink", "chink", "touch", "tap", "knock", "bump")
_TOASTING = ("toast", "cheers", "cheer")


@dataclass(frozen=True)
class Clink:
    noun: tuple[str, ...] = ()  # what the subject holds, where the clause says
    partner: str | None = None  # the word for the other performer, where the subject is one person
    partner_noun: tuple[str, ...] = ()


def read_clink(clause: Clause, subjects: int) -> Clink | None:
    """Return what a clause says about clinking, given how many subjects it has. None if it is about something else."""
    first, *rest = clause.words or ("",)
    verb = next((verb for verb in (*_TOUCHING, *_TOASTING) if re.fullmatch(f"{verb}(?:s|es|p?ing|p?ed)?", first)), None)
    if verb is None and rest[:1] == ["cheers"] and known_verb(first) == "say":
        verb, rest = "cheers", rest[1:]
    ending = f"(?P<mutual>{_MUTUAL})?" if subjects > 1 else f"(?:{_PARTNER}|{_THEIRS})"
    match = re.fullmatch(_VESSEL + ending, "".join(f" {word}" for word in rest))
    if verb is None or match is None:
        return None
    said = match.groupdict()
    noun = tuple((said["noun"] or "").split())
    if subjects > 1:
        is_several = "them" in rest or "".join(noun).endswith("s") or rest[:1] == ["their"]
        if verb == "toast":
            is_clink = bool(said["mutual"]) and rest != ["together"] and not noun
        else:
            is_clink = is_several or (verb in ("clink", "chink", "cheers") and not noun and "it" not in rest)
        return Clink(noun, None, noun) if is_clink else None
    if verb not in ("clink", "chink", *_TOASTING) and not (noun or rest[0] == "it"):
        return None  # "touch Ben's glass"
    return Clink(noun, said["partner"] or said["owner"], tuple((said["other"] or "").split()) or noun)


def clink_entries(clink: Clink, clause: Clause, performers: Sequence[str], referents: Referents) -> list[StepEntry]:
    """Return the two steps of a clink. None at all if the partner is not on the stage, which leaves a toast."""
    names, speakers, modifiers = referents.names, referents.speakers, clause.modifiers
    text = names.spoken(clause.words)
    if clink.partner is not None:
        partner = names.roster.performer(clink.partner)
        partner = speakers.other_than(clink.partner, performers[0]) if partner is None else partner
        if partner is None:
            return []
        performers = (performers[0], partner)
    if len(set(performers)) != 2:
        raise HandfulError(f'It takes two performers to "{text}".')
    for qualifier in modifiers.qualifiers:
        if not is_true_of(qualifier, "clink"):
            raise unused(qualifier, text)
    if modifiers.hand in ("other", "same") or modifiers.receiver or modifiers.seconds:
        raise HandfulError(f'"{text}" can have a pace, a count, and the left or the right hand, but no more.')
    speakers.note(performers)
    props = [referents.vessel(who, noun) for who, noun in zip(performers, (clink.noun, clink.partner_noun))]
    meaning = Meaning(clause, text, "clink", Parse("clink", ()))
    follows = modifiers.overlap != "simultaneously" and overlaps_last(clause, referents.history)
    first = Step("clink", STATED_HANDS.get(modifiers.hand), None, modifiers.pace or 1, modifiers.count)
    own = directed(first, modifiers.directions)
    second = replace(first, hand=None) if clink.partner else replace(repeated(own), hesitation=own.hesitation)
    steps = (
        replace(own, target=props[1], together=follows),
        replace(second, target=props[0], together=True, pace=own.pace),
    )
    return [StepEntry(step, prop, who, meaning, "noun") for step, prop, who in zip(steps, props, performers)]


def check_clinks(entries: Sequence[StepEntry]) -> None:
    """Refuse a clink without the one that meets it, as a list of steps may have."""
    index = 0
    while index < len(entries):
        first, *others = entries[index : index + 2]
        is_clink = first.step.action == "clink"
        partners = [
            e for e in others if e.step.action == "clink" and e.step.together and e.performer != first.performer
        ]
        if is_clink and not any((e.prop, e.step.target) == (first.step.target, first.prop) for e in partners):
            raise HandfulError(f'It takes two performers at once to "{first.meaning.text}".')
        index += 1 + is_clink
