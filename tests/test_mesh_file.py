import codecs

import numpy as np
import pytest
import trimesh

from handful import HandfulError
from handful.engine.formats import Convention
from handful.engine.io.mesh_file import read_objects, select

Z_TO_Y_UP = trimesh.transformations.rotation_matrix(-np.pi / 2, [1, 0, 0])
BOUNDS = np.array([[0.01, 0.02, 0.0], [0.05, 0.08, 0.12]])
WRITERS = {
    "obj": ("obj", {}),
    "ply": ("ply", {}),
    "text.ply": ("ply", {"encoding": "ascii"}),
    "stl": ("stl", {}),
    "text.stl": ("stl_ascii", {}),
    "glb": ("glb", {}),
}


def box(low, high):
    return trimesh.creation.box(bounds=np.array([low, high], float))


def written(folder, kind, mesh):
    file_type, options = WRITERS[kind]
    contents = mesh.export(file_type=file_type, **options)
    path = folder / f"carton.{kind}"
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


def bounds(source, **convention):
    (item,) = read_objects(source, Convention(**convention))
    return np.array([item.mesh.vertices.min(axis=0), item.mesh.vertices.max(axis=0)])


@pytest.mark.parametrize("kind", WRITERS)
def test_each_format_stands_upright_in_metres(tmp_path, kind):
    mesh = box(*BOUNDS).apply_transform(Z_TO_Y_UP if kind in ("obj", "glb") else np.eye(4))
    np.testing.assert_allclose(bounds(written(tmp_path, kind, mesh)), BOUNDS, atol=1e-7)


@pytest.mark.parametrize("kind", ["obj", "stl", "glb"])
def test_up_and_units_can_be_overruled(tmp_path, kind):
    path = written(tmp_path, kind, box(*BOUNDS * 1000))
    np.testing.assert_allclose(bounds(path, up="z", units="mm"), BOUNDS, atol=1e-7)


@pytest.mark.parametrize("up", "xyz")
def test_turning_upright_never_mirrors(up):
    turn = np.array(Convention(up=up).matrix("z"))[:3, :3]
    assert np.linalg.det(turn) == pytest.approx(1)
    assert turn[2, "xyz".index(up)] == 1


def test_geometry_in_memory_is_taken_as_it_is():
    mesh = box(*BOUNDS)
    for source in (mesh, mesh.scene(), (mesh.vertices, mesh.faces), [mesh.vertices.tolist(), mesh.faces.tolist()]):
        np.testing.assert_allclose(bounds(source), BOUNDS)


def test_quads_are_split():
    (item,) = read_objects(([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [[0, 1, 2, 3]]), Convention())
    assert item.mesh.faces.shape == (2, 3)


def test_an_object_with_several_materials_stays_one_object(mug_path):
    (item,) = read_objects(mug_path, Convention())
    assert item.mesh.name == "Mug"
    assert np.ptp(item.mesh.vertices[:, 2]) == pytest.approx(0.098, abs=0.001)


@pytest.mark.parametrize("kind", ["obj", "ply", "stl", "text.stl"])
def test_a_nameless_object_takes_the_name_of_its_file(tmp_path, kind):
    path = written(tmp_path, kind, box(*BOUNDS))
    assert read_objects(path, Convention())[0].mesh.name == path.stem


def test_an_obj_is_parted_by_object_and_not_by_material(tmp_path):
    faces = "usemtl Red\nf 1 2 3\nusemtl Blue\nf 1 2 4\n"
    (tmp_path / "two.obj").write_text(f"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\no Lid\n{faces}o Jar\n{faces}")
    objects = read_objects(tmp_path / "two.obj", Convention())
    assert [(item.mesh.name, len(item.mesh.faces)) for item in objects] == [("Jar", 2), ("Lid", 2)]


def test_the_solids_of_an_stl_are_one_object(tmp_path):
    path = written(tmp_path, "text.stl", box(*BOUNDS))
    path.write_text(f"{path.read_text()}\n" * 2)
    assert [len(item.mesh.faces) for item in read_objects(path, Convention())] == [24]


def test_a_gltf_without_its_buffers_says_so(tmp_path):
    (tmp_path / "alone.gltf").write_bytes(trimesh.exchange.gltf.export_gltf(box(*BOUNDS).scene())["model.gltf"])
    with pytest.raises(HandfulError, match="another file that is not beside it"):
        read_objects(tmp_path / "alone.gltf", Convention())


def test_a_mirrored_instance_keeps_its_faces_outward():
    scene = trimesh.Scene()
    scene.add_geometry(box(*BOUNDS), transform=np.diag([-1.0, 1, 1, 1]))
    (item,) = read_objects(scene, Convention())
    assert trimesh.Trimesh(item.mesh.vertices, item.mesh.faces).volume > 0


@pytest.mark.parametrize("kind", ["obj", "text.ply", "text.stl"])
@pytest.mark.parametrize("newline", [b"\r\n", b" \n"], ids=["windows", "trailing space"])
def test_line_endings_do_not_matter(tmp_path, kind, newline):
    path = written(tmp_path, kind, box(*BOUNDS))
    path.write_bytes(path.read_bytes().replace(b"\n", newline))
    np.testing.assert_allclose(bounds(path, up="z"), BOUNDS, atol=1e-7)


@pytest.mark.parametrize(
    "start", [codecs.BOM_UTF8, "# café\n".encode("latin-1"), b"# C:\\scans\\\n"], ids=["BOM", "Latin-1", "folder"]
)
def test_an_obj_from_windows_keeps_its_first_vertex(tmp_path, start):
    (tmp_path / "A.OBJ").write_bytes(start + b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\n")
    (item,) = read_objects(tmp_path / "A.OBJ", Convention())
    assert item.mesh.vertices.shape == (4, 3)


@pytest.mark.parametrize("kind", [kind for kind in WRITERS if kind != "obj"])
@pytest.mark.parametrize("share", [0, 0.05, 0.3, 0.6, 0.9])
def test_a_file_cut_short_is_refused_by_name(tmp_path, kind, share):
    path = written(tmp_path, kind, trimesh.creation.icosphere(2))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(HandfulError, match=rf"^carton\.{kind} .*cut short"):
        read_objects(path, Convention())


@pytest.mark.parametrize("ending", ["", "f 1 2", "f 1 2 9"])
def test_an_obj_cut_short_is_refused_where_that_shows(tmp_path, ending):
    (tmp_path / "cut.obj").write_text(f"v 0 0 0\nv 1 0 0\nv 0 1 0\n{ending}")
    with pytest.raises(HandfulError, match="cut short"):
        read_objects(tmp_path / "cut.obj", Convention())


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("absent.obj", "no file at absent.obj"),
        ("mug.txt", "must end in .obj, .ply"),
        ("mug.fbx", "Only Blender"),
        (None, "not NoneType"),
        ((np.zeros((3, 2)), [[0, 1, 2]]), r"shape \(V, 3\)"),
        ((np.eye(3), []), "no faces"),
        ((np.eye(3), [[0.0, 1.0, 2.0]]), "must be integers"),
        ((np.eye(3), [[1, 2, 3]]), "counted from 0"),
        ((np.eye(3), [[0, 1, 2], [0, 1]]), "equal rows"),
    ],
)
def test_what_is_not_a_mesh_is_refused(source, message):
    with pytest.raises(HandfulError, match=message):
        read_objects(source, Convention())


