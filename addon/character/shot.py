"""The takes that are to be transferred, read back from the scene with the user's edits."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import numpy as np

from ...engine.arrays import Array, length, transform
from ...engine.body.anatomy import Anatomy
from ...engine.body.driving import Sample
from ...engine.body.flesh import Flesh
from ...engine.body.leads import SHORTEST
from ...engine.body.mapping import ArmBones
from ...engine.body.transfer import Floating, Shot
from ...engine.errors import HandfulError
from ...engine.hand.skeleton import FINGERS, Side
from ...engine.scene.mesh import Mesh, joined
from ...engine.scene.obstacles import box_around
from ..scene.bones import bone_names
from ..scene.geometry import read_meshes
from ..scene.hands import check_whole, is_whole, read_scale, usable_rigs
from ..scene.prop import find_prop
from ..scene.surroundings import read_obstacles
from ..scene.survey import Survey
from ..scene.units import at_frame, frame_rate, to_key_frame
from ..takes.record import Take
from .actions import moves_until
from .keys import switch_paths
from .layer import BLEND
from .mappings import belongings, read_skeleton
from .sampling import Recorder, Rehearsal, rehearsal
from .skins import at_rest, read_flesh

LONGEST_SECONDS = 600
ARM_ROOM = 1.2  # metres round a floating wrist in which the arm may be, for hands of real size
TOGETHER = 0.001  # metres within which two objects move as one prop


@dataclass(frozen=True, eq=False)
class Setting:
    """What can be read without playing the frames."""

    takes: list[Take]  # in the order of their starts
    rigs: dict[Side, bpy.types.Object]
    frames: range
    pieces: dict[bpy.types.Object, Mesh]  # at the first take's start
    obstacles: tuple[Mesh, ...]
    flesh: dict[Side, Flesh | None]


def read_setting(
    context: bpy.types.Context, armature: bpy.types.Object, anatomy: Anatomy, takes: list[Take]
) -> Setting:
    scene = context.scene
    rigs = {side: rig for take in takes for side, rig in usable_rigs(scene, take).items() if side in take.moved}
    for rig in (rig for take in takes for rig in take.rigs if rig.name in scene.objects and not is_whole(rig)):
        check_whole(rig)
    if not rigs:
        raise HandfulError("The take's floating hands were deleted, so generate it again.")
    if missing := [side for side in rigs if side not in anatomy.limbs]:
        raise HandfulError(
            f'The take needs a {missing[0]} arm of "{armature.name}", so set one under Character > Bones.'
        )
    frames = _frames(scene, armature, takes)
    with at_frame(context, takes[0].start):
        survey = Survey(context)
        selections = {tuple(obj for obj in take.selection if obj and obj in survey) for take in takes}
        if () in selections:
            raise HandfulError("A take's prop is no longer in the scene.")
        props = [find_prop(survey, list(selection)) for selection in selections]
        pieces = read_meshes(context, sorted({piece for prop in props for piece in prop.pieces}, key=lambda o: o.name))
        if not pieces:
            raise HandfulError(f'"{props[0].name}" has no faces for a hand to hold.')
        ignored = {*belongings(scene, armature), *(member for prop in props for member in prop.members)}
        around = read_obstacles(context, survey, _workplace(scene, rigs, frames), ignored)
        places = {obj: obj.matrix_world.copy() for obj in around}
        with at_rest(context, armature, pieces) as skins:
            flesh = {side: read_flesh(context, skins, anatomy.skeleton, anatomy.limbs[side].bones) for side in rigs}
    with at_frame(context, max(take.end for take in takes)):  # the takes were checked against whatever moves
        still = tuple(mesh for obj, mesh in around.items() if obj.matrix_world == places[obj])
    return Setting(takes, rigs, frames, pieces, still, flesh)


def _workplace(scene: bpy.types.Scene, rigs: dict[Side, bpy.types.Object], frames: range) -> Array:
    """(2, 3): a box, in metres, round all that the character's arms could meet on their way to the floating hands."""
    with rehearsal(scene, rigs.values()) as room:
        some = [*frames[:: round(frame_rate(scene) / 2) or 1], frames[-1]]
        wrists = {side: bone_names(rig)["wrist"] for side, rig in rigs.items()}
        places = [room.sample(rig, [wrists[side]], some).world[wrists[side]][:, :3, 3] for side, rig in rigs.items()]
    return box_around(np.concatenate(places), ARM_ROOM * max(read_scale(scene, rig) for rig in rigs.values()))


