"""Getting the shot out of Blender: as a file, or as a preview render."""

# mypy: disable-error-code="valid-type"

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ...engine.errors import HandfulError
from ...engine.formats import EXPORT_FORMATS
from . import polls, studio
from .preferences import TAKES_RELATIVE, absolute
from .reporting import reporting
from .settings import FRESH
from .sidebar import Sidebar, fields, split

FORMATS = [
    (".glb", "glTF Binary (.glb)", "One compact file, for the web and for game engines"),
    (".gltf", "glTF Text (.gltf)", "One JSON file, with its data inside"),
    (".fbx", "FBX (.fbx)", "One file with its textures, for game engines and animation programs"),
    (".usdc", "USD Binary (.usdc)", "Textures go in a folder beside it"),
    (".usda", "USD Text (.usda)", "Textures go in a folder beside it"),
    (".usd", "USD (.usd)", "Binary. Textures go in a folder beside it"),
    (".usdz", "USD Package (.usdz)", "One file with its textures, and with Y up"),
]
BUTTONS = {"glTF": ".glb", "FBX": ".fbx", "USD": ".usdc"}
CLIP_BUTTONS = {"glTF Clips": ".glb", "FBX Clips": ".fbx"}


class HANDFUL_OT_export(bpy.types.Operator):
    """Write the hands, their props and any selected objects to a glTF, FBX or USD file, with their animation"""

    bl_idname = "handful.export"
    bl_label = "Export Handful"

    filepath: StringProperty(
        name="File Path", description="Its suffix picks the format", subtype="FILE_PATH", options=TAKES_RELATIVE
    )
    suffix: EnumProperty(name="Format", description="The suffix that the file browser gives the name", items=FORMATS)
    objects: EnumProperty(
        name="Objects",
        description="What goes into the file. Hidden objects never do",
        items=[
            ("HANDFUL", "Hands and Props", "The shot's hands, characters and props, and whatever is selected"),
            ("SELECTED", "Selected Only", "The selected objects, with their children, skins and armatures"),
            ("SCENE", "Whole Scene", "All that the scene shows"),
        ],
        options=FRESH,
    )
    frames: EnumProperty(
        name="Frames",
        description="Which frames go into the file",
        items=[
            ("CLIPS", "Clips", "From the first clip's start to the last one's end"),
            ("SCENE", "Scene Range", "From the scene's start frame to its end frame"),
            ("CURRENT", "Current Frame", "One pose"),
        ],
        options=FRESH,
    )
    clips: EnumProperty(
        name="Animations",
        description="How the motion is cut up. Named clips come with hand sockets and contact events, in glTF or FBX",
        items=[
            ("WHOLE", "One", "All of it as one animation"),
            ("STEPS", "One per Step", "A named clip for each step of each take"),
            ("TAKES", "One per Take", "A named clip for each take, such as a loop of several steps"),
        ],
        options=FRESH,
    )
    in_place: BoolProperty(
        name="In Place",
        description="Take out the travel of the character's root, for a game that moves it itself",
        options=FRESH,
    )
    filter_glob: StringProperty(
        description="The files to list", default=";".join(f"*{suffix}" for suffix in EXPORT_FORMATS), options={"HIDDEN"}
    )
    check_existing: BoolProperty(description="Warn of a file that is there", default=True, options={"HIDDEN"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return polls.unless(cls, polls.editing(context))

    @classmethod
    def register(cls) -> None:
        bpy.types.TOPBAR_MT_file_export.append(_draw_menu_entry)

    @classmethod
    def unregister(cls) -> None:
        bpy.types.TOPBAR_MT_file_export.remove(_draw_menu_entry)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.filepath = str(Path(self.filepath or bpy.data.filepath or "Untitled").with_suffix(self.suffix))
        self.suffix_shown = self.suffix
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: bpy.types.Context) -> bool:
        """Keep the file browser's name and its Format alike, whichever of them the user has changed."""
        before = self.filepath, self.suffix
        self.filepath, self.suffix = agreed(self.filepath, self.suffix, self.suffix != self.suffix_shown)
        self.suffix_shown = self.suffix
        return before != (self.filepath, self.suffix)

    def draw(self, context: bpy.types.Context) -> None:
        fields(split(self.layout), self, "suffix", "objects", "frames", "clips", "in_place")

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..export import export

        with reporting(self):
            path = _resolved(self.filepath)
            done = export(context, path, self.objects, self.frames, self.clips, self.in_place)
            first, last = done.frames[0], done.frames[-1]
            span = f"frame {first}" if first == last else f"frames {first} to {last}"
            clips = f" as {len(done.clips)} clip{'s' * (len(done.clips) > 1)}" * bool(done.clips)
            self.report({"INFO"}, f"Wrote {span}{clips} to {path.name}")
            for note in done.notes:
                self.report({"WARNING"}, note)
            return {"FINISHED"}
        return {"CANCELLED"}


class HANDFUL_PT_output(Sidebar):
    bl_label = "Preview and Export"

    def draw(self, context: bpy.types.Context) -> None:
        studio.draw_buttons(self.layout, context)
        row = self.layout.row(align=True)
        for label, suffix in BUTTONS.items():
            row.operator("handful.export", text=label, icon="EXPORT").suffix = suffix
        row = self.layout.row(align=True)
        for label, suffix in CLIP_BUTTONS.items():
            button = row.operator("handful.export", text=label, icon="NLA")
            button.suffix, button.clips = suffix, "STEPS"


def agreed(filepath: str, suffix: str, suffix_is_new: bool) -> tuple[str, str]:
    """Return a path and a suffix that match.

    A name that ends in another format's suffix wins, unless `suffix_is_new`.
    """
    typed = Path(filepath).suffix.lower()
    if typed not in EXPORT_FORMATS:
        return filepath if filepath.endswith(("/", "\\")) else filepath + suffix, suffix
    return (filepath[: -len(typed)] + suffix, suffix) if suffix_is_new else (filepath, typed)


def _resolved(filepath: str) -> Path:
    if not (path := absolute(filepath if filepath.strip() else "", "path")):
        raise HandfulError("Give the path of a .glb, .fbx or .usdc file to write.")
    return path


def _draw_menu_entry(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.operator("handful.export", text="Handful (.glb/.fbx/.usd*)")


CLASSES = (*studio.CLASSES, HANDFUL_OT_export, HANDFUL_PT_output)
