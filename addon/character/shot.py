"""The takes that are to be transferred, read back from the scene with the user's edits."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import bpy
import numpy as np

from ...engine.arrays import Array, length, transform
from ...engine.body.anatomy import Anatomy
from ...engine.body.character_shot import CharacterShot, Floating
from ...engine.body.driving import Sample
from ...engine.body.face import HEAD_JOINT
from ...engine.body.hand_skin import HandSkin
from ...engine.body.leads import SHORTEST
from ...engine.body.mapping import ArmBones
from ...engine.body.physique import Physique, measure_physique
from ...engine.body.source import TouchSpell
from ...engine.errors import HandfulError
from ...engine.hand.skeleton import FINGERS, Side
from ...engine.hand.touch_grips import TOUCH_GRIPS
from ...engine.manner.spells import Spell
from ...engine.plan.actions import ACTIONS
from ...engine.plan.flight_actions import LAUNCHES
from ...engine.scene.acting import Acting
from ...engine.scene.mesh import Mesh, joined
from ...engine.scene.obstacles import box_around
from ...engine.scene.performer import LANDMARKS
from ...engine.scene.world import World
from ..scene.assembly import Link, read_links
from ..scene.bones import bone_names
from ..scene.hands import check_whole, is_whole, read_scale, usable_rigs
from ..scene.nodes import Node
from ..scene.performer import remembered_performer
from ..scene.prop import PropObjects, find_prop
from ..scene.surroundings import read_obstacles
from ..scene.survey import Survey
from ..scene.units import at_frame, frame_rate, metres_per_unit, to_key_frame
from ..takes.record import Actor, Take
from .actions import moves_until
from .blocking import blocking_in
from .keys import switch_paths
from .layer import BLEND
from .lineup import Lineup
from .manners import spells_in
from .mappings import acting_of, belongings, bending, mapping_of, read_skeleton
from .sampling import Recorder, Rehearsal, rehearsal
from .skins import at_rest, read_flesh, read_regions

LONGEST_SECONDS = 600
ARM_ROOM = 1.2  # metres round a floating wrist in which the arm may be, for hands of real size
SAME_VOLUME = 0.05  # share by which an obstacle may swell or shrink and still count as rigid
LOOKS_UP, LOOKS_BACK = 0.5, 1.0  # seconds before a beat at which the eyes leave a prop, or return to it
TOGETHER = 0.003  # metres within which two objects move as one prop, as a keyboard and its keys do


@dataclass(frozen=True, eq=False)
class Setting:
    """What can be read without playing the frames. Meshes are as they are at the first take's start."""

    takes: list[Take]  # in the order of their starts
    rigs: dict[Side, bpy.types.Object]
    partners: dict[bpy.types.Object, Side]  # the floating hands of the takes' other performers
    frames: range
    props: list[list[Link]]  # the pieces of each. A rigidly skinned mesh has one for each bone
    obstacles: tuple[Mesh, ...]  # that keep still
    movers: dict[bpy.types.Object, Mesh]  # obstacles that are keyed
    flesh: dict[Side, HandSkin | None]
    physique: Physique
    faces: tuple[Array, ...]  # of the takes' other performers, in metres
    acting: Acting
    spells: tuple[Spell, ...]

    @property
    def moving(self) -> list[Node]:
        """The objects and bones whose matrices are read at every frame."""
        return [*(link.node for prop in self.props for link in prop), *map(Node, self.movers)]


