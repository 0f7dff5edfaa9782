"""From a prompt to a Plan, in which every word is either acted on or known to be harmless.

A small grammar parts the prompt into clauses and takes out what is said in few ways: the hand, counts and names.
What is left of each clause must match an example. The planner then finds each clause's performer and objects.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from ..errors import HandfulError
from .amounts import frames_to_seconds
from .caps import names_a_cap
from .clauses import Clause, split_clauses
from .describe import describe
from .extents import EXTENT_WORDS
from .names import Names
from .notes import amended, is_note
from .pieces import mark_pieces, with_wholes
from .plan import Plan
from .planner import MOST_STEPS, TOO_MANY_STEPS, Planner
from .quotes import without_text, words_and_texts
from .roster import Roster
from .step_list import ListedStep, is_list, list_entries, listed_performers, listed_step, read_entry, with_piece_names
from .step_words import joined_prompt, step_words
from .subjects import mark_subjects
from .typos import mend_spelling
from .unsupported import refuse_foreign, refuse_loose_while, refuse_unsupported
from .weights import WEIGHT_WORDS, StatedWeight, take_weights, with_one_weight_each, with_weights

__all__ = [
    "amended",
    "describe",
    "first_prop",
    "is_note",
    "joined_prompt",
    "named_performers",
    "read_prompt",
    "step_words",
]

MOST_CHARACTERS = 2000  # of a prompt, or of each entry of a list of steps
_EMPTY = 'Type what the hands should do, such as "pick it up" or "pour the teapot".'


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
    prompt = prompt.strip()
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


def _prepared(prompt: str, names: Names, fps: float) -> tuple[list[str], list[StatedWeight], Names]:
    """Return a prompt's words with its names and directions as tokens, its weights, and the names with its pieces."""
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
        raise HandfulError(_EMPTY)
    words = frames_to_seconds(words, fps)
    refuse_unsupported(words)
    refuse_loose_while(without_text(prompt))
    words, scene = mark_pieces(words, names)
    return words, weights, scene


def _plan(prompt: str, names: Names, fps: float) -> Plan:
    if is_list(prompt):
        return replace(_plan_of_list(prompt, names, fps), fps=fps)
    words, weights, scene = _prepared(prompt, names, fps)

    def read(some: list[str]) -> Plan:
        return with_wholes(Planner(split_clauses(mark_subjects(some, scene)), scene, {}).plan(), scene)

    return replace(with_weights(read(words), weights, names, read), fps=fps)


def _plan_of_list(prompt: str, names: Names, fps: float) -> Plan:
    """Return the plan of a prompt that has a bullet before each entry."""
    texts = list_entries(prompt, (names.prop, *names.others, *names.roster.nearest))
    if not 0 < len(texts) <= MOST_STEPS:
        raise HandfulError(TOO_MANY_STEPS if texts else _EMPTY)
    entries = [read_entry(text, names) for text in texts]
    kinds = {name: kind for entry in entries for name, kind in entry.kinds.items()}
    parts: list[Clause | ListedStep] = []
    weighed: list[tuple[list[StatedWeight], int]] = []  # each entry's weights, and how many parts it ends after
    scene = names
    for entry in entries:
        if listed := listed_step(entry, names, fps):
            listed, scene = with_piece_names(listed, scene)
            parts.append(listed)
            continue
        words, weights, scene = _prepared(entry.text, scene, fps)
        first, *others = split_clauses(mark_subjects(words, scene))
        first = replace(first, conjunction=first.conjunction or "then" * bool(parts))
        parts += [replace(clause, number=clause.number + len(parts)) for clause in (first, *others)]
        weighed.append((weights, len(parts)))

    def read(end: int | None) -> Plan:
        return with_wholes(Planner(parts[:end], scene, kinds).plan(), scene)

    plan = read(None)
    stated = [
        (None if name == names.prop else name, weight) for each in entries for name, weight in each.weights.items()
    ]
    for weights, end in (pair for pair in weighed if pair[0]):
        so_far = read(end)
        stated += with_weights(
            replace(so_far, steps=so_far.steps[::-1]), weights, names, lambda _: so_far
        ).weights.items()
    one_handed = plan.one_handed or any(entry.one_handed for entry in entries)
    loop = plan.loop or any(entry.loop for entry in entries)
    return replace(with_one_weight_each(plan, stated), one_handed=one_handed, loop=loop)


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
    for text in list_entries(prompt, performer_names) if is_list(prompt.strip()) else [prompt]:
        for name in listed_performers(text, performer_names):
            roster.token(name)
        roster.mark(roster.with_apostrophes(words_and_texts(text[:MOST_CHARACTERS])), {})
    return tuple(roster.named)
