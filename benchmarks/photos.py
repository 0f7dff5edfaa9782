"""Reconstruct real photos through the public Python call.

    python benchmarks/photos.py PHOTO_FOLDER PHOTOS_CSV MESH_FOLDER [--scorer FILE] [--no-box] [--sheets DIR]

The CSV has the columns file, box (left, top, right and bottom, with spaces between) and prop (the name of the true
mesh, if it is known). The first photo is reconstructed once off the clock, to load the models.
"""

from __future__ import annotations

import argparse
import csv
import runpy
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

import igl
import numpy as np
import trimesh
from harness.memory import peak_megabytes
from PIL import Image, ImageDraw, ImageOps
from scipy.spatial.transform import Rotation

import handful
from handful.engine.arrays import Array, unit
from handful.engine.errors import HandfulError
from handful.engine.hand.skinning import bone_transforms, skin
from handful.engine.photo.camera import Camera
from handful.engine.photo.reconstruction import Reconstruction

TILE, PHOTOS_ACROSS, PHOTOS_DOWN = 240, 2, 6
SKIN, CLAY, MASK_TINT = (0.93, 0.72, 0.6), (0.45, 0.62, 0.85), (40, 255, 90)
LIGHT = unit([-0.35, -0.5, -0.8])

Part = tuple[Array, Array, Array]  # vertices, faces, and one colour or one for each vertex


@dataclass(frozen=True)
class Outcome:
    file: str
    prop: str
    seconds: float
    result: Reconstruction | None
    refusal: str = ""


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path, help="folder of photos")
    parser.add_argument("table", type=Path, help="CSV with the columns file, box and prop")
    parser.add_argument("meshes", type=Path, help="folder of the true meshes, in metres")
    parser.add_argument("--scorer", type=Path, metavar="FILE", help="a module with score(cloud, mesh)")
    parser.add_argument("--no-box", action="store_true", help="leave the object to be found")
    parser.add_argument("--sheets", type=Path, metavar="DIR", help="write contact sheets here")
    parser.add_argument("--only", nargs="+", metavar="TEXT", help="photos whose name has one of these")
    parser.add_argument("--models", type=Path, metavar="DIR", help="a folder that `handful train` exported")
    options = parser.parse_args()
    for path in filter(None, (options.photos, options.table, options.meshes, options.scorer)):
        if not path.exists():
            parser.error(f"there is nothing at {path}")
    with options.table.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    options.rows = [row for row in rows if any(text in row.get("file", "") for text in options.only or ["."])]
    if not options.rows:
        parser.error(f"no row of {options.table} has a file and is chosen")
    return options


def attempt(row: dict[str, str], options: argparse.Namespace) -> Outcome:
    box = None if options.no_box or not row.get("box") else tuple(map(float, row["box"].split()))
    start, result, refusal = time.perf_counter(), None, ""
    try:
        result = handful.reconstruct(options.photos / row["file"], box=box, models=options.models)
    except HandfulError as error:
        refusal = str(error)
    return Outcome(row["file"], row.get("prop") or "", time.perf_counter() - start, result, refusal)


def drawn(parts: list[Part], camera: Camera, background: Image.Image) -> Image.Image:
    """By the painter's method, which is enough for small faces."""
    corners = np.concatenate([vertices[faces] for vertices, faces, _ in parts])
    shaded = []
    for vertices, faces, colours in parts:
        light = 0.45 + 0.55 * np.clip(np.nan_to_num(igl.per_vertex_normals(vertices, faces)) @ LIGHT, 0, 1)
        shaded.append((light[:, None] * colours)[faces].mean(axis=1))
    order = np.argsort(-corners[..., 2].mean(axis=1))
    order = order[np.linalg.det(corners[order]) < 0]
    picture = background.copy()
    draw, fills = ImageDraw.Draw(picture), (255 * np.concatenate(shaded)[order]).astype(int).tolist()
    for triangle, fill in zip(camera.project(corners[order]).reshape(-1, 6).tolist(), fills):
        draw.polygon(triangle, fill=tuple(fill))
    return picture


