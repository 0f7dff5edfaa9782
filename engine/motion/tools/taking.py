"""Getting a weapon or a long tool into the fists that work it, however it lies.

The hand that it lies ready for takes it. Otherwise the other hand fetches it and presents the grip, or it is first
turned where it lies.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice, product

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, length, rigid, transform, unit
from ...errors import DeadEnd
from ...grasp.affordances import objectives
from ...grasp.holds import Hold
from ...grasp.objective import IMPOSSIBLE
from ...grasp.search import Grasp
from ...grasp.surroundings import OPEN_AIR, Surroundings
from ...hand.joints import Posture
from ...hand.skeleton import SIDES, Side, other_side
from ...plan.wielding import Stance, wielding_of
from ...scene.obstacles import Obstacles
from ...scene.world import Collider, World
from ..builder import PRELUDE, MotionBuilder
from ..places import waiting_posture
from ..reseat import reseat_path
from ..scripted.one_hand import CASUAL, shifting
from ..scripted.two_hands import meet
from ..waypoints import performer_vector
from .fists import NO_WEIGHT, awkwardness, awkwardness_of_taking, bears, fists, hold_of, put_first
from .scoop import scoops
from .stances import Poser

ROOM_UNDER_A_FIST = 0.05  # metres from a support to the middle of a handle, over which a hand closes round it at once
PROPPED_UP = 0.14  # metres by which a hilt is raised for the second hand, if one alone cannot lift the prop
UPRIGHT = 0.8  # the least cosine between a standing broom and the vertical
TRIED_FISTS = 2
ROLLS = 19  # of the prop, at which a way round is judged
RAISING_SECONDS = 0.85  # of the carry to where the second hand meets the prop
YAWS = np.radians([-100, -70, -40, 40, 70, 100])  # by which a prop may first be turned on the table
PULLS, SLIDING_ROOM = (-0.08, 0.0, 0.08), 0.03  # metres by which it may be drawn nearer meanwhile, and clears the body
PRESENTED_LEEWAY, PRESENTED_ROLL = 55.0, 90.0  # degrees from its ready stance, in which a fetched prop is offered
PRESENTED_DRAWN, PRESENTED_KEPT = 120, 14  # such poses that are compared, and that a fetching grasp is tried against
EASY_TURN = np.radians(95)  # that a hand gives a prop as it lifts it
OFF_THE_GRIP = 0.11  # metres from the middle of the grip to the fetching hand, at least


@dataclass(frozen=True)
class TakingCosts:
    """What each way costs beside its awkwardness, in the unit of an arm's discomfort."""

    other_lead: float = 3.0  # leading with the hand that was not planned
    other_lead_on_gun: float = 9.0  # where everybody notices
    second_first: float = 0.7  # the second hand takes the prop off the table
    unborne: float = 2.0  # a first hand that is far from the balance, for each metre
    fetching: float = 6.0
    by_the_blade: float = 4.0  # more for fetching what has one
    by_the_shaft: float = 10.0  # and for what the leading hand could not bear while the other changes its grip
    turning: float = 5.0
    each_radian: float = 0.6  # that the prop is turned on the table, or in the fetching hand
    far_round: float = 7.0  # for each radian beyond EASY_TURN that a fetching hand must turn it
    worst: float = 1.5 * IMPOSSIBLE  # over which a way is not tried
    noise: float = 1.0  # the mean of a random cost for each failed attempt, so that a retry takes another way


COSTS = TakingCosts()
Way = tuple[float, Callable[[], bool]]  # a cost, and what adds it to the builder or else returns False


