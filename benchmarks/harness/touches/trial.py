"""Animating one touch, judging it, and drawing its strip."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from pathlib import Path

import bpy
import numpy as np
from judges.shots.footage import Fault
from judges.touches import judge_touch

from handful.addon.preview.camera import aim_from
from handful.addon.takes import store
from handful.engine.arrays import unit
from handful.engine.scene.mesh import Subject

from ..jointed.objects import add_assembly
from ..props import FPS
from ..shots.cast import summon
from ..shots.strip import TILE, dress, save_strip
from ..shots.takes import FIRST_FRAME
from ..trials import refusal_of
from .layout import Touch

VIEW = (-0.9, 0.25, 0.35)  # from the performer's right, a little behind and above
AROUND = 0.2  # metres round the wrists that a strip shows


@dataclass(frozen=True)
class Trial:
    """What became of one touch."""

    seed: int
    kind: str
    title: str
    has_character: bool
    cpu_seconds: float  # from the call to keys or to a refusal
    refusal: str = ""
    reported: list[str] = field(default_factory=list)  # the faults that the product itself found
    faults: list[Fault] = field(default_factory=list)

    @property
    def clean(self) -> bool:
        return not (self.refusal or self.faults or self.reported)

    @property
    def verdict(self) -> str:
        faults = [f"[{fault.kind}] {fault.detail} (frame {FIRST_FRAME + fault.frame})" for fault in self.faults]
        return f"[refused] {self.refusal}" if self.refusal else "; ".join(faults + self.reported) or "clean"


def set_up(touch: Touch) -> None:
    """Make a new scene, with only the thing that is touched selected."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = FPS, FIRST_FRAME, FIRST_FRAME
    if touch.actor:
        summon(touch.actor, np.zeros(2), touch.heading, touch.idle)
    add_assembly(Subject(touch.goal.thing, touch.meshes))
    scene.frame_set(FIRST_FRAME)


def run_trial(touch: Touch, sheets: Path | None = None, blends: Path | None = None) -> Trial:
    """Animate a touch with one call, and judge it. Its strip and its scene go into the folders that are given."""
    set_up(touch)
    scene, refusal, began = bpy.context.scene, "", time.process_time()
    try:
        bpy.ops.handful.animate(prompt=touch.prompt, seed=touch.seed)
    except RuntimeError as error:
        refusal = refusal_of(error)
    seconds, takes = time.process_time() - began, store.load(scene)
    if takes and touch.actor and takes[-1].character is None:
        refusal = "Floating hands did it in place of the character."
    trial = Trial(touch.seed, touch.kind, str(touch), bool(touch.actor), seconds, refusal)
    scene.frame_end = max([FIRST_FRAME, *(take.end for take in takes)])
    if blends:
        bpy.ops.wm.save_as_mainfile(filepath=str(blends / f"touch_{touch.seed}.blend"), copy=True)
    if refusal:
        return trial
    character = touch.actor and (touch.actor.name, touch.actor.anatomy, touch.heading)
    faults, wrists = judge_touch(scene, [mesh.name for mesh in touch.meshes], touch.goal, character)
    trial = replace(trial, faults=faults, reported=takes[-1].faults)
    if sheets:
        dress(scene, [touch.goal.thing])
        cosine, sine = np.cos(touch.heading), np.sin(touch.heading)
        head = [(0, 0, touch.actor.height), (0, 0, touch.actor.height / 2)] if touch.actor else []
        view = unit([cosine * VIEW[0] - sine * VIEW[1], sine * VIEW[0] + cosine * VIEW[1], VIEW[2]])
        aim_from(scene, view, np.array([*wrists - AROUND, *wrists + AROUND, *head]), TILE)
        moments = {FIRST_FRAME + fault.frame: f"FAULT: {fault.kind}" for fault in faults[:4]}
        save_strip(moments, [trial.title, trial.verdict], sheets / f"touch_{touch.seed}.png")
    return trial
