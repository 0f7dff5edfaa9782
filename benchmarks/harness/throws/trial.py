"""Animating one throw, judging it, and drawing its strip."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from pathlib import Path

import bpy
import numpy as np
import trimesh
from judges.flights import flight_faults
from judges.shots.contacts import Contacts
from judges.shots.footage import Fault
from judges.shots.reader import read_footage

from handful.addon.preview.camera import aim_from
from handful.addon.takes import store
from handful.engine.arrays import Array, unit

from ..character_measures import surface
from ..reaches.layout import FLOOR
from ..reaches.trial import BACKDROP, SCENERY
from ..shots.strip import TILE, dress, save_strip
from ..shots.takes import FIRST_FRAME, furnish, new_scene
from ..trials import refusal_of
from .layout import Throw

VIEW = (-1.0, -0.45, 0.25)  # towards the camera: on the thrower's right, and a little ahead
SHOWN = (-14, -8, -4, -2, 0, 2, 5)  # frames from the release that a strip has
AROUND_THE_BODY = [(0, 0.3, 1.9), (0, 0.3, 0.7)]


@dataclass(frozen=True)
class Trial:
    """What became of one throw."""

    seed: int
    kind: str
    title: str
    cpu_seconds: float  # from the call to keys or to a refusal
    refusal: str = ""
    reported: list[str] = field(default_factory=list)  # the faults that the product itself found
    faults: list[Fault] = field(default_factory=list)

    @property
    def clean(self) -> bool:
        return not (self.refusal or self.faults)

    @property
    def verdict(self) -> str:
        faults = (f"[{fault.kind}] {fault.detail} (frame {FIRST_FRAME + fault.frame})" for fault in self.faults)
        return f"[refused] {self.refusal}" if self.refusal else "; ".join(faults) or "clean"


def run_trial(throw: Throw, sheets: Path | None = None) -> Trial:
    """Animate a throw with one call, and judge it."""
    new_scene(throw.furniture, [throw.prop], throw.height, throw.stands, throw.prop.name)
    for armature in (bpy.data.objects[stand.actor.name] for stand in throw.stands):
        armature.location.z -= surface([obj for obj in bpy.data.objects if obj.find_armature() == armature])[0][
            :, 2
        ].min()
    bpy.context.view_layer.update()
    scene, began = bpy.context.scene, time.process_time()
    try:
        bpy.ops.handful.animate(prompt=throw.prompt, seed=throw.seed)
    except RuntimeError as error:
        return Trial(throw.seed, throw.kind, str(throw), time.process_time() - began, refusal_of(error))
    trial, take = Trial(throw.seed, throw.kind, str(throw), time.process_time() - began), store.load(scene)[-1]
    if throw.stands and take.character is None:
        return replace(trial, refusal="Floating hands did it in place of the character.")
    scene.frame_end = take.end
    [scenery] = furnish({SCENERY: trimesh.util.concatenate(list(throw.furniture.values()))})
    cast, name = {stand.actor.name: (stand.actor.anatomy, stand.heading) for stand in throw.stands}, throw.prop.name
    contacts = Contacts(read_footage(scene, SCENERY, {name: {}}, cast, floating=not cast))
    bpy.data.objects.remove(scenery)
    faults, flight = flight_faults(contacts, name, throw.goal, throw.furniture.get(throw.target))
    trial = replace(trial, faults=faults, reported=take.faults)
    if sheets and len(flight):
        _draw(throw, trial, contacts.footage.props[name].centre, flight, sheets)
    return trial


def _draw(throw: Throw, trial: Trial, path: Array, flight: Array, folder: Path) -> None:
    scene = bpy.context.scene
    dress(scene, [throw.prop.name])
    scene.objects[FLOOR].color = BACKDROP
    heads = [(*stand.place, stand.actor.height) for stand in throw.stands]
    aim_from(scene, unit(VIEW), np.array([*path[: flight[0] + 18], *AROUND_THE_BODY, *heads]), TILE)
    frames = [*(flight[0] + np.array(SHOWN)), flight[-1], flight[-1] + 5]
    moments = {FIRST_FRAME + fault.frame: f"FAULT: {fault.kind}" for fault in trial.faults[:2]}
    moments = {int(np.clip(FIRST_FRAME + frame, FIRST_FRAME, scene.frame_end)): "" for frame in frames} | moments
    save_strip(moments, [trial.title, trial.verdict], folder / f"throw_{throw.seed}.png")
