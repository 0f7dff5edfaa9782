"""Animating one throw, judging it, and drawing its strip."""

from __future__ import annotations

from pathlib import Path

import bpy
import numpy as np
from judges.flights import flight_faults

from handful.addon.preview.camera import aim_from
from handful.engine.arrays import Array, unit

from ..reaches.layout import FLOOR
from ..reaches.trial import BACKDROP
from ..series import Trial, animated, contacts_among, save_trial_strip, stand_on_floor
from ..shots.strip import TILE, dress
from ..shots.takes import new_scene
from .layout import Throw

VIEW = (-1.0, -0.45, 0.25)  # towards the camera: on the thrower's right, and a little ahead
SHOWN = (-14, -8, -4, -2, 0, 2, 5)  # frames from the release that a strip has
AROUND_THE_BODY = [(0, 0.3, 1.9), (0, 0.3, 0.7)]


def run_trial(throw: Throw, sheets: Path | None = None) -> Trial:
    """Animate a throw with one call, and judge it."""
    new_scene(throw.furniture, [throw.prop], throw.height, throw.stands, throw.prop.name)
    for stand in throw.stands:
        stand_on_floor(stand.actor.name)
    trial = animated(str(throw), throw.kind, throw.prompt, throw.seed, bool(throw.stands))
    if trial.refusal:
        return trial
    cast, name = {stand.actor.name: (stand.actor.anatomy, stand.heading) for stand in throw.stands}, throw.prop.name
    contacts = contacts_among(list(throw.furniture.values()), {name: {}}, cast)
    faults, flight = flight_faults(contacts, name, throw.goal, throw.furniture.get(throw.target))
    trial = trial.judged(faults)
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
    save_trial_strip(trial, folder / f"throw_{throw.seed}.png", frames)
