"""Clothes, shoes, hair and eyes for tools/build_body.py. Lengths are in metres, with Z up, and the body faces -Y."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import igl
import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import PchipInterpolator
from scipy.sparse import coo_matrix, csr_matrix, diags
from trimesh import unitize

PAINTS = ("Skin", "Shirt", "Trousers", "Shoes", "Soles", "Hair", "Eye White", "Iris", "Pupil")

Field = Callable[[NDArray], NDArray]  # a value at each of (N, 3) points
Bones = dict[str, NDArray]  # (2, 3) head and tail, in the order of the weights' columns

HEM, CUFF = 0.955, 0.085  # heights at which the shirt and the trousers end
SLEEVE = 0.55  # share of the upper arm
ARM_START, HANDS_START = 0.21, 0.3  # from the middle: skin further out is an arm's, at the chest and at the hips
COLLAR_RISE, COLLAR_SLOPE = 0.018, 0.55  # above the neck's joint, and the rise for each metre backwards
COLLAR_CURVE = 3.5  # its rise towards the sides, for each square metre, which keeps it close to the neck
GROIN, GROIN_RADIUS = np.array([0, -0.1, 0.86]), 0.1  # what is smoothed away under the trousers
# The cloth's distance from the skin, by height.
SHIRT_EASE = ([HEM, 1.1, 1.3, 1.45], [0.014, 0.014, 0.008, 0.006])
TROUSERS_EASE = ([CUFF, 0.2, 0.35, 0.5, 0.7, 0.85], [0.012, 0.019, 0.01, 0.012, 0.007, 0.004])
# The hairline's height above the eyes, by degrees round the head from the nose, and the hair's depth above it.
HAIRLINE = ([0, 30, 48, 62, 74, 82, 92, 112, 130, 155, 180], [68, 68, 62, 36, 4, 6, 24, 20, -25, -52, -56])  # mm
HAIR_DEPTH = ([0, 0.025, 0.07], [0.002, 0.006, 0.011])
# Points along an eyebrow from the middle of the eye: outwards, upwards, and its half height.
BROW = np.array([(-19, 15, 1.2), (-15, 16, 2.8), (-4, 19, 3), (8, 20.5, 2.6), (17, 18.5, 1.8), (24, 14, 0.5)]) / 1000
BROW_DEPTH = 0.0012
EYE_RADIUS = 0.0135
EYE_RINGS = np.radians([0, 11, 20, 28, 42, 60, 85, 115, 150, 180])  # from the line of sight
EYE_PAINTS = ("Pupil", "Iris", "Iris", *["Eye White"] * 6)  # between those
LID_SHARES = ([-0.003, 0.002], [0.3, 0.6])  # of the eye's turn that a lid takes, by height above the eye's middle
LID_REACH, LID_FRONT = (0.017, 0.023), (0.45, 0.9)  # that fades with distance, and with the cosine from straight ahead
# Sections of a shoe: the distance ahead of the ankle, the half width and the height.
SHOE_AHEAD = (-62, -59, -47, -20, 25, 60, 100, 140, 175, 198, 206)  # mm
SHOE_HALF_WIDTH = (0, 16, 30, 38, 42, 45, 50, 50, 42, 26, 0)
SHOE_HEIGHT = (50, 72, 96, 108, 104, 79, 61, 48, 41, 33, 24)
SHOE = np.c_[SHOE_AHEAD, SHOE_HALF_WIDTH, SHOE_HEIGHT] / 1000
SOLE = 0.016  # thick
BALL_BLEND, ANKLE_BLEND = 0.025, (0.075, 0.12)  # either side of the toes' joint; heights at which the shin takes over
ROUND, ALONG = 24, 31  # vertices round a modelled part, and sections along one
RELAXING_STEPS, DRAPING_STEPS, HEMMING_STEPS, SMOOTHING_STEPS = 12, 40, 20, 60
NUDGE = 1e-4  # for a field's gradient


@dataclass(frozen=True)
class Skin:
    vertices: NDArray  # (V, 3)
    quads: NDArray  # (Q, 4); a triangle repeats a corner
    paints: NDArray  # (Q,) numbers in PAINTS
    weights: NDArray  # (V, bones)

    @property
    def triangles(self) -> NDArray:
        return self.quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype(np.int64)

    def __add__(self, other: Skin) -> Skin:
        shifted = replace(other, quads=other.quads + len(self.vertices))
        return Skin(*map(np.concatenate, zip(vars(self).values(), vars(shifted).values())))

    def only(self, chosen: NDArray) -> Skin:
        """Return the quads that a (Q,) mask chooses, with their vertices."""
        used, quads = np.unique(self.quads[chosen], return_inverse=True)
        return Skin(self.vertices[used], quads.reshape(-1, 4), self.paints[chosen], self.weights[used])

    def nearest(self, points: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """Return the surface's (N, 3) nearest points, with its (N, 3) normals and its (N, bones) weights there."""
        _, faces, closest = igl.point_mesh_squared_distance(points, self.vertices, self.triangles)
        corners = self.triangles[faces]
        shares = igl.barycentric_coordinates(closest, *self.vertices[corners.T])[..., None].clip(0, 1)
        normals = igl.per_vertex_normals(self.vertices, self.triangles)
        return closest, unitize((shares * normals[corners]).sum(axis=1)), (shares * self.weights[corners]).sum(axis=1)


