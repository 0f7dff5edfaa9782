"""The wordings in which two performers touch their glasses together."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .clauses import Clause
from .examples import known_verb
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
    """What a clause says about clinking, given how many subjects it has. None if it is about something else."""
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
