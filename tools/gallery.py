"""Render a strip of frames for every action, the page that shows them, and the README's animated picture.

    python tools/gallery.py MESH_FOLDER CREDITS_CSV [--only drink pour hero] [--docs DIR]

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
import trimesh
from PIL import Image
from scipy.signal import find_peaks

from handful.addon import preview
from handful.addon.generate import generate
from handful.addon.preview.camera import aim
from handful.addon.preview.encode import render
from handful.cli.blender_files import IMPORTERS, load_scene
from handful.cli.console import reserve_stdout
from handful.engine.arrays import Array, length, transform
from handful.engine.errors import HandfulError
from handful.engine.formats import Convention
from handful.engine.plan.actions import NAMED
from handful.engine.plan.primitives import Assist, Gesture, Press, Stroke
from handful.engine.request import Request
from handful.engine.scene.performer import LANDMARKS

ROOT = Path(__file__).parents[1]
FPS = 30
TILE, TILES, SAMPLES, QUALITY = (400, 400), 5, 10, 90
HERO_SIZE, HERO_STEP, HERO_QUALITY, HERO_BYTES = (600, 600), 2, 82, 1_500_000
AT_THE_FACE = {"mouth", "eyes", "ear", "worn"}
CLAY = (0.50, 0.49, 0.47, 1)
OVER_SHOULDER = preview.View(140, 38)
PROFILE = 60  # degrees from the front at which things at the face are seen
# Each part of the stand-in is the hull of ellipsoids: a landmark, an offset from it, and three radii.
BUST = (
    (("head", (0, 0.005, 0.025), (0.071, 0.094, 0.09)), ("mouth", (0, 0.04, -0.015), (0.034, 0.036, 0.034))),
    (("eyes", (0, 0.012, 0), (0.006, 0.008, 0.008)), ("mouth", (0, -0.001, 0.034), (0.014, 0.013, 0.009))),
    (("right_ear", (0.005, 0, 0), (0.007, 0.015, 0.026)),),
    (("left_ear", (-0.005, 0, 0), (0.007, 0.015, 0.026)),),
    (("head", (0, 0.005, -0.03), (0.043, 0.046, 0.04)), ("head", (0, 0.02, -0.16), (0.048, 0.05, 0.04))),
    (
        ("right_shoulder", (0.04, 0.01, -0.03), (0.05, 0.05, 0.05)),
        ("left_shoulder", (-0.04, 0.01, -0.03), (0.05, 0.05, 0.05)),
        ("chest", (0, 0.09, 0.04), (0.13, 0.085, 0.105)),
        ("chest", (0, 0.09, -0.22), (0.135, 0.08, 0.04)),
    ),
)


@dataclass(frozen=True)
class Entry:
    mesh: str
    prompt: str
    seed: int = 0


SHOWN = [action for action in NAMED if action != "clink"]  # which takes two performers
HERO = Entry("mug", "drink from the mug")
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
    "wear": Entry("polypizza__headphones", "put on the headphones"),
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
INTRODUCTION = """# Gallery

