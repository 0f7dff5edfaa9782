"""Clips whose scores can be worked out on paper: the hand is a rigid box."""

from dataclasses import replace

import numpy as np
import trimesh

from handful.engine.arrays import rigid
from handful.engine.clip import Check, Clip, HandTrack, PartTrack
from handful.engine.hand.model import bundled_hand
from handful.engine.scene.mesh import Mesh, Subject
from handful.engine.scene.stage import Stage

SIDE = 0.032  # of the hand, which then covers 7 x 7 voxel centres when it is centred on one
HAND_VERTICES, FACE_VERTICES = 98, 25  # each face is a 5 x 5 grid, 8 mm apart
TOP = 0.1  # of the block
FAR = 0.3


def box(low, high):
    return trimesh.creation.box(bounds=[low, high])


def block():
    return box([-0.06, -0.06, 0], [0.06, 0.06, TOP])


def subject_of(*meshes):
    pieces = [Mesh(f"piece {number}", np.array(m.vertices), np.array(m.faces)) for number, m in enumerate(meshes)]
    return Subject("block", tuple(pieces))


def box_hand(heights, side="right", x=0.0):
    """A cube whose underside is at these heights over the frames."""
    cube = box([-SIDE / 2, -SIDE / 2, 0], [SIDE / 2, SIDE / 2, SIDE]).subdivide().subdivide()
    model = replace(
        bundled_hand(side),
        vertices=np.array(cube.vertices),
        quads=np.zeros((0, 4), int),
        triangles=np.array(cube.faces),
        weights=np.eye(16)[np.zeros(len(cube.vertices), int)],
    )
    return HandTrack(model, np.zeros((len(heights), 16, 3)), np.array([[x, 0, height] for height in heights]))


def rising(heights):
    return rigid(np.eye(3), np.outer(heights, [0, 0, 1]))


def clip_of(*hands, lift=None, table=0.0):
    motion = rising(np.zeros(len(hands[0].pose)) if lift is None else lift)
    stage = Stage(table, mid_air=table is None)
    return Clip("", 0, "scripted", 30.0, hands, (PartTrack("block", motion),), (), Check({}), stage)


def rescaled(clip, subject, scale, shift):
    """The same shot, larger and elsewhere."""
    hands = [
        replace(h, model=h.model.scaled(scale), wrist_position=scale * h.wrist_position + shift) for h in clip.hands
    ]
    change = rigid(scale * np.eye(3), shift)
    parts = [replace(part, motion=change @ part.motion @ np.linalg.inv(change)) for part in clip.parts]
    stage = Stage(scale * clip.stage.table_height + shift[2])
    pieces = [replace(piece, vertices=scale * piece.vertices + shift) for piece in subject.pieces]
    return replace(clip, hands=tuple(hands), parts=tuple(parts), stage=stage), replace(subject, pieces=tuple(pieces))
