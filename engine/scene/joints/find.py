"""The joint of each piece of an assembly."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ...arrays import UP, Array, length, rigid
from ...language.nouns import telling_words
from ..joint import Joint, JointKind
from ..mesh import Mesh, Subject
from .controls import guess_control
from .drawers import guess_drawer
from .hierarchy import ancestors, descendants, linked, moving_part
from .jaws import guess_jaw
from .mount import Guess, Mount, ranged
from .naming import MOVING, meaning_of, names_a_thing, says
from .panels import guess_panel, is_panel
from .shape import Shape
from .stated import completed

STILL_COST = 2.0  # in the units of `Guess`: a piece with no better guess is fixed or loose
TOUCHING, TOUCHING_SHARE = 0.004, 0.08  # metres, and of a piece's size: the widest gap to what it is mounted on
SAME_AXIS = np.cos(np.radians(3))
SMALLER = 0.75  # of a sibling's size: a piece that is mounted on it
CHILD_PRECEDENCE = 2.0  # how many times more of a piece a sibling must touch than its parent does, to carry it
RESTING = 0.12  # of a piece's height: all that touches its host is this near to its bottom, if it only stands there
SUPPORTED = 0.08  # of its contact: what a book between others has underneath
MOUNTED = ("door", "drawer", "window", "sash", "gate", "hatch", "knob", "dial", "lever", "button", "switch")


def with_joints(subject: Subject, around: Sequence[Mesh] = (), only: Collection[str] = ()) -> Subject:
    """Return the subject with a joint on each piece but its base. Joints that it has already are kept.

    `around` is what stands near it. A piece may get another parent, as a handle does that is its door's sibling.
    With `only`, just those pieces and what carries them are judged.
    """
    pieces = subject.pieces
    if sum(not piece.parent for piece in pieces) > 1 and not any(piece.joint and not piece.parent for piece in pieces):
        pieces = _under_one_base(pieces)
    if not any(_is_open_question(piece) for piece in pieces) or not all(map(_is_sound, pieces)):
        return subject
    shapes, others = {piece.name: Shape(piece) for piece in pieces}, [Shape(mesh) for mesh in around if _is_sound(mesh)]
    pieces = tuple(replace(piece, parent=_carrier(piece, pieces, shapes)) for piece in pieces)
    found = {piece.name: piece for piece in pieces}
    wanted = {each.name for name in only for each in ancestors(pieces, name)} or found.keys()
    keys: dict[tuple, Mesh] = {}
    for piece in sorted(pieces, key=lambda piece: len(ancestors(pieces, piece.name))):
        if piece.name in wanted and _is_open_question(piece):
            twin = None if piece.statement else keys.get(_likeness(piece, shapes))
            joint = _as_twin(piece, twin) if twin else _joint(piece, list(found.values()), shapes, others)
            found[piece.name] = replace(piece, joint=joint)
            if joint and joint.role == "button" and not joint.stated_by:
                keys[_likeness(piece, shapes)] = found[piece.name]
    return replace(subject, pieces=tuple(_left_behind(piece, found, shapes) for piece in found.values()))


def _likeness(piece: Mesh, shapes: dict[str, Shape]) -> tuple:
    """Return what the keys of one keyboard have in common, so that only one of them is measured."""
    extents = np.ptp(shapes[piece.name].bounds, axis=0).round(4)
    return piece.parent, meaning_of(piece.name), len(piece.faces), *extents


def _as_twin(piece: Mesh, twin: Mesh) -> Joint:
    assert twin.joint
    return twin.joint.moved(rigid(np.eye(3), piece.vertices.min(axis=0) - twin.vertices.min(axis=0)))


def _left_behind(piece: Mesh, found: dict[str, Mesh], shapes: dict[str, Shape]) -> Mesh:
    """Return a loose piece that has been taken out of its drawer with the drawer's own parent."""
    part = moving_part(list(found.values()), piece.parent) if piece.joint and piece.joint.kind == "loose" else None
    is_out = part and part.parent and shapes[part.name].box.outside(shapes[piece.name].bounds.mean(axis=0)) > 0
    return (
        replace(piece, parent=part.parent) if part and is_out and part.joint and part.joint.role == "drawer" else piece
    )


def joint_for_noun(piece: Mesh, noun: str, around: Sequence[Mesh] = ()) -> Joint | None:
    """Return the joint of an object with no parent that a prompt calls a door, a drawer, a dial or the like."""
    if not (may_move_by_itself(noun) and _is_sound(piece)):
        return None
    shape = Shape(piece := replace(piece, parent="", group=noun))
    joint = _joint(piece, [piece], {piece.name: shape}, [Shape(mesh) for mesh in around if _is_sound(mesh)])
    axes = sorted(filter(shape.is_round, shape.box.axes), key=lambda axis: -abs(axis @ UP))
    if joint or meaning_of(noun) != "knob" or not axes:
        return joint
    axis = axes[0] * np.copysign(1, axes[0] @ UP)
    return ranged(Joint("hinge", shape.box.middle, axis, role="knob"), 0, np.pi, -np.pi)


