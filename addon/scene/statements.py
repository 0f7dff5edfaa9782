"""What a scene states about a part's joint: constraints, locked channels, rigid bodies and keys."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion
from scipy.spatial.transform import Rotation

from ...engine.arrays import Array, length, rigid, unit
from ...engine.scene.joint import Joint, Statement
from ..curves import action_of, curves_in, slot_of, strip_slot, tracks_of
from ..takes import store
from ..takes.record import Take
from .kept_joints import in_metres, remembered_joint, set_joint_of
from .nodes import Node
from .units import metres_per_unit

LOCKED = 1e-4  # radians or scene units between two limits that hold a channel still
LEAST_TURN, LEAST_SLIDE = np.radians(3), 0.001  # radians and metres that keys must cover to state a joint
KEYS_ASTRAY = 0.03  # of how far they move a part: how far keys may leave one hinge or one line
KEY_SAMPLES = 24
BY_PHYSICS = {"HINGE": "a rigid body hinge", "SLIDER": "a rigid body slider"}
BY_KEYS, BY_LOCKS = "its keys", "locked channels"


class StatementReader:
    """The scene must be at the clip's first frame."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self._scene, self._unit = scene, metres_per_unit(scene)

    @cached_property
    def _takes(self) -> list[Take]:
        return store.load(self._scene)

    @cached_property
    def _links(self) -> list[bpy.types.Object]:
        """The objects that have a rigid body hinge or slider."""
        world = self._scene.rigidbody_world
        holders = world.constraints.objects if world and world.constraints else ()
        return [
            obj for obj in holders if (link := obj.rigid_body_constraint) and link.enabled and link.type in BY_PHYSICS
        ]

    def read(self, node: Node) -> Joint | Statement | None:
        """Return a node's whole joint if Set Joint or a take has settled it, or else what the scene says of it."""
        if np.linalg.det(node.world) == 0:
            return None
        if joint := set_joint_of(node, self._unit):
            return joint
        kept = remembered_joint(self._takes, node, self._unit)
        stated = self.scene_says(node)
        if kept is None or stated is None:
            return stated or (kept if kept and kept.stated_by in ("", BY_KEYS) else None)
        # A constraint's limits hold in any pose. Those of physics count from where the simulation starts.
        is_same = kept.stated_by == stated.by and stated.axis is not None and abs(kept.axis @ stated.axis) > 1 - LOCKED
        if not (is_same or (stated.is_hint and not kept.stated_by)):
            return stated
        if stated.by.startswith("Limit") and stated.limits and stated.axis is not None:
            limits = np.sort(np.array(stated.limits) * (kept.axis @ stated.axis))
            return kept if np.allclose(limits, (kept.low, kept.high), atol=10 * LOCKED) else stated
        return kept

    def scene_says(self, node: Node) -> Statement | None:
        return self._limits(node) or self._physics(node) or self._locks(node) or self._keys(node)

    def _limits(self, node: Node) -> Statement | None:
        limits = (each for each in node.holder.constraints if each.type in ("LIMIT_ROTATION", "LIMIT_LOCATION"))
        return next(filter(None, (self._limit(node, each) for each in limits if each.enabled and each.influence)), None)

    def _limit(self, node: Node, constraint: bpy.types.Constraint) -> Statement | None:
        """Return the joint of a constraint that leaves one axis a range, or holds two still."""
        turns, holder = constraint.type == "LIMIT_ROTATION", node.holder
        flags = ("use_limit_{}",) if turns else ("use_min_{}", "use_max_{}")
        limited = np.array([all(getattr(constraint, flag.format(axis)) for flag in flags) for axis in "xyz"])
        limits = np.array([[getattr(constraint, f"{end}_{axis}") for end in ("min", "max")] for axis in "xyz"])
        locks = np.array(holder.lock_rotation if turns else holder.lock_location)
        held = np.where(limited, limits[:, 1] - limits[:, 0] < LOCKED, locks)
        free = np.flatnonzero(limited & ~held if (limited & ~held).any() else ~held)
        if len(free) != 1:
            return None
        index, space = int(free[0]), self._constraint_space(node, constraint)
        matrix, frame = np.linalg.pinv(space) @ node.world, in_metres(space, self._unit)
        if turns:
            order = getattr(constraint, "euler_order", "AUTO")
            order = _euler_order(holder) if order == "AUTO" else order
            euler = Matrix(matrix).to_euler(order, Euler(limits.mean(axis=1) * limited, order))
            stated, value, factor = self._hinge(node, frame, euler, index, "Limit Rotation"), euler[index], 1.0
        else:
            stated = Statement("Limit Location", "slide", unit(frame[:3, index]), is_hint=held.sum() < 2)
            value, factor = matrix[index, 3], float(length(frame[:3, index]))
        low, high = factor * (limits[index] - value)
        return replace(stated, limits=(low, high) if limited[index] else None, rest=-factor * value)

    def _constraint_space(self, node: Node, constraint: bpy.types.Constraint) -> Array:
        """Return the (4, 4) transform to the world from the space in which a constraint measures."""
        if constraint.owner_space == "CUSTOM" and constraint.space_object:
            return Node(constraint.space_object, constraint.space_subtarget).world
        if constraint.owner_space == "POSE":
            return np.array(node.object.matrix_world)
        return np.eye(4) if constraint.owner_space == "WORLD" else node.space

    def _hinge(self, node: Node, frame: Array, euler: Euler, index: int, by: str) -> Statement:
        axis = Joint("hinge", axis=euler_axis(euler, index)).moved(frame).axis
        return Statement(by, "hinge", axis, node.world[:3, 3] * self._unit)

    def _locks(self, node: Node) -> Statement | None:
        """Return the joint of a node that has one channel left free. Two locks alone are only a hint."""
        holder, frame = node.holder, in_metres(node.space, self._unit)
        turns, moves = (np.flatnonzero(~np.array(locks)) for locks in (holder.lock_rotation, holder.lock_location))
        is_pinned = not len(moves) or (node.bone and holder.bone.use_connect)
        if len(turns) == 1 and (is_pinned or len(moves) == 3):
            euler = Matrix(node.local).to_euler(_euler_order(holder))
            stated = self._hinge(node, frame, euler, int(turns[0]), BY_LOCKS)
            return replace(stated, rest=-euler[turns[0]], is_hint=not is_pinned)
        if len(moves) == 1 and len(turns) in (0, 3):
            return Statement(BY_LOCKS, "slide", unit(frame[:3, moves[0]]), is_hint=bool(len(turns)))
        return None

    def _physics(self, node: Node) -> Statement | None:
        """Return the rigid body hinge or slider on which an object is the body that moves, or else the smaller."""
        for holder in () if node.bone else self._links:
            link = holder.rigid_body_constraint
            bodies = [obj for obj in (link.object1, link.object2) if obj and obj.rigid_body]
            if len(bodies) < 2 or node.object != min(bodies, key=_firmness):
                continue
            frame, by = in_metres(np.array(holder.matrix_world), self._unit), BY_PHYSICS[link.type]
            is_first = node.object == link.object1
            if link.type == "HINGE":
                limits = (link.limit_ang_z_lower, link.limit_ang_z_upper) if link.use_limit_ang_z else None
                return Statement(
                    by, "hinge", unit(frame[:3, 2]) * (1 if is_first else -1), frame[:3, 3], limits, rest=0.0
                )
            low, high = self._unit * link.limit_lin_x_lower, self._unit * link.limit_lin_x_upper
            axis = unit(frame[:3, 0]) * (-1 if is_first else 1)
            return Statement(by, "slide", axis, limits=(low, high) if link.use_limit_lin_x else None, rest=0.0)
        return None

    def _keys(self, node: Node) -> Statement | None:
        """Return the hinge or the line that the user's own keys keep a node on."""
        if (poses := self._keyed_poses(node)) is None:
            return None
        motions = in_metres(node.space, self._unit) @ poses @ np.linalg.inv(in_metres(node.world, self._unit))
        origin = np.r_[node.world[:3, 3] * self._unit, 1]
        turns, shifts = Rotation.from_matrix(motions[:, :3, :3]).as_rotvec(), (motions @ origin - origin)[:, :3]
        if length(turns).max() > LEAST_TURN:
            axis = unit(turns[length(turns).argmax()])
            levers = (np.eye(3) - motions[:, :3, :3]).reshape(-1, 3)
            joint = Joint("hinge", origin[:3] + np.linalg.lstsq(levers, shifts.ravel(), rcond=KEYS_ASTRAY)[0], axis)
        elif length(shifts).max() > LEAST_SLIDE:
            joint = Joint("slide", origin[:3], unit(shifts[length(shifts).argmax()]))
        else:
            return None
        values = joint.value_of(motions)
        probes = origin[:, None] + np.eye(4, 3) * max(node.object.dimensions.length * self._unit, LEAST_SLIDE)
        astray, moved = (
            np.abs(change @ probes).max() for change in (motions - joint.motion(values), motions - np.eye(4))
        )
        if astray > KEYS_ASTRAY * moved:
            return None
        limits, pivot = (min(values.min(), 0), max(values.max(), 0)), joint.pivot if joint.kind == "hinge" else None
        return Statement(BY_KEYS, joint.kind, joint.axis, pivot, limits, rest=values[0], is_hint=True)

    def _keyed_poses(self, node: Node) -> Array | None:
        """Return (T, 4, 4) local matrices through the user's own Action or first strip, if that moves the node."""
        obj, holder = node.object, node.holder
        if not obj.animation_data:
            return None
        own = [binding for take in self._takes for binding in take.bindings if binding.object == obj]
        ours = {binding.action for binding in own if not binding.users_own}
        actions = [(action_of(obj), slot_of(obj)), *((binding.before, binding.before_slot) for binding in own)]
        actions += [(strip.action, strip_slot(strip)) for track in tracks_of(obj) for strip in track.strips]
        turn = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(
            holder.rotation_mode, "rotation_euler"
        )
        channels = {node.path(name): name for name in ("location", turn)}
        for action, slot in (pair for pair in actions if pair[0] and pair[0] not in ours):
            if curves := [
                each for each in curves_in(action, slot) if each.data_path in channels and each.keyframe_points
            ]:
                keyed = np.unique([key.co.x for curve in curves for key in curve.keyframe_points])
                frames = np.union1d(
                    keyed[:: len(keyed) // KEY_SAMPLES + 1], np.linspace(keyed[0], keyed[-1], KEY_SAMPLES)
                )
                rows = {name: np.array([getattr(holder, name)] * len(frames), float) for name in channels.values()}
                for curve in curves:
                    rows[channels[curve.data_path]][:, curve.array_index] = list(map(curve.evaluate, frames))
                turns = np.array([_turn(row, holder.rotation_mode) for row in rows[turn]])
                return rigid(turns * np.array(holder.scale), rows["location"])
        return None


def euler_axis(euler: Euler, index: int) -> Array:
    """Return the (3,) axis, in the parent's space, about which one of three Euler angles turns."""
    later = Euler(
        [angle * (euler.order.index(axis) > euler.order.index("XYZ"[index])) for angle, axis in zip(euler, "XYZ")],
        euler.order,
    )
    return np.array(later.to_matrix())[:, index]


def _euler_order(holder: bpy.types.Object | bpy.types.PoseBone) -> str:
    return holder.rotation_mode if len(holder.rotation_mode) == len("XYZ") else "XYZ"


def _turn(values: Array, mode: str) -> Array:
    if mode == "QUATERNION":
        return np.array(Quaternion(values).normalized().to_matrix())
    return np.array((Quaternion(values[1:], values[0]) if mode == "AXIS_ANGLE" else Euler(values, mode)).to_matrix())


def _firmness(obj: bpy.types.Object) -> tuple[bool, float]:
    return obj.rigid_body.type != "ACTIVE", obj.dimensions.length
