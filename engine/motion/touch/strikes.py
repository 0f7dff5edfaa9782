"""Touches that come down on a surface and leave it again: taps, knocks, pats and presses."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, length, unit
from ...errors import DeadEnd
from ...hand.joints import FINGER_OF, KNUCKLE, Posture
from ...hand.paths import offset
from ...hand.touch_grips import KNUCKLES
from ...maths.easing import bump, ease
from .contacts import Contact, find_contacts
from .gesture import Gesture
from .room import Room
from .sites import SiteRequest
from .travel import Work

FALL_SHARE = 0.45  # of a stroke's time off the surface, which the way down takes
LONGEST_IN_THE_AIR, LONGEST_DWELL = 0.9, 0.2  # seconds: a slow blow waits raised, and does not lie on the surface
WIND_UP, LIFT_SPREAD, RHYTHM_SPREAD = 1.25, 0.1, 0.04  # the first lift against the rest; and their standard deviations
FROM_THE_WRIST = 0.55  # the share of a lift that the wrist's own bend makes, if the hand lies along the surface
FINGER_LIFT = 3.5  # radians by which the touching fingers straighten, for each metre of lift
LIFT_SHARES = (1.0, 0.6, 0.35)  # of the usual lift, of which the most that there is room for is used
PRESSURE = np.radians(4)  # by which a pressing hand sinks about its fingertip
TIP_RADIUS = 0.007  # metres


@dataclass(frozen=True, eq=False)
class Rhythm:
    """The times of N strokes, in seconds from the start of the first. It ends as the last leaves the surface."""

    tops: Array  # (N,) at which the hand is furthest from the surface before each
    lands: Array  # (N,)
    leaves: Array  # (N,)
    heights: Array  # (N,) shares of the usual lift

    @staticmethod
    def of(count: int, period: float, dwell: float, rng: np.random.Generator, winds_up: bool) -> Rhythm:
        """Return strokes of about a `period`, of which `dwell` seconds are on the surface."""
        fall = FALL_SHARE * min(period - dwell, LONGEST_IN_THE_AIR)
        gaps = period * (1 + RHYTHM_SPREAD * rng.uniform(-1, 1, count) * np.sqrt(3))
        lands = fall * winds_up + np.r_[0, np.cumsum(gaps[1:])]
        heights = np.r_[WIND_UP, 1 + LIFT_SPREAD * rng.uniform(-1, 1, count - 1) * np.sqrt(3)]
        return Rhythm(lands - fall, lands, lands + dwell, heights)

    @property
    def seconds(self) -> float:
        return float(self.leaves[-1])

    def lifts(self, times: Array) -> Array:
        """Return the (T,) shares of the usual lift by which the hand is off the surface."""
        coming = np.minimum(np.searchsorted(self.leaves, times), len(self.leaves) - 1)
        top, land, left = self.tops[coming], self.lands[coming], np.r_[self.tops[0] - 1, self.leaves][coming]
        # Half waves, since any sharper stop shows as a pop within the three frames that a blow takes.
        risen = np.where(coming > 0, bump(np.minimum(times, top), left, 2 * top - left), 1)
        fallen = bump(np.minimum(times, land), top, 2 * land - top)
        return self.heights[coming] * (risen - fallen)

    def pressures(self, times: Array, ramp: float) -> Array:
        """Return (T,) shares that rise to 1 in `ramp` seconds after each landing, and are 0 again as it leaves."""
        coming = np.minimum(np.searchsorted(self.leaves, times), len(self.leaves) - 1)
        land, leave = self.lands[coming], self.leaves[coming]
        ramp = min(ramp, float(self.leaves[0] - self.lands[0]) / 2)
        return ease(times, land, land + ramp) - ease(times, leave - ramp, leave)


def turned_about(postures: Posture, pivot: Array, turns: Array) -> Posture:
    """Return postures turned about (..., 3) pivots by (T, 3) rotation vectors."""
    rotations = Rotation.from_rotvec(turns).as_matrix()
    position = pivot + (rotations @ (postures.position - pivot)[..., None])[..., 0]
    return Posture(
        rotations @ postures.rotation, position, np.broadcast_to(postures.angles, (len(turns), len(FINGER_OF)))
    )


def raised(contact: Contact, postures: Posture, metres: Array) -> Posture:
    """Return hands that have drawn back from a contact by (T,) metres, from the arm, the wrist and the fingers."""
    lever = contact.point - contact.posture.position[0]
    axis = np.cross(lever, contact.normal)
    share = FROM_THE_WRIST * length(axis) / length(lever)
    change = np.zeros((len(metres), 6 + len(FINGER_OF)))
    change[:, :3] = (1 - share) * metres[:, None] * contact.normal
    change[:, 3:6] = FROM_THE_WRIST * metres[:, None] * unit(axis) / length(lever)
    if contact.shape.grip != KNUCKLES:
        change[:, 6 + KNUCKLE] = -FINGER_LIFT * share * metres[:, None] * np.isin(np.arange(4), contact.shape.digits)
    return offset(postures, change)


def pressed(contact: Contact, shares: Array) -> Posture:
    """Return the hand as it bears down on its fingertip by (T,) shares, which lowers the wrist."""
    axis = unit(np.cross(contact.point - contact.posture.position[0], contact.normal))
    return turned_about(contact.posture, contact.point + TIP_RADIUS * contact.normal, PRESSURE * shares[:, None] * axis)


def lift_for(room: Room, contact: Contact, usual: float) -> float:
    """Return the most metres, up to the usual, by which a hand has room to draw back."""
    metres = WIND_UP * usual * np.array(LIFT_SHARES)
    clear = np.minimum(*room.clearances(raised(contact, contact.posture, metres))) > TIP_RADIUS / 2
    if not clear.any():
        raise DeadEnd("the hand has no room to draw back")
    return float(metres[clear.argmax()] / WIND_UP)


def press_rhythm(gesture: Gesture) -> Rhythm:
    """Return the times of a press. Without a count, its seconds are those for which it is held."""
    step, style, rng = gesture.step, gesture.style, gesture.builder.rng
    if not step.count:
        held = gesture.hold_seconds(style.dwell * style.seconds)
        return Rhythm.of(1, held + style.seconds, held, rng, winds_up=False)
    count, period = gesture.strokes()
    return Rhythm.of(count, period, max(style.dwell * period, period - style.seconds), rng, winds_up=False)


def blow_rhythm(gesture: Gesture) -> Rhythm:
    count, period = gesture.strokes()
    dwell = min(gesture.style.dwell * max(period, gesture.style.seconds), LONGEST_DWELL)
    rhythm = Rhythm.of(count, period, dwell, gesture.builder.rng, winds_up=True)
    builder = gesture.builder
    plain = period * np.exp(max(builder.style.force.pace, 0))  # quick blows are short, but for a manner's
    sizes = min(plain / gesture.style.seconds, 1) ** 2 * builder.style.stroke_sizes(count, builder.rng)
    return replace(rhythm, heights=rhythm.heights * sizes)


def strike(gesture: Gesture) -> None:
    """Tap, knock on, pat or press a thing that does not give way."""
    presses = gesture.step.action == "press"
    rhythm = press_rhythm(gesture) if presses else blow_rhythm(gesture)
    asked = SiteRequest(gesture.style, gesture.step.part, aside=gesture.aside)

    def work_from(room: Room, contact: Contact) -> Work:
        lift = lift_for(room, contact, gesture.style.lift)
        bears = presses and np.min(room.clearances(pressed(contact, np.ones(1)))[1]) > 0

        def path(share: Array) -> Posture:
            times = share * rhythm.seconds
            hands = pressed(contact, bears * rhythm.pressures(times, gesture.style.seconds))
            return raised(contact, hands, lift * rhythm.lifts(times))

        normals = contact.normal, contact.normal
        return Work(room, room, contact.shape.grip, path, normals, float(rhythm.lands[0] / rhythm.seconds))

    gesture.perform(lambda room: find_contacts(room, asked, gesture.noise), work_from, rhythm.seconds)
