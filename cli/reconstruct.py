"""Rebuild the hand in a photo and the object that it holds, at real size."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.errors import HandfulError
from ..engine.formats import PICTURE_FORMATS, RECONSTRUCTION_FORMATS, listed
from .checks import check_output, needs_blender, number, positive_number
from .console import muted
from .hand_options import add_hand_options, chosen_mano
from .results import closing_lines, written

if TYPE_CHECKING:
    from ..engine.photo.reconstruction import Reconstruction

OUTPUT_FORMATS = (".blend", *RECONSTRUCTION_FORMATS)
PASSED_ON = ("mask", "hand_number", "hand_length", "object_length", "seed", "alternatives", "weights", "models")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s PHOTO -o OUT [options]"
    parser.add_argument("photo", type=Path, metavar="PHOTO", help="a JPEG, PNG, WebP, HEIC or TIFF picture")

    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", type=Path, metavar="OUT", help="a .blend, .glb, .npz, .ply (the points) or .obj (the mesh)")
    add("--show", type=int, default=1, metavar="N", help="the alternative to write or to show (default: 1)")
    add("--preview", type=Path, metavar="FILE", help="a sheet of views (.png, .jpg, .webp)")
    add("--draft", action="store_true", help="render the preview with Workbench: much faster, but needs OpenGL")

    add = parser.add_argument_group("the object, in pixels from the upright photo's top left").add_argument
    add("--box", type=number, nargs=4, metavar=("X0", "Y0", "X1", "Y1"), help="a rough box around it")
    for name, where in (("--add", "on"), ("--remove", "off")):
        add(name, type=number, nargs=2, action="append", default=[], metavar=("X", "Y"), help=f"a point {where} it")
    add("--mask", type=Path, metavar="FILE", help="a picture in which it is white or opaque; this needs no SAM")
    add("--hand-number", type=int, metavar="N", help="counted from the left (default: the hand that holds something)")

    add = parser.add_argument_group("the size, in metres").add_mutually_exclusive_group().add_argument
    add("--hand-length", type=positive_number, metavar="M", help="from wrist to middle fingertip (default: 0.189)")
    add("--object-length", type=positive_number, metavar="M", help="the object's longest side")

    add = parser.add_argument_group("the shapes").add_argument
    add("--seed", type=int, default=0, metavar="N", help="another seed gives other shapes (default: 0)")
    add("--alternatives", type=int, default=4, metavar="N", help="how many shapes to draw (default: 4)")
    add("--weights", type=Path, metavar="DIR", help="a folder with SAM's weights (default: those of `handful fetch`)")
    add("--models", type=Path, metavar="DIR", help="a folder that `handful train` exported (default: the bundled ones)")
    add_hand_options(parser)


def run(arguments: argparse.Namespace) -> dict[str, Any]:
    uses_blender = _check(arguments)

    from ..api import reconstruct
    from ..engine.photo.files import describe, save_reconstruction

    clicks = [(x, y, True) for x, y in arguments.add] + [(x, y, False) for x, y in arguments.remove]
    options = {name: getattr(arguments, name) for name in PASSED_ON}
    with muted(arguments.verbose):
        result = reconstruct(arguments.photo, arguments.box, clicks=clicks, mano=chosen_mano(arguments), **options)
        if arguments.output and not _is_blend(arguments.output):
            save_reconstruction(result, arguments.output, arguments.show)
        if uses_blender:
            _in_blender(arguments, result)
    return {**describe(result), **written(arguments)}


def summary(result: dict[str, Any]) -> str:
    hand, lengths = result["hand"], [f"{1000 * solid['length']:.0f}" for solid in result["alternatives"]]
    among = f", number {result['hand_number']} of {result['hands_seen']}" if result["hands_seen"] > 1 else ""
    return "\n".join(
        [
            f"Hand: {hand['side']}, {1000 * hand['length']:.0f} mm{among}",
            f"Object: {listed(lengths, 'or', len(lengths))} mm long",
            *closing_lines(result),
        ]
    )


def _is_blend(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == ".blend"


def _check(arguments: argparse.Namespace) -> bool:
    """Refuse what cannot work before any slow step. Returns whether the files need Blender."""
    output, preview, inputs = arguments.output, arguments.preview, (arguments.photo, arguments.mask)
    if not (output or preview or arguments.json):
        raise HandfulError(f"Say where the result should go, with -o and a {listed(OUTPUT_FORMATS, 'or')} file.")
    if arguments.alternatives > 0 and not 1 <= arguments.show <= arguments.alternatives:
        raise HandfulError(f"There is no alternative {arguments.show}, so choose from 1 to {arguments.alternatives}.")
    check_output(output, OUTPUT_FORMATS, inputs)
    check_output(preview, PICTURE_FORMATS, inputs)
    return needs_blender([output if _is_blend(output) else None, preview])


def _in_blender(arguments: argparse.Namespace, result: Reconstruction) -> None:
    from ..addon.preview import save_picture
    from ..addon.preview.reconstruction import photo_sheet
    from .blender_files import save_scene
    from .blender_photo import scene_of

    collection = scene_of(result, arguments.show)
    if _is_blend(arguments.output):
        save_scene(arguments.output)
    if arguments.preview:
        save_picture(photo_sheet(collection, result, arguments.draft), arguments.preview)
