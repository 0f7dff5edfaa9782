"""From floating hands to a character's bones: the whole pipeline."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, length, rigid
from ..hand.skeleton import Side
from ..maths.easing import ease
from ..maths.jitter import roughness
from ..runtime.threads import single_threaded_blas
from ..scene.blocking import RISE
from ..scene.world import Spheres, World
from .acting import Performance, staged_body
from .anatomy import Limb
from .anchoring import Anchors, anchored
from .bones import Poses, unscaled
from .character_shot import CharacterShot, median_scale, scaling, scenery_of, shrunk
from .faults import BodyFault, FaultFinder
from .fitted_hands import IDLE, FittedHand, among, fit_hands
from .hand import hand_size
from .leads import led, swerved
from .legs import KNEES, leg_radii, leg_spheres
from .limbs import ArmTarget, arm_chain, give_way, pose_limbs
from .posed_body import PosedBody
from .refit import cleared
from .scenery import Scenery
from .staged import StagedBody

FLOOR_RISES = (0.5, 0.9)  # the shares of a lead between which the endless table comes up from a metre below
CLEARED_FROM = 0.2  # the share of its lead from which a hand is bent round obstacles


@dataclass(frozen=True, eq=False)
class Posing:
    goals: Poses  # in the world, in metres
    progress: dict[Side, Array]  # (T,) from 0, where a hand is the character's own, to 1, where it is the clip's
    active: Array  # (T,) from 0, where the body has its own animation but for its blocking, to 1
    displaced: Array  # (T,) whether the blocking has it elsewhere
    idle: Collection[Side]  # arms that hang or stay propped, by Handful's keys, while they have nothing to do
    scale: float  # of the character's hands
    faults: list[BodyFault]
    limbs: World  # the hands and arms, in metres, as obstacles to others
    acted: dict[str, Array]  # (T,) for the clavicles and fingers of idle arms: whether a manner poses each
    exact: tuple[int, ...] = ()  # frames that must get keys: the seams of loops


@single_threaded_blas()
def transfer(shot: CharacterShot, anchors: Anchors | None = None) -> Posing:
    """Return the poses in which a character does what the floating hands do."""
    anatomy, arm = shot.anatomy, shot.anatomy.limbs[next(iter(shot.hands))].bones
    scale = hand_size(anatomy.skeleton, arm) * median_scale(shot.own[arm.hand])
    own, scenery = shrunk(shot.own, scale), scenery_of(shot, scale)
    staged = staged_body(shot, own)
    scenery = replace(scenery, head=World(tuple(filter(None, [staged.planned.head_collider()]))))
    hands = fit_hands(shot, staged, scenery, scale, anchors)

    performance = Performance(shot, staged, hands, scenery, scale)
    posed, body = performance.poses, performance.body
    head = World(tuple(filter(None, [body.head_collider()])))
    targets = _arm_targets(
        shot, hands, posed, body, replace(scenery, head=head, hands=scenery.hands + _legs(staged, posed))
    )
    on_toes = staged.stances[:, RISE] > 0  # where any further lean would topple it
    upper = give_way(body, posed, targets, shot.fps, shot.back_fixed | on_toes | (not shot.acting.trunk))
    leaning = performance.leaning(upper.spine.motion(upper.turns))
    limbs = pose_limbs(upper, posed, leaning, targets, shot.fps)

    acting = {side: hand.acting for side, hand in shot.hands.items()}
    faults = FaultFinder(limbs, staged, posed, acting, shot.first_frame, scale, shot.remedy).faults()
    goals = {bone: unscaled(leaning[bone]) for bone in anatomy.carried} | limbs.goals
    goals |= performance.acted_goals(leaning, goals)
    spheres = (limbs.spheres + World(tuple(arm.target.spheres for arm in limbs.arms))).moved(scaling(scale))
    goals = {bone: rigid(goal[:, :3, :3], scale * goal[:, :3, 3]) for bone, goal in goals.items()}
    grips = {target.limb.side: target.bearing | target.touching for target in targets}
    return Posing(
        anchored(anatomy, goals, anchors, grips, shot.fps) if anchors else goals,
        {side: hand.progress for side, hand in hands.items()},
        performance.active,
        np.abs(np.c_[staged.stances, staged.nods]).max(axis=1) > IDLE,
        (*performance.hanging, *performance.propped),
        scale,
        faults,
        spheres,
        performance.acted,
    )


def _legs(staged: StagedBody, posed: Poses) -> World:
    """Return the knees of a character that crouches, as obstacles to its arms."""
    anatomy = staged.body.anatomy
    if not (staged.stances[:, RISE] < 0).any():
        return World()
    centres = np.concatenate([leg_spheres(leg, posed, KNEES) for leg in anatomy.chains.legs.values()], axis=1)
    return World((Spheres(("its knee",), centres, np.tile(leg_radii(staged.body, KNEES), 2)),))


def _arm_targets(
    shot: CharacterShot, hands: dict[Side, FittedHand], posed: Poses, body: PosedBody, scenery: Scenery
) -> list[ArmTarget]:
    """Return where the character's hands go, led into and out of its own pose and clear of each other."""
    spheres, targets = {side: hand.source.spheres for side, hand in hands.items()}, []
    for side, hand in hands.items():
        targets.append(_led(shot.anatomy.limbs[side], hand, posed, body, scenery, spheres, shot.fps))
        spheres[side] = targets[-1].spheres
    for number, target in enumerate(targets):
        side, free = target.limb.side, target.progress > CLEARED_FROM
        around = among(target.scenery, spheres, side)
        postures = cleared(target.hand, hands[side].source, around, target.postures, free, shot.fps)
        spheres[side] = replace(target.spheres, centres=target.hand.centres(postures))
        targets[number] = replace(target, postures=postures, spheres=spheres[side])
    return [replace(target, scenery=among(target.scenery, spheres, target.limb.side)) for target in targets]


def _led(
    limb: Limb,
    fitted: FittedHand,
    posed: Poses,
    body: PosedBody,
    scenery: Scenery,
    others: dict[Side, Spheres],
    fps: float,
) -> ArmTarget:
    hand, source, progress = fitted.hand, fitted.source, fitted.progress
    postures = led(hand, fitted.postures, posed, progress, posed[limb.bones.upper_arm][:, :3, 3], scenery.furniture)
    scenery = replace(scenery, floors=fitted.floors - (1 - ease(progress, *FLOOR_RISES)), obstacles=scenery.furniture)
    chain = arm_chain(body, limb, posed, postures, progress)
    postures = swerved(hand.body, postures, progress, chain, body, among(scenery, others, limb.side))
    name = f'the {limb.side} hand of "{body.anatomy.skeleton.name}"'
    spheres, bearing = Spheres((name,), hand.centres(postures), hand.body.bulk.radii), np.zeros(len(progress), bool)
    for hold in fitted.holds:
        bearing[hold.frames] = True
    rough = roughness(source.points)
    speeds = fps * length(np.diff(source.points, axis=0, prepend=source.points[:1])).max(axis=1)
    return ArmTarget(
        limb,
        hand,
        postures,
        progress,
        scenery,
        spheres,
        source.grips,
        bearing,
        rough,
        source.gaps,
        speeds,
        fitted.light_touches,
        source.touching,
    )
