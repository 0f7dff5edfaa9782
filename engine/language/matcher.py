"""Matching a clause to the example that has its verb and its phrases.

In an example, "it" and "something" stand for any object, "the tea" for any liquid, "some food" for any food, "someone"
for any person, a few everyday objects such as "the table" for any object but the prop, and "anything" for any topic.
A sort, such as "the fixture" or "the pushbutton", stands for any object of that sort.
Every other word stands for itself. No clause is read by likeness, so a verb that no example has is refused.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache

from .examples import ADDITION, additions, are_synonyms, examples, verb_examples, verb_senses
from .lexicon import noun_class
from .names import Names
from .nouns import CAPS, noun_category, noun_of_name
from .phrases import HANDLING, PLACES, Parse, Phrase, is_named_piece, parse_clause
from .plan import JOINTED, KINDS
from .senses import TOOLS
from .sorts import FURNITURE, noun_sorts, sort_names
from .words import DIRECTIONS, same_noun, word_set

_NO_NAMES = Names("", ())
_SAME_PREPOSITION = {
    "using": "with",
    "onto": "on",
    "into": "in",
    "inside": "in",
    "towards": "to",
    "above": "over",
    "off": "from",
}
_IN_PLACE = ("lift", "hold", "grab", "wait")
_CAPPED = word_set("bottle jar can box pen teapot")  # kinds of prop
_STRIKING = word_set("aim fire shoot swing stab strike")
_CATEGORIES = {"tea": "liquid", "food": "food", "someone": "person"}
_OTHER_OBJECTS = word_set("table box bowl shelf wall board")
# With no object, these are things that the body does: "look up" is not "look it up".
_INTRANSITIVE = word_set(
    "bear beat bob bounce carry check collect consider cup draw ease eye fit flip gather get go hang have head heave "
    "hike hover incline jerk jog jolt judder knock land lay leave let load look make move nestle park perch pop prop "
    "pull push quiver rattle rest return revolve rock roll rotate run search see settle shift shimmy shuffle sink sit "
    "slide slip snap spin stand start steady stick stretch surrender swing take thrust try turn twist vibrate wake "
    "watch wave wiggle wobble work feel lean point flick shove"
)
_BODILY = word_set("move get go run roll spin put set take give")  # which need an object even beside a door


class MatchLevel(IntEnum):
    """How closely a clause's phrase fits one of an example's."""

    NONE = 0
    LOOSE = 1  # any topic; a drink that stands for its vessel; or a set phrase's noun that names the prop
    OBJECT = 2
    CATEGORY = 3
    SORT = 4
    WORD = 5
    ARTICLE = 6  # the same word with the same article
    EXACT = 7  # and in the same number: "press the buttons" is to play, and "press the button" is not


@dataclass(frozen=True)
class ExampleMatch:
    sense: str  # the example's label
    parse: Parse  # the clause, with the nouns of set phrases marked as idioms
    extra: tuple[Phrase, ...]  # the clause's phrases that the example lacks


def _names_a_topic(phrase: Phrase) -> bool:
    return phrase.category != "body" and phrase.words[-1] not in DIRECTIONS


def _fit_as_object(phrase: Phrase, verb: str, names: Names) -> MatchLevel:
    if phrase.category == "it" or phrase.is_object or names.is_prop(phrase.words):
        return MatchLevel.OBJECT
    is_handled = verb == "pick" or (verb in HANDLING and phrase.article == "the")  # "pick up the light"
    is_handled = is_handled and not (phrase.category == "detail" and noun_of_name(names.prop)[0])  # "hold the trigger"
    stands_for_prop = phrase.category == "liquid" or (
        is_handled and phrase.article != "your" and not phrase.preposition
    )
    return MatchLevel.LOOSE if stands_for_prop and phrase.words[-1] not in DIRECTIONS else MatchLevel.NONE


def _fit_as_sort(sort: str, phrase: Phrase, names: Names) -> MatchLevel:
    if phrase.category == "it" or names.is_prop(phrase.words):
        sorts = names.sorts(names.prop)
    else:
        objects = [*filter(None, map(names.marked, phrase.words))] or names.fits(phrase.words)
        sorts = frozenset().union(*map(names.sorts, objects))
    if sort in sorts | noun_sorts(phrase.words):
        return MatchLevel.SORT
    could_be = phrase.category == "it" or names.is_prop(phrase.words)
    return MatchLevel.LOOSE if could_be and not noun_of_name(names.prop)[0] else MatchLevel.NONE


def _fit_as_word(slot: Phrase, phrase: Phrase, names: Names) -> MatchLevel:
    words = names.spelled(phrase.words)
    if not (are_synonyms(slot.words[-1], words[-1]) and set(slot.words[:-1]) <= set(words)):
        return MatchLevel.NONE
    if slot.category in KINDS - {"food"} | {"liquid"}:  # "raise a glass" is a toast, and "raise the glass" is not
        return MatchLevel.ARTICLE if slot.article == phrase.article else MatchLevel.NONE
    is_object = names.is_prop(phrase.words) or (slot.category == "detail" and is_named_piece(phrase.words, names))
    is_object = is_object or names.marked(phrase.words[-1]) in names.pieces
    if phrase.article != "a" and is_object:  # "lift the lid", with the lid selected
        return MatchLevel.LOOSE
    if slot.article != phrase.article or not same_noun(slot.words[-1], words[-1]):
        return MatchLevel.WORD
    return MatchLevel.EXACT if slot.words[-1] == words[-1] else MatchLevel.ARTICLE


def _fit(slot: Phrase, phrase: Phrase, label: str, verb: str, names: Names) -> MatchLevel:
    """Return how closely `phrase` fits `slot`, a phrase of an example with that label."""
    if not (slot.words and phrase.words):
        return MatchLevel.WORD if slot == phrase else MatchLevel.NONE
    if _SAME_PREPOSITION.get(slot.preposition, slot.preposition) != _SAME_PREPOSITION.get(
        phrase.preposition, phrase.preposition
    ):
        return MatchLevel.NONE
    if label in _IN_PLACE and phrase.preposition in ("onto", "into") and slot.preposition != phrase.preposition:
        return MatchLevel.NONE  # "the mug on the tray" is where it stands, and "onto the tray" is where it goes
    noun = slot.words[-1]
    if noun in ("it", "something"):
        return _fit_as_object(phrase, verb, names)
    if noun in sort_names():
        return _fit_as_sort(noun, phrase, names)
    if noun == "someone" and slot.preposition and noun_class(phrase.words[-1]) == "person":  # "to your date"
        return MatchLevel.CATEGORY
    if noun == "anything":
        return MatchLevel.LOOSE if _names_a_topic(phrase) else MatchLevel.NONE
    if noun in _CATEGORIES:
        return MatchLevel.CATEGORY if phrase.category == _CATEGORIES[noun] else MatchLevel.NONE
    if noun in _OTHER_OBJECTS:
        if phrase.category == "it" and phrase.preposition in PLACES:  # "put the apple in it"
            return MatchLevel.LOOSE
        is_figure = label in _STRIKING and phrase.category == "person"  # an object called "Guard" can be aimed at
        is_named = names.names_other(phrase.words) and (is_figure or phrase.category not in ("person", "body"))
        is_other = is_named or (phrase.is_object and not names.is_prop(phrase.words))
        return (
            MatchLevel.CATEGORY if is_other or (phrase.preposition and phrase.category == "liquid") else MatchLevel.NONE
        )
    return _fit_as_word(slot, phrase, names)


@cache
def _slots(example: str) -> tuple[Phrase, ...]:
    """Return an example's phrases, with "it" last so that the more particular ones are matched first."""
    phrases = parse_clause(tuple(example.split()), _NO_NAMES).phrases
    return tuple(sorted(phrases, key=lambda slot: slot.words in (("it",), ("something",), ("anything",))))


