"""The context's scene as a file, through Blender's own exporters."""

from __future__ import annotations

import base64
import filecmp
import io
import json
import shutil
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import bpy

from ...engine.errors import HandfulError
from ...engine.files import confirm_whole, replacing
from ...engine.formats import listed
from ..scene.units import frame_rate
from .clips import Description
from .fbx_clips import cut_into_clips
from .gltf_clips import CHUNK_HEADER, read_glb, with_clips

USUAL_WEIGHTS = 4  # for each vertex: all that many glTF viewers read
SLIGHT_WEIGHT = 0.01  # the share of a vertex's weight that may be dropped to keep to that


def write(path: Path, kind: str, clips: Description | None, frames: range) -> list[str]:
    """Write the file, and return notes for the user. It appears once it is whole, after any textures.

    With `clips`, its animation of some frames is cut into those, and their description also goes beside it.
    """
    with replacing(path) as scratch, tempfile.TemporaryDirectory() as folder:
        written = Path(folder, "take.glb" if kind == "GLTF" else f"take{path.suffix.lower()}")
        try:
            with redirect_stdout(io.StringIO()):  # exporters print the path, which the output's encoding may not hold
                WRITERS[kind](written)
        except RuntimeError as error:
            lines = [line for line in str(error).strip().splitlines() if not line.startswith("Location:")]
            reason = lines[-1].removeprefix("Error: ").rstrip(".")
            raise HandfulError(f"Blender could not write {path.name}: {reason}.") from error
        confirm_whole(written)
        if clips and kind == "FBX":
            cut_into_clips(written, clips, frames)
        elif clips:
            written.write_bytes(with_clips(written.read_bytes(), clips, frames))
        if path.suffix.lower() == ".gltf":
            written.write_text(_as_text(written.read_bytes()), encoding="utf-8")
        shutil.copyfile(written, scratch)
        if clips:
            with replacing(sidecar_of(path)) as sidecar:
                sidecar.write_text(json.dumps(clips, indent=1) + "\n", encoding="utf-8")
        return _copy_textures(Path(folder, "textures"), path.with_name("textures"))


def sidecar_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def _require(add_on: str, kind: str) -> None:
    if add_on not in bpy.context.preferences.addons:
        raise HandfulError(f"Blender's {kind} add-on is off, so turn it on in Preferences > Add-ons.")


def _write_fbx(path: Path) -> None:
    _require("io_scene_fbx", "FBX")
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        apply_scale_options="FBX_SCALE_ALL",  # the unit goes in the header, so that objects have a scale of 1
        use_mesh_modifiers=False,
        mesh_smooth_type="FACE",
        add_leaf_bones=False,
        bake_anim_use_nla_strips=False,
        bake_anim_use_all_actions=False,
        bake_anim_simplify_factor=0,
        path_mode="COPY",
        embed_textures=True,
    )


def _write_gltf(path: Path) -> None:
    _require("io_scene_gltf2", "glTF 2.0")
    scene = bpy.context.scene
    # The exporter multiplies by the base of the frame rate, where Blender divides.
    scene.render.fps_base = frame_rate(scene) / scene.render.fps
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        use_active_scene=True,
        export_cameras=True,
        export_animations=scene.frame_end > scene.frame_start,
        export_animation_mode="SCENE",
        export_anim_scene_split_object=False,
        export_anim_slide_to_zero=True,
        export_current_frame=True,
        export_rest_position_armature=False,  # so that a viewer that plays nothing still shows the first pose
        export_all_influences=any(_needs_more_weights(obj.data) for obj in scene.objects if obj.modifiers),
    )


def _needs_more_weights(mesh: bpy.types.Mesh) -> bool:
    crowded = (vertex.groups for vertex in mesh.vertices if len(vertex.groups) > USUAL_WEIGHTS)
    weights = (sorted((group.weight for group in groups), reverse=True) for groups in crowded)
    return any(sum(row[USUAL_WEIGHTS:]) > SLIGHT_WEIGHT * sum(row) for row in weights)


def _as_text(glb: bytes) -> str:
    """Return a .gltf with its data inside, since two files could not be replaced at once."""
    document, rest = read_glb(glb)
    for buffer in document.get("buffers", ()):
        data = rest[CHUNK_HEADER:][: buffer["byteLength"]]
        buffer["uri"] = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
    return json.dumps(document)


def _write_usd(path: Path) -> None:
    if not bpy.app.build_options.usd:
        raise HandfulError("This Blender was built without USD, so use glTF or FBX, or the one from blender.org.")
    bpy.ops.wm.usd_export(
        filepath=str(path),
        export_animation=True,
        export_custom_properties=False,
        convert_world_material=False,
        convert_orientation=path.suffix == ".usdz",  # to Y up, which viewers on phones take for granted
    )


def _copy_textures(source: Path, target: Path) -> list[str]:
    """Copy the textures. A file that is already there may be the user's own, so it stays."""
    differing = []
    for texture in sorted(source.glob("*")):
        if not (place := target / texture.name).exists():
            with replacing(place) as scratch:
                shutil.copyfile(texture, scratch)
        elif not filecmp.cmp(texture, place, shallow=False):
            differing.append(texture.name)
    note = "The textures folder already had another {}, which was kept; delete it and export again, or use .usdz."
    return [note.format(listed(differing))] if differing else []


WRITERS = {"FBX": _write_fbx, "GLTF": _write_gltf, "USD": _write_usd}
