"""The sidebar and the operators. Registering them loads neither numpy nor the engine."""

from __future__ import annotations

import bpy

from ..worker.client import WORKER
from . import animate, panel, preferences, settings, stage, takes

CLASSES = (*preferences.CLASSES, *settings.CLASSES, *animate.CLASSES, *takes.CLASSES, *stage.CLASSES, *panel.CLASSES)


def register() -> None:
    for cls in CLASSES:
        if not cls.is_registered:
            bpy.utils.register_class(cls)
    bpy.types.Scene.handful = bpy.props.PointerProperty(type=settings.HandfulSettings)


def unregister() -> None:
    WORKER.stop()
    if settings.HandfulSettings.is_registered:
        del bpy.types.Scene.handful
        for cls in reversed(CLASSES):
            bpy.utils.unregister_class(cls)
