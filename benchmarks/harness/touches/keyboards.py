"""Seeded keyboards whose keys are known, with the typist on the +Y side."""

from __future__ import annotations

import numpy as np
import trimesh

# From the far row to the near one: each key's name, and its width in pitches if that is not 1.
LAYOUT = (
    (*"`1234567890-=", ("backspace", 2)),
    (("tab", 1.5), *"qwertyuiop[]", ("\\", 1.5)),
    (("caps", 1.75), *"asdfghjkl;'", ("\n", 2.25)),
    (("left shift", 2.25), *"zxcvbnm,./", ("right shift", 2.75)),
    (*((f"left {n}", 1.25) for n in range(3)), (" ", 6.25), *((f"right {n}", 1.25) for n in range(4))),
)
COLUMNS, BORDER, BETWEEN = 15, 0.008, 0.0025  # pitches across; metres round the keys, and between two


def block(low: tuple[float, ...], high: tuple[float, ...]) -> trimesh.Trimesh:
    return trimesh.creation.box(bounds=np.sort([low, high], axis=0))


def keyboard(random: np.random.Generator, laptop: bool) -> tuple[trimesh.Trimesh, dict[str, trimesh.Trimesh]]:
    """Return a case that stands on the origin, and its keys by name. A laptop has a palm rest and an open screen."""
    pitch, thick = random.uniform((0.0182, 0.01), (0.0195, 0.018))
    cap, rise = (0.003, 0.0) if laptop else random.uniform((0.004, 0.0), (0.008, 0.0012))
    number_pad, keys = not laptop and random.random() < 0.4, {}
    for row, names in enumerate(LAYOUT):
        pad = (("", 0.5), *(f"pad {row} {n}" for n in range(4))) * number_pad
        x, y = COLUMNS / 2 * pitch, (row - 2.5) * pitch
        for name, width in ((each, 1) if isinstance(each, str) else each for each in (*names, *pad)):
            top = thick + cap + rise * (len(LAYOUT) - row)
            if name:
                keys[name] = block((x - BETWEEN, y + BETWEEN, thick - 0.002), (x - width * pitch, y + pitch, top))
            x -= width * pitch
    low, high = trimesh.util.concatenate(list(keys.values())).bounds + np.array([[-BORDER], [BORDER]])
    back, front = low[1] - 0.02 * laptop, high[1] + 0.085 * laptop
    case = block((low[0], back, 0), (high[0], front, thick))
    if laptop:
        screen = block((low[0], back - 0.006, thick), (high[0], back, thick + front - back))
        tilt = trimesh.transformations.rotation_matrix(np.radians(random.uniform(5, 25)), (1, 0, 0), (0, back, thick))
        case += screen.apply_transform(tilt)
    return case, keys
