"""Handful inside Blender. Everything that imports bpy lives here."""

from __future__ import annotations

PACKAGE = __name__.removesuffix(".addon")  # "handful", or as an extension "bl_ext.<repository>.handful"


def register() -> None:
    from . import ui

    ui.register()


def unregister() -> None:
    from . import ui

    ui.unregister()
