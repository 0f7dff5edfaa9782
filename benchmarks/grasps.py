"""Find eight reference grasps of each of 20 meshes through the add-on, beside eight separate "grab" clips.

    python benchmarks/grasps.py MESH_FOLDER [--props 20] [--scorer FILE] [--sheets DIR] [--json FILE]

The meshes are evenly spaced through the folder, by name. Each stands alone in a scene, with no prompt and a name that
hints at nothing. Times are wall times, from the call to posed rigs, on a prop that has not been seen. The grasps
are judged on the skin that Blender shows. One that is missing counts as failed.

Snap is then tried on each prop's two best grasps, with the fingers flat and the hand 3 cm and 15 degrees astray.
"""

from __future__ import annotations

import argparse
import json
import runpy
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path

import bpy
import numpy as np
import trimesh
from harness.command import workbench
from harness.props import PROP, Case, set_up
from mathutils import Quaternion, Vector

import handful
from handful.addon.grasps import contact, pictures, record
from handful.addon.preview import save_picture
from handful.addon.scene.geometry import read_meshes
from handful.cli.blender_files import IMPORTERS
from handful.engine.animate import warm_up
from handful.engine.arrays import unit
from handful.engine.check.check import LIMITS
from handful.engine.reference.request import USUAL_COUNT
from handful.engine.scene import prop_shape
from handful.engine.scene.mesh import Mesh
from handful.engine.scene.surface import Surface

# Two grasps are alike if the mean vertex of their skins is this near,
SAME_PLACE = 0.02
# or if it is this near once one skin is laid on the other, and is also as far from the prop and from the table.
SAME_SHAPE, SAME_GAP, SAME_HEIGHT = 0.004, 0.002, 0.01
NEAR = 0.03  # gaps beyond this all count the same

ASTRAY, ASKEW, SNAPS = 0.03, np.radians(15), 2

Skins = tuple[Mesh, ...]  # of one grasp


@dataclass
class Row:
    mesh: str
    method: str
    seconds: float
    found: int
    sound: int  # by Handful's own check
    scored: int | None  # by the outside scorer
    alike: int  # pairs
    grips: int  # different ones


def reference_grasps() -> tuple[float, list[Skins], list[str], int]:
    start = time.perf_counter()
    try:
        bpy.ops.handful.grasps(count=USUAL_COUNT)
    except RuntimeError:
        return time.perf_counter() - start, [], [], 0
    seconds, collection = time.perf_counter() - start, record.current(bpy.context)
    entries = record.load(collection).entries
    skins = [contact.read_grasp(bpy.context, collection, number)[1] for number in record.remaining(collection)]
    sound = sum(all(value <= LIMITS[name][0] for name, value in entry.figures.items()) for entry in entries)
    return seconds, skins, [entry.grip for entry in entries], sound


def grab_clips() -> tuple[float, list[Skins], list[str], int]:
    """What an artist would do without the feature. Only the engine is timed, which favours it."""
    prop, seconds, skins, grips = read_prop(), 0.0, [], []
    for seed in range(USUAL_COUNT):
        start = time.perf_counter()
        try:
            clip = handful.animate((prop.vertices, prop.faces), "grab it", seed)
        except handful.HandfulError:
            continue
        finally:
            seconds += time.perf_counter() - start
        skins.append(tuple(Mesh(hand.model.side, hand.vertices()[-1], hand.model.faces) for hand in clip.hands))
        grips.append(" and ".join(hand.contacts[-1].grip for hand in clip.hands if hand.contacts))
    return seconds, skins, grips, len(skins)


def snaps(prop: Mesh, scorer: dict | None) -> Iterator[tuple[bool, float, float]]:
    """Whether each gives a grasp, and one that any scorer passes; the metres that the wrist moves, and the seconds."""
    collection, random = record.current(bpy.context), np.random.default_rng(0)
    for number in record.remaining(collection)[:SNAPS] if collection else ():
        bpy.ops.handful.show_grasp(number=number)
        bpy.ops.handful.select_grasp()
        rig = bpy.context.view_layer.objects.active = record.rigs(collection, number)[0]
        shift, turn = unit(random.normal(size=(2, 3)))
        rig.location, rig.rotation_euler = rig.location + Vector(ASTRAY * shift), Quaternion(turn, ASKEW).to_euler()
        for bone in rig.pose.bones[1:]:
            bone.rotation_euler = (0, 0, 0)
        start = time.perf_counter()
        try:
            bpy.ops.handful.snap()
        except RuntimeError:
            yield False, np.nan, time.perf_counter() - start
            continue
        seconds, skins = time.perf_counter() - start, contact.read_grasp(bpy.context, collection, number)[1]
        yield not scorer or scored(scorer, prop, [skins]) == 1, rig.pose.bones[0].head.length, seconds


def read_prop() -> Mesh:
    return read_meshes(bpy.context, [bpy.data.objects[PROP]])[bpy.data.objects[PROP]]