def read_setting(
    context: bpy.types.Context,
    armature: bpy.types.Object,
    anatomy: Anatomy,
    lineup: Lineup,
    solved: Collection[bpy.types.Object],
) -> Setting:
    """Read the scene of a lineup. The floating hands of the characters that are `solved` already are left out."""
    scene, takes = context.scene, lineup.takes
    rigs = _rigs(scene, armature, anatomy, takes)
    hands = (hand for actor in lineup.partners if actor.character not in solved for hand in actor.hands.items())
    partners = {rig: side for side, rig in hands if rig and rig.name in scene.objects and is_whole(rig)}
    frames = _frames(scene, armature, takes, max((strip.frame_end for strip in lineup.kept), default=-np.inf))
    with at_frame(context, takes[0].start):
        survey = Survey(context)
        others = {actor.character or actor.name: actor for actor in lineup.partners if actor.place}
        faces = tuple(_face(scene, actor) for actor in others.values())
        props = _props(survey, takes)
        links = read_links(scene, list(dict.fromkeys(piece for prop in props for piece in prop.pieces)))
        if not (pieces := {link.object for link in links}):
            raise HandfulError(f'"{props[0].name}" has no faces for a hand to hold.')
        cast = {armature, *(take.character for take in takes), *(actor.character for actor in lineup.partners)}
        ignored = {obj for character in cast if character for obj in belongings(scene, character)}
        ignored |= {member for prop in props for member in prop.members}
        around = read_obstacles(context, survey, _workplace(scene, rigs, frames), ignored)
        movers = {obj: around.pop(obj) for obj in list(around) if not bending(obj) and moves_until(obj) > frames[0]}
        places = {obj: obj.matrix_world.copy() for obj in around}
        with at_rest(context, armature, pieces) as skins:
            flesh = {side: read_flesh(context, skins, anatomy.skeleton, anatomy.limbs[side].bones) for side in rigs}
            physique = measure_physique(anatomy, read_regions(context, skins, anatomy))
    with at_frame(context, max(take.end for take in takes)):  # physics or a driver may move the rest
        still = tuple(mesh for obj, mesh in around.items() if obj.matrix_world == places[obj])
    owners = {piece: number for number, prop in reversed(list(enumerate(props))) for piece in prop.pieces}
    by_prop = [[link for link in links if owners[link.object] == number] for number in range(len(props))]
    acting, spells = acting_of(scene), tuple(spells_in(takes, lineup.partners, frame_rate(scene)))
    return Setting(takes, rigs, partners, frames, by_prop, still, movers, flesh, physique, faces, acting, spells)


def _rigs(
    scene: bpy.types.Scene, armature: bpy.types.Object, anatomy: Anatomy, takes: list[Take]
) -> dict[Side, bpy.types.Object]:
    """Return the floating hands that act, provided that they are whole and that the character has such arms."""
    rigs = {side: rig for take in takes for side, rig in usable_rigs(scene, take).items() if side in take.moved}
    for rig in takes[-1].actors[0].moved_rigs:
        if rig.name in scene.objects and not is_whole(rig):
            check_whole(rig)
    if not rigs:
        raise HandfulError("The take's floating hands were deleted, so generate it again.")
    if missing := [side for side in rigs if side not in anatomy.limbs]:
        raise HandfulError(
            f'The take needs a {missing[0]} arm of "{armature.name}", so set one under Character > Bones.'
        )
    return rigs


def _face(scene: bpy.types.Scene, actor: Actor) -> Array:
    """Return the (3,) place of a performer's eyes, in metres."""
    armature, performer = actor.character, remembered_performer(actor)
    assert performer
    if (
        armature
        and armature.name in scene.objects
        and (head := mapping_of(scene, armature, read_skeleton(armature))["head"])
    ):
        joint = np.array(armature.matrix_world @ armature.pose.bones[head].head) * metres_per_unit(scene)
        return joint + performer.size * performer.rotation @ (LANDMARKS["eyes"] - HEAD_JOINT)
    return performer.landmark("eyes")


def _props(survey: Survey, takes: list[Take]) -> list[PropObjects]:
    """Return the props that the takes handle, without those that the user has deleted."""
    found = (tuple(obj for obj in prop if obj and obj in survey) for take in takes for prop in take.props)
    if not (selections := list(filter(None, found))):
        raise HandfulError("A take's prop is no longer in the scene.")
    return [find_prop(survey, list(selection)) for selection in dict.fromkeys(selections)]


