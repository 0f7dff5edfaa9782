"""Drawing some of a clip's steps again, between the frames of the steps before and after them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import rigid
from ..clip import Check, Clip
from ..errors import HandfulError
from ..hand.joints import Posture, linkage_of
from ..hand.skeleton import Side
from ..language.plan import Step
from ..marks import SAME_MOMENT, frame_at
from ..motion.schedule import Schedule
from ..plan.activities import RELEASING, Activity, activities_of
from ..plan.directions import moves_the_hold
from ..request import HandStart, Progress
from ..scene.blocking import KEY_STEP, Blocking
from ..scene.scene import HandId
from ..shot.assemble import assemble
from ..shot.pins import Knot
from ..shot.sequencer import sequence
from .channels import COASTS, hand_with, key_of, part_name
from .inputs import Inputs
from .on_time import on_time
from .relocate import is_far, resting_elsewhere
from .replay import Replay
from .review import Reviewer, combined
from .revision import Revision
from .splice import Splice, done

FITS = (0.62, 1.5)  # the least and the most that a step's length is multiplied by, to fill its old place
SEAM_DELAYS = (0.0, 0.5)  # seconds more that the later steps may wait
RISES_AFTER = 0.2  # seconds after a step, within which a move of the legs still belongs to it
UPRIGHT = 0.999  # the cosine of a tilt that is none
MOST_DRAWS = 4
OF_THE_GRASP = ("prop", "performer", "hand", "part", "grip", "quarter", "fingers", "digit")
OF_THE_LENGTH = ("action", "prop", "target", "pace", "count", "seconds", "manners", "pause", "hesitation", "text")
OF_THE_PLACE = (
    "action",
    "prop",
    "target",
    "offset",
    "height",
    "metres",
    "degrees",
    "direction",
    "share",
    "back",
    "into",
)


@dataclass(frozen=True)
class Block:
    """The old steps from `first` up to `last`, and the new ones from `first` up to `end` that take their place."""

    first: int
    last: int
    end: int

    def until(self, last: int) -> Block:
        """Return the block with the later steps up to an old number too."""
        return replace(self, last=max(last, self.last), end=self.end + max(last - self.last, 0))


class _MisfitError(HandfulError):
    """The new steps leave things otherwise than the old steps up to some number need them."""

    def __init__(self, words: str, last: int) -> None:
        super().__init__(words)
        self.last = last


@dataclass(frozen=True, eq=False)
class Redraw:
    old: Clip
    old_steps: tuple[Step | None, ...]  # as they were read; None if that can no longer be done
    inputs: Inputs
    block: Block
    report: Progress
    may_shift: bool  # later frames may move in time, since nothing that the user has keyed moves among them
    keeps_hands: bool = True

    def revision(self) -> Revision:
        """Return the clip with the block drawn again, and with as few steps round it as will do."""
        redraw, refusals = replace(self, block=self._whole(self.block)), list[HandfulError]()
        while len(refusals) < MOST_DRAWS:
            block, count = redraw.block, len(self.old.steps)
            try:
                return redraw._drawn()
            except _MisfitError as misfit:
                refusals.append(misfit)
                last = count if len(refusals) == MOST_DRAWS - 1 else misfit.last
                redraw = replace(redraw, block=self._whole(block.until(last)))
            except HandfulError as refusal:
                refusals.append(refusal)
                if (first := redraw._taken_in()) == block.first and not (redraw.keeps_hands and redraw._old_hands):
                    raise
                redraw = replace(
                    redraw, block=self._whole(replace(block, first=first)), keeps_hands=first < block.first
                )
        raise HandfulError(str(refusals[-1]))

    def _whole(self, block: Block) -> Block:
        """Return a block that parts no steps that happen together, in the old clip or in the new."""
        old, new = self.old_steps, self.inputs.asked.steps

        def is_joined(steps: tuple[Step | None, ...], number: int) -> bool:
            step = steps[number] if 0 < number < len(steps) else None
            return bool(step and (step.together or step.action == "catch"))

        while is_joined(old, block.first) or is_joined(new, block.first):
            block = replace(block, first=block.first - 1)
        while block.last < len(old) and (is_joined(old, block.last) or is_joined(new, block.end)):
            block = block.until(block.last + 1)
        return block

    def _taken_in(self) -> int:
        """Return the step that took up what the block's first step handles or aims at, or else the block's first."""
        step, scene = self.inputs.plan.steps, self.inputs.before.scene
        own = [each for each in step if each.number == self.block.first]
        names = {scene.named[each.prop].name for each in own} | {each.target for each in own}
        beats = [b for b in self.old.beats if b.step < self.block.first and b.part in names]
        return next((beat.step for beat in beats[::-1] if beat.kind == "contact"), self.block.first)

    def _pairs(self) -> Iterator[tuple[int, Step | None, Step]]:
        """Yield each new step's number with the old step that it stands for, if there is one, and itself."""
        block, new = self.block, self.inputs.asked.steps
        olds = {self.old.steps[n].words: self.old_steps[n] for n in range(block.first, block.last)}
        for number in range(block.first, block.end):
            in_place = self.old_steps[number] if block.last == block.end else None
            yield number, olds.get(self.inputs.steps[number].words, in_place), new[number]

    def _keeps(self, names: tuple[str, ...]) -> bool:
        return self.block.last == self.block.end and all(_agree(old, new, names) for _, old, new in self._pairs())

    @cached_property
    def _replay(self) -> Replay:
        scene, first = self.inputs.before.scene, self.block.first
        cast = {"": self.old.stage.performer} | {partner.name: partner for partner in self.old.stage.partners}
        cuts, performers = Replay(self.old, scene, self.inputs.plan, first).cuts, dict(scene.performers)
        for who, performer in scene.performers.items():
            if first and (own := cast.get(who)) and own.blocking:
                cut = min((time for key, time in cuts.items() if key[:1] == (who,)), default=0.0)
                until = done(self.old, first) + RISES_AFTER
                performers[who] = performer.blocked(_begun(own.blocking, max(until, cut if cut < np.inf else 0), until))
        return Replay(self.old, replace(scene, performers=performers), self.inputs.plan, first)

    def _before(self) -> Schedule:
        """Return the earlier steps, with the hands that only later ones use waiting where they do."""
        replay = self._replay
        schedule = replay.schedule(self.inputs.before)
        waiting = {}
        for hand in self.old.hands:
            key, starts_free = key_of(hand), all(contact.first for contact in hand.contacts)
            is_later = any(b.step >= self.block.last and key == (b.performer, b.side) for b in self.old.beats)
            waits = self.block.first or (is_later and starts_free)
            if waits and key not in schedule.hands and key.performer in schedule.scene.performers:
                posed = hand_with(hand, replay.rows(key, np.array([min(replay.cuts[key] + COASTS, schedule.done)])))
                waiting[key] = HandStart(key.side, posed.pose[0], posed.wrist_position[0], performer=key.performer)
        return replace(schedule, starts=schedule.starts | waiting)

    @cached_property
    def _old_hands(self) -> dict[tuple[str, str], list[tuple[Side, str, Posture]]]:
        """The grasps with which the old block's first step of each performer and prop ended up holding it."""
        old, block = self.old, self.block
        found: dict[tuple[str, str], list[tuple[Side, str, Posture]]] = {}
        for phase in (phase for phase in old.phases if block.first <= phase.step < block.last):
            frame = min(round(min(phase.end, old.steps[phase.step].end - SAME_MOMENT) * old.fps), old.frame_count - 1)
            motion, grasps = next(part.motion for part in old.parts if part.name == phase.part), []
            for hand in (hand for hand in old.hands if hand.performer == phase.performer):
                own = (c for c in hand.contacts if part_name(old, c.part) == phase.part and c.first <= frame <= c.last)
                if (contact := next(own, None)) and contact.first >= old.steps[block.first].start * old.fps:
                    at = np.array([min(max(frame, contact.first + round(old.fps)), (frame + contact.last) // 2)])
                    at = np.minimum(at, max(contact.last - round(old.fps / 2), (contact.first + contact.last) // 2))
                    linkage = linkage_of(self.inputs.before.scene.hands[hand.model.side].model)
                    posture = linkage.from_pose(hand.pose[at], hand.wrist_position[at])
                    grasps.append((hand.model.side, contact.grip, posture.moved(np.linalg.inv(motion[at]))))
            if grasps and phase.action != "offhand":
                found.setdefault((phase.performer, phase.part), grasps)
        return found

    def _activities(self) -> list[Activity]:
        block, inputs, found, seen = self.block, self.inputs, [], set()
        pairs = {number: (old, new) for number, old, new in self._pairs()}
        for activity in activities_of(inputs.plan, inputs.before.scene, inputs.request):
            if not (steps := tuple(step for step in activity.steps if block.first <= step.number < block.end)):
                continue
            ahead = tuple(step for step in activity.steps if step.number >= block.end)
            implied = activity.implied and not ahead
            activity = replace(activity, steps=steps, later=(*ahead, *activity.later), implied=implied)
            key, number = (activity.performer, activity.prop.name), steps[0].number
            (old, new), grasps = pairs[number], self._old_hands.get(key, []) if key not in seen else []
            if self.keeps_hands and grasps and _agree(old, new, ("hand", "quarter")) and not activity.takes_two:
                activity = replace(activity, hand="both" if len(grasps) == 2 else grasps[0][0])
            if self.keeps_hands and grasps and self._keeps_grasp(number, old, new, activity):
                activity = replace(activity, grasps=tuple(grasps))
            found.append(activity)
            seen.add(key)
        return found

    def _keeps_grasp(self, number: int, old: Step | None, new: Step, activity: Activity) -> bool:
        """Return whether a step is to keep its grasp. With another seed, it does only for the sake of later steps."""
        if (
            old is None
            or not _agree(old, new, ("action", *OF_THE_GRASP))
            or (moves_the_hold(new) and old.offset != new.offset)
        ):
            return False
        was, now = self.old.steps[self.old_steps.index(old)], self.inputs.steps[number]
        goes_on = activity.steps[-1].action not in RELEASING and bool(activity.later)
        is_retried = number in self.inputs.request.redraws
        return was.grasp_seed == now.grasp_seed and (goes_on or (was.seed == now.seed and not is_retried))

    def _assembled(self, schedule: Schedule, frames: int | None = None) -> Clip:
        inputs = self.inputs
        clip = assemble(
            schedule, Check({}), replace(inputs.request, seconds=None), inputs.steps[: self.block.end], frames
        )
        return replace(clip, steps=(*self.old.steps[: self.block.first], *clip.steps[self.block.first :]))

    def _sequenced(self, schedule: Schedule, activities: list[Activity]) -> Schedule:
        request = replace(self.inputs.request, seconds=None)
        request = replace(request, in_hand=False, grasp=()) if schedule.strips else request
        return sequence(schedule, activities, request, self.report, True).schedule if activities else schedule

    def _drawn(self) -> Revision:
        block, old = self.block, self.old
        schedule = self._sequenced(self._before(), self._activities())
        if not schedule.strips:
            raise _MisfitError("No step is left.", block.last + 1)
        splice = Splice(old, self._assembled(schedule), block.first, block.last)
        if put_down := self._freeing(splice, schedule):
            schedule = self._sequenced(schedule, put_down)
            splice = replace(splice, new=self._assembled(schedule))
        self._check_fits(splice)
        reviewer, faults = Reviewer(self.inputs.before, self.inputs.plan), list[str]()
        for timed in self._timings(splice, schedule):
            revision = self._landed(timed, reviewer).revision()
            revision = replace(revision, clip=replace(revision.clip, poses=old.poses))
            found = reviewer.review(revision, old)
            faults += found.faults
            is_last_word = not splice.has_rest and self.inputs.request.allow_faults
            if not found.faults or is_last_word:
                return replace(revision, clip=replace(revision.clip, check=combined(old.check, found)))
        words = f"With that change {' and '.join(faults[:1])}." if faults else "The later steps cannot move in time."
        if not splice.has_rest:
            raise HandfulError(words)
        raise _MisfitError(words, block.last + 1 if faults else len(old.steps))

    def _freeing(self, splice: Splice, schedule: Schedule) -> list[Activity]:
        """Return put-downs of what the new steps leave in a hand, where the later steps need that hand or that prop."""
        (was, now), uses = splice.held, splice.next_uses
        needed = (
            hand
            for hand, name in now.items()
            if name not in was.values() and min(uses.get(hand, np.inf), uses.get(name, np.inf)) < np.inf
        )
        props = {schedule.held.get(hand): hand.performer for hand in needed if self.block.end > self.block.first}
        step = Step("put_down", number=self.block.end - 1)
        may = schedule.scene.table_height is not None
        return [Activity(who, prop, (step,), implied=True) for prop, who in props.items() if prop and may]

    def _check_fits(self, splice: Splice) -> None:
        """Raise `_MisfitError` if a later step needs a hand, a prop or a performer as the old steps left it."""
        old, block = self.old, self.block
        later = [phase for phase in old.phases if phase.step >= block.last]
        if later and splice.stands_elsewhere():
            raise _MisfitError("The performer ends up elsewhere.", block.last + 1)
        needs = []
        for key in splice.strays():
            if isinstance(key, HandId):
                names = {held.get(key) for held in splice.held}
                reaches = (b.step for b in old.beats if b.step >= block.last and (b.performer, b.side) == key)
                users = [phase.step for phase in later if {phase.part, phase.target} & names]
                lets_go = (
                    b.step for b in old.beats if b.step >= block.last and b.kind == "release" and b.part in names
                )
                is_held = key in splice.held[0]
                needs += [next(lets_go, max(users))] if users and is_held else [*users[:1], *list(reaches)[:1]]
            elif not self._can_bend(splice, key):
                needs += [phase.step for phase in later if key in (phase.part, phase.target)][:1]
        if needs:
            raise _MisfitError("The later steps no longer follow from this one.", max(needs) + 1)

    def _can_bend(self, splice: Splice, name: str) -> bool:
        """Return whether the new steps can be bent to leave a prop where the old ones did."""
        was, now = splice.poses(name)
        move = was @ np.linalg.inv(now)
        is_landed = any(b.part == name and b.kind == "land" and b.step >= self.block.first for b in splice.new.beats)
        is_level = move[2, 2] > UPRIGHT and abs(was[2, 3] - now[2, 3]) < 1e-3
        in_both = all(name in tracks for tracks in splice.tracks)
        is_near = in_both and is_level and not is_far(self.old, move, now[:3, 3])
        return bool(is_landed and is_near and splice.has_rest and self._keeps(OF_THE_PLACE))

    def _landed(self, splice: Splice, reviewer: Reviewer) -> Splice:
        """Return the splice with the new steps bent to leave each prop where the old ones did, where they can be."""
        for name in (key for key in splice.strays() if isinstance(key, str) and self._can_bend(splice, key)):
            (was, now), new = splice.poses(name), splice.new
            move = rigid(was[:3, :3], was[:3, 3]) @ np.linalg.inv(now)
            splice = replace(
                splice, new=resting_elsewhere(new, name, move, new.frame_count - 1, reviewer.cargo(new)).clip
            )
        return splice

    def _timings(self, splice: Splice, schedule: Schedule) -> Iterator[Splice]:
        """Yield the new steps on time: first in the old ones' place if they can be, then with later steps moved."""
        block, inputs, fps = self.block, self.inputs, self.old.fps
        numbers, steps = range(block.first, block.end), splice.new.steps[block.first :]
        since = min((step.start for step in steps), default=0.0) * bool(block.first)

        def spliced(timed: Schedule, delay: float | None) -> Splice:
            own = splice if timed is schedule else replace(splice, new=self._assembled(timed))
            shift = 0 if delay is None else frame_at(own.least_shift() + delay, fps)
            frames = self.old.frame_count + shift
            outlasts = own.has_rest and frames > own.new.frame_count and own.strays()
            return replace(own, shift=shift, new=self._assembled(timed, frames) if outlasts else own.new)

        is_held = not self.may_shift or any(step.pins for step in self.old.steps[block.last :])
        is_same = self._keeps(OF_THE_LENGTH) and not any(inputs.asked.steps[number].within for number in numbers)
        for delay in SEAM_DELAYS if splice.has_rest and steps and (is_held or is_same) else ():
            end = splice.ends[1] - splice.least_shift() - delay
            if FITS[0] < (end - since) / (splice.ends[1] - since) < FITS[1]:
                with suppress(HandfulError):
                    yield spliced(on_time(schedule, inputs, numbers, since, Knot(0, end, "the next step")), None)
        timed = on_time(schedule, inputs, numbers, since) if steps else schedule
        if self.may_shift or not splice.has_rest:
            yield from (spliced(timed, delay) for delay in SEAM_DELAYS[: 1 + splice.has_rest])


def _agree(old: Step | None, new: Step, names: tuple[str, ...]) -> bool:
    return old is not None and all(getattr(old, name) == getattr(new, name) for name in names)


def _begun(blocking: Blocking, moves_by: float, nods_until: float) -> Blocking:
    """Return a blocking with only the moves of the legs that have begun by one time, and the nods up to another."""
    stances, nods = blocking.stances, blocking.nods
    moving = np.abs(np.diff(stances[:, 1:], axis=0)).max(axis=1, initial=0) > 0
    pauses = np.flatnonzero((stances[1:, 0] > moves_by) & ~(moving & (np.diff(stances[:, 0]) < 2 * KEY_STEP)))
    return Blocking(stances[: pauses[0] + 1] if len(pauses) else stances, nods[nods[:, 0] <= nods_until])
