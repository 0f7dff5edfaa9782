"""A note on one step, such as "slower" or "from the left", and the step that it asks for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from ..errors import HandfulError
from .adjustments import ADJUSTMENTS, REPEATABLE
from .amounts import frames_to_seconds
from .direction_words import join_directions, wordings
from .directions import Direction, check_agree, directed, directions_of, is_direction
from .extents import EXTENT_WORDS, join_extents
from .idioms import reword_paces
from .modifiers import Modifiers, take_modifiers
from .note_idioms import HAS_VERB, reword_note
from .note_wordings import note_wordings
from .plan import Step
from .sequences import check_step
from .tokens import TokenString
from .typos import mend_spelling
from .unsupported import refuse_unsupported
from .wording import Wording
from .words import split_words, word_set

MOST_CHARACTERS = 600
# What a note may have round its directions: "can you make it a bit slower, please".
_FILLERS = word_set(
    "please pls can could would you we i lets let us make do try go have it its this that step beat one time she he "
    "they her him them is are s should must needs need to be feel feels look looks seem seems want like the a now "
    "instead maybe perhaps just also ok okay yes but and then , still all bit here thanks same with"
)
_EXAMPLES = '"slower", "from the left", "10 cm higher", "she is tired" or "contact on 40"'


@dataclass(frozen=True)
class Note:
    directions: tuple[Direction, ...]

    @property
    def names_a_step(self) -> bool:
        """Whether it has a verb and an object that could be a step by themselves: "grab it on frame 40"."""
        return any(direction.change == "verb" for direction in self.directions)


@cache
def _table() -> tuple[Wording, ...]:
    return (*note_wordings(), *wordings())


@cache
def _known_words() -> frozenset[str]:
    return EXTENT_WORDS.union(_FILLERS, *(wording.key_words for wording in _table()))


def _plain_directions(modifiers: Modifiers, text: str) -> list[Direction]:
    """Return the directions for what any clause of a prompt can say: the hand, a pace, a count, a length, an amount."""
    said = {
        "which hand": modifiers.hand,
        "pace": modifiers.pace,
        "count": modifiers.count,
        "within" if modifiers.is_deadline else "length": modifiers.seconds,
        "extent": modifiers.extent,
        "one hand": modifiers.one_handed or None,
    }
    directions = [Direction(change, value, text) for change, value in said.items() if value is not None]
    return directions + [Direction("qualifier", word, word) for word in modifiers.qualifiers]


def read_note(note: str, fps: float) -> Note:
    """Raises HandfulError unless every word of a note is a direction or is harmless."""
    if len(note) > MOST_CHARACTERS:
        raise HandfulError(f"The note has {len(note)} characters; shorten it to {MOST_CHARACTERS} or fewer.")
    typed = TokenString(mend_spelling([word.lstrip("'") for word in split_words(note)], _known_words()))
    typed.cut("a (?:single )?frame", "1 frame")
    words = join_directions(reword_note(frames_to_seconds(typed.words, fps)), _table(), in_context=False)
    refuse_unsupported(words)
    directions = [Direction("verb", True)] * (HAS_VERB in words)
    for part in " ".join(join_extents(reword_paces(words))).split(","):
        directions += [each for word in part.split() if is_direction(word) for each in directions_of(word)]
        plain = [word for word in part.split() if not is_direction(word) and word != HAS_VERB]
        modifiers, rest = take_modifiers(tuple(plain))
        text = " ".join(plain).replace("=", "").replace("_", " ")
        strays = [index for index, word in enumerate(rest) if word not in _FILLERS]
        if strays or modifiers.receiver or modifiers.overlap or modifiers.side:
            text = " ".join(rest[strays[0] :]) if strays else text
            raise HandfulError(f'Handful cannot act on "{text}" as a note; try one such as {_EXAMPLES}.')
        directions += _plain_directions(modifiers, text)
    if all(direction.change == "verb" for direction in directions):
        raise HandfulError(f"The note asks for no change; try one such as {_EXAMPLES}.")
    return Note(tuple(directions))


def with_note(step: Step, note: Note) -> Step:
    """Return the step with each of a note's directions applied in turn."""
    check_agree(direction for direction in note.directions if direction.change not in REPEATABLE)
    for direction in note.directions:
        change = ADJUSTMENTS.get(direction.change)
        step = change(step, direction) if change else directed(step, [direction])
    check_step(step, Modifiers())
    return step


def amended(step: Step, note: str, fps: float) -> Step:
    """Return a step as a note asks for it. A relative note, such as "lower", goes on from what the step has.

    "The other hand" is the left one if the step names none. Raises HandfulError if the note is not understood, or does
    not suit the step's action.
    """
    return with_note(step, read_note(note, fps))


def is_note(text: str, fps: float) -> bool:
    """Return whether a text only says how a step is done, and is no step itself."""
    try:
        return not read_note(text, fps).names_a_step
    except HandfulError:
        return False
