"""Give seeded prompts with a grip, a side, a finger, an offset, a distance or an angle, and measure their obedience.

    python benchmarks/directions.py MESH_FOLDER CATEGORIES_CSV CHARACTER_FOLDER [--seeds 0:68] [--only TEXT]
        [--sheets DIR] [--json FILE]

Each seed takes the next of the prompts below, a prop of a category that it suits, and that prop's place and yaw. Every
third is on a character with five digits. A take is obeyed if judges/directions.py finds its direction in the skin, the
bones and the prop that Blender evaluates; an offset is measured against the scripted take without it. It is clean if
the judges of shots.py find no physical fault, and Handful reports none. It is wrong if it is made and is not both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from harness import series
from harness.command import workbench
from harness.props import categorised
from harness.shots.cast import Actor, import_cast, summon
from harness.shots.catalogue import LARGEST, Item, read_item
from harness.shots.layout import STANDING_OFF, TABLE_SHARES, Placing, Stand
from harness.shots.strip import dress
from harness.shots.takes import TABLE, new_scene, table_mesh
from judges import directions as judge
from judges.shots.contacts import Contacts
from judges.shots.footage import Fault
from judges.shots.physics import physical_faults
from judges.shots.reader import read_footage

from handful.addon.preview.camera import aim_from
from handful.addon.scene.performer import remembered_performer
from handful.addon.takes import store
from handful.engine.arrays import UP, Array, unit
from handful.engine.hand.skeleton import SIDES

TABLE_SIZE, TABLE_HEIGHT = (1.2, 0.7), 0.9  # metres; under a character it is as high as a worktop
ASIDE, FROM_THE_EDGE = (-0.15, 0.1), (0.17, 0.25)  # metres, of the prop's middle: to the performer's left, and ahead
CHARACTER_EVERY = 3  # seeds
FRAMED, TILE = 0.22, (500, 440)  # metres round the prop's path that a strip shows, and its pixels
STANDING = ("can", "bottle", "jar", "cup", "waterbottle", "shaker", "mug")
VESSELS, POURED = ("cup", "mug", "wineglass", "can"), ("bottle", "waterbottle", "teapot", "pitcher")
STICKS = ("knife", "hammer", "screwdriver", "spatula", "chisel")
SMALL = ("pen", "spoon", "fork", "toothbrush", "shaker", "strawberry", "lightbulb", "mug")
ROUND = ("apple", "ball", "orange", "peach", "lemon")
BLOCKS = ("box", "block", "carton", "can", "jar")


@dataclass(frozen=True)
class Prompt:
    kind: str
    words: str  # with {} for the prop
    categories: tuple[str, ...]
    judged: Callable[..., Iterator[str]]
    usual: str = ""  # the words without an offset, whose place is the judge's second argument
    of_the_hand: bool = False  # the offset moves the hand, and not the prop


def _grip(name: str, words: str, categories: tuple[str, ...]) -> Prompt:
    return Prompt("grip", f"pick up the {{}} {words}", categories, partial(judge.grip, name=name))


def _side(side: str, words: str, categories: tuple[str, ...] = STANDING) -> Prompt:
    return Prompt("side", f"pick up the {{}} from {words}", categories, partial(judge.quarter, side=side))


def _offset(usual: str, words: str, side: str, metres: float, categories: tuple[str, ...]) -> Prompt:
    is_grab = usual.startswith("grab")
    judged = partial(judge.shifted, side=side, metres=metres, of_the_hand=is_grab)
    return Prompt("offset", f"{usual} {100 * metres:g} cm {words}", categories, judged, usual, is_grab)


PROMPTS = (
    _grip("fist", "in a fist", (*STICKS, "bottle", "can")),
    _side("left", "the left"),
    Prompt("finger", "drink from the {} with the pinky out", VESSELS, partial(judge.finger, digit="pinky", pose="out")),
    Prompt("distance", "lift the {} 12 cm", STANDING + ROUND, partial(judge.moved, side="above", metres=0.12)),
    _grip("fingertips", "with your fingertips", STANDING + ROUND),
    _offset("hold the {}", "higher", "above", 0.1, STANDING + ROUND),
    Prompt("angle", "pick up the {} and tilt it 45 degrees", STANDING, partial(judge.tilted, degrees=45)),
    _grip("pinch", "in a pinch grip", SMALL),
    _side("above", "above", STANDING + ROUND),
    Prompt(
        "distance",
        "pick up the {} and put it down 10 cm to the left",
        STANDING,
        partial(judge.moved, side="left", metres=0.1),
    ),
    _grip("reverse", "in a reverse grip", STICKS),
    Prompt("angle", "turn the {} upside down", BLOCKS, partial(judge.tilted, degrees=180)),
    _grip("tripod", "in a tripod grip", SMALL),
    Prompt(
        "finger", "pick up the {} with the index finger out", STANDING, partial(judge.finger, digit="index", pose="out")
    ),
    _side("right", "the right"),
    Prompt(
        "distance",
        "hold the {} at eye level",
        STANDING + ROUND,
        partial(judge.at_eye_level, least=-judge.AT_A_HEIGHT, most=judge.AT_A_HEIGHT),
    ),
    _grip("hook", "in a hook grip", ("mug", "teapot", "pitcher")),
    _offset("grab the {}", "higher", "above", 0.03, ("bottle", "waterbottle")),
    Prompt("angle", "turn the {} round", (*BLOCKS, "mug"), lambda take: judge.rotated(take, 180)),
    _grip("pen", "in a pen grip", ("pen", "paintbrush", "toothbrush", "screwdriver")),
    _side("front", "the front"),
    Prompt(
        "finger", "pick up the {} with the pinky curled", STANDING, partial(judge.finger, digit="pinky", pose="curled")
    ),
    _grip("palm", "in a palm grip", ROUND),
    Prompt("angle", "pour from the {} at 70 degrees", POURED, partial(judge.tilted, degrees=70)),
    _offset("inspect the {}", "lower", "below", 0.08, (*ROUND, "can", "jar")),
    _grip("overhand", "overhand", STICKS + ROUND),
    _side("behind", "behind"),
    Prompt(
        "distance", "lift the {} above your head", STANDING + ROUND, partial(judge.at_eye_level, least=0.14, most=0.5)
    ),
    _grip("underhand", "underhand", (*ROUND, *STICKS, "wineglass")),
    Prompt(
        "side", "pick up the {}, then put it down from the right", STANDING, partial(judge.put_down_from, side="right")
    ),
    _grip("key", "in a key grip", ("spoon", "fork", "toothbrush", "pen", "mug")),
    Prompt("finger", "tap the {} with your middle finger", BLOCKS, partial(judge.pressed_with, digit="middle")),
    Prompt("angle", "tilt the {} 30 degrees to the left", STANDING, partial(judge.tilted, degrees=30, side="left")),
    Prompt("distance", "raise the {} by 25 cm", STANDING + STICKS, partial(judge.moved, side="above", metres=0.25)),
)


@dataclass(frozen=True, eq=False)
class Case:
    seed: int
    number: int  # in PROMPTS
    table: Array  # (3,) its width, depth and height
    prop: Placing
    stand: Stand | None

    @property
    def prompt(self) -> str:
        return PROMPTS[self.number].words.format(self.prop.item.noun)

    def __str__(self) -> str:
        who = self.stand.actor.source if self.stand else "floating hands"
        return f"{self.seed}: {self.prompt} ({self.prop.item.mesh.stem}, {who})"


def lay_out(seed: int, items: Sequence[Item], cast: Sequence[Actor]) -> Case | None:
    """Return a seed's case, or None if no prop suits its prompt."""
    rng, number = np.random.default_rng(seed), seed % len(PROMPTS)
    if not (suited := [item for item in items if item.category in PROMPTS[number].categories]):
        return None
    item, yaw, table, stand = suited[rng.integers(len(suited))], rng.uniform(0, 2 * np.pi), TABLE_HEIGHT, None
    if cast and seed % CHARACTER_EVERY == 0:
        actor = cast[rng.integers(len(cast))]
        table = actor.shoulder_height * rng.uniform(*TABLE_SHARES)
        stand = Stand(actor, np.array([0, TABLE_SIZE[1] / 2 + actor.front + rng.uniform(*STANDING_OFF)]), 0.0, True)
    place = np.array([rng.uniform(*ASIDE), TABLE_SIZE[1] / 2 - rng.uniform(*FROM_THE_EDGE)])
    return Case(seed, number, np.array([*TABLE_SIZE, table]), Placing(item.noun.title(), item, place, yaw), stand)


