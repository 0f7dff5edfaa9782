"""A moving part as a person sees it: what sort it is, which side is its front, and where to take hold of it.

Lengths are the user's metres over the hands' scale, with the part as the clip finds it.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import UP, Array, length, transform, unit
from .assembly import Assembly, moves, sides_of
from .handholds import Handhold, protrusions, samples_of
from .joint import Joint
from .joints.naming import meaning_of
from .mesh import Mesh, Subject, joined
from .obstacles import Obstacles
from .surface import Surface
from .sweep import lies_on

HANDLES = ("handle", "knob", "lever")  # what the name of a piece that a part is held by may mean
POINTS, RAYS = 3000, 300  # on the part, and how many of those look for open air
OPEN_AIR = 0.35  # in front of a face that a hand can get to
SECOND_FACE = 0.3  # the share of the most open face's area that another must have, to count as a front too
SQUARELY = 0.8  # the cosine between a face's normal and a direction that it looks in
NARROWEST_PANEL = 0.06  # along its hinge, or across its slide
# Shares of a leaf's reach from its hinge: its least length along that, and the least offset of its middle. Then the
# least share of the rectangle that it fills.
PANEL_LENGTH, OFF_CENTRE, PANEL_FILL = 0.3, 0.2, 0.25
KNOB_RADIUS = 0.055  # up to which the fingers go round the whole of a thing that turns
OUTER_ARM, OUTER_FACE = 0.55, 0.6  # shares of the reach from the hinge, from which a lever and a leaf are held
EDGE_WIDTH, FACE_DEPTH = 0.03, 0.012
LONGEST_LEVER = 0.3  # of a handle that turns on a door
SHALLOWEST_DRAWER = 0.08
HANDLE_SHARE = 0.5  # of its part's surface, over which a piece is no handle, whatever its name
NEARLY_SHUT = {"hinge": np.radians(3), "slide": 0.015}  # within which a part is shut as the user has left it
ASIDE = 0.02  # by which a part must stand off the middle of its base, for that side to be the front
USUAL_SIDE = np.array([0.0, 1.0, 0.0])  # on which an unplaced performer stands


@dataclass(frozen=True, eq=False)
class Mechanism:
    links: tuple[Mesh, ...]  # the first has the joint
    base: tuple[Mesh, ...]  # the rest of its assembly
    others: tuple[Mesh, ...]  # the rest of the scene
    viewer: Array | None = None  # (3,) where the performer is, if the user has placed one
    side: float = 0.0  # of a door that has two open faces: 1 for the one that it opens towards, -1 for the other

    @staticmethod
    def of(
        links: tuple[Mesh, ...], base: tuple[Mesh, ...], others: tuple[Mesh, ...], scale: float, viewer: Array | None
    ) -> Mechanism:
        """Return the mechanism of meshes in the user's space, for hands of some scale."""

        def shrunk(meshes: tuple[Mesh, ...]) -> tuple[Mesh, ...]:
            return tuple(
                replace(
                    mesh,
                    vertices=mesh.vertices / scale,
                    joint=mesh.joint and replace(mesh.joint, pivot=mesh.joint.pivot / scale),
                )
                for mesh in meshes
            )

        joint = links[0].joint
        assert joint
        if abs(joint.shut) < NEARLY_SHUT[joint.kind] * (scale if joint.kind == "slide" else 1):
            links = (replace(links[0], joint=replace(joint, shut=0.0)), *links[1:])
        return Mechanism(shrunk(links), shrunk(base), shrunk(others), None if viewer is None else viewer / scale)

    @property
    def joint(self) -> Joint:
        """Its range is still in the user's metres."""
        assert self.links[0].joint
        return self.links[0].joint

    @property
    def opening(self) -> float:
        """1 if it opens towards higher values, and otherwise -1."""
        return 1.0 if self.joint.opened >= self.joint.shut else -1.0

    @cached_property
    def surface(self) -> Surface:
        return Surface(*joined(self.links))

    @cached_property
    def _samples(self) -> tuple[Array, Array]:
        points, faces = self.surface.sample(POINTS)
        return points, self.surface.normals[faces]

    @property
    def points(self) -> Array:
        return self._samples[0]

    def arms(self, points: Array) -> Array:
        """Return the (..., 3) offsets of points from the joint's axis."""
        offsets = points - self.joint.pivot
        return offsets - (offsets @ self.joint.axis)[..., None] * self.joint.axis

    def velocity(self, point: Array) -> Array:
        """Return the (3,) velocity of a point as the joint's value rises."""
        return np.cross(self.joint.axis, self.arms(point)) if self.joint.kind == "hinge" else self.joint.axis

    @cached_property
    def reach(self) -> float:
        """From the axis to its furthest point."""
        return float(length(self.arms(self.points)).max())

    @cached_property
    def is_lopsided(self) -> bool:
        """Whether it lies to one side of its hinge, as a door or a lever does and a dial does not."""
        offset = float(length(self.arms(self.points.mean(axis=0))))
        return self.joint.kind == "hinge" and offset > OFF_CENTRE * self.reach

    @cached_property
    def is_panel(self) -> bool:
        """Whether it is a door, a lid, a drawer or a window, and not a knob, a lever or a slider."""
        if self.joint.role:
            return self.joint.role in ("door", "lid", "drawer", "window")
        if self.joint.kind == "slide":
            return bool(sides_of(self.links)[1] > NARROWEST_PANEL)
        along, surface = float(np.ptp(self.points @ self.joint.axis)), self.surface
        area = np.abs(surface.normals @ unit(self.velocity(self.points.mean(axis=0)))) @ surface.areas / 2
        is_long = along > max(PANEL_LENGTH * self.reach, NARROWEST_PANEL)
        return bool(self.is_lopsided and is_long and area > PANEL_FILL * along * self.reach)

    @cached_property
    def is_drawer(self) -> bool:
        """Whether it slides out on the level, with room in it for things."""
        if self.joint.kind != "slide" or abs(self.joint.axis[2]) > 1 - SQUARELY:
            return False
        if self.joint.role:
            return self.joint.role == "drawer"
        floor = self.points[np.abs(self._samples[1][:, 2]) > SQUARELY]
        ways = np.transpose([self.joint.axis, np.cross(self.joint.axis, UP)])
        spans = np.diff(np.quantile(floor @ ways, [0.1, 0.9], axis=0), axis=0) if len(floor) else np.zeros(1)
        return bool(spans.min() > SHALLOWEST_DRAWER)

    def carries(self, mesh: Mesh, scale: float) -> bool:
        """Return whether a loose thing, `scale` times as large as here, lies in the part and goes where it goes."""
        return self.joint.kind == "slide" and lies_on(mesh.vertices / scale, self.surface)

    @cached_property
    def _around(self) -> Obstacles:
        low, high = self.points.min(axis=0) - OPEN_AIR, self.points.max(axis=0) + OPEN_AIR
        return Obstacles.of([*self.base, *self.others]).within(low, high)

    def _face(self, way: Array) -> tuple[float, float]:
        """Return the share of the surface that looks along a direction into open air, and that face's level."""
        points, normals = (each[:: POINTS // RAYS] for each in self._samples)
        points = points[np.abs(normals @ way) > SQUARELY]
        starts = points + way * 1e-4
        outermost = np.isinf(self.surface.ray(starts, way)) if len(points) else np.zeros(0, bool)
        if not outermost.any():
            return 0.0, float((self.points @ way).max())
        is_open = ~self._around.crossings(starts[outermost], starts[outermost] + OPEN_AIR * way)[0]
        return is_open.sum() / RAYS, float(np.median(points[outermost] @ way))

    @cached_property
    def _ways(self) -> Array:
        """(N, 3) the directions in which the front of a panel may look."""
        axis, surface = self.joint.axis, self.surface
        if self.is_drawer:
            return self.opening * axis[None]
        across: Array = surface.normals - np.outer(surface.normals @ axis, axis)
        flat = np.linalg.eigh((across * surface.areas[:, None]).T @ across)[1][:, -1]
        return np.array([flat, -flat, *([axis, -axis] if self.joint.kind == "slide" else [])])

    @cached_property
    def _front(self) -> tuple[Array, float, Array | None]:
        """A panel's front: its normal, its level, and the points of its handle if it has one."""
        faces = [(way, *self._face(way)) for way in self._ways]
        most, middle = max(area for _, area, _ in faces), self.points.mean(axis=0)
        shut = self.joint.motion(np.array([self.joint.shut]))[0, :3, :3]
        options = []
        for way, area, level in (face for face in faces if face[1] >= SECOND_FACE * most):
            handle, outwards = self._handle(way, level), self.opening * unit(self.velocity(middle)) @ way
            is_near = 0.0 if self.viewer is None else np.sign(((self.viewer - middle) * [1, 1, 0]) @ shut @ way)
            is_free = self.is_free_standing
            is_usual = (outwards > 0) != (is_free and handle is None)  # a door with no handle can only be pushed
            rank = (is_free * is_near, is_free * self.side * np.sign(outwards), handle is not None, is_usual, area)
            options.append((rank, way, level, handle))
        return max(options, key=lambda option: option[0])[1:]

    @cached_property
    def is_free_standing(self) -> bool:
        """Whether it is an upright leaf with open air on both sides when shut, as between two rooms."""
        if self.is_drawer or abs(self._ways[0, 2]) > 1 - SQUARELY:
            return False
        shut = self.joint.motion(np.array([self.joint.shut * (self.joint.kind == "hinge")]))[0]
        points, way = transform(shut, self.points[:: POINTS // RAYS]), shut[:3, :3] @ self._ways[0]
        blocked = (self._around.crossings(points, points + side * 2 * OPEN_AIR * way)[0] for side in (1, -1))
        return all(each.mean() < 1 - SQUARELY + SECOND_FACE for each in blocked)

    def _handle(self, way: Array, level: float) -> Array | None:
        """Return the points of the handle on one face: the piece that is named so, or else what stands out most."""
        for link in self.links[1:]:
            if len(link.faces) and meaning_of(link.name) in HANDLES:
                own = Surface(link.vertices, link.faces)
                points = samples_of(own, np.ones(len(own.faces), bool))
                points = points[points @ way > level + 1e-3]
                if len(points) > POINTS // RAYS and own.areas.sum() < HANDLE_SHARE * self.surface.areas.sum():
                    return points
        found = protrusions(self.surface, way, level)
        if self.joint.kind == "hinge":  # what stands out beside the hinge is the hinge itself
            shares = [float(length(self.arms(points.mean(axis=0)))) / self.reach for _, points in found]
            found = [(odds * share, points) for (odds, points), share in zip(found, shares) if share > OUTER_ARM / 2]
        return max(found, key=lambda each: (round(each[0], 1), len(each[1])))[1] if found else None

    @cached_property
    def _marked(self) -> Array | None:
        """The points that the user has marked to be held."""
        for link in (link for link in self.links if link.hold_here is not None and link.hold_here.any()):
            own = Surface(link.vertices, link.faces[link.hold_here])
            return samples_of(own, np.ones(len(own.faces), bool))
        return None

    @cached_property
    def holds(self) -> tuple[Handhold, ...]:
        """Its handle first, if it has one."""
        if not self.is_panel:
            return (self._control,)
        normal, level, handle = self._front
        if self._marked is not None:
            return (Handhold("handle", self._marked, normal),)
        found, edges = [] if handle is None else [Handhold("handle", handle, normal)], self._edges(normal, level)
        if edges and not found and self.joint.kind == "hinge":  # a lid has its clasp on its edge
            way = edges[0].normal
            if (clasp := self._handle(way, self._face(way)[1])) is not None:
                found = [Handhold("handle", clasp, way)]
        return (*found, *edges, *self._faces(normal, level))

    def _edges(self, normal: Array, level: float) -> list[Handhold]:
        points = self.points[self.points @ normal < level + FACE_DEPTH]
        if self.joint.kind == "hinge":
            outward = self.arms(points.mean(axis=0))
            ways = [unit(outward - (outward @ normal) * normal)]
        elif abs(normal @ self.joint.axis) > SQUARELY:
            points = points[points @ normal > level - EDGE_WIDTH]
            ways = [UP] if abs(normal[2]) < SQUARELY else []
        else:
            ways = [-self.opening * self.joint.axis]
        edges = [Handhold("edge", points[points @ way > (points @ way).max() - EDGE_WIDTH], way) for way in ways]
        return [edge for edge in edges if len(edge.points) > 3]

    def _faces(self, normal: Array, level: float) -> list[Handhold]:
        sides = [(normal, level)] + [(-normal, self._face(-normal)[1])] * (self.joint.kind == "hinge")
        outer = length(self.arms(self.points)) > OUTER_FACE * self.reach * (self.joint.kind == "hinge")
        faces = [
            Handhold("face", self.points[outer & (np.abs(self.points @ way - at) < FACE_DEPTH)], way)
            for way, at in sides
        ]
        return [face for face in faces if len(face.points) > 3]

    @cached_property
    def _control(self) -> Handhold:
        """The hold of a knob, a lever or a slider: all of a small one, and the far end or the rim of a large one."""
        points = self.points if self._marked is None else self._marked
        if self._marked is None and self.joint.kind == "hinge" and self.reach > KNOB_RADIUS:
            points = points[length(self.arms(points)) > OUTER_ARM * self.reach]
        middle = self.points.mean(axis=0)
        outwards = middle - self._around.surface.closest(middle[None])[1][0] if self._around else UP
        if self.joint.kind == "slide":
            return Handhold("handle", points, unit(outwards + 1e-6 * UP))
        axis = self.joint.axis
        free = [
            self._around.crossings(points[::20], points[::20] + side * OPEN_AIR * axis)[0].mean() for side in (1, -1)
        ]
        if self.is_lopsided and abs(axis[2]) < SQUARELY and max(free) < 1 - SQUARELY:
            return Handhold("handle", points, unit(self.arms(middle)))  # a lever that stands out of its machine
        return Handhold("handle", points, axis * (np.sign(free[1] - free[0]) or np.sign(axis @ outwards) or 1))

    @cached_property
    def facing(self) -> Array:
        """(3,) the level direction from it to a person who works it."""
        shut = self.joint.motion(np.array([self.joint.shut]))[0, :3, :3]
        middle, level = self.points.mean(axis=0), np.array([1.0, 1.0, 0.0])
        ways = [shut @ (self._front[0] if self.is_panel else self._control.normal)]
        if self.is_lopsided:
            ways.append(unit(shut @ self.arms(middle)))
        if way := [way * level for way in ways if length(way * level) > 1 - SQUARELY + SECOND_FACE]:
            return unit(way[0])
        if self.base:
            vertices = joined(self.base)[0]
            if length(offset := (middle - (vertices.min(axis=0) + vertices.max(axis=0)) / 2) * level) > ASIDE:
                return unit(offset)
        return USUAL_SIDE if self.viewer is None else unit((self.viewer - middle) * level)

    @cached_property
    def lever(self) -> tuple[int, ...]:
        """The numbers of the links of a handle that turns on it, the one with the joint first; or none."""
        if not self.is_panel or self.holds[0].kind != "handle":
            return ()
        tree, handle = Assembly(Subject("", self.links)), self.holds[0].points
        for link in (link for link in self.links[1:] if moves(link) and link.joint and link.joint.kind == "hinge"):
            family = tree.family(link)
            if any(len(each.faces) for each in family) and sides_of(family)[0] < LONGEST_LEVER:
                gaps = Surface(*joined(family)).closest(handle[:: len(handle) // RAYS + 1])[0]
                if (gaps < 1e-3).mean() > SECOND_FACE:
                    return tuple(self.links.index(each) for each in family)
        return ()
