"""The `handful` command, run as a user runs it: in a process of its own, which has to end."""

import json
import os
import shutil
import signal
import struct
import subprocess
import sys
import time
from dataclasses import replace

import bpy
import numpy as np
import pytest
import trimesh
from PIL import Image

import handful
from handful.addon.curves import curves_of
from handful.addon.scene.geometry import read_meshes
from handful.cli.animate import run as run_in_process
from handful.cli.animate import summary
from handful.cli.blender_files import IMPORTERS
from handful.cli.main import build_parser

PROMPT = "pick up the carton"
CARTON = np.array([[0.1, 0.2, 0.0], [0.15, 0.26, 0.12]])  # metres, Z up
TO_Y_UP = trimesh.transformations.rotation_matrix(-np.pi / 2, [1, 0, 0])


def run(*arguments, python_options=()):
    command = [sys.executable, *python_options, "-m", "handful.cli", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)


def animate(*arguments):
    result = run("animate", *arguments, "--json")
    assert result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr
    return json.loads(result.stdout)


def animate_here(*arguments):
    """In this process, which spares the start of another where the process is not what is tested."""
    return json.loads(
        json.dumps(run_in_process(build_parser().parse_args(["animate", *map(str, arguments), "--json"])))
    )


def refusal(*arguments):
    result = run("animate", *arguments)
    assert result.returncode in (1, 2)
    assert result.stdout == ""
    (sentence,) = result.stderr.splitlines()
    assert sentence.endswith(".")
    return sentence


def carton():
    return trimesh.creation.box(bounds=CARTON)


@pytest.fixture
def carton_path(tmp_path):
    carton().export(tmp_path / "carton.ply")
    return tmp_path / "carton.ply"


def add_object(name, mesh):
    data = bpy.data.meshes.new(name)
    data.from_pydata(mesh.vertices.tolist(), [], mesh.faces.tolist())
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def scene_with_carton(scale=1):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    add_object("Carton", carton().apply_scale(scale))
    return bpy.context.scene


def box_at(name, frame):
    bpy.context.scene.frame_set(frame)
    (mesh,) = read_meshes(bpy.context, [bpy.data.objects[name]]).values()
    return np.array([mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)])


def test_python_and_the_command_give_the_same_clip_whatever_the_output(tmp_path, mug_path):
    clip = handful.animate(mug_path, "pick up the mug", seed=3)
    as_npz = animate(mug_path, "pick up the mug", "--seed", 3, "-o", tmp_path / "take.npz")
    as_blend = animate(mug_path, "pick up the mug", "--seed", 3, "-o", tmp_path / "take.blend")

    assert {**as_npz, "output": None} == {**as_blend, "output": None}
    assert as_npz["reading"] == list(clip.reading) != []
    assert as_npz["check"] == {"figures": clip.check.figures, "faults": []}
    np.testing.assert_array_equal(handful.load_clip(tmp_path / "take.npz").hands[0].pose, clip.hands[0].pose)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "take.blend"))
    scene, middle = bpy.context.scene, clip.frame_count // 2
    assert (scene.frame_start, scene.frame_end, scene.render.fps) == (1, clip.frame_count, 30)
    assert len(bpy.data.objects["Mug"].material_slots) == 3
    scene.frame_set(1 + middle)
    (skin,) = read_meshes(bpy.context, [obj for obj in scene.objects if obj.find_armature()]).values()
    np.testing.assert_allclose(skin.vertices, clip.hands[0].vertices()[middle], atol=5e-4)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["take.blend", "take.npz"]


def test_a_glb_holds_one_animation_of_the_hand_and_the_prop(tmp_path, carton_path):
    result = animate(carton_path, PROMPT, "-o", tmp_path / "take.glb", "--fps", 24)
    contents = (tmp_path / "take.glb").read_bytes()
    header = json.loads(contents[20 : 20 + struct.unpack_from("<I", contents, 12)[0]])
    (animation,) = header["animations"]
    moved = {header["nodes"][channel["target"]["node"]]["name"] for channel in animation["channels"]}
    assert {"carton", "right_index1"} <= moved
    assert len(header["skins"]) == 1
    seconds = max(header["accessors"][sampler["input"]]["max"][0] for sampler in animation["samplers"])
    assert seconds == pytest.approx((result["frames"] - 1) / 24)


