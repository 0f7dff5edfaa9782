"""A prop's bounces until it is at rest, simulated by Rapier. Times count from the release, as `air.py` has them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, length, rigid, transform, unflipped
from ...libraries import loading_libraries
from ...maths.tracks import Track
from ...scene.physics import Material
from ...scene.prop_shape import PropShape

STEP = 1 / 480  # seconds, in which a hard throw goes two centimetres
CHUNK = 240  # steps for which the poses of moving things are found at once
LONGEST = 10.0  # seconds after which a prop that still moves is given up
SKIN, LOOKS_AHEAD = 0.0001, 0.008  # metres that the prop may sink into things, and from which a contact is made
SEES_AHEAD = 0.05  # metres along its way at which it looks for contacts, so that a quick prop sinks into nothing
ROUND_WITHIN = 0.06  # of its radius: a hull that strays less from a sphere rolls as one
BUMP = 2.5  # m/s² by which the acceleration must differ from gravity's to tell of a contact
AT_REST, RESTS_FOR = 0.0006, 0.12  # metres within which a prop must stay, and for how many seconds
GIVES_UP = 3.0  # seconds after its landing for which that distance grows, by as much again in each
LOOKS_EVERY, SAMPLED = 24, 4  # steps between two looks at that, and between the states that count
STIFFNESS = 240.0  # hertz, of a contact
THINNEST = 0.08  # the least share of its largest moment of inertia that a prop has about any axis, or a pencil buzzes
# A rigid body would roll and rock for ever. While it touches, it loses so many m/s², and so many more for each
# second since it first did.
ROLLING, TIRING = 0.9, 1.2
HARD_IMPACT, KEPT_SPIN = 0.5, 0.4  # m/s of change from which a contact is an impact, and the share of spin that is left
MOST_DAMPING = 25.0  # per second, so that a slow prop still topples and rolls down a slope


@dataclass(frozen=True, eq=False)
class Solid:
    """Triangles that the prop can hit, from either side."""

    vertices: Array
    faces: Array
    material: Material
    track: Track | None = None  # rigid; None keeps still


@dataclass(frozen=True, eq=False)
class Launch:
    """How a prop leaves the hand. Called with (T,) seconds, it gives the (T, 4, 4) poses of a free flight."""

    pose: Array  # (4, 4)
    centre: Array  # (3,) of its mass, in its own space
    velocity: Array  # (3,) of that centre
    spin: Array  # (3,) radians a second
    gravity: Array  # (3,)

    @property
    def place(self) -> Array:
        return transform(self.pose, self.centre[None])[0]

    def __call__(self, seconds: Array) -> Array:
        times = seconds[:, None]
        rotations = Rotation.from_rotvec(times * self.spin).as_matrix() @ self.pose[:3, :3]
        places = self.place + times * self.velocity + times**2 / 2 * self.gravity
        return rigid(rotations, places - rotations @ self.centre)


@dataclass(frozen=True, eq=False)
class Bounces:
    """A simulated flight. Called with (T,) seconds, it gives the prop's (T, 4, 4) poses."""

    states: Array  # (K, 7) the centre of mass and the quaternion, as xyzw, at each step
    centre: Array  # (3,) of mass, in the prop's space
    lands: float  # the time of the first impact

    @property
    def seconds(self) -> float:
        return STEP * (len(self.states) - 1)

    def __call__(self, seconds: Array) -> Array:
        steps = np.arange(len(self.states))
        values = np.stack([np.interp(seconds / STEP, steps, column) for column in self.states.T], axis=1)
        rotations = Rotation.from_quat(values[:, 3:]).as_matrix()
        return rigid(rotations, values[:, :3] - rotations @ self.centre)


def ball_radius(prop: PropShape) -> float | None:
    """Return the radius of a prop that is a ball, and otherwise None."""
    middle = prop.bounds.mean(axis=0)
    radii, nearest = length(prop.outline - middle), length(prop.points - middle)
    return float(np.median(radii)) if radii.max() - np.quantile(nearest, 0.05) < ROUND_WITHIN * radii.max() else None


def centre_of_mass(prop: PropShape) -> Array:
    return prop.bounds.mean(axis=0) if ball_radius(prop) else prop.centroid


