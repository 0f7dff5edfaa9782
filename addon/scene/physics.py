"""The scene's gravity, and the bounciness and friction of its rigid bodies."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.scene.physics import EARTH, Material, Physics
from .units import metres_per_unit


def read_physics(scene: bpy.types.Scene) -> Physics:
    """Return what a flying prop obeys. Gravity is in the scene's units.

    Blender does not adapt it to the Unit Scale, so a gravity that was never changed is the Earth's at any scale.
    """
    x, y, z = np.array(scene.gravity) * metres_per_unit(scene) * scene.use_gravity
    is_unset = scene.use_gravity and np.allclose(scene.gravity, EARTH)
    bodies = scene.rigidbody_world.collection if scene.rigidbody_world else None
    found = ((obj.name, obj.rigid_body) for obj in (bodies.all_objects if bodies else ()))
    materials = {name: Material(min(body.restitution, 1.0), body.friction) for name, body in found if body}
    return Physics(EARTH if is_unset else (float(x), float(y), float(z)), materials)
