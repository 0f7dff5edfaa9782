"""Drag a hand onto each of some meshes with Live Snap, and measure the rate and the fingers.

    python benchmarks/live_snap.py MESH_FOLDER [--props 12] [--faces N] [--sheet FILE]

A relaxed hand goes in a second from 20 cm off its palm's side to where the prop's best reference grasp has its wrist.
It trembles there as a mouse does, is dropped, and is then keyed and nudged as a take's wrist is for a pin. A step's
time is the processor time of Blender's process, with the scene's update and without drawing. The fingers are judged on
the skin that Blender evaluates.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from harness.character_measures import measure_floating
from harness.command import workbench
from harness.props import PROP, Case, set_up
from mathutils import Vector

from handful.addon.grasps import pictures, record
from handful.addon.grasps.live import LiveSession
from handful.addon.grasps.pose import set_fingers
from handful.addon.preview import grid, save_picture
from handful.addon.scene.bones import pose_bones
from handful.addon.scene.hands import read_pose
from handful.cli.blender_files import IMPORTERS
from handful.engine.arrays import Array, length, unit
from handful.engine.hand.joints import RELAXED, Posture, linkage_of
from handful.engine.hand.model import bundled_hand
from handful.engine.hand.skeleton import FINGERS
from handful.engine.reference.grasp_set import PosedHand

RATE = 30  # steps a second
AWAY, TREMOR, NUDGE, TOUCH = 0.2, 0.0005, 0.005, 0.003  # metres
TILE = 200  # pixels


@dataclass
class Row:
    faces: int
    steps: list[float]  # seconds
    stall: float  # the longest time in any one call, from the start of the drag to the settled grasp
    flicker: float  # the most metres that a fingertip moves against the wrist in a step of the tremor
    fits: dict[str, tuple[int, float]]  # by stage: the fingertips that touch, and metres of depth
    bent: float  # the most degrees by which the nudge turns a joint


class Dragger:
    def __init__(self, session: LiveSession, rig: bpy.types.Object) -> None:
        self.session, self.rig, self.stall = session, rig, 0.0
        self.steps: list[float] = []

    def timed(self, call: Callable[..., object], *arguments: object) -> float:
        start = time.process_time()
        self.result = call(bpy.context, *arguments)
        bpy.context.view_layer.update()
        self.stall = max(self.stall, seconds := time.process_time() - start)
        return seconds

    def wait(self) -> None:
        while self.session.is_busy:
            self.timed(self.session.work)
            time.sleep(0.02)

    def along(self, places: Array) -> Array:
        """Drag through (T, 3) places, and return the (T, 5, 3) fingertips against the wrist."""
        tips, bones = [], pose_bones(self.rig)
        for place in places:
            self.rig.location, start = place, time.process_time()
            bpy.context.view_layer.update()
            moving = time.process_time() - start
            seconds = self.timed(self.session.follow, 1 / RATE)
            while not self.result:
                self.wait()
                seconds = self.timed(self.session.follow, 1 / RATE)
            self.steps.append(moving + seconds)
            tips.append([bones[f"{finger}3"].tail - bones["wrist"].head for finger in FINGERS])
        return np.array(tips)

    def begin(self) -> None:
        bpy.context.view_layer.update()
        self.timed(self.session.begin, False, "IGNORE", None)

    def drop(self) -> None:
        self.timed(self.session.drop)
        self.wait()


def measure(session: LiveSession, mesh: Path, faces: int, tiles: list[Array] | None) -> Row:
    set_up(Case(mesh, "", "grab", ""))
    bpy.ops.handful.grasps(count=1, hand="RIGHT")
    context, prop, random = bpy.context, bpy.data.objects[PROP], np.random.default_rng(0)
    if levels := int(np.ceil(np.log(max(faces / len(prop.data.loop_triangles) / 6, 1)) / np.log(4))) + (faces > 0):
        modifier = prop.modifiers.new("Dense", "SUBSURF")
        modifier.subdivision_type, modifier.levels = "SIMPLE", levels
        bpy.ops.object.modifier_apply(modifier=modifier.name)
    collection = record.current(context)
    [rig], model, fits = record.rigs(collection), bundled_hand("right"), {}

    def judge(stage: str) -> None:
        contact = measure_floating(prop, range(1, 2))
        fits[stage] = int(sum(gaps[0] < TOUCH for gaps in contact.gaps.values())), float(contact.depths[0])
        if tiles is not None:
            with pictures.grasp_studio(context, collection, draft=True) as studio:
                tiles.extend(studio.views(1, TILE, 1))

    relaxed = linkage_of(model).to_pose(Posture(np.eye(3)[None], np.zeros((1, 3)), RELAXED[None]))[0]
    set_fingers(context.scene, rig, PosedHand(model, relaxed, np.zeros(3), ""))
    wrist, home, dragger = pose_bones(rig)["wrist"], np.array(rig.location), Dragger(session, rig)
    back = (rig.matrix_world @ wrist.matrix @ wrist.bone.matrix_local.inverted()).to_3x3() @ Vector((0, AWAY, 0))
    rig.location += back
    dragger.begin()
    dragger.along(np.linspace(home + back, home, RATE))
    steps = list(dragger.steps)
    dragger.along([home] * (RATE // 2))
    judge("dragged")
    tips = dragger.along(home + TREMOR * unit(random.normal(size=(RATE, 3))))
    steps += dragger.steps[-RATE:]
    dragger.drop()
    judge("dropped")

    before, home = read_pose(context.scene, rig)[0], np.array(rig.location)
    for frame in (-2, -1):
        rig.keyframe_insert("scale", frame=frame)
    dragger.begin()
    dragger.along(np.linspace(home, home + NUDGE * unit(random.normal(size=3)), RATE // 3))
    steps += dragger.steps[-RATE // 3 + 1 :]
    dragger.drop()
    judge("nudged")
    bent = np.degrees(length(read_pose(context.scene, rig)[0] - before)[1:].max())
    flicker = length(np.diff(tips, axis=0)).max()
    return Row(len(prop.data.loop_triangles), steps, dragger.stall, float(flicker), fits, float(bent))


def summary(rows: list[Row]) -> list[str]:
    steps, faces = 1e3 * np.concatenate([row.steps for row in rows]), [row.faces for row in rows]
    flicker, bent = 1e3 * np.array([row.flicker for row in rows]), [row.bent for row in rows]
    lines = [
        f"{len(rows)} props of {min(faces):,} to {max(faces):,} triangles",
        f"a step: median {np.median(steps):.1f} ms, 99th percentile {np.percentile(steps, 99):.1f} ms",
        f"longest stall: {max(row.stall for row in rows):.2f} s",
        f"a fingertip's largest move in the tremor: median {np.median(flicker):.1f} mm, most {flicker.max():.1f} mm",
        f"the nudge's largest turn of a joint: median {np.median(bent):.0f}, most {max(bent):.0f} degrees",
    ]
    for stage in rows[0].fits:
        tips, depths = np.transpose([row.fits[stage] for row in rows])
        lines.append(
            f"{stage}: two or more fingertips touch on {(tips >= 2).sum()}/{len(rows)}; "
            f"depth: median {1e3 * np.median(depths):.1f} mm, most {1e3 * depths.max():.1f} mm"
        )
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("meshes", type=Path, help="folder of meshes, in metres")
    parser.add_argument("--props", type=int, default=12, help="how many of them (default: 12)")
    parser.add_argument("--faces", type=int, default=0, help="subdivide each to at least so many triangles")
    parser.add_argument("--sheet", type=Path, metavar="FILE", help="a picture of each prop's three stages")
    options = parser.parse_args()
    meshes = sorted(path for path in options.meshes.glob("*") if path.suffix.lower() in IMPORTERS)
    if not meshes or options.props < 1:
        parser.error(f"no mesh in {options.meshes} is chosen")
    chosen = [meshes[row] for row in np.unique(np.linspace(0, len(meshes) - 1, options.props).round().astype(int))]
    with workbench() as (_, say):
        session, rows, tiles = LiveSession(), [], [] if options.sheet else None
        for mesh in chosen:
            try:
                rows.append(measure(session, mesh, options.faces, tiles))
            except RuntimeError as refusal:
                say(f"{mesh.stem} is left out: {str(refusal).strip()}")
        session.worker.stop()
        say(*summary(rows))
        if tiles:
            save_picture(grid(tiles, 6), options.sheet)


if __name__ == "__main__":
    main()
