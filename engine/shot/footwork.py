"""Getting a character to each activity: it walks up, crouches or rises on its toes, and stands again afterwards."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from ..arrays import UP, Array, length, transform, unit
from ..check.check import RATE, check, is_collision
from ..errors import HandfulError
from ..language.plan import Step
from ..maths.easing import ease
from ..motion.schedule import Schedule
from ..motion.strip import Strip
from ..plan.actions import ACTIONS
from ..plan.activities import KEEPING, SETTING_DOWN, Activity
from ..plan.clearance import Course, Stances
from ..plan.flight_actions import FROM_AFAR
from ..plan.hands import taking_first
from ..plan.joint_actions import JointStep
from ..plan.stances import CROUCHES_EARLY, EASY, LEANS_TO, bend, height_for, is_handy, standpoints, suits_height, walk
from ..plan.touch_places import is_large, is_only_touched, place_to_touch, room_needed
from ..scene.blocking import AHEAD, KEY_STEP, PLACE, RISE, TURN, WALKS_UP_TO, Blocking, Legs, footing_of
from ..scene.floor_plan import BODY_ROOM, STEP_OVER, FloorPlan
from ..scene.mesh import Mesh
from ..scene.obstacles import box_around
from ..scene.performer import FURTHEST
from ..scene.scene import Target
from .blocked import with_blocking
from .facing import apart_to_turn, turn_to_throw, turning
from .length import blocked_until

LOOKS_FIRST = 0.27  # seconds into a clip before the feet move, and after a hand has let go
LARGE, INSET = 0.6, 0.14  # adult metres across a target that has many places, and from its edge to the one that is used
# Turns from straight ahead at which a place on the floor is looked for, and the adult metres that it needs round it.
AROUND, FLOOR_ROOM = np.radians([0, -45, 45, -70, 70, -95, 95, -135, 135, 180]), 0.36
WORTH_MOVING = 1.0  # by which another standpoint must be better for working a part, in the unit of its costs
DROPS_FROM = 0.5  # adult metres below the shoulders; nobody crouches to drop a thing
ON_THE_SPOT = ("receive", "give_up", "touch", "catch", "point")  # actions for which nobody takes a step
NEAR_ENOUGH = 0.08  # adult metres of the room for a touch, which are not worth a step back
STANDPOINTS = 2  # that are tried for one activity
OFF_THE_SHELF = 0.5  # seconds after it lifts a prop for which it stays on its toes
RISES_AFTER = 0.1  # seconds after a hand has let go


@dataclass(frozen=True, eq=False)
class Footwork:
    """What one activity asks of its performer's legs."""

    schedule: Schedule
    activity: Activity
    legs: Legs
    speed: float  # of the shot, where 1 is the usual

    @staticmethod
    def of(schedule: Schedule, activity: Activity, speed: float) -> Footwork | None:
        """Return None if the performer must stay as it is: its legs are the user's, or a hand cannot come along."""
        who, legs = activity.performer, schedule.scene.performers[activity.performer].legs
        if legs is None or activity.together or activity.steps[0].action in ON_THE_SPOT:
            return None
        if any(start.busy for hand, start in schedule.starts.items() if hand.performer == who):
            return None
        for hand, prop in schedule.held.items():
            last = next(iter(schedule.strips_of(hand)[::-1]), None) if hand.performer == who else None
            tied = last and prop is not activity.prop and (last.builder.resting or last.workspace.meeting)
            if tied or (hand.performer == who and prop is None):
                return None
        footwork = Footwork(schedule, activity, legs, speed)
        return None if schedule.is_keyed(activity.prop) and not footwork._holds else footwork

    def preparations(self) -> list[Activity]:
        """Return activities to do in this one's place, each of which has one stance; or none if it has only one."""
        activity, schedule = self.activity, self.schedule
        places = [self._place_of(step) for step in activity.steps]
        first, who = activity.steps[0], activity.performer
        if first.action != "draw_back" and not self._is_served(self.stance, self.place):
            # What an earlier clip left in the other hand goes along only in a strip of its own.
            unmoved = (
                prop for hand, prop in schedule.held.items() if hand.performer == who and not schedule.strips_of(hand)
            )
            if other := next((prop for prop in unmoved if prop is not activity.prop), None):
                return [Activity(who, other, (Step("draw_back", number=first.number),)), activity]
        is_carried = (first.target and first.action != "shove") or not self._is_at_home(first)
        if self._is_at_rest and is_carried and not self._shares_stance(places[0]):
            return [taking_first(activity, "lift", lambda name: False), activity]
        for number, place in enumerate(places[1:], 1):
            if not self._shares_stance(place):
                steps, later = activity.steps[:number], (*activity.steps[number:], *activity.later)
                ahead = tuple(replace(step, target=None) for step in later)
                return [
                    replace(activity, steps=steps, later=ahead, implied=False),
                    replace(activity, steps=activity.steps[number:]),
                ]
        begins = next(iter(self._standpoints), self.stance)
        return apart_to_turn(schedule, activity, self.legs, begins, not self._is_at_rest)

    def approaches(self, redraws: int) -> Iterator[Schedule]:
        """Yield the shot with the performer brought to the activity, the best way first, or another after `redraws`."""
        place, stance = self.place, self.stance
        if not self._is_at_rest and (turn := turn_to_throw(self.schedule, self.activity.steps[0], self.legs, stance)):
            keys = turning(stance, turn, self.legs, max(self.schedule.done, blocked_until(self.schedule)))
            yield with_blocking(self.schedule, self.activity.performer, Blocking(_at_speed(keys, self.speed)))
            return
        if (suits_height(self.legs, stance, place) and not self._standpoints) or (self._holds and self._is_at_rest):
            yield self.schedule
            return
        choices: list[Array | None] = [*self._standpoints[: 2 * STANDPOINTS]] or [None]
        turn, who = redraws // 2 % len(choices), self.activity.performer
        ways = (Blocking(self._keys(standpoint)) for standpoint in choices[turn:] + choices[:turn])
        shots = (with_blocking(self.schedule, who, way) for way in ways)
        clear = list(islice(filter(self._carries_clear, shots), STANDPOINTS))
        yield from clear
        if (
            place is not None
            and suits_height(self.legs, stance, place)
            and length(place[:2] - stance[PLACE]) < LEANS_TO
        ):
            yield self.schedule
        elif not clear:
            yield with_blocking(self.schedule, who, Blocking(self._keys(choices[0])))

    def _carries_clear(self, moved: Schedule) -> bool:
        """Return whether what the performer holds passes everything on its way to the activity."""
        if not any(hand.performer == self.activity.performer for hand in moved.held):
            return True
        frames = np.arange(int(self.schedule.done * RATE), int(blocked_until(moved) * RATE) + 2)
        return not is_collision(check(moved.scene, moved.sample(frames / RATE)))

    def stays_for(self, later: list[Activity]) -> bool:
        """Return whether the performer's next activity needs the stance that this one has."""
        following = next((each for each in later if each.performer == self.activity.performer), None)
        if following is None or following.together:
            return following is not None
        other = replace(self, activity=following)
        place = other._place_of(following.steps[0]) if following.prop is self.activity.prop else other.place
        return place is not None and self._shares_stance(place)

    @cached_property
    def stance(self) -> Array:
        """(5,) once all moves so far have ended."""
        blocking = self.schedule.scene.performers[self.activity.performer].blocking
        return blocking.stance_at(np.array([blocking.end]))[0]

    @cached_property
    def place(self) -> Array | None:
        """(3,) where the activity begins; None for anywhere."""
        if isinstance(step := self.activity.steps[0], JointStep):
            return self._place_of(step)
        if is_only_touched([step]) and is_large(self.activity.prop, self.legs.size):
            shoulders = transform(
                np.linalg.inv(self._pose) @ self.legs.feet, np.r_[self.stance[PLACE], self.legs.shoulder_height][None]
            )
            place = place_to_touch(self.activity.prop, step.action, shoulders[0], self.legs.size)
            return transform(self._inward @ self._pose, place[None])[0]
        return self._middle(self._pose) if self._is_at_rest else self._place_of(self.activity.steps[0])

    @cached_property
    def _inward(self) -> Array:
        return np.linalg.inv(self.legs.feet)

    @cached_property
    def _holds(self) -> bool:
        return any(
            h.performer == self.activity.performer and p is self.activity.prop for h, p in self.schedule.held.items()
        )

    @cached_property
    def _pose(self) -> Array:
        return self.schedule.poses(self.activity.prop, np.array([self.schedule.settles]))[0]

    @cached_property
    def _is_at_rest(self) -> bool:
        """Whether the prop has yet to be lifted."""
        return not self._holds or bool(np.allclose(self._pose, self.schedule.last_rest(self.activity.prop), atol=1e-3))

    def _middle(self, pose: Array) -> Array:
        return transform(self._inward @ pose, self.activity.prop.box.mean(axis=0)[None])[0]

    def _is_at_home(self, step: Step) -> bool:
        """Return whether a step without a target happens where the prop rests."""
        action = ACTIONS[step.action]
        takes = self._is_at_rest and step.action in KEEPING
        return (
            takes
            or action.family in ("joint", "touch")
            or step.action in SETTING_DOWN
            or any(each.landmark == "table" or each.rests for each in action.waypoints)
        )

    def _place_of(self, step: Step) -> Array | None:
        schedule, prop = self.schedule, self.activity.prop
        if isinstance(step, JointStep):
            places = self._course(step).places
            return np.r_[places[0, :2], (places[:, 2].min() + places[:, 2].mean()) / 2]
        if step.action in FROM_AFAR:
            return None
        if step.action == "point" or (is_only_touched([step]) and is_large(prop, self.legs.size)):
            return self.place if step is self.activity.steps[0] else None
        if not step.target or step.action == "shove":
            home = self._pose if self._is_at_rest else schedule.last_rest(prop)
            return (
                self._middle(home)
                if self._is_at_home(step) and (self._is_at_rest or prop.has_rested or schedule.strips_of(prop))
                else None
            )
        target = schedule.scene.targets[step.target]
        if target.prop and (target.prop in schedule.held.values() or schedule.is_keyed(target.prop)):
            return None
        inward = self._inward @ (
            schedule.poses(target.prop, np.array([schedule.settles]))[0] if target.prop else np.eye(4)
        )
        low, high = box_around(transform(inward, target.mesh.vertices))
        place = np.r_[(low + high)[:2] / 2, high[2]]
        if length((high - low)[:2]) > LARGE:
            place = self._on_large(target, inward, place)
        if step.action == "drop":
            place[2] = max(place[2], self.legs.shoulder_height - DROPS_FROM)
        return place + UP * np.ptp(prop.box[:, 2]) / 2 / self.legs.size

    def _course(self, step: JointStep) -> Course:
        joint = self.activity.prop.joint
        assert joint
        return Course.of(step, joint, step.start, step.goal).moved(self._inward)

    def _working_standpoints(self, step: JointStep) -> list[Array]:
        """Return where it could stand to work a part, clear of its sweep; none if it can from where it is."""
        plan, place, stance = self._planned, self.place, self.stance
        assert place is not None

        def room(places: Array) -> Array:
            return plan.room_at(places) * np.isfinite(plan.effort(places))

        ahead, rise = height_for(self.legs, place)
        stances = Stances(self._course(step), room, self.legs.shoulder_height + rise, bool(rise < 0), ahead)
        found, cost = stances.best()
        if stances.stride_from(stance[: TURN + 1])[1] < cost + WORTH_MOVING:
            return []
        turns = [stance[TURN] + (each[TURN] - stance[TURN] + np.pi) % (2 * np.pi) - np.pi for each in found]
        return [np.r_[each[PLACE], turn] for each, turn in zip(found, turns) if room(each[None, PLACE])[0] > 0]

    def _facing_standpoints(self, step: Step, place: Array) -> list[Array]:
        """Return where it could stand with room to touch an upright face; none if it has that, or cannot get it."""
        inward, stance = self._inward @ self._pose, self.stance
        local = transform(np.linalg.inv(inward), np.array([place, np.r_[stance[PLACE], self.legs.shoulder_height]]))
        scene = self.schedule.scene
        sizes = self.legs.size, scene.scale_of(self.activity.performer)
        needed = room_needed(self.activity.prop, step.action, local[0], local[1], scene.scenery, *sizes)
        if self._holds or not needed or self._is_too_far(stance, place):
            return []
        is_near = is_handy(self.legs, stance, place)
        spots = (
            [stance[: TURN + 1]] if is_near else standpoints(self._planned, self.legs, stance, place, self._leftward)
        )
        found = []
        for spot in spots:
            lacks = needed - length(away := spot[PLACE] - place[:2])
            if lacks > NEAR_ENOUGH * is_near:
                spot = np.r_[spot[PLACE] + lacks * unit(away), spot[TURN]]
                if self._planned.room_at(spot[None, PLACE])[0] > BODY_ROOM and np.isfinite(
                    self._planned.effort(spot[None, PLACE])[0]
                ):
                    found.append(spot)
        return found

    def _on_large(self, target: Target, inward: Array, middle: Array) -> Array:
        """Return the handiest (3,) place on a large target. On the floor, that is not under or beside anything."""
        stance, turns = self.stance, np.c_[np.zeros((len(AROUND), 2)), AROUND]
        easy = transform(footing_of(stance[: TURN + 1] + turns), np.array([[0, -EASY, self.legs.shoulder_height]]))[
            :, 0
        ]
        nearest = transform(inward, target.surface.closest(transform(np.linalg.inv(inward), easy))[1])
        if nearest[0, 2] < STEP_OVER:
            return nearest[np.minimum(self._plan(stance, nearest[0]).room_at(nearest[:, :2]), FLOOR_ROOM).argmax()]
        inset = min(INSET, float(length((nearest - easy)[0, :2])))
        return nearest[0] + inset * unit((middle - nearest[0]) * [1, 1, 0])

    def _is_served(self, stance: Array, place: Array | None) -> bool:
        return suits_height(self.legs, stance, place) and (place is None or is_handy(self.legs, stance, place))

    def _shares_stance(self, place: Array | None) -> bool:
        """Return whether the stance in which the activity begins will do for another place."""
        here, stance = self.place, self.stance.copy()
        stance[AHEAD:] = 0 if here is None else height_for(self.legs, here)
        stance[: TURN + 1] = next(iter(self._standpoints), stance[: TURN + 1])
        if place is None or not suits_height(self.legs, stance, place):
            return suits_height(self.legs, stance, place)
        if is_handy(self.legs, stance, place) or (here is not None and np.allclose(place, here)):
            return True
        if self._is_too_far(stance, place):
            return False
        return not standpoints(self._plan(stance, place), self.legs, stance, place, self._leftward)

    def _is_too_far(self, stance: Array, place: Array) -> bool:
        return bool(length(place[:2] - stance[PLACE]) * min(self.legs.size, 1) > WALKS_UP_TO + EASY)

    @property
    def _leftward(self) -> float:
        """1 if the left hand will do it, -1 for the right and 0 for both."""
        activity, held = self.activity, self.schedule.held
        own = {hand.side: prop is activity.prop for hand, prop in held.items() if hand.performer == activity.performer}
        if activity.takes_two or sum(own.values()) == 2:
            return 0.0
        return 1.0 if own.get("left") or activity.named_hand == "left" or own.get("right") is False else -1.0

    @cached_property
    def _standpoints(self) -> list[Array]:
        """Where it could go for the activity; none if it need not, or can get no nearer."""
        place, activity = self.place, self.activity
        first = activity.steps[0]
        if (
            isinstance(first, JointStep)
            and place is not None
            and not (self._holds or self._is_too_far(self.stance, place))
        ):
            return self._working_standpoints(first)
        if place is not None and is_only_touched([first]) and (found := self._facing_standpoints(first, place)):
            return found
        if place is None or is_handy(self.legs, self.stance, place) or (self._holds and self._is_at_rest):
            return []
        who, distance = self.schedule.scene.performers[activity.performer].name, length(place[:2] - self.stance[PLACE])
        name = activity.prop.name if self._is_at_rest else activity.steps[0].target
        what = f"'{name}'" if name else f"the place of '{activity.prop.name}'"
        if self._is_too_far(self.stance, place):
            words = f"'{who}' walks {WALKS_UP_TO:g} m at most, and {what} is {distance * self.legs.size:.1f} m away"
            raise HandfulError(f"{words}, so move them nearer.")
        found = standpoints(self._planned, self.legs, self.stance, place, self._leftward)
        if not found and distance > FURTHEST + INSET:
            raise HandfulError(f"'{who}' finds no way to within reach of {what}, so clear one, or move them nearer.")
        return found

    @cached_property
    def _planned(self) -> FloorPlan:
        assert self.place is not None
        return self._plan(self.stance, self.place)

    def _plan(self, stance: Array, place: Array) -> FloorPlan:
        schedule, scene, now = self.schedule, self.schedule.scene, np.array([self.schedule.settles])
        meshes = [Mesh("", transform(self._inward, scene.scenery.vertices), scene.scenery.faces)]
        for prop in (prop for prop in scene.props if prop.obstacles and (prop not in schedule.held.values())):
            pose = self._inward @ schedule.poses(prop, now)[0]
            meshes.append(Mesh("", transform(pose, prop.obstacles.vertices), prop.obstacles.faces))
        others = [each for key, each in scene.performers.items() if key != self.activity.performer]
        people = [
            transform(each.motion.at(now)[0][0] if each.motion else np.eye(4), each.position[None])[0]
            for each in others
        ]
        people_here = transform(self._inward, np.reshape(people, (-1, 3)))[:, :2]
        return FloorPlan.of(meshes, people_here, stance[PLACE], place[:2], self.legs.shoulder_height)

    def _keys(self, standpoint: Array | None) -> Array:
        """Return the (K, 6) keys that get it from its stance to the activity: up, across and down."""
        schedule, legs, stance = self.schedule, self.legs, self.stance
        start = max(
            schedule.done + LOOKS_FIRST, schedule.scene.performers[self.activity.performer].blocking.moves_until
        )
        keys = np.r_[start, stance][None]
        if standpoint is not None:
            keys = bend(keys, np.zeros(2), start) if stance[RISE] else keys
            steps = walk(self._planned.way_to(standpoint[PLACE]), keys[-1, 1:], standpoint[TURN], legs, keys[-1, 0])
            keys, start = np.r_[keys[:-1], steps], steps[-1, 0] - round(CROUCHES_EARLY / KEY_STEP) * KEY_STEP
        if not suits_height(legs, keys[-1, 1:], self.place):
            height = np.zeros(2) if self.place is None else height_for(legs, self.place)
            keys = Blocking(keys).then(Blocking(bend(keys, height, start))).stances
        return _at_speed(keys, self.speed)


