"""The motion that a prop has in the scene already, as a path for hands to follow."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import numpy as np

from ...engine.arrays import Array, transform
from ...engine.errors import HandfulError
from ...engine.motion.given.prop_path import QUICKEST_REACH, RELEASE_SECONDS, moving_hold
from ...engine.request import PropPath
from ...engine.shot.validate import LONGEST_SECONDS
from ..curves import curves_of
from ..takes import history
from ..takes.record import Take
from .units import at_frame, frame_rate, metres_per_unit, to_key_frame, to_scene_frame, world_matrices

LEAD_SECONDS = 1.2  # that the hands get to reach, where the playhead leaves them too little or far too much


@dataclass(frozen=True)
class Following:
    """Scene frames. None is when the prop starts to move, and when it has stopped."""

    take: int | None = None
    release: int | None = None

    def in_key_frames(self, scene: bpy.types.Scene) -> Following:
        return Following(
            *(frame if frame is None else to_key_frame(scene, frame) for frame in (self.take, self.release))
        )


def own_path(
    context: bpy.types.Context, obj: bpy.types.Object, takes: list[Take], playhead: int, wanted: Following
) -> tuple[int, PropPath]:
    """Return the clip's first frame, and the path from there."""
    scene, fps = context.scene, frame_rate(context.scene)
    asked, wanted = wanted, wanted.in_key_frames(scene)
    first = playhead if wanted.take is None else wanted.take
    shown = to_scene_frame(scene, first)
    if wanted.release is not None and wanted.release <= first:
        raise HandfulError(
            f"The hand takes the prop at frame {shown} or later, so it cannot let go at {asked.release}."
        )
    keyed = max((int(curve.range()[1]) + 1 for curve in curves_of(obj)), default=first)
    last = max(to_key_frame(scene, scene.frame_end), keyed, first) + 1 if wanted.release is None else wanted.release
    if last - first > LONGEST_SECONDS * fps:
        raise HandfulError(
            f"Frames {shown} to {to_scene_frame(scene, last)} are over the limit of {LONGEST_SECONDS:.0f} seconds, "
            "so let go sooner."
        )
    early, late = min(playhead, first) - round(LEAD_SECONDS * fps), last + int(np.ceil(RELEASE_SECONDS * fps)) + 3
    early = max(early, first - round(LONGEST_SECONDS * fps / 2))
    matrices = _matrices(context, obj, early, late)
    take, release = _hold(obj, matrices[first - early : last - early + 1], first, wanted, fps)

    ends = [other.end for other in history.in_shot(takes) if other.end <= take]
    free = max(ends, default=to_key_frame(scene, scene.frame_start))
    start = playhead if early <= playhead <= take - 2 * QUICKEST_REACH * fps else take - round(LEAD_SECONDS * fps)
    start = min(max(start, min(free, playhead)), take)
    end = _last_moving(matrices, early, take, last) if release is None else release + np.ceil(RELEASE_SECONDS * fps)
    motion = matrices[start - early : int(end) - early + 1]
    hold = take - start, None if release is None else release - start
    return start, PropPath(motion @ np.linalg.inv(motion[0]), (hold,), frees_flights=wanted.release is None)


def _hold(obj: bpy.types.Object, matrices: Array, first: int, wanted: Following, fps: float) -> tuple[int, int | None]:
    """Return the frames at which a prop is taken and let go. `matrices` begin at the frame `first`."""
    if wanted.take is not None and wanted.release is not None:
        return wanted.take, wanted.release
    if np.allclose(matrices, matrices[0], atol=1e-6):
        if wanted.take is None:
            shown = to_scene_frame(bpy.context.scene, first)
            raise HandfulError(f'"{obj.name}" does not move after frame {shown}, so key it or go to an earlier frame.')
        return wanted.take, None
    corners = transform(matrices[0], np.array(obj.bound_box))
    take, release = moving_hold(matrices @ np.linalg.inv(matrices[0]), corners, fps)
    stopped = None if release is None else first + release
    return first + take * (wanted.take is None), stopped if wanted.release is None else wanted.release


def _last_moving(matrices: Array, early: int, take: int, last: int) -> int:
    changes = np.flatnonzero(np.abs(np.diff(matrices[: last - early], axis=0)).max(axis=(1, 2)) > 1e-6)
    return max(early + int(changes.max(initial=0)) + 1, take + 1)


def take_path(context: bpy.types.Context, take: Take, obj: bpy.types.Object) -> PropPath:
    """Return the way that the prop goes in a take, with the user's edits, and when any hand has it."""
    if take.parted:
        raise HandfulError("A piece comes off the prop in this take, so its motion cannot be kept for another grasp.")
    matrices = _matrices(context, obj, take.start, take.end)
    holds: list[tuple[int, int]] = []
    for hold in sorted(take.holds, key=lambda hold: hold.first):
        first, last = hold.first - take.start, hold.last - take.start + 1
        if holds and first <= holds[-1][1] + 1:
            first, last = holds[-1][0], max(last, holds.pop()[1])
        holds.append((first, last))
    spans = tuple((first, last if last < len(matrices) else None) for first, last in holds)
    return PropPath(matrices @ np.linalg.inv(matrices[0]), spans)


def _matrices(context: bpy.types.Context, obj: bpy.types.Object, first: int, last: int) -> Array:
    """Return the (T, 4, 4) transforms into the world, in metres."""
    with at_frame(context, first):
        matrices = world_matrices(context, [obj], first, last - first + 1)[0]
    if not np.linalg.det(matrices).all():
        raise HandfulError(f'"{obj.name}" has a scale of zero at some frame, so it has no size to hold.')
    return np.diag([*[metres_per_unit(context.scene)] * 3, 1]) @ matrices
