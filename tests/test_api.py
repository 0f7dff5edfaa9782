"""`import handful`, without Blender."""

import subprocess
import sys

import numpy as np
import pytest
import trimesh

import handful

PROMPT = "pick up the carton"


def carton():
    return trimesh.creation.box(bounds=[[0, 0, 0], [0.0625, 0.046875, 0.125]])  # exact in a file's 32-bit floats


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, handful; print(*{'bpy', 'numpy', 'scipy', 'trimesh', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


def test_every_public_name_resolves():
    assert all(callable(getattr(handful, name)) for name in dir(handful))
    assert not hasattr(handful, "juggle")


def test_a_path_a_trimesh_and_arrays_give_the_same_clip(tmp_path):
    mesh = carton()
    mesh.export(tmp_path / "Prop.ply")
    first, *others = (
        handful.animate(source, PROMPT) for source in (str(tmp_path / "Prop.ply"), mesh, (mesh.vertices, mesh.faces))
    )
    assert first.check.faults == ()
    for other in others:
        np.testing.assert_array_equal(other.hands[0].pose, first.hands[0].pose)
        np.testing.assert_array_equal(other.parts[0].motion, first.parts[0].motion)


def test_options_and_progress_are_passed_on():
    shares = []
    clip = handful.animate(
        carton(),
        PROMPT,
        seed=2,
        hand="left",
        fps=24,
        stage=handful.Stage(mid_air=True),
        progress=lambda share, _: shares.append(share),
    )
    assert (clip.seed, clip.hands[0].model.side, clip.fps, clip.stage.mid_air) == (2, "left", 24, True)
    assert shares


def test_the_source_and_the_models_reach_the_engine(monkeypatch, tmp_path):
    scripted, requests = handful.animate(carton(), PROMPT, source="scripted"), []
    assert scripted.source == "scripted"
    monkeypatch.setattr("handful.api.animate_subject", lambda subject, request, _: requests.append(request) or scripted)
    handful.animate(carton(), PROMPT)
    handful.animate(carton(), PROMPT, source="learned", models=tmp_path)
    assert [(request.source, request.models) for request in requests] == [("auto", None), ("learned", tmp_path)]


def test_an_unknown_source_is_refused_with_the_choices():
    with pytest.raises(handful.HandfulError, match="learned, scripted"):
        handful.animate(carton(), PROMPT, source="captured")


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("value", [np.nan, np.inf, 0], ids=["NaN", "infinite", "zero size"])
def test_bad_geometry_raises_the_one_error(value):
    mesh = carton()
    with pytest.raises(handful.HandfulError):
        handful.animate((np.full_like(mesh.vertices, value), mesh.faces), PROMPT)


@pytest.fixture(scope="module")
def two_cartons():
    """The meshes, and a clip that lifts the first of them."""
    meshes = {"Carton": (carton(), (-0.2, 0, 0)), "Tin": (carton(), (0.15, 0, 0))}
    return meshes, handful.animate(meshes, "pick it up", prop="Carton")


@pytest.mark.parametrize(
    ("prompt", "options", "message"),
    [
        ("shake the carton", {}, "alongside has 'Carton'"),
        ("pick up the tin", {"fps": 24}, "give the same fps"),
        ("pick up the tin", {"stage": handful.Stage(mid_air=True)}, "leave them out of the stage"),
    ],
)
def test_a_clip_cannot_play_alongside_one_that_it_contradicts(two_cartons, prompt, options, message):
    meshes, first = two_cartons
    with pytest.raises(handful.HandfulError, match=message):
        handful.animate(meshes, prompt, alongside=first, **options)


def test_a_clip_alongside_a_saved_one_takes_the_free_hand(two_cartons, tmp_path):
    meshes, first = two_cartons
    handful.save_clip(first, tmp_path / "first.npz")
    second = handful.animate(meshes, "pick up the tin", alongside=handful.load_clip(tmp_path / "first.npz"))
    assert sorted(hand.model.side for hand in (*first.hands, *second.hands)) == ["left", "right"]
    assert [part.name for part in second.parts] == ["Tin"]
    np.testing.assert_allclose(second.stage.performer.position, first.stage.performer.position, atol=1e-6)
