"""How a thing is worked: whether it has a joint, is turned on as a tap is, or is touched where it stands."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache

from .examples import groups
from .nouns import CAPS, is_furniture, stated_kind, telling_words, trait_of
from .words import noun_forms

# What the nouns that stand for a sort in an example are called, beside the headings of examples/sorts.txt.
FIXTURE, FURNITURE = "fixture", "furniture"
PIECE_SORTS = frozenset({FIXTURE, FURNITURE})  # which every moving piece is of


@cache
def sort_names() -> frozenset[str]:
    return PIECE_SORTS | frozenset(groups("sorts"))


def listed_sorts(words: Sequence[str]) -> frozenset[str]:
    """Return the headings of examples/sorts.txt that have the noun which ends a phrase."""
    forms = {form for text in (" ".join(words[-2:]), *words[-1:]) for form in noun_forms(text)}
    return frozenset(sort for sort, nouns in groups("sorts").items() if not nouns.isdisjoint(forms))


def noun_sorts(words: Sequence[str]) -> frozenset[str]:
    """Return the sorts of the noun that ends a phrase."""
    sorts, trait = listed_sorts(words), trait_of(words)
    if not words or words[-1] in CAPS:  # a lid may as well come off
        return frozenset()
    if trait == "fixture":
        return sorts | PIECE_SORTS
    if trait == "out of the way" or "upright" in sorts or (is_furniture(words[-1]) and words[-1] != "lamp"):
        return sorts | {FURNITURE}
    return sorts - {"flap", "burning"} | ({FIXTURE} if "hinged" in sorts else set())


@lru_cache(maxsize=4096)
def name_sorts(name: str) -> frozenset[str]:
    """Return the sorts of an object, from the last word of its name that has any: "Door" of `Door_Front_01`."""
    words, kind = telling_words(name), stated_kind(name)
    if words[-1:] == ["lid"] and not groups("pieces")["lid"].isdisjoint(words):
        return PIECE_SORTS | {"flap"}
    if kind == "torch":
        return frozenset({"burning"} if groups("sorts")["burning"].intersection(words) else ())
    if kind == "box":
        return frozenset(() if trait_of(words) == "capped" else {"hinged", FIXTURE})
    if kind:
        return listed_sorts(words) & {"qwerty", "sprung", "hinged"}
    return next(filter(None, (noun_sorts(words[:end]) for end in range(len(words), 0, -1))), frozenset())
