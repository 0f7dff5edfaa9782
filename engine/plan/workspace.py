"""The shot in working space: the prop stands at the origin, and the hand has its real size."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ..arrays import UP, Array, Distance, length, rigid, transform
from ..body.arm import Arm
from ..errors import HandfulError
from ..grasp.surroundings import Surroundings, Tiled, distance_to_surface, unsigned
from ..hand.probes import Body
from ..hand.skeleton import Side
from ..hand.skinning import bone_transforms, skin
from ..language.plan import Plan
from ..request import Request
from ..scene.detect import find_parts
from ..scene.mesh import Mesh, Subject, joined
from ..scene.obstacles import ABOVE_TABLE, NEARBY, Obstacles, box_around
from ..scene.parts import Parts
from ..scene.performer import FURTHEST, Performer
from ..scene.prop_shape import REMEMBERED_PROPS, PropShape, prepared
from ..scene.standing import Site, usual_performer

AROUND_GOALS = 0.5  # likewise round the performer's head, the targets, and hands that are already in the shot
TOUCHING = 0.001
SUNK = 0.015  # how far a prop may have been sunk into what it stands on, or leans against
RIDER_SIZE = 1.5  # in prop sizes: the most that a lid, or a spoon in a mug, measures
TOO_LOW = 0.5  # a table this far above the performer's own is over their head


@dataclass(frozen=True, eq=False)
class Workspace:
    """The prop's own space is this space at the first frame."""

    prop: PropShape
    parts: Parts
    performer: Performer
    table_height: float | None
    targets: dict[str, Mesh]  # the objects that the prompt aims at
    home: Array  # (4, 4) the prop's pose where it rests
    origin: Array  # of this space, in the user's
    scale: float  # the user's metres to one of these
    scenery: Obstacles  # all other objects, whole
    region: Array  # (2, 3) the box in which motion is planned

    def arm(self, side: Side) -> Arm:
        return Arm(self.performer, side, self.table_height)

    def around(self, prop_pose: Array) -> Surroundings:
        return Surroundings(prop_pose, self.table_height, self._obstacles)

    @property
    def rest_up(self) -> Array:
        """The direction of the prop that is up when it rests."""
        return UP @ self.home[:3, :3]

    @cached_property
    def lies_flat(self) -> bool:
        """At rest, the prop is much lower than it is long."""
        extents = np.ptp(transform(self.home, self.prop.hull), axis=0)
        return bool(extents[2] < extents.max() / 2)

    @cached_property
    def obstacles(self) -> Obstacles:
        """The faces of the scenery that are in the region and rise above the table."""
        low, high = self.region
        floor = low[2] if self.table_height is None else max(low[2], self.table_height + ABOVE_TABLE)
        return self.scenery.within(np.r_[low[:2], floor], high)

    @cached_property
    def to_obstacles(self) -> Distance | None:
        """The exact distance to the obstacles, if there are any."""
        return distance_to_surface(self.obstacles.surface) if self.obstacles else None

    @cached_property
    def touched(self) -> Array:
        """(N,) for each object of the scenery, whether the prop starts on, in or against it."""
        gaps, owners = self.obstacles.nearest(self.prop.points[::10])
        return np.isin(np.arange(len(self.scenery.names)), owners[gaps <= TOUCHING])

    @cached_property
    def barriers(self) -> Obstacles:
        """What the prop must keep out of: the obstacles, less its contents, its lid and the top that it is sunk in."""
        obstacles, boxes, (low, high) = self.obstacles, self.scenery.boxes, self.prop.bounds
        middles, small = boxes.mean(axis=1), length(np.ptp(boxes, axis=1)) < RIDER_SIZE * length(high - low)
        over = ((low < middles) & (middles < high))[:, :2].all(axis=1) & (boxes[:, 0, 2] > low[2])
        riders = ((boxes[:, 0] >= low) & (boxes[:, 1] <= high)).all(axis=1) | (self.touched & over & small)
        floor = -np.inf if self.table_height is None else self.table_height + SUNK
        support = self.touched[obstacles.owners] & (obstacles.face_boxes[:, 1, 2] < floor)
        return obstacles.only(~riders[obstacles.owners] & ~support)

    @cached_property
    def _obstacles(self) -> tuple[Distance, ...]:
        return (unsigned(Tiled(self.to_obstacles, self.prop.centroid, 0.012)),) if self.to_obstacles else ()

    def covering(self, box: Array) -> Workspace:
        """The same workspace, with a region that takes in a (2, 3) box."""
        region = box_around(np.r_[self.region, box])
        return self if np.array_equal(region, self.region) else replace(self, region=region)

    def site(self, prop_pose: Array) -> Site:
        """The performer's choice of places, with the prop in a pose."""
        boxes = tuple(box_around(mesh.vertices) for mesh in self.targets.values())
        return Site(self.scenery, transform(prop_pose, self.prop.outline), self.performer, boxes)

    def to_user(self, points: Array) -> Array:
        return self.origin + self.scale * points

    def motion_to_user(self, motion: Array) -> Array:
        rotation = motion[..., :3, :3]
        return rigid(rotation, self.to_user(motion[..., :3, 3]) - rotation @ self.origin)

    def motion_from_user(self, motion: Array) -> Array:
        return rigid(motion[..., :3, :3], (transform(motion, self.origin[None])[..., 0, :] - self.origin) / self.scale)


@lru_cache(REMEMBERED_PROPS)
def _parts(prop: PropShape, kind: str | None, working_end: tuple[float, ...] | None) -> Parts:
    end = None if working_end is None else np.array(working_end)
    return find_parts(prop.points, prop.normals, prop.piece_of, kind, end, prop.marked("hold_here"))


