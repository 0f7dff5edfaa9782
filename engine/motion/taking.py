"""Which hands hold the prop for an errand, whatever holds it now."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..arrays import length, transform
from ..errors import DeadEnd, HandfulError
from ..grasp.stability import MOST_FORCE, squeeze
from ..grasp.wishing import WIDEST_CUP
from ..hand.arm import IMPOSSIBLE
from ..hand.skeleton import SIDES, Side, other_side
from ..prop.scale import snug_sides
from ..request import HandChoice
from .actions import IN_FRONT
from .choosing import go_to
from .errand import Errand
from .one_hand import PINCHED_UP, adjust_grip, direct_approach, take_with_one_hand
from .performance import Approach
from .setting_down import set_down
from .two_hands import hand_over, take_with_both_hands, together

ONE_HAND_BULK = 2.0  # kg at the props' usual density: about a football
BULKY, AWKWARD = 0.2, 5.6  # over so many kg, two hands are better than one whose grasp costs this much
WIDEST_SPAN = 0.125  # that thumb and fingers can take from above without strain
THINNEST = 0.0005  # that a fingertip can catch the edge of, on a table
PATIENCE = 3  # draws that are spent on getting a tool into its working grip, where a pinch would do
ILL_SUITED = 4.0  # the misfit of a grasp that has to be changed


def _too_much_for_one(errand: Errand) -> bool:
    prop, parts = errand.performance.workspace.prop, errand.performance.workspace.parts
    bowl = "inside" in errand.hold.clear and parts.opening is not None and parts.opening.radius > WIDEST_CUP
    _, width, thickness = snug_sides(prop.hull)
    solid = prop.field(prop.centroid[None])[0][0] < 0.005  # unlike a frame, which can be taken by one of its bars
    slab = (
        solid
        and width > max(WIDEST_SPAN, 3 * thickness)
        and not parts.opening
        and errand.performance.workspace.lies_flat
    )
    moves = any(step.action not in ("grab", "let_go") for step in errand.steps)
    return (prop.bulk > ONE_HAND_BULK or bowl or slab) and moves and parts.handle is None and errand.part is None


def suits(errand: Errand, side: Side) -> bool:
    """Whether the grasp that a hand already has will do."""
    performance, hold = errand.performance, errand.hold
    grasp, handedness = performance.grasps[side], performance.bodies[side].model.handedness
    if any(
        options.effort(performance.bodies[side], grasp.posture).min() > IMPOSSIBLE for options in errand.options(side)
    ):
        return False
    if not (hold.purposeful or errand.part):
        return True
    spheres = performance.spheres(side, grasp.posture)[0]
    return any(
        wish.misfit(grasp.posture, grasp.centre[None], handedness)[0] < ILL_SUITED
        and not (hold.settles and grasp.grip.name not in wish.grips)
        and not (wish.keep_out and wish.keep_out(spheres)[0].min() < 0)
        and not (errand.part and length(grasp.centre - wish.anchor) > wish.slack)
        for _, wish in errand.wishes()
    )


def _start_afresh(errand: Errand) -> None:
    performance = errand.performance
    if not performance.resting:
        set_down(errand, None)
    performance.release(*performance.grasps, briefly=True)


def _change_hold(errand: Errand, hand: HandChoice) -> None:
    """The prop is held, and one hand is to go on with it. It may end up back on the table."""
    performance = errand.performance
    if hand in SIDES and list(performance.grasps) != [hand]:
        if hand in performance.grasps:
            contacts, down = performance.grasps[hand].contacts, -performance.pose[2:3, :3]
            if squeeze(performance.workspace.prop, contacts, down) > 0.7 * MOST_FORCE:
                _start_afresh(errand)
                return
            performance.release(other_side(hand))
            performance.chosen_for = None
        else:
            go_to(performance, IN_FRONT)
            hand_over(errand)
    if len(performance.grasps) == 2 or performance.chosen_for is errand.hold or suits(errand, performance.lead):
        return
    if performance.resting or not (errand.hold.settles and adjust_grip(errand)):
        _start_afresh(errand)


def _first_hold(errand: Errand, sides: list[Side], may_use_both: bool) -> None:
    performance = errand.performance
    picky = performance.setbacks < 2
    prop, parts = performance.workspace.prop, performance.workspace.parts
    bulky = prop.mass > BULKY and not (errand.hold.purposeful or parts.handle or performance.workspace.lies_flat)
    try:
        take_with_one_hand(errand, tuple(sides), ceiling=AWKWARD if may_use_both and bulky and picky else np.inf)
    except DeadEnd:
        if not may_use_both or performance.grasps or errand.hold.settles:
            raise
        take_with_both_hands(errand, sides[0])


def _hands_for(errand: Errand, hand: HandChoice) -> tuple[list[Side], bool, bool]:
    """The hands that may take the prop, the likeliest first; whether two must; and whether two may."""
    performance = errand.performance
    table, hull = performance.workspace.table_height, transform(performance.pose, performance.workspace.prop.hull)
    if table is not None and hull[:, 2].max() < table + THINNEST:
        raise HandfulError("The prop is too thin to take off a table, so stand it up or say that it is in mid-air.")
    if performance.given:
        hand = "both" if len(performance.given) == 2 else next(iter(performance.given))
    free = [side for side in SIDES if side not in performance.occupied]
    may_use_both = not errand.needs_a_free_hand and hand in ("auto", "both")
    both = errand.hold.pair or (may_use_both and (hand == "both" or (len(free) == 2 and _too_much_for_one(errand))))
    # A hand that is in the shot already comes before one that is not.
    sides = sorted(
        (side for side in free if hand in (side, "auto", "both")),
        key=lambda side: side not in performance.timeline.hand_moves,
    )
    if not sides or ((both or errand.needs_a_free_hand) and len(free) < 2):
        raise HandfulError("A hand that this needs is holding another prop, so put that down first.")
    return sides, both, may_use_both and len(free) == 2


def take(errand: Errand, hand: HandChoice) -> None:
    """See that the right hands hold the prop suitably."""
    performance = errand.performance
    if performance.given and performance.grasps:
        _start_afresh(errand)
    sides, both, may_use_both = _hands_for(errand, hand)
    if both:
        if len(performance.grasps) == 1 and performance.setbacks % 2:  # the grasp that it has may leave no room
            _start_afresh(errand)
        if len(performance.grasps) < 2:
            take_with_both_hands(errand, performance.lead if performance.grasps else sides[0])
    else:
        if performance.grasps:
            _change_hold(errand, hand)
        if not performance.grasps:
            _first_hold(errand, sides, may_use_both)
    performance.chosen_for, performance.given = errand.hold, {}


def as_it_stands(errand: Errand, hand: HandChoice) -> list[Approach]:
    """The ways in for one hand or two, to a prop that may not be turned or fetched first."""
    sides, both, may_use_both = _hands_for(errand, hand)
    one, two = partial(direct_approach, errand, sides), partial(together, errand, sides[0], np.inf)
    if both:
        ways = [two] if hand == "both" else [two, one]
    else:
        ways = [one, two] if may_use_both and not errand.hold.settles else [one]
    for way in ways:
        if approaches := way():
            errand.performance.given = {}
            return approaches
    raise DeadEnd("no grip fits the prop where it stands")


def is_pinched(errand: Errand) -> bool:
    """Whether one hand has a tool in a grip that only got it off the table."""
    performance = errand.performance
    if not errand.hold.settles or len(performance.grasps) != 1:
        return False
    return performance.grasps[performance.lead].grip.name not in errand.best_wish.grips or not suits(
        errand, performance.lead
    )


def begin_holding(errand: Errand, hand: HandChoice) -> None:
    """The prop is in the hand from the first frame."""
    performance, given = errand.performance, bool(errand.performance.given)
    for approach in as_it_stands(errand, hand):
        performance.begin(approach.side, approach.grasp.posture, approach.grasp)
    if not given and is_pinched(errand):
        go_to(performance, PINCHED_UP)
        if not adjust_grip(errand) and performance.setbacks < PATIENCE:
            raise DeadEnd("the prop cannot slide into its working grip")
    performance.chosen_for = errand.hold
