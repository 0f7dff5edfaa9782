"""Seeded scenes for one touch each. They are drawn for a performer on the origin who faces -Y, and then turned."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import trimesh
from judges.touches import Goal
from scipy.spatial.transform import Rotation

from handful.engine.arrays import UP, Array, rigid, transform
from handful.engine.scene.mesh import Mesh

from ..jointed.procedural import assembly
from ..shots.cast import Actor
from ..shots.catalogue import Item, load_mesh
from ..shots.takes import table_mesh
from .keyboards import block, keyboard

TIMES = {2: "twice", 3: "three times", 4: "four times", 5: "five times"}
TEXTS = ("hello world", "Dear Sam,", "quick brown fox", "Room 42", "jump, lazy dog.", "OK go", "ready?", "fix the lamp")
HAND_NAMED = 0.3  # the share of prompts that name a hand
LEFT, AWAY = np.array([1.0, 0, 0]), np.array([0, -1.0, 0])


@dataclass(frozen=True, eq=False)
class Touch:
    seed: int
    kind: str
    prompt: str
    meshes: tuple[Mesh, ...]  # the first is selected
    goal: Goal
    actor: Actor | None  # None for floating hands
    heading: float
    idle: bool

    def __str__(self) -> str:
        return f"{self.seed} {self.kind}, {self.actor.source if self.actor else 'floating'}: {self.prompt}"


@dataclass
class _Set:
    """A scene in the making."""

    random: np.random.Generator
    items: Sequence[Item]
    meshes: list[Mesh] = field(default_factory=list)

    def add(self, name: str, shape: trimesh.Trimesh, parent: str = "", origin: Array | None = None) -> str:
        origin = rigid(np.eye(3), shape.bounds.mean(axis=0)) if origin is None else origin
        self.meshes.append(Mesh(name, np.array(shape.vertices), np.array(shape.faces), parent=parent, origin=origin))
        return name

    def table(self) -> Array:
        """Add a table, and return a (3,) place on it that is at hand."""
        width, depth, height, edge = self.random.uniform((1.1, 0.7, 0.76, 0.22), (1.8, 0.95, 1.0, 0.28))
        self.add("Table", table_mesh(width, depth, height).apply_translation((edge + depth / 2) * AWAY))
        return np.array([self.random.uniform(-0.2, 0.2), -edge - self.random.uniform(0.17, 0.24), height])

    def wall(self) -> float:
        """Add a wall, and return its face's Y."""
        y, half = -self.random.uniform(0.48, 0.62), self.random.uniform(1.0, 2.5)
        self.add("Wall", block((-half, y - 0.12, 0), (half, y, 2.6)))
        return y

    def prop(self, place: Array, suits: Callable[[Item], bool] = lambda item: True) -> str:
        taken = {mesh.name.lower() for mesh in self.meshes}
        items = [item for item in self.items if suits(item) and item.noun not in taken]
        item = items[self.random.integers(len(items))]
        mesh = load_mesh(item.mesh)
        mesh.apply_translation(-np.r_[mesh.bounds.mean(axis=0)[:2], mesh.bounds[0, 2]])
        return self.add(item.noun.title(), mesh.apply_transform(rigid(_turn(self.random.uniform(0, 2 * np.pi)), place)))

    def machine(self, kind: str, place: Array) -> str:
        """Add an assembly that faces the performer, and return the name of its moving part."""
        whole = assembly(kind, int(self.random.integers(2**31)), yaw=np.pi, named=True, opened=0, place=place)
        self.meshes += [replace(piece, joint=None) for piece in whole.pieces]
        return next(piece.name for piece in whole.pieces if piece.joint and piece.joint.moves)

    def count(self, least: int = 2) -> tuple[int, str]:
        return (count := int(self.random.integers(least, 6))), TIMES.get(count, "")


def _turn(yaw: float) -> Array:
    return Rotation.from_rotvec(yaw * UP).as_matrix()


def _is_compact(item: Item) -> bool:
    return bool(item.size[:2].max() < 0.2)


def _on_prop(verb: str, action: str, counted: bool) -> Callable[[_Set], tuple[str, Goal]]:
    def draw(scene: _Set) -> tuple[str, Goal]:
        name = scene.prop(scene.table(), lambda item: action != "pat" or item.size.min() > 0.03)
        count, words = scene.count() if counted else (0, "")
        return f"{verb} the {name.lower()} {words}", Goal(action, name, count)

    return draw


def _on_furniture(verb: str, action: str, name: str) -> Callable[[_Set], tuple[str, Goal]]:
    def draw(scene: _Set) -> tuple[str, Goal]:
        if name == "Table":
            scene.prop(scene.table() + 0.35 * AWAY, _is_compact)
        elif name == "Wall":
            scene.wall()
        else:
            scene.machine("room_door", scene.random.uniform(0.5, 0.6) * AWAY)
        count, words = scene.count() if action == "knock" else (0, "")
        return f"{verb} the {name.lower()} {words}", Goal(action, name, count)

    return draw


def _shove(scene: _Set) -> tuple[str, Goal]:
    verb, words, way = (
        ("push", "away", AWAY),
        ("slide", "to the left", LEFT),
        ("slide", "to the right", -LEFT),
        ("pull", "", -AWAY),
    )[scene.random.integers(4)]
    name, amount = scene.prop(scene.table() + 0.08 * AWAY * (verb == "pull"), _is_compact), scene.random.integers(6, 15)
    return f"{verb} the {name.lower()} {amount} cm {words}", Goal("shove", name, shift=amount / 100 * way)


