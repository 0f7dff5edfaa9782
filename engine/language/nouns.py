"""What category of thing a noun, or an object's name, stands for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import takewhile

from .classifier import classify
from .examples import examples, groups, known_noun
from .lexicon import is_a, noun_class, rarity
from .plan import KINDS
from .words import FUNCTION_WORDS, name_words, noun_forms, word_set

# Beside the kinds, a noun may be a thing, an instrument, a liquid, a person, a table, or one of these, which are
# part of how an action is worded and no prop: the ear, the lid, a sip, the distance.
NON_OBJECTS = frozenset({"body", "detail", "gesture", "idea"})
LEAST_SCORE = 0.45  # a wrong kind gives a wrong grip, while no kind leaves the choice to the geometry
MATERIALS = word_set("wood glass stone iron paper tin crystal marble cloth brick")  # as in "Spoon_Wood"
CAPS = word_set("cap lid cork stopper")
MOST_NAME_WORDS = 3  # a longer name, such as a shop's, trails off in words that do not say what the object is
# What modellers add to a name, which says nothing about the object.
NAME_NOISE = frozenset(
    {"sm", "sk", "geo", "mesh", "obj", "object", "prop", "lod", "low", "high", "poly", "lowpoly", "lp", "hp", "copy"}
    | {"final", "new", "old", "model", "grp", "small", "medium", "large", "big"}
)


def noun_category(words: Sequence[str]) -> str | None:
    """Return the category of the noun that ends a phrase."""
    if not words:
        return None
    if category := known_noun(" ".join(words[-2:])) or known_noun("".join(words[-2:])) or known_noun(words[-1]):
        return category
    category = noun_class(words[-1])
    guess = classify("nouns", words[-1], LEAST_SCORE) if category in ("thing", None) else None
    return guess if guess in KINDS | {"table", "instrument"} else category or ("thing" if trait_of(words) else None)


def trait_of(words: Sequence[str]) -> str | None:
    """Return the heading in examples/traits.txt of the noun that ends a phrase."""
    traits = examples("traits")
    forms = (form for text in (" ".join(words[-2:]), *words[-1:]) for form in noun_forms(text))
    return next((traits[form] for form in forms if form in traits), None)


def is_furniture(noun: str) -> bool:
    return known_noun(noun) == "table" or noun in ("shelf", "bed", "sofa") or is_a(noun, "furniture")


@cache
def _run_together() -> re.Pattern[str]:
    nouns = {*groups("pieces"), *groups("pieces")["door"], *groups("pieces")["lid"]}
    nouns = {noun for noun in nouns if len(noun) > 3} | {"left", "right"}
    return re.compile(f"({'|'.join(sorted(nouns, key=lambda noun: (-len(noun), noun)))})")


def object_words(name: str) -> list[str]:
    """Return the words of an object's name, with a jointed thing's parted where they run together: "hingeleftdoor"."""
    words: list[str] = []
    for word in name_words(name):
        parts = [part for part in _run_together().split(word) if part]
        is_run = len(parts) > 1 and min(map(len, parts)) > 2 and not known_noun(word) and rarity(word) is None
        words += parts if is_run else [word]
    return words


def telling_words(name: str) -> list[str]:
    """Return the words of an object's name without its numbers and tags."""
    return [word for word in object_words(name) if word.isalpha() and len(word) > 1 and word not in NAME_NOISE]


def _naming_words(name: str) -> list[str]:
    words = telling_words(name)
    words = words[:1] + list(takewhile(lambda word: word not in ("of", "with", "for"), words[1:]))
    words = [word for word in words if word not in FUNCTION_WORDS][-8:]
    return (
        words[:-1]
        if words[1:] and words[-1] in MATERIALS - {"glass", "tin"} and known_noun(words[-2]) in KINDS - {"food"}
        else words
    )


@lru_cache(maxsize=16)
def noun_of_name(name: str) -> tuple[str, str | None]:
    """Return the word of an object's name that says what it is, and its category. Empty for a name such as "Cube"."""
    words, kind = _naming_words(name), kind_of_name(name)
    if kind:
        return next((word for word in reversed(words) if noun_category([word]) == kind), kind), kind
    if len(words) > MOST_NAME_WORDS:
        return "", None
    for end in _ends(words):
        word, trait = words[end - 1], trait_of(words[:end])
        category = known_noun(word) or noun_class(word)
        if trait != "shape" and (trait or category in ("thing", "food", "liquid", "detail", "instrument", "table")):
            return (" ".join(words[end - 2 : end]) if trait != trait_of([word]) else word), category or "thing"
    return "", None


def _categories(words: list[str]) -> list[str | None]:
    """Return the category of each word of a name, from the last to the first."""
    return [known_noun(" ".join(words[max(end - 2, 0) : end])) or known_noun(words[end - 1]) for end in _ends(words)]


def _ends_in_thing(categories: list[str | None]) -> bool:
    """Return whether a name's last word is a thing of no kind: a mug rack, a coffee table."""
    return 0 < len(categories) <= MOST_NAME_WORDS and categories[0] in ("thing", "table", "instrument")


@lru_cache(maxsize=4096)
def stated_kind(name: str) -> str | None:
    """Return the kind that a known noun gives a name, wherever it stands: "CoffeeMug", "bottle_ketchup"."""
    categories = _categories(_naming_words(name))
    whole = [word for word in _naming_words(name) if word not in ("body", "base")]
    is_thing = _ends_in_thing(categories) or trait_of(whole) == "fixture"  # "Console_Button", "Basin_Tap_Body"
    kinds = [] if is_thing else [category for category in categories if category in KINDS]
    return next((kind for kind in kinds if kind != "food"), "food" if kinds else None)


def kind_of_name(name: str) -> str | None:
    """Return the stated kind of an object, or else a guess from the words of its name that no example has."""
    words = _naming_words(name)
    categories = _categories(words)
    if stated_kind(name) or _ends_in_thing(categories) or any(trait_of([word]) == "fixture" for word in words):
        return stated_kind(name)
    guesses = (_guess(words[end - 1]) for end, category in zip(_ends(words), categories) if category is None)
    return next((guess for guess in guesses if guess in KINDS), None)


def _ends(words: list[str]) -> range:
    return range(len(words), 0, -1)


def _guess(word: str) -> str | None:
    """Return the category of an unknown word, which may be two run together: "coffeemug"."""
    halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 2))
    pair = next((pair for pair in halves if all(map(known_noun, pair))), None)
    return noun_category(pair) if pair else classify("nouns", word, LEAST_SCORE)
