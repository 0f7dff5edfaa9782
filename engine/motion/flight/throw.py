"""One drop, toss or throw: the wind-up, the swing, the release and the flight, as a builder's segments."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from ...arrays import Array, length, transform, unit
from ...errors import DeadEnd, HandfulError
from ...hand.joints import Posture
from ...hand.skeleton import Side
from ...language.plan import Step
from ...maths.easing import ease
from ...plan.flight_staging import catch_place
from ...scene.performer import FURTHEST
from ..builder import MotionBuilder
from ..timeline import Flight, Segment
from ..waypoint_choice import MOST_STRAIN
from .air import GRAVITY, Air
from .marks import Mark, is_open, marks_for
from .opening import EARLIEST, HandTrack, Parting
from .outcome import Outcome, Referee
from .styles import Style, style_of
from .swing import Swing
from .swing_choice import SwingChooser

TRIES, SETTLES_FOR = 7, 3  # swings for one grasp, and those after which a flight will do that is only poor
RETRY_FREEDOM = 0.6  # of a later swing's release, round the first
HASTE_SPREAD = 0.1  # of the logarithm of a later flight's time
RAISE_SECONDS = 0.75  # as a waypoint's, of the carry to where the wind-up begins
NEAR_ENOUGH = 0.22  # metres from there, within which a prop in the air needs no such carry
ROUNDS_INTO = 0.2  # seconds for which the wind-up overlaps it
LEAST_STROKE = 0.5  # the share of the usual speed that is left for a crushing load
FOLLOW_STRAIN = 1.25  # the share of its range that an arm may use while it is empty
BEHIND = np.cos(np.radians(105))  # between straight ahead and a mark
SWING_POSES = 9  # at which each part of a swing is tried
HIGH_DROP = 0.42  # metres, from which a prop is dropped that is to be caught again


class StuckInHand(DeadEnd):
    """The grasp does not let the prop go cleanly."""


@dataclass(frozen=True, eq=False)
class _Try:
    swing: Swing
    partings: dict[Side, Parting]
    outcome: Outcome


@dataclass(frozen=True, eq=False)
class Throw:
    """Adds one step's launch to a builder."""

    builder: MotionBuilder
    step: Step
    catcher: str | None  # as `marks_for` takes it
    is_fetched: bool  # a later step takes the prop from where it lands

    @cached_property
    def air(self) -> Air:
        return Air.of(self.builder.workspace)

    def _marks(self, side: Side) -> list[Mark]:
        marks = marks_for(self.builder.workspace, self.step, side, self.catcher, self.is_fetched)
        if self.step.action == "drop" and not (self.step.target or self.builder.resting):
            place = transform(self.builder.pose, self.builder.workspace.prop.centroid[None])[0]
            here = replace(marks[0], spot=np.r_[place[:2], marks[0].spot[2]])
            marks.insert(int(self.is_fetched or self.builder.setbacks % 2), here)
        return marks

    def _style(self, mark: Mark, hands: int) -> Style:
        return style_of(self.step.action, mark.relative, hands)

    def _fastest(self, style: Style) -> float:
        return style.fastest * (1 - (1 - LEAST_STROKE) * max(self.builder.heaviness, 0))

    def check_possible(self) -> None:
        """Raise HandfulError if no grasp could make the step work."""
        workspace, step, air = self.builder.workspace, self.step, self.air
        performer, marks = workspace.performer, self._marks("right")
        chest, name = performer.landmark("chest"), step.target or step.recipient
        what = f"'{name}'" if name else "the performer" if step.recipient is not None else "that"
        who, mark = f"'{performer.name}'" if performer.name else "the performer", marks[0]
        way = mark.spot - chest
        if step.action == "drop":
            if step.recipient is not None:
                raise HandfulError(f"A prop that is dropped only falls, so toss or pass it to {what}.")
            if min(length((each.spot - chest)[:2]) for each in marks) > FURTHEST * performer.size and step.target:
                raise HandfulError(
                    f"{what} is out of reach of {who} for a drop, so toss it there, or move them nearer."
                )
            return
        if not mark.relative and unit(way * [1, 1, 0]) @ performer.forward < BEHIND:
            raise HandfulError(f"{what} is behind {who}, so turn them to face it.")
        if step.recipient is not None:
            other = self._referee(mark, self.builder.present).performer(step.recipient, 0.0)
            if unit(-way * [1, 1, 0]) @ other.forward < 0:
                raise HandfulError(f"{what} faces away from {who}, so turn them round to catch.")
        start = catch_place(performer)
        gentlest = replace(mark, haste=1.0 * (not mark.relative)).arc(start[None], air.gravity)[0][0]
        fastest = self._fastest(self._style(mark, max(len(self.builder.grasps), 1)))
        if length(gentlest) > fastest:
            metres = (mark.rise if mark.relative else length(way)) * workspace.scale
            most = fastest**2 / GRAVITY * workspace.scale / (1 + mark.relative)
            remedy = "throw it overhand, or move them nearer" if step.action == "toss" else "move them nearer"
            if not name:
                raise HandfulError(f"A {step.action} of this prop goes about {most:.1f} m, and not {metres:.1f} m.")
            raise HandfulError(f"{what} is {metres:.1f} m away, which is too far for a {step.action}, so {remedy}.")

    def _referee(self, mark: Mark, release: float) -> Referee:
        workspace, vessel = self.builder.workspace, self.step.target if mark.purpose == "into" else None
        places = np.array([workspace.performer.position, *[mark.spot] * (not mark.relative)])
        return Referee(workspace, self.step, self.air, release, places, vessel, self.catcher, self.is_fetched)

    def _open_marks(self, chooser: SwingChooser, marks: list[Mark]) -> list[Mark]:
        """Return the marks that nothing hides, with a higher arc where that gets over what does."""
        found, workspace = list[Mark](), self.builder.workspace
        for mark in marks:
            place = transform(chooser.usual_release(mark), chooser.centre[None])[0]
            arcs = [replace(mark, haste=1.0)]
            if chooser.style.longest:
                arcs = [mark, *(replace(mark, haste=each) for each in (1.0, 1.3, 1.7) if 0 < mark.haste < each)]
                arcs = [arc for arc in arcs if length(arc.arc(place[None], self.air.gravity)[0]) < chooser.fastest]
            clear = (arc for arc in arcs if is_open(workspace, arc, place, self.air.gravity, self.step.target))
            found += islice(clear, 1)
        if not found:
            raise DeadEnd("something is in the way of every throw")
        return found

    def add(self) -> None:
        """Add the step for hands that hold the prop. The builder's time is then the release."""
        builder, step = self.builder, self.step
        marks = self._marks(builder.lead)
        style = self._style(marks[0], len(builder.grasps))
        height = step.metres / builder.workspace.scale if step.metres else HIGH_DROP if self.catcher else None
        chooser = SwingChooser(builder, style, self.air, self._fastest(style), height)
        marks = self._open_marks(chooser, marks)
        mark = marks[builder.setbacks // 2 % len(marks)]
        first = self._first_swing(chooser, mark)
        self._raise(first, style)
        wind = builder.lasting(style.wind_seconds)
        begins = builder.time + wind - ROUNDS_INTO
        self._commit(self._best_try(chooser, mark, first, begins), begins, wind)

    def _first_swing(self, chooser: SwingChooser, mark: Mark) -> Swing:
        """Return a swing that the arm can make and that lets the prop go, wherever it then lands."""
        stuck = 0
        for number in range(TRIES // 2 + 1):
            swing = chooser.swing(mark, chooser.usual_release(mark), 1 + number / 2)
            if self._is_clear(swing, swing.cocked):
                if self._partings(chooser, swing):
                    return swing
                stuck += 1
        raise (
            StuckInHand("the fingers cannot let the prop go cleanly")
            if stuck
            else DeadEnd("the arm has no room to swing")
        )

    def _raise(self, swing: Swing, style: Style) -> None:
        """Carry the prop to where the wind-up begins, unless it is about there."""
        builder, ready = self.builder, (1 - style.ready) * swing.cocked
        now = swing.change_to(builder.pose)
        if builder.resting or length((now - ready)[:3]) > NEAR_ENOUGH or not self._is_clear(swing, now):
            builder.carry(swing.poses(ready[None])[0], RAISE_SECONDS)
        else:
            builder.wait(ROUNDS_INTO / 2)

    def _best_try(self, chooser: SwingChooser, mark: Mark, first: Swing, begins: float) -> _Try:
        """Return a swing from where the prop is, whose flight does what was asked. It `begins` at a time."""
        builder, reasons, poor = self.builder, Counter[str](), None
        referee = self._referee(mark, begins + self.air.stretch * first.seconds)
        mark, moves = self._ahead(mark, referee, first)
        for number in range(TRIES):
            if poor and number >= SETTLES_FOR:
                break
            builder.work["search"] += bool(number)
            tried, swing = self._varied(mark) if number else mark, first
            if number or moves:
                usual = first.launch.pose if chooser.style.longest else chooser.usual_release(tried)
                swing = chooser.swing(tried, usual, RETRY_FREEDOM)
            if not self._is_clear(swing, swing.change_to(builder.pose)):
                continue
            if moves:
                referee = self._referee(mark, begins + self.air.stretch * swing.seconds)
            outcome = referee.outcome(swing.launch, tried)
            if outcome.miss:
                reasons[outcome.miss] += 1
            elif not (poor and outcome.is_poor) and (partings := self._partings(chooser, swing)):
                poor = _Try(swing, partings, outcome)
                if not outcome.is_poor:
                    break
        if poor is None:
            raise DeadEnd(reasons.most_common(1)[0][0] if reasons else "the arm has no room to swing")
        return poor

    def _ahead(self, mark: Mark, referee: Referee, swing: Swing) -> tuple[Mark, bool]:
        """Return the mark where its target or catcher will be when the prop gets there, and whether that moves."""
        seconds = mark.arc(swing.launch.place[None], self.air.gravity)[1]
        if self.step.target:
            poses = referee.target_poses(seconds * np.arange(3))
            return replace(mark, spot=transform(poses[1], mark.spot[None])[0]), not np.allclose(
                poses, np.eye(4), atol=1e-5
            )
        if self.step.recipient is not None:
            spot = catch_place(referee.performer(self.step.recipient, float(seconds[0])))
            return replace(mark, spot=spot), not np.allclose(spot, mark.spot, atol=1e-3)
        return mark, False

    def _varied(self, mark: Mark) -> Mark:
        rng = self.builder.rng
        shift = mark.spread * rng.normal(size=3).clip(-2, 2) * [1, 1, mark.purpose == "at"]
        return replace(mark, spot=mark.spot + shift, haste=mark.haste * float(np.exp(rng.normal(0, HASTE_SPREAD))))

    def _is_clear(self, swing: Swing, start: Array) -> bool:
        """Return whether the arms can make a swing from a (6,) change, and nothing is in its way."""
        builder, shares = self.builder, np.linspace(0, 1, SWING_POSES)
        wind_up = start + shares[1:-1:2, None] * (swing.cocked - start)
        held = swing.poses(np.r_[wind_up, swing.changes((shares - 1) * swing.seconds)])
        empty = swing.poses(swing.changes(shares[1:] * swing.follow_seconds))
        if builder.arm_strain(held).max() > MOST_STRAIN or builder.arm_strain(empty).max() > FOLLOW_STRAIN:
            return False
        load = builder.load()
        return bool(load.intrusion(held, in_a_row=True).max() <= 0)

    def _hand(self, swing: Swing, side: Side) -> HandTrack:
        grasp = self.builder.grasps[side].posture[0]
        return lambda seconds: grasp.moved(swing.poses(swing.changes(seconds)))

    def _partings(self, chooser: SwingChooser, swing: Swing) -> dict[Side, Parting] | None:
        found = {}
        for side, opener in chooser.openers.items():
            if not (parting := opener.parting(self._hand(swing, side), swing.prop, self.builder.around(np.eye(4)))):
                return None
            found[side] = parting
        return found

    def _on_a_frame(self, time: float) -> float:
        """Return the timeline's seconds from a time until the clip's next frame."""
        workspace = self.builder.workspace
        frames = (workspace.begins + time / workspace.speed) * workspace.scene.fps
        return float(np.ceil(frames) - frames) / workspace.scene.fps * workspace.speed

    def _commit(self, chosen: _Try, begins: float, wind: float) -> None:
        builder, swing, outcome, stretch = self.builder, chosen.swing, chosen.outcome, self.air.stretch
        timeline, lead, start = builder.timeline, builder.lead, begins - wind
        if not builder.workspace.settles > begins:  # an impact between two frames would never be seen
            wind += self._on_a_frame(begins + stretch * (swing.seconds + outcome.lands))
        release = start + wind + stretch * swing.seconds
        ready, back = swing.change_to(builder.pose), np.linalg.inv(builder.pose)

        def wound_and_swung(shares: Array, poses: Array) -> Array:
            times = start + shares * (release - start)
            left = 1 - ease(times, start, start + wind)
            changes = swing.changes((times - release) / stretch) + left[:, None] * (ready - swing.cocked)
            return swing.poses(changes) @ back @ poses

        flight = Flight(release, release + stretch * outcome.lands, release + stretch * outcome.ends)
        timeline.link_segments += [
            Segment("held", start, release - start, wound_and_swung),
            Segment("flight", release, flight.end - release, lambda shares, _: outcome.poses(shares * outcome.ends)),
        ]
        timeline.flights.append(flight)
        for side, parting in chosen.partings.items():
            let_go(builder, side, self._hand(swing, side), parting, release, swing.follow_seconds, stretch)
        builder.skip_to(release, outcome.poses(np.array([outcome.ends]))[0])
        if outcome.lands < outcome.ends:
            builder.beat("land", lead, flight.lands)


def let_go(
    builder: MotionBuilder, side: Side, hand: HandTrack, parting: Parting, release: float, lasts: float, stretch: float
) -> None:
    """Add a hand's release at a time, and a follow-through that `lasts` so many of a flight's seconds."""

    def path(shares: Array) -> Posture:
        seconds = shares * (EARLIEST + lasts) - EARLIEST
        return parting.of(hand(seconds), seconds)

    start = release - stretch * EARLIEST
    builder.free_move(side, start, stretch * (EARLIEST + lasts), path)
    builder.end_span(side, start)
    del builder.grasps[side]
    builder.ways_in.pop(side, None)
    builder.beat("release", side, release)
