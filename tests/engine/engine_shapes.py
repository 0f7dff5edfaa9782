"""Props and measures that the engine's tests share. The measures use none of the engine's own geometry."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import igl
import numpy as np
import trimesh

from handful.engine.animate import animate
from handful.engine.request import Request
from handful.engine.scene.mesh import Mesh, Subject


def standing(mesh, at=(0, 0, 0)):
    mesh = mesh.copy()
    mesh.apply_translation(np.array(at) - [*mesh.bounds.mean(axis=0)[:2], mesh.bounds[0, 2]])
    return mesh


def turned(mesh, degrees, axis=(0, 0, 1)):
    return standing(mesh.copy().apply_transform(trimesh.transformations.rotation_matrix(np.radians(degrees), axis)))


def box(*extents, at=(0, 0, 0)):
    return standing(trimesh.creation.box(extents), at)


def lathe(*profile, at=(0, 0, 0)):
    return standing(trimesh.creation.revolve(np.array(profile), sections=32), at)


def can():
    return lathe((0, 0), (0.032, 0), (0.032, 0.12), (0, 0.12))


def bowl(at=(0, 0, 0)):
    outside = [(0, 0), (0.035, 0), (0.062, 0.025), (0.078, 0.065)]
    return lathe(*outside, (0.075, 0.065), (0.059, 0.027), (0.034, 0.004), (0, 0.004), at=at)


def bottle():
    """The body and the cap."""
    body = lathe((0, 0), (0.033, 0), (0.033, 0.14), (0.013, 0.18), (0.013, 0.195), (0, 0.195))
    return body, lathe((0, 0), (0.016, 0), (0.016, 0.02), (0, 0.02), at=(0, 0, 0.183))


def hammer():
    """Lying flat, with its head towards +X."""
    shaft = turned(lathe((0, 0), (0.013, 0), (0.012, 0.28), (0, 0.28)), 90, (0, 1, 0))
    face = turned(lathe((0, 0), (0.014, 0), (0.014, 0.07), (0.003, 0.115), (0, 0.115)), -90, (1, 0, 0))
    return standing(shaft + standing(face, (0.135, 0.008, 0)))


@cache
def _mug():
    mesh = trimesh.load_mesh(Path(__file__).parents[2] / "examples" / "mug.glb")
    return turned(mesh, 90, (1, 0, 0))


def mug():
    return _mug().copy()


def piece(mesh, name="Prop", **marks):
    return Mesh(name, np.array(mesh.vertices), np.array(mesh.faces), **marks)


def clip_of(mesh, prompt, seed=0, **options):
    return animate(Subject("Prop", (piece(mesh),)), Request(prompt, seed, **options))


def path_of(clip, points, part=0):
    """(T, N, 3): where points of the prop go."""
    motion = clip.parts[part].motion
    return np.atleast_2d(points) @ np.swapaxes(motion[:, :3, :3], 1, 2) + motion[:, None, :3, 3]


def skin_in(hand, frames):
    """(F, V, 3) in some frames alone, since skinning all of a clip is slow."""
    return replace(hand, pose=hand.pose[frames], wrist_position=hand.wrist_position[frames]).vertices()


def skin_on_prop(clip, hand, frame):
    motion = clip.parts[0].motion[frame]
    return (skin_in(clip.hands[hand], [frame])[0] - motion[:3, 3]) @ motion[:3, :3]


def distance(points, mesh):
    points = np.ascontiguousarray(points.reshape(-1, 3))
    return np.sqrt(igl.point_mesh_squared_distance(points, np.array(mesh.vertices), np.array(mesh.faces))[0])


def depth(points, mesh):
    """Of the deepest point in a closed mesh."""
    points = points.reshape(-1, 3)
    points = points[~((points < mesh.bounds[0]) | (points > mesh.bounds[1])).any(axis=1)]
    if len(points) == 0:
        return 0.0
    inside = np.abs(igl.fast_winding_number(np.array(mesh.vertices), np.array(mesh.faces), points)) > 0.9
    return distance(points[inside], mesh).max() if inside.any() else 0.0


def deepest_skin(clip, mesh):
    motion = clip.parts[0].motion[::3]
    skins = (skin_in(hand, slice(None, None, 3)) for hand in clip.hands)
    return max(depth((skin - motion[:, None, :3, 3]) @ motion[:, :3, :3], mesh) for skin in skins)


def touching(clip, mesh, hand=0, frame=-1):
    skin = skin_on_prop(clip, hand, frame)
    return skin[distance(skin, mesh) < 0.002]


def tilt(clip):
    """(T,) degrees from upright."""
    return np.degrees(np.arccos(np.clip(clip.parts[0].motion[:, 2, 2], -1, 1)))
