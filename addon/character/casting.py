"""Which character performs a clip, and how it stands and moves meanwhile."""

from __future__ import annotations

from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...engine.arrays import Array, transform
from ...engine.character.anatomy import Anatomy
from ...engine.character.bones import Poses, scale_of
from ...engine.character.face import face_landmarks
from ...engine.character.hand import hand_size
from ...engine.character.performing import arm_size, as_performer
from ...engine.errors import HandfulError
from ...engine.mesh import joined
from ...engine.prop.surface import Surface
from ...engine.stage import FURTHEST, Performer
from ...engine.validate import LONGEST_SECONDS
from .. import names
from ..scene.survey import Survey, gap
from ..scene.units import frame_rate, metres_per_unit
from .actions import moves_until
from .layer import without_transfers
from .mappings import character_of, read_anatomy, settings_of
from .sampling import rehearsal
from .skins import at_rest, belongings

MOUTH = "mouth"  # an empty of this name under a character says where that is
CONTACT = 0.9  # seconds: about when a hand gets to the prop
# A clip's length is not known before it is drawn. A moving character is looked at closely for as long as most clips
# or its shot last, and then loosely for as long as hardly any does.
CLOSELY, LOOSELY = 1 / 15, 0.25
MOST_CLIPS, LONG_CLIP, LONGEST_SHOT = 12, 40, 60
MOST_CANDIDATES = 4
AT_HAND, BEHIND = 0.85 * FURTHEST, 0.12  # the most that a prop is from a character that performs without being asked


@dataclass(frozen=True, eq=False)
class Cast:
    armature: bpy.types.Object
    anatomy: Anatomy
    poses: Poses
    times: Array
    face: dict[str, Array]
    work_height: float
    shot_seconds: float

    @property
    def hand_scale(self) -> float:
        arm = next(iter(self.anatomy.limbs.values())).bones
        return round(hand_size(self.anatomy.skeleton, arm) * float(scale_of(self.poses[arm.hand][0])), 6)

    def performer(self, holding: bool) -> Performer:
        """As it is when it takes the prop."""
        moment = 0 if holding else int(np.abs(self.times - CONTACT).argmin())
        return as_performer(self.anatomy, self.poses, self.times, moment, self.face, self.work_height, self.shot_seconds)


def named_character(context: bpy.types.Context) -> bpy.types.Object | None:
    """The one that is selected, or else the panel's."""
    scene, selected = context.scene, context.view_layer.objects.selected
    chosen = (settings := settings_of(scene)) and settings.armature
    fallback = chosen if chosen and chosen.name in scene.objects else None
    return next(filter(None, (character_of(scene, obj) for obj in selected)), fallback)


def ranked_characters(context: bpy.types.Context, armatures: list[bpy.types.Object]) -> list[bpy.types.Object]:
    """Those with a skin first, and a rig before the metarig that it was generated from."""
    scene = context.scene
    characters = [obj for obj in armatures if character_of(scene, obj)]
    return sorted(characters, key=lambda obj: (not belongings(scene, obj), -len(obj.data.bones)))


def shown_armatures(objects: list[bpy.types.Object]) -> list[bpy.types.Object]:
    """A rig is often hidden while its skin is not."""
    armatures = [obj for obj in objects if obj.type == "ARMATURE" and not names.role(obj)]
    return [obj for obj in armatures if obj.visible_get() or any(child.visible_get() for child in obj.children)]


def cast_character(
    context: bpy.types.Context, survey: Survey, box: Array, seconds: float | None, unasked: bool
) -> Cast | None:
    """For a prop in a box. With `unasked`, a character that the user has not chosen performs if the prop is at hand."""
    if (settings := settings_of(context.scene)) and not settings.performs:
        return None
    armature = named_character(context)
    if armature and gap(survey.box([armature]), box) == 0 and _is_only_selected(context, armature):
        return None  # a doll is the prop, not its own performer
    armature = armature or (_at_hand(context, survey, box) if unasked else None)
    if armature is None:
        return None
    cast = _cast(context, armature, box, _times(context.scene, seconds))
    return replace(cast, face=_face(context, armature, cast.anatomy))


def _shot_seconds(scene: bpy.types.Scene) -> float:
    return min((scene.frame_end - scene.frame_current) / frame_rate(scene), LONGEST_SHOT)


def _times(scene: bpy.types.Scene, seconds: float | None) -> Array:
    close = min(seconds, LONGEST_SECONDS) if seconds else max(MOST_CLIPS, _shot_seconds(scene))
    return np.r_[np.arange(0, max(close, CONTACT) + 2 * CLOSELY, CLOSELY), np.arange(close, 0 if seconds else LONG_CLIP, LOOSELY)]


def _is_only_selected(context: bpy.types.Context, armature: bpy.types.Object) -> bool:
    selected = list(context.view_layer.objects.selected)
    return bool(selected) and all(character_of(context.scene, obj) == armature for obj in selected)


def _at_hand(context: bpy.types.Context, survey: Survey, box: Array) -> bpy.types.Object | None:
    nearest = sorted(shown_armatures(survey.objects), key=lambda obj: gap(survey.box([obj]), box))[:MOST_CANDIDATES]
    metres = box * metres_per_unit(context.scene)
    for armature in ranked_characters(context, nearest):
        try:
            cast = _cast(context, armature, box, np.array([0, CONTACT]))
        except HandfulError:  # nobody asked for this one
            continue
        for performer in map(cast.performer, (False, True)):
            distance = gap(metres, np.array([performer.landmark("chest")] * 2)) / performer.size
            ahead = (metres.mean(axis=0) - performer.position) @ performer.forward / performer.size
            if 0 < distance < AT_HAND and ahead > -BEHIND:
                return armature
    return None


def _cast(context: bpy.types.Context, armature: bpy.types.Object, box: Array, times: Array) -> Cast:
    scene, anatomy = context.scene, read_anatomy(context.scene, armature)
    start, fps = scene.frame_current, frame_rate(scene)
    steps = np.unique(np.rint(np.minimum(times * fps, max(np.ceil(moves_until(armature) - start), 0))))
    with without_transfers(armature), rehearsal(scene, [armature]) as room:
        poses = room.sample(armature, anatomy.watched, start + steps).world
    if np.linalg.det(poses[anatomy.chest]).min() <= 0:
        raise HandfulError(f'"{armature.name}" is mirrored or has a scale of zero, so apply its scale first.')
    return Cast(armature, anatomy, poses, steps / fps, {}, box[0, 2] * metres_per_unit(scene), _shot_seconds(scene))


def _face(context: bpy.types.Context, armature: bpy.types.Object, anatomy: Anatomy) -> dict[str, Array]:
    with at_rest(context, armature, context.view_layer.objects.selected[:]) as skins:
        skin = Surface(*joined(tuple(skins.values()))) if skins else None
        face = face_landmarks(anatomy, arm_size(anatomy), skin)
    for obj in belongings(context.scene, armature):
        if obj.type == "EMPTY" and names.words(obj.name) == MOUTH:
            context.view_layer.update()
            head = armature.pose.bones.get(anatomy.mapping["head"] or anatomy.chest)
            to_rest = (head.bone.matrix_local @ head.matrix.inverted()) if head else np.eye(4)
            place = armature.matrix_world.inverted() @ obj.matrix_world.translation
            face["mouth"] = transform(np.array(to_rest), np.array([place]))[0]
    return face
