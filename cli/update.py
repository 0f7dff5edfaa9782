"""Change a clip as an edited beat sheet says, and keep the rest of its frames."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.errors import HandfulError
from ..engine.formats import EXPORT_FORMATS, MESH_FORMATS, Convention, check_suffix
from .animate import add_beat_options, summary
from .checks import check_output, needs_blender, suffix_of
from .console import muted
from .hand_options import add_hand_options, chosen_mano
from .mesh_options import add_mesh_options

if TYPE_CHECKING:
    from ..engine.clip import Clip

__all__ = ["add_arguments", "run", "summary"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s SCENE.blend --beats FILE -o OUT, or %(prog)s MESH --clip CLIP --beats FILE -o OUT"
    parser.add_argument("mesh", type=Path, metavar="SCENE", help="a .blend with a take, or the mesh file of a --clip")
    add = parser.add_argument
    add("--clip", type=Path, metavar="CLIP", help="the .npz that was made from MESH, whose props may have moved since")
    add("-o", "--output", type=Path, metavar="OUT", help="an .npz for a clip; for a .blend also glTF, FBX or USD")
    add_beat_options(add)
    add_mesh_options(parser)
    add_hand_options(parser)


def run(arguments: argparse.Namespace) -> dict[str, Any]:
    is_scene = suffix_of(arguments.mesh) == ".blend"
    check_suffix(arguments.mesh, (".blend", *MESH_FORMATS), "read")
    if is_scene == bool(arguments.clip):
        raise HandfulError("Give either a .blend that has a take, or a mesh file with --clip.")
    if not (arguments.output or arguments.save_beats or arguments.json):
        raise HandfulError("Say where the result should go, with -o or --save-beats.")
    formats = (".blend", *EXPORT_FORMATS) if is_scene else (".npz",)
    check_output(arguments.output, formats, (arguments.mesh, arguments.clip))
    check_output(arguments.save_beats, (".json",), (arguments.beats,))

    from ..engine.io.clip_file import describe
    from ..engine.io.sheet_file import save_beats

    with muted(arguments.verbose):
        clip, first_frame = _scene(arguments) if is_scene and needs_blender([arguments.mesh]) else _clip(arguments)
    if arguments.save_beats:
        save_beats(clip, arguments.save_beats, first_frame)
    return {**describe(clip), "output": arguments.output and str(arguments.output), "preview": None}


def _clip(arguments: argparse.Namespace) -> tuple[Clip, int]:
    from ..api import update
    from ..engine.io.clip_file import load_clip, save_clip
    from ..engine.io.sheet_file import load_beats

    mano, beats = chosen_mano(arguments), arguments.beats and load_beats(arguments.beats)
    clip = load_clip(arguments.clip, mano)
    if beats is not None or arguments.output:
        clip = update(
            arguments.mesh, clip, beats, prop=arguments.prop, up=arguments.up, units=arguments.units, mano=mano
        )
    if arguments.output:
        save_clip(clip, arguments.output)
    return clip, beats.get("first_frame", 1) if beats else 1


def _scene(arguments: argparse.Namespace) -> tuple[Clip, int]:
    import bpy

    from ..addon.direct.reading import directed_take, read_clip
    from ..addon.direct.update import Direction, prepare_update
    from ..addon.generate import run as run_job
    from ..addon.takes import store
    from .blender_files import load_scene, save_scene

    load_scene(arguments.mesh, Convention(None, None))
    direction, mano = (
        Direction(beats=str(arguments.beats.absolute()) if arguments.beats else ""),
        chosen_mano(arguments),
    )
    if (arguments.beats or arguments.output) and (job := prepare_update(bpy.context, direction, mano=mano)):
        run_job(bpy.context, job)
    take = directed_take(store.load(bpy.context.scene))
    clip = read_clip(bpy.context.scene, take, mano)
    if arguments.output:
        save_scene(arguments.output)
    return clip, take.start
