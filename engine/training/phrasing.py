"""Cutting a recording into phrases, wherever a hand takes hold, lets go or changes its grip."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicSpline

from ..arrays import Array, frame, length, rigid, transform
from ..hand.joints import Posture
from ..hand.skeleton import SIDES, Side
from ..motion.learned.phrase import END, KINDS, SWAP, Phrase, State, leading
from ..motion.learned.shape import Shape
from ..motion.places import idle_posture
from ..motion.timeline import Span
from .recording import Recording

TOGETHER = 0.45  # seconds within which two hands take hold or let go as one
BRIEFEST, LAST_PAUSE = 0.1, 1.0  # seconds
STIRRING = 0.004  # metres that the prop, or a hand on it, must move for that to count
CLEAR = 0.05  # metres that a hand goes before a stop counts as the end of its move
DETAIL = 0.0012  # an act that fewer frames would miss by more than this is a long one


@dataclass(frozen=True, eq=False)
class Example:
    state: State
    choice: str  # what came next: a kind of phrase, END or SWAP
    phrase: Phrase | None = None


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
    """(T,) roughly how far the skin is from where it starts."""
    turned = length((postures.rotation - postures.rotation[0]).reshape(-1, 9))
    bent = np.abs(postures.angles - postures.angles[0]).max(axis=1)
    return length(postures.position - postures.position[0]) + 0.05 * turned + 0.06 * bent


class _Cutter:
    def __init__(self, shape: Shape, recording: Recording) -> None:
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
        """The last moment, but for frames that only pad a recording to a fixed length."""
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

    def _away(self, side: Side, event: _Event) -> float:
        """When a hand has come to rest after letting go, or when it sets off to take hold."""
        others = [other.time for other in self.events if side in other.sides and other is not event]
        if event.verb == "reach":
            limit = max((time for time in others if time < event.time), default=0.0)
        else:
            limit = min((time for time in others if time > event.time), default=self.times[-1])
        times = np.linspace(event.time, limit, int(abs(limit - event.time) * 60) + 2)
        hand = self.hand(side, times)
        steps, travel = length(np.diff(hand.position, axis=0)), _travel(hand)
        slowest = np.r_[steps[1:] >= steps[:-1], True] | (steps < 2e-5)
        stops = np.flatnonzero(slowest & (steps < 0.05 * np.maximum.accumulate(steps)) & (travel[1:] > CLEAR))
        return float(times[stops[0] + 1 if len(stops) else travel.argmax()])

    def free(self, state: State, event: _Event, name: str) -> Phrase:
        """A reach or a release."""
        kind, edges = KINDS[name], [event.time, *(self._away(side, event) for side in event.sides)]
        times = np.linspace(min(edges), max(edges), kind.frames)
        hands = {side: self.hand(side, times).moved(np.linalg.inv(state.pose)) for side in event.sides}
        return Phrase(kind, max(np.ptp(times), BRIEFEST), np.tile(state.pose, (kind.frames, 1, 1)), hands)

    def _held(self, state: State, times: Array) -> tuple[Array, dict[Side, Posture]]:
        """The prop, the hands on it, and any hand that helps without ever touching it."""
        poses, touching = self.poses(times), {span.side for span in self.recording.spans}
        hands = {side: self.hand(side, times).moved(np.linalg.inv(poses)) for side in state.holding}
        beside = self._hands.keys() - touching
        return poses, hands | {side: self.hand(side, times).moved(np.linalg.inv(poses[0])) for side in beside}

    def held(self, state: State, start: float, end: float, name: str, closing: bool) -> Phrase | None:
        """What is done with the prop between two events, less any waiting. None if that is all there is."""
        times = np.linspace(start, end, int((end - start) * 60) + 4)
        poses, hands = self._held(state, times)
        points = transform(poses, self.shape.points[:12])
        stirs = [length(points - points[0]).max(axis=1), *map(_travel, hands.values())]
        if max(map(np.max, stirs)) < STIRRING and not (closing or name == "regrip"):
            return None
        busy = np.flatnonzero(np.max([np.abs(np.diff(stir)) for stir in stirs], axis=0) > 4e-5)
        if len(busy) and name != "regrip":
            start, end = times[busy[0]] if state.history[-1:] != ("reach",) else start, times[busy[-1] + 1]
            end = times[-1] if closing else end
        if name == "act":
            coarse = np.linspace(0, len(times) - 1, KINDS["act"].frames)
            fewer = CubicSpline(coarse, CubicSpline(np.arange(len(times)), points)(coarse))(np.arange(len(times)))
            if max(map(np.max, stirs[1:])) > STIRRING:
                name = "work"
            elif length(fewer - points).max() > DETAIL or end - start > 3:
                name = "long act"
        kind = KINDS[name]
        poses, hands = self._held(state, np.linspace(start, end, kind.frames))
        moving = {side: hands[side] for side in state.movers(kind) if side in hands}
        return Phrase(kind, max(end - start, BRIEFEST), poses, moving)


def _name(state: State, event: _Event, later: list[_Event]) -> str:
    again = any(other.verb != "release" and state.lead in other.sides for other in later)
    if len(event.sides) == 2:
        return f"{event.verb} both"
    if event.sides[0] != state.lead:
        return "join" if event.verb == "reach" else "release other"
    return event.verb if not again else "fetch" if event.verb == "reach" else "loosen"


def _step(cutter: _Cutter, state: State, start: float, end: float) -> Iterator[tuple[float, Example]]:
    """Each of a step's examples, with the time at which it is over."""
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
            if event.time > start and (phrase := cutter.held(state, start, event.time, name, closing)):
                yield event.time, Example(state, phrase.kind.name, phrase)
                state = state.after(phrase)
        if event.verb in ("reach", "release"):
            phrase = cutter.free(state, event, _name(state, event, events[number + 1 :]))
            yield event.time, Example(state, phrase.kind.name, phrase)
            state = state.after(phrase)
        start = event.time
    yield end, Example(state, END)


def examples(shape: Shape, recording: Recording) -> Iterator[Example]:
    """In order, but for those that repeat another recording."""
    cutter = _Cutter(shape, recording)
    state, ends = cutter.first(), [*(start for _, start in recording.steps[1:]), cutter.end()]
    for (action, start), end in zip(recording.steps, ends):
        for over, example in _step(cutter, replace(state, action=action, history=()), start, end):
            state = example.state
            if over > recording.fresh_from:
                yield example
