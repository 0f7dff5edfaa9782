"""Cutting an FBX file's one animation stack into named clips, with the reader and writer of Blender's FBX add-on.

That add-on writes several stacks only for the Actions of single objects, and a clip moves hands and props together.
"""

from __future__ import annotations

import json
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from .clips import Description

Element = Any  # the add-on's named tuple of `id`, `props`, `props_type` and `elems`

ANIMATION = (b"AnimationStack", b"AnimationLayer", b"AnimationCurveNode", b"AnimationCurve")
PROPERTY = b"handful_clips"  # a custom property of each armature's node, which holds the description as JSON
NAME_END = b"\x00\x01"  # between an object's name and its class
STOPS = (b"LocalStop", b"ReferenceStop")
ADDERS = {
    "Z": "int8",
    "Y": "int16",
    "B": "bool",
    "C": "char",
    "I": "int32",
    "L": "int64",
    "F": "float32",
    "D": "float64",
    "R": "bytes",
    "S": "string",
    "i": "int32_array",
    "l": "int64_array",
    "f": "float32_array",
    "d": "float64_array",
    "b": "bool_array",
    "c": "byte_array",
}


def cut_into_clips(path: Path, description: Description, frames: range) -> None:
    """Rewrite a file, whose curves have a key at each of some frames, with a stack for each clip."""
    from io_scene_fbx import encode_bin, parse_fbx

    root, version = parse_fbx.parse(str(path))
    objects, connections, takes = (_child(root, name) for name in (b"Objects", b"Connections", b"Takes"))
    whole = [each for each in objects.elems if each.id in ANIMATION]
    old_ids, used = {each.props[0] for each in whole}, {each.props[0] for each in objects.elems}
    links = [link for link in connections.elems if link.props[1] in old_ids]
    objects.elems[:] = [each for each in objects.elems if each.id not in ANIMATION]
    connections.elems[:] = [link for link in connections.elems if link.props[1] not in old_ids]
    take, fresh_ids = _child(takes, b"Take"), (number for number in count(1) if number not in used)
    takes.elems.remove(take)
    times = next(_child(each, b"KeyTime").props[0] for each in whole if each.id == b"AnimationCurve")

    for clip in description["clips"]:
        first, last = (frame - frames[0] for frame in clip["scene_frames"])
        name, own_times = (
            clip["name"].encode(),
            array(times.typecode, (time - times[first] for time in times[first : last + 1])),
        )
        ids = {each.props[0]: next(fresh_ids) for each in whole}
        objects.elems.extend(_cut(each, ids[each.props[0]], name, own_times, first) for each in whole)
        for link in links:
            kind, child, parent, *rest = link.props
            connections.elems.append(link._replace(props=[kind, ids[child], ids.get(parent, parent), *rest]))
        spans = [each._replace(props=[0, own_times[-1]]) for each in take.elems if each.id != b"FileName"]
        file_name = _child(take, b"FileName")._replace(props=[name + b".tak"])
        takes.elems.append(take._replace(props=[name], elems=[file_name, *spans]))

    _describe(objects, description)
    _count(_child(root, b"Definitions"), objects)
    encode_bin.write(str(path), _encoded(encode_bin.FBXElem, root), version)


def _child(element: Element, name: bytes) -> Element:
    return next(each for each in element.elems if each.id == name)


def _cut(element: Element, number: int, name: bytes, times: array[int], first: int) -> Element:
    """Return a copy of a piece of the whole animation, for a clip with some times that starts at its `first` key."""
    label, children = element.props[1], element.elems
    if element.id in (b"AnimationStack", b"AnimationLayer"):
        label = name + label[label.index(NAME_END) :]
    if element.id == b"AnimationStack":
        stops = [_property(element, stop, b"KTime", b"Time", b"", times[-1]) for stop in STOPS]
        children = [_child(element, b"Properties70")._replace(elems=stops)]
    if element.id == b"AnimationCurve":
        values = _child(element, b"KeyValueFloat").props[0][first : first + len(times)]
        own = {b"KeyTime": times, b"KeyValueFloat": values, b"KeyAttrRefCount": [len(times)]}
        children = [each._replace(props=[own[each.id]]) if each.id in own else each for each in children]
    return element._replace(props=[number, label, *element.props[2:]], elems=children)


def _property(like: Element, name: bytes, kind: bytes, label: bytes, flags: bytes, value: int | bytes) -> Element:
    types = b"SSSS" + (b"S" if isinstance(value, bytes) else b"L")
    return like._replace(id=b"P", props=[name, kind, label, flags, value], props_type=types, elems=[])


def _describe(objects: Element, description: Description) -> None:
    armatures = {socket["armature"].encode() + NAME_END + b"Model" for socket in description["sockets"]}
    for node in (each for each in objects.elems if each.id == b"Model" and each.props[1] in armatures):
        text = json.dumps(description, separators=(",", ":")).encode()
        _child(node, b"Properties70").elems.append(_property(node, PROPERTY, b"KString", b"", b"U", text))


def _count(definitions: Element, objects: Element) -> None:
    """Bring the file's counts of its objects up to date."""
    counts, total = Counter(each.id for each in objects.elems), _child(definitions, b"Count")
    for kind in _animation_types(definitions):
        number = _child(kind, b"Count")
        total.props[0] += counts[kind.props[0]] - number.props[0]
        number.props[0] = counts[kind.props[0]]


def _animation_types(definitions: Element) -> Iterator[Element]:
    return (each for each in definitions.elems if each.id == b"ObjectType" and each.props[0] in ANIMATION)


def _encoded(new_element: Any, element: Element) -> Any:
    encoded = new_element(element.id)
    for value, kind in zip(element.props, element.props_type):
        getattr(encoded, f"add_{ADDERS[chr(kind)]}")(value)
    encoded.elems.extend(_encoded(new_element, child) for child in element.elems)
    return encoded
