"""GRAB's objects and intents, in Handful's words."""

from __future__ import annotations

from ...language.plan import KINDS
from ...language.words import word_set

HELD_OUT = word_set("apple mug train elephant")  # LatentHOI's unseen objects

# What an intent is with any object.
INTENTS = {
    **{
        action: action
        for action in word_set(
            "lift pass offhand inspect drink toast pour shake open eat wear chop cook screw brush call browse clean"
        )
    },
    "pick": "lift",
    "on": "switch_on",
    "takepicture": "photograph",
}
# Intents that are Handful's action only with these objects: a flute is not played as a game controller is.
USES = {
    ("alarmclock", "see"): "inspect",
    ("binoculars", "see"): "see",
    ("gamecontroller", "play"): "play",
    ("hammer", "use"): "hammer",
    ("headphones", "use"): "wear",
    ("knife", "peel"): "peel",
    ("mouse", "use"): "click",
}
# Objects that are not listed here have no kind.
OBJECT_KINDS = {
    **{kind: kind for kind in KINDS},
    **{f"cube{size}": "box" for size in ("small", "medium", "large")},
    **{f"sphere{size}": "ball" for size in ("small", "medium", "large")},
    "apple": "food",
    "banana": "food",
    "waterbottle": "bottle",
}


def action_of(object_name: str, intent: str) -> str | None:
    return USES.get((object_name, intent)) or INTENTS.get(intent)
