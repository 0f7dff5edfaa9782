"""A path in world space as keys on an object, whatever its parents, origin, scale and rotation mode.

Where keys on the object could not give that path, or would disturb the user's own set-up, they go on an empty,
the carrier, that moves the object through a Child Of constraint.
"""

from __future__ import annotations

from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Euler

from ...engine.arrays import Array, length, transform
from .. import names
from ..changes.checksums import remember
from ..curves import blending_of, curves_of, is_endless, playing_strips, solo_track
from ..scene.parents import fixed_parent_space
from ..scene.units import go_to_frame, metres_per_unit, world_matrices
from .collection import add_object
from .keyer import Keyer, OwnKeys, keyed_after, values_at
from .layering import PLAIN
from .rotations import rotation_channels, rotation_path
from .splice import can_splice
from .thinning import BODY_TOLERANCE, Channels, Group
from .ties import Tie, tie_channels

TRANSFORMS = ("location", "rotation_", "scale", "delta_")  # how their data paths begin
SHEAR = 1e-4  # a tenth of a millimetre in a metre


def key_path(
    context: bpy.types.Context,
    keyer: Keyer,
    obj: bpy.types.Object,
    path: Array,
    corners: Array,
    ties: Sequence[Tie],
    bones: OwnKeys,
) -> bool:
    """Key (T, 4, 4) world matrices. Returns whether the object's own animation takes over afterwards.

    `corners` are (N, 3) points of the world that span the whole prop at the first frame.
    An armature's `bones` are keyed in the same Action.
    """
    start, points = keyer.take.start, transform(path @ np.linalg.inv(path[0]), corners)

    def groups(channels: Channels, world: Array, local: Array) -> list[Group]:
        unit, scales = metres_per_unit(context.scene), [length(matrix[0, :3, :3].T).min() for matrix in (world, local)]
        radius = unit * length(points - world[:, None, :3, 3]).max()
        levers = dict.fromkeys(channels, radius) | {
            "location": unit * scales[0] / scales[1],
            "scale": radius / scales[1],
        }
        return [Group(levers, BODY_TOLERANCE * keyer.scale, keyer.frames)]

    if plays_keys_as_given(obj) and not ties:
        local = np.linalg.inv(_parent_spaces(context, obj, start, len(path))) @ path
        if channels := _channels(obj, local, start, SHEAR):
            resumes = keyed_after(_transform_curves(obj), keyer.last_frame(obj))
            keyer.key(
                obj,
                channels | bones.channels,
                [*groups(channels, path, local), *bones.groups],
                resumes,
                only=bones.only,
            )
            return resumes
    if bones.channels:
        keyer.key(obj, bones.channels, bones.groups, only=bones.only)
    keyer.still(obj)
    carrier = _carrier(context, keyer, obj, path[0, :3, 3])
    present, carrier_path = world_matrices(context, [obj, carrier], start, len(path))
    resumes = _animated_after(obj, max(keyer.last_frame(carrier), keyer.last_frame(obj)))
    world = path @ np.linalg.inv(present) @ carrier_path
    influences, parents, jumps = tie_channels(keyer.transaction, carrier, ties, len(path))
    local = np.linalg.inv(parents) @ world
    channels = _channels(carrier, local, start, np.inf)
    keyer.key(carrier, channels | influences, groups(channels, world, local), resumes, jumps)
    return resumes


def _transform_curves(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    return [curve for curve in curves_of(obj) if curve.data_path.startswith(TRANSFORMS)]


def plays_keys_as_given(obj: bpy.types.Object, within_limits: bool = False) -> bool:
    """Return whether keys on an object would give their pose. Limits do not change keys that stay `within_limits`."""
    if any(each.enabled and not (within_limits and each.type.startswith("LIMIT")) for each in obj.constraints):
        return False
    animation = obj.animation_data
    return not animation or not (
        playing_strips(obj)
        or solo_track(obj)
        or blending_of(obj) != PLAIN
        or any(driver.data_path.startswith(TRANSFORMS) for driver in animation.drivers)
        or any(curve.data_path.startswith("delta_") or not can_splice(curve) for curve in _transform_curves(obj))
    )


def _animated_after(obj: bpy.types.Object, frame: int) -> bool:
    curves = _transform_curves(obj)
    return (
        is_endless(curves)
        or keyed_after(curves, frame)
        or any(strip.frame_end > frame for strip in playing_strips(obj))
    )


def _parent_spaces(context: bpy.types.Context, obj: bpy.types.Object, start: int, count: int) -> Array:
    """Return (T, 4, 4) or (4, 4): from the object's own transform to the world."""
    if (space := fixed_parent_space(obj)) is not None:
        return space
    spaces = []
    for frame in range(start, start + count):
        go_to_frame(context.scene, frame)
        spaces.append(np.array(obj.matrix_world) @ np.linalg.inv(obj.matrix_basis))
    return np.array(spaces)


def _channels(obj: bpy.types.Object, local: Array, start: int, most_shear: float) -> Channels:
    """Return the keys that give (T, 4, 4) values of `matrix_basis`; none if those are sheared."""
    mode = obj.rotation_mode
    previous = values_at(obj, [rotation_path(mode), "scale"], start)
    delta_scale = np.array(obj.delta_scale)
    scales = np.copysign(np.linalg.norm(local[:, :3, :3], axis=1), previous["scale"] * delta_scale)
    rotations = local[:, :3, :3] / scales[:, None]
    if np.abs(np.swapaxes(rotations, 1, 2) @ rotations - np.eye(3)).max() > most_shear:
        return {}
    rotations = delta_rotation(obj).T @ rotations
    channels = {
        "location": local[:, :3, 3] - np.array(obj.delta_location),
        rotation_path(mode): rotation_channels(rotations, mode, previous[rotation_path(mode)]),
    }
    scale_is_keyed = any(curve.data_path == "scale" for curve in curves_of(obj))
    if scale_is_keyed or not np.allclose(scales / delta_scale, previous["scale"], rtol=SHEAR, atol=0):
        channels["scale"] = scales / delta_scale
    return channels


def delta_rotation(obj: bpy.types.Object) -> Array:
    if obj.rotation_mode == "AXIS_ANGLE":
        return np.eye(3)
    if obj.rotation_mode == "QUATERNION":
        return np.array(obj.delta_rotation_quaternion.normalized().to_matrix())
    return np.array(Euler(obj.delta_rotation_euler, obj.rotation_mode).to_matrix())


def _carrier(context: bpy.types.Context, keyer: Keyer, obj: bpy.types.Object, pivot: Array) -> bpy.types.Object:
    last = obj.constraints[-1] if obj.constraints else None
    # A copy of a prop shares the original's carrier, and needs one of its own.
    if last and last.type == "CHILD_OF" and last.enabled and last.target and last.target.get(names.CARRIES) == obj:
        return last.target
    carrier = add_object(context, keyer.transaction, f"{obj.name} Carrier", None, "carrier")
    carrier[names.CARRIES] = obj
    carrier.location, carrier.rotation_mode = pivot, "QUATERNION"
    carrier.empty_display_size = max(obj.dimensions) or obj.empty_display_size
    constraint = obj.constraints.new("CHILD_OF")
    keyer.transaction.on_failure(lambda: obj.constraints.remove(constraint))
    constraint.name, constraint.target = "Handful Carrier", carrier
    constraint.inverse_matrix, constraint.set_inverse_pending = carrier.matrix_basis.inverted(), False
    remember(carrier)
    keyer.take.created.append(carrier)
    return carrier
