"""Segments in which the prop moves: a batch is sampled, and ranked by the arms, the obstacles and the action."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, distinct, transform
from ...grasp.stability import MOST_FORCE, NO_CONTACTS, grip_force
from ...maths.jitter import jitter
from ...plan.actions import ACTIONS
from ..scripted.put_down import resting_place
from ..waypoints import WaypointPoses
from .context import SegmentContext
from .face import brought_to_face
from .fidelity import ActionFidelity
from .models import SampleBatch
from .pacing import Clock, clock_of
from .prop_path import SmoothedPath, prop_path
from .segment import ACTS, CHECK_FPS

BATCH = {32: 8, 96: 5}  # samples, by the segment's number of frames
MOST_STRAIN = 0.99  # the share of its range that a joint of the arm may use
MOST_JITTER = 0.0018  # metres, as `jitter` measures it
MOST_MISS = 1.0  # as ActionFidelity measures it; an act that is further from its action is dropped
STEADY = 0.9995  # the cosine of the largest tilt at which a prop counts as standing as it stood
MISS_COST = 2  # per unit of that, against 1 for an arm at its limit throughout
INTRUSION_SCALE = 0.004  # metres into an obstacle that cost 1
AIRBORNE = 0.004  # metres above the table, from which the hands bear the prop
LIFT_OFF = 0.001  # metres above the table at which a lift begins
GRAVITY_SPACING = 0.25  # between the unit directions of gravity that a grasp is tested against
OVERLAP = 0.2  # seconds before the prop stops at which the next segment may begin
EARLIEST = 0.9  # seconds by which a segment may start before the last one ends, stillness included
USUAL_SECONDS = 0.9  # as a waypoint's, for a move that has none


@dataclass(frozen=True, eq=False)
class Carry:
    """One sample of a batch, with its cleaned path and its duration."""

    samples: SampleBatch
    row: int
    path: SmoothedPath
    seconds: float

    @property
    def times(self) -> Array:
        return np.linspace(0, 1, self.samples.kind.frames)


def carry_of(context: SegmentContext, samples: SampleBatch, row: int, face: WaypointPoses | None = None) -> Carry:
    """Return one row of a batch as a smoothed path. `face` is a waypoint at the face that it should touch."""
    builder, (poses, clearance) = context.builder, samples.prop(row)
    poses, lands = brought_to_face(face, poses) if face else poses, context.kind.name == "set down"
    path = prop_path(
        builder.load(),
        builder.pose,
        builder.rest,
        poses,
        clearance,
        samples.seconds(row),
        lands,
        samples.end_held,
    )
    return Carry(samples, row, path, context.seconds(samples, row))


def _jitter(carry: Carry) -> float:
    """Return the path's worst jitter in metres, over three phases of the frames."""
    poses = carry.path.at(np.linspace(0, 1, int(3 * CHECK_FPS * carry.seconds)))
    corners = transform(poses, carry.path.load.workspace.prop.outline[::6])
    return max(jitter(corners[phase::3]) for phase in range(3))


