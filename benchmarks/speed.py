"""Every feature through every interface, on small and large inputs, each in a process of its own.

    python benchmarks/speed.py [--only TEXT ...]

The inputs are made here, so nothing was tuned on them. Each row's baseline is the same feature on the small input.
An operator and a Python call are timed with the models loaded, and a command from its start to its end.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
INTERFACES = ("operator", "command", "python")
PROPS = {"100 faces": 7, "20,000 faces": 100, "200,000 faces": 316, "2 million faces": 1000}
PHOTOS = {"thumbnail": 320, "5 megapixels": 2560, "48 megapixels": 8000}


@dataclass(frozen=True)
class Trial:
    feature: str
    size: str
    file: str = "100 faces"
    seconds: float = 0.0
    objects: int = 0

    def __str__(self) -> str:
        return f"{self.feature}, {self.size}"


TRIALS = [
    *(Trial("animate", size, size) for size in PROPS),
    *(Trial("animate", f"{seconds} s clip", seconds=seconds) for seconds in (2, 6, 60)),
    *(Trial("animate", f"{count:,} objects", objects=count) for count in (500, 5000)),
    *(Trial("another take", size, size) for size in ("100 faces", "2 million faces")),
    Trial("another take", "5,000 objects", objects=5000),
    *(Trial("grasps", size, size) for size in ("100 faces", "2 million faces")),
    Trial("grasps", "5,000 objects", objects=5000),
    *(Trial("reconstruct", size, size) for size in PHOTOS),
    Trial("enable", "the add-on"),
]


def write_inputs(folder: Path, names: set[str]) -> None:
    """A bumpy vase at each fineness, and the example photo at each width."""
    import numpy as np
    import trimesh
    from PIL import Image

    for name in names & set(PROPS):
        heights = np.linspace(0, 0.14, PROPS[name])
        profile = np.c_[np.r_[0, 0.03 + 0.008 * np.sin(50 * heights), 0], np.r_[0, heights, 0.14]]
        vase = trimesh.creation.revolve(profile, sections=PROPS[name])
        vase.vertices += 2e-4 * np.sin(900 * vase.vertices[:, [1, 2, 0]])
        vase.export(folder / f"{name}.ply")
    for name in names & set(PHOTOS):
        for source, suffix in (("held_mug.jpg", ".jpg"), ("held_mug_mask.png", ".png")):
            Image.open(EXAMPLES / source).resize((PHOTOS[name], PHOTOS[name] * 3 // 4)).save(folder / f"{name}{suffix}")


def prompt_of(trial: Trial) -> str:
    return "shake it" if trial.seconds > 2 else "pick it up"


def set_scene(trial: Trial, folder: Path) -> None:
    import bpy
    import numpy as np

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    bpy.ops.wm.ply_import(filepath=str(folder / f"{trial.file}.ply"))
    rng, mesh = np.random.default_rng(0), bpy.context.object.data
    for number in range(trial.objects):
        other, turn = bpy.data.objects.new(f"Clutter {number}", mesh), rng.uniform(0, 2 * np.pi)
        other.location = *(rng.uniform(0.7, 20) * np.array([np.cos(turn), np.sin(turn)])), 0
        bpy.context.scene.collection.objects.link(other)
    bpy.context.view_layer.update()


def operator(trial: Trial, folder: Path) -> Callable[[], object]:
    import bpy

    import handful

    if trial.feature == "enable":
        return handful.register
    handful.register()
    operators = bpy.ops.handful
    if trial.feature == "reconstruct":
        operators.reconstruct(filepath=str(EXAMPLES / "held_mug.jpg"), mask=str(EXAMPLES / "held_mug_mask.png"))
        files = {"filepath": str(folder / f"{trial.file}.jpg"), "mask": str(folder / f"{trial.file}.png")}
        return lambda: operators.reconstruct(**files)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(EXAMPLES / "mug.glb"))
    operators.animate(prompt="pick it up")
    set_scene(trial, folder)
    if trial.feature == "grasps":
        return operators.grasps
    if trial.feature == "another take":
        operators.animate(prompt=prompt_of(trial))
        return operators.another_take
    return lambda: operators.animate(prompt=prompt_of(trial), seconds=trial.seconds)


def python(trial: Trial, folder: Path) -> Callable[[], object]:
    import handful

    if trial.feature == "reconstruct":
        handful.reconstruct(EXAMPLES / "held_mug.jpg", mask=EXAMPLES / "held_mug_mask.png")
        return lambda: handful.reconstruct(folder / f"{trial.file}.jpg", mask=folder / f"{trial.file}.png")
    mesh, again = folder / f"{trial.file}.ply", trial.feature == "another take"
    handful.animate(mesh if again else EXAMPLES / "mug.glb", "pick it up")
    if trial.feature == "grasps":
        return lambda: handful.grasps(mesh)
    return lambda: handful.animate(mesh, prompt_of(trial), int(again), seconds=trial.seconds or None)


def command(trial: Trial, folder: Path) -> list[str]:
    file = folder / trial.file
    words = {
        "animate": [f"{file}.ply", prompt_of(trial), *(["--seconds", str(trial.seconds)] if trial.seconds else [])],
        "grasps": [f"{file}.ply"],
        "reconstruct": [f"{file}.jpg", "--mask", f"{file}.png"],
    }
    return ["-m", "handful.cli", trial.feature, *words[trial.feature], "-o", str(folder / "out.npz")]


def applies(trial: Trial, interface: str) -> bool:
    only_in_blender = trial.objects or trial.feature == "enable"
    return interface == "operator" or not (only_in_blender or (interface, trial.feature) == ("command", "another take"))


def measure(trial: Trial, interface: str, folder: Path) -> str:
    """Seconds, and the peak memory of the process and its worker."""
    report = folder / "seconds.json"
    report.unlink(missing_ok=True)
    child = [__file__, "--child", str(TRIALS.index(trial)), interface, str(folder)]
    words, start = command(trial, folder) if interface == "command" else child, time.perf_counter()
    process = subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        return "failed"
    whole = time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6
    seconds, megabytes = json.loads(report.read_text()) if report.exists() else whole
    return f"{seconds:.2f} s, {megabytes / 1000:.1f} GB"


def child(number: str, interface: str, folder: str) -> None:
    call = {"operator": operator, "python": python}[interface](TRIALS[int(number)], Path(folder))
    start = time.perf_counter()
    call()
    seconds = time.perf_counter() - start
    from harness.memory import peak_megabytes  # only now, since enabling the add-on is timed with its imports

    Path(folder, "seconds.json").write_text(json.dumps([seconds, peak_megabytes()]))
    os._exit(0)  # the bpy module would wait for the add-on to be unregistered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", default=[""], metavar="TEXT", help="rows that have one of these")
    parser.add_argument("--child", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        child(*options.child)
    trials = [trial for trial in TRIALS if any(text in str(trial) for text in options.only)]
    with tempfile.TemporaryDirectory() as name:
        # In a process of its own, since a child's peak memory starts from its parent's.
        code = (
            f"import speed, pathlib, sys; speed.write_inputs(pathlib.Path(sys.argv[1]), { ({t.file for t in trials}) })"
        )
        subprocess.run([sys.executable, "-c", code, name], cwd=Path(__file__).parent, check=True)
        print("| | Operator | Command | Python |\n|---|---|---|---|")
        for trial in trials:
            cells = [measure(trial, way, Path(name)) if applies(trial, way) else "" for way in INTERFACES]
            print(f"| {trial} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
