"""Which hands hold the prop for a task, whatever holds it now."""

from __future__ import annotations

from copy import copy, deepcopy
from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import length, transform
from ...errors import DeadEnd, HandfulError
from ...grasp.affordances import WIDEST_CUP
from ...grasp.directions import ACCEPTED
from ...grasp.objective import IMPOSSIBLE
from ...grasp.stability import MOST_FORCE, grip_force
from ...hand.skeleton import SIDES, Side, other_side
from ...plan.handling import IN_FRONT
from ...plan.lifting import UNLOADED
from ...request import HandChoice
from ...scene.scale import snug_sides
from ..builder import Approach, MotionBuilder
from ..directed_grasps import check_possible
from ..finger_poses import hold_off, posed
from ..grasp_task import GraspTask
from ..waypoint_choice import go_to
from .both_hands import take_with_both_hands
from .one_hand import PINCHED_UP, adjust_grip, direct_approach, take_with_one_hand
from .put_down import set_down
from .two_hands import hand_over, together

ONE_HAND_BULK = 2.0  # kg at the props' usual density: about a football
BULKY, AWKWARD = 0.2, 7.5  # over so many kg, two hands are better than one whose grasp costs this much
WIDEST_SPAN = 0.125  # that thumb and fingers can take from above without strain
SLAB_ASPECT = 3  # a slab is over so many times as wide as it is thick
SOLID_WITHIN = 0.005  # metres; a prop whose centroid is further outside it is a frame
ONE_HAND_FORCE = 0.7  # the share of MOST_FORCE that one of two hands may need, for the other to let go
THINNEST = 0.0005  # that a fingertip can catch the edge of, on a table
PATIENCE = 3  # draws that are spent on getting a tool into its working grip, where a pinch would do
ILL_SUITED = 4.0  # the misfit of a grasp that has to be changed


def _too_much_for_one(task: GraspTask) -> bool:
    prop, parts = task.builder.workspace.prop, task.builder.workspace.parts
    bowl = "inside" in task.spec.clear and parts.opening is not None and parts.opening.radius > WIDEST_CUP
    bowl &= task.builder.setbacks % 2 == 0  # where two hands find no room, one may hook its rim
    _, width, thickness = snug_sides(prop.hull)
    solid = prop.field(prop.centroid[None])[0][0] < SOLID_WITHIN  # unlike a frame, which can be taken by a bar
    slab = (
        solid
        and width > max(WIDEST_SPAN, SLAB_ASPECT * thickness)
        and not parts.opening
        and task.builder.workspace.lies_flat
    )
    moves = any(step.action not in ("grab", "let_go") for step in task.steps)
    return (prop.bulk > ONE_HAND_BULK or bowl or slab) and moves and parts.handle is None and task.part is None


def _obeys(task: GraspTask, side: Side) -> bool:
    """Return whether the grasp that a hand already has is as the task's steps direct, or its fingers can make it so."""
    builder, asked = task.builder, task.asked
    grasp, body, directions = builder.grasps[side], builder.bodies[side], asked.on(builder, builder.rest)
    if grasp.entry is not None and directions.quarter is not None and grasp.entry @ directions.quarter > ACCEPTED:
        directions = replace(directions, quarter=None)  # it came from there, whatever it has slid into since
    return bool(
        not asked.offset
        and directions.is_placed(grasp.posture, body.model.handedness, ACCEPTED)[0]
        and directions.has_grip(builder.shape, body, grasp.posture)
        and (not asked.shows_fingers or posed(builder, side, asked.fingers))
    )


