"""Which hand does an activity, and what has to be put down or held out first."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from ..errors import HandfulError
from ..hand.skeleton import SIDES, Side, other_side
from ..language.plan import Step
from ..request import HandChoice
from ..scene.prop import Prop
from ..scene.scene import HandId, Scene
from .activities import HELD_FOR_ANOTHER, KEEPING, RELEASING, Activity, aims_at
from .directions import only_taking
from .flight_actions import FROM_AFAR

# What speaks for the left hand, in metres by which the prop could instead lie further to the left.
RIGHT_HANDED = -0.07
TAKING_TURNS = 0.1  # for the hand that was not the last to be used, which can set off sooner
SUPPORTING = 0.2  # for the left hand to hold a thing that the right then works on
TARGET_WEIGHT = 0.5  # of where a target lies, against where the prop does
CROSSING = 0.08  # metres past the middle of the body, from which a hand gets in the other's way
FROM_A_SIDE = 1.0  # for the hand on the side from which a step has it come
NEEDED_ELSEWHERE = 0.4  # against a hand that the next activity names


@dataclass(frozen=True, eq=False)
class HandsState:
    """How things stand when an activity is about to be planned."""

    held: dict[HandId, Prop | None]  # what each full hand has, the earliest taken first; None if it is unknown
    busy: Collection[HandId]  # still playing an earlier clip
    last_used: dict[str, Side]  # by each performer
    last_action: dict[Prop, str]
    leftward: Callable[[str, Prop | str], float]  # how far a prop or a target lies to a performer's left, for an adult
    rested_leftward: Callable[[str, Prop], float]  # the same for the place where a prop last rested


def preparations(
    activity: Activity, later: list[Activity], state: HandsState, scene: Scene, previous: Activity | None
) -> list[Activity]:
    """Return what must be done before an activity can begin."""
    who, action, number = activity.performer, activity.steps[0].action, activity.steps[0].number
    holder = next((hand for hand, prop in state.held.items() if prop is activity.prop), None)
    mine = {hand.side for hand, prop in state.held.items() if prop is activity.prop and hand.performer == who}
    if holder and not mine and action != "receive":
        return [_putting_down(holder, activity.prop, number)]
    others = {
        hand.side: prop for hand, prop in state.held.items() if hand.performer == who and prop is not activity.prop
    }
    beside = [each.prop for each in later[:1] if each.together and each.performer == who]
    if activity.takes_two or beside:
        blocking = [side for side, prop in others.items() if prop not in beside]
    elif activity.named_hand in SIDES:
        blocking = [side for side in others if side == activity.named_hand]
    else:
        blocking = list(others) if len(others) == 2 and not mine else []
    spare = {side: prop for side in blocking if (prop := _spare(HandId(who, side), activity, state, scene, previous))}
    if spare and scene.table_height is not None:
        either = not activity.takes_two and activity.named_hand not in SIDES
        side = _nearer(activity, state) if either and len(spare) == 2 else next(iter(spare))
        return [_putting_down(HandId(who, side), spare[side], number)]
    for hand, prop in state.held.items():
        aimed = prop and action != "touch" and aims_at(activity, prop, scene) and hand not in state.busy
        if prop and aimed and state.last_action.get(prop, "steady") not in (*HELD_FOR_ANOTHER, "grab"):
            step = Step("present" if hand.performer == who else "hold_out", number=number)
            return [Activity(hand.performer, prop, (step,), None if hand.performer == who else who)]
    target = scene.targets.get(activity.steps[0].target or "") if action != "shove" else None
    if target and not mine and (scene.performers[who].walks or (target.prop and target.prop.motion is not None)):
        # The prop is taken while it is at hand, and then waits for its target to be.
        return [taking_first(activity, "lift", lambda target: False)]
    return []


def choices(
    activity: Activity, later: list[Activity], state: HandsState, scene: Scene, previous: Activity | None
) -> list[list[Activity]]:
    """Return the ways to go on, the likeliest first: each is the activity with a choice of hand, after any others.

    Those others put a prop down to free a hand, or keep the two arms from crossing.
    """
    ways = _hand_choices(activity, later, state, scene, previous)
    uncrossed = [way if len(way) > 1 else _uncrossed(way[0], later, state, scene) for way in ways]
    return [*uncrossed, *(way for way in ways if way not in uncrossed)]


def _uncrossed(activity: Activity, later: list[Activity], state: HandsState, scene: Scene) -> list[Activity]:
    """Return an activity with what keeps its arm from crossing the other: a fetch first, or the other making way."""
    who, first = activity.performer, activity.steps[0]
    full = {hand.side: prop for hand, prop in state.held.items() if hand.performer == who}
    other = next((side for side, prop in full.items() if prop is not activity.prop), None)
    beside = later[0] if later and later[0].together and later[0].performer == who else None

    def fetch(each: Activity, side: Side) -> Activity:
        return replace(taking_first(each, "fetch", lambda name: not scene.targets[name].prop), hand=side)

    def across(leftward: float, side: Side) -> float:
        return (leftward if side == "right" else -leftward) - CROSSING

    if beside and not full and (side := _side(activity.named_hand)) and not (activity.takes_two or beside.takes_two):
        both = {side: activity, other_side(side): beside}
        amounts = {each: across(state.leftward(who, both[each].prop), each) for each in both}
        order = sorted(both, key=lambda each: -amounts[each])
        # Two actions also wait for both props, so as to happen at the same time however long one takes to get.
        waits = amounts[order[0]] > 0 or first.action not in KEEPING
        return [*(fetch(both[each], each) for each in order if waits), activity]
    if other is None or not (held := full[other]) or HandId(who, other) in state.busy or activity.together:
        return [activity]
    if state.last_action.get(held) in (None, "make_way", "grab", "steady", "offer", "clink", "touch"):
        return [activity]
    side, make_way = other_side(other), Activity(who, held, (Step("make_way", number=first.number),))
    if side not in full and across(state.leftward(who, activity.prop), side) > 0:
        return [make_way, *[fetch(activity, side)] * aims_at(activity, held, scene), activity]
    for number, step in enumerate(activity.steps):
        aims = step.target and scene.targets[step.target].prop is not held
        place = state.leftward(who, step.target or "") if aims else state.rested_leftward(who, activity.prop)
        if (aims or step.back) and across(place, side) > 0:
            if not aims_at(replace(activity, steps=activity.steps[:number]), held, scene):
                return [make_way, activity] if not aims_at(activity, held, scene) else [activity]
            head = replace(activity, steps=activity.steps[:number], later=activity.steps[number:], implied=False)
            return [head, replace(activity, steps=activity.steps[number:])]
    return [activity]


def taking_first(activity: Activity, action: str, keeps_target: Callable[[str], bool]) -> Activity:
    """Return an activity that only takes another's prop, in a grasp that will serve that one."""
    step = replace(only_taking(activity.steps[0]), action=action, target=None, count=None, seconds=None)
    step = replace(step, recipient=None, together=False)
    ahead = tuple(
        replace(each, target=None) if each.target and not keeps_target(each.target) else each for each in activity.steps
    )
    return replace(activity, steps=(step,), later=(*ahead, *activity.later), implied=False)