def has_five_digits(actor: Actor) -> bool:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    summon(actor, np.zeros(2), 0.0, False)
    hand = bpy.data.objects[actor.name].pose.bones[actor.anatomy.hands["right"]]
    return len(judge.digit_chains(hand)) == len(judge.DIGITS)


def set_up(case: Case) -> None:
    stands = [case.stand] if case.stand else []
    new_scene({TABLE: table_mesh(*case.table)}, [case.prop], case.table[2], stands, case.prop.name)


def read_take(case: Case) -> judge.Directed:
    scene, actor = bpy.context.scene, case.stand and case.stand.actor
    cast = {actor.name: (actor.anatomy, 0.0)} if actor else {}
    footage = read_footage(scene, TABLE, {case.prop.name: case.prop.item.label}, cast, floating=not actor)
    if actor:
        hands = {side: (scene.objects[actor.name], bone) for side, bone in actor.anatomy.hands.items()}
        eyes = footage.bodies[actor.name].landmarks["eyes"][-1, :, 2].mean()
        return judge.Directed(Contacts(footage), np.diag([1.0, -1.0, 1.0]), eyes, hands)
    rigs = [obj for obj in scene.objects if obj.type == "ARMATURE"]
    hands = {side: (rig, f"{side}_wrist") for rig in rigs for side in SIDES if f"{side}_wrist" in rig.pose.bones}
    performer = remembered_performer(store.load(scene)[-1])
    axes = np.array([performer.outward("left"), performer.forward, UP])
    return judge.Directed(Contacts(footage), axes, performer.landmark("eyes")[2], hands)


