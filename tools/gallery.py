"""Render a strip of frames for every action, and the page that shows them.

    python tools/gallery.py MESH_FOLDER CREDITS_CSV [--only drink pour] [--docs DIR]

Meshes are found by name anywhere under the folder, a textured .glb before any other format. The CSV has the columns
name, credit and licence. It needs bpy and Pillow, and `import handful` must work.
"""

from __future__ import annotations

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from PIL import Image
from scipy.signal import find_peaks

from handful.addon import preview
from handful.addon.bake.figure import add_figure
from handful.addon.bake.transaction import Transaction
from handful.addon.generate import generate
from handful.addon.preview.camera import aim, grasp_views
from handful.addon.preview.encode import render
from handful.addon.scene.performer import find_footing
from handful.cli.blender_files import IMPORTERS, load_scene
from handful.cli.console import reserve_stdout
from handful.engine.arrays import Array, length, transform
from handful.engine.errors import HandfulError
from handful.engine.formats import Convention
from handful.engine.plan.handling import NAMED
from handful.engine.plan.primitives import Assist, Gesture, Press, Stroke
from handful.engine.request import Request

ROOT = Path(__file__).parents[1]
FPS = 30
TILE, TILES, SAMPLES, QUALITY = (300, 350), 5, 4, 86
AT_THE_FACE = {"mouth", "eyes", "ear", "worn"}
PROFILE, ELEVATION = 42, 10  # degrees from the front, and from level, at which things at the face are seen


@dataclass(frozen=True)
class Entry:
    mesh: str
    prompt: str
    seed: int = 0
    floating: bool = False  # the bundled body is refused this prompt


SHOWN = [action for action in NAMED if action != "clink"]  # which takes two performers
ENTRIES = {
    "lift": Entry("ycb__apple", "pick up the apple"),
    "hold": Entry("ycb__tennis_ball", "hold the ball in the air"),
    "grab": Entry("ycb__mustard_bottle", "take hold of the bottle"),
    "put_down": Entry("ycb__tomato_soup_can", "pick up the can, then put it down"),
    "let_go": Entry("ycb__sugar_box", "take hold of the box, then let go"),
    "pass": Entry("ycb__banana", "pass the banana"),
    "offhand": Entry("ycb__potted_meat_can", "move the can to the other hand"),
    "inspect": Entry("ycb__rubiks_cube", "inspect the cube"),
    "drink": Entry("gso__cole_hardware_mug_classic_blue", "drink from the mug"),
    "toast": Entry("basemesh__wine_glass", "raise a toast with the wine glass"),
    "pour": Entry("polyhaven__teapot_01", "pour the teapot"),
    "shake": Entry("ycb__mustard_bottle", "shake the bottle"),
    "open": Entry("quaternius__waterbottle_3", "open the bottle"),
    "eat": Entry("kenney__donut_sprinkles", "take a bite of the donut"),
    "hammer": Entry("ycb__hammer", "use the hammer"),
    "click": Entry("basemesh__computer_mouse_01", "click the mouse"),
    "drill": Entry("ycb__power_drill", "use the drill"),
    "wear": Entry("polypizza__headphones", "put on the headphones", floating=True),
    "chop": Entry("quaternius__knife", "chop with the knife"),
    "peel": Entry("basemesh__knife", "peel with the knife"),
    "cook": Entry("kenney__frying_pan", "cook with the frying pan"),
    "stir": Entry("basemesh__wooden_spoon", "stir with the spoon"),
    "write": Entry("basemesh__pen_01", "write with the pen"),
    "screw": Entry("ycb__phillips_screwdriver", "tighten a screw with the screwdriver"),
    "brush": Entry("basemesh__toothbrush", "brush your teeth with the toothbrush"),
    "call": Entry("sketchfab__retro_phone", "answer the phone"),
    "see": Entry("basemesh__binoculars", "look through the binoculars"),
    "photograph": Entry("sketchfab__camera", "take a picture with the camera"),
    "browse": Entry("quaternius__phone", "browse on the phone"),
    "play": Entry("polypizza__handheld_console", "play with the game controller"),
    "switch_on": Entry("sketchfab__old_flashlight", "switch on the flashlight"),
    "clean": Entry("sketchfab__sun_glasses", "clean the glasses"),
}
FLOATING = "These are floating hands, since on the bundled body the prop goes into the head and is refused.\n\n"
INTRODUCTION = """# Gallery

One performer's actions on a loose prop, as Handful makes them by default from the mesh and the prompt alone.
Joints, touches, throws and tools have [a gallery of their own](set_gallery.md). The
[model card](models.md#limits) says which are scripted. Each strip runs from left to right, and the number on a picture
is its time in seconds. The last is a close view of the grasp. The person is the one that **Add Performer** gives.

`python tools/gallery.py MESH_FOLDER CREDITS_CSV` renders this page and its pictures. The props belong to the people
credited, and are not distributed with Handful.
"""


