"""Everything that a user can ask of a clip."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from .arrays import Array
from .hand.choice import Mano
from .hand.skeleton import Side
from .scene.stage import Stage
from .sheet import BeatSheet

HandChoice = Literal["auto", "right", "left", "both"]
# "auto" is the learned source where it can do what is asked, and the scripted one otherwise.
# "raw" is the networks' first sample with no clean-up, whatever its faults: it is for measuring a model.
SourceChoice = Literal["auto", "learned", "scripted", "raw"]
Progress = Callable[[float, str], None]  # the share done, and what is being done


@dataclass(frozen=True, eq=False)
class HandStart:
    """A hand that is already in the shot, as the clip finds it."""

    side: Side
    pose: Array  # (16, 3), as in HandTrack
    wrist_position: Array  # (3,)
    holding: Literal["nothing", "this prop", "another prop"] = "nothing"
    performer: str = ""  # the name of one of the stage's partners; empty for the stage's performer
    prop: str = ""  # the name of the other prop, if that is on the stage. The clip can then use it or put it down
    home: Array | None = None  # (4, 4): the motion that returns the other prop to where it last rested
    # (T, 16, 3) poses and (T, 3) wrist positions of an earlier clip that is still playing. This clip avoids the hand.
    busy: tuple[Array, Array] | None = None


@dataclass(frozen=True, eq=False)
class HandPose:
    """A hand on the prop, or roughly so, with the prop where it stands."""

    side: Side
    pose: Array  # (16, 3), as in HandTrack
    wrist_position: Array  # (3,)


@dataclass(frozen=True, eq=False)
class PropPath:
    """A motion that the prop has already, for hands to follow."""

    motion: Array  # (T, 4, 4) as in PartTrack, at the request's frame rate
    # The frames, counted from 0, at which hands take hold and let go; None for never. By default, while it moves.
    holds: tuple[tuple[int, int | None], ...] = ()
    frees_flights: bool = False  # hands let go wherever the prop flies within its one hold, as they do by default


@dataclass(frozen=True, eq=False)
class Request:
    prompt: str
    seed: int = 0
    hand: HandChoice = "auto"  # a hand named in the prompt comes first
    fps: float = 30.0
    seconds: float | None = None  # None: as long as the action takes
    hand_size: float = 1.0  # 1 is 189 mm from wrist to fingertip
    scale: float | None = None  # the hands' final scale, to match an earlier clip; None fits it to the prop
    allow_faults: bool = False  # return the best clip even if it fails the check
    stage: Stage = field(default_factory=Stage)
    starts: tuple[HandStart, ...] = ()
    home: Array | None = None  # (4, 4): the motion that returns a held prop to where it last rested
    source: SourceChoice = "auto"
    models: str | Path | None = None  # a folder that `handful train` exported; None is the bundled models
    mano: Mano | None = None  # None is the bundled hand
    path: PropPath | None = None  # with one, the prompt only says what the prop is held for, and may be empty
    grasp: tuple[HandPose, ...] = ()  # for each hand, the grasp to use
    in_hand: bool = False  # the prop is held from the first frame
    loop: bool = False  # the last frame flows into the first
    first_frame: int = 1  # the number that prompts and beat sheets give to the clip's first frame
    sheet: BeatSheet | None = None  # its steps take the place of the prompt, unless they have no words
    redraws: tuple[int, ...] = ()  # the number of a step, counted from 0, for each time that it is to be drawn anew
    # How Blender bakes the clip. The clip itself has every frame.
    keys: Literal["sparse", "dense"] = "sparse"
    tie: bool = False  # a Child Of constraint ties the prop to the wrist that holds it
