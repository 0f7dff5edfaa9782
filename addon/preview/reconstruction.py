"""A sheet of a baked reconstruction."""

from __future__ import annotations

import bpy
import numpy as np
from PIL import Image, ImageOps

from ...engine.arrays import Array, transform
from ...engine.photo.placement import camera_to_world, hand_track
from ...engine.photo.reconstruction import Reconstruction
from ..bake.skin import SKIN_COLOUR
from ..photo import record
from ..photo.camera import fit_frame
from ..photo.overlay import masked
from .camera import View, aim_from
from .encode import render_scene
from .pictures import COLUMNS, TILE, grid
from .studio import light

SIDE, ABOVE = View(80, 12), View(0, 75)
FRAMED = slice(None, None, 16)


def photo_sheet(
    collection: bpy.types.Collection, result: Reconstruction, draft: bool = False, size: tuple[int, int] = TILE
) -> Array:
    """Return a sheet of the mask, the camera's view, one from above, the points, and each alternative from the side.

    The reconstruction must stand at the origin of a scene in metres.
    """
    scene = bpy.context.scene
    mesh, cloud, skin, camera = (record.member(collection, role) for role in (None, "cloud", "skin", "camera"))
    assert mesh and cloud and skin and camera
    light(scene, draft=draft)
    scene.display.shading.color_type, skin.color = "VERTEX", SKIN_COLOUR  # for a draft
    roving, points = scene.camera, _framed_points(result)

    def picture(view: View, caption: str) -> Array:
        aim_from(scene, view.turned(0), points, size)
        return render_scene(scene, caption)

    cloud.hide_render = True
    tiles = [np.asarray(ImageOps.pad(Image.fromarray(masked(result.photo.pixels, result.mask)), size))]
    scene.camera, (scene.render.resolution_x, scene.render.resolution_y) = camera, size
    fit_frame(scene, camera.data)
    tiles.append(render_scene(scene, "From the camera"))
    scene.camera = roving
    tiles.append(picture(ABOVE, "From above"))
    mesh.hide_render, skin.hide_render, cloud.hide_render = True, True, False
    tiles.append(picture(SIDE, "Points, from the side"))
    mesh.hide_render, skin.hide_render, cloud.hide_render = False, False, True
    for number in range(1, len(result.alternatives) + 1):
        record.show(collection, number)
        tiles.append(picture(SIDE, f"Alternative {number}, from the side"))
    return grid(tiles, COLUMNS)


def _framed_points(result: Reconstruction) -> Array:
    skins = [hand_track(result, solid).vertices()[0] for solid in result.alternatives]
    points = np.concatenate([*skins, *(solid.points for solid in result.alternatives)])
    return transform(camera_to_world(result), points[FRAMED])
