"""From the operators and the panel to the engine, which is mostly a stand-in."""

import time
from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import Base
from small_scenes import snapshot

from handful.addon.photo import record, tasks
from handful.addon.photo.images import picture_of
from handful.addon.photo.job import PhotoJob, Picture
from handful.addon.photo.mark_editor import MarkEditor
from handful.addon.photo.marks import Marks
from handful.addon.photo.overlay import ORANGE
from handful.addon.ui import photo_panel
from handful.addon.ui.photo_settings import read_marks, write_marks
from handful.addon.ui.reconstruct import HANDFUL_OT_reconstruct
from handful.addon.worker.client import WORKER
from handful.engine.errors import HandfulError
from handful.engine.photo.image_file import read_photo
from handful.engine.photo.mask import weights
from handful.engine.photo.request import PhotoRequest

SIZE = (640, 480)


@pytest.fixture
def asked(scene, reconstruction, monkeypatch):
    """The photos and requests that the engine has been given."""
    calls = []
    monkeypatch.setattr(tasks.engine, "reconstruct", lambda *given: calls.append(given[:2]) or reconstruction)
    return calls


@pytest.fixture
def no_weights(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HANDFUL_CACHE", str(tmp_path / "cache"))


def photo_of(image):
    return PhotoJob(picture_of(image), PhotoRequest()).load()[0]


def test_the_arguments_reach_the_engine_in_metres_and_are_not_inherited(scene, asked, example_photo, reconstruction):
    photo, mask = map(str, example_photo)
    scene.unit_settings.scale_length = 0.01
    options = {"box": (1, 2, 30, 40), "hand_number": 2, "seed": 3, "alternatives": 5}
    bpy.ops.handful.reconstruct(filepath=photo, mask=mask, clicks="[[5, 6, false]]", hand_length=17, **options)
    bpy.ops.handful.reconstruct(filepath=photo)
    (_, first), (_, second) = asked
    assert {name: getattr(first, name) for name in options} == options
    assert (first.clicks, first.hand_length) == (((5, 6, False),), pytest.approx(0.17))
    np.testing.assert_array_equal(first.mask, reconstruction.mask)
    assert {**vars(second), "weights": None} == vars(PhotoRequest())


def test_it_is_one_undo_step(scene, asked, example_photo):
    bpy.ops.ed.undo_push()
    before = snapshot()
    bpy.ops.handful.reconstruct("EXEC_DEFAULT", True, filepath=str(example_photo[0]))
    bpy.ops.ed.undo()
    assert (snapshot(), bpy.context.scene.camera, len(bpy.data.images)) == (before, None, 0)


def test_the_preferences_are_used_and_no_path_is_saved(scene, asked, example_photo, tmp_path):
    addon = bpy.context.preferences.addons.new()
    addon.module, folder = "handful", tmp_path / "private-folder"
    folder.mkdir()
    (folder / weights.FILE).touch()
    addon.preferences.weights = addon.preferences.photo_models = str(folder)
    try:
        bpy.ops.handful.reconstruct(filepath=str(example_photo[0]))
        bpy.ops.handful.reconstruct(filepath=str(example_photo[0]), mask=str(example_photo[1]))
    finally:
        bpy.context.preferences.addons.remove(addon)
    assert (asked[0][1].weights, asked[0][1].models) == (folder / weights.FILE, folder)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), compress=False)
    contents = (tmp_path / "shot.blend").read_bytes()
    assert b"private-folder" not in contents and str(example_photo[0].parent).encode() not in contents


def test_a_loaded_or_packed_image_is_read_as_its_file(scene, example_photo, tmp_path):
    original, path = Image.open(example_photo[0]), tmp_path / "turned.jpg"
    exif = original.getexif()
    exif[Base.Orientation] = 6
    original.save(path, exif=exif)
    expected, image = read_photo(path), bpy.data.images.load(str(path))
    loaded = photo_of(image)
    image.pack()
    path.unlink()
    image.name = "a/b: c"
    for photo in (loaded, photo_of(image)):
        assert (photo.camera, photo.focal_known) == (expected.camera, True)
        np.testing.assert_array_equal(photo.pixels, expected.pixels)


@pytest.mark.parametrize("is_float", [False, True])
def test_a_generated_image_is_read_as_the_file_that_blender_saves(scene, tmp_path, is_float):
    image = bpy.data.images.new("Painted", 64, 48, float_buffer=is_float)
    image.pixels = np.insert(np.random.default_rng(0).random((48, 64, 3)), 3, 1, axis=2).ravel()
    photo, image.file_format = photo_of(image), "PNG"
    image.save(filepath=str(tmp_path / "painted.png"))
    np.testing.assert_allclose(photo.pixels.astype(int), read_photo(tmp_path / "painted.png").pixels, atol=is_float)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"filepath": ""}, "Choose a photo"),
        ({"filepath": "nowhere.jpg"}, "no file"),
        ({"filepath": __file__}, "damaged"),
        ({"filepath": "//photo.jpg"}, "save the file first"),
        ({"image": "Nothing"}, "no image named"),
        ({"clicks": "here"}, "as JSON"),
        ({"box": (5, 5, 5, 90)}, "no area"),
        ({"hand_length": 0.2, "object_length": 0.1}, "not both"),
        ({}, "download them in Handful's preferences"),
    ],
)
def test_bad_input_gets_a_sentence_and_changes_nothing(scene, example_photo, no_weights, arguments, words):
    before = snapshot()
    with pytest.raises(RuntimeError, match=words) as raised:
        bpy.ops.handful.reconstruct(**{"filepath": str(example_photo[0]), **arguments})
    assert len(str(raised.value).strip().splitlines()) == 1
    assert snapshot() == before


