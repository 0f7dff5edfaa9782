"""The steps that undo a plan, so that it ends as it began."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..errors import HandfulError
from ..language.plan import Step, Way
from ..plan.actions import ACTIONS
from ..plan.handling import MOVED
from ..plan.joint_actions import JointStep
from ..plan.joint_values import way_of

Names = Collection[str | None]  # of props, as steps have them

SAME_VALUE = 1e-3  # radians or metres within which a joint is as it was
REVERSED_WAYS: dict[Way | None, Way] = {"up": "down", "down": "up", "left": "right", "right": "left"}
LIDS = {"flip_open": "flip_shut", "flip_shut": "flip_open"}
STAYS_PUT = ("grab", "idle", "let_go")  # handling that does not move a prop from its place


def with_way_back(steps: Sequence[Step], held: Names) -> tuple[list[Step], list[Step]]:
    """Return the steps, made exact where they already bring something back, and those to add after them.

    `held` are the props that are in a hand at the first frame. Raises HandfulError for what cannot be undone.
    """
    if any(step.action == "recap" for step in steps):
        raise HandfulError("A cap that has been off does not sit exactly as it did, so that cannot loop.")
    steps = list(steps)
    added: list[tuple[int, Step]] = []  # each with the number of the step that it undoes, since the last goes first
    for name in dict.fromkeys(step.prop for step in steps):
        own = [number for number, step in enumerate(steps) if step.prop == name]
        added += _flips_back(steps, own)
        if moves := [number for number in own if _moves_it(steps[number])]:
            added += _held_again(steps, moves) if name in held else _put_back(steps, moves)
    added += _joints_back(steps, {number for number, _ in added})
    return steps, [step for _, step in sorted(added, key=lambda pair: -pair[0])]


def _moves_it(step: Step) -> bool:
    """Return whether a step takes its prop in hand or shifts it."""
    family = ACTIONS[step.action].family
    return step.action == "shove" if family == "touch" else family != "joint"


def _undoing(step: Step, action: str) -> Step:
    """Return a step with the same prop that goes on in the same way, by whoever has that prop afterwards."""
    who = step.performer if step.recipient is None else step.recipient or None
    return Step(action, prop=step.prop, performer=who, pace=step.pace, manners=step.manners, looks=step.looks)


def _put_back(steps: list[Step], moves: list[int]) -> Iterator[tuple[int, Step]]:
    own, last = [steps[number] for number in moves], steps[moves[-1]]
    if all(step.action in STAYS_PUT and not step.target for step in own):
        if last.action != "let_go":
            yield moves[0], _undoing(last, "let_go")
        return
    is_elsewhere = any(_leaves_it_elsewhere(step) for step in own)
    if last.action in ("put_down", "let_go") and (last.back or not is_elsewhere):
        steps[moves[-1]] = replace(last, back=True)
    else:
        yield moves[0], replace(_undoing(last, "put_down"), back=True)


def _leaves_it_elsewhere(step: Step) -> bool:
    ending = ACTIONS[step.action].ending
    return (
        step.action in MOVED
        or ending == "leave"
        or (ending in ("put down", "let go") and bool(step.target or any(step.offset)))
    )


def _held_again(steps: list[Step], moves: list[int]) -> Iterator[tuple[int, Step]]:
    own, last = [steps[number] for number in moves], steps[moves[-1]]
    if any(ACTIONS[step.action].ending != "keep" or step.recipient is not None for step in own):
        raise HandfulError(
            "A loop that begins with the prop in the hand cannot let go of it, so loop the whole action."
        )
    if last.action != "bring_back" and any(step.action not in STAYS_PUT for step in own):
        yield -1, _undoing(last, "bring_back")


def _flips_back(steps: list[Step], own: list[int]) -> Iterator[tuple[int, Step]]:
    """Yield the steps that leave a lid or a switch as it was."""
    for actions in (LIDS, {"flip": "flip"}):
        flips = [number for number in own if steps[number].action in actions]
        if sum(steps[number].count or 1 for number in flips) % 2:
            last = steps[flips[-1]]
            share = None if last.share is None else 1 - last.share
            undoing = _undoing(last, actions[last.action])
            yield (
                flips[-1],
                replace(undoing, piece=last.piece, share=share, direction=REVERSED_WAYS.get(last.direction)),
            )


def _joints_back(steps: list[Step], undone: set[int]) -> Iterator[tuple[int, Step]]:
    """Yield the steps that move each part back. One that was open while another step had its effect opens again."""
    worked = {number: step for number, step in enumerate(steps) if isinstance(step, JointStep)}
    for name in dict.fromkeys(step.prop for step in worked.values()):
        own = {number: step for number, step in worked.items() if step.prop == name}
        (first, opening), (last, closing) = min(own.items()), max(own.items())
        meanwhile = [number for number in sorted(undone, reverse=True) if first < number < last]
        visits = [(number, next(s.start for n, s in own.items() if n > number)) for number in meanwhile]
        value = closing.goal
        for number, goal in (*((number + 1, goal) for number, goal in visits), (first, opening.start)):
            if abs(goal - value) > SAME_VALUE:
                yield number, _joint_step(closing, value, goal)
                value = goal
        if abs(closing.goal - opening.start) <= SAME_VALUE:
            steps[last] = replace(closing, enough=closing.goal)


def _joint_step(like: JointStep, start: float, goal: float) -> JointStep:
    """Return a step that moves a part between two values, with the words that say so."""
    mechanism, joint, plain = like.mechanism, like.mechanism.joint, _undoing(like, "close")
    if joint.kind == "hinge" and not mechanism.is_panel:
        degrees = round(float(np.degrees(abs(goal - start))), 2)
        plain = replace(plain, action="turn", degrees=degrees, direction=way_of(mechanism, start, goal))
    elif abs(goal - joint.shut) <= SAME_VALUE:
        plain = replace(plain, on_joint=True)
    elif joint.opened != joint.shut:
        action = "open_up" if abs(goal - joint.shut) > abs(start - joint.shut) else "close"
        share = round((goal - joint.shut) / (joint.opened - joint.shut), 4)
        plain = replace(plain, action=action, on_joint=True, share=share)
    else:
        metres = round(abs(goal - start), 4)
        plain = replace(plain, action="slide", metres=metres, direction=way_of(mechanism, start, goal))
    return JointStep(
        **vars(plain),
        start=start,
        goal=goal,
        enough=goal,
        mechanism=like.mechanism,
        scale=like.scale,
        steadied=like.steadied,
    )
