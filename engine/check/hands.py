"""The check's measures of hands and arms."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import Array, length, transform
from ..body.arm import Arm
from ..body.turns import runs
from ..grasp.depth import depth_below, depth_in_prop
from ..grasp.objective import IMPOSSIBLE
from ..grasp.stability import NO_CONTACTS, Contacts, link_contacts
from ..hand.crossing import finger_gap
from ..hand.joints import Posture, linkage_of
from ..hand.skinning import bone_ends, skin
from ..maths.jitter import roughness
from ..motion.motion import Motion
from ..plan.workspace import own_motion
from ..scene.links import is_jointed
from ..scene.obstacles import box_around
from ..scene.prop import Prop
from ..scene.scene import HandId, Scene
from ..scene.world import World
from .reading import CROSSED_MM, Reading, called, changes
from .touches import depth_in_links, touch_gaps

SAME_PLACE = 5e-5  # metres by which a hand must move on a prop to be measured again
SAME_CONTACTS = 5e-4  # and for its contacts to be found again, which is well within what skin gives
SAME_ANGLE = 1e-3  # radians by which a hinge must turn for the gaps between fingers to be measured again
HAND_RADIUS = 0.14  # metres from the middle of a hand's spheres to the furthest skin
SOFT_ON_SOFT = 0.003  # metres more that a hand may press into a body than a prop may
SUPPLE = 1.12  # how much further a character gets, with its clavicle and back, than the arm that is planned with
OUT_OF_TOUCH = 0.006  # a hand whose bulk is further than this from a prop has no contacts
AROUND_HANDS, AROUND_ARMS = 0.05, 0.3  # metres round a hand's path in which it, and its forearm, can meet anything


class HandFrames:
    """One hand over the frames, in the user's space shrunk so that the hand has its real size."""

    def __init__(self, scene: Scene, motion: Motion, hand: HandId, several_props: bool, touched: set[Prop]) -> None:
        self.scene, self.motion, self.hand, self.several_props = scene, motion, hand, several_props
        self.body, self.scale = scene.hands[hand.side], scene.scale_of(hand.performer)
        self.from_user = np.diag([1 / self.scale] * 3 + [1])
        posture = (motion.hands | motion.bystanders)[hand]
        self.posture = replace(posture, position=posture.position / self.scale)
        self.transforms = linkage_of(self.body.model).transforms(self.posture)
        self.spheres = self.body.bulk.centres(self.transforms)
        self.props = list(dict.fromkeys(h.prop for h in motion.holdings if h.hand.performer == hand.performer))
        self.touched = touched  # props that no hand ever grasps
        self._on_props: dict[Prop, _OnProp] = {}

    def on(self, prop: Prop) -> _OnProp:
        if prop not in self._on_props:
            self._on_props[prop] = _OnProp(self, prop)
        return self._on_props[prop]

    def readings(self) -> Iterator[Reading]:
        body, table = self.body, self.scene.table_height
        for prop in self.props:
            if prop in self.touched:
                depth = -touch_gaps(self.scene, self.motion, self.hand, prop).gaps.min()
            elif any(link.parent is prop and link.joint for link in self.motion.poses):
                depth = depth_in_links(self.scene, self.motion, self.hand, prop)
            else:
                depth = self.on(prop).depth()
            yield Reading("depth_mm", 1e3 * depth, called(prop, self.several_props))
        if table is not None:
            depth = depth_below(lambda at: at[..., 2] - table / self.scale, body, self.transforms[self._moving])
            yield Reading("table_mm", 1e3 * depth)
        bones = bone_ends(body.model, self.transforms)
        yield Reading("finger_gap_mm", 1e3 * finger_gap(bones[changes(self.posture.angles, SAME_ANGLE)[0]]))
        joints = bones.reshape(len(bones), -1, 3)
        rough = np.maximum(roughness(joints), roughness(joints - joints[:, :1]))
        # Fingers open and close within three frames on a prop that flies, so there only the wrist is judged.
        yield Reading("jitter_mm", 1e3 * np.where(self.motion.sudden(self.hand), roughness(joints[:, :1]), rough).max())
        yield from self._slips()
        yield from self._collisions()
        yield from self._arm()

    @cached_property
    def _moving(self) -> Array:
        return changes(self.spheres[:, ::8], SAME_PLACE)[0]

    def _world(self, margin: float) -> World:
        """Return all but the props that its performer handles, which are measured exactly."""
        still = self.scene.still(self.scale * box_around(self.spheres[:, ::8], margin))
        keys = [link for link in self.motion.poses if link.parent in self.touched and link.parent in self.props]
        return (still + self.scene.movable(self.motion.poses, [*self.props, *keys])).moved(self.from_user)

    def _slips(self) -> Iterator[Reading]:
        for holding in (holding for holding in self.motion.holdings if holding.hand == self.hand):
            for run in runs(holding.during(self.motion.times) & self.motion.steady[self.hand]):
                on_prop = self.on(holding.prop)
                places = on_prop.spheres[run][:-1]  # the last frame may already be the next segment's
                drift = (length(places - places[:1]) * on_prop.in_touch[run].any(axis=0)).max(initial=0)
                yield Reading("slip_mm", 1e3 * drift, called(holding.prop, self.several_props))

    def _collisions(self) -> Iterator[Reading]:
        radii, bodies = self.body.bulk.radii, self.scene.bodies(self.motion.times).moved(self.from_user)
        if world := self._world(AROUND_HANDS):
            frames = np.arange(len(self.spheres)) if world.moves else self._moving
            depths, owners = world.at(frames).overlap(self.spheres[frames], radii)
            yield Reading(
                "obstacle_mm", 1e3 * depths.max(), f"a hand runs into '{world.names[owners[depths.argmax()]]}'"
            )
            for crossing in world.swept(self.spheres[:, ::4]):  # a quick hand can pass a wall between two frames
                yield Reading("obstacle_mm", CROSSED_MM, f"a hand runs into '{world.names[crossing.owners[0]]}'")
        if bodies:
            depths, owners = bodies.overlap(self.spheres, radii)
            yield Reading(
                "body_mm",
                1e3 * (depths.max() - SOFT_ON_SOFT),
                f"a hand goes into {bodies.names[owners[depths.argmax()]]}",
            )

    def _arm(self) -> Iterator[Reading]:
        """Yield the arm's strain, and its depth in things.

        The arm is judged where the body is at each frame. Only a character's can be seen to run into things.
        """
        scene, motion, performer = self.scene, self.motion, self.scene.performers[self.hand.performer]
        body = own_motion(performer.motion.at(motion.times)[0], np.zeros(3), self.scale) if performer.motion else None
        posture = self.posture if body is None else self.posture.moved(np.linalg.inv(body))
        table = None if scene.table_height is None else scene.table_height / self.scale
        arm, holds = Arm(performer.moved(self.from_user), self.hand.side, table), np.zeros(len(motion.times), bool)
        for holding in motion.holdings:
            holds |= holding.during(motion.times) & (holding.hand == self.hand)
        held: Posture = posture[np.intersect1d(np.flatnonzero(holds), self._moving)]
        supple = SUPPLE if performer.is_seen else 1.0
        yield Reading("arm_strain", arm.strain(held.rotation, held.position).max(initial=0) / supple)
        if not performer.is_seen:
            return
        frames = self._moving[::2]
        centres, discomfort = arm.forearms(posture.rotation[frames], posture.position[frames])
        possible = discomfort <= np.maximum(discomfort.min(axis=1, keepdims=True), IMPOSSIBLE)
        points = (
            centres.reshape(len(frames), -1, 3)
            if body is None
            else transform(body[frames], centres.reshape(len(frames), -1, 3))
        )
        own = [each.prop for each in motion.holdings if each.hand == self.hand and each.prop not in self.touched]
        still = scene.still(self.scale * box_around(self.spheres[:, ::8], AROUND_ARMS))
        if world := (still + scene.movable(motion.poses, own)).moved(self.from_user).at(frames):
            gaps, _, owners = (
                each.reshape(*centres.shape[:-1], *each.shape[2:]) for each in world.closest(points, arm.radii.max())
            )
            depths = np.where(possible, (arm.radii - gaps).max(axis=2), np.inf).min(axis=1)
            worst = depths.argmax()
            yield Reading("arm_mm", 1e3 * depths[worst], world.names[owners[worst].flat[gaps[worst].argmin()]])


