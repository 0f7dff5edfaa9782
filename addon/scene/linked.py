"""Refusing a scene that belongs to another file."""

from __future__ import annotations

import bpy

from ...engine.errors import HandfulError


def check_editable(scene: bpy.types.Scene) -> None:
    if scene.library:
        raise HandfulError(f'The scene "{scene.name}" is linked from another file, so nothing can be added to it.')
