"""`handful animate --body`: the bundled body performs, in place of floating hands."""

import bpy
import numpy as np
import pytest

from handful.addon.character.layer import transferred
from handful.cli.animate import run
from handful.cli.main import build_parser
from handful.engine.errors import HandfulError


def animate(*arguments):
    return run(build_parser().parse_args(["animate", *map(str, arguments), "--body"]))


def test_a_person_stands_at_a_table_and_performs(mug_path, tmp_path):
    result = animate(mug_path, "pick up the mug", "-o", tmp_path / "shot.blend")
    assert (result["stage"]["performer"]["name"], result["check"]["faults"]) == ("Performer", [])
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    objects = bpy.context.scene.objects
    assert transferred(objects["Performer"])
    assert {"Preview Table", "Preview Camera"} <= set(objects.keys())
    assert objects["Preview Floor"].location.z == pytest.approx(objects["Performer"].location.z, abs=0.005)


def test_each_person_gets_a_body_under_their_name(mug_path, tmp_path):
    people = ["--person", "Anna", 0, 0.45, 0, 0, "--person", "Ben", 0, -0.65, 0, 180]
    animate(mug_path, "Anna lifts the mug", *people, "-o", tmp_path / "shot.glb")
    anna, ben = (bpy.context.scene.objects[name] for name in ("Anna", "Ben"))
    assert transferred(anna) and not transferred(ben)
    assert (*ben.location, ben.rotation_euler.z) == pytest.approx([0, -0.65, -0.9, np.pi], abs=1e-4)


def test_a_file_that_cannot_show_a_body_is_refused(mug_path, tmp_path):
    with pytest.raises(HandfulError, match="A body shows only"):
        animate(mug_path, "pick up the mug", "-o", tmp_path / "clip.npz")
