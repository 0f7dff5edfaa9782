"""Live Snap from the start of a drag to the grasp that is settled after it. The caller keeps the time."""

from __future__ import annotations

from functools import partial

import bpy

from ...engine.errors import HandfulError
from ...engine.hand.choice import Mano, hand_bodies
from ..scene.subject import SelectedFaces
from ..scene.survey import Survey
from ..worker.client import Worker
from ..worker.process import start_engine
from . import snap
from .drag import DraggedHand, Layout, dragged_hands
from .fields import Fields
from .pose import auto_key, finger_paths


class LiveSession:
    """Has a worker of its own, so that a drag neither waits for a button's job nor holds one up."""

    def __init__(self) -> None:
        self.worker = Worker(partial(start_engine, networks=False))
        self.fields = Fields(self.worker)
        self.note = ""  # on the last drop, for the user
        self.has_changes = False  # which no undo step has yet
        self._layout: Layout | None = None
        self._hands: list[DraggedHand] = []
        self._frame = 0
        self._options: tuple[bool, SelectedFaces, Mano | None] = (False, "IGNORE", None)
        self._unsettled: list[tuple[int, int]] = []  # hands and what they were dropped on, by `session_uid`
        self._settling: tuple[snap.SnapJob, int, object] | None = None  # with the object, and how both were placed

    @property
    def is_following(self) -> bool:
        return self._layout is not None

    @property
    def is_busy(self) -> bool:
        """Whether `work` has anything left to do."""
        return self.worker.busy or bool(self._unsettled)

    def prepare(self, context: bpy.types.Context, mano: Mano | None) -> None:
        """Begin to measure what lies near the hands, so that the first drag need not wait."""
        self.worker.warm()
        hand_bodies(None)
        for hand in dragged_hands(context, Layout(context), mano):
            hand.expect(context, self.fields)

    def begin(self, context: bpy.types.Context, mid_air: bool, faces: SelectedFaces, mano: Mano | None) -> None:
        """Note the scene as it is before anything has moved."""
        self.forget()
        self._layout, self._frame = Layout(context), context.scene.frame_current
        self._hands, self._options = dragged_hands(context, self._layout, mano), (mid_air, faces, mano)

    def follow(self, context: bpy.types.Context, seconds: float) -> bool:
        """Move the fingers on by some seconds. Returns False while any wait for an object to be measured."""
        assert self._layout
        if context.scene.frame_current != self._frame:
            self.forget()
            return False
        self._layout.update()
        followed = [hand.follow(context, self.fields, seconds, not self._options[0]) for hand in self._hands]
        return all(followed)

    def cancel(self) -> None:
        """Put the fingers back as they were before the drag."""
        for hand in self._hands:
            hand.restore()
        self.forget()

    def drop(self, context: bpy.types.Context) -> None:
        """End the drag as soon as the fingers can reach their goal. `work` settles the hands that hold something."""
        if not self.follow(context, float("inf")):
            return
        hands = self._hands
        self.forget()
        for hand in (hand for hand in hands if hand.is_posed):
            auto_key(context, hand.rig, finger_paths(hand.rig))
            self.has_changes, self.note = True, ""
        self._unsettled = [(hand.rig.session_uid, obj.session_uid) for hand in hands if (obj := hand.held)]
        context.view_layer.update()

    def work(self, context: bpy.types.Context) -> None:
        """Take what the worker has finished, and give it the next hand to settle."""
        try:
            if self.fields.is_measuring:
                self.fields.collect()
            elif self.worker.busy:
                self._collect_grasp(context)
            if self._unsettled and not self.worker.busy:
                self._settle(context, *self._unsettled.pop(0))
        except HandfulError as refusal:
            self.note = str(refusal)

    def forget(self) -> None:
        """Let go of all Blender data, and of any grasp that is still to come."""
        self._layout, self._hands, self._unsettled, self._settling = None, [], [], None
        self.has_changes = False

    def _settle(self, context: bpy.types.Context, hand: int, prop: int) -> None:
        objects = {obj.session_uid: obj for obj in context.view_layer.objects}
        if objects.keys() >= {hand, prop} and context.scene.frame_current == self._frame:
            rig = objects[hand]
            job = snap.job_for(context, Survey(context), rig, [objects[prop]], *self._options, snap.is_animated(rig))
            self.worker.start("snap", job.subject, job.request)
            self._settling = job, prop, _placement(context, hand, prop)

    def _collect_grasp(self, context: bpy.types.Context) -> None:
        """Pose a hand with its grasp if that has come, unless the user has gone on to something else."""
        settling = self._settling
        try:
            result = self.worker.poll()
        except HandfulError:
            if settling:
                raise
            return
        if result and settling:
            job, obj, placement = settling
            if placement == _placement(context, job.rig, obj):
                self.note, self.has_changes = " ".join(snap.finish(context, job, result)), True


def _placement(context: bpy.types.Context, *uids: int) -> object:
    """Return what changes when some objects are moved, posed or deleted, or the frame or the mode changes."""
    objects = [obj for obj in context.view_layer.objects if obj.session_uid in uids]
    bones = [bone.matrix_basis.copy() for obj in objects if obj.pose for bone in obj.pose.bones]
    is_editing = context.mode not in ("OBJECT", "POSE")
    return context.scene.frame_current, is_editing, [obj.matrix_world.copy() for obj in objects], bones
