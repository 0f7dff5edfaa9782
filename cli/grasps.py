"""Find different ways to hold a mesh, ranked and named."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.errors import HandfulError
from ..engine.formats import (
    PICTURE_FORMATS,
    Convention,
)
from ..engine.reference.request import MOST_GRASPS, USUAL_COUNT, GraspRequest
from .checks import positive_number, suffix_of
from .console import muted
from .hand_options import add_hand_options, chosen_mano
from .mesh_options import add_mesh_options, add_stage_options, check_files
from .results import closing_lines, written

if TYPE_CHECKING:
    from ..addon.grasps.record import ContactStyle
    from ..engine.reference.grasp_set import GraspSet


OUTPUT_FORMATS = (".blend", ".glb", ".npz", *PICTURE_FORMATS)
CONTACT_STYLES: dict[str, ContactStyle] = {"map": "MAP", "points": "POINTS"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = '%(prog)s MESH ["PROMPT"] -n 8 -o OUT [options]'
    add = parser.add_argument
    add("mesh", type=Path, metavar="MESH", help="an OBJ, PLY, STL, glTF, FBX, USD or .blend file")
    add("words", nargs="?", default="", metavar="PROMPT", help='a purpose or a part: "to pour", "by the rim"')

    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", type=Path, metavar="OUT", help="a .blend, .glb or .npz file, or a picture for the sheet")
    add("--preview", type=Path, metavar="FILE", help="a labelled sheet of every grasp (.png, .jpg, .webp)")
    add("--draft", action="store_true", help="render with Workbench: much faster, but needs OpenGL")
    add("--contact", choices=CONTACT_STYLES, help="in a .blend, show the contact as a heat map or a point cloud")
    add("--pose-assets", action="store_true", help="in a .blend, also save the grasps as pose assets")

    add_mesh_options(parser)

    add = parser.add_argument_group("the grasps").add_argument
    add("-n", "--count", type=int, default=USUAL_COUNT, metavar="N", help=f"up to {MOST_GRASPS} (default: %(default)s)")
    add("--prompt", default="", metavar="TEXT", help="the same as PROMPT")
    add("--seed", type=int, default=0, metavar="N", help="another seed gives other grasps (default: 0)")
    add("--hand", choices=("auto", "right", "left", "both"), default="auto", help="unless the prompt names one")
    add("--hand-size", type=positive_number, default=1.0, metavar="X", help="1 is 189 mm from wrist to fingertip")

    add_stage_options(parser)
    add_hand_options(parser)


def run(arguments: argparse.Namespace) -> dict[str, Any]:
    uses_blender = _check_files(arguments)

    from ..api import grasp_selection
    from ..engine.io.mesh_file import read_objects, select
    from ..engine.reference.file import describe, save_grasps

    request, convention = _request(arguments), Convention(arguments.up, arguments.units)
    with muted(arguments.verbose):
        if uses_blender:
            found = _in_blender(arguments, request, convention)
        else:
            selection = select(read_objects(arguments.mesh, convention), request.prompt, arguments.prop)
            found = grasp_selection(selection, request)
    if suffix_of(arguments.output) == ".npz":
        save_grasps(found, arguments.output)
    return {**describe(found), **written(arguments)}


def summary(result: dict[str, Any]) -> str:
    grasps = [
        f"{rank:2}. {grasp['name']} ({' and '.join(grasp['grips'])} hand, {grasp['figures']['squeeze_newtons']:.1f} N)"
        for rank, grasp in enumerate(result["grasps"], 1)
    ]
    return "\n".join(
        [
            f"Read as: {result['reading']}",
            *grasps,
            *closing_lines(result),
        ]
    )


def _check_files(arguments: argparse.Namespace) -> bool:
    if not (arguments.output or arguments.preview or arguments.json):
        raise HandfulError("Say where the grasps should go, with -o and a .blend, .glb, .npz or .png file.")
    if (arguments.contact or arguments.pose_assets) and suffix_of(arguments.output) != ".blend":
        raise HandfulError("Only a .blend can hold --contact and --pose-assets, so give one with -o.")
    return check_files(arguments, OUTPUT_FORMATS, PICTURE_FORMATS)


def _request(arguments: argparse.Namespace) -> GraspRequest:
    from ..engine.scene.stage import Stage

    if arguments.words and arguments.prompt:
        raise HandfulError("Give the prompt once, with --prompt or without.")
    return GraspRequest(
        arguments.count,
        arguments.words or arguments.prompt,
        arguments.seed,
        arguments.hand,
        arguments.hand_size,
        Stage(arguments.table_height, arguments.mid_air),
        chosen_mano(arguments),
    )


def _in_blender(arguments: argparse.Namespace, request: GraspRequest, convention: Convention) -> GraspSet:
    import bpy

    from ..addon.grasps import assets, contact, pictures, record
    from ..addon.preview import save_picture
    from .blender_files import save_scene
    from .blender_grasps import grasp_file, save_side_by_side

    found, collection = grasp_file(arguments.mesh, request, convention, arguments.prop)
    context, output = bpy.context, arguments.output
    if arguments.contact:
        contact.set_style(context, collection, CONTACT_STYLES[arguments.contact])
    if arguments.contact == "map":
        for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
            area.spaces.active.shading.color_type = "VERTEX"
    if arguments.pose_assets:
        assets.save_poses(context, collection, record.remaining(collection), False, arguments.draft)
    if suffix_of(output) == ".blend":
        save_scene(output)
    if sheets := [path for path in (output, arguments.preview) if suffix_of(path) in PICTURE_FORMATS]:
        sheet = pictures.grasp_sheet(context, collection, arguments.draft)
        for path in sheets:
            save_picture(sheet, path)
    if suffix_of(output) == ".glb":
        save_side_by_side(collection, output)
    return found