def suits(task: GraspTask, side: Side) -> bool:
    """Return whether the grasp that a hand already has will do."""
    builder, spec = task.builder, task.spec
    grasp, handedness = builder.grasps[side], builder.bodies[side].model.handedness
    if any(options.effort(builder.bodies[side], grasp.posture).min() > IMPOSSIBLE for options in task.options(side)):
        return False
    if task.asked and not _obeys(task, side):
        return False
    if not (spec.purposeful or task.part) or task.asked.grip or task.asked.quarter:
        return True
    spheres = builder.spheres(side, grasp.posture)[0]
    return any(
        objective.misfit(grasp.posture, grasp.centre[None], handedness)[0] < ILL_SUITED
        and not (spec.settles and grasp.grip.name not in objective.grips)
        and not (objective.keep_out and objective.keep_out(spheres)[0].min() < 0)
        and not (task.part and length(grasp.centre - objective.anchor) > objective.slack)
        for _, objective in task.objectives()
    )


def _start_afresh(task: GraspTask) -> None:
    builder = task.builder
    if not builder.resting:
        set_down(task, None)
    builder.release(*builder.grasps, briefly=True)


def _change_hold(task: GraspTask, hand: HandChoice) -> None:
    """Get a held prop into the one hand that is to go on with it. It may end up back on the table."""
    builder = task.builder
    if hand in SIDES and list(builder.grasps) != [hand]:
        if hand in builder.grasps:
            contacts, down = builder.grasps[hand].contacts, -builder.pose[2:3, :3]
            if grip_force(builder.workspace.prop, contacts, down) > ONE_HAND_FORCE * MOST_FORCE:
                _start_afresh(task)
                return
            builder.release(other_side(hand))
            builder.chosen_for = None
        else:
            go_to(builder, IN_FRONT)
            hand_over(task)
    if len(builder.grasps) == 2 or (builder.chosen_for is task.spec and not task.asked) or suits(task, builder.lead):
        return
    slides = task.spec.settles or (task.asked.grip and not builder.setbacks % 2)
    if builder.resting or not (slides and _may_slide(task) and adjust_grip(task)):
        _start_afresh(task)


def _may_slide(task: GraspTask) -> bool:
    """Return whether a slide in the hand could obey the task's steps. It cannot change the side that a hand is on."""
    builder, asked = task.builder, task.asked
    posture, handedness = builder.grasps[builder.lead].posture, builder.bodies[builder.lead].model.handedness
    return not asked or bool(
        not asked.offset and asked.on(builder, builder.rest).is_placed(posture, handedness, 0.0)[0]
    )


def _with_usual_hold(task: GraspTask, sides: list[Side]) -> GraspTask:
    """Return the task with the grasp from which its offset moves the hand: the present one, or else the usual one."""
    builder = task.builder
    if not builder.grasps:
        builder = _rehearsal(builder)
        take_with_one_hand(replace(task, builder=builder), tuple(sides), turns_left=0)
    return replace(task, usual=(builder.lead, builder.grasps[builder.lead]))


def _rehearsal(builder: MotionBuilder) -> MotionBuilder:
    """Return a builder that would go on as another does, and leaves that one as it is."""
    twin, timeline = copy(builder), copy(builder.timeline)
    for each in (twin, timeline):
        vars(each).update({name: copy(own) for name, own in vars(each).items() if isinstance(own, dict | list | set)})
    timeline.hand_segments = {side: list(segments) for side, segments in timeline.hand_segments.items()}
    twin.timeline, twin.rng, twin.work = timeline, deepcopy(builder.rng), builder.work
    return twin


def _first_hold(task: GraspTask, sides: list[Side], may_use_both: bool) -> None:
    builder = task.builder
    picky = builder.setbacks < 2
    prop, parts = builder.workspace.prop, builder.workspace.parts
    bulky = prop.mass > BULKY and not (task.spec.purposeful or parts.handle or builder.workspace.lies_flat)
    try:
        take_with_one_hand(task, tuple(sides), ceiling=AWKWARD if may_use_both and bulky and picky else np.inf)
    except DeadEnd:
        if not may_use_both or builder.grasps or task.spec.settles:
            raise
        take_with_both_hands(task, sides[0])


