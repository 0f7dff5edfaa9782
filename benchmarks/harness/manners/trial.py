"""Animating one clip in a manner, judging whether it is clean, and drawing its picture."""

from __future__ import annotations

from pathlib import Path

import bpy
import numpy as np
from judges.shots.contacts import TOUCH, Contacts
from judges.shots.goals import judge_goals
from judges.shots.physics import physical_faults
from judges.shots.reader import read_footage

from ..series import Trial, animated
from ..shots.takes import TABLE, set_up
from .layout import Performance
from .picture import save_clip_picture


def run_trial(performance: Performance, sheets: Path | None = None) -> Trial:
    """Animate a clip with one call, and judge it. Its picture goes into the folder, unless it is refused."""
    layout = performance.layout
    set_up(layout)
    trial = animated(str(performance), performance.manner, layout.prompt, layout.seed, bool(layout.stands))
    if trial.refusal:
        return trial
    labels = {placing.name: placing.item.label for placing in layout.props}
    cast = {stand.actor.name: (stand.actor.anatomy, stand.heading) for stand in layout.stands}
    contacts = Contacts(read_footage(bpy.context.scene, TABLE, labels, cast, floating=not cast))
    if sheets:
        name = layout.props[0].name
        prop = contacts.footage.props[name].centre
        limbs = (limb for limb in contacts.footage.limbs if (contacts.grips[limb, name].gaps < TOUCH).any())
        wrists = np.array([limb.joints[:, 0] for limb in limbs])
        save_clip_picture(layout, wrists, prop, performance.name, sheets / f"{performance.name}.png")
    return trial.judged([*judge_goals(contacts, layout.tasks)[0], *physical_faults(contacts)])
