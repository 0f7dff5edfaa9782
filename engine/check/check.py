"""Measure a motion for all that would spoil it. It looks at the frames alone, whatever made them."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from ..arrays import Array, length, transform
from ..clip import Check
from ..grasp.depth import depth_below, depth_in_prop
from ..grasp.stability import MOST_FORCE, NO_CONTACTS, Contacts, skin_contacts, squeeze
from ..hand.crossing import FINGER_GAP, finger_gap
from ..hand.joints import Posture, linkage_of
from ..hand.probes import Body
from ..hand.skeleton import Side
from ..hand.skinning import bone_ends, skin
from ..maths.jitter import jitter
from ..motion.timeline import Frames, Timeline
from ..plan.workspace import SUNK, Workspace
from ..scene.obstacles import AIRBORNE, box_around

RATE = 30.0  # frames a second at which motion is checked
CROSSED = 0.01  # the depth that stands for a prop passing into another object
AROUND_HANDS = 0.05  # metres: more than the radius of any of a hand's spheres

# Each figure's limit, whether that is a most or a least, and what to tell the user.
LIMITS = {
    "depth_mm": (2.6, max, "a hand sinks {:.1f} mm into the prop"),
    "table_mm": (1.8, max, "something sinks {:.1f} mm into the table"),
    "obstacle_mm": (2.6, max, "{culprit}"),
    "hands_mm": (2.0, max, "the hands pass {:.1f} mm into each other"),
    "finger_gap_mm": (1e3 * FINGER_GAP, min, "two fingers cross"),
    "squeeze_newtons": (MOST_FORCE, max, "the grip cannot carry the prop's weight"),
    "arm_strain": (1.0, max, "the performer's wrist or arm cannot reach that far"),
    "jitter_mm": (1.9, max, "the motion jerks by {:.1f} mm"),
}
OF_THE_PATH = ("arm_strain", "jitter_mm")


def _changes(values: Array, tolerance: float) -> tuple[Array, Array]:
    """The frames of (T, ...) values that differ from the last such frame, and which of them stands for each frame."""
    fresh, source = [0], []
    for frame, value in enumerate(values):
        if np.abs(value - values[fresh[-1]]).max() > tolerance:
            fresh.append(frame)
        source.append(len(fresh) - 1)
    return np.array(fresh), np.array(source)


class _Hand:
    """One hand over the frames."""

    def __init__(self, workspace: Workspace, body: Body, posture: Posture, prop_poses: Array) -> None:
        self.workspace, self.body = workspace, body
        self.transforms = linkage_of(body.model).transforms(posture)
        self.local = np.linalg.inv(prop_poses)[:, None] @ self.transforms
        self.spheres = body.bulk.centres(self.transforms)
        self.bones = bone_ends(body.model, self.transforms)
        self.local_spheres = body.bulk.centres(self.local)
        self.fresh, self.source = _changes(self.local_spheres, 5e-5)
        self._contacts: dict[int, Contacts] = {}

    def contacts(self, frame: int) -> Contacts:
        frame = self.fresh[self.source[frame]]
        if frame not in self._contacts:
            model, prop = self.body.model, self.workspace.prop
            apart = (prop.field(self.local_spheres[frame])[0] - self.body.bulk.radii).min() > 0.006
            self._contacts[frame] = NO_CONTACTS if apart else skin_contacts(prop, model, skin(model, self.local[frame]))
        return self._contacts[frame]


def _overlap(one: _Hand, two: _Hand) -> float:
    deepest = 0.0
    reach = one.body.bulk.radii[:, None] + two.body.bulk.radii
    for frame in np.flatnonzero(length(one.spheres.mean(axis=1) - two.spheres.mean(axis=1)) < 0.25):
        deepest = max(deepest, (reach - length(one.spheres[frame, :, None] - two.spheres[frame])).max())
    return deepest


def _squeeze(workspace: Workspace, hands: list[_Hand], frames: Frames, carried: Array) -> float:
    """The hardest grip that any of the carried frames needs."""
    downs = -frames.prop[:, 2, :3]
    states = np.c_[np.stack([hand.source for hand in hands], axis=1), np.rint(downs / 0.06)][carried]
    hardest = 0.0
    for frame in carried[np.unique(states, axis=0, return_index=True)[1]] if len(carried) else ():
        contacts = sum((hand.contacts(frame) for hand in hands), NO_CONTACTS)
        hardest = max(hardest, squeeze(workspace.prop, contacts, downs[frame : frame + 1])[0])
    return min(hardest, 10 * MOST_FORCE)


def _collision(
    workspace: Workspace, spheres: list[tuple[Array, Array]], prop_poses: Array, away: Array
) -> tuple[float, str]:
    """How deep the hands or the prop go into another object, and a phrase that names it.

    `spheres` has each hand's (T, N, 3) centres and (N,) radii. The prop counts only in the (T,) `away` frames.
    """
    if not workspace.scenery:
        return 0.0, ""
    path = transform(prop_poses, np.r_[workspace.prop.outline, workspace.prop.points[::30]])
    boxes = [box_around(points, AROUND_HANDS) for points in (path, *(centres for centres, _ in spheres))]
    workspace = workspace.covering(np.concatenate(boxes))
    names, moving = workspace.scenery.names, away[1:] & away[:-1]
    # Open meshes have no inside, so look for points of the prop that cross them.
    starts, ends = path[:-1][moving], path[1:][moving]
    moved = length(ends - starts) > 1e-5
    crossed, points = workspace.barriers.crossings(starts[moved], ends[moved])
    points, (low, high) = points[crossed], box_around(workspace.prop.bounds, SUNK)
    owners = workspace.barriers.nearest(points)[1]
    drawn_out = workspace.touched[owners] & ((low < points) & (points < high)).all(axis=1)
    if not drawn_out.all():
        return CROSSED, f"the prop runs into '{names[owners[~drawn_out][0]]}'"
    depths = [(0.0, "")]
    for centres, radii in spheres:
        gaps, owners = workspace.obstacles.nearest(centres)
        crossed, points = workspace.obstacles.crossings(centres[:-1, ::4], centres[1:, ::4])
        if crossed.any():  # a quick hand can pass a wall between two frames
            depths.append((CROSSED, f"a hand runs into '{workspace.obstacles.commonest(points[crossed])}'"))
        deepest = (radii - gaps).argmax()
        depths.append(((radii - gaps).flat[deepest], f"a hand runs into '{names[owners.flat[deepest]]}'"))
    return max(depths)


def _ridden_collision(
    workspace: Workspace, bodies: dict[Side, Body], timeline: Timeline, ridden: Frames, away: Array
) -> tuple[float, str]:
    """Hands count while they hold the prop, since at other times the character's own animation has them."""
    spheres = []
    for span in timeline.spans:
        body, during = bodies[span.side], (ridden.times >= span.start) & (ridden.times <= span.end)
        if during.any():
            transforms = linkage_of(body.model).transforms(ridden.hands[span.side][during])
            spheres.append((body.bulk.centres(transforms), body.bulk.radii))
    return _collision(workspace, spheres, ridden.prop, np.pad(away, (0, len(ridden.times) - len(away)), "edge"))


