"""Pushing or pulling a loose prop along its support, without a grasp."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial import ConvexHull

from ...arrays import UP, Array, length, rigid, transform, unit
from ...errors import HandfulError
from ...hand.joints import Posture
from ...maths.easing import arrive
from ...plan.workspace import Workspace
from ...scene.obstacles import AIRBORNE, Obstacles, box_around
from ...scene.world import STILL, Collider, World
from .contacts import Contact, find_contacts
from .gesture import Gesture
from .room import Room
from .sites import SiteRequest
from .travel import Work
from .ways import directions_of

USUAL, LEAST = 0.15, 0.035  # metres of a shove whose length the prompt leaves open
AMPLE = 0.25  # metres of a shove that goes all the way, of which a prompt may ask for a share
FURTHEST = 0.9  # adult metres: more than an arm can follow
STEP = 0.005  # metres between the places at which its way is tried
BESIDE = 0.012  # metres that it stops short of a thing
ABOVE_THE_SUPPORT = 0.004  # metres: what is lower than this is slid over
OUTLINE_POINTS, FEET = 400, 8  # of the prop, which are tried against what is in its way and against its support
FIRM = 0.6  # the share of the way from its middle to its feet that must be over the support
BODY_ROOM = 0.2  # adult metres from the middle of the body that a prop is not pulled into
PUSHES, FLAT_TOP = 0.6, 0.85  # the least cosine of a side against the way, and of a top with the vertical
ASKEW_COST, DRAG_COST, TALL_SCALE, HIGH_COST = 4.0, 0.3, 0.03, 1.0  # in units of an awkward arm; metres that cost 1
TOO_LOW_TO_PUSH = 0.03  # metres of height, under which a prop is best dragged by its top
SECONDS_AT, SECONDS_POWER = 0.15, 0.45  # metres that take the style's seconds, and the power of other lengths
LEANS_IN, PEAK_AT = (
    0.14,
    0.45,
)  # the share of the time before the prop gives way, and of the rest at which it is fastest


def shove(gesture: Gesture) -> None:
    """Slide the prop by the step's amount, in its direction or up to its target."""
    builder, step = gesture.builder, gesture.step
    if builder.grasps or not builder.resting:
        raise HandfulError(f"'{gesture.name}' is in a hand, so put it down before it is pushed.")
    shift = _shift(gesture)
    way, outline = unit(shift), transform(builder.pose, builder.workspace.prop.outline)
    low, high = outline[:, 2].min(), outline[:, 2].max()
    motion, end = rigid(np.eye(3), shift), rigid(np.eye(3), shift) @ builder.pose

    def site_costs(points: Array, normals: Array) -> Array:
        squarely = -normals @ way
        pushed = ASKEW_COST * (1 - squarely) + HIGH_COST * (points[:, 2] - low) / (high - low + AIRBORNE)
        dragged = DRAG_COST + (high - low - TOO_LOW_TO_PUSH) / TALL_SCALE
        return np.where(squarely > PUSHES, pushed, np.where(normals[:, 2] > FLAT_TOP, dragged, np.inf))

    def progress(share: Array) -> Array:
        return arrive((share - LEANS_IN) / (1 - LEANS_IN), peak_at=PEAK_AT)

    def slid(share: Array) -> Array:
        return rigid(np.eye(3), progress(share)[:, None] * shift)

    def contacts(room: Room) -> Iterator[Contact]:
        def far_end(hands: Posture, _: Array) -> tuple[Posture, Room]:
            return hands.moved(motion), replace(Room.of(builder, room.side), pose=end)

        asked = SiteRequest(gesture.style, step.part, site_costs, aside=gesture.aside)
        return find_contacts(room, asked, gesture.noise, far_end, shoves=True)

    def work_from(room: Room, contact: Contact) -> Work:
        after, normals = replace(Room.of(builder, room.side), pose=end), (contact.normal, contact.normal)
        return Work(room, after, contact.shape.grip, lambda share: contact.posture.moved(slid(share)), normals)

    usual = gesture.style.seconds * (float(length(shift)) / SECONDS_AT) ** SECONDS_POWER * (1 + builder.heaviness)
    seconds, first = gesture.hold_seconds(usual), builder.pose
    start = gesture.perform(contacts, work_from, seconds)
    builder.move_link("held", None, start, seconds, lambda share, poses: slid(share) @ poses)  # type: ignore[arg-type]
    builder.timeline.rests.extend(rigid(np.eye(3), np.arange(0, length(shift), AIRBORNE)[:, None] * way) @ first)
    builder.set_down()


