"""The shot in working space: the prop stands at the origin, and the hand has its real size."""

from __future__ import annotations

import hashlib
from collections import OrderedDict
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from .arrays import UP, Array, rigid, transform
from .errors import HandfulError
from .grasp.surroundings import Distance, Remembered, Surroundings, distance_to_surface, unsigned
from .hand.arm import Arm
from .hand.probes import Body
from .hand.skeleton import Side
from .hand.skinning import bone_transforms, skin
from .language.plan import Plan
from .mesh import Mesh, Subject, joined
from .prop.detect import find_parts
from .prop.parts import Parts
from .prop.prop import Prop
from .prop.surface import Surface
from .request import Request
from .stage import EASY_REACH, FURTHEST, Performer

NEARBY = 1.0  # objects further than this from the prop are out of the performer's way
TOO_LOW = 0.5  # a table this far above the performer's own is over their head
REMEMBERED_PROPS = 3

_props: OrderedDict[bytes, Prop] = OrderedDict()


@dataclass(frozen=True, eq=False)
class Workspace:
    """The prop's own space is this space at the first frame."""

    prop: Prop
    parts: Parts
    performer: Performer
    table_height: float | None
    objects: dict[str, Mesh]
    home: Array  # (4, 4) the prop's pose where it rests
    origin: Array  # of this space, in the user's
    scale: float  # the user's metres to one of these
    targets: tuple[str, ...] = ()  # the objects that the prompt aims at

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
    def surfaces(self) -> dict[str, Surface]:
        """The parts of the other objects that rise above the table, near enough to matter."""
        floor = -np.inf if self.table_height is None else self.table_height + 0.002
        low, high = self.prop.bounds[0] - NEARBY, self.prop.bounds[1] + NEARBY
        surfaces = {}
        for name, mesh in self.objects.items():
            if surface := surface_within(mesh, np.r_[low[:2], max(low[2], floor)], high):
                surfaces[name] = surface
        return surfaces

    @cached_property
    def to_obstacles(self) -> Distance | None:
        """The exact distance to the other objects, if any is near."""
        surface = merged(list(self.surfaces.values()))
        return distance_to_surface(surface) if surface else None

    @cached_property
    def barriers(self) -> Surface | None:
        """The other objects, less what the prop starts on or around, such as its saucer or its contents."""
        points, (low, high) = self.prop.points[::10], self.prop.bounds
        apart = [surface for surface in self.surfaces.values() if surface.closest(points)[0].min() > 0.001]
        return merged([surface for surface in apart if ((surface.vertices < low) | (surface.vertices > high)).any()])

    @cached_property
    def _obstacles(self) -> tuple[Distance, ...]:
        return (unsigned(Remembered(self.to_obstacles, self.prop.centroid, 0.012)),) if self.to_obstacles else ()

    def to_user(self, points: Array) -> Array:
        return self.origin + self.scale * points

    def motion_to_user(self, motion: Array) -> Array:
        rotation = motion[..., :3, :3]
        return rigid(rotation, self.to_user(motion[..., :3, 3]) - rotation @ self.origin)

    def motion_from_user(self, motion: Array) -> Array:
        return rigid(motion[..., :3, :3], (transform(motion, self.origin[None])[..., 0, :] - self.origin) / self.scale)


def surface_within(mesh: Mesh, low: Array, high: Array) -> Surface | None:
    """The faces that reach into a box, if there are any."""
    corners = mesh.vertices[mesh.faces]
    matters = (corners.max(axis=1) > low).all(axis=1) & (corners.min(axis=1) < high).all(axis=1)
    matters &= np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any(axis=1)
    return Surface(mesh.vertices, mesh.faces[matters]) if matters.any() else None


def merged(surfaces: list[Surface]) -> Surface | None:
    if len(surfaces) < 2:
        return next(iter(surfaces), None)
    return Surface(*joined(tuple(Mesh("", surface.vertices, surface.faces) for surface in surfaces)))


def prepared(pieces: tuple[Mesh, ...]) -> Prop:
    """The same geometry is prepared once, however many takes are made of it."""
    digest = hashlib.sha1(usedforsecurity=False)
    for piece in pieces:
        for array in (piece.vertices, piece.faces, piece.hold_here, piece.keep_clear):
            digest.update(b"-" if array is None else np.ascontiguousarray(array).data)
    key = digest.digest()
    _props[key] = _props.pop(key) if key in _props else Prop(pieces)
    if len(_props) > REMEMBERED_PROPS:
        _props.popitem(last=False)
    return _props[key]


@lru_cache(REMEMBERED_PROPS)
def _parts(prop: Prop, kind: str | None, working_end: tuple[float, ...] | None) -> Parts:
    end = None if working_end is None else np.array(working_end)
    return find_parts(prop.points, prop.normals, prop.piece_of, kind, end, prop.marked("hold_here"))


def _usual_performer(resting: Array, table: float) -> Performer:
    """For the (N, 3) hull of a prop where it rests."""
    middle = (resting.min(axis=0) + resting.max(axis=0)) / 2
    behind = max(middle[1] + EASY_REACH, resting[:, 1].max() + 0.22)
    return Performer(np.array([middle[0], behind, max(table, middle[2] - 0.3)]))


def _resized(performer: Performer, scale: float) -> Performer:
    """Within what suits a real hand. A character's own landmarks stay where they are."""
    size = float(np.clip(performer.size / scale, 0.6, 1.6))
    own, stretch = performer.landmarks, performer.size / scale / size
    landmarks = own and {name: stretch * point for name, point in own.items()}
    return Performer(performer.position, performer.heading, size, landmarks, name=performer.name)


def _check_reach(performer: Performer, prop: Prop, name: str, request: Request, table: float, scale: float) -> None:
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
        performer = _usual_performer(resting, table)
    else:
        performer = _resized(replace(stage.performer, position=inward(stage.performer.position)), scale)
        _check_reach(performer, prop, subject.name, request, table, scale)
    objects = {m.name: replace(m, vertices=inward(m.vertices)) for m in stage.objects if np.isfinite(m.vertices).all()}
    for start in request.starts:
        if start.holding == "another prop":  # it stays where it is, as one more thing to keep out of
            model, name = bodies[start.side].model, f"{start.side} hand"
            objects[name] = Mesh(
                name, skin(model, bone_transforms(model, start.pose, inward(start.wrist_position))), model.faces
            )
    for step in plan.steps:  # a place that is lower than the table takes its role as the floor
        if step.action == "put_down" and step.target in objects:
            table = min(table, objects[step.target].vertices[:, 2].max() - 0.003)
    targets = tuple(step.target for step in plan.steps if step.target and step.target in objects)
    floor = None if stage.mid_air else float(table)
    return Workspace(prop, parts, performer, floor, objects, home, origin, scale, targets)
