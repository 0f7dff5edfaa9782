"""The keys that Handful gave to an Action, by which those that the user has since edited are known."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Mapping

import bpy
import numpy as np

from ...engine.arrays import Array
from .. import names
from ..curves import key_points
from .key_table import ALIGNED, FRAME, HANDLES, KEY, LEFT, RIGHT, VALUE, VALUES, read_table, restore_table, write_table
from .transaction import Transaction

Channel = tuple[str, int]  # a data path and an index


def _number(curve: bpy.types.FCurve) -> int:
    return zlib.crc32(f"{curve.data_path}[{curve.array_index}]".encode())


def remember_keys(
    action: bpy.types.Action, curves: Iterable[bpy.types.FCurve], edited: Mapping[Channel, Array] | None = None
) -> None:
    """Store an Action's keys on it, but for those on some `edited` frames of each channel, which are the user's."""
    blocks = []
    for curve in curves:
        points = key_points(curve)
        if len(frames := (edited or {}).get((curve.data_path, curve.array_index), ())):
            points = points[~np.isin(points[:, 0], frames)]
        blocks += [np.array([_number(curve), len(points)], "<u4").tobytes(), points.astype("<f4").tobytes()]
    store_keys(action, b"".join(blocks))


def store_keys(action: bpy.types.Action, data: bytes) -> None:
    action.pop(names.KEYS, None)  # bytes that are assigned over others end at their first zero
    action[names.KEYS] = data


class BakedKeys:
    def __init__(self, action: bpy.types.Action) -> None:
        data, start = bytes(action.get(names.KEYS, b"")), 0
        self._points: dict[int, Array] = {}
        while start + 8 <= len(data):
            number, count = np.frombuffer(data, "<u4", 2, start).tolist()
            count = min(count, (len(data) - start) // 8 - 1)
            self._points[number] = np.frombuffer(data, "<f4", 2 * count, start + 8).reshape(-1, 2)
            start += 8 * (count + 1)

    def __contains__(self, curve: bpy.types.FCurve) -> bool:
        return _number(curve) in self._points

    def edited(self, curve: bpy.types.FCurve) -> Array:
        """Return the (K, 2) keys of one of Handful's curves that the user has added, moved or given another value.

        Keys that have all been moved or scaled in time together are not edited.
        """
        points, baked = key_points(curve), self._points.get(_number(curve))
        if baked is None or np.array_equal(points, baked):
            return points[:0]
        is_known = np.isin(points[:, 1], baked[:, 1])
        in_place = np.isin(points.view(np.complex64)[:, 0], np.ascontiguousarray(baked).view(np.complex64)[:, 0])
        return points[~(in_place if in_place.sum() > is_known.sum() / 2 else is_known)]

    def restore(self, transaction: Transaction, curve: bpy.types.FCurve, frame: int) -> bool:
        """Undo the user's edit of a curve's key on a frame. Returns whether there was one."""
        if frame not in self.edited(curve)[:, 0] or len(curve.keyframe_points) < 2:
            return False
        before, baked = read_table(curve), self._points[_number(curve)]
        transaction.on_failure(lambda: restore_table(curve, before))
        table, index = before.copy(), int(np.searchsorted(before[:, FRAME], frame))
        if frame in baked[:, 0]:
            table[index, VALUES] += baked[baked[:, 0] == frame, 1][0] - table[index, VALUE]
        elif 0 < index < len(table := np.delete(table, index, axis=0)):
            third = (table[index, FRAME] - table[index - 1, FRAME]) / 3
            for key, handle in ((table[index - 1], RIGHT), (table[index], LEFT)):  # a new key shortens these
                way = key[handle] - key[KEY]
                key[handle] = (
                    key[KEY] + way * third / abs(way[0]) if way[0] and ALIGNED in key[HANDLES] else key[handle]
                )
        write_table(curve, table)
        return True
