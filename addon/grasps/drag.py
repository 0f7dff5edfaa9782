"""One drag with Live Snap on: which hands move against which objects, and their fingers from moment to moment."""

from __future__ import annotations

from contextlib import suppress

import bpy
import numpy as np

from ...engine.arrays import Array, length, rigid, transform
from ...engine.errors import HandfulError
from ...engine.hand.choice import Mano, hand_model
from ...engine.hand.joints import Posture, linkage_of
from ...engine.hand.probes import body_of
from ...engine.reference.following import FingerFollower, NearbyProp
from ...engine.reference.grasp_set import PosedHand
from .. import names
from ..bake.keyer import read_values, set_values
from ..character.casting import ranked_characters
from ..scene.bones import pose_bones
from ..scene.hands import mano_of, read_pose
from ..scene.prop import is_shown
from ..scene.survey import Survey, gap, has_geometry
from .fields import Fields, Key, key_of
from .pose import finger_paths, set_fingers
from .snap import NEARBY, check_rig, is_animated, visible_rigs

# In metres, for a real hand.
EXPECTED = 0.45  # from the palm to an object that is measured in advance
FURNITURE_WIDTH = 0.5  # an object that is larger in two directions, such as a table, counts only if it is selected
STILL = 1e-5  # a smaller change in a matrix is rounding
MOST_NEAR = 4  # objects that one hand feels at a time


class Layout:
    """Where the objects are that fingers may close on, as the drag began and now. Lengths are Blender units."""

    def __init__(self, context: bpy.types.Context) -> None:
        survey = Survey(context)
        self.objects, self._layer = survey.objects, context.view_layer
        self.first = self.matrices = self._read()
        self._first_boxes = self._boxes = np.array([survey.low, survey.high])
        self._usable: dict[tuple[int, float], bool] = {}

    def update(self) -> None:
        """Follow the objects that have moved."""
        self.matrices, self._boxes = self._read(), self._first_boxes.copy()
        for row in np.flatnonzero((self.matrices != self.first).any(axis=(1, 2))):
            corners = transform(self.matrices[row], np.array(self.objects[row].bound_box))
            self._boxes[:, row] = corners.min(axis=0), corners.max(axis=0)

    def near(self, context: bpy.types.Context, palm: Array, size: float, reach: float) -> list[int]:
        """Return the rows of the nearest objects within `reach` real metres of a hand of some size."""
        gaps = gap(np.array([palm, palm]), self._boxes)
        rows = sorted(np.flatnonzero(gaps < reach * size).tolist(), key=lambda row: gaps[row])
        for row in rows:
            if (row, size) not in self._usable:
                self._usable[row, size] = self._is_usable(context, row, size)
        return [row for row in rows if self._usable[row, size]][:MOST_NEAR]

    def support(self, rows: list[int]) -> float | None:
        """Return the height on which some objects stand, or None if any is being dragged."""
        is_still = rows and np.array_equal(self.matrices[rows], self.first[rows])
        return float(self._boxes[0, rows, 2].min()) if is_still else None

    def _is_usable(self, context: bpy.types.Context, row: int, size: float) -> bool:
        obj = self.objects[row]
        if not (has_geometry(obj) and is_shown(obj) and names.may_be_prop(obj)):
            return False
        if abs(np.linalg.det(self.first[row])) == 0 or not np.isfinite(self.first[row]).all():
            return False
        armature = obj.find_armature() or (obj.parent if obj.parent and obj.parent.type == "ARMATURE" else None)
        if armature and (names.role(armature) or ranked_characters(context, [armature])):  # it is worn, or is a skin
            return False
        extents = obj.dimensions if any(obj.dimensions) else np.ptp(self._first_boxes[:, row], axis=0)
        return obj.select_get() or sorted(extents)[1] < FURNITURE_WIDTH * size

    def _read(self) -> Array:
        matrices = np.empty((len(self.objects), 4, 4), np.float32)
        self._layer.objects.foreach_get("matrix_world", matrices.ravel())
        return matrices.transpose(0, 2, 1).astype(float)


