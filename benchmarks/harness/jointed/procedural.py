"""Seeded assemblies as artists might leave them: at any yaw, with any origins and names, shut or ajar."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal
from zlib import crc32

import numpy as np
import trimesh
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from handful.engine.arrays import UP, rigid, transform
from handful.engine.scene.mesh import Mesh, Subject

from . import controls, furniture

Origins = Literal["joint", "centre", "world"]

KINDS = {
    build.__name__: build
    for build in (
        *(furniture.room_door, furniture.cabinet, furniture.drawers, furniture.chest, furniture.laptop),
        *(furniture.oven, furniture.sliding_window, controls.tap, controls.knob, controls.lever, controls.button),
        *(controls.switch, controls.scissors, controls.pliers, controls.flip_lid),
    )
}
MAY_START_OPEN = ("door", "lid", "drawer", "window", "jaw")


def assembly(
    kind: str,
    seed: int = 0,
    *,
    yaw: float | None = None,
    origins: Origins | None = None,
    named: bool | None = None,
    opened: float | None = None,
    place: ArrayLike = (0, 0, 0),
) -> Subject:
    """Return one of KINDS, standing at `place`, with the true joint on each piece. What is None is drawn by the seed.

    At a `yaw` of 0 its front faces -Y. `opened` is the share of its range at which the first moving part starts.
    """
    random = np.random.default_rng([seed, crc32(kind.encode())])
    parts = KINDS[kind](random)
    drawn = random.uniform(-np.pi, np.pi), random.choice(["joint", "joint", "centre", "world"]), random.random() < 0.6
    yaw, origins, named = (own if given is None else given for given, own in zip((yaw, origins, named), drawn))
    first = next(part for part in parts if part.joint and part.joint.moves)
    if opened is None:
        opened = random.uniform(0.2, 0.85) * (first.joint.role in MAY_START_OPEN and random.random() < 0.35)
    names = {part.name: part.name if named else f"Cube.{number:03}" for number, part in enumerate(parts, 1)}
    matrices, pieces = {"": rigid(Rotation.from_rotvec(yaw * UP).as_matrix(), place)}, []
    for part in parts:
        joint, value = part.joint, opened * first.joint.opened * (part is first)
        matrix = matrices[part.name] = matrices[part.parent] @ (joint.motion(np.r_[value])[0] if joint else np.eye(4))
        mesh = trimesh.util.concatenate(part.solids)
        point = joint.pivot if joint and joint.moves and origins == "joint" else mesh.bounds.mean(axis=0)
        pieces.append(
            Mesh(
                names[part.name],
                transform(matrix, np.array(mesh.vertices)),
                np.array(mesh.faces),
                parent=names.get(part.parent, ""),
                origin=np.eye(4) if origins == "world" else matrix @ rigid(np.eye(3), point),
                joint=joint and joint.at(value).moved(matrix),
            )
        )
    return Subject(pieces[0].name, tuple(pieces))


def unlabelled(subject: Subject) -> Subject:
    """Return an assembly as its file would give it, without joints."""
    return replace(subject, pieces=tuple(replace(piece, joint=None) for piece in subject.pieces))
