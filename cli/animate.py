"""Animate hands that do what a prompt says to a mesh."""

from __future__ import annotations

import argparse
import math
import signal
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.errors import HandfulError
from ..engine.formats import (
    BLENDER_FORMATS,
    EXPORT_FORMATS,
    MESH_FORMATS,
    METRES_PER_UNIT,
    PICTURE_FORMATS,
    TURN_TO_Z_UP,
    Convention,
    check_suffix,
)
from .checks import check_output, needs_blender, number, positive_number
from .console import muted
from .hand_options import add_hand_options, chosen_mano

if TYPE_CHECKING:
    from ..addon.preview import Shot
    from ..engine.request import Request

OUTPUT_FORMATS = (".blend", *EXPORT_FORMATS, ".npz")
PREVIEW_FORMATS = (*PICTURE_FORMATS, ".mp4")
SOURCES = ("auto", "learned", "scripted")
LAST_START_FRAME = 1_000_000  # Blender's timeline ends a little after
VIDEO_SAMPLES = 4  # half of a picture's: motion hides the difference


def frame_number(text: str) -> int:
    if not 0 <= (value := int(text)) <= LAST_START_FRAME:
        raise argparse.ArgumentTypeError(f"must be from 0 to {LAST_START_FRAME}, not {text}")
    return value


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = '%(prog)s MESH "PROMPT" -o OUT [options]'
    parser.add_argument("mesh", type=Path, metavar="MESH", help="an OBJ, PLY, STL, glTF, FBX, USD or .blend file")
    parser.add_argument("prompt", metavar="PROMPT", help='what the hands do, such as "pick up the mug"')

    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", type=Path, metavar="OUT", help="a .blend, glTF, FBX, USD or .npz file")
    add("--preview", type=Path, metavar="FILE", help="a contact sheet (.png, .jpg, .webp) or a video (.mp4)")
    add("--draft", action="store_true", help="render the preview with Workbench: much faster, but needs OpenGL")

    add = parser.add_argument_group("the mesh").add_argument
    add("--prop", action="append", default=[], metavar="NAME", help="an object to animate; takes * and can be repeated")
    add("--up", type=str.lower, choices=TURN_TO_Z_UP, help="the axis that points up (default: the format's)")
    add("--units", type=str.lower, choices=METRES_PER_UNIT, help="the length of one unit (default: the file's, or m)")

    add = parser.add_argument_group("the clip").add_argument
    add("--seed", type=int, default=0, metavar="N", help="another seed gives another take (default: 0)")
    add("--hand", choices=("auto", "right", "left", "both"), default="auto", help="unless the prompt names one")
    add("--source", choices=SOURCES, default="auto", help="of the motion (default: learned if it can, else scripted)")
    add("--models", type=Path, metavar="DIR", help="a folder that `handful train` exported (default: the bundled ones)")
    add("--fps", type=positive_number, metavar="N", help="frames a second (default: a .blend's own, or 30)")
    add("--frame", type=frame_number, metavar="N", help="the frame to start at (default: a .blend's current one, or 1)")
    add("--seconds", type=positive_number, metavar="S", help="the clip's length (default: as the action needs)")
    add("--hand-size", type=positive_number, default=1.0, metavar="X", help="1 is 189 mm from wrist to fingertip")
    add("--scale", type=positive_number, metavar="X", help="the hands' final scale (default: fitted to the prop)")
    add("--allow-faults", action="store_true", help="keep the best clip even if it fails the check")
    add("--keys", choices=("sparse", "dense"), default="sparse", help="few Bezier keys (default), or one a frame")
    add("--tie", action="store_true", help="tie the prop to the wrist while it is held, with a Child Of constraint")

    stage = parser.add_argument_group("the stage, in metres with Z up")
    add = stage.add_mutually_exclusive_group().add_argument
    add("--table-height", type=number, metavar="Z", help="default: level with the prop's lowest point")
    add("--mid-air", action="store_true", help="there is no table")
    stage.add_argument(
        "--performer",
        type=number,
        nargs=4,
        metavar=("X", "Y", "Z", "DEGREES"),
        help="the middle of the body at table height, and its turn about Z from facing -Y",
    )
    add_hand_options(parser)


