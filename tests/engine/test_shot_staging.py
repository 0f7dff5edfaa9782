"""What a shot of several props does untold, and that each step reaches its goal."""

import numpy as np
import pytest
import trimesh
from engine_shapes import bowl, box, can, lathe, mug, path_of, standing, turned

import handful
from handful.engine.scene.surface import Surface

ANNA = handful.Performer(np.array([0, 0.44, 0]))


def shot(meshes, prompt, seed=0, **options):
    stage = handful.Stage(performer=ANNA)
    return handful.animate(trimesh.Scene(meshes), prompt, seed, stage=stage, source="scripted", **options)


def path(clip, name, points):
    return path_of(clip, points, [part.name for part in clip.parts].index(name))


def glass(at):
    return lathe((0, 0), (0.034, 0), (0.04, 0.1), (0.037, 0.1), (0.031, 0.006), (0, 0.006), at=at)


def stick(at):
    """Lying flat, with its point towards +X."""
    return standing(turned(lathe((0, 0), (0.005, 0), (0.005, 0.15), (0, 0.17)), 90, (0, 1, 0)), at)


def test_a_tool_stirs_below_the_rim():
    pen = stick((-0.18, 0.02, 0))
    clip = shot({"Glass": glass((0, 0, 0)), "Pen": pen}, "stir the glass with the pen")
    tip = path(clip, "Pen", pen.vertices[pen.vertices[:, 0].argmax()])[:, 0]
    assert ((np.hypot(*tip[:, :2].T) < 0.034) & (tip[:, 2] < 0.09)).sum() > clip.fps


def test_a_pour_comes_down_to_its_place_without_rising_again():
    jug = glass((-0.2, 0, 0))
    clip = shot({"Jug": jug, "Glass": glass((0, 0, 0))}, "pour the jug into the glass, then put it down")
    lowest, tilts = path(clip, "Jug", jug.vertices)[..., 2].min(axis=1), clip.parts[0].motion[:, 2, 2]
    after = lowest[tilts.argmin() :]
    assert (after - np.minimum.accumulate(after)).max() < 0.05 and after[-1] == pytest.approx(0, abs=0.002)


def test_no_finger_is_in_a_glass_that_is_drunk_from():
    clip = shot({"Glass": glass((0, 0, 0))}, "drink from the glass")
    motion = clip.parts[0].motion[-1]
    skin = (clip.hands[0].vertices()[-1] - motion[:3, 3]) @ motion[:3, :3]
    assert not ((np.hypot(*skin[:, :2].T) < 0.03) & (skin[:, 2] > 0.006) & (skin[:, 2] < 0.12)).any()


def test_what_fits_in_a_bowl_goes_in_and_not_on_its_rim():
    dice = box(0.04, 0.04, 0.04, at=(-0.2, 0, 0))
    end = path(shot({"Dice": dice, "Bowl": bowl()}, "put the dice in the bowl"), "Dice", dice.vertices)[-1]
    assert np.hypot(*end.mean(axis=0)[:2]) < 0.04 and end[:, 2].min() < 0.03


@pytest.mark.parametrize(("ending", "goes_back"), [("put it down", False), ("put it back", True)])
def test_a_prop_goes_down_on_its_hands_side_unless_it_is_put_back(ending, goes_back):
    meshes = {"Can": standing(can(), (0.22, 0.05, 0)), "Box": box(0.05, 0.05, 0.08, at=(0.4, 0.1, 0))}
    clip = shot(meshes, f"lift the can with the right hand, {ending}, then lift the box")
    end = path(clip, "Can", [0.22, 0.05, 0])[-1, 0]
    assert end[2] == pytest.approx(0, abs=0.002)
    assert np.allclose(end, [0.22, 0.05, 0], atol=0.01) if goes_back else end[0] < 0.05


def test_a_prop_cannot_go_back_to_a_place_that_is_taken():
    meshes = {"Can": standing(can(), (0.1, 0, 0)), "Box": box(0.07, 0.07, 0.04, at=(-0.15, 0, 0))}
    meshes["Mat"] = box(0.085, 0.085, 0.002, at=(0.1, 0, -0.002))
    with pytest.raises(handful.HandfulError, match="where 'Can' stood is taken"):
        shot(meshes, "hold the can in the left hand, put the box on the mat with the right hand, then put the can back")


def test_a_hand_reaches_across_only_once_the_other_is_back():
    meshes = {"Can": standing(can(), (-0.08, 0, 0)), "Box": box(0.05, 0.05, 0.08, at=(-0.25, 0.05, 0))}
    clip = shot(meshes, "lift the can with the right hand, put it down, then lift the box with the left hand")
    times = {(beat.kind, beat.side): beat.time for beat in clip.beats}
    assert times["contact", "left"] > times["release", "right"] + 1.2


def test_a_redraw_changes_its_step_and_leaves_the_one_before():
    meshes = {"Can": standing(can(), (-0.2, 0, 0)), "Box": box(0.05, 0.05, 0.08, at=(0.2, 0, 0))}
    first, second = (shot(meshes, "lift the can, then lift the box", redraws=again) for again in ((), (1,)))
    wrists = [{hand.model.side: hand.wrist_position for hand in clip.hands} for clip in (first, second)]
    np.testing.assert_array_equal(wrists[0]["right"][:60], wrists[1]["right"][:60])
    assert not np.allclose(wrists[0]["left"][-1], wrists[1]["left"][-1], atol=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_learned_reach_does_not_arch_far_over_the_prop(seed):
    [hand] = handful.animate(mug(), "pick up the mug", seed, source="learned").hands
    assert hand.wrist_position[: hand.contacts[0].first, 2].max() < 0.22


@pytest.mark.parametrize("seed", range(3))
def test_no_point_outside_a_sharp_wedge_is_behind_it(seed):
    wedge = trimesh.convex.convex_hull([(0, 0, 0), (0, 1, 0), (1, 0, 0.05), (1, 1, 0.05), (1, 0, -0.05), (1, 1, -0.05)])
    points = np.random.default_rng(seed).uniform((-0.2, 0.2, -0.1), (0.9, 0.8, 0.1), (500, 3))
    surface = Surface(np.array(wedge.vertices), np.array(wedge.faces))
    _, nearest, faces = surface.closest(points)
    behind = surface.is_behind(points - nearest, faces)
    assert behind.any() and (np.abs(points[behind, 2]) < 0.05 * points[behind, 0]).all()


@pytest.mark.parametrize(
    "ending", ["put it back, then lift the box", "pass it to the left hand, lift the box, then put the can back"]
)
def test_a_prop_that_was_moved_for_a_better_hold_goes_back_to_where_it_first_stood(ending):
    meshes = {"Can": standing(can(), (0.3, 0.05, 0)), "Box": box(0.05, 0.05, 0.08, at=(-0.3, 0.1, 0))}
    clip = shot(meshes, f"lift the can with both hands, {ending}")
    base = path(clip, "Can", [0.3, 0.05, 0])[:, 0]
    assert ((base[:, 2] < 0.001) & (base[:, 0] < 0.2)).any()
    assert np.allclose(base[-1], [0.3, 0.05, 0], atol=0.01)