def check(
    workspace: Workspace,
    bodies: dict[Side, Body],
    timeline: Timeline,
    frames: Frames,
    given_path: bool = False,
    ridden: Frames | None = None,
) -> Check:
    """`frames` are the timeline's, at RATE. What a `given_path` of the prop does by itself is no fault.

    `ridden` is the same motion as a moving performer carries it along. It is checked for obstacles alone.
    """
    hands = [_Hand(workspace, bodies[side], posture, frames.prop) for side, posture in frames.hands.items()]
    outline = transform(frames.prop, workspace.prop.outline)
    from_rest = np.min(
        [length(outline - transform(rest, workspace.prop.outline)).max(axis=1) for rest in timeline.rests], axis=0
    )
    carried, sunk = from_rest > AIRBORNE, 0.0
    if (table := workspace.table_height) is not None:
        lowest = outline[..., 2].min(axis=1)
        carried &= lowest > table + AIRBORNE
        sunk = max(
            0.0 if given_path else min(table, lowest[0]) - lowest.min(),
            *(depth_below(lambda at: at[..., 2] - table, hand.body, hand.transforms) for hand in hands),
        )
    strain, in_hand = 0.0, np.zeros(len(frames.times), bool)
    for span in timeline.spans:
        during = (frames.times >= span.start) & (frames.times <= span.end)
        held, in_hand = frames.hands[span.side][during], in_hand | during
        strain = max(strain, workspace.arm(span.side).strain(held.rotation, held.position).max(initial=0))
    joints = [hand.bones.reshape(len(frames.times), -1, 3) for hand in hands]
    away, spheres = (from_rest > SUNK) & (not given_path), [(hand.spheres, hand.body.bulk.radii) for hand in hands]
    in_obstacle, culprit = _collision(workspace, spheres, frames.prop, away)
    if ridden:
        in_obstacle, culprit = max((in_obstacle, culprit), _ridden_collision(workspace, bodies, timeline, ridden, away))
    figures = {
        "depth_mm": 1e3 * max(depth_in_prop(workspace.prop, hand.body, hand.local[hand.fresh]) for hand in hands),
        "table_mm": 1e3 * sunk,
        "obstacle_mm": 1e3 * in_obstacle,
        "hands_mm": 1e3 * max((_overlap(*pair) for pair in combinations(hands, 2)), default=0.0),
        "finger_gap_mm": 1e3 * min(finger_gap(hand.bones[hand.fresh]) for hand in hands),
        "squeeze_newtons": _squeeze(
            workspace, hands, frames, np.flatnonzero(carried & in_hand if given_path else carried)
        ),
        "arm_strain": strain,
        "jitter_mm": 1e3 * max(map(jitter, [outline, *joints, *(path - path[:, :1] for path in joints)])),
    }
    faults = [
        words.format(figures[name], culprit=culprit)
        for name, (limit, worse, words) in LIMITS.items()
        if worse(figures[name], limit) != limit and not (given_path and name in OF_THE_PATH)
    ]
    return Check({name: round(max(float(value), 0.0), 2) for name, value in figures.items()}, tuple(faults))
