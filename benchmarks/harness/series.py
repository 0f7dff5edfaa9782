"""A series of seeded scenes, each animated with one call: its options, the call itself, and its summary."""

from __future__ import annotations

import argparse
import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol, TypeVar

import bpy
import numpy as np
import trimesh
from judges.shots.contacts import Contacts
from judges.shots.footage import Fault
from judges.shots.reader import Anatomy, read_footage

from handful.addon.takes import store

from .character_measures import surface
from .command import seed_list, start_maker
from .review import blender_pool
from .shots.strip import save_strip
from .shots.takes import FIRST_FRAME, furnish
from .trials import refusal_of

SCENERY = "Scenery"
FAULTS_SHOWN = 3  # in a strip


class Prompted(Protocol):
    """One scene of a series. Its `str` is its title."""

    prompt: str
    seed: int


Case = TypeVar("Case", bound=Prompted)


@dataclass(frozen=True)
class Trial:
    """What became of one scene."""

    title: str
    kind: str
    seconds: float  # of wall time, from the call to keys or to a refusal
    refusal: str = ""
    faults: list[Fault] = field(default_factory=list)  # the product's own, and the judges'
    figures: dict[str, float] = field(default_factory=dict)  # by their titles, with units

    @property
    def clean(self) -> bool:
        return not (self.refusal or self.faults)

    @property
    def verdict(self) -> str:
        faults = (f"[{fault.kind}] {fault.detail} (frame {FIRST_FRAME + fault.frame})" for fault in self.faults)
        return f"[refused] {self.refusal}" if self.refusal else "; ".join(faults) or "clean"

    def judged(self, faults: Sequence[Fault], figures: dict[str, float] | None = None) -> Trial:
        return replace(self, faults=[*self.faults, *faults], figures=self.figures | (figures or {}))


def series_parser(description: str, seeds: range) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    usual = f"such as {seeds.start}:{seeds.stop} (the default) or 3,7,12"
    parser.add_argument("--seeds", type=seed_list, default=list(seeds), help=usual)
    parser.add_argument("--only", nargs="+", metavar="TEXT", default=[""], help="scenes whose title has one of these")
    parser.add_argument("--processes", type=int, default=1, help="scenes at a time (default: 1)")
    parser.add_argument("--sheets", type=Path, metavar="DIR", help="write a strip of each scene here")
    parser.add_argument("--json", type=Path, metavar="FILE", help="keep every outcome")
    return parser


def add_prop_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("meshes", type=Path, help="folder of meshes, in metres with Z up")
    parser.add_argument("categories", type=Path, help="CSV with the columns name and category")


def add_character_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("characters", type=Path, help="folder of rigged .fbx, .glb or .gltf files, which may be empty")


def series_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Return the command line's options, with the folders for its output made."""
    options = parser.parse_args()
    for name, path in vars(options).items():
        if isinstance(path, Path) and name not in ("sheets", "json") and not path.exists():
            parser.error(f"{path} does not exist")
    if options.processes < 1:
        parser.error("--processes must be at least 1")
    if min(options.seeds, default=-1) < 0:
        parser.error("--seeds must name at least one seed, and none below 0")
    options.sheets = options.sheets and options.sheets.absolute()
    for folder in filter(None, (options.sheets, options.json and options.json.parent)):
        folder.mkdir(parents=True, exist_ok=True)
    return options


def run_series(
    options: argparse.Namespace,
    scenes: Sequence[Any],
    run: Callable[[Any, Path | None], Trial],
    say: Callable[..., None],
) -> None:
    """Run the scenes that the options choose, each titled by its `str`, and print their verdicts and a summary."""
    if not (chosen := [scene for scene in scenes if any(text in str(scene) for text in options.only)]):
        raise SystemExit("no scene has such a title")
    trials = []
    with blender_pool(options.processes, start_maker) as pool:
        for trial in pool.map(run, chosen, [options.sheets] * len(chosen)):
            say(f"{trial.title} ({trial.seconds:.1f} s): {trial.verdict}")
            trials.append(trial)
    say(*summary(trials))
    if options.json:
        options.json.write_text(json.dumps(list(map(asdict, trials)), indent=1, default=float) + "\n")


