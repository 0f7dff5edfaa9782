"""Joining newly drawn steps to the frames before and after them.

Each track has its own seams, since a hand sets off for the next step before the last has ended.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, length, transform
from ..clip import Clip, Contact, HandTrack
from ..marks import frame_at, markers_of
from ..maths.easing import ease
from ..scene.blocking import KEY_STEP, Blocking
from ..scene.performer import Performer
from ..scene.scene import HandId
from .channels import (
    Channels,
    Key,
    centres_of,
    channels_of,
    hand_with,
    key_of,
    mixed,
    part_name,
    part_with,
    poses_of,
    with_poses,
)
from .displace import clearing
from .replay import first_uses, holdings_at
from .revision import Revision, with_times

LEAVES = 0.3  # seconds in which a track passes from its old motion to the new
JOINS, QUICKEST_JOIN = 0.8, 0.35  # seconds in which it passes back
CLEARS, CLOSES_IN = 0.2, 0.35  # seconds after a release, and before a contact, in which a hand is left as it is
SAME_GRASP = 0.004  # metres at a real hand's scale, of its wrist and of points a hand's length from it
SAME_PLACE, SAME_STANCE = 5e-4, 0.02  # metres
NEAR_ENOUGH = 0.08  # metres within which a prop that is held still drifts back to where the old frames have it
LEVER = 0.1  # metres from a centre, at which poses are compared


def gap(one: Array, two: Array) -> float:
    """Return how far apart two (4, 4) poses of a centre are, in metres."""
    return float(length(transform(one - two, LEVER * np.r_[np.zeros((1, 3)), np.eye(3)])).max())


def done(clip: Clip, count: int) -> float:
    """Return when a clip's first steps have had their effect."""
    return max((step.end for step in clip.steps[:count]), default=0.0)


