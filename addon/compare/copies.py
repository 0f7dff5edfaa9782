"""Copies of all that a take moves, which play as it does and share no keys or geometry with the user's objects.

They stay where their originals are, in a collection that no scene links, so that parents, constraints and drivers need
no offset. An empty shows that collection elsewhere.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.errors import HandfulError
from .. import names
from ..character.mappings import belongings
from ..character.sampling import rehearsal
from ..curves import HAS_SLOTS, play, slot_of, strip_slot, tracks_of
from ..scene.bones import bone_names
from ..scene.prop import is_shown
from ..scene.survey import CORNERS, Survey, diagonal, has_geometry
from ..scene.units import metres_per_unit
from ..scene.worn import wearer
from ..takes.record import Take

OWN_DATA = {"MESH", "ARMATURE", "CURVE", "FONT", "SURFACE", "CURVES", "LATTICE"}  # the types whose data is copied
# In metres.
LARGEST_TABLE, TABLE_REACH, TABLE_TOP = 1.6, 0.3, 0.02  # its diagonal, its distance from a prop, its height's error
HAND_ROOM = 0.11  # round the middle knuckle
MEASURED_FRAMES = 12

Copies = dict[bpy.types.ID, bpy.types.ID]  # by original


class Cast:
    """The objects of the last take of a shot, and of the takes that it continues."""

    def __init__(self, context: bpy.types.Context, shot: list[Take]) -> None:
        context.view_layer.update()
        scene, survey, self.take = context.scene, Survey(context), shot[-1]
        takes = [take for take in shot if take.rigs & self.take.rigs or take.moves(self.take.roots)]
        actors = [actor for take in takes for actor in take.actors]
        characters = {actor.character for actor in actors if actor.character}
        floating = {rig for actor in actors if not actor.character for rig in actor.rigs}
        things = {obj for take in takes for obj in (*take.handled, *take.parted, *take.targets) if obj in survey}
        things = {member for obj in things for member in survey.family(obj)}
        self.rigs = {rig for take in takes for rig in take.rigs if rig in survey}
        worn = {obj for owner in (*characters, *floating) for obj in belongings(scene, owner)}
        skins = {skin for rig in floating for skin in names.with_skins(rig)}
        tables = _tables(survey, self.take) if characters else []
        seen = {obj for obj in (*things, *worn, *tables) if obj in survey and is_shown(obj)}
        seen = {obj for obj in seen if not names.role(obj) and wearer(obj) in (None, *floating)}
        self.shown = {obj for obj in seen | skins if has_geometry(obj)}
        self.objects = {*self.shown, *things, *worn, *characters, *self.rigs, *(o for t in takes for o in t.keyed)}
        self._survey = survey

    def outline(self, scene: bpy.types.Scene) -> Array:
        """Return (N, 3) points in Blender units round what is shown, and round the hands' paths."""
        frames = np.linspace(self.take.start, self.take.end, MEASURED_FRAMES).astype(int)
        things = [obj for obj in self.shown if obj in self._survey and not names.role(obj)]
        points = [np.where(CORNERS, *self._survey.box([obj])) for obj in things]
        with rehearsal(scene, self.rigs) as room:
            for rig in self.rigs:
                if knuckle := bone_names(rig).get("middle1"):
                    path = room.sample(rig, [knuckle], frames).world[knuckle][:, :3, 3] / metres_per_unit(scene)
                    radius = HAND_ROOM * rig[names.SCALE] * rig.matrix_world.median_scale
                    points += [path + radius * way for way in (*np.eye(3), *-np.eye(3))]
        if not points:
            raise HandfulError("The last take's prop and hands are no longer in the scene.")
        return np.concatenate(points)

    def copied(self, name: str) -> bpy.types.Collection:
        """Return a new collection with copies of what is shown. Blender evaluates the others as those need them."""
        collection = _marked(bpy.data.collections.new(name))
        copies: Copies = {}
        for obj in self.objects:
            _copy_object(obj, copies)
        for copy in list(copies.values()):
            _point_at_copies(copy, copies)
        for obj in self.shown:
            collection.objects.link(copies[obj])
        return collection