def _resized(performer: Performer, scale: float) -> Performer:
    """Within what suits a real hand. A character's own landmarks stay where they are."""
    size = float(np.clip(performer.size / scale, 0.6, 1.6))
    own, stretch = performer.landmarks, performer.size / scale / size
    landmarks = own and {name: stretch * point for name, point in own.items()}
    return Performer(performer.position, performer.heading, size, landmarks, name=performer.name)


def _check_reach(
    performer: Performer, prop: PropShape, name: str, request: Request, table: float, scale: float
) -> None:
    at_a_table = not (request.stage.mid_air or request.starts or performer.landmarks)
    if at_a_table and table - performer.position[2] > TOO_LOW * performer.size:
        raise HandfulError("The performer is far below the prop, so raise it until its origin is at table height.")
    distance = np.linalg.norm((prop.hull - performer.landmark("chest")), axis=1).min()
    if distance > FURTHEST * performer.size:
        raise HandfulError(f"'{name}' is out of the performer's reach ({distance * scale:.2f} m), so move them nearer.")


def build_workspace(
    subject: Subject, request: Request, plan: Plan, scale: float, bodies: dict[Side, Body]
) -> Workspace:
    vertices = subject.whole.vertices
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    origin = np.r_[(low + high)[:2] / 2, low[2]]

    def inward(points: Array) -> Array:
        return (np.asarray(points, float) - origin) / scale

    # Rounded to a micrometre, so that a prop gives the same clip wherever it stands.
    prop = prepared(tuple(replace(piece, vertices=inward(piece.vertices).round(6)) for piece in subject.pieces))
    parts = _parts(prop, plan.kind, None if subject.working_end is None else tuple(inward(subject.working_end)))
    home = np.eye(4)
    if request.home is not None:
        home = rigid(request.home[:3, :3], inward(transform(request.home, origin[None])[0]))

    stage, resting = request.stage, transform(home, prop.hull)
    table = resting[:, 2].min() if stage.table_height is None else (stage.table_height - origin[2]) / scale
    if stage.performer is None:
        performer = usual_performer(resting, table)
    else:
        performer = _resized(replace(stage.performer, position=inward(stage.performer.position)), scale)
        _check_reach(performer, prop, subject.name, request, table, scale)
    named = {step.target for step in plan.steps}
    targets = {m.name: _target(m, inward(m.vertices)) for m in stage.objects[::-1] if m.name in named}
    for step in plan.steps:  # a place that is lower than the table takes its role as the floor
        if step.action == "put_down" and step.target in targets:
            table = min(table, targets[step.target].vertices[:, 2].max() - 0.003)
    meshes = (*stage.objects, *stage.background, *_occupied_hands(request, bodies, scale))
    scenery, floor = Obstacles.of(meshes, origin, scale), None if stage.mid_air else float(table)
    region = box_around(prop.bounds, NEARBY)
    workspace = Workspace(prop, parts, performer, floor, targets, home, origin, scale, scenery, region)
    if plan.steps and scenery:
        workspace = replace(workspace, performer=_standing(workspace, request, subject.name))
    return workspace.covering(_visited(workspace, request))


def _target(mesh: Mesh, vertices: Array) -> Mesh:
    """The mesh with other vertices, less the faces that have a NaN or infinite corner."""
    faces = mesh.faces[np.isfinite(vertices).all(axis=1)[mesh.faces].all(axis=1)]
    if len(faces) == 0:
        raise HandfulError(f"'{mesh.name}' has no surface to aim for.")
    return Mesh(mesh.name, *joined((Mesh(mesh.name, vertices, faces),)))


def _occupied_hands(request: Request, bodies: dict[Side, Body], scale: float) -> Iterator[Mesh]:
    """The skins, in the user's space, of hands that hold another prop. They stay where they are."""
    for start in request.starts:
        if start.holding == "another prop":
            model = bodies[start.side].model
            vertices = skin(model, bone_transforms(model, start.pose, start.wrist_position / scale))
            yield Mesh(f"{start.side} hand", scale * vertices, model.faces)


def _standing(workspace: Workspace, request: Request, name: str) -> Performer:
    """The performer, moved to where it has room if the user has not placed it. One with full hands stays."""
    stage, site = request.stage, workspace.site(workspace.home)
    if stage.performer and any(start.holding != "nothing" for start in request.starts):
        return workspace.performer
    if stage.performer and not stage.performer_may_move:
        if not request.allow_faults:
            site.check_placed(name)
        return workspace.performer
    performer = site.standpoint()
    if performer is None and not request.allow_faults:
        raise HandfulError(
            f"'{site.hindrance()}' leaves nowhere to stand within reach of '{name}', "
            "so move one of them, or place the performer yourself."
        )
    return performer or workspace.performer


def _visited(workspace: Workspace, request: Request) -> Array:
    """(2, 3): a box round the places that the hands are known to go to."""
    performer = workspace.performer
    reach = box_around(performer.landmark("chest"), FURTHEST * performer.size)
    goals = [
        performer.landmark("head"),
        *((s.wrist_position - workspace.origin) / workspace.scale for s in request.starts),
    ]
    goals += [corner for mesh in workspace.targets.values() for corner in np.clip(box_around(mesh.vertices), *reach)]
    poses = workspace.motion_from_user(request.path.motion) if request.path else workspace.home
    path = transform(poses, workspace.prop.outline[::8])
    return box_around(np.r_[box_around(np.array(goals), AROUND_GOALS), box_around(path, NEARBY)])
