"""From a request's prompt or beat sheet to all that a shot is drawn from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ..clip import Clip, ClipStep
from ..errors import HandfulError
from ..hand.choice import hand_bodies
from ..hand.skeleton import Side, other_side
from ..language.plan import Cue, Plan, Step
from ..language.read import amended, describe, joined_prompt, read_prompt, step_words
from ..loop.looping import Looping, plan_loop
from ..marks import frame_at
from ..motion.given.inputs import behind_the_hands, with_whole_path
from ..motion.schedule import Schedule
from ..plan.conflicts import playable
from ..plan.jointed import with_parts_apart
from ..plan.lifting import weighed, with_hands_for_weight
from ..plan.staging import build_scene, hand_scale, names_in, subjects_of
from ..plan.tools import with_tools
from ..request import Request
from ..scene.joints.find import with_joints
from ..scene.mesh import Subject
from ..scene.scene import HandId
from ..sheet import BeatSheet, SheetStep, TimePin
from ..shot.pins import knots_of, pinned, usual_index
from ..shot.validate import validate_plan, validate_request, validate_subject

GRASP_SEEDS = 2**31  # more than a step has seeds

Reader = Callable[[str], Plan]


@dataclass(frozen=True, eq=False)
class Inputs:
    request: Request
    before: Schedule  # with the scene, and no strips
    asked: Plan  # as it was read
    plan: Plan  # as it is drawn
    steps: tuple[ClipStep, ...]  # those that were asked for, with their pins and no times
    read: Reader
    looping: Looping
    notes: tuple[str, ...]

    @property
    def reading(self) -> tuple[str, ...]:
        return ("follow the prop's own motion",) if self.request.path else describe(self.asked)


def read_inputs(subject: Subject, request: Request, earlier: Clip | None = None) -> Inputs:
    """Read a request. Notes that move a beat by so much are counted from where the `earlier` clip has it."""
    validate_request(request)
    validate_subject(subject)
    subject = subject if request.path else with_joints(subject, (*request.stage.objects, *request.stage.background))
    lines: Sequence[SheetStep] = request.sheet.steps if request.sheet else ()
    has_words = any(line.words.strip() for line in lines)
    request = replace(request, prompt=joined_prompt([line.words for line in lines])) if has_words else request
    (objects, performers), name, fps = names_in(subject, request), subject.name, request.fps
    pieces = sorted((piece.name for piece in subject.pieces), key=lambda name: name != subject.selected)

    def read(prompt: str) -> Plan:
        return read_prompt(prompt, name, objects, fps, performers, pieces)

    asked = read(request.prompt.strip() or ("hold it" if request.path else ""))
    lines = _one_for_each(lines, len(asked.steps), read if has_words else None)
    asked = replace(
        asked, steps=tuple(_amended(*each, fps, _hand_in(earlier, n)) for n, each in enumerate(zip(asked.steps, lines)))
    )
    if has_words or any(line.notes for line in lines):
        request = replace(request, prompt=joined_prompt(step_words(asked)))
    subject, request, plan = with_parts_apart(subject, request, with_tools(asked, subject, request))
    looping = plan_loop(asked, plan, request)
    asked, request, plan = looping.asked, looping.request, playable(looping.plan, looping.request, subject)
    directed = zip(asked.steps, _one_for_each(lines, len(asked.steps), None), step_words(asked))
    steps = tuple(_clip_step(number, *each, request, earlier) for number, each in enumerate(directed))
    validate_plan(plan, subjects_of(subject, request), request)
    subject, request = weighed(subject, request, plan)
    if request.path:
        request = with_whole_path(subject, request, plan.steps[0].action == "catch")
    scale, notes = hand_scale(subject, request, plan)
    scene = build_scene(subject, request, plan, scale, hand_bodies(request.mano))
    if request.grasp and not (request.stage.performer or request.path):
        scene = behind_the_hands(scene, request)
    before = Schedule(scene, {HandId(start.performer, start.side): start for start in request.starts})
    plan = with_hands_for_weight(plan, scene, request)
    return Inputs(request, before, asked, plan, steps, read, looping, tuple(notes))


def _one_for_each(lines: Sequence[SheetStep], count: int, read: Reader | None) -> list[SheetStep]:
    """Return a sheet's line for each of the steps that it says. A line of several steps directs the last of them."""
    if read is None or len(lines) == count:
        if len(lines) > count:
            raise HandfulError(f"The beats are for {len(lines)} steps, and the prompt has {count}.")
        return [*lines, *[SheetStep("")] * (count - len(lines))]
    found = [SheetStep("")] * count
    for number, line in enumerate(lines):
        found[min(len(read(joined_prompt([each.words for each in lines[: number + 1]])).steps), count) - 1] = line
    return found


