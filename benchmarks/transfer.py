"""Transfer a clip of each prop to two characters, beside a baseline that copies the floating hand's angles.

    python benchmarks/transfer.py MESH_FOLDER CATEGORIES_CSV [--count 20] [--prompt TEXT] [--performer] [--json FILE]

The clip is made first, with Handful's own hands. The character is then stood where the clip's performer stood. It
carries the prop if, on its evaluated mesh, every fingertip that the floating hand has on the lifted prop is within
3 mm of it in each such frame, and no skin is deeper than 4 mm in any frame. A refusal is a miss.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass
from itertools import product
from unittest.mock import patch

import bpy
import numpy as np
from harness import characters
from harness.character_measures import fingertips, measure, measure_floating
from harness.characters import Summoner, stored
from harness.command import case_parser, chosen_cases, workbench
from harness.props import PROP, Case, set_up

from handful.addon.scene.performer import remembered_performer
from handful.addon.takes import store
from handful.engine.body import fitted_hands, hand, transfer

WIDEST_GAP, DEEPEST = 3.0, 4.0  # mm
STANDING = (0, 0.42, 0.55)  # a performer's shoulders, from the prop
BUILDERS = {"Rigify": characters.rigify, "Mixamo": characters.mixamo}


@dataclass(frozen=True)
class Row:
    case: str
    character: str
    method: str
    refusal: str = ""
    gap_mm: float = 0.0
    depth_mm: float = 0.0
    seconds: float = 0.0
    cpu_seconds: float = 0.0

    @property
    def carries(self) -> bool:
        return not self.refusal and self.gap_mm <= WIDEST_GAP and self.depth_mm <= DEEPEST


@contextmanager
def copying_angles() -> Iterator[None]:
    """The same transfer, with the same wrist and hinges as the floating hand's."""
    with (
        patch.object(fitted_hands, "adapted", lambda hand, source, scenery, fps: source.postures),
        patch.object(transfer, "cleared", lambda hand, source, scenery, postures, free, fps: postures),
    ):
        yield


def trial(case: Case, seed: int, name: str, summon: Summoner, methods: list[str], performs: bool) -> Iterator[Row]:
    set_up(case)
    prop, character = bpy.data.objects[PROP], summon() if performs else None
    if character:
        corners = np.array(prop.bound_box)
        character.stand(np.r_[corners[:, 0].mean(), corners[:, 1].mean(), corners[:, 2].min()] + STANDING)
    try:
        bpy.ops.handful.animate(prompt=case.prompt, seed=seed)
    except RuntimeError as error:
        yield from (Row(str(case), name, method, str(error).strip()) for method in methods)
        return
    take = store.load(bpy.context.scene)[-1]
    frames, performer = range(take.start, take.end + 1), remembered_performer(take)
    gripping = measure_floating(prop, frames).gripping()
    if character is None:
        character = summon()
        character.stand((performer.landmark("left_shoulder") + performer.landmark("right_shoulder")) / 2)
    hand._body.cache_clear()  # so that each time is a first transfer's
    for method in methods:
        began = time.perf_counter(), time.process_time()
        try:
            with copying_angles() if method == "baseline" else nullcontext():
                bpy.ops.handful.transfer(armature=character.armature.name)
        except RuntimeError as error:
            yield Row(str(case), name, method, str(error).strip())
            continue
        times = time.perf_counter() - began[0], time.process_time() - began[1]
        contact = measure(character.skins, fingertips(character.bones), prop, frames)
        yield Row(str(case), name, method, "", 1e3 * contact.widest_gap(gripping), 1e3 * contact.depths.max(), *times)


def summary(rows: list[Row]) -> Iterator[str]:
    done = [row for row in rows if not row.refusal]
    yield f"\n{rows[0].character}, {rows[0].method}: carries {sum(row.carries for row in rows)}/{len(rows)}"
    for name in ("gap_mm", "depth_mm", "seconds", "cpu_seconds") if done else ():
        values = [getattr(row, name) for row in done]
        yield f"  {name}: median {np.median(values):.2f}, most {max(values):.2f}"


def main() -> None:
    parser = case_parser(__doc__)
    parser.set_defaults(takes=1)
    parser.add_argument("--count", type=int, default=20, help="props, spread evenly over the folder (default: 20)")
    parser.add_argument("--prompt", default="pick up the {}", help="{} stands for the category")
    parser.add_argument("--performer", action="store_true", help="the character stands at the prop from the start")
    parser.add_argument("--no-baseline", action="store_true")
    options = parser.parse_args()
    cases = chosen_cases(parser, options, lambda mesh, kind: [Case(mesh, kind, "", options.prompt.replace("{}", kind))])
    cases = [cases[number] for number in np.unique(np.linspace(0, len(cases) - 1, max(options.count, 1)).astype(int))]
    methods = ["handful"] if options.no_baseline else ["handful", "baseline"]
    with workbench() as (folder, say):
        cast = {name: stored(build, folder / f"{name}.blend") for name, build in BUILDERS.items()}
        rows = [
            row
            for case, seed, name in product(cases, range(options.takes), cast)
            for row in trial(case, seed, name, cast[name], methods, options.performer)
        ]
        for row in (row for row in rows if row.method == "handful" and not row.carries):
            say(
                f"{row.case}, {row.character}: " + (row.refusal or f"gap {row.gap_mm:.1f}, depth {row.depth_mm:.1f} mm")
            )
        for method in methods:
            for name in cast:
                say(*summary([row for row in rows if (row.character, row.method) == (name, method)]))
    if options.json:
        options.json.write_text(json.dumps([asdict(row) for row in rows], indent=1) + "\n")


if __name__ == "__main__":
    main()
    os._exit(0)  # the bpy module would wait for the panels that a Rigify rig registers