def hands_for(task: GraspTask, hand: HandChoice) -> tuple[list[Side], bool, bool]:
    """Return the hands that may take the prop, the likeliest first; whether two must; and whether two may."""
    builder = task.builder
    table, hull = builder.workspace.table_height, transform(builder.pose, builder.workspace.prop.hull)
    if table is not None and hull[:, 2].max() < table + THINNEST:
        raise HandfulError("The prop is too thin to take off a table, so stand it up or say that it is in mid-air.")
    if builder.given:
        hand = "both" if len(builder.given) == 2 else next(iter(builder.given))
    free = builder.free_sides()
    is_alone = task.needs_a_free_hand or (hand != "both" and (task.asked.is_one_handed or task.asked.offset))
    may_use_both = not is_alone and hand in ("auto", "both")
    both = task.spec.pair or (may_use_both and (hand == "both" or (len(free) == 2 and _too_much_for_one(task))))
    sides = [side for side in free if hand in (side, "auto", "both")]
    sides.sort(key=lambda side: side != task.asked.quarter)
    if not sides or ((both or task.needs_a_free_hand) and len(free) < 2):
        raise HandfulError("A hand that this needs is holding another prop, so put that down first.")
    if task.asked and not builder.given:
        bears = any(step.action not in UNLOADED for step in task.steps)
        check_possible(task.asked, builder.workspace, bears, 1 + both)
    return sides, both, may_use_both and len(free) == 2 and not (task.asked.grip or task.asked.quarter)


def take(task: GraspTask, hand: HandChoice) -> None:
    """See that the right hands hold the prop suitably."""
    builder = task.builder
    if builder.given and builder.grasps:
        _start_afresh(task)
    sides, both, may_use_both = hands_for(task, hand)
    if task.asked.offset and not builder.given:
        task = _with_usual_hold(task, sides)
        sides = [task.usual[0]] if task.usual else sides
    if task.asked and len(builder.grasps) > (not both) and not all(_obeys(task, side) for side in builder.grasps):
        _start_afresh(task)
    if both:
        if len(builder.grasps) == 1 and builder.setbacks % 2:  # the grasp that it has may leave no room
            _start_afresh(task)
        if len(builder.grasps) < 2:
            take_with_both_hands(task, builder.lead if builder.grasps else sides[0])
    else:
        if builder.grasps:
            _change_hold(task, hand)
        if not builder.grasps:
            _first_hold(task, sides, may_use_both)
    builder.chosen_for, builder.given = task.spec, {}
    hold_off(builder, task.asked.fingers if task.asked.shows_fingers else ())


def as_it_stands(task: GraspTask, hand: HandChoice) -> list[Approach]:
    """Return the ways in for one hand or two, to a prop that may not be turned or fetched first."""
    sides, both, may_use_both = hands_for(task, hand)
    one, two = partial(direct_approach, task, sides), partial(together, task, sides[0], np.inf)
    if both:
        ways = [two] if hand == "both" else [two, one]
    else:
        ways = [one, two] if may_use_both and not task.spec.settles else [one]
    for way in ways:
        if approaches := way():
            task.builder.given = {}
            return approaches
    if task.asked:
        raise task.asked.dead_end(task.builder.workspace, sides)
    raise DeadEnd("no grip fits the prop where it stands")


def is_pinched(task: GraspTask) -> bool:
    """Return whether one hand has a tool in a grip that only got it off the table."""
    builder = task.builder
    if not task.spec.settles or len(builder.grasps) != 1:
        return False
    return builder.grasps[builder.lead].grip.name not in task.best_objective.grips or not suits(task, builder.lead)


def begin_holding(task: GraspTask, hand: HandChoice) -> None:
    """Put the prop in the hand from the first frame."""
    builder, given = task.builder, bool(task.builder.given)
    for approach in as_it_stands(task, hand):
        builder.begin(approach.side, approach.grasp.posture, approach.grasp)
    if not given and is_pinched(task):
        go_to(builder, PINCHED_UP)
        if not adjust_grip(task) and builder.setbacks < PATIENCE:
            raise DeadEnd("the prop cannot slide into its working grip")
    builder.chosen_for = task.spec
