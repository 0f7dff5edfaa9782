"""A fingertip that works a part on its joint: a button sinks and returns, and a switch stays flipped."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...arrays import UP, Array, dot, length, transform, unit
from ...errors import DeadEnd, HandfulError
from ...hand.joints import Posture
from ...hand.paths import difference, offset
from ...maths.easing import ease
from ...plan.touch_places import tangents
from ...plan.workspace import Workspace
from ...scene.joint import Joint
from .contacts import Contact, carried, find_contacts
from .gesture import Gesture
from .room import Room
from .sites import SiteRequest
from .strikes import TIP_RADIUS, blow_rhythm, lift_for, press_rhythm, raised, turned_about
from .travel import Work
from .ways import directions_of

SHARES = np.linspace(0, 1, 9)  # of a part's travel, at which the fingertip is put on it
PUSHES, PUSHES_BY_FRICTION = 0.35, 0.02  # the least cosine between a face and its way, for it to be pushed or dragged
ASKEW_COST, LEVER_COST = 3.0, 4.0  # of a face that lies along its way; and of a place on the hinge itself
SQUEEZED = 0.0008  # metres that a fingertip may sink into a button's housing
LEAST_PRESS, LEAST_FLIP = 0.2, 0.6  # shares of the travel that the finger must make. A switch then snaps over by itself
SINKING_SPEED, QUICKEST_SINKING = 0.12, 0.1  # metres a second, and seconds
SETTLES = 0.3  # the share of a flip's time before the switch moves, and a third of that after
SNAPS_IN = 0.12  # seconds
FLICK, FLICK_TURN = 0.008, np.radians(9)  # metres and radians of a flick on a switch that is not its own part
ALONG = 0.3  # the least cosine between a switch's way and a direction that the prompt names
AT_AN_END = 0.25  # the share of its range within which a part is at one end


@dataclass(frozen=True, eq=False)
class Throw:
    """A part's move on its joint, from where it is."""

    workspace: Workspace
    joint: Joint
    first: float
    last: float

    def poses(self, shares: Array) -> Array:
        """Return the part's (T, 4, 4) poses in the workspace, at shares of the move."""
        return self.workspace.motion_from_user(self.joint.motion(self.first + shares * (self.last - self.first)))

    def motions(self, shares: Array) -> Array:
        return self.poses(shares) @ np.linalg.inv(self.poses(np.zeros(1))[0])

    def ways(self, points: Array) -> Array:
        """Return the (N, 3) metres that points of the part would go, if they kept their first direction."""
        return (transform(self.motions(np.array([1e-3]))[0], points) - points) * 1e3

    def site_costs(self, points: Array, normals: Array) -> Array:
        """A place must face against its way, and is best far from the hinge."""
        ways = self.ways(points)
        squarely = -dot(unit(ways), normals)
        least = PUSHES if self.joint.kind == "hinge" or (squarely > PUSHES).any() else -PUSHES_BY_FRICTION
        costs = ASKEW_COST * (1 - squarely) + LEVER_COST * (1 - length(ways) / length(ways).max())
        return np.where(squarely > least, costs, np.inf)


def _throws(gesture: Gesture, joint: Joint) -> list[Throw]:
    """Return the moves to an end of the part's range that obey the step, the likeliest first."""
    step, workspace = gesture.step, gesture.builder.workspace
    value = float(joint.value_of(workspace.motion_to_user(gesture.builder.pose)[None])[0])
    ends = [joint.opened, joint.shut] if joint.opened != joint.shut else [joint.high, joint.low]
    if step.share is not None:
        ends = [ends[1] + step.share * (ends[0] - ends[1])]
    throws = [
        Throw(workspace, joint, value, end) for end in ends if abs(end - value) > AT_AN_END * (joint.high - joint.low)
    ]
    if step.direction:
        wanted, outline = (
            directions_of(workspace.performer).get(step.direction),
            transform(gesture.builder.pose, workspace.prop.outline),
        )
        if wanted is None:
            raise HandfulError(f"A switch is flipped up, down or aside, and not {step.direction}.")
        throws = [each for each in throws if unit(_lead(each, outline)) @ wanted > ALONG]
    if not throws:
        way = f" {step.direction}" if step.direction else " that way"
        raise HandfulError(f"'{gesture.name}' cannot go any further{way} on its joint.")
    return throws