def test_the_button_hands_the_panel_to_the_worker_and_another_photo_forgets_the_marks(scene, monkeypatch, tmp_path):
    settings = scene.handful_photo
    settings.filepath, settings.seed = str(tmp_path / "photo.jpg"), 7
    write_marks(settings, marks := Marks((1, 2, 30, 40), ((5, 6, True),), 2))
    monkeypatch.setattr(WORKER, "start", start := MagicMock(side_effect=HandfulError("Seen.")))
    # Without a window Blender never invokes an operator.
    monkeypatch.setattr(HANDFUL_OT_reconstruct, "execute", lambda self, context: self.invoke(context, None))
    with pytest.raises(RuntimeError, match="Seen"):
        bpy.ops.handful.reconstruct()
    job = start.call_args.args[1]
    assert (job.picture.file, job.request.seed) == (tmp_path / "photo.jpg", 7)
    assert Marks(job.request.box, job.request.clicks, job.request.hand_number) == marks
    settings.filepath = str(tmp_path / "another.jpg")
    assert read_marks(settings) == Marks()


def test_a_drag_is_a_box_and_a_short_one_is_a_click():
    clicked = Marks(hand_number=2).stroked((50, 60), (52, 61), SIZE, inside=False)
    assert clicked == Marks(None, ((50, 60, False),), 2)
    assert clicked.stroked((700, 90), (20, -30), SIZE, True) == Marks((20, 0, 640, 90), (), 2)
    for pressed, released in [((-5, 9), (-5, 9)), ((700, 9), (800, 90)), ((10, 50), (300, 51))]:
        assert clicked.stroked(pressed, released, SIZE, True) == clicked
    assert (clicked.next_hand(2, 2), clicked.next_hand(1, 1)) == (Marks(hand_number=1), clicked)
    assert (str(clicked), str(Marks())) == ("1 click, hand 2", "")


def test_the_worker_shows_the_mask_and_catches_up_with_the_marks(scene, example_photo):
    photo, mask = map(Picture.at, example_photo)
    editor, proposals = MarkEditor(PhotoJob(photo, PhotoRequest(), mask)), []
    editor.mark(Marks(hand_number=9))
    editor.mark(Marks(hand_number=5))
    editor.undo()
    deadline = time.monotonic() + 120
    while WORKER.busy and time.monotonic() < deadline:
        proposals += filter(None, [editor.poll()])
        time.sleep(0.02)
    found, troubled = proposals
    assert (found.hands_seen, found.trouble) == (1, "") and (found.pixels == ORANGE).all(axis=2).any()
    assert "no hand 9" in editor.status
    np.testing.assert_array_equal(troubled.pixels, read_photo(example_photo[0]).pixels)

    editor.mark(marks := Marks((1, 2, 300, 400)))
    editor.poll()
    WORKER.process.kill()
    WORKER.process.wait()
    assert (editor.poll(), editor.marks) == (None, marks)
    assert "try again" in editor.status


def test_nothing_is_downloaded_without_online_access(scene, monkeypatch, tmp_path):
    monkeypatch.setenv("HANDFUL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(
        tasks, "fetch_weights", lambda progress, folder: (folder or weights.cache_folder()) / weights.FILE
    )
    with pytest.raises(RuntimeError, match="Allow Online Access"):
        bpy.ops.handful.download_weights()
    bpy.context.preferences.system.use_online_access = True
    try:
        assert bpy.ops.handful.download_weights() == {"FINISHED"}
    finally:
        bpy.context.preferences.system.use_online_access = False
    assert tasks.download(tmp_path).parent == tmp_path


def test_the_panels_offer_the_download_and_count_the_alternatives(scene, asked, example_photo, no_weights):
    bpy.ops.handful.reconstruct(filepath=str(example_photo[0]))
    record.show(record.current(bpy.context), 2)
    layout, context = MagicMock(), MagicMock(scene=scene, view_layer=bpy.context.view_layer)
    context.region.width, context.preferences.system.ui_scale, context.preferences.addons = 300, 1, {}
    for panel in photo_panel.CLASSES:
        panel.draw(SimpleNamespace(layout=layout, split_layout=lambda: layout), context)
    assert all(words in str(layout.mock_calls) for words in ("handful.download_weights", "Alternative 2 of 2"))