@dataclass(frozen=True, eq=False)
class Taking:
    builder: MotionBuilder
    lead: Side
    both: bool  # the other hand is to end on the prop too
    helps: bool  # it may at least help
    actions: tuple[str, ...]  # that the fists must serve

    @property
    def other(self) -> Side:
        return other_side(self.lead)

    @property
    def ready(self) -> Stance:
        return wielding_of(self.builder.workspace.parts, 1 + self.both).ready

    @property
    def _hands_apart(self) -> bool:
        """Whether the second hand has a place of its own, nearer to the balance, and does not share a hilt."""
        parts = self.builder.workspace.parts
        return parts.second_grip is not None and (parts.traits.has_long_shaft or parts.sight is not None)

    @cached_property
    def _stances(self) -> list[Stance]:
        wielding = wielding_of(self.builder.workspace.parts, 1 + self.both)
        return [wielding.ready, *dict.fromkeys(each for action in self.actions for each in wielding.stances_of(action))]

    @cached_property
    def _aimed(self) -> Array | None:
        """The (4, 4) pose in which a gun's fists are least free, or None for another prop."""
        parts = self.builder.workspace.parts
        poser = self._poser({self.lead: self._hold(self.lead).postures[:1]})
        return None if parts.sight is None else poser.poses(wielding_of(parts, 2).aim, np.zeros((1, 6)))[0]

    @cached_property
    def _ways_round(self) -> dict[Side, Array | float]:
        """For each hand, what each of its ways round costs later on, against the best."""
        if not (self.both and self._hands_apart) or self._aimed is not None:
            return dict.fromkeys(SIDES, 0.0)
        costs = self._working_costs(self.other, {})
        return {self.lead: 0.0, self.other: costs - costs.min()}

    @property
    def _ready_down(self) -> Array:
        """(1, 3) the direction of gravity in the prop's space, in its ready stance."""
        poser = self._poser({self.lead: self._hold(self.lead).postures[:1]})
        return -poser.poses(self.ready, np.zeros((1, 6)))[:, 2, :3]

    def _fists(self, side: Side, hold: Hold, surroundings: Surroundings, downs: Array = NO_WEIGHT) -> Iterator[Grasp]:
        return fists(self.builder, side, hold, surroundings, downs, self._aimed)

    def _hold(self, side: Side) -> Hold:
        """Return a hand's hold. The leading thumb points at the working end, or up on a broom that stands."""
        hold, workspace = hold_of(self.builder, side, self.lead), self.builder.workspace
        assert hold
        if side != self.lead or not workspace.parts.traits.has_long_shaft:
            return hold
        way = workspace.parts.working_direction
        return hold[(hold.axes @ way > 0) != (workspace.start[2, :3] @ way < -UPRIGHT)]

    def ways_at(self, pose: Array) -> Iterator[Way]:
        """Yield the ways for a hand to close its fist on the prop, were that resting in a pose."""
        builder, centroid = self.builder, self.builder.workspace.prop.centroid
        has_two = self.both and self._hands_apart
        for side in (self.lead, self.other)[: 1 + has_two]:
            hold = self._hold(side)
            costs = awkwardness_of_taking(builder, side, hold, pose) + self._ways_round[side]
            price = COSTS.second_first * (side != self.lead) + COSTS.unborne * length(hold.handle.centre - centroid)
            yield float(costs.min() + price), partial(self._closed_on, side, hold[np.argsort(costs)])

    def _closed_on(self, side: Side, hold: Hold) -> bool:
        """Have a hand take its hold on the resting prop, and then the other if that is wanted."""
        builder = self.builder
        surroundings, downs = builder.surroundings(side), -builder.pose[2:3, :3]
        if self.both:  # the far end of a hilt or a shaft can stay down until both hands have it
            downs = NO_WEIGHT if self._aimed is None else np.r_[downs, self._ready_down]
        support = transform(builder.pose, builder.workspace.prop.outline)[:, 2].min()
        height = transform(builder.pose, hold.handle.centre[None])[0, 2] - support
        if builder.workspace.table_height is None or height > ROOM_UNDER_A_FIST:
            if approach := builder.approach(side, self._fists(side, hold, surroundings, downs), surroundings):
                builder.take(approach)
                return self.completed()
            if builder.workspace.table_height is None:
                return False
        in_the_air = replace(surroundings, table_height=None, obstacles=())
        for fist in islice(self._fists(side, hold, in_the_air, downs), TRIED_FISTS):
            for scoop in scoops(builder, side, hold, fist, builder.pose):
                if approach := builder.approach(side, [scoop.pinch], surroundings):
                    builder.take(approach)
                    is_borne = not self.both or bears(builder, fist, builder.pose)
                    (scoop if is_borne else replace(scoop, rise=max(scoop.rise, PROPPED_UP))).up(builder)
                    return self.completed()
        return False

    def completed(self) -> bool:
        """Have the missing hand join the one that has its fist on the prop, or raise `DeadEnd`."""
        builder, (first, grasp) = self.builder, next(iter(self.builder.grasps.items()))
        if self.both and len(builder.grasps) == 1:
            side = other_side(first)
            hold, pose = self._easiest(side, {first: grasp.posture})
            if is_borne := self._aimed is not None or bears(builder, grasp, builder.pose, pose):
                self._bring_to(side, pose)
            else:  # the far end stays down until both hands have it
                now = awkwardness(builder, side, hold.postures, builder.pose)
                hold = hold[np.argsort(now + np.sort(self._working_costs(side, {first: grasp.posture})))]
            surroundings = builder.surroundings(side)
            approach = builder.approach(side, self._fists(side, hold, surroundings, -pose[2:3, :3]), surroundings)
            if approach is None:
                raise DeadEnd("there is no room on the prop for a second hand")
            meet(builder, approach) if is_borne else builder.take(approach)
        put_first(builder, self.lead)
        return True

    def _bring_to(self, side: Side, pose: Array) -> None:
        """Carry the prop to a pose in which a free hand will meet it. One that is not yet seen waits out of its way."""
        builder, workspace = self.builder, self.builder.workspace
        if side not in builder.timeline.hand_segments:
            lying = World((Collider(Obstacles.of(workspace.prop.pieces), workspace.start[None]),))
            times = np.array([builder.present])
            builder.begin(side, waiting_posture(workspace, builder.bodies[side], pose, builder.rng, times, lying))
        Poser.of(builder).carry(pose, RAISING_SECONDS)

    def _poser(self, hands: dict[Side, Posture]) -> Poser:
        return Poser(self.builder, {side: hands[side] for side in (self.lead, self.other) if side in hands})

    def _working_costs(self, side: Side, others: dict[Side, Posture]) -> Array:
        """Return the (K,) mean discomfort of a hand's ways round and of `others`, in the stances that they serve."""
        postures, arm = self._hold(side).postures, self.builder.workspace.arm(side)
        poser = self._poser({self.lead: self._hold(self.lead).postures[:1]} | others)
        rolls = np.c_[np.zeros((ROLLS, 5)), np.linspace(-1, 1, ROLLS)]
        stances = self._stances if self._aimed is not None else [replace(each, roll=180) for each in self._stances]
        poses = np.array([poser.poses(stance, rolls) for stance in stances])
        held = postures[:, None, None].moved(poses)
        costs = arm.discomfort(held.rotation, held.position)
        if others:
            costs = costs + Poser(self.builder, others).discomfort(poses)
        return np.asarray(costs.min(axis=2).mean(axis=1))

    def _easiest(self, side: Side, others: dict[Side, Posture]) -> tuple[Hold, Array]:
        """Return a hand's hold with the best way round first, and the ready pose in which it and `others` then are."""
        hold = self._hold(side)[np.argsort(self._working_costs(side, others))]
        return hold, self._poser(others | {side: hold.postures[:1]}).pose(self.ready)

    def fetching_cost(self, pose: Array) -> float:
        """Return the cost of `fetched` from a resting pose, which grows with the turn that the prop then needs."""
        parts = self.builder.workspace.parts
        wanted = unit(performer_vector(self.builder.workspace, self.lead, self.ready.pointing) * [1, 1, 0])
        turn = np.arccos(np.clip(pose[:3, :3] @ parts.working_direction @ wanted, -1, 1))
        price = COSTS.fetching + COSTS.by_the_blade * ("blade" in parts.regions)
        price += COSTS.by_the_shaft * (self.both and parts.traits.has_long_shaft)
        return float(price + COSTS.far_round * max(turn - EASY_TURN, 0)) if self.helps else np.inf

    def fetched(self) -> bool:
        """Have the other hand bring the prop up by its middle, and present the grip."""
        builder, side = self.builder, self.other
        workspace, hold = builder.workspace, self._hold(self.lead)
        hold = hold[np.argsort(awkwardness(builder, self.lead, hold.postures, builder.pose))]
        # A fist that bears the prop alone leaves the other hand free to change its grip.
        found = chain.from_iterable(
            self._fists(self.lead, hold, OPEN_AIR, downs) for downs in (self._ready_down, NO_WEIGHT)
        )
        if (fist := next(found, None)) is None:
            return False
        poses, costs = self._presented(fist)
        arm, prop, grip = workspace.arm(side), workspace.prop, hold.handle.centre

        def effort(postures: Posture) -> Array:
            later = postures[:, None].moved(poses)
            presenting = (arm.discomfort(later.rotation, later.position) + costs).min(axis=1)
            return (presenting + awkwardness(builder, side, postures, builder.pose)) / 2

        way = workspace.parts.tip - grip
        anchor = prop.centroid + max(OFF_THE_GRIP / length(way) - (prop.centroid - grip) @ way / (way @ way), 0) * way
        objective = objectives(prop, workspace.parts, CASUAL, "body")[-1][1]
        downs = -np.array([builder.pose, poses[0]])[:, 2, :3]
        objective = replace(objective, anchor=anchor, effort=effort, downs=downs, hollow_palm=0.0, aims=())
        surroundings = builder.surroundings(side)
        grasps = builder.search(
            side, objective, builder.beside(surroundings, self.lead, fist.posture), IMPOSSIBLE, True
        )
        if (approach := builder.approach(side, grasps, surroundings)) is None:
            return False
        builder.take(approach)
        self.relieved(fist)
        return True

    def _presented(self, fist: Grasp) -> tuple[Array, Array]:
        """Return (K, 4, 4) poses in which the leading hand could close its fist, best first, and their costs."""
        builder, poser = self.builder, self._poser({self.lead: fist.posture})
        stance = replace(self.ready, leeway=PRESENTED_LEEWAY, roll=PRESENTED_ROLL)
        shares = builder.rng.uniform(-1, 1, (PRESENTED_DRAWN, 6))
        poses, costs = poser.costs(stance, shares)
        costs += COSTS.each_radian * Rotation.from_matrix(poses[:, :3, :3] @ builder.pose[:3, :3].T).magnitude()
        kept = np.argsort(costs)[:PRESENTED_KEPT]
        return poses[kept], costs[kept] - costs.min()

    def relieved(self, fist: Grasp | None = None) -> None:
        """Have the leading hand close its fist on a prop that the other holds anyhow. Raise `DeadEnd` if it cannot."""
        builder, lead, other = self.builder, self.lead, self.other
        held, hold = builder.grasps[other], self._hold(lead)
        hold = hold[np.argsort(awkwardness(builder, lead, hold.postures, builder.pose))]
        fist = fist or next(self._fists(lead, hold, builder.beside(OPEN_AIR, other, held.posture)), None)
        if fist is None:
            raise DeadEnd("the other hand is in the way of the grip")
        poser = self._poser({lead: fist.posture, other: held.posture})
        with builder.at_pace(PRELUDE * builder.pace):
            self._bring_to(lead, poser.pose(replace(self.ready, leeway=PRESENTED_LEEWAY, roll=PRESENTED_ROLL)))
            if (approach := builder.approach(lead, [fist] * 2, builder.surroundings(lead))) is None:
                raise DeadEnd("the hand cannot get round the grip")
            meet(builder, approach)
        put_first(builder, lead)
        if not (self.both and self._reseated()):
            builder.release(other, briefly=self.both)
            self.completed()

    def _reseated(self) -> bool:
        """Shift the other hand into its own hold without letting go, and return whether there was a way to."""
        builder, side = self.builder, self.other
        if builder.workspace.parts.second_grip is None:
            return False
        hold, pose = self._easiest(side, {self.lead: builder.grasps[self.lead].posture})
        surroundings, old = builder.surroundings(side), builder.grasps[side]
        for fist in islice(self._fists(side, hold, surroundings, -pose[2:3, :3]), TRIED_FISTS):
            if found := reseat_path(builder.workspace.prop, builder.bodies[side], surroundings, old, fist):
                builder.slide(side, found[0], builder.time, found[1], fist)
                return True
        return False


