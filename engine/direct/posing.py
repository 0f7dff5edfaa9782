"""Bending a clip through the poses that the user has pinned."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, length, rigid
from ..clip import Clip, Contact, HandTrack
from ..errors import HandfulError
from ..hand.skeleton import FINGERS
from ..request import Request
from ..scene.scene import HandId
from ..sheet import PosePin
from .channels import Key, centres_of, key_of, part_name
from .displace import CLEARS, displaced, offset_between, plateau, rest_at
from .regrasp import with_wrist_moved
from .relocate import resting_elsewhere
from .review import Reviewer, combined
from .revision import Revision

MET = (2e-4, 2e-3)  # metres and radians within which a pose is met
ROOMS = ((0.35, 1.3), (0.2, 0.45), (0.8, 2.0))  # the least and most seconds on each side of a pin, tried in turn


def with_poses(clip: Clip, reviewer: Reviewer, request: Request) -> Revision:
    """Return the clip bent through each of its pinned poses, or refuse one that cannot be clean."""
    revision = Revision.of(clip)
    for pin in sorted(clip.poses, key=lambda pin: (pin.of in FINGERS, pin.frame)):
        now, where = revision.clip, f"The pinned {pin.of} on frame {request.first_frame + pin.frame}"
        _check_exists(now, pin, where)
        if pin.of == "elbow" or is_met(now, pin):  # only a character has an elbow
            continue
        reviews = []
        for way in _ways(now, pin, reviewer, where):
            reviews.append((found := reviewer.review(way, now), way))
            if not found.faults:
                break
        found, way = min(reviews, key=lambda review: len(review[0].faults))
        if found.faults and not request.allow_faults:
            raise HandfulError(
                f"{where} cannot be kept, since then {' and '.join(found.faults)}: move it, or unpin it."
            )
        revision = revision.then(replace(way, clip=replace(way.clip, check=combined(now.check, found))))
    for pin in (pin for pin in clip.poses if pin.of != "elbow" and not is_met(revision.clip, pin)):
        raise HandfulError(
            f"The pinned {pin.of} on frame {request.first_frame + pin.frame} conflicts with another pinned pose, "
            "so unpin one of them."
        )
    return revision


def _check_exists(clip: Clip, pin: PosePin, where: str) -> None:
    if not 0 <= pin.frame < clip.frame_count:
        raise HandfulError(f"{where} is outside the clip, so unpin it.")
    if pin.of == "prop" and pin.part not in (part.name for part in clip.parts):
        raise HandfulError(f"{where} is '{pin.part}', which no step handles, so unpin it.")
    if pin.of != "prop" and (pin.performer, pin.side) not in [key_of(hand) for hand in clip.hands]:
        raise HandfulError(f"{where} is of a {pin.side} hand, which no step uses, so unpin it.")


def _hand(clip: Clip, pin: PosePin) -> HandTrack:
    return next(hand for hand in clip.hands if key_of(hand) == (pin.performer, pin.side))


def joints_of(digit: str) -> slice:
    """Return a digit's rows of `HandTrack.pose`."""
    return slice(first := 1 + 3 * FINGERS.index(digit), first + 3)


def pose_in(clip: Clip, pin: PosePin) -> Array:
    """Return what a clip has at a pin's frame, in the form of `PosePin.pose`."""
    if pin.of == "prop":
        return next(part.motion[pin.frame] for part in clip.parts if part.name == pin.part)
    hand = _hand(clip, pin)
    if pin.of == "wrist":
        return rigid(Rotation.from_rotvec(hand.pose[pin.frame, 0]).as_matrix(), hand.wrist_position[pin.frame])
    return hand.pose[pin.frame, joints_of(pin.of)]


def is_met(clip: Clip, pin: PosePin) -> bool:
    if pin.of in FINGERS:
        return bool(length(pose_in(clip, pin) - pin.pose).max() < MET[1])
    centre = rigid(np.eye(3), centres_of(clip)[pin.part] if pin.of == "prop" else np.zeros(3))
    return bool((length(offset_between(pose_in(clip, pin) @ centre, pin.pose @ centre).reshape(2, 3)) < MET).all())


