"""Judging one touch from what Blender evaluates: what sinks into what, what jumps, and whether the goal is reached."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import bpy
import numpy as np

from handful.engine.arrays import Array, length, transform, unit
from handful.engine.scene.mesh import Mesh

from .baked import triangles, vertices_of
from .shots.contacts import close_frames, meet
from .shots.footage import Fault, Limb, Rigid, runs
from .shots.physics import CLOTHES_DEPTH, FLOATING_DEPTH, PROP_DEPTH, SKIN_DEPTH, TRUNK_DEPTH, beyond, in_skin, jumps
from .shots.reader import Anatomy, Rig, character_limb

# Metres.
TOUCHES, LEAVES = 0.003, 0.004  # gaps under which skin touches, and over which it has let go
STILL, SINKS, FLIPS = (
    0.0002,
    0.001,
    0.006,
)  # the most that a thing at rest moves, and the least that a key or a switch does
SHOVE_TOLERANCE, AT_THE_TARGET = 0.01, 0.04
WIPES, LEANS = 0.03, 0.06  # the least that a wiping wrist travels, and that a leaning character's head moves
STAYS = 0.8  # seconds for which a hand wipes, feels, leans or points, at least
SECONDS_TOLERANCE = 0.2
AIM_TOLERANCE = np.radians(3)  # between a finger's line and the nearest point of what it points at
INDEX_BONE = "index|finger1"
SHIFTED = dict(zip("1234567890-=[];',./`\\", '!@#$%^&*()_+{}:"<>?~|'))


@dataclass(frozen=True, eq=False)
class Goal:
    """What a prompt asks for. Things are given by their objects' names."""

    action: str
    thing: str
    count: int = 0  # of touches, if it is given
    seconds: float = 0.0
    side: str = ""
    moves: bool = False  # the thing, or each key, is a part that gives way
    shift: Array | None = None  # (3,) of a shove
    target: str = ""  # of a shove
    text: str = ""
    keys: dict[str, Mesh] = field(default_factory=dict)  # by what each types


