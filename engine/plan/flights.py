"""Throws and their catches, written out as the steps that each performer does."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..errors import HandfulError
from ..hand.skeleton import SIDES
from ..language.plan import OPPOSITE, Step
from ..scene.scene import Scene
from .flight_actions import LAUNCHES
from .repeats import implied_by


def with_catches(steps: tuple[Step, ...], scene: Scene) -> tuple[Step, ...]:
    """Return the steps with each flight written out once for each time, and followed by its catch if it has one.

    A throw that another performer catches has that one as its `recipient`, by its key in `Scene.performers`.
    """
    written: list[Step] = []
    pending = list(steps)
    while pending:
        step = pending.pop(0)
        if step.action == "catch" and scene.named[step.prop].motion is None:
            name = scene.named[step.prop].name
            raise HandfulError(f"Nothing sends '{name}' flying, so say who tosses it first, or key its flight.")
        if step.action not in LAUNCHES:
            written.append(step)
            continue
        catch = None
        if pending and pending[0].action == "catch" and scene.named[pending[0].prop] is scene.named[step.prop]:
            catch = pending.pop(0)
        elif step.recipient is not None or (step.count and step.direction == "up"):
            catcher = step.performer if step.recipient is None else _key(step.recipient, scene) or None
            catch = replace(implied_by(step, "catch"), prop=step.prop, performer=catcher)
        if catch is None:
            written += [replace(step, count=None)] * (step.count or 1)
            continue
        if step.target:
            raise HandfulError(
                f"A prop that is aimed at '{step.target}' cannot be caught, so leave one of the two out."
            )
        has_a_hand = any(each.hand and (each.prop, each.performer) == (step.prop, step.performer) for each in written)
        if catch.performer == step.performer and catch.hand in SIDES and not (step.hand or has_a_hand):
            step = replace(step, hand=OPPOSITE[catch.hand])
        written += _rally(step, catch)
    return tuple(written)


def _key(name: str, scene: Scene) -> str:
    return name if name in scene.performers else ""


def _rally(throw: Step, catch: Step) -> Iterator[Step]:
    """Yield a throw and its catch as often as either is counted.

    Two hands take turns. Another performer throws the prop back in between.
    """
    count, is_own = throw.count or catch.count or 1, (throw.performer or "") == (catch.performer or "")
    throw = replace(throw, count=None, recipient=None if is_own else catch.performer or "")
    catch = replace(catch, count=None, together=False)
    for number in range(count):
        if number and not is_own:
            yield replace(throw, performer=catch.performer, recipient=throw.performer or "", hand=None, together=False)
            yield replace(catch, performer=throw.performer, hand=throw.hand)
        elif number and {throw.hand, catch.hand} == set(SIDES):
            throw, catch = replace(throw, hand=catch.hand), replace(catch, hand=throw.hand)
        yield replace(throw, together=throw.together and not number)
        yield catch
