"""The other object that a clause is aimed at."""

from __future__ import annotations

from collections.abc import Collection

from ..errors import HandfulError
from .describe import action_name
from .examples import groups
from .names import Names
from .nouns import CAPS, telling_words, trait_of
from .phrases import PLACES, Parse, Phrase
from .plan import THROWS
from .sorts import FURNITURE, noun_sorts
from .words import PEOPLE, word_set

_BESIDE = word_set("under below beneath underneath behind beside near between against by")
_FILLING = word_set("fill refill top water")
CANNOT_BE_FILLED = 'The prop is the one that pours, so name both vessels, as in "fill the cup from the jug".'
_CUPS = ("mug", "cup", "wineglass", "bowl")
_IN_OR_ON = ("in", "into", "inside", "on", "onto")
_SHOVES = word_set("pull push slide")
# For each action that can be aimed, the prepositions that bring in its target, the likeliest first.
AIMED_BY = {
    "lift": ("over", "above"),
    "hold": ("over", "above"),
    "pass": ("to", "towards", "", "at", "for"),
    "hammer": ("", "at", *_IN_OR_ON, "against", "to"),
    "chop": ("", "at", "through", "of", *_IN_OR_ON),
    "stir": (*_IN_OR_ON, "", "around"),
    "write": (*_IN_OR_ON, ""),
    "drop": (*_IN_OR_ON, "to", "over", "above"),
    **dict.fromkeys(THROWS, (*_IN_OR_ON, "at", "to", "towards", "against")),
    **dict.fromkeys(_SHOVES, ("to", "towards", "against", "beside")),
    "aim": ("at", "towards", "on"),
    "fire": ("at", "", "towards", "on", "into"),
    "swing": ("at", "", "towards", "on", "through"),
    "stab": ("", "at", "into", "in", "towards"),
    "cut": ("", "through", "at", "into"),
    "squeeze": ("", "on"),
}
_SENT = THROWS | _SHOVES | {"drop", "aim", "fire"}  # whose target must be in the scene
# The actions for which "on the tray" and "off the shelf" are no aim.
_WHERE_IT_STANDS = word_set("lift hold grab let_go click open close turn press flip point pull")


def is_destination(parse: Parse, phrase: Phrase, sense: str) -> bool:
    if sense in ("pour", "tilt") and parse.verb in _FILLING:
        return not phrase.preposition or phrase.preposition == "off"
    if sense == "pour" and not phrase.preposition and phrase is not parse.governed_by("")[0]:
        return parse.phrases[parse.phrases.index(phrase) - 1] == Phrase("down")  # "down the drain"
    if sense == "pour" and parse.verb == "give":  # "give the plant some water"
        return phrase.category not in ("liquid", "it", "gesture")
    if sense == "let_go" and any(other.is_idiom and other.article == "your" for other in parse.governed_by("")):
        return False  # "loosen your grip on the bar"
    return sense in ("pour", "tilt", "put_down", "let_go") and phrase.preposition in PLACES


def _receptacles(place: Phrase, names: Names) -> list[str]:
    """Return the objects that are named after what they hold: `Tea_Cup` for "the tea", and `Bin` for "the trash"."""
    bins = groups("synonyms")["bin"]
    if place.words[-1] in bins:
        return [name for name in names.others if not bins.isdisjoint(telling_words(name))]
    return names.containing(place.words[-1]) if place.category == "liquid" else []


def _destination(parse: Parse, places: list[Phrase], action: str, names: Names) -> str | None:
    """Return the one object that a prop is put on, poured into or held over, which must be in the scene."""
    targets = []
    for place in sorted(places, key=lambda phrase: phrase.preposition not in ("", "into", "onto", "to")):
        is_incidental = (
            action == "pour" and not place.preposition and (parse.verb == "water" or place.article == "a")
        )  # "fill a cup"
        is_drink = action == "pour" and place.category in ("person", "liquid")  # "into the tea"
        is_vague = is_drink or place.category in ("table", "idea") or (place.is_idiom and place.category != "thing")
        is_vague = is_vague and (action not in _SENT or place.category == "table")
        vessels = _receptacles(place, names) if action in _SENT else []
        if target := names.other(place.words, place.category) or (vessels[0] if len(vessels) == 1 else None):
            targets.append(target)
        elif not (is_vague or is_incidental):
            raise names.missing(place.words)
    # "Into the cup on the tray" only says which cup.
    if len(set(targets)) > 1 and (action != "pour" or places[-1].preposition not in ("on", "in")):
        raise HandfulError('A step has one target; put "then" between two steps.')
    return targets[0] if targets else None