def _assign(example: str, parse: Parse, names: Names) -> tuple[dict[int, MatchLevel], int] | None:
    """Return the fit of each phrase that the example uses, by its index, and how many slots are only implied.

    None unless the clause has all that the example has.
    """
    fits: dict[int, MatchLevel] = {}
    implied, label = 0, examples("actions")[example]
    is_transitive = parse.verb not in _INTRANSITIVE or (label in JOINTED and FURNITURE in names.sorts(names.prop))
    for slot in _slots(example):
        free = {
            n: _fit(slot, phrase, label, parse.verb, names) for n, phrase in enumerate(parse.phrases) if n not in fits
        }
        best = max(free, key=free.__getitem__, default=None)
        if best is not None and free[best]:
            fits[best] = free[best]
        elif slot == Phrase("", "", ("it",), "it") and (is_transitive or _has_object(parse)):
            implied += 1  # "pick up, drink, put down"
        elif _is_unsaid(slot, parse, names):
            implied += 1  # "grab the lever and pull down"
        elif slot in (Phrase("off"), Phrase("out")) and parse.governed_by("off", "from"):
            implied += 1  # "take the lid off the jar"
        else:
            return None
    return fits, implied


def _is_unsaid(slot: Phrase, parse: Parse, names: Names) -> bool:
    """Return whether a slot for a sort of object stands for a prop that the clause leaves out."""
    is_sort = bool(slot.words) and slot.words[-1] in sort_names() and not slot.preposition
    is_bare = not (parse.governed_by("") or parse.verb in _BODILY)
    return is_sort and is_bare and slot.words[-1] in names.sorts(names.prop)