def _at_speed(keys: Array, speed: float) -> Array:
    return np.c_[keys[0, 0] + (keys[:, 0] - keys[0, 0]) / speed, keys[:, 1:]]


def standing_up(blocking: Blocking, strip: Strip) -> Array:
    """Return the (K, 6) keys with which a performer leaves a crouch, or its toes, once a strip no longer needs that."""
    stance, builder, steps = blocking.stance_at(np.array([blocking.end]))[0], strip.builder, strip.activity.steps
    if not round(stance[RISE], 3) or (builder.grasps and builder.resting):
        return np.zeros((0, 6))
    lifts = [beat.time for beat in strip.timeline.beats if beat.kind == "lift"]
    start = strip.done + RISES_AFTER * (not builder.grasps)
    if builder.grasps and lifts and all(step.action in KEEPING and not step.target for step in steps):
        start = strip.time_of(lifts[-1] + OFF_THE_SHELF * (stance[RISE] > 0))
    start = max(start, blocking.moves_until)
    return _at_speed(bend(np.r_[start, stance][None], np.zeros(2), start), strip.speed)


def striding(schedule: Schedule, strip: Strip) -> Array:
    """Return the (K, 6) keys of the steps that a performer takes during a strip."""
    performer, strides = schedule.scene.performers[strip.activity.performer], strip.builder.strides
    assert performer.floor is not None
    inward = np.linalg.inv(performer.floor)[:2, :2] * strip.workspace.scale
    first, last = strides[0].start, strides[-1].start + strides[-1].seconds
    times = np.linspace(first, last, round((last - first) / KEY_STEP) + 1)
    stances = performer.blocking.stance_at(np.full(len(times), performer.blocking.end))
    for stride in strides:
        change = np.r_[inward @ stride.change[:2], stride.change[2]]
        stances[:, : TURN + 1] += ease(times, stride.start, stride.start + stride.seconds)[:, None] * change
    return np.c_[strip.start + times / strip.speed, stances]
