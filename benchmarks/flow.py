"""Measure how pick-ups flow, beside recorded people, and how their weight shows.

    python benchmarks/flow.py MESH_FOLDER CATEGORIES_CSV [--only ycb] [--source scripted] [--weights] [--plot FILE]

Each prop gets "pick up the <category>". The measures read only the clip's joints and the prop's path, at 30 fps.
People's figures are of 297 pick-ups in DexYCB (Chao et al., CVPR 2021), whose fitted fingers are noisy.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh
from harness.command import case_parser, chosen_cases
from harness.props import Case
from scipy.signal import savgol_filter

import handful
from handful.engine.arrays import Array, dot, length, transform, unit
from handful.engine.clip import Clip
from handful.engine.hand.skinning import bone_ends

FPS = 30
SLOW = 0.08  # m/s under which a wrist lingers
LIFTED = 0.01  # metres that the prop has moved at lift-off
HALF_SECOND = FPS // 2
# Each measure's title, and people's 5th, 50th and 95th percentiles where they are known.
MEASURES = {
    "dwell": ("the wrist lingers at contact, s", (0.0, 0.10, 0.33)),
    "slowest": ("its least speed there, m/s", (0.02, 0.05, 0.13)),
    "detour": ("its path over the chord, from peak speed on", (1.01, 1.06, 1.14)),
    "lift": ("peak speed of the lift, m/s", (0.25, 0.51, 0.85)),
    "closing": ("joints move from contact to lift-off, degrees", (0.4, 3.4, 8.5)),
    "settling": ("and in the next half second", (2.7, 6.5, 16.5)),
    "delay": ("from the first touch to lift-off, s", None),
    "drift": ("the prop's speed in the last third of a second, mm/s", None),
    "sag": ("it ends below its highest point by, mm", None),
}
WEIGHTS = ("light ", "", "heavy ", "very heavy ")


@dataclass(frozen=True, eq=False)
class PickUp:
    name: str
    wrist_speeds: Array  # (T,) m/s
    prop_speeds: Array
    measures: dict[str, float]


def speeds_of(path: Array) -> Array:
    return FPS * length(np.gradient(path, axis=0))


def measure(name: str, clip: Clip, centroid: Array) -> PickUp:
    """Return the measures of the first hand of a clip, whose prop has its (3,) centroid there at the first frame."""
    hand = clip.hands[0]
    ends = savgol_filter(bone_ends(hand.model, hand.transforms()), 5, 2, axis=0)  # as the recordings were smoothed
    centre = savgol_filter(transform(clip.parts[0].motion, centroid[None])[:, 0], 5, 2, axis=0)
    wrist, digits = ends[:, 0, 0], ends[:, 1:].reshape(-1, 5, 3, 2, 3)
    bones = unit(np.concatenate([digits[:, :, :1, 0] - wrist[:, None, None], digits[..., 1, :] - digits[..., 0, :]], 2))
    bends = np.degrees(np.arccos(dot(bones[:, :, :-1], bones[:, :, 1:]).clip(-1, 1)))
    speeds = speeds_of(wrist)

    lift_off = int(np.argmax(length(centre - centre[0]) > LIFTED))
    before = np.arange(max(lift_off - HALF_SECOND, 1), lift_off + 1)
    contact = int(before[speeds[before].argmin()])
    quick = np.flatnonzero(speeds >= SLOW)
    lingers = quick[quick >= contact].min(initial=len(speeds)) - quick[quick <= contact].max(initial=-1) - 1
    way_in = wrist[speeds[:contact].argmax() : contact + 1]
    measures = {
        "dwell": max(lingers, 0) / FPS,
        "slowest": speeds[contact],
        "detour": length(np.diff(way_in, axis=0)).sum() / length(way_in[-1] - way_in[0]),
        "lift": speeds[lift_off:].max(),
        "closing": np.abs(bends[lift_off] - bends[contact]).mean(),
        "settling": np.abs(bends[min(lift_off + HALF_SECOND, len(bends) - 1)] - bends[lift_off]).mean(),
        "delay": (lift_off - hand.contacts[0].first) / FPS,
        "drift": 1e3 * speeds_of(centre)[-FPS // 3 :].mean(),
        "sag": 1e3 * (centre[:, 2].max() - centre[-1, 2]),
    }
    return PickUp(name, speeds, speeds_of(centre), {key: float(value) for key, value in measures.items()})


def pick_ups(cases: list[Case], takes: int, source: str, weight: str) -> Iterator[PickUp]:
    for case in cases:
        mesh = trimesh.load(case.mesh, force="mesh")
        for seed in range(takes):
            prompt = f"pick up the {weight}{case.category}"
            try:
                clip = handful.animate(mesh, prompt, seed, source=source, fps=FPS)
            except handful.HandfulError as error:
                print(f"{case.mesh.stem}: {prompt}, seed {seed}: {error}")
            else:
                yield measure(f"{case.mesh.stem}, {clip.source}", clip, mesh.centroid)


def table(found: list[PickUp]) -> Iterator[str]:
    def spread(low: float, median: float, high: float) -> str:
        return f"{median:.2f} ({low:.2f} to {high:.2f})"

    for key, (title, people) in MEASURES.items():
        ours = spread(*np.percentile([each.measures[key] for each in found], [5, 50, 95]))
        yield f"  {title:54}{ours:24}" + (f"people {spread(*people)}" if people else "")


def plot(found: list[PickUp], path: Path) -> None:
    from matplotlib.figure import Figure  # here, since only the training extra installs it

    figure = Figure(figsize=(15, 10), layout="tight")
    for axes, each in zip(figure.subplots(4, 3, sharey=True).flat, found[:: max(len(found) // 12, 1)]):
        times = np.arange(len(each.wrist_speeds)) / FPS
        axes.plot(times, each.wrist_speeds, times, each.prop_speeds)
        axes.set(title=each.name, xlabel="s", ylabel="m/s")
    figure.legend(["wrist", "prop"])
    figure.savefig(path)


def main() -> None:
    parser = case_parser(__doc__)
    parser.add_argument("--source", choices=("auto", "learned", "scripted"), default="auto")
    parser.add_argument("--weights", action="store_true", help='also as "light", "heavy" and "very heavy"')
    parser.add_argument("--plot", type=Path, metavar="FILE", help="a picture of twelve clips' speeds")
    options = parser.parse_args()
    cases = chosen_cases(parser, options, lambda mesh, category: [Case(mesh, category, "lift", "")])
    rows = {}
    for weight in WEIGHTS if options.weights else ("",):
        rows[weight] = found = list(pick_ups(cases, options.takes, options.source, weight))
        print(f"\n{len(found)} of {len(cases) * options.takes} {weight}pick-ups: median (5th to 95th percentile)")
        print(*table(found) if found else (), sep="\n")
    if options.plot:
        plot(rows[""], options.plot)
    if options.json:
        entries = [{"clip": each.name, "weight": key.strip(), **each.measures} for key in rows for each in rows[key]]
        options.json.write_text(json.dumps(entries, indent=1) + "\n")


if __name__ == "__main__":
    main()