def shoot(entry: Entry, mesh: Path) -> preview.Shot:
    """Bake the entry's clip in a new scene, and light it."""
    load_scene(mesh, Convention())
    scene = bpy.context.scene
    scene.render.fps = FPS
    props = [obj for obj in scene.objects if obj.type == "MESH"]
    for prop in props:
        prop.select_set(True)
        if mesh.suffix != ".glb":
            prop.data.shade_smooth()
            prop.data.set_sharp_from_angle(angle=np.radians(40))
    if not entry.floating:
        add_figure(bpy.context, Transaction(), find_footing(bpy.context)).select_set(True)
    shot = preview.Shot(scene, generate(bpy.context, Request(entry.prompt, entry.seed)), props)
    preview.dress(shot, samples=SAMPLES)
    return shot


def gestures_of(action: str) -> list[Gesture]:
    return [gesture for waypoint in NAMED[action].waypoints for gesture in waypoint.gestures]


def goes_to_face(action: str) -> bool:
    return any(waypoint.landmark in AT_THE_FACE for waypoint in NAMED[action].waypoints)


def prop_path(shot: preview.Shot) -> Array:
    """Return (T, N, 3) points of the prop at every frame."""
    return transform(shot.clip.parts[0].motion, shot.footage.rest)


def story_frames(action: str, shot: preview.Shot) -> list[int]:
    """The reach and the first hold, then key frames, or the two ends of a stroke by turns if the action repeats one."""
    contact = min(contact.first for hand in shot.clip.hands for contact in hand.contacts)
    chosen, last = [round(0.62 * contact), contact], shot.clip.frame_count - 1
    path = np.concatenate([shot.joints.reshape(last + 1, -1, 3), prop_path(shot)[:, ::25]], axis=1)
    gestures = gestures_of(action)
    if any(isinstance(gesture, Stroke | Press | Assist) and gesture.count > 1 for gesture in gestures):
        chosen += stroke_ends(path[contact:], TILES - 2, contact)
    earliest = 0 if last - contact < FPS else contact
    if (seconds := sum(gesture.seconds for gesture in gestures if isinstance(gesture, Stroke))) > 1:
        # A long stroke is the action, and the carry that comes before it would outweigh it.
        seconds = 0.8 * seconds + sum(waypoint.seconds for waypoint in NAMED[action].waypoints[1:])
        earliest = max(contact, last - round(seconds * FPS))
    while len(chosen) < TILES:  # the frame that is least like any so far
        novelty = length(path[:, None] - path[chosen]).mean(axis=2).min(axis=1)
        novelty[:earliest] = -1
        novelty[chosen] = -1
        chosen.append(int(novelty.argmax()))
    return sorted(chosen)


