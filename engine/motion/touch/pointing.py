"""Pointing at a thing, from any distance."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, frame, length, transform, unit
from ...errors import HandfulError
from ...grasp.objective import IMPOSSIBLE, PALMWARD
from ...hand.joints import Posture, linkage_of
from ...hand.skinning import bone_ends
from ...hand.touch_grips import POINTING
from ...maths.easing import bump, ease
from ...maths.waves import wander
from ...plan.touch_places import LARGE
from .gesture import Gesture
from .room import Room
from .shapes import POINTED
from .travel import Work

REACHES = np.linspace(0.4, 1.0, 9)  # shares of the arm's length from the shoulder to the wrist
DROPS = np.array([0.0, 0.08, 0.16, -0.08])  # adult metres by which the wrist is under the line from the shoulder
OUTWARDS = np.array([0.0, 0.08])  # and beside it
ROLLS = np.radians([10, 35, 60])  # from palm down towards thumb up
SHORT_OF_IT, NEAR_ENOUGH, ROOM = (
    0.07,
    0.16,
    0.02,
)  # metres from the fingertip to the thing, least and ample; and to all else
EXTENSION_COST, NEARNESS_COST, DROP_COST = 13.0, 4.0, 7.0  # of a fully bent arm; of no gap; for each adult metre
ARM_WEIGHT = 1.3  # on the arm's discomfort, since a pointing arm is all that there is to see
BEHIND = np.cos(np.radians(125))  # from straight ahead: the furthest round that an arm points without the body turning
JAB, JAB_SECONDS = 0.022, 0.36  # metres and seconds of the thrust with which a point is made
DRIFT, DRIFT_PERIODS = 0.0018, (1.5, 4.0)  # metres as a standard deviation, and seconds


def aim_of(room: Room, part: str | None) -> Array:
    """Return the (3,) point of the thing that a finger is aimed at: its middle, or else its solid part nearest that."""
    workspace, prop = room.workspace, room.workspace.prop
    points, shoulder = prop.points, workspace.performer.landmark(f"{room.side}_shoulder")
    if part:
        if (region := workspace.parts.region_of(part)) is None or not region.any():
            raise HandfulError(f"No {part} was found on '{workspace.handled.name}'.")
        points = points[region]
    points = transform(room.pose, points)
    middle = points.mean(axis=0)
    if prop.extents.max() > LARGE and not part:  # not down at a wall's foot, nor up at its top
        middle[2] = np.clip(shoulder[2], *np.quantile(points[:, 2], (0.25, 0.75)))
    gaps, away = room.to_prop(middle[None])
    nearest = middle - gaps[0] * away[0]
    return middle if not part and _is_enclosed(room, middle, shoulder) else nearest


def _is_enclosed(room: Room, point: Array, shoulder: Array) -> bool:
    """Return whether lines through a point from round about the shoulder all meet the prop."""
    inverse, size = np.linalg.inv(room.pose), room.workspace.performer.size
    starts = transform(inverse, shoulder - size * DROPS.max() * 2 * np.r_[np.eye(3), -np.eye(3)])
    return bool(
        np.isfinite(room.workspace.prop.surface.ray(starts, unit(transform(inverse, point[None]) - starts))).all()
    )


def _aimed(room: Room, wrists: Array, rolls: Array, aim: Array) -> tuple[Posture, Array]:
    """Return hands at (B, 3) wrists whose index fingers' lines go through a point, and their (B, 3) fingertips."""
    model, outward = room.body.model, room.workspace.performer.outward(room.side)
    flat = Posture(np.eye(3)[None], np.zeros((1, 3)), POINTED[None])
    bones = bone_ends(model, linkage_of(model).transforms(flat))[0]
    knuckle, tip = bones[1, 0], bones[3, 1]
    own, knuckles = frame(tip - knuckle, PALMWARD), wrists
    for _ in range(5):  # turning the hand moves its knuckle, by less each time
        ways = unit(aim - knuckles)
        level = frame(ways, -UP + ways[:, 2:] * room.workspace.performer.forward - 1e-3 * outward)
        rotations = Rotation.from_rotvec(model.handedness * rolls[:, None] * ways).as_matrix() @ level @ own.T
        knuckles = wrists + rotations @ knuckle
    return Posture(rotations, wrists, np.tile(POINTED, (len(wrists), 1))), wrists + rotations @ tip


def _choices(gesture: Gesture, room: Room, aim: Array) -> tuple[Array, Array]:
    """Return the (K, 3) wrists and (K,) rolls from which to point, the best first."""
    performer = room.workspace.performer
    shoulder, outward = performer.landmark(f"{room.side}_shoulder"), performer.outward(room.side)
    reach, drop, out, rolls = (each.ravel() for each in np.meshgrid(REACHES, DROPS, OUTWARDS, ROLLS))
    offsets = (reach * sum(performer.arm_lengths))[:, None] * unit(aim - shoulder) - drop[:, None] * UP
    wrists = shoulder + performer.size * (offsets + out[:, None] * outward)
    hands, tips = _aimed(room, wrists, rolls, aim)
    gaps, (to_prop, to_others) = room.to_prop(tips)[0], room.clearances(hands)
    arm, (knuckles, fingertips) = room.arm_costs(hands), (length(aim - each) for each in (wrists, tips))
    costs = (
        ARM_WEIGHT * arm + EXTENSION_COST * (1 - reach) + DROP_COST * np.hypot(drop, out) + gesture.noise(len(arm)) / 10
    )
    costs += NEARNESS_COST * np.maximum(1 - gaps / NEAR_ENOUGH, 0)
    fits = (gaps > SHORT_OF_IT) & (np.minimum(to_prop, to_others) > ROOM + JAB) & (arm < IMPOSSIBLE)
    fits &= (fingertips < knuckles) & ~room.is_blocked(wrists, shoulder) & ~room.is_blocked(wrists, tips)
    order = np.argsort(np.where(fits, costs, np.inf))[: fits.sum()]
    return wrists[order], rolls[order]


def point(gesture: Gesture) -> None:
    """Put out an arm with the index finger aimed at the thing, thrust it once, and hold it."""
    builder, seconds = gesture.builder, gesture.hold_seconds()
    performer, drift_seed = builder.workspace.performer, int(builder.rng.integers(2**32))

    def work_from(room: Room, aim: Array, wrist: Array, roll: float) -> Work:
        way = unit(aim - wrist)

        def path(share: Array) -> Posture:
            times = share * seconds
            thrust = JAB * (bump(times, 0, 2 * JAB_SECONDS) / 3 + ease(times, 0, JAB_SECONDS) - 1)
            drift = DRIFT * wander(np.random.default_rng(drift_seed), times, 3, DRIFT_PERIODS)
            wrists = (
                wrist
                + thrust[:, None] * way
                + (ease(times, 0, JAB_SECONDS) * ease(seconds - times, 0, JAB_SECONDS))[:, None] * drift
            )
            return _aimed(room, wrists, np.full(len(times), roll), aim)[0]

        return Work(room, room, POINTING, path, (-way, -way))

    def choices(room: Room) -> Iterator[tuple[Array, Array, float]]:
        aim = aim_of(room, gesture.step.part)
        if unit((aim - performer.position) * [1, 1, 0]) @ performer.forward < BEHIND:
            raise HandfulError(f"'{gesture.name}' is behind the performer, so turn them towards it.")
        return ((aim, wrist, roll) for wrist, roll in zip(*_choices(gesture, room, aim)))

    gesture.perform(choices, lambda room, choice: work_from(room, *choice), seconds)
