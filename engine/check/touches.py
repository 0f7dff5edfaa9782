"""The check's measure of a hand on a thing that it only touches. It is exact, whatever the thing's size."""

from __future__ import annotations

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Array, dot, transform, unit
from ..hand.digit_gaps import DigitGaps, digit_gaps
from ..hand.joints import linkage_of
from ..hand.touch_grips import TOUCH_GRIPS
from ..motion.motion import Motion
from ..plan.workspace import own_motion
from ..scene.obstacles import Obstacles
from ..scene.prop import Prop
from ..scene.scene import HandId, Scene
from ..scene.world import STILL, Collider, World

_measured: WeakKeyDictionary[Motion, dict[tuple[HandId, Prop], DigitGaps]] = WeakKeyDictionary()


def only_touched(motion: Motion) -> set[Prop]:
    """Return the props that hands touch, and that none ever grasps."""
    return {each.prop for each in motion.holdings} - {
        each.prop for each in motion.holdings if each.grip not in TOUCH_GRIPS
    }


def transforms_on(scene: Scene, motion: Motion, hand: HandId, prop: Prop) -> Array:
    """Return a hand's (T, 16, 4, 4) bone transforms in a prop's own space."""
    scale, posture = scene.scale_of(hand.performer), (motion.hands | motion.bystanders)[hand]
    posture = replace(posture, position=(posture.position - prop.origin) / scale)
    posture = posture.moved(np.linalg.inv(own_motion(motion.poses[prop], prop.origin, scale)))
    return linkage_of(scene.hands[hand.side].model).transforms(posture)


def depth_in_links(scene: Scene, motion: Motion, hand: HandId, prop: Prop) -> float:
    """Return the metres by which a hand sinks into a prop whose links move on joints, each where it then is."""
    scale, deepest = scene.scale_of(hand.performer), 0.0
    for link in (link for link in prop.pieces if link.obstacles):
        to_user = (
            np.linalg.inv(motion.poses.get(link, motion.poses[prop]))
            @ motion.poses[prop]
            @ np.linalg.inv(prop.to_own(scale))
        )
        transforms = to_user[:, None] @ transforms_on(scene, motion, hand, prop)
        transforms[..., :3, :] /= scale

        def distance(_: Array, points: Array, obstacles: Obstacles = link.obstacles) -> tuple[Array, Array]:
            gaps, away, _ = World((Collider(obstacles, STILL),)).closest(scale * points)
            return gaps / scale, away

        deepest = max(deepest, -digit_gaps(scene.hands[hand.side], transforms, distance).gaps.min())
    return float(deepest)


def touch_gaps(scene: Scene, motion: Motion, hand: HandId, prop: Prop) -> DigitGaps:
    """Return a hand's gaps to a prop in every frame, in the prop's own space. A key counts as sunk as far as it is."""
    known = _measured.setdefault(motion, {})
    if (hand, prop) not in known:
        scale = scene.scale_of(hand.performer)
        shape, back = prop.shape(scale), np.linalg.inv(motion.poses[prop])
        sinks = np.zeros((len(prop.links), len(motion.times), 3))
        for number, link in enumerate(prop.pieces):
            if link in motion.poses:
                middle = link.box.mean(axis=0)
                sinks[number] = (transform(back @ motion.poses[link], middle[None])[:, 0] - middle) / scale
        links = np.repeat(np.arange(len(prop.links)), [len(link.faces) for link in prop.links])[
            shape.surface.source_faces
        ]

        def distance(frames: Array, points: Array) -> tuple[Array, Array]:
            gaps, nearest, faces = shape.surface.closest(points)
            away = unit(points - nearest)
            return gaps - dot(sinks[links[faces], frames], away), away

        known[hand, prop] = digit_gaps(scene.hands[hand.side], transforms_on(scene, motion, hand, prop), distance)
    return known[hand, prop]
