"""Handful inside Blender. Everything that imports bpy lives here."""

from __future__ import annotations

from collections.abc import Callable

PACKAGE = __name__.removesuffix(".addon")  # "handful", or as an extension "bl_ext.<repository>.handful"
_commands: list[object] = []  # Blender's handle, while there is one


def register(run_command: Callable[[list[str]], int] | None = None) -> None:
    import bpy

    from . import ui
    from .worker import blocking

    ui.register()
    blocking.enable()
    if run_command and not _commands:
        _commands.append(bpy.utils.register_cli_command("handful", run_command))


def unregister() -> None:
    import bpy

    from . import ui
    from .worker import blocking

    blocking.disable()
    if _commands:
        bpy.utils.unregister_cli_command(_commands.pop())
    ui.unregister()