def _cost(context: SegmentContext, carry: Carry, fidelity: ActionFidelity | None) -> float:
    """Return the cost that ranks a sample, or infinity if it is unusable."""
    builder, poses = context.builder, carry.path.at(carry.times)
    if context.kind.name == "set down" and poses[-1, 2, :3] @ builder.rest[2, :3] < STEADY:
        return np.inf
    frames = int(CHECK_FPS * carry.samples.seconds(carry.row)) + 2
    miss = fidelity(carry.path.at(np.linspace(0, 1, frames))) if fidelity else 0.0
    if miss > MOST_MISS or (context.kind.is_long and _jitter(carry) > MOST_JITTER):
        return np.inf
    cost, some = MISS_COST * miss, poses[:: len(poses) // 32]
    for side, grasp in builder.grasps.items():
        held, arm = grasp.posture.moved(some), builder.workspace.arm(side)
        strain = arm.strain(held.rotation, held.position)
        cost += np.inf if strain.max() > MOST_STRAIN else strain.mean()
    intrusion = carry.path.load.intrusion(some)
    return cost + max(intrusion[3:-3].max() - max(intrusion[0], 0), 0) / INTRUSION_SCALE


def _bears(context: SegmentContext, carry: Carry) -> bool:
    """Return whether the grasps can bear the prop's weight all through the path."""
    if carry.samples.prop(carry.row)[1].max() < AIRBORNE:
        return True
    downs = distinct(-carry.path.at(carry.times[::4])[:, 2, :3], GRAVITY_SPACING)
    contacts = sum((grasp.contacts for grasp in context.builder.grasps.values()), NO_CONTACTS)
    return bool(grip_force(context.builder.workspace.prop, contacts, downs).max() < MOST_FORCE)


def carries(context: SegmentContext) -> list[Carry]:
    """Sample a batch and return its usable paths, the best first. A put-down is conditioned on its place."""
    step, end = context.task.steps[0], None
    if context.kind.name == "set down" and step.action == "put_down":
        place = resting_place(context.builder, step.target, step.back)
        if place is None:
            return []
        end = context.view.frames(place[None], {})[0]
    samples = context.sample(BATCH[context.kind.frames], end)
    handed_over = ACTIONS[step.action].ending == "hand over"
    fidelity = (
        ActionFidelity(context.task)
        if context.kind.name in ACTS and context.models.synthetic and not handed_over
        else None
    )
    found = [carry_of(context, samples, row, fidelity.face if fidelity else None) for row in range(len(samples))]
    costs = np.array([_cost(context, carry, fidelity) for carry in found])
    return [found[row] for row in np.argsort(costs) if np.isfinite(costs[row])]


def _flows_on(context: SegmentContext) -> bool:
    """Return whether the next segment may begin before this one ends, because its end is no pose to be seen."""
    step, *following = context.task.steps
    if context.kind.name not in ACTS:
        return context.kind.name != "set down"
    waypoints = ACTIONS[step.action].waypoints
    passes = step.action == "lift" and any(ACTIONS[after.action].waypoints for after in following[:1])
    return passes or any(waypoint.recovers for waypoint in waypoints[-1:])


def perform(context: SegmentContext, carry: Carry) -> tuple[float, Clock]:
    """Add the prop's move to the builder, and return its start and its timing."""
    builder, poses, lands = context.builder, carry.path.at(carry.times), context.kind.name == "set down"
    outline, rested = transform(poses, builder.workspace.prop.outline), builder.resting
    context.cleanup.of_prop(carry.samples.prop(carry.row)[0], poses, builder.workspace.prop.centroid)
    waypoints = ACTIONS[context.state.action].waypoints if context.kind.name in ACTS else ()
    usual = waypoints[0].seconds if waypoints else USUAL_SECONDS
    clock = clock_of(builder, carry.path, carry.seconds, usual, lands)
    overlap = (clock.tail + OVERLAP) * _flows_on(context)
    start = builder.move_prop(lambda time, poses: carry.path(clock(time), poses), clock.seconds, overlap, EARLIEST)
    lowest = outline[..., 2].min(axis=1)
    if rested and (lowest > lowest[0] + AIRBORNE).any():
        builder.beat("lift", builder.lead, start + clock.time_of(carry.times[np.argmax(lowest > lowest[0] + LIFT_OFF)]))
    builder.beat("land" if lands else "arrive", builder.lead, start + clock.seconds - clock.tail)
    if lands or (rested and lowest.max() < lowest[0] + LIFT_OFF):
        builder.set_down()
    return start, clock


def carry(context: SegmentContext) -> bool:
    """Add the best path that the grasps can bear to the builder, and return whether there was one."""
    best = next((found for found in carries(context) if _bears(context, found)), None)
    if best:
        perform(context, best)
    return best is not None
