"""MANO's files as a hand model, and clips on it."""

import json
import os
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
import trimesh
from mano.look_alike import DIGITS, MIRROR, TIP_VERTICES, mano_arrays, pickled, write_mano
from scipy.spatial.distance import cdist

import handful
from handful import HandfulError, Mano
from handful.cli import animate, reconstruct
from handful.cli.main import build_parser
from handful.engine.arrays import dot, length, unit
from handful.engine.hand.choice import hand_bodies, hand_model
from handful.engine.hand.joints import LOWER, UPPER, Posture, linkage_of
from handful.engine.hand.skinning import blend, bone_ends, skin, skinning_basis
from handful.engine.photo.mano_fit import refitted
from handful.engine.photo.placement import hand_track
from handful.engine.photo.request import PhotoRequest
from handful.engine.photo.solid.depth import signed_distance
from handful.engine.photo.solid.scale import longest_side

VERSION_2 = Path(__file__).parents[1] / "data" / "clip_version_2.npz"
SIDES = pytest.mark.parametrize("side", ["right", "left"])


def postures(count=6):
    angles = np.random.default_rng(0).uniform(LOWER, UPPER, (count, 21))
    return Posture(np.tile(np.eye(3), (count, 1, 1)), np.zeros((count, 3)), angles)


def posed(model):
    return skin(model, linkage_of(model).transforms(postures()))


