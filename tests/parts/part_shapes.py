"""Procedural props, as overlapping shells. Sizes are in millimetres here, and samples in metres."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from handful.engine.scene.detect import find_parts

X, Y, Z = np.eye(3)


def lathe(*outline, sides=32):
    """A surface of revolution about Z, from (radius, height) pairs."""
    return trimesh.creation.revolve(np.array(outline, float), sections=sides)


def rod(start, stop, radius, end_radius=None):
    span = np.subtract(stop, start)
    height = np.linalg.norm(span)
    mesh = lathe((0, 0), (radius, 0), (end_radius or radius, height), (0, height), sides=16)
    return mesh.apply_transform(trimesh.geometry.align_vectors(Z, span / height)).apply_translation(start)


def bent(path, radius):
    return trimesh.util.concatenate([rod(start, stop, radius) for start, stop in pairwise(path)])


def arc(centre, first, second, start, stop):
    """Points on an ellipse with the two given half axes, between angles in degrees."""
    angles = np.radians(np.linspace(start, stop, 13))[:, None]
    return centre + np.cos(angles) * first + np.sin(angles) * second


def box(low, high):
    return trimesh.creation.box(bounds=[low, high])


def hull(*corners):
    return trimesh.convex.convex_hull(np.array(corners, float))


def tumbler(sides=32):
    return lathe((0, 0), (36, 0), (40, 95), (36, 95), (32, 6), (0, 6), sides=sides)


def pot():
    return lathe((0, 0), (45, 0), (70, 30), (72, 65), (42, 105), (20, 115), (6, 117), (9, 130), (0, 132))


def spout():
    return rod((60, 0, 40), (125, 0, 105), 14, 6)


def drill_top():
    return [
        rod((-50, 0, 160), (80, 0, 160), 28),
        rod((80, 0, 160), (115, 0, 160), 20, 14),
        rod((115, 0, 160), (160, 0, 160), 3),
        rod((-25, 0, 30), (-5, 0, 140), 19),
        box((10, -6, 105), (26, 6, 130)),
    ]


def lenses():
    return [box((0, -66, 0), (3, -9, 38)), box((0, 9, 0), (3, 66, 38)), rod((1, -9, 30), (1, 9, 30), 2)]


@dataclass
class Shape:
    kind: str
    shells: list
    tip: tuple | None = None
    forward: np.ndarray | None = None
    up: np.ndarray | None = None
    grip: tuple | None = None  # the handle's shape, centre and axis


SHAPES = {
    "mug": Shape("mug", [tumbler(), bent(arc((-38, 0, 50), -32 * X, 30 * Z, -90, 90), 5)],
                 (40, 0, 95), X, Z, ("loop", (-68, 0, 50), Z)),
    "six-sided mug": Shape("mug", [tumbler(6), bent(arc((-36, 0, 50), -32 * X, 30 * Z, -90, 90), 5)],
                           (40, 0, 95), X, Z, ("loop", (-66, 0, 50), Z)),
    "mug with a hook": Shape("mug", [tumbler(), bent(arc((-38, 0, 50), -32 * X, 30 * Z, -40, 90), 5)],
                             (40, 0, 95), X, Z, ("loop", (-68, 0, 52), Z)),
    "cup": Shape("cup", [tumbler()], up=Z),
    "bowl": Shape("bowl", [lathe((0, 0), (35, 0), (65, 25), (78, 58), (74, 58), (61, 27), (33, 5), (0, 5))], up=Z),
    "wineglass": Shape("wineglass", [lathe((0, 0), (34, 0), (4, 7), (4, 85), (38, 115), (31, 185), (29, 185),
                                           (36, 116), (0, 90))], up=Z, grip=("stem", (0, 0, 46), Z)),
    "bottle": Shape("bottle", [lathe((0, 20), (30, 0), (36, 2), (36, 170), (13, 215), (13, 260), (16, 260),
                                     (16, 280), (0, 280))], up=Z),
    "teapot": Shape("teapot", [pot(), spout(), bent(arc((-62, 0, 58), -48 * X, 32 * Z, -90, 90), 6)],
                    (125, 0, 105), X, Z, ("loop", (-108, 0, 58), Z)),
    "kettle": Shape("teapot", [pot(), spout(), bent(arc((0, 0, 90), 55 * X, 95 * Z, 0, 180), 6)],
                    (125, 0, 105), X, Z, ("loop", (0, 0, 180), None)),
    "pan": Shape("fryingpan", [lathe((0, 0), (100, 0), (125, 45), (122, 45), (98, 4), (0, 4)),
                               rod((-290, 0, 65), (-120, 0, 38), 11)], (0, 0, 4), X, Z, ("stick", (-218, 0, 54), X)),
    "hammer": Shape("hammer", [rod((0, 0, 0), (0, 0, 280), 14), rod((-15, 0, 290), (50, 0, 290), 14),
                               rod((-15, 0, 290), (-70, 0, 268), 13, 2)],
                    (50, 0, 290), X, Z, ("stick", (0, 0, 135), Z)),
    "axe": Shape("axe", [rod((0, 0, 0), (0, 0, 340), 14),
                         hull(*[(-25, y, z) for y in (-14, 14) for z in (300, 340)], (100, 0, 270), (100, 0, 365))],
                 (100, 0, 318), X, Z, ("stick", (0, 0, 140), Z)),
    "knife": Shape("knife", [box((-11, -8, 0), (11, 8, 110)),
                             hull((-11, -1, 110), (-11, 1, 110), (30, 0, 110), (27, 0, 230), (-11, 0, 290))],
                   (28, 0, 200), X, Z, ("stick", (0, 0, 55), Z)),
    "toothbrush": Shape("toothbrush", [rod((0, 0, 0), (0, 0, 120), 6), rod((0, 0, 120), (0, 0, 160), 3),
                                       box((-2, -6, 160), (13, 6, 188))], (13, 0, 174), X, Z, ("stick", (0, 0, 56), Z)),
    "screwdriver": Shape("screwdriver", [rod((0, 0, 0), (100, 0, 0), 15), rod((100, 0, 0), (210, 0, 0), 3)],
                         (210, 0, 0), X, grip=("stick", (50, 0, 0), X)),
    "pen": Shape("pen", [rod((0, 0, 0), (125, 0, 0), 5), rod((125, 0, 0), (142, 0, 0), 5, 0.5)],
                 (142, 0, 0), X, grip=("stick", (62, 0, 0), X)),
    "spoon": Shape("spoon", [rod((0, 0, 8), (150, 0, 8), 4),
                             lathe((0, 0), (14, 3), (23, 10), (13, 4), (0, 1)).apply_translation((172, 0, 0))],
                   (195, 0, 10), X, Z, ("stick", (75, 0, 8), X)),
    "spatula": Shape("tool", [rod((0, 0, 0), (120, 0, 0), 10), box((120, -5, -1), (200, 5, 1)),
                              box((200, -35, -1), (290, 35, 1))], (290, 0, 0), X, grip=("stick", (60, 0, 0), X)),
    "scissors": Shape("scissors", [*(bent(arc((25, y, 0), 24 * X, 15 * Y, 0, 360), 4) for y in (-19, 19)),
                                   hull(*[(45, y, z) for y in (-12, 12) for z in (-2, 2)], (190, 0, 0))],
                      (190, 0, 0), X, grip=("stick", (25, 0, 0), X)),
    "flashlight": Shape("flashlight", [rod((0, 0, 0), (140, 0, 0), 16), rod((140, 0, 0), (185, 0, 0), 22, 27),
                                       box((105, -5, 14), (120, 5, 20))], (185, 0, 0), X, Z, ("stick", (70, 0, 0), X)),
    "lightbulb": Shape("lightbulb", [lathe((0, 0), (13, 5), (13, 28), (28, 65), (30, 82), (20, 103), (0, 110))],
                       (0, 0, 0), -Z),
    "cordless drill": Shape("drill", [*drill_top(), box((-55, -35, 0), (55, 35, 40))],
                            (160, 0, 160), X, Z, ("stick", (-15, 0, 82), Z)),
    "corded drill": Shape("drill", drill_top(), (160, 0, 160), X, Z, ("stick", (-15, 0, 78), Z)),
    "camera": Shape("camera", [box((-20, -65, 0), (20, 65, 75)), rod((20, 0, 36), (75, 0, 36), 31),
                               box((-20, -16, 75), (15, 16, 92))], (-20, 0, 62), X, Z),
    "compact camera": Shape("camera", [box((-13, -52, 0), (13, 52, 60)), rod((13, 10, 30), (28, 10, 30), 22),
                                       rod((0, -35, 60), (0, -35, 64), 5)], (-13, 10, 48), X, Z),
    "binoculars": Shape("binoculars", [*(rod((30, y, 0), (140, y, 0), 21, 26) for y in (-33, 33)),
                                       *(rod((0, y, 0), (30, y, 0), 16) for y in (-33, 33)),
                                       box((35, -20, 5), (110, 20, 20))], (0, 0, 0), X, Z),
    "eyeglasses": Shape("eyeglasses", [*lenses(), *(rod((0, y, 32), (-135, y, 28), 2) for y in (-67, 67))],
                        (-10, 0, 19), X, Z),
    "folded eyeglasses": Shape("eyeglasses", [*lenses(), *(rod((-6, y, 32), (-16, -y, 26), 2) for y in (-67, 67))],
                               (-10, 0, 19), X, Z),
    "headphones": Shape("headphones", [bent(arc((0, 0, 30), 80 * Y, 110 * Z, 0, 180), 8),
                                       *(rod((0, y, 0), (0, 1.6 * y, 0), 42) for y in (-55, 55))], (0, 0, 0), up=Z),
    "handset": Shape("phone", [box((-20, -18, 0), (0, 18, 190)), rod((-10, 0, 25), (25, 0, 25), 25),
                               rod((-10, 0, 165), (25, 0, 165), 25), rod((-10, 0, 190), (-10, 0, 240), 4)],
                     (25, 0, 172), X, Z),
    "gamepad": Shape("gamecontroller", [box((-28, -70, 0), (28, 70, 24)),
                                        *(rod((-10, y, 10), (-75, 1.2 * y, 4), 17) for y in (-52, 52)),
                                        *(rod((0, y, 24), (0, y, 38), 8) for y in (-30, 30))], (0, 0, 24), Z, X),
    "mouse": Shape("mouse", [hull(*[(x, y, 0) for x in (-52, 55) for y in (-29, 29)],
                                  *[(x, y, z) for x, z in ((-45, 25), (-15, 38), (52, 16)) for y in (-20, 20)])],
                   (55, 0, 3), X, Z),
}  # fmt: skip


@dataclass
class Posed:
    """Samples of a shape in some pose, with normals of random sign."""

    local: np.ndarray  # (N, 3) millimetres, before posing
    points: np.ndarray
    normals: np.ndarray
    shell: np.ndarray  # (N,) the shell that each came from
    turn: np.ndarray
    shift: np.ndarray

    def place(self, local):
        return self.turn @ local / 1000 + self.shift

    def find(self, kind, pieces=None, **overrules):
        pieces = np.zeros(len(self.points), int) if pieces is None else pieces
        return find_parts(self.points, self.normals, pieces, kind, **overrules)


TILTS = {"upright": ("x", 0), "on its side": ("x", 90), "on its end": ("y", 90), "upside down": ("x", 180)}


def pose(shells, seed=0, tilt="upright", count=12_000):
    random = np.random.default_rng(seed)
    mesh = trimesh.util.concatenate(shells)
    local, faces = trimesh.sample.sample_surface(mesh, count, seed=seed)[:2]
    turn = Rotation.from_euler("z", random.uniform(0, 2 * np.pi)) * Rotation.from_euler(*TILTS[tilt], degrees=True)
    turn, shift = turn.as_matrix(), random.uniform(-5, 5, 3)
    normals = mesh.face_normals[faces] @ turn.T * random.choice([-1, 1], (count, 1))
    shell = np.searchsorted(np.cumsum([len(each.faces) for each in shells]), faces, side="right")
    return Posed(local, local @ turn.T / 1000 + shift, normals, shell, turn, shift)
