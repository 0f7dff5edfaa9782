"""Drawing one clip in a manner from its seed: the performer, the prop, its place and the prompt."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from judges.shots.footage import Task

from ..shots.cast import Actor
from ..shots.catalogue import Item
from ..shots.layout import STANDING_OFF, TABLE_SHARES, Layout, Placing, Stand
from ..shots.script import WORDINGS, plain_actions, uses_of

ADVERBS = {
    "tired": "wearily",
    "angry": "angrily",
    "careful": "carefully",
    "casual": "casually",
    "nervous": "nervously",
    "drunk": "drunkenly",
}
FLOATING_EVERY = 5  # clips, of which one has floating hands
WITHOUT_A_BODY = ("lift",)  # the actions that can be judged then
TABLE_SIZE, TABLE_HEIGHT = (1.2, 0.7), 0.9  # metres; the height is for floating hands
ASIDE, AHEAD = (-0.45, 0.3), (0.7, 0.95)  # arm's lengths from the body's axis to the prop: to its left, and before it


@dataclass(frozen=True, eq=False)
class Performance:
    manner: str
    layout: Layout

    @property
    def name(self) -> str:
        """Of its picture. It gives nothing away, and sorting by it shuffles the clips."""
        return hashlib.sha256(str(self.layout.seed).encode()).hexdigest()[:5]

    def __str__(self) -> str:
        layout = self.layout
        who = layout.stands[0].actor.source if layout.stands else "floating hands"
        return f'{layout.seed}: {who}, {layout.props[0].item.mesh.stem}, "{layout.prompt}"'


def draw_performance(seed: int, items: Sequence[Item], cast: Sequence[Actor]) -> Performance:
    """Seeds take the manners in turn. Nothing else depends on the manner."""
    rng, manner = np.random.default_rng(seed), list(ADVERBS)[seed % len(ADVERBS)]
    item, actor = items[rng.integers(len(items))], cast[rng.integers(len(cast))]
    is_floating, actions = seed % FLOATING_EVERY == 0, [*3 * uses_of(item), *plain_actions(item)]
    actions = [action for action in actions if action in WITHOUT_A_BODY or not is_floating]
    action = actions[rng.integers(len(actions))]

    table = np.array([*TABLE_SIZE, TABLE_HEIGHT if is_floating else actor.shoulder_height * rng.uniform(*TABLE_SHARES)])
    gap = actor.front + rng.uniform(*STANDING_OFF)
    stand = Stand(actor, np.array([0, TABLE_SIZE[1] / 2 + gap]), 0.0, True)
    aside, ahead = actor.arm_length * np.array([rng.uniform(*ASIDE), rng.uniform(*AHEAD)])
    place = stand.place + np.array([aside, -max(ahead, gap + item.size[:2].max())])
    prop = Placing(item.noun.title(), item, place, rng.uniform(0, 2 * np.pi))

    (verb, rest), adverb, who = WORDINGS[action][0], ADVERBS[manner], "" if is_floating else actor.name
    prompt = f"{adverb} {verb} {rest.format(it=f'the {item.noun}', their='your')}, then put it down {adverb}"
    tasks = (Task(action, prop.name, who), Task("put down", prop.name, who))
    return Performance(manner, Layout(seed, manner, table, () if is_floating else (stand,), (prop,), tasks, prompt))
