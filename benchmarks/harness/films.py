"""One action by one character at a table, as a strip and its wrists' speeds."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from handful.addon.preview import grid, save_picture
from handful.addon.preview.camera import aim_from
from handful.addon.preview.encode import render_scene
from handful.addon.takes import store
from handful.engine.arrays import length, unit

from .props import FPS
from .reaches.layout import FLOOR, floor_slab
from .shots.cast import Actor
from .shots.catalogue import Item
from .shots.layout import Placing, Stand
from .shots.strip import FONT_SIZE, dress
from .shots.takes import TABLE, new_scene, table_mesh
from .trials import refusal_of

# By action: the prompt, and the categories of its prop and of any target.
SCRIPTS = {
    "lift": ("pick up the apple", "apple"),
    "put_down": ("pick up the can, then put it down", "can"),
    "pass": ("pass the banana", "banana"),
    "offhand": ("move the ball to the other hand", "ball"),
    "inspect": ("inspect the toy", "toy"),
    "drink": ("drink from the mug, then put it down", "mug"),
    "toast": ("raise a toast with the wine glass", "wineglass"),
    "pour": ("pour the teapot into the cup", "teapot", "cup"),
    "shake": ("shake the bottle", "bottle"),
    "open": ("open the water bottle", "waterbottle"),
    "eat": ("take a bite of the donut", "donut"),
    "hammer": ("use the hammer", "hammer"),
    "drill": ("use the drill", "drill"),
    "chop": ("chop with the knife", "knife"),
    "write": ("write with the pen", "pen"),
    "brush": ("brush your teeth with the toothbrush", "toothbrush"),
    "call": ("answer the phone", "phone"),
    "see": ("look through the binoculars", "binoculars"),
    "photograph": ("take a picture with the camera", "camera"),
    "play": ("play with the game controller", "gamecontroller"),
}
TABLE_WIDTH, TABLE_DEPTH, TABLE_SHARE = 1.3, 0.7, 0.63  # metres, and its height as a share of the shoulders'
STANDING_OFF = 0.08  # metres from the belly to the table
PLACES = np.array([(-0.12, -0.2), (0.17, -0.22)])  # of a prop and its target, in metres from the middle of that edge
SCATTER = 0.03  # metres by which they stray from there
TILE, COLUMNS, FRAMES = (310, 350), 5, 10
VIEW = unit(np.array([-0.62, -0.78, 0.16]))  # towards the camera, which is ahead of the character and to its right
HALF_WIDTH, HEADROOM = 0.3, 0.04  # metres that it takes in beside and above the character
HELD_OUT = 0.85  # metres that it takes in ahead of one who passes something
BACKDROP = (0.2, 0.23, 0.28)


@dataclass(frozen=True, eq=False)
class Script:
    action: str
    seed: int
    stand: Stand
    props: tuple[Placing, ...]

    @property
    def name(self) -> str:
        return f"{self.action}.{self.stand.actor.source}"


def write_scripts(items: Sequence[Item], cast: Sequence[Actor], seed: int) -> list[Script]:
    """Return each action for each character. The first is unposed, and the others idle or have their arms down."""
    scripts = []
    for number, (action, (_, *categories)) in enumerate(SCRIPTS.items()):
        choices = [[item for item in items if item.category == category] for category in categories]
        if not all(choices):
            raise ValueError(f"{action} needs props of these categories: {', '.join(categories)}")
        for place, actor in enumerate(cast):
            rng = np.random.default_rng([seed, number, place])
            spots = PLACES + np.array([0, TABLE_DEPTH / 2]) + rng.uniform(-SCATTER, SCATTER, PLACES.shape)
            chosen = [each[rng.integers(len(each))] for each in choices]
            props = [Placing(item.noun.title(), item, at, rng.uniform(0, 2 * np.pi)) for item, at in zip(chosen, spots)]
            stand = Stand(actor, np.array([0, TABLE_DEPTH / 2 + STANDING_OFF + actor.front]), 0.0, idle=place > 0)
            scripts.append(Script(action, seed, stand, tuple(props)))
    return scripts


def film(script: Script, folder: Path) -> str:
    """Animate a script, and write its .json and, unless it is refused, its .png. Returns a line on how it went."""
    actor, prompt, refusal = script.stand.actor, SCRIPTS[script.action][0], ""
    height = TABLE_SHARE * actor.shoulder_height
    furniture = {TABLE: table_mesh(TABLE_WIDTH, TABLE_DEPTH, height), FLOOR: floor_slab()}
    new_scene(furniture, script.props, height, [script.stand], script.props[0].name)
    scene = bpy.context.scene
    scene.objects[actor.name].select_set(True)
    try:
        bpy.ops.handful.animate(prompt=prompt, seed=script.seed)
    except RuntimeError as error:
        refusal = refusal_of(error)
    setting = [[prop.item.mesh.name, *prop.place.round(4), round(prop.yaw, 4)] for prop in script.props]
    record = {"prompt": prompt, "scene": [script.seed, script.stand.idle, *setting], "refusal": refusal, "fps": FPS}
    takes = store.load(scene)
    if not refusal:
        frames = range(takes[0].start, max(take.end for take in takes) + 1)
        record["speeds"] = _wrist_speeds(scene, actor, frames)
        save_picture(_strip(scene, script, height, frames), folder / f"{script.name}.png")
    (folder / f"{script.name}.json").write_text(json.dumps(record) + "\n", "utf-8")
    return f"{script.name}: {refusal or '; '.join(fault for take in takes for fault in take.faults) or 'made'}"


def _wrist_speeds(scene: bpy.types.Scene, actor: Actor, frames: range) -> dict[str, list[float]]:
    armature, paths = scene.objects[actor.name], {side: [] for side in actor.anatomy.hands}
    for frame in frames:
        scene.frame_set(frame)
        for side, hand in actor.anatomy.hands.items():
            paths[side].append(armature.matrix_world @ armature.pose.bones[hand].head)
    return {side: (FPS * length(np.diff(path, axis=0))).round(4).tolist() for side, path in paths.items()}


def _strip(scene: bpy.types.Scene, script: Script, table: float, frames: range) -> np.ndarray:
    """Return evenly spaced frames, from a camera that depends on the scene alone."""
    dress(scene, [prop.name for prop in script.props])
    scene.display.render_aa, scene.view_settings.exposure = "FXAA", 0.7
    scene.world, scene.objects[FLOOR].hide_render = bpy.data.worlds.new("Backdrop"), True
    scene.world.color = BACKDROP
    stand, font, tiles = script.stand, ImageFont.load_default(FONT_SIZE), []
    body = [(x, stand.place[1], z) for x in (-HALF_WIDTH, HALF_WIDTH) for z in (table, stand.actor.height + HEADROOM)]
    body += [(0, stand.place[1] - HELD_OUT, table)] if script.action == "pass" else []
    aim_from(scene, VIEW, np.array([*body, *((*prop.place, table) for prop in script.props)]), TILE)
    for frame in np.linspace(frames[0], frames[-1], FRAMES).round().astype(int).tolist():
        scene.frame_set(frame)
        tile = Image.fromarray(render_scene(scene))
        ImageDraw.Draw(tile).text((6, 4), f"{(frame - frames[0]) / FPS:.1f} s", "white", font)
        tiles.append(np.array(tile))
    return grid(tiles, COLUMNS)
