"""Whether a character stands and steps as a person can, on a floor at zero: its feet, its balance and its legs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.spatial import ConvexHull

from handful.engine.arrays import Array, length

from .contacts import meet
from .footage import Fault, Footage, Skin, runs
from .physics import CLOTHES_DEPTH, beyond, in_skin, jumps
from .reader import ARM_SPACING, Anatomy, Rig

# Limits, in metres.
SLIDE = 0.005
OVERHANG = 0.01  # of the centre of mass outside its support, for the error of standard weights on any one body
LEG_DEPTH = 0.02  # a shin or a foot in the other: trousers give way

ON_FLOOR = 0.005  # metres within which skin touches the floor
BEARING = 0.015  # metres within which a planted sole bears weight, since a shoe's rounded edge gives way
LONGEST_STEP = 1.2  # seconds; whoever keeps a foot up for longer is standing on the other
SHIFTING = 0.3  # seconds before and after a step in which the weight is on its way
# Each segment's share of the body's mass, its joints, and its centre's share of the way from the first to the second.
# These are Dempster's figures. The head's centre is at its joint, and a hand's at the middle of its skin.
TRUNK_MASS, HEAD_MASS, HAND_MASS, FOOT_MASS = 0.497, 0.081, 0.006, 0.0145
LIMB_SEGMENTS = (
    (0.028, "shoulder", "elbow", 0.436),
    (0.016, "elbow", "wrist", 0.43),
    (0.1, "hip", "knee", 0.433),
    (0.0465, "knee", "ankle", 0.433),
)


@dataclass(frozen=True, eq=False)
class Foot:
    name: str
    vertices: Array  # (T, V, 3)

    @cached_property
    def planted(self) -> Array:
        """(T,) whether any of it is on the floor."""
        return self.vertices[..., 2].min(axis=1) < ON_FLOOR

    @cached_property
    def slides(self) -> Array:
        """(T,) the median distance along the floor that the skin which touches it has gone since it came down."""
        touching, places = self.vertices[..., 2] < ON_FLOOR, self.vertices[..., :2]
        anchors, slides = places[0].copy(), np.zeros(len(places))
        for frame in range(1, len(places)):
            kept = touching[frame] & touching[frame - 1]
            anchors[~kept] = places[frame, ~kept]
            slides[frame] = np.median(length(places[frame, kept] - anchors[kept])) if kept.any() else 0.0
        return slides

    def steps(self, longest: float) -> list[Array]:
        """Return the frames of each time in the air that lasts at most `longest` frames, and ends on the floor."""
        last = len(self.planted) - 1
        return [run for run in runs(~self.planted) if len(run) <= longest and run[0] > 0 and run[-1] < last]

    def bearing(self, frame: int) -> Array:
        """Return the (N, 2) places at which it can bear weight."""
        return self.vertices[frame, (self.vertices[frame, :, 2] < BEARING) & self.planted[frame], :2]


@dataclass(frozen=True, eq=False)
class Stance:
    fps: float
    feet: tuple[Foot, ...]
    centre_of_mass: Array  # (T, 3)
    joints: dict[str, Array]  # (T, 3, 3) the hip, the knee and the ankle of each named leg
    shanks: tuple[Skin, ...]  # each shin with its foot
    rest: tuple[Skin, ...]  # the trunk with the thighs, and the head

    @cached_property
    def overhangs(self) -> Array:
        """(T,) how far the centre of mass is outside its support, seen from above. It is zero with no support.

        While the character stands, that is the hull of its soles where they are on the floor. Around a step, it is the
        hull of both feet's outlines, with those from which and to which a foot goes.
        """
        count, margin = len(self.centre_of_mass), round(SHIFTING * self.fps)
        support = [[foot.bearing(frame) for foot in self.feet] for frame in range(count)]
        in_air = np.zeros(count, bool)
        for foot in self.feet:
            for run in foot.steps(LONGEST_STEP * self.fps):
                in_air[run] = True
                for frame in range(max(run[0] - margin, 0), min(run[-1] + margin + 1, count)):
                    support[frame] += [foot.vertices[run[0] - 1, :, :2], foot.vertices[run[-1] + 1, :, :2]]
        for frame in np.flatnonzero(maximum_filter1d(in_air, 2 * margin + 1)):
            support[frame] += [foot.vertices[frame, :, :2] for foot in self.feet if foot.planted[frame]]
        return np.array([_outside(at[:2], np.concatenate(each)) for at, each in zip(self.centre_of_mass, support)])


def _outside(point: Array, places: Array) -> float:
    """Return how far a (2,) point is beyond the furthest side of the hull of (N, 2) places."""
    if len(places) < 3:
        return float(length(places - point).min()) if len(places) else 0.0
    return float((ConvexHull(places, qhull_options="QJ").equations @ np.r_[point, 1]).max())


def read_stance(scene: bpy.types.Scene, name: str, anatomy: Anatomy) -> Stance:
    """Read a character over the scene's frame range."""
    frames = range(scene.frame_start, scene.frame_end + 1)
    rig = Rig(scene.objects[name], scene, len(frames))
    for index, frame in enumerate(frames):
        scene.frame_set(frame)
        rig.record(index)
    centre, feet, legs, shanks = HEAD_MASS * rig.joints([anatomy.head])[:, 0], [], {}, []
    for side, shin in zip(("right", "left"), anatomy.shins):
        hand, foot = anatomy.hands[side], next(bone for bone in rig.family(shin) if "foot" in bone.lower())
        bones = {"shoulder": anatomy.upper_arms[side], "elbow": rig.bones[hand].parent.name, "wrist": hand}
        bones |= {"hip": rig.bones[shin].parent.name, "knee": shin, "ankle": foot}
        at = dict(zip(bones, rig.joints(list(bones.values())).swapaxes(0, 1)))
        feet.append(Foot(f"{name}'s {side} foot", rig.vertices[:, rig.owned_by(foot)].astype(float)))
        centre += TRUNK_MASS * (at["shoulder"] + at["hip"]) / 4 + FOOT_MASS * feet[-1].vertices.mean(axis=1)
        centre += HAND_MASS * rig.vertices[:, rig.owned_by(hand)].mean(axis=1)
        centre += sum(mass * (at[top] + share * (at[end] - at[top])) for mass, top, end, share in LIMB_SEGMENTS)
        legs[f"{name}'s {side} leg"] = np.stack([at["hip"], at["knee"], at["ankle"]], axis=1)
        shanks.append(rig.skin(f"{name}'s {side} shin or foot", rig.owned_by(shin), spacing=ARM_SPACING))
    trunk = ~rig.owned_by(anatomy.head, *anatomy.upper_arms.values(), *anatomy.shins)
    parts = {"trunk or thigh": trunk, "head": rig.owned_by(anatomy.head)}
    rest = tuple(rig.skin(f"{name}'s {part}", chosen, spacing=ARM_SPACING) for part, chosen in parts.items())
    return Stance(scene.render.fps / scene.render.fps_base, tuple(feet), centre, legs, tuple(shanks), rest)


