"""The table, the lights and the render settings."""

from __future__ import annotations

import bpy
import numpy as np
from mathutils import Vector

from ..bake.shaders import shader_inputs
from .camera import View, face
from .shot import Shot

# Linear colours.
TABLE = (0.46, 0.46, 0.45)  # dark enough for white china to stand out
DRAFT_TABLE = (1.0, 0.99, 0.96, 1.0)  # Workbench's lights barely reach a level surface
SKY = (0.34, 0.36, 0.40)
UNPAINTED = (0.10, 0.27, 0.42)  # for a prop with no material: far from both the skin and the table
# Where each sun is, its strength and its width in degrees.
SUNS = {"Key": (View(-25, 50), 2.3, 22), "Rim": (View(140, 35), 1.0, 40)}
TABLE_RADIUS = 60  # times the extent of the motion, so that its edge is never seen


def dress(shot: Shot, draft: bool = False, samples: int = 8) -> None:
    """Give the scene a table, lights and a camera in place of its own.

    It renders with Cycles on the CPU, which needs no display or graphics driver. A draft renders with
    Workbench, which is much faster and needs OpenGL.
    """
    scene = shot.scene
    for lamp in (obj for obj in scene.objects if obj.type == "LIGHT"):
        lamp.hide_render = True
    for marker in scene.timeline_markers:
        marker.camera = None
    for prop in shot.props:
        if prop.type == "MESH" and not any(prop.data.materials) and not prop.data.library:
            prop.data.materials.clear()
            prop.data.materials.append(plain_material("Preview prop", UNPAINTED, roughness=0.4))
    _add_table(shot)
    light(scene, shot.heading, draft, samples)


def light(scene: bpy.types.Scene, heading: float = 0.0, draft: bool = False, samples: int = 8) -> None:
    """The lights, camera and render settings alone, for a subject that faces `heading` radians about Z from -Y."""
    _add_lights(scene, heading)
    scene.camera = _add(scene, bpy.data.cameras.new("Preview camera"))
    _set_output(scene)
    if draft:
        _use_workbench(scene, heading)
    else:
        _use_cycles(scene, samples)


def _add(scene: bpy.types.Scene, data: bpy.types.ID) -> bpy.types.Object:
    obj = bpy.data.objects.new(data.name, data)
    scene.collection.objects.link(obj)
    return obj


def plain_material(name: str, colour: tuple[float, float, float], roughness: float) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*colour, 1)
    shader = shader_inputs(material)
    shader["Base Color"].default_value, shader["Roughness"].default_value = (*colour, 1), roughness
    return material


def _add_table(shot: Shot) -> None:
    """A plane under the prop, or under the scene's own furniture if that reaches lower."""
    points = shot.all_points()
    extent, stage = np.ptp(points, axis=0).max(), shot.clip.stage
    if stage.mid_air or stage.table_height is None:
        height = points[:, 2].min() - extent / 4
    else:
        height = stage.table_height * shot.units_per_metre
    for obj in shot.scene.objects:
        if obj.type == "MESH" and not obj.hide_render and obj not in shot.props and not obj.find_armature():
            height = min(height, *((obj.matrix_world @ Vector(corner)).z - 1e-4 * extent for corner in obj.bound_box))
    mesh = bpy.data.meshes.new("Preview table")
    corners = TABLE_RADIUS * extent * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    mesh.from_pydata(corners.tolist(), [], [(0, 1, 2, 3)])
    material = plain_material("Preview table", TABLE, roughness=1)
    material.diffuse_color = DRAFT_TABLE
    mesh.materials.append(material)
    _add(shot.scene, mesh).location = (*points.mean(axis=0)[:2], height)


def _add_lights(scene: bpy.types.Scene, heading: float) -> None:
    scene.world = new_sky()
    for name, (view, strength, width) in SUNS.items():
        face(_add(scene, new_sun(f"Preview {name}", strength, width)), view.turned(heading))


def new_sky() -> bpy.types.World:
    world = bpy.data.worlds.new("Preview Sky")
    world.color = TABLE
    shader_inputs(world, "BACKGROUND")["Color"].default_value = (*SKY, 1)
    return world


def new_sun(name: str, strength: float, degrees: float) -> bpy.types.Light:
    sun = bpy.data.lights.new(name, "SUN")
    sun.energy, sun.angle = strength, np.radians(degrees)
    return sun


def _set_output(scene: bpy.types.Scene) -> None:
    render = scene.render
    render.resolution_percentage, render.pixel_aspect_x, render.pixel_aspect_y = 100, 1, 1
    for switch in ("border", "compositing", "freestyle", "motion_blur", "multiview", "sequencer"):
        setattr(render, f"use_{switch}", False)
    render.film_transparent = False
    view = scene.view_settings
    view.view_transform, view.look, view.exposure, view.gamma = "Standard", "None", 0, 1
    # Of all that Blender can stamp on a picture, only a note: the caption.
    for name in render.bl_rna.properties.keys():  # noqa: SIM118 - iterating gives the properties, not their names
        if name.startswith("use_stamp_"):
            setattr(render, name, name == "use_stamp_note")
    render.stamp_foreground, render.stamp_background, render.stamp_font_size = (0.15, 0.15, 0.15, 1), (0, 0, 0, 0), 14


def _use_cycles(scene: bpy.types.Scene, samples: int) -> None:
    scene.render.engine, scene.render.use_persistent_data = "CYCLES", True
    cycles = scene.cycles
    cycles.device, cycles.samples, cycles.max_bounces, cycles.use_light_tree = "CPU", samples, 4, False
    cycles.caustics_reflective = cycles.caustics_refractive = False
    cycles.use_denoising, cycles.denoiser = True, "OPENIMAGEDENOISE"
    cycles.denoising_prefilter, cycles.denoising_quality = "NONE", "FAST"


def _use_workbench(scene: bpy.types.Scene, heading: float) -> None:
    display = scene.display
    scene.render.engine, display.render_aa = "BLENDER_WORKBENCH", "5"
    shading = display.shading
    shading.light, shading.color_type, shading.show_shadows, shading.shadow_intensity = "STUDIO", "TEXTURE", True, 0.3
    x, y, z = SUNS["Key"][0].turned(heading)
    display.light_direction = (x, z, -y)  # Workbench takes it with Y up
    scene.view_settings.exposure = 1.0