def _ways(clip: Clip, pin: PosePin, reviewer: Reviewer, where: str) -> Iterator[Revision]:
    """Yield the clip bent through a pin, over ever other stretches of time."""
    if pin.of in FINGERS:
        yield from (_with_digit(clip, pin, shares) for shares in _fades(clip, pin, key_of(_hand(clip, pin)), ()))
        return
    move, name = np.array(pin.pose) @ np.linalg.inv(pose_in(clip, pin)), pin.part
    if pin.of == "wrist":
        hand = _hand(clip, pin)
        if (contact := next((c for c in hand.contacts if c.first <= pin.frame <= c.last), None)) is None:
            offset, key = offset_between(pose_in(clip, pin), np.array(pin.pose)), key_of(hand)
            limits = [frame / clip.fps for each in hand.contacts for frame in (each.first, each.last)]
            fades = _fades(clip, pin, key, limits, CLEARS[0])
            yield from (displaced(clip, key, shares[:, None] * offset) for shares in fades)
            return
        name = part_name(clip, contact.part)
        if not _is_carried(clip, name, pin.frame, reviewer):
            yield with_wrist_moved(clip, reviewer.before.scene, hand, contact, pin.frame, move)
            return
    cargo = reviewer.cargo(clip)
    if _is_carried(clip, name, pin.frame, reviewer):
        pose = next(p.motion[pin.frame] for p in clip.parts if p.name == name) @ rigid(
            np.eye(3), centres_of(clip)[name]
        )
        offset, limits = offset_between(pose, move @ pose), _carry(clip, name, pin.frame)
        yield from (displaced(clip, name, each[:, None] * offset, cargo) for each in _fades(clip, pin, name, limits))
    elif rest_at(clip, name, pin.frame).start and _rests(clip, name, pin.frame):
        yield resting_elsewhere(clip, name, move, pin.frame, cargo)
    else:
        raise HandfulError(f"{where} cannot be kept, since no hand carries '{name}' then, so unpin it.")


def _contacts(clip: Clip, name: str) -> list[Contact]:
    return [contact for hand in clip.hands for contact in hand.contacts if part_name(clip, contact.part) == name]


def _rests(clip: Clip, name: str, frame: int) -> bool:
    """Return whether a part is where it is before a hand takes it or after one lets go."""
    rest, held = rest_at(clip, name, frame), np.zeros(clip.frame_count, bool)
    for contact in _contacts(clip, name):
        held[contact.first : contact.last + 1] = True
    return rest.stop - rest.start > 1 and not held[rest].all()


def _is_carried(clip: Clip, name: str, frame: int, reviewer: Reviewer) -> bool:
    is_mounted = any(prop.name == name and prop.joint for prop in reviewer.before.scene.props)
    is_held = any(contact.first <= frame <= contact.last for contact in _contacts(clip, name))
    return is_held and not (is_mounted or _rests(clip, name, frame))


def _carry(clip: Clip, name: str, frame: int) -> list[float]:
    """Return the times at which a carried part leaves its rest and comes to the next, as far as the clip has those."""
    contacts, limits = _contacts(clip, name), []
    for contact in contacts:
        if contact.first and _rests(clip, name, contact.first):
            limits.append((rest_at(clip, name, contact.first).stop - 1) / clip.fps)
        if contact.last < clip.frame_count - 1 and not any(c.first <= contact.last + 1 <= c.last for c in contacts):
            limits.append(min(rest_at(clip, name, contact.last).start, contact.last) / clip.fps)
    return limits


def _fades(clip: Clip, pin: PosePin, key: Key, limits: list[float] | tuple[()], clear: float = 0.0) -> Iterator[Array]:
    """Yield (T,) shares that are 1 at a pin and 0 from the beats beside it, and always by the nearest of some limits.

    They also stop at the other pins of the same thing, and `clear` seconds short of a limit where there is room.
    """
    time, times = pin.frame / clip.fps, np.arange(clip.frame_count) / clip.fps
    beats = np.array([b.time for b in clip.beats if key in (b.part, HandId(b.performer, b.side))]) - time
    rigid_pins = ("wrist", "prop")
    others = [
        each.frame / clip.fps
        for each in clip.poses
        if each.frame != pin.frame and (each.of == pin.of or (each.of in rigid_pins and pin.of in rigid_pins))
    ]
    hard = np.array([*limits, *others, 0.0]) - time
    for least, most in ROOMS:
        ends = []
        for sign in (-1, 1):
            room = (sign * hard)[sign * hard > 0].min(initial=np.inf)
            room -= min(clear, room / 3)
            beat = (sign * beats)[sign * beats >= least].min(initial=np.inf)
            holds_on = sign > 0 and min(room, beat) == np.inf and time + least > times[-1]
            ends.append(
                sign * np.inf if holds_on or not (pin.frame or sign > 0) else time + sign * min(room, beat, most)
            )
        yield plateau(times, ends[0], time, time, ends[1])


def _with_digit(clip: Clip, pin: PosePin, shares: Array) -> Revision:
    hand = _hand(clip, pin)
    pose = hand.pose.copy()
    pose[:, joints_of(pin.of)] += shares[:, None, None] * (pin.pose - pose_in(clip, pin))
    hands = tuple(replace(hand, pose=pose) if each is hand else each for each in clip.hands)
    return replace(Revision.of(replace(clip, hands=hands)), changed=shares > 0)
