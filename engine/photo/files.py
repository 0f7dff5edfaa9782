"""Saving and loading reconstructions. docs/scripting.md describes the formats."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from ..arrays import Array
from ..errors import HandfulError
from ..files import PathLike, replacing, save_arrays
from ..formats import RECONSTRUCTION_FORMATS, Convention, check_suffix
from ..hand.choice import ManoChoice
from ..hand.model_file import describe_model, model_arrays, read_model
from ..runtime.safe_pickle import checked_numbers, open_arrays
from .camera import Camera
from .observation import Photo
from .placement import FLIP_VIEW, camera_to_world, hand_track, moved
from .reconstruction import Reconstruction, Solid
from .solid.scale import longest_side
from .srgb import to_bytes, to_linear

FORMAT_VERSION = 1
TO_Y_UP = np.linalg.inv(Convention().matrix("y"))
SKIN_COLOUR = (158, 94, 69)  # linear
NEAR_CLIP = 0.01  # metres, of the camera in a glTF file


def describe(result: Reconstruction) -> dict[str, Any]:
    """Return everything about a reconstruction but its arrays, as plain values that JSON can hold."""
    photo, hand = result.photo, result.hand
    summary = {
        "photo": photo.name,
        "seed": result.seed,
        "notes": result.notes,
        "camera": {**asdict(photo.camera), "focal_known": photo.focal_known, "shrink": photo.shrink},
        "hand": {**describe_model(hand), "length": round(hand.length, 6)},
        "hand_number": result.hand_number,
        "hands_seen": result.hands_seen,
        "alternatives": [
            {
                "length": round(longest_side(solid.vertices), 6),
                "points": len(solid.points),
                "faces": len(solid.faces),
                "confidence": round(float(solid.confidence.mean()), 4),
            }
            for solid in result.alternatives
        ],
    }
    return json.loads(json.dumps(summary, default=lambda numpy_value: numpy_value.tolist()))


def save_reconstruction(result: Reconstruction, path: PathLike, alternative: int = 1) -> None:
    """Write an .npz of everything, or one alternative, counted from 1, as a .glb, a .ply cloud or an .obj mesh.

    A file already there is replaced only once the new one is whole.
    """
    path = Path(path)
    suffix = check_suffix(path, RECONSTRUCTION_FORMATS, "write")
    if alternative not in range(1, len(result.alternatives) + 1):
        raise HandfulError(f"There is no alternative {alternative!r}, so choose from 1 to {len(result.alternatives)}.")
    solid, to_world = result.alternatives[int(alternative) - 1], camera_to_world(result)
    if suffix == ".npz":
        save_arrays(path, _arrays(result, to_world))
        return
    with replacing(path) as scratch, scratch.open("wb") as file:
        if suffix == ".glb":
            file.write(_glb(result, solid, TO_Y_UP @ to_world))
        elif suffix == ".ply":
            file.write(_ply(moved(solid, to_world)))
        else:
            _mesh(moved(solid, TO_Y_UP @ to_world), solid.vertex_colours).export(file, "obj", header=None)


def load_reconstruction(path: PathLike, mano: ManoChoice = None) -> Reconstruction:
    """Read an .npz that this or an earlier version of Handful saved. One that was made on MANO needs `mano`."""
    path = Path(path)
    with open_arrays(path, "a Handful reconstruction") as arrays:
        if (version := int(arrays["format_version"])) > FORMAT_VERSION:
            raise HandfulError(f"{path.name} has format {version}, which needs a newer version of Handful.")
        info = json.loads(str(arrays["info"]))
        photo = _read_photo(info, arrays)
        return Reconstruction(
            photo=photo,
            mask=checked_numbers(arrays["mask"], photo.pixels.shape[:2]) > 0,
            hand=read_model(info["hand"], arrays, mano),
            alternatives=tuple(_read_solid(arrays, number) for number in range(1, len(info["alternatives"]) + 1)),
            seed=info["seed"],
            hands_seen=info["hands_seen"],
            hand_number=info["hand_number"],
            notes=tuple(info["notes"]),
        )


def _arrays(result: Reconstruction, to_world: Array) -> dict[str, Any]:
    arrays = {
        "format_version": FORMAT_VERSION,
        "info": json.dumps(describe(result)),
        "photo": result.photo.pixels,
        "mask": result.mask,
        "camera_to_world": to_world,
        **model_arrays(result.hand),
    }
    for number, solid in enumerate(result.alternatives, 1):
        arrays |= {f"{field.name}_{number}": getattr(solid, field.name) for field in fields(Solid)}
    return arrays


def _read_photo(info: Mapping[str, Any], arrays: Mapping[str, Array]) -> Photo:
    facts = info["camera"]
    camera = Camera(int(facts["width"]), int(facts["height"]), float(facts["focal"]))
    pixels = checked_numbers(arrays["photo"], (camera.height, camera.width, 3)).astype(np.uint8)
    return Photo(info["photo"], pixels, camera, facts["shrink"], focal_known=facts["focal_known"])


def _read_solid(arrays: Mapping[str, Array], number: int) -> Solid:
    stored = {field.name: arrays[f"{field.name}_{number}"] for field in fields(Solid)}
    points, vertices, faces = (len(stored[name]) for name in ("points", "vertices", "faces"))
    shapes = {
        "points": (points, 3),
        "point_colours": (points, 3),
        "confidence": (points,),
        "vertices": (vertices, 3),
        "faces": (faces, 3),
        "vertex_colours": (vertices, 3),
        "hand_pose": (16, 3),
        "wrist_position": (3,),
    }
    checked = {name: checked_numbers(stored[name], shape) for name, shape in shapes.items()}
    if not 0 <= checked["faces"].min() <= checked["faces"].max() < vertices:
        raise ValueError("a face uses a vertex that is not there")
    return Solid(**checked | {"faces": checked["faces"].astype(np.int64)})


def _mesh(solid: Solid, colours: Array) -> trimesh.Trimesh:
    return trimesh.Trimesh(solid.vertices, solid.faces, vertex_colors=to_bytes(colours), process=False)


def _ply(solid: Solid) -> bytes:
    cloud = trimesh.PointCloud(solid.points, to_bytes(solid.point_colours))
    cloud.vertex_attributes = {"confidence": solid.confidence.astype(np.float32)}
    return cloud.export(file_type="ply")


def _glb(result: Reconstruction, solid: Solid, to_world: Array) -> bytes:
    solid, camera = moved(solid, to_world), result.photo.camera
    skin = hand_track(result, solid).vertices()[0]
    scene = trimesh.Scene(
        {
            "Object": _mesh(solid, to_linear(solid.vertex_colours)),
            "Points": trimesh.PointCloud(solid.points, to_bytes(to_linear(solid.point_colours))),
            "Hand": trimesh.Trimesh(skin, result.hand.faces, vertex_colors=SKIN_COLOUR, process=False),
        }
    )

    def add_camera(tree: dict[str, Any]) -> None:
        """Add the camera to the glTF tree, since trimesh's own export gives it a wrong aspect ratio."""
        lens = {"aspectRatio": camera.width / camera.height, "yfov": 2 * math.atan(camera.height / 2 / camera.focal)}
        tree["cameras"] = [{"name": "Camera", "type": "perspective", "perspective": lens | {"znear": NEAR_CLIP}}]
        tree["scenes"][0]["nodes"].append(len(tree["nodes"]))
        tree["nodes"].append({"name": "Camera", "camera": 0, "matrix": (to_world @ FLIP_VIEW).T.ravel().tolist()})

    return scene.export(file_type="glb", include_normals=True, tree_postprocessor=add_camera)