def may_move_by_itself(name: str) -> bool:
    """Return whether the name of an object that has no parent says that it is a moving part."""
    return meaning_of(name) in MOVING and says(" ".join(telling_words(name)[-2:]), *MOUNTED)


def _is_open_question(piece: Mesh) -> bool:
    return piece.joint is None and bool(piece.parent or piece.statement or may_move_by_itself(piece.name))


def _is_sound(mesh: Mesh) -> bool:
    if np.ndim(mesh.vertices) != 2 or not len(mesh.faces) or not np.isfinite(mesh.vertices).all():
        return False
    corners = mesh.vertices[mesh.faces[:: len(mesh.faces) // 1000 + 1]]
    return bool(length(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])).max() > 1e-12)


def _under_one_base(pieces: tuple[Mesh, ...]) -> tuple[Mesh, ...]:
    """Return the pieces of a file that has no hierarchy, as if one empty held them all."""
    tops = [piece for piece in pieces if not piece.parent]
    parents = {piece.name: piece.parent for piece in linked(tops, [[""]] * len(tops), {})[0]}
    return tuple(replace(piece, parent=parents.get(piece.name, piece.parent)) for piece in pieces)


def _gap(first: Array, second: Array) -> float:
    """Return the distance between two (2, 3) boxes."""
    return float(length(np.maximum(np.maximum(first[0] - second[1], second[0] - first[1]), 0)))


def _touch(shape: Shape, other: Shape) -> float:
    """Return the share of a shape's surface that is near another's."""
    near = TOUCHING + TOUCHING_SHARE * shape.span
    if _gap(shape.bounds, other.bounds) > near:
        return 0.0
    return float((other.surface.closest(shape.points[::4])[0] < near).mean())


def _carrier(piece: Mesh, pieces: Sequence[Mesh], shapes: dict[str, Shape]) -> str:
    """Return the name of a piece's parent, or of a larger sibling that it is plainly mounted on."""
    if piece.joint or piece.parent not in shapes:
        return piece.parent if piece.parent in shapes else ""
    shape, parent = shapes[piece.name], shapes[piece.parent]
    siblings = [shapes[other.name] for other in pieces if other.parent == piece.parent and other is not piece]
    if parent.span < SMALLER * SMALLER * shape.span:  # a pin or a hinge: the first of two halves is the base
        larger = [other for other in siblings if (other.span, piece.name) > (shape.span, other.mesh.name)]
    else:
        larger = [other for other in siblings if shape.span < SMALLER * other.span]
    if meaning_of(piece.group or piece.name) in ("door", "drawer", "window") or piece.statement:
        larger = [other for other in larger if meaning_of(other.mesh.name) not in MOVING and not other.mesh.statement]
    touches = {other.mesh.name: touch for other in larger if (touch := _touch(shape, other))}
    best = max(touches, key=touches.__getitem__, default="")
    return best if best and touches[best] > CHILD_PRECEDENCE * _touch(shape, parent) else piece.parent


def _joint(piece: Mesh, pieces: list[Mesh], shapes: dict[str, Shape], around: list[Shape]) -> Joint | None:
    if piece.parent and not piece.statement and (kind := _by_names(piece)):
        return Joint(kind)
    if (mount := _mount(piece, pieces, shapes, around)) is None:
        return None
    is_still = mount.meaning in ("trim", "body", "thing") and not piece.statement
    guessers = () if is_still else _guessers(mount)
    guesses = [guess for guesser in guessers for guess in guesser(mount)]
    if piece.statement and (stated := completed(mount, piece.statement, guesses)):
        return stated
    if piece.statement:
        return (
            _joint(
                replace(piece, statement=None),
                pieces,
                shapes | {piece.name: Shape(replace(piece, statement=None))},
                around,
            )
            if piece.parent
            else None
        )
    if mount.meaning in ("handle", "cap") or not piece.parent:
        guesses = [guess for guess in guesses if _may_be(mount, guess)]
    best = min(guesses, key=lambda guess: guess.cost, default=None)
    if best and best.cost < STILL_COST:
        return _on_own_axes(best.joint, None if mount.origin is None else piece.origin)
    return Joint("loose" if _is_loose(mount) else "fixed") if piece.parent else None


