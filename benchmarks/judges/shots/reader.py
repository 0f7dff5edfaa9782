"""Reading Footage from what Blender evaluates at each frame."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from handful.engine.arrays import UP, Array, length, transform, unit

from ..baked import heaviest_groups, placed, triangles, vertices_of
from .footage import Body, Footage, Limb, Rigid, Skin
from .solids import Solid

ARM_SPACING = 0.012  # metres between the points that stand for an arm
WELD = 1e-5  # metres within which a file's split vertices are one
# On a head without face bones: the shares of its height, from the chin, between which each landmark may be.
BANDS = {"mouth": (0.12, 0.35), "eyes": (0.42, 0.62), "right_ear": (0.35, 0.6), "left_ear": (0.35, 0.6)}
FACE_BONES = {"mouth": r"M(Upper|Bottom)Lip$", "eyes": r"[LR]Eye$"}
PLACES_IN_BAND = 7
EYEBALL_RADIUS = 0.012  # metres from an eye bone to the front of the eye
EAR_FROM_EYES = (0, -0.097, -0.02)  # metres to the left, ahead and above; used with eye bones, since hair hides a skull


@dataclass(frozen=True)
class Anatomy:
    """The names of a character's main bones."""

    head: str
    hands: dict[str, str]  # by side
    upper_arms: dict[str, str]
    shins: tuple[str, ...]


def find_anatomy(armature: bpy.types.Object) -> Anatomy:
    """Find the bones by name, in a character that stands on the origin and faces -Y."""

    def topmost(pattern: str) -> list[str]:
        """From the character's right to its left."""
        found = [bone for bone in armature.pose.bones if re.search(pattern, bone.name, re.IGNORECASE)]
        found = [bone for bone in found if not set(bone.parent_recursive) & set(found)]
        return [bone.name for bone in sorted(found, key=lambda bone: (armature.matrix_world @ bone.head).x)]

    heads, hands, arms = topmost("head"), topmost("hand"), topmost("upper.?arm|(left|right)arm$")
    if (len(heads), len(hands), len(arms)) != (1, 2, 2):
        raise ValueError(f"{armature.name} needs bones that are named as one head, two hands and two upper arms")
    hands, arms = (dict(zip(("right", "left"), names)) for names in (hands, arms))
    return Anatomy(heads[0], hands, arms, tuple(topmost("calf|shin|(left|right)leg$")))


class Rig:
    """An armature and its meshes, recorded frame by frame."""

    def __init__(self, armature: bpy.types.Object, scene: bpy.types.Scene, count: int) -> None:
        self.armature, self.bones = armature, armature.pose.bones
        self.meshes = [obj for obj in scene.objects if obj.type == "MESH" and obj.find_armature() == armature]
        posed = [obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data for obj in self.meshes]
        owners = np.concatenate([heaviest_groups(obj, mesh) for obj, mesh in zip(self.meshes, posed)])
        offsets = np.cumsum([0, *(len(mesh.vertices) for mesh in posed)])
        faces = np.concatenate([triangles(mesh) + offset for mesh, offset in zip(posed, offsets)])
        self.kept = slice(None)
        places = np.c_[np.rint(self._surface() / WELD), np.unique(owners, return_inverse=True)[1]]
        _, self.kept, welded = np.unique(places, axis=0, return_index=True, return_inverse=True)
        self.owners, self.faces = owners[self.kept], welded.ravel()[faces]
        self.vertices = np.empty((count, len(self.kept), 3), np.float32)
        self.matrices = np.empty((count, len(self.bones), 4, 4), np.float32)

    def _surface(self) -> Array:
        posed = [obj.evaluated_get(bpy.context.evaluated_depsgraph_get()) for obj in self.meshes]
        parts = [transform(np.array(obj.matrix_world, np.float32), vertices_of(obj.data)) for obj in posed]
        return np.concatenate(parts)[self.kept]

    def record(self, index: int) -> None:
        self.vertices[index] = self._surface()
        self.bones.foreach_get("matrix", self.matrices[index].ravel())
        self.matrices[index] = np.array(self.armature.matrix_world) @ self.matrices[index].transpose(0, 2, 1)

    def family(self, *names: str) -> list[str]:
        """Return the names of bones, each followed by those of all below it."""
        return [bone.name for name in names for bone in (self.bones[name], *self.bones[name].children_recursive)]

    def joints(self, names: Sequence[str]) -> Array:
        """Return (T, J, 3) the heads of bones."""
        return self.matrices[..., :3, 3][:, [self.bones.find(name) for name in names]].astype(float)

    def owned_by(self, *names: str) -> Array:
        """Return (V,) whether each vertex belongs to one of these bones or to one below them."""
        return np.isin(self.owners, self.family(*names))

    def skin(self, name: str, chosen: Array, **options: float) -> Skin:
        """Return the faces that have most of their corners among the (V,) chosen vertices."""
        used, faces = np.unique(self.faces[chosen[self.faces].sum(axis=1) >= 2], return_inverse=True)
        return Skin(name, self.vertices.take(used, axis=1), faces.reshape(-1, 3), **options)


