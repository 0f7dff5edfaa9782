"""Letting a prop fly, and catching it: one step's segments."""

from __future__ import annotations

from dataclasses import replace

from ...arrays import Array
from ...language.plan import Step
from ...plan.flight_actions import CAUGHT
from ...plan.spots import place_to_rest
from ...plan.workspace import own_motion
from ...request import HandChoice
from ..builder import MotionBuilder
from ..grasp_task import GraspTask
from ..scripted.hand_choice import take
from ..scripted.put_down import set_down
from ..scripted.source import ScriptedSource
from .air import Air
from .catch import Catch, catching_sides, named_sides
from .free_hand import go_to_rest
from .throw import StuckInHand, Throw

HELD_STILL = 0.3  # seconds after a catch that nothing follows


def perform(source: ScriptedSource, steps: tuple[Step, ...], later: tuple[Step, ...], hand: HandChoice) -> None:
    """Add the first of some steps to the source's builder."""
    builder = source.builder
    if steps[0].action != "catch":
        _launch(builder, steps, later, hand)
        return
    if not builder.timeline.flights:
        _receive(builder, steps[0], hand)
    if not steps[1:]:
        builder.wait(steps[0].seconds or HELD_STILL)


def _launch(builder: MotionBuilder, steps: tuple[Step, ...], later: tuple[Step, ...], hand: HandChoice) -> None:
    """Add a drop, toss or throw, with the catch if the same performer makes one."""
    step, catch = steps[0], next(iter(steps[1:2]), None)
    task, inherited = GraspTask.starting(builder, steps[:1], hand), bool(builder.grasps)
    Throw(builder, step, "same" if catch else None, bool(later)).check_possible()
    take(task, hand)
    try:
        _throw(builder, step, catch, bool(later))
    except StuckInHand:  # such as with a finger through a handle, from the step before
        if not inherited or builder.workspace.table_height is None or builder.setbacks < 1:
            raise
        if not builder.resting:
            set_down(task, None)
        builder.release(*builder.grasps, briefly=True)
        take(task, hand)
        _throw(builder, step, catch, bool(later))


def _throw(builder: MotionBuilder, step: Step, catch: Step | None, is_fetched: bool) -> None:
    thrown, timeline = dict(builder.grasps), builder.timeline
    sides = [] if catch is None else named_sides(builder, catch.hand or "auto") or list(thrown)
    catcher = None if not sides else "same" if set(sides) == set(thrown) else "both" if len(sides) == 2 else "other"
    throw = Throw(builder, step, catcher, is_fetched and not catch)
    throw.add()
    flight = timeline.flights[-1]
    for side in (side for side in thrown if side not in sides):
        go_to_rest(builder, side, timeline.poses, flight.end)
    if catch:
        builder.step, incoming = catch.number, replace(timeline, link_segments=list(timeline.link_segments)).poses
        task = GraspTask(builder, CAUGHT, (catch,))
        Catch(task, incoming, flight.end, throw.air.stretch).add(sides, thrown, flight.end - flight.start)
        builder.chosen_for = None
        return
    if step.recipient is None:
        builder.set_down()
    builder.skip_to(max(flight.end, *(builder.free_at[side] for side in thrown)), builder.pose)


def _receive(builder: MotionBuilder, step: Step, hand: HandChoice) -> None:
    """Add the catch of a prop that another performer or the user's keys send, at the builder's time."""
    workspace, moment = builder.workspace, builder.time
    sides = catching_sides(builder, hand)

    def incoming(times: Array) -> Array:
        return workspace.motion_from_user(workspace.poses_of(workspace.handled, times))

    builder.timeline.since = moment
    builder.rest = _place_to_put(builder, 1 if sides[0] == "left" else -1)
    Catch(GraspTask(builder, CAUGHT, (step,)), incoming, moment, Air.of(workspace).stretch).add(sides, {}, moment)


def _place_to_put(builder: MotionBuilder, leftward: int) -> Array:
    """Return the (4, 4) pose in which a caught prop would be put down: as it first stood, but near its catcher."""
    workspace, prop = builder.workspace, builder.workspace.handled
    first = own_motion(prop.home, prop.origin, workspace.scale)
    return place_to_rest(replace(workspace, home=first), leftward, False, builder.time)
