"""Keying some stretches of a take again, in the Actions that it has. Every other frame plays exactly as it did."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import bpy
import numpy as np
from scipy.ndimage import binary_closing

from ...engine.arrays import Array
from ...engine.body.turns import runs
from ...engine.errors import HandfulError
from ...engine.maths.easing import ease
from ...engine.maths.key_curves import Keys
from ...engine.scene.scene import HandId
from .. import names
from ..curves import bone_in, curve_in
from .baked_keys import BakedKeys, Channel, remember_keys, store_keys
from .key_table import (
    BEZIER,
    CONSTANT,
    FRAME,
    FRAMES,
    INTERPOLATION,
    VALUE,
    VALUES,
    joined_tables,
    read_table,
    restore_table,
    table_of,
    with_fixed_handles,
    with_key_at,
    write_table,
)
from .splice import cut
from .thinning import Channels, Group, thinned
from .transaction import Transaction

SAME = 2e-6  # of a channel's value, which single precision hardly holds
NEAREST_SPANS = 4  # frames between two stretches, under which they are one
SEAM, ROUND_AN_EDIT = 6, 5  # frames in which new keys make up for the old ones at an end, and for one of the user's
MOST_EDITS = 12  # keys of the user's on one channel, in a stretch of new motion

Turn = tuple[float, float]  # a factor and an offset, with which old keys give the same rotations without a jump


@dataclass(frozen=True, eq=False)
class Patch:
    """T frames from `first` on, which take the place of the old ones from `first` to `old_last`."""

    first: int
    origins: Array  # (T,) the old frame that each stands for
    touched: Array  # (T,) whether it is more than that frame, moved in time
    old_last: int
    is_new: bool = True  # the touched frames have new motion, and are not only retimed
    of_hands: dict[HandId, Array] = field(default_factory=dict)  # the touched frames in which each hand has changed
    kept_edits: dict[str, set[int]] = field(default_factory=dict)  # by an object's name: the frames of its user's keys

    @property
    def last(self) -> int:
        return self.first + len(self.origins) - 1

    @cached_property
    def spans(self) -> list[slice]:
        """The rows of each stretch that is keyed again, with the kept frame on either side."""
        touched = self.touched | binary_closing(self.touched, np.ones(NEAREST_SPANS))
        return [slice(max(run.start - 1, 0), min(run.stop + 1, len(touched))) for run in runs(touched)]

    @cached_property
    def shifts(self) -> bool:
        return bool((self.origins != np.arange(self.first, self.last + 1))[~self.touched].any())

    def for_hands(self, hands: Iterable[HandId]) -> Patch:
        """Return the patch of only the frames in which some hands have changed."""
        return replace(self, touched=np.any([self.of_hands.get(hand, self.touched) for hand in hands], axis=0))

    def widened(self, first: int, last: int, old_last: int) -> Patch:
        """Return the patch over more frames. Those beyond an end that is touched are touched too."""
        before, after = np.arange(first - self.first, 0), np.arange(1, last - self.last + 1)
        origins = np.r_[self.origins[0] + before, self.origins, self.origins[-1] + after]
        touched = np.pad(self.touched, (len(before), len(after)), mode="edge")
        return replace(self, first=self.first - len(before), origins=origins, touched=touched, old_last=old_last)

    def rekey(
        self,
        transaction: Transaction,
        owner: str,
        action: bpy.types.Action,
        holder: Any,
        channels: Channels,
        groups: Sequence[Group],
        since: int | None = None,
        jumps: Sequence[int] = (),
        only: Mapping[str, Collection[int]] | None = None,
    ) -> None:
        """Key an Action's touched frames from channels that begin on the frame `since`, by default `first`.

        A channel that it lacks is keyed whole. Keys that the user has edited stay, and the new ones bend to them.
        """
        baked, lead = BakedKeys(action), (self.first if since is None else since) - self.first
        found = {(curve.data_path, curve.array_index): curve for curve in holder.fcurves}
        wanted = {(p, n) for p, each in channels.items() for n in (only or {}).get(p, range(each.shape[1]))}
        curves = {channel: curve for channel, curve in found.items() if channel in wanted and curve.keyframe_points}
        edits = {channel: baked.edited(curve) for channel, curve in found.items()}
        edits |= {channel: self._moved(edits[channel]) for channel in curves}
        pieces: dict[Channel, list[Array]] = {channel: [] for channel in curves}
        turns: dict[Channel, list[Turn]] = {channel: [] for channel in curves}
        is_changed = set(curves) if self.shifts else set()
        for span in self.spans:
            rows, frames = np.arange(span.start, span.stop) - lead, self.first + np.arange(span.start, span.stop)
            some = {path: each[rows.clip(0, len(each) - 1)] for path, each in channels.items()}
            for path in some:
                own = {n: curves[path, n] for n in range(some[path].shape[1]) if (path, n) in curves}
                earlier = {n: turns[path, n][-1] if turns[path, n] else (1.0, 0.0) for n in own}
                some[path], later = self._fitted(path, some[path], own, earlier, span)
                for n, curve in own.items():
                    turns[path, n].append(later[n])
                    some[path][:, n] = self._through_edits(owner, path, some[path][:, n], frames, edits[path, n])
                    if (path, n) not in is_changed and _differs(curve, frames, some[path][:, n]):
                        is_changed.add((path, n))
            keys = _thinned_within(some, groups, jumps, rows)
            for (path, n), each in pieces.items():
                each.append(table_of(keys[path][n], frames[0]))
        for channel in is_changed:
            self._graft(transaction, curves[channel], pieces[channel], turns[channel], edits[channel])
        if missing := wanted - curves.keys():
            _key_whole(transaction, holder, missing, channels, groups, jumps, self.first + lead)
        transaction.on_failure(partial(store_keys, action, action.get(names.KEYS, b"")))
        ours = (curve for curve in holder.fcurves if curve in baked or (curve.data_path, curve.array_index) in wanted)
        remember_keys(action, ours, {channel: keys[:, 0] for channel, keys in edits.items() if len(keys)})

    def _moved(self, keys: Array) -> Array:
        """Return (K, 2) old keys on the frames that now stand for theirs."""
        if not len(keys):
            return keys
        frames = np.arange(self.first, self.last + 1)
        moved = keys[:, 0] + np.interp(
            keys[:, 0], self.origins, frames - self.origins, right=0 if self.touched[-1] else None
        )
        return np.c_[np.where(np.interp(moved, frames, self.touched) > 0, moved.round(), moved), keys[:, 1]]

    def _fitted(
        self, path: str, values: Array, curves: dict[int, bpy.types.FCurve], earlier: dict[int, Turn], span: slice
    ) -> tuple[Array, dict[int, Turn]]:
        """Return a path's (F, N) new values as they meet its curves at each kept end, and each curve's next `Turn`."""
        old = {n: np.array([curve.evaluate(f) for f in self.origins[span][[0, -1]]]) for n, curve in curves.items()}
        numbers, is_kept = list(old), ~self.touched[span][[0, -1]]
        if not numbers:
            return values, {}
        ends, values = np.transpose([earlier[n][0] * old[n] + earlier[n][1] for n in numbers]), values.copy()
        factor, offsets = 1.0, np.zeros(len(numbers))
        if path.endswith("rotation_quaternion") and is_kept.any():
            values *= np.copysign(1, values[-1 * (not is_kept[0]), numbers] @ ends[int(not is_kept[0])])
            factor = float(np.copysign(1, values[-1, numbers] @ ends[1]))
        elif path.endswith("rotation_euler") and is_kept.any():
            laps = 2 * np.pi * np.round((values[[0, -1]][:, numbers] - ends) / (2 * np.pi))
            values[:, numbers] -= laps[int(not is_kept[0])]
            offsets = laps[1] - laps[int(not is_kept[0])]
        ends[1] = factor * ends[1] + offsets
        rows, seam = np.arange(len(values)), min(SEAM, len(values) - 1)
        shares = is_kept * np.transpose([1 - ease(rows, 0, seam), 1 - ease(rows[::-1], 0, seam)])
        values[:, numbers] += shares @ (ends - values[[0, -1]][:, numbers])
        return values, {n: (factor * earlier[n][0], factor * earlier[n][1] + o) for n, o in zip(numbers, offsets)}

    def _through_edits(self, owner: str, path: str, values: Array, frames: Array, edits: Array) -> Array:
        """Return a channel's (F,) values at some frames, bent through those of the user's (K, 2) keys among them."""
        if not len(edits) or not len(edits := edits[(frames[0] < edits[:, 0]) & (edits[:, 0] < frames[-1])]):
            return values
        if not self.is_new and len(edits) > MOST_EDITS:
            return values
        if len(edits) > MOST_EDITS:
            what = f'"{bone_in(path)}" of "{owner}"' if path.startswith("pose.bones") else f'"{owner}"'
            raise HandfulError(
                f"You have keyed {what} all through frames {frames[0]} to {frames[-1]}, which this change would "
                "replace, so press Another Take, which keeps your version."
            )
        self.kept_edits.setdefault(owner, set()).update(edits[:, 0].astype(int).tolist())
        knots = np.unique(np.r_[frames[0], edits[:, 0], frames[-1]])
        for frame, value in edits:
            index = np.searchsorted(knots, frame)
            early, late = max(knots[index - 1], frame - ROUND_AN_EDIT), min(knots[index + 1], frame + ROUND_AN_EDIT)
            shares = ease(frames, early, frame) * (1 - ease(frames, frame, late))
            values = values + shares * (value - np.interp(frame, frames, values))
        return values

    def _graft(
        self,
        transaction: Transaction,
        curve: bpy.types.FCurve,
        pieces: list[Array],
        turns: list[Turn],
        edits: Array,
    ) -> None:
        """Replace a curve's keys in the spans by some pieces. After each, `turns` has what the old values need."""
        before = read_table(curve)
        transaction.on_failure(partial(restore_table, curve, before))
        ends = [
            self.origins[row] for span in self.spans for row in (span.start, span.stop - 1) if not self.touched[row]
        ]
        ends += [self.first - 1] * bool(self.touched[0] and before[0, FRAME] < self.first)
        old = before
        if before[:, INTERPOLATION].max() > BEZIER:
            for frame in ends:
                cut(curve, int(frame))
            old = read_table(curve)
        old = with_fixed_handles(old)
        for frame in ends:
            old = with_key_at(old, frame)
        frames, table = old[:, FRAME], old[:0]
        for number, (span, piece, (factor, offset)) in enumerate(zip(self.spans, pieces, turns)):
            for frame, value in (
                edits[(piece[0, FRAME] < edits[:, 0]) & (edits[:, 0] < piece[-1, FRAME])] if len(edits) else ()
            ):
                piece = with_key_at(piece, frame)
                key = piece[np.searchsorted(piece[:, FRAME], frame)]
                key[VALUES] += value - key[VALUE]
            if self.touched[span.start]:
                table = np.concatenate([old[frames < self.first], piece])
            else:
                table = joined_tables(table if number else old[frames <= self.origins[span.start]], piece, False)
            if not self.touched[row := span.stop - 1]:
                until = self.origins[self.spans[number + 1].start] if number + 1 < len(pieces) else self.old_last
                kept = old[(self.origins[row] <= frames) & (frames <= until)]
                kept[:, FRAMES] += self.first + row - self.origins[row]
                kept[:, VALUES] = factor * kept[:, VALUES] + offset
                table = joined_tables(table, kept, True)
        if len(later := old[frames > max(self.old_last, self.last)]) and (self.touched[-1] or self.shifts):
            table[-1, INTERPOLATION] = CONSTANT
        write_table(curve, np.concatenate([table, later]))