def _hand_in(clip: Clip | None, number: int) -> Side | None:
    return next((beat.side for beat in clip.beats if beat.step == number), None) if clip else None


def _amended(step: Step, line: SheetStep, fps: float, used: Side | None) -> Step:
    """Return a step with a line's notes and seeds. "The other hand" is other than the one that was `used`."""
    for note in line.notes:
        is_swapped = used and not step.hand and amended(replace(step, hand=used), note, fps).hand == other_side(used)
        step = amended(replace(step, hand=used) if is_swapped else step, note, fps)
    return replace(step, seed=line.seed + GRASP_SEEDS * line.grasp_seed)


def _clip_step(
    number: int, step: Step, line: SheetStep, words: str, request: Request, earlier: Clip | None
) -> ClipStep:
    pins = _with_cues(line.pins, step.cues, number, request, earlier)
    return ClipStep(
        words, step.action, 0.0, 0.0, line.seed, line.grasp_seed, pins, step.manners, step.hesitation, step.looks
    )


def with_times_pinned(sheet: BeatSheet, request: Request, earlier: Clip) -> BeatSheet:
    """Return a clip's edited sheet with pins in place of each note that only moves beats, as "contact on 40" does."""
    lines = list(sheet.steps)
    for number, (line, old) in enumerate(zip(lines, earlier.steps)):
        if len(line.notes) == 1 and line.words == old.words:
            with suppress(HandfulError):  # the note may need the rest of its step
                step = amended(blank := Step(old.action), line.notes[0], request.fps)
                is_timing = step.cues and all(cue.moment not in ("start", "end") for cue in step.cues)
                if is_timing and replace(step, cues=()) == blank:
                    pins = _with_cues(line.pins, step.cues, number, request, earlier)
                    lines[number] = replace(line, notes=(), pins=pins)
    return replace(sheet, steps=tuple(lines))


def _with_cues(
    pins: tuple[TimePin, ...], cues: Sequence[Cue], number: int, request: Request, earlier: Clip | None
) -> tuple[TimePin, ...]:
    for cue in cues:
        pins = pinned(pins, TimePin(cue.moment, _time_of(cue, number, request, earlier), usual_index(cue.moment)))
    if early := next((pin for pin in pins if pin.time < 0), None):
        raise HandfulError(
            f"The {early.moment} of step {number + 1} is before the clip's first frame, {request.first_frame}."
        )
    return pins


def _time_of(cue: Cue, number: int, request: Request, earlier: Clip | None) -> float:
    """Return the seconds from the first frame that a cue stands for, on a whole frame."""
    if cue.frame is not None:
        return (cue.frame - request.first_frame) / request.fps
    if cue.delay is None:
        return round((cue.seconds or 0.0) * request.fps) / request.fps
    if earlier is None or number >= len(earlier.steps):
        raise HandfulError(f"Step {number + 1} has no time yet to move from, so give its {cue.moment} a frame.")
    step = replace(earlier.steps[number], pins=(TimePin(cue.moment, 0.0, usual_index(cue.moment)),))
    [knot] = knots_of(earlier.beats, {number: step})
    return (frame_at(knot.old, request.fps) + round(cue.delay * request.fps)) / request.fps
