"""One attempt at an activity by one source of motion."""

from __future__ import annotations

from functools import partial

from ..errors import HandfulError
from ..language.plan import Step
from ..motion.builder import MotionBuilder
from ..motion.families import perform
from ..motion.given.source import GivenSource
from ..motion.given.trajectory import Trajectory
from ..motion.grasp_task import GraspTask
from ..motion.learned.models import load_models
from ..motion.learned.raw import raw
from ..motion.learned.scope import OutOfScope, check_posture, check_scope
from ..motion.learned.source import LearnedSource, cleaned
from ..motion.riding import Ride
from ..motion.scripted.hand_choice import begin_holding
from ..motion.scripted.source import ScriptedSource
from ..motion.steps import perform_steps
from ..motion.strip import Strip
from ..plan.repeats import roomiest, spelled_out
from .setup import Setup

SLOWEST, FASTEST = 1.25, 2.5  # how far timing is stretched or squeezed to a chosen length
STRETCH = 1.1  # when holds and strokes are added to fill a length, what is left to stretching
LAST_MOMENT = 0.12  # seconds of stillness that a scripted clip ends on
LOOKS_AHEAD = 3  # attempts, after which a grasp no longer has to serve later activities


def draw_scripted(setup: Setup, attempt: int) -> Strip:
    def build(spare_seconds: float) -> MotionBuilder:
        builder, steps, hand = setup.builder(attempt, 0), spelled_out(setup.activity.steps), setup.activity.hand
        source = ScriptedSource(builder, spare_seconds, roomiest(steps))
        if setup.request.in_hand and not builder.grasps:
            begin_holding(GraspTask.starting(builder, steps, hand), steps[0].hand or hand)
        perform_steps(builder, partial(perform, source), steps, _later(setup, attempt), hand)
        if source.spare_seconds or not setup.followed:
            builder.wait(source.spare_seconds + LAST_MOMENT * (not setup.followed))
        builder.timeline.seconds = builder.time
        return builder

    builder, seconds = build(setup.spare_seconds), setup.request.seconds
    if seconds and seconds > SLOWEST * builder.time:  # the same again, with longer holds or more strokes
        builder = build(seconds / STRETCH - builder.time)
    if seconds and seconds < builder.time / FASTEST:
        raise too_short(builder.time, seconds)
    return _strip(setup, builder, "scripted", attempt, {})


def draw_given(setup: Setup, attempt: int) -> Strip:
    builder, path = setup.builder(attempt, 0), setup.request.path
    assert path
    trajectory = Trajectory(setup.workspace, setup.workspace.motion_from_user(path.motion), setup.request.fps)
    GivenSource(builder, trajectory, setup.activity.hand).run(setup.activity.steps, path.holds)
    return _strip(setup, builder, "scripted", attempt, {})


def draw_learned(setup: Setup, attempt: int) -> Strip:
    request, models = setup.request, load_models(setup.request.models)
    check_scope(setup.workspace, setup.activity.steps, models, request)
    if setup.spare_seconds:
        raise OutOfScope("a length so far from the action's own")
    builder = setup.builder(attempt, 1)
    source = LearnedSource(builder, models, raw if request.source == "raw" else cleaned)
    perform_steps(builder, source, setup.activity.steps, _later(setup, attempt), setup.activity.hand)
    if request.source == "auto" and models.synthetic:
        check_posture(builder)
    if not builder.time / FASTEST <= (request.seconds or builder.time) <= SLOWEST * builder.time:
        raise OutOfScope("a length so far from the action's own")
    return _strip(setup, builder, "learned", attempt, {} if request.source == "raw" else source.cleanup.figures)


def too_short(natural: float, seconds: float) -> HandfulError:
    return HandfulError(f"That needs at least {natural / FASTEST + 0.1:.1f} seconds, not {seconds:g}.")


def _later(setup: Setup, attempt: int) -> tuple[Step, ...]:
    return setup.activity.later if attempt < LOOKS_AHEAD else ()


def _strip(setup: Setup, builder: MotionBuilder, source: str, attempt: int, figures: dict[str, float]) -> Strip:
    """Return a builder's timeline as a strip.

    A lone activity is played in the request's seconds, and any other at the setup's speed.
    """
    request, timeline, timing = setup.request, builder.timeline, setup.timing
    speed = (
        timeline.seconds * request.fps / max(round(request.seconds * request.fps), 1)
        if request.seconds
        else setup.speed
    )
    ride = Ride(timeline, builder.workspace, builder.bodies, setup.anchors, request.in_hand) if setup.anchors else None
    return Strip(setup.activity, builder, source, attempt, timing.start, speed, timing.takeovers, ride, figures)