@pytest.mark.parametrize("suffix", ["fbx", "usdz"])
def test_an_export_plays_the_clip(tmp_path, carton_path, scripted_clip, suffix):
    path = tmp_path / f"take.{suffix}"
    options = ["-o", str(path), "--source", "scripted", "--frame", "100", "--keys", "dense", "--verbose"]
    run_in_process(build_parser().parse_args(["animate", str(carton_path), PROMPT, *options]))
    bpy.ops.wm.read_factory_settings(use_empty=True)
    IMPORTERS[path.suffix](filepath=str(path), **({"anim_offset": 0} if suffix == "fbx" else {}))
    bpy.context.scene.frame_set(100 + scripted_clip.frame_count - 1)
    (skin,) = read_meshes(bpy.context, [obj for obj in bpy.data.objects if obj.find_armature()]).values()
    np.testing.assert_allclose(skin.vertices, scripted_clip.hands[0].vertices()[-1], atol=1e-3)


def test_hands_follow_the_prop_of_a_blend(tmp_path, carton_path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_cube_add(size=0.06)
    for frame, height in ((40, 0), (60, 0.2)):
        bpy.context.object.location.z = height
        bpy.context.object.keyframe_insert("location", frame=frame)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "keyed.blend"))
    words = ["", "--take-frame", "36", "--json"]
    result = run_in_process(build_parser().parse_args(["animate", str(tmp_path / "keyed.blend"), *words]))
    assert [(contact["first"], contact["last"]) for contact in result["hands"][0]["contacts"]] == [(35, 59)]
    with pytest.raises(handful.HandfulError, match="FBX or USD file only"):
        run_in_process(build_parser().parse_args(["animate", str(carton_path), *words]))


def test_keys_and_tie_reach_the_bake(tmp_path, carton_path):
    def bake(*options):
        arguments = ["animate", str(carton_path), PROMPT, "-o", str(tmp_path / "take.blend"), "--verbose", *options]
        run_in_process(build_parser().parse_args(arguments))
        keys = sum(len(curve.keyframe_points) for curve in curves_of(bpy.data.objects["Right Hand"]))
        return keys, any(constraint.type == "CHILD_OF" for obj in bpy.data.objects for constraint in obj.constraints)

    (sparse, tied), (dense, loose) = bake("--tie"), bake("--keys", "dense")
    assert (tied, loose) == (True, False)
    assert sparse < dense / 2


def write_obj(path):
    carton().apply_transform(TO_Y_UP).export(path)


def write_millimetre_stl(path):
    carton().apply_transform(TO_Y_UP).apply_scale(1000).export(path)
    return "--up", "Y", "--units", "mm"


def write_fbx(path):
    scene_with_carton()
    bpy.ops.export_scene.fbx(filepath=str(path))


def write_centimetre_usd(path):
    mesh = carton().apply_transform(TO_Y_UP).apply_scale(100)
    path.write_text(
        f"""#usda 1.0
(
    metersPerUnit = 0.01
    upAxis = "Y"
)
def Mesh "Carton" {{
    int[] faceVertexCounts = {[3] * len(mesh.faces)}
    int[] faceVertexIndices = {mesh.faces.ravel().tolist()}
    point3f[] points = {list(map(tuple, mesh.vertices.tolist()))}
}}
"""
    )


