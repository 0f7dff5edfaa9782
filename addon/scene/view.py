"""The camera that first-person arms are bound to."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.body.bones import unscaled
from ...engine.errors import HandfulError
from ...engine.scene.view import View
from .. import names
from .units import metres_per_unit, rescaled

BOX_POINTS = 5  # along each side of a box that is looked for in a picture


def camera_of(armature: bpy.types.Object) -> bpy.types.Object | None:
    """Return the camera of first-person arms, which is their parent, or None for any other armature."""
    parent = armature.parent
    return parent if names.FIRST_PERSON in armature and parent and parent.type == "CAMERA" else None


def read_view(scene: bpy.types.Scene, camera: bpy.types.Object) -> View:
    """Return what a camera sees in the scene's picture, in the world's metres."""
    if camera.data.type != "PERSP":
        raise HandfulError(f'"{camera.name}" has no perspective, which first-person arms need, so change its type.')
    corners = np.array(camera.data.view_frame(scene=scene))
    places = corners[:, :2] / -corners[:, 2:]
    pose = rescaled(unscaled(np.array([camera.matrix_world]))[0], metres_per_unit(scene))
    return View(pose, np.array([places.min(axis=0), places.max(axis=0)]))


def sees_any_of(view: View, box: Array) -> bool:
    """Return whether some of a (2, 3) box, in metres, is in the picture."""
    grid = np.stack(np.meshgrid(*np.linspace(box[0], box[1], BOX_POINTS).T), axis=-1).reshape(-1, 3)
    return bool(view.sees(grid).any())
