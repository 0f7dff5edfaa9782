"""The set on which the command and scripts render a shot."""

from __future__ import annotations

import bpy
import numpy as np

from ..bake.transaction import Transaction
from .furniture import furniture
from .in_scene import Studio
from .parts import COLOURS, part_changes
from .shot import Shot
from .studio import UNPAINTED, light, plain_material

TABLE = (0.46, 0.46, 0.45)  # linear; dark enough for white china to stand out
DRAFT_TABLE = (1.0, 0.99, 0.96)  # Workbench's lights barely reach a level surface
FLOOR_SHADE = 0.6  # of those colours, for a floor that a table must stand out against


def dress(shot: Shot, draft: bool = False, samples: int = 8) -> None:
    """Give the scene the furniture of Set Up Preview, and lights, a camera and render settings in place of its own.

    It renders with Cycles on the CPU, which needs no display or graphics driver. A draft renders with
    Workbench, which is much faster and needs OpenGL.
    """
    scene, footage = shot.scene, shot.footage
    for lamp in (obj for obj in scene.objects if obj.type == "LIGHT"):
        lamp.hide_render = True
    for marker in scene.timeline_markers:
        marker.camera = None
    for prop in shot.props:
        if prop.type == "MESH" and not any(prop.data.materials) and not prop.data.library:
            _paint(prop, plain_material("Preview prop", UNPAINTED, roughness=0.4))
    shot.show(0)
    pieces = furniture(bpy.context, footage, seamless=not footage.characters)
    with Transaction() as transaction:
        studio = Studio(bpy.context, transaction)
        for name, quads in pieces.items():
            studio.reshape(name, quads)
    for name, obj in studio.parts.items():
        if name in COLOURS and not part_changes(obj):
            shade = FLOOR_SHADE if name == "Floor" and "Table" in pieces else 1
            _paint(obj, pale := plain_material(obj.name, tuple(shade * np.array(TABLE)), roughness=1))
            pale.diffuse_color, obj.hide_render = (*shade * np.array(DRAFT_TABLE), 1), name not in pieces
    light(scene, shot.heading, draft, samples)


def _paint(obj: bpy.types.Object, material: bpy.types.Material) -> None:
    obj.data.materials.clear()
    obj.data.materials.append(material)
