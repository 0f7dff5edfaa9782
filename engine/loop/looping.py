"""What is drawn for a request that loops, and how its clip is finished."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

import numpy as np

from ..check.check import RATE, check
from ..clip import Clip
from ..errors import HandfulError
from ..language.plan import Plan, Step
from ..motion.motion import Motion
from ..motion.schedule import Schedule
from ..plan.actions import ACTIONS
from ..plan.joint_actions import JointStep
from ..plan.primitives import Press
from ..plan.repeats import main_gesture
from ..request import Request
from ..shot.assemble import assemble
from .closing import close_loop, closed_paths
from .cycle import Cut, Cycle, cut_clip
from .own_cycles import frames_in_step
from .paths import Paths
from .walk_back import is_elsewhere, walked_back
from .way_back import Names, with_way_back

SPOKEN = {"open_up": "open", "flip_open": "open", "flip_shut": "close"}  # the reader's actions for the planner's
SHORTEST = 0.4  # seconds
MOST_RETIMED = 2.0  # the factor by which a cycle's strokes may be quickened or slowed to fill a length


@dataclass(frozen=True, eq=False)
class Looping:
    asked: Plan  # for the reading, with the steps that were added
    plan: Plan  # to be drawn
    request: Request  # likewise
    cycle: Cycle | None = None

    def finish(self, clip: Clip, schedule: Schedule) -> Clip:
        """Return the clip of a schedule as a loop that has passed the check, if one was asked for."""
        if not self.request.loop:
            return clip
        if self.cycle:
            cut = self.cycle.find(schedule)
            clip, motion = self._cut(clip, schedule, cut), _cut_motion(schedule, cut)
        else:
            clip, schedule = self._returned(clip, schedule)
            seconds = (clip.frame_count - 1) / clip.fps
            motion = schedule.sample(np.linspace(0, seconds, max(round(seconds * RATE), 1) + 1))
        if clip.frame_count - 1 < SHORTEST * clip.fps:
            raise HandfulError(f"A loop must last at least {SHORTEST:g} seconds, so ask for a longer one.")
        clip = close_loop(clip)
        found = check(schedule.scene, closed_paths(Paths.of_motion(motion, RATE)).into_motion(motion))
        if found.faults and not self.request.allow_faults:
            raise HandfulError(f"The loop could not be closed cleanly, so try another seed: {found.faults[0]}.")
        return replace(clip, check=replace(found, figures=clip.check.figures | found.figures))

    def _returned(self, clip: Clip, schedule: Schedule) -> tuple[Clip, Schedule]:
        """Return the shot, made longer if its performers need that to be as they began."""
        request, drawn = self.request, schedule
        if not request.seconds and (schedule := walked_back(schedule)) is not drawn:
            clip = assemble(schedule, clip.check, request, clip.steps)
        performers = schedule.scene.performers.values()
        if away := next((each for each in performers if is_elsewhere(each, (clip.frame_count - 1) / clip.fps)), None):
            who = f"'{away.name}'" if away.name else "The performer"
            raise HandfulError(f"{who} would have to walk back as well, so leave Seconds out, or stand it nearer.")
        if (frames := frames_in_step(performers, clip.frame_count, clip.fps, not request.seconds)) > clip.frame_count:
            clip = assemble(schedule, clip.check, request, clip.steps, frames)
        return clip, schedule

    def _cut(self, clip: Clip, schedule: Schedule, cut: Cut) -> Clip:
        assert self.cycle
        seconds = self.cycle.seconds or cut.seconds
        if not 1 / MOST_RETIMED < seconds / cut.seconds < MOST_RETIMED:
            raise HandfulError(f"Those strokes take about {cut.seconds:.1f} seconds, and not {seconds:g}.")
        request = replace(self.request, fps=cut.rate(max(round(seconds * clip.fps), 1)))
        sampled = assemble(schedule, clip.check, request, clip.steps)
        whole = replace(clip, fps=sampled.fps, hands=sampled.hands, parts=sampled.parts)
        return cut_clip(whole, cut, clip.fps)


def plan_loop(asked: Plan, plan: Plan, request: Request) -> Looping:
    """Return what to draw. `plan` is the prompt's plan, `asked`, with its moving parts set apart.

    Raises HandfulError for what cannot loop.
    """
    if not (request.loop or asked.loop):
        is_idle = all(step.action == "idle" for step in plan.steps)
        return Looping(asked, plan, _off_the_table(plan, request) if is_idle else request)
    _check_request(request)
    request, held = replace(request, loop=True, source="scripted"), _held_at_first(request)
    first, *others = plan.steps
    if request.in_hand and not (others or request.starts) and Cycle.suits(first):
        return _cycle(asked, plan, request)
    if first.prop in held and not others and _is_plain_hold(first):
        asked, plan = (replace(each, steps=(replace(each.steps[0], action="idle"),)) for each in (asked, plan))
    steps, added = with_way_back(plan.steps, held)
    added = [replace(step, number=len(asked.steps) + number) for number, step in enumerate(added)]
    spoken = [replace(step, back=True) if _goes_back(step, own) else step for step, own in zip(asked.steps, steps)]
    spoken += [*asked.steps[len(steps) :], *(_as_spoken(step, asked, plan) for step in added)]
    return Looping(
        replace(asked, steps=tuple(spoken)), replace(plan, steps=(*steps, *added)), _off_the_table(plan, request)
    )


def _check_request(request: Request) -> None:
    if request.path:
        raise HandfulError("Hands that follow the prop's own motion end where it does, so they cannot loop.")
    if request.source in ("learned", "raw"):
        raise HandfulError("The learned source cannot end exactly where it began, so loop with Auto or Scripted.")
    if any(start.busy for start in request.starts):
        raise HandfulError("A hand is still busy with an earlier clip, so start the loop after that has ended.")


def _held_at_first(request: Request) -> Names:
    held = [
        None if start.holding == "this prop" else start.prop for start in request.starts if start.holding != "nothing"
    ]
    return [*held, None] if request.in_hand else held


def _off_the_table(plan: Plan, request: Request) -> Request:
    """Return the request without the table that is assumed under a prop, if that is held there and needs none."""
    waypoints = (waypoint for step in plan.steps for waypoint in ACTIONS[step.action].waypoints)
    needs_it = any(step.prop for step in plan.steps) or any(
        each.rests or each.landmark == "table" for each in waypoints
    )
    if needs_it or not request.in_hand or request.starts or request.stage.table_height is not None:
        return request
    return replace(request, stage=replace(request.stage, mid_air=True))


def _is_plain_hold(step: Step) -> bool:
    return step.action == "hold" and not (step.target or step.count or step.metres or step.height or any(step.offset))


def _cycle(asked: Plan, plan: Plan, request: Request) -> Looping:
    step, performer = plan.steps[0], request.stage.performer
    if step.cues or step.pause or step.hesitation:
        raise HandfulError("A cycle of strokes has no start to time or to hesitate at, so leave that out.")
    if step.count and isinstance(gesture := main_gesture(step), Press) and gesture.both:
        raise HandfulError("Two thumbs press unevenly, so give that cycle a length and no count.")
    if performer and performer.motion and len(performer.motion.times) > 1:
        raise HandfulError(f"'{performer.name}' is animated, and a cycle of strokes needs a body that keeps still.")
    cycle = Cycle(step, request.seconds or step.seconds or step.within)
    return Looping(asked, replace(plan, steps=(cycle.drawn,)), replace(request, seconds=None), cycle)


def _goes_back(asked: Step, planned: Step) -> bool:
    return asked.action == planned.action and planned.back and ACTIONS[planned.action].ending == "put down"


def _as_spoken(step: Step, asked: Plan, plan: Plan) -> Step:
    """Return an added step as the reader would give it. A part is called what the prompt called it."""
    spoken = Step(**{each.name: getattr(step, each.name) for each in fields(Step)})
    spoken = replace(
        spoken, action=SPOKEN.get(step.action, step.action), on_joint=step.on_joint or step.action in SPOKEN
    )
    if isinstance(step, JointStep) and len(asked.steps) == len(plan.steps):
        first = next(words for words, own in zip(asked.steps, plan.steps) if own.prop == step.prop)
        return replace(spoken, prop=first.prop, piece=first.piece)
    return spoken


def _cut_motion(schedule: Schedule, cut: Cut) -> Motion:
    """Return the cycle as the check reads it. It has no steps, whose goals were met by the whole action."""
    rate = cut.rate(max(round(cut.seconds * RATE), 1))
    rows = cut.rows(rate)
    whole = schedule.sample(np.arange(max(rows[-1], int(schedule.end * rate)) + 1) / rate)
    some = replace(
        whole,
        times=whole.times[rows],
        bystanders={hand: postures[rows] for hand, postures in whole.bystanders.items()},
        steady={hand: flags[rows] for hand, flags in whole.steady.items()},
    )
    return cut.of(Paths.of_motion(whole, rate)).into_motion(some)
