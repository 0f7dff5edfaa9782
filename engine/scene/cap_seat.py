"""Where a cap that has come off sits on its bottle or jar."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, length, rigid, transform
from .detect.profile import find_axis
from .detect.samples import SurfaceSamples
from .detect.vessel import VesselDetector
from .prop import Prop
from .scene import Target

SEATED_GAP = 0.0005  # metres that are left between a cap and the rim under it


@dataclass(frozen=True, eq=False)
class Seat:
    """In the user's space, with the vessel where it is at the first frame."""

    motion: Array  # (4, 4) that takes the cap there from its own first pose, but for a turn about the neck
    centre: Array  # (3,) on the neck's axis
    up: Array  # (3,) along that


@lru_cache(4)
def seat_of(cap: Prop, target: Target, scale: float) -> Seat:
    """Return a cap's seat: where it was at the first frame if it is the target's own piece, or else by their shapes."""
    vessel = target.prop or Prop(target.mesh.name, (target.mesh,), "bottle")
    parts = vessel.parts(scale) if vessel.parts(scale).opening else Prop(vessel.name, vessel.links, "jar").parts(scale)
    assert parts.opening
    up, centre = parts.opening.normal, vessel.origin + scale * parts.opening.centre
    if cap.parent is vessel:
        return Seat(np.eye(4), cap.box.mean(axis=0), up)
    shape = cap.shape(scale)
    profile = VesselDetector().upright(find_axis(SurfaceSamples(shape.points, shape.normals, shape.piece_of)))
    # A hollow cap goes on by its open end, and a solid one as it stands.
    turn = Rotation.align_vectors(up, -profile.up if profile.is_open else profile.up)[0].as_matrix()
    inside = profile.at(profile.top - profile.depth if profile.is_open else 0.0)
    return Seat(rigid(turn, centre + scale * SEATED_GAP * up - turn @ (cap.origin + scale * inside)), centre, up)


def off_seat(seat: Seat, cap: Prop, motion: Array) -> float:
    """Return how far a cap is from its seat, at a (4, 4) motion against the vessel. A turn about the neck is free."""
    points = cap.vertices[:: len(cap.vertices) // 200 + 1]
    now, wanted = (transform(each, points) - seat.centre for each in (motion, seat.motion))
    radii = [length(np.cross(each, seat.up)) for each in (now, wanted)]
    return float(np.hypot((now - wanted) @ seat.up, radii[0] - radii[1]).max())
