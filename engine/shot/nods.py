"""How a character's head meets a prop that comes to its face."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..arrays import Array, length, transform
from ..maths.easing import ease
from ..motion.schedule import Schedule
from ..motion.strip import Strip
from ..plan.actions import ACTIONS
from ..plan.activities import Activity
from ..plan.primitives import Stroke
from ..plan.tool_actions import SIGHTED
from ..scene.blocking import KEY_STEP, ROLL, in_world, nodding_of
from ..scene.mesh import Mesh
from ..scene.performer import FACE, Performer

MEETS = (0.03, 0.3)  # adult metres from the prop to the face, within which the head sets off and arrives
OVER_THE_SIGHTS = 0.08  # adult metres from between the eyes to the line of sight, within which a gun is aimed
ROLLS = 2  # attempts in which the head tilts to the side
SMOOTHING = 0.1  # seconds
LEAST_TIP = np.radians(10)  # by which a prop must tip at the lips for the head to go with it


@dataclass(frozen=True)
class Nod:
    """Each is the columns of a nod in `scene/blocking.py`, for a prop in the left hand."""

    meeting: tuple[float, float, float, float]  # as the prop arrives
    tipped: tuple[float, float, float, float] | None = None  # once it has tipped as far as it will


# By the landmark that the prop goes to.
NODS = {
    "mouth": Nod((np.radians(5), 0.0, 0.03, 0.01)),
    "ear": Nod((np.radians(3), np.radians(8), 0.0, 0.0)),
    "eyes": Nod((np.radians(0), 0.0, 0.025, 0.008)),
    "worn": Nod((np.radians(0), 0.0, 0.015, 0.004)),
}
SIGHTING = Nod((np.radians(11), np.radians(13), 0.025, 0.018))  # the cheek goes to a stock
DRINKING = Nod((np.radians(7), 0.0, 0.045, 0.024), (np.radians(-5), 0.0, 0.04, 0.024))


@dataclass(frozen=True, eq=False)
class HeadMove:
    """One activity's nod, at the amounts of its performer."""

    meeting: Array  # (4,)
    tipped: Array
    planned: Array  # the pose of the head for which the activity is planned
    sights: bool = False  # the head goes to a gun's sights, and tilts as planned

    @staticmethod
    def of(schedule: Schedule, activity: Activity) -> HeadMove | None:
        """Return None if the head has nothing to meet or to leave, or another prop keeps it still."""
        performer = schedule.scene.performers[activity.performer]
        mobility, now = performer.mobility, performer.blocking.nod_at(np.array([performer.blocking.end]))[0]
        if mobility is None or mobility.head is None:
            return None
        holds = any(prop is activity.prop for prop in schedule.held.values())
        parts = activity.prop.parts(schedule.scene.scale_of(activity.performer))
        if now.any():
            return HeadMove(now, now, now, parts.butt is not None) if holds else None
        if parts.butt is not None and mobility.acting.gaze and any(step.action in SIGHTED for step in activity.steps):
            side = 1 if activity.named_hand == "left" else -1
            cheek = mobility.acting.gaze * np.r_[1, side, mobility.pokes] * SIGHTING.meeting
            return HeadMove(cheek, cheek, cheek, sights=True)
        visits = (each for step in activity.steps for each in ACTIONS[step.action].waypoints if each.landmark in NODS)
        if (waypoint := next(visits, None)) is None or not mobility.acting.gaze or activity.together:
            return None
        tips = waypoint.point == "lip" and any(isinstance(each, Stroke) and each.turn for each in waypoint.gestures)
        nod, amounts = DRINKING if tips else NODS[waypoint.landmark], mobility.acting.gaze * np.r_[1, 1, mobility.pokes]
        meeting, tipped = amounts * nod.meeting, amounts * (nod.tipped or nod.meeting)
        return HeadMove(meeting, tipped, tipped * (np.arange(4) != ROLL))  # the side is not yet known

    def motion(self, performer: Performer) -> Array:
        """Return the (4, 4) motion of the head, in the user's space and before any other, that is planned with."""
        assert performer.mobility and performer.mobility.head is not None
        return in_world(performer.mobility.head, nodding_of(self.planned[None]))[0]

    def posed(self, performer: Performer) -> Performer:
        """Return the performer with its head as it is planned with."""
        motion = in_world(np.linalg.inv(performer.placement), self.motion(performer))
        assert performer.landmarks
        face = {name: transform(motion, performer.landmarks[name][None])[0] for name in (*FACE, "head")}

        def moved(mesh: Mesh) -> Mesh:
            return replace(mesh, vertices=transform(motion, mesh.vertices)) if mesh.name == "head" else mesh

        colliders = performer.colliders and tuple(map(moved, performer.colliders))
        return replace(performer, landmarks=performer.landmarks | face, colliders=colliders)

    def keys(self, strip: Strip, before: Array) -> Array:
        """Return the (K, 5) keys of the head during a strip, from a (4,) nod."""
        workspace, step = strip.workspace, KEY_STEP * strip.speed
        own_times = np.arange(0, strip.timeline.seconds + step, step)
        poses, face = strip.timeline.poses(own_times), np.array([workspace.performer.landmark(name) for name in FACE])
        gaps = (
            length(transform(poses, workspace.prop.outline)[:, :, None] - face).min(axis=(1, 2))
            / workspace.performer.size
        )
        if self.sights and (sight := workspace.parts.sight) is not None:
            offsets = transform(poses, sight[None])[:, 0] - workspace.performer.landmark("eyes")
            off_line = length(np.cross(offsets, poses[:, :3, :3] @ workspace.parts.forward))
            gaps = np.maximum(off_line / workspace.performer.size - OVER_THE_SIGHTS, 0)
        near, tips = 1 - ease(gaps, *MEETS), np.zeros(len(poses))
        if (there := gaps < gaps.min() + MEETS[0] / 2).any():
            tilts = np.arccos((poses[:, 2, :3] @ workspace.rest_up).clip(-1, 1))
            tips = ease(tilts, tilts[there].min(), max(tilts[there].max(), tilts[there].min() + LEAST_TIP))
        shares = gaussian_filter1d(np.c_[near, near * tips], SMOOTHING / KEY_STEP, axis=0, mode="nearest")
        # A prop that ends away from the face, however near, leaves the head as the user has it.
        shares[:, 0] -= (
            (gaps[-1] > 2 * MEETS[0]) * shares[-1, 0] * ease(own_times, own_times[-1] - 6 * step, own_times[-1])
        )
        nods = shares[:, :1] * self.meeting + shares[:, 1:] * (self.tipped - self.meeting)
        if not (self.sights or before.any()):
            nods[:, ROLL] *= 1 if strip.timeline.spans[-1].side == "left" else -1
            nods[:, ROLL] *= strip.seed < ROLLS  # it was not planned with, so it may be what failed
        nods += (before - nods[0]) * (1 - ease(own_times, 0, 6 * step))[:, None]
        nods[-1] *= gaps[-1] <= 2 * MEETS[0]
        return np.c_[strip.start + own_times / strip.speed, nods]
