"""A clip that was made from another, and which of its frames are that one's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..body.turns import runs
from ..clip import Clip, Contact, HandTrack, Phase
from ..marks import frame_at, markers_of
from ..scene.blocking import Blocking
from ..scene.performer import Performer
from .channels import key_of

UNCHANGED = 1e-6  # metres, or radians

TimeMap = Callable[[float], float]


@dataclass(frozen=True, eq=False)
class Revision:
    clip: Clip
    origins: Array  # (T,) the earlier clip's frame that each frame stands for, which is fractional where it is retimed
    changed: Array  # (T,) whether a frame has new motion. The others have that of their origins
    is_redrawn: bool = False  # some steps were drawn anew, so another draw would give other motion

    @staticmethod
    def of(clip: Clip) -> Revision:
        """Return the revision that changes nothing."""
        return Revision(clip, np.arange(float(clip.frame_count)), np.zeros(clip.frame_count, bool))

    def then(self, later: Revision) -> Revision:
        """Return the revision from this one's earlier clip to the clip of a later one."""
        frames = np.arange(len(self.origins))
        changed = np.interp(later.origins, frames, self.changed) > 0
        origins = np.interp(later.origins, frames, self.origins)
        return Revision(later.clip, origins, changed | later.changed, self.is_redrawn or later.is_redrawn)

    @property
    def touched(self) -> Array:
        """(T,) whether a frame is not simply an earlier one, perhaps moved by whole frames."""
        steps = np.diff(self.origins) != 1
        return np.asarray(self.changed | (self.origins % 1 != 0) | (np.r_[False, steps] & np.r_[steps, False]))

    def touched_of(self, hand: HandTrack, earlier: Clip) -> Array:
        """Return the (T,) touched frames of one hand: in each stretch, from its first change to its last."""
        old = next((h for h in earlier.hands if key_of(h) == key_of(hand)), None)
        if old is None:
            return self.touched
        origins, found = self.origins.round().astype(int), np.zeros(len(self.origins), bool)
        changes = np.c_[
            (hand.pose - old.pose[origins]).reshape(-1, 48), hand.wrist_position - old.wrist_position[origins]
        ]
        differs = (np.abs(changes).max(axis=1) > UNCHANGED) | replace(self, changed=found).touched
        for run in runs(self.touched):
            if len(frames := run.start + np.flatnonzero(differs[run])):
                found[frames[0] : frames[-1] + 1] = True
        return found

    def exact(self, earlier: Clip) -> Revision:
        """Return the revision with the very numbers of the earlier clip in every frame that it has not touched."""
        kept, clip = np.flatnonzero(~self.touched), self.clip
        origins = self.origins[kept].astype(int)

        def restored(values: Array, old: Array) -> Array:
            values = values.copy()
            values[kept] = old[origins]
            return values

        hands, parts = {key_of(h): h for h in earlier.hands}, {p.name: p for p in earlier.parts}

        def hand_of(hand: HandTrack) -> HandTrack:
            if (old := hands.get(key_of(hand))) is None:
                return hand
            pose, wrist = restored(hand.pose, old.pose), restored(hand.wrist_position, old.wrist_position)
            return replace(hand, pose=pose, wrist_position=wrist)

        return replace(
            self,
            clip=replace(
                clip,
                hands=tuple(map(hand_of, clip.hands)),
                parts=tuple(
                    replace(part, motion=restored(part.motion, parts[part.name].motion)) if part.name in parts else part
                    for part in clip.parts
                ),
            ),
        )


def moved_phase(phase: Phase, moved: TimeMap) -> Phase:
    flights = tuple((moved(start), moved(lands), moved(end)) for start, lands, end in phase.flights)
    return replace(phase, onset=moved(phase.onset), start=moved(phase.start), end=moved(phase.end), flights=flights)


def with_times(clip: Clip, moved: TimeMap, frames: int) -> Clip:
    """Return a clip with all that it says of time moved, for tracks of so many frames. Its pins stay."""
    fps, beats = clip.fps, tuple(replace(beat, time=moved(beat.time)) for beat in clip.beats)

    def contacts(hand: HandTrack) -> tuple[Contact, ...]:
        own = (beat for beat in clip.beats if (beat.performer, beat.side) == key_of(hand))
        times = {frame_at(beat.time, fps): beat.time for beat in own if beat.kind in ("contact", "regrip", "release")}

        def frame(old: int) -> int:
            return frames if old >= clip.frame_count else min(frame_at(moved(times.get(old, old / fps)), fps), frames)

        firsts = (min(frame(each.first), frames - 1) for each in hand.contacts)
        return tuple(
            replace(each, first=first, last=max(frame(each.last + 1) - 1, first))
            for first, each in zip(firsts, hand.contacts)
        )

    def performer(old: Performer) -> Performer:
        keys = old.blocking.stances, old.blocking.nods
        return replace(old, blocking=Blocking(*(np.c_[[moved(time) for time in k[:, 0]], k[:, 1:]] for k in keys)))

    stage = clip.stage
    return replace(
        clip,
        hands=tuple(replace(hand, contacts=contacts(hand)) for hand in clip.hands),
        beats=beats,
        markers=markers_of(beats, fps, frames),
        steps=tuple(replace(step, start=moved(step.start), end=moved(step.end)) for step in clip.steps),
        phases=tuple(moved_phase(phase, moved) for phase in clip.phases),
        stage=replace(
            stage,
            performer=stage.performer and performer(stage.performer),
            partners=tuple(map(performer, stage.partners)),
        ),
    )