def _tables(survey: Survey, take: Take) -> list[bpy.types.Object]:
    """Return the furniture that a take's props stand on."""
    if take.table_height is None or not (roots := [root for root in take.roots if root in survey]):
        return []
    unit, place = metres_per_unit(survey.scene), survey.box(roots)
    place[:, 2] = take.table_height / unit
    is_level = np.abs(survey.high[:, 2] * unit - take.table_height) < TABLE_TOP
    tops = (survey.objects[row] for row in np.flatnonzero(is_level & (survey.gaps(place) * unit < TABLE_REACH)))
    return [obj for top in tops if diagonal(survey.box([top])) * unit < LARGEST_TABLE for obj in survey.family(top)]


def _marked(data: bpy.types.ID) -> bpy.types.ID:
    """Return a copy that nothing of Handful's takes for its original, and that is known for deletion."""
    for name in [name for name in data.keys() if name.startswith(names.PREFIX)]:  # noqa: SIM118
        del data[name]
    data[names.ROLE], data.use_fake_user = "comparison", False
    data.name = f"Compared {data.name}"  # which leaves the usual names free for the take that is picked
    return data


def _copy_object(obj: bpy.types.Object, copies: Copies) -> None:
    copy = copies[obj] = _marked(obj.copy())
    copy.hide_viewport = copy.hide_select = False
    for collection in copy.users_collection:  # Blender puts the copy of a rigid body in the simulation
        collection.objects.unlink(copy)
    if obj.type in OWN_DATA:
        if obj.data not in copies:
            copies[obj.data] = _marked(obj.data.copy())
            if keys := getattr(obj.data, "shape_keys", None):
                copies[keys] = copies[obj.data].shape_keys
        copy.data = copies[obj.data]


def _point_at_copies(data: bpy.types.ID, copies: Copies) -> None:
    """Make a copy depend on the other copies, and play Actions of its own."""

    def repoint(owners: Iterable[bpy.types.bpy_struct]) -> None:
        for owner in owners:
            for field in owner.bl_rna.properties:
                is_link = field.type == "POINTER" and not field.is_readonly
                if is_link and (target := getattr(owner, field.identifier)) in copies:
                    setattr(owner, field.identifier, copies[target])

    def own(action: bpy.types.Action) -> bpy.types.Action:
        if action not in copies:
            copies[action] = _marked(action.copy())
        return copies[action]

    if isinstance(data, bpy.types.Object):
        if data.parent in copies:  # setting a parent resets these
            kept = data.parent_type, data.parent_bone, data.matrix_parent_inverse.copy()
            data.parent = copies[data.parent]
            data.parent_type, data.parent_bone, data.matrix_parent_inverse = kept
        holders = (data, *(data.pose.bones if data.pose else ()))
        constraints = [constraint for holder in holders for constraint in holder.constraints]
        repoint([*data.modifiers, *constraints, *(t for each in constraints for t in getattr(each, "targets", ()))])
    if animation := data.animation_data:
        repoint(target for curve in animation.drivers for v in curve.driver.variables for target in v.targets)
        animation.use_tweak_mode = False
        if animation.action:
            play(data, own(animation.action), slot_of(data))
        for strip in _strips(strip for track in tracks_of(data) for strip in track.strips):
            _exchange_action(strip, own(strip.action))


def _strips(strips: Iterable[bpy.types.NlaStrip]) -> Iterator[bpy.types.NlaStrip]:
    """Yield the strips that hold Actions, also inside meta strips."""
    for strip in strips:
        yield from [strip] if strip.action else _strips(strip.strips)


def _exchange_action(strip: bpy.types.NlaStrip, action: bpy.types.Action) -> None:
    slot, strip.action = strip_slot(strip), action
    if HAS_SLOTS:
        strip.action_slot = action.slots.get(slot)
