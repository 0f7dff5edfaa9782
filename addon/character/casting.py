"""Which characters perform a clip, and how they stand and move meanwhile."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import islice

import bpy
import numpy as np

from ...engine.arrays import Array, transform
from ...engine.body.anatomy import Anatomy
from ...engine.body.bones import Poses, unscaled
from ...engine.body.performing import as_performer, hand_padding, hand_scale
from ...engine.body.physique import Physique, measure_physique
from ...engine.errors import HandfulError
from ...engine.io.pointing import only_points_at
from ...engine.request import Request
from ...engine.runtime.threads import single_threaded_blas
from ...engine.scene.acting import Acting
from ...engine.scene.blocking import WALKS_UP_TO, Blocking
from ...engine.scene.performer import FURTHEST, Performer
from ...engine.scene.view import View
from ...engine.shot.validate import LONGEST_SECONDS
from .. import names
from ..scene.prop import PropObjects
from ..scene.survey import Survey, gap
from ..scene.units import current_frame, frame_rate, metres_per_unit, to_key_frame
from ..scene.view import camera_of, read_view, sees_any_of
from ..takes import history, store
from .actions import moves_until
from .blocking import blocking_in
from .layer import without_transfers
from .mappings import acting_of, belongings, bending, character_of, read_anatomy, settings_of
from .sampling import rehearsal
from .skins import at_rest, read_flesh, read_regions

MOUTH = "mouth"  # an empty of this name under a character says where that is
CONTACT = 1.25  # seconds: about when a hand gets to the prop
# A clip's length is not known before it is drawn. A moving character is looked at closely for as long as most clips
# or its shot last, and then loosely for as long as hardly any does.
CLOSELY, LOOSELY = 1 / 15, 0.25  # seconds between samples
MOST_CLIPS, OVERRUN, LONGEST_SHOT = 12, 30, 60  # seconds
SECONDS_A_WORD = 1.0  # of a long prompt: a step has four words or more, and takes about as many seconds
MOST_CANDIDATES = 4
OUT_OF_REACH = 0.5  # adult metres above its head, or under its feet
AT_HAND, BEHIND = 0.85 * FURTHEST, 0.12  # the most that a prop is from a character that performs without being asked


@dataclass(frozen=True, eq=False)
class Cast:
    """A character that performs, with its poses at some times from the clip's start."""

    armature: bpy.types.Object
    anatomy: Anatomy
    physique: Physique
    poses: Poses
    times: Array
    work_height: float
    shot_seconds: float
    acting: Acting
    blocking: Blocking  # as its earlier takes have left it
    padding: float = 0.0  # as `Performer.hand_padding`
    view: View | None = None  # in the world at the clip's start, of first-person arms

    @property
    def hand_scale(self) -> float:
        return hand_scale(self.anatomy, self.poses)

    def performer(self, seconds: float) -> Performer:
        """Return the character as it is so long into the clip."""
        moment = int(np.abs(self.times - seconds).argmin())
        performer = as_performer(
            self.anatomy,
            self.physique,
            self.poses,
            self.times,
            moment,
            self.work_height,
            self.shot_seconds,
            self.padding,
            self.acting,
        ).blocked(self.blocking)
        if self.view is None:
            return performer
        chest = unscaled(self.poses[self.anatomy.chest][[0, moment]])
        view = self.view.moved(np.linalg.inv(performer.placement) @ chest[1] @ np.linalg.inv(chest[0]))
        return replace(performer, view=view, is_seen=True)


def contact_seconds(request: Request) -> float:
    """Return when a hand has the prop, as far as that is known before the clip is drawn."""
    if request.in_hand or any(start.holding == "this prop" for start in request.starts):
        return 0.0
    return request.path.holds[0][0] / request.fps if request.path and request.path.holds else CONTACT


def named_character(context: bpy.types.Context, besides: Collection[bpy.types.Object] = ()) -> bpy.types.Object | None:
    """Return the one that is selected, or else the panel's."""
    scene, settings = context.scene, settings_of(context.scene)
    named = [*(character_of(scene, obj) for obj in context.view_layer.objects.selected), settings and settings.armature]
    return next((obj for obj in named if obj and obj not in besides and obj.name in scene.objects), None)


