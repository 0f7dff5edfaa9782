"""From a prompt to a Plan, in which every word is either acted on or known to be harmless.

A small grammar parts the prompt into clauses and takes out what is said in few ways: the hand, counts and names.
What is left of each clause must match an example.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..errors import HandfulError
from .amounts import frames_to_seconds
from .clauses import split_clauses
from .describe import describe
from .mentions import check_one_prop
from .names import Names
from .plan import Plan
from .semantics import read_clause
from .steps import plan_steps
from .subjects import take_subjects
from .suitability import identify
from .typos import mend_spelling
from .unsupported import refuse_foreign, refuse_unsupported
from .words import split_words

__all__ = ["describe", "read_prompt"]

MOST_CHARACTERS = 400


def read_prompt(
    prompt: str,
    prop_name: str = "",
    object_names: Sequence[str] = (),
    fps: float = 24.0,
    performers: Mapping[str, Sequence[str]] | None = None,
) -> Plan:
    """Read what is to be done with the prop called `prop_name`, in a scene that also has `object_names`.

    `fps` turns a length in frames into seconds. `performers` has, for each performer's name, the names of all objects
    from the nearest to the furthest; the stage's own performer comes first.

    Raises HandfulError unless all that the prompt says can be done.
    """
    if len(prompt := prompt.strip()) > MOST_CHARACTERS:
        raise HandfulError(f"The prompt has {len(prompt)} characters; shorten it to {MOST_CHARACTERS} or fewer.")
    names = Names(prop_name, object_names)
    typed = split_words(prompt)
    refuse_foreign(typed, names)
    words = names.mark(mend_spelling(typed, names.words))
    if not set(words) - {","}:
        raise HandfulError('Type what the hands should do, such as "pick it up" or "pour the teapot".')
    words = frames_to_seconds(words, fps)
    refuse_unsupported(words)

    meanings = [read_clause(clause, names) for clause in split_clauses(take_subjects(words, names))]
    mentions = [phrase for meaning in meanings for phrase in meaning.props]
    check_one_prop(mentions, names)
    prop = identify(mentions, names)
    one_handed = any(meaning.clause.modifiers.one_handed for meaning in meanings)
    return Plan(plan_steps(meanings, prop, names), prop.kind, one_handed)
