"""A finished clip as a schedule again, so that it can be checked, or drawn on from part of the way."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, length, transform
from ..clip import Clip, Contact, HandTrack, Phase
from ..hand.joints import Posture, linkage_of
from ..hand.paths import HandPath, still
from ..hand.skeleton import Side
from ..language.plan import Plan, Step
from ..maths.tracks import Track
from ..motion.builder import MotionBuilder
from ..motion.recorded import RecordedStrip
from ..motion.schedule import Schedule
from ..motion.timeline import Flight, Segment, Span, Timeline
from ..plan.activities import RELEASING, Activity
from ..plan.workspace import workspace_in
from ..scene.prop import Prop
from ..scene.scene import HandId, Scene
from ..shot.setup import grasp_in
from .channels import COASTS, Channels, Key, centres_of, channels_of, hand_with, key_of, motion_of, part_name

PARTS_AT = 2e-4  # metres by which a piece moves against its prop before it counts as moving by itself


@dataclass(frozen=True, eq=False)
class Replay:
    """A clip's first steps. Each track plays until the rest would use it, and then coasts to rest."""

    clip: Clip
    scene: Scene
    plan: Plan  # whose first steps are the clip's
    count: int  # of steps

    @cached_property
    def props(self) -> dict[str, Prop]:
        """By the clip's names."""
        pieces = {piece.name: piece for prop in self.scene.props for piece in prop.pieces}
        wholes = {prop.name: prop for prop in self.scene.props}
        found = {part.name: (pieces if part.piece_of else wholes).get(part.name) for part in self.clip.parts}
        return {name: prop for name, prop in found.items() if prop}

    @cached_property
    def centres(self) -> dict[str, Array]:
        return centres_of(self.clip)

    @cached_property
    def channels(self) -> dict[Key, Channels]:
        return channels_of(self.clip, self.centres)

    @cached_property
    def cuts(self) -> dict[Key, float]:
        """The time at which each track is first used by a later step, or infinity."""
        return first_uses(self.clip, self.count)

    def rows(self, key: Key, times: Array) -> Array:
        return self.channels[key].until(self.cuts[key], times)

    def schedule(self, before: Schedule) -> Schedule:
        """Return the steps as strips, after the hands that a schedule without any starts with."""
        return replace(before, scene=self.scene, strips=tuple(map(self._strip, self._activities())))

    def _activities(self) -> Iterator[list[Phase]]:
        group: list[Phase] = []
        for phase in (each for each in self.clip.phases if each.step < self.count and each.part in self.props):
            last = group[-1] if group else phase
            if group and ((last.performer, last.part) != (phase.performer, phase.part) or last.action in RELEASING):
                yield group
                group = []
            group.append(phase)
        yield from [group] * bool(group)

    def _step(self, phase: Phase) -> Step:
        target = phase.target if phase.target in self.scene.targets else None
        planned = (s for s in self.plan.steps if (s.number, s.action) == (phase.step, phase.action))
        return replace(next(planned, Step(phase.action, number=phase.step)), target=target, manners=())

    def _track(self, name: str) -> Track:
        return lambda times: motion_of(self.rows(name, times), self.centres[name])

    @cached_property
    def _paths(self) -> dict[HandId, HandPath]:
        def path(hand: HandId) -> HandPath:
            track, linkage = self._hands[hand], linkage_of(self.scene.hands[hand.side].model)

            def postures(times: Array) -> Posture:
                moments, back = np.unique(np.minimum(times, self.cuts[hand] + COASTS), return_inverse=True)
                some = hand_with(track, self.rows(hand, moments))
                return linkage.from_pose(some.pose, some.wrist_position)[back]

            return postures

        return {hand: path(hand) for hand in self._hands}

    @cached_property
    def _hands(self) -> dict[HandId, HandTrack]:
        return {key_of(hand): hand for hand in self.clip.hands}

    def _contacts(self, phases: Sequence[Phase], end: float) -> Iterator[tuple[Side, Contact, int | None]]:
        """Yield the contacts of some phases' prop and its pieces, each with its piece's number."""
        first, fps, prop = phases[0], self.clip.fps, self.props[phases[0].part]
        links = {piece.name: number for number, piece in enumerate(prop.pieces) if self.props.get(piece.name) is piece}
        for hand in (hand for hand in self.clip.hands if hand.performer == first.performer):
            for contact in hand.contacts:
                name, cut = part_name(self.clip, contact.part), self.cuts[key_of(hand)]
                during = contact.first / fps < min(end, cut) + 1 / fps and (contact.last + 1) / fps > first.onset
                if during and (name == first.part or name in links):
                    yield hand.model.side, contact, None if name == first.part else links[name]

    def _strip(self, phases: list[Phase]) -> RecordedStrip:
        clip, first, fps = self.clip, phases[0], self.clip.fps
        prop, who, track = self.props[first.part], first.performer, self._track(first.part)
        end, steps = phases[-1].end, tuple(map(self._step, phases))
        contacts = list(self._contacts(phases, end))
        goes_on = any(link is None and (contact.last + 1) / fps > end for _, contact, link in contacts)
        end = min(end, self.cuts[first.part] + COASTS) if goes_on else end
        workspace = workspace_in(self.scene, prop, who)
        start, pose = workspace.motion_from_user(track(np.array([first.onset, end])))
        home, rest = (self._last_rest(first.part, time) for time in (first.onset, end))
        home, rest = (workspace.home if each is None else workspace.motion_from_user(each) for each in (home, rest))
        builder = MotionBuilder(
            replace(workspace, start=start, home=home), self.scene.hands, np.random.default_rng(0), 0
        )
        flights = [Flight(*flight) for phase in phases for flight in phase.flights]
        builder.timeline = timeline = Timeline(start, flights=flights, seconds=end)
        timeline.steps = [(step, phase.start, min(phase.end, end)) for step, phase in zip(steps, phases)]
        builder.pose, builder.rest = pose, rest if goes_on else pose
        carried: dict[Prop | Side, float] = {}
        for side, contact, link in contacts:
            hand, left = HandId(who, side), (contact.last + 1) / fps
            keeps = contact.last == clip.frame_count - 1 or left > min(end, self.cuts[hand] + 1 / fps)
            timeline.spans.append(Span(side, contact.grip, contact.first / fps, np.inf if keeps else left - 1e-6, link))
            posture = self._paths[hand](np.array([end]))
            back = Segment("free", left, max(end - left, COASTS), still(posture))
            timeline.hand_segments[side] = [replace(back, kind="held") if keeps else back]
            if not (keeps and link is None and np.allclose(pose, rest, atol=1e-3)):
                carried[side] = self.cuts[hand]
            if keeps and link is None:
                held = workspace.posture_from_user(posture).moved(np.linalg.inv(pose))
                builder.grasps[side] = grasp_in(builder, side, held, contact.grip)
                carried |= {prop: self.cuts[first.part]} if side in carried else {}
            elif keeps and link is not None:
                carried[prop.pieces[link]] = self.cuts[hand]
        timeline.spans.sort(key=lambda span: span.start)
        tracks = {prop: (track, first.onset)} | self._pieces(first.part, first.onset, end)
        paths = {side: self._paths[HandId(who, side)] for side in timeline.hand_segments}
        body = self.scene.performers[who].motion
        activity = Activity(who, prop, steps)
        return RecordedStrip(
            activity, builder, clip.source, 0, tracks=tracks, paths=paths, carried_from=carried, body=body
        )

    def _pieces(self, whole: str, first: float, last: float) -> dict[Prop, tuple[Track, float]]:
        """Return the tracks of a prop's pieces that have moved against it by a time, and when each begins to."""
        found, motion = {}, next(part.motion for part in self.clip.parts if part.name == whole)
        for part in (part for part in self.clip.parts if part.piece_of == whole and part.name in self.props):
            corners = self.props[part.name].box
            apart = length(transform(part.motion, corners) - transform(motion, corners)).max(axis=1) > PARTS_AT
            if apart.any() and (since := (apart.argmax() - 1) / self.clip.fps) < last:
                found[self.props[part.name]] = self._track(part.name), max(since, first)
        return found

    def _last_rest(self, name: str, time: float) -> Array | None:
        """Return a part's (4, 4) pose when no hand last had it, or None if one has since the first frame."""
        held = held_frames(self.clip, name)[: int(time * self.clip.fps) + 1]
        motion = next(part.motion for part in self.clip.parts if part.name == name)
        return None if held.all() else motion[np.flatnonzero(~held)[-1]]


