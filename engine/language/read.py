"""From a prompt to a Plan, in which every word is either acted on or known to be harmless.

A small grammar parts the prompt into clauses and takes out what is said in few ways: the hand, counts and names.
What is left of each clause must match an example. The planner then finds each clause's performer and objects.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ..errors import HandfulError
from .amounts import frames_to_seconds
from .caps import names_a_cap
from .clauses import split_clauses
from .describe import describe
from .extents import EXTENT_WORDS
from .names import Names
from .pieces import mark_pieces, with_wholes
from .plan import Plan
from .planner import Planner
from .quotes import without_text, words_and_texts
from .roster import Roster
from .subjects import mark_subjects
from .typos import mend_spelling
from .unsupported import refuse_foreign, refuse_loose_while, refuse_unsupported
from .weights import WEIGHT_WORDS, take_weights, with_weights

__all__ = ["describe", "first_prop", "named_performers", "read_prompt"]

MOST_CHARACTERS = 2000


def read_prompt(
    prompt: str,
    prop_name: str = "",
    object_names: Sequence[str] = (),
    fps: float = 24.0,
    performers: Mapping[str, Sequence[str]] | None = None,
    pieces: Sequence[str] = (),
) -> Plan:
    """Read a shot in a scene whose selected prop is `prop_name`, which may be empty, and that also has `object_names`.

    `fps` turns a length in frames into seconds. `performers` has, for each performer's name, the names of all objects
    from the nearest to the furthest; the stage's own performer comes first. `pieces` are the names of the selected
    prop's own objects, the one that the user selected first.

    Raises HandfulError unless all that the prompt says can be done.
    """
    if len(prompt := prompt.strip()) > MOST_CHARACTERS:
        raise HandfulError(f"The prompt has {len(prompt)} characters; shorten it to {MOST_CHARACTERS} or fewer.")
    try:
        return _plan(prompt, Names(prop_name, object_names, Roster(performers), pieces), fps)
    except HandfulError:  # "by the lid" is where to hold, even if the scene has an object of that name
        wholes = [name for name in object_names if not names_a_cap(name)]
        if len(wholes) < len(object_names):
            with suppress(HandfulError):
                plan = _plan(prompt, Names(prop_name, wholes, Roster(performers), pieces), fps)
                if any(step.part == "cap" for step in plan.steps):
                    return plan
        raise


def _plan(prompt: str, names: Names, fps: float) -> Plan:
    roster = names.roster
    typed = roster.with_apostrophes(words_and_texts(prompt))
    typed = roster.mark(typed, names.name_ends(typed))
    refuse_foreign(typed, names)
    roster.refuse_strangers(typed, names.words)
    known = names.words | names.inside_words | WEIGHT_WORDS | EXTENT_WORDS
    weights, words = take_weights(names.mark(mend_spelling(typed, known)), names)
    if not set(words) - {","}:
        raise HandfulError('Type what the hands should do, such as "pick it up" or "pour the teapot".')
    words = frames_to_seconds(words, fps)
    refuse_unsupported(words)
    refuse_loose_while(without_text(prompt))
    words, scene = mark_pieces(words, names)

    def read(some: list[str]) -> Plan:
        return with_wholes(Planner(split_clauses(mark_subjects(some, scene)), scene).plan(), scene)

    return with_weights(read(words), weights, names, read)


def first_prop(prompt: str, object_names: Sequence[str], performers: Mapping[str, Sequence[str]] | None = None) -> str:
    """Return the name of the first object that a prompt handles, for a caller that has no selection.

    Raises HandfulError if the prompt is refused, or if its first step names none of the objects.
    """
    name = read_prompt(prompt, "", object_names, performers=performers).steps[0].prop
    if name is None:
        raise HandfulError("The prompt's first step names no object of the scene; name one, or select the prop.")
    return name


def named_performers(prompt: str, performer_names: Sequence[str]) -> tuple[str, ...]:
    """Return the performers that a prompt calls by name, in the order in which it first does."""
    roster = Roster(dict.fromkeys(performer_names, ()))
    roster.mark(roster.with_apostrophes(words_and_texts(prompt[:MOST_CHARACTERS])), {})
    return tuple(roster.named)
