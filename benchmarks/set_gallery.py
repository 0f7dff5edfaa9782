"""Render a strip of the bundled body in each set of harness/sets.py, and the page that shows them.

python benchmarks/set_gallery.py [--only throw type] [--docs DIR]
"""

from __future__ import annotations

import argparse
from pathlib import Path

import bpy
import numpy as np
from harness.command import workbench
from harness.series import animated
from harness.sets import SETS
from harness.shots.strip import dress
from PIL import Image

from handful.addon.preview import grid
from handful.addon.preview.camera import aim_from
from handful.addon.preview.encode import render_scene
from handful.addon.takes import store
from handful.engine.arrays import Array, length, unit

TILE, TILES, QUALITY = (300, 350), 5, 84
VIEW, CLOSE_VIEW = (-1.0, -0.12, 0.22), (-1.0, -0.3, 0.6)  # towards the camera, which is on the performer's right
FROM_BEHIND = ("open_door", "knock", "slide", "lean")  # where a wall would hide the performer
SHOWN = [(0, 0.25, 1.8), (0, 0.25, 0.55), (0, -0.75, 1.0)]  # places that every strip has
CLOSE, LEAD = 0.13, 8  # metres round the fingers in the close view; frames before the first touch, and after the last
PROP_COLOUR, SET_COLOUR, SKY = (0.85, 0.3, 0.12, 1), (0.35, 0.42, 0.5, 1), (0.85, 0.86, 0.88)
INTRODUCTION = """# Gallery of joints, touches, throws and tools

Each strip is what Handful makes by default from the prompt and a plain set, in which no joint is stated. The last
picture is a close view of the hand. `python benchmarks/set_gallery.py` renders this page and its pictures.
"""


def hand_paths(scene: bpy.types.Scene) -> Array:
    """Return the (T, 2, N, 3) joints of the body's two hands."""
    rig = store.load(scene)[-1].character
    wrists = [bone for bone in rig.pose.bones if len(bone.children) >= 5]
    frames = []
    for frame in range(1, scene.frame_end + 1):
        scene.frame_set(frame)
        frames.append([[rig.matrix_world @ bone.head for bone in wrist.children_recursive] for wrist in wrists])
    return np.array(frames)


def strip(name: str, prop: bpy.types.Object) -> Array:
    """Return frames between which the hands move equally far, and a close view from late in the action."""
    scene = bpy.context.scene
    dress(scene, [])
    for obj in (obj for obj in scene.objects if not obj.find_armature()):
        obj.color = PROP_COLOUR if obj in (prop, *prop.children_recursive) else SET_COLOUR
    scene.objects["Floor"].color = (*SKY, 1)
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color, scene.display.render_aa, scene.display.shading.show_object_outline = SKY, "FXAA", True
    paths, beats = hand_paths(scene), store.load(scene)[-1].actors[0].beats
    first = int(min(beat.frame for beat in beats if beat.kind == "contact")) - LEAD
    last = int(beats[-1].frame) + LEAD if beats[-1].kind in ("release", "land") else len(paths)
    gone = np.cumsum(length(np.diff(paths[first:last], axis=0)).max(axis=(1, 2)))
    frames = first + 1 + np.searchsorted(gone, np.linspace(0.03, 0.97, TILES) * gone[-1])
    behind = [0, 0.6 * (name in FROM_BEHIND), 0]
    aim_from(scene, unit(np.add(VIEW, behind)), np.r_[SHOWN, paths.reshape(-1, 3)], TILE)
    tiles = []
    for frame in frames:
        scene.frame_set(int(frame))
        tiles.append(render_scene(scene))
    scene.frame_set(frame := int(frames[-2]))
    hands = paths[frame - 1].mean(axis=1)
    hand = hands[length(hands - paths[0].mean(axis=1)).argmax()]
    aim_from(scene, unit(np.add(CLOSE_VIEW, 2 * np.array(behind))), np.array([hand - CLOSE, hand + CLOSE]), TILE)
    return grid([*tiles, render_scene(scene)], TILES + 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=SETS, default=SETS, metavar="SET")
    parser.add_argument("--docs", type=Path, default=Path(__file__).parents[1] / "docs", help="where the page goes")
    options, failed = parser.parse_args(), False
    (images := options.docs / "images" / "gallery").mkdir(parents=True, exist_ok=True)
    rows = (f"## {each.prompt}\n\n![Six frames](images/gallery/{name}.jpg)\n" for name, each in SETS.items())
    (options.docs / "set_gallery.md").write_text("\n".join([INTRODUCTION, *rows]), encoding="utf-8")
    with workbench() as (_, say):
        for name in options.only:
            prop = SETS[name].build(with_body=True)
            trial = animated(name, "", SETS[name].prompt, 0, has_character=True)
            say(f"{name} ({trial.seconds:.1f} s): {trial.verdict}")
            failed |= not trial.clean
            if not trial.refusal:
                Image.fromarray(strip(name, prop)).save(images / f"{name}.jpg", quality=QUALITY, optimize=True)
    return int(failed)


if __name__ == "__main__":
    raise SystemExit(main())
