"""Render a clip, and write each frame's picture beside its labels.

    python examples/synthetic_data.py examples/mug.glb "drink from the mug" out/mug

For frame 0 that is 00000.png and 00000.json. clip.npz holds the whole clip. docs/export.md lists the labels.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

import handful
from handful.addon import preview
from handful.addon.preview.camera import aim, camera_matrices
from handful.addon.preview.encode import render
from handful.cli.blender_shot import animate_file
from handful.cli.checks import number
from handful.cli.hand_options import add_hand_options, chosen_mano
from handful.engine.arrays import Array, transform
from handful.engine.files import replacing
from handful.engine.formats import BLENDER_FORMATS, MESH_FORMATS, Convention, check_suffix
from handful.engine.io.clip_file import entry_prefix

LARGEST_SIDE = 8192  # pixels


def parse(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mesh", type=Path, help="any file that `handful animate` reads")
    parser.add_argument("prompt", help="what the hands do")
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives another take (default: 0)")
    parser.add_argument("--size", type=int, nargs=2, default=(640, 480), metavar=("W", "H"), help="default: 640 480")
    parser.add_argument("--view", type=number, nargs=2, metavar=("AZIMUTH", "ELEVATION"), help="in degrees")
    parser.add_argument("--step", type=int, default=1, help="write every STEP-th frame (default: 1)")
    parser.add_argument("--draft", action="store_true", help="render with Workbench, not Cycles")
    add_hand_options(parser)
    options = parser.parse_args(argv)
    if options.step < 1 or not all(4 <= side <= LARGEST_SIDE for side in options.size):
        parser.error(f"--step must be at least 1, and each side of --size from 4 to {LARGEST_SIDE}")
    if options.folder.is_file() or any(options.folder.glob("*")):
        parser.error(f"{options.folder} is not an empty folder, and two clips' frames must not be mixed")
    return options


def hand_labels(arrays: Mapping[str, Array], side: str, frame: int, intrinsics: Array, to_camera: Array) -> dict:
    """`side` is what the hand's entries in clip.npz begin with."""
    joints = arrays[f"{side}_joints"][frame]
    in_camera = transform(to_camera, joints)
    mano = {name: arrays[f"{side}_{name}"][frame] for name in ("global_orient", "hand_pose", "transl")}
    return {
        "joints_world": joints,
        "joints_camera": in_camera,
        "joints_pixels": (in_camera @ intrinsics.T)[:, :2] / in_camera[:, 2:],
        "mano": {**mano, "betas": arrays[f"{side}_betas"]},
    }


def frame_labels(shot: preview.Shot, arrays: Mapping[str, Array], frame: int) -> dict[str, Any]:
    """The scene must be at that frame."""
    intrinsics, to_camera = camera_matrices(shot.scene)
    hands, props = {}, {}
    for hand in shot.clip.hands:
        grip = next((contact.grip for contact in hand.contacts if contact.first <= frame <= contact.last), None)
        side = entry_prefix(shot.clip, hand) + hand.model.side
        labels = hand_labels(arrays, side, frame, intrinsics, to_camera)
        hands[side] = {**labels, "model": hand.model.name, "scale": hand.model.scale, "grip": grip}
    for obj in shot.props:
        to_world = np.diag([*[1 / shot.units_per_metre] * 3, 1]) @ np.array(obj.matrix_world)
        props[obj.name] = {"object_to_world": to_world, "object_to_camera": to_camera @ to_world}
    size = shot.scene.render.resolution_x, shot.scene.render.resolution_y
    return {
        "frame": frame,
        "seconds": frame / shot.clip.fps,
        "camera": {"size": size, "intrinsics": intrinsics, "world_to_camera": to_camera},
        "hands": hands,
        "prop_motion": shot.clip.parts[0].motion[frame],
        "props": props,
    }


def main(argv: list[str] | None = None) -> None:
    options = parse(argv)
    check_suffix(options.mesh, (*MESH_FORMATS, *BLENDER_FORMATS), "read")
    # With a key on every frame, the picture shows exactly what the labels say.
    request = handful.Request(options.prompt, options.seed, mano=chosen_mano(options), keys="dense")
    shot = animate_file(options.mesh, request, Convention(), wanted=[], fps=None, frame=None)
    handful.save_clip(shot.clip, options.folder / "clip.npz")
    with np.load(options.folder / "clip.npz") as file:
        arrays = dict(file)

    preview.dress(shot, options.draft)
    view = preview.View(*options.view) if options.view else preview.best_view(shot)
    aim(shot, view, shot.all_points(), options.size)
    for frame in range(0, shot.clip.frame_count, options.step):
        preview.save_picture(render(shot, frame), options.folder / f"{frame:05}.png")
        with replacing(options.folder / f"{frame:05}.json") as scratch:
            scratch.write_text(json.dumps(frame_labels(shot, arrays, frame), default=lambda array: array.tolist()))


if __name__ == "__main__":
    try:
        main()
    except handful.HandfulError as error:
        sys.exit(str(error))
