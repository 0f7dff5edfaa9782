"""Cutting a recording into segments, wherever a hand takes hold, lets go or changes its grip."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicSpline

from ..arrays import Array, frame, length, rigid, transform
from ..hand.joints import Posture
from ..hand.skeleton import SIDES, Side
from ..motion.learned.segment import END, KINDS, SWAP, SampledSegment, State, leading
from ..motion.learned.shape import PropFeatures
from ..motion.places import idle_posture
from ..motion.timeline import Span
from .recording import Recording

TOGETHER = 0.45  # seconds within which two hands take hold or let go as one
BRIEFEST, LAST_PAUSE = 0.1, 1.0  # seconds
LEAST_MOVE = 0.004  # metres that the prop, or a hand on it, must move for that to count
CLEAR = 0.05  # metres that a hand goes before a stop counts as the end of its move
DETAIL = 0.0012  # metres: an act that fewer frames would miss by more than this is a long one
# Metres that the skin moves for each unit of the wrist's turn, and radian of a hinge.
TURN_LEVER, HINGE_LEVER = 0.05, 0.06
SAMPLE_RATE = 60  # per second, at which motion is searched for pauses
STOPPED_STEP = 2e-5  # metres between samples, under which a hand is still
STOPPED_SHARE = 0.05  # of its greatest speed so far, under which a hand has stopped
BUSY_STEP = 4e-5  # metres between samples, over which a held prop is not waiting
LONG_ACT = 3  # seconds: a longer act is a long one, however smooth


@dataclass(frozen=True, eq=False)
class Example:
    state: State
    choice: str  # what came next: a kind of segment, END or SWAP
    segment: SampledSegment | None = None


@dataclass(frozen=True)
class _Event:
    time: float
    verb: str
    sides: tuple[Side, ...]


def _events(spans: tuple[Span, ...]) -> list[_Event]:
    starts, ends = ({(getattr(span, edge), span.side) for span in spans} for edge in ("start", "end"))
    verbs = {"reach": starts - ends, "regrip": starts & ends, "release": ends - starts}
    found = sorted((time, verb, side) for verb, times in verbs.items() for time, side in times if 0 < time < np.inf)
    events: list[_Event] = []
    for time, verb, side in found:
        if events and events[-1].verb == verb != "regrip" and time - events[-1].time < TOGETHER:
            events[-1] = _Event(time, verb, (*events[-1].sides, side))
        else:
            events.append(_Event(time, verb, (side,)))
    return events


def _travel(postures: Posture) -> Array:
    """Return (T,) roughly how many metres the skin is from where it starts."""
    turned = length((postures.rotation - postures.rotation[0]).reshape(-1, 9))
    bent = np.abs(postures.angles - postures.angles[0]).max(axis=1)
    return length(postures.position - postures.position[0]) + TURN_LEVER * turned + HINGE_LEVER * bent


class _RecordingCutter:
    def __init__(self, shape: PropFeatures, recording: Recording) -> None:
        self.shape, self.recording, self.events = shape, recording, _events(recording.spans)
        self.times = np.arange(len(recording.prop)) / recording.fps
        self._poses = CubicSpline(self.times, recording.prop)
        self._hands = {
            side: CubicSpline(self.times, np.c_[hand.rotation.reshape(-1, 9), hand.position, hand.angles])
            for side, hand in recording.hands.items()
        }

    def poses(self, times: Array) -> Array:
        poses = self._poses(times)
        return rigid(frame(poses[:, :3, 0], poses[:, :3, 1]), poses[:, :3, 3])

    def hand(self, side: Side, times: Array) -> Posture:
        rows = self._hands[side](times)
        return Posture(frame(rows[:, 0:9:3], rows[:, 1:9:3]), rows[:, 9:12], rows[:, 12:])

    def end(self) -> float:
        """Return the recording's last second, without frames that only pad it to a fixed length."""
        tracks = [
            self.recording.prop[:, :3].reshape(-1, 12),
            *(hand.position for hand in self.recording.hands.values()),
        ]
        last_change = np.flatnonzero(np.diff(np.concatenate(tracks, axis=1), axis=0).any(axis=1)).max(initial=0) + 1
        return float(
            min(max(self.times[last_change], *(event.time for event in self.events), 0) + LAST_PAUSE, self.times[-1])
        )

    def first(self) -> State:
        recording, rest = self.recording, np.eye(4)
        hands = {
            side: recording.hands[side][:1] if side in recording.hands else idle_posture(recording.performer, side)
            for side in SIDES
        }
        holding = frozenset(span.side for span in recording.spans if span.start <= 0)
        return State(self.shape, recording.performer, recording.table_height, rest, rest, hands, holding, "right", "")

    def settled(self, state: State, time: float) -> State:
        """Return a state with the holding hands as they are at a time, since a grip goes on closing as it lifts."""
        times = np.array([time])
        held = {side: self.hand(side, times).moved(np.linalg.inv(self.poses(times))) for side in state.holding}
        return replace(state, hands=state.hands | held)

    def _away(self, side: Side, event: _Event) -> float:
        """Return the second at which a hand sets off to take hold, or has come to rest after letting go."""
        others = [other.time for other in self.events if side in other.sides and other is not event]
        if event.verb == "reach":
            limit = max((time for time in others if time < event.time), default=0.0)
        else:
            limit = min((time for time in others if time > event.time), default=self.times[-1])
        times = np.linspace(event.time, limit, int(abs(limit - event.time) * SAMPLE_RATE) + 2)
        hand = self.hand(side, times)
        steps, travel = length(np.diff(hand.position, axis=0)), _travel(hand)
        slowest = np.r_[steps[1:] >= steps[:-1], True] | (steps < STOPPED_STEP)
        stops = np.flatnonzero(slowest & (steps < STOPPED_SHARE * np.maximum.accumulate(steps)) & (travel[1:] > CLEAR))
        return float(times[stops[0] + 1 if len(stops) else travel.argmax()])

    def free(self, state: State, event: _Event, name: str) -> SampledSegment:
        """Return the segment of a reach or a release."""
        kind, edges = KINDS[name], [event.time, *(self._away(side, event) for side in event.sides)]
        times = np.linspace(min(edges), max(edges), kind.frames)
        hands = {side: self.hand(side, times).moved(np.linalg.inv(state.pose)) for side in event.sides}
        return SampledSegment(kind, max(np.ptp(times), BRIEFEST), np.tile(state.pose, (kind.frames, 1, 1)), hands)

    def _held(self, state: State, times: Array) -> tuple[Array, dict[Side, Posture]]:
        """Return the prop's (T, 4, 4) poses, and the postures of the hands on it or helping beside it."""
        poses, touching = self.poses(times), {span.side for span in self.recording.spans}
        hands = {side: self.hand(side, times).moved(np.linalg.inv(poses)) for side in state.holding}
        beside = self._hands.keys() - touching
        return poses, hands | {side: self.hand(side, times).moved(np.linalg.inv(poses[0])) for side in beside}

    def held(self, state: State, start: float, end: float, name: str, closing: bool) -> SampledSegment | None:
        """Return the segment of what is done with the prop between two times, less any waiting, or None."""
        times = np.linspace(start, end, int((end - start) * SAMPLE_RATE) + 4)
        poses, hands = self._held(state, times)
        points = transform(poses, self.shape.points[:12])
        moves = [length(points - points[0]).max(axis=1), *map(_travel, hands.values())]
        if max(map(np.max, moves)) < LEAST_MOVE and not (closing or name == "regrip"):
            return None
        busy = np.flatnonzero(np.max([np.abs(np.diff(move)) for move in moves], axis=0) > BUSY_STEP)
        if len(busy) and name != "regrip":
            start, end = times[busy[0]] if state.history[-1:] != ("reach",) else start, times[busy[-1] + 1]
            end = times[-1] if closing else end
        if name == "act":
            coarse = np.linspace(0, len(times) - 1, KINDS["act"].frames)
            fewer = CubicSpline(coarse, CubicSpline(np.arange(len(times)), points)(coarse))(np.arange(len(times)))
            if max(map(np.max, moves[1:])) > LEAST_MOVE:
                name = "work"
            elif length(fewer - points).max() > DETAIL or end - start > LONG_ACT:
                name = "long act"
        kind = KINDS[name]
        poses, hands = self._held(state, np.linspace(start, end, kind.frames))
        moving = {side: hands[side] for side in state.movers(kind) if side in hands}
        return SampledSegment(kind, max(end - start, BRIEFEST), poses, moving)


