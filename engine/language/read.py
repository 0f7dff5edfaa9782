"""From a prompt to a Plan, in which every word is either acted on or known to be harmless.

A small grammar parts the prompt into clauses and takes out what is said in few ways: names, counts and directions.
What is left of each clause must match an example. The planner then finds each clause's performer and objects.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..errors import HandfulError
from .caps import names_a_cap
from .clauses import Clause, split_clauses
from .describe import describe
from .names import Names
from .notes import amended, is_note
from .pieces import with_wholes
from .plan import Plan
from .planner import MOST_STEPS, TOO_MANY_STEPS, Planner
from .preparation import EMPTY, MOST_CHARACTERS, Prepared, prepared
from .quotes import words_and_texts
from .roster import Roster
from .states import with_states
from .step_list import ListedStep, is_list, list_entries, listed_performers, listed_step, read_entry, with_piece_names
from .step_words import joined_prompt, step_words
from .subjects import mark_subjects
from .tokens import Value
from .weights import with_one_weight_each, with_weights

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


def _plan(prompt: str, names: Names, fps: float) -> Plan:
    if is_list(prompt):
        return replace(_plan_of_list(prompt, names, fps), fps=fps)
    said = prepared(prompt, names, fps)

    def read(some: Sequence[str]) -> Plan:
        return _plan_of_parts(split_clauses(mark_subjects(list(some), said.names)), said.names, {})

    plan = with_weights(read(said.words), said.weights, names, read)
    plan = with_states(
        plan, said.states, names.roster, lambda state: len(read(state.since).steps) if state.since else 0
    )
    return replace(plan, loop=said.loop, fps=fps)


def _plan_of_parts(parts: Sequence[Clause | ListedStep], names: Names, kinds: Mapping[str, str]) -> Plan:
    return with_wholes(Planner(parts, names, kinds).plan(), names)


def _plan_of_list(prompt: str, names: Names, fps: float) -> Plan:
    """Return the plan of a prompt that has a bullet before each entry."""
    texts = list_entries(prompt, (names.prop, *names.others, *names.roster.nearest))
    if not 0 < len(texts) <= MOST_STEPS:
        raise HandfulError(TOO_MANY_STEPS if texts else EMPTY)
    entries = [read_entry(text, names) for text in texts]
    kinds = {name: kind for entry in entries for name, kind in entry.kinds.items()}
    parts: list[Clause | ListedStep] = []
    free: list[tuple[Prepared, int, int]] = []  # each entry that is read as a prompt, and where its parts lie
    scene = names
    for entry in entries:
        if listed := listed_step(entry, names, fps):
            listed, scene = with_piece_names(listed, scene)
            parts.append(listed)
            continue
        said, start = prepared(entry.text, scene, fps), len(parts)
        scene = said.names
        first, *others = split_clauses(mark_subjects(said.words, scene))
        first = replace(first, conjunction=first.conjunction or "then" * bool(parts))
        subject = parts[-1].subject if parts and isinstance(parts[-1], Clause) else ()
        parts += [replace(c, number=c.number + start, subject=c.subject or subject) for c in (first, *others)]
        free.append((said, start, len(parts)))

    plan = _plan_of_parts(parts, scene, kinds)
    weights = [(None if name == names.prop else name, kg) for entry in entries for name, kg in entry.weights.items()]
    for said, start, end in (each for each in free if each[0].weights or each[0].states):
        before, so_far = (_plan_of_parts(parts[:stop], scene, kinds) for stop in (start, end))
        own = replace(so_far, steps=so_far.steps[len(before.steps) :] or so_far.steps)
        weights += with_weights(own, said.weights, names, partial(_same, own)).weights.items()
        plan = with_states(plan, said.states, names.roster, partial(_same, len(before.steps)), len(so_far.steps))
    one_handed = plan.one_handed or any(entry.one_handed for entry in entries)
    loop = any(entry.loop for entry in entries) or any(said.loop for said, _, _ in free)
    return replace(with_one_weight_each(plan, weights), one_handed=one_handed, loop=loop)


def _same(value: Value, _: object) -> Value:
    return value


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