def _workplace(scene: bpy.types.Scene, rigs: dict[Side, bpy.types.Object], frames: range) -> Array:
    """Return a (2, 3) box, in metres, round all that the character's arms could meet on their way to the floating
    hands.
    """
    with rehearsal(scene, rigs.values()) as room:
        some = [*frames[:: round(frame_rate(scene) / 2) or 1], frames[-1]]
        wrists = {side: bone_names(rig)["wrist"] for side, rig in rigs.items()}
        places = [room.sample(rig, [wrists[side]], some).world[wrists[side]][:, :3, 3] for side, rig in rigs.items()]
    return box_around(np.concatenate(places), ARM_ROOM * max(read_scale(scene, rig) for rig in rigs.values()))


def _frames(scene: bpy.types.Scene, armature: bpy.types.Object, takes: list[Take], kept_until: float) -> range:
    """Return the frames to solve, with room to lead in and out.

    A hand that ends with the prop in it, and a body that ends elsewhere, must follow for as long as anything moves,
    such as the strips that are kept.
    """
    fps = frame_rate(scene)
    first, end, margin = takes[0].start, max(take.end for take in takes), round(SHORTEST * fps) + BLEND + 2
    if end - first > LONGEST_SECONDS * fps:
        raise HandfulError(f"The takes span {(end - first) / fps:.0f} seconds, and the limit is {LONGEST_SECONDS}.")
    moved = any(take.character == armature and take.actors[0].stances for take in takes)
    if moved or any(hold.last >= take.end for take in takes for hold in take.holds):
        moves = max(
            moves_until(obj) for obj in (armature, *(obj for take in takes for obj in (*take.roots, *take.rigs)))
        )
        moves = max(min(moves, to_key_frame(scene, scene.frame_end)), kept_until)
        end = int(np.clip(moves, end, first + LONGEST_SECONDS * fps))
    return range(first - margin, end + margin + 1)


def read_shot(
    room: Rehearsal, armature: bpy.types.Object, anatomy: Anatomy, setting: Setting, fps: float
) -> tuple[CharacterShot, Sample, dict[str, Array]]:
    """Return the shot, the character's own animation, and the (T,) values that this gives to its rig's switches."""
    hands = {
        rig: Recorder(room, rig, list(bone_names(rig).values())) for rig in (*setting.rigs.values(), *setting.partners)
    }
    character, moving, matrices, values = Recorder(room, armature, anatomy.watched), setting.moving, [], []
    paths = [path for limb in anatomy.limbs.values() for path in switch_paths(armature, limb).values()]
    for _ in room.play(setting.frames):
        for recorder in (character, *hands.values()):
            recorder.record()
        matrices.append([room.matrix(node.object, node.bone) for node in moving])
        values.append([float(room.posed(armature).path_resolve(path)) for path in paths])

    frames, own = np.array(setting.frames), character.sample()
    _check_scale(armature, own.world[anatomy.chest])
    tables = np.zeros(len(frames))
    for take in setting.takes:
        since = frames >= (frames[0] if take is setting.takes[0] else take.start)
        tables[since] = -np.inf if take.table_height is None else take.table_height
    placed: Array = np.array(matrices).swapaxes(0, 1)
    at_start = next(
        [room.matrix(node.object, node.bone) for node in moving] for _ in room.play([setting.takes[0].start])
    )
    motions = dict(zip(moving, placed @ np.linalg.pinv(np.array(at_start)[:, None])))
    partners = (_floating(side, rig, setting, hands[rig].sample(), fps) for rig, side in setting.partners.items())
    shot = CharacterShot(
        frames[0],
        fps,
        anatomy,
        setting.physique,
        own.world,
        setting.flesh,
        {side: _floating(side, rig, setting, hands[rig].sample(), fps) for side, rig in setting.rigs.items()},
        tuple(group for prop in setting.props for group in _rigid_groups(prop, motions)),
        tables,
        (
            *setting.obstacles,
            *(
                replace(mesh, motion=motions[Node(obj)])
                for obj, mesh in setting.movers.items()
                if _is_rigid(motions[Node(obj)])
            ),
        ),
        World(tuple(hand.spheres() for hand in partners)),
        setting.faces,
        setting.acting,
        blocking_in(setting.takes, armature, fps),
        np.zeros(len(frames), bool),
        (),
        setting.takes[-1].character == armature,
        setting.spells,
        abs(setting.takes[0].seed),
    )
    return shot, own, dict(zip(paths, np.transpose(values)))


