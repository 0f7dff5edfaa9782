"""What belongs to this machine, and so is never saved in a .blend."""

# mypy: disable-error-code="valid-type"

import os
from pathlib import Path

import bpy
from bpy.props import StringProperty

from ...engine.errors import HandfulError
from ...engine.hand.choice import Mano
from .. import PACKAGE
from .sidebar import draw_progress, split
from .wait import WAIT

# From 4.5, Blender warns of a path that starts with // unless its property says that it takes one.
TAKES_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
MANO_VARIABLE = "HANDFUL_MANO"  # of the environment, for scripts that have no preferences


class HandfulPreferences(bpy.types.AddonPreferences):
    bl_idname = PACKAGE

    mano: StringProperty(
        name="MANO",
        description="Your own MANO_RIGHT.pkl or MANO_LEFT.pkl, their folder or their zip, from mano.is.tue.mpg.de. "
        "Leave it empty to use the bundled hand",
        subtype="FILE_PATH",
        options=TAKES_RELATIVE,
    )
    models: StringProperty(
        name="Motion Models",
        description='A folder of models that "handful train" exported, for learned motion. '
        "Leave it empty to use the bundled models",
        subtype="DIR_PATH",
        options=TAKES_RELATIVE,
    )
    photo_models: StringProperty(
        name="Photo Models",
        description='A folder of models that "handful train" exported, for photos. '
        "Leave it empty to use the bundled models",
        subtype="DIR_PATH",
        options=TAKES_RELATIVE,
    )
    weights: StringProperty(
        name="SAM Weights",
        description="A folder with the model.safetensors of facebook/sam2.1-hiera-tiny, in place of a download",
        subtype="DIR_PATH",
        options=TAKES_RELATIVE,
    )

    def draw(self, context: bpy.types.Context) -> None:
        layout = split(self.layout)
        draw_mano(context, layout)
        layout.prop(self, "models", placeholder="The bundled models")
        layout.prop(self, "photo_models", placeholder="The bundled models")
        layout.prop(self, "weights", placeholder="The downloaded weights")
        halves = layout.split(factor=0.4)
        halves.separator()
        draw_download(halves)


def draw_mano(context: bpy.types.Context, layout: bpy.types.UILayout) -> None:
    unset = os.environ.get(MANO_VARIABLE) or "The bundled hand"
    if addon := context.preferences.addons.get(PACKAGE):
        layout.prop(addon.preferences, "mano", placeholder=unset)
    else:
        layout.label(text=unset, translate=False)


def draw_download(layout: bpy.types.UILayout) -> None:
    column = layout.column(align=True)
    if WAIT.task == "download":
        draw_progress(column.row(align=True))
    else:
        column.operator("handful.download_weights", icon="IMPORT")
        column.label(text="From huggingface.co" if bpy.app.online_access else "Online access is off", icon="URL")


def models_folder(context: bpy.types.Context, given: str) -> Path | None:
    """Return the folder that is given, or else the preference's. None is the bundled models."""
    return absolute(given or _preference(context, "models"), "Motion Models folder")


def mano_path(context: bpy.types.Context) -> str:
    return _preference(context, "mano") or os.environ.get(MANO_VARIABLE, "")


def chosen_mano(context: bpy.types.Context, given: str = "") -> Mano | None:
    """Return the path that is given, or else the preference's, with the scene's shape. None is the bundled hand."""
    path = absolute(given or mano_path(context), "MANO path")
    return Mano(path, tuple(context.scene.handful_mano.betas)) if path else None


def photo_models_folder(context: bpy.types.Context, given: str) -> Path | None:
    return absolute(given or _preference(context, "photo_models"), "Photo Models folder")


def weights_file(context: bpy.types.Context) -> Path | None:
    """SAM's weights in the preference's folder, or else wherever the button or `handful fetch` put them."""
    from ...engine.photo.mask.weights import find_weights

    chosen = absolute(_preference(context, "weights"), "SAM Weights folder")
    return (chosen and find_weights(chosen)) or find_weights(download_folder())


def download_folder() -> Path | None:
    """Return the folder for downloads.

    An extension may write only to a folder of its own. None is the cache that `handful fetch` uses.
    """
    return Path(bpy.utils.extension_path_user(PACKAGE)) if PACKAGE.startswith("bl_ext.") else None


def absolute(path: str, what: str) -> Path | None:
    """Return a path as an absolute one.

    The worker knows neither the .blend's folder nor Blender's present working one. An empty path gives None.
    """
    if path.startswith("//") and not bpy.data.is_saved:
        raise HandfulError(f'The {what} "{path}" is relative to the .blend, so save the file first.')
    return Path(bpy.path.native_pathsep(bpy.path.abspath(path))).absolute() if path else None


def _preference(context: bpy.types.Context, name: str) -> str:
    addon = context.preferences.addons.get(PACKAGE)  # there is none after a script's `handful.register()`
    return getattr(addon.preferences, name) if addon else ""


CLASSES = (HandfulPreferences,)
