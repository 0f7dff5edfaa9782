"""A clip's record as a Take, before anything is keyed."""

from __future__ import annotations

from collections.abc import Iterator

import bpy
import numpy as np

from ...engine.arrays import Array, length, transform
from ...engine.clip import Clip, Contact, PartTrack
from ...engine.hand.skeleton import Side
from ...engine.plan.actions import ACTIONS
from ...engine.scene.blocking import Blocking
from ...engine.scene.performer import Performer
from ..curves import playing_curves
from ..job import Job, PropIds
from ..scene.kept_joints import encode
from ..scene.units import metres_per_unit, rescaled
from ..takes.placement import keyed_space
from ..takes.record import Actor, Hold, KeptJoint, KeyedBeat, KeyedStep, Take, Thing
from ..takes.summary import summary_of

STILL = 1e-6  # of the entries of a motion that is none
AT_THE_HEAD = 0.15  # metres from its middle
HEAD_POINTS, HEAD_STEP = 200, 3  # a prop's vertices, and every so many frames, that are compared with the head


class ClipObjects:
    """The scene's objects for the names in a clip."""

    def __init__(self, scene: bpy.types.Scene, job: Job, clip: Clip) -> None:
        self.job, self.clip, self.unit = job, clip, metres_per_unit(scene)
        self.by_uid = job.objects(scene, [*(part.name for part in clip.parts), *clip.targets])
        links = {part: job.links[part.name] for part in clip.parts if part.name in job.links}
        # Tracks of pieces that stay where they are mounted, of pieces that leave their props, and of whole props.
        self.mounted = {part: link for part, link in links.items() if link.joint and link.joint.kind != "loose"}
        apart = [part for part in clip.parts if part.piece_of or (part in links and links[part].parent)]
        self.pieces = {part: job.pieces[part.name] for part in apart if part not in self.mounted}
        self.props = {part: self.ids(part.name) for part in clip.parts if part not in (*self.mounted, *self.pieces)}
        self.handled = list({id(ids := self.ids(part.piece_of or part.name)): ids for part in clip.parts}.values())

    def needs_keys(self, part: PartTrack) -> bool:
        """Return whether a whole prop's track does. One that is only touched or steadied, and stays, gets none."""
        prop = self.props[part]
        if not np.allclose(part.motion, np.eye(4), rtol=0, atol=STILL):
            return True
        actions = {beat.action for beat in self.clip.beats if beat.part == part.name and beat.action in ACTIONS}
        is_touched = bool(actions) and all(ACTIONS[action].family == "touch" for action in actions)
        is_assembly = any(link.object in prop.pieces for link in self.job.links.values())
        is_grasped = not (is_assembly or is_touched)
        return is_grasped or any(
            playing_curves(self.by_uid[uid]) for uid in prop.roots if self.by_uid[uid].type != "ARMATURE"
        )

    def ids(self, name: str) -> PropIds:
        """Return the objects of the prop that has a name, or else the subject's."""
        return self.job.find(name) or self.job.subject_ids

    def objects(self, uids: list[int]) -> list[bpy.types.Object | None]:
        return [self.by_uid[uid] for uid in uids]

    def roots(self, prop: PropIds) -> list[int]:
        """Return a prop's roots, with a piece that comes off it last."""
        return sorted(prop.roots, key=lambda uid: uid in self.pieces.values())

    def part(self, name: str) -> PartTrack:
        """Return the part that a Contact or a Beat names."""
        return next((part for part in self.clip.parts if part.name == name), self.clip.parts[0])

    def carried(self, part: PartTrack) -> list[int]:
        """Return Hold.objects for a part."""
        if part in self.pieces:
            return [self.pieces[part]]
        prop, own = self.ids(part.name), [self.mounted[part].object] if part in self.mounted else []
        return [uid for uid in dict.fromkeys([*own, *prop.roots, *prop.selection]) if uid not in self.pieces.values()]


def record(scene: bpy.types.Scene, named: ClipObjects) -> tuple[Take, dict[str, Actor]]:
    """Return the take, and its actors by HandTrack.performer. They have only the hands that go on."""
    job, clip, stage = named.job, named.clip, named.clip.stage
    performers = {"": stage.performer} | {partner.name: partner for partner in stage.partners}
    cast = sorted(dict.fromkeys([*(track.performer for track in clip.hands), *job.rigs]), key=bool)
    actors = {name: _actor(named, name, performers.get(name)) for name in cast}
    roots = named.objects([uid for prop in named.handled for uid in named.roots(prop)])
    targets = [uid for name in clip.targets if (target := job.find(name)) for uid in target.roots]
    take = Take(
        prompt=clip.prompt,
        seed=int(clip.seed),
        source=clip.source,
        source_choice=job.request.source,
        options=job.options,
        start=job.start,
        end=job.start + clip.frame_count - 1,
        cleared=job.start,
        scene_end=scene.frame_end,
        selection=named.objects(job.subject_ids.selection),
        props=[named.objects(_standing_for(job, prop)) for prop in named.handled],
        roots=roots,
        targets=named.objects(targets),
        actors=sorted(actors.values(), key=lambda actor: not actor.moved),
        table_height=None if stage.mid_air or stage.table_height is None else float(stage.table_height),
        space=keyed_space(roots[0]),
        markers=[(marker.name, job.start + int(marker.frame)) for marker in clip.markers],
        reading=list(clip.reading),
        notes=[*clip.notes, *job.notes],
        figures={name: float(value) for name, value in clip.check.figures.items()},
        faults=list(clip.check.faults),
        joints=[
            KeptJoint(named.by_uid[link.node], link.bone, encode(link.joint, link.world, link.local, named.unit))
            for link in job.links.values()
            if link.joint and link.joint.moves and any(link.object in prop.pieces for prop in named.handled)
        ],
        steps=keyed_steps(clip, job.start),
        summary=summary_of(clip),
        things=list(_things(named)),
        loops=clip.loop,
        other_face=not job.follows and _meets_unseen_face(job, clip),
    )
    return take, actors


