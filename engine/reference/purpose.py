"""What grasps are wanted for, from a prompt that may be only a phrase: "to pour", "by the rim", "left hand"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ..language.examples import known_verb
from ..language.plan import PARTS, Plan, Step
from ..language.read import read_prompt
from ..plan.actions import ACTIONS

CARRYING = ("lift", "hold", "put_down", "let_go")  # which ask nothing of a grasp but that it bear the weight
_BARE_PART = re.compile(rf"^(?:(?:on|at) )?(?:the |its )?(?=(?:{'|'.join(sorted(PARTS))})\b(?! (?:it|the|an?)\b))")
_FOR_DOING = re.compile(r"\b(?:ready )?for (?=\w+ing\b)")
_TO_DO = re.compile(r"\bto (?=(\w+))")
_PHRASE = re.compile(r"(?:to|by|via|with|using|in|from|at|on|a?round|left|right|both|two|one)\b")


def read_purpose(prompt: str, prop_name: str, object_names: Sequence[str] = ()) -> Plan:
    """Return a plan of one step: the action that asks most of the grasp, with any part and hand that are named."""
    plan = read_prompt(_as_sentence(prompt), prop_name, object_names)
    main = max(plan.steps, key=lambda step: (ACTIONS[step.action].spec.purposeful, step.action not in CARRYING))
    step = Step(
        "hold" if main.action in CARRYING else main.action,
        hand=next((step.hand for step in (main, *plan.steps) if step.hand), None),
        part=next((step.part for step in (main, *plan.steps) if step.part), None),
    )
    return replace(plan, steps=(step,))


def _as_sentence(prompt: str) -> str:
    """Return a prompt that is only a phrase as a sentence that starts with "hold it"."""
    words = _BARE_PART.sub("by the ", _FOR_DOING.sub("to ", " ".join(prompt.lower().split())))
    if words and not _PHRASE.match(words):
        return words
    return "hold it " + _TO_DO.sub(lambda match: "then " if known_verb(match[1]) else match[0], words)
