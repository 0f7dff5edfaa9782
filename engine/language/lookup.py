"""The objects of the scene that a noun could stand for, by their names or by what they are."""

from __future__ import annotations

from .examples import known_noun
from .lexicon import is_a
from .mentions import could_be_selected
from .names import Names, alike
from .nouns import noun_category, noun_of_name, stated_kind, telling_words, trait_of
from .phrases import Phrase
from .plan import KINDS
from .semantics import Meaning
from .senses import TOOLS
from .words import noun_forms, same_noun

# Kinds whose members do not go by each other's names: a banana is no apple, and a wrench is no spatula.
_BROAD_KINDS = ("food", "tool")
_POTS = ("teapot", "fryingpan")


def _is_called(name: str, phrase: Phrase) -> bool:
    """Return whether a noun that is in a name says what the object is: "the coffee" is not "Coffee Table"."""
    noun, own, kind = phrase.words[-1], telling_words(name), stated_kind(name)
    if not own or not noun.isalpha() or "".join(own) in ("".join(phrase.words), noun):
        return True
    if kind and phrase.category in KINDS - {"food"} and phrase.category != kind and noun not in own[-1:]:
        return alike(kind, phrase.category) or phrase.category == "bottle"  # "the mustard" of a jar, but no "glasses"
    if same_noun(noun, own[-1]):
        return not (noun != own[-1] and known_noun(noun) != known_noun(own[-1]))
    return bool(kind) or trait_of(own) == "capped" or noun_of_name(name)[0] in ("", *noun_forms(noun))


def named_objects(phrase: Phrase, names: Names) -> list[str]:
    """Return the objects, the selection among them, whose names have the phrase's noun and most of its other words."""
    if (name := next(filter(None, map(names.marked, phrase.words)), None)) is not None:
        return [name]
    fits = names.fits(phrase.words)
    fits = {name: fit for name, fit in fits.items() if name == names.prop or _is_called(name, phrase)}
    most = max((shared for shared, _ in fits.values()), default=0)
    return [name for name, (shared, _) in fits.items() if shared == most]


def _similar_objects(phrase: Phrase, names: Names) -> list[list[str]]:
    """Return the other objects of the noun's kind, those of a like kind, and those that it is a broader word for."""
    noun, category = phrase.words[-1], phrase.category
    kinds = {name: stated_kind(name) for name in names.others if not names.contradicts(phrase.words, name)}
    wanted = _POTS if noun == "pot" else (category,) if category in KINDS and category not in _BROAD_KINDS else ()
    same = [name for name, kind in kinds.items() if kind in wanted]
    like = [name for name, kind in kinds.items() if wanted and alike(category, kind) and category != "jar"]
    if same or like or (category in KINDS and category not in _BROAD_KINDS):
        return [same, like, []]
    heads = {name: "".join(telling_words(name)[-1:]) for name in kinds}
    related = {head for head in set(heads.values()) if known_noun(head) and is_a(head, noun)}
    return [[], [], [name for name, head in heads.items() if head in related]]


def containers_of(phrase: Phrase, names: Names) -> list[str]:
    """Return the vessels and packets that are named after what they hold: "Milk Carton" for "the milk"."""
    found = names.containing(phrase.words[-1]) if phrase.category in ("liquid", "food") else []
    found = [name for name in found if not names.contradicts(phrase.words, name)]
    return [name for name in found if stated_kind(name) in TOOLS["pour"] or trait_of(telling_words(name)) == "capped"]


def possible_objects(phrase: Phrase, names: Names) -> list[str]:
    """Return the objects that a noun fits best.

    A noun that describes the selection means it unless another fits better.
    """
    if named := named_objects(phrase, names):
        return named
    could_be = could_be_selected(phrase, names)
    if not (could_be and names.prop_kind) and (containers := containers_of(phrase, names)):
        return containers
    is_own_kind = names.prop_kind is not None and (
        names.prop_kind == phrase.category or (phrase.words[-1] == "pot" and names.prop_kind in _POTS)
    )
    if could_be and names.prop and not is_own_kind and phrase.category not in KINDS:
        return [names.prop]
    same, like, broader = _similar_objects(phrase, names)
    if could_be and is_own_kind:
        return [names.prop, *same]
    if could_be and names.prop:
        return same or [names.prop, *like * alike(names.prop_kind, phrase.category)]
    return same or like or broader or [names.prop] * could_be


def singular(phrase: Phrase, names: Names) -> Phrase | None:
    """Return the singular of a phrase that speaks of several objects: "the glass" for "the glasses", unless they are
    worn.
    """
    noun = phrase.words[-1]
    forms = [form for form in [*noun_forms(noun)][1:] if known_noun(form) or form in names.words]
    if not forms or noun in names.words:
        return None
    words = (*phrase.words[:-1], forms[-1] if noun.endswith("sses") else forms[0])
    category = noun_category(words)
    if category != phrase.category and phrase.category in map(stated_kind, (names.prop, *names.others)):
        return None
    return Phrase(phrase.preposition, phrase.determiner, words, category)


def source_of(meaning: Meaning, names: Names) -> str | None:
    """Return the other object that a clause takes its prop from: the bowl of "take the apple out of the bowl"."""
    phrases = (phrase for phrase in meaning.parse.governed_by("from", "off") if phrase not in meaning.props)
    return next((name for phrase in phrases for name in named_objects(phrase, names) if name != names.prop), None)
