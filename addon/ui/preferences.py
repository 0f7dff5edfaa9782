"""What belongs to this machine, and so is never saved in a .blend."""

# mypy: disable-error-code="valid-type"

from pathlib import Path

import bpy
from bpy.props import StringProperty

from ...engine.errors import HandfulError
from .. import PACKAGE

# From 4.5, Blender warns of a path that starts with // unless its property says that it takes one.
TAKES_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


class HandfulPreferences(bpy.types.AddonPreferences):
    bl_idname = PACKAGE

    models: StringProperty(
        name="Motion Models",
        description='A folder of models that "handful train" exported, for learned motion. '
        "Leave it empty to use the bundled models",
        subtype="DIR_PATH",
        options=TAKES_RELATIVE,
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "models", placeholder="The bundled models")


def models_folder(context: bpy.types.Context, given: str) -> Path | None:
    """The folder that is given, or else the preference's. None is the bundled models.

    It is absolute, since the worker knows neither the .blend's folder nor Blender's present working one.
    """
    addon = context.preferences.addons.get(PACKAGE)  # there is none after a script's `handful.register()`
    folder = given or (addon.preferences.models if addon else "")
    if not folder:
        return None
    if folder.startswith("//") and not bpy.data.is_saved:
        raise HandfulError(f'The Motion Models folder "{folder}" is relative to the .blend, so save the file first.')
    return Path(bpy.path.native_pathsep(bpy.path.abspath(folder))).absolute()


CLASSES = (HandfulPreferences,)
