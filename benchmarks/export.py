"""Export a clip on each of 20 props, import it again, and measure how far any vertex has strayed at any frame.

    python benchmarks/export.py MESH_FOLDER [--count N]

The props are spread evenly through the folder. They take turns at frame rates, unit scales, start frames and ties. The
baseline is Blender's own exporter set to bake the scene as one animation, on every third prop.
"""

from __future__ import annotations

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import bpy
import numpy as np
from harness.command import workbench
from harness.props import PROP, Case, set_up
from harness.round_trip import Film, film, film_file, worst_error

from handful.addon.scene.units import frame_rate
from handful.addon.takes import store
from handful.engine.formats import MESH_FORMATS

PROMPTS = ("pick it up", "pick it up with the left hand and shake it", "pick it up, then put it down")
RATES = ((30, 1), (24, 1), (30, 1.001), (25, 1), (24, 1.001))
UNITS = (1, 1, 0.01)
STARTS = (1, 100)
BASELINE_EVERY = 3

Exporter = Callable[[str], object]
OURS: dict[str, Exporter] = dict.fromkeys((".glb", ".fbx", ".usdc"), lambda path: bpy.ops.handful.export(filepath=path))
BLENDERS: dict[str, Exporter] = {
    ".glb": lambda path: bpy.ops.export_scene.gltf(
        filepath=path,
        export_animation_mode="SCENE",
        export_anim_scene_split_object=False,
        export_anim_slide_to_zero=True,
    ),
    ".fbx": lambda path: bpy.ops.export_scene.fbx(
        filepath=path, bake_anim_use_nla_strips=False, bake_anim_use_all_actions=False
    ),
    ".usdc": lambda path: bpy.ops.wm.usd_export(filepath=path, export_animation=True),
}


def stage(mesh: Path, number: int) -> range:
    """A scene with one clip, and that clip's frames."""
    set_up(Case(mesh, "", "", ""))
    scene, unit = bpy.context.scene, UNITS[number // 2 % len(UNITS)]
    scene.render.fps, scene.render.fps_base = RATES[number % len(RATES)]
    scene.unit_settings.scale_length, scene.objects[PROP].scale = unit, [1 / unit] * 3
    scene.frame_start = scene.frame_end = scene.frame_current = STARTS[number // 3 % len(STARTS)]
    bpy.ops.handful.animate(prompt=PROMPTS[number // 4 % len(PROMPTS)], tie=number % 2 == 1, allow_faults=True)
    (take,) = store.load(scene)
    return range(take.start, take.end + 1)


def trials(mesh: Path, number: int, folder: Path) -> Iterator[tuple[tuple[str, str], list[float]]]:
    """By method and suffix: the worst error of the hands and of the prop in millimetres, and CPU seconds to export."""
    frames = stage(mesh, number)
    scene = bpy.context.scene
    rate, before = frame_rate(scene), film([obj for obj in scene.objects if obj.type == "MESH"], frames)
    methods = {"Handful": OURS} if number % BASELINE_EVERY else {"Handful": OURS, "Baseline": BLENDERS}
    seconds = {}
    for method, exporters in methods.items():
        for suffix, exporter in exporters.items():
            start = time.process_time()
            exporter(str(folder / f"{method}{suffix}"))
            seconds[method, suffix] = time.process_time() - start
    for (method, suffix), spent in seconds.items():
        after = film_file(folder / f"{method}{suffix}", frames, rate)
        errors = {name: error_of(name, before, after) for name in before}
        prop = errors.pop(PROP)
        yield (method, suffix), [max(errors.values()), prop, spent]


def error_of(name: str, before: Film, after: Film) -> float:
    """Millimetres. Where a file has named a mesh otherwise, its nearest one counts."""
    return 1000 * min(
        worst_error(before[name], other) for other in ([after[name]] if name in after else after.values())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("meshes", type=Path, help="folder of meshes, in metres")
    parser.add_argument("--count", type=int, default=20, help="of props (default: 20)")
    options = parser.parse_args()
    meshes = sorted(path for path in options.meshes.glob("*") if path.suffix.lower() in MESH_FORMATS)
    if not meshes or options.count < 1:
        parser.error(f"there must be at least one mesh to take from {options.meshes}")
    meshes = [meshes[row] for row in np.linspace(0, len(meshes) - 1, min(options.count, len(meshes))).astype(int)]

    results = defaultdict(list)
    with workbench() as (folder, say):
        for number, mesh in enumerate(meshes):
            try:
                for case, row in trials(mesh, number, folder):
                    results[case].append(row)
            except RuntimeError as refusal:
                say(f"{mesh.stem}: {refusal}")
        for (method, suffix), rows in results.items():
            hands, prop, seconds = np.transpose(rows)
            say(
                f"{method} {suffix}: {(np.maximum(hands, prop) <= 1).sum()}/{len(rows)} within 1 mm; worst "
                f"{hands.max():.3f} mm of skin and {prop.max():.3f} mm of prop; median {np.median(seconds):.2f} CPU s"
            )


if __name__ == "__main__":
    main()
