"""The prop's way from one pose to another: an arc, over the table and round what is in the way."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, rigid, transform, unit
from ..workspace import Workspace
from .easing import arrive, ease

Glide = Callable[[Array, Array], Array]  # as PropMove.apply

# Detours in the order in which they are tried: (up, sideways, towards the performer).
DETOURS = np.array(
    [(0, 0, 0), (0.03, 0, 0), (0.07, 0, 0), (0.13, 0, 0), (0.05, 0, 0.12), (0.22, 0, 0), (0.05, 0.15, 0), (0.05, -0.15, 0), (0.35, 0, 0), (0.2, 0, 0.25)]
)  # fmt: skip


def glide(start: Array, end: Array, pivot: Array, bulge: Array, leaves: bool = False, lands: bool = False) -> Glide:
    """`pivot` is the prop's point that follows the arc. A prop `leaves` its support upwards, and `lands` downwards."""
    turn = Rotation.from_matrix(end[:3, :3] @ start[:3, :3].T).as_rotvec()
    shift = (transform(end, pivot[None]) - transform(start, pivot[None]))[0]
    overshoot = 0.0 if lands else min(0.03, 0.005 / (length(shift) + 1e-6))

    def apply(time: Array, poses: Array) -> Array:
        gone = arrive(time)
        across = arrive(np.clip((time - 0.07 * leaves) / (1 - 0.07 * leaves - 0.14 * lands), 0, 1), overshoot)
        moved = np.c_[across, across, arrive(time, overshoot)] * shift + (4 * gone * (1 - gone))[:, None] * bulge
        # The turn trails the travel a little, as a wrist trails its arm.
        turning = ease(time, 0.14 if leaves else 0.04, 0.8 if lands else 1.0)
        rotation = Rotation.from_rotvec(turning[:, None] * turn).as_matrix() @ poses[:, :3, :3]
        return rigid(rotation, transform(poses, pivot[None])[:, 0] + moved - rotation @ pivot)

    return apply


def intrusion(workspace: Workspace, poses: Array, spheres: Array, radii: Array) -> Array:
    """(T,) how far the prop in each pose, with (N, 3) spheres that ride on it, is into the table or an obstacle."""
    depth, centres = np.zeros(len(poses)), transform(poses, spheres)
    if workspace.table_height is not None:
        lowest = np.c_[transform(poses, workspace.prop.outline)[..., 2], centres[..., 2] - radii + 0.001].min(axis=1)
        depth = np.maximum(depth, workspace.table_height - lowest)
    if workspace.to_obstacles:
        depth = np.maximum(depth, (radii - workspace.to_obstacles(centres)[0]).max(axis=1, initial=0))
    if workspace.to_barriers:
        gaps = workspace.to_barriers(transform(poses, workspace.prop.points[::100]))[0]
        depth = np.maximum(depth, 0.006 - gaps.min(axis=1))
    return depth


def clear_glide(
    workspace: Workspace,
    before: Array,
    start: Array,
    end: Array,
    pivot: Array,
    riders: tuple[Array, Array],
    leaves: bool,
    lands: bool,
    rng: np.random.Generator,
) -> Glide:
    """The lowest arc that is clear. `before` is where the prop would be without it, at evenly spaced times."""
    shift = (transform(end, pivot[None]) - transform(start, pivot[None]))[0]
    forward, span = workspace.performer.forward, float(length(shift))
    sideways = np.cross(UP, forward)
    # Things swing about the elbow, so they bow upwards when they travel and outwards when they rise.
    bow = 0.13 * length(shift[:2]) * UP + 0.08 * abs(shift[2]) * forward + span * rng.normal(0, 0.025) * sideways
    if leaves and lands:
        bow = bow + 0.04 * UP
    times = np.linspace(0, 1, len(before))
    unavoidable = intrusion(workspace, np.array([before[0], end]), *riders)
    allowed = np.maximum(unavoidable[0] * (times < 0.25), unavoidable[1] * (times > 0.75))
    best = None
    for detour in DETOURS @ np.array([UP, unit(sideways), -forward]):
        move = glide(start, end, pivot, bow + detour, leaves, lands)
        depth = np.maximum(intrusion(workspace, move(times, before), *riders) - allowed - 2e-4, 0).sum()
        if best is None or depth < best[0]:
            best = (depth, move)
        if depth == 0:
            break
    assert best
    return best[1]
