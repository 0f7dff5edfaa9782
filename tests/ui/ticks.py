"""What Blender's event loop does for a modal operator."""

import time
from types import SimpleNamespace

import bpy

TIMER = SimpleNamespace(type="TIMER", value="NOTHING")
ESCAPE = SimpleNamespace(type="ESC", value="PRESS")


def tick(operator):
    return operator.modal(bpy.context, TIMER)


def finish(operator):
    while (status := tick(operator)) == {"PASS_THROUGH"}:
        time.sleep(0.02)
    return status
