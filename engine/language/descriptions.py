"""Whether the words before a noun only describe it.

The parser gathers every word up to the next preposition into one phrase, so an instruction could hide in it: "the mug
overhand", "a nervous sip".
"""

from __future__ import annotations

from .amounts import is_number
from .examples import known_noun, known_verb
from .lexicon import is_adjective, noun_class, rarity
from .names import Names
from .nouns import MATERIALS
from .phrases import Phrase
from .plan import KINDS
from .verbs import Words
from .words import FUNCTION_WORDS, noun_forms, word_set

# What may be said of a sip, a look or a shake, which are all of one size.
_OF_A_GESTURE = word_set(
    "good nice little small tiny big large huge long short close closer better proper thorough deep hearty last final "
    "single brief decent real group light thin fine second"
)
_RESULTS = word_set("hole photo picture photograph call")  # counted as gestures are, but described as things are
_OF_THE_BODY = word_set("own other front back two open bare")
_ACTED = word_set("heavy hefty weighty slippery scalding")  # which an animator expects to see in the motion
_VAGUE = word_set("few couple several single")
_ABSTRACT = ("idea", "gesture")


def _describes_thing(word: str) -> bool:
    if word in _ACTED or (is_number(word) and word not in _VAGUE):
        return False
    is_participle = word.endswith(("ed", "ing")) and rarity(word) is not None
    return is_participle or is_adjective(word) or bool(known_noun(word) or noun_class(word)) or _is_brand(word)


def _has_noun(phrase: Phrase) -> bool:
    """Whether a phrase's last word can be its noun. An unknown one can if it is a name: "the Zorblax", "Mario Kart"."""
    noun = phrase.words[-1]
    is_name = len(phrase.words) <= (1 if phrase.determiner else 2)
    return (phrase.sort is not None and not is_number(noun)) or (
        is_name and noun.isalpha() and noun not in FUNCTION_WORDS and not is_adjective(noun)
    )


def _is_counted(phrase: Phrase) -> bool:
    """Whether a number only says how much there is of what is mimed: "three onions", "two cups" of tea."""
    return phrase.sort in ("food", "idea") or (phrase.idiom and phrase.sort in KINDS)


def stray_words(phrase: Phrase, names: Names) -> Words:
    """The words of a phrase that are neither its noun, nor part of an object's name, nor a mere description."""
    if not phrase.words:
        return ()
    own = names.words_of_named(phrase.words)
    *before, noun = phrase.words
    is_phone_number = names.prop_kind == "phone" and phrase.all_words == (noun,) and noun.isdecimal() and len(noun) > 2
    if noun not in own and not _has_noun(phrase) and not (phrase.idiom and noun.isalpha()) and not is_phone_number:
        return (noun,)
    if any(known_noun(word) in KINDS - {"food"} and word not in MATERIALS for word in before[:-1]) and noun not in own:
        return (*before[-1:], noun)  # a "mug rack" is a thing, but more words after "mug" are something else
    if any(names.is_prop([word]) for word in before) and noun not in own and phrase.sort in (*_ABSTRACT, "body"):
        return () if phrase.idiom else (noun,)  # "the mug cartoon style"
    if is_number(phrase.determiner) and phrase.determiner not in ("one", "1") and not _is_counted(phrase):
        return (phrase.determiner, *phrase.words)
    if noun in own or not (phrase.idiom or phrase.article != "the"):
        allowed = None
    elif phrase.sort == "body":
        allowed = _OF_THE_BODY
    else:
        is_movement = phrase.sort == "gesture" and _RESULTS.isdisjoint(noun_forms(noun))
        allowed = _OF_A_GESTURE if is_movement or (phrase.idiom and noun == "drink") else None
    return tuple(
        word
        for word in before
        if word not in own and not (_describes_thing(word) if allowed is None else word in allowed)
    )


def _is_brand(word: str) -> bool:
    """Whether a word that is no noun or adjective could be a name: "the Ikea mug"."""
    return word.isalpha() and len(word) > 3 and not word.endswith("ly") and not known_verb(word)