def keyed_steps(clip: Clip, start: int) -> list[KeyedStep]:
    return [
        KeyedStep(
            step.words,
            step.action,
            start + step.start * clip.fps,
            start + step.end * clip.fps,
            dict(step.manners),
            step.hesitation,
            step.looks,
        )
        for step in clip.steps
    ]


def _things(named: ClipObjects) -> Iterator[Thing]:
    job, parts = named.job, {part.name: part for part in named.clip.parts}
    for name in dict.fromkeys([*parts, *named.clip.targets]):
        link, part, ids = job.links.get(name), parts.get(name), job.find(name)
        if link and (part is None or part in named.mounted or link.bone):
            uid, bone = link.node, link.bone
        elif part or ids:
            uid, bone = named.carried(part)[0] if part else job.pieces.get(name, named.ids(name).roots[0]), ""
        else:
            continue
        namesake = job.pieces.get(name, uid)
        obj, is_named_so = named.by_uid[uid], uid == namesake and named.by_uid[uid].name == name
        yield Thing(name, obj, bone, job.matrices[uid].tolist(), is_named_so, part.kilograms if part else 0.0)


def _standing_for(job: Job, prop: PropIds) -> list[int]:
    """Return a selection for all of a prop. That of a moving part would leave out what it is mounted on."""
    is_part = any(link.parent and link.object in prop.selection for link in job.links.values())
    return list(dict.fromkeys([*prop.roots, *prop.selection])) if is_part else prop.selection


def _actor(named: ClipObjects, name: str, performer: Performer | None) -> Actor:
    job, clip = named.job, named.clip
    tracks = [track for track in clip.hands if track.performer == name]
    blocking = performer.blocking if performer else Blocking()
    return Actor(
        character=named.by_uid[job.characters[name]] if name in job.characters else None,
        name=performer.name if performer else "",
        key=name,
        place=np.r_[performer.position, performer.heading, performer.size].tolist() if performer else None,
        hands={side: named.by_uid[uid] for side, uid in job.rigs.get(name, {}).items()},
        stances=in_frames(blocking.stances, job.start, clip.fps),
        nods=in_frames(blocking.nods, job.start, clip.fps),
        moved=[track.model.side for track in tracks],
        holds=[_hold(named, track.model.side, contact) for track in tracks for contact in track.contacts],
        beats=[
            KeyedBeat(
                beat.kind,
                job.start + float(beat.time * clip.fps),
                beat.side,
                named.by_uid[named.carried(named.part(beat.part))[0]],
                int(beat.step),
                beat.grip,
                int(beat.seed),
                bool(beat.pinned),
                beat.action,
            )
            for beat in clip.beats
            if beat.performer == name
        ],
    )


def in_frames(keys: Array, start: int, fps: float) -> list[list[float]]:
    return np.c_[start + fps * keys[:, 0], keys[:, 1:]].round(6).tolist() if keys[:, 1:].any() else []


def _hold(named: ClipObjects, side: Side, contact: Contact) -> Hold:
    job, part = named.job, named.part(contact.part)
    carried = named.carried(part)
    hold = Hold(side, job.start + int(contact.first), job.start + int(contact.last), named.objects(carried))
    hold.kilograms = part.kilograms
    if part in named.mounted:
        hold.part = part.name
    elif part in named.pieces:
        hold.piece, hold.piece_of = hold.objects[0], named.objects(named.ids(part.piece_of or part.name).roots)
    elif (motion := _last_rest(named, part, contact.first)) is not None:
        hold.home = (rescaled(motion, 1 / named.unit) @ job.matrices[carried[0]]).tolist()
    return hold


def _last_rest(named: ClipObjects, part: PartTrack, frame: int) -> Array | None:
    """Return the (4, 4) motion that takes a prop to where it last rested before a frame; None if it never has."""
    request, held = named.job.request, np.zeros(frame, bool)
    for contact in (contact for track in named.clip.hands for contact in track.contacts):
        if named.part(contact.part) is part:
            held[contact.first : contact.last + 1] = True
    if not held.all():
        return part.motion[np.flatnonzero(~held)[-1]]
    if named.props[part] is not named.job.subject_ids:
        return next((start.home for start in request.starts if start.prop == part.name), part.motion[0])
    goes_on = any(start.holding == "this prop" for start in request.starts)
    return request.home if goes_on or request.home is not None else part.motion[0]


def _meets_unseen_face(job: Job, clip: Clip) -> bool:
    performer = clip.stage.performer
    if performer is None or performer.name:
        return False
    for part in clip.parts:
        for piece in job.meshes([part.name]).pieces[:1]:
            points = transform(part.motion[::HEAD_STEP], piece.vertices[:: len(piece.vertices) // HEAD_POINTS + 1])
            if length(points - performer.landmark("head")).min() < AT_THE_HEAD * performer.size:
                return True
    return False
