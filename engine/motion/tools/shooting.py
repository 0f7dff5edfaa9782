"""Aiming and firing."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, rigid, transform, unit
from ...language.plan import Step
from ...maths.easing import ease
from ...plan.wielding import wielding_of
from ..builder import MotionBuilder
from .stances import Poser, pointing_of
from .targets import target_middle, way_of
from .trigger import trigger_finger

AIMING_SECONDS = 0.9
ON_AIM = 0.03  # metres of mean travel within which the prop is already aimed
STEADYING, AFTER_SHOTS = 0.25, 0.35  # seconds before the first shot, and after the last
TO_THE_TRIGGER = 0.4  # seconds
BREAKS_AT = 0.3  # the share of a shot's time at which the trigger is furthest back, and the gun kicks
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
        turn = Rotation.align_vectors(wanted, pose[:3, :3] @ pointing_of(workspace.parts))[0].as_matrix()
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
    way = pose[:3, :3] @ pointing_of(parts)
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


def fire(builder: MotionBuilder, count: int, seconds: float, kicks: bool) -> None:
    """Add so many pulls of the trigger, each of so many seconds, to a prop that is aimed."""
    side, finger = builder.lead, trigger_finger(builder)
    start = max(builder.time + STEADYING - TO_THE_TRIGGER, builder.free_at[side] if side in builder.free_at else 0.0)
    builder.slide(side, finger.reaching, start, TO_THE_TRIGGER)
    time = max(builder.time, start + TO_THE_TRIGGER)
    for _ in range(count):
        finger.pull(builder, time, seconds, BREAKS_AT)
        if kicks:
            _kick(builder, time + BREAKS_AT * seconds, seconds)
        time += seconds
    builder.slide(side, finger.leaving, builder.time, TO_THE_TRIGGER)
    builder.wait(AFTER_SHOTS - min(AFTER_SHOTS, TO_THE_TRIGGER / 2))
