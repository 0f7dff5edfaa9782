"""The named clips of a file for a game, and the description of them that goes with it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.errors import HandfulError
from .. import names
from ..scene.units import frame_rate
from ..takes.record import KeyedBeat, KeyedStep, Take
from .handling import Grip, Hand, Handling

Split = Literal["WHOLE", "STEPS", "TAKES"]
Description = dict[str, Any]  # as docs/games.md has it

VERSION = 1  # of the description
LONGEST_NAME = 56  # characters: with its number it fits the names of Blender's Actions
EFFECTS = ("contact", "lift", "arrive", "land", "release")  # beats that should lie in their own step's clip
TO_Y_UP = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])


@dataclass(frozen=True)
class NamedClip:
    name: str
    words: str
    first: int  # frames of the scene, inclusive. The next clip begins on this one's last
    last: int
    loops: bool = False


def named_clips(handling: Handling, split: Split, span: range) -> list[NamedClip]:
    """Return the clips that lie in some frames. Each is named for its action and prop, whatever its place or manner."""
    takes, clips = handling.takes, []
    for take in takes:
        end = min([take.end, *(other.start for other in takes if other.start > take.start and other.rigs & take.rigs)])
        for clip in _of_steps(take, end) if split == "STEPS" and take.steps else [_of_take(take, end)]:
            first, last = max(handling.frame(clip.first), span[0]), min(handling.frame(clip.last), span[-1])
            is_whole = (first, last) == (handling.frame(take.start), handling.frame(take.end))
            clips += [replace(clip, first=first, last=last, loops=take.loops and is_whole)] * (last > first)
    if not clips:
        raise HandfulError("No take of the exported hands lies in those frames, so there is nothing to make clips of.")
    seen = Counter[str]()
    for number, clip in enumerate(clips):
        name = clip.name
        while seen[name]:
            seen[clip.name] += 1
            name = f"{clip.name}_{seen[clip.name]}"
        seen[name] += 1
        clips[number] = replace(clip, name=name)
    return clips


def _name(*phrases: str) -> str:
    return "_".join(word for phrase in phrases for word in names.words(phrase).split())[:LONGEST_NAME] or "clip"


def _prop_name(take: Take, beats: list[KeyedBeat]) -> str:
    return next((obj.name for obj in (*(beat.prop for beat in beats), *take.roots) if obj), "")


def _of_take(take: Take, end: int) -> NamedClip:
    actions = [step.action for step in take.steps]
    name = _name(*dict.fromkeys(actions), _prop_name(take, [])) if actions else _name(take.prompt)
    return NamedClip(name, "; ".join(take.reading), take.start, end)


def _of_steps(take: Take, end: int) -> Iterator[NamedClip]:
    """Yield clips that follow one another without a gap. A step that goes on beside another has its own frames."""
    beats = [[b for actor in take.actors for b in actor.beats if b.step == number] for number in range(len(take.steps))]
    cuts = [_cut(*pair, *own) for pair, own in zip(pairwise(take.steps), pairwise(beats))]
    cuts = np.maximum.accumulate([take.start, *cuts, take.end]).tolist()
    for number, (step, (first, last)) in enumerate(zip(take.steps, pairwise(cuts))):
        effects = [beat.frame for beat in beats[number] if beat.kind in EFFECTS]
        first, last = min([first, *map(int, effects)]), max([last, *map(round, effects)])
        who = [actor.name for actor in take.actors if any(beat.step == number for beat in actor.beats)]
        name = _name(*who[: len(take.actors) > 1], step.action, _prop_name(take, beats[number]))
        yield NamedClip(name, step.words, max(first, take.start), min(last, end))


def _cut(before: KeyedStep, after: KeyedStep, earlier: list[KeyedBeat], later: list[KeyedBeat]) -> int:
    """Return the frame at which a step sets off, but not before the last one's effects nor after its own."""
    done = max((beat.frame for beat in earlier if beat.kind in EFFECTS), default=before.first)
    begun = min((beat.frame for beat in later if beat.kind in EFFECTS), default=after.last)
    return min(round(max(after.first, done + 1)), int(begun))


def describe(
    scene: bpy.types.Scene, clips: list[NamedClip], handling: Handling, travel: dict[int, Array]
) -> Description:
    """Return the sockets, and each clip with its events. `travel` is the root's (3,) place by frame, if taken out."""
    fps, grips = frame_rate(scene), handling.grips
    events = [(grip.first, "touch" if grip.touches else "take", _of_grip(grip)) for grip in grips if grip.is_taken]
    events += [(each.frame, "land", _subject(each.hand, each.prop, True)) for each in handling.landings]
    events += [(grip.last, "release", _of_grip(grip)) for grip in grips if grip.is_released]
    events.sort(key=lambda event: event[0])

    def entry(clip: NamedClip) -> Description:
        is_followed = any(other.first == clip.last for other in clips)  # by a clip that has the events of that frame
        own = [event for event in events if clip.first <= event[0] < clip.last + (not is_followed)]
        held = (g for g in grips if g.carries and g.first + g.is_taken <= clip.first <= g.last)
        return {
            "name": clip.name,
            "words": clip.words,
            "seconds": (clip.last - clip.first) / fps,
            "scene_frames": [clip.first, clip.last],
            "loop": clip.loops,
            "travel": (TO_Y_UP @ (travel[clip.last] - travel[clip.first])).round(5).tolist() if travel else [0, 0, 0],
            "held": [_of_grip(grip) for grip in held],
            "events": [
                {"type": kind, "time": (frame - clip.first) / fps, "frame": frame - clip.first, **subject}
                for frame, kind, subject in own
            ],
        }

    sockets = [
        {"name": hand.socket, "armature": hand.rig.name, "bone": hand.bone, "hand": hand.side}
        for hand in handling.hands
    ]
    return {"version": VERSION, "fps": fps, "sockets": sockets, "clips": list(map(entry, clips))}


def _of_grip(grip: Grip) -> Description:
    return _subject(grip.hand, grip.prop, grip.carries)


def _subject(hand: Hand, prop: bpy.types.Object, on_socket: bool) -> Description:
    return {"hand": hand.side, "prop": prop.name, "socket": hand.socket if on_socket else None}
