"""Drawing a whole shot from its seed: who stands where, the table, the props' places and the prompt."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from judges.shots.footage import Task
from scipy.spatial.transform import Rotation

from handful.engine.arrays import Array, length

from .cast import Actor
from .catalogue import Item
from .script import MOST_PROPS, NoRoom, Piece, write_script

# Of every fifteen seeds, five have both hands busy at once and three have two performers.
KINDS = ("busy", "plain", "plain", "busy", "pair", "plain", "busy", "plain", "plain", "pair")
KINDS += ("busy", "plain", "busy", "plain", "pair")
STEPS, FEWEST_PROPS = (3, 6), 3
TABLE_SHARES = (0.60, 0.66)  # its height, as a share of that of the shoulders: a worktop, a little below the elbow
TABLE_WIDTHS, TABLE_DEPTHS = (1.2, 1.5), (0.62, 0.75)  # metres
STANDING_OFF = (0.05, 0.10)  # metres between a belly and the table
FROM_CORNER = 0.42  # metres from each of two performers, along their edges, to the corner between them
REACH = 1.2  # arm's lengths from a body's axis to a prop's middle, seen from above; the furthest need a slight lean
SHARED_REACH = 1.35  # the same for a prop that two people use
MARGIN = 0.04  # metres between props, and from the table's edge: room for a finger on each
PLACINGS, DRAWS = 200, 500
DIRECTIONS = np.array([[np.cos(turn), np.sin(turn)] for turn in np.linspace(0, 2 * np.pi, 32, endpoint=False)])


@dataclass(frozen=True, eq=False)
class Stand:
    actor: Actor
    place: Array  # (2,)
    heading: float  # radians about Z; at zero it faces -Y
    idle: bool  # or else it is in its file's rest pose


@dataclass(frozen=True, eq=False)
class Placing:
    name: str
    item: Item
    place: Array  # (2,) of its mesh's origin
    yaw: float  # radians

    @property
    def outline(self) -> Array:
        """(N, 2) from above."""
        return self.item.footprint @ Rotation.from_euler("z", self.yaw).as_matrix()[:2, :2].T + self.place


@dataclass(frozen=True, eq=False)
class Layout:
    seed: int
    kind: str
    table: Array  # (3,) its width, depth and height; it is centred on the origin
    stands: tuple[Stand, ...]
    props: tuple[Placing, ...]
    tasks: tuple[Task, ...]
    prompt: str


def draw_layout(seed: int, items: Sequence[Item], cast: Sequence[Actor], steps: int | None = None) -> Layout:
    """Return a seed's shot. With a number of `steps` it has one performer, who puts every prop back."""
    rng, kind, actors = np.random.default_rng(seed), KINDS[seed % len(KINDS)], [cast[seed % len(cast)]]
    kind, count = ("plain", steps) if steps else (kind, int(rng.integers(STEPS[0], STEPS[1] + 1)))
    if kind == "pair":
        actors.append(cast[(seed + rng.integers(1, len(cast))) % len(cast)])
    prop_count = rng.integers(FEWEST_PROPS, MOST_PROPS + 1)
    for _ in range(DRAWS):
        with suppress(NoRoom):
            script = write_script(rng, items, actors, kind, count, tidy=bool(steps))
            while len(script.pieces) < prop_count:
                script.new_piece(script.choose(actors), lambda item: True)
            height = np.mean([actor.shoulder_height for actor in actors]) * rng.uniform(*TABLE_SHARES)
            table = np.array([rng.uniform(*TABLE_WIDTHS), rng.uniform(*TABLE_DEPTHS), height])
            stands, props = _stands(rng, actors, table), []
            for piece in script.pieces:
                props.append(_place(rng, piece, table, stands, props))
            return Layout(seed, kind, table, stands, tuple(props), tuple(script.tasks), script.prompt())
    raise ValueError(f"these props make no {kind} shot of {count} steps")


def _stands(rng: np.random.Generator, actors: Sequence[Actor], table: Array) -> tuple[Stand, ...]:
    """Two performers are always idle, since the arms of two rest poses would cross."""
    (right, back), offs = table[:2] / 2, [actor.front + rng.uniform(*STANDING_OFF) for actor in actors]
    if len(actors) == 1:
        return (Stand(actors[0], np.array([rng.uniform(-0.1, 0.1), back + offs[0]]), 0.0, bool(rng.random() < 0.5)),)
    if rng.random() < 0.5:
        places = [(0, back + offs[0]), (rng.uniform(-0.15, 0.15), -back - offs[1])]
        headings = (0.0, np.pi)
    else:
        sign = rng.choice((-1, 1))
        places = [(sign * (right - FROM_CORNER), back + offs[0]), (sign * (right + offs[1]), back - FROM_CORNER)]
        headings = (0.0, -sign * np.pi / 2)
    return tuple(Stand(actor, np.array(at), float(turn), True) for actor, at, turn in zip(actors, places, headings))


def _place(
    rng: np.random.Generator, piece: Piece, table: Array, stands: Sequence[Stand], others: Sequence[Placing]
) -> Placing:
    """Return a free place that each of a prop's users can reach, and that is nearest to its owner."""
    reach = REACH if len(piece.users) == 1 else SHARED_REACH
    taken = np.array([(other.outline @ DIRECTIONS.T).max(axis=0) for other in others]).reshape(-1, len(DIRECTIONS))
    for _ in range(PLACINGS):
        placing = Placing(piece.name, piece.item, table[:2] * rng.uniform(-0.5, 0.5, 2), rng.uniform(0, 2 * np.pi))
        distances = {stand.actor.name: length(placing.place - stand.place) for stand in stands}
        if min(distances, key=distances.get) != piece.users[0] or any(
            distances[x.actor.name] > reach * x.actor.arm_length for x in stands if x.actor.name in piece.users
        ):
            continue
        outline = placing.outline
        apart = ((outline @ DIRECTIONS.T).min(axis=0) - taken).max(axis=1) >= MARGIN
        if apart.all() and (np.abs(outline) <= table[:2] / 2 - MARGIN).all():
            return placing
    raise NoRoom
