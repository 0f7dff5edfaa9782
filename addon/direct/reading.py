"""A take as a clip again, with the motion that its keys now give."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.clip import Check, Clip, Contact, HandTrack, PartTrack
from ...engine.direct.revision import with_times
from ...engine.errors import HandfulError
from ...engine.hand.choice import Mano, hand_model
from ...engine.io.clip_file import read_timing
from ...engine.scene.blocking import Blocking
from ...engine.scene.performer import Performer
from ...engine.scene.stage import Stage
from ..character.sampling import Recorder, rehearsal
from ..scene.bones import bone_names
from ..scene.hands import check_whole, mano_of, poses_of_bones, read_scale
from ..scene.performer import remembered_performer
from ..scene.units import frame_rate
from ..takes import history
from ..takes.record import Actor, Take, Thing
from ..takes.summary import new_names, renamed


def directed_take(takes: list[Take]) -> Take:
    """Return the last take, or refuse it if it cannot be directed."""
    if (take := history.latest(takes)) is None:
        raise HandfulError("There is no take to direct yet, so generate one first.")
    if take.options.get("following"):
        raise HandfulError("Hands that follow a prop's own motion have no beats to direct, so change the prop's keys.")
    if not take.summary.get("phases"):
        raise HandfulError("An earlier Handful made this take and kept no steps with it, so press Another Take first.")
    return take


def actor_of(take: Take, key: str) -> Actor:
    return next(actor for actor in take.actors if renamed(actor.key, new_names(take), "performer") == key)


def things_of(take: Take) -> dict[str, Thing]:
    """Return the take's parts and targets by their present names."""
    names = new_names(take)
    return {names.get(thing.name, thing.name): thing for thing in take.things}


def read_beats(scene: bpy.types.Scene, take: Take) -> Clip:
    """Return a take's clip without its tracks. Its times follow any retiming of the keys."""
    info = renamed(take.summary, new_names(take))
    return _as_retimed(take, _stored(take, info, frame_rate(scene)), info)


def _stored(take: Take, info: dict[str, Any], fps: float) -> Clip:
    return Clip(
        take.prompt,
        take.seed,
        take.source,  # type: ignore[arg-type]
        fps,
        (),
        (PartTrack("", np.empty((info["frames"], 0))),),
        (),
        Check(take.figures, tuple(take.faults)),
        Stage(),
        tuple(take.reading),
        tuple(take.notes),
        tuple(info["targets"]),
        loop=take.loops,
        **read_timing(info),
    )


def _time_map(take: Take, clip: Clip, info: dict[str, Any]) -> tuple[Array, Array]:
    """Return some of the summary's times, and the times that they have become."""
    keyed = [beat.frame for key in dict.fromkeys(b.performer for b in clip.beats) for beat in actor_of(take, key).beats]
    stored = [
        b.time for key in dict.fromkeys(b.performer for b in clip.beats) for b in clip.beats if b.performer == key
    ]
    old, new = np.r_[0, stored, (info["frames"] - 1) / info["fps"]], (np.r_[take.start, keyed, take.end] - take.start)
    return np.sort(old), np.sort(new) / clip.fps