def _is_rigid(motion: Array) -> bool:
    return bool(np.abs(np.linalg.det(motion) - 1).max() < SAME_VOLUME)


def _check_scale(armature: bpy.types.Object, chest: Array) -> None:
    sizes = np.linalg.svd(chest[len(chest) // 2, :3, :3], compute_uv=False)
    if np.linalg.det(chest).min() <= 0 or sizes[0] > 1.1 * sizes[-1]:
        raise HandfulError(f'"{armature.name}" is mirrored or unevenly scaled, so apply its scale first.')


def _floating(side: Side, rig: bpy.types.Object, setting: Setting, sample: Sample, fps: float) -> Floating:
    frames, bones = np.array(setting.frames), bone_names(rig)
    fingers = {finger: tuple(bones[f"{finger}{number}"] for number in (1, 2, 3)) for finger in FINGERS}
    acting, unwatched, kilograms = np.zeros(len(frames), bool), np.zeros(len(frames), bool), np.zeros(len(frames))
    touches: list[TouchSpell] = []
    for take in (take for take in setting.takes if side in take.moved and take.hands.get(side) == rig):
        acting |= (take.start <= frames) & (frames <= take.end)
        touches += _touches(take, side, frames)
        for hold in (hold for hold in take.holds if hold.side == side):
            kilograms[frames >= hold.first] = hold.kilograms
        unwatched[frames >= take.start] = False
        for beat in (beat for beat in take.actors[0].beats if beat.side == side):
            looks_away = beat.kind == "arrive" and beat.action in ACTIONS and not ACTIONS[beat.action].watched
            unwatched[frames >= beat.frame - fps * (LOOKS_UP if looks_away else LOOKS_BACK)] = looks_away
            if beat.kind == "lift" and beat.action in LAUNCHES and not ACTIONS[beat.action].watched:
                unwatched[frames >= beat.frame + fps * LOOKS_UP / 2] = True  # nobody watches their own wind-up
    return Floating(
        side,
        read_skeleton(rig),
        ArmBones("", "", "", bones["wrist"], fingers),
        sample.world,
        acting,
        kilograms,
        unwatched,
        tuple(touches),
    )


def _touches(take: Take, side: Side, frames: Array) -> Iterator[TouchSpell]:
    """Yield the spells in which a take's hand touches without a grasp, counted from the first of some frames."""
    beats = [beat for beat in take.actors[0].beats if beat.side == side and beat.kind in ("contact", "release")]
    for contact, release in pairwise(beats):
        first, last = np.searchsorted(frames, [contact.frame, release.frame]).tolist()
        if contact.grip in TOUCH_GRIPS and first < len(frames):
            yield TouchSpell(slice(first, max(last, first + 1)), contact.grip)


def _rigid_groups(links: list[Link], moved: dict[Node, Array]) -> list[Mesh]:
    """Return a prop's pieces, joined where they move as one. A cap that comes off is a prop of its own."""
    pieces, motions = {link: link.mesh for link in links}, {link: moved[link.node] for link in links}
    groups: dict[Link, list[Link]] = {}
    for link, piece in pieces.items():
        some = piece.vertices[:: len(piece.vertices) // 8 + 1]
        apart = {lead: length(transform(motions[link] - motions[lead], some)).max() for lead in groups}
        groups.setdefault(next((lead for lead in groups if apart[lead] < TOGETHER), link), []).append(link)
    largest = [max(group, key=lambda link: np.ptp(pieces[link].vertices, axis=0).sum()) for group in groups.values()]
    return [
        Mesh(pieces[lead].name, *joined(tuple(pieces[link] for link in group)), motion=motions[carrier])
        for (lead, group), carrier in zip(groups.items(), largest)
    ]