def write_centimetre_blend(path):
    scene_with_carton(100).unit_settings.scale_length = 0.01
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("obj", write_obj),
        ("stl", write_millimetre_stl),
        ("fbx", write_fbx),
        ("usda", write_centimetre_usd),
        ("blend", write_centimetre_blend),
    ],
)
def test_each_format_comes_in_upright_and_at_its_real_size(tmp_path, suffix, write):
    path = tmp_path / f"Carton.{suffix}"
    options = write(path) or ()
    result = animate_here(path, PROMPT, "-o", tmp_path / "take.blend", *options)
    assert result["hands"][0]["scale"] == 1
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "take.blend"))
    np.testing.assert_allclose(box_at("Carton", 1), CARTON, atol=1e-5)
    assert max(box_at("Carton", frame)[0, 2] for frame in range(1, result["frames"], 5)) > 0.03


def test_a_giant_in_a_file_that_blender_reads_gets_a_note_on_units(tmp_path):
    scene_with_carton(100)
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "carton.fbx"))
    assert "--units (`units=` in Python) to cm (0.12 m)" in animate_here(tmp_path / "carton.fbx", PROMPT)["notes"][-1]


def test_a_blend_keeps_its_frame_rate_and_current_frame_and_runs_no_script(tmp_path):
    scene = scene_with_carton()
    scene.render.fps, scene.frame_current = 25, 40
    script = bpy.data.texts.new("startup.py")
    script.write(f"open({str(tmp_path / 'ran')!r}, 'w')")
    script.use_module = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    result = animate(tmp_path / "shot.blend", PROMPT, "-o", tmp_path / "take.blend")
    assert not (tmp_path / "ran").exists()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "take.blend"), use_scripts=False)
    assert result["fps"] == bpy.context.scene.render.fps == 25
    assert min(marker.frame for marker in bpy.context.scene.timeline_markers) == 40 + result["markers"][0]["frame"]


@pytest.mark.parametrize("suffix", ["glb", "blend"])
def test_only_the_named_object_of_several_moves(tmp_path, suffix):
    scene_with_carton()
    add_object("Brick", carton().apply_translation([0.4, 0, 0]))
    add_object("Table", trimesh.creation.box(bounds=[[-1, -1, -0.7], [1, 1, 0]]))
    path = tmp_path / f"kitchen.{suffix}"
    (bpy.ops.export_scene.gltf if suffix == "glb" else bpy.ops.wm.save_as_mainfile)(filepath=str(path))
    assert "'Brick', 'Carton' or 'Table'" in refusal(path, "pick it up", "-o", tmp_path / "take.blend")

    assert "'Carton'" in animate_here(path, PROMPT)["notes"][0]
    assert animate_here(path, "pick it up", "--prop", "brick", "-o", tmp_path / "take.blend")["parts"] == ["Brick"]
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "take.blend"))
    assert [obj.name for obj in bpy.data.objects if obj.type == "MESH" and obj.animation_data] == ["Brick"]


