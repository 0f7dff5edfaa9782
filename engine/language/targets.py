"""The other object that a clause is aimed at."""

from __future__ import annotations

from ..errors import HandfulError
from .names import Names
from .nouns import WORDING
from .phrases import PLACES, Parse, Phrase
from .senses import TOOLS
from .words import word_set

_BESIDE = word_set("under below beneath underneath behind beside near between against by")
_FILLING = word_set("fill refill top water")


def is_destination(parse: Parse, phrase: Phrase, sense: str) -> bool:
    if sense in ("pour", "tilt") and parse.verb in _FILLING:
        return not phrase.link or phrase.link == "off"
    if sense == "pour" and not phrase.link and phrase is not parse.linked("")[0]:
        return parse.phrases[parse.phrases.index(phrase) - 1] == Phrase("down")  # "down the drain"
    if sense == "let_go" and any(other.article == "your" and other.sort == "idiom" for other in parse.linked("")):
        return False  # "loosen your grip on the bar"
    return sense in ("pour", "tilt", "put_down", "let_go") and phrase.link in PLACES


def _destination(parse: Parse, places: list[Phrase], names: Names) -> str | None:
    for place in sorted(places, key=lambda phrase: phrase.link not in ("", "into", "onto", "to")):
        if target := names.other(place.words, place.sort):
            return target
        is_vague = place.literal_sort in WORDING | {"table", "person", "liquid"}
        is_incidental = not place.link and (parse.verb == "water" or place.article == "a")  # "fill a cup"
        if not (is_vague or is_incidental):
            raise names.missing(place.words)
    return None


def find_target(parse: Parse, action: str, prop: Phrase | None, names: Names) -> str | None:
    """Only a place to pour or put something has to be in the scene: the nail of "hammer a nail" need not be."""
    others = [phrase for phrase in parse.phrases if phrase.words and phrase is not prop and phrase.sort != "it"]
    if action == "pour" and parse.verb in _FILLING:
        for phrase in parse.linked(""):
            if phrase.sort == "it" or (names.is_prop(phrase.words) and not names.other(phrase.words)):
                raise HandfulError("The selected prop is the one that pours, so select what it is to be filled from.")
    if action in ("pour", "put_down"):
        for phrase in others:
            if action == "put_down" and phrase.link in _BESIDE and phrase.is_object:
                raise HandfulError(f"Handful can put a prop on another object, but not {phrase.link} it.")
        return _destination(parse, [phrase for phrase in others if is_destination(parse, phrase, action)], names)
    if action in TOOLS or action in ("pass", "switch_on", "toast"):
        aimed = [phrase for phrase in others if phrase.link not in ("with", "using", "from", "like", "as", "off")]
    else:
        aimed = [phrase for phrase in others if phrase.link in ("over", "above", "to", "towards")]
    aimed = [p for p in aimed if p.literal_sort not in WORDING | {"table", "liquid"} and not names.is_prop(p.words)]
    return next(filter(None, (names.other(phrase.words) for phrase in aimed)), None)
