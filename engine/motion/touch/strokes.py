"""Touches that stay on a surface: wiping it, feeling it and leaning on it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from ...arrays import UP, Array, length
from ...errors import DeadEnd, HandfulError
from ...grasp.objective import IMPOSSIBLE
from ...hand.joints import Posture
from ...hand.paths import difference, offset, still
from ...maths.easing import ease
from ...plan.touch_places import tangents
from .contacts import Contact, find_contacts, wrapped
from .gesture import Gesture
from .room import Room
from .sites import SiteRequest
from .strikes import turned_about
from .travel import Work

WIPE, ROUND_WIPE = (0.13, 0.045), (0.085, 0.075)  # metres: the half axes of a wipe, across the body and along it
CARESS = 0.022  # metres either side of its place over which a hand feels a surface
SIZES = (1.0, 0.72, 0.5, 0.33, 0.2, 0.1)  # shares of a stroke, of which the most that stays on the thing is used
SOLVED, LANDED = 12, 36  # places round a loop at which the fingers are fitted, and at which the skin is put down
FITTING_STEPS, BLUR = 3, 0.8  # of the solver; and solved places over which its changes are smoothed
LOOKS_FROM = 0.025  # metres above the surface, from where its roughness does not show in its normal
SAME_FACE = np.cos(np.radians(28))  # the least cosine between the normals of two places of one stroke
FALLS_AWAY = 0.27  # the most that the surface may be from a stroke's plane, for each metre along it
SWEEP = 1.6  # radians by which the hand turns with its forearm, for each metre across the body
GETS_GOING = 0.3  # the share of a loop's time in which a wipe gets up to speed, and in which it stops
RESTS_FIRST = 0.2  # the share of a caress before the fingers move
LEAST_TO_LEAN_ON = 0.3  # metres along the longest side of a thing that bears a body


def _loop(room: Room, contact: Contact, axes: Array, sizes: tuple[float, ...]) -> Callable[[Array], Posture]:
    """Return the hand on the surface, by turns round an ellipse with (2, 3) half axes or a smaller one."""
    turns, dense = np.arange(SOLVED) / SOLVED, np.arange(LANDED) / LANDED
    across = room.workspace.performer.outward("right")
    sweep = np.cross(room.workspace.performer.forward + UP, across) @ contact.normal
    for size in sizes:
        shifts = size * np.c_[np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)] @ axes
        probes = contact.point + shifts + LOOKS_FROM * contact.normal
        gaps, normals = room.to_prop(probes)
        places = probes - gaps[:, None] * normals
        astray = length(places - contact.point - shifts).max() / length(shifts).max()
        if size != sizes[-1] and (astray > FALLS_AWAY or (normals @ contact.normal).min() < SAME_FACE):
            continue
        tilts = np.cross(contact.normal, normals) + (SWEEP * np.tanh(sweep) * shifts @ across)[:, None] * contact.normal
        hands = turned_about(contact.posture, contact.point, tilts)
        hands = replace(hands, position=hands.position + places - contact.point)
        if room.clearances(hands)[1].min() < 0 or room.arm_costs(hands).max() > IMPOSSIBLE:
            continue
        base = contact.posture[np.zeros(SOLVED, int)]
        change = difference(hands, base)
        if contact.shape.pads:
            fitted = wrapped(room, hands, np.tile(contact.shape.pad_weights, (SOLVED, 1)), FITTING_STEPS)[0]
            change += gaussian_filter1d(difference(fitted, base) - change, BLUR, axis=0, mode="wrap")
        hands = offset(contact.posture, _periodic(change)(dense))
        hands = room.landed(hands, _periodic(normals)(dense))
        if room.clearances(hands)[1].min() > 0:
            spline = _periodic(difference(hands, contact.posture))
            return lambda at: offset(contact.posture, spline(at))
    raise DeadEnd("the hand has no room to move over the surface")


def _periodic(values: Array) -> CubicSpline:
    """Return the closed curve through (N, ...) values that are spread evenly over one turn."""
    return CubicSpline(np.linspace(0, 1, len(values) + 1), np.r_[values, values[:1]], bc_type="periodic")


def _work(room: Room, contact: Contact, path: Callable[[Array], Posture]) -> Work:
    return Work(room, room, contact.shape.grip, path, (contact.normal, contact.normal))


def wipe(gesture: Gesture) -> None:
    """Rub a flat hand round and round on a thing, mostly from side to side."""
    step, (count, period) = gesture.step, gesture.strokes()
    if step.direction not in (None, "clockwise", "anticlockwise"):
        raise HandfulError(
            f'A wipe goes round, so it can be "clockwise" or "anticlockwise", but not "{step.direction}".'
        )
    halves, ramp = np.array(ROUND_WIPE if step.direction else WIPE), GETS_GOING / count
    asked = SiteRequest(gesture.style, step.part, footprint=halves[0], aside=gesture.aside)
    shares = np.linspace(0, 1, 24 * count + 1)
    speeds = ease(shares, 0, ramp) * ease(1 - shares, 0, ramp)
    clock = CubicSpline(shares, count * np.r_[0, np.cumsum(speeds[1:] + speeds[:-1])] / (2 * speeds.sum()))

    def work_from(room: Room, contact: Contact) -> Work:
        axes = tangents(contact.normal[None], room.workspace.performer.outward("right"))[0]
        clockwise = step.direction == "clockwise" if step.direction else room.side == "left"
        loop = _loop(room, contact, (halves * [1, -1 if clockwise else 1])[:, None] * axes, SIZES)
        return _work(room, contact, lambda share: loop(clock(share)))

    gesture.perform(lambda room: find_contacts(room, asked, gesture.noise), work_from, count * period)


def feel(gesture: Gesture) -> None:
    """Lay the fingertips on a thing, and draw them a little way over it."""
    asked = SiteRequest(gesture.style, gesture.step.part, footprint=CARESS, aside=gesture.aside)

    def work_from(room: Room, contact: Contact) -> Work:
        along = tangents(contact.normal[None], contact.point - contact.posture.position[0])[0, 0]
        loop = _loop(room, contact, CARESS * np.array([along, 0 * along]), SIZES[::2] + SIZES[-1:])
        return _work(room, contact, lambda share: loop(ease(share, RESTS_FIRST, 1) / 2))

    gesture.perform(lambda room: find_contacts(room, asked, gesture.noise), work_from, gesture.hold_seconds())


def lean(gesture: Gesture) -> None:
    """Plant a spread hand on a thing and keep it there. A character's trunk then goes after it."""
    if gesture.builder.workspace.prop.extents.max() < LEAST_TO_LEAN_ON:
        raise HandfulError(f"'{gesture.name}' is too small to lean on.")
    asked = SiteRequest(gesture.style, gesture.step.part, aside=gesture.aside)
    gesture.perform(
        lambda room: find_contacts(room, asked, gesture.noise),
        lambda room, contact: _work(room, contact, still(contact.posture)),
        gesture.hold_seconds(),
    )