def _name(state: State, event: _Event, later: list[_Event]) -> str:
    again = any(other.verb != "release" and state.lead in other.sides for other in later)
    if len(event.sides) == 2:
        return f"{event.verb} both"
    if event.sides[0] != state.lead:
        return "join" if event.verb == "reach" else "release other"
    return event.verb if not again else "fetch" if event.verb == "reach" else "loosen"


def _step(cutter: _RecordingCutter, state: State, start: float, end: float) -> Iterator[tuple[float, Example]]:
    """Yield each of a step's examples, with the second at which it is over."""
    events = [event for event in cutter.events if start < event.time <= end]
    leaders = state.holding or (events[0].sides if events else SIDES)
    if "right" not in leaders and not state.holding:
        yield events[0].time, Example(replace(state, lead="right"), SWAP)
    state = replace(state, lead=leading(leaders))
    for number, event in enumerate([*events, _Event(end, END, ())]):
        if state.holding:
            name = "move" if any(other.verb != "release" for other in events[number:]) else "act"
            if event.verb == "regrip":
                name = "regrip"
            elif event.verb == "release" and state.holding <= set(event.sides):
                name = "set down"
            closing = event.verb == END and state.history[-1:] != ("release other",)
            if event.time > start and (segment := cutter.held(state, start, event.time, name, closing)):
                yield event.time, Example(state, segment.kind.name, segment)
                state = state.after(segment)
            state = cutter.settled(state, event.time)
        if event.verb in ("reach", "release"):
            segment = cutter.free(state, event, _name(state, event, events[number + 1 :]))
            yield event.time, Example(state, segment.kind.name, segment)
            state = state.after(segment)
        start = event.time
    yield end, Example(state, END)


def examples(shape: PropFeatures, recording: Recording) -> Iterator[Example]:
    """Yield a recording's examples in order, without those that repeat another recording."""
    cutter = _RecordingCutter(shape, recording)
    state, ends = cutter.first(), [*(start for _, start in recording.steps[1:]), cutter.end()]
    for (action, start), end in zip(recording.steps, ends):
        for over, example in _step(cutter, replace(state, action=action, history=()), start, end):
            state = example.state
            if over > recording.fresh_from:
                yield example
