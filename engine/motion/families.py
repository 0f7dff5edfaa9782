"""The scripted source of every family of actions."""

from __future__ import annotations

from contextlib import nullcontext

from ..language.plan import Step
from ..plan.actions import ACTIONS
from ..request import HandChoice
from .finger_poses import put_back
from .flight import source as flight
from .jointed import source as jointed
from .scripted.source import ScriptedSource
from .tools import source as tools
from .tools.links import as_it_stands, keep_ajar
from .touch import source as touch

FAMILIES = {
    "handling": ScriptedSource.__call__,
    "joint": jointed.perform,
    "touch": touch.perform,
    "flight": flight.perform,
    "tool": tools.perform,
}


def perform(source: ScriptedSource, steps: tuple[Step, ...], later: tuple[Step, ...], hand: HandChoice) -> None:
    """Have its own family add the first of some steps to the source's builder."""
    keep_ajar(source.builder)
    family = "tool" if tools.takes_over(source, steps, hand) else ACTIONS[steps[0].action].family
    with nullcontext() if family == "joint" else as_it_stands(source.builder):
        FAMILIES[family](source, steps, later, hand)
        following = (*steps[1:], *later)[:1]
        if steps[0].fingers and following and following[0].fingers != steps[0].fingers:
            put_back(source.builder)
