"""Adding the things by which the user directs a clip."""

# mypy: disable-error-code="valid-type"

import bpy
from bpy.props import EnumProperty

from ...engine.errors import HandfulError
from .. import names
from . import polls
from .reporting import reporting
from .selection import select_only


class StageOperator(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.editing(context, ("OBJECT",)))


class HANDFUL_OT_add_performer(StageOperator):
    """Add a person who performs the next clips. Move, turn, scale or pose it as you would any character"""

    bl_idname = "handful.add_performer"
    bl_label = "Add Performer"

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..bake.figure import add_figure
        from ..bake.transaction import Transaction
        from ..scene.performer import find_footing

        with reporting(self), Transaction() as transaction:
            figure = add_figure(context, transaction, find_footing(context))
            transaction.set(context.scene.handful_character, "armature", figure)
            transaction.set(context.scene.handful_character, "performs", True)
            select_only(context, [figure])
            return {"FINISHED"}
        return {"CANCELLED"}


class HANDFUL_OT_add_first_person(StageOperator):
    """Add arms with no body, which go with a camera and perform the next clips within its frame"""

    bl_idname = "handful.add_first_person"
    bl_label = "Add First-Person Arms"

    camera: EnumProperty(
        name="Camera",
        description="The camera at whose lens the arms have their eyes",
        items=[
            ("AUTO", "Automatic", "The scene's if it sees the selected prop from within reach, or else a new one"),
            ("SCENE", "Scene Camera", "The scene's, which stays as it is"),
            ("NEW", "New Camera", "A wide one that looks down at the selected prop, and becomes the scene's"),
        ],
    )

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..bake.first_person import add_first_person
        from ..bake.transaction import Transaction

        with reporting(self), Transaction() as transaction:
            transaction.set(
                context.scene.handful_character, "armature", add_first_person(context, transaction, self.camera)
            )
            transaction.set(context.scene.handful_character, "performs", True)
            return {"FINISHED"}
        return {"CANCELLED"}


class HANDFUL_OT_mark_working_end(StageOperator):
    """Put an empty at the 3D cursor to mark the selected prop's spout, striking face or tip"""

    bl_idname = "handful.mark_working_end"
    bl_label = "Mark Working End"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and polls.unless(cls, polls.no_prop(context))

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..scene.prop import find_prop, selected_objects
        from ..scene.subject import find_working_end, is_far
        from ..scene.survey import Survey, diagonal

        with reporting(self):
            context.view_layer.update()
            survey = Survey(context)
            prop = find_prop(survey, selected_objects(context))
            if is_far(survey.box(prop.pieces), context.scene.cursor.location):
                raise HandfulError(f'The 3D cursor is far from "{prop.name}", so put it on the spout, face or tip.')
            end = find_working_end(prop)
            if end is None:
                end = bpy.data.objects.new(names.WORKING_END, None)
                context.collection.objects.link(end)
                end.empty_display_type, end.empty_display_size = "SPHERE", diagonal(survey.box(prop.pieces)) / 20
                end.parent, end.matrix_parent_inverse = prop.roots[0], prop.roots[0].matrix_world.inverted()
                end.show_in_front = True
            end.matrix_world = context.scene.cursor.matrix
            return {"FINISHED"}
        return {"CANCELLED"}


CLASSES = (HANDFUL_OT_add_performer, HANDFUL_OT_add_first_person, HANDFUL_OT_mark_working_end)