def _shove_to(scene: _Set) -> tuple[str, Goal]:
    place, way = scene.table(), (LEFT, -LEFT, (LEFT + AWAY) / 1.4)[scene.random.integers(3)]
    name, other = scene.prop(place * [0.3, 1, 1], _is_compact), scene.prop(place * [0.3, 1, 1] + 0.3 * way, _is_compact)
    return f"push the {name.lower()} to the {other.lower()}", Goal("shove", name, target=other)


def _button(scene: _Set) -> tuple[str, Goal]:
    name, (count, words) = scene.machine("button", scene.table() - 0.05 * AWAY), scene.count(1)
    return f"press the button {words}", Goal("press", name, count, moves=True)


def _switch(scene: _Set) -> tuple[str, Goal]:
    return "flip the switch", Goal("flip", scene.machine("switch", scene.table() - 0.05 * AWAY), moves=True)


def _sticker(scene: _Set) -> tuple[str, Goal]:
    """A tiny thing on a wall, which has no moving part."""
    y, (x, z, half) = scene.wall(), scene.random.uniform((-0.2, 1.1, 0.006), (0.2, 1.45, 0.015))
    scene.add("Sticker", block((x - half, y, z - half), (x + half, y + 0.006, z + half)))
    return "press the sticker for one second", Goal("press", "Sticker", 1, seconds=1.0)


def _point(far: bool) -> Callable[[_Set], tuple[str, Goal]]:
    def draw(scene: _Set) -> tuple[str, Goal]:
        place = scene.table() + 0.25 * AWAY
        if far:
            place = (
                _turn(scene.random.uniform(-1.1, 1.1)) @ AWAY * scene.random.uniform(2, 6)
                + scene.random.uniform(0.6, 2) * UP
            )
            scene.add("Shelf", block(place - (0.3, 0.3, 0.03), np.add(place, (0.3, 0.3, 0))))
        name = scene.prop(place)
        return f"point at the {name.lower()}", Goal("point", name)

    return draw


def _typing(build: str) -> Callable[[_Set], tuple[str, Goal]]:
    def draw(scene: _Set) -> tuple[str, Goal]:
        name, text = "Laptop" if build == "laptop" else "Keyboard", TEXTS[scene.random.integers(len(TEXTS))]
        pose = rigid(_turn(scene.random.uniform(-0.15, 0.15)), scene.table() * [0.3, 1, 1])
        case, keys = keyboard(scene.random, build == "laptop")
        case, keys = case.apply_transform(pose), {key: shape.apply_transform(pose) for key, shape in keys.items()}
        scene.add(name, case if build == "objects" else trimesh.util.concatenate([case, *keys.values()]))
        known = {
            key: Mesh(f"Cube.{n:03}", np.array(each.vertices), np.array(each.faces))
            for n, (key, each) in enumerate(keys.items())
        }
        for key, shape in keys.items() if build == "objects" else ():
            scene.add(known[key].name, shape, name)
        return f'type "{text}" on the {name.lower()}', Goal(
            "type", name, text=text, keys=known, moves=build == "objects"
        )

    return draw


KINDS = {
    "tap": _on_prop("tap", "tap", counted=True),
    "pat": _on_prop("pat", "pat", counted=True),
    "feel": _on_prop("touch", "feel", counted=False),
    "shove": _shove,
    "shove to": _shove_to,
    "button": _button,
    "switch": _switch,
    "sticker": _sticker,
    "knock door": _on_furniture("knock on", "knock", "Door"),
    "knock table": _on_furniture("knock on", "knock", "Table"),
    "wipe table": _on_furniture("wipe", "wipe", "Table"),
    "wipe wall": _on_furniture("wipe", "wipe", "Wall"),
    "lean table": _on_furniture("lean on", "lean", "Table"),
    "lean wall": _on_furniture("lean on", "lean", "Wall"),
    "point near": _point(far=False),
    "point far": _point(far=True),
    "type keys": _typing("objects"),
    "type islands": _typing("islands"),
    "type laptop": _typing("laptop"),
    "press": _on_prop("press", "press", counted=True),
}


def kind_of(seed: int) -> str:
    return list(KINDS)[seed % len(KINDS)]


def draw_touch(seed: int, items: Sequence[Item], cast: Sequence[Actor]) -> Touch:
    """Return a seed's scene. Kinds come in turn, and each is done by floating hands and by a character in turn."""
    scene = _Set(random := np.random.default_rng(seed), items)
    prompt, goal = KINDS[kind_of(seed)](scene)
    if goal.action != "type" and random.random() < HAND_NAMED:
        goal = replace(goal, side=str(random.choice(["left", "right"])))
        prompt += f" with the {goal.side} hand"
    has_actor, actor = (seed + seed // len(KINDS)) % 2, cast[random.integers(len(cast))] if cast else None
    # Directions are the performer's, and one that nobody placed stands as it does by default only in an unturned scene.
    heading = random.uniform(-np.pi, np.pi) * ((has_actor and bool(cast)) or goal.shift is None)
    scene.add("Floor", block((-7, -7, -0.1), (7, 7, 0)))
    turn = rigid(_turn(heading), np.zeros(3))

    def turned(mesh: Mesh) -> Mesh:
        return replace(
            mesh, vertices=transform(turn, mesh.vertices), origin=None if mesh.origin is None else turn @ mesh.origin
        )

    meshes = sorted(map(turned, scene.meshes), key=lambda mesh: mesh.name != goal.thing)
    shift = None if goal.shift is None else turn[:3, :3] @ goal.shift
    goal = replace(goal, shift=shift, keys={key: turned(mesh) for key, mesh in goal.keys.items()})
    return Touch(
        seed,
        kind_of(seed),
        " ".join(prompt.split()),
        tuple(meshes),
        goal,
        actor if has_actor else None,
        heading,
        random.random() < 0.5,
    )