@dataclass(frozen=True, eq=False)
class Splice:
    """The old clip's steps from `first` up to `last` give way to all that the new clip has from `first` on."""

    old: Clip
    new: Clip  # which has the old one's first steps too
    first: int
    last: int
    shift: int = 0  # frames by which the later steps move

    @property
    def has_rest(self) -> bool:
        return any(phase.step >= self.last for phase in self.old.phases)

    @cached_property
    def centres(self) -> dict[str, Array]:
        return centres_of(self.new) | centres_of(self.old)

    @cached_property
    def tracks(self) -> tuple[dict[Key, Channels], dict[Key, Channels]]:
        return channels_of(self.old, self.centres), channels_of(self.new, self.centres)

    @cached_property
    def ends(self) -> tuple[float, float]:
        """When the steps have had their effect, in the old clip and in the new."""
        return done(self.old, self.last), done(self.new, len(self.new.steps))

    @cached_property
    def next_uses(self) -> dict[Key, float]:
        return first_uses(self.old, self.last)

    @cached_property
    def held(self) -> tuple[dict[HandId, str], dict[HandId, str]]:
        """What the hands hold between the steps and the later ones, in the old clip and in the new."""
        old = holdings_at(self.old, self.next_uses)
        return old, holdings_at(self.new, dict.fromkeys(map(key_of, self.new.hands), np.inf))

    def poses(self, key: Key) -> tuple[Array, Array]:
        """Return the (4, 4) poses of a track's centre between the steps and the later ones, old and new."""
        old, new = (tracks.get(key) for tracks in self.tracks)
        rests = isinstance(key, str) and key not in self.held[0].values()
        time = min(self.next_uses.get(key, np.inf), self._settles if rests else self.ends[0])
        known = old or new
        assert known
        rows = (old.at(np.array([time])) if old else known.rows[:1]), (new.rows[-1:] if new else known.rows[:1])
        return poses_of(rows[0])[0], poses_of(rows[1])[0]

    @cached_property
    def _settles(self) -> float:
        return max((phase.end for phase in self.old.phases if phase.step < self.last), default=0.0)

    def keeps_grasp(self, hand: HandId) -> bool:
        name = self.held[0].get(hand)
        if name is None or name != self.held[1].get(hand):
            return False
        old, new = self.tracks
        time = np.array([min(self.next_uses[hand], self.next_uses[name], self.ends[0])])
        grasps = [
            np.linalg.inv(poses_of(part)[0]) @ poses_of(wrist)[0]
            for part, wrist in ((old[name].at(time), old[hand].at(time)), (new[name].rows[-1:], new[hand].rows[-1:]))
        ]
        return gap(*grasps) < SAME_GRASP * self.old.hands[0].model.scale

    def strays(self) -> list[Key]:
        """Return the hands that hold otherwise than the later steps found them, and the parts that rest elsewhere."""
        hands = [hand for hand in dict.fromkeys([*self.held[0], *self.held[1]]) if not self.keeps_grasp(hand)]
        held = {*self.held[0].values(), *self.held[1].values()}
        parts = (key for key in self.tracks[0] | self.tracks[1] if isinstance(key, str) and key not in held)
        return [*hands, *(name for name in parts if gap(*self.poses(name)) > SAME_PLACE)]

    def stands_elsewhere(self) -> bool:
        """Return whether a performer ends the new steps elsewhere than the later ones need it."""
        for old, new in zip(_cast(self.old), _cast(self.new)):
            time = max(self.ends[1], new.blocking.moves_until)
            stances = old.blocking.stance_at(np.array([time - self.ends[1] + self.ends[0]]))
            if np.abs(stances - new.blocking.stance_at(np.array([time]))).max() > SAME_STANCE:
                return True
        return False

    def least_shift(self) -> float:
        """Return the seconds by which the later steps must move, for their hands and props to be free in time."""
        shifts = [self.ends[1] - self.ends[0]]
        for hand in (hand for hand in self.old.hands if key_of(hand) not in self.held[0]):
            if (reach := self.next_uses[key_of(hand)]) < np.inf:
                shifts.append(self._cleared(key_of(hand)) - reach)
                shifts += [1 / self.old.fps - reach]
        return max(shifts)

    def _cleared(self, hand: HandId) -> float:
        """Return when a hand is clear of what it last lets go of in the new clip, or minus infinity."""
        ends = ((each, contact.last) for each in self.new.hands if key_of(each) == hand for contact in each.contacts)
        fps = self.new.fps
        return max(((last + 1) / fps + clearing(each, last, 1, fps) for each, last in ends), default=-np.inf)

    def _begins(self, key: Key) -> float:
        """Return the time from which a track is the new clip's."""
        uses = first_uses(self.old, self.first).get(key, np.inf), first_uses(self.new, self.first).get(key, np.inf)
        old_end = (self.old.frame_count - 1) / self.old.fps
        return min(*uses, old_end, max(min(self.ends), 0) if self.shift else np.inf)

    def _rejoins(self, key: Key) -> tuple[float, float, float] | None:
        """Return when a track begins and ends its way back to the old frames, and the old time from which it has them.

        The first two are the new clip's times. None if it never comes back.
        """
        fps, shift, use = self.old.fps, self.shift / self.old.fps, self.next_uses.get(key, np.inf)
        name = self.held[0].get(key, key) if isinstance(key, HandId) else key
        holders = [hand for hand, each in (*self.held[0].items(), *self.held[1].items()) if key in (hand, each)]
        if not self.has_rest or key not in self.tracks[0] or not all(map(self.keeps_grasp, holders)):
            return None
        if isinstance(name, str):
            use = self.next_uses[name]
            if gap(*self.poses(name)) > (NEAR_ENOUGH if holders else SAME_PLACE):
                if use == np.inf:
                    return None
                since = use
            else:
                since = min(use, self.ends[0] if holders else self._settles)
            beats = (b.time for b in self.old.beats if b.part == name and b.step >= self.last and b.time > since)
            seconds = np.clip(next(beats, np.inf) - since, QUICKEST_JOIN, JOINS) if holders else 1 / fps
            start = since + shift if holders else max(since + shift, min(self.ends[1], use + shift))
            return start, start + float(seconds), since
        assert isinstance(key, HandId)
        contacts = next(hand.contacts for hand in self.old.hands if key_of(hand) == key)
        taken = min((contact.first / fps for contact in contacts if contact.first / fps >= use), default=np.inf)
        left = max(((c.last + 1) / fps for c in contacts if c.first / fps < use), default=-np.inf)
        since = min(max(left + JOINS, self.ends[0] - JOINS), max(use, left + CLEARS))
        start = max(self._cleared(key), since + shift - JOINS / 2, min(self._begins(key), since + shift))
        return start, max(min(start + JOINS, taken + shift - CLOSES_IN), start + QUICKEST_JOIN), since

    @cached_property
    def _starting_in_hand(self) -> list[Key]:
        """The hands and props whose new grasp is there from the first frame, and so has no old motion to leave."""
        held = [(hand, each) for hand in self.new.hands for each in hand.contacts if not (each.first or self.first)]
        return [key for hand, each in held for key in (key_of(hand), part_name(self.new, each.part))]

    def _is_untouched(self, key: Key) -> bool:
        """Return whether neither the old steps nor the new ones use a track, and no later step moves in time."""
        uses = first_uses(self.old, self.first), first_uses(self.new, self.first)
        is_idle = key in uses[0] and uses[0][key] == self.next_uses[key] and uses[1].get(key, np.inf) == np.inf
        stands = not any(each.blocking.stances[:, 1:].any() for each in (*_cast(self.old), *_cast(self.new)))
        return self.has_rest and not self.shift and is_idle and stands

    def revision(self) -> Revision:
        """Return the joined clip, whose later steps have the numbers that they now need."""
        old, new, fps = self.old, self.new, self.old.fps
        count = old.frame_count + self.shift if self.has_rest else new.frame_count
        times, (olds, news), cuts = np.arange(count) / fps, self.tracks, first_uses(old, self.first)
        sources: dict[Key, list[Array]] = {}
        shares: dict[Key, list[Array]] = {}
        first, last = np.inf, -np.inf
        for key in olds | news:
            if self._is_untouched(key):
                sources[key], shares[key] = [olds[key].rows] * 3, [0 * times] * 2
                continue
            before = olds[key].until(cuts[key], times) if key in olds else news[key].at(times)
            during, begins, back = news[key].at(times) if key in news else before, self._begins(key), self._rejoins(key)
            after = olds[key].since(back[2], times - self.shift / fps) if back else during
            sources[key] = [during if key in self._starting_in_hand else before, during, after]
            shares[key] = [ease(times, begins, begins + LEAVES), ease(times, *back[:2]) if back else 0 * times]
            first = min(first, begins, back[0] if back else np.inf)
            moves_on = key in olds and not back and (self.has_rest or key in news)
            last = max(last, back[1] if back else np.inf if moves_on else self.ends[1] + JOINS)
        rows = {key: _blended(each, shares[key]) for key, each in sources.items()}
        clip = self._joined(count)
        for hand in clip.hands:
            for contact in hand.contacts:
                key, name, held = key_of(hand), part_name(clip, contact.part), slice(contact.first, contact.last + 1)
                rows[key][held] = _on_its_prop(sources[key], sources[name], shares[key], rows[name], held)
        performers = [self._blocked(each, other) for each, other in zip(_cast(old), _cast(new))]
        for each, other in zip(_cast(old), _cast(new)):
            last = max(last, other.blocking.end + KEY_STEP if other.blocking else last)
            first = min(first, _departs(each.blocking, other.blocking, times))
        changed = (times > first - 1 / fps) & (times < (last + 1 / fps if self.has_rest else np.inf))
        changed[-1] |= not changed.any()
        ends = np.flatnonzero(changed)[[0, -1]]
        knots = [0, max(ends[0] - 1, 0), ends[1] + 1, count]
        old_end = ends[1] + 1 - self.shift if self.has_rest else old.frame_count
        origins = np.interp(np.arange(count), knots, [0, knots[1], max(old_end, knots[1]), old.frame_count])
        clip = replace(
            clip,
            hands=tuple(hand_with(hand, rows[key_of(hand)]) for hand in clip.hands),
            parts=tuple(part_with(part, rows[part.name], self.centres[part.name]) for part in clip.parts),
            stage=replace(new.stage, performer=performers[0], partners=tuple(performers[1:])),
        )
        return Revision(clip, origins.round(6).clip(max=old.frame_count - 1), changed, True).exact(old)

    def _blocked(self, old: Performer, new: Performer) -> Performer:
        """Return a performer with the new blocking, and then the old one again."""
        if not (self.has_rest and (old.blocking or new.blocking)):
            return new
        shift, start = self.shift / self.old.fps, max(self.ends[1], new.blocking.moves_until)
        grid = start + np.arange(0, QUICKEST_JOIN + KEY_STEP, KEY_STEP)
        shares, keys = ease(grid, start, grid[-1])[:, None], []
        for name, at in (("stances", Blocking.stance_at), ("nods", Blocking.nod_at)):
            early, late = getattr(new.blocking, name), getattr(old.blocking, name).copy()
            late[:, 0] += shift
            seam = np.c_[grid, (1 - shares) * at(new.blocking, grid) + shares * at(old.blocking, grid - shift)]
            joined = np.r_[early[early[:, 0] < start - KEY_STEP / 2], seam, late[late[:, 0] > grid[-1] + KEY_STEP / 2]]
            keys.append(joined[: np.flatnonzero(np.r_[True, np.diff(joined[:, 1:], axis=0).any(axis=1)])[-1] + 1])
        return replace(new, blocking=Blocking(*keys))

    def _joined(self, count: int) -> Clip:
        """Return a clip with the joined beats, steps and contacts, and tracks that are yet to be filled."""
        new, first, last, fps = self.new, self.first, self.last, self.old.fps
        old, added = self.old, len(new.steps) - last
        late = with_times(old, lambda time: time + self.shift / fps, old.frame_count + self.shift)
        beats = [
            *(beat for beat in old.beats if beat.step < first),
            *(beat for beat in new.beats if beat.step >= first),
            *(replace(beat, step=beat.step + added) for beat in late.beats if beat.step >= last),
        ]
        phases = (
            *(phase for phase in old.phases if phase.step < first),
            *(phase for phase in new.phases if phase.step >= first),
            *(replace(phase, step=phase.step + added) for phase in late.phases if phase.step >= last),
        )
        hands = {key_of(hand): hand for hand in (*old.hands, *new.hands)}
        contacts = {key: self._contacts(key, late, count) for key in hands}
        used = {phase.part for phase in phases} | {contact.part for each in contacts.values() for contact in each}
        known = {part.name: part for part in (*old.parts, *new.parts)}
        order = [*(part.name for part in new.parts), *(part.name for part in old.parts if self.has_rest)]
        kept = {part.name for part in new.parts} | used | {name for name in known if known[name].piece_of in used}
        parts = sorted((known[name] for name in dict.fromkeys(order) if name in kept), key=lambda p: bool(p.piece_of))

        def track(key: HandId) -> HandTrack:
            own = (replace(each, part="" if each.part == parts[0].name else each.part) for each in contacts[key])
            return replace(hands[key], contacts=tuple(own))

        return replace(
            new,
            source=old.source if old.source == new.source else "mixed",
            hands=tuple(track(key) for key in hands if contacts[key]),
            parts=tuple(parts),
            markers=markers_of(beats, fps, count),
            beats=tuple(sorted(beats, key=lambda beat: beat.time)),
            steps=(*old.steps[:first], *new.steps[first:], *late.steps[last:]),
            phases=phases,
        )

    def _contacts(self, key: HandId, late: Clip, count: int) -> list[Contact]:
        """Return a hand's contacts in the joined clip, each with its part's name. `late` is the old one, shifted."""

        def named(clip: Clip) -> list[Contact]:
            own = (contact for hand in clip.hands if key_of(hand) == key for contact in hand.contacts)
            return [replace(contact, part=part_name(clip, contact.part)) for contact in own]

        contacts = named(self.new)
        if contacts and contacts[-1].last == self.new.frame_count - 1:
            contacts[-1] = replace(contacts[-1], last=count - 1)
        if not self.has_rest or key not in self.next_uses:
            return contacts
        use = min(frame_at(min(self.next_uses[key], self.old.frame_count), self.old.fps), self.old.frame_count - 1)
        later = [each for each in named(late) if each.last >= use + self.shift]
        if key in self.held[0] and later:
            going_on = later.pop(0)
            contacts[-1:] = [
                replace(each, last=going_on.last) for each in contacts[-1:] if self.keeps_grasp(key)
            ] or contacts[-1:]
        return [*contacts, *later]