def run(arguments: argparse.Namespace) -> dict[str, Any]:
    uses_blender = _check_files(arguments)

    from ..api import animate_selection
    from ..engine.clip_file import describe, save_clip
    from ..engine.mesh_file import read_objects, select

    request, convention = _request(arguments), Convention(arguments.up, arguments.units)
    with muted(arguments.verbose):
        if uses_blender:
            shot = _in_blender(arguments, request, convention)
            clip = shot.clip
        else:
            selection = select(read_objects(arguments.mesh, convention), request.prompt, arguments.prop)
            clip = animate_selection(selection, request)
    if _is_npz(arguments.output):
        save_clip(clip, arguments.output)
    if arguments.preview:
        _preview(shot, arguments.preview, arguments.draft)
    files = {name: str(path) if (path := getattr(arguments, name)) else None for name in ("output", "preview")}
    return {**describe(clip), **files}


def summary(result: dict[str, Any]) -> str:
    grips = [
        f"{hand['side']} hand ({', '.join(dict.fromkeys(contact['grip'] for contact in hand['contacts'])) or 'idle'})"
        for hand in result["hands"]
    ]
    return "\n".join(
        [
            f"Read as: {'; '.join(result['reading'])}",
            f"Clip: {result['frames']} frames at {result['fps']:g} fps, {result['source']}, {' and '.join(grips)}",
            f"Check: {'; '.join(result['check']['faults']) or 'clean'}",
            *(f"Note: {note}" for note in result["notes"]),
            *(f"Wrote {result[name]}" for name in ("output", "preview") if result[name]),
        ]
    )


def _is_npz(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == ".npz"


def _check_files(arguments: argparse.Namespace) -> bool:
    """Refuse names that cannot work before any slow step. Returns whether these files need Blender."""
    mesh, output, preview = arguments.mesh, arguments.output, arguments.preview
    if not (output or preview or arguments.json):
        raise HandfulError("Say where the clip should go, with -o and a .blend, .glb, .fbx, .usdc or .npz file.")
    suffix = check_suffix(mesh, (*MESH_FORMATS, *BLENDER_FORMATS), "read")
    check_output(output, OUTPUT_FORMATS, [mesh])
    check_output(preview, PREVIEW_FORMATS, [mesh])
    return needs_blender([mesh if suffix in BLENDER_FORMATS else None, None if _is_npz(output) else output, preview])


def _request(arguments: argparse.Namespace) -> Request:
    import numpy as np

    from ..engine.request import Request
    from ..engine.stage import Performer, Stage

    placed = arguments.performer
    performer = Performer(np.array(placed[:3]), math.radians(placed[3])) if placed else None
    return Request(
        arguments.prompt,
        arguments.seed,
        hand=arguments.hand,
        fps=arguments.fps or Request.fps,
        seconds=arguments.seconds,
        hand_size=arguments.hand_size,
        scale=arguments.scale,
        allow_faults=arguments.allow_faults,
        stage=Stage(arguments.table_height, arguments.mid_air, performer),
        source=arguments.source,
        models=arguments.models,
        mano=chosen_mano(arguments),
        keys=arguments.keys,
        tie=arguments.tie,
    )


def _in_blender(arguments: argparse.Namespace, request: Request, convention: Convention) -> Shot:
    from .blender_files import save_scene
    from .blender_shot import animate_file

    shot = animate_file(arguments.mesh, request, convention, arguments.prop, arguments.fps, arguments.frame)
    if arguments.output and not _is_npz(arguments.output):
        notes = save_scene(arguments.output)
        return replace(shot, clip=replace(shot.clip, notes=(*shot.clip.notes, *notes)))
    return shot


def _preview(shot: Shot, path: Path, draft: bool) -> None:
    from ..addon import preview

    if sys.stderr.isatty():
        print(f"Rendering {path}...", file=sys.stderr)
    if path.suffix.lower() in PICTURE_FORMATS:
        preview.dress(shot, draft)
        preview.save_picture(preview.contact_sheet(shot), path)
    else:
        for stop in (signal.SIGINT, signal.SIGTERM):  # Python's handlers would wait for Blender's last frame
            signal.signal(stop, signal.SIG_DFL)
        preview.dress(shot, draft, VIDEO_SAMPLES)
        preview.save_video(shot, path)
