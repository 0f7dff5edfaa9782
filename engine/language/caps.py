"""Caps and lids, which a prompt can speak of as a part of a prop or as objects of their own."""

from __future__ import annotations

from dataclasses import replace

from .names import Names
from .nouns import CAPS, telling_words
from .phrases import Parse, Phrase, category_of
from .plan import KINDS


def names_a_cap(name: str) -> bool:
    """Return whether an object's name ends in a word such as "lid", as `SM_Jar_Lid_01` does."""
    return not CAPS.isdisjoint(telling_words(name)[-1:])


def cap_in(parse: Parse, names: Names) -> Phrase | None:
    """Return a clause's direct object if that is a cap."""
    return next((phrase for phrase in parse.governed_by("") if names.spelled(phrase.words)[-1] in CAPS), None)


def with_owner_apart(parse: Parse, names: Names) -> Parse:
    """Return a clause with "the lid of the jar" in place of "the jar's lid", if the scene has such a jar."""
    if (cap := cap_in(parse, names)) is None or parse.governed_by("of", "off", "from"):
        return parse
    *owner, noun = cap.words if cap.words[-1] in CAPS else names.spelled(cap.words)
    if not owner or not (names.marked(owner[-1]) or names.fits(owner)):
        return parse
    whole = Phrase("of", "the", tuple(owner))
    whole = replace(whole, category=category_of(whole, names))
    if whole.category not in KINDS | {"thing"}:
        return parse
    index = parse.phrases.index(cap)
    parted = Phrase("", "the", (noun,), "detail"), whole
    return replace(parse, phrases=(*parse.phrases[:index], *parted, *parse.phrases[index + 1 :]))
