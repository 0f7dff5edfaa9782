"""The frames of one step, and the goals that its action's waypoints set."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..arrays import Array, length, transform
from ..grasp.specs import far_end
from ..motion.motion import Motion, TimedStep
from ..plan.actions import ACTIONS
from ..plan.primitives import Stroke, Touch, Waypoint
from ..scene.mouths import mouth_of
from ..scene.obstacles import AIRBORNE
from ..scene.scene import Scene, Target

# Metres, for a hand of real size.
AT_THE_FACE = {"mouth": 0.02, "ear": 0.03, "eyes": 0.05, "worn": 0.09}  # from that landmark to the prop's surface
DIPPED = 0.01  # below the rim
ON_THE_TARGET, TOUCHING = 0.012, 0.003
MOVED = 0.02  # the least that a prop goes when it is carried anywhere
SPILLS_BESIDE, POURS_FROM = 0.005, 0.2  # outside a mouth's radius, and above its rim
TIPPED = np.cos(np.radians(25))
INSIDE = 0.8  # the share of a mouth's radius within which a prop lies in the vessel
LONG_ENOUGH = 0.3  # seconds for which a prop must be in or over its target


class StepFrames:
    """The frames of one step, in the user's space."""

    def __init__(self, scene: Scene, motion: Motion, timed: TimedStep) -> None:
        self.scene, self.motion, self.timed, self.name = scene, motion, timed, f"'{timed.prop.name}'"
        first, last = np.searchsorted(motion.times, [timed.start, timed.end])
        self.frames = np.arange(min(first, last, len(motion.times) - 1), min(last + 1, len(motion.times)))
        self.scale = scene.scale_of(timed.performer)
        self.shape, self.parts = timed.prop.shape(self.scale), timed.prop.parts(self.scale)
        self.placed = motion.poses[timed.prop][self.frames] @ np.linalg.inv(timed.prop.to_own(self.scale))

    @cached_property
    def target(self) -> Target:
        assert self.timed.step.target
        return self.scene.targets[self.timed.step.target]

    @cached_property
    def target_poses(self) -> Array:
        prop = self.target.prop
        return self.motion.poses[prop][self.frames] if prop else np.tile(np.eye(4), (len(self.frames), 1, 1))

    def misses(self) -> Iterator[str]:
        step, action = self.timed.step, ACTIONS[self.timed.step.action]
        for waypoint in action.waypoints:
            if any(isinstance(gesture, Touch) for gesture in waypoint.gestures):
                if step.together:  # the first of the two goes only half way
                    yield from self.meets(TOUCHING, f"{self.name} does not touch '{step.target}'")
            elif step.target and waypoint.at_target and waypoint.gestures and not waypoint.recovers:
                yield from self._at_target(waypoint)
            elif waypoint.landmark in AT_THE_FACE and waypoint.point != "centre":
                yield from self._at_face(waypoint.landmark)
        if (
            step.action == "lift"
            and not step.metres
            and self._travel() < MOVED
            and self._lowest(-1) < self._floor() + MOVED
        ):
            yield f"{self.name} is not lifted"
        if action.ending in ("put down", "let go"):
            yield from self._at_rest()

    def _travel(self) -> float:
        return float(length(transform(self.placed - self.placed[0], self.shape.outline[::8])).max() / self.scale)

    def _lowest(self, frame: int) -> float:
        return float(transform(self.placed[frame], self.shape.outline)[:, 2].min() / self.scale)

    def _floor(self) -> float:
        return float(transform(self.timed.prop.home, self.timed.prop.vertices)[:, 2].min() / self.scale)

    def _gaps(self, frames: Array) -> Array:
        """Return the gaps from the prop's surface to the target's, at some of the step's frames."""
        local = np.linalg.inv(self.target_poses[frames]) @ self.placed[frames]
        points = transform(local, np.r_[self.shape.outline, self.shape.points[::10]])
        return self.target.surface.closest(points.reshape(-1, 3))[0].reshape(len(frames), -1).min(axis=1) / self.scale

    def meets(self, within: float, words: str) -> Iterator[str]:
        local = np.linalg.inv(self.target_poses) @ self.placed
        rough = self.target.surface.closest(transform(local, self.shape.outline[::6]).reshape(-1, 3))[0]
        if self._gaps(np.argsort(rough.reshape(len(local), -1).min(axis=1))[:3]).min() > within:
            yield words

    def _at_target(self, waypoint: Waypoint) -> Iterator[str]:
        target = f"'{self.timed.step.target}'"
        if waypoint.at_target == "on":
            yield from self.meets(ON_THE_TARGET, f"{self.name} does not come down on {target}")
        pours = any(isinstance(gesture, Stroke) and gesture.turn for gesture in waypoint.gestures)
        if waypoint.at_target != "in" and not (waypoint.at_target == "over" and pours):
            return
        ups = self.placed[:, 2, :3] @ self.parts.up / self.scale
        moment = int(ups.argmin()) if pours else len(self.frames) * 3 // 4
        mouth = mouth_of(self.target.surface, self.target_poses[moment])
        placed = self.target_poses[moment] @ np.linalg.inv(self.target_poses) @ self.placed
        offsets = (self._working_point(placed, pours) - mouth.centre) / self.scale
        there = length(offsets[:, :2]) < mouth.radius / self.scale + SPILLS_BESIDE
        if pours:
            there &= (ups < TIPPED) & (offsets[:, 2] > -DIPPED) & (offsets[:, 2] < POURS_FROM)
        else:
            there &= offsets[:, 2] < (-DIPPED if mouth.depth > 2 * DIPPED * self.scale else ON_THE_TARGET)
        duration = self.timed.end - self.timed.start
        if there.mean() * duration < min(LONG_ENOUGH, duration / 10):
            yield f"{self.name} does not pour into {target}" if pours else f"{self.name} does not get into {target}"

    def _working_point(self, placed: Array, pours: bool) -> Array:
        """Return the (T, 3) tip, or for a vessel without a spout the lowest point of its rim."""
        parts = self.parts
        if not pours:
            return transform(placed, far_end(self.shape, parts)[None])[:, 0]
        if "spout" in parts.regions or parts.traits.pours_by_spout:
            return transform(placed, parts.tip[None])[:, 0]
        if parts.opening:
            down = -placed[:, 2, :3] / self.scale
            across = down - parts.opening.normal * (down @ parts.opening.normal)[:, None]
            rim = parts.opening.centre + parts.opening.radius * across / np.maximum(length(across), 1e-6)[:, None]
            return transform(placed, rim[:, None])[:, 0]
        outwards = 2 * parts.up - placed[:, 2, :3] / self.scale
        return transform(placed, self.shape.outline[(outwards @ self.shape.outline.T).argmax(axis=1), None])[:, 0]

    def _at_face(self, landmark: str) -> Iterator[str]:
        performer = self.scene.performers[self.timed.performer]
        names = {"ear": ("left_ear", "right_ear"), "worn": ("eyes", "left_ear")}.get(landmark, (landmark,))
        points = np.array([performer.landmark(name) for name in names])[None]
        if performer.motion:
            points = transform(performer.motion.at(self.motion.times[self.frames])[1], points)
        gaps = self.shape.surface.closest(transform(np.linalg.inv(self.placed), points).reshape(-1, 3))[0]
        if gaps.min() > AT_THE_FACE[landmark]:
            place = "head" if landmark == "worn" else landmark
            yield f"{self.name} stops {100 * gaps.min():.0f} cm short of the {place}"

    def _at_rest(self) -> Iterator[str]:
        step, prop, table = self.timed.step, self.timed.prop, self.scene.table_height
        released = max((h.end for h in self.motion.holdings if h.prop is prop and h.start < self.timed.end), default=0)
        frame = min(int(np.searchsorted(self.motion.times[self.frames], released)), len(self.frames) - 1)
        if released > self.timed.end:
            yield f"{self.name} is not let go"
        elif step.target and self._gaps(np.array([frame]))[0] > AIRBORNE:
            yield f"{self.name} does not come to rest on '{step.target}'"
        elif step.target and self._is_on_the_rim(frame):
            yield f"{self.name} is left on the rim of '{step.target}'"
        elif not step.target and table is not None and not self._is_supported(frame, table):
            yield f"{self.name} is let go in the air"

    def _is_on_the_rim(self, frame: int) -> bool:
        """Return whether the prop would fit into its target's mouth, but has its middle outside it."""
        mouth, points = (
            mouth_of(self.target.surface, self.target_poses[frame]),
            transform(self.placed[frame], self.shape.outline),
        )
        middle = transform(self.placed[frame], self.shape.centroid[None])[0]
        outside = length((middle - mouth.centre)[:2]) > INSIDE * mouth.radius
        return mouth.takes(points, self.scale) and bool(outside and points[:, 2].min() > mouth.centre[2] - DIPPED)

    def _is_supported(self, frame: int, table: float) -> bool:
        """Return whether the prop is on the table, level with where it first rested, or on some object."""
        lowest, prop = self._lowest(frame), self.timed.prop
        level = prop.has_rested and abs(lowest - self._floor()) < AIRBORNE
        if level or abs(lowest - table / self.scale) < AIRBORNE:
            return True
        points = transform(self.placed[frame], self.shape.outline)
        poses = {each: poses[self.frames[frame], None] for each, poses in self.motion.poses.items()}
        world = self.scene.still(np.array([points.min(axis=0), points.max(axis=0)])) + self.scene.movable(poses, [prop])
        return bool(world.closest(points)[0].min() < AIRBORNE * self.scale)
