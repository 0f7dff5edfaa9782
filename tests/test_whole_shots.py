"""Several props and two performers, through Python and the command."""

import json

import bpy
import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

import handful
from handful.addon.scene.geometry import read_meshes
from handful.cli.animate import run, summary
from handful.cli.blender_files import IMPORTERS
from handful.cli.main import build_parser
from handful.cli.people import chosen_people
from handful.engine.arrays import transform
from handful.engine.formats import Convention
from handful.engine.io.mesh_file import bounds, select
from handful.engine.io.mesh_set import read_mesh_set

PROMPT = "Anna gives the can to Ben, then Anna picks up the box"
PEOPLE = ["--person", "Anna", 0, 0.44, 0, 0, "--person", "Ben", 0, -0.55, 0, 180]


def box(low, high):
    return trimesh.creation.box(bounds=[low, high])


def can():
    return trimesh.creation.cylinder(0.03, segment=[[0, 0, 0], [0, 0, 0.12]])


def parse(*arguments):
    return build_parser().parse_args(["animate", *map(str, arguments), "--json"])


@pytest.fixture(scope="module")
def tea_table():
    """Every box but the jar's touches another. All are under one root, as a download has them."""
    scene = trimesh.Scene()
    scene.graph.update("Root")
    scene.graph.update("Teapot", "Root")
    pieces = {
        "Object_1": ("Teapot", (0, 0, 0), (0.2, 0.12, 0.1)),
        "Object_2": ("Teapot", (0.07, 0.03, 0.1), (0.13, 0.09, 0.12)),
        "Saucer": ("Root", (0.19, 0, 0), (0.33, 0.14, 0.01)),
        "Cup": ("Root", (0.22, 0.03, 0.01), (0.3, 0.11, 0.08)),
        "Torus": ("Root", (0.3, 0.06, 0.02), (0.32, 0.07, 0.07)),
        "Spoon": ("Root", (0.2, 0.1, 0), (0.3, 0.25, 0.015)),
        "Jar": ("Root", (-0.3, 0, 0), (-0.23, 0.07, 0.1)),
        "Lid": ("Root", (-0.3, 0, 0.1), (-0.23, 0.07, 0.11)),
    }
    for name, (parent, low, high) in pieces.items():
        scene.add_geometry(box(low, high), node_name=name, parent_node_name=parent)
    return read_mesh_set(scene, Convention())


TEAPOT, CUP, JAR = {"Teapot": ["Object_1", "Object_2"]}, {"Cup": ["Cup", "Torus"]}, {"Jar": ["Jar", "Lid"]}


@pytest.mark.parametrize(
    ("prompt", "wanted", "props"),
    [
        ("drink from the cup", [], CUP),
        ("pour the pot into the cup", [], TEAPOT),
        ("stir the cup with the spoon, then drink from the cup", [], {"Spoon": ["Spoon"], **CUP}),
        ("shake the jar, then pour the teapot into the cup", [], JAR | TEAPOT),
        ("pick it up, then shake the jar", ["Spoon"], {"Spoon": ["Spoon"], **JAR}),
        ("put it on the teapot", ["Spoon"], {"Spoon": ["Spoon"], **TEAPOT}),
        ("drink from the cup, then twist the lid off the jar", [], CUP | JAR),
        ("pick up the lid", [], JAR),
    ],
)
def test_each_prop_that_a_prompt_names_has_its_own_pieces_and_no_neighbour(tea_table, prompt, wanted, props):
    selection = select(tea_table, prompt, wanted)
    found = [(prop.name, [piece.name for piece in prop.pieces]) for prop in (selection.subject, *selection.props)]
    assert found == list(props.items())
    loose = [mesh.name for mesh in selection.staged(handful.Stage()).objects]
    assert len(loose) + sum(map(len, props.values())) == len(tea_table)


def test_a_list_or_a_dict_names_and_places_its_meshes(tmp_path):
    can().export(tmp_path / "can.ply")
    pair = trimesh.Scene({"can": box((0, 0, 0), (0.1, 0.1, 0.1)), "Far": box((0.2, 0, 0), (0.3, 0.1, 0.1))})
    carton = box((0, 0, 0), (0.05, 0.05, 0.1))
    meshes = {"can": tmp_path / "can.ply", "Box": ((carton.vertices, carton.faces), (0.2, 0, 0)), "Toy": pair}
    objects = read_mesh_set(meshes, Convention())
    assert [(item.mesh.name, item.parents) for item in objects[:3]] == [("can", ()), ("Box", ()), ("Far", ("Toy",))]
    np.testing.assert_allclose(bounds(objects[1].mesh), carton.bounds + np.array([0.2, 0, 0]))
    assert [len(select(objects, f"pick up the {name}").subject.pieces) for name in meshes] == [1, 1, 2]
    listed = [(tmp_path / "can.ply", np.eye(4)), handful.Mesh("Box", carton.vertices, carton.faces)]
    assert [item.mesh.name for item in read_mesh_set(listed, Convention())] == ["can", "Box"]


