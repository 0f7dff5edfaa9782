"""From a finished schedule to a Clip."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..clip import Beat, Check, Clip, ClipStep, Contact, HandTrack, Marker, PartTrack, Source
from ..hand.joints import linkage_of
from ..language.plan import Plan
from ..motion.motion import Motion
from ..motion.schedule import Schedule
from ..request import Request
from ..scene.performer import Performer
from ..scene.prop import Prop
from ..scene.scene import HandId
from ..scene.stage import Stage
from .length import shot_seconds

MARKED = ("contact", "lift", "release")  # the kinds of beat that get a marker
SAME_MOMENT = 0.2  # seconds within which two hands' beats share one


def assemble(schedule: Schedule, found: Check, request: Request) -> Clip:
    scene, strips = schedule.scene, schedule.strips
    times = np.arange(max(int(np.ceil(shot_seconds(schedule, request) * request.fps - 1e-6)), 1) + 1) / request.fps
    motion, parts = schedule.sample(times), sorted(schedule.handled, key=lambda prop: prop.parent is not None)
    parts += [prop for prop, support in scene.supports.items() if prop not in parts and support in parts]
    hands = [HandId(who, side) for who in scene.performers for side in scene.hands if HandId(who, side) in motion.hands]
    sources = {strip.source for strip in strips}
    source: Source = "mixed" if len(sources) > 1 else "learned" if "learned" in sources else "scripted"
    figures = {name: max(strip.figures.get(name, 0) for strip in strips) for strip in strips for name in strip.figures}
    beats = sorted(_beats(schedule), key=lambda beat: beat.time)
    performer, *partners = (_as_staged(schedule, who) for who in scene.performers)
    return Clip(
        request.prompt,
        int(request.seed),
        source,
        request.fps,
        tuple(_track(schedule, motion, hand, parts[0]) for hand in hands),
        tuple(_part(schedule, motion, prop) for prop in parts),
        tuple(_markers(beats, times)),
        replace(found, figures=found.figures | figures),
        Stage(scene.table_height, scene.table_height is None, performer, partners=tuple(partners)),
        targets=tuple(scene.targets),
        beats=tuple(beats),
    )


def clip_steps(schedule: Schedule, asked: Plan, words: Sequence[str]) -> tuple[ClipStep, ...]:
    """Return each step of the prompt with its times. One that needed no motion lies at the end of the one before."""
    found, end = [], 0.0
    for number, (step, line) in enumerate(zip(asked.steps, words)):
        times = [
            strip.time_of(time)
            for strip in schedule.strips
            for each, *ends in strip.timeline.steps
            if each.number == number
            for time in (*ends, *(beat.time for beat in strip.timeline.beats if beat.step == number))
        ]
        start, end = min(times, default=end), max(times, default=end)
        timed = ClipStep(line, step.action, float(start), float(end), step.seed)
        found.append(replace(timed, manners=step.manners, hesitation=step.hesitation, looks=step.looks))
    return tuple(found)


def _frame_at(times: Array, time: float) -> int:
    return min(int(np.searchsorted(times, time)), len(times) - 1)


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


def _beats(schedule: Schedule) -> Iterator[Beat]:
    for strip in schedule.strips:
        who, part = strip.activity.performer, strip.activity.prop.name
        for beat in strip.timeline.beats:
            begun = [step.action for step, start, _ in strip.timeline.steps if start < beat.time] or [""]
            time = float(strip.time_of(beat.time))
            yield replace(beat, time=time, performer=who, part=part, seed=strip.seed, action=begun[-1])


def _markers(beats: list[Beat], times: Array) -> Iterator[Marker]:
    last: dict[tuple[str, str], float] = {}
    for beat in beats:
        if beat.kind in MARKED and beat.time - last.get((beat.kind, beat.part), -np.inf) > SAME_MOMENT:
            last[beat.kind, beat.part] = beat.time
            yield Marker(beat.kind, _frame_at(times, beat.time))


def _as_staged(schedule: Schedule, who: str) -> Performer:
    """Return where the performer stood, without what only the check needs."""
    return replace(schedule.scene.performers[who], motion=None, colliders=None, is_seen=False, mobility=None)
