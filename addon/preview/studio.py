"""Lights, plain materials and render settings."""

from __future__ import annotations

import bpy
import numpy as np

from ..bake.shaders import shader_inputs
from .camera import View, face

# Linear colours.
DRAFT_SKY = (0.46, 0.46, 0.45)
SKY = (0.34, 0.36, 0.40)
UNPAINTED = (0.10, 0.27, 0.42)  # for a prop with no material: far from both the skin and the table
# Where each sun is, its strength and its width in degrees.
SUNS = {"Key": (View(-25, 50), 2.3, 22), "Rim": (View(140, 35), 1.0, 40)}


def light(scene: bpy.types.Scene, heading: float = 0.0, draft: bool = False, samples: int = 8) -> None:
    """Add lights and a camera, and set the render, for a subject that faces `heading` radians about Z from -Y."""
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


def _add_lights(scene: bpy.types.Scene, heading: float) -> None:
    scene.world = new_sky()
    for name, (view, strength, width) in SUNS.items():
        face(_add(scene, new_sun(f"Preview {name}", strength, width)), view.turned(heading))


def new_sky() -> bpy.types.World:
    world = bpy.data.worlds.new("Preview Sky")
    world.color = DRAFT_SKY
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
