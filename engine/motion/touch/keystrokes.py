"""Which finger strikes which key, and when: touch typing with a person's rhythm."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...errors import HandfulError
from ...hand.digit_gaps import INDEX, MIDDLE, PINKY, RING, THUMB
from ...hand.skeleton import Side, other_side
from ...language.words import word_set
from ...scene.keyboard import LEFT_SHIFT, RIGHT_SHIFT, SHIFTED, SPACE, plain

# The keys of each finger. It rests on the first.
KEYS_OF: dict[tuple[Side, int], str] = {
    ("left", PINKY): "aqz1`\t",
    ("left", RING): "swx2",
    ("left", MIDDLE): "dec3",
    ("left", INDEX): "frvgtb45",
    ("right", INDEX): "jumhyn67",
    ("right", MIDDLE): "ki,8",
    ("right", RING): "lo.9",
    ("right", PINKY): ";p/0'[]\\-=\n\b",
    ("right", THUMB): SPACE,
}
FINGER_FOR = {key: finger for finger, keys in KEYS_OF.items() for key in keys}
SHIFTS: dict[Side, str] = {"left": LEFT_SHIFT, "right": RIGHT_SHIFT}
WORDS = sorted(
    word_set(
        "the of and to in is that it was for on are as with they at be this from have or by one had not but what all "
        "when we there can an your which their said if do will each about how up out them then many some so these would"
    )
)


@dataclass(frozen=True)
class TypingSettings:
    """Seconds from one key to the next, for about 60 words a minute."""

    other_hand: float = 0.135
    other_finger: float = 0.17
    same_finger: float = 0.25
    spread: float = 0.2  # the standard deviation of their logarithm
    quickest: float = 0.1  # and for one finger, `same_finger` times `quickest_share`
    quickest_share: float = 0.9
    new_word: float = 0.05  # more, before a word's first letter
    pauses: float = 0.22  # the share of words before which the typist stops to think
    pause: tuple[float, float] = (0.25, 0.6)
    after_a_stop: float = 0.3  # more, after a mark of punctuation
    shift_before: float = 0.17  # by which shift leads its key
    shift_after: float = 0.06  # and stays down after it
    held: float = 0.05  # for which a key is all the way down


TYPING = TypingSettings()


@dataclass(frozen=True)
class Keystroke:
    key: str
    side: Side
    digit: int
    down: float  # seconds from the first
    up: float


def filler(seconds: float, keys: Collection[str], rng: np.random.Generator) -> str:
    """Return common words that take about so long to type, on the keys that there are."""
    count = max(round(seconds / (TYPING.other_finger + TYPING.new_word)), 2)
    return "".join(key for key in " ".join(rng.choice(WORDS, count)) if key in keys)[:count]


def keystrokes(
    text: str, keys: Collection[str], name: str, rng: np.random.Generator, pace: float, seconds: float | None
) -> list[Keystroke]:
    """Return the strokes that type a text, shift among them, at a pace or else in so many seconds."""
    text = plain(text)
    for character in text:
        key = SHIFTED.get(character, character)
        if key not in FINGER_FOR:
            raise HandfulError(f"A standard keyboard has no key for {character!r}.")
        if key not in keys or (key != character and SHIFTS[other_side(FINGER_FOR[key][0])] not in keys):
            raise HandfulError(f"'{name}' lacks a key that {character!r} needs.")
    usual, least = np.transpose([(0.0, 0.0), *(_interval(*pair, rng) for pair in pairwise(text))])
    gaps = np.maximum(usual / pace, least)
    if seconds and len(text) > 1:
        if seconds < least.sum():
            raise HandfulError(
                f"Typing that takes at least {np.ceil(10 * least.sum()) / 10:g} seconds, not {seconds:g}."
            )
        gaps = least + (usual - least) * (seconds - least.sum()) / (usual - least).sum()

    strokes, shift = list[Keystroke](), None
    for character, time in zip(text, np.cumsum(gaps).tolist()):
        side, digit = FINGER_FOR[key := SHIFTED.get(character, character)]
        strokes.append(Keystroke(key, side, digit, time, time + TYPING.held))
        if key == character:
            shift = None
        elif shift is not None and strokes[shift].side != side:  # it stays down for a run of capitals
            strokes[shift] = replace(strokes[shift], up=time + TYPING.held + TYPING.shift_after)
        else:
            shift, hand = len(strokes), other_side(side)
            strokes.append(
                Keystroke(
                    SHIFTS[hand], hand, PINKY, time - TYPING.shift_before, time + TYPING.held + TYPING.shift_after
                )
            )
    return sorted(strokes, key=lambda stroke: stroke.down)


def _interval(before: str, after: str, rng: np.random.Generator) -> tuple[float, float]:
    """Return the seconds between two characters, and the least in which they can be struck."""
    first, second = (FINGER_FOR[SHIFTED.get(character, character)] for character in (before, after))
    usual = (
        TYPING.same_finger if first == second else TYPING.other_finger if first[0] == second[0] else TYPING.other_hand
    )
    least = TYPING.same_finger * TYPING.quickest_share if first == second else TYPING.quickest
    held_through = before in SHIFTED and after in SHIFTED and first[0] == second[0]
    if not held_through and (before in SHIFTED or after in SHIFTED):  # a little finger has to come or go
        least = TYPING.same_finger + TYPING.shift_before * (after in SHIFTED) + TYPING.shift_after * (before in SHIFTED)
    usual = max(usual * np.exp(TYPING.spread * np.clip(rng.normal(), -2, 2)), least / TYPING.quickest_share)
    if before == SPACE:
        usual += TYPING.new_word + rng.uniform(*TYPING.pause) * (rng.random() < TYPING.pauses)
    return float(usual + TYPING.after_a_stop * (before in ".,;:!?\n")), least
