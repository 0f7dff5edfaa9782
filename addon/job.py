"""What is read from the scene for one clip. It holds no Blender data, so it outlives an undo or a deletion."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import bpy

from ..engine.arrays import Array
from ..engine.errors import HandfulError
from ..engine.request import Request
from ..engine.scene.mesh import Subject
from .takes import store


@dataclass(frozen=True, eq=False)
class Job:
    subject: Subject
    request: Request  # with all that the scene adds to it
    options: dict[str, Any]  # Take.options
    start: int
    # Objects go by their `session_uid`.
    selection: list[int]
    roots: list[int]
    pieces: dict[str, int]  # by the names that the subject gives them
    left_behind: list[int]
    matrices: dict[int, Array]  # world matrices of the roots, the pieces and what is left behind, at the start
    stamp: int  # of the scene's takes
    notes: list[str]  # sentences for the user on how the scene was read
    follows: bool = False  # the prop has its own motion, and gets no keys
    posed: list[int] = field(default_factory=list)  # the rigs that gave the grasp, which the clip's hands replace

    def objects(self, scene: bpy.types.Scene) -> dict[int, bpy.types.Object]:
        """The job's objects, provided that the scene is still one that the clip fits."""
        wanted = {*self.selection, *self.matrices}
        found = {obj.session_uid: obj for obj in scene.objects if obj.session_uid in wanted}
        if len(found) < len(wanted):
            raise HandfulError(f'"{self.subject.name}" left the scene before its clip was ready.')
        if store.stamp(scene) != self.stamp:
            raise HandfulError("The scene's takes changed before the clip was ready, so generate it again.")
        return found
