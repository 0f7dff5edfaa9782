"""The camera that took the photo, with the photo as its background."""

from __future__ import annotations

from typing import TYPE_CHECKING

import bpy

from ...engine.errors import HandfulError

if TYPE_CHECKING:
    from ...engine.photo.observation import Photo
    from ..bake.transaction import Transaction

FILM = 36.0  # mm, along the photo's longer side
NEAREST, FARTHEST, DRAWN_SIZE = 0.01, 100.0, 0.1  # metres
FACTORY_RESOLUTION = (1920, 1080)


def new_camera(
    scene: bpy.types.Scene, transaction: Transaction, name: str, photo: Photo, unit: float
) -> bpy.types.Camera:
    """Create camera data that matches the photo and has it as background. `unit` is the metres in a Blender unit."""
    from .images import pack_photo

    camera, pinhole = transaction.created(bpy.data.cameras.new(name)), photo.camera
    pixel = FILM / max(pinhole.width, pinhole.height)
    camera.sensor_width, camera.sensor_height = pixel * pinhole.width, pixel * pinhole.height
    camera.lens = pixel * pinhole.focal
    camera.clip_start, camera.clip_end, camera.display_size = NEAREST / unit, FARTHEST / unit, DRAWN_SIZE / unit
    camera.show_background_images = True
    background = camera.background_images.new()
    background.image = transaction.created(bpy.data.images.new(photo.name, 1, 1))
    background.frame_method, background.alpha = "FIT", 1.0
    pack_photo(background.image, photo.pixels)
    fit_frame(scene, camera)
    return camera


def fit_frame(scene: bpy.types.Scene, camera: bpy.types.Camera) -> None:
    """Set the sensor fit to the side along which the photo fills the scene's frame, so that both line up."""
    render = scene.render
    frame = render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    camera.sensor_fit = "VERTICAL" if camera.sensor_width / camera.sensor_height < frame else "HORIZONTAL"


def has_no_shot(scene: bpy.types.Scene) -> bool:
    """Return whether the scene has neither a camera nor a resolution of the user's choosing."""
    return not scene.camera and (scene.render.resolution_x, scene.render.resolution_y) == FACTORY_RESOLUTION


def render_through(scene: bpy.types.Scene, camera: bpy.types.Object) -> None:
    """Make it the scene's camera, and give the scene's frame the photo's size."""
    images = [background.image for background in camera.data.background_images if background.image]
    if not images:
        raise HandfulError(f'"{camera.name}" no longer has its photo, so reconstruct that again.')
    render = scene.render
    scene.camera, render.pixel_aspect_x, render.pixel_aspect_y = camera, 1, 1
    render.resolution_x, render.resolution_y = images[0].size
    fit_frame(scene, camera.data)


def look_through(scene: bpy.types.Scene, space: bpy.types.SpaceView3D, camera: bpy.types.Object) -> None:
    """Look through the camera in this viewport alone, leaving the scene's camera as it is."""
    fit_frame(scene, camera.data)
    space.use_local_camera = True  # first, or the next line would set the scene's camera
    space.camera, space.region_3d.view_perspective = camera, "CAMERA"


def look_away(space: bpy.types.SpaceView3D) -> None:
    """Give the viewport back to the scene's camera."""
    space.use_local_camera, space.region_3d.view_perspective = False, "PERSP"


def is_looking_through(space: bpy.types.SpaceView3D, camera: bpy.types.Object) -> bool:
    return space.camera == camera and space.region_3d.view_perspective == "CAMERA"
