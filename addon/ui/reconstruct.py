"""The Reconstruct operator. The worker runs it: a script waits for the result, and a button does not."""

# mypy: disable-error-code="valid-type"

from typing import TYPE_CHECKING

import bpy
from bpy.props import StringProperty

from ...engine.errors import HandfulError
from ..photo import camera, record
from ..worker import blocking
from ..worker.client import WORKER
from . import polls
from .photo_settings import PhotoProperties, picture, read_job
from .preferences import TAKES_RELATIVE
from .reporting import reporting
from .settings import FRESH, fill_in
from .waiting import SceneOperator

if TYPE_CHECKING:
    from ...engine.photo.reconstruction import Reconstruction
    from ..photo.job import PhotoJob

PATH = {*FRESH, *TAKES_RELATIVE}


class HANDFUL_OT_reconstruct(PhotoProperties, SceneOperator):
    """Rebuild the hand in the photo and what it holds, at real size, with a camera that matches"""

    bl_idname = "handful.reconstruct"
    bl_label = "Reconstruct"

    filepath: StringProperty(name="Photo", description="The photo's file", subtype="FILE_PATH", options=PATH)
    image: StringProperty(name="Image", description="The name of an image, in place of a file", options=FRESH)
    mask: StringProperty(
        name="Mask", description="A picture in which the object is white or opaque", subtype="FILE_PATH", options=PATH
    )
    mask_image: StringProperty(name="Mask Image", description="The name of an image, as the mask", options=FRESH)
    models: StringProperty(
        name="Photo Models",
        description="A folder of photo models to use in place of the preference's, for this call only",
        subtype="DIR_PATH",
        options={"HIDDEN", *PATH},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.busy(), polls.no_photo(context))

    def execute(self, context: bpy.types.Context) -> set[str]:
        blocking.warm()
        from ..photo.tasks import reconstruct

        with reporting(self):
            return self.receive(context, reconstruct(self._prepare(context)))
        return {"CANCELLED"}

    def start(self, context: bpy.types.Context) -> None:
        if not (self.filepath or self.image):
            self._take_panel(context.scene.handful_photo)
        WORKER.start("reconstruct", self._prepare(context))

    def warm_up(self) -> None:
        from ..photo import bake  # noqa: F401

    def receive(self, context: bpy.types.Context, result: "Reconstruction") -> set[str]:
        from ..photo.bake import bake

        collection = bake(context, result)
        if isinstance(context.space_data, bpy.types.SpaceView3D) and self.options.is_invoke:
            camera.look_through(context.scene, context.space_data, record.member(collection, "camera"))
        self.report({"INFO"}, " ".join([f'Added "{collection.name}".', *record.load(collection).notes]))
        return {"FINISHED"}

    def _take_panel(self, settings: bpy.types.PropertyGroup) -> None:
        self.filepath, image = settings.photo
        self.image, self.mask_image = image.name if image else "", settings.mask.name if settings.mask else ""
        fill_in(self, settings, PhotoProperties.__annotations__)

    def _prepare(self, context: bpy.types.Context) -> "PhotoJob":
        photo, mask = picture(self.filepath, _image(self.image)), picture(self.mask, _image(self.mask_image))
        return read_job(context, self, photo, mask, self.models)


def _image(name: str) -> bpy.types.Image | None:
    if name and name not in bpy.data.images:
        raise HandfulError(f'There is no image named "{name}", so open it in Blender or give its path.')
    return bpy.data.images.get(name)


CLASSES = (HANDFUL_OT_reconstruct,)
