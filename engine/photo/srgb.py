"""Conversions between sRGB and linear light. Values run from 0 to 1."""

from __future__ import annotations

import numpy as np

from ..arrays import Array


def to_linear(colours: Array) -> Array:
    return np.where(colours <= 0.04045, colours / 12.92, ((colours + 0.055) / 1.055) ** 2.4)


def to_srgb(light: Array) -> Array:
    light = light.clip(0, 1)
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def to_bytes(values: Array) -> Array:
    return np.rint(255 * values.clip(0, 1)).astype(np.uint8)
