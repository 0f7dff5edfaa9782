"""Aiming and firing."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, rigid, transform, unit
from ...hand.paths import HandPath
from ...hand.probes import PAD_NAMES
from ...language.plan import Step
from ...maths.easing import ease
from ...plan.wielding import wielding_of
from ..builder import MotionBuilder
from .links import follow, moving_link
from .stances import Poser
from .targets import target_middle, way_of
from .trigger import trigger_finger

AIMING_SECONDS = 0.9
ON_AIM = 0.03  # metres of mean travel within which the prop is already aimed
STEADYING = 0.25  # seconds on the aim before the first shot
TO_THE_TRIGGER = 0.4  # seconds
BREAKS_AT = 0.3  # the share of a shot's time at which the trigger is furthest back, and the gun kicks
RELEASED_FROM = 0.5  # and that from which the finger lets it forwards again
INDEX_TIP = np.array([name == "index3" for name in PAD_NAMES])
SHOT_SIZES = (0.85, 1.1)  # the range of a random factor on each kick


@dataclass(frozen=True)
class Recoil:
    rise: float  # degrees by which the muzzle goes up
    back: float  # metres
    seconds: float = 0.14  # in which it does so


IN_ONE_HAND, IN_TWO_HANDS, AT_THE_SHOULDER = Recoil(15.0, 0.035), Recoil(7.0, 0.025), Recoil(4.0, 0.006)


def aim(builder: MotionBuilder, step: Step) -> None:
    """Bring the prop to its aiming stance, pointing at the step's target or its direction."""
    workspace, poser = builder.workspace, Poser.of(builder)
    stance = wielding_of(workspace.parts, len(builder.grasps)).aim
    poser = poser.facing(way_of(workspace, step, poser.origin(stance)))
    pose = poser.pose(stance)
    if step.target:  # the line through the sights is beside that from the stance's landmark
        point = transform(pose, poser.point(stance)[None])[0]
        wanted = unit(target_middle(workspace, step.target) - point)
        turn = Rotation.align_vectors(wanted, pose[:3, :3] @ workspace.parts.working_direction)[0].as_matrix()
        butt = workspace.parts.butt
        pivot = transform(pose, butt[None])[0] if stance.shouldered and butt is not None else point
        pose = rigid(turn, pivot - turn @ pivot) @ pose
    was_aimed = any(done.action in ("aim", "fire") for done, _, _ in builder.timeline.steps[-1:])
    if was_aimed and not (step.target or step.direction):
        return
    if poser.travel(pose) > ON_AIM or step.target:
        Poser.of(builder).carry(pose, AIMING_SECONDS)


def _kick(builder: MotionBuilder, start: float, seconds: float) -> None:
    """Add one shot's recoil, from which the gun is back on its aim after so many seconds."""
    parts, pose = builder.workspace.parts, builder.pose
    recoil = AT_THE_SHOULDER if parts.butt is not None else IN_TWO_HANDS if len(builder.grasps) == 2 else IN_ONE_HAND
    recoil = replace(recoil, rise=recoil.rise * builder.rng.uniform(*SHOT_SIZES))
    way = pose[:3, :3] @ parts.working_direction
    pivot = transform(pose, builder.grasps[builder.lead].posture.position if parts.butt is None else parts.butt[None])[
        0
    ]
    peak = min(recoil.seconds / seconds, 0.5)

    def move(time: Array, poses: Array) -> Array:
        amount = (ease(time, 0, peak) - ease(time, peak, 1))[:, None]
        turns = Rotation.from_rotvec(amount * np.radians(recoil.rise) * unit(np.cross(way, UP))).as_matrix()
        return rigid(turns, pivot - turns @ pivot - amount * recoil.back * way) @ poses

    builder.skip_to(start, pose)
    builder.move_prop(move, seconds)


def _pull(time: Array) -> Array:
    """Return the share of its travel that a trigger has gone, at (T,) shares of one shot's time."""
    return ease(time, 0, BREAKS_AT) - ease(time, RELEASED_FROM, 1)


def fire(builder: MotionBuilder, count: int, seconds: float) -> None:
    """Add so many pulls of the trigger, each of so many seconds, to a prop that is aimed. A gun kicks at each."""
    side, finger, link = builder.lead, trigger_finger(builder), moving_link(builder, ("trigger",))
    pulling: HandPath = finger.pulling
    values = None
    if link:  # the finger then waits where it would otherwise end, and goes on with the trigger
        finger = replace(finger, ready=finger.pulled)
        pulling, values = follow(builder, side, link, finger.pulling(np.zeros(1)), link.joint.opened, INDEX_TIP, True)
    time = max(builder.time + STEADYING - TO_THE_TRIGGER, builder.free_at.get(side, 0.0)) + TO_THE_TRIGGER
    builder.slide(side, finger.reaching, time - TO_THE_TRIGGER, TO_THE_TRIGGER)
    for start in time + seconds * np.arange(count):
        builder.slide(side, lambda time: pulling(_pull(time)), start, seconds)
        if link and values:
            link.move(builder, start, seconds, lambda time: values(_pull(time)))  # type: ignore[misc]
        if builder.workspace.parts.sight is not None:
            _kick(builder, start + BREAKS_AT * seconds, seconds)
    builder.slide(side, finger.leaving, builder.time, TO_THE_TRIGGER)
