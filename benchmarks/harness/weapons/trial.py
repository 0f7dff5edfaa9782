"""Animating one use of a weapon, judging it, and drawing its strip."""

from __future__ import annotations

from pathlib import Path

import bpy
import numpy as np
from judges.weapons import grip_faults, weapon_faults

from handful.addon.preview.camera import aim_from
from handful.engine.arrays import transform, unit

from ..series import Trial, animated, contacts_among, save_trial_strip, stand_on_floor
from ..shots.catalogue import load_mesh
from ..shots.layout import Stand
from ..shots.strip import TILE, dress
from ..shots.takes import new_scene
from .layout import Drill

VIEW = (-1.0, -0.7, 0.25)  # towards the camera: on the performer's right, and ahead
GUNS = ("pistol", "rifle")


def run_trial(drill: Drill, sheets: Path | None = None) -> Trial:
    weapon, actor, name = drill.weapon, drill.actor, drill.weapon.kind.title()
    stands = [Stand(actor, np.zeros(2), 0.0, False)] if actor else []
    new_scene(drill.furniture | {name: load_mesh(weapon.mesh).apply_transform(drill.pose)}, [], 0, stands, name)
    if actor:
        stand_on_floor(actor.name)
    trial = animated(str(drill), weapon.kind, drill.prompt, drill.seed, bool(actor))
    if trial.refusal:
        return trial
    scene, cast = bpy.context.scene, {actor.name: (actor.anatomy, 0.0)} if actor else {}
    contacts = contacts_among(list(drill.furniture.values()), {name: {}}, cast)
    prop = contacts.footage.props[name]
    last = prop.poses[-1] @ drill.pose
    muzzle = last[:3, :3] @ weapon.forward if weapon.kind in GUNS else None
    wrong = grip_faults(scene, contacts, name, transform(last, weapon.grip), muzzle)
    trial = trial.judged([*wrong, *weapon_faults(contacts, name)])
    if sheets:
        dress(scene, [name])
        body = [(0, 0, actor.height), (0, 0, actor.height / 2)] if actor else np.zeros((0, 3))
        aim_from(scene, unit(VIEW), np.r_[prop.box.reshape(-1, 3), body], TILE)
        save_trial_strip(trial, sheets / f"{weapon.mesh.stem}_{drill.seed}.png")
    return trial
