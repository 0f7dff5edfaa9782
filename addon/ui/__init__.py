"""The sidebar and the operators. Registering them loads neither numpy nor the engine."""

from __future__ import annotations

import bpy

from ..worker.client import WORKER
from . import (
    animate,
    choose_object,
    compare,
    direct,
    direct_panel,
    download,
    export,
    grasps,
    joints,
    mano,
    panel,
    photo_panel,
    photo_result,
    photo_settings,
    preferences,
    reconstruct,
    settings,
    stage,
    steps,
    takes,
    transfer,
    waiting,
)
from .joint_view import VIEW
from .reporting import report_failed_imports
from .wait import WAIT

ANIMATION = (settings, steps, animate, direct, takes, stage, panel, compare, direct_panel, joints)
PHOTOS = (photo_settings, reconstruct, choose_object, download, photo_result, photo_panel)
CLASSES = tuple(
    cls
    for module in (preferences, waiting, *ANIMATION, transfer, grasps, *PHOTOS, export, mano)
    for cls in module.CLASSES
)
for operator in (cls for cls in CLASSES if hasattr(cls, "execute")):
    report_failed_imports(operator)


def register() -> None:
    for cls in CLASSES:
        if not cls.is_registered:
            bpy.utils.register_class(cls)
    bpy.types.Scene.handful = bpy.props.PointerProperty(type=settings.HandfulSettings)
    bpy.types.Scene.handful_steps = bpy.props.PointerProperty(type=steps.HandfulSteps)
    bpy.types.Scene.handful_photo = bpy.props.PointerProperty(type=photo_settings.HandfulPhotoSettings)
    VIEW.start()


def unregister() -> None:
    WAIT.end()
    VIEW.stop()
    WORKER.stop()
    if settings.HandfulSettings.is_registered:
        del bpy.types.Scene.handful, bpy.types.Scene.handful_steps, bpy.types.Scene.handful_photo
        for cls in reversed(CLASSES):
            bpy.utils.unregister_class(cls)
