"""Make seeded loops through the operator, and measure their seams on what Blender plays.

    python benchmarks/loops.py MESH_FOLDER CATEGORIES.csv CHARACTER_FOLDER [--seeds N ...] [--strips DIR]

Odd seeds are on characters. The points are the corners of each prop's box,
and both ends of every bone that bends a skin.
"""

from __future__ import annotations

from pathlib import Path

import bpy
import numpy as np
from harness.command import workbench
from harness.games.scenes import FLOATING, Catalogue, Task, animate, parser_of
from harness.props import FPS
from harness.trials import refusal_of
from judges.seams import Seam, measure_seam

from handful.addon.preview import grid, save_picture
from handful.addon.preview.camera import aim_from
from handful.addon.preview.encode import render_scene
from handful.addon.takes.record import Take
from handful.engine.arrays import Array, length, transform

VESSELS, SMALL = ("mug", "cup", "can"), ("apple", "block", "ball", "can", "toy")
TASKS = (
    Task("drink from it", VESSELS),
    Task("hold it", (*VESSELS, "bottle", "flashlight"), in_hand=True, raised=True),
    Task("shake it", ("can", "bottle", "waterbottle", "jar"), in_hand=True),
    Task("inspect it", SMALL),
    Task("hammer", ("hammer",), in_hand=True),
    Task("pass it to the other hand", SMALL),
    Task("drink from it", VESSELS, in_hand=True, raised=True),
    Task("tap it twice", ("box", "book", "can")),
    Task("chop", ("knife",), in_hand=True),
    Task("pick it up, then pick up Other", SMALL, second=VESSELS),
    Task("pick it up", VESSELS, far=True),
)
STRIP_FRAMES, PICTURE = 8, (230, 300)


def tracked(take: Take) -> tuple[Array, Array]:
    """Return the (T, N, 3) points, and (T,) the metres by which a held prop has left its first place in the hand."""
    scene, character = bpy.context.scene, take.character
    rigs = [character] if character else list(take.rigs)
    rows, matrices = [], []
    for frame in range(take.start, take.end + 1):
        scene.frame_set(frame)
        boxes = [transform(np.array(obj.matrix_world), np.array(obj.bound_box)) for obj in take.roots]
        ends = [
            [
                rig.matrix_world @ end
                for bone in rig.pose.bones
                if bone.bone.use_deform
                for end in (bone.head, bone.tail)
            ]
            for rig in rigs
        ]
        rows.append(np.concatenate([*boxes, *ends]))
        matrices.append(np.array(take.roots[0].matrix_world))
    points = np.array(rows)
    if not any(hold.first == take.start for hold in take.holds):
        return points, np.zeros(len(points))
    in_prop = transform(np.linalg.inv(matrices), points[:, 8:])
    touching = length(points[0, 8:] - points[0, :8].mean(axis=0)).argsort()[:8]
    return points, length(in_prop[:, touching] - in_prop[0, touching]).min(axis=1)


def strip(take: Take, points: Array) -> list[Array]:
    scene = bpy.context.scene
    scene.render.engine, scene.display.render_aa = "BLENDER_WORKBENCH", "FXAA"
    scene.display.shading.color_type = "RANDOM"
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    above = points.reshape(-1, 3)
    aim_from(scene, np.array([-0.7, -0.7, 0.2]), above[above[:, 2] > 0.6][::7], PICTURE)
    pictures = []
    for frame in np.linspace(take.start, take.end, STRIP_FRAMES).astype(int):
        scene.frame_set(int(frame))
        pictures.append(render_scene(scene))
    return pictures


def main() -> None:
    parser = parser_of(__doc__, 2 * len(TASKS))
    parser.add_argument("--strips", type=Path, metavar="DIR", help="write a strip of each loop here")
    options = parser.parse_args()
    seams: dict[bool, list[Seam]] = {False: [], True: []}
    clean, slips = 0, [0.0]
    with workbench() as (folder, say):
        catalogue = Catalogue(options, folder)
        for seed in options.seeds:
            case = catalogue.case(TASKS[seed // 2 % len(TASKS)], seed, None if seed % 2 else FLOATING)
            try:
                take = animate(case, loop=True)
            except RuntimeError as error:
                say(f"{case}: refused: {refusal_of(error)}")
                continue
            points, slip = tracked(take)
            seams[bool(take.character)].append(seam := measure_seam(points, FPS))
            clean, slips = clean + (not take.faults), [*slips, 1e3 * slip.max()]
            say(
                f"{case}: {' / '.join(take.reading)}; {len(points)} frames; {seam}; {'; '.join(take.faults) or 'clean'}"
            )
            if options.strips:
                options.strips.mkdir(parents=True, exist_ok=True)
                save_picture(grid(strip(take, points), STRIP_FRAMES), options.strips / f"{seed:02}.png")
        say(f"clean: {clean}/{len(options.seeds)}; a prop that is never let go slips by up to {max(slips):.2f} mm")
        for on_characters, found in (each for each in seams.items() if each[1]):
            gaps, jumps = np.transpose([(seam.gap, seam.jump) for seam in found])
            say(
                f"{'characters' if on_characters else FLOATING} ({len(found)}): gap up to {gaps.max():.3f} mm; "
                f"jump in velocity: median {np.median(jumps):.1f} mm/s, up to {jumps.max():.1f}; above the clip's "
                f"median frame in {sum(seam.jump > seam.usual for seam in found)}"
            )


if __name__ == "__main__":
    main()
