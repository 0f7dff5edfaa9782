"""Export shots as named clips to glTF and FBX, and play each clip with three.js in a headless browser.

    npm install --prefix DIR three playwright-core
    python benchmarks/game_clips.py MESH_FOLDER CATEGORIES.csv CHARACTER_FOLDER DIR/node_modules [--pictures DIR]

It needs node, and Chromium on the PATH. What three.js plays is measured against what Blender played, and the prop
against the hand's socket, at the corners of the prop's box.
"""

from __future__ import annotations

import base64
import io
import json
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from harness.command import workbench
from harness.games.scenes import FIRST_PERSON, FLOATING, Case, Catalogue, Task, animate, parser_of
from harness.trials import refusal_of
from judges.seams import measure_seam
from PIL import Image

from handful.addon.export.writers import sidecar_of
from handful.engine.arrays import Array, length, transform

PLAYER = Path(__file__).parent / "harness" / "games" / "play.mjs"
Y_UP = np.array([(1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)])
VESSELS, SMALL = ("mug", "cup", "can"), ("apple", "block", "ball", "can", "toy")
# Each task, who does it, whether it loops, and the export's options. None is one of the characters.
SHOTS: tuple[tuple[Task, str | None, bool, dict[str, Any]], ...] = (
    (Task("pick it up, drink from it, and put it down", VESSELS), FLOATING, False, {}),
    (Task("pick it up, drink from it, and put it down", VESSELS), None, False, {}),
    (Task("pick it up, pass it to the other hand, and put it down", SMALL), FIRST_PERSON, False, {}),
    (Task("pick it up, pick up Other, then put Other down", SMALL, second=VESSELS), None, False, {}),
    (Task("hammer", ("hammer",), in_hand=True), None, True, {}),
    (Task("hold it", VESSELS, in_hand=True, raised=True), FIRST_PERSON, True, {}),
    (Task("inspect it", SMALL), None, True, {"clips": "TAKES"}),
    (Task("pick it up, then drop it", ("ball", "apple")), FLOATING, False, {}),
    (Task("pick it up", VESSELS, far=True), None, False, {"in_place": True}),
    (Task("shake it", ("can", "bottle", "jar"), in_hand=True), FLOATING, True, {}),
)
SHEET_COLUMNS = 6


@dataclass(frozen=True, eq=False)
class Filmed:
    """A shot as Blender plays it, with Y up."""

    case: Case
    first_frame: int
    corners: dict[str, Array]  # (8, 3) of each prop's box, in its own space
    matrices: dict[str, Array]  # (T, 4, 4) of each prop, and of each bone that has a socket
    in_place: bool


def exported(case: Case, loop: bool, options: dict[str, Any], paths: list[Path]) -> Filmed:
    take, scene = animate(case, loop), bpy.context.scene
    for path in paths:
        bpy.ops.handful.export(filepath=str(path), **{"clips": "STEPS"} | options)
    sockets, rows = json.loads(sidecar_of(paths[0]).read_text("utf-8"))["sockets"], defaultdict(list)
    for frame in range(take.start, take.end + 1):
        scene.frame_set(frame)
        for obj in take.roots:
            rows[obj.name].append(Y_UP @ np.array(obj.matrix_world))
        for socket in sockets:
            rig = scene.objects[socket["armature"]]
            rows[socket["bone"]].append(Y_UP @ np.array(rig.matrix_world @ rig.pose.bones[socket["bone"]].matrix))
    corners = {obj.name: np.array(obj.bound_box) for obj in take.roots}
    return Filmed(case, take.start, corners, {name: np.array(row) for name, row in rows.items()}, "in_place" in options)


def carried(clip: dict[str, Any], halves: int) -> Iterator[tuple[str, str, slice]]:
    """Yield each prop with a socket and the half frames in which it is on that, from a clip's events alone."""
    since = {(each["prop"], each["socket"]): 0 for each in clip["held"]}
    for event in (event for event in clip["events"] if event["socket"]):
        key = event["prop"], event["socket"]
        if event["type"] == "take":
            since[key] = 2 * event["frame"]
        elif event["type"] == "release":
            yield *key, slice(since.pop(key), 2 * event["frame"] + 1)
    yield from ((*key, slice(first, halves)) for key, first in since.items())


