"""Animate hands that do what a prompt says to a mesh."""

from __future__ import annotations

import argparse
import signal
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.errors import HandfulError
from ..engine.formats import (
    BLENDER_FORMATS,
    EXPORT_FORMATS,
    PICTURE_FORMATS,
    Convention,
    listed,
)
from .checks import check_output, positive_number, suffix_of
from .console import muted
from .game_options import add_game_options, check_game_options
from .hand_options import add_hand_options, chosen_mano
from .mesh_options import add_mesh_options, add_stage_options, check_files
from .people import FIRST_PERSON, add_people_options, chosen_people
from .results import closing_lines, written

if TYPE_CHECKING:
    from ..addon.preview import Shot
    from ..engine.io.sheet_file import Json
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

    add_mesh_options(parser)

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
    add("--in-hand", action="store_true", help="the prop is held from the first frame")
    add("--loop", action="store_true", help="the last frame flows into the first")
    add_beat_options(add)

    add = parser.add_argument_group("a prop that is animated already, in a .blend, FBX or USD file").add_argument
    add("--follow", action="store_true", help="hands follow its motion; PROMPT may then be empty")
    add("--take-frame", type=int, metavar="N", help="implies --follow (default: when it first moves)")
    add("--release-frame", type=int, metavar="N", help="implies --follow (default: when it has stopped)")

    add_game_options(parser)
    add_people_options(add_stage_options(parser))
    add_hand_options(parser)


def add_beat_options(add: Callable[..., object]) -> None:
    add("--beats", type=Path, metavar="FILE", help="a beat sheet as JSON, with the times and poses that are pinned")
    add("--save-beats", type=Path, metavar="FILE", help="write the result's beat sheet as JSON")


def run(arguments: argparse.Namespace) -> dict[str, Any]:
    uses_blender = _check_files(arguments)

    from ..api import animate_selection
    from ..engine.io.clip_file import describe, save_clip
    from ..engine.io.mesh_file import read_objects, select
    from ..engine.io.sheet_file import load_beats, save_beats, with_beats, with_words

    request, convention = _request(arguments), Convention(arguments.up, arguments.units)
    beats = arguments.beats and load_beats(arguments.beats)
    request = request if beats is None else with_words(request, beats)
    with muted(arguments.verbose):
        if uses_blender:
            shot = _in_blender(arguments, request, convention, beats)
            clip, first_frame = shot.clip, shot.first_frame
        else:
            request = request if beats is None else with_beats(request, beats)
            first_frame = request.first_frame
            selection = select(
                read_objects(arguments.mesh, convention), request.prompt, arguments.prop, request.stage, jointed=True
            )
            clip = animate_selection(selection, request)
    if suffix_of(arguments.output) == ".npz":
        save_clip(clip, arguments.output)
    if arguments.save_beats:
        save_beats(clip, arguments.save_beats, first_frame)
    if arguments.preview:
        _preview(shot, arguments.preview, arguments.draft)
    return {**describe(clip), **written(arguments)}


def summary(result: dict[str, Any]) -> str:
    performer = (result["stage"]["performer"] or {}).get("name")
    grips = [_hand_summary(hand, hand["performer"] or performer) for hand in result["hands"]]
    return "\n".join(
        [
            f"Read as: {'; '.join(result['reading'])}",
            f"Clip: {result['frames']} frames at {result['fps']:g} fps, {result['source']}, {listed(grips)}",
            f"Check: {'; '.join(result['check']['faults']) or 'clean'}",
            *closing_lines(result),
        ]
    )


def _hand_summary(hand: dict[str, Any], performer: str | None) -> str:
    grips = ", ".join(dict.fromkeys(contact["grip"] for contact in hand["contacts"])) or "idle"
    owner = f"{performer}'s " if performer else ""
    return f"{owner}{hand['side']} hand ({grips})"


def _follows(arguments: argparse.Namespace) -> bool:
    return arguments.follow or arguments.take_frame is not None or arguments.release_frame is not None


def _check_files(arguments: argparse.Namespace) -> bool:
    if not (arguments.output or arguments.preview or arguments.save_beats or arguments.json):
        raise HandfulError("Say where the clip should go, with -o and a .blend, .glb, .fbx, .usdc or .npz file.")
    if _follows(arguments) and suffix_of(arguments.mesh) not in BLENDER_FORMATS:
        raise HandfulError("Hands can follow the animation in a .blend, FBX or USD file only.")
    check_game_options(arguments)
    check_output(arguments.save_beats, (".json",), (arguments.beats,))
    uses_blender = check_files(arguments, OUTPUT_FORMATS, PREVIEW_FORMATS)
    if arguments.body and not uses_blender:
        raise HandfulError(
            "A body shows only in a .blend, glTF, FBX or USD file or in a preview, so ask for one of those."
        )
    return uses_blender


def _request(arguments: argparse.Namespace) -> Request:
    from ..engine.request import Request
    from ..engine.scene.stage import Stage

    performer, partners = chosen_people(arguments)
    return Request(
        arguments.prompt,
        arguments.seed,
        hand=arguments.hand,
        fps=arguments.fps or Request.fps,
        seconds=arguments.seconds,
        hand_size=arguments.hand_size,
        scale=arguments.scale,
        allow_faults=arguments.allow_faults,
        stage=Stage(arguments.table_height, arguments.mid_air, performer, partners=partners),
        source=arguments.source,
        models=arguments.models,
        mano=chosen_mano(arguments),
        in_hand=arguments.in_hand,
        loop=arguments.loop,
        first_frame=1 if arguments.frame is None else arguments.frame,
        keys=arguments.keys,
        tie=arguments.tie,
    )


def _in_blender(arguments: argparse.Namespace, request: Request, convention: Convention, beats: Json | None) -> Shot:
    import bpy

    from ..addon.preview.in_scene import set_up
    from ..addon.scene.own_motion import Following
    from .blender_files import save_scene
    from .blender_shot import animate_file

    following = Following(arguments.take_frame, arguments.release_frame) if _follows(arguments) else None
    fps, frame = arguments.fps, arguments.frame
    shot = animate_file(
        arguments.mesh, request, convention, arguments.prop, fps, frame, following, arguments.body, beats
    )
    if arguments.body and suffix_of(arguments.output) == ".blend" != suffix_of(arguments.mesh):
        own_camera = shot.scene.camera  # of first-person arms
        set_up(bpy.context)  # or the person would stand on nothing, before a prop in the air
        shot.scene.camera = own_camera if arguments.body == FIRST_PERSON else shot.scene.camera
    if suffix_of(arguments.output) not in ("", ".npz"):
        notes = save_scene(arguments.output, arguments.clips, arguments.in_place)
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