def _shift(gesture: Gesture) -> Array:
    """Return the (3,) level shift that obeys the step, or raise if the prop's way is not free for it."""
    builder, step, name = gesture.builder, gesture.step, gesture.name
    workspace, middle = builder.workspace, transform(builder.pose, builder.workspace.prop.centroid[None])[0]
    way = directions_of(workspace.performer).get(step.direction or "away")
    if way is None or way[2]:
        raise HandfulError(f"'{name}' slides along its support, so it cannot be pushed {step.direction}.")
    metres = step.metres and step.metres / workspace.scale
    if step.target:
        named, (way, to_target) = way, _towards(workspace, step.target, middle)
        if step.direction and named @ way <= 0:
            raise HandfulError(
                f"'{step.target}' does not lie {step.direction} from '{name}', so leave one of the two out."
            )
    free, hindrance = _free_way(workspace, builder.pose, way, builder.present)
    if step.target and not metres:
        metres = min(free, to_target) if hindrance == f"'{step.target}'" else to_target
        metres *= step.share or 1
        if metres < STEP:
            raise HandfulError(f"'{name}' is at '{step.target}' already.")
    elif step.share and not metres:
        metres = max(step.share * min(AMPLE, free), STEP)
    if (metres or LEAST) > free:
        room = f"{100 * free * workspace.scale:.0f} cm"
        raise HandfulError(f"'{name}' can slide only {room} that way before it comes to {hindrance}.")
    return (metres or min(USUAL / (1 + builder.setbacks / 2), free)) * way


def _towards(workspace: Workspace, target: str, middle: Array) -> tuple[Array, float]:
    """Return the (3,) level direction from a place to a target, and the metres to its middle or its near side."""
    mesh = workspace.targets[target]
    low, high = box_around(mesh.vertices)
    goal = (low + high) / 2
    if (high - low)[:2].max() > FURTHEST and not ((low < middle) & (middle < high))[:2].all():
        goal = Obstacles.of([mesh]).surface.closest(middle[None])[1][0]
    return unit((goal - middle) * [1, 1, 0]), float(length((goal - middle)[:2]))


def _free_way(workspace: Workspace, pose: Array, way: Array, time: float) -> tuple[float, str]:
    """Return the metres that the prop can slide from a pose in a level direction, and words for what stops it there."""
    prop, performer = workspace.prop, workspace.performer
    points = transform(pose, np.r_[prop.outline, prop.points[:: len(prop.points) // OUTLINE_POINTS]])
    floor, middle = points[:, 2].min(), transform(pose, prop.centroid[None])[0]
    steps = np.arange(0, FURTHEST * performer.size, STEP)
    limits = {"the end of an arm's reach": float(steps[-1])}

    near = length((points[:, None] + steps[:, None] * way - performer.position)[..., :2]).min(axis=0)
    if (into_body := (near < BODY_ROOM * performer.size) & (near < near[0])).any():
        limits["the performer"] = float(steps[into_body.argmax()])

    barriers = workspace.barriers(time).solid_things()
    hull = transform(pose, prop.outline)
    sides = np.c_[points[:, :2], np.maximum(points[:, 2], floor + ABOVE_THE_SUPPORT)]
    ends = sides + steps[-1] * way
    reach = length(barriers.first_hits(sides, ends) - sides)
    if barriers and reach.min() < steps[-1] - STEP:
        first = [reach.argmin()]
        limits[f"'{barriers.names[barriers.blocks(sides[first], ends[first])[0]]}'"] = max(reach.min() - BESIDE, 0)

    around = workspace.scenery.within(*box_around(np.r_[hull, hull + steps[-1] * way], BESIDE))
    supports = barriers + World((Collider(around, STILL),) if around else ())
    outline = hull[ConvexHull(hull[:, :2], qhull_options="QJ").vertices, :2]
    outline = middle[:2] + FIRM * (outline[:: len(outline) // FEET + 1] - middle[:2])
    feet = np.c_[outline, np.full(len(outline), floor)]
    feet = (feet + steps[:, None, None] * way).reshape(-1, 3)
    borne = (supports.blocks(feet + AIRBORNE * UP, feet - 2 * AIRBORNE * UP) >= 0).reshape(len(steps), -1)
    if not (stays := (borne | ~borne[0]).all(axis=1)).all():  # with no mesh under it, it is on an endless table
        limits["the edge of its support"] = max(float(steps[stays.argmin()]) - BESIDE, 0)
    hindrance = min(limits, key=limits.__getitem__)
    return float(limits[hindrance]), hindrance