def _side(hand: HandChoice) -> Side | None:
    return next((side for side in SIDES if side == hand), None)


def _hand_choices(
    activity: Activity, later: list[Activity], state: HandsState, scene: Scene, previous: Activity | None
) -> list[list[Activity]]:
    who = activity.performer
    full = {hand.side: prop for hand, prop in state.held.items() if hand.performer == who}
    full |= {hand.side: None for hand in state.busy if hand.performer == who}
    if activity.steps[0].action in RELEASING and activity.prop in full.values():
        return [[activity]]
    following = next((each for each in later if each.performer == who and each.prop is not activity.prop), None)
    beside = following is not None and later[0] is following and following.together
    supports = following is not None and activity.steps[-1].action in HELD_FOR_ANOTHER
    if beside and activity.takes_two:
        raise HandfulError(f"Handling '{activity.prop.name}' takes both hands, so nothing can be done meanwhile.")
    if activity.prop in full.values() or activity.named_hand != "auto" or activity.takes_two:
        return [[activity]]
    if full:
        side, prop = next(iter(full.items()))
        spare = _spare(HandId(who, side), activity, state, scene, previous) and scene.table_height is not None
        freeing = (
            [[_putting_down(HandId(who, side), prop, activity.steps[0].number), activity]] if prop and spare else []
        )
        crosses = _leftness(activity, state) * (1 if side == "left" else -1) > 2 * TAKING_TURNS
        return [*freeing, [activity]] if crosses and not _is_needed(prop, later, scene) else [[activity], *freeing]
    leftness = _leftness(activity, state) + RIGHT_HANDED + SUPPORTING * supports
    if who in state.last_used:
        leftness += TAKING_TURNS * (1 if state.last_used[who] == "right" else -1)
    keeps = activity.steps[-1].action not in RELEASING
    if following and keeps and following.named_hand in SIDES:
        leftness += NEEDED_ELSEWHERE * (1 if following.named_hand == "right" else -1)
    elif following and keeps:
        leftness -= _leftness(following, state) + RIGHT_HANDED
    side = "left" if leftness > 0 else "right"
    if following and (beside or supports):  # the other hand must stay free
        named = _side(following.named_hand)
        sides = [other_side(named)] if named else [side, other_side(side)]
        return [[replace(activity, hand=each)] for each in sides]
    lone = not (later or state.last_used)
    return [[activity]] if lone else [[replace(activity, preferred=side)]]


def _putting_down(hand: HandId, prop: Prop, number: int) -> Activity:
    return Activity(hand.performer, prop, (Step("put_down", number=number),), implied=True)


def _spare(hand: HandId, activity: Activity, state: HandsState, scene: Scene, previous: Activity | None) -> Prop | None:
    """Return what a hand holds, if it may put that down for an activity."""
    prop = state.held.get(hand)
    if prop is None or hand in state.busy or (activity.together and previous and previous.prop is prop):
        return None
    return None if aims_at(activity, prop, scene) and state.last_action.get(prop) in HELD_FOR_ANOTHER else prop


def _is_needed(prop: Prop | None, later: list[Activity], scene: Scene) -> bool:
    return prop is None or any(each.prop is prop or aims_at(each, prop, scene) for each in later)


def _leftness(activity: Activity, state: HandsState) -> float:
    """Return how far to the performer's left the activity takes place. A side that the hand comes from settles it."""
    quarters = (only_taking(step).quarter for step in activity.steps)
    if quarter := next((each for each in quarters if each in SIDES), None):
        return FROM_A_SIDE if quarter == "left" else -FROM_A_SIDE
    targets = [step.target for step in activity.steps if step.target and step.action not in FROM_AFAR]
    places = [state.leftward(activity.performer, target) for target in targets[:1]]
    return (state.leftward(activity.performer, activity.prop) + TARGET_WEIGHT * sum(places)) / (
        1 + TARGET_WEIGHT * len(places)
    )


def _nearer(activity: Activity, state: HandsState) -> Side:
    return "left" if _leftness(activity, state) + RIGHT_HANDED > 0 else "right"
