"""Opening, closing, pulling and turning the parts of assemblies whose joints are stated."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import trimesh
from engine_shapes import box, piece

from handful.engine.animate import animate
from handful.engine.arrays import UP, length, transform
from handful.engine.errors import HandfulError
from handful.engine.language.plan import Plan, Step
from handful.engine.plan.clearance import COSTS, Course, Stances
from handful.engine.plan.jointed import with_parts_apart
from handful.engine.request import Request
from handful.engine.scene.joint import Joint
from handful.engine.scene.mechanism import Mechanism
from handful.engine.scene.mesh import Subject
from handful.engine.scene.patch import HALF_WIDTH, patch_of
from handful.engine.scene.stage import Stage
from handful.engine.scene.surface import Surface

X, Y = np.eye(3)[:2]
RIGHT_ANGLE = np.pi / 2


def slab(low, high):
    return trimesh.creation.box(bounds=[low, high])


def shell(low, high, open_side, wall=0.015):
    """A box of slabs without one side, given as its axis and 0 or 1."""
    walls = []
    for axis, end in np.ndindex(3, 2):
        bounds = np.array([low, high], float)
        bounds[1 - end, axis] = bounds[end, axis] + wall * (1 - 2 * end)
        walls += [slab(*bounds)] * ((axis, end) != open_side)
    return trimesh.util.concatenate(walls)


def bar(foot, along):
    """A handle that stands 4 cm out towards -Y."""
    ends = [np.array(foot) + side * 0.06 * along for side in (-1, 1)]
    rods = [ends[0] - 0.04 * Y, ends[1] - 0.04 * Y], *([end, end - 0.04 * Y] for end in ends)
    return trimesh.util.concatenate([trimesh.creation.cylinder(0.007, segment=rod, sections=12) for rod in rods])


def part(mesh, name, parent, joint):
    return replace(piece(mesh, name), parent=parent, joint=joint)


def hinge(pivot, axis, opened=RIGHT_ANGLE, role=""):
    return Joint("hinge", np.array(pivot, float), axis, min(opened, 0), max(opened, 0), 0.0, opened, role=role)


def cupboard():
    """On a wall, with two doors whose names do not say which is which."""
    pieces = [piece(shell((-0.4, 0, 1.2), (0.4, 0.3, 1.7), (1, 0)), "Cupboard")]
    for name, side in (("A", -1), ("B", 1)):
        xs = sorted((side * 0.4, side * 0.002))
        leaf = slab((xs[0], -0.02, 1.2), (xs[1], -0.002, 1.7)) + bar((side * 0.06, -0.02, 1.35), UP)
        pieces.append(part(leaf, name, "Cupboard", hinge((side * 0.4, -0.02, 1.2), side * UP)))
    return Subject("Cupboard", tuple(pieces))


def desk():
    drawer = shell((-0.23, -0.02, 0.62), (0.23, 0.42, 0.7), (2, 1), 0.01) + bar((0, -0.02, 0.66), X)
    slide = Joint("slide", np.zeros(3), -Y, 0, 0.3, 0, 0.3, role="drawer")
    body = shell((-0.25, 0, 0.6), (0.25, 0.45, 0.72), (1, 0)) + slab((-0.25, 0, 0), (0.25, 0.45, 0.6))
    return Subject("Desk", (piece(body, "Desk"), part(drawer, "Drawer", "Desk", slide)))


def room_door():
    frame = slab((-0.55, 0, 0), (-0.405, 0.1, 2.1)) + slab((0.405, 0, 0), (0.55, 0.1, 2.1))
    door = part(slab((-0.4, 0, 0.01), (0.4, 0.04, 2.0)), "Door", "Frame", hinge((-0.4, 0, 0), -UP, role="door"))
    rods = [(0.33, 0, 1), (0.33, -0.055, 1)], [(0.34, -0.055, 1), (0.21, -0.055, 1)]
    lever = trimesh.util.concatenate([trimesh.creation.cylinder(0.009, segment=rod, sections=12) for rod in rods])
    lever = part(lever, "Lever", "Door", hinge((0.33, 0, 1), -Y, np.radians(45), "lever"))
    return Subject("Frame", (piece(frame, "Frame"), door, lever))


def laptop():
    lid = part(box(0.3, 0.2, 0.007, at=(0, 0, 0.016)), "Lid", "Laptop", hinge((0, 0.1, 0.016), -X, np.radians(110)))
    return Subject("Laptop", (piece(box(0.3, 0.2, 0.015), "Laptop"), lid))


def radio():
    knob = trimesh.creation.cylinder(0.02, segment=[(0, 0, 0.15), (0, -0.025, 0.15)], sections=24)
    turns = Joint("hinge", np.array([0, 0, 0.15]), -Y, -np.pi, np.pi, 0, np.pi, role="knob")
    button = slab((0.1, -0.008, 0.14), (0.12, 0, 0.16))
    press = Joint("slide", np.zeros(3), Y, 0, 0.004, 0, 0.004, role="button")
    body = piece(slab((-0.2, 0, 0), (0.2, 0.15, 0.25)), "Radio")
    return Subject("Radio", (body, part(knob, "Knob", "Radio", turns), part(button, "Button", "Radio", press)))


@cache
def clip_of(build, prompt):
    return animate(build(), Request(prompt))


def values_of(clip, subject, name):
    """A part's value at each frame, once it is seen to stay within 0.1 mm of its joint."""
    own = next(each for each in subject.pieces if each.name == name)
    motion = next(track.motion for track in clip.parts if track.name == name)
    values = own.joint.value_of(motion)
    assert length(transform(motion - own.joint.motion(values), own.vertices)).max() < 1e-4
    return values


