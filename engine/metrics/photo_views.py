"""Observations whose truth is known: a mesh in a scripted grasp, seen by a random camera."""

from __future__ import annotations

import hashlib
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from scipy.spatial.transform import Rotation

from ..animate import animate
from ..arrays import UP, Array, frame, length, rigid, transform, unit
from ..errors import HandfulError, NoWay
from ..files import PathLike, replacing
from ..formats import Convention
from ..hand.joints import LOWER, UPPER, Posture, linkage_of
from ..hand.model import bundled_hand
from ..hand.skeleton import SIDES, Side
from ..io.mesh_file import read_objects
from ..photo.camera import Camera
from ..photo.hands.landmarks import hand_landmarks, hand_vertices
from ..photo.mask.weights import cache_root
from ..photo.observation import Observation, SeenHand
from ..request import Request
from ..scene.mesh import Mesh, Subject, joined
from ..scene.surface import Surface

VERSION = 1  # of the cached views; a change to how they are made needs a new one
SIZE = 384  # of the square picture
FOCALS = (0.8, 2.0)  # in sides of the picture: lenses from 29 to 72 mm on 35 mm film
FILLS = (0.55, 0.95)  # the share of the picture's side that the hand and the object span
ELEVATIONS = np.radians([-20, 60])
ROLL = np.radians(20)  # standard deviation
LEAST_VISIBLE = 0.35  # of the object's outline
CAMERA_TRIES = 40


@dataclass(frozen=True, eq=False)
class SyntheticView:
    observation: Observation  # the true hand, and the exact mask of what can be seen of the object
    truth: Mesh  # in the camera's space


def read_prop(path: PathLike, convention: Convention | None = None) -> Mesh:
    """Read all of a file's objects as one mesh, named after the file."""
    objects = read_objects(path, convention or Convention())
    return Mesh(Path(path).stem, *joined(tuple(item.mesh for item in objects)))


def view_of(mesh: Mesh, seed: int = 0, cached: bool = True) -> SyntheticView:
    """Return a view of an upright mesh in metres. Each seed has its own grasp and camera; one hand in four is left."""
    side: Side = "left" if (zlib.crc32(mesh.name.encode()) + seed) % 4 == 0 else "right"
    path = _cache_file(mesh, seed)
    record = _load(path) if cached else None
    if record is None:
        record = _record(mesh, side, seed)
        if cached:
            with suppress(HandfulError), replacing(path) as scratch:  # a cache that cannot be written only costs time
                np.savez_compressed(scratch, **record)
    if "refusal" in record:
        raise NoWay(str(record["refusal"]))
    camera = Camera(SIZE, SIZE, float(record["focal"]))
    hand = seen_hand(SIDES[record["side"]], Posture(record["rotation"], record["position"], record["angles"]), camera)
    truth = Mesh(mesh.name, transform(record["to_camera"], mesh.vertices), mesh.faces)
    return SyntheticView(Observation(camera, hand, record["mask"]), truth)


def seen_hand(side: Side, posture: Posture, camera: Camera) -> SeenHand:
    return SeenHand(side, posture, camera.project(hand_landmarks(bundled_hand(side), posture)[0]))


def with_noise(observation: Observation, sigma: float, rng: np.random.Generator) -> Observation:
    """Return the observation with Gaussian noise of `sigma` radians on every hinge, and landmarks to match."""
    hand = observation.hand
    angles = np.clip(hand.posture.angles + rng.normal(0, sigma, hand.posture.angles.shape), LOWER, UPPER)
    return replace(observation, hand=seen_hand(hand.side, replace(hand.posture, angles=angles), observation.camera))


def hand_mesh(side: Side, posture: Posture) -> Mesh:
    return Mesh("hand", hand_vertices(side, posture), bundled_hand(side).faces)