def ranked_characters(context: bpy.types.Context, armatures: list[bpy.types.Object]) -> list[bpy.types.Object]:
    """Return those with a skin first, and a rig before the metarig that it was generated from."""
    scene = context.scene
    characters = [obj for obj in armatures if character_of(scene, obj)]
    return sorted(characters, key=lambda obj: (not belongings(scene, obj), -len(obj.data.bones)))


def shown_armatures(objects: list[bpy.types.Object]) -> list[bpy.types.Object]:
    """Return the armatures that are shown, or whose skins are. A rig is often hidden while its skin is not."""
    armatures = [obj for obj in objects if obj.type == "ARMATURE" and not names.role(obj)]
    return [obj for obj in armatures if obj.visible_get() or any(child.visible_get() for child in obj.children)]


def default_character(
    context: bpy.types.Context,
    survey: Survey,
    prop: PropObjects,
    request: Request,
    unasked: bool,
    besides: Collection[bpy.types.Object] = (),
) -> bpy.types.Object | None:
    """Return who performs if the prompt does not say: the selected character, or else the panel's.

    With `unasked`, a character that the user has not chosen performs if the prop is at hand; and so does the scene's
    only one, if it can walk up to it or is only to point at it.
    """
    if (settings := settings_of(context.scene)) and not settings.performs:
        return None
    excluded = {*besides, *prop.members, *(armature for piece in prop.pieces for armature in bending(piece))}
    box, armature = survey.box(prop.pieces), named_character(context, excluded)
    if armature or not unasked:
        return armature
    candidates = [obj for obj in shown_armatures(survey.objects) if obj not in excluded]
    candidates.sort(key=lambda obj: gap(survey.box([obj]), box))
    nearest = list(islice((obj for obj in candidates if character_of(context.scene, obj)), MOST_CANDIDATES))
    ranked = ranked_characters(context, nearest)
    walks = not request.path and sum(bool(belongings(context.scene, obj)) for obj in ranked[1:]) == 0
    near = next((obj for obj in ranked if _has_at_hand(context, obj, box, request, walks and obj is ranked[0])), None)
    if near is None and walks and ranked:
        others = [obj.name for obj in survey.objects if obj.type == "MESH" and obj not in prop.members]
        return ranked[0] if only_points_at(request.prompt, prop.name, others) else None
    return near


@single_threaded_blas()
def cast(
    context: bpy.types.Context,
    armature: bpy.types.Object,
    box: Array,
    request: Request,
    pieces: Collection[bpy.types.Object],
) -> Cast:
    """Read a character that is to handle some `pieces`, which lie in a (2, 3) box in the scene's units."""
    bare = _skinless(context, armature, box, _times(context.scene, request))
    physique, padding = _measured(context, armature, bare.anatomy, pieces)
    return replace(bare, physique=physique, padding=padding, view=_view(context.scene, armature, box))


def _view(scene: bpy.types.Scene, armature: bpy.types.Object, box: Array) -> View | None:
    """Return the view of first-person arms. Their first take is refused if a still camera does not see its box."""
    if not (camera := camera_of(armature)):
        return None
    view, start = read_view(scene, camera), current_frame(scene)
    goes_on = any(take.character == armature and take.start < start for take in history.in_shot(store.load(scene)))
    if not (goes_on or moves_until(armature) > start or sees_any_of(view, box * metres_per_unit(scene))):
        raise HandfulError(f'The prop is outside the frame of "{camera.name}", so turn that camera towards it.')
    return view


def _shot_seconds(scene: bpy.types.Scene) -> float:
    return min((to_key_frame(scene, scene.frame_end) - current_frame(scene)) / frame_rate(scene), LONGEST_SHOT)