def planned(subject, *steps, **stage):
    return with_parts_apart(subject, Request("", stage=Stage(**stage)), Plan(steps))


def test_a_wall_cupboard_is_opened_from_its_front_with_real_hands_and_no_table_under_it():
    clip = clip_of(cupboard, "open the left door")
    assert [track.name for track in clip.parts] == ["A"]
    assert values_of(clip, cupboard(), "A")[-1] > np.radians(70)
    assert clip.stage.performer.position[1] < -0.3
    assert clip.stage.table_height < 0.5
    assert not clip.notes


def test_a_lever_turns_before_its_door_moves_and_springs_back():
    clip = clip_of(room_door, "open the door by 40 degrees")
    door, lever = (next(track.motion for track in clip.parts if track.name == name) for name in ("Door", "Lever"))
    turned = room_door().pieces[2].joint.value_of(np.linalg.inv(door) @ lever)
    swung = values_of(clip, room_door(), "Door")
    assert turned[np.argmax(swung > np.radians(0.5))] > np.radians(25)
    assert abs(turned[-1]) < 1e-3
    assert swung[-1] == pytest.approx(np.radians(40), abs=1e-3)


def test_a_long_turn_is_made_in_several_grips():
    clip = clip_of(radio, "turn the knob clockwise by 270 degrees")
    assert values_of(clip, radio(), "Knob")[-1] == pytest.approx(-np.radians(270), abs=1e-3)
    assert len(clip.hands[0].contacts) >= 3


def test_the_other_hand_steadies_a_laptop():
    clip = clip_of(laptop, "open it")
    assert values_of(clip, laptop(), "Lid")[-1] > np.radians(90)
    assert sorted(bool(hand.contacts) for hand in clip.hands) == [False, True]


def test_a_knife_is_taken_out_of_a_drawer_and_a_spoon_rides_in_it():
    knife, spoon = (
        piece(box(0.16, 0.02, 0.018, at=(0, y, 0.63)), name) for name, y in (("Knife", 0.13), ("Spoon", 0.36))
    )
    request = Request("open the drawer, take out the knife, and close it", stage=Stage(objects=(knife, spoon)))
    clip = animate(desk(), request)
    motions, values = {track.name: track.motion for track in clip.parts}, values_of(clip, desk(), "Drawer")
    assert values.max() > 0.27
    assert abs(values[-1]) < 1e-3
    assert np.allclose(motions["Spoon"], motions["Drawer"], atol=1e-4)
    assert transform(motions["Knife"][-1], knife.vertices)[:, 1].max() < 0


@pytest.mark.parametrize(
    ("step", "name", "goal"),
    [
        (Step("open", piece="right door", share=0.5), "B", RIGHT_ANGLE / 2),
        (Step("pull", prop="A", degrees=30), "A", np.radians(30)),
        (Step("open", piece="left door"), "A", RIGHT_ANGLE),
    ],
)
def test_words_choose_the_part_and_how_far_it_goes(step, name, goal):
    base, request, plan = planned(cupboard(), step)
    assert (plan.steps[0].prop, plan.steps[0].goal) == (name, pytest.approx(goal))
    assert name not in [each.name for each in base.pieces]
    assert [prop.name for prop in request.stage.props] == [name]


def test_it_is_the_selected_part_and_then_the_one_that_was_opened():
    assert planned(replace(cupboard(), selected="B"), Step("open"))[2].steps[0].prop == "B"
    steps = planned(cupboard(), Step("open", prop="B"), Step("close"))[2].steps
    assert (steps[1].prop, steps[1].goal) == ("B", 0)


def test_turning_the_handle_is_part_of_opening_the_door():
    steps = planned(room_door(), Step("turn", prop="Lever"), Step("open", prop="Door"))[2].steps
    assert [(step.action, step.prop) for step in steps] == [("open_up", "Door")]