def measures(filmed: Filmed, result: dict[str, Any], is_gltf: bool) -> Iterator[tuple[str, float]]:
    """Yield figures in millimetres, and velocities in mm/s."""
    description, own = result["description"], Y_UP[:3, :3].T if is_gltf else np.eye(3)  # glTF turns each mesh to Y up
    for clip in description["clips"]:
        played = {
            n: np.reshape(m, (-1, 4, 4)).swapaxes(1, 2) for n, m in result["played"][clip["name"]]["matrices"].items()
        }
        rows = np.arange(clip["scene_frames"][0], clip["scene_frames"][1] + 1) - filmed.first_frame
        points = {name: transform(played[name], corners @ own) for name, corners in filmed.corners.items()}
        wrists = {socket["bone"]: played[socket["bone"]][:, None, :3, 3] for socket in description["sockets"]}
        wanted = {name: transform(filmed.matrices[name][rows], filmed.corners[name]) for name in points}
        wanted |= {bone: filmed.matrices[bone][rows, None, :3, 3] for bone in wrists}
        for name, places in (points | wrists).items() if not filmed.in_place else ():
            yield (
                f"{'prop' if name in points else 'wrist'} against Blender",
                1e3 * length(places[::2] - wanted[name]).max(),
            )
        for prop, socket, halves in carried(clip, 2 * len(rows) - 1):
            apart = 1e3 * length(transform(played[socket], filmed.corners[prop] @ own) - points[prop])[halves].max(
                axis=1
            )
            yield "prop against its socket, at frames", apart[::2].max()
            yield "prop against its socket, between frames", apart.max()
            bone = next(each["bone"] for each in description["sockets"] if each["name"] == socket)
            reach = length(points[prop].mean(axis=1) - wrists[bone][:, 0])[halves][::2]
            own_reach = length(wanted[prop].mean(axis=1) - wanted[bone][:, 0])[halves.start // 2 :][: len(reach)]
            yield "prop from the wrist, against Blender", 1e3 * np.abs(reach - own_reach).max()
        if filmed.in_place:
            yield (
                "in place: a wrist's furthest from its start",
                1e3 * max(length(w - w[0]).max() for w in wrists.values()),
            )
        if clip["loop"]:
            seam = measure_seam(np.concatenate([*points.values(), *wrists.values()], axis=1)[::2], description["fps"])
            yield "a loop's gap", seam.gap
            yield "a loop's jump in velocity, mm/s", seam.jump
            yield "the same, over that of its median frame", seam.jump - seam.usual


def save_sheet(result: dict[str, Any], path: Path) -> None:
    urls = [url for clip in result["played"].values() for url in clip["pictures"]]
    pictures = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]
    (width, height), rows = pictures[0].size, -(-len(pictures) // SHEET_COLUMNS)
    sheet = Image.new("RGB", (width * SHEET_COLUMNS, height * rows))
    for number, picture in enumerate(pictures):
        sheet.paste(picture, (width * (number % SHEET_COLUMNS), height * (number // SHEET_COLUMNS)))
    path.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(path)


def main() -> None:
    parser = parser_of(__doc__, len(SHOTS))
    parser.add_argument("modules", type=Path, help="a node_modules folder with three and playwright-core")
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="write the browser's pictures here")
    options = parser.parse_args()
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        parser.error("there is no chromium on the PATH")
    with workbench() as (folder, say):
        catalogue, films = Catalogue(options, folder), {}
        for seed in options.seeds:
            task, who, loop, settings = SHOTS[seed % len(SHOTS)]
            case, paths = catalogue.case(task, seed, who), [folder / f"{seed:02}{each}" for each in (".glb", ".fbx")]
            try:
                films |= dict.fromkeys((path.name for path in paths), exported(case, loop, settings, paths))
            except RuntimeError as error:
                say(f"{case}: refused: {refusal_of(error)}")
        if not films:
            parser.exit(1, "every shot was refused\n")
        (folder / "jobs.json").write_text(json.dumps({file: list(each.matrices) for file, each in films.items()}))
        subprocess.run(["node", PLAYER, options.modules.resolve(), browser, folder], check=True)

        worst: dict[tuple[str, str], float] = defaultdict(lambda: -np.inf)
        results = json.loads((folder / "played.json").read_text("utf-8"))
        for file, result in results.items():
            suffix, clips = Path(file).suffix, result["description"]["clips"]
            for name, value in measures(films[file], result, suffix == ".glb"):
                worst[suffix, name] = max(worst[suffix, name], value)
            if suffix == ".glb":
                lines = (f"{c['name']} [{', '.join(e['type'] for e in c['events'])}]" for c in clips)
                travel = sum(length(np.array(clip["travel"])) for clip in clips)
                say(f"{films[file].case}: {'; '.join(lines)}" + f"; {travel:.2f} m taken out" * bool(travel))
            if options.pictures:
                save_sheet(result, options.pictures / f"{file}.png")
        count = sum(len(result["played"]) for result in results.values())
        say(f"three.js r{result['revision']} played {count} clips of {len(results)} files. The worst, in mm:")
        say(*(f"{suffix} {name}: {value:.3f}" for (suffix, name), value in sorted(worst.items())))


if __name__ == "__main__":
    main()
