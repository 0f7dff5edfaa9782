"""Score the part detector against labelled props, at random yaws.

    python benchmarks/parts.py MESH_FOLDER CATEGORIES_CSV [--trials 8] [--tumble] [--no-noun]

The labels in data/part_labels.json are model-labelled: a model read them off gridded pictures of each mesh, without
the detector's output. They are in the mesh's own coordinates, in metres. `handle` is a capsule around the handle or
stem, with the thumb at `to`. `forward` and `up` are absent where they are arbitrary.
"""

from __future__ import annotations

import argparse
import csv
import json
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from handful.engine.arrays import Array, length, unit
from handful.engine.scene.detect import find_parts
from handful.engine.scene.parts import Parts

LABELS = Path(__file__).parent / "data" / "part_labels.json"
KIND_OF_CATEGORY = {"waterbottle": "bottle"}
SAMPLES = 16_000
DIRECTION_TOLERANCE = np.cos(np.radians(20))  # labels are read to about five degrees
THUMB_TOLERANCE = np.cos(np.radians(45))  # a loop's bar curves, so its direction is looser
POINT_TOLERANCE = 0.08  # of the prop's longest side
LEAST_TOLERANCE = 0.008  # metres: twice the error of reading a label off a grid
HANDLE_PURITY = 0.8  # the share of the handle region that must lie in the capsule

Label = dict[str, Any]


def in_capsule(points: Array, capsule: Label) -> Array:
    start, span = np.array(capsule["from"]), np.subtract(capsule["to"], capsule["from"])
    along = np.clip((points - start) @ span / (span @ span), 0, 1)
    return np.asarray(length(points - start - along[..., None] * span) <= capsule["radius"])


def faults(parts: Parts, label: Label, points: Array, turn: Array) -> Iterator[str]:
    """What is wrong with parts that were found after the mesh's (N, 3) points were turned by (3, 3) `turn`."""
    tolerance = max(POINT_TOLERANCE * np.ptp(points, axis=0).max(), LEAST_TOLERANCE)
    capsule, handle = label.get("handle"), parts.handle
    if capsule is None or handle is None:
        if capsule or handle:
            yield "no handle" if capsule else "false handle"
    else:
        purity = in_capsule(points[parts.regions["handle"]], capsule).mean()
        if purity < HANDLE_PURITY or not in_capsule(handle.centre @ turn, capsule):
            yield "handle"
        if handle.axis @ turn @ unit(np.subtract(capsule["to"], capsule["from"])) < THUMB_TOLERANCE:
            yield "thumb end"
    for name in ("forward", "up"):
        if name in label and getattr(parts, name) @ turn @ unit(label[name]) < DIRECTION_TOLERANCE:
            yield name
    mouth, opening = label.get("opening"), parts.opening
    if mouth and (
        opening is None
        or length(opening.centre @ turn - mouth["centre"]) > tolerance
        or abs(opening.radius - mouth["radius"]) > max(0.2 * mouth["radius"], LEAST_TOLERANCE)
    ):
        yield "opening"
    tip, wanted = parts.tip @ turn, np.array(label["tip"])
    if mouth and "forward" not in label:  # any point of a round rim will do
        wanted = mouth["centre"] + mouth["radius"] * unit(
            np.cross(np.cross(label["up"], tip - mouth["centre"]), label["up"])
        )
    if length(tip - wanted) > tolerance:
        yield "tip"


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the part detector against labelled props.")
    parser.add_argument("meshes", type=Path, help="folder of meshes, named as in the labels")
    parser.add_argument("categories", type=Path, help="CSV with the columns name and category")
    parser.add_argument("--trials", type=int, default=8, help="poses and samplings of each prop")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tumble", action="store_true", help="any orientation, not only any yaw")
    parser.add_argument("--no-noun", action="store_true", help="withhold the category from the detector")
    arguments = parser.parse_args()

    labels = json.loads(LABELS.read_text("utf-8"))
    with arguments.categories.open(newline="") as file:
        kinds = {row["name"]: KIND_OF_CATEGORY.get(row["category"], row["category"]) for row in csv.DictReader(file)}
    paths = [path for path in sorted(arguments.meshes.iterdir()) if path.stem in labels and path.stem in kinds]
    if not paths:
        parser.error(f"no mesh in {arguments.meshes} has both a label and a category")

    random = np.random.default_rng(arguments.seed)
    right, handled, seconds = [], [], []
    for path in paths:
        mesh, label = trimesh.load_mesh(path, process=False), labels[path.stem]
        tally: Counter[str] = Counter()
        for _ in range(arguments.trials):
            points, faces = trimesh.sample.sample_surface(mesh, SAMPLES, seed=int(random.integers(2**31)))[:2]
            normals = mesh.face_normals[faces] * random.choice([-1, 1], (SAMPLES, 1))
            yaw = Rotation.from_euler("z", random.uniform(0, 2 * np.pi))
            turn = (Rotation.from_quat(random.normal(size=4)) if arguments.tumble else yaw).as_matrix()
            kind = None if arguments.no_noun else kinds[path.stem]
            start = time.process_time()
            parts = find_parts(points @ turn.T, normals @ turn.T, np.zeros(SAMPLES, int), kind)
            seconds.append(time.process_time() - start)
            found = list(faults(parts, label, points, turn))
            tally.update(found)
            right.append(not found)
            if "handle" in label:
                handled.append(not {"no handle", "handle", "thumb end"} & set(found))
        if tally:
            print(f"{path.stem}: " + ", ".join(f"{name} {count}/{arguments.trials}" for name, count in tally.items()))
    print(f"every part right: {sum(right)}/{len(right)} ({np.mean(right):.1%}) on {len(paths)} props")
    print(f"handle right, and the right way round: {sum(handled)}/{len(handled)}")
    print(f"CPU time: median {1000 * np.median(seconds):.0f} ms, longest {1000 * max(seconds):.0f} ms")


if __name__ == "__main__":
    main()
