"""Choose Object: the editor shows the photo with its mask, and the mouse corrects it."""

from __future__ import annotations

from contextlib import ExitStack

import bpy

from ..photo.marks import Marks
from . import polls
from .photo_settings import picture, read_job, write_marks
from .reporting import reporting
from .wait import WAIT

KEYS = "Drag: Box | Click: Add | Ctrl Click: Remove | Tab: Next Hand | Ctrl Z: Undo | Enter: Confirm | Esc: Cancel"
NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "HOME")


class HANDFUL_OT_choose_object(bpy.types.Operator):
    """See what Handful takes for the object, and correct it by dragging a box or by clicking"""

    bl_idname = "handful.choose_object"
    bl_label = "Choose Object"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        no_editor = "" if context.area else "Run this in an editor, which will show the photo"
        return polls.unless(cls, no_editor, polls.busy(), polls.no_photo(context), polls.editing(context))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        from ..photo.canvas import Canvas
        from ..photo.mark_editor import MarkEditor

        with reporting(self), ExitStack() as ending:
            ending.callback(WAIT.end)
            settings = context.scene.handful_photo
            job = read_job(context, settings, picture(*settings.photo), picture("", settings.mask))
            self._editor, self._canvas = MarkEditor(job), Canvas(context.window, context.area, KEYS)
            WAIT.at_end(self._canvas.close)
            # Blender complains if a handler's region has gizmos and its editor is swapped; a header has none.
            with context.temp_override(area=context.area, region=self._canvas.region_of("HEADER")):
                WAIT.begin(context, self, "propose")
            ending.pop_all()
            return {"RUNNING_MODAL"}
        return {"CANCELLED"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type.startswith(NAVIGATION):
            return {"PASS_THROUGH"}
        with reporting(self), ExitStack() as ending:
            ending.callback(WAIT.end)
            if event.value == "PRESS" and event.type in {"RET", "NUMPAD_ENTER", "SPACE"}:
                write_marks(context.scene.handful_photo, self._editor.marks)
                return {"FINISHED"}
            if event.value != "PRESS" or event.type not in {"ESC", "RIGHTMOUSE"}:
                self._respond(event)
                ending.pop_all()
                return {"RUNNING_MODAL"}
        return {"CANCELLED"}

    def cancel(self, context: bpy.types.Context) -> None:
        WAIT.end()

    def _respond(self, event: bpy.types.Event) -> None:
        editor, canvas = self._editor, self._canvas
        if event.type == "TIMER":
            if proposal := editor.poll():
                canvas.show(proposal.pixels, proposal.shrink)
            canvas.area.header_text_set(editor.status)
        elif event.type in {"LEFTMOUSE", "MOUSEMOVE"}:
            self._follow_mouse(event)
        elif event.value == "PRESS" and event.type == "TAB":
            editor.next_hand()
        elif event.value == "PRESS" and event.type in {"Z", "BACK_SPACE"}:
            editor.undo()

    def _follow_mouse(self, event: bpy.types.Event) -> None:
        editor, canvas, mouse = self._editor, self._canvas, (event.mouse_x, event.mouse_y)
        action = event.value if event.type == "LEFTMOUSE" else "MOVE"
        if action == "PRESS" and canvas.covers(mouse):
            canvas.drag, self._adds = (mouse, mouse), not event.ctrl
        elif canvas.drag and action == "RELEASE":
            pressed, canvas.drag = canvas.drag[0], None
            if canvas.size:
                ends = canvas.on_photo(pressed), canvas.on_photo(mouse)
                editor.mark(editor.marks.stroked(*ends, canvas.size, inside=self._adds))
        elif canvas.drag:
            canvas.drag = (canvas.drag[0], mouse)
        else:
            return
        canvas.area.tag_redraw()


class HANDFUL_OT_clear_marks(bpy.types.Operator):
    """Forget the box, the clicks and the choice of hand"""

    bl_idname = "handful.clear_marks"
    bl_label = "Clear Marks"
    bl_options = {"UNDO", "INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        write_marks(context.scene.handful_photo, Marks())
        return {"FINISHED"}


CLASSES = (HANDFUL_OT_choose_object, HANDFUL_OT_clear_marks)
