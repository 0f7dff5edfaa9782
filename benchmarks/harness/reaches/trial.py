"""Animating one pick-up, judging it, and drawing its strip."""

from __future__ import annotations

from pathlib import Path

import bpy
import numpy as np
from judges.shots.footage import Task
from judges.shots.goals import judge_goals
from judges.shots.physics import physical_faults
from judges.shots.stance import read_stance, stance_faults

from handful.addon.preview.camera import aim_from
from handful.engine.arrays import unit

from ..series import Trial, contacts_among, run_case, stand_on_floor
from ..shots.strip import TILE, dress
from ..shots.takes import new_scene
from .layout import FLOOR, Reach, floor_slab

BACKDROP = (0.12, 0.14, 0.18, 1)
BODY_ROOM = 0.45  # metres round the character and the prop that a strip shows
VIEW_RISE = 0.3  # of the camera, for each metre from what it looks at
VIEW_AHEAD = {"floor": 0.6, "shelf": -0.25, "table": 0.0}  # likewise, beyond the prop; a wall would hide it


def set_up(reach: Reach) -> None:
    """Make a new scene, with the character unposed and its lowest point on the floor, and the prop selected."""
    new_scene(reach.furniture, [reach.prop], reach.height, [reach.stand], reach.prop.name)
    stand_on_floor(reach.stand.actor.name)


def run_trial(reach: Reach, sheets: Path | None = None) -> Trial:
    """Animate a pick-up with one call, and judge it. Its strip goes into the folder, if one is given."""
    set_up(reach)
    return run_case(reach, reach.kind, True, _judged, _aim, sheets and sheets / f"reach_{reach.seed}.png")


def _judged(reach: Reach, trial: Trial) -> Trial:
    """The judges take all the furniture as one table, with the floor even where the scene had no mesh for it."""
    actor, prop, pieces = reach.stand.actor, reach.prop, list((reach.furniture | {FLOOR: floor_slab()}).values())
    contacts = contacts_among(pieces, {prop.name: prop.item.label}, {actor.name: (actor.anatomy, reach.stand.heading)})
    stance = read_stance(bpy.context.scene, actor.name, actor.anatomy)
    missed = judge_goals(contacts, [Task("pick up", prop.name, actor.name)])[0]
    figures = {
        "worst slide of a planted foot, mm": 1000 * max(foot.slides.max() for foot in stance.feet),
        "centre of mass outside its support, mm": 1000 * stance.overhangs.max(),
    }
    return trial.judged([*missed, *physical_faults(contacts), *stance_faults(stance, contacts.footage)], figures)


def _aim(scene: bpy.types.Scene, reach: Reach) -> None:
    """Look from the character's right, across its way to the prop, at all of it."""
    dress(scene, [reach.prop.name])
    for name in reach.furniture.keys() & {FLOOR, "Wall"}:
        scene.objects[name].color = BACKDROP
    way, top = unit(reach.prop.place - reach.stand.place), reach.height + reach.prop.item.size[2]
    ends = [reach.stand.place - BODY_ROOM * way, reach.prop.place + BODY_ROOM / 2 * way]
    points = np.array([(*end, height) for end in ends for height in (-0.1, max(reach.stand.actor.height, top) + 0.1)])
    aim_from(scene, unit([*np.array([way[1], -way[0]]) + VIEW_AHEAD[reach.kind] * way, VIEW_RISE]), points, TILE)