def test_unknown_units_list_the_known_ones():
    with pytest.raises(HandfulError, match="m, cm, mm, in or ft, not 'furlong'"):
        Convention(units="furlong")


@pytest.fixture(params=["obj", "glb"])
def kitchen(request, tmp_path):
    """A jar with a lid, and a bowl, on a table."""
    objects = {
        "Table": box((-0.6, -0.4, 0), (0.6, 0.4, 0.7)),
        "Jam_Jar.001": box((0, 0, 0.7), (0.07, 0.07, 0.8)),
        "Lid": box((0, 0, 0.8), (0.07, 0.07, 0.81)),
        "Bowl": box((0.2, 0, 0.7), (0.35, 0.15, 0.76)),
    }
    trimesh.Scene(objects).export(tmp_path / f"kitchen.{request.param}")
    return read_objects(tmp_path / f"kitchen.{request.param}", Convention(up="z"))


@pytest.mark.parametrize(
    ("prompt", "wanted", "pieces"),
    [
        ("pick up the BOWL", [], ["Bowl"]),
        ("pour the jam jar into the bowl", [], ["Jam_Jar.001", "Lid"]),
        ("twist off the lid and put it on Table", [], ["Jam_Jar.001", "Lid"]),
        ("pick it up", ["lid"], ["Lid"]),
        ("pick up the bowl", ["jam*", "Lid"], ["Jam_Jar.001", "Lid"]),
    ],
)
def test_the_prop_is_chosen_and_the_rest_is_the_stage(kitchen, prompt, wanted, pieces):
    selection = select(kitchen, prompt, wanted)
    assert [piece.name for piece in selection.subject.pieces] == pieces
    assert selection.subject.name == pieces[0]
    assert len(selection.others) == 4 - len(pieces)
    assert bool(selection.notes) == (not wanted)


@pytest.mark.parametrize(
    ("prompt", "wanted"),
    [("pick it up", []), ("pour it into Bowl", []), ("lift it", ["Cup"])],
)
def test_an_unclear_choice_lists_the_objects(kitchen, prompt, wanted):
    with pytest.raises(HandfulError, match="'Bowl', 'Jam_Jar"):
        select(kitchen, prompt, wanted)


def test_a_prompt_that_names_objects_and_cannot_be_done_is_refused_for_that(kitchen):
    with pytest.raises(HandfulError, match='cannot do "swap'):
        select(kitchen, "swap the bowl and the jam jar")


def test_a_parent_brings_its_children():
    scene = trimesh.Scene()
    scene.graph.update("Hammer", matrix=trimesh.transformations.translation_matrix([1, 0, 0]))
    scene.add_geometry(box((0, 0, 0), (0.3, 0.03, 0.02)), node_name="Shaft", parent_node_name="Hammer")
    scene.add_geometry(box((0.3, 0, 0), (0.33, 0.1, 0.03)), node_name="Head", parent_node_name="Hammer")
    scene.add_geometry(box((0, 0, 0), (0.1, 0.1, 0.1)), node_name="Block")
    objects = read_objects(scene, Convention())
    for selection in (select(objects, "swing the hammer"), select(objects, "swing it", ["Hammer"])):
        assert selection.subject.name == "Hammer"
        assert [piece.vertices[:, 0].min() for piece in selection.subject.pieces] == pytest.approx([1.3, 1])
