"""Seeded scenes of props on a table, with floating hands, a character or first-person arms."""

from __future__ import annotations

import argparse
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np

from handful.addon.takes import store
from handful.addon.takes.record import Take

from ..props import FPS, categorised
from ..shots.cast import Actor, import_cast, summon
from ..shots.catalogue import load_mesh

FLOATING, FIRST_PERSON = "floating hands", "first-person arms"
TABLE_HEIGHT, AHEAD = 0.88, 0.27  # metres, the second from a character's front to the prop
IN_THE_AIR = 0.2  # metres above the table, of a prop that is held from the start
BESIDE = 0.22  # metres to a second prop
FAR = 1.6  # metres that a character has to walk


@dataclass(frozen=True)
class Task:
    prompt: str
    kinds: tuple[str, ...]  # the categories that its prop may have
    in_hand: bool = False
    raised: bool = False
    second: tuple[str, ...] = ()  # likewise for a second prop, which is named Other
    far: bool = False


@dataclass(frozen=True)
class Case:
    task: Task
    meshes: tuple[Path, ...]
    who: Actor | str
    seed: int

    def __str__(self) -> str:
        who = self.who if isinstance(self.who, str) else self.who.source
        return f"{self.task.prompt}{' (in hand)' * self.task.in_hand}; {self.meshes[0].stem}; {who}; seed {self.seed}"


def parser_of(description: str, count: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("meshes", type=Path, help="folder of meshes, in metres")
    parser.add_argument("categories", type=Path, help="CSV with the columns name and category")
    parser.add_argument("characters", type=Path, help="folder of skinned characters")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(count), help=f"default: 0 to {count - 1}")
    return parser


class Catalogue:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.kinds = categorised(options.meshes, options.categories)
        self.cast = import_cast(options.characters, folder)

    def case(self, task: Task, seed: int, who: str | None) -> Case:
        """Return a task with props of its kinds. With no `who`, one of the characters does it."""
        rng = np.random.default_rng(seed)
        wanted = filter(None, (task.kinds, task.second))
        fitting = [[path for path, kind in self.kinds.items() if kind in kinds] for kinds in wanted]
        meshes = tuple(paths[rng.integers(len(paths))] for paths in fitting)
        return Case(task, meshes, who or self.cast[rng.integers(len(self.cast))], seed)


def animate(case: Case, loop: bool) -> Take:
    """Make a case's scene, and its take through the operator. Raises RuntimeError for a refusal."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, task, front = bpy.context.scene, case.task, 0.15
    scene.render.fps = FPS
    if isinstance(case.who, Actor):
        summon(case.who, np.array([0, FAR * task.far]), 0.0, idle=False)
        front = case.who.front
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, -front - 0.42, TABLE_HEIGHT - 0.02), scale=(1.2, 0.6, 0.04))
    bpy.context.object.name = "Table"
    props = []
    for number, (name, path) in enumerate(zip(("Prop", "Other"), case.meshes)):
        shape, mesh = load_mesh(path), bpy.data.meshes.new(name)
        mesh.from_pydata(shape.vertices.tolist(), [], shape.faces.tolist())
        props.append(obj := bpy.data.objects.new(name, mesh))
        scene.collection.objects.link(obj)
        height = TABLE_HEIGHT + IN_THE_AIR * task.raised - shape.bounds[0, 2]
        obj.location = (BESIDE * number - 0.08, -front - AHEAD, height)
    bpy.context.view_layer.update()
    for obj in scene.objects:
        obj.select_set(obj == props[0])
    bpy.context.view_layer.objects.active = props[0]
    if case.who == FIRST_PERSON:
        bpy.ops.handful.add_first_person()
    bpy.ops.handful.animate(prompt=task.prompt, seed=case.seed, in_hand=task.in_hand, loop=loop)
    return store.load(scene)[-1]