def _times(scene: bpy.types.Scene, request: Request) -> Array:
    """Return the (T,) seconds from the clip's start at which a character that moves is looked at."""
    seconds = len(request.path.motion) / request.fps if request.path else request.seconds
    likely = max(MOST_CLIPS, _shot_seconds(scene), SECONDS_A_WORD * len(request.prompt.split()))
    close = min(seconds or likely, LONGEST_SECONDS)
    loose = np.arange(close, 0 if seconds else min(close + OVERRUN, LONGEST_SECONDS), LOOSELY)
    return np.r_[np.arange(0, max(close, CONTACT) + 2 * CLOSELY, CLOSELY), loose]


def _has_at_hand(
    context: bpy.types.Context, armature: bpy.types.Object, box: Array, request: Request, walks: bool
) -> bool:
    """Return whether a character can reach a box at the clip's start, or when it takes the prop, or if it `walks`."""
    metres, times = box * metres_per_unit(context.scene), np.array([0, contact_seconds(request)])
    try:
        bare = _skinless(context, armature, box, times)
    except HandfulError:  # nobody asked for this one
        return False
    for performer in map(bare.performer, times):
        legs = performer.legs
        performer = performer.moved(performer.motion.at(times[:1])[0][0]) if legs and performer.motion else performer
        if legs and walks:
            around = np.array([np.r_[performer.position[:2], legs.feet[2, 3]], performer.landmark("head")])
            apart = np.maximum(np.maximum(metres[0] - around[1], around[0] - metres[1]), 0) / max(performer.size, 1)
            return bool(np.hypot(*apart[:2]) < WALKS_UP_TO and apart[2] < OUT_OF_REACH)
        distance = gap(metres, np.array([performer.landmark("chest")] * 2)) / performer.size
        ahead = (metres.mean(axis=0) - performer.position) @ performer.forward / performer.size
        if 0 < distance < AT_HAND and ahead > -BEHIND:
            return True
    return False


def _skinless(context: bpy.types.Context, armature: bpy.types.Object, box: Array, times: Array) -> Cast:
    scene, anatomy = context.scene, read_anatomy(context.scene, armature)
    start, fps = current_frame(scene), frame_rate(scene)
    steps = np.unique(np.rint(np.minimum(times * fps, max(np.ceil(moves_until(armature) - start), 0))))
    with without_transfers(armature), rehearsal(scene, [armature]) as room:
        poses = room.sample(armature, anatomy.watched, start + steps).world
    if np.linalg.det(poses[anatomy.chest]).min() <= 0:
        raise HandfulError(f'"{armature.name}" is mirrored or has a scale of zero, so apply its scale first.')
    bare, work_height = measure_physique(anatomy, None), box[0, 2] * metres_per_unit(scene)
    earlier = (take for take in history.in_shot(store.load(scene)) if take.start < start)
    blocking = blocking_in(earlier, armature, fps).frozen(start / fps, 0.0)
    return Cast(
        armature, anatomy, bare, poses, steps / fps, work_height, _shot_seconds(scene), acting_of(scene), blocking
    )


def _measured(
    context: bpy.types.Context, armature: bpy.types.Object, anatomy: Anatomy, pieces: Collection[bpy.types.Object]
) -> tuple[Physique, float]:
    """Return the measurements of a character's skin, with the mouth where the user has marked it, and its padding."""
    with at_rest(context, armature, pieces) as skins:
        physique = measure_physique(anatomy, read_regions(context, skins, anatomy))
        side, limb = next(iter(anatomy.limbs.items()))
        padding = hand_padding(anatomy, side, read_flesh(context, skins, anatomy.skeleton, limb.bones))
    for obj in belongings(context.scene, armature):
        if obj.type == "EMPTY" and names.words(obj.name) == MOUTH:
            context.view_layer.update()
            head = armature.pose.bones.get(anatomy.mapping["head"] or anatomy.chest)
            to_rest = (head.bone.matrix_local @ head.matrix.inverted()) if head else np.eye(4)
            place = armature.matrix_world.inverted() @ obj.matrix_world.translation
            mouth = transform(np.linalg.inv(anatomy.body_space) @ np.array(to_rest), np.array([place]))[0]
            physique = replace(physique, face=physique.face | {"mouth": mouth})
    return physique, padding
