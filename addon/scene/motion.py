"""The rigid motion of animated objects over a clip, as the engine's Mesh.motion."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np

from ...engine.arrays import Array, transform
from ...engine.request import Request
from ...engine.shot.validate import LONGEST_SECONDS
from ..bake.transaction import Transaction
from ..character.sampling import Rehearsal, rehearsal
from ..curves import curves_of, playing_curves
from ..takes.record import Binding, Take
from ..takes.succession import Succession
from .parents import ancestors_of
from .survey import CORNERS, Survey, gap
from .temporary import temporarily
from .units import at_frame, current_frame, frame_rate, metres_per_unit, to_key_frame

# Seconds. A clip's length is not known before it is drawn, so movers are read for longer than most clips last.
SHORTEST_HORIZON, SECONDS_A_WORD, LONGEST_SHOT = 20, 1.5, 120
GLANCE = 0.2  # between the first looks at an object, which show whether it moves and comes near
STILL = 1e-6  # of a matrix's entries, which Blender keeps in single precision
RIGID = 1e-3  # the stretch up to which a motion counts as rigid


class MotionReader:
    """Finds the animated objects of a scene that is at the clip's first frame, and samples those that matter."""

    def __init__(
        self, context: bpy.types.Context, survey: Survey, request: Request, overridden: OverriddenKeys
    ) -> None:
        self._survey, self._overridden, self._start = survey, overridden, current_frame(context.scene)
        self._count = _horizon(context.scene, request)
        self.animated, reshaped = _animated_objects(context)
        # By object: the frame of the clip from which its motion does not tell where its surface is.
        self.unsampled = {obj: 0 for obj in self.animated if obj in reshaped or _is_unpredictable(obj)}

    def read(self, objects: Iterable[bpy.types.Object], region: Array | None = None) -> dict[bpy.types.Object, Array]:
        """Return a (T, 4, 4) motion in metres for each object that moves and comes into a (2, 3) region, if given.

        Each ends when its object stops.
        """
        scene = self._survey.scene
        movers = [obj for obj in objects if obj in self.animated and not _is_simulated(obj)]
        if not (movers := [obj for obj in movers if not self._overridden.alone_move(obj, self.animated)]):
            return {}
        glances = np.unique(np.r_[0 : self._count : max(round(GLANCE * frame_rate(scene)), 1), self._count - 1])
        with self._overridden.muted(), rehearsal(scene, movers) as room:
            seen = dict(zip(movers, self._sample(room, movers, glances)))
        ends = {}
        for obj, motion in seen.items():
            if (last := _last_change(motion)) == len(glances) - 1:
                self.unsampled.setdefault(obj, self._count)
            if last and (region is None or self._enters(obj, motion, region)):
                ends[obj] = glances[last]
        if not ends:
            return {}
        with self._overridden.muted(), rehearsal(scene, ends) as room:
            motions = dict(zip(ends, self._sample(room, list(ends), np.arange(max(ends.values()) + 1))))
        self.unsampled |= {obj: 0 for obj, motion in motions.items() if not _is_rigid(motion)}
        return {obj: motion[: _last_change(motion) + 1] for obj, motion in motions.items() if _is_rigid(motion)}

    def _sample(self, room: Rehearsal, objects: list[bpy.types.Object], steps: Array) -> Array:
        """Return (N, T, 4, 4) motions from the first of some frames, which count from the clip's start."""
        posed: list[bpy.types.Object] = []
        rows = []
        for _ in room.play(self._start + steps):
            posed = posed or [room.posed(obj) for obj in objects]
            rows.append([value for each in posed for row in each.matrix_world for value in row])
        matrices = np.array(rows).reshape(len(steps), len(objects), 4, 4).swapaxes(0, 1)
        matrices[..., :3, :] *= metres_per_unit(self._survey.scene)
        matrices = np.nan_to_num(matrices, posinf=0, neginf=0)
        return matrices @ np.linalg.pinv(matrices[:, :1])

    def _enters(self, obj: bpy.types.Object, motion: Array, region: Array) -> bool:
        low, high = self._survey.box([obj]) * metres_per_unit(self._survey.scene)
        corners = transform(motion, np.where(CORNERS, high, low))
        swept = np.concatenate([corners[:-1], corners[1:]], axis=1)
        return bool((gap(region, np.array([swept.min(axis=1), swept.max(axis=1)])) == 0).any())


