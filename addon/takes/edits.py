"""Whether the user has worked on a take since it was baked."""

from __future__ import annotations

import hashlib

import bpy

from .. import names
from ..curves import action_of, curves_of, key_modes, key_points
from .record import Take


def fingerprint(obj: bpy.types.Object) -> str:
    digest = hashlib.sha256()
    for curve in curves_of(obj):
        modes = key_modes(curve, "interpolation")
        digest.update(repr((curve.data_path, curve.array_index, curve.mute, len(curve.modifiers))).encode())
        for array in (modes, *(key_points(curve, name) for name in ("co", "handle_left", "handle_right"))):
            digest.update(array.tobytes())
    if names.role(obj) == "rig":
        constraints = sum(len(owner.constraints) for owner in (obj, *obj.pose.bones))
        digest.update(repr((constraints, obj.parent is None, obj.matrix_basis[:])).encode())
    return digest.hexdigest()[:16]


def is_edited(take: Take) -> bool:
    return any(
        binding.action is None or action_of(obj) != binding.action or fingerprint(obj) != binding.fingerprint
        for binding in take.bindings
        if (obj := binding.object) and obj.users_collection
    )
