"""From a plan's steps to activities, with the steps that a person would add without being told."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from ..hand.joints import Posture
from ..hand.skeleton import Side
from ..language.plan import Plan, Step
from ..request import HandChoice, Request
from ..scene.prop import Prop
from ..scene.scene import Scene
from .actions import ACTIONS
from .flight_actions import LAUNCHES
from .flights import with_catches

SETTING_DOWN = ("put_down", "let_go")
RELEASING = (*SETTING_DOWN, "give_up", *(name for name, action in ACTIONS.items() if action.ending == "leave"))
HELD_FOR_ANOTHER = ("present", "hold_out", "steady")  # for another step to aim at
KEEPING = (
    "lift",
    "fetch",
    "hold",
    "grab",
    "offhand",
    "pass",
    "wear",
    *HELD_FOR_ANOTHER,
    "receive",
    "catch",
    "draw_back",
)  # not a use
AS_A_TARGET = {"lift": "present", "hold": "present", "grab": "steady"}  # of a prop that a later step aims at
WITH_A_PARTNER = ("offer", "receive", "give_up", "clink", "touch")  # each is an activity of its own


@dataclass(frozen=True, eq=False)
class Activity:
    """Steps that one performer does with one prop, without a break."""

    performer: str  # a key of `Scene.performers`
    prop: Prop
    steps: tuple[Step, ...]
    partner: str | None = None  # the performer that the prop is brought to, here or in `later`
    later: tuple[Step, ...] = ()  # of later activities, for as long as the prop stays in this performer's hand
    hand: HandChoice = "auto"
    preferred: Side | None = None  # where either hand may do it
    implied: bool = False  # its last step puts the prop down, which the prompt did not ask for
    # For each hand, a grip and its posture on the prop at the first frame, which it keeps if it can.
    grasps: tuple[tuple[Side, str, Posture], ...] = ()

    @property
    def together(self) -> bool:
        """It is at the same time as the activity before."""
        return self.steps[0].together

    @property
    def named_hand(self) -> HandChoice:
        return next((step.hand for step in self.steps if step.hand), self.hand)

    @property
    def takes_two(self) -> bool:
        named = {step.hand for step in self.steps} | {self.hand}
        return "both" in named or {"left", "right"} <= named or any(ACTIONS[s.action].takes_two for s in self.steps)


def activities_of(plan: Plan, scene: Scene, request: Request) -> list[Activity]:
    """Return a plan's activities in the order in which they are planned."""
    if request.path:  # the steps only say what the prop is held for
        return [Activity("", scene.named[None], plan.steps, hand=request.hand)]
    singles = _held_as_targets(list(_with_partners(with_catches(plan.steps, scene), scene)), scene)
    singles = _with_hands(singles, request.hand)
    activities: list[Activity] = []
    for number, single in enumerate(singles):
        if activities and _goes_on(activities[-1], single, singles[number + 1 : number + 2], scene):
            activities[-1] = replace(activities[-1], steps=activities[-1].steps + single.steps)
        else:
            activities.append(single)
    activities = [_tidied(activity, activities[number + 1 :], scene) for number, activity in enumerate(activities)]
    return [_looking_ahead(activity, activities[number + 1 :], scene) for number, activity in enumerate(activities)]


def aims_at(activity: Activity, prop: Prop, scene: Scene) -> bool:
    return any(step.target and scene.targets[step.target].prop is prop for step in activity.steps)


def _with_partners(steps: tuple[Step, ...], scene: Scene) -> Iterator[Activity]:
    """Yield an activity for each step. What two performers do with each other becomes the part of each."""
    for number, step in enumerate(steps):
        who, prop = step.performer or "", scene.named[step.prop]
        implied = Step("", pace=step.pace, number=step.number)
        if step.recipient is not None and step.action not in LAUNCHES:
            taker = step.recipient if step.recipient in scene.performers else ""
            yield Activity(who, prop, (replace(step, action="offer", target=None),), taker)
            yield Activity(taker, prop, (replace(implied, action="receive"),), who)
            yield Activity(who, prop, (replace(implied, action="give_up", manners=step.manners),), taker)
            following = steps[number + 1 : number + 2]
            if not any((each.performer or "") == taker and scene.named[each.prop] is prop for each in following):
                yield Activity(taker, prop, (replace(implied, action="draw_back"),))
        elif step.action == "clink":
            other = steps[number - 1] if step.together else steps[number + 1]
            yield Activity(who, prop, (replace(step, target=None),), other.performer or "")
            for one, two in ((other, step), (step, other)) if step.together else ():
                touch = replace(implied, action="touch", target=one.target, together=one.together, count=one.count)
                yield Activity(one.performer or "", scene.named[one.prop], (touch,), two.performer or "")
        else:
            yield Activity(who, prop, (step,))


