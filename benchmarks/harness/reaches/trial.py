"""Animating one pick-up, judging it, and drawing its strip."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from pathlib import Path

import bpy
import numpy as np
import trimesh
from judges.shots.contacts import Contacts
from judges.shots.footage import Fault, Task
from judges.shots.goals import judge_goals
from judges.shots.physics import physical_faults
from judges.shots.reader import read_footage
from judges.shots.stance import read_stance, stance_faults

from handful.addon.preview.camera import aim_from
from handful.addon.takes import store
from handful.engine.arrays import unit

from ..character_measures import surface
from ..props import FPS
from ..shots.strip import TILE, dress, save_strip
from ..shots.takes import FIRST_FRAME, furnish, new_scene
from ..trials import refusal_of
from .layout import FLOOR, Reach, floor_slab

SCENERY = "Scenery"
BACKDROP = (0.12, 0.14, 0.18, 1)
BODY_ROOM = 0.45  # metres round the character and the prop that a strip shows
VIEW_RISE = 0.3  # of the camera, for each metre from what it looks at
VIEW_AHEAD = {"floor": 0.6, "shelf": -0.25, "table": 0.0}  # likewise, beyond the prop; a wall would hide it


@dataclass(frozen=True)
class Trial:
    """What became of one pick-up."""

    seed: int
    kind: str
    title: str
    cpu_seconds: float  # from the call to keys or to a refusal
    refusal: str = ""
    length: float = 0.0  # seconds of animation
    reported: list[str] = field(default_factory=list)  # the faults that the product itself found
    faults: list[Fault] = field(default_factory=list)
    slide: float = 0.0  # metres: the most of any planted foot
    overhang: float = 0.0  # metres: the furthest that the centre of mass is outside its support; negative inside

    @property
    def clean(self) -> bool:
        return not self.refusal and not self.faults

    @property
    def verdict(self) -> str:
        faults = (f"[{fault.kind}] {fault.detail} (frame {FIRST_FRAME + fault.frame})" for fault in self.faults)
        return f"[refused] {self.refusal}" if self.refusal else "; ".join(faults) or "clean"


def set_up(reach: Reach) -> None:
    """Make a new scene, with the character unposed and its lowest point on the floor, and the prop selected."""
    new_scene(reach.furniture, [reach.prop], reach.height, [reach.stand], reach.prop.name)
    armature = bpy.data.objects[reach.stand.actor.name]
    skins = [obj for obj in bpy.data.objects if obj.find_armature() == armature]
    armature.location.z -= surface(skins)[0][:, 2].min()
    bpy.context.view_layer.update()


def run_trial(reach: Reach, sheets: Path | None = None, blends: Path | None = None) -> Trial:
    """Animate a pick-up with one call, and judge it. Its strip and its scene go into the folders that are given."""
    set_up(reach)
    scene, refusal, began = bpy.context.scene, "", time.process_time()
    try:
        bpy.ops.handful.animate(prompt=reach.prompt, seed=reach.seed)
    except RuntimeError as error:
        refusal = refusal_of(error)
    seconds, takes = time.process_time() - began, store.load(scene)
    if takes and takes[-1].character is None:
        refusal = "Floating hands did it in place of the character."
    trial = Trial(reach.seed, reach.kind, str(reach), seconds, refusal)
    scene.frame_end = max([FIRST_FRAME, *(take.end for take in takes)])
    if blends:
        bpy.ops.wm.save_as_mainfile(filepath=str(blends / f"reach_{reach.seed}.blend"), copy=True)
    if not refusal:
        trial = replace(_judged(reach, trial), length=(scene.frame_end - FIRST_FRAME) / FPS, reported=takes[-1].faults)
    if sheets:
        _aim(scene, reach)
        moments = {FIRST_FRAME + fault.frame: f"FAULT: {fault.kind}" for fault in trial.faults[:4]}
        save_strip(moments, [trial.title, trial.verdict], sheets / f"reach_{reach.seed}.png")
    return trial


def _judged(reach: Reach, trial: Trial) -> Trial:
    """The judges take all the furniture as one table, with the floor even where the scene had no mesh for it."""
    scene, actor, prop = bpy.context.scene, reach.stand.actor, reach.prop
    pieces = list((reach.furniture | {FLOOR: floor_slab()}).values())
    [scenery] = furnish({SCENERY: trimesh.util.concatenate(pieces)})
    cast = {actor.name: (actor.anatomy, reach.stand.heading)}
    contacts = Contacts(read_footage(scene, SCENERY, {prop.name: prop.item.label}, cast))
    bpy.data.objects.remove(scenery)
    stance = read_stance(scene, actor.name, actor.anatomy)
    missed = judge_goals(contacts, [Task("pick up", prop.name, actor.name)])[0]
    faults = [*missed, *physical_faults(contacts), *stance_faults(stance, contacts.footage)]
    slide = max(foot.slides.max() for foot in stance.feet)
    return replace(trial, faults=faults, slide=float(slide), overhang=float(stance.overhangs.max()))


def _aim(scene: bpy.types.Scene, reach: Reach) -> None:
    """Look from the character's right, across its way to the prop, at all of it."""
    dress(scene, [reach.prop.name])
    for name in reach.furniture.keys() & {FLOOR, "Wall"}:
        scene.objects[name].color = BACKDROP
    way, top = unit(reach.prop.place - reach.stand.place), reach.height + reach.prop.item.size[2]
    ends = [reach.stand.place - BODY_ROOM * way, reach.prop.place + BODY_ROOM / 2 * way]
    points = np.array([(*end, height) for end in ends for height in (-0.1, max(reach.stand.actor.height, top) + 0.1)])
    aim_from(scene, unit([*np.array([way[1], -way[0]]) + VIEW_AHEAD[reach.kind] * way, VIEW_RISE]), points, TILE)