def _thinned_within(
    channels: Channels, groups: Sequence[Group], jumps: Sequence[int], rows: Array
) -> dict[str, list[Keys]]:
    """Return the keys of channels that hold only some of the rows in which the groups and the jumps count."""
    within = [
        replace(group, frames=None if group.frames is None else np.r_[0, group.frames - rows[0], len(rows)])
        for group in groups
        if channels.keys() & group.levers.keys()
    ]
    return thinned(channels, within, [jump - rows[0] for jump in jumps if rows[0] < jump <= rows[-1]])


def _key_whole(
    transaction: Transaction,
    holder: Any,
    missing: set[Channel],
    channels: Channels,
    groups: Sequence[Group],
    jumps: Sequence[int],
    first: int,
) -> None:
    whole = {path: channels[path] for path, _ in missing}
    keys = thinned(whole, [group for group in groups if whole.keys() & group.levers.keys()], jumps)
    for path, n in sorted(missing):
        write_table(curve := curve_in(holder, path, n), table_of(keys[path][n], first))
        transaction.on_failure(partial(holder.fcurves.remove, curve))


def _differs(curve: bpy.types.FCurve, frames: Array, values: Array) -> bool:
    return any(abs(curve.evaluate(frame) - value) > SAME for frame, value in zip(frames.tolist(), values.tolist()))
