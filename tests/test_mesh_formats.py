"""Mesh files as exporters and editors really save them."""

import codecs
import re

import numpy as np
import pytest
import trimesh
from mesh_samples import AREA, POLYGONS, VERTICES, VOLUME, Gltf, obj_text, ply_bytes
from scipy.spatial.transform import Rotation

import handful
from handful import HandfulError
from handful.engine.formats import Convention
from handful.engine.io.mesh_file import read_objects, select
from handful.engine.io.mesh_units import check_units
from handful.engine.maths.polygons import triangulate

OBJ = obj_text()
SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
TRIANGLE = SQUARE[:3]
MALLETS = {
    "plain.obj": OBJ.encode(),
    "negative.obj": obj_text(first=-16).encode() + b"v 9 9 9\n",
    "continued.obj": OBJ.replace("f 9 10 ", "f 9 10 \\\n").replace("\n", "\r\n").encode(),
    "old Mac.obj": OBJ.replace("\n", "\r").encode(),
    "BOM.obj": OBJ.encode("utf-8-sig"),
    "UTF-16.obj": OBJ.encode("utf-16"),
    "tabs.obj": OBJ.replace(" ", "\t").encode(),
    "indented.obj": OBJ.replace("\n", "\n  ").encode(),
    "comments.obj": OBJ.replace("\n", " # a note\n").encode(),
    "decimal comma.obj": OBJ.replace(".", ",").encode(),
    "coloured.obj": re.sub("(v .*)", r"\1 0.5 0.5 0.5 1", OBJ).encode(),
    "partly textured.obj": ("vt 0 0\nvn 0 0 1\n" + OBJ.replace("f 1 2 10 9", "f 1/1/1 2/1/1 10/1/1 9/1/1")).encode(),
    "loose edges.obj": f"mtllib gone.mtl\n{OBJ}l 1 2 3\nf 1 2\np 1".encode(),
    "text.ply": ply_bytes("ascii"),
    "BOM.ply": codecs.BOM_UTF8 + ply_bytes("ascii").replace(b"\n", b"\r\n"),
    "blank lines.ply": ply_bytes("ascii").replace(b" 7\n", b" 7\n\n"),
    "textured.ply": ply_bytes("ascii")
    .replace(b"uchar red", b"list uchar float texcoord")
    .replace(b" 7\n", b" 2 0 1\n"),
    "little-endian.ply": ply_bytes("binary_little_endian"),
    "big-endian.ply": ply_bytes("binary_big_endian", corners="vertex_index"),
    "café 日本.ply": ply_bytes("binary_little_endian", remarks="comment TextureFile café.png\n"),
}


def read(path):
    return [item.mesh for item in read_objects(path, Convention(up="z"))]


def written(path, contents):
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


def solid(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)


@pytest.mark.parametrize("name", MALLETS)
def test_concave_and_mixed_faces_keep_their_surface(tmp_path, name):
    (mesh,) = read(written(tmp_path / name, MALLETS[name]))
    assert (solid(mesh).area, solid(mesh).volume) == pytest.approx((AREA, VOLUME), rel=1e-5)
    np.testing.assert_allclose(solid(mesh).bounds, [VERTICES.min(axis=0), VERTICES.max(axis=0)], atol=1e-7)


@pytest.mark.parametrize("form", ["ascii", "binary_little_endian"])
@pytest.mark.parametrize(
    ("polygons", "area"), [(POLYGONS[:2], AREA - 0.0195), (POLYGONS[2:], 0.0195), ([[0, 1, 9]], 0.00275)]
)
def test_a_ply_whose_faces_are_all_alike(tmp_path, form, polygons, area):
    (mesh,) = read(written(tmp_path / "part.ply", ply_bytes(form, polygons=polygons)))
    assert solid(mesh).area == pytest.approx(area, rel=1e-5)


@pytest.mark.parametrize("corners", [4, 5, 9, 60])
def test_triangles_cover_a_polygon_and_wind_as_it_does(corners):
    random = np.random.default_rng(corners)
    for _ in range(40):
        angles = (np.arange(corners) + 0.8 * random.random(corners)) * 2 * np.pi / corners
        flat = np.c_[np.cos(angles), np.sin(angles), 0 * angles] * random.uniform(0.1, 1, (corners, 1))
        turn, size = Rotation.random(random_state=random), 10 ** random.uniform(-7, 3)
        faces = triangulate(size * turn.apply(flat), np.arange(corners)[None])
        areas = np.cross(flat[faces[:, 1]] - flat[faces[:, 0]], flat[faces[:, 2]] - flat[faces[:, 0]])[:, 2]
        assert areas.min() > 0
        assert areas.sum() == pytest.approx(np.cross(flat, np.roll(flat, -1, axis=0))[:, 2].sum())


