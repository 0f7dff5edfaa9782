"""Which changes to a finished row's files make a rerun redo it."""

import json

import pytest

from handful.cli.batch.jobs import RowJob
from handful.cli.batch.ledger import Ledger
from handful.cli.batch.outcome import RowOutcome


def finished(folder, output):
    (folder / "mug.gltf").write_text(json.dumps({"buffers": [{"uri": "scene%20data.bin"}]}))
    for name in ("scene data.bin", output):
        (folder / name).write_text("as it was")
    job = RowJob("animate", (), folder / "mug.gltf", (folder / "mug.gltf",), (folder / output,), "settings")
    Ledger(folder).finish(job, RowOutcome("done"))
    assert Ledger(folder).earlier(job).status == "skipped"
    return job


@pytest.mark.parametrize("output", ["take.fbx", "take.glb", "shape.obj"])
def test_an_edited_export_is_kept(tmp_path, output):
    job = finished(tmp_path, output)
    (tmp_path / output).write_text("a day's work")
    assert "was edited" in Ledger(tmp_path).earlier(job).message


def test_a_change_to_a_buffer_of_another_name_is_noticed(tmp_path):
    job = finished(tmp_path, "take.npz")
    (tmp_path / "scene data.bin").write_text("another shape")
    assert Ledger(tmp_path).earlier(job) is None
