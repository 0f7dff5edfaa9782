"""Touching a thing without a grasp: one step's segments."""

from __future__ import annotations

from ...language.plan import Step
from ...request import HandChoice
from ..scripted.source import ScriptedSource


def perform(source: ScriptedSource, steps: tuple[Step, ...], later: tuple[Step, ...], hand: HandChoice) -> None:
    """Add the first of some steps to the source's builder."""
    source(steps, later, hand)