def read_footage(
    scene: bpy.types.Scene,
    table: str,
    labels: dict[str, dict[str, Any]],
    cast: dict[str, tuple[Anatomy, float]],
    floating: bool = False,
) -> Footage:
    """Read the scene's frame range.

    `labels` has each prop's parts in the coordinates of its mesh, and `cast` each character's bones and heading. With
    `floating`, Handful's own hands, which must be shown, stand in for the characters' hands and arms.
    """
    frames = range(scene.frame_start, scene.frame_end + 1)
    scene.frame_set(frames[0])
    rigs = {name: Rig(scene.objects[name], scene, len(frames)) for name in cast}
    hands = [
        (side, Rig(obj, scene, len(frames)))
        for obj in scene.objects
        for side in ("right", "left")
        if floating and obj.type == "ARMATURE" and f"{side}_wrist" in obj.pose.bones
    ]
    objects = [scene.objects[name] for name in (table, *labels)]
    matrices = np.empty((len(objects), len(frames), 4, 4))
    for index, frame in enumerate(frames):
        scene.frame_set(frame)
        matrices[:, index] = [obj.matrix_world for obj in objects]
        for rig in (*rigs.values(), *(rig for _, rig in hands)):
            rig.record(index)
    rigids = {obj.name: _rigid(obj, track, labels.get(obj.name, {})) for obj, track in zip(objects, matrices)}
    limbs = [character_limb(name, side, rigs[name], cast[name][0]) for name in cast for side in ("right", "left")]
    if floating:
        limbs = [_floating_limb(side, rig, limbs) for side, rig in hands]
    bodies = {name: _body(name, rigs[name], *cast[name]) for name in cast}
    return Footage(scene.render.fps / scene.render.fps_base, rigids.pop(table), rigids, bodies, tuple(limbs))


def _rigid(obj: bpy.types.Object, matrices: Array, label: dict[str, Any]) -> Rigid:
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    vertices, poses = transform(matrices[0], vertices_of(mesh)), matrices @ np.linalg.inv(matrices[0])
    return Rigid(obj.name, vertices, triangles(mesh), poses, placed(label, matrices[0]))


def character_limb(name: str, side: str, rig: Rig, anatomy: Anatomy) -> Limb:
    hand, upper_arm = anatomy.hands[side], anatomy.upper_arms[side]
    forearm = rig.bones[hand].parent.name
    shoulder, elbow = rig.joints([upper_arm, forearm])[0]
    # The half of the upper arm at the shoulder is always partly in the trunk.
    outer = (length(rig.vertices[0] - elbow) < length(rig.vertices[0] - shoulder)) | rig.owned_by(forearm)
    arm = rig.skin(f"{name}'s {side} arm", rig.owned_by(upper_arm) & ~rig.owned_by(hand) & outer, spacing=ARM_SPACING)
    joints = rig.joints([*rig.family(hand), forearm])
    return Limb(name, side, rig.skin(f"{name}'s {side} hand", rig.owned_by(hand)), joints, arm)


def _floating_limb(side: str, rig: Rig, limbs: Sequence[Limb]) -> Limb:
    """A floating hand is that of the character whose wrist follows it, or nobody's."""
    joints, own = rig.joints(rig.family(f"{side}_wrist")), [limb for limb in limbs if limb.side == side]
    if not own:
        return Limb("", side, rig.skin(f"the {side} hand", np.ones(len(rig.owners), bool)), joints)
    limb = min(own, key=lambda limb: length(limb.joints[:, 0] - joints[:, 0]).min())
    return Limb(limb.performer, side, rig.skin(limb.hand.name, np.ones(len(rig.owners), bool)), joints)


def _body(name: str, rig: Rig, anatomy: Anatomy, heading: float) -> Body:
    head = rig.skin(f"{name}'s head", rig.owned_by(anatomy.head))
    trunk = rig.skin(f"{name}'s trunk", ~rig.owned_by(anatomy.head, *anatomy.upper_arms.values(), *anatomy.shins))
    left = np.array([np.cos(heading), np.sin(heading), 0])
    skull = rig.matrices[:, rig.bones.find(anatomy.head)].astype(float)
    solid, motion = Solid(head.vertices[0], head.faces), skull @ np.linalg.inv(skull[0])
    # The head may be turned or bowed at the first frame, so directions come from the rest pose and turn with it.
    rest = np.array(rig.armature.matrix_world @ rig.bones[anatomy.head].bone.matrix_local)
    left, up = unit(np.array([left, UP]) @ (skull[0] @ np.linalg.inv(rest))[:3, :3].T)
    axes = np.array([left, np.cross(left, up), up])
    low, high = (extreme(head.vertices[0] @ axes.T, axis=0) for extreme in (np.min, np.max))
    landmarks = {}
    for landmark, band in BANDS.items():
        bones = [bone.name for bone in rig.bones if re.search(FACE_BONES.get(landmark, "^$"), bone.name)]
        if bones:
            ahead = motion[:, :3, :3] @ axes[1] * (EYEBALL_RADIUS if landmark == "eyes" else 0)
            landmarks[landmark] = (rig.joints(bones).mean(axis=1) + ahead)[:, None]
            continue
        outward = {"left_ear": left, "right_ear": -left}.get(landmark, axes[1])
        inside = np.tile((low + high) / 2, (PLACES_IN_BAND, 1))
        inside[:, 2] = low[2] + np.linspace(*band, PLACES_IN_BAND) * (high - low)[2]
        if landmark.endswith("ear") and landmarks["eyes"].shape[1] == 1:
            inside[:] = axes @ landmarks["eyes"][0, 0] + EAR_FROM_EYES
        origins = inside @ axes + outward
        distances = solid.cast(origins, np.tile(-outward, (PLACES_IN_BAND, 1)))
        hit = np.isfinite(distances)
        landmarks[landmark] = transform(motion, origins[hit] - distances[hit, None] * outward)
    return Body(name, heading, head, trunk, landmarks)