def judge_touch(
    scene: bpy.types.Scene, names: Sequence[str], goal: Goal, character: tuple[str, Anatomy, float] | None
) -> tuple[list[Fault], Array]:
    """Return the faults of the scene's frame range, and the (N, 3) places that the working wrists visit."""
    frames, objects = range(scene.frame_start, scene.frame_end + 1), [scene.objects[name] for name in names]
    scene.frame_set(frames[0])
    armatures = [obj for obj in scene.objects if obj.type == "ARMATURE" and (not character or obj.name == character[0])]
    rigs, matrices = [Rig(obj, scene, len(frames)) for obj in armatures], np.empty((len(names), len(frames), 4, 4))
    for index, frame in enumerate(frames):
        scene.frame_set(frame)
        matrices[:, index] = [obj.matrix_world for obj in objects]
        for rig in rigs:
            rig.record(index)
    things = {
        obj.name: Rigid(
            obj.name, transform(track[0], vertices_of(obj.data)), triangles(obj.data), track @ np.linalg.inv(track[0])
        )
        for obj, track in zip(objects, matrices)
    }
    if character:
        limbs = {character_limb(character[0], side, rigs[0], character[1]): rigs[0] for side in ("right", "left")}
    else:
        limbs = {_floating_limb(rig): rig for rig in rigs}
    shot = _Shot(goal, things, limbs, scene.render.fps, character[1] if character else None)
    wrists = np.concatenate([limb.joints[len(frames) // 3 : -len(frames) // 3, 0] for limb in shot.working or limbs])
    return [*shot.physical_faults(), *(Fault("goal", words, 0) for words in shot.misses())], wrists


def _floating_limb(rig: Rig) -> Limb:
    side = "right" if "right_wrist" in rig.bones else "left"
    return Limb(
        "", side, rig.skin(f"the {side} hand", np.ones(len(rig.owners), bool)), rig.joints(rig.family(f"{side}_wrist"))
    )


def _contacts(gaps: Array) -> list[Array]:
    """Return the frames of each touch. A tremor does not split one."""
    return [run[gaps[run] < TOUCHES] for run in runs(gaps < LEAVES) if gaps[run].min() < TOUCHES]


def _vertex_gaps(limb: Limb, thing: Rigid) -> Array:
    """Return the (T,) gaps from a hand's vertices to a thing at rest. Scattered points can miss a sharp fingertip."""
    gaps = np.full(len(thing.poses), LEAVES)
    for frame in close_frames(limb.hand, thing):
        points = limb.hand.vertices[frame].astype(float)
        if len(points := points[thing.solid.box_distance(points) < LEAVES]):
            gaps[frame] = thing.solid.signed_distance(points, np.zeros(len(points), bool)).min()
    return gaps


def _travel(thing: Rigid) -> Array:
    return length(thing.box - thing.box[0]).max(axis=1)


class _Shot:
    def __init__(
        self, goal: Goal, things: dict[str, Rigid], limbs: dict[Limb, Rig], fps: float, anatomy: Anatomy | None
    ) -> None:
        self.goal, self.things, self.limbs, self.fps, self.anatomy = goal, things, limbs, fps, anatomy
        self.thing, count = things[goal.thing], len(things[goal.thing].poses)
        self.gaps = {
            (limb, name): meet(limb.hand, thing, np.zeros(count, bool)).gaps
            for limb in limbs
            for name, thing in things.items()
        }
        self.working = [limb for limb in limbs if self.gaps[limb, goal.thing].min() < TOUCHES]

    def physical_faults(self) -> Iterator[Fault]:
        limit, goal = SKIN_DEPTH if self.anatomy else FLOATING_DEPTH, self.goal
        for (limb, name), gaps in self.gaps.items():
            yield from beyond("hand in thing", f"{limb.hand.name} in {name}", -gaps, limit)
            if limb.arm:
                yield from beyond(
                    "arm in thing", f"{limb.arm.name} in {name}", -meet(limb.arm, self.things[name]).gaps, limit
                )
        for one, other in combinations(self.limbs, 2):
            yield from in_skin("hand in hand", one.hand, other.hand, limit)
        if self.anatomy:
            rig, anatomy = next(iter(self.limbs.values())), self.anatomy
            body = rig.skin("the body", ~rig.owned_by(*anatomy.upper_arms.values(), *anatomy.shins), spacing=0.02)
            for thing in self.things.values():
                yield from beyond("body in thing", f"the body in {thing.name}", -meet(body, thing).gaps, CLOTHES_DEPTH)
            for limb in self.limbs:
                yield from in_skin("hand in body", limb.hand, body, TRUNK_DEPTH)
        yield from jumps({limb.hand.name: limb.joints for limb in self.limbs} | {goal.thing: self.thing.box}, self.fps)
        moving = (
            {key.name for key in goal.keys.values()}
            if goal.keys
            else {goal.thing}
            if goal.moves or goal.action == "shove"
            else set()
        )
        for name, thing in self.things.items():
            if name not in moving:
                yield from beyond("moves", name, _travel(thing), STILL)
            if goal.action == "shove" and name != goal.thing:
                yield from beyond(
                    "thing in thing", f"{goal.thing} in {name}", -meet(self.thing, thing).gaps, PROP_DEPTH
                )

    def misses(self) -> Iterator[str]:
        goal = self.goal
        if goal.action == "point":
            aimed = [
                limb
                for limb in self.limbs
                if goal.side in ("", limb.side) and self._aims(limb).sum() > STAYS * self.fps
            ]
            yield from ["no finger's line meets it for long"] * (not aimed) + ["it is touched"] * bool(self.working)
        elif goal.action == "type":
            yield from self._typed()
        elif not self.working or {limb.side for limb in self.working} - {goal.side or "left", goal.side or "right"}:
            yield "it is not touched by the hand that was asked for"
        else:
            for limb in self.working:
                yield from self._touched(limb, _contacts(self.gaps[limb, goal.thing]))

    def _touched(self, limb: Limb, contacts: list[Array]) -> Iterator[str]:
        goal, travel, longest = self.goal, _travel(self.thing), max(contacts, key=len)
        if goal.count and len(contacts) != goal.count:
            yield f"{len(contacts)} touches"
        if goal.seconds and abs(len(longest) / self.fps - goal.seconds) > SECONDS_TOLERANCE:
            yield f"it lasts {len(longest) / self.fps:.1f} s"
        if goal.action in ("wipe", "feel", "lean") and len(longest) < STAYS * self.fps:
            yield "the hand does not stay on it"
        if goal.action == "wipe" and length(np.diff(limb.joints[longest, 0], axis=0)).sum() < WIPES:
            yield "the hand does not rub it"
        if goal.action == "lean" and self.anatomy:
            heads = self.limbs[limb].joints([self.anatomy.head])[:, 0]
            nearer = (
                length(heads[0] - limb.joints[longest[-1], 0]) - length(heads[longest] - limb.joints[longest, 0]).min()
            )
            yield from [f"the head comes only {100 * nearer:.0f} cm nearer"] * bool(nearer < LEANS)
        if goal.moves and goal.action == "press" and (len(runs(travel > SINKS)) != goal.count or travel[-1] > STILL):
            yield "the button does not sink and return each time"
        if goal.action == "flip" and travel[-1] < FLIPS:
            yield "the switch is not flipped"
        if goal.action == "shove":
            yield from self._shoved(np.concatenate(contacts))

    def _shoved(self, touching: Array) -> Iterator[str]:
        goal, thing = self.goal, self.thing
        shift = thing.centre[-1] - thing.centre[0]
        if not np.isin(np.flatnonzero(thing.steps > STILL), touching).all():
            yield "it moves with no hand on it"
        if np.ptp(thing.bottom) > STILL:
            yield "it leaves its support"
        if goal.shift is not None and length(shift - goal.shift) > SHOVE_TOLERANCE:
            yield f"it ends {100 * length(shift - goal.shift):.1f} cm from where it should"
        if goal.target:
            points = thing.points(-1)
            gap = self.things[goal.target].solid.signed_distance(points, np.ones(len(points), bool)).min()
            yield from [f"it stops {100 * gap:.0f} cm short"] * bool(gap > AT_THE_TARGET)

    def _aims(self, limb: Limb) -> Array:
        """Return (T,) whether the line from the index finger's knuckle through its last bone's skin meets the thing."""
        rig = self.limbs[limb]
        hand = rig.family(self.anatomy.hands[limb.side] if self.anatomy else f"{limb.side}_wrist")
        bones = [name for name in hand if re.search(INDEX_BONE, name, re.IGNORECASE) and (rig.owners == name).any()][
            -3:
        ]
        knuckles, tips = rig.joints(bones[:1])[:, 0], rig.vertices[:, rig.owners == bones[-1]]
        tips = (tips.min(axis=1) + tips.max(axis=1)) / 2
        ways = unit(tips - knuckles)
        cosines = (unit(self.thing.scatter - tips[:, None]) * ways[:, None]).sum(axis=2)
        return cosines.max(axis=1) > np.cos(AIM_TOLERANCE)

    def _typed(self) -> Iterator[str]:
        goal, struck, shifted = self.goal, [], np.zeros(len(self.thing.poses), bool)
        for name, mesh in goal.keys.items():
            if goal.moves:
                key, gaps = self.things[mesh.name], [self.gaps[limb, mesh.name] for limb in self.limbs]
            else:
                key = Rigid(mesh.name, mesh.vertices, mesh.faces, self.thing.poses)
                gaps = [np.minimum(meet(limb.hand, key).gaps, _vertex_gaps(limb, key)) for limb in self.limbs]
            travel, gaps = _travel(key), np.min(gaps, axis=0)
            # A fingertip passes near the keys beside the one that it strikes, so only a firm touch counts.
            strokes = (
                runs(travel > SINKS) if goal.moves else [each for each in _contacts(gaps) if gaps[each].min() < SINKS]
            )
            if any(gaps[stroke].max() > TOUCHES for stroke in strokes) or travel[-1] > STILL:
                yield f"{name!r} is down with no finger on it"
            for stroke in strokes:
                if name.endswith("shift"):
                    shifted[stroke] = True
                else:
                    struck.append((stroke[len(stroke) // 2], name))
        typed = "".join(SHIFTED.get(name, name.upper()) if shifted[frame] else name for frame, name in sorted(struck))
        if typed != goal.text:
            yield f"it types {typed!r}"
