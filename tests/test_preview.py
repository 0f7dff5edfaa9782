import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from PIL import Image

from handful.addon import preview
from handful.addon.generate import generate
from handful.engine.arrays import transform
from handful.engine.request import Request

SMALL = (96, 72)


@pytest.fixture
def shot(scene, request):
    """An unpainted can in a centimetre scene, picked up from frame 20. A parameter gives the frame rate."""
    scene.render.fps = getattr(request, "param", 30)
    scene.unit_settings.scale_length, scene.frame_current = 0.01, 20
    bpy.ops.mesh.primitive_cylinder_add(radius=3, depth=12, location=(50, 0, 80))
    can = bpy.context.object
    return preview.Shot(scene, generate(bpy.context, Request("pick up the can")), [can], first_frame=20)


@pytest.mark.parametrize("draft", [False, True], ids=["Cycles", "Workbench"])
def test_each_tile_shows_the_hand_and_the_prop(shot, draft):
    preview.dress(shot, draft)
    frame = shot.grasp_frame
    tiles = [*preview.strip(shot, [0, frame], SMALL), preview.close_up(shot, frame, preview.best_view(shot), SMALL)]
    for tile in tiles:
        assert tile.shape == (72, 96, 3)
        warmth = tile[..., 0].astype(int) - tile[..., 2]
        assert (warmth > 25).mean() > 0.005, "no skin"
        assert (warmth < -25).mean() > 0.005, "no prop"


def test_the_fixed_camera_takes_in_the_whole_motion_and_little_else(shot):
    preview.dress(shot, samples=1)
    preview.strip(shot, [0], SMALL)
    points = 100 * shot.clip.hands[0].vertices()[:, ::20].reshape(-1, 3)
    points = np.r_[points, 100 * transform(shot.clip.parts[0].motion, shot.footage.rest).reshape(-1, 3)[::7]]
    on_screen = np.array([world_to_camera_view(shot.scene, shot.scene.camera, Vector(point))[:2] for point in points])
    assert on_screen.min() > 0
    assert on_screen.max() < 1
    assert np.ptp(on_screen, axis=0).max() > 0.8


def test_key_frames_span_the_clip_and_include_the_contact(shot):
    frames = shot.key_frames(8)
    assert frames == sorted(set(frames))
    assert (len(frames), frames[0], frames[-1]) == (8, 0, shot.clip.frame_count - 1)
    assert next(marker.frame for marker in shot.clip.markers if marker.name == "contact") in frames


@pytest.mark.parametrize("shot", [6], indirect=True)
def test_a_video_has_every_frame(shot, tmp_path):
    preview.dress(shot, draft=True)
    preview.save_video(shot, tmp_path / "take #1.mp4", (32, 24))
    assert [path.name for path in tmp_path.iterdir()] == ["take #1.mp4"]
    assert bpy.data.movieclips.load(str(tmp_path / "take #1.mp4")).frame_duration == shot.clip.frame_count


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp"])
def test_a_saved_picture_keeps_its_pixels_and_which_way_is_up(tmp_path, suffix):
    tiles = [np.full((32, 32, 3), shade, np.uint8) for shade in (20, 120, 200)]
    pixels = preview.grid(tiles, columns=2)
    preview.save_picture(pixels, tmp_path / f"sheet.{suffix}")
    saved = Image.open(tmp_path / f"sheet.{suffix}")
    assert saved.format == suffix.upper().replace("JPG", "JPEG")
    assert np.abs(np.asarray(saved.convert("RGB"), int) - pixels).mean() < 1.5


@pytest.mark.parametrize("steps", [False, True])
def test_a_person_is_in_the_picture_and_out_of_the_table(scene, steps):
    bpy.ops.mesh.primitive_cylinder_add(radius=0.03, depth=0.12, location=(0, 0, 0.96))
    can = bpy.context.object
    bpy.ops.handful.add_performer()
    figure = bpy.context.object
    shot = preview.Shot(scene, generate(bpy.context, Request("pick up the cylinder")), [can])
    for frame in (1, 20) if steps else ():
        figure.delta_location.y = 0.5 * (frame == 1)
        figure.keyframe_insert("delta_location", frame=frame)
    preview.dress(shot, draft=True)
    preview.strip(shot, [20], SMALL)
    head, foot = (figure.matrix_world @ figure.pose.bones[name].tail for name in ("head", "foot.L"))
    seen = [0 < world_to_camera_view(scene, scene.camera, point).y < 1 for point in (head, foot)]
    assert seen == [True, steps]
    table, body = scene.objects["Preview Table"], shot.footage.characters[0]
    edge = max((table.matrix_world @ vertex.co).y for vertex in table.data.vertices)
    assert 0.03 <= edge < body[np.abs(body[:, 2] - 0.87) < 0.02, 1].min()