Every action of one performer, as Handful makes it by default from the mesh and the prompt alone. The
[model card](models.md#limits) says which are scripted. Each strip runs from left to right, and the number on a picture
is its time in seconds. The grey bust stands in for the performer, who is not part of a clip.

`python tools/gallery.py MESH_FOLDER CREDITS_CSV` renders this page and its pictures. The props belong to the people
credited, and are not distributed with Handful.
"""


def shoot(action: str, entry: Entry, mesh: Path) -> preview.Shot:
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
    shot = preview.Shot(scene, generate(bpy.context, Request(entry.prompt, entry.seed)), props)
    preview.dress(shot, samples=SAMPLES)
    if goes_to_face(action):
        bust = add_bust(shot)
        if any(isinstance(gesture, Stroke) and gesture.pivot == "head" for gesture in gestures_of(action)):
            turn_with_prop(bust, shot)
    return shot


def gestures_of(action: str) -> list[Gesture]:
    return [gesture for waypoint in NAMED[action].waypoints for gesture in waypoint.gestures]


def goes_to_face(action: str) -> bool:
    return any(waypoint.landmark in AT_THE_FACE for waypoint in NAMED[action].waypoints)


def add_bust(shot: preview.Shot) -> bpy.types.Object:
    ball, mesh, performer = (
        trimesh.creation.icosphere().vertices,
        bpy.data.meshes.new("Bust"),
        shot.clip.stage.performer,
    )
    clouds = [
        np.concatenate([ball * radii + LANDMARKS[name] + offset for name, offset, radii in part]) for part in BUST
    ]
    shape = trimesh.util.concatenate([trimesh.convex.convex_hull(cloud) for cloud in clouds])
    mesh.from_pydata(shape.vertices.tolist(), [], shape.faces.tolist())
    clay = bpy.data.materials.new("Bust")
    clay.diffuse_color, clay.roughness = CLAY, 0.9
    if bpy.app.version >= (5, 0):
        clay.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = CLAY
    mesh.materials.append(clay)
    bust = bpy.data.objects.new("Bust", mesh)
    bust.location, bust.rotation_euler.z, bust.scale = performer.position, performer.heading, [performer.size] * 3
    joined = bust.modifiers.new("Join", "REMESH")
    joined.voxel_size, joined.use_smooth_shade = 0.004, True
    bust.modifiers.new("Blend", "SMOOTH").iterations = 12
    shot.scene.collection.objects.link(bust)
    return bust


def prop_path(shot: preview.Shot) -> Array:
    """Return (T, N, 3) points of the prop at every frame."""
    return transform(shot.clip.parts[0].motion, shot.footage.rest)


def turn_with_prop(bust: bpy.types.Object, shot: preview.Shot) -> None:
    """Key the stand-in to face the prop while that is before its eyes."""
    for frame, offset in enumerate(prop_path(shot).mean(axis=1) - shot.clip.stage.performer.landmark("head")):
        bust.rotation_euler.z = np.arctan2(offset[0], -offset[1]) * (abs(offset[2]) < 0.05)
        bust.keyframe_insert("rotation_euler", index=2, frame=shot.first_frame + frame)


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


def framed_points(action: str, shot: preview.Shot, frame: int) -> Array:
    """(N, 3): the prop, the hands that are near it, and the head once the prop has risen to it."""
    prop, performer = prop_path(shot)[frame], shot.clip.stage.performer
    skins = [hand.vertices()[frame, ::8] for hand in shot.clip.hands]
    gaps = [length(skin[:, None] - prop[::8]).min() for skin in skins]
    points = [prop, *(skin for skin, gap in zip(skins, gaps) if gap <= max(min(gaps), 0.1))]
    if goes_to_face(action) and length(prop - performer.landmark("head")).min() < 0.4:
        points.append(performer.landmark("head") + 0.11 * np.r_[np.eye(3), -np.eye(3)])
    return np.concatenate(points)


def view_of(action: str, shot: preview.Shot) -> preview.View:
    """The face is seen from the side of the hand that holds the prop, and thumbs at work from over the shoulder."""
    if goes_to_face(action):
        side = shot.clip.hands[shot.holding(shot.grasp_frame)[0]].model.side
        return preview.View(PROFILE if side == "left" else -PROFILE)
    return OVER_SHOULDER if NAMED[action].spec.presses == "thumb" else preview.best_view(shot)


def strip(action: str, shot: preview.Shot) -> Array:
    """One camera takes the reach and the hold, and another the rest, so that pictures of each can be compared.

    An action that is told by where the prop goes has one camera for all.
    """
    frames, view = story_frames(action, shot), view_of(action, shot)
    works = any(isinstance(g, Stroke | Press | Assist) for g in gestures_of(action))
    tiles = []
    for group in (frames[:2], frames[2:]) if goes_to_face(action) or (works and action != "toast") else (frames,):
        aim(shot, view, np.concatenate([framed_points(action, shot, frame) for frame in group]), TILE)
        tiles += [render(shot, frame, f"{frame / FPS:.1f}") for frame in group]
    return preview.grid(tiles, TILES)


def save_hero(path: Path) -> None:
    """The sample mug being drunk from, as a looping WebP."""
    shot = shoot("drink", HERO, ROOT / "examples" / f"{HERO.mesh}.glb")
    head = shot.clip.stage.performer.landmark("head") + 0.12 * np.r_[np.eye(3), -np.eye(3)]
    aim(shot, view_of("drink", shot), np.r_[shot.all_points(), head], HERO_SIZE)
    first, *rest = (Image.fromarray(render(shot, frame)) for frame in range(0, shot.clip.frame_count, HERO_STEP))
    durations = [400, *[round(1000 * HERO_STEP / FPS)] * (len(rest) - 1), 600]
    for quality in range(HERO_QUALITY, 0, -10):
        first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, quality=quality)
        if path.stat().st_size <= HERO_BYTES:
            break


def page(credits: dict[str, dict[str, str]]) -> str:
    sections = [INTRODUCTION]
    for action in SHOWN:
        entry = ENTRIES[action]
        row = credits[entry.mesh]
        sections.append(
            f'## `{action}`\n\n"{entry.prompt}"\n\n![Five frames of "{entry.prompt}"](images/gallery/{action}.jpg)\n\n'
            f"Prop: {row['credit']}. {row['licence']}.\n"
        )
    return "\n".join(sections)


def find_meshes(folder: Path) -> dict[str, Path]:
    paths = [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in IMPORTERS]
    return {path.stem: path for path in sorted(paths, key=lambda path: path.suffix == ".glb")}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("meshes", type=Path)
    parser.add_argument("credits", type=Path)
    parser.add_argument("--only", nargs="*", choices=[*SHOWN, "hero"], metavar="ACTION", help='actions, or "hero"')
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
    for action in [*SHOWN, "hero"] if options.only is None else options.only:
        path = images / ("hero.webp" if action == "hero" else f"gallery/{action}.jpg")
        try:
            if action == "hero":
                save_hero(path)
            else:
                shot = shoot(action, ENTRIES[action], meshes[ENTRIES[action].mesh])
                Image.fromarray(strip(action, shot)).save(path, quality=QUALITY, subsampling=0, optimize=True)
            print(f"{path}: {path.stat().st_size // 1000} kB", file=output, flush=True)
        except HandfulError as error:
            print(f"{action}: {error}", file=output, flush=True)
            refused += 1
    return 1 if refused else 0


if __name__ == "__main__":
    raise SystemExit(main())
