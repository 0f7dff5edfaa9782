"""One edit of a saved shot: the update against the clock, and what it has and has not changed."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from pathlib import Path

import bpy
import numpy as np

from handful.addon.character.sampling import rehearsal
from handful.addon.takes import store

from ..props import FPS
from ..shots.layout import Layout
from ..shots.takes import Outcome
from ..trials import refusal_of
from .making import Edit, make_edit, point_of

SAME = 2e-5  # metres, of any joint or corner. Blender keeps keys in single precision
BESIDE = FPS  # frames round the steps beside an edit, in which a hand may be on its way


@dataclass(frozen=True)
class Result:
    kind: str
    edit: Edit
    outcome: Outcome  # whose layout has the edited steps
    changed: tuple[int, int] | None = None  # the first and last of the old frames that are not as they were
    allowed: tuple[int, int] = (0, 0)
    frames: int = 0  # that the take had
    misses: dict[str, float] = field(default_factory=dict)  # "frames" from a pinned time, or "mm" from a pinned pose

    @property
    def is_local(self) -> bool:
        return self.changed is None or (self.allowed[0] <= self.changed[0] and self.changed[1] <= self.allowed[1])


def read_points(scene: bpy.types.Scene, frames: range) -> dict[str, np.ndarray]:
    """Return (T, N, 3) joints or corners of each animated object that renders, or whose skin does."""
    objects = [obj for obj in scene.objects if obj.type in ("MESH", "ARMATURE") and not obj.find_armature()]
    objects = [obj for obj in objects if not obj.hide_render]
    points: dict[str, list[np.ndarray]] = {obj.name: [] for obj in objects}
    with rehearsal(scene, objects) as room:
        for _ in room.play(frames):
            for obj in objects:
                posed, local = room.posed(obj), np.array(obj.bound_box, np.float32)
                if obj.pose:
                    local = np.empty((2, len(obj.pose.bones), 3), np.float32)
                    for rows, name in zip(local, ("head", "tail")):
                        posed.pose.bones.foreach_get(name, rows.ravel())
                    local = local[:, [bone.bone.use_deform for bone in obj.pose.bones]].reshape(-1, 3)
                matrix = room.matrix(obj)
                points[obj.name].append(local @ matrix[:3, :3].T + matrix[:3, 3])
    return {name: np.array(rows) for name, rows in points.items()}


def _changed(old: dict[str, np.ndarray], new: dict[str, np.ndarray], is_idle: bool) -> tuple[int, int] | None:
    """Return the first old row that differs, and the last that differs even when the ends are lined up."""
    firsts, lasts = [], []
    for name in old.keys() & new.keys():
        count, spare = min(len(old[name]), len(new[name])), len(old[name]) - min(len(old[name]), len(new[name]))
        early = np.abs(old[name][:count] - new[name][:count]).max(axis=(1, 2)) > SAME
        late = np.abs(old[name][-count:] - new[name][-count:]).max(axis=(1, 2)) > SAME
        firsts += np.flatnonzero(early)[:1].tolist()
        # A character's own animation stays where it is when the frames after an edit move.
        is_comparable = len(old[name]) == len(new[name]) or not (is_idle and bpy.context.scene.objects[name].pose)
        lasts += (spare + np.flatnonzero(late)[-1:]).tolist() * is_comparable
    return (min(firsts), max([*lasts, min(firsts)])) if firsts else None


def try_edit(layout: Layout, number: int, base: Path, blend: Path, kinds: tuple[str, ...]) -> Result:
    """Open a shot, make its seeded edit of some number, update it, and save that as `blend`."""
    bpy.ops.wm.open_mainfile(filepath=str(base), load_ui=False, use_scripts=False)
    scene = bpy.context.scene
    take = store.load(scene)[-1]
    before = read_points(scene, range(take.start, take.end + 1))
    kind, edit = make_edit(layout, np.random.default_rng([layout.seed, number]), kinds)
    refusal, began = "", (time.perf_counter(), time.process_time())
    try:
        getattr(bpy.ops.handful, edit.operator)(**edit.options)
    except RuntimeError as error:
        refusal = refusal_of(error)
    seconds = time.perf_counter() - began[0], time.process_time() - began[1]
    tasks = tuple(task for task in edit.tasks if not (task.action == "clink" and task.together))
    outcome = Outcome(replace(layout, tasks=tasks), *seconds, 0.0, refusal)
    if refusal:
        return Result(kind, edit, outcome)
    new, misses = store.load(scene)[-1], {}
    after = read_points(scene, range(new.start, new.end + 1))
    changed = _changed(
        before, {name: each for name, each in after.items() if name != edit.moved}, any(s.idle for s in layout.stands)
    )
    first, last = take.steps[max(edit.steps[0] - 1, 0)], take.steps[min(edit.steps[1] + 1, len(take.steps) - 1)]
    ends_shot = edit.steps[1] + 1 >= len(take.steps) - 1
    allowed = int(first.first) - BESIDE, take.end if ends_shot else int(last.last) + BESIDE
    if edit.marker:
        beats = [beat.frame for actor in new.actors for beat in actor.beats if beat.kind == edit.marker[0]]
        shown = [marker.frame for marker in scene.timeline_markers if marker.name == edit.marker[0]]
        misses["frames"] = max(np.abs(np.ceil(np.round(each, 3)) - edit.marker[1]).min() for each in (beats, shown))
    if edit.points:
        scene.frame_set(edit.frame)
        misses["mm"] = 1e3 * max(np.linalg.norm(np.subtract(point_of(*key), at)) for key, at in edit.points.items())
    scene.frame_set(take.start)
    scene.frame_end = new.end
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), copy=True, compress=False)
    outcome = replace(outcome, reported=new.faults, notes=new.notes, length=(new.end - new.start) / FPS)
    changed = changed and (take.start + changed[0], take.start + changed[1])
    return Result(kind, edit, outcome, changed, allowed, take.end - take.start + 1, misses)