def _lead(throw: Throw, outline: Array) -> Array:
    """Return the (3,) metres that the point of an (N, 3) outline goes which goes furthest."""
    ways = transform(throw.motions(np.ones(1))[0], outline) - outline
    return ways[length(ways).argmax()]


def _following(room: Room, contact: Contact, throw: Throw, least: float) -> tuple[PchipInterpolator, float]:
    """Return the hand's (T, 3) shifts as a function of the throw's shares, and the share up to which it has room."""
    shifts = []
    for motion, pose in zip(throw.motions(SHARES), throw.poses(SHARES)):
        there = carried(contact, motion)
        shift = there.point - contact.point + TIP_RADIUS * (there.normal - contact.normal)
        hand, moved = replace(contact.posture, position=contact.posture.position + shift), replace(room, pose=pose)
        hand = moved.landed(hand, there.normal[None])
        if (
            moved.clearances(hand)[1][0] < -SQUEEZED
            or length(hand.position - contact.posture.position - shift)[0] > TIP_RADIUS
        ):
            break
        shifts.append(hand.position[0] - contact.posture.position[0])
    if len(shifts) < 2 or SHARES[len(shifts) - 1] < least:
        raise DeadEnd("the finger has no room to follow it")
    return PchipInterpolator(SHARES[: len(shifts)], shifts), float(SHARES[len(shifts) - 1])


def _shifted(contact: Contact, shifts: Array) -> Posture:
    hands = contact.posture[np.zeros(len(shifts), int)]
    return replace(hands, position=hands.position + shifts)


def _first_that_works(gesture: Gesture, joint: Joint, attempt: Callable[[Throw, Gesture], None]) -> None:
    if len(gesture.sides) > 1:
        raise HandfulError(f"'{gesture.name}' is worked with one finger, so name one hand.")
    *others, last = _throws(gesture, joint)
    for throw in others:
        try:
            return attempt(throw, gesture)
        except DeadEnd:
            continue
    return attempt(last, gesture)


def _move_part(gesture: Gesture, throw: Throw, start: float, seconds: float, shares: Callable[[Array], Array]) -> None:
    """Add the part's motion: `shares` of the throw as a function of the seconds since `start`."""
    builder = gesture.builder
    builder.move_link("joint", None, start, seconds, lambda share, _: throw.poses(shares(share * seconds)))  # type: ignore[arg-type]
    builder.timeline.rests.extend(throw.poses(SHARES))  # its joint bears it all the way
    builder.rest = builder.pose


def _sink(throw: Throw, gesture: Gesture) -> None:
    rhythm = press_rhythm(gesture) if gesture.step.action == "press" else blow_rhythm(gesture)
    outline = transform(gesture.builder.pose, throw.workspace.prop.outline)
    ramp = max(float(length(_lead(throw, outline))) / SINKING_SPEED, QUICKEST_SINKING) / gesture.step.pace
    longer = max(2 * ramp + QUICKEST_SINKING / 2 - float(rhythm.leaves[0] - rhythm.lands[0]), 0) * (
        not gesture.step.seconds
    )
    delays = longer * np.arange(len(rhythm.lands))
    rhythm = replace(
        rhythm, tops=rhythm.tops + delays, lands=rhythm.lands + delays, leaves=rhythm.leaves + delays + longer
    )
    asked, depths = SiteRequest(gesture.style, gesture.step.part, throw.site_costs), list[float]()

    def work_from(room: Room, contact: Contact) -> Work:
        (shifts, depth), lift = (
            _following(room, contact, throw, LEAST_PRESS),
            lift_for(room, contact, gesture.style.lift),
        )
        depths.append(depth)

        def path(share: Array) -> Posture:
            times = share * rhythm.seconds
            hands = _shifted(contact, shifts(depth * rhythm.pressures(times, ramp)))
            return raised(contact, hands, lift * rhythm.lifts(times))

        normals = contact.normal, contact.normal
        return Work(room, room, contact.shape.grip, path, normals, float(rhythm.lands[0] / rhythm.seconds))

    start = gesture.perform(lambda room: find_contacts(room, asked, gesture.noise), work_from, rhythm.seconds)
    _move_part(gesture, throw, start, rhythm.seconds, lambda times: depths[-1] * rhythm.pressures(times, ramp))