def edges_of(quads: NDArray) -> NDArray:
    return np.stack([quads, np.roll(quads, -1, axis=1)], axis=2).reshape(-1, 2)


def rim_of(quads: NDArray) -> NDArray:
    """Return the (E, 2) edges that only one of some quads has."""
    edges = edges_of(quads)
    return edges[~np.isin(edges @ [1 << 32, 1], edges @ [1, 1 << 32])]


def averaging(edges: NDArray, count: int) -> csr_matrix:
    """Return the (count, count) matrix that gives each vertex the mean of itself and its neighbours."""
    links = coo_matrix((np.ones(len(edges)), edges.T), (count, count))
    links = links + links.T + diags(np.ones(count))
    return csr_matrix(diags(1 / np.ravel(links.sum(axis=1))) @ links)


def cut(skin: Skin, field: Field) -> tuple[Skin, NDArray]:
    """Return the skin with a line of its edges slid to where a field is zero, and (Q,) the quads where it is above."""
    inside = field(skin.vertices[skin.quads].mean(axis=1)) > 0
    rim = rim_of(skin.quads[inside])
    line, vertices, weights = np.unique(rim), skin.vertices.copy(), skin.weights.copy()
    line = line[np.isin(line, skin.quads[~inside])]
    along = averaging(rim, len(vertices))
    for step in range(RELAXING_STEPS):
        points, normals, weights[line] = skin.nearest((along @ vertices if step < 2 else vertices)[line])
        slopes = np.stack([field(points + NUDGE * axis) - field(points) for axis in np.eye(3)], axis=1) / NUDGE
        slopes -= normals * (slopes * normals).sum(axis=1, keepdims=True)
        vertices[line] = points - slopes * (field(points) / (slopes**2).sum(axis=1))[:, None] / 2
    mean = averaging(edges_of(skin.quads), len(vertices))
    beside = np.setdiff1d(skin.quads[np.isin(skin.quads, line).any(axis=1)], np.r_[line, rim_of(skin.quads).ravel()])
    vertices[beside], _, weights[beside] = skin.nearest((vertices + mean @ (vertices - skin.vertices))[beside])
    return replace(skin, vertices=vertices, weights=weights), inside


def covered(skin: Skin, inside: NDArray, paint: str, ease: Field) -> Skin:
    """Return the skin with some quads lifted off it by `ease`, drawn smooth over its hollows, and joined by a hem."""
    rim = rim_of(skin.quads[inside])
    cloth = replace(skin, paints=np.full(len(inside), PAINTS.index(paint))).only(inside)
    own_rim, points = rim_of(cloth.quads), cloth.vertices
    everywhere, along = averaging(edges_of(cloth.quads), len(points)), averaging(own_rim, len(points))
    on_rim, lifts = np.isin(np.arange(len(points)), own_rim)[:, None], ease(points)
    normals = skin.nearest(points)[1]
    for _ in range(RELAXING_STEPS):
        normals = unitize(everywhere @ normals)
    heights = lifts
    for _ in range(DRAPING_STEPS):
        lifted = points + heights[:, None] * normals
        smooth = np.where(on_rim, along @ lifted, everywhere @ lifted)
        heights = np.maximum(((smooth - points) * normals).sum(axis=1), lifts)
    lifted = points + heights[:, None] * normals
    for _ in range(2):
        lifted = np.where(on_rim, lifted, everywhere @ lifted)
    for _ in range(HEMMING_STEPS):  # what one smoothing takes away is smoothed and put back, so the hem does not shrink
        lifted = along @ (2 * lifted - along @ lifted)
    whole = skin + replace(cloth, vertices=lifted)
    hem = np.c_[rim, own_rim[:, ::-1] + len(skin.vertices)][np.isin(rim, skin.quads[~inside]).all(axis=1)]
    whole = replace(whole, quads=np.r_[whole.quads, hem], paints=np.r_[whole.paints, cloth.paints[: len(hem)]])
    return whole.only(np.r_[~inside, np.ones(len(cloth.quads) + len(hem), bool)])


