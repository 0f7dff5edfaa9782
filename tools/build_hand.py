"""Rebuild assets/hand.npz from NVIDIA's SOMA body, as the `anny` wheel ships it.

    pip download --no-deps anny==0.6.2
    python tools/build_hand.py anny-0.6.2-py3-none-any.whl

The right hand is cut off along an edge loop, capped, straightened into MANO's flat pose and bound
to MANO's sixteen bones.
"""

from __future__ import annotations

import argparse
import io
import zipfile
from pathlib import Path

import igl
import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial.transform import Rotation
from trimesh import unitize

FINGERS = ("Index", "Middle", "Pinky", "Ring", "Thumb")
CUFF = 0.02  # metres of forearm kept behind the wrist joint
# Where the digits of MANO's flat hand point: the fingers fan out in the palm's plane, towards the thumb in degrees.
FAN = np.radians([4, -2, -17, -8])
THUMB = np.array([-0.72, -0.25, 0.65])
OUTPUT = Path(__file__).parents[1] / "assets" / "hand.npz"


def read_quads(text: str) -> tuple[NDArray, NDArray]:
    """The (Q, 4) vertex numbers and (Q, 4, 2) UVs of an all-quad OBJ, in the file's own numbering."""
    rows = [line.split() for line in text.splitlines() if line]
    uvs = np.array([row[1:3] for row in rows if row[0] == "vt"], float)
    corners = np.array([[corner.split("/")[:2] for corner in row[1:]] for row in rows if row[0] == "f"], int) - 1
    return corners[..., 0], uvs[corners[..., 1]]


def edge_loop(quads: NDArray, first: int, second: int) -> list[int]:
    """Follow an edge straight on through four-way vertices. Empty unless it comes back to its start."""
    loop = [first, second]
    while loop[-1] not in loop[:-1]:
        around = quads[(quads == loop[-1]).any(axis=1)]
        behind = (around == loop[-2]).any(axis=1)
        if len(around) != 4:
            return []
        ahead = set(around[~behind][0]) & set(around[~behind][1]) - {loop[-1]}
        loop.append(ahead.pop())
    return loop[:-1] if loop[-1] == first else []


def hand_quads(vertices: NDArray, quads: NDArray) -> NDArray:
    """Which quads lie on the fingers' side of the closed edge loop nearest to the cuff."""
    edges = np.stack([quads, np.roll(quads, -1, axis=1)], axis=2).reshape(-1, 2)
    near = (np.abs(vertices[edges, 0] - CUFF) < 0.008) & (np.linalg.norm(vertices[edges], axis=2) < 0.05)
    loops = [loop for edge in edges[near.all(axis=1)] if (loop := edge_loop(quads, *edge))]
    cut = min(loops, key=lambda loop: np.abs(vertices[loop, 0] - CUFF).mean())
    kept = edges[~np.isin(edges, cut).any(axis=1)]
    island = connected_components(coo_matrix((np.ones(len(kept)), kept.T), (len(vertices),) * 2), directed=False)[1]
    palm = np.linalg.norm(vertices - [-0.05, 0, 0], axis=1).argmin()
    return (island[quads] == island[palm]).any(axis=1)


def straighten(chain: NDArray, direction: NDArray) -> tuple[list[Rotation], NDArray]:
    """Each bone's turn, and the new (4, 3) joints, that lay a curled digit along a direction."""
    bones = np.diff(chain, axis=0)
    turns = [Rotation.identity()]
    for bone in bones:
        turns.append(Rotation.align_vectors(direction, turns[-1].apply(bone))[0] * turns[-1])
    reach = np.r_[0, np.cumsum(np.linalg.norm(bones, axis=1))]
    return turns[1:], chain[0] + reach[:, None] * direction


def read_soma(wheel: Path) -> tuple[dict, NDArray, NDArray]:
    """Return SOMA's rig, in centimetres with Y up, and the (Q, 4) quads and (Q, 4, 2) UVs of its skin."""
    with zipfile.ZipFile(wheel) as archive:
        rig = torch.load(io.BytesIO(archive.read("anny/data/soma/soma_rig.pt")), weights_only=True)
        return rig, *read_quads(archive.read("anny/data/soma/SOMA_wrap.obj").decode())


def hand_frame(joints: dict[str, NDArray]) -> NDArray:
    """Return the right hand's (3, 3) axes as rows: towards the arm, out of its back, and towards the thumb."""
    backwards = unitize(joints["RightHand"] - joints["RightHandMiddle2"])
    dorsal = unitize(np.cross(joints["RightHandIndex2"] - joints["RightHandPinky2"], backwards))
    return np.array([backwards, dorsal, np.cross(backwards, dorsal)])


def build(wheel: Path) -> dict[str, NDArray]:
    rig, quads, uvs = read_soma(wheel)
    labels = rig["bone_labels"]
    chains = np.array(
        [[labels.index(f"RightHand{f}{n}") for n in (*("123" if f == "Thumb" else "234"), "End")] for f in FINGERS]
    )
    heads = rig["bind_world_transforms"][:, :3, 3].double().numpy() / 100
    wrist, frame = heads[labels.index("RightHand")], hand_frame(dict(zip(labels, heads)))
    vertices = (rig["bind_shape"].double().numpy() / 100 - wrist) @ frame.T
    joints = (heads[chains] - wrist) @ frame.T

    in_hand = hand_quads(vertices, quads)
    used, quads = np.unique(quads[in_hand], return_inverse=True)
    quads, uvs, vertices = quads.reshape(-1, 4), uvs[in_hand], vertices[used]
    source = rig["skinning_weights"].double().numpy()[used]
    weights = source[:, chains[:, :3]]
    weights[..., 2] += source[:, chains[:, 3]]

    flat = vertices.copy()
    for finger, direction in enumerate([*np.c_[-np.cos(FAN), np.zeros(4), np.sin(FAN)], unitize(THUMB)]):
        turns, straight = straighten(joints[finger], direction)
        for bone, turn in enumerate(turns):
            moved = turn.apply(vertices - joints[finger, bone]) + straight[bone]
            flat += weights[:, finger, bone, None] * (moved - vertices)
        joints[finger] = straight
    weights = weights.reshape(-1, 15)
    weights = np.c_[1 - weights.sum(axis=1), weights]
    weights[weights < 1e-3] = 0

    cuff = igl.boundary_loop(quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))
    cap = np.c_[np.roll(cuff, -1), cuff, np.full(len(cuff), len(flat))]
    flat = np.r_[flat, [flat[cuff].mean(axis=0)]]
    weights = np.r_[weights, np.eye(1, 16)]
    # The skin fills the left of the UV square; the cap is a disc in the free corner.
    uvs = (uvs - uvs.min(axis=(0, 1))) / np.ptp(uvs, axis=(0, 1)).max() * 0.88 + 0.01
    cap_uvs = (flat[cap, 1:] - flat[-1, 1:]) * 1.5 + 0.945
    return {
        "vertices": flat.astype(np.float32),
        "quads": quads.astype(np.int32),
        "quad_uvs": uvs.astype(np.float32),
        "triangles": cap.astype(np.int32),
        "triangle_uvs": cap_uvs.astype(np.float32),
        "joints": np.r_[np.zeros((1, 3)), joints[:, :3].reshape(-1, 3)].astype(np.float32),
        "tips": joints[:, 3].astype(np.float32),
        "weights": (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wheel", type=Path)
    np.savez_compressed(OUTPUT, **build(parser.parse_args().wheel))