def _cast(clip: Clip) -> list[Performer]:
    assert clip.stage.performer
    return [clip.stage.performer, *clip.stage.partners]


def _departs(old: Blocking, new: Blocking, times: Array) -> float:
    """Return the first of some times at which two blockings differ, or infinity."""
    differences = np.c_[old.stance_at(times) - new.stance_at(times), old.nod_at(times) - new.nod_at(times)]
    return float(times[np.abs(differences).max(axis=1) > SAME_PLACE].min(initial=np.inf))


def _blended(sources: list[Array], shares: list[Array]) -> Array:
    """Return a track's rows as they pass from the first of three sources to the second, and on to the third."""
    return mixed(mixed(sources[0], sources[1], shares[0]), sources[2], shares[1])


def _on_its_prop(hands: list[Array], props: list[Array], shares: list[Array], prop: Array, held: slice) -> Array:
    """Return a hand's rows in some frames: its grasps in three sources, mixed by two sets of shares, on a prop."""
    sources = [
        with_poses(hand[held], np.linalg.inv(poses_of(each[held])) @ poses_of(hand[held]))
        for hand, each in zip(hands, props)
    ]
    grasps = _blended(sources, [each[held] for each in shares])
    return with_poses(grasps, poses_of(prop[held]) @ poses_of(grasps))
