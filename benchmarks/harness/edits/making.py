"""The edits that an animator makes to the take in the open scene, as the panel, the timeline and the viewport allow."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise

import bpy
import numpy as np
from judges.shots.footage import Task
from mathutils import Matrix, Vector

from handful.addon.character.mappings import read_anatomy
from handful.addon.takes import store

from ..props import FPS
from ..shots.layout import Layout
from ..shots.script import USES

NOTES = ("slower", "faster", "a bit slower", "tired", "angrily", "carefully", "casually", "nervously", "hesitate first")
USING = {action for actions in USES.values() for action in actions} | {"inspect"}
LETTING_GO = ("put down", "put back", "put on", "put in", "give")
DRAGS = (4, 13)  # frames, either way
SHIFTS = (0.02, 0.05)  # metres, of a prop or a target
TURNS = (0.06, 0.16)  # radians, of a joint of the arm
SWIVELS, CURLS = (0.15, 0.3), (0.2, 0.4)  # radians, of an elbow about the arm, and of a finger
ROOM = 0.03  # metres that a moved prop keeps from the others


class Unsuited(Exception):
    """This shot has no place for an edit of this kind."""


@dataclass(frozen=True)
class Edit:
    """What has been done to the scene, and what an update must then show."""

    title: str
    steps: tuple[int, int]  # the first and last of the old steps that may change, besides their neighbours
    tasks: tuple[Task, ...]
    operator: str = "update"
    options: dict[str, object] = field(default_factory=dict)
    marker: tuple[str, int] | None = None  # that must be on its frame
    points: dict[tuple[str, str], tuple[float, ...]] = field(default_factory=dict)  # by object and bone, at `frame`
    frame: int = 0
    moved: str = ""  # a prop that stands elsewhere from the first frame


@dataclass(frozen=True)
class Editor:
    layout: Layout
    rng: np.random.Generator

    @property
    def tasks(self) -> tuple[Task, ...]:
        """One for each step. A clink has a second, which is the partner's."""
        twins = ((task, replace(task, together=True)) for task in self.layout.tasks)
        return tuple(task for pair in twins for task in pair[: 1 + (pair[0].action == "clink")])

    def choose(self, options: list) -> object:
        if not options:
            raise Unsuited
        return options[self.rng.integers(len(options))]

    def signed(self, span: tuple[float, float]) -> float:
        return float(self.rng.uniform(*span) * self.rng.choice([-1, 1]))

    def alone(self, number: int) -> bool:
        following = self.tasks[number + 1 : number + 2]
        return not (self.tasks[number].together or self.tasks[number].partner or any(t.together for t in following))

    def step(self, suits: Callable[[Task], bool] = lambda task: True) -> int:
        return self.choose([number for number, task in enumerate(self.tasks) if suits(task)])

    def hold(self, number: int) -> tuple[int, int]:
        """Return the first and last step of the hold that a step is in."""
        own = [n for n, task in enumerate(self.tasks) if task.prop == self.tasks[number].prop]
        first = max((n + 1 for n in own if n < number and self.tasks[n].action in LETTING_GO[:-1]), default=0)
        last = min((n for n in own if n >= number and self.tasks[n].action in LETTING_GO[:-1]), default=len(self.tasks))
        return min(n for n in own if n >= first), last

    def drag(self) -> Edit:
        take = store.load(bpy.context.scene)[-1]
        marker = self.choose([marker for marker in bpy.context.scene.timeline_markers if marker.frame > FPS])
        beats = (beat for actor in take.actors for beat in actor.beats if beat.kind == marker.name)
        number, old = min(beats, key=lambda beat: abs(beat.frame - marker.frame)).step, marker.frame
        marker.frame += round(self.signed(DRAGS))
        title = f"drag {marker.name} from {old} to {marker.frame}"
        return Edit(title, (number, number), self.tasks, marker=(marker.name, marker.frame))

    def another_take(self) -> Edit:
        number = self.step()
        return Edit(f"another take of {number + 1}", (number, number), self.tasks, "another_take", {"step": number + 1})

    def new_grasp(self) -> Edit:
        first, last = self.hold(self.step())
        options = {"step": first + 1, "keep": "MOTION"}
        return Edit(f"new grasp at {first + 1}", (first, last), self.tasks, "another_take", options)

    def hand(self) -> Edit:
        first, last = self.hold(self.step())
        if any(task.side or task.together or task.partner for task in self.tasks[first : last + 2]):
            raise Unsuited
        beats = [b for actor in store.load(bpy.context.scene)[-1].actors for b in actor.beats if b.step == first]
        sides = {beat.side for beat in beats if beat.kind == "contact"}
        side = self.choose(["left" if sides == {"right"} else "right"] * (len(sides) == 1))
        bpy.context.scene.handful_steps.steps[first].hand = side.upper()
        tasks = (*self.tasks[:first], replace(self.tasks[first], side=side), *self.tasks[first + 1 :])
        return Edit(f"{side} hand at {first + 1}", (first, last), tasks)

    def note(self) -> Edit:
        number, note = self.step(), self.choose([*NOTES])
        return Edit(
            f'"{note}" on {number + 1}', (number, number), self.tasks, options={"note": note, "step": number + 1}
        )

    def cue(self) -> Edit:
        beats = [beat for actor in store.load(bpy.context.scene)[-1].actors for beat in actor.beats]
        number = self.hold(self.step())[0]
        first = min((beat.frame for beat in beats if (beat.step, beat.kind) == (number, "contact")), default=0)
        frame = self.choose([round(first + self.signed(DRAGS))] * bool(first))
        options = {"note": f"contact on {frame}", "step": number + 1}
        return Edit(f'"contact on {frame}"', (number, number), self.tasks, options=options, marker=("contact", frame))

    def insert(self) -> Edit:
        holds = (n for n, task in enumerate(self.tasks) if task.action not in LETTING_GO and self.alone(n))
        number = self.choose([n for n in holds if self.tasks[n].action != "inspect"])
        task, rows = self.tasks[number], bpy.context.scene.handful_steps
        who = f"{task.performer} inspects" if len(self.layout.stands) > 1 else "inspect"
        rows.active = number
        bpy.ops.handful.edit_steps(change="ADD", words=f"{who} {task.prop}")
        tasks = (*self.tasks[: number + 1], Task("inspect", task.prop, task.performer), *self.tasks[number + 1 :])
        return Edit(f"insert after {number + 1}", (number, number + 1), tasks)

    def delete(self) -> Edit:
        def is_spare(number: int) -> bool:
            first, last = self.hold(number)
            return self.tasks[number].action in USING and self.alone(number) and (number > first or last > number)

        number = self.choose([number for number in range(len(self.tasks)) if is_spare(number)])
        bpy.context.scene.handful_steps.active = number
        bpy.ops.handful.edit_steps(change="REMOVE")
        first, last = self.hold(number)
        steps = (first, last) if number == first else (number, number)
        return Edit(f"delete {number + 1}", steps, (*self.tasks[:number], *self.tasks[number + 1 :]))

    def reorder(self) -> Edit:
        """Swap two holds that follow one another, and that each end with the prop put down."""
        holds = list(dict.fromkeys(self.hold(number) for number in range(len(self.tasks))))
        pairs = [(one, two) for one in holds for two in holds if two[0] == one[1] + 1 and two[1] < len(self.tasks)]

        def is_free(one: tuple[int, int], two: tuple[int, int]) -> bool:
            both = self.tasks[one[0] : two[1] + 1]
            props = {task.prop for task in both}
            apart = all(self.alone(n) for n in range(one[0], two[1] + 1)) and not props & {t.target for t in both}
            return apart and len(props) == 2

        (first, middle), (_, last) = self.choose([pair for pair in pairs if is_free(*pair)])
        for number in range(middle + 1, last + 1):
            bpy.context.scene.handful_steps.steps.move(number, first + number - middle - 1)
        tasks = self.tasks
        tasks = (*tasks[:first], *tasks[middle + 1 : last + 1], *tasks[first : middle + 1], *tasks[last + 1 :])
        return Edit(f"steps {middle + 2} to {last + 1} before {first + 1}", (first, last), tasks)

    def move(self) -> Edit:
        scene = bpy.context.scene
        name = self.choose(sorted({name for task in self.tasks for name in (task.prop, task.target) if name}))
        obj, heading = scene.objects[name], self.rng.uniform(0, 2 * np.pi)
        shift = self.rng.uniform(*SHIFTS) * np.array([np.cos(heading), np.sin(heading)])
        place, radius = np.array(obj.location[:2]) + shift, max(obj.dimensions[:2]) / 2
        others = (scene.objects[each.name] for each in self.layout.props if each.name != name)
        gaps = [np.linalg.norm(place - each.location[:2]) - radius - max(each.dimensions[:2]) / 2 for each in others]
        if min(gaps) < ROOM or (np.abs(place) + radius > self.layout.table[:2] / 2).any():
            raise Unsuited
        obj.location.xy = place
        users = [number for number, task in enumerate(self.tasks) if name in (task.prop, task.target)]
        title = f"move {name} by {100 * np.linalg.norm(shift):.1f} cm"
        return Edit(title, (users[0], self.hold(users[-1])[1]), self.tasks, moved=name)

    def _pinned(self, title: str, kinds: tuple[str, str], pose: Callable[..., dict[tuple[str, str], Vector]]) -> Edit:
        """Pose something halfway between two beats of some kinds, with `pose(armature, arm's bones, prop)`."""
        scene = bpy.context.scene
        between = [
            (actor, one, two)
            for actor in store.load(scene)[-1].actors
            for side in actor.moved
            for own in [[beat for beat in actor.beats if beat.side == side]]
            for one, two in pairwise(own)
            if (one.kind, two.kind) == kinds and two.frame - one.frame > FPS / 2
        ]
        actor, one, two = self.choose(between)
        scene.frame_set(frame := round((one.frame + two.frame) / 2))
        keys = pose(actor.character, read_anatomy(scene, actor.character).limbs[one.side].bones, one.prop)
        bpy.context.view_layer.update()
        points = {key: point_of(*key) for key in keys}
        return Edit(f"{title} on {frame}", (one.step, two.step), self.tasks, "pin_pose", points=points, frame=frame)

    def _turn(self, armature: bpy.types.Object, name: str, axis: Vector, angle: float) -> None:
        """Turn a bone about an axis of the armature's space."""
        bone = armature.pose.bones[name]
        head = Matrix.Translation(bone.head)
        bone.matrix = head @ Matrix.Rotation(angle, 4, axis) @ head.inverted() @ bone.matrix
        bpy.context.view_layer.update()

    def wrist(self) -> Edit:
        def pose(armature, arm, prop):
            bones, up = armature.pose.bones, armature.matrix_world.inverted().to_3x3() @ Vector((0, 0, 1))
            raising = (bones[arm.hand].head - bones[arm.forearm].head).cross(up)
            self._turn(armature, arm.forearm, raising, self.rng.uniform(*TURNS))
            return [(armature.name, arm.hand), (armature.name, next(iter(arm.fingers.values()))[0])]

        return self._pinned("raise the wrist", self.choose([("reach", "contact"), ("lift", "arrive")]), pose)

    def elbow(self) -> Edit:
        def pose(armature, arm, prop):
            bones, up = armature.pose.bones, armature.matrix_world.inverted().to_3x3() @ Vector((0, 0, 1))
            hand, axis = bones[arm.hand].matrix.copy(), bones[arm.hand].head - bones[arm.upper_arm].head
            raises = axis.cross(bones[arm.forearm].head - bones[arm.upper_arm].head) @ up
            self._turn(armature, arm.upper_arm, axis, float(np.copysign(self.rng.uniform(*SWIVELS), raises)))
            bones[arm.hand].matrix = hand
            return [(armature.name, arm.forearm), (armature.name, arm.hand)]

        return self._pinned("raise the elbow", ("lift", "arrive"), pose)

    def finger(self) -> Edit:
        def pose(armature, arm, prop):
            bones, chain = armature.pose.bones, self.choose([each for each in arm.fingers.values() if all(each)][:4])
            heads = [bones[name].head for name in chain]
            self._turn(armature, chain[0], (heads[2] - heads[1]).cross(heads[1] - heads[0]), self.rng.uniform(*CURLS))
            return [(armature.name, chain[2])]

        return self._pinned("lift a finger", ("reach", "contact"), pose)

    def prop(self) -> Edit:
        def pose(armature, arm, prop):
            prop.location.z += self.rng.uniform(*SHIFTS)
            return [(prop.name, "")]

        return self._pinned("raise the prop", ("lift", "arrive"), pose)


def point_of(name: str, bone: str) -> tuple[float, ...]:
    obj = bpy.context.scene.objects[name]
    return (obj.matrix_world @ obj.pose.bones[bone].head if bone else obj.matrix_world.translation)[:]


KINDS = (
    *["drag"] * 4,
    *["note"] * 3,
    *["another_take", "move"] * 2,
    *("cue", "new_grasp", "hand", "insert", "delete", "reorder", "wrist", "elbow", "finger", "prop"),
)


def make_edit(layout: Layout, rng: np.random.Generator, kinds: tuple[str, ...] = KINDS) -> tuple[str, Edit]:
    """Make a seeded edit that suits the shot, and return its kind with it."""
    for kind in rng.permutation([*kinds] * 3):
        try:
            return str(kind), getattr(Editor(layout, rng), kind)()
        except Unsuited:
            continue
    raise Unsuited