def summary(trials: Sequence[Trial]) -> Iterator[str]:
    for kind in (*dict.fromkeys(trial.kind for trial in trials), "all"):
        chosen = [trial for trial in trials if kind in (trial.kind, "all")]
        clean, refused = sum(trial.clean for trial in chosen), sum(bool(trial.refusal) for trial in chosen)
        yield f"{kind}: {clean}/{len(chosen)} clean ({clean / len(chosen):.0%}), {refused} refused"
    rows = [{"seconds for a " + ("refusal" if x.refusal else "clip"): x.seconds} | x.figures for x in trials]
    for title in dict.fromkeys(title for row in rows for title in row):
        values = [row[title] for row in rows if title in row]
        yield f"{title}: median {np.median(values):.2f}, most {max(values):.2f}"
    kinds = Counter(kind for trial in trials for kind in {fault.kind for fault in trial.faults})
    yield "scenes with each fault: " + (", ".join(f"{kind} {count}" for kind, count in kinds.most_common()) or "none")


def stand_on_floor(name: str) -> None:
    """Move a character up or down until its lowest point is at zero."""
    bpy.context.view_layer.update()
    armature = bpy.data.objects[name]
    armature.location.z -= surface([obj for obj in bpy.data.objects if obj.find_armature() == armature])[0][:, 2].min()
    bpy.context.view_layer.update()


def animated(title: str, kind: str, prompt: str, seed: int, has_character: bool) -> Trial:
    """Animate the open scene against the clock, and end its frame range with the take."""
    scene, refusal, began = bpy.context.scene, "", time.perf_counter()
    try:
        bpy.ops.handful.animate(prompt=prompt, seed=seed)
    except RuntimeError as error:
        refusal = refusal_of(error)
    seconds, takes = time.perf_counter() - began, store.load(scene)
    if not takes:
        return Trial(title, kind, seconds, refusal)
    if has_character and takes[-1].character is None:
        return Trial(title, kind, seconds, "Floating hands did it in place of the character.")
    scene.frame_end = takes[-1].end
    reported = [Fault("reported", fault, 0) for fault in takes[-1].faults]
    length = (scene.frame_end - FIRST_FRAME) / scene.render.fps
    return Trial(title, kind, seconds, "", reported, {"seconds of animation": length})


def run_case(
    case: Case,
    kind: str,
    has_character: bool,
    judged: Callable[[Case, Trial], Trial],
    aim: Callable[[bpy.types.Scene, Case], None],
    strip: Path | None,
) -> Trial:
    """Animate the open scene with one call and judge it, unless it is refused. Its strip is saved if it has a path."""
    trial = animated(str(case), kind, case.prompt, case.seed, has_character)
    trial = trial if trial.refusal else judged(case, trial)
    if strip:
        aim(bpy.context.scene, case)
        save_trial_strip(trial, strip)
    return trial


def contacts_among(
    furniture: Sequence[trimesh.Trimesh], labels: dict[str, dict[str, Any]], cast: dict[str, tuple[Anatomy, float]]
) -> Contacts:
    """Return the open scene's contacts, with all its furniture as one table. Without a cast, the hands float."""
    [scenery] = furnish({SCENERY: trimesh.util.concatenate(list(furniture))})
    contacts = Contacts(read_footage(bpy.context.scene, SCENERY, labels, cast, floating=not cast))
    bpy.data.objects.remove(scenery)
    return contacts


def save_trial_strip(trial: Trial, path: Path, frames: Sequence[int] = ()) -> None:
    """Draw a trial's first faults and some other frames, which count from 0, as the scene's camera sees them."""
    last = bpy.context.scene.frame_end
    moments = {FIRST_FRAME + fault.frame: f"FAULT: {fault.kind}" for fault in trial.faults[:FAULTS_SHOWN]}
    moments = {int(np.clip(FIRST_FRAME + frame, FIRST_FRAME, last)): "" for frame in frames} | moments
    save_strip(moments, [trial.title, trial.verdict], path)
