"""What one activity is drawn from: the shot so far, as its performer and its prop find it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from ..arrays import Array, transform
from ..errors import HandfulError
from ..grasp.grips import GRIPS, nearest_grips
from ..grasp.search import Grasp
from ..grasp.stability import skin_contacts
from ..hand.joints import Posture, linkage_of
from ..hand.skeleton import SIDES, Side, other_side
from ..hand.skinning import skin
from ..maths.tracks import Track
from ..motion.builder import MotionBuilder
from ..motion.given.inputs import given_grasps
from ..motion.riding import Anchors
from ..motion.schedule import Schedule
from ..motion.strip import Strip
from ..plan.activities import SETTING_DOWN, Activity
from ..plan.flight_actions import LAUNCHES
from ..plan.hands import CROSSING
from ..plan.spots import at_place_of, closing, meeting_of, place_to_rest
from ..plan.staging import check_reach
from ..plan.touch_places import is_large, is_only_pointed_at, nearest_point
from ..plan.workspace import Meeting, Workspace, workspace_in
from ..request import Request
from ..scene.blocking import Blocking
from ..scene.links import is_jointed
from ..scene.performer import Performer
from ..scene.prop import Prop
from ..scene.resting import SUNK
from ..scene.scene import HandId
from ..scene.world import World
from .blocked import with_blocking
from .footwork import standing_up, striding
from .nods import HeadMove
from .timing import Timing, timing_of

STILL = 1e-7  # the largest entry by which a transform can differ from the identity and be no motion
OTHER_HAND_EVERY = 3  # attempts, of which one prefers the hand that the planner did not
KEPT_ATTEMPTS = 2  # in which a step that is drawn again keeps its grasp
LOOKS = 40  # moments at which a track is tried for that


@dataclass(frozen=True, eq=False)
class Setup:
    schedule: Schedule
    activity: Activity
    request: Request  # its path, grasp and `in_hand` are for the first activity alone
    speed: float = 1.0
    spare_seconds: float = 0.0
    followed: bool = False  # by another activity
    stream: int = 0  # which keeps each activity's random numbers apart
    is_wary: bool = False  # a fault has shown only in the whole shot, so all that an activity changes is checked
    stays_down: bool = False  # a crouch, or a rise on the toes, goes on after the activity
    unchecked_from: float = np.inf  # the time from which its performer walks up to it
    work: Counter[str] = field(default_factory=Counter)  # done so far by all attempts, as in `MotionBuilder.work`

    @cached_property
    def timing(self) -> Timing:
        if self.request.path or self.request.in_hand:
            return Timing(0.0, 0.0, 0.0, 0.0, 0.0, {}, self._holds(self.activity.prop))
        return timing_of(self.schedule, self.activity, self.speed)

    @cached_property
    def given(self) -> dict[Side, Grasp]:
        return given_grasps(self.workspace, self.schedule.scene.hands, self.request)

    @cached_property
    def anchors(self) -> Anchors:
        schedule, timing, prop = self.schedule, self.timing, self.activity.prop
        performer = schedule.scene.performers[self.activity.performer]
        carried = (step for step in self.activity.steps if step.target and step.action not in LAUNCHES)
        target = next((schedule.scene.targets[str(step.target)].prop for step in carried), None)
        aimed = target if target and self.activity.steps[0].action != "touch" else None
        rides_already = not self.request.path and (schedule.strips_of(prop) or not timing.holding)
        anchors = Anchors(support=self._track(prop, self._start_pose) if rides_already else None)
        if aimed:
            anchors = replace(anchors, target=self._track(aimed, self._pose_at(aimed, timing.arrives), timing.arrives))
        motion, body = performer.motion, self._body_at(timing.posed)
        moves = motion and (len(motion.times) > 1 or performer.blocking.stances[:, 1:].any())
        if self.head_move and not motion:
            motion = performer.blocked(Blocking(nods=np.r_[0, self.head_move.planned][None])).motion
        head = body @ self.head_move.motion(performer) if self.head_move else body
        return replace(anchors, motion=motion, planned=np.array([body, head])) if moves or self.head_move else anchors

    @cached_property
    def head_move(self) -> HeadMove | None:
        return None if self.request.path else HeadMove.of(self.schedule, self.activity)

    def then(self, strip: Strip) -> Schedule:
        """Return the shot with a strip of this activity, and with what the performer's head and legs do during it."""
        schedule = self.schedule.then(strip)
        if strip.builder.strides:
            schedule = with_blocking(schedule, self.activity.performer, Blocking(striding(schedule, strip)))
        blocking = schedule.scene.performers[self.activity.performer].blocking
        during = Blocking() if self.stays_down else Blocking(standing_up(blocking, strip))
        if self.head_move:
            during = replace(during, nods=self.head_move.keys(strip, blocking.nod_at(np.array([strip.start]))[0]))
        return with_blocking(schedule, self.activity.performer, during) if during.end else schedule

    def builder(self, attempt: int, source: int) -> MotionBuilder:
        """Return a builder with the performer's hands as the shot has left them."""
        schedule, activity, timing = self.schedule, self.activity, self.timing
        redraws = max(self.request.redraws.count(step.number) for step in activity.steps)
        own = [redraws, *(step.seed for step in activity.steps)]
        rng = np.random.default_rng([self.request.seed, attempt, source, self.stream, *np.trim_zeros(own, "b")])
        attempt += redraws
        builder = MotionBuilder(self.workspace, schedule.scene.hands, rng, attempt)
        builder.given, builder.work, builder.followed = dict(self.given), self.work, self.followed
        if attempt < KEPT_ATTEMPTS and not (self.given or timing.holding):
            builder.given = {
                side: grasp_in(builder, side, self.workspace.posture_from_user(posture), grip)
                for side, grip, posture in activity.grasps
            }
        builder.elapsed, builder.preferred = timing.start * self.speed, activity.preferred
        if builder.preferred and attempt % OTHER_HAND_EVERY == OTHER_HAND_EVERY - 1:
            builder.preferred = other_side(builder.preferred)
        builder.occupied = {hand.side for hand in self._other_hands if hand.performer == activity.performer}
        earlier = [
            strip for strip in schedule.strips_of(activity.prop) if strip.activity.performer == activity.performer
        ]
        if timing.holding and earlier and earlier[-1].activity.prop is activity.prop:
            builder.go_on_from(earlier[-1].builder)
        for side in SIDES:
            hand = HandId(activity.performer, side)
            if hand in schedule.hands and side not in builder.occupied and side not in builder.grasps:
                self._resume(builder, hand)
        for hand, prop in schedule.held.items():
            if prop is activity.prop and hand.performer != activity.performer:
                builder.keep_clear_of(*self._partner_spheres(hand))
        builder.hold_back(self._own_time(timing.ready))
        return builder

    def _own_time(self, time: float) -> float:
        return (time - self.timing.start) * self.speed

    def _holds(self, prop: Prop) -> bool:
        return any(
            hand.performer == self.activity.performer and held is prop for hand, held in self.schedule.held.items()
        )

    def _pose_at(self, prop: Prop, time: float) -> Array:
        return self.schedule.poses(prop, np.array([time]))[0]

    def _body_at(self, time: float, performer: str | None = None) -> Array:
        motion = self.schedule.scene.performers[self.activity.performer if performer is None else performer].motion
        return np.eye(4) if motion is None or self.request.path else motion.at(np.array([time]))[0][0]

    def _performer(self, key: str) -> Performer:
        """Return a performer in the user's space, where it stands at the moment that the activity is planned for."""
        performer = self.schedule.scene.performers[key]
        if self.head_move and key == self.activity.performer:
            performer = self.head_move.posed(performer)
        return performer.moved(self._body_at(self.timing.posed, key))

    def _with_the_body(self, time: float) -> Array:
        """Return the motion that takes what the body carries at a time to where it is at the moment of planning."""
        return self._body_at(self.timing.posed) @ np.linalg.inv(self._body_at(time))

    def _track(self, prop: Prop, planned: Array, since: float | None = None) -> Track | None:
        """Return how a prop moves away from its planned pose, or None if it never does from some time on."""
        schedule, back = self.schedule, np.linalg.inv(planned)
        times = np.linspace(
            self.timing.start if since is None else since, max(schedule.settles, self.timing.arrives), LOOKS
        )
        moves = np.abs(schedule.poses(prop, times) @ back - np.eye(4)).max() > STILL
        return (lambda at: schedule.poses(prop, at) @ back) if moves else None

    @cached_property
    def _start_pose(self) -> Array:
        """The prop's pose, in the user's space, from which the activity is planned."""
        prop, timing, earlier = self.activity.prop, self.timing, self.schedule.strips_of(self.activity.prop)
        if not timing.holding:
            return self._pose_at(prop, timing.taken)
        stays = earlier and (earlier[-1].builder.resting or earlier[-1].workspace.meeting)
        return (np.eye(4) if stays else self._with_the_body(timing.start)) @ self._pose_at(prop, timing.start)

    @cached_property
    def _other_hands(self) -> list[HandId]:
        """The hands that the activity cannot use: other performers', and its own that have something else to do."""
        schedule, activity = self.schedule, self.activity
        busy = {hand for hand, start in schedule.starts.items() if start.busy and not schedule.strips_of(hand)}
        full = {hand for hand, prop in schedule.held.items() if prop is not activity.prop}
        return [hand for hand in schedule.hands if hand.performer != activity.performer or hand in full | busy]

    @cached_property
    def workspace(self) -> Workspace:
        schedule, activity, timing, prop = self.schedule, self.activity, self.timing, self.activity.prop
        scene, performer = schedule.scene, self._performer(activity.performer)
        first = workspace_in(scene, prop, activity.performer)
        is_placed = schedule.strips or self.request.stage.performer
        if is_placed and not (self.request.path or is_only_pointed_at(activity.steps)):
            points = prop.vertices[:: len(prop.vertices) // 2000 + 1]
            if is_large(prop, first.scale):  # a wall's corners are all far off
                chest = transform(np.linalg.inv(self._start_pose), performer.landmark("chest")[None])[0]
                points = nearest_point(prop, chest)
            check_reach(performer, transform(self._start_pose, points), prop.name)
        aimed = {name: scene.targets[name] for step in (*activity.steps, *activity.later) if (name := step.target)}
        poses = {target.prop: self._pose_at(target.prop, timing.arrives) for target in aimed.values() if target.prop}

        # The workspace must not refer back to `self`, or the cycle would keep every attempt's distance grids in memory.
        frozen, speed, other_hands = poses if self.anchors.target else {}, self.speed, self._other_hands

        cargo = tuple(upper for upper, lower, _, until in schedule.cargo if lower is prop and until == np.inf)
        own = [prop, *prop.pieces, *(cargo if prop.joint else ())]  # what lies in a drawer is out of its handle's way

        def movers(times: Array, without: Collection[Prop]) -> World:
            return schedule.world(timing.start + times / speed, other_hands, [*own, *without], frozen)

        def free_hand(side: Side, times: Array) -> World:
            return World((schedule.spheres(HandId(activity.performer, side), timing.start + times / speed),))

        start, path = first.motion_from_user(self._start_pose), self.request.path
        workspace = replace(
            first,
            performer=performer.moved(first.from_user),
            home=self._home(first, start),
            start=start,
            targets={
                name: replace(
                    t.mesh,
                    vertices=transform(first.from_user @ (poses[t.prop] if t.prop else np.eye(4)), t.mesh.vertices),
                )
                for name, t in aimed.items()
            },
            bodies=self._bodies(performer).moved(first.from_user),
            movers=movers,
            begins=timing.start,
            speed=speed,
            poses_of=lambda each, times: schedule.poses(each, timing.start + times / speed),
            free_hand=free_hand,
            settles=max(self._own_time(schedule.settles), 0.0),
            cargo=cargo,
            interiors=frozenset(str(step.target) for step in (*activity.steps, *activity.later) if step.into),
            may_step=scene.performers[activity.performer].floor is not None and not activity.together,
            reserved=self._reserved().moved(first.from_user),
            meeting=self._meeting(first),
            ajar=self._ajar(first),
            visited=transform(first.motion_from_user(path.motion), first.prop.outline[::8]).reshape(-1, 3)
            if path
            else None,
        )
        in_the_air = (
            workspace.table_height is not None
            and not self.request.path
            and (transform(workspace.home, workspace.prop.outline)[:, 2].min() > workspace.table_height + SUNK)
        )
        homeless = (
            in_the_air and not prop.has_rested and not any(s.activity.prop is prop for s in schedule.strips_of(prop))
        )
        if prop not in schedule.held.values() or (np.allclose(workspace.home, start, atol=1e-3) and not homeless):
            return workspace
        lead: Side = next((hand.side for hand, held in schedule.held.items() if held is prop), "right")
        own_place = self._rested_with == activity.performer and not homeless
        # Rather than reach past its other, full hand, a performer puts a thing down on its own side.
        crosses = (
            transform(workspace.home, workspace.prop.centroid[None])[0] - workspace.performer.position
        ) @ workspace.performer.outward(lead) < -CROSSING * workspace.performer.size
        hemmed = crosses and HandId(activity.performer, other_side(lead)) in self._other_hands
        lands, back = (any(each) for each in zip(*((s.action == "put_down", s.back) for s in activity.steps)))
        own_place = (own_place and not (hemmed and lands)) or (back and not homeless)
        home = place_to_rest(workspace, 1 if lead == "left" else -1, own_place, self._own_time(timing.arrives))
        if back and not homeless and not np.allclose(home, workspace.home):
            raise HandfulError(f"The place where '{prop.name}' stood is taken or out of reach, so say where to put it.")
        return replace(workspace, home=home)

    def _ajar(self, first: Workspace) -> dict[int, Array]:
        """Return how earlier activities have left the prop's links on their joints."""
        prop, time = self.activity.prop, self.timing.start
        moved = {n: link for n, link in enumerate(prop.pieces) if self.schedule.strips_of(link) and is_jointed(prop, n)}
        back = np.linalg.inv(self._pose_at(prop, time))
        return {number: first.motion_from_user(back @ self._pose_at(link, time)) for number, link in moved.items()}

    def _bodies(self, performer: Performer) -> World:
        """Return all heads and trunks at the moment of planning. `performer` is the activity's, as it is then."""
        scene, who = self.schedule.scene, self.activity.performer
        posed = replace(scene, performers=scene.performers | {who: performer}) if self.head_move else scene
        return posed.bodies(np.array([self.timing.posed]))

    def _reserved(self) -> World:
        schedule, props = self.schedule, self.schedule.scene.props
        held = [prop for prop in props if prop in schedule.held.values() and prop is not self.activity.prop]
        poses = {prop: schedule.last_rest(prop)[None] for prop in props}
        return (
            schedule.scene.movable(poses, [prop for prop in props if prop not in held]).solid_things()
            if held
            else World()
        )

    @property
    def _rested_with(self) -> str:
        """The performer whose place the prop's last strip would take it back to."""
        strips = self.schedule.strips_of(self.activity.prop)
        own = [strip for strip in strips if strip.activity.performer == self.activity.performer]
        return self.activity.performer if own or not strips else strips[-1].activity.performer

    def _home(self, first: Workspace, start: Array) -> Array:
        """Return where the prop rests, or last did. One that is to go back belongs where a hand first came to it."""
        prop, who = self.activity.prop, self.activity.performer
        strips = [strip for strip in self.schedule.strips_of(prop) if strip.activity.prop is prop]
        if prop not in self.schedule.held.values():
            return first.home if self.request.path or self.request.in_hand else start
        if not strips:
            return first.home
        last = next((strip for strip in strips[::-1] if strip.activity.performer == who), strips[-1])
        rest = first.motion_from_user(last.workspace.motion_to_user(last.builder.rest))
        if not any(step.back for step in self.activity.steps):
            return rest
        since = [strips[-1], *takewhile(lambda s: s.activity.steps[-1].action not in SETTING_DOWN, strips[-2::-1])]
        taken_from = since[-1].workspace
        return at_place_of(first, rest, first.motion_from_user(taken_from.motion_to_user(taken_from.home)))

    def _meeting(self, first: Workspace) -> Meeting | None:
        activity, scene = self.activity, self.schedule.scene
        if activity.partner is None:
            return None
        own, other_person = (
            self._performer(key).moved(first.from_user) for key in (activity.performer, activity.partner)
        )
        steps = (*activity.steps, *activity.later)
        meeting, step = (
            meeting_of(own, other_person, any(step.action in ("clink", "touch") for step in steps)),
            steps[0],
        )
        if step.action != "touch" or not step.target or not (other := scene.targets[step.target].prop):
            return meeting
        poses = {prop: self._pose_at(prop, self.timing.start)[None] for prop in (activity.prop, other)}
        return closing(meeting, activity.prop, other, poses, first.scale)

    def _resume(self, builder: MotionBuilder, hand: HandId) -> None:
        """Put a hand that is already in the shot into the builder."""
        schedule, workspace, takeover = self.schedule, self.workspace, self.timing.takeovers.get(hand.side)
        time = takeover.planned_from if takeover else 0.0

        def posture_at(moment: float, motion: Array) -> Posture:
            return workspace.posture_from_user(schedule.postures(hand, np.array([moment])).moved(motion))

        if schedule.held.get(hand) is self.activity.prop:
            posture = posture_at(time, np.linalg.inv(self._pose_at(self.activity.prop, time)))
            if len((grasp := grasp_in(builder, hand.side, posture)).contacts.points):
                builder.begin(hand.side, posture, grasp)
                return
        posture = posture_at(time, self._with_the_body(time))
        if takeover and schedule.strips_of(hand):
            builder.begin_free(hand.side, posture, self._own_time(takeover.time))
        else:
            builder.begin(hand.side, posture)

    def _partner_spheres(self, hand: HandId) -> tuple[Array, Array]:
        """Another performer's hand on the prop, in the prop's space, with the room that a giver needs to let go."""
        strip = self.schedule.strips_of(hand)[-1]
        centres, radii = strip.builder.spheres(hand.side, strip.builder.way_out(hand.side, self.timing.holding))
        ratio = strip.workspace.scale / self.workspace.scale
        return ratio * centres, ratio * radii


def grasp_in(builder: MotionBuilder, side: Side, posture: Posture, grip_name: str = "") -> Grasp:
    """Return the grasp that a posture in the prop's space amounts to. Its grip is the named one, or the nearest."""
    model = builder.bodies[side].model
    contacts = skin_contacts(builder.workspace.prop, model, skin(model, linkage_of(model).transforms(posture))[0])
    grip = GRIPS.get(grip_name) or list(GRIPS.values())[nearest_grips(posture.angles)[0]]
    return Grasp(grip, posture, grip.pad_weights, contacts, 0.0)
