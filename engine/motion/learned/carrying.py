"""Phrases in which the prop moves: the best of a batch, by the arms, by what is in the way and by the action."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, distinct, transform
from ...grasp.stability import MOST_FORCE, NO_CONTACTS, squeeze
from ...maths.jitter import jitter
from ...plan.actions import ACTIONS
from ..scripted.put_down import resting_place
from ..waypoints import WaypointPoses
from .context import SegmentContext
from .face import brought_to_face
from .likeness import Likeness
from .models import Samples
from .phrase import ACTS
from .prop_path import PropPath, prop_path

BATCH = {32: 8, 96: 5}
MOST_STRAIN, JERKY = 0.99, 0.0018
UNLIKE = 1.0  # an act that is further than this from what its action calls for is not shown
STEADY = 0.9995  # the cosine of the largest tilt at which a prop counts as standing as it stood


@dataclass(frozen=True, eq=False)
class Carry:
    samples: Samples
    row: int
    path: PropPath
    seconds: float

    @property
    def times(self) -> Array:
        return np.linspace(0, 1, self.samples.kind.frames)


def carry_of(context: SegmentContext, samples: Samples, row: int, face: WaypointPoses | None = None) -> Carry:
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


def _jerk(carry: Carry) -> float:
    """As the check would measure it, wherever the frames happen to fall."""
    poses = carry.path.at(np.linspace(0, 1, int(90 * carry.seconds)))
    corners = transform(poses, carry.path.load.workspace.prop.outline[::6])
    return max(jitter(corners[phase::3]) for phase in range(3))


def _cost(context: SegmentContext, carry: Carry, likeness: Likeness | None) -> float:
    """Infinite for one that will not do."""
    builder, poses = context.builder, carry.path.at(carry.times)
    if context.kind.name == "set down" and poses[-1, 2, :3] @ builder.rest[2, :3] < STEADY:
        return np.inf
    unlike = (
        likeness(carry.path.at(np.linspace(0, 1, int(30 * carry.samples.seconds(carry.row)) + 2))) if likeness else 0.0
    )
    if unlike > UNLIKE or (context.kind.frames > 32 and _jerk(carry) > JERKY):
        return np.inf
    cost, some = 2 * unlike, poses[:: len(poses) // 32]
    for side, grasp in builder.grasps.items():
        held, arm = grasp.posture.moved(some), builder.workspace.arm(side)
        strain = arm.strain(held.rotation, held.position)
        cost += np.inf if strain.max() > MOST_STRAIN else strain.mean()
    intrusion = carry.path.load.intrusion(some)
    return cost + max(intrusion[3:-3].max() - max(intrusion[0], 0), 0) / 0.004


def _bears(context: SegmentContext, carry: Carry) -> bool:
    if carry.samples.prop(carry.row)[1].max() < 0.004:
        return True
    downs = distinct(-carry.path.at(carry.times[::4])[:, 2, :3], 0.25)
    contacts = sum((grasp.contacts for grasp in context.builder.grasps.values()), NO_CONTACTS)
    return bool(squeeze(context.builder.workspace.prop, contacts, downs).max() < MOST_FORCE)


def carries(context: SegmentContext) -> list[Carry]:
    """Those of a batch that will do, the best first. A prop that is put down has its place held as the last frame."""
    step, end = context.task.steps[0], None
    if context.kind.name == "set down" and step.action == "put_down":
        place = resting_place(context.builder, step.target)
        if place is None:
            return []
        end = context.view.frames(place[None], {})[0]
    samples = context.draw(BATCH[context.kind.frames], end)
    handed_over = ACTIONS[step.action].ending == "hand over"
    likeness = (
        Likeness(context.task) if context.kind.name in ACTS and context.models.synthetic and not handed_over else None
    )
    found = [carry_of(context, samples, row, likeness.face if likeness else None) for row in range(len(samples))]
    costs = np.array([_cost(context, carry, likeness) for carry in found])
    return [found[row] for row in np.argsort(costs) if np.isfinite(costs[row])]


def perform(context: SegmentContext, carry: Carry) -> float:
    """Add the prop's move to the builder, and return its start."""
    builder, poses = context.builder, carry.path.at(carry.times)
    outline, rested = transform(poses, builder.workspace.prop.outline), builder.resting
    context.cleanup.of_prop(carry.samples.prop(carry.row)[0], poses, builder.workspace.prop.centroid)
    start = builder.move_prop(carry.path, carry.seconds, early=0.2)
    lowest = outline[..., 2].min(axis=1)
    if rested and (lowest > lowest[0] + 0.004).any():
        builder.beat("lift", builder.lead, start + carry.seconds * carry.times[np.argmax(lowest > lowest[0] + 0.001)])
    builder.beat("land" if context.kind.name == "set down" else "arrive", builder.lead, start + carry.seconds)
    if context.kind.name == "set down" or (rested and lowest.max() < lowest[0] + 0.001):
        builder.set_down()
    return start


def carry(context: SegmentContext) -> bool:
    best = next((found for found in carries(context) if _bears(context, found)), None)
    if best:
        perform(context, best)
    return best is not None
