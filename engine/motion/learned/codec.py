"""Encoding finger angles as latent values, and decoding them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from ...arrays import Array
from ...grasp.grips import nearest_grips
from ...hand.joints import HINGES, LOWER, UPPER, Posture
from ...hand.skeleton import Side
from ...runtime.sessions import open_session
from .shape import PropFeatures
from .sight import nudged, sight

MIDDLE, SPAN = (LOWER + UPPER) / 2, 0.35  # angles reach the networks as about so many radians from there


@dataclass(frozen=True, eq=False)
class Decoded:
    postures: Posture  # with the wrists as they were given
    snapped: Posture  # with the wrists where such fingers would touch
    grips: Array  # (B,) numbers in GRIPS


class Codec(Protocol):
    size: int

    def encode(self, shape: PropFeatures, side: Side, postures: Posture) -> Array:
        """Return the (B, size) latent values of postures in the prop's space."""

    def decode(self, shape: PropFeatures, side: Side, wrists: Posture, codes: Array) -> Decoded:
        """Return the fingers for (B, size) latent values at given wrists, whose own angles are ignored."""


def scaled(angles: Array) -> Array:
    """Return (..., 21) hinge angles as the networks take them."""
    return ((angles - MIDDLE) / SPAN).astype(np.float32)


def _with_fingers(wrists: Posture, values: Array) -> Posture:
    return replace(wrists, angles=np.clip(MIDDLE + SPAN * values, LOWER, UPPER))


class GraspCodec:
    """The codec of GraspVAE, which is conditioned on the surface near the hand."""

    def __init__(self, folder: Path) -> None:
        self._encoder, self._decoder = (open_session(folder / f"grasp_{half}.onnx") for half in ("encoder", "decoder"))
        self.size = self._decoder.get_inputs()[1].shape[1]

    def encode(self, shape: PropFeatures, side: Side, postures: Posture) -> Array:
        return self._encoder.run(None, {"sight": sight(shape, side, postures), "fingers": scaled(postures.angles)})[0]

    def decode(self, shape: PropFeatures, side: Side, wrists: Posture, codes: Array) -> Decoded:
        inputs = {"sight": sight(shape, side, wrists), "codes": codes.astype(np.float32)}
        fingers, nudges, grips = self._decoder.run(None, inputs)
        postures = _with_fingers(wrists, fingers)
        return Decoded(postures, nudged(postures, side, nudges), grips.argmax(axis=1))


class PlainCodec:
    """A codec whose latent values are the scaled angles, for the baseline that has no VAE."""

    size = HINGES

    def encode(self, shape: PropFeatures, side: Side, postures: Posture) -> Array:
        return scaled(postures.angles)

    def decode(self, shape: PropFeatures, side: Side, wrists: Posture, codes: Array) -> Decoded:
        postures = _with_fingers(wrists, codes)
        return Decoded(postures, postures, nearest_grips(postures.angles))