def test_objects_that_share_a_name_in_an_obj_all_move(tmp_path):
    halves = [box.export(file_type="obj") for box in (carton(), carton().apply_translation([0.03, 0, 0]))]
    vertices = [line for half in halves for line in half.splitlines() if line.startswith("v ")]
    faces = ["\n".join("f {} {} {}".format(*face) for face in carton().faces + first) for first in (1, 9)]
    (tmp_path / "carton.obj").write_text(
        "\n".join(["o Part", *vertices[:8], faces[0], "o Part", *vertices[8:], faces[1]])
    )
    animate_here(tmp_path / "carton.obj", PROMPT, "--up", "z", "--allow-faults", "-o", tmp_path / "take.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "take.blend"))
    assert bpy.data.objects["Part"].animation_data
    assert bpy.data.objects["Part.001"].animation_data


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_a_video_can_be_interrupted_and_leaves_no_file(tmp_path, carton_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-m", "handful.cli", "animate", carton_path, PROMPT, "--preview", tmp_path / "take.mp4"]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(scratch)}) as process:
        while process.poll() is None and not list(scratch.glob("*/*.mp4")):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
    assert process.returncode == -signal.SIGINT
    assert sorted(tmp_path.iterdir()) == [carton_path, scratch]


def test_every_option_reaches_the_clip(tmp_path, carton_path):
    options = ["--hand", "left", "--fps", 25, "--seconds", 4, "--hand-size", 0.9, "--seed", 5, "--allow-faults"]
    result = animate_here(carton_path, PROMPT, *options, "--mid-air", "--performer", 0.55, 0.2, 0, -90)
    assert (result["seed"], result["fps"], result["stage"]["mid_air"]) == (5, 25, True)
    assert result["frames"] == pytest.approx(100, abs=1)
    assert [(hand["side"], hand["scale"]) for hand in result["hands"]] == [("left", 0.9)]
    assert result["stage"]["performer"]["heading"] == pytest.approx(-np.pi / 2)
    result = animate_here(carton_path, PROMPT, "--scale", 1.1, "--table-height", -0.001, "--allow-faults")
    assert (result["hands"][0]["scale"], result["stage"]["table_height"]) == (1.1, -0.001)


def test_the_summary_and_the_json_name_the_source(carton_path, tmp_path):
    result = run("animate", carton_path, PROMPT, "--source", "scripted", "-o", tmp_path / "take.npz")
    assert "fps, scripted, " in result.stdout
    assert animate(carton_path, PROMPT, "--source", "scripted")["source"] == "scripted"


@pytest.fixture(scope="module")
def scripted_clip():
    return handful.animate(carton(), PROMPT, source="scripted")


@pytest.mark.parametrize(
    ("mesh", "output"),
    [("carton.ply", "take.npz"), ("carton.ply", "take.glb"), ("carton.ply", "take.blend"), ("in.blend", "take.blend")],
)
def test_the_source_and_the_models_reach_the_engine(tmp_path, monkeypatch, carton_path, scripted_clip, mesh, output):
    """In this process, so that a stand-in for the engine can see its request."""
    requests, models = [], tmp_path / "private-models"

    def engine(subject, request, progress=None):
        requests.append(request)
        return replace(scripted_clip, source="learned")

    monkeypatch.setattr("handful.api.animate_subject", engine)
    monkeypatch.setattr("handful.engine.animate.animate", engine)
    scene_with_carton()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"))
    options = ["-o", str(tmp_path / output), "--source", "learned", "--models", str(models), "--verbose"]
    result = run_in_process(build_parser().parse_args(["animate", str(tmp_path / mesh), PROMPT, *options]))
    assert [(request.source, request.models) for request in requests] == [("learned", models)]
    assert result["source"] == "learned"
    assert "fps, learned, " in summary(result)
    assert models.name not in json.dumps(result)


def test_a_contact_sheet_is_rendered_and_stays_out_of_the_blend(tmp_path, carton_path):
    sheet = tmp_path / "prise #1 {été}.png"
    result = run("animate", carton_path, PROMPT, "-o", tmp_path / "take.blend", "--preview", sheet, "--draft")
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["Read", "Clip:", "Check:", "Wrote", "Wrote"]
    assert Image.open(sheet).size == (1612, 908)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "take.blend"))
    assert {obj.type for obj in bpy.data.objects} == {"MESH", "ARMATURE"}


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["animate", "--help"], {"numpy", "bpy"}), (["animate", "{}", PROMPT, "--json"], {"bpy"})],
    ids=["help", "no Blender file"],
)
def test_nothing_is_imported_that_is_not_needed(carton_path, arguments, unwanted):
    result = run(*(argument.format(carton_path) for argument in arguments), python_options=["-Ximporttime"])
    assert result.returncode == 0
    assert not unwanted & {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["", "-o", "take.npz"], "prompt|Type|Say"),
        (["juggle", "-o", "take.blend"], "juggle"),
        ([PROMPT], "with -o"),
        ([PROMPT, "-o", "take.abc"], ".blend, .glb, .gltf, .fbx"),
        ([PROMPT, "--preview", "take.gif"], ".mp4"),
        ([PROMPT, "--json", "--fps", "nan"], "--fps"),
        ([PROMPT, "-o", "take.blend", "--frame", "99999999999"], "from 0 to"),
        ([PROMPT, "--json", "--source", "raw"], "--source"),
        ([PROMPT, "--json", "--seconds", "0"], "more than 0"),
        ([PROMPT, "-o", "take.npz", "--seed", "-1"], "seed"),
        ([PROMPT, "-o", "take.npz", "--prop", "Cup"], "only 'carton'"),
        ([PROMPT, "-o", "carton.ply/take.blend"], "Cannot write"),
    ],
)
def test_bad_arguments_get_one_sentence_and_no_file(tmp_path, monkeypatch, carton_path, arguments, cause):
    monkeypatch.chdir(tmp_path)
    sentence = refusal(carton_path, *arguments)
    assert any(words in sentence for words in cause.split("|"))
    assert list(tmp_path.iterdir()) == [carton_path]


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("stl", write_millimetre_stl),
        ("fbx", write_fbx),
        ("usda", write_centimetre_usd),
        ("blend", write_centimetre_blend),
    ],
)
def test_a_file_cut_short_gets_one_sentence_and_the_old_output_stays(tmp_path, suffix, write):
    path = tmp_path / f"cut.{suffix}"
    write(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    (tmp_path / "take.blend").write_text("an earlier take")
    assert path.name in refusal(path, PROMPT, "-o", tmp_path / "take.blend")
    assert (tmp_path / "take.blend").read_text() == "an earlier take"


def test_a_draco_gltf_is_refused_with_the_cause(tmp_path):
    header = json.loads(trimesh.exchange.gltf.export_gltf(carton().scene(), embed_buffers=True)["model.gltf"])
    for accessor in header["accessors"]:  # Draco moves the data from the accessors into its extension
        del accessor["bufferView"]
    compressed = {"bufferView": 0, "attributes": {"POSITION": 0}}
    header["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": compressed}
    (tmp_path / "small.gltf").write_text(json.dumps(header))
    assert "without Draco" in refusal(tmp_path / "small.gltf", PROMPT, "-o", tmp_path / "take.npz")


def test_the_input_is_never_overwritten(tmp_path, mug_path):
    shutil.copy(mug_path, tmp_path / "mug.glb")
    (tmp_path / "folder").mkdir()
    assert "is the input" in refusal(tmp_path / "mug.glb", PROMPT, "-o", tmp_path / "folder" / ".." / "mug.glb")


def test_verbose_shows_the_traceback_and_still_exits(tmp_path, carton_path):
    result = run("animate", carton_path, "juggle", "-o", tmp_path / "take.blend", "--verbose")
    assert (result.returncode, result.stdout) == (1, "")
    assert "Traceback" in result.stderr


def test_with_json_a_refusal_is_json_too(tmp_path):
    result = run("animate", tmp_path / "absent.obj", PROMPT, "--json")
    assert result.returncode == 1
    assert "absent.obj" in json.loads(result.stdout)["error"]


def test_a_blend_goes_on_from_a_take_that_removed_a_cap(tmp_path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bottle = add_object("Bottle", trimesh.creation.cylinder(0.033, segment=[[0, 0, 0], [0, 0, 0.15]]))
    add_object("Cap", trimesh.creation.cylinder(0.02, segment=[[0, 0, 0.15], [0, 0, 0.175]])).parent = bottle
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shut.blend"))
    opened = animate_here(tmp_path / "shut.blend", "open the bottle", "-o", tmp_path / "open.blend")
    assert opened["parts"] == ["Bottle", "Cap"]
    for name, side in (("Bottle", "right"), ("Cap", "left")):
        result = animate_here(tmp_path / "open.blend", f"put the {name} down", "--frame", opened["frames"])
        assert result["parts"] == [name]
        assert [hand["side"] for hand in result["hands"] if hand["contacts"]] == [side]
