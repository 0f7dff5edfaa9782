"""Loops on first-person arms, and their export as named clips with sockets and events."""

import json

import bpy
import numpy as np
import pytest
from judges.seams import measure_seam
from small_scenes import box, choose, key, points, snapshot, takes

from handful.addon.curves import play
from handful.addon.export.gltf_clips import read_glb
from handful.addon.scene.view import read_view
from handful.cli.animate import run
from handful.cli.main import build_parser
from handful.engine.errors import HandfulError


def description_of(path):
    return json.loads(path.with_name(f"{path.name}.json").read_text("utf-8"))


def played(scene, frames, measure):
    return np.array([measure() for frame in frames if scene.frame_set(frame) is None])


def test_first_person_arms_are_closed_and_have_their_eyes_at_the_scenes_camera(scene):
    bpy.ops.object.camera_add(location=(1, 2, 1.6), rotation=(1.2, 0, 0.5))
    scene.camera = camera = bpy.context.object
    pose = camera.matrix_world.copy()
    assert bpy.ops.handful.add_first_person() == {"FINISHED"}
    [arms] = camera.children
    [skin] = arms.children
    assert camera.matrix_world == pose
    assert not any(word in bone.name for bone in arms.data.bones for word in ("head", "neck", "thigh", "pelvis"))
    left, right = (pose.inverted() @ arms.matrix_world @ arms.pose.bones[f"upper_arm.{s}"].head for s in "LR")
    assert left.x == pytest.approx(-right.x, abs=1e-4) and right.x > 0.1 and right.length < 0.3
    assert not read_view(scene, camera).sees(np.array([pose @ left, pose @ right])).any()
    shoulder = np.array(arms.data.bones["upper_arm.R"].head_local)
    uses = np.bincount([loop.edge_index for loop in skin.data.loops])
    rims = [skin.data.vertices[skin.data.edges[edge].vertices[0]].co for edge in np.flatnonzero(uses == 1)]
    assert all(np.linalg.norm(shoulder - point) > 0.1 for point in rims)  # a sleeve's hem is further down

    choose(box(centre=(1, 4, 1)))
    with pytest.raises(RuntimeError, match="outside the frame"):
        bpy.ops.handful.animate(prompt="pick it up")


def test_a_loop_on_first_person_arms_is_seamless_framed_and_exported_in_place(scene, tmp_path):
    choose(prop := box())
    bpy.ops.handful.add_first_person()
    bpy.ops.handful.animate(prompt="pick it up", loop=True)
    [take] = takes()
    arms, frames = take.character, range(take.start, take.end + 1)
    assert take.loops and not take.faults and len(take.steps) == 2
    bones = played(scene, frames, lambda: [arms.matrix_world @ bone.tail for bone in arms.pose.bones])
    seam = measure_seam(bones, 30)
    assert seam.gap < 0.01 and seam.jump < 5
    assert read_view(scene, scene.camera).sees(played(scene, frames[::5], lambda: points(prop))).all()

    key(scene.camera, "location", {1: scene.camera.location.copy(), take.end: (2, 0, 1)})
    before = snapshot()
    bpy.ops.handful.export(filepath=str(path := tmp_path / "arms.glb"), clips="TAKES", in_place=True)
    assert snapshot() == before
    document, _ = read_glb(path.read_bytes())
    [clip] = description_of(path)["clips"]
    assert (clip["name"], clip["loop"], clip["travel"][0]) == ("lift_put_down_box", True, pytest.approx(2, abs=0.01))
    [animation] = document["animations"]
    assert animation["extras"] == clip and len(document["cameras"]) == 1
    lens = next(number for number, node in enumerate(document["nodes"]) if "camera" in node)
    assert lens not in {channel["target"]["node"] for channel in animation["channels"]}


def test_another_take_of_a_cycle_starts_from_where_the_prop_stood(scene):
    choose(prop := box())
    bpy.ops.handful.animate(prompt="shake it twice", loop=True, in_hand=True)
    assert prop.location.length > 0.05
    bpy.ops.handful.another_take()
    assert takes()[-1].table_height == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_each_step_is_a_clip_in_which_the_socket_has_the_prop(scene, tmp_path, suffix):
    choose(prop := box())
    bpy.ops.handful.animate(prompt="pick it up, put it down, and pick it up", source="SCRIPTED", hand="RIGHT")
    [take], path = takes(), tmp_path / f"steps{suffix}"
    wanted = played(scene, range(take.start, take.end + 1), lambda: prop.matrix_world.translation.copy())
    bpy.ops.handful.export(filepath=str(path), clips="STEPS")
    clips = description_of(path)["clips"]
    assert [clip["name"] for clip in clips] == ["lift_box", "put_down_box", "lift_box_2"]
    assert [[event["type"] for event in clip["events"]] for clip in clips] == [["take"], ["land", "release"], ["take"]]
    ends = np.array([clip["scene_frames"] for clip in clips])
    assert [*ends[:, 0], take.end] == [take.start, *ends[:, 1]]

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.render.fps = 30
    if suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
        assert json.loads(scene.objects["Right Hand"]["handful_clips"])["clips"] == clips
    else:
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    rig, prop, clip = scene.objects["Right Hand"], scene.objects["Box"], clips[1]
    for obj in (rig, prop):
        own = (a for a in bpy.data.actions if clip["name"] in a.name and (obj.name in a.name or a.name == clip["name"]))
        action = next(own)
        slots = [slot.identifier for slot in getattr(action, "slots", ())]
        play(obj, action, next((slot for slot in slots if obj.name in slot), "".join(slots[:1])))
    socket, frames = rig.pose.bones["Socket_Right"], range(ends[1, 1] - ends[1, 0] + 1)
    places = played(scene, frames, lambda: (prop.matrix_world.translation.copy(), rig.matrix_world @ socket.head))
    np.testing.assert_allclose(places[:, 0], wanted[ends[1, 0] - take.start :][: len(frames)], atol=1e-4)
    held = places[: clip["events"][1]["frame"] + 1]
    np.testing.assert_allclose(held[:, 0], held[:, 1], atol=1e-4)
    assert socket.parent.name == "right_wrist" and np.linalg.norm(places[-1, 0] - places[-1, 1]) > 0.01


def test_clips_that_cannot_be_written_are_refused(scene, tmp_path, mug_path):
    choose(box())
    for name, reason in (("box.usdc", "USD holds one"), ("box.glb", "No take")):
        with pytest.raises(RuntimeError, match=reason):
            bpy.ops.handful.export(filepath=str(tmp_path / name), clips="STEPS")
    with pytest.raises(HandfulError, match="Named clips go into"):
        run(build_parser().parse_args(["animate", str(mug_path), "hold it", "--clips=steps", "-o", "clip.npz"]))
    assert not any(tmp_path.iterdir())


def test_the_command_writes_a_first_person_idle(mug_path, tmp_path):
    options = ["--first-person", "--in-hand", "--loop", "--clips", "steps", "-o", str(path := tmp_path / "idle.gltf")]
    assert run(build_parser().parse_args(["animate", str(mug_path), "hold it", *options]))["loop"]
    [animation] = json.loads(path.read_text("utf-8"))["animations"]
    assert animation["name"].startswith("idle_") and animation["extras"]["loop"] and animation["extras"]["held"]