def _check_aim(others: list[Phrase], action: str, names: Names) -> None:
    """Refuse what names an object that the action would pass by."""
    for phrase in others:
        if action in ("hammer", "chop", "write", "switch_on") and trait_of(phrase.words) == "out of the way":
            is_ahead = phrase.words[-1] in ("wall", "tree") and action == "switch_on"
            if not is_ahead and phrase.preposition not in ("from", "off"):
                raise HandfulError(f"Handful works at table height, so it cannot aim at the {phrase.words[-1]}.")
        is_place = phrase.preposition in ("from", "off") or (
            action in _WHERE_IT_STANDS and phrase.preposition in (*_IN_OR_ON, "across")
        )
        is_content = action in ("pour", "drink", "shake", "toast") and phrase.category in ("liquid", "food")
        is_spoken_of = action in ("call", "toast", "write") and phrase.preposition in ("", "to", "for", "about")
        is_cap = action in ("open", "close") and not CAPS.isdisjoint(
            names.spelled(phrase.words)
        )  # the part that comes off
        is_any = not phrase.preposition and phrase.article == "a"  # "pare an apple" is not about the scene's
        if (
            is_place
            or is_content
            or is_spoken_of
            or is_any
            or is_cap
            or phrase.category == "table"
            or (action == "sweep" and FURNITURE in noun_sorts(names.spelled(phrase.words)))  # the floor
            or not names.names_other(phrase.words)
        ):
            continue
        name = names.other(phrase.words)
        if phrase.preposition in ("with", "using", "and"):
            raise HandfulError(f'A step handles one prop, so "{action_name(action)}" cannot also use "{name}".')
        if phrase.preposition not in AIMED_BY.get(action, ()):
            raise HandfulError(f'Handful cannot aim "{action_name(action)}" at "{name}", so leave that object out.')


def _is_place(phrase: Phrase, action: str, names: Names) -> bool:
    """Return whether a phrase says where a prop is thrown or aimed, and not to whom or how: "to Ben", "in the air"."""
    if phrase.category == "person":
        return names.names_other(phrase.words) or (action in ("aim", "fire") and phrase.words[-1] not in PEOPLE)
    return not (
        phrase.is_idiom
        or phrase.words == ("other", "hand")
        or phrase.words[-1] in ("air", "sky", "yourself", "himself", "herself")
        or (phrase.category == "it" and not phrase.preposition)
    )


def find_target(parse: Parse, action: str, props: Collection[Phrase], names: Names) -> str | None:
    """Return the object that a clause is aimed at.

    Only a place to pour, put or hold something has to be in the scene: the nail of "hammer a nail" need not be.
    """
    others = [phrase for phrase in parse.phrases if phrase.words and phrase not in props]
    places = [phrase for phrase in others if is_destination(parse, phrase, action)]
    if action == "pour" and not places:  # "pour a glass of wine", where there is a glass
        places = [
            p
            for p in others
            if not p.preposition and p.article == "a" and p.category in _CUPS and names.names_other(p.words)
        ]
    if action in ("lift", "hold"):
        places = [phrase for phrase in others if phrase.preposition in AIMED_BY[action] and phrase.category != "table"]
    if action in _SENT:
        places = [p for p in others if p.preposition in AIMED_BY[action] and _is_place(p, action, names)]
    for phrase in places:
        if phrase.category == "it" or (names.is_prop(phrase.words) and not names.names_other(phrase.words)):
            if action == "pour":
                raise HandfulError(CANNOT_BE_FILLED)
            raise HandfulError("The prop is the one that moves, so name another object for it to be put on.")
        if action == "put_down" and phrase.preposition in _BESIDE and phrase.is_object:
            raise HandfulError(f"Handful can put a prop on another object, but not {phrase.preposition} it.")
    others = [p for p in others if p not in places and p.category != "it" and p.category != "body"]
    others = [
        p
        for p in others
        if not (p.is_purpose and action != "pass") and not (p.preposition == "of" and not p.determiner)
    ]
    others = [p for p in others if not (p.is_idiom and p.article in ("a", "your") and p.category != "thing")]
    _check_aim(others, action, names)
    if places or action in _SENT or action not in AIMED_BY:
        return _destination(parse, places, action, names)
    others = [phrase for phrase in others if phrase.category != "table" or action in ("swing", "stab")]
    aimed = [phrase for preposition in AIMED_BY[action] for phrase in others if phrase.preposition == preposition]
    aimed = [phrase for phrase in aimed if not (action == "squeeze" and phrase.is_idiom)]  # its trigger, or its handles
    return next(filter(None, (names.other(phrase.words) for phrase in aimed)), None)
