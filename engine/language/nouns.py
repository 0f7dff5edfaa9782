"""What sort of thing a noun, or an object's name, stands for."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from .classifier import classify
from .examples import known_noun
from .plan import KINDS
from .words import FUNCTION_WORDS, name_words

# Beside the kinds, a noun may be a thing, an instrument, a liquid, a person, a table, or one of these, which are
# part of how an action is worded and no prop: the ear, the lid, a sip, the distance.
WORDING = frozenset({"body", "detail", "gesture", "idea"})
LEAST_SCORE = 0.45  # a wrong kind gives a wrong grip, while no kind leaves the choice to the geometry
# What modellers add to a name, which says nothing about the object.
NAME_NOISE = frozenset(
    {"sm", "sk", "geo", "mesh", "obj", "object", "prop", "lod", "low", "high", "poly", "lowpoly", "lp", "hp", "copy"}
    | {"final", "new", "old", "model", "grp", "small", "medium", "large", "big"}
)


def noun_sort(words: Sequence[str]) -> str | None:
    """The sort of the noun that ends a phrase."""
    if not words:
        return None
    if sort := known_noun(" ".join(words[-2:])) or known_noun("".join(words[-2:])) or known_noun(words[-1]):
        return sort
    return classify("nouns", words[-1], LEAST_SCORE)


def telling_words(name: str) -> list[str]:
    """The words of an object's name without its numbers and tags."""
    return [word for word in name_words(name) if word.isalpha() and len(word) > 1 and word not in NAME_NOISE]


def kind_of_name(name: str) -> str | None:
    """The kind of an object, whose name may put its noun anywhere: "CoffeeMug", "bottle_ketchup", "glass_wine"."""
    words = telling_words(name)
    words = words[:1] + list(takewhile(lambda word: word not in ("of", "with", "for"), words[1:]))
    words = [word for word in words if word not in FUNCTION_WORDS][-8:]
    sorts = [known_noun(" ".join(words[max(end - 2, 0) : end])) or known_noun(words[end - 1]) for end in _ends(words)]
    if 0 < len(sorts) <= 3 and sorts[0] in (
        "thing",
        "table",
        "instrument",
    ):  # a mug rack, a coffee table; longer names only trail off
        return None
    kinds = [sort for sort in sorts if sort in KINDS]
    if kinds:
        return next((kind for kind in kinds if kind != "food"), "food")
    guesses = (_guess(words[end - 1]) for end, sort in zip(_ends(words), sorts) if sort is None)
    return next((guess for guess in guesses if guess in KINDS), None)


def _ends(words: list[str]) -> range:
    return range(len(words), 0, -1)


def _guess(word: str) -> str | None:
    """The sort of an unknown word, which may be two run together: "coffeemug"."""
    halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 2))
    return noun_sort(next((pair for pair in halves if all(map(known_noun, pair))), (word,)))