def test_a_concave_quad_in_memory_gains_no_surface():
    (mesh,) = read(([[0, 0, 0], [4, 2, 0], [0, 4, 0], [1, 2, 0]], [[0, 1, 2, 3]]))
    assert solid(mesh).area == pytest.approx(6)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_each_object_of_an_obj_counts_back_from_its_own_vertices(tmp_path, encoding):
    text = f"o Café au lait #2\n{obj_text(first=-16)}o Lid\n{obj_text(VERTICES + 1, first=-16)}"
    low, high = read(written(tmp_path / "two.obj", text.encode(encoding)))
    assert re.fullmatch("Café au lait #2" if encoding == "utf-8" else "Caf. au lait #2", low.name)
    assert high.name == "Lid"
    np.testing.assert_allclose(solid(high).bounds - solid(low).bounds, 1)


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("from zero.obj", obj_text(first=0), "damaged"),
        ("too far back.obj", obj_text(first=-17), "damaged"),
        ("short line.obj", OBJ + "v 1 2", "cut short"),
        ("curved.obj", "v 0 0 0\ncstype bspline\nsurf 0 1 0 1 1\n", "NURBS"),
        ("cloud.ply", ply_bytes("binary_little_endian", polygons=[]), "points but no faces"),
        ("text cloud.ply", ply_bytes("ascii", polygons=[]), "points but no faces"),
        ("stray.ply", ply_bytes("ascii", polygons=[[0, 1, 16]]), "damaged"),
        ("pointer.glb", "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("page.stl", "\n<!DOCTYPE html><html>", "web page"),
        ("old.gltf", '{"asset": {"version": "1.0"}}', "glTF 1"),
        ("packed.gltf", '{"asset": {}, "extensionsRequired": ["EXT_meshopt_compression"]}', "meshopt"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_what_cannot_be_read_is_refused_by_its_true_name(tmp_path, name, contents, cause):
    with pytest.raises(HandfulError, match=f"^{name} .*{cause}"):
        read(written(tmp_path / name, contents))


def test_a_ply_with_mixed_faces_is_refused_wherever_it_is_cut(tmp_path):
    whole = ply_bytes("binary_little_endian")
    for size in range(0, len(whole), 5):
        with pytest.raises(HandfulError, match="cut short"):
            read(written(tmp_path / "cut.ply", whole[:size]))


@pytest.fixture
def gltf():
    gltf = Gltf()
    gltf.primitive["attributes"]["POSITION"] = gltf.add(TRIANGLE)
    return gltf


def vertices_of(gltf, folder):
    (mesh,) = read(gltf.save(folder / "prop.gltf"))
    return mesh.vertices


@pytest.mark.parametrize(("dtype", "one", "normalized"), [("i2", 32767, True), ("u1", 255, True), ("u2", 1, False)])
def test_quantised_positions_have_their_real_size(tmp_path, gltf, dtype, one, normalized):
    gltf.primitive["attributes"]["POSITION"] = gltf.add(one * TRIANGLE, dtype, normalized=normalized)
    gltf.node["scale"] = [0.05] * 3
    np.testing.assert_allclose(vertices_of(gltf, tmp_path), 0.05 * TRIANGLE)


@pytest.mark.parametrize(("on_node", "weight"), [({}, 0.5), ({"weights": [0.25]}, 0.25)])
def test_default_morph_weights_apply_to_a_sparse_target(tmp_path, gltf, on_node, weight):
    indices = {"bufferView": gltf.view(np.array([2], "u2")), "componentType": 5123}
    sparse = {"count": 1, "indices": indices, "values": {"bufferView": gltf.view(np.array([0, 0, 4], "f4"))}}
    gltf.document["accessors"].append({"componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse})
    gltf.primitive["targets"], gltf.document["meshes"][0]["weights"] = [{"POSITION": 1}], [0.5]
    gltf.node |= on_node
    np.testing.assert_allclose(vertices_of(gltf, tmp_path), [*TRIANGLE[:2], [1, 1, 4 * weight]])


def test_a_skinned_mesh_is_placed_by_its_joints_alone(tmp_path, gltf):
    gltf.document["nodes"] += [{"translation": [0, 0, 1], "children": [2]}, {"translation": [0, 0, 3]}]
    unbind = [np.eye(4), trimesh.transformations.translation_matrix([0, 0, -1]).T]
    gltf.document["skins"] = [{"joints": [1, 2], "inverseBindMatrices": gltf.add(unbind)}]
    gltf.node |= {"skin": 0, "translation": [5, 5, 5]}
    weights = gltf.add([[255, 0, 0, 0], [0, 255, 0, 0], [204, 51, 0, 0]], "u1", normalized=True)
    gltf.primitive["attributes"] |= {"JOINTS_0": gltf.add([[0, 1, 0, 0]] * 3, "u1"), "WEIGHTS_0": weights}
    np.testing.assert_allclose(vertices_of(gltf, tmp_path), np.c_[TRIANGLE[:, :2], [1, 3, 1.4]])


def test_each_instance_is_an_object(tmp_path, gltf):
    attributes = {"TRANSLATION": gltf.add([[0, 0, 1], [0, 0, 2]]), "ROTATION": gltf.add([[0, 0, 0, 1], [0, 0, 1, 0]])}
    gltf.node |= {"scale": [2, 2, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}}
    first, second = read(gltf.save(tmp_path / "two.gltf"))
    np.testing.assert_allclose(first.vertices, 2 * np.add(TRIANGLE, [0, 0, 1]))
    np.testing.assert_allclose(second.vertices, 2 * np.add(-TRIANGLE, [0, 0, 2]), atol=1e-12)


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])], ids=["strip", "fan"])
@pytest.mark.parametrize("indexed", [True, False])
def test_strips_and_fans_are_faces(tmp_path, gltf, mode, order, indexed):
    gltf.primitive |= {"mode": mode, "attributes": {"POSITION": gltf.add(SQUARE if indexed else SQUARE[order])}}
    gltf.primitive |= {"indices": gltf.add(order, "u2")} if indexed else {}
    (mesh,) = read(gltf.save(tmp_path / "square.gltf"))
    assert solid(mesh).area == pytest.approx(1)
    np.testing.assert_allclose(solid(mesh).face_normals, [[0, 0, 1]] * 2)