def smoothed(skin: Skin, centre: NDArray, radius: float) -> Skin:
    """Return the skin with its detail round a point smoothed away."""
    mean, vertices = averaging(edges_of(skin.quads), len(skin.vertices)), skin.vertices
    shares = (1 - np.linalg.norm(vertices - centre, axis=1, keepdims=True) / radius).clip(0, 1)
    for _ in range(SMOOTHING_STEPS):
        vertices = vertices + shares * (mean @ vertices - vertices)
    return replace(skin, vertices=vertices)


def lofted(rings: NDArray, paints: NDArray, weights: NDArray) -> Skin:
    """Return the tube through (R, N, 3) rings, with (R - 1, N) paints and (R, N, bones) weights.

    Points that coincide become one, which closes its ends.
    """
    numbers = np.arange(rings.size // 3).reshape(rings.shape[:2])
    beside = np.roll(numbers, -1, axis=1)
    quads = np.stack([numbers[:-1], beside[:-1], beside[1:], numbers[1:]], axis=2).reshape(-1, 4)
    points = rings.reshape(-1, 3)
    _, firsts, merged = np.unique(points.round(7) + 0.0, axis=0, return_index=True, return_inverse=True)
    tube = Skin(points[firsts], merged.ravel()[quads], paints.ravel(), weights.reshape(len(points), -1)[firsts])
    outward = np.linalg.det((tube.vertices - points.mean(axis=0))[tube.triangles]).sum() > 0
    return tube if outward else replace(tube, quads=tube.quads[:, ::-1])


def weights_for(bones: Bones, shape: tuple[int, ...], shares: dict[str, NDArray | float]) -> NDArray:
    return np.stack([np.broadcast_to(shares.get(name, 0.0), shape) for name in bones], axis=-1)


def eye(bones: Bones, side: str) -> Skin:
    polar, around = np.meshgrid(EYE_RINGS, np.linspace(0, 2 * np.pi, ROUND, endpoint=False), indexing="ij")
    ball = np.stack([np.sin(polar) * np.cos(around), -np.cos(polar), np.sin(polar) * np.sin(around)], axis=2)
    paints = np.repeat([PAINTS.index(paint) for paint in EYE_PAINTS], ROUND)
    return lofted(
        bones[f"eye.{side}"][0] + EYE_RADIUS * ball, paints, weights_for(bones, polar.shape, {f"eye.{side}": 1})
    )


def with_lids(skin: Skin, bones: Bones, side: str) -> Skin:
    """Return the skin with one eye's lids partly bound to it, so that they droop when it looks down."""
    offsets = skin.vertices - bones[f"eye.{side}"][0]
    distances = np.linalg.norm(offsets, axis=1)
    shares = np.interp(offsets[:, 2], *LID_SHARES) * np.interp(distances, LID_REACH, (1, 0))
    shares *= np.interp(-offsets[:, 1] / distances, LID_FRONT, (0, 1))
    weights = skin.weights * (1 - shares[:, None]) + weights_for(bones, shares.shape, {f"eye.{side}": shares})
    return replace(skin, weights=weights)


def brow(skin: Skin, bones: Bones, side: str) -> Skin:
    """Return a thin ridge that lies on the forehead."""
    outwards, upwards, half = PchipInterpolator(np.arange(len(BROW)), BROW)(np.linspace(0, len(BROW) - 1, ALONG)).T
    half[[0, -1]], around = 0, np.linspace(0, 2 * np.pi, ROUND // 4, endpoint=False)
    x, _, z = bones[f"eye.{side}"][0]
    heights = z + upwards[:, None] + half[:, None] * np.cos(around)
    starts = np.stack(np.broadcast_arrays(x + np.sign(x) * outwards[:, None], -1.0, heights), axis=2).reshape(-1, 3)
    tree = igl.AABB()
    tree.init(skin.vertices, skin.triangles)
    ways = np.tile([0.0, 1, 0], (len(starts), 1))
    depths = tree.intersect_ray_first(skin.vertices, skin.triangles, starts, ways)[1].reshape(heights.shape)
    depths -= BROW_DEPTH * np.sign(half)[:, None] * (np.sin(around) + 0.5)
    rings = (starts + depths.reshape(-1, 1) * ways).reshape(*heights.shape, 3)
    paints = np.full(heights[1:].shape, PAINTS.index("Hair"))
    return lofted(rings, paints, weights_for(bones, heights.shape, {"head": 1}))


def shoe(bones: Bones, side: str) -> Skin:
    """Return a shoe with a flat sole on the floor, which bends at the toes' joint."""
    ankle, ball = bones[f"foot.{side}"] * [1, 1, 0]
    forward = unitize(ball - ankle)
    ahead, half, top = PchipInterpolator(np.arange(len(SHOE)), SHOE)(np.linspace(0, len(SHOE) - 1, ALONG)).T[..., None]
    arch = np.linspace(0, np.pi, ROUND - 5)  # the upper; the other five points go round the sole
    across = half * np.r_[np.cos(arch), -1, -0.5, 0, 0.5, 1]
    heights = np.c_[SOLE + (top - SOLE) * np.sin(arch).clip(0) ** 0.7, np.zeros((ALONG, 5))]
    rings = ankle + ahead[..., None] * forward + across[..., None] * np.cross(forward, [0, 0, 1])
    rings[..., 2] = heights
    paints = np.where(np.arange(ROUND) < len(arch) - 1, PAINTS.index("Shoes"), PAINTS.index("Soles"))
    toe = np.interp(ahead - np.linalg.norm(ball - ankle), (-BALL_BLEND, BALL_BLEND), (0, 1))
    shin = np.interp(heights, ANKLE_BLEND, (0, 0.5))
    shares = {f"toe.{side}": toe, f"shin.{side}": shin, f"foot.{side}": 1 - toe - shin}
    return lofted(rings, np.tile(paints, ALONG - 1), weights_for(bones, heights.shape, shares))


def dressed(skin: Skin, bones: Bones) -> Skin:
    """Return a bare body in a T-shirt, trousers and shoes, with short hair and eyes."""
    (shoulder, elbow), neck, skull, eyes = (
        bones["upper_arm.L"],
        bones["neck_01"][0],
        bones["head"][0],
        bones["eye.L"][0],
    )
    arm = unitize(elbow - shoulder)

    def below_hem(points: NDArray) -> NDArray:
        return np.minimum(HEM - points[:, 2], HANDS_START - np.abs(points[:, 0]))

    def in_shirt(points: NDArray) -> NDArray:
        left = np.c_[np.abs(points[:, 0]), points[:, 1:]]
        sleeve = np.maximum((shoulder + SLEEVE * (elbow - shoulder) - left) @ arm, ARM_START - left[:, 0])
        collar = neck[2] + COLLAR_RISE + COLLAR_SLOPE * (points[:, 1] - neck[1]) - points[:, 2]
        collar += COLLAR_CURVE * points[:, 0] ** 2
        return np.min([sleeve, collar, points[:, 2] - HEM], axis=0)

    def in_hair(points: NDArray) -> NDArray:
        degrees = np.degrees(np.arctan2(np.abs(points[:, 0]), skull[1] - points[:, 1]))
        return points[:, 2] - eyes[2] - PchipInterpolator(*HAIRLINE)(degrees) / 1000

    skin = with_lids(with_lids(skin, bones, "L"), bones, "R")
    skin, above_cuffs = cut(smoothed(skin, GROIN, GROIN_RADIUS), lambda points: points[:, 2] - CUFF)
    skin, shirt = cut(skin.only(above_cuffs), in_shirt)
    skin = covered(skin, shirt, "Shirt", lambda points: np.interp(points[:, 2], *SHIRT_EASE))
    legs = (below_hem(skin.vertices[skin.quads].mean(axis=1)) > 0) & (skin.paints == PAINTS.index("Skin"))
    skin = covered(skin, legs, "Trousers", lambda points: np.interp(points[:, 2], *TROUSERS_EASE))
    skin = covered(*cut(skin, in_hair), "Hair", lambda points: np.interp(in_hair(points), *HAIR_DEPTH))
    return sum((part for side in "LR" for part in (eye(bones, side), brow(skin, bones, side), shoe(bones, side))), skin)
