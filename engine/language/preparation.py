"""A prompt's words made ready for the grammar of clauses, and what it says of the whole shot taken out."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import HandfulError
from .amounts import frames_to_seconds
from .direction_words import join_directions, wordings
from .directions import directions_of, is_direction
from .extents import EXTENT_WORDS
from .names import Names
from .pieces import mark_pieces
from .quotes import without_text, words_and_texts
from .states import State, take_states
from .typos import mend_spelling
from .unsupported import refuse_foreign, refuse_loose_while, refuse_unsupported
from .weights import WEIGHT_WORDS, StatedWeight, take_weights

MOST_CHARACTERS = 2000  # of a prompt, or of each entry of a list of steps
EMPTY = 'Type what the hands should do, such as "pick it up" or "pour the teapot".'


@dataclass(frozen=True)
class Prepared:
    words: list[str]  # with each name, text and direction as one
    names: Names  # with the moving pieces that the prompt speaks of
    weights: list[StatedWeight]
    states: list[State]
    loop: bool


def _asks_for_loop(word: str) -> bool:
    return is_direction(word) and directions_of(word)[0].change == "loop"


def prepared(prompt: str, names: Names, fps: float) -> Prepared:
    if len(prompt) > MOST_CHARACTERS:
        raise HandfulError(f"The prompt has {len(prompt)} characters; shorten it to {MOST_CHARACTERS} or fewer.")
    roster = names.roster
    typed = roster.with_apostrophes(words_and_texts(prompt))
    typed = roster.mark(typed, names.name_ends(typed))
    refuse_foreign(typed, names)
    roster.refuse_strangers(typed, names.words)
    known = names.words | names.inside_words | WEIGHT_WORDS | EXTENT_WORDS
    weights, words = take_weights(names.mark(mend_spelling(typed, known)), names)
    if not set(words) - {","}:
        raise HandfulError(EMPTY)
    words = join_directions(frames_to_seconds(words, fps), wordings())
    refuse_unsupported(words)
    refuse_loose_while(without_text(prompt))
    loop = any(map(_asks_for_loop, words))
    words, scene = mark_pieces([word for word in words if not _asks_for_loop(word)], names)
    states, words = take_states(words)
    if not set(words) - {","}:
        raise HandfulError(EMPTY)
    return Prepared(words, scene, weights, states, loop)
