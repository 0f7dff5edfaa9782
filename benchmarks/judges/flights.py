"""Whether a prop leaves the hand as a thrown one does, flies, and gets where it should. The scenery is the "table"."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

import igl
import numpy as np
import trimesh
from scipy.ndimage import maximum_filter1d

from handful.engine.arrays import UP, Array, length

from .shots.contacts import TOUCH, Contacts
from .shots.footage import MOVING, Fault, Rigid, runs
from .shots.physics import SLIP, beyond, jumps, physical_faults
from .shots.solids import Solid

Goal = Literal["rest", "in", "hit", "fetched", "same hand", "other hand", "both hands", "partner"]

GRAVITY = np.array([0, 0, -9.81])
LEAST_FRAMES = 3  # of a flight, out of every hand
BALLISTIC = 0.0015  # metres a frame squared, by which the centre's acceleration may differ from gravity's: 1.35 m/s²
SPEED_JUMP, SPEED_JUMP_SHARE = 0.3, 0.15  # m/s, and of the speed, by which the velocity may change at the release
HANDS_SHARE = 0.7  # of the prop's speed, that the hand must have had
SNAP = 4  # frames round a release or a catch in which only the wrist must be smooth
FASTEST = 16.0  # m/s of any joint of a hand, then
GIVE, GIVE_FRAMES = 0.02, 8  # metres that a caught prop must go on, within so many frames
LIFTED = 0.05  # metres


def _gaps(prop: Rigid, mesh: Rigid | trimesh.Trimesh) -> Array:
    """Return the (T,) distances from the prop to a still mesh."""
    corners = prop.corners[:: len(prop.corners) // 150 + 1]
    points = np.ascontiguousarray(corners @ prop.poses[:, :3, :3].swapaxes(1, 2) + prop.poses[:, None, :3, 3])
    squares = igl.point_mesh_squared_distance(points.reshape(-1, 3), np.array(mesh.vertices), np.array(mesh.faces))[0]
    return np.sqrt(squares.reshape(len(points), -1).min(axis=1))


def _centre(prop: Rigid, free: Array, fps: float) -> Array:
    """Return the (T, 3) path of the point of the prop that comes nearest to falling freely in some frames."""
    bends, middle = np.diff(prop.poses, 2, axis=0)[free - 1, :3], prop.centre[0]
    missed = GRAVITY / fps**2 - bends @ np.r_[middle, 1]
    # The pull towards its middle settles what a flight without spin leaves open.
    rows, values = np.r_[bends[..., :3].reshape(-1, 3), 0.01 * np.eye(3)], np.r_[missed.ravel(), 0, 0, 0]
    return prop.path(middle + np.linalg.lstsq(rows, values, rcond=None)[0])


def flight_faults(
    contacts: Contacts, name: str, goal: Goal, target: trimesh.Trimesh | None
) -> tuple[list[Fault], Array]:
    """Return the faults of a shot with one flight, and the frames of that."""
    footage, prop, held = contacts.footage, contacts.footage.props[name], contacts.held(name)
    gaps = _gaps(prop, footage.table)
    loose = [run for run in runs(~held) if run[0] > 0 and len(run) >= LEAST_FRAMES and gaps[run[0]] > TOUCH]
    if not loose:
        return [Fault("goal", f"{name} never flies", 0)], np.zeros(0, int)
    flight = loose[0]
    # Between two frames there can be an impact only if the prop has the time to get to the scenery and back.
    travel = maximum_filter1d(prop.steps, 3)[1:] + length(GRAVITY) / footage.fps**2
    is_loose = np.isin(np.arange(len(held)), flight)
    is_clear = (gaps[:-1] + gaps[1:] > travel + 2 * TOUCH) & is_loose[:-1] & is_loose[1:]
    free = np.flatnonzero(is_clear[:-1] & is_clear[1:]) + 1
    centre = _centre(prop, free, footage.fps)
    astray = np.zeros(len(held))
    astray[free] = length(np.diff(centre, 2, axis=0)[free - 1] - GRAVITY / footage.fps**2)
    faults = [
        *beyond("not ballistic", name, astray, BALLISTIC),
        *_release(contacts, name, centre, flight[0] - 1),
        *_goal(contacts, prop, goal, target, flight, centre),
        *_unclean(contacts, name, flight),
    ]
    return faults, flight


def _release(contacts: Contacts, name: str, centre: Array, last: int) -> Iterator[Fault]:
    """Yield what is wrong with a release. The fingers may leave the prop up to two frames before or after it goes."""
    fps, frames = contacts.footage.fps, slice(last - 3, last + 4)
    velocities = np.diff(centre[frames], axis=0) * fps
    pushes = length(np.diff(velocities, axis=0) - GRAVITY / fps)  # the change that is not gravity's
    speed = float(length(velocities).max())
    # A hand's push dies away. A pop is a push that is larger than the one before it.
    jump = float(np.diff(pushes).max())
    if jump > SPEED_JUMP + SPEED_JUMP_SHARE * speed:
        yield Fault("release", f"the speed of {name} jumps by {jump:.2f} m/s", last)
    thrower = min(contacts.footage.limbs, key=lambda limb: contacts.grips[limb, name].gaps[last])
    hand = float(length(np.diff(thrower.joints[frames], axis=0)).max()) * fps
    if hand < HANDS_SHARE * (launched := float(length(velocities[2]))) - SPEED_JUMP:
        yield Fault("release", f"{name} leaves at {launched:.1f} m/s, and the hand has {hand:.1f} m/s", last)


def _goal(
    contacts: Contacts, prop: Rigid, goal: Goal, target: trimesh.Trimesh | None, flight: Array, centre: Array
) -> Iterator[Fault]:
    name, end = prop.name, int(flight[-1])

    def hands(frame: int) -> set[tuple[str, str]]:
        return {(x.performer, x.side) for x in contacts.footage.limbs if contacts.grips[x, name].gaps[frame] < TOUCH}

    if goal in ("rest", "in", "hit", "fetched") and not (prop.steps[end] < MOVING and contacts.supported(name)[end]):
        yield Fault("goal", f"{name} does not come to rest", end)
    if goal == "in" and target:
        under = Solid(target.vertices, target.faces).cast(prop.centre[-1:], -UP[None])[0]
        if not (np.isfinite(under) and prop.centre[-1, 2] < target.bounds[1, 2]):
            yield Fault("goal", f"{name} does not end in its target", end)
    if goal == "hit" and target and _gaps(prop, target)[flight].min() > TOUCH:
        yield Fault("goal", f"{name} is never seen to touch its target", end)
    if goal == "fetched" and not (hands(-1) and prop.centre[-1, 2] > prop.centre[end, 2] + LIFTED):
        yield Fault("goal", f"{name} is not picked up again", end)
    if goal in ("same hand", "other hand", "both hands", "partner"):
        before, after = hands(flight[0] - SNAP), hands(-1)
        partners = {who for who, _ in after}.isdisjoint(who for who, _ in before)
        is_right = {"same hand": after == before, "other hand": after.isdisjoint(before), "both hands": len(after) == 2}
        if not after or not is_right.get(goal, partners) or contacts.supported(name)[flight[0] :].any():
            yield Fault("goal", f"{name} is not caught by the {goal}", end)
        elif length(centre[end + 1 : end + GIVE_FRAMES] - centre[end + 1]).max() < GIVE:
            yield Fault("goal", "the catch does not give", end)


def _unclean(contacts: Contacts, name: str, flight: Array) -> Iterator[Fault]:
    """Yield the faults that any shot can have, but for what belongs to a flight.

    That is the prop's moving without a hand, its impacts, and the fingers' speed at the release and the catch.
    """
    footage, frames = contacts.footage, np.arange(contacts.footage.frame_count)
    yield from (each for each in physical_faults(contacts) if each.kind not in ("jump", "no hand on prop", "slip"))
    snapping = (np.abs(frames[:, None] - flight[[0, -1]]) <= SNAP).any(axis=1)
    in_hand = ~(snapping | np.isin(frames, flight))
    prop, held = footage.props[name], contacts.held(name)
    if (hangs := in_hand & ~held & ~contacts.supported(name)).any():
        yield Fault("no hand on prop", f"{name} hangs in the air", int(hangs.argmax()))
    grips = [contacts.grips[limb, name] for limb in footage.limbs]
    for run in runs(in_hand & held):
        slips = np.min(
            [np.where(grip.gaps[run] < TOUCH, grip.slips[run] - grip.slips[run[0]], np.inf) for grip in grips], 0
        )
        yield from beyond("slip", name, slips, SLIP)
    paths = [(name, prop.box, in_hand), *((limb.hand.name, limb.joints, ~snapping) for limb in footage.limbs)]
    for title, path, smooth in paths:
        for run in (run for run in runs(smooth) if len(run) > 2 * SNAP):
            yield from (
                Fault(x.kind, x.detail, x.frame + run[0]) for x in jumps({title: path[run]}, footage.fps, FASTEST)
            )
    for limb in footage.limbs:
        yield from jumps({f"{limb.hand.name}'s wrist": limb.joints[:, :1]}, footage.fps, FASTEST)
