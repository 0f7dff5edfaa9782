"""Moving a finished clip's beats in time. All its tracks share one clock, so every contact stays as it is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import maximum_filter1d
from scipy.spatial.transform import Rotation

from ..arrays import Array, rigid
from ..check.check import LIMITS, RATE
from ..clip import Clip
from ..errors import HandfulError
from ..hand.skinning import bone_ends
from ..marks import frame_at
from ..maths.clock import Clock, Pliancy
from ..maths.jitter import roughness
from ..request import Request
from ..shot.pins import Knot, clock_for, knots_of, pliancy_of
from .channels import centres_of, channels_of, with_rows
from .revision import Revision, with_times

PACES = (1.7, 1.35, 1.1)  # by how many times the pace may change before the next beat gives way too, tried in turn
SMOOTH = 0.9e-3 * LIMITS["jitter_mm"][0]  # metres of roughness, which leaves the keys their tolerance
WHOLE = 1e-5  # frames


def unmet(clip: Clip) -> list[Knot]:
    """Return the knots of the pins that the clip does not meet to the frame."""
    knots = knots_of(clip.beats, dict(enumerate(clip.steps)))
    return [knot for knot in knots if frame_at(knot.old, clip.fps) != frame_at(knot.new, clip.fps)]


def retimed(clip: Clip, request: Request, steady: Sequence[float] = ()) -> Revision:
    """Return the clip with each pinned beat on its frame. Only the motion up to the beats beside it changes its pace.

    Pinned poses keep their frames, and so do the `steady` times if that asks no great change of pace.
    """
    if not (moving := unmet(clip)):
        return Revision.of(clip)
    met = (replace(k, new=k.old) for k in knots_of(clip.beats, dict(enumerate(clip.steps))) if k not in moving)
    poses = (Knot(pin.frame / clip.fps, pin.frame / clip.fps, f"the pinned {pin.of}") for pin in clip.poses)
    knots, pliancy = [*moving, *met, *poses], _pliancy(clip)
    stops = sorted(
        {*(beat.time for beat in clip.beats), *steady, *(step.end for step in clip.steps), pliancy.times[-1]}
    )
    clocks = (clock_for(knots, pliancy, request, stops, limit) for limit in PACES)
    return resampled(clip, _smoothest(clip, clocks, moving[0].name))


def with_lengths(clip: Clip, lengths: dict[int, float], request: Request) -> Revision:
    """Return the clip with some steps, by their numbers, lasting so many seconds. All later motion shifts."""
    revision = Revision.of(clip)
    for number, seconds in lengths.items():
        now = revision.clip
        step, name = now.steps[number], f"step {number + 1}"
        end = frame_at(step.start + seconds - step.end, now.fps) / now.fps + step.end
        knots = [Knot(step.start, step.start, f"the start of {name}"), Knot(step.end, end, f"the end of {name}")]
        clock = clock_for(knots, _pliancy(now), request)
        revision = revision.then(resampled(now, _smoothest(now, iter([clock]), knots[1].name)))
    return revision


def resampled(clip: Clip, clock: Clock) -> Revision:
    frames = frame_at(float(clock((clip.frame_count - 1) / clip.fps)), clip.fps) + 1
    origins = np.minimum(clock.inverse(np.arange(frames) / clip.fps) * clip.fps, clip.frame_count - 1)
    origins = np.where(np.abs(origins - origins.round()) < WHOLE, origins.round(), origins)
    centres = centres_of(clip)
    rows = {key: channels.at(origins / clip.fps) for key, channels in channels_of(clip, centres).items()}
    poses = tuple(replace(pin, frame=round(float(clock(pin.frame / clip.fps)) * clip.fps)) for pin in clip.poses)
    moved = with_rows(with_times(clip, lambda time: float(clock(time)), frames), rows, centres)
    return Revision(replace(moved, poses=poses), origins, np.zeros(frames, bool)).exact(clip)


def _pliancy(clip: Clip) -> Pliancy:
    wrists = [
        rigid(Rotation.from_rotvec(hand.pose[:, 0]).as_matrix(), hand.wrist_position / hand.model.scale)
        for hand in clip.hands
    ]
    flights = [(start, end) for phase in clip.phases for start, _, end in phase.flights]
    return pliancy_of(np.arange(clip.frame_count) / clip.fps, wrists, flights)


def _smoothest(clip: Clip, clocks: Iterator[Clock], name: str) -> Clock:
    """Return the first clock that makes no hand jerk."""
    for clock in clocks:
        paced = np.flatnonzero(np.abs(np.diff(clock.new - clock.old)) > 1e-9)
        if not len(paced) or not _jerks(clip, clock, clock.old[paced[0]], clock.old[paced[-1] + 1]):
            return clock
    raise HandfulError(f"Moving {name} that far would make the motion jerk, so give it more time.")


def _jerks(clip: Clip, clock: Clock, first: float, last: float) -> bool:
    """Return whether a clock makes the hands jerk between two old times, more than they did."""
    frames = np.arange(max(int(first * clip.fps) - 6, 0), min(int(last * clip.fps) + 8, clip.frame_count))
    old = np.arange(frames[0] / clip.fps, frames[-1] / clip.fps, 1 / RATE)
    new = clock.inverse(np.arange(clock(old[0]), clock(old[-1]), 1 / RATE))

    def rough(joints: Array) -> Array:
        return np.maximum(roughness(joints), roughness(joints - joints[:, :1]))

    for hand in clip.hands:
        some = replace(hand, pose=hand.pose[frames], wrist_position=hand.wrist_position[frames])
        joints = bone_ends(hand.model, some.transforms()).reshape(len(frames), -1, 3) / hand.model.scale
        path = CubicSpline(frames / clip.fps, joints)
        if (rough(path(new)) > np.maximum(np.interp(new, old, maximum_filter1d(rough(path(old)), 5)), SMOOTH)).any():
            return True
    return False