class DraggedHand:
    """A hand during a drag. Its fingers are left alone until it moves against an object that is near."""

    def __init__(self, context: bpy.types.Context, layout: Layout, rig: bpy.types.Object, mano: Mano | None) -> None:
        check_rig(rig)
        self.rig, self._layout, self._wrist_bone = rig, layout, pose_bones(rig)["wrist"]
        self._model = hand_model(mano_of(rig, mano), rig[names.SIDE])
        self._size = rig[names.SCALE] * rig.matrix_world.median_scale  # Blender units to a real metre
        self._values = read_values(rig, finger_paths(rig))
        self._first_pose, first = read_pose(context.scene, rig)[0], self._wrist()
        self._first = self._aimed = self._relative(self._near(context, first, NEARBY), first)
        self._follower: FingerFollower | None = None
        self._keys: dict[int, Key] = {}
        self._rows: dict[NearbyProp, int] = {}
        self.is_posed = False  # whether its fingers have been moved

    @property
    def held(self) -> bpy.types.Object | None:
        """The object that is in the hand, if the drag has changed how."""
        prop = self._follower.held if self._follower and not _is_same(self._aimed, self._first) else None
        return self._layout.objects[self._rows[prop]] if prop else None

    def expect(self, context: bpy.types.Context, fields: Fields) -> None:
        """Have the next object measured that the hand may come to."""
        for row in self._near(context, self._wrist(), EXPECTED):
            self._request(context, fields, row)

    def follow(self, context: bpy.types.Context, fields: Fields, seconds: float, on_table: bool) -> bool:
        """Move the fingers on by some seconds. Returns False while they wait for an object to be measured."""
        wrist = self._wrist()
        relative = self._relative(self._near(context, wrist, NEARBY), wrist)
        if not _is_same(relative, self._aimed):
            needed = [*relative, *(() if self._follower else self._first)]
            if not all(self._request(context, fields, row) for row in needed):
                return False
            self._follower = self._follower or self._new_follower(fields)
            self._aimed, self._rows = relative, self._props(fields, relative)
            self._follower.aim(list(self._rows), self._table(wrist) if on_table else None)
            self.expect(context, fields)
        if self._follower and not self._follower.at_rest:
            self._follower.advance(seconds)
            posture = Posture(np.eye(3)[None], np.zeros((1, 3)), self._follower.angles[None])
            pose = linkage_of(self._model).to_pose(posture)[0]
            set_fingers(context.scene, self.rig, PosedHand(self._model, pose, np.zeros(3), ""))
            self.is_posed = True
        return True

    def restore(self) -> None:
        if self.is_posed:
            set_values(self.rig, self._values)

    def _new_follower(self, fields: Fields) -> FingerFollower:
        angles = linkage_of(self._model).from_pose(self._first_pose, np.zeros(3)).angles
        props = list(self._props(fields, self._first))
        return FingerFollower(body_of(self._model), angles, props, keeps_pose=is_animated(self.rig))

    def _wrist(self) -> Array:
        """Return the (4, 4) transform from the wrist's space, in real metres, to the world."""
        bone = self._wrist_bone
        placed = np.array(self.rig.matrix_world @ bone.matrix)
        turn = placed[:3, :3] / length(placed[:3, :3].T) @ np.array(bone.bone.matrix_local.to_3x3()).T
        return rigid(self._size * turn, placed[:3, 3])

    def _near(self, context: bpy.types.Context, wrist: Array, reach: float) -> list[int]:
        return self._layout.near(context, transform(wrist, self._model.joints[4:5])[0], self._size, reach)

    def _relative(self, rows: list[int], wrist: Array) -> dict[int, Array]:
        """Return the (4, 4) transforms from the wrist's space to those of some objects."""
        return {row: np.linalg.pinv(self._layout.matrices[row]) @ wrist for row in rows}

    def _request(self, context: bpy.types.Context, fields: Fields, row: int) -> bool:
        """Return whether an object has been measured, and else ask for that."""
        obj = self._layout.objects[row]
        if row not in self._keys:
            self._keys[row] = key_of(context, obj, self._size)
        fields.request(context, obj, self._keys[row], self._size)
        return self._keys[row] in fields

    def _props(self, fields: Fields, relative: dict[int, Array]) -> dict[NearbyProp, int]:
        found = {row: field for row in relative if (field := fields[self._keys[row]])}
        return {NearbyProp(field.shape, field.from_object @ relative[row]): row for row, field in found.items()}

    def _table(self, wrist: Array) -> Array | None:
        """Return the (4,) plane in the wrist's space on which the near objects stand, if the palm is above it."""
        height = self._layout.support(list(self._rows.values()))
        if height is None or is_animated(self.rig):  # whose take may have lifted them
            return None
        plane = (wrist[2] - [0, 0, 0, height]) / self._size
        return plane if plane @ [*self._model.joints[4], 1] > 0 else None


def dragged_hands(context: bpy.types.Context, layout: Layout, mano: Mano | None) -> list[DraggedHand]:
    """Return the visible hands, less any that cannot be posed."""
    hands = []
    for rig in visible_rigs(context):
        with suppress(HandfulError):
            hands.append(DraggedHand(context, layout, rig, mano))
    return hands


def _is_same(relative: dict[int, Array], other: dict[int, Array]) -> bool:
    if relative.keys() != other.keys():
        return False
    return all(np.abs(matrix - other[row]).max() <= STILL * np.abs(matrix).max() for row, matrix in relative.items())
