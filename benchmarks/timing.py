"""Sparse keys beside dense ones, and hands that follow a prop which an animator has keyed.

    python benchmarks/timing.py MESH_FOLDER CATEGORIES_CSV [--scorer FILE] [--sheets DIR] [--json FILE]

It takes 20 props, evenly spread over the folder. Each does its first benchmark action, baked both ways. Then it is
keyed by seeded chance, with Blender's default handles: up, through a few tilted poses, and down somewhere else.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from harness import pairs, report, sheets
from harness.command import parse, scorers, workbench
from harness.memory import peak_megabytes
from harness.props import PROP, Case, set_up
from harness.review import review
from harness.trials import Row, attempt

from handful.addon.curves import curves_of
from handful.addon.scene.units import world_matrices
from handful.addon.takes import store

PROPS = 20


def fingertips_and_keys() -> tuple[np.ndarray, int, int]:
    """Of the scene's take: the (T, N, 3) fingertips, its keys, and its channels times its frames."""
    scene = bpy.context.scene
    take, tips = store.load(scene)[-1], []
    for frame in range(take.start, take.end + 1):
        scene.frame_set(frame)
        tips.append([bone.tail[:] for side in take.moved for bone in list(take.hands[side].pose.bones)[3::3]])
    curves = [curve for obj in take.keyed for curve in curves_of(obj)]
    return np.array(tips), sum(len(curve.keyframe_points) for curve in curves), len(curves) * len(tips)


def both_bakes(case: Case, seed: int, folder: Path) -> Iterator[Row]:
    measured = []
    for keying in ("DENSE", "SPARSE"):
        set_up(case)
        call = partial(bpy.ops.handful.animate, prompt=case.prompt, seed=seed, keying=keying)
        row = attempt(case, keying.lower(), seed, call, folder)
        measured += [] if row.refusal else [fingertips_and_keys()]
    if len(measured) == 2:
        (dense_tips, dense_keys, slots), (tips, keys, _) = measured
        row.figures["fingertips_mm"] = 1e3 * float(np.linalg.norm(tips - dense_tips, axis=2).max())
        row.figures |= {"of_dense": keys / dense_keys, "of_every_frame": keys / slots}
    yield row


def key_prop(case: Case, seed: int) -> None:
    prop, rng = bpy.data.objects[PROP], np.random.default_rng([zlib.crc32(case.mesh.stem.encode()), seed])
    height, frame = 0.12 + 0.3 * max(prop.dimensions), 40
    aloft = [((*rng.uniform(-0.12, 0.12, 2), height + rng.uniform(0, 0.12)), rng.normal(0, 0.3, 3)) for _ in range(2)]
    landing, turn = rng.uniform(-0.12, 0.12, 2), (0, 0, rng.normal(0, 0.3))
    poses = [
        ((0, 0, 0), (0, 0, 0)),
        ((0, 0, height), (0, 0, 0)),
        *aloft,
        ((*landing, height), turn),
        ((*landing, 0), turn),
    ]
    for position, angles in poses:
        prop.location, prop.rotation_euler = position, np.add(angles, (0, 0, case.yaw))
        for path in ("location", "rotation_euler"):
            prop.keyframe_insert(path, frame=frame)
        frame += int(rng.integers(14, 24))


def followed(case: Case, seed: int, folder: Path) -> Row:
    set_up(case)
    key_prop(case, seed)
    motion = partial(world_matrices, bpy.context, [bpy.data.objects[PROP]], 1, 170)
    before = motion()
    bpy.context.scene.frame_set(1)
    call = partial(bpy.ops.handful.animate, follow=True, seed=seed)
    row = attempt(replace(case, action="follow", prompt="follow"), "follow", seed, call, folder)
    row.figures["untouched"] = bool((motion() == before).all())
    return row


def key_figures(rows: list[Row]) -> Iterator[str]:
    for name, words in (
        ("fingertips_mm", "furthest that a fingertip leaves the dense clip, mm"),
        ("of_every_frame", "keys, as a share of one for each channel and frame"),
        ("of_dense", "keys, as a share of the dense bake's, which has none in pauses"),
    ):
        values = [row.figures[name] for row in rows if name in row.figures]
        yield f"{words}: median {np.median(values):.3f}, most {max(values):.3f}"


def main() -> None:
    options, cases = parse(__doc__, lambda mesh, category: pairs.cases_of(mesh, category)[:1])
    cases = [cases[number] for number in np.unique(np.linspace(0, len(cases) - 1, PROPS).round().astype(int))]
    with workbench() as (folder, say):
        trials = [(case, seed, folder) for case in cases for seed in range(options.takes)]
        rows = [row for trial in trials for row in both_bakes(*trial)] + [followed(*trial) for trial in trials]
        strips = [partial(sheets.save_strip, options.sheets)] if options.sheets else []
        rows = review(rows, scorers(options) + strips, options.processes)
        if options.json:
            report.save_json(options.json, rows, peak_megabytes())
        sparse, following = rows[: len(trials)], rows[len(trials) :]
        say(
            *report.misses(rows),
            "\nSparse keys",
            *report.cleanliness(sparse, bool(options.scorer)),
            *key_figures(sparse),
        )
        say(
            "\nFollowing a keyed prop",
            *report.cleanliness(following, bool(options.scorer)),
            *report.times("time", following),
        )
        say(f"the prop moves as it did: {sum(row.figures['untouched'] for row in following)}/{len(following)}")


if __name__ == "__main__":
    main()