def footing_faults(stance: Stance) -> Iterator[Fault]:
    """Yield the worst frame of each fault of the feet and of the balance."""
    for foot in stance.feet:
        yield from beyond("foot slides", foot.name, foot.slides, SLIDE)
        yield from beyond("foot in floor", foot.name, -foot.vertices[..., 2].min(axis=1), CLOTHES_DEPTH)
    if (hovering := ~np.any([foot.planted for foot in stance.feet], axis=0)).any():
        yield Fault("no foot on floor", f"{hovering.sum()} frames", int(hovering.argmax()))
    yield from beyond("off balance", "the centre of mass is outside its support by", stance.overhangs, OVERHANG)


def stance_faults(stance: Stance, footage: Footage) -> Iterator[Fault]:
    """Yield the footing's faults, and those of the body among the footage's table, props and arms."""
    yield from footing_faults(stance)
    yield from jumps(stance.joints, stance.fps)
    yield from in_skin("leg in leg", *stance.shanks, LEG_DEPTH)
    for skin in (*stance.shanks, *stance.rest):
        yield from beyond("body in scenery", skin.name, -meet(skin, footage.table).gaps, CLOTHES_DEPTH)
    for shank in stance.shanks:
        for prop in footage.props.values():
            yield from in_skin("prop in leg", prop, shank, CLOTHES_DEPTH)
        for skin in (skin for limb in footage.limbs for skin in (limb.hand, limb.arm) if skin):
            yield from in_skin("arm in leg", skin, shank, LEG_DEPTH)
