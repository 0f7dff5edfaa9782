"""A shot in the making: the strips of all activities so far, and where they leave every prop and hand."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, transform
from ..body.arm import Arm
from ..hand.joints import Posture, linkage_of
from ..hand.paths import difference, offset
from ..maths.easing import ease
from ..request import HandStart
from ..scene.hits import is_over
from ..scene.prop import Prop
from ..scene.scene import HandId, Scene
from ..scene.world import Spheres, World
from .life import Life, life_of
from .motion import Holding, Motion, TimedStep
from .strip import Strip
from .timeline import Flight

BLEND = 0.5  # seconds in which a hand makes up for not being exactly where its next strip expects it
SWING_AND_GIVE = 0.7  # seconds before and after a flight
PUT_BACK_WITHIN = 0.05  # metres along each axis from its start, within which a prop is back on what it stood on


@dataclass(frozen=True, eq=False)
class Schedule:
    scene: Scene
    starts: dict[HandId, HandStart]  # hands that an earlier clip left in the shot
    strips: tuple[Strip, ...] = ()
    _lives: dict[tuple[int, int], Life] = field(default_factory=dict, init=False, repr=False)
    _landings: dict[Strip, bool] = field(default_factory=dict, init=False, repr=False)

    def then(self, strip: Strip) -> Schedule:
        return replace(self, strips=(*self.strips, strip))

    @cached_property
    def end(self) -> float:
        return max((strip.end for strip in self.strips), default=0.0)

    @cached_property
    def done(self) -> float:
        """When every step so far has had its effect."""
        return max((strip.done for strip in self.strips), default=0.0)

    @cached_property
    def settles(self) -> float:
        """The time after which no prop or hand moves."""
        scene = self.scene
        keyed = (scene.keyed_until(prop) for prop in scene.props)
        busy = (len(start.busy[0]) / scene.fps for start in self.starts.values() if start.busy)
        walks = (performer.moves_until for performer in scene.performers.values())
        return float(max((self.end, *keyed, *busy, *(walks if self.strips else ()))))

    @cached_property
    def _by_prop(self) -> dict[Prop, list[Strip]]:
        found: dict[Prop, list[Strip]] = {}
        for strip in self.strips:
            for prop in strip.props:
                found.setdefault(prop, []).append(strip)
        return found

    @cached_property
    def _by_hand(self) -> dict[HandId, list[Strip]]:
        found: dict[HandId, list[Strip]] = {hand: [] for hand in self.starts}
        for strip in self.strips:
            for side in strip.sides:
                found.setdefault(HandId(strip.activity.performer, side), []).append(strip)
        return found

    @property
    def hands(self) -> list[HandId]:
        """All that are in the shot."""
        return list(self._by_hand)

    @property
    def handled(self) -> list[Prop]:
        """The props and loose links that strips move, in the order of first use."""
        return list(self._by_prop)

    def strips_of(self, thing: Prop | HandId) -> list[Strip]:
        return self._by_prop.get(thing, []) if isinstance(thing, Prop) else self._by_hand.get(thing, [])

    @cached_property
    def holdings(self) -> tuple[Holding, ...]:
        """A grip that goes on from one strip into the next is one holding."""
        found: list[Holding] = []
        for strip in self.strips:
            for span in strip.timeline.spans:
                hand, whole = HandId(strip.activity.performer, span.side), strip.activity.prop
                prop, end = whole if span.link is None else whole.pieces[span.link], strip.time_of(span.end)
                kept = next((n for n, old in enumerate(found) if old.hand == hand and old.end == np.inf), None)
                if kept is None:
                    found.append(Holding(hand, prop, span.grip, strip.time_of(span.start) * (span.start > 0), end))
                else:
                    found[kept] = replace(found[kept], end=end)
        return tuple(found)

    @cached_property
    def flights(self) -> tuple[tuple[Prop, Flight], ...]:
        """Each flight with its prop. One that a later strip catches ends there."""
        found = []
        for strip in self.strips:
            prop = strip.activity.prop
            for flight in strip.flights:
                caught = (each.start for each in self.holdings if each.prop is prop and each.start > flight.start)
                found.append((prop, replace(flight, end=min([flight.end, *caught]))))
        return tuple(found)

    @property
    def airborne(self) -> float:
        """About the seconds that flights take with their swings and catches: gravity sets them, and no tempo."""
        return sum(flight.end - flight.start + SWING_AND_GIVE for _, flight in self.flights)

    @cached_property
    def held(self) -> dict[HandId, Prop | None]:
        """What each full hand has at the end, the earliest taken first. None is a thing that the scene lacks."""
        named = self.scene.named
        held = {
            hand: named.get(None if start.holding == "this prop" else start.prop)
            for hand, start in self.starts.items()
            if start.holding != "nothing" and not self.strips_of(hand)
        }
        return held | {holding.hand: holding.prop for holding in self.holdings if holding.end == np.inf}

    @cached_property
    def cargo(self) -> tuple[tuple[Prop, Prop, float, float], ...]:
        """As in `Motion`."""
        found = []
        for prop in dict.fromkeys([*self.scene.supports, *self.handled]):
            strips = self.strips_of(prop)
            supports = [(self.scene.supports.get(prop), 0.0), *((self._put_on(strip), strip.end) for strip in strips)]
            ends = [*(strip.props[prop][1] for strip in strips), np.inf]
            found += [(prop, support, since, until) for (support, since), until in zip(supports, ends) if support]
        return tuple(found)

    def _put_on(self, strip: Strip) -> Prop | None:
        """Return the movable thing that a strip leaves its prop on."""
        step = strip.activity.steps[-1]
        if strip.activity.prop.joint:
            return self.scene.supports.get(strip.activity.prop)
        if strip.flights and not strip.builder.grasps:
            return self._landed_on(strip, step.target)
        if strip.builder.grasps or step.action not in ("put_down", "let_go", "recap"):
            return None
        if step.target:
            return self.scene.targets[step.target].prop
        put_back = np.allclose(strip.builder.pose[:3, 3], strip.workspace.start[:3, 3], atol=PUT_BACK_WITHIN)
        first = strip is self.strips_of(strip.activity.prop)[0]
        return self.scene.supports.get(strip.activity.prop) if put_back and first else None

    def _landed_on(self, strip: Strip, name: str | None) -> Prop | None:
        """Return a flight's target, if that can move and the prop has come to rest on or in it."""
        if not name or not (support := (target := self.scene.targets[name]).prop):
            return None
        if strip not in self._landings:
            end, prop = np.array([strip.end]), strip.activity.prop
            middle = transform(strip.poses(prop, end)[0], prop.box.mean(axis=0)[None])[0]
            self._landings[strip] = is_over(target.surface, self.poses(support, end)[0], middle)
        return support if self._landings[strip] else None

    def poses(self, prop: Prop, times: Array) -> Array:
        """Return the (T, 4, 4) motion of a prop or a link from the first frame."""
        strips, poses = self.strips_of(prop), np.empty((len(times), 4, 4))
        owners = np.searchsorted([strip.props[prop][1] for strip in strips], times, "right") - 1
        for number in np.unique(owners):
            now = owners == number
            poses[now] = (
                self._left_alone(prop, times[now]) if number < 0 else self._moved(strips[number], prop, times[now])
            )
        return poses

    def _left_alone(self, prop: Prop, times: Array) -> Array:
        carrier = prop.parent or self.scene.supports.get(prop)
        return self.poses(carrier, times) if carrier else self.scene.keyed_poses(prop, times)

    def _moved(self, strip: Strip, prop: Prop, times: Array) -> Array:
        support = self._put_on(strip) if prop is strip.activity.prop else None
        if support is None:
            return strip.poses(prop, times)
        poses, after = strip.poses(prop, np.minimum(times, strip.end)), times > strip.end
        if after.any():
            path = self.poses(support, np.r_[strip.end, times[after]])
            poses[after] = path[1:] @ np.linalg.inv(path[0]) @ poses[after]
        return poses

    def _owners(self, hand: HandId, times: Array, count: int | None = None) -> Iterator[tuple[int, Array]]:
        """Return the number of each of a hand's first `count` strips that is in force at some times, and a mask of
        those.
        """
        strips = self.strips_of(hand)[:count]
        since = [strip.takeovers[hand.side].time if hand.side in strip.takeovers else -np.inf for strip in strips]
        owners = np.searchsorted(since, times, "right") - 1
        return ((int(number), owners == number) for number in np.unique(owners))

    def postures(self, hand: HandId, times: Array, count: int | None = None) -> Posture:
        """Return a hand's postures at (T,) times in order. With `count`, as if the hand had only so many strips."""
        return Posture.join(
            [
                self._as_found(hand, times[now]) if number < 0 else self._joined(hand, number, times[now])
                for number, now in self._owners(hand, times, count)
            ]
        )

    def _as_found(self, hand: HandId, times: Array) -> Posture:
        start, linkage = self.starts[hand], linkage_of(self.scene.hands[hand.side].model)
        poses, wrists = start.busy or (start.pose[None], start.wrist_position[None])
        frames, back = np.unique(
            np.rint(times * self.scene.fps).clip(0, len(poses) - 1).astype(int), return_inverse=True
        )
        return Posture.join([linkage.from_pose(poses[frame], wrists[frame])[None] for frame in frames])[back]

    def _joined(self, hand: HandId, number: int, times: Array) -> Posture:
        """Return a strip's postures, with what is left of the hand's earlier motion added while that dies away."""
        strip = self.strips_of(hand)[number]
        postures, takeover = strip.postures(hand.side, times), strip.takeovers.get(hand.side)
        if takeover is None or strip.timeline.hand_segments[hand.side][0].kind != "free":
            return postures
        time, ahead = takeover.time, takeover.planned_from - takeover.time
        if not (ahead or strip.ride) or not (early := times < time + max(BLEND, 2 * ahead)).any():
            return postures
        slowed = time + ahead * (1 - (1 - np.minimum((times[early] - time) / (2 * ahead + 1e-9), 1)) ** 2)
        earlier = self.postures(hand, np.r_[slowed, takeover.planned_from], number)
        change = np.zeros((len(times), 27))
        change[early] = difference(earlier[:-1], earlier[-1:])
        mismatch = difference(earlier[-1:], strip.postures(hand.side, np.array([time])))
        change[early] += mismatch * (1 - ease(times[early], time, time + BLEND))[:, None]
        return offset(postures, change)

    def spheres(self, hand: HandId, times: Array) -> Spheres:
        """Return a hand and its forearm, as an obstacle."""
        scene, postures = self.scene, self.postures(hand, times)
        scale, body, performer = (
            scene.scale_of(hand.performer),
            scene.hands[hand.side],
            scene.performers[hand.performer],
        )
        postures = replace(postures, position=postures.position / scale)
        if performer.motion:
            performer = performer.moved(performer.motion.at(times[len(times) // 2, None])[0][0])
        arm = Arm(performer.moved(np.diag([1 / scale] * 3 + [1])), hand.side, None)
        forearms, discomfort = arm.forearms(postures.rotation, postures.position)
        bulk = body.bulk.centres(linkage_of(body.model).transforms(postures))
        centres = np.concatenate([bulk, forearms[np.arange(len(times)), discomfort.argmin(axis=1)]], axis=1)
        return Spheres((f"{hand.side} hand",), scale * centres, scale * np.r_[body.bulk.radii, arm.radii])

    def world(
        self, times: Array, hands: Collection[HandId], without: Collection[Prop], frozen: dict[Prop, Array]
    ) -> World:
        """Return the movable props but some, and some hands, at (T,) times.

        `frozen` props keep a (4, 4) pose instead.
        """
        props = dict.fromkeys([*self.scene.props, *self.handled])
        movable = self.scene.movable(
            {p: frozen[p][None] if p in frozen else self.poses(p, times) for p in props}, without
        )
        return movable + World(tuple(self.spheres(hand, times) for hand in hands))

    def last_rest(self, prop: Prop) -> Array:
        """Return the (4, 4) pose in which a prop last rested."""
        strips = [strip for strip in self.strips_of(prop) if strip.activity.prop is prop]
        return strips[-1].workspace.motion_to_user(strips[-1].builder.rest) if strips else prop.home

    def is_keyed(self, prop: Prop) -> bool:
        """Return whether the user's own animation moves a prop, or what it now rests on."""
        support = next((lower for upper, lower, _, until in self.cargo if upper is prop and until == np.inf), None)
        return self.is_keyed(support) if support else prop.motion is not None and not self.strips_of(prop)

    def middle(self, prop: Prop, times: Array) -> Array:
        """Return (T, 3) where the middle of a prop's box is."""
        return transform(self.poses(prop, times), prop.box.mean(axis=0)[None])[:, 0]

    def sample(self, times: Array) -> Motion:
        """Return the motion that is seen at (T,) rising times: the planned one, with life in it."""
        seed = self.strips[0].builder.life_seed if self.strips else None
        if seed is None:
            return self.planned(times)
        span = int(times[0]), int(times[-1]) + 1  # whole seconds, so that the check and the clip share the work
        if span not in self._lives:
            self._lives[span] = life_of(self.scene, self.planned, *span, seed)
        return self._lives[span].over(self.planned(times))

    def planned(self, times: Array) -> Motion:
        """Return the strips' own motion at (T,) rising times."""
        postures = {hand: self.postures(hand, times) for hand in self.hands}
        steady = {hand: np.zeros(len(times), bool) for hand in self.hands if self.strips_of(hand)}
        for hand, flags in steady.items():
            for number, now in self._owners(hand, times):
                flags[now] = number >= 0 and self.strips_of(hand)[number].steady(hand.side, times[now])
        steps = (
            TimedStep(step, strip.activity.performer, strip.activity.prop, strip.time_of(start), strip.time_of(end))
            for strip in self.strips
            for step, start, end in strip.timeline.steps
        )
        follows = (s for s in self.strips if any(each.kind == "given" for each in s.timeline.link_segments))
        return Motion(
            times,
            {prop: self.poses(prop, times) for prop in dict.fromkeys([*self.scene.props, *self.handled])},
            {hand: posture for hand, posture in postures.items() if hand in steady},
            {hand: posture for hand, posture in postures.items() if hand not in steady},
            steady,
            self.holdings,
            tuple(steps),
            self.cargo,
            frozenset(strip.activity.prop for strip in follows),
            self.flights,
        )