def turned(parts: list[Part], rotation: Rotation) -> Image.Image:
    points = np.concatenate([vertices for vertices, _, _ in parts])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    away = [0, 0, 5 * np.linalg.norm(points - middle, axis=1).max()]
    moved = [(rotation.apply(vertices - middle) + away, faces, colours) for vertices, faces, colours in parts]
    return drawn(moved, Camera(2 * TILE, 2 * TILE, 5.2 * TILE), Image.new("RGB", (2 * TILE, 2 * TILE), "white"))


def tiles(result: Reconstruction) -> list[Image.Image]:
    """The mask, the result from the camera, from the side, and in its own colours from above."""
    solid, photo = result.alternatives[0], Image.fromarray(result.photo.pixels)
    posed = skin(result.hand, bone_transforms(result.hand, solid.hand_pose, solid.wrist_position))
    hand = (posed, result.hand.faces, np.array(SKIN))
    clay, coloured = ((solid.vertices, solid.faces, colours) for colours in (np.array(CLAY), solid.vertex_colours))
    tinted = Image.composite(
        Image.new("RGB", photo.size, MASK_TINT), photo, Image.fromarray(result.mask * np.uint8(80))
    )
    return [
        tinted,
        drawn([hand, clay], result.photo.camera, photo),
        turned([hand, clay], Rotation.from_euler("y", 90, degrees=True)),
        turned([hand, coloured], Rotation.from_euler("x", 55, degrees=True)),
    ]


def save_sheets(outcomes: list[Outcome], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    each = PHOTOS_ACROSS * PHOTOS_DOWN
    for start in range(0, len(outcomes), each):
        sheet = Image.new("RGB", (4 * TILE * PHOTOS_ACROSS, TILE * PHOTOS_DOWN), "white")
        for number, outcome in enumerate(outcomes[start : start + each]):
            left, top = number % PHOTOS_ACROSS * 4 * TILE, number // PHOTOS_ACROSS * TILE
            for column, tile in enumerate(tiles(outcome.result) if outcome.result else []):
                sheet.paste(ImageOps.pad(tile, (TILE, TILE), color="white"), (left + column * TILE, top))
            label = f"{outcome.file}  {outcome.refusal}"
            ImageDraw.Draw(sheet).text((left + 3, top + 2), label, "black", stroke_width=2, stroke_fill="white")
        sheet.save(folder / f"photos_{start // each + 1}.png")


def main() -> None:
    options = parse()
    attempt(options.rows[0], options)
    outcomes = [attempt(row, options) for row in options.rows]
    megabytes = peak_megabytes()

    score, scores = options.scorer and runpy.run_path(str(options.scorer))["score"], []
    for outcome in outcomes:
        verdict = outcome.refusal
        if score and outcome.result and outcome.prop:
            if mesh := min(options.meshes.rglob(f"{outcome.prop}.*"), default=None):
                scores.append(score(outcome.result.alternatives[0].points, trimesh.load(mesh, force="mesh")))
            verdict = "  ".join(f"{key} {value:.2f}" for key, value in scores[-1].items()) if mesh else "no such mesh"
        print(f"{outcome.file:44} {outcome.seconds:5.1f} s  {verdict}")

    seconds = [outcome.seconds for outcome in outcomes if outcome.result]
    print(f"\nreconstructed: {len(seconds)} of {len(outcomes)}\npeak memory: {megabytes:.0f} MB")
    if seconds:
        print(f"time: median {median(seconds):.1f} s, longest {max(seconds):.1f} s")
    if scores:
        means = "  ".join(f"{key} {fmean(each[key] for each in scores):.3f}" for key in scores[0])
        print(f"mean over {len(scores)} of the {sum(bool(each.prop) for each in outcomes)} with a known prop: {means}")
    if options.sheets:
        save_sheets(outcomes, options.sheets)


if __name__ == "__main__":
    main()
