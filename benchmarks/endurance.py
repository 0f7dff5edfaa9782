"""Generate 200 times in one Blender, and watch its memory and its orphaned data.

    python benchmarks/endurance.py [--clips N]

The sample mug gets a new size every ten clips, so that it is a new prop. Generate and Another Take take turns, with
and without a tie, a kept grasp or a second hand.
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path

import bpy
from harness.command import workbench
from harness.memory import resident_megabytes

MUG = Path(__file__).parents[1] / "examples" / "mug.glb"
PROMPTS = ("pick it up", "drink from it", "lift it with both hands", "shake it")
KINDS = ("objects", "meshes", "armatures", "actions", "materials", "collections", "scenes", "shape_keys", "images")


def state() -> str:
    blocks = [block for kind in KINDS for block in getattr(bpy.data, kind)]
    orphans = sum(not block.users for block in blocks)
    return f"{resident_megabytes():.0f} MB, {len(blocks)} data-blocks, {orphans} orphans"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clips", type=int, default=200)
    count = parser.parse_args().clips
    with workbench() as (_, say):
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=str(MUG))
        mug, start = bpy.data.objects["Mug"], time.perf_counter()
        for number in range(count):
            if number % 10 == 0:
                mug.data.transform(mug.matrix_basis.Scale(1.002, 4))
            if number % 2:
                bpy.ops.handful.another_take(keep="GRASP" if number % 14 == 1 else "NOTHING")
            else:
                bpy.ops.handful.animate(prompt=PROMPTS[number // 2 % 4], seed=number, tie=number % 6 == 0)
            if (number + 1) % 20 == 0:
                say(f"after {number + 1} clips: {state()}, {(time.perf_counter() - start) / 20:.2f} s a clip")
                start = time.perf_counter()


if __name__ == "__main__":
    main()
