"""The words of a clause that say where the prop is held."""

from __future__ import annotations

from dataclasses import replace

from ..errors import HandfulError
from .examples import examples, known_noun, set_phrase, verb_senses
from .names import Names
from .nouns import noun_category
from .phrases import Parse, Phrase
from .plan import KINDS, PARTS
from .verbs import Words
from .words import listed, noun_forms, word_set

_GRIPPING = word_set("pick lift grab hold raise take wrap carry get")  # though they have other senses too
_PATTING = word_set("pat tap touch knock rap poke slap")  # for which a part is where the hand lands
_AT = word_set("at from around round on near with using in under")
_SIDES = {"below": "bottom", "underneath": "bottom", "beneath": "bottom"}

# A part, and the phrases that take the place of those that named it.
Found = tuple[str, list[Phrase]]


def grips(verb: str) -> bool:
    """Return whether a verb takes hold of its object, so that a part after it says where."""
    senses = verb_senses().get(verb, set()) - {"unable"}
    return verb in _GRIPPING or (bool(senses) and senses <= {"lift", "hold", "grab"})


def _closes_hand(parse: Parse) -> bool:
    return parse.verb == "close" and any(phrase.category == "body" for phrase in parse.governed_by(""))


def _known_part(words: Words) -> str | None:
    parts = examples("parts")
    forms = (form for text in (" ".join(words[-2:]), words[-1]) for form in noun_forms(text))
    return next((parts[form] for form in forms if form in parts), None)


def _is_plain(phrase: Phrase, names: Names) -> bool:
    """Return whether a phrase says no more than which part: not "the left handle", nor "the very tip"."""
    is_compound = " ".join(phrase.words[-2:]) in examples("parts")
    before = phrase.words[: -2 if is_compound and len(phrase.words) > 1 else -1]
    return all(names.is_prop([word]) or known_noun(word) in KINDS | {"thing"} for word in before)


def _plain_part(phrase: Phrase, names: Names) -> str | None:
    """Return the part that a phrase names, unless it may as well be an object or the performer's own: "the bowl"."""
    part = _known_part(phrase.words)
    if part not in PARTS or phrase.article == "your" or not _is_plain(phrase, names):
        return None
    return part if phrase.determiner == "its" or not (phrase.category in KINDS or names.other(phrase.words)) else None


def _held_by(phrase: Phrase, owner: Phrase | None, names: Names) -> Found | None:
    """Return the part of a phrase such as "by the rim", "by the end of the handle", "by the handle of the mug"."""
    if not _plain_part(phrase, names) and (phrase.category in ("person", "table") or names.other(phrase.words)):
        return None
    owner_part = _plain_part(owner, names) if owner else None
    part = owner_part or _known_part(phrase.words)
    if part is None or part not in PARTS or not _is_plain(phrase, names):
        choices = listed(sorted(PARTS))
        raise HandfulError(f'Handful cannot find the "{names.spoken(phrase.words)}" of a prop, only its {choices}.')
    return part, [owner] if owner and not owner_part else []


def _part_as_object(phrase: Phrase, part: str, owner: Phrase | None, names: Names) -> Found | None:
    """Return the part that is the verb's object: "grab the handle of the mug", "grab the mug's handle", "grab the
    handle".
    """
    if owner:
        return part, [replace(owner, preposition=phrase.preposition)]
    if names.is_prop(phrase.words) or known_noun(" ".join(phrase.words[-2:])) == "thing":
        return None
    if (category := noun_category(phrase.words[:-1])) in KINDS or (
        len(phrase.words) > 1 and names.is_prop(phrase.words[:-1])
    ):
        return part, [replace(phrase, words=phrase.words[:-1], category=category)]
    only_a_part = phrase.words[0] in ("handle", "hilt", "haft", "grip", "rim", "stem", "spout") or (
        names.prop_kind and phrase.words[0] in PARTS
    )
    if phrase.determiner == "its" or (len(phrase.words) == 1 and only_a_part and phrase.article in ("the", "")):
        return part, [Phrase(phrase.preposition, "", ("it",), "it")]
    return None


def _find(parse: Parse, index: int, owner: Phrase | None, names: Names) -> Found | None:
    phrase, gripping = parse.phrases[index], grips(parse.verb) or _closes_hand(parse)
    if phrase.preposition in ("by", "via"):
        return _held_by(phrase, owner, names)
    if (part := _plain_part(phrase, names)) is None:
        return None
    if index == 0 and phrase.preposition in ("", "on") and parse.verb in _PATTING:  # "pat the top of the box"
        return _part_as_object(phrase, part, owner, names)
    after_object = any(
        other.words and not other.preposition and other.category != "body" for other in parse.phrases[:index]
    )
    if phrase.preposition in _AT and (after_object or not gripping or phrase.preposition in ("at", "from")):
        is_at_handle = part in ("handle", "stem") and phrase.preposition not in ("in", "with", "using")
        is_at_handle = is_at_handle and not names.is_prop(phrase.words)
        is_patted = phrase.preposition in ("on", "at") and parse.verb in _PATTING and part != "rim"
        holds_here = gripping or is_patted or is_at_handle
        return ((owner and _plain_part(owner, names)) or part, []) if holds_here else None
    is_set_phrase = (
        part != "handle" and bool(set_phrase(parse.verb, phrase.words[-1])) and not names.is_prop(phrase.words)
    )  # "lift the lid"
    moves_it = parse.verb in ("lift", "raise")  # "raise the handle" of a suitcase
    takes_off = part == "cap" and parse.has("off")
    if (
        gripping
        and phrase.preposition in ("", "of", "onto", "on", "around")
        and not (is_set_phrase or takes_off or moves_it)
    ):
        return _part_as_object(phrase, part, owner, names)
    return None


def take_part(parse: Parse, names: Names) -> tuple[str | None, Parse]:
    """Return where the prop is held, and the clause without that phrase."""
    for index, phrase in enumerate(parse.phrases):
        before, after = parse.phrases[:index], parse.phrases[index + 1 :]
        if not phrase.words:
            if grips(parse.verb) and phrase.preposition in _SIDES and before[-1:] == (Phrase("from"),):
                return _SIDES[phrase.preposition], replace(parse, phrases=(*before[:-1], *after))
            continue
        owner = after[0] if after and after[0].preposition == "of" and after[0].words else None
        if found := _find(parse, index, owner, names):
            return found[0], replace(parse, phrases=(*before, *found[1], *after[owner is not None :]))
    return None, parse
