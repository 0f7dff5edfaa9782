"""What a plan implies about its tools: that what is fired is a gun, and that closing a bottle puts its cap back."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..arrays import length
from ..language.caps import names_a_cap
from ..language.plan import Plan, Step
from ..request import Request
from ..scene.mesh import Mesh, Subject
from .actions import ACTIONS
from .repeats import implied_by
from .staging import subjects_of

IMPLIED_KINDS = {"fire": "pistol", "sweep": "broom", "cut": "scissors"}  # of an unnamed prop
VAGUE_KINDS = (None, "tool")
CAPPED_KINDS = ("bottle", "jar", "can")
FURTHEST_CAP = 1.2  # metres from a bottle to a cap that an earlier clip took off it


def with_tools(plan: Plan, subject: Subject, request: Request) -> Plan:
    """Return the plan with the kinds that its actions imply, and with a step for each cap that goes back on."""
    if request.path:
        return plan
    wholes: dict[str | None, Subject] = dict([(None, subject), *subjects_of(subject, request).items()])
    kinds: dict[str | None, str | None] = dict([(None, plan.kind), *plan.kinds.items()])
    for step in plan.steps:
        if step.prop in wholes and (kind := _implied_kind(step, kinds.get(step.prop), wholes[step.prop])):
            kinds[step.prop] = kind
    named = {name: kind for name, kind in kinds.items() if name is not None}
    return replace(plan, steps=tuple(_recapped(plan, wholes, kinds, request)), kind=kinds[None], kinds=named)


def _implied_kind(step: Step, kind: str | None, whole: Subject) -> str | None:
    roles = {piece.joint.role for piece in whole.pieces if piece.joint and piece.joint.moves}
    may_spray = step.action == "squeeze" or (step.action == "fire" and kind is not None)
    if may_spray and kind in (*CAPPED_KINDS, None) and ("trigger" in roles or "spray" in whole.name.lower()):
        return "spray"
    if kind not in VAGUE_KINDS:
        return None
    if step.action in ("open", "close", "squeeze"):
        return "scissors" if "jaw" in roles else None
    return IMPLIED_KINDS.get(step.action)


def _own_cap(whole: Subject) -> Mesh | None:
    """Return a prop's piece that is named as a cap and hangs on no hinge."""
    caps = (piece for piece in whole.pieces if piece.name != whole.name and names_a_cap(piece.name))
    return next((cap for cap in caps if not (cap.joint and cap.joint.moves)), None)


def _stray_cap(whole: Subject, wholes: dict[str | None, Subject]) -> str | None:
    """Return the name of the nearest cap that is no longer on a prop."""
    if any(piece.joint and piece.joint.moves for piece in whole.pieces) or _own_cap(whole):
        return None
    middle = whole.whole.vertices.mean(axis=0)
    caps = {name: each for name, each in wholes.items() if name and names_a_cap(name) and each is not whole}
    gaps = {name: float(length(cap.whole.vertices.mean(axis=0) - middle)) for name, cap in caps.items()}
    return min((name for name in gaps if gaps[name] < FURTHEST_CAP), key=gaps.__getitem__, default=None)


def _recapped(
    plan: Plan, wholes: dict[str | None, Subject], kinds: dict[str | None, str | None], request: Request
) -> Iterator[Step]:
    """Yield the steps. One that closes an open bottle becomes its cap's, after a hand has steadied the bottle."""
    starts = (None if start.holding == "this prop" else start.prop for start in request.starts)
    held, opened = {wholes[name] for name in starts if name in wholes}, set()
    for step in plan.steps:
        whole, cap = wholes.get(step.prop), None
        if whole and step.action == "close" and not (step.on_joint or step.share or step.degrees):
            own = _own_cap(whole)
            cap = own.name if own and whole in opened else None
            cap = cap or (_stray_cap(whole, wholes) if kinds.get(step.prop) in (*CAPPED_KINDS, None) else None)
        if whole and cap:
            if whole not in held:
                yield replace(implied_by(step, "grab"), prop=step.prop, performer=step.performer)
            yield replace(step, action="recap", prop=cap, target=whole.name, piece=None)
            opened.discard(whole)
            continue
        yield step
        if whole and step.action == "open":
            opened.add(whole)
        if whole and step.action in ACTIONS:
            held = held - {whole} if ACTIONS[step.action].ending != "keep" else held | {whole}