def stroke_ends(path: Array, count: int, first: int) -> list[int]:
    """Successive turning points of the point of a (T, N, 3) path that goes to and fro the most."""
    best, most = [], 0.0
    for track in path.reshape(len(path), -1).T + 1e-9 * np.arange(len(path)):  # a slope, so that no pause is a peak
        (highs, high), (lows, low) = (find_peaks(sign * track, prominence=0.002, wlen=FPS) for sign in (1, -1))
        turns, size = np.sort(np.r_[highs, lows]), high["prominences"].sum() + low["prominences"].sum()
        if len(turns) >= count and len(turns) * size > most:
            best, most = turns[(len(turns) - count + 1) // 2 :][:count], len(turns) * size
    return [first + int(frame) for frame in best]


def view_of(action: str, shot: preview.Shot) -> preview.View:
    """A prop at the face is seen from the side on which the hand does not hide it, unless it is at the ear."""
    if not goes_to_face(action):
        return preview.best_view(shot)
    is_left = shot.clip.hands[shot.holding(shot.grasp_frame)[0]].model.side == "left"
    at_ear = any(waypoint.landmark == "ear" for waypoint in NAMED[action].waypoints)
    return preview.View(PROFILE if is_left == at_ear else -PROFILE, ELEVATION)


def strip(action: str, shot: preview.Shot) -> Array:
    """Return the person from one camera, and then the grasp from close by."""
    aim(shot, view_of(action, shot), shot.all_points(), TILE)
    tiles = [render(shot, frame, f"{frame / FPS:.1f}") for frame in story_frames(action, shot)]
    view, frame = grasp_views(shot, 1)[0], shot.grasp_frame
    return preview.grid([*tiles, preview.close_up(shot, frame, view, TILE, f"{frame / FPS:.1f}")], TILES + 1)


def page(credits: dict[str, dict[str, str]]) -> str:
    sections = [INTRODUCTION]
    for action in SHOWN:
        entry = ENTRIES[action]
        row = credits[entry.mesh]
        sections.append(
            f'## `{action}`\n\n"{entry.prompt}"\n\n![Six frames of "{entry.prompt}"](images/gallery/{action}.jpg)\n\n'
            f"{FLOATING if entry.floating else ''}Prop: {row['credit']}. {row['licence']}.\n"
        )
    return "\n".join(sections)


def find_meshes(folder: Path) -> dict[str, Path]:
    paths = [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in IMPORTERS]
    return {path.stem: path for path in sorted(paths, key=lambda path: path.suffix == ".glb")}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("meshes", type=Path)
    parser.add_argument("credits", type=Path)
    parser.add_argument("--only", nargs="*", choices=SHOWN, metavar="ACTION")
    parser.add_argument("--docs", type=Path, default=ROOT / "docs", help="where the page and images/ go")
    options = parser.parse_args()
    with options.credits.open(newline="", encoding="utf-8") as file:
        credits = {row["name"]: row for row in csv.DictReader(file)}
    meshes = find_meshes(options.meshes)
    if missing := {entry.mesh for entry in ENTRIES.values()} - (meshes.keys() & credits.keys()):
        parser.error(f"these props lack a mesh or a credit: {', '.join(sorted(missing))}")

    images, output, refused = options.docs / "images", reserve_stdout(verbose=False), 0
    (images / "gallery").mkdir(parents=True, exist_ok=True)
    (options.docs / "gallery.md").write_text(page(credits), encoding="utf-8")
    for action in SHOWN if options.only is None else options.only:
        path = images / f"gallery/{action}.jpg"
        try:
            shot = shoot(ENTRIES[action], meshes[ENTRIES[action].mesh])
            Image.fromarray(strip(action, shot)).save(path, quality=QUALITY, subsampling=0, optimize=True)
            print(f"{path}: {path.stat().st_size // 1000} kB", file=output, flush=True)
        except HandfulError as error:
            print(f"{action}: {error}", file=output, flush=True)
            refused += 1
    return 1 if refused else 0


if __name__ == "__main__":
    raise SystemExit(main())
