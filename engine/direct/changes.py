"""Which of a clip's steps a beat sheet, or a change in the scene, leaves to be drawn again."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from ..clip import Clip, ClipStep
from ..errors import HandfulError
from ..language.plan import Step
from ..language.read import joined_prompt
from .inputs import Inputs
from .redraw import Block


def steps_as_read(clip: Clip, inputs: Inputs) -> tuple[Step | None, ...]:
    """Return what a clip's steps asked for; or None for each, if their words no longer fit the scene."""
    try:
        steps = inputs.read(joined_prompt([step.words for step in clip.steps])).steps
    except HandfulError:
        steps = ()
    return steps if len(steps) == len(clip.steps) else (None,) * len(clip.steps)


def new_lengths(clip: Clip, old: Sequence[Step | None], inputs: Inputs) -> dict[int, float]:
    """Return the seconds that each step should last whose only change is to its pace or its length."""
    if len(old) != len(inputs.steps):
        return {}
    lengths = {}
    for number, (was, now, timed) in enumerate(zip(old, inputs.asked.steps, clip.steps)):
        is_same = was and was == replace(now, pace=was.pace) and _seeds(timed) == _seeds(inputs.steps[number])
        if was and is_same and (now.within or now.pace != was.pace) and timed.end > timed.start:
            lengths[number] = now.within or (timed.end - timed.start) * was.pace / now.pace
    return lengths


def first_block(old: Sequence[ClipStep], new: Sequence[ClipStep], stale: Collection[int]) -> Block | None:
    """Return the first run of steps that differ, or whose old numbers are `stale`; None if there is none.

    Where steps have come, gone or changed places, one block has all the changes.
    """
    was = [(step.words, *_seeds(step), number in stale) for number, step in enumerate(old)]
    now = [(step.words, *_seeds(step), False) for step in new]
    runs = [run[1:] for run in SequenceMatcher(None, was, now, autojunk=False).get_opcodes() if run[0] != "equal"]
    if not runs:
        return None
    last = runs[0] if all(run[:2] == run[2:] for run in runs) else runs[-1]
    return Block(runs[0][0], last[1], last[3])


def _seeds(step: ClipStep) -> tuple[int, int]:
    return step.seed, step.grasp_seed