def test_a_push_presses_a_button_and_shoves_a_laptop():
    assert [(s.action, s.prop) for s in planned(radio(), Step("push", piece="button"))[2].steps] == [
        ("press", "Button")
    ]
    assert [(s.action, s.direction) for s in planned(laptop(), Step("push"))[2].steps] == [("shove", "away")]


def test_a_door_stops_short_of_a_thing_in_its_way():
    post = piece(box(0.02, 0.02, 1.6, at=(-0.25, -0.28, 0)), "Post")
    goal = planned(cupboard(), Step("open", prop="A"), objects=(post,))[2].steps[0].goal
    assert np.radians(35) < goal < np.radians(58)
    with pytest.raises(HandfulError, match="'Post' is in the way of 'A'"):
        planned(cupboard(), Step("open", prop="A", degrees=80), objects=(post,))


@pytest.mark.parametrize(
    ("build", "step", "words"),
    [
        (cupboard, Step("lift", prop="A"), "'A' is a part of 'Cupboard' and cannot be carried off"),
        (cupboard, Step("close", prop="A"), "already shut"),
        (cupboard, Step("open", prop="A", degrees=150), "moves only 90 degrees"),
        (cupboard, Step("push", prop="A"), "pull it instead"),
        (cupboard, Step("slide", prop="A"), "does not slide"),
        (cupboard, Step("open", piece="drawer", on_joint=True), "has no drawer"),
        (cupboard, Step("open", prop="A", hand="both"), "one hand"),
        (desk, Step("turn", prop="Drawer"), "does not turn"),
        (desk, Step("pull", prop="Drawer", degrees=20), "in centimetres"),
        (desk, Step("slide", prop="Drawer", direction="left"), "does not slide to the left"),
        (lambda: Subject("Brick", (piece(box(0.2, 0.1, 0.06), "Brick"),)), Step("close"), "no hinge or slide"),
    ],
)
def test_what_no_joint_allows_is_refused(build, step, words):
    with pytest.raises(HandfulError, match=words):
        planned(build(), step)


def test_nothing_goes_into_or_out_of_what_is_shut():
    knife = piece(box(0.16, 0.02, 0.018, at=(0, 0.13, 0.63)), "Knife")
    with pytest.raises(HandfulError, match="'Knife' lies in 'Drawer', which is shut"):
        planned(desk(), Step("lift", prop="Knife"), objects=(knife,))
    with pytest.raises(HandfulError, match="'Cupboard' is shut"):
        planned(cupboard(), Step("put_down", prop="Knife", target="Cupboard", into=True), objects=(knife,))


@pytest.mark.parametrize("seed", range(4))
def test_the_handle_and_the_front_are_found_at_any_yaw(seed):
    turn = trimesh.transformations.rotation_matrix(np.random.default_rng(seed).uniform(-np.pi, np.pi), UP)
    base, door, _ = (
        replace(each, vertices=transform(turn, each.vertices), joint=each.joint and each.joint.moved(turn))
        for each in cupboard().pieces
    )
    mechanism = Mechanism.of((door,), (base,), (), 1.0, None)
    assert mechanism.holds[0].kind == "handle"
    assert length(mechanism.holds[0].centre - transform(turn, np.array([[-0.06, -0.055, 1.35]]))[0]) < 0.02
    assert mechanism.facing @ turn[:3, :3] @ -Y > 0.99


def test_the_body_keeps_clear_of_a_door_that_swings_towards_it():
    step = planned(room_door(), Step("pull", prop="Door"))[2].steps[0]
    course = Course.of(step, room_door().pieces[1].joint, step.start, step.goal)
    stances = Stances(course, lambda places: np.ones(len(places)), shoulders=1.4)
    start = stances.best()[0][0]
    stride = stances.stride_from(start)[0]
    places = start[:2] + np.linspace(0, 1, len(course.places))[:, None] * stride[:2]
    assert course.gaps(places).min() > COSTS.clearance - COSTS.clearance_scale
    assert length(places - course.places[:, :2]).max() < 0.75


@pytest.mark.parametrize("seed", range(3))
def test_a_patch_has_the_true_surface_near_its_place(seed):
    door, random = cupboard().pieces[1], np.random.default_rng(seed)
    surface, place = Surface(door.vertices, door.faces), np.array([-0.06, -0.05, 1.35]) + random.normal(0, 0.01, 3)
    patch = patch_of(surface, place, np.transpose([-Y, UP, X]))
    near, far = place + random.uniform(-0.03, 0.03, (50, 3)), place + random.uniform(-0.4, 0.4, (50, 3))
    assert np.allclose(patch.shape.surface.closest(near)[0], surface.closest(near)[0], atol=1e-5)
    assert np.allclose(
        np.minimum(*(each.closest(far)[0] for each in (patch.shape.surface, patch.rest))),
        surface.closest(far)[0],
        atol=1e-5,
    )
    assert patch.shape.extents.max() < 2 * HALF_WIDTH + 1e-5
