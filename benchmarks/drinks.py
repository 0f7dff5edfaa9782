"""Have characters drink, and measure their arms and heads on the bones that Blender evaluates.

    python benchmarks/drinks.py MESH_FOLDER CATEGORIES_CSV CHARACTER_FOLDER [--drinks 60] [--sheets DIR]

Each seed draws a character, a mug, cup, glass or bottle, its place and yaw, and the table's height. The sip is the
frame at which the vessel is tipped furthest. The bend is the angle between the forearm and the line from the wrist to
the middle knuckle, over the whole take. The head has turned if, when the vessel first moves, it has closed a quarter
of the angle by which it first looked away. Clean means that the judges of shots.py find no fault.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from harness.command import workbench
from harness.props import categorised
from harness.shots.cast import Actor, import_cast
from harness.shots.catalogue import LARGEST, Item, read_item
from harness.shots.layout import STANDING_OFF, TABLE_SHARES, Layout, Placing, Stand
from harness.shots.takes import Outcome, judge, make
from judges.motion import angle
from judges.shots.arms import Acting, read_acting
from judges.shots.footage import Task

from handful.engine.arrays import length

VESSELS = ("mug", "cup", "wineglass", "waterbottle")
TABLE_SIZE = (1.2, 0.7)  # metres
ASIDE, AHEAD = (-0.45, 0.3), (0.7, 1.0)  # arm's lengths from the body's axis to the vessel: to its left, and before it
MOVED = 0.001  # metres, from which a vessel has been taken
TURNED = 0.25  # the share of the angle to the vessel that the head must close
LOW_ELBOW, MOST_BEND, USUAL_BEND = -8.0, 50.0, 35.0  # the targets, in centimetres and degrees


@dataclass(frozen=True)
class Drink:
    elbow: float  # centimetres above the shoulder at the sip
    bend: float  # degrees, at the worst
    head_turn: float  # the share of the angle to the vessel that the head has closed at contact


def lay_out(seed: int, vessels: Sequence[Item], cast: Sequence[Actor]) -> Layout:
    rng, actor = np.random.default_rng(seed), cast[seed % len(cast)]
    item = vessels[rng.integers(len(vessels))]
    table = np.array([*TABLE_SIZE, actor.shoulder_height * rng.uniform(*TABLE_SHARES)])
    gap = actor.front + rng.uniform(*STANDING_OFF)
    stand = Stand(actor, np.array([0, TABLE_SIZE[1] / 2 + gap]), 0.0, bool(rng.random() < 0.5))
    aside, ahead = actor.arm_length * np.array([rng.uniform(*ASIDE), rng.uniform(*AHEAD)])
    place = stand.place + np.array([aside, -max(ahead, gap + item.size[:2].max())])
    vessel = Placing(item.noun.title(), item, place, rng.uniform(0, 2 * np.pi))
    tasks = (Task("drink", vessel.name, actor.name), Task("put down", vessel.name, actor.name))
    return Layout(seed, "plain", table, (stand,), (vessel,), tasks, f"drink from the {item.noun}, then put it down")


def acting_of(layout: Layout) -> Acting:
    actor = layout.stands[0].actor
    return read_acting(bpy.context.scene, actor.name, actor.anatomy, layout.props[0].name)


def measure(acting: Acting) -> Drink:
    places = acting.prop[:, :3, 3]
    sip, contact = int(acting.prop[:, 2, 2].argmin()), int(np.argmax(length(places - places[0]) > MOVED))
    arm = min(acting.arms.values(), key=lambda arm: length(arm.knuckle[sip] - places[sip]))
    away = angle(acting.facing, places[0] - acting.head)
    return Drink(100 * (arm.elbow - arm.shoulder)[sip, 2], arm.bend.max(), 1 - away[contact] / away[0])


def summary(outcomes: list[Outcome], drinks: list[Drink]) -> Iterator[str]:
    yield f"clean: {sum(outcome.clean for outcome in outcomes)}/{len(outcomes)}"
    yield f"with no fault that Handful reports: {sum(not (o.refusal or o.reported) for o in outcomes)}/{len(outcomes)}"
    if not drinks:
        return
    low, median, high = np.percentile([drink.elbow for drink in drinks], [5, 50, 95])
    yield f"elbow above the shoulder at the sip: median {median:.1f} cm ({low:.1f} to {high:.1f}); target {LOW_ELBOW:g}"
    bends = np.array([drink.bend for drink in drinks])
    yield f"worst bend of the wrist: median {np.median(bends):.1f} degrees; target {USUAL_BEND:g}"
    yield f"  over {MOST_BEND:g} degrees: {(bends > MOST_BEND).sum()}/{len(bends)}, and at most {bends.max():.1f}"
    yield f"head turned before contact: {sum(drink.head_turn >= TURNED for drink in drinks)}/{len(drinks)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("meshes", type=Path, help="folder of meshes, in metres")
    parser.add_argument("categories", type=Path, help="CSV with the columns name and category")
    parser.add_argument("characters", type=Path, help="folder of skinned characters")
    parser.add_argument("--drinks", type=int, default=60, help="seeds, from 0 (default: 60)")
    parser.add_argument("--sheets", type=Path, metavar="DIR", help="write a strip of each drink here")
    options = parser.parse_args()
    if not (options.meshes.is_dir() and options.characters.is_dir() and options.categories.is_file()):
        parser.error("give a folder of meshes, a CSV file and a folder of characters")
    if options.sheets:
        options.sheets.mkdir(parents=True, exist_ok=True)
    with workbench() as (folder, say):
        items = [
            read_item(*row) for row in categorised(options.meshes, options.categories).items() if row[1] in VESSELS
        ]
        vessels, cast = [item for item in items if item.size.max() <= LARGEST], import_cast(options.characters, folder)
        if not (vessels and cast):
            parser.error("there must be a character, and a mesh of one of these categories: " + ", ".join(VESSELS))
        outcomes, drinks, blend = [], [], folder / "drink.blend"
        for seed in range(options.drinks):
            layout, sheet = lay_out(seed, vessels, cast), options.sheets and options.sheets.absolute() / f"{seed}.png"
            outcomes.append(judge(make(layout, blend), blend, sheet=sheet))
            line = f"{seed}: {layout.stands[0].actor.source}, {layout.props[0].item.mesh.stem}: {outcomes[-1].verdict}"
            if not outcomes[-1].refusal:
                drinks.append(drink := measure(acting_of(layout)))
                line += f"; elbow {drink.elbow:.0f} cm, bend {drink.bend:.0f} degrees, head {drink.head_turn:.0%}"
            say(line)
        say("", *summary(outcomes, drinks))


if __name__ == "__main__":
    main()