class OverriddenKeys:
    """The keys that a clip replaces: the subject's own, and those of the takes that give way or are cut short."""

    def __init__(self, takes: list[Take], succession: Succession, subject_roots: Collection[bpy.types.Object]) -> None:
        going_on = {obj for take in succession.playing for obj in take.keyed}
        of_takes = {binding.action for take in takes for binding in take.bindings if not binding.users_own}
        self._stopped = set(subject_roots)
        self._restored: dict[bpy.types.Object, Binding] = {}  # these get back an Action of the user's
        for take in reversed([*succession.cut, *succession.leaving]):
            for binding in (binding for binding in take.bindings if binding.object and binding.object not in going_on):
                if take in succession.leaving and binding.before and binding.before not in of_takes:
                    self._restored[binding.object] = binding
                else:
                    self._stopped.add(binding.object)

    def alone_move(self, obj: bpy.types.Object, animated: Collection[bpy.types.Object]) -> bool:
        """Return whether nothing but these keys moves an object."""
        movers = [each for each in ancestors_of(obj) if each in animated]
        return not self._stopped.isdisjoint(movers) and all(
            (each in self._stopped or not each.animation_data)
            and not (each.animation_data and each.animation_data.drivers)
            and all(getattr(constraint, "target", None) in self._stopped for constraint in each.constraints)
            for each in movers
        )

    @contextmanager
    def muted(self) -> Iterator[None]:
        with ExitStack() as stack:
            transaction = Transaction()
            stack.callback(transaction.reverse)
            for obj in self._restored.keys() - self._stopped:
                transaction.play(obj, self._restored[obj].before, self._restored[obj].before_slot)
            for obj in (obj for obj in self._stopped if obj.animation_data):
                stack.enter_context(temporarily(obj.animation_data, "use_nla", False))
                for curve in curves_of(obj):
                    stack.enter_context(temporarily(curve, "mute", True))
            yield


def _horizon(scene: bpy.types.Scene, request: Request) -> int:
    """Return the number of frames for which motion is read."""
    if request.path:
        return max(len(request.path.motion), 2)
    fps = frame_rate(scene)
    shot = min((to_key_frame(scene, scene.frame_end) - current_frame(scene)) / fps, LONGEST_SHOT)
    likely = max(SHORTEST_HORIZON, SECONDS_A_WORD * len(request.prompt.split()), shot)
    return int(np.clip(np.nan_to_num(request.seconds or likely), 0, LONGEST_SECONDS) * fps) + 2


def _animated_objects(context: bpy.types.Context) -> tuple[set[bpy.types.Object], set[bpy.types.Object]]:
    """Return the objects that a change of frame updates, and those that it reshapes. Only a handler is told."""
    updated, reshaped = set(), set()

    def note(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
        for update in depsgraph.updates:
            if isinstance(update.id, bpy.types.Object):
                updated.add(update.id.original)
                if update.is_updated_geometry:
                    reshaped.add(update.id.original)

    context.view_layer.update()
    bpy.app.handlers.frame_change_post.append(note)
    try:
        with at_frame(context, current_frame(context.scene) + 1):
            return set(updated), set(reshaped)
    finally:
        bpy.app.handlers.frame_change_post.remove(note)


def _is_unpredictable(obj: bpy.types.Object) -> bool:
    return _is_simulated(obj) or any(curve.data_path.startswith("hide_") for curve in playing_curves(obj))


def _is_simulated(obj: bpy.types.Object) -> bool:
    """Physics runs only in the object's own scene."""
    bodies = (each.rigid_body for each in ancestors_of(obj))
    return any(body and body.type == "ACTIVE" and not body.kinematic for body in bodies)


def _last_change(motion: Array) -> int:
    """Return the first row from which (T, 4, 4) transforms stay as they are."""
    return int(np.flatnonzero(np.abs(np.diff(motion, axis=0)).max(axis=(1, 2)) > STILL).max(initial=-1)) + 1


def _is_rigid(motion: Array) -> bool:
    turns = motion[:, :3, :3]
    return bool(np.abs(turns @ np.swapaxes(turns, 1, 2) - np.eye(3)).max() < RIGID)
