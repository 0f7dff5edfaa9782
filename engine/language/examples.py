"""The labelled examples in assets/language/examples, and the words that they teach."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from .encoder import ASSETS
from .words import DETERMINERS, FUNCTION_WORDS, MARK, PEOPLE, STATES, noun_forms, same_noun, verb_forms

TOPICS = ("actions", "nouns", "parts", "manners", "traits")
ADDITION = "..."  # opens a phrase that can be added to any wording under its heading


@cache
def _labelled(topic: str) -> list[tuple[str, str]]:
    """Return each phrase with its heading."""
    phrases = []
    label = ""
    for line in (ASSETS / "examples" / f"{topic}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            label = line.strip("[]")
        elif line and not line.startswith("#"):
            phrases += [(phrase, label) for phrase in line.split("; ")]
    return phrases


@cache
def examples(topic: str) -> dict[str, str]:
    """Return the label of each phrase. Where a phrase has two, the first counts."""
    labels: dict[str, str] = {}
    for phrase, label in _labelled(topic):
        if not phrase.startswith(ADDITION):
            labels.setdefault(phrase, label)
    return labels


@cache
def additions(label: str) -> tuple[str, ...]:
    """Return the phrases that can be added to any wording of an action."""
    phrases = (phrase for phrase, heading in _labelled("actions") if heading == label)
    return tuple(phrase.removeprefix(ADDITION).strip() for phrase in phrases if phrase.startswith(ADDITION))


def are_synonyms(first: str, second: str) -> bool:
    """Return whether two nouns can take each other's place in an example."""
    return same_noun(first, second) or any(
        not words.isdisjoint(noun_forms(first)) and not words.isdisjoint(noun_forms(second))
        for heading, words in groups("synonyms").items()
        if not heading.startswith("verb ")
    )


@cache
def groups(topic: str) -> dict[str, set[str]]:
    """Return the phrases under each heading, for a topic in which a phrase can have several."""
    found: dict[str, set[str]] = {}
    for word, heading in _labelled(topic):
        found.setdefault(heading, set()).add(word)
    return found


@cache
def verb_examples(verb: str) -> tuple[str, ...]:
    """Return the examples of actions that open with a verb, and then the longer ones of its synonyms."""
    synonyms = groups("synonyms").items()
    kin = next((words for heading, words in synonyms if heading.startswith("verb ") and verb in words), ())
    openers = {phrase: phrase.partition(" ")[0] for phrase in examples("actions")}
    own = [phrase for phrase, opener in openers.items() if opener == verb]
    borrowed = [phrase for phrase, opener in openers.items() if opener != verb and opener in kin]
    return (*own, *(phrase for phrase in borrowed if not FUNCTION_WORDS.issuperset(phrase.split()[1:])))


@cache
def verb_senses() -> dict[str, set[str]]:
    """Return the labels of the examples that each verb opens."""
    senses: dict[str, set[str]] = {}
    for phrase, label in examples("actions").items():
        verb = phrase.partition(" ")[0]
        if label != "chatter" and (verb not in FUNCTION_WORDS or verb in STATES):
            senses.setdefault(verb, set()).add(label)
    return senses


def known_verb(word: str) -> str | None:
    """Return the bare form of a word with which some example opens."""
    return next((form for form in verb_forms(word) if form in verb_senses()), None)


def is_third_person(words: Sequence[str]) -> bool:
    """Return whether words begin with a verb such as "picks", perhaps after an adverb."""
    verb = next((word for word in words[:2] if word not in examples("manners") and word[0] != MARK), "")
    return verb in ("is", "should") or (verb.endswith("s") and known_verb(verb) not in (None, verb))


def known_noun(phrase: str) -> str | None:
    """Return the category of a noun that is among the examples."""
    if phrase in PEOPLE:
        return "person"
    nouns = examples("nouns")
    return next((nouns[form] for form in noun_forms(phrase) if form in nouns), None)


def is_gesture(noun: str, before: Sequence[str]) -> bool:
    """Return whether a noun names a movement, as "sip" does, and as any verb does in "give it a good brush"."""
    gives = "give" in map(known_verb, before) and before[-1] not in ("give", "me", "him", "her", "us")
    return known_noun(noun) == "gesture" or (gives and known_verb(noun) is not None)


@cache
def openings() -> frozenset[tuple[str, ...]]:
    """Return the first two words, and the first three, of each example of an action."""
    return frozenset(tuple(words[:end]) for words in map(str.split, examples("actions")) for end in (2, 3))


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
    """Return the determiners with which the examples join a verb to a noun: {"a"} for "take" and "sip"."""
    return next((_set_phrases()[verb, form] for form in noun_forms(noun) if (verb, form) in _set_phrases()), set())
