"""Cutting a glTF file's one animation into named clips. They point into the same data, so the file hardly grows."""

from __future__ import annotations

import json
import struct
from typing import Any

import numpy as np

from .clips import Description

GLB_HEADER, CHUNK_HEADER = 12, 8  # bytes
FLOAT_BYTES = 4  # Blender writes all animation as floats
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
EXTRAS = "handful"  # the key of the description among a scene's extras

Document = dict[str, Any]


def read_glb(glb: bytes) -> tuple[Document, bytes]:
    """Return a binary glTF's JSON, and all that follows it."""
    start = GLB_HEADER + CHUNK_HEADER
    end = start + struct.unpack_from("<I", glb, GLB_HEADER)[0]
    return json.loads(glb[start:end]), glb[end:]


def with_clips(glb: bytes, description: Description, frames: range) -> bytes:
    """Return a binary glTF whose animation, which has a key at each of some frames, is cut into the clips."""
    document, rest = read_glb(glb)
    wholes = document.get("animations", [])
    document["animations"] = []
    for clip in description["clips"]:
        first, last = (frame - frames[0] for frame in clip["scene_frames"])
        cutter = _Cutter(document, rest[CHUNK_HEADER:], len(frames), first, last - first + 1)
        channels = [
            (channel, whole["samplers"][channel["sampler"]]) for whole in wholes for channel in whole["channels"]
        ]
        document["animations"].append(
            {
                "name": clip["name"],
                "channels": [channel | {"sampler": number} for number, (channel, _) in enumerate(channels)],
                "samplers": [cutter.sampler(sampler) for _, sampler in channels],
                "extras": clip,
            }
        )
    document["scenes"][document.get("scene", 0)].setdefault("extras", {})[EXTRAS] = description
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % FLOAT_BYTES)
    size = GLB_HEADER + CHUNK_HEADER + len(text) + len(rest)
    return glb[:8] + struct.pack("<II4s", size, len(text), b"JSON") + text + rest


class _Cutter:
    """Adds the accessors of `count` frames, from the `first`, to a document whose animation has `whole` frames."""

    def __init__(self, document: Document, data: bytes, whole: int, first: int, count: int) -> None:
        self._document, self._data, self._whole, self._first, self._count = document, data, whole, first, count
        self._times: dict[tuple[int, int], int] = {}

    def sampler(self, sampler: Document) -> Document:
        times, values = (self._document["accessors"][sampler[name]] for name in ("input", "output"))
        # A channel that never changes has only two keys.
        first, count = (self._first, self._count) if times["count"] == self._whole else (0, 1)
        each = values["count"] // times["count"]  # a morph has a value for each target
        offset = values.get("byteOffset", 0) + first * each * WIDTHS[values["type"]] * FLOAT_BYTES
        cut = {name: values[name] for name in ("bufferView", "componentType", "type")}
        output = self._add(cut | {"byteOffset": offset, "count": count * each})
        return sampler | {"input": self._first_times(sampler["input"], count), "output": output}

    def _first_times(self, number: int, count: int) -> int:
        """Return the accessor of an even run of times that is cut short. It begins at 0, as every clip does."""
        if (number, count) not in self._times:
            times = self._document["accessors"][number]
            start = self._document["bufferViews"][times["bufferView"]].get("byteOffset", 0) + times.get("byteOffset", 0)
            values = np.frombuffer(self._data, "<f4", count, start).tolist()
            self._times[number, count] = self._add(times | {"count": count, "min": values[:1], "max": values[-1:]})
        return self._times[number, count]

    def _add(self, accessor: Document) -> int:
        self._document["accessors"].append(accessor)
        return len(self._document["accessors"]) - 1
