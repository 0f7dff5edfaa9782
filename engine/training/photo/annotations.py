"""The user's own annotated photos, as examples to fine-tune on."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ...arrays import Array, length, transform
from ...errors import HandfulError
from ...files import reading
from ...formats import Convention
from ...hand.joints import linkage_of
from ...hand.model import bundled_hand
from ...hand.skeleton import SIDES
from ...io.mesh_file import read_objects
from ...photo.hands import find_hands, hand_landmarks
from ...photo.image_file import read_mask, read_photo
from ...photo.observation import Observation, SeenHand
from ...photo.shape.inputs import HandPoints, observation_inputs
from ...scene.prop_shape import PropShape
from .rows import example_row

SAME_HAND = 0.04  # metres across the view, between the landmarks of a hand that was found and of the annotated one


def _rows(path: Path, rng: np.random.Generator) -> Iterator[dict[str, Array]]:
    """Yield an example with the annotated hand, and one with the hand that Handful itself finds there, if any."""
    with reading(path, "an annotation with photo, mask, mesh, pose and hand"):
        facts = json.loads(path.read_text(encoding="utf-8-sig"))
        photo_path, mask_path, mesh_path = (path.parent / facts[name] for name in ("photo", "mask", "mesh"))
        side, pose = SIDES[SIDES.index(facts["hand"]["side"])], np.array(facts["pose"], float).reshape(4, 4)
        angles, wrist = (
            np.array(facts["hand"]["pose"], float).reshape(1, 16, 3),
            np.array(facts["hand"]["wrist"], float),
        )
        model, focal = bundled_hand(side), float(facts.get("focal", 0))
        posture = linkage_of(model).from_pose(angles, wrist.reshape(1, 3))
    photo = read_photo(photo_path)
    photo = replace(photo, camera=replace(photo.camera, focal=focal / photo.shrink or photo.camera.focal))
    prop = PropShape(tuple(found.mesh for found in read_objects(mesh_path, Convention(up="z"))))
    points, mask = transform(pose, prop.points), read_mask(mask_path, photo)
    if not (points[:, 2].min() > 0 and wrist[2] > 0):
        raise HandfulError(f"{path.name} puts the object or the hand behind the camera, whose Z axis points ahead.")
    true = SeenHand(side, posture, photo.camera.project(hand_landmarks(model, posture)[0]))
    near = SAME_HAND * photo.camera.focal / wrist[2]
    found = [
        hand
        for hand in find_hands(photo)
        if hand.side == side and length(hand.landmarks - true.landmarks).mean() < near
    ]
    for hand in (true, *found[:1]):
        window, shape_inputs = observation_inputs(Observation(photo.camera, hand, mask))
        # A fit that is too near or too far makes all else so too, and no picture could tell.
        scale = hand.posture.position[0, 2] / wrist[2]
        cloud, skin = window.inward(scale * points), window.inward(scale * HandPoints.of(side, posture).outline)
        yield example_row(shape_inputs, cloud, cloud[prop.exposed], skin, rng)


def annotated_rows(folder: Path, seed: int) -> list[dict[str, Array]]:
    paths, rng = sorted(folder.glob("[!.]*.json")), np.random.default_rng(seed)
    if not paths:
        raise HandfulError(f"There is no .json annotation of a photo in {folder}.")
    return [row for path in tqdm(paths, "Photos", leave=False) for row in _rows(path, rng)]
