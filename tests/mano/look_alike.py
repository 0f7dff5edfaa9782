"""Files that are laid out as MANO's are, with a hand that differs from the bundled one as MANO's does.

It has 778 vertices, triangles, an open wrist away from the origin, shorter fingers that fan out more, another thumb,
and shape and pose directions of a few millimetres. It is made from the bundled hand, and holds nothing of MANO.
"""

import pickle
import sys
from functools import cache
from types import ModuleType
from unittest.mock import patch

import igl
import numpy as np
from scipy.sparse import csc_matrix
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from handful.engine.arrays import length, unit
from handful.engine.hand.model import bundled_hand
from handful.engine.hand.skeleton import PARENTS

WRIST = np.array([0.096, 0.006, 0.006])
TIP_VERTICES = [320, 443, 671, 554, 744]
MIRROR = np.array([-1.0, 1, 1])
DIGITS = 1e-3 * np.array(  # three joints and a tip, from the wrist
    [
        [(-89, -5, 21), (-121, -2, 23), (-143, -3, 23), (-168, -3, 22)],
        [(-94, -1, -3), (-127, 0, -9), (-150, -1, -13), (-175, 0, -18)],
        [(-70, -10, -42), (-88, -10, -55), (-103, -11, -65), (-120, -12, -76)],
        [(-82, -4, -25), (-111, -2, -32), (-134, -4, -39), (-157, -4, -47)],
        [(-24, -16, 26), (-45, -15, 50), (-67, -20, 65), (-95, -23, 81)],
    ]
)


def _coarse_skin():
    """The bundled hand with 778 vertices, and its weights."""
    hand, count = bundled_hand("right"), 1538
    for _ in range(10):
        vertices, faces = igl.qslim(hand.vertices, hand.faces[: -len(hand.triangles)], count)[:2]
        if len(vertices) == 778:
            return vertices, faces, hand.weights[cKDTree(hand.vertices).query(vertices)[1]]
        count += 778 - len(vertices)
    raise AssertionError("no decimation has 778 vertices")


def _reshaped(vertices, weights):
    """Each bone's skin is stretched and turned onto its place in DIGITS."""
    hand = bundled_hand("right")
    heads, spans = DIGITS[:, :3].reshape(15, 3), np.diff(DIGITS, axis=1).reshape(15, 3)
    moved = weights[:, :1] * vertices * [0.98, 1.05, 1.08]
    for bone, (head, span) in enumerate(zip(heads, spans), 1):
        old, offsets = hand.tails[bone] - hand.joints[bone], vertices - hand.joints[bone]
        along = np.outer(offsets @ unit(old), unit(old))
        stretched = along * length(span) / length(old) + 1.03 * (offsets - along)
        moved += weights[:, bone, None] * (head + Rotation.align_vectors([span], [old])[0].apply(stretched))
    return moved


def _regressor(vertices):
    regressor = np.zeros((16, len(vertices)))
    for row, joint in zip(regressor, np.r_[np.zeros((1, 3)), DIGITS[:, :3].reshape(15, 3)]):
        near = np.argsort(length(vertices - joint))[:30]
        row[near] = np.linalg.pinv(np.c_[vertices[near] - joint, np.ones(30)].T)[:, 3]
    return regressor


@cache
def _right():
    random = np.random.default_rng(0)
    vertices, faces, weights = _coarse_skin()
    vertices, order = _reshaped(vertices, weights), np.arange(778)
    for number, tip in zip(TIP_VERTICES, DIGITS[:, 3]):
        found = np.argmin(length(vertices[order] - tip))
        order[[number, found]] = order[[found, number]]
    vertices, weights, faces = vertices[order], weights[order], np.argsort(order)[faces]
    normals, regressor = igl.per_vertex_normals(vertices, faces), _regressor(vertices)

    waves = [np.sin(vertices @ random.normal(0, 14, (3, 3)) + random.uniform(0, 6, 3)) * 0.001 for _ in range(8)]
    bulges = np.exp(-((length(vertices[:, None] - (regressor @ vertices)[1:]) / 0.014) ** 2))
    pushes = normals[:, :, None, None] * random.normal(0, 0.0018, (15, 9)) + random.normal(0, 0.001, (3, 15, 9))
    return {
        "v_template": vertices + WRIST,
        "f": faces.astype(np.uint32),
        "weights": weights,
        "J_regressor": regressor,
        "kintree_table": np.array([[2**32 - 1, *PARENTS[1:]], range(16)]),
        "shapedirs": np.stack([-0.04 * (vertices + WRIST), 0.0005 * normals, *waves], axis=2),
        "posedirs": (bulges[:, None, :, None] * pushes).reshape(778, 3, 135),
        "hands_components": np.linalg.qr(random.normal(size=(45, 45)))[0] * np.geomspace(1, 0.05, 45)[:, None],
        "hands_mean": np.tile([0.05, -0.05, 0.45], 15) + random.normal(0, 0.05, 45),
    }


def mano_arrays(side, mended=False):
    """Unless it is `mended`, the left hand has the right one's shape directions, as the official file does."""
    right = _right()
    if side == "right":
        return dict(right)
    turns = np.tile(-MIRROR, 15)
    return right | {
        "v_template": right["v_template"] * MIRROR,
        "f": right["f"][:, ::-1],
        "shapedirs": right["shapedirs"] * (MIRROR[:, None] if mended else 1),
        "posedirs": right["posedirs"] * MIRROR[:, None] * np.tile(np.outer(MIRROR, MIRROR).ravel(), 15),
        "hands_components": right["hands_components"] * turns,
        "hands_mean": right["hands_mean"] * turns,
    }


def pickled(arrays, protocol=2):
    """As the official files are: with chumpy's objects and a sparse matrix among the arrays."""
    modules = {name: ModuleType(name) for name in ("chumpy", "chumpy.ch", "chumpy.reordering")}

    def chumpy(module, name, **state):
        kind = vars(modules[module]).setdefault(name, type(name, (), {"__module__": module}))
        made = kind()
        vars(made).update(state, _dirty_vars={"x"}, _itr=None)
        return made

    wider = np.concatenate([arrays["shapedirs"], np.ones_like(arrays["shapedirs"])], axis=2)
    chosen = np.arange(wider.size).reshape(wider.shape)[..., :10]
    whole = chumpy("chumpy.ch", "Ch", x=wider)
    model = arrays | {
        "shapedirs": chumpy("chumpy.reordering", "Select", a=whole, idxs=chosen.ravel(), preferred_shape=chosen.shape),
        "J_regressor": csc_matrix(arrays["J_regressor"]),
        "bs_style": "lbs",
    }
    with patch.dict(sys.modules, modules):
        return pickle.dumps(model, protocol)


def write_mano(folder, side, protocol=2, **changes):
    path = folder / f"MANO_{side.upper()}.pkl"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(pickled(mano_arrays(side) | changes, protocol))
    return path
