"""What an object's name says about how it moves."""

from __future__ import annotations

import re
from functools import lru_cache

from ...language.examples import known_noun
from ...language.nouns import telling_words, trait_of
from ...language.plan import KINDS
from ...language.words import noun_forms, word_set

# Besides the roles of a joint: a "handle" is fixed or a lever, a "cap" comes off, and "trim" and a "body" never move.
WORDS = {
    "door": "door gate hatch flap shutter casement tailgate tur tuer porte puerta porta deur",
    "lid": "lid cover bonnet hood deckel couvercle tapa",
    "drawer": "drawer rack schublade tiroir cajon gaveta cassetto",
    "window": "window sash pane slider fenster fenetre ventana",
    "knob": "knob dial wheel valve rotary doorknob",
    "lever": "lever tap faucet crank latch throttle joystick",
    "button": "button btn key keycap pushbutton spacebar doorbell",
    "switch": "switch toggle rocker",
    "trigger": "trigger",
    "jaw": "scissors scissor shears pliers plier tongs snips jaw",
    "handle": "handle pull grip griff poignee",
    "cap": "cap cork stopper",
    "trim": "hinge trim glass label logo screw bolt rivet leg foot feet rail track shelf sign moulding molding plate "
    "rose lock keyhole spout pipe cable cord mirror decal seal magazine sight barrel divider",
    "body": "body frame base case casing carcass housing wall floor jamb doorway sill cabinet "
    "cupboard counter countertop worktop",
}
MEANINGS = {word: meaning for meaning, words in WORDS.items() for word in word_set(words)}
MOVING = frozenset(WORDS) - {"handle", "cap", "trim", "body"}
SHORTEST_RUN_IN = 4  # letters of a word that is looked for inside another, as "door" is in "hingeleftdoor"
RUN_IN = re.compile("|".join(sorted((w for w in MEANINGS if len(w) >= SHORTEST_RUN_IN), key=lambda w: (-len(w), w))))
FIXTURES = word_set("box tool ball")  # kinds of prop whose words also name pieces of other things


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> str:
    """Return a key of WORDS, "thing" for a prop in its own right such as a cup, or "" for a name that says nothing.

    The last word counts most, as in "Cabinet_Door_Handle".
    """
    words = telling_words(name)
    meanings = list(map(_meaning_of_word, words))
    # "Cabinet_Top" may be a drawer, and "Door_Glass" all of a door.
    found = [each for number, each in enumerate(meanings, 1) if each and (each != "body" or number == len(words))]
    if found[-2:] == ["door", "trim"] and words[-1] in ("glass", "mirror"):
        return ""
    return found[-1] if found else ""


def names_a_thing(name: str) -> bool:
    """Return whether a name ends in an everyday noun, such as "towel", and not in that of a modeller's shape."""
    words = telling_words(name)[-1:]
    return any(known_noun(word) in ("thing", "instrument") for word in words) and trait_of(words) != "shape"


def says(name: str, *stems: str) -> bool:
    return any(stem in name.casefold() for stem in stems)


def _meaning_of_word(word: str) -> str:
    if meaning := next((MEANINGS[form] for form in noun_forms(word) if form in MEANINGS), ""):
        return meaning
    if noun := known_noun(word):
        return "thing" if noun in KINDS - FIXTURES else ""
    inside = RUN_IN.findall(word) or re.findall("lid(?=$|link)", word)
    return MEANINGS[inside[-1]] if inside else ""