def _with_hands(singles: list[Activity], hand: HandChoice) -> list[Activity]:
    """Return the activities with their hands.

    A hand that a step names is kept for that prop's later steps. The request's `hand` is for the first prop.
    """
    hands, found = {(singles[0].performer, singles[0].prop): hand}, []
    for single in singles:
        key, step = (single.performer, single.prop), single.steps[0]
        found.append(replace(single, hand=hands.get(key, "auto")))
        hands[key] = "auto" if step.action == "offhand" else step.hand or found[-1].hand
    return found


def _held_as_targets(singles: list[Activity], scene: Scene) -> list[Activity]:
    """Return the activities with props held ready as targets.

    A prop that is picked up and then poured into, say, is held for that: level, in front, and with its top free.
    """
    found = []
    for number, single in enumerate(singles):
        step, prop = single.steps[0], single.prop
        meanwhile = takewhile(lambda later, prop=prop: later.prop is not prop, singles[number + 1 :])  # type: ignore[misc]
        user = next((later for later in meanwhile if aims_at(later, prop, scene)), None)
        if user and step.action in AS_A_TARGET and not step.count and user.steps[0].action != "touch":
            partner = None if user.performer == single.performer else user.performer
            action = "hold_out" if partner is not None and step.action != "grab" else AS_A_TARGET[step.action]
            single = replace(single, steps=(replace(step, action=action),), partner=partner)
        found.append(single)
    return found


def _goes_on(activity: Activity, single: Activity, following: list[Activity], scene: Scene) -> bool:
    """Return whether a step belongs to the activity before it. One that must find its own moment does not."""
    last, step = activity.steps[-1], single.steps[0]
    if (single.performer, single.prop) != (activity.performer, activity.prop):
        return False
    if last.action in RELEASING:
        return last.action in LAUNCHES and step.action == "catch"
    if {last.action, step.action} & set(WITH_A_PARTNER) or single.partner != activity.partner:
        return False
    keyed = step.target and (prop := scene.targets[step.target].prop) and prop.motion is not None
    in_step = step.together or any(each.together for each in following) or activity.together
    return not (in_step or keyed or (step.target and scene.performers[single.performer].walks))


def _tidied(activity: Activity, later: list[Activity], scene: Scene) -> Activity:
    """Return the activity, perhaps with a put-down at its end.

    A prop that has been used, and is not needed again, is put down before its performer turns to another.
    """
    last, prop = activity.steps[-1], activity.prop
    own = [each for each in later if each.performer == activity.performer]
    needed = any(each.prop is prop or aims_at(each, prop, scene) for each in later)
    if needed or last.action in (*RELEASING, *KEEPING, "offer", "clink") or all(each.together for each in own):
        return activity
    if scene.table_height is None:
        return activity
    put_down = Step("put_down", manners=last.manners, looks=last.looks, number=last.number)
    return replace(activity, steps=(*activity.steps, put_down), implied=True)


def _looking_ahead(activity: Activity, later: list[Activity], scene: Scene) -> Activity:
    """Return the activity with the steps that the same grasp has to serve afterwards.

    A target that can move is left out of them.
    """
    steps, partner = [activity.steps[-1]], activity.partner
    if steps[0].action in LAUNCHES:  # no grasp goes on, but the prop has to land where it can be fetched
        again = next((each.steps[0] for each in later if each.prop is activity.prop), None)
        return replace(activity, later=(Step("fetch"),) if again and again.action != "catch" else ())
    for each in later:
        if steps[-1].action in RELEASING:
            break
        if each.prop is activity.prop and each.performer == activity.performer:
            steps += [replace(s, target=None) if s.target and scene.targets[s.target].prop else s for s in each.steps]
            partner = each.partner if partner is None else partner
        elif aims_at(each, activity.prop, scene) and steps[-1].action not in (*HELD_FOR_ANOTHER, "touch", "clink"):
            steps.append(Step("present"))
    return replace(activity, later=tuple(steps[1:]), partner=partner)
