"""A clause as a verb and its phrases, each with the category of thing that it names."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .amounts import NUMBERS
from .examples import examples, known_noun, known_verb, set_phrase
from .lexicon import is_adjective
from .names import Names
from .nouns import NON_OBJECTS, noun_category, telling_words
from .plan import KINDS
from .sorts import FURNITURE
from .verbs import Words
from .words import (
    CONNECTIVES,
    DEFINITE,
    DETERMINERS,
    FUNCTION_WORDS,
    PARTICLES,
    PEOPLE,
    POSSESSIVES,
    PREPOSITIONS,
    STATES,
    word_set,
)

# Whatever these verbs take is the prop, even if its noun has other uses: "pick up the light", "hold the cap".
HANDLING = word_set("pick lift grab hold raise grasp grip carry inspect examine pass offhand shake put place set")
PLACES = word_set("on onto in into inside over above at to towards under below beneath underneath behind beside near")
_GENERIC = word_set("object thing prop item model mesh selection one")
_AMOUNTS = word_set("pair piece slice bit set bunch lot stick chunk couple kind sort")
_MEALS = word_set("breakfast brunch lunch dinner supper dessert")
_PERSON_PRONOUNS = word_set("me him us you someone somebody everyone")


@dataclass(frozen=True)
class Phrase:
    preposition: str  # empty for a direct object. A particle is a preposition without words.
    determiner: str = ""
    words: Words = ()
    category: str | None = None  # "it", or a category of noun
    is_idiom: bool = False  # its noun belongs to a set phrase, such as "hit the nail", and is no prop

    @property
    def is_object(self) -> bool:
        """Whether it names something that could be in the scene."""
        return bool(self.words) and not self.is_idiom and self.category not in NON_OBJECTS | {"it", "person", "liquid"}

    @property
    def is_purpose(self) -> bool:
        """Whether it says who or what the action is for: "for the guests", "for the pie", "for lunch"."""
        is_meal = bool(self.words) and self.words[-1] in _MEALS
        return self.preposition == "for" and (is_meal or self.category in ("person", "food", "liquid"))

    @property
    def all_words(self) -> Words:
        return tuple(filter(None, (self.preposition, self.determiner, *self.words)))

    @property
    def article(self) -> str:
        """The determiner as the examples would have it."""
        if self.determiner in POSSESSIVES - {"its"}:
            return "your"
        if self.determiner in DEFINITE:
            return "the"
        return self.determiner if self.determiner in ("", "some", "all", "every") else "a"


@dataclass(frozen=True)
class Parse:
    verb: str
    phrases: tuple[Phrase, ...]

    def governed_by(self, *prepositions: str) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase.words and phrase.preposition in prepositions]

    def has(self, *prepositions: str) -> bool:
        return any(phrase.preposition in prepositions for phrase in self.phrases)


def _is_figure(word: str) -> bool:
    return word.lstrip("-").replace(".", "").isdecimal()


def _noun_end(verb: str, words: Words, start: int, determined: bool) -> int:
    """Return where the noun that begins at `start` ends, with the words that describe it."""
    for index in range(start, len(words)):
        word, following = words[index], words[index + 1] if index + 1 < len(words) else ","
        if index > start and (word in FUNCTION_WORDS or word == "unmoved" or word in PEOPLE):
            describes = word in STATES and following not in FUNCTION_WORDS and not known_noun(words[index - 1])
            if not (determined and describes):  # "the big open book"
                return index
        if not determined and (word in _PERSON_PRONOUNS or word in PEOPLE):
            return index + 1
        names_prop = known_noun(following) in KINDS or following[0] == "@"
        if (
            names_prop
            and known_noun(word) in NON_OBJECTS
            and set_phrase(verb, word)
            and not known_noun(f"{word} {following}")
        ):
            return index + 1  # "take a picture camera"
    return len(words)


def _pronoun(verb: str, preposition: str, word: str, following: str) -> str | None:
    """Return the category of a word that stands alone for a noun."""
    if word in ("it", "something"):
        return "it"
    if word == "them":
        return "person" if preposition in ("to", "for") or (following in DETERMINERS and following != "a") else "it"
    alone = not following or following in FUNCTION_WORDS - STATES or following in ("still", "steady", "open", "unmoved")
    if alone and word in ("this", "that", "these", "those", "her", "some", "both"):
        return {"her": "person", "some": None if following == "of" else "liquid"}.get(word, "it")
    return None


def _is_particle(verb: str, word: str) -> bool:
    """Return whether a preposition straight after the verb belongs to it: "put on the hat", but not "click on the
    icon".
    """
    actions = examples("actions")
    takes_object = f"{verb} {word} it" in actions or word not in ("off", "out", "over", "on", "in")
    return f"{verb} it {word}" in actions and not takes_object


def _chunks(verb: str, words: Words) -> list[Phrase]:
    phrases: list[Phrase] = []
    preposition, index = "", 0
    while index < len(words):
        word, following = words[index], words[index + 1] if index + 1 < len(words) else ""
        if word == ",":  # it only ends a noun: "the firewood, four blows"
            index += 1
        elif word == "out" and following == "of":
            phrases += [Phrase(preposition)] * bool(preposition)
            preposition, index = "from", index + 2
        elif word == "all" and (not following or following in PARTICLES | PREPOSITIONS - {"of"}):  # "drink it all"
            phrases.append(Phrase("all"))
            index += 1
        elif category := _pronoun(verb, preposition, word, following):
            phrases.append(Phrase(preposition, "", (word,), category))
            preposition, index = "", index + 1
        elif word in PREPOSITIONS | PARTICLES | STATES | CONNECTIVES | {"unmoved"}:
            phrases += [Phrase(preposition)] * bool(preposition)
            preposition = (
                word if word in PREPOSITIONS | CONNECTIVES and not (index == 0 and _is_particle(verb, word)) else ""
            )
            phrases += [Phrase(word)] * (not preposition)
            index += 1
        else:
            start, determiner = index, ""
            while start + 1 < len(words) and _determines(words, start, index):
                determiner, start = determiner if words[start] == "of" else words[start], start + 1
            end = _noun_end(verb, words, start, determined=start > index)
            if (
                words[end - 1] in _AMOUNTS
                and words[end : end + 1] == ("of",)
                and set(words[end + 1 : end + 2]) - DEFINITE - {"it"}
            ):
                words = (*words[: end - 1], *words[end + 1 :])  # "a pair of glasses" is "a glasses"
                continue
            phrases.append(Phrase(preposition, determiner, words[start:end]))
            preposition, index = "", end
    return phrases + [Phrase(preposition)] * bool(preposition)


def _determines(words: Words, index: int, first: int) -> bool:
    word = words[index]
    if index == first:
        return word in DETERMINERS or word in NUMBERS or _is_figure(word)
    return word in DETERMINERS or (word == "of" and words[index - 1] in ("all", "some", "both", "one"))


def is_named_piece(words: Words, names: Names) -> bool:
    """Return whether a noun such as "button" or "lid" is a moving piece that is an object of the scene."""
    objects = [*filter(None, map(names.marked, words))] or names.fits(words)
    return any(FURNITURE in names.sorts(name) for name in objects)


def category_of(phrase: Phrase, names: Names) -> str | None:
    words = tuple(word for word in phrase.words if not _is_figure(word)) or phrase.words
    if name := next(filter(None, map(names.marked, words)), None):
        category = names.prop_kind if name == names.prop else noun_category(telling_words(name))
        return category if category in KINDS | {"table", "person", "liquid"} and name not in names.pieces else "thing"
    if words[-1] in ("it", "them") or (words[-1] in _GENERIC and words[:-1] in ((), ("selected",), ("whole",))):
        return "it"
    category = noun_category(words)
    if category == "detail" and is_named_piece(words, names):
        return "thing"
    is_name = (
        not phrase.determiner and len(words) == 1 and phrase.preposition in ("to", "for") and not is_adjective(words[0])
    )
    return "person" if category is None and is_name and not names.names_other(words) else category  # "hand it to Priya"


def parse_clause(words: Words, names: Names) -> Parse:
    verb = known_verb(words[0]) or words[0]
    phrases = _chunks(verb, words[1:])
    return Parse(
        verb, tuple(replace(p, category=category_of(p, names)) if p.words and not p.category else p for p in phrases)
    )