def test_a_file_a_folder_and_a_zip_give_the_same_hands(folder, tmp_path):
    with ZipFile(tmp_path / "mano_v1_2.zip", "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("__MACOSX/mano_v1_2/models/._MANO_LEFT.pkl", "resource fork")
        for path in folder.iterdir():
            archive.write(path, f"mano_v1_2/models/{path.name}")
    for path in (tmp_path / "mano_v1_2.zip", folder.parent, str(folder / "MANO_RIGHT.pkl"), folder / "MANO_LEFT.pkl"):
        for side in ("right", "left"):
            np.testing.assert_array_equal(hand_model(path, side).vertices, hand_model(folder, side).vertices)


@SIDES
def test_the_skin_is_the_files_and_is_closed(folder, side):
    model, arrays = hand_model(folder, side), mano_arrays(side)
    np.testing.assert_allclose(model.vertices + model.origin, arrays["v_template"], atol=1e-12)
    np.testing.assert_array_equal(model.tips, model.vertices[TIP_VERTICES])
    assert len(model.vertices) == 778 and not model.joints[0].any()
    assert not trimesh.Trimesh(model.vertices, arrays["f"], process=False).is_watertight
    assert trimesh.Trimesh(model.vertices, model.faces, process=False).is_volume


@pytest.mark.parametrize("files", ["official", "mended", "right alone", "left alone"])
def test_the_left_hand_mirrors_the_right_in_any_shape(tmp_path, shaped, files):
    if files != "left alone":
        write_mano(tmp_path, "right")
    if files != "right alone":
        write_mano(tmp_path, "left", **mano_arrays("left", mended=files == "mended"))
    right, left = (posed(hand_model(Mano(tmp_path, shaped.betas), side)) for side in ("right", "left"))
    np.testing.assert_allclose(left * MIRROR, right, atol=1e-9)
    np.testing.assert_allclose(right, posed(hand_model(shaped, "right")), atol=1e-9)


def test_a_skin_that_is_inside_out_is_turned(tmp_path):
    model = hand_model(write_mano(tmp_path, "left", f=mano_arrays("right")["f"]), "left")
    assert trimesh.Trimesh(model.vertices, model.faces, process=False).is_volume


def test_a_changed_file_is_read_again(tmp_path):
    before = hand_model(write_mano(tmp_path, "right"), "right")
    path = write_mano(tmp_path, "right", v_template=1.1 * mano_arrays("right")["v_template"])
    os.utime(path, (1, 1))
    assert hand_model(path, "right").length == pytest.approx(1.1 * before.length)


def test_a_renumbered_copy_still_has_its_fingertips(tmp_path):
    arrays = mano_arrays("right")
    changes = {name: arrays[name][::-1] for name in ("v_template", "weights", "shapedirs", "posedirs")}
    path = write_mano(tmp_path, "right", **changes, f=777 - arrays["f"], J_regressor=arrays["J_regressor"][:, ::-1])
    assert length(hand_model(path, "right").tips - DIGITS[:, 3]).max() < 0.006


@SIDES
def test_the_same_angles_point_the_digits_the_same_way(shaped, side):
    def directions(model):
        return unit(np.diff(bone_ends(model, linkage_of(model).transforms(postures())), axis=2)[:, 1:, 0])

    ours, bundled = hand_model(shaped, side), hand_model(None, side)
    assert np.degrees(length(ours.alignment).max()) > 15
    assert dot(directions(ours), directions(bundled)).min() > np.cos(np.radians(12))
    linkage = linkage_of(ours)
    back = linkage.from_pose(linkage.to_pose(postures()), postures().position)
    np.testing.assert_allclose(back.angles, postures().angles, atol=1e-6)


def test_the_probes_cover_the_coarse_skin_and_follow_its_correctives(shaped):
    body = hand_bodies(shaped)["right"]
    model, transforms = body.model, linkage_of(body.model).transforms(postures(1))
    vertices = skin(model, transforms)[0]
    plain = blend(transforms, skinning_basis(model.vertices, model.weights))[0]
    assert length(vertices - plain).max() > 0.002
    points = np.r_[vertices, vertices[model.faces].mean(axis=1)]
    bare = (cdist(points, body.skin.centres(transforms)[0]) - body.skin.radii).min(axis=1)
    assert np.percentile(bare, 98) < 0.001


@pytest.mark.parametrize("source", ["learned", "scripted"])
def test_both_sources_solve_on_it(shaped, mug_path, source):
    clip = handful.animate(mug_path, "pick up the mug", mano=shaped, source=source)
    assert (clip.source, clip.check.faults, clip.hands[0].vertices().shape[1]) == (source, (), 778)


def test_a_clip_holds_none_of_the_model_and_asks_for_it(clip, folder, tmp_path):
    handful.save_clip(clip, tmp_path / "clip.npz")
    with np.load(tmp_path / "clip.npz") as arrays:
        assert not any(778 in array.shape for array in arrays.values())
        assert folder.parent.name not in str(arrays["info"])
    for ours, theirs in zip(handful.load_clip(tmp_path / "clip.npz", mano=folder).hands, clip.hands, strict=True):
        np.testing.assert_allclose(ours.vertices(), theirs.vertices(), atol=1e-12)
    with pytest.raises(HandfulError, match="mano="):
        handful.load_clip(tmp_path / "clip.npz")
    other = write_mano(tmp_path, "right", v_template=1.1 * mano_arrays("right")["v_template"])
    with pytest.raises(HandfulError, match="another MANO model"):
        handful.load_clip(tmp_path / "clip.npz", mano=other)


def test_clips_of_the_second_format_keep_opening():
    """Its right hand is a model that is stored whole, and its left one the bundled hand."""
    right, left = handful.load_clip(VERSION_2).hands
    assert (right.model.name, right.model.scale, left.model.name) == ("robot", 1.5, "soma")
    assert (right.vertices().shape, right.model.correctives.shape) == ((3, 4, 3), (135, 4, 3))
    np.testing.assert_allclose(right.wrist_position[-1], [0.1, 0.2, 0.3])


@pytest.mark.parametrize("scale", [1, 1.5])
def test_smplx_gives_the_same_vertices_from_the_exported_parameters(clip, tmp_path, scale):
    torch, smplx = pytest.importorskip("torch"), pytest.importorskip("smplx")
    clip = replace(clip, hands=tuple(replace(hand, model=hand.model.scaled(scale)) for hand in clip.hands))
    handful.save_clip(clip, tmp_path / "clip.npz")
    with np.load(tmp_path / "clip.npz") as file:
        for hand in clip.hands:
            side = hand.model.side
            contents = smplx.utils.Struct(**mano_arrays(side) | {"f": mano_arrays(side)["f"].copy()})
            model = smplx.MANO("", is_rhand=side == "right", data_struct=contents, use_pca=False, flat_hand_mean=True)
            if side == "left":
                model.shapedirs[:, 0] *= -1
            given = {
                name: torch.tensor(file[f"{side}_{name}"], dtype=torch.float32)
                for name in ("global_orient", "hand_pose", "transl", "betas")
            }
            given["betas"] = given["betas"].expand(clip.frame_count, -1)
            shift = given["transl"][:, None]
            expected = scale * (model(**given).vertices - shift) + shift
            np.testing.assert_allclose(hand.vertices(), expected.detach().numpy(), atol=5e-6)


def test_a_photos_hand_becomes_mano_and_still_holds_the_object(reconstruction, shaped):
    result = refitted(reconstruction, PhotoRequest(mano=shaped))
    assert (result.hand.name, result.hand.scale) == ("mano", 1)
    project = result.photo.camera.project
    for solid, before in zip(result.alternatives, reconstruction.alternatives):
        np.testing.assert_allclose(project(solid.vertices), project(before.vertices), atol=1e-3)
        track, old = hand_track(result, solid), hand_track(reconstruction, before)
        gaps = signed_distance(solid)(track.vertices()[0])[0]
        assert -0.003 < gaps.min() < 0.001
        tips = [project(bone_ends(each.model, each.transforms())[0, 3::3, 1]) for each in (track, old)]
        assert length(tips[0] - tips[1]).mean() < 0.012 * result.photo.camera.focal / solid.wrist_position[2]


def test_python_reconstructs_on_mano(example_photo, folder):
    assert handful.reconstruct(example_photo[0], mask=example_photo[1], alternatives=1, mano=folder).hand.name == "mano"


def test_a_given_length_scales_mano_and_not_the_object(reconstruction, shaped):
    one = replace(reconstruction, alternatives=reconstruction.alternatives[:1])
    result = refitted(one, PhotoRequest(mano=shaped, hand_length=one.hand.length))
    assert result.hand.length == pytest.approx(one.hand.length)
    assert longest_side(result.alternatives[0].vertices) == longest_side(one.alternatives[0].vertices)


def test_the_commands_take_mano(shaped, mug_path, example_photo, tmp_path):
    def arguments(*words):
        return build_parser().parse_args([*map(str, words), "--betas", *map(str, shaped.betas)])

    motion = ("animate", mug_path, "grab it", "-o", tmp_path / "clip.npz")
    assert json.dumps(animate.run(arguments(*motion, "--mano", shaped.path))).count('"model": "mano"') == 1
    with pytest.raises(HandfulError, match="give --mano"):
        animate.run(arguments(*motion))
    photo = ("reconstruct", example_photo[0], "--mask", example_photo[1], "--alternatives", 1)
    reconstruct.run(arguments(*photo, "-o", tmp_path / "photo.npz", "--mano", shaped.path))
    assert handful.load_reconstruction(tmp_path / "photo.npz", mano=shaped.path).hand.betas[:5] == shaped.betas


@pytest.mark.parametrize(
    ("betas", "words"), [(range(11), "10 shape"), ([np.nan], "between"), ([99], "between"), (3, "list of numbers")]
)
def test_bad_shape_parameters_get_a_sentence(betas, words):
    with pytest.raises(HandfulError, match=words):
        Mano("anywhere", betas)


def test_bad_paths_get_a_sentence(tmp_path):
    with pytest.raises(HandfulError, match="no file or folder"):
        hand_bodies(tmp_path / "absent")
    with pytest.raises(HandfulError, match=r"MANO_RIGHT\.pkl and MANO_LEFT\.pkl"):
        hand_bodies(tmp_path)
    (tmp_path / "MANO_LEFT.pkl").write_bytes(pickled(mano_arrays("right")))
    with pytest.raises(HandfulError, match="holds a right hand"):
        hand_bodies(tmp_path)