def _has_object(parse: Parse) -> bool:
    return bool(parse.governed_by("", "with", "using")) or any(
        phrase.category == "it" or phrase.words == ("other", "hand") for phrase in parse.phrases
    )


def _is_for_another_tool(example: str, parse: Parse, names: Names) -> bool:
    """Return whether an example fits only by a word that stands for many: "read anything on it" is not about a jar."""
    kinds = {names.prop_kind, *(phrase.category for phrase in parse.phrases)}
    if parse.verb == "toss" and "some food" in example:  # with no pan, it is thrown
        return "fryingpan" not in {*kinds, names.about(names.selection).prop_kind}
    if "anything" not in example:
        return False
    label = examples("actions")[example]
    is_shared = len(verb_senses().get(parse.verb, set()) - {"unable", label}) > 0
    return is_shared and kinds.isdisjoint(TOOLS.get(label, kinds))


def _places_a_cap(example: str, parse: Parse, names: Names) -> bool:
    """Return whether "put the lid on the pot" closes nothing: the lid is an object, or goes on another thing."""
    if examples("actions")[example] != "close" or parse.verb not in HANDLING or not parse.governed_by("on", "onto"):
        return False
    caps = [phrase for phrase in parse.governed_by("") if names.spelled(phrase.words)[-1] in CAPS]
    places = (
        each for each in parse.governed_by("on", "onto") if each.category != "it" and not names.is_prop(each.words)
    )
    if caps and any(noun_category(place.words) not in _CAPPED for place in places):
        return True
    return any(names.marked(phrase.words[-1]) or names.fits(phrase.words) for phrase in caps)


def match_examples(parse: Parse, names: Names) -> list[ExampleMatch]:
    """Return the examples that account for most of the clause's phrases, the closest first."""
    found = {example: fit for example in verb_examples(parse.verb) if (fit := _assign(example, parse, names))}
    found = {example: fit for example, fit in found.items() if not _is_for_another_tool(example, parse, names)}
    found = {example: fit for example, fit in found.items() if not _places_a_cap(example, parse, names)}
    most = max((len(fits) for fits, _ in found.values()), default=0)

    def rank(example: str) -> tuple[int, int, bool, bool]:
        fits, implied = found[example]
        return -sum(fits.values()), implied, example.split()[0] != parse.verb, examples("actions")[example] != "unable"

    matches = []
    for example in sorted((example for example in found if len(found[example][0]) == most), key=rank):
        fits = found[example][0]
        phrases = tuple(
            replace(phrase, is_idiom=True)
            if phrase.words and fits.get(n, MatchLevel.NONE) >= MatchLevel.WORD
            else phrase
            for n, phrase in enumerate(parse.phrases)
        )
        extra = tuple(phrase for n, phrase in enumerate(phrases) if n not in fits)
        matches.append(ExampleMatch(examples("actions")[example], replace(parse, phrases=phrases), extra))
    return matches


def _allowed_slots(label: str) -> Iterator[Phrase]:
    """Yield the phrases that are listed as additions under a label, and then the linked ones in its examples."""
    for addition in additions(label):
        yield from _slots(f"{ADDITION} {addition}")
    for example, other in examples("actions").items():
        if other == label:
            yield from (slot for slot in _slots(example) if slot.preposition and slot.words and slot.words != ("it",))


def may_add(phrase: Phrase, label: str, names: Names) -> bool:
    """Return whether a phrase can go with any wording of an action, as "from the shelf" can with any for lifting."""
    is_prop = phrase.category in KINDS | {"it"} or (bool(phrase.words) and names.is_prop(phrase.words))
    return any(
        _fit(slot, phrase, label, "", names) for slot in _allowed_slots(label) if is_prop or slot.words != ("it",)
    )