def scored(scorer: dict, prop: Mesh, grasps: list[Skins]) -> int:
    """How many pass the scorer's own checks of depth and weight."""
    solid, passed = trimesh.Trimesh(prop.vertices, prop.faces, process=False), 0
    hands = [skin for skins in grasps for skin in skins]
    touches = {}
    for faces in {skin.faces.tobytes(): skin.faces for skin in hands}.values():  # one call for each side
        same = [skin for skin in hands if np.array_equal(skin.faces, faces)]
        touches |= dict(zip(same, scorer["touches"](solid, np.array([skin.vertices for skin in same]), faces)))
    for skins in grasps:
        found = [touches[skin] for skin in skins]
        shallow = 1e3 * max(touch.depth for touch in found) <= scorer["UPPER_LIMITS"]["depth_mm"]
        passed += shallow and scorer["balances"](solid, found, np.array([0.0, 0.0, -1.0]))
    return int(passed)


def alike_pairs(prop: Mesh, grasps: list[Skins]) -> int:
    """By the skins alone."""
    surface = Surface(prop.vertices, prop.faces)
    points = [np.concatenate([skin.vertices[::4] for skin in skins]) for skins in grasps]
    gaps = [np.minimum(surface.closest(skin)[0], NEAR) for skin in points]

    def alike(first: int, second: int) -> bool:
        one, two = points[first], points[second]
        if one.shape != two.shape:
            return False
        laid = trimesh.registration.procrustes(one, two, reflection=False, scale=False)[1]
        same_hold = (
            np.linalg.norm(laid - two, axis=1).mean() < SAME_SHAPE
            and np.abs(gaps[first] - gaps[second]).mean() < SAME_GAP
            and np.abs(one - two)[:, 2].mean() < SAME_HEIGHT
        )
        return bool(same_hold or np.linalg.norm(one - two, axis=1).mean() < SAME_PLACE)

    return sum(alike(*pair) for pair in combinations(range(len(grasps)), 2))


def measure(mesh: Path, scorer: dict | None, sheets: Path | None, baseline: bool) -> Iterator[Row]:
    set_up(Case(mesh, "", "grab", ""))
    prop = read_prop()
    methods = {"handful": reference_grasps} | ({"baseline": grab_clips} if baseline else {})
    for method, run in methods.items():
        prop_shape._props.clear()  # so that both pay for measuring the prop
        seconds, grasps, grips, sound = run()
        outside = scored(scorer, prop, grasps) if scorer else None
        yield Row(mesh.name, method, seconds, len(grasps), sound, outside, alike_pairs(prop, grasps), len(set(grips)))
    if sheets and (collection := record.current(bpy.context)):
        save_picture(pictures.grasp_sheet(bpy.context, collection, draft=True), sheets / f"{mesh.stem}.png")


def summary(rows: list[Row]) -> Iterator[str]:
    wanted, (median, slow) = USUAL_COUNT * len(rows), np.percentile([row.seconds for row in rows], [50, 95])
    yield f"time for {USUAL_COUNT}: median {median:.2f} s, 95th percentile {slow:.2f} s"
    for title, field in (("found", "found"), ("pass Handful's check", "sound"), ("pass the outside scorer", "scored")):
        if None not in (counts := [getattr(row, field) for row in rows]):
            yield f"{title}: {sum(counts)}/{wanted} ({sum(counts) / wanted:.1%})"
    pairs = sum(row.found * (row.found - 1) // 2 for row in rows)
    alike = [row.alike for row in rows if row.alike]
    yield f"pairs that are alike: {sum(alike)}/{pairs}, on {len(alike)} props"
    yield f"different grips on a prop: mean {np.mean([row.grips for row in rows]):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("meshes", type=Path, help="folder of meshes, in metres")
    parser.add_argument("--props", type=int, default=20, help="how many of them (default: 20)")
    parser.add_argument("--scorer", type=Path, metavar="FILE", help="a module with touches, balances and UPPER_LIMITS")
    parser.add_argument("--sheets", type=Path, metavar="DIR", help="write each prop's sheet here")
    parser.add_argument("--no-baseline", action="store_true")
    parser.add_argument("--json", type=Path, metavar="FILE", help="keep every row")
    options = parser.parse_args()
    meshes = sorted(path for path in options.meshes.glob("*") if path.suffix.lower() in IMPORTERS)
    if not meshes or options.props < 1:
        parser.error(f"no mesh in {options.meshes} is chosen")
    chosen = [meshes[row] for row in np.unique(np.linspace(0, len(meshes) - 1, options.props).round().astype(int))]
    scorer = runpy.run_path(str(options.scorer)) if options.scorer else None

    with workbench() as (_, say):
        warm_up()
        rows, snapped = [], []
        for mesh in chosen:
            for row in measure(mesh, scorer, options.sheets, not options.no_baseline):
                rows.append(row)
                if row.method == "handful" and (row.alike or {row.sound, row.scored} - {USUAL_COUNT, None}):
                    say(f"{mesh.stem}: {row.found} found, {row.sound} sound, {row.scored} scored, {row.alike} alike")
            snapped += snaps(read_prop(), scorer)
        for method in dict.fromkeys(row.method for row in rows):
            say(f"\n{method.title()}, on {len(chosen)} props", *summary([row for row in rows if row.method == method]))
        if snapped:
            passed, moved, seconds = np.transpose(snapped)
            say(f"\nSnap\n{'pass the outside scorer' if scorer else 'found'}: {passed.sum():.0f}/{len(passed)}")
            say(f"median: the wrist moves {1e3 * np.nanmedian(moved):.0f} mm, in {np.median(seconds):.2f} s")
    if options.json:
        options.json.write_text(json.dumps([asdict(row) for row in rows], indent=1) + "\n")


if __name__ == "__main__":
    main()
