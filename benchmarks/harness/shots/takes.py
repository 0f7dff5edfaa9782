"""Building a shot's scene and animating it against the clock, and then judging the saved file."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

import bpy
import numpy as np
import trimesh
from judges.shots.contacts import Contacts
from judges.shots.detours import Detour, detours
from judges.shots.footage import Fault
from judges.shots.goals import judge_goals
from judges.shots.physics import physical_faults
from judges.shots.reader import read_footage

from handful.addon.takes import store

from ..memory import peak_megabytes
from ..props import FPS
from ..trials import refusal_of
from .cast import summon
from .catalogue import load_mesh
from .layout import Layout, Placing, Stand
from .strip import frame_table, save_strip

TABLE = "Table"
TOP_THICKNESS, LEG_WIDTH, LEG_INSET = 0.04, 0.05, 0.08  # metres
FIRST_FRAME = 1


@dataclass(frozen=True)
class Outcome:
    """What became of one shot."""

    layout: Layout
    seconds: float  # of wall time, from the call to keys or to a refusal
    cpu_seconds: float
    megabytes: float  # the peak so far of the processes that made it, in which nothing is judged
    refusal: str = ""
    length: float = 0.0  # seconds of animation
    reported: list[str] = field(default_factory=list)  # the faults that the product itself found
    notes: list[str] = field(default_factory=list)  # the product's
    faults: list[Fault] = field(default_factory=list)
    detours: list[Detour] = field(default_factory=list)
    judging_seconds: float = 0.0  # of CPU time

    @property
    def clean(self) -> bool:
        return not self.refusal and not self.faults

    @property
    def verdict(self) -> str:
        faults = (f"[{fault.kind}] {fault.detail} (frame {FIRST_FRAME + fault.frame})" for fault in self.faults)
        return f"[refused] {self.refusal}" if self.refusal else "; ".join(faults) or "clean"


def set_up(layout: Layout) -> None:
    """Make a new scene of the table, the props and the characters, with the first step's prop selected."""
    new_scene({TABLE: table_mesh(*layout.table)}, layout.props, layout.table[2], layout.stands, layout.tasks[0].prop)


def new_scene(
    furniture: dict[str, trimesh.Trimesh], props: Sequence[Placing], height: float, stands: Sequence[Stand], first: str
) -> None:
    """Make a scene of some furniture, props at a height and characters, in which only the `first` prop is selected."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = FPS, FIRST_FRAME, FIRST_FRAME
    furnish(furniture)
    for placing in props:
        mesh = load_mesh(placing.item.mesh)
        obj = _add(placing.name, mesh)
        obj.location, obj.rotation_euler.z = (*placing.place, height - mesh.bounds[0, 2]), placing.yaw
    for stand in stands:
        summon(stand.actor, stand.place, stand.heading, stand.idle)
    scene.frame_set(FIRST_FRAME)
    bpy.context.view_layer.objects.active = scene.objects[first]
    for obj in scene.objects:
        obj.select_set(obj.name == first)


def furnish(furniture: dict[str, trimesh.Trimesh]) -> list[bpy.types.Object]:
    return [_add(name, shape) for name, shape in furniture.items()]


def table_mesh(width: float, depth: float, height: float) -> trimesh.Trimesh:
    under = height - TOP_THICKNESS
    boxes = [trimesh.creation.box(bounds=[(-width / 2, -depth / 2, under), (width / 2, depth / 2, height)])]
    for signs in product((-1, 1), repeat=2):
        middle = np.array(signs) * (np.array([width, depth]) / 2 - LEG_INSET)
        boxes.append(trimesh.creation.box(bounds=[(*middle - LEG_WIDTH / 2, 0), (*middle + LEG_WIDTH / 2, under)]))
    return trimesh.util.concatenate(boxes)


def _add(name: str, shape: trimesh.Trimesh) -> bpy.types.Object:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(shape.vertices.tolist(), [], shape.faces.tolist())
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def make(layout: Layout, blend: Path, floating: bool = False) -> Outcome:
    """Animate a shot with one call, and save its scene, even after a refusal."""
    set_up(layout)
    scene, refusal, began = bpy.context.scene, "", (time.perf_counter(), time.process_time())
    try:
        bpy.ops.handful.animate(prompt=layout.prompt, seed=layout.seed)
    except RuntimeError as error:
        refusal = refusal_of(error)
    outcome = Outcome(layout, time.perf_counter() - began[0], time.process_time() - began[1], peak_megabytes(), refusal)
    if not refusal:
        takes = store.load(scene)
        scene.frame_end = max(scene.frame_end, *(take.end for take in takes))
        reported, notes = ([x for take in takes for x in getattr(take, name)] for name in ("faults", "notes"))
        outcome = replace(outcome, length=(scene.frame_end - FIRST_FRAME) / FPS, reported=reported, notes=notes)
        if floating:
            bpy.ops.handful.show_hands(show=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), copy=True, compress=False)
    return outcome


def judge(outcome: Outcome, blend: Path, floating: bool = False, sheet: Path | None = None) -> Outcome:
    """Open a shot's scene and return its outcome with the judges' findings. With `sheet`, draw its strip there."""
    layout, moments, began = outcome.layout, {}, time.process_time()
    bpy.ops.wm.open_mainfile(filepath=str(blend), load_ui=False, use_scripts=False)
    if not outcome.refusal:
        labels = {placing.name: placing.item.label for placing in layout.props}
        cast = {stand.actor.name: (stand.actor.anatomy, stand.heading) for stand in layout.stands}
        contacts = Contacts(read_footage(bpy.context.scene, TABLE, labels, cast, floating))
        missed, reached = judge_goals(contacts, layout.tasks)
        physical, ways = physical_faults(contacts), list(detours(contacts, layout.tasks, reached))
        outcome = replace(outcome, faults=missed + physical, detours=ways, judging_seconds=time.process_time() - began)
        for task, frames in zip(layout.tasks, reached):
            if len(frames):
                moments[FIRST_FRAME + int(frames[min(len(frames) // 2, FPS)])] = f"{task.action} {task.prop}"
        moments |= {FIRST_FRAME + fault.frame: f"FAULT: {fault.kind}" for fault in physical[:4]}
    if sheet:
        frame_table(bpy.context.scene, layout)
        save_strip(moments, [f"{layout.seed}: {layout.prompt}", outcome.verdict], sheet)
    return outcome
