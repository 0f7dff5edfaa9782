"""Whether the words before a noun only describe it.

The parser gathers every word up to the next preposition into one phrase, so an instruction could hide in it: "the mug
overhand", "a nervous sip".
"""

from __future__ import annotations

from .amounts import is_number
from .examples import examples, known_noun, known_verb
from .lexicon import is_adjective, noun_class, rarity
from .names import Names
from .nouns import MATERIALS
from .phrases import Phrase
from .plan import KINDS
from .verbs import Words
from .words import FUNCTION_WORDS, noun_forms, word_set

# What may be said of a sip, a look or a shake, which are all of one size.
_OF_A_MOVEMENT = word_set(
    "good nice little small tiny big large huge long short close closer better proper thorough deep hearty last final "
    "single brief decent real group light thin fine second practice"
)
_OF_THE_BODY = word_set("own other front back two bare")
_RESULTS = word_set("hole photo picture photograph call")  # counted as gestures are, but described as things are
_ACTED = word_set("heavy hefty weighty slippery scalding")  # which an animator expects to see in the motion
_HARMLESS = word_set("few couple several single non tv usb vr ok")  # though they are numbers or no words


def _describes_thing(word: str) -> bool:
    if word in _HARMLESS or word in _ACTED or is_number(word):
        return word in _HARMLESS
    is_participle = word.endswith(("ed", "ing")) and rarity(word) is not None
    is_brand = word.isalpha() and len(word) > 3 and not word.endswith("ly") and not known_verb(word)  # "the Ikea mug"
    return is_participle or is_brand or is_adjective(word) or bool(known_noun(word) or noun_class(word))


def _describes(word: str, phrase: Phrase) -> bool:
    """Return whether a word before a phrase's noun asks nothing of the motion."""
    noun = phrase.words[-1]
    if phrase.article == "the" and not phrase.is_idiom:
        return _describes_thing(word)
    if phrase.category == "body":
        return word in _OF_THE_BODY
    is_movement = phrase.category == "gesture" and _RESULTS.isdisjoint(noun_forms(noun))
    if is_movement or (phrase.is_idiom and (phrase.article, noun) == ("a", "drink")):
        return word in _OF_A_MOVEMENT
    return _describes_thing(word) and not (noun.endswith("ing") and word in examples("manners"))  # "some fast peeling"


def _has_noun(phrase: Phrase, names: Names) -> bool:
    """Return whether a phrase's last word can be its noun.

    An unknown one can if it is a name: "the Zorblax", "Mario Kart".
    """
    *before, noun = phrase.words
    if noun.isdecimal():  # "call 911"
        return names.prop_kind == "phone" and phrase.all_words == (noun,) and len(noun) > 2
    if any(known_noun(word) in KINDS - {"food"} and word not in MATERIALS for word in before[:-1]):
        return False  # a "mug rack" is a thing, but more words after "mug" are something else
    if phrase.is_idiom:
        return noun.isalpha()
    if phrase.category in ("idea", "gesture", "body") and any(names.is_prop([word]) for word in before):
        return False  # "the mug cartoon style"
    if phrase.category is not None:
        return phrase.category == "person" or not is_number(noun)
    if not phrase.determiner and len(phrase.words) > 1 and all(rarity(word) is None for word in phrase.words):
        return False  # words of another language
    is_short = len(phrase.words) <= (1 if phrase.determiner else 2)
    return is_short and noun.isalpha() and noun not in FUNCTION_WORDS and not is_adjective(noun)


def _counts_objects(phrase: Phrase) -> bool:
    """Return whether a phrase asks for several objects. "Three onions" and "two cups" of tea are only mimed."""
    is_mimed = phrase.category in ("food", "idea") or (phrase.is_idiom and phrase.category in KINDS)
    return is_number(phrase.determiner) and phrase.determiner not in ("one", "1") and not is_mimed


def stray_words(phrase: Phrase, names: Names) -> Words:
    """Return the words of a phrase that are neither its noun, nor part of an object's name, nor a mere description."""
    if not phrase.words:
        return ()
    own = names.words_of_named(phrase.words)
    *before, noun = phrase.words
    if noun not in own and not _has_noun(phrase, names):
        return (noun,)
    if _counts_objects(phrase):
        return (phrase.determiner, *phrase.words)
    others = [word for word in before if word not in own]
    return tuple(word for word in others if not (_describes_thing(word) if noun in own else _describes(word, phrase)))