def usual_place(case: Case) -> Array:
    """Return the place at which the case's scripted take ends without its offset."""
    prompt, scene = PROMPTS[case.number], set_up(case) or bpy.context.scene
    bpy.ops.handful.animate(prompt=prompt.usual.format(case.prop.item.noun), seed=case.seed, source="SCRIPTED")
    scene.frame_end = store.load(scene)[-1].end
    return judge.place_of(read_take(case), prompt.of_the_hand)


def aim(scene: bpy.types.Scene, case: Case) -> None:
    dress(scene, [case.prop.name])
    places = []
    for frame in np.linspace(scene.frame_start, scene.frame_end, 8).astype(int):
        scene.frame_set(int(frame))
        places.append(np.array(scene.objects[case.prop.name].matrix_world.translation))
    corners = np.array(places)[:, None] + FRAMED * np.r_[np.eye(3), -np.eye(3)[:2]]
    aim_from(scene, unit([-0.55, -0.75, 0.35]), corners.reshape(-1, 3), TILE)


def run(case: Case, sheets: Path | None) -> series.Trial:
    prompt = PROMPTS[case.number]
    usual = [usual_place(case)] if prompt.usual else []

    def judged(case: Case, trial: series.Trial) -> series.Trial:
        take = read_take(case)
        missed = prompt.judged(take, *usual) if len(take.held) else ["no hand touches it"]
        return trial.judged([*(Fault("disobeyed", words, 0) for words in missed), *physical_faults(take.contacts)])

    set_up(case)
    return series.run_case(case, prompt.kind, bool(case.stand), judged, aim, sheets and sheets / f"{case.seed}.png")


def main() -> None:
    parser = series.series_parser(__doc__, range(2 * len(PROMPTS)))
    series.add_prop_arguments(parser)
    series.add_character_argument(parser)
    options = series.series_options(parser)
    with workbench() as (folder, say):
        wanted = {category for prompt in PROMPTS for category in prompt.categories}
        rows = [row for row in categorised(options.meshes, options.categories).items() if row[1] in wanted]
        items = [item for item in (read_item(*row) for row in rows) if item.size.max() <= LARGEST]
        cast = [actor for actor in import_cast(options.characters, folder) if has_five_digits(actor)]
        series.run_series(options, list(filter(None, (lay_out(seed, items, cast) for seed in options.seeds))), run, say)


if __name__ == "__main__":
    main()