def _turned(builder: MotionBuilder) -> Iterator[tuple[float, Array]]:
    """Yield resting poses that one push would give the prop, each after its cost."""
    workspace = builder.workspace
    middle = transform(builder.pose, workspace.prop.centroid[None])[0]
    shares = np.linspace(0, 1, 6)[1:, None]
    for yaw, pull in product(YAWS, PULLS):
        turns = Rotation.from_rotvec(shares * yaw * UP).as_matrix()
        poses = rigid(turns, middle - turns @ middle - shares * pull * workspace.performer.forward) @ builder.pose
        gaps = workspace.to_bodies(transform(poses, workspace.prop.outline[:: len(workspace.prop.outline) // 40 + 1]))[
            0
        ]
        if gaps.min() > SLIDING_ROOM:
            yield COSTS.each_radian * abs(yaw), poses[-1]


def _ways(takings: list[Taking], turns_left: int) -> Iterator[Way]:
    builder = takings[0].builder
    parts = builder.workspace.parts
    prices = [0.0, COSTS.other_lead_on_gun if parts.traits.style == "gun" else COSTS.other_lead]
    for price, taking in zip(prices, takings):
        yield from ((price + cost, act) for cost, act in taking.ways_at(builder.pose))
    if takings[0].helps:
        yield takings[0].fetching_cost(builder.pose), takings[0].fetched
    if not turns_left or builder.workspace.table_height is None:
        return
    afterwards = (
        (cost + price + min(taking.fetching_cost(pose), *(way[0] for way in taking.ways_at(pose))), number, pose)
        for number, (cost, pose) in enumerate(_turned(builder))
        for price, taking in zip(prices, takings)
    )
    if best := min(afterwards, default=None, key=lambda each: each[:2]):
        yield COSTS.turning + min(best[0], IMPOSSIBLE), partial(_after_turning, takings, best[2], turns_left)


def _after_turning(takings: list[Taking], pose: Array, turns_left: int) -> bool:
    taking = takings[0]
    builder, performer = taking.builder, taking.builder.workspace.performer
    middle = transform(builder.pose, builder.workspace.prop.centroid[None])[0]
    sides = [taking.lead, taking.other][: 1 + taking.helps]
    sides.sort(key=lambda side: -(middle - performer.position) @ performer.outward(side))
    if not any((shift := shifting(builder, side, pose)) and shift.act() for side in sides):
        return False
    take_up(takings, turns_left - 1)
    return True


def take_up(takings: list[Taking], turns_left: int = 2) -> None:
    """Get the resting prop into its fists by the cheapest way of some takings, or raise `DeadEnd`."""
    builder = takings[0].builder
    ways = [
        (cost + builder.rng.exponential(COSTS.noise * builder.setbacks), act)
        for cost, act in _ways(takings, turns_left)
    ]
    for cost, act in sorted(ways, key=lambda way: way[0]):
        if cost < COSTS.worst and act():
            return
    raise DeadEnd("no hand can get round the prop's grip")
