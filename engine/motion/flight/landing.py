"""What a flying prop can hit, and what each thing is made of."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import UP, Array, transform
from ...plan.workspace import Workspace
from ...scene.obstacles import Obstacles, box_around
from ...scene.physics import Material
from ...scene.prop import Prop
from ...scene.resting import SUNK
from .physics import LONGEST, Simulation, Solid, ball_radius

# What a prop without a material of its own is taken to be: by its kind, or else by whether it is round.
KINDS: dict[str | None, Material] = {"ball": Material(0.68, 0.8), "food": Material(0.14, 0.8)}
ROUND, ORDINARY = Material(0.55, 0.8), Material(0.16, 0.6)
HARD = Material(1.0, 0.8)  # any other surface, which takes nothing off a bounce
VESSEL = Material(0.3, 0.8)  # one that is thrown into. A real one rocks and gives, and so keeps what lands in it
ROLLS = 5.0  # metres round the aim, within which things count
FURNITURE = 1.4  # adult metres: scenery that ends less far above the user's origin stands on a floor there


def material_of(workspace: Workspace) -> Material:
    prop, given = workspace.handled, workspace.scene.physics.materials
    guess = KINDS.get(prop.kind) or (ROUND if ball_radius(workspace.prop) else ORDINARY)
    return next((given[name] for name in (prop.name, *(link.name for link in prop.links)) if name in given), guess)


def ground_height(workspace: Workspace, is_fetched: bool) -> float | None:
    """Return the height of the unseen floor that stops a prop which meets nothing else, or None in mid-air.

    It lies under everything. If the prop stood on nothing that can be seen, it is level with that place, unless the
    scene shows a lower floor and no hand has to fetch the prop from there.
    """
    table, scenery, prop, legs = workspace.table_height, workspace.scenery, workspace.handled, workspace.performer.legs
    levels = [float(mesh.vertices[:, 2].min()) for mesh in workspace.targets.values()]
    levels += [float(scenery.face_boxes[:, 0, 2].min())] if scenery else []
    levels += [float((workspace.from_user @ legs.feet)[2, 3])] if legs else []
    if table is None:
        return min(levels) if legs else None
    base = transform(workspace.from_user @ prop.home, prop.box).mean(axis=0)
    under = np.r_[base[:2], table] - SUNK * UP
    is_seen = prop in workspace.scene.supports or scenery.crossings(base[None], under[None])[0][0]
    if not is_seen and is_fetched:
        return table
    lowest, origin = min([table, *levels]), float(workspace.from_user[2, 3])
    return origin if is_seen and not legs and 0 < lowest - origin < FURNITURE * workspace.performer.size else lowest


def simulation_of(
    workspace: Workspace, places: Array, vessel: str | None, is_fetched: bool, release: float, stretch: float
) -> Simulation:
    """Return the prop among all that is near some (N, 3) places.

    Its time starts at the timeline's `release`, and each second of it is `stretch` there.
    """
    scene, ground = workspace.scene, ground_height(workspace, is_fetched)
    soft = {vessel, *(link.name for link in _links(workspace, vessel))}

    def solids(obstacles: Obstacles) -> Iterator[Solid]:
        materials = [_surface(workspace, name, name in soft) for name in obstacles.names]
        for material in dict.fromkeys(materials):
            if part := obstacles.only(np.array([each == material for each in materials])[obstacles.owners]):
                used, faces = np.unique(part.faces, return_inverse=True)
                yield Solid(part.vertices[used], faces.reshape(-1, 3), material)

    def track(prop: Prop, seconds: Array) -> Array:
        return workspace.motion_from_user(workspace.poses_of(prop, release + stretch * seconds))

    found = list(solids(workspace.scenery.within(*box_around(places, ROLLS))))
    for prop in (prop for prop in scene.props if prop is not workspace.handled and prop.obstacles):
        poses = track(prop, np.linspace(0, LONGEST, 100))
        for solid in solids(prop.obstacles.rescaled(workspace.origin, workspace.scale)):
            still = replace(solid, vertices=transform(poses[0], solid.vertices))
            found.append(still if np.allclose(poses, poses[0]) else replace(solid, track=partial(track, prop)))
    return Simulation(workspace.prop, material_of(workspace), found, None if ground is None else (ground, HARD))


def _links(workspace: Workspace, target: str | None) -> tuple:
    prop = workspace.scene.targets[target].prop if target else None
    return prop.links if prop else ()


def _surface(workspace: Workspace, name: str, is_vessel: bool) -> Material:
    """Return an obstacle's material. A bounciness of 0, which every new rigid body has, says nothing of a floor."""
    guess = VESSEL if is_vessel else HARD
    given = workspace.scene.physics.materials.get(name, guess)
    return replace(given, bounciness=given.bounciness or guess.bounciness)