@dataclass(frozen=True, eq=False)
class Simulation:
    """One prop among things that it cannot move."""

    prop: PropShape
    material: Material
    solids: Sequence[Solid]
    ground: tuple[float, Material] | None  # the height of an endless level plane

    @cached_property
    def _rapier(self) -> ModuleType:
        with loading_libraries():
            import rapier3d
        return rapier3d

    @cached_property
    def _shapes(self) -> list[Any]:
        """The solids' colliders, whose search trees serve every launch."""
        rapier = self._rapier
        flags = rapier.TriMeshFlags.MERGE_DUPLICATE_VERTICES | rapier.TriMeshFlags.DELETE_DEGENERATE_TRIANGLES
        meshes = ((each.vertices.astype(np.float32), each.faces.astype(np.uint32)) for each in self.solids)
        return [
            self._of(each.material, rapier.Collider.trimesh(*mesh, flags)) for each, mesh in zip(self.solids, meshes)
        ]

    def _of(self, material: Material, collider: Any) -> Any:
        product = self._rapier.CoefficientCombineRule.MULTIPLY
        collider = collider.restitution(material.bounciness).restitution_combine_rule(product)
        return collider.friction(material.friction).friction_combine_rule(product)

    def _world(self, launch: Launch) -> tuple[Any, list[tuple[Any, Track]]]:
        """Return a world of the solids, and the bodies of those that move."""
        rapier = self._rapier
        world, moving = rapier.PhysicsWorld(gravity=tuple(launch.gravity)), []
        world.set_num_threads(1)
        settings = world.integration_parameters
        settings.dt, settings.normalized_allowed_linear_error = STEP, SKIN
        settings.normalized_prediction_distance, settings.contact_recycling = LOOKS_AHEAD, False
        settings.static_contact_softness = settings.contact_softness = rapier.SpringCoefficients(STIFFNESS)
        for solid, shape in zip(self.solids, self._shapes):
            if solid.track is None:
                world.add_body(rapier.RigidBody.fixed(), [shape])
            else:
                body = rapier.RigidBody.kinematic_position_based().position(self._poses(solid.track(np.zeros(1)))[0])
                moving.append((world.rigid_bodies[world.add_body(body, [shape])], solid.track))
        if self.ground:
            plane = self._of(self.ground[1], rapier.Collider.halfspace((0, 0, 1)))
            world.add_body(rapier.RigidBody.fixed().translation((0, 0, self.ground[0])), [plane])
        return world, moving

    def _poses(self, matrices: Array) -> list[Any]:
        rapier, turns = self._rapier, Rotation.from_matrix(matrices[:, :3, :3]).as_quat()[:, [3, 0, 1, 2]]
        return [rapier.Isometry3(tuple(at), rapier.Rotation3(*turn)) for at, turn in zip(matrices[:, :3, 3], turns)]

    def _add_prop(self, world: Any, launch: Launch) -> Any:
        """Add the prop as its convex hull, with its origin at its centre of mass, and that mass in its surface."""
        rapier, points = self._rapier, self.prop.points[::10] - launch.centre
        moments, axes = np.linalg.eigh(np.mean(length(points) ** 2) * np.eye(3) - points.T @ points / len(points))
        x, y, z, w = Rotation.from_matrix(axes * np.linalg.det(axes)).as_quat()
        mass = rapier.MassProperties(
            (0, 0, 0), 1.0, tuple(moments.clip(THINNEST * moments[-1])), rapier.Rotation3(w, x, y, z)
        )
        if radius := ball_radius(self.prop):
            shape = rapier.Collider.ball(radius)
        else:  # a card has no volume, so its hull is given some
            hull = self.prop.outline - launch.centre
            hull = np.r_[hull + SKIN * axes[:, 2], hull - SKIN * axes[:, 2]] if self.prop.bulk < SKIN else hull
            shape = rapier.Collider.convex_hull(hull.astype(np.float32))
        pose = self._poses(rigid(launch.pose[:3, :3], launch.place)[None])[0]
        body = rapier.RigidBody.dynamic().position(pose).linvel(tuple(launch.velocity)).angvel(tuple(launch.spin))
        body = body.ccd_enabled(True).soft_ccd_prediction(SEES_AHEAD).can_sleep(False).allow_fast_rotation(True)
        return world.rigid_bodies[world.add_body(body, [self._of(self.material, shape).mass_properties(mass)])]

    def run(self, launch: Launch, lowest: float) -> Bounces | None:
        """Return a flight until the prop rests, or None if it falls below a height or never settles."""
        radius = float(length(self.prop.outline - launch.centre).max())
        world, moving = self._world(launch)
        body, pull = self._add_prop(world, launch), self._rapier.Vec3(*(STEP * launch.gravity))
        states, lands, velocity, damping = [], None, body.linvel, 0.0
        for number in range(int(LONGEST / STEP)):
            states.append((*body.translation.to_tuple(), *body.rotation.to_tuple()))
            if number % CHUNK == 0:
                ahead = [self._poses(track(STEP * (number + 1 + np.arange(CHUNK)))) for _, track in moving]
            for (other, _), poses in zip(moving, ahead):
                other.set_next_kinematic_position(poses[number % CHUNK])
            world.step()
            unhindered = (velocity + pull) / (1 + STEP * damping)
            velocity, damping = body.linvel, 0.0
            if (change := (velocity - unhindered).norm()) > BUMP * STEP:
                lands = lands or STEP * (number + 1)
                if change > HARD_IMPACT:
                    body.angvel = body.angvel * KEPT_SPIN
                speed = (velocity.norm() + radius * body.angvel.norm()) / 2
                damping = min((ROLLING + TIRING * (STEP * number - lands)) / max(speed, SKIN), MOST_DAMPING)
            body.angular_damping = body.linear_damping = damping
            if lands and number % LOOKS_EVERY == 0 and STEP * number > lands + RESTS_FOR:
                recent = np.array(states[-round(RESTS_FOR / STEP) :])
                if _strays(recent, radius, moving, STEP * number) < AT_REST * (
                    1 + min(STEP * number - lands, GIVES_UP)
                ):
                    path = np.array(states)
                    return Bounces(np.c_[path[:, :3], unflipped(path[:, 3:])], launch.centre, lands)
            if states[-1][2] < lowest:
                break
        return None


def _strays(states: Array, radius: float, moving: list[tuple[Any, Track]], time: float) -> float:
    """Return about the metres that a prop's furthest point moves in (K, 7) states that end at a time.

    It is the least of that against the world, and against anything that moves and may be carrying it.
    """
    rotations = Rotation.from_quat(states[::SAMPLED, 3:]).as_matrix()
    poses, times = rigid(rotations, states[::SAMPLED, :3]), (time - STEP * np.arange(len(states))[::-1])[::SAMPLED]
    seen = [poses, *(np.linalg.inv(track(times)) @ poses for _, track in moving)]
    return min(float(length(np.ptp(transform(each, radius * np.eye(3)), axis=0)).max()) for each in seen)