def _frames(scene: bpy.types.Scene, armature: bpy.types.Object, takes: list[Take]) -> range:
    """With room to lead in and out. A hand that ends with the prop in it must follow for as long as anything moves."""
    fps = frame_rate(scene)
    first, end, margin = takes[0].start, max(take.end for take in takes), round(SHORTEST * fps) + BLEND + 2
    if end - first > LONGEST_SECONDS * fps:
        raise HandfulError(f"The takes span {(end - first) / fps:.0f} seconds, and the limit is {LONGEST_SECONDS}.")
    if any(hold.last >= take.end for take in takes for hold in take.holds):
        moves = max(
            moves_until(obj) for obj in (armature, *(obj for take in takes for obj in (*take.roots, *take.rigs)))
        )
        end = int(np.clip(min(moves, to_key_frame(scene, scene.frame_end)), end, first + LONGEST_SECONDS * fps))
    return range(first - margin, end + margin + 1)


def read_shot(
    room: Rehearsal, scene: bpy.types.Scene, armature: bpy.types.Object, anatomy: Anatomy, setting: Setting
) -> tuple[Shot, Sample, dict[str, Array]]:
    """Also the character's own animation, and the values that it gives to its rig's switches."""
    bones = {side: list(bone_names(rig).values()) for side, rig in setting.rigs.items()}
    hands = {side: Recorder(room, rig, bones[side]) for side, rig in setting.rigs.items()}
    character, matrices, values = Recorder(room, armature, anatomy.watched), [], []
    paths = [path for limb in anatomy.limbs.values() for path in switch_paths(armature, limb).values()]
    for _ in room.play(setting.frames):
        for recorder in (character, *hands.values()):
            recorder.record()
        matrices.append([room.matrix(piece) for piece in setting.pieces])
        values.append([float(room.posed(armature).path_resolve(path)) for path in paths])

    frames, own = np.array(setting.frames), character.sample()
    _check_scale(armature, own.world[anatomy.chest])
    tables = np.zeros(len(frames))
    for take in setting.takes:
        since = frames >= (frames[0] if take is setting.takes[0] else take.start)
        tables[since] = -np.inf if take.table_height is None else take.table_height
    floating = {side: _floating(side, setting, recorder.sample()) for side, recorder in hands.items()}
    placed: Array = np.array(matrices).swapaxes(0, 1)
    motions = placed @ np.linalg.inv(placed[:, setting.frames.index(setting.takes[0].start), None])
    props = _rigid_groups(list(setting.pieces.values()), motions)
    shot = Shot(
        frames[0], frame_rate(scene), anatomy, own.world, setting.flesh, floating, props, tables, setting.obstacles
    )
    return shot, own, dict(zip(paths, np.transpose(values)))


def _check_scale(armature: bpy.types.Object, chest: Array) -> None:
    sizes = np.linalg.svd(chest[len(chest) // 2, :3, :3], compute_uv=False)
    if np.linalg.det(chest).min() <= 0 or sizes[0] > 1.1 * sizes[-1]:
        raise HandfulError(f'"{armature.name}" is mirrored or unevenly scaled, so apply its scale first.')


def _floating(side: Side, setting: Setting, sample: Sample) -> Floating:
    frames, rig = np.array(setting.frames), setting.rigs[side]
    bones = bone_names(rig)
    fingers = {finger: tuple(bones[f"{finger}{number}"] for number in (1, 2, 3)) for finger in FINGERS}
    takes = [take for take in setting.takes if side in take.moved and take.hands.get(side) == rig]
    acting = np.any([(take.start <= frames) & (frames <= take.end) for take in takes], axis=0)
    return Floating(read_skeleton(rig), ArmBones("", "", "", bones["wrist"], fingers), sample.world, acting)


def _rigid_groups(pieces: list[Mesh], motions: Array) -> list[tuple[Mesh, Array]]:
    """Pieces that move as one, joined. A cap that comes off is a prop of its own."""
    groups: dict[int, list[Mesh]] = {}
    for number, piece in enumerate(pieces):
        some = piece.vertices[:: len(piece.vertices) // 8 + 1]
        apart = {lead: length(transform(motions[number] - motions[lead], some)).max() for lead in groups}
        groups.setdefault(next((lead for lead in groups if apart[lead] < TOGETHER), number), []).append(piece)
    return [(Mesh(group[0].name, *joined(tuple(group))), motions[lead]) for lead, group in groups.items()]
