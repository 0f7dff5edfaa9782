"""The labelled examples in assets/language/examples, and the words that they teach."""

from __future__ import annotations

from functools import cache
from itertools import pairwise

from .encoder import ASSETS
from .words import DETERMINERS, FUNCTION_WORDS, noun_forms, verb_forms

TOPICS = ("actions", "nouns", "parts", "manners")


@cache
def examples(topic: str) -> dict[str, str]:
    """The label of each phrase. Where a phrase has two, the first counts."""
    labels: dict[str, str] = {}
    label = ""
    for line in (ASSETS / "examples" / f"{topic}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            label = line.strip("[]")
        elif line and not line.startswith("#"):
            for phrase in line.split("; "):
                labels.setdefault(phrase, label)
    return labels


@cache
def _verbs() -> frozenset[str]:
    return frozenset(phrase.partition(" ")[0] for phrase in examples("actions")) - FUNCTION_WORDS | {"open", "clean"}


def known_verb(word: str) -> str | None:
    """The bare form of a word with which some example opens."""
    return next((form for form in verb_forms(word) if form in _verbs()), None)


def known_noun(phrase: str) -> str | None:
    """The sort of a noun that is among the examples."""
    nouns = examples("nouns")
    return next((nouns[form] for form in noun_forms(phrase) if form in nouns), None)


@cache
def word_pairs() -> frozenset[tuple[str, str]]:
    """The words that stand side by side in an example of an action."""
    clauses = [phrase.split() for phrase in examples("actions")]
    return frozenset(pair for words in clauses for pair in pairwise(words))


@cache
def _set_phrases() -> dict[tuple[str, str], set[str]]:
    found: dict[tuple[str, str], set[str]] = {}
    for verb, *rest in map(str.split, examples("actions")):
        for before, word in zip([verb, *rest], rest):
            if word not in FUNCTION_WORDS:
                for form in noun_forms(word):
                    found.setdefault((verb, form), set()).add(before if before in DETERMINERS else "")
    return found


def set_phrase(verb: str, noun: str) -> set[str]:
    """The determiners with which the examples join a verb to a noun: {"a"} for "take" and "sip"."""
    return next((_set_phrases()[verb, form] for form in noun_forms(noun) if (verb, form) in _set_phrases()), set())
