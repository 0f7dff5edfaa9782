"""What the user can ask of a photo, in the panel and as the arguments of the operator."""

# mypy: disable-error-code="valid-type"

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, PointerProperty, StringProperty

from ...engine.errors import HandfulError
from ..photo.marks import Marks
from .preferences import TAKES_RELATIVE, absolute, chosen_mano, photo_models_folder, weights_file
from .settings import FRESH

if TYPE_CHECKING:
    from ..photo.job import PhotoJob, Picture


def _length(name: str, description: str) -> object:
    return FloatProperty(
        name=name, description=description, subtype="DISTANCE", min=0, precision=3, step=0.5, options=FRESH
    )


class PhotoProperties:
    box: FloatVectorProperty(
        name="Box",
        description="Left, top, right and bottom around the object, in pixels from the photo's top left",
        size=4,
        options=FRESH,
    )
    clicks: StringProperty(
        name="Clicks", description="As JSON: [x, y, true] on the object, and [x, y, false] off it", options=FRESH
    )
    hand_number: IntProperty(
        name="Hand Number",
        description="Which of several hands, counted from the left. At zero, the one that holds something",
        min=0,
        soft_max=6,
        options=FRESH,
    )
    hand_length: _length(
        "Hand Length", "From the wrist to the middle fingertip. At zero it is 189 mm, or MANO's own length"
    )
    object_length: _length("Object Length", "The object's longest side, if you know it. At zero the hand sets the size")
    seed: IntProperty(name="Seed", description="The same seed gives the same shapes", min=0, options=FRESH)
    alternatives: IntProperty(
        name="Alternatives", description="How many shapes to draw", default=4, min=1, max=16, options=FRESH
    )


def forget_marks(settings: Any, context: bpy.types.Context) -> None:
    """Clear the marks and the mask, which were made for another photo."""
    write_marks(settings, Marks())
    settings.mask = None


class HandfulPhotoSettings(PhotoProperties, bpy.types.PropertyGroup):
    """The Photo panel's fields, as `scene.handful_photo`."""

    source: EnumProperty(
        name="Source",
        description="Where the photo is",
        items=[("FILE", "File", "A photo on disk"), ("IMAGE", "Image", "An image that is open in Blender")],
        options=FRESH,
        update=forget_marks,
    )
    filepath: StringProperty(
        name="Photo",
        description="A JPEG, PNG, WebP, HEIC or TIFF picture of a hand that holds something",
        subtype="FILE_PATH",
        options={*FRESH, *TAKES_RELATIVE},
        update=forget_marks,
    )
    image: PointerProperty(
        name="Photo", description="An image of a hand that holds something", type=bpy.types.Image, update=forget_marks
    )
    mask: PointerProperty(
        name="Mask",
        description="An image of the photo's shape in which the object is white or opaque. It needs no SAM",
        type=bpy.types.Image,
    )

    @property
    def photo(self) -> tuple[str, bpy.types.Image | None]:
        """The path and the image, of which one at most is set."""
        return (self.filepath, None) if self.source == "FILE" else ("", self.image)


def read_marks(settings: Any) -> Marks:
    try:
        clicks = tuple((across, down, inside) for across, down, inside in json.loads(settings.clicks or "[]"))
    except (ValueError, TypeError) as error:
        raise HandfulError('Give the clicks as JSON, such as "[[120, 80, true], [40, 200, false]]".') from error
    return Marks(settings.box[:] if any(settings.box) else None, clicks, settings.hand_number or None)


def write_marks(settings: Any, marks: Marks) -> None:
    settings.box, settings.hand_number = marks.box or (0, 0, 0, 0), marks.hand_number or 0
    settings.clicks = json.dumps(marks.clicks) if marks.clicks else ""


def picture(filepath: str, image: bpy.types.Image | None) -> "Picture | None":
    from ..photo.images import picture_of
    from ..photo.job import Picture

    if image:
        return picture_of(image)
    path = absolute(filepath, "picture")
    return Picture.at(path) if path else None


def read_job(
    context: bpy.types.Context, settings: Any, photo: "Picture | None", mask: "Picture | None", models: str = ""
) -> "PhotoJob":
    """Return the job for a photo and a mask, with the options in `settings`, which has the PhotoProperties."""
    from ...engine.photo.request import PhotoRequest
    from ..photo.job import PhotoJob
    from ..scene.units import metres_per_unit

    if photo is None:
        raise HandfulError("Choose a photo of a hand that holds something.")
    unit = metres_per_unit(context.scene)
    request = PhotoRequest(
        **asdict(read_marks(settings)),
        hand_length=settings.hand_length * unit or None,
        object_length=settings.object_length * unit or None,
        seed=settings.seed,
        alternatives=settings.alternatives,
        weights=weights_file(context),
        models=photo_models_folder(context, models),
        mano=chosen_mano(context),
    )
    return PhotoJob(photo, request, mask)


CLASSES = (HandfulPhotoSettings,)
