"""The clips of benchmarks/manners.py."""

from collections import Counter
from pathlib import Path

import numpy as np
from harness.manners.layout import ADVERBS, draw_performance
from harness.shots.cast import Actor
from harness.shots.catalogue import Item


def test_sixty_seeds_have_each_manner_alike_under_names_that_shuffle_them():
    cast = [Actor(name, name, Path(), None, 1.8, 1.44, 0.12, 0.52) for name in ("Anna", "Ben")]
    items = [Item(Path("can"), "can", np.array([0.08, 0.08, 0.1]), np.zeros((3, 2)), {}, 0.0)]
    clips = [draw_performance(seed, items, cast) for seed in range(600, 660)]
    assert Counter(clip.manner for clip in clips) == dict.fromkeys(ADVERBS, 10)
    assert Counter(clip.manner for clip in clips if not clip.layout.stands) == dict.fromkeys(ADVERBS, 2)
    assert len({clip.name for clip in clips}) == 60
    shuffled = [clip.manner for clip in sorted(clips, key=lambda clip: clip.name)]
    assert sum(one == two for one, two in zip(shuffled, shuffled[len(ADVERBS) :])) < 20