def read_clip(scene: bpy.types.Scene, take: Take, mano: Mano | None, frames: range | None = None) -> Clip:
    """Return a take's clip. With `frames`, only those are read, and the motion keeps still outside them."""
    info, things = renamed(take.summary, new_names(take)), things_of(take)
    rigs = [actor_of(take, hand["performer"]).hands.get(hand["side"]) for hand in info["hands"]]
    nodes = [(things[name].object, things[name].bone) for name in info["parts"]]
    if not all(rig and rig.name in scene.objects for rig in rigs):
        raise HandfulError("The take's floating hands were deleted, so generate it again.")
    if gone := [n for n, (obj, bone) in zip(info["parts"], nodes) if not _is_present(scene, obj, bone)]:
        raise HandfulError(f'"{gone[0]}" is no longer in the scene, so generate the take again.')
    for rig in rigs:
        check_whole(rig)
    read = (
        range(max(take.start, frames[0]), min(take.end, frames[-1]) + 1) if frames else range(take.start, take.end + 1)
    )
    with rehearsal(scene, [*rigs, *(obj for obj, _ in nodes)]) as room:
        recorders, matrices = [Recorder(room, rig, list(bone_names(rig).values())) for rig in rigs], []
        for _ in room.play([take.start, *read]):
            for recorder in recorders:
                recorder.record()
            matrices.append([room.matrix(*node) for node in nodes])
    rows = np.arange(take.start, take.end + 1).clip(read[0], read[-1]) - read[0] + 1
    placed: Array = np.swapaxes(matrices, 0, 1)
    if not np.linalg.det(placed).all():
        raise HandfulError("A prop has a scale of zero during the take, so it has no size to hold.")
    parts = tuple(
        PartTrack(name, (path @ np.linalg.inv(path[0]))[rows], whole, things[name].kilograms)
        for name, whole, path in zip(info["parts"], info["piece_of"], placed)
    )
    hands = []
    for hand, rig, recorder in zip(info["hands"], rigs, recorders):
        world, model = recorder.sample().world, hand_model(mano_of(rig, mano), hand["side"])
        pose, wrist = poses_of_bones(rig, np.stack([world[bone] for bone in bone_names(rig).values()], axis=1))
        contacts = tuple(Contact(**contact) for contact in hand["contacts"])
        scaled = model.scaled(round(read_scale(scene, rig), 6))
        hands.append(HandTrack(scaled, pose[rows], wrist[rows], contacts, hand["performer"]))
    clip = _as_retimed(take, replace(_stored(take, info, frame_rate(scene)), hands=tuple(hands)), info)
    performer, *partners = (
        _performer(take, actor, clip.fps) for actor in sorted(take.actors, key=lambda a: bool(a.key))
    )
    if take.actors and all(actor.key for actor in take.actors):  # the stage's own performer does nothing
        performer, partners = replace(performer, name="", blocking=Blocking()), [performer, *partners]
    stage = Stage(take.table_height, take.table_height is None, performer, partners=tuple(partners))
    return replace(clip, parts=parts, stage=stage)


def _is_present(scene: bpy.types.Scene, obj: bpy.types.Object | None, bone: str) -> bool:
    return bool(obj and obj.name in scene.objects and (not bone or bone in obj.pose.bones))


def _as_retimed(take: Take, clip: Clip, info: dict[str, Any]) -> Clip:
    """Return a clip with its times where the take now has them, if the user has scaled its keys or the frame rate."""
    old, new = _time_map(take, clip, info)
    if np.allclose(old, new, rtol=0, atol=1e-3):
        return clip

    def moved(time: float) -> float:
        return float(np.interp(time, old, new))

    def in_old_rate(time: float) -> float:
        return moved(time) * clip.fps / info["fps"]

    count = take.end - take.start + 1
    hands = with_times(replace(clip, fps=info["fps"]), in_old_rate, count).hands
    clip = with_times(replace(clip, hands=()), moved, count)
    steps = (replace(s, pins=tuple(replace(pin, time=moved(pin.time)) for pin in s.pins)) for s in clip.steps)
    poses = (replace(pin, frame=round(moved(pin.frame / info["fps"]) * clip.fps)) for pin in clip.poses)
    return replace(clip, hands=hands, steps=tuple(steps), poses=tuple(poses))


def _performer(take: Take, actor: Actor, fps: float) -> Performer:
    performer = remembered_performer(replace(actor, stances=[], nods=[]))
    assert performer
    keys = (np.reshape(rows, (-1, width)) for rows, width in ((actor.stances, 6), (actor.nods, 5)))
    blocking = Blocking(*(np.c_[(each[:, 0] - take.start) / fps, each[:, 1:]] for each in keys))
    return replace(performer, name=actor.character.name if actor.character else actor.name, blocking=blocking)
