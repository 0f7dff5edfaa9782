"""Staging round a thing whose part is worked: the floor under it, what rides on it, and where a performer stands."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import UP, Array, transform
from ..language.plan import Step
from ..scene.assembly import Assembly
from ..scene.mesh import Mesh, Subject
from ..scene.obstacles import Obstacles, box_around
from ..scene.performer import Performer
from ..scene.prop import Prop
from ..scene.scene import Scene
from ..scene.sweep import lies_on
from .clearance import Course, Room, Stances
from .joint_actions import JointStep

ON_THE_GROUND = 0.02  # metres from a height of 0, or from a surface, within which a thing stands there
HANGS_AT = 0.9  # adult metres from a large thing that has nothing under it to the floor
LARGEST_FIXTURE, USUAL_FIXTURE = 4.0, 0.8  # metres: the most that a part measures at life size, and what it does else
WORKS_AT = 0.12  # adult metres from an unseen performer's waist up to the mean height of its work
BODY_HEIGHTS = np.array([0.02, 0.25, 0.46])  # adult metres above the waist, at which a body needs room
LOWEST_TOP = 0.4  # adult metres from the lowest thing in the scene up to a table
HIPS_BELOW = 0.12  # adult metres under the waist, down to which an unseen body needs room
LEG_HEIGHTS = np.array([0.3, 0.65])  # adult metres above the floor, for one whose legs show


def is_mounted(prop: Prop) -> bool:
    """Return whether a prop is a part of something that stays where it is."""
    joint = prop.links[0].joint
    return bool(joint and joint.kind != "loose")


def fixture_scale(vertices: Array) -> float:
    """Return the scale of hands for a thing that they never carry: 1, unless it is far larger than life."""
    size = float(np.ptp(vertices, axis=0).max())
    return 1.0 if size <= LARGEST_FIXTURE else float(f"{size / USUAL_FIXTURE:.2g}")


def floor_under(prop: Prop, meshes: Sequence[Mesh], steps: Iterable[Step], scale: float) -> float:
    """Return the height of the level plane under a mounted prop: what its base stands on, or the floor far below."""
    tree = Assembly(Subject("", tuple(mesh for mesh in meshes if len(mesh.faces))))
    own = {*prop.links, *tree.family(tree.lineage(prop.links[0])[-1])}
    low, high = box_around(np.concatenate([mesh.vertices for mesh in own]))
    goals = np.array([step.goal for step in steps if isinstance(step, JointStep)])
    lowest = transform(prop.joint.motion(goals), prop.vertices)[..., 2].min() if prop.joint and len(goals) else low[2]
    above = np.r_[(low + high)[:2] / 2, low[2] + ON_THE_GROUND * scale]
    others = Obstacles.of([mesh for mesh in meshes if mesh not in own]).within(above - [0, 0, np.inf], above)
    (met,), (ground,) = others.crossings(above[None], above[None] - 3 * HANGS_AT * scale * UP)
    if met:
        return float(min(ground[2], lowest))
    stands = abs(low[2]) < ON_THE_GROUND * scale or Assembly(Subject("", tuple(own))).is_portable
    return float(min(low[2] if stands else low[2] - HANGS_AT * scale, lowest))


def riders_of(parts: Iterable[Prop], wholes: Iterable[Subject], scale: float) -> dict[Subject, Prop]:
    """Return the sliding part that each of some subjects lies in, for those that lie in one."""
    drawers = [part for part in parts if part.joint and part.joint.kind == "slide"]
    return {
        whole: drawer
        for whole in (wholes if drawers else ())
        for drawer in drawers
        if whole.pieces != drawer.links
        and all(piece.motion is None and len(piece.faces) for piece in whole.pieces)
        and not any(piece.name == drawer.links[0].parent for piece in whole.pieces)
        and lies_on(whole.whole.vertices, drawer.obstacles.surface, scale)
    }


def mounts_of(props: Sequence[Prop]) -> dict[Prop, Prop]:
    """Return the prop that each mounted one hangs on, where that can move too."""
    owners = {link.name: prop for prop in props for link in prop.links}
    return {p: owners[p.links[0].parent] for p in props if is_mounted(p) and owners.get(p.links[0].parent, p) is not p}


def body_room(obstacles: Obstacles, waist: float, floor: float | None, to_world: Array, has_legs: bool = False) -> Room:
    """Return the room of a body at places of a (4, 4) space of adult metres. Heights are the world's."""
    size = float(np.linalg.norm(to_world[:3, 0]))
    heights = waist + size * BODY_HEIGHTS
    if has_legs and floor is not None:
        heights = np.r_[heights, floor + size * LEG_HEIGHTS]
    boxes = obstacles.face_boxes[:, :, 2]
    lowest = heights.min() - size * (not has_legs) * HIPS_BELOW
    if floor is not None and abs(floor - waist) < HIPS_BELOW * size and not _is_a_top(obstacles, floor, size):
        lowest = heights.min()
    upright = obstacles.only((boxes[:, 1] > lowest) & (boxes[:, 0] < heights.max()))

    def room(places: Array) -> Array:
        points = transform(to_world, np.c_[places, np.zeros(len(places))])[:, None] * [1, 1, 0] + heights[:, None] * UP
        return upright.nearest(points)[0].min(axis=1) / size

    return room


def _is_a_top(obstacles: Obstacles, height: float, size: float) -> bool:
    """Return whether a level is that of a table or a counter, and not the floor that an unseen body kneels on."""
    bottom = min(obstacles.boxes[:, 0, 2].min(initial=height), height)
    return bool(height - bottom > LOWEST_TOP * size)


def at_the_front(scene: Scene, steps: Sequence[Step], table: float, size: float) -> Performer:
    """Return an unseen performer before the first part that its steps work, and within reach of their other places."""
    first = next(step for step in steps if isinstance(step, JointStep))
    prop = scene.named[first.prop]
    assert prop.joint
    course = Course.of(first, prop.joint, first.start, first.goal)
    others = dict.fromkeys(scene.named[step.prop] for step in steps)
    errands = [
        other.box.mean(axis=0) for other in others if other is not prop and scene.supports.get(other) is not prop
    ]
    for target in (scene.targets[step.target] for step in steps if step.target):
        errands.append(np.clip(course.places[0], *box_around(target.mesh.vertices)))
    waist = max(table, np.mean([course.places[:, 2].mean(), *(place[2] for place in errands)]) - WORKS_AT * size)
    to_world = np.diag([size, size, size, 1.0])
    room = body_room(scene.scenery.within(*box_around(course.outlines, 2 * size)), waist, table, to_world)
    shoulders = Performer(waist / size * UP).landmark("right_shoulder")[2]
    places = np.reshape(errands, (-1, 3))[:, :2] / size
    stances = Stances(course.moved(np.linalg.inv(to_world)), room, shoulders, errands=places)
    x, y, heading = stances.best()[0][0]
    return replace(Performer(np.array([size * x, size * y, waist]), float(heading)), size=size)
