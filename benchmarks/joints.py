"""Is the joint right with no help? Each moving part is selected in Blender, and what the panel would show is judged.

    python benchmarks/joints.py FOLDER ... --seeds 1000 1004

A folder holds glTF files and a joints.csv. Each seed adds one procedural assembly of every kind.
"""

from __future__ import annotations

import argparse
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from harness.jointed.files import labels
from harness.jointed.objects import add_assembly, select
from harness.jointed.procedural import KINDS, assembly
from judges.joints import joint_fault

from handful.addon.joints import selected_parts
from handful.addon.scene.geometry import read_meshes
from handful.cli.blender_files import load_scene
from handful.cli.console import muted
from handful.engine.formats import Convention
from handful.engine.scene.joint import Joint


@dataclass(frozen=True)
class Result:
    prop: str
    part: str
    fault: str
    seconds: float  # of CPU, to find the joints of the part's whole assembly


def judged(prop: str, joints: dict[str, Joint], knows_ends: bool) -> Iterator[Result]:
    """Yield a result for each true joint of the scene's objects."""
    for name, true in joints.items():
        select(obj := bpy.data.objects[name])
        began = time.process_time()
        found = next((part.joint for part in selected_parts(bpy.context) if part.name == name), None)
        seconds = time.process_time() - began
        yield Result(prop, name, joint_fault(read_meshes(bpy.context, [obj])[obj], true, found, knows_ends), seconds)


def of_folder(folder: Path, nameless: bool) -> Iterator[Result]:
    for path, joints in labels(folder).items():
        with muted(False):
            load_scene(path, Convention())
        if nameless:
            objects = {obj.name: obj for obj in bpy.data.objects}
            for number, obj in enumerate(objects.values(), 1):
                obj.name = f"Cube.{number:03}"
            joints = {objects[name].name: joint for name, joint in joints.items()}
        bpy.context.view_layer.update()
        yield from judged(path.stem, joints, knows_ends=False)


def of_seeds(seeds: range) -> Iterator[Result]:
    for kind, seed in ((kind, seed) for kind in KINDS for seed in seeds):
        bpy.data.batch_remove(bpy.data.objects)
        add_assembly(subject := assembly(kind, seed))
        joints = {piece.name: piece.joint for piece in subject.pieces if piece.joint and piece.joint.moves}
        yield from judged(f"{kind} {seed}", joints, knows_ends=True)


def report(title: str, results: list[Result], verbose: bool) -> None:
    wrong = [result for result in results if result.fault]
    props, spoilt = ({result.prop for result in some} for some in (results, wrong))
    print(
        f"{title}: {len(results) - len(wrong)}/{len(results)} joints, {len(props - spoilt)}/{len(props)} props, "
        f"median {np.median([result.seconds for result in results]):.3f} s"
    )
    for result in wrong if verbose else ():
        print(f"  {result.prop}, {result.part}: {result.fault}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--seeds", nargs=2, type=int, metavar=("FIRST", "END"), help="of procedural assemblies")
    parser.add_argument("--nameless", action="store_true", help='rename the files\' objects to "Cube.001" and so on')
    parser.add_argument("--verbose", action="store_true", help="list the joints that are wrong")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        report(folder.name, list(of_folder(folder, arguments.nameless)), arguments.verbose)
    if arguments.seeds:
        report("procedural", list(of_seeds(range(*arguments.seeds))), arguments.verbose)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # the bpy module hangs at exit once an importer has run