@pytest.mark.parametrize(
    ("meshes", "message"),
    [
        (["a.ply", "b.ply"], "'a' and 'b' both stand at the origin"),
        (["a.ply", "a.ply"], "Two meshes are named 'a'"),
        ([can(), can()], "needs a name"),
        ({}, "needs a name"),
        ({"Can": ("a.ply", (1, 2))}, "place of 'Can' must be"),
    ],
)
def test_an_unclear_set_of_meshes_is_refused(tmp_path, monkeypatch, meshes, message):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        can().export(f"{name}.ply")
    with pytest.raises(handful.HandfulError, match=message):
        handful.animate(meshes, "pick up the can")


@pytest.mark.parametrize(
    ("prompt", "options", "performer", "partners"),
    [
        (PROMPT, PEOPLE, "Anna", ["Ben"]),
        (PROMPT, [*PEOPLE, "--performer", 1, 0, 0, 90], "", ["Anna", "Ben"]),
        ("pick up the can", PEOPLE[:6], "Anna", []),
        ("Anna picks up the can", PEOPLE[:6], "Anna", []),
        ("give the can to Anna", PEOPLE[:6], None, ["Anna"]),
    ],
)
def test_the_first_person_performs_unless_someone_else_does(prompt, options, performer, partners):
    first, others = chosen_people(parse("can.ply", prompt, *options))
    assert (first and first.name, [other.name for other in others]) == (performer, partners)


@pytest.mark.parametrize("options", [["Ben", 0, 0, "nan", 0], ["ANNA", 0, 0, 0, 0], [" ", 0, 0, 0, 0]])
def test_a_person_needs_a_name_of_their_own_and_a_place(options, capsys):
    with pytest.raises(SystemExit):
        parse("can.ply", PROMPT, *PEOPLE[:6], "--person", *options)
    assert "--person: needs" in capsys.readouterr().err


@pytest.fixture(scope="module")
def table_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("shot") / "table.glb"
    scene = trimesh.Scene({"Can": can(), "Box": box((0.2, 0.05, 0), (0.25, 0.11, 0.1))})
    scene.apply_transform(trimesh.transformations.rotation_matrix(-np.pi / 2, [1, 0, 0])).export(path)
    return path


@pytest.fixture(scope="module")
def clip(table_path):
    anna, ben = np.array([[0, 0.44, 0], [0, -0.55, 0]])
    people = handful.Performer(anna, name="Anna"), handful.Performer(ben, np.pi, name="Ben")
    return handful.animate(table_path, PROMPT, stage=handful.Stage(performer=people[0], partners=people[1:]))


def test_python_gives_each_performer_their_prop(clip):
    assert ([part.name for part in clip.parts], clip.check.faults) == (["Can", "Box"], ())
    last = {
        (hand.performer, c.part or "Can")
        for hand in clip.hands
        for c in hand.contacts
        if c.last == clip.frame_count - 1
    }
    assert last == {("Ben", "Can"), ("", "Box")}


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".fbx"])
def test_the_commands_file_shows_every_prop_and_hand_where_python_has_them(clip, table_path, tmp_path, suffix):
    result = json.loads(json.dumps(run(parse(table_path, PROMPT, *PEOPLE, "-o", tmp_path / f"shot{suffix}"))))
    assert "Anna's" in summary(result) and "Ben's" in summary(result)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    IMPORTERS[suffix](filepath=str(tmp_path / f"shot{suffix}"))
    bpy.context.scene.frame_set(clip.frame_count + 5)
    meshes = read_meshes(bpy.context, [obj for obj in bpy.context.scene.objects if obj.visible_get()])
    shown = KDTree(np.concatenate([mesh.vertices for mesh in meshes.values()]))
    rest = {item.mesh.name: item.mesh.vertices for item in read_mesh_set(table_path, Convention())}
    expected = [transform(part.motion[-1], rest[part.name]) for part in clip.parts]
    for points in (*expected, *(hand.vertices()[-1, ::10] for hand in clip.hands)):
        assert shown.query(points)[0].max() < 0.004