def _flip(throw: Throw, gesture: Gesture) -> None:
    outline = transform(gesture.builder.pose, throw.workspace.prop.outline)
    usual = max(gesture.style.seconds, float(length(_lead(throw, outline))) / SINKING_SPEED / 2)
    seconds, asked, depths = (
        gesture.hold_seconds(usual),
        SiteRequest(gesture.style, gesture.step.part, throw.site_costs),
        list[float](),
    )

    def pushed(times: Array) -> Array:
        return ease(times / seconds, SETTLES, 1 - SETTLES / 3)

    def work_from(room: Room, contact: Contact) -> Work:
        shifts, depth = _following(room, contact, throw, LEAST_FLIP)
        depths.append(depth)
        after, normal = (
            replace(room, pose=throw.poses(np.ones(1))[0]),
            carried(contact, throw.motions(np.array([depth]))[0]).normal,
        )
        return Work(
            room,
            after,
            contact.shape.grip,
            lambda share: _shifted(contact, shifts(depth * pushed(share * seconds))),
            (contact.normal, normal),
        )

    start = gesture.perform(lambda room: find_contacts(room, asked, gesture.noise), work_from, seconds)
    snaps = seconds * (1 - SETTLES / 2), seconds * (1 - SETTLES / 2) + SNAPS_IN
    _move_part(
        gesture,
        throw,
        start,
        max(snaps[1], seconds),
        lambda times: depths[-1] * pushed(times) + (1 - depths[-1]) * ease(times, *snaps),
    )


def press_part(gesture: Gesture, joint: Joint) -> None:
    """Press or tap a button, which sinks under the finger and comes back."""
    _first_that_works(gesture, joint, _sink)


def flip_part(gesture: Gesture, joint: Joint) -> None:
    """Push a switch to the other end of its range, where it stays."""
    _first_that_works(gesture, joint, _flip)


def flick(gesture: Gesture) -> None:
    """Flick a fingertip over a switch that is not a part of its own, and so stays as it is."""
    step, performer = gesture.step, gesture.builder.workspace.performer
    way = directions_of(performer).get(step.direction or ("down" if step.share == 0 else "up"))
    if way is None:
        raise HandfulError(f"A switch is flipped up, down or aside, and not {step.direction}.")
    asked = SiteRequest(gesture.style, step.part, aside=gesture.aside)

    def work_from(room: Room, contact: Contact) -> Work:
        along = tangents(contact.normal[None], way + performer.forward * (way @ UP) * max(contact.normal[2], 0))[0, 0]
        turns = FLICK_TURN * SHARES[:, None] * np.cross(unit(contact.point - contact.posture.position[0]), along)
        hands = turned_about(contact.posture, contact.point + TIP_RADIUS * contact.normal, turns)
        hands = replace(hands, position=hands.position + FLICK * SHARES[:, None] * along)
        gaps = room.gaps(hands).gaps.min(axis=1)
        hands = room.landed(hands, contact.normal[None]).where(gaps < 0, hands)
        if room.clearances(hands)[1].min() < 0:
            raise DeadEnd("the finger has no room to flick")
        changes = PchipInterpolator(SHARES, difference(hands, contact.posture))
        return Work(
            room,
            room,
            contact.shape.grip,
            lambda share: offset(contact.posture, changes(ease(share, SETTLES, 1))),
            (contact.normal, unit(contact.normal + along)),
        )

    gesture.perform(lambda room: find_contacts(room, asked, gesture.noise), work_from, gesture.hold_seconds())
