"""Animating one touch, judging it, and drawing its strip."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import bpy
import numpy as np
from judges.touches import judge_touch

from handful.addon.preview.camera import aim_from
from handful.engine.arrays import Array, unit
from handful.engine.scene.mesh import Subject

from ..jointed.objects import add_assembly
from ..props import FPS
from ..series import Trial, run_case
from ..shots.cast import summon
from ..shots.strip import TILE, dress
from ..shots.takes import FIRST_FRAME
from .layout import Touch

VIEW = (-0.9, 0.25, 0.35)  # from the performer's right, a little behind and above
AROUND = 0.2  # metres round the wrists that a strip shows


def set_up(touch: Touch) -> None:
    """Make a new scene, with only the thing that is touched selected."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = FPS, FIRST_FRAME, FIRST_FRAME
    if touch.actor:
        summon(touch.actor, np.zeros(2), touch.heading, touch.idle)
    add_assembly(Subject(touch.goal.thing, touch.meshes))
    scene.frame_set(FIRST_FRAME)


def run_trial(touch: Touch, sheets: Path | None = None) -> Trial:
    """Animate a touch with one call, and judge it. Its strip goes into the folder, if one is given."""
    set_up(touch)
    kind, wrists = "characters" if touch.actor else "floating hands", []
    strip = sheets and sheets / f"touch_{touch.seed}.png"
    return run_case(touch, kind, bool(touch.actor), partial(_judged, wrists), partial(_aim, wrists), strip)


def _judged(wrists: list[Array], touch: Touch, trial: Trial) -> Trial:
    """Return the trial with the judge's faults, and add the places that the working wrists visit to `wrists`."""
    character = touch.actor and (touch.actor.name, touch.actor.anatomy, touch.heading)
    faults, visited = judge_touch(bpy.context.scene, [mesh.name for mesh in touch.meshes], touch.goal, character)
    wrists.extend(visited)
    return trial.judged(faults)


def _aim(wrists: list[Array], scene: bpy.types.Scene, touch: Touch) -> None:
    """Look at the character and the wrists or, after a refusal, at the meshes."""
    dress(scene, [touch.goal.thing])
    shown = np.array(wrists) if wrists else np.concatenate([mesh.vertices for mesh in touch.meshes])
    cosine, sine = np.cos(touch.heading), np.sin(touch.heading)
    head = [(0, 0, touch.actor.height), (0, 0, touch.actor.height / 2)] if touch.actor else []
    view = unit([cosine * VIEW[0] - sine * VIEW[1], sine * VIEW[0] + cosine * VIEW[1], VIEW[2]])
    aim_from(scene, view, np.array([*shown - AROUND, *shown + AROUND, *head]), TILE)
