"""What a prompt involves, found from names alone, so that a caller knows which parts of its scene to read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .hand.skeleton import SIDES, Side
from .language import read
from .language.plan import PAIRED, Step
from .plan.flight_actions import LAUNCHES
from .runtime.offload import runs_networks

TWO_HANDED = {*PAIRED, "offhand"}


@dataclass(frozen=True)
class Outline:
    handled: tuple[str, ...]  # the names of the props, in the order of first use
    targets: tuple[str, ...]  # of the other objects that steps are aimed at
    # For each who acts, in order: the hands that they cannot do without. "" is the stage's performer.
    actors: dict[str, frozenset[Side]]
    recipients: tuple[str, ...]
    flies: bool = False  # some step lets a prop fly


@runs_networks
def outline(
    prompt: str,
    selected: str,
    objects: Sequence[str],
    performers: Mapping[str, Sequence[str]],
    fps: float,
    pieces: Sequence[str] = (),
) -> Outline:
    """Read a prompt as `animate` will. `performers` has, for each one's name, all objects from the nearest on."""
    steps = read.read_prompt(prompt, selected, objects, fps, {"": [selected, *objects], **performers}, pieces).steps
    handled = dict.fromkeys(step.prop or selected for step in steps)
    actors: dict[str, frozenset[Side]] = {}
    for step in steps:
        actors[step.performer or ""] = actors.get(step.performer or "", frozenset()) | _needed_hands(step)
    return Outline(
        tuple(handled),
        tuple(dict.fromkeys(step.target for step in steps if step.target and step.target not in handled)),
        actors,
        tuple(dict.fromkeys(step.recipient for step in steps if step.recipient)),
        any(step.action in LAUNCHES for step in steps),
    )


@runs_networks
def first_handled(prompt: str, objects: Sequence[str], performers: Mapping[str, Sequence[str]]) -> str:
    """Return the name of the first object that a prompt handles when nothing is selected."""
    return read.first_prop(prompt, objects, {"": objects, **performers})


def _needed_hands(step: Step) -> frozenset[Side]:
    takes_two = step.action in TWO_HANDED or step.is_helped
    return frozenset(side for side in SIDES if step.hand in (side, "both") or takes_two)