def _record(mesh: Mesh, side: Side, seed: int) -> dict[str, Array]:
    try:
        posture, motion = _grasp(mesh, side, seed)
    except NoWay as error:
        return {"refusal": np.array(str(error))}
    held, hand = transform(motion, mesh.vertices), hand_mesh(side, posture)
    surfaces = Surface(held, mesh.faces), Surface(hand.vertices, hand.faces)
    rng = np.random.default_rng([zlib.crc32(mesh.name.encode()), seed])
    for _ in range(CAMERA_TRIES):
        camera, to_camera = _random_camera(np.r_[held, hand.vertices], rng)
        mask, share = _visible(*surfaces, camera, to_camera)
        if share >= LEAST_VISIBLE:
            found = {"side": SIDES.index(side), "focal": camera.focal, "to_camera": to_camera @ motion, "mask": mask}
            return {name: np.asarray(value) for name, value in (found | vars(posture.moved(to_camera))).items()}
    return {"refusal": np.array(f"The hand hides most of '{mesh.name}' from every side.")}


def _grasp(mesh: Mesh, side: Side, seed: int) -> tuple[Posture, Array]:
    """Return the hand's posture and the mesh's (4, 4) motion at the end of a clip that lifts it."""
    request = Request("pick it up", seed, side, fps=10, scale=1.0, allow_faults=True, source="scripted")
    clip = animate(Subject(mesh.name, (mesh,)), request)
    track = clip.hands[0]
    return linkage_of(track.model).from_pose(track.pose[-1:], track.wrist_position[-1:]), clip.parts[0].motion[-1]


def _random_camera(points: Array, rng: np.random.Generator) -> tuple[Camera, Array]:
    """Return a camera that has all (N, 3) points in view, and the (4, 4) transform into its space."""
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    radius, focal = length(points - middle).max(), rng.uniform(*FOCALS)
    azimuth, elevation = rng.uniform(0, 2 * np.pi), rng.uniform(*ELEVATIONS)
    ahead = -np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    upright = frame(ahead, np.cross(ahead, UP))[:, [1, 2, 0]].T
    rotation = Rotation.from_rotvec([0, 0, rng.normal(0, ROLL)]).as_matrix() @ upright
    fill = rng.uniform(*FILLS)
    distance = radius * np.hypot(1, 2 * focal / fill)
    place = np.r_[rng.uniform(-0.5, 0.5, 2) * (1 - fill) * distance / focal, distance]
    return Camera(SIZE, SIZE, focal * SIZE), rigid(rotation, place - rotation @ middle)


def _visible(prop: Surface, hand: Surface, camera: Camera, to_camera: Array) -> tuple[Array, float]:
    """Return the mask of pixels whose rays meet the prop first, and their share of those that meet it at all."""
    corners = camera.project(transform(to_camera, prop.vertices))
    low, high = (np.clip(edge, 0, SIZE).astype(int) for edge in (corners.min(axis=0), corners.max(axis=0) + 1))
    pixels = np.stack(np.meshgrid(*map(np.arange, low, high)), axis=-1).reshape(-1, 2)
    directions = unit(camera.rays(pixels + 0.5)) @ to_camera[:3, :3]
    origins = np.broadcast_to(np.linalg.inv(to_camera)[:3, 3], directions.shape)
    reach = prop.ray(origins, directions)
    hit = np.flatnonzero(np.isfinite(reach))
    mask = np.zeros((SIZE, SIZE), bool)
    if len(hit):
        mask[pixels[hit, 1], pixels[hit, 0]] = reach[hit] < hand.ray(origins[hit], directions[hit])
    return mask, mask.sum() / max(len(hit), 1)


def _cache_file(mesh: Mesh, seed: int) -> Path:
    digest = hashlib.sha256(mesh.name.encode() + mesh.vertices.tobytes() + mesh.faces.tobytes()).hexdigest()[:24]
    return Path(cache_root(), f"views-{VERSION}", f"{digest}-{seed}.npz")


def _load(path: Path) -> dict[str, Array] | None:
    try:
        with np.load(path) as file:
            return dict(file)
    except (OSError, ValueError, EOFError, BadZipFile):
        return None
