"""What can carry a moving part: an object, or a bone of a prop's own armature."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import numpy as np

from ...engine.arrays import Array
from .parents import parents_of


@dataclass(frozen=True)
class Node:
    """Matrices are in the scene's units, as the scene was last evaluated."""

    object: bpy.types.Object
    bone: str = ""

    @property
    def holder(self) -> bpy.types.Object | bpy.types.PoseBone:
        """What has its channels, locks and constraints."""
        return self.object.pose.bones[self.bone] if self.bone else self.object

    @property
    def name(self) -> str:
        return self.bone or self.object.name

    @property
    def world(self) -> Array:
        matrix = self.object.matrix_world
        return np.array(matrix @ self.holder.matrix if self.bone else matrix)

    @property
    def local(self) -> Array:
        """What its channels amount to, after any constraint that limits them."""
        obj = self.object
        if not any(each.enabled and each.type.startswith("LIMIT") for each in self.holder.constraints):
            return np.array(self.holder.matrix_basis)
        if self.bone:
            return np.array(
                obj.convert_space(pose_bone=self.holder, matrix=self.holder.matrix, from_space="POSE", to_space="LOCAL")
            )
        if obj.parent is None:
            return self.world
        return np.array(obj.convert_space(matrix=obj.matrix_world, from_space="WORLD", to_space="LOCAL"))

    @property
    def space(self) -> Array:
        """From `local` to the world."""
        return self.world @ np.linalg.pinv(self.local)

    @property
    def parent(self) -> Node | None:
        obj = self.object
        if self.bone:
            above = self.holder.parent
            return Node(obj, above.name if above else "")
        if obj.parent and obj.parent_type == "BONE" and obj.parent.pose and obj.parent_bone in obj.parent.pose.bones:
            return Node(obj.parent, obj.parent_bone)
        return next((Node(parent) for parent in parents_of(obj)), None)

    def lineage(self) -> list[Node]:
        """Return it and all that carries it, the nearest first. Constraints may form a loop."""
        found = [self]
        while (parent := found[-1].parent) and parent not in found:
            found.append(parent)
        return found

    def path(self, channel: str) -> str:
        """Return the data path of one of its properties, from its object."""
        return self.holder.path_from_id(channel)
