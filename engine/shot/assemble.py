"""From a finished schedule to a Clip."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace

import numpy as np

from ..arrays import Array
from ..clip import Beat, Check, Clip, ClipStep, Contact, HandTrack, PartTrack, Phase, Source
from ..hand.joints import linkage_of
from ..marks import frame_at, markers_of
from ..motion.motion import Motion
from ..motion.schedule import Schedule
from ..motion.strip import Strip
from ..request import Request
from ..scene.performer import Performer
from ..scene.prop import Prop
from ..scene.scene import HandId
from ..scene.stage import Stage
from .length import shot_seconds
from .pins import with_pins_marked


def assemble(
    schedule: Schedule, found: Check, request: Request, steps: Sequence[ClipStep], frames: int | None = None
) -> Clip:
    """Return a shot as a clip of some steps, in so many frames or as many as it needs."""
    scene, strips = schedule.scene, schedule.strips
    frames = frames or max(int(np.ceil(shot_seconds(schedule, request) * request.fps - 1e-6)), 1) + 1
    times = np.arange(frames) / request.fps
    motion, parts = schedule.sample(times), sorted(schedule.handled, key=lambda prop: prop.parent is not None)
    parts += [prop for prop, support in scene.supports.items() if prop not in parts and support in parts]
    hands = [HandId(who, side) for who in scene.performers for side in scene.hands if HandId(who, side) in motion.hands]
    sources = {strip.source for strip in strips}
    source: Source = (
        "mixed" if len(sources) > 1 or "mixed" in sources else "learned" if "learned" in sources else "scripted"
    )
    figures = {name: max(strip.figures.get(name, 0) for strip in strips) for strip in strips for name in strip.figures}
    beats = beats_of(schedule)
    performer, *partners = (_as_staged(schedule, who) for who in scene.performers)
    return Clip(
        request.prompt,
        int(request.seed),
        source,
        request.fps,
        tuple(_track(schedule, motion, hand, parts[0]) for hand in hands),
        tuple(_part(schedule, motion, prop) for prop in parts),
        markers_of(beats, request.fps, frames),
        replace(found, figures=found.figures | figures),
        Stage(scene.table_height, scene.table_height is None, performer, partners=tuple(partners)),
        targets=tuple(scene.targets),
        beats=with_pins_marked(beats, steps, request.fps),
        steps=timed_steps(schedule, steps),
        phases=tuple(phase for strip in strips for phase in _phases(strip)),
    )


def timed_steps(schedule: Schedule, steps: Sequence[ClipStep]) -> tuple[ClipStep, ...]:
    """Return the steps with their times. One that needed no motion lies at the end of the one before."""
    found, end, beats = [], 0.0, beats_of(schedule)
    phases = [(phase, strip.done) for strip in schedule.strips for phase in _phases(strip)]
    for number, step in enumerate(steps):
        own = [(phase, done) for phase, done in phases if phase.step == number]
        starts = [*(phase.onset for phase, _ in own), *(beat.time for beat in beats if beat.step == number)]
        start, end = min(starts, default=end), max((min(phase.end, done) for phase, done in own), default=end)
        found.append(replace(step, start=start, end=end))
    return tuple(found)


def _phases(strip: Strip) -> Iterator[Phase]:
    timeline, who, part = strip.timeline, strip.activity.performer, strip.activity.prop.name
    for step, start, end in timeline.steps:
        onsets = (each.start for each in timeline.link_segments if each.start + each.seconds > start + 1e-6)
        onset, start, end = map(strip.time_of, (min([start, *onsets]), start, end))
        flights = tuple(astuple(flight) for flight in strip.flights if start <= flight.start < end)
        yield Phase(step.number, step.action, who, part, step.target or "", onset, start, end, flights)


def _frame_at(times: Array, time: float) -> int:
    return min(frame_at(time, 1 / times[1]), len(times) - 1)


def _part(schedule: Schedule, motion: Motion, prop: Prop) -> PartTrack:
    if prop.parent:
        return PartTrack(prop.name, motion.poses[prop], prop.parent.name)
    strips = schedule.strips_of(prop)
    return PartTrack(prop.name, motion.poses[prop], "", float(prop.mass(strips[0].workspace.scale)) if strips else 0.0)


def _track(schedule: Schedule, motion: Motion, hand: HandId, first_part: Prop) -> HandTrack:
    model, times, contacts = schedule.scene.hands[hand.side].model, motion.times, []
    for holding in (holding for holding in motion.holdings if holding.hand == hand):
        first = _frame_at(times, holding.start)
        last = len(times) - 1 if holding.end == np.inf else max(_frame_at(times, holding.end) - 1, first)
        contacts.append(Contact(first, last, holding.grip, "" if holding.prop is first_part else holding.prop.name))
    posture, scaled = motion.hands[hand], model.scaled(schedule.scene.scale_of(hand.performer))
    return HandTrack(scaled, linkage_of(model).to_pose(posture), posture.position, tuple(contacts), hand.performer)


def beats_of(schedule: Schedule) -> list[Beat]:
    """Return a shot's beats in order of time."""
    beats = []
    for strip in schedule.strips:
        who, part = strip.activity.performer, strip.activity.prop.name
        for beat in strip.timeline.beats:
            begun = [step.action for step, start, _ in strip.timeline.steps if start < beat.time] or [""]
            time = strip.time_of(beat.time)
            beats.append(replace(beat, time=time, performer=who, part=part, seed=strip.seed, action=begun[-1]))
    return sorted(beats, key=lambda beat: beat.time)


def _as_staged(schedule: Schedule, who: str) -> Performer:
    """Return where the performer stood, without what only the check needs."""
    return replace(schedule.scene.performers[who], motion=None, colliders=None, is_seen=False, mobility=None)