def _on_own_axes(joint: Joint, origin: Array | None) -> Joint:
    """Return a joint moved onto its object's axis and origin if it is nearly there, so that one channel serves."""
    if origin is None:
        return joint
    cosines = joint.axis @ origin[:3, :3]
    nearest = int(np.abs(cosines).argmax())
    axis = origin[:3, nearest] * np.sign(cosines[nearest]) if abs(cosines[nearest]) > SAME_AXIS else joint.axis
    offset = np.cross(np.cross(axis, origin[:3, 3] - joint.pivot), axis)
    return replace(joint, axis=axis, pivot=joint.pivot + offset * (length(offset) < TOUCHING))


def _by_names(piece: Mesh) -> JointKind | None:
    """Return "fixed" or "loose" for a piece of a mug, a bottle or the like that needs no measuring."""
    meaning = meaning_of(piece.group or piece.name)
    if meaning_of(piece.parent) != "thing" or meaning in MOVING or says(piece.name, "flip"):
        return None
    return "loose" if meaning == "cap" else "fixed" if meaning in ("handle", "trim", "body") else None


def _guessers(mount: Mount) -> tuple:
    """Return the ways of guessing that suit what a piece is mounted on."""
    if not mount.host_joint.moves or mount.shape.mesh.statement:
        return guess_panel, guess_drawer, guess_jaw, guess_control
    if mount.meaning in ("door", "lid") and mount.host_joint.role != mount.meaning:
        return (guess_panel,)
    return (guess_control,)


def _may_be(mount: Mount, guess: Guess) -> bool:
    """Return whether a guess suits a piece that is named as a handle or a cap, or that has only its name to go by."""
    if not mount.shape.mesh.parent:
        is_door = guess.joint.role in ("door", "window") and is_panel(mount)
        return is_door if mount.meaning in ("door", "window") else guess.joint.role == mount.meaning
    if mount.meaning == "handle":
        return guess.joint.role in ("lever", "knob", "jaw")
    return guess.joint.role == "lid" and (guess.cost < 0 or mount.says("flip"))


def _mount(piece: Mesh, pieces: list[Mesh], shapes: dict[str, Shape], around: list[Shape]) -> Mount | None:
    """Return a piece among what is near it, or None for a base that only has the name of a part."""
    shape, carried = shapes[piece.name], [shapes[each.name] for each in descendants(pieces, piece.name)]
    reach = shape.span
    rest = [other for other in shapes.values() if other not in carried and _gap(shape.bounds, other.bounds) < reach / 2]
    if piece.parent:
        part = moving_part(pieces, piece.parent)
        host = shapes[piece.parent]
        rest = [host, *(other for other in rest if other is not host and meaning_of(other.mesh.name) != "thing")]
        return Mount(shape, host, rest, carried[1:], part.joint if part and part.joint else Joint("fixed"))
    touches = {other: touch for other in around if other.span > SMALLER * reach and (touch := _touch(shape, other))}
    host = max(touches, key=touches.__getitem__, default=shape)
    mount = Mount(shape, host, list(touches), carried[1:])
    if piece.statement:
        return mount
    if any(_is_a_leaf(rider, shape) for rider in carried[1:]):
        return None  # a frame or a chest that is named after its door or its drawer
    if host is shape or _only_stands(mount):
        return Mount(shape, shape, [], carried[1:]) if mount.meaning == "door" else None
    return mount


def _is_a_leaf(rider: Shape, shape: Shape) -> bool:
    meaning = meaning_of(rider.mesh.group or rider.mesh.name)
    return meaning in ("door", "drawer", "window", "lid") or (meaning != "trim" and rider.span > SMALLER * shape.span)


def _only_stands(mount: Mount, share: float = 0.5) -> bool:
    """Return whether over a share of what touches a piece's host is its underside."""
    bottom, top = mount.shape.bounds[:, 2]
    lying = mount.contact[np.abs(mount.host_normals @ UP) > 0.5]
    is_low = len(lying) and np.median(lying[:, 2]) < bottom + max(RESTING * (top - bottom), TOUCHING)
    return bool(is_low and len(lying) > share * len(mount.contact))


def _is_loose(mount: Mount) -> bool:
    """Return whether a piece that does not move on a joint can be taken away."""
    if mount.meaning in ("thing", "cap", "lid", "button"):
        return True
    if mount.meaning in ("trim", "body", "handle"):
        return False
    if mount.host_joint.moves:  # what lies in a drawer
        inside = mount.host.core.outside(mount.shape.box.middle) < 0 and mount.shape.size < SMALLER * mount.host.size
        return bool(mount.host_joint.role == "drawer" and inside)
    is_apart = mount.gaps.min() > TOUCHING + TOUCHING_SHARE * mount.shape.size
    is_a_thing = names_a_thing(mount.shape.mesh.name)
    return bool(is_apart or is_a_thing or _only_stands(mount, SUPPORTED))
