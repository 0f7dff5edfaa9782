"""From a prompt to a Plan.

A small grammar parts the prompt into clauses and takes out what is said in few ways: the hand, counts and names.
What is left of each clause is read by its meaning.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import HandfulError
from .clauses import split_clauses
from .describe import describe
from .meaning import read_clause
from .mentions import check_one_prop, kind_of
from .names import Names
from .plan import Plan
from .spelling import mend_spelling
from .steps import plan_steps
from .words import split_words

__all__ = ["describe", "read_prompt"]

MOST_CHARACTERS = 400


def read_prompt(prompt: str, prop_name: str = "", object_names: Sequence[str] = ()) -> Plan:
    """Read what is to be done with the prop called `prop_name`, in a scene that also has `object_names`.

    Raises HandfulError unless every clause can be done.
    """
    if len(prompt := prompt.strip()) > MOST_CHARACTERS:
        raise HandfulError(f"The prompt has {len(prompt)} characters; shorten it to {MOST_CHARACTERS} or fewer.")
    names = Names(prop_name, object_names)
    words = names.mark(mend_spelling(split_words(prompt), names.words))
    if not set(words) - {","}:
        raise HandfulError('Type what the hands should do, such as "pick it up" or "pour the teapot".')

    meanings = [read_clause(clause, names) for clause in split_clauses(words)]
    mentions = [meaning.prop for meaning in meanings if meaning.prop]
    check_one_prop(mentions, names)
    kind = next(filter(None, (kind_of(mention, names) for mention in mentions)), names.prop_kind)
    return Plan(plan_steps(meanings, kind, names), kind)
