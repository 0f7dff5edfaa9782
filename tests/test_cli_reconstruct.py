"""`handful reconstruct`."""

import json
import subprocess
import sys

import bpy
import numpy as np
import pytest
from PIL import Image

import handful
from handful.addon.photo import record
from handful.addon.preview import reconstruction as sheets
from handful.cli import reconstruct
from handful.cli.main import build_parser

WITHOUT_BPY = "import sys; sys.modules['bpy'] = None; from handful.cli.main import main; sys.exit(main())"


def run(*arguments):
    command = [sys.executable, "-c", WITHOUT_BPY, "reconstruct", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)


def run_here(*arguments):
    return reconstruct.run(build_parser().parse_args(["reconstruct", *map(str, arguments)]))


def test_without_bpy_it_gives_what_python_gives(example_photo, reconstruction, tmp_path):
    photo, mask = example_photo
    done = run(photo, "--mask", mask, "--alternatives", 2, "-o", tmp_path / "mug.npz", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    assert reconstruct.summary(json.loads(done.stdout)).startswith("Hand: right, 189 mm\nObject: ")
    loaded = handful.load_reconstruction(tmp_path / "mug.npz")
    np.testing.assert_allclose(loaded.alternatives[1].points, reconstruction.alternatives[1].points, atol=1e-5)


def test_a_blend_has_the_camera_and_none_of_the_previews_lights(reconstruction, monkeypatch, tmp_path):
    asked, sheet = [], sheets.photo_sheet
    monkeypatch.setattr("handful.api.reconstruct", lambda *_, **options: asked.append(options) or reconstruction)
    monkeypatch.setattr(sheets, "photo_sheet", lambda *given: sheet(*given, size=(40, 30)))
    marks = ("--add", 1, 2, "--remove", 3, 4, "--object-length", 0.1)
    run_here("photo.jpg", *marks, "--show", 2, "-o", tmp_path / "mug.blend", "--preview", tmp_path / "mug.png")
    assert (asked[0]["clicks"], asked[0]["object_length"]) == ([(1, 2, True), (3, 4, False)], 0.1)
    assert Image.open(tmp_path / "mug.png").size == (172, 64)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "mug.blend"))
    scene = bpy.context.scene
    assert (len(scene.objects), scene.camera.name, scene.render.resolution_x) == (5, "held_mug Camera", 640)
    assert record.load(record.current(bpy.context)).shown == 2


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ((), 1, "Say where"),
        (("-o", "mug.fbx"), 1, "must end in"),
        (("-o", "mug.blend"), 1, "pip install bpy"),
        (("--json", "--show", 5), 1, "from 1 to 4"),
        (("--json", "--box", 1, 2, 3, "nan"), 2, "--box"),
        (("--json", "--hand-length", 0.2, "--object-length", 0.1), 2, "not allowed"),
    ],
)
def test_a_refusal_is_one_sentence(example_photo, arguments, status, words):
    done = run(example_photo[0], *arguments)
    [sentence] = done.stderr.splitlines()
    assert done.returncode == status and words in sentence


def test_the_preview_never_replaces_the_photo_or_its_mask(tmp_path):
    paths = tmp_path / "photo.png", tmp_path / "mask.png"
    for path in paths:
        path.touch()
        with pytest.raises(handful.HandfulError, match="is the input"):
            run_here(paths[0], "--mask", paths[1], "--preview", path)
