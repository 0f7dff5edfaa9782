"""Centroid-fixed point diffusion, in a few steps."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh

from ...arrays import Array
from ...hand.joints import Posture
from ...maths.diffusion import sample
from ...runtime.offload import runs_networks
from ..observation import Observation
from .guidance import Guidance
from .inputs import observation_inputs
from .models import load_models

SPREAD = 0.35  # of the noise, in the window's units
CLOUDS, POINTS, STEPS = 4, 1536, 20
TEMPERATURE = 1.06  # a few steps lose some of a cloud's spread, and this puts it back
GUIDED_BELOW = 600  # the level of noise under which a cloud has enough of a shape to be steered
DEPTH_GUIDANCE = 0.3  # the share of the best shift in depth that each step takes


@dataclass(frozen=True, eq=False)
class Clouds:
    """Sampled clouds of the whole object, in metres in the camera's space."""

    points: Array  # (count, POINTS, 3)
    centroid: Array  # (3,) as it was predicted
    posture: Posture  # the observed hand, shifted and turned to where the model takes it to be


@runs_networks
def sample_clouds(
    observation: Observation, count: int, seed: int, models: str | Path | None = None, guided: bool = True
) -> Clouds:
    """Sample `count` clouds of the held object. `guided` steers them into the silhouette and onto the fingers."""
    networks, (window, shape_inputs) = load_models(models), observation_inputs(observation)
    feeds = {name: values[None] for name, values in vars(shape_inputs).items()}
    features, summary, centroid, _, hand = networks.encoder.run(None, feeds)
    feeds |= {"features": features, "summary": summary}
    feeds = {
        name: feeds[name].repeat(count, axis=0)
        for name in (given.name for given in networks.denoiser.get_inputs())
        if name in feeds
    }
    centroids = centroid.repeat(count, axis=0) * networks.centroid_fixing
    guidance = Guidance(window, shape_inputs, hand[0])

    def centred(clouds: Array) -> Array:
        return clouds - clouds.mean(axis=1, keepdims=True) if networks.centroid_fixing else clouds

    def denoise(noisy: Array, level: int) -> Array:
        inputs = {"noisy": noisy, "level": np.full(count, level, np.float32), "centroid": centroids}
        clean = centred(networks.denoiser.run(None, feeds | inputs)[0])
        if not guided or level >= GUIDED_BELOW:
            return clean
        points = centroids[:, None] + SPREAD * clean
        moves = guidance.into_silhouette(points).astype(np.float32)
        centroids[:, :2] += moves.mean(axis=1)[:, :2] * networks.centroid_fixing
        centroids[:, 2] += [DEPTH_GUIDANCE * guidance.onto_fingers(cloud) for cloud in points]
        return centred(clean + moves / SPREAD)

    clouds = sample(denoise, (count, POINTS, 3), STEPS, np.random.default_rng(seed), centred, temperature=TEMPERATURE)
    correction = trimesh.registration.procrustes(
        window.outward(shape_inputs.hand), window.outward(hand[0]), reflection=False, scale=False
    )[0]
    return Clouds(
        window.outward(centroids[:, None] + SPREAD * clouds),
        window.outward(centroid[0]),
        observation.hand.posture.moved(correction),
    )
