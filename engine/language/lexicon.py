"""English at large: which words exist, how common they are, and what class they belong to."""

from __future__ import annotations

from functools import cache, lru_cache

from .encoder import ASSETS
from .words import noun_forms


@cache
def _lines(name: str) -> str:
    """Return a word list as one string, since searching it is quicker than building a set of it."""
    return "\n" + (ASSETS / name).read_text(encoding="ascii")


@lru_cache(maxsize=512)
def rarity(word: str) -> float | None:
    """Return a share from 0 for the commonest word to 1 for the rarest. None if it is not a word."""
    place = _lines("dictionary.txt").find(f"\n{word}\n")
    return place / len(_lines("dictionary.txt")) if place >= 0 else None


@lru_cache(maxsize=512)
def _entry(word: str) -> tuple[list[str], list[str]]:
    """Return a word's classes, and its synonyms and broader words."""
    text = _lines("lexicon.txt")
    place = text.find(f"\n{word} ")
    classes, _, broader = (text[place : text.index("\n", place + 1)] if place >= 0 else "").partition(":")
    return classes.split()[1:], broader.split()


def noun_class(word: str) -> str | None:
    """WordNet's class for a noun or its plural: thing, food, liquid, person, body or idea. None for any other word."""
    forms = [*noun_forms(word)]
    return next((name for form in (*forms[1:], word) for name in _entry(form)[0] if name != "adjective"), None)


def is_adjective(word: str) -> bool:
    return "adjective" in _entry(word)[0]


def is_a(noun: str, other: str) -> bool:
    """Return whether `other` is a synonym or a broader word for a thing, as "flower" is for "daisy"."""
    return any(not set(noun_forms(other)).isdisjoint(_entry(form)[1]) for form in noun_forms(noun))
