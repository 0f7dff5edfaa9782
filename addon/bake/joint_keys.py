"""The pieces of an assembly as keys on their own objects or bones, on only the channels that change."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from mathutils import Euler

from ...engine.arrays import Array, length, transform
from ...engine.errors import HandfulError
from ...engine.scene.joint import Joint
from ..job import LinkIds, PropIds
from ..scene.kept_joints import in_metres
from ..scene.nodes import Node
from ..scene.prop import is_simulated
from ..scene.statements import euler_axis
from .keyer import OwnKeys, values_at
from .prop_keys import SHEAR, delta_rotation, plays_keys_as_given
from .rotations import rotation_channels, rotation_path
from .take_record import ClipObjects
from .thinning import BODY_TOLERANCE, Group

STILL = 1e-5  # metres that a piece may move against what carries it, and get no keys
ON_ITS_JOINT = 0.001  # metres: a piece that strays less from its joint is keyed exactly on it
SAME_AXIS = 1 - 1e-7  # the cosine between a hinge and a channel that turns about it


@dataclass(frozen=True, eq=False)
class LinkMove:
    """A piece that moves otherwise than what carries it in Blender. Motions are (T, 4, 4), as in PartTrack."""

    node: Node
    link: LinkIds
    prop: PropIds
    motion: Array
    relative: Array  # against what carries it


def link_moves(named: ClipObjects, keyed: dict[int, Array]) -> Iterator[LinkMove]:
    """Yield the pieces that need keys, given the motions of the objects that are `keyed` as props, by `session_uid`.

    Besides a part that is worked, that is a handle that is not its door's child, and a child that stays behind.
    """
    job, tracks = named.job, {part.name: part.motion for part in named.clip.parts}
    still = np.tile(np.eye(4), (named.clip.frame_count, 1, 1))
    for prop in named.handled:
        links = {name: link for name, link in job.links.items() if link.object in prop.pieces}
        whole = next((part.motion for part, ids in named.props.items() if ids is prop), still)
        nodes = {name: Node(named.by_uid[link.node], link.bone) for name, link in links.items()}
        motions = {name: _motion(name, links, tracks, whole) for name in links}
        moved = {nodes[name]: motions[name] for name in list(links)[::-1]}
        moved |= {Node(named.by_uid[uid]): motion for uid, motion in keyed.items()}
        for name, link in links.items():
            if (link.node in keyed and not link.bone) or moved[nodes[name]] is not motions[name]:
                continue
            carried = next((moved[node] for node in nodes[name].lineage()[1:] if node in moved), still)
            relative = np.linalg.inv(carried) @ motions[name]
            if length(transform(relative, link.corners) - link.corners).max() > STILL:
                yield LinkMove(nodes[name], link, prop, motions[name], relative)


def _motion(name: str, links: dict[str, LinkIds], tracks: dict[str, Array], whole: Array) -> Array:
    """Return a piece's own track, or else that of the nearest piece that carries it."""
    while name in links and name not in tracks:
        name = links[name].parent
    return tracks.get(name, whole)


def add_own_keys(keys: OwnKeys, move: LinkMove, named: ClipObjects, frames: Array | None, scale: float) -> bool:
    """Add a piece's channels to its object's keys. Returns False if they would not play, so that it needs a carrier."""
    node, link, start = move.node, move.link, named.job.start
    holder, space = node.holder, in_metres(link.world @ np.linalg.inv(link.local), named.unit)
    values = _joint_values(move)
    relative = move.relative if values is None or not link.joint else link.joint.motion(values)
    local = np.linalg.inv(space) @ relative @ space @ link.local
    turns = local[:, :3, :3] @ np.linalg.inv(link.local[:3, :3])
    is_sheared = np.abs(np.swapaxes(turns, 1, 2) @ turns - np.eye(3)).max() > SHEAR
    if node.bone:
        _check_bone(node, is_sheared, np.ptp(local[:, :3, 3], axis=0).max() * named.unit > STILL)
    elif is_sheared or not plays_keys_as_given(
        node.object, within_limits=values is not None and _is_limited(link.joint)
    ):
        return False
    turn = rotation_path(holder.rotation_mode)
    before = values_at(node.object, [node.path(turn)], start)[node.path(turn)]
    hinge = link.joint.moved(np.linalg.inv(space)) if link.joint and link.joint.kind == "hinge" else None
    channels = {
        "location": local[:, :3, 3] - (0 if node.bone else np.array(holder.delta_location)),
        turn: _rotations(node, link.local, turns, before, hinge, values),
    }
    levers = {
        "location": float(length(space[:3, :3].T).max()),
        turn: length(link.corners - link.world[:3, 3] * named.unit).max(),
    }
    for name, rows in channels.items():
        if changing := np.flatnonzero(np.ptp(rows, axis=0) * levers[name] > STILL).tolist():
            path = node.path(name)
            keys.channels[path], keys.only[path] = rows, changing
    keys.groups.append(Group({node.path(name): levers[name] for name in channels}, BODY_TOLERANCE * scale, frames))
    if not node.bone and is_simulated(node.object):  # the simulation hands the part over when the clip starts
        keys.channels["rigid_body.kinematic"] = np.ones((len(local), 1))
    return True


def _is_limited(joint: Joint | None) -> bool:
    """Return whether a joint is the one that its object's own constraints allow."""
    return bool(joint and joint.stated_by.startswith("Limit"))


def _joint_values(move: LinkMove) -> Array | None:
    """Return the (T,) values of a piece's joint, or None if it does not keep to one."""
    if not ((joint := move.link.joint) and joint.moves):
        return None
    values, corners = joint.value_of(move.relative), move.link.corners
    astray = length(transform(move.relative, corners) - transform(joint.motion(values), corners)).max()
    return values if astray < ON_ITS_JOINT else None


def _rotations(
    node: Node, local: Array, turns: Array, before: list[float], hinge: Joint | None, values: Array | None
) -> Array:
    """Return the (T, 3) or (T, 4) rotation channels. A hinge about one of three Euler angles changes that alone."""
    holder, mode = node.holder, node.holder.rotation_mode
    scales = np.copysign(
        length(local[:3, :3].T), np.array(holder.scale) * (1 if node.bone else np.array(holder.delta_scale))
    )
    delta = np.eye(3) if node.bone else delta_rotation(holder)
    rows = rotation_channels(delta.T @ turns @ (local[:3, :3] / scales), mode, before)
    if hinge is None or values is None or rows.shape[1] != 3:
        return rows
    for index in range(3):
        if abs(sense := hinge.axis @ delta @ euler_axis(Euler(rows[0], mode), index)) > SAME_AXIS:
            return rows[0] + np.outer(values * np.sign(sense), np.eye(3)[index])
    return rows


def _check_bone(node: Node, is_sheared: bool, shifts: bool) -> None:
    name, animation = f'The bone "{node.bone}" of "{node.object.name}"', node.object.animation_data
    drivers = [
        each
        for each in (animation.drivers if animation else ())
        if each.data_path.startswith(node.holder.path_from_id())
    ]
    if drivers or any(each.enabled and not each.type.startswith("LIMIT") for each in node.holder.constraints):
        raise HandfulError(f"{name} is moved by a constraint or a driver, so turn that off to let a hand move it.")
    if is_sheared or node.object.data.pose_position == "REST":
        raise HandfulError(
            f"{name} is unevenly scaled or in Rest Position, so apply the scale or choose Pose Position."
        )
    if shifts and node.holder.bone.use_connect:
        raise HandfulError(f"{name} is connected to its parent, and its joint is not at its head, so disconnect it.")