class _OnProp:
    """A hand as one prop sees it."""

    def __init__(self, hand: HandFrames, prop: Prop) -> None:
        self.body, self.shape = hand.body, prop.shape(hand.scale)
        self.poses = own_motion(hand.motion.poses[prop], prop.origin, hand.scale)
        self.to_local = np.linalg.inv(self.poses)
        self.to_local[:, :3, 3] -= self.to_local[:, :3, :3] @ (prop.origin / hand.scale)
        self.transforms, self.spheres = hand.transforms, transform(self.to_local, hand.spheres)
        self._contacts: dict[int, Contacts] = {}
        self._ajar = {  # the (T, 4, 4) motions against the prop of links that move on joints
            number: own_motion(
                np.linalg.inv(hand.motion.poses[prop]) @ hand.motion.poses[link], prop.origin, hand.scale
            )
            for number, link in enumerate(prop.pieces)
            if link in hand.motion.poses and is_jointed(prop, number)
        }

    @cached_property
    def in_touch(self) -> Array:
        """(T, N) flags: whether each of the hand's spheres is near enough to the prop for its skin to touch it."""
        outside = length(self.spheres - np.clip(self.spheres, *self.shape.bounds))
        return np.maximum(self.shape.field(self.spheres)[0], outside) - self.body.bulk.radii < OUT_OF_TOUCH

    @cached_property
    def changes(self) -> tuple[Array, Array]:
        """The frames in which the hand has new contacts, as `changes` gives them. Idle fingers make none."""
        return changes(self.spheres, SAME_CONTACTS, self.in_touch[..., None])

    def depth(self) -> float:
        if not self.in_touch.any():
            return 0.0
        moved = changes(self.spheres, SAME_PLACE, self.in_touch[..., None])[0]
        frames = moved[self.in_touch[moved].any(axis=1)]
        return depth_in_prop(self.shape, self.body, self.to_local[frames, None] @ self.transforms[frames])

    def contacts(self, frame: int) -> Contacts:
        frame = self.changes[0][self.changes[1][frame]]
        if frame not in self._contacts:
            apart, ajar = not self.in_touch[frame].any(), {link: poses[frame] for link, poses in self._ajar.items()}
            vertices = None if apart else skin(self.body.model, self.to_local[frame] @ self.transforms[frame])
            self._contacts[frame] = (
                NO_CONTACTS if vertices is None else link_contacts(self.shape, self.body.model, vertices, ajar)
            )
        return self._contacts[frame]


def overlap(one: HandFrames, two: HandFrames) -> Reading:
    """Return how far two hands pass into each other."""
    ratio, deepest = two.scale / one.scale, 0.0
    others, reach = ratio * two.spheres, one.body.bulk.radii[:, None] + ratio * two.body.bulk.radii
    near = np.flatnonzero(length(one.spheres.mean(axis=1) - others.mean(axis=1)) < HAND_RADIUS * (1 + ratio))
    for frame in (
        near[changes(np.concatenate([one.spheres[near, ::8], others[near, ::8]], axis=1), SAME_PLACE)[0]]
        if len(near)
        else ()
    ):
        deepest = max(deepest, (reach - cdist(one.spheres[frame], others[frame])).max())
    return Reading("hands_mm", 1e3 * deepest)