def test_a_buffer_with_an_escaped_name_is_found(tmp_path, gltf):
    (tmp_path / "ma théière.bin").write_bytes(gltf.data)
    (mesh,) = read(gltf.save(tmp_path / "ma théière.gltf", "ma%20th%C3%A9i%C3%A8re.bin"))
    np.testing.assert_allclose(mesh.vertices, TRIANGLE)


def test_only_the_default_scene_of_a_gltf_is_read(tmp_path, gltf):
    gltf.document["nodes"].append({"name": "Spare", "mesh": 0})
    gltf.document |= {"scenes": [{"nodes": [1]}, {"nodes": [0]}], "scene": 1}
    assert [mesh.name for mesh in read(gltf.save(tmp_path / "two.gltf"))] == ["Prop"]


def carton(path, size):
    trimesh.creation.box(size * np.array([0.05, 0.06, 0.12])).export(path)
    return path


@pytest.mark.parametrize(
    ("name", "size", "advice"), [("a.stl", 1000, "mm"), ("a.obj", 100, "cm"), ("a.ply", 1 / 0.0254, "in")]
)
@pytest.mark.parametrize("function", [lambda path: handful.animate(path, "pick it up"), handful.grasps])
def test_a_file_without_units_that_is_absurd_in_metres_is_refused(tmp_path, name, size, advice, function):
    with pytest.raises(HandfulError, match=rf"--units \(`units=` in Python\) to .*{advice} \(0.12 m\)"):
        function(carton(tmp_path / name, size))


@pytest.mark.parametrize(("options", "scale"), [({"units": "m"}, 770), ({"units": "mm"}, 1), ({"scale": 900}, 900)])
def test_with_units_or_a_scale_any_size_is_taken(tmp_path, options, scale):
    clip = handful.animate(carton(tmp_path / "a.stl", 1000), "pick it up", source="scripted", **options)
    assert clip.hands[0].model.scale == pytest.approx(scale)
    assert not any("--units" in note for note in clip.notes)


@pytest.mark.parametrize(("name", "size", "noted"), [("a.stl", 1, False), ("a.obj", 20, True), ("a.glb", 1000, True)])
def test_a_plausible_giant_or_one_in_a_format_with_units_gets_a_note(tmp_path, name, size, noted):
    chosen = select(read_objects(carton(tmp_path / name, size), Convention()), "")
    assert ["--units" in note for note in check_units(chosen.subject, chosen.units_from)] == [True] * noted


def test_a_large_room_around_the_prop_is_not_absurd(tmp_path):
    text = f"o Mallet\n{obj_text(first=-16)}o Hall\n{obj_text(100 * VERTICES + 5, first=-16)}"
    chosen = select(read_objects(written(tmp_path / "hall.obj", text), Convention()), "pick up the mallet")
    assert check_units(chosen.subject, chosen.units_from) == ()
