"""Measure a motion for all that would spoil it. It looks at the frames alone, whatever made them."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from .arrays import Array, length, transform, unit
from .clip import Check
from .grasp.depth import depth_below, depth_in_prop
from .grasp.stability import MOST_FORCE, NO_CONTACTS, Contacts, skin_contacts, squeeze
from .hand.crossing import FINGER_GAP, finger_gap
from .hand.joints import Posture, linkage_of
from .hand.probes import Body
from .hand.skeleton import Side
from .hand.skinning import bone_ends, skin
from .motion.jitter import jitter
from .motion.timeline import Frames, Timeline
from .workspace import Workspace

RATE = 30.0  # frames a second at which motion is checked
CROSSED = 0.01  # the depth that stands for a prop passing into another object
AIRBORNE = 0.004

# Each figure's limit, whether that is a most or a least, and what to tell the user.
LIMITS = {
    "depth_mm": (2.6, max, "a hand sinks {:.1f} mm into the prop"),
    "table_mm": (1.8, max, "something sinks {:.1f} mm into the table"),
    "obstacle_mm": (2.6, max, "a hand or the prop runs into another object"),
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


def _into_obstacles(workspace: Workspace, hands: list[_Hand], frames: Frames, away: Array) -> float:
    if workspace.to_obstacles is None:
        return 0.0
    deepest = max((hand.body.bulk.radii - workspace.to_obstacles(hand.spheres)[0]).max() for hand in hands)
    if workspace.barriers:  # open meshes have no inside, so look for points of the prop that cross them
        path = transform(frames.prop, np.r_[workspace.prop.outline, workspace.prop.points[::30]])
        starts, steps = path[:-1][away[1:] & away[:-1]], np.diff(path, axis=0)[away[1:] & away[:-1]]
        starts, steps = starts[length(steps) > 1e-5], steps[length(steps) > 1e-5]
        if len(starts) and (workspace.barriers.ray(starts, unit(steps)) < length(steps)).any():
            return CROSSED
    return deepest


def check(
    workspace: Workspace, bodies: dict[Side, Body], timeline: Timeline, frames: Frames, given_path: bool = False
) -> Check:
    """`frames` are the timeline's, at RATE. What a `given_path` of the prop does by itself is no fault."""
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
    figures = {
        "depth_mm": 1e3 * max(depth_in_prop(workspace.prop, hand.body, hand.local[hand.fresh]) for hand in hands),
        "table_mm": 1e3 * sunk,
        "obstacle_mm": 1e3 * _into_obstacles(workspace, hands, frames, (from_rest > 0.015) & (not given_path)),
        "hands_mm": 1e3 * max((_overlap(*pair) for pair in combinations(hands, 2)), default=0.0),
        "finger_gap_mm": 1e3 * min(finger_gap(hand.bones[hand.fresh]) for hand in hands),
        "squeeze_newtons": _squeeze(
            workspace, hands, frames, np.flatnonzero(carried & in_hand if given_path else carried)
        ),
        "arm_strain": strain,
        "jitter_mm": 1e3 * max(map(jitter, [outline, *joints, *(path - path[:, :1] for path in joints)])),
    }
    faults = [
        words.format(figures[name])
        for name, (limit, worse, words) in LIMITS.items()
        if worse(figures[name], limit) != limit and not (given_path and name in OF_THE_PATH)
    ]
    return Check({name: round(max(float(value), 0.0), 2) for name, value in figures.items()}, tuple(faults))