def held_frames(clip: Clip, name: str) -> Array:
    """Return (T,) whether any hand is on a part."""
    held = np.zeros(clip.frame_count, bool)
    for contact in (contact for hand in clip.hands for contact in hand.contacts):
        held[contact.first : contact.last + 1] |= part_name(clip, contact.part) == name
    return held


def holdings_at(clip: Clip, times: Mapping[Key, float]) -> dict[HandId, str]:
    """Return the part that each hand is on, each at its own time."""
    return {
        key_of(hand): part_name(clip, contact.part)
        for hand in clip.hands
        for contact in hand.contacts
        if contact.first <= min(times[key_of(hand)] * clip.fps, clip.frame_count - 1) < contact.last + 1
    }


def first_uses(clip: Clip, number: int) -> dict[Key, float]:
    """Return the time at which a step from some number on first moves each track, or infinity."""
    later = [phase for phase in clip.phases if phase.step >= number]
    uses: dict[Key, float] = {
        part.name: min((phase.onset for phase in later if phase.part in (part.name, part.piece_of)), default=np.inf)
        for part in clip.parts
    }
    for hand in clip.hands:
        own = (beat for beat in clip.beats if (beat.performer, beat.side) == key_of(hand))
        times = [beat.time for beat in own if beat.step >= number and beat.kind == "reach"]
        for contact in hand.contacts:
            name = part_name(clip, contact.part)
            onsets = (phase.onset for phase in later if (phase.part, phase.performer) == (name, hand.performer))
            times += [max(onset, contact.first / clip.fps) for onset in onsets if onset * clip.fps <= contact.last]
        uses[key_of(hand)] = min(times, default=np.inf)
    for key, name in holdings_at(clip, uses).items():  # a piece that has come off goes with its own hand
        uses[name] = uses[key] if any(part.name == name and part.piece_of for part in clip.parts) else uses[name]
    return uses
