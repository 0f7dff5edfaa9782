"""Encoding a state and its segments as the diffusion model's values, and decoding them.

All is measured along the performer's axes from the prop's centroid, and mirrored if the left hand leads. Trained models
depend on every number here.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array, frame, rigid, transform
from ...hand.joints import HINGES, Posture
from ...hand.skeleton import Side
from ...language.describe import action_name
from ...language.encoder import embed
from .codec import Codec
from .segment import CHOICES, KINDS, SampledSegment, SegmentKind, State
from .shape import DIRECTIONS, PLACES

# A frame's channels. After these come each hand's position, turn and latent values, the leading hand's first.
TURN, TIP, CLEARANCE, SECONDS, HANDS = slice(0, 6), slice(6, 9), 9, 10, 11
PROP, WRIST = slice(0, 10), 9
UNIT = 0.1  # metres
GRAZING, LOW = 0.0025, 0.06  # metres of clearance that count as none, and over which it no longer matters
MOST_GRASPS = 4  # that the model can count, in one step
TEXT_GAIN = 10  # brings the entries of a unit embedding to about the size of the other features
USUAL_DISTANCE = 3.5  # UNITs between the performer and the prop
BASIS_RANGE = 0.06  # metres over which a basis point's distance saturates
BASIS_GAIN, BASIS_OFFSET = 3, 1.5  # centre a saturated distance on zero, at about the size of the other features
BASIS_TOLERANCE = 0.05  # the share by which a basis point's distance may be too long, for speed
MOST_CLEARANCE = 0.99  # of the clearance channel, whose decoding is infinite at 1


def halton(count: int) -> Array:
    """Return (count, 3) points of Halton's sequence after its zero. SciPy's takes a fifth of a second to import."""
    bases, places = np.array([2, 3, 5])[:, None], np.arange(count.bit_length())
    digits = np.arange(1, count + 1)[:, None, None] // bases**places % bases
    return (digits / bases ** (places + 1)).sum(axis=2)


_spread = 2 * halton(256) - 1
# Basis points (Prokudin et al., 2019): thickest near the centroid, and a small cloud of them around the handle.
BASIS = _spread[:192] * (0.5 + 0.5 * np.abs(_spread[:192]).max(axis=1, keepdims=True)) * [0.14, 0.14, 0.11]
HANDLE_BASIS = 0.05 * _spread[192:]


def channels(code_size: int) -> int:
    return HANDS + 2 * (WRIST + code_size)


def text_embedding(action: str, kind: str | None) -> Array:
    """Return the (768,) text embedding: the action's and the noun's apart, so that any pair is understood."""
    return TEXT_GAIN * np.r_[embed(action_name(action)), embed(kind or "thing")].astype(np.float32)


def _columns(rotations: Array) -> Array:
    return np.concatenate([rotations[..., 0], rotations[..., 1]], axis=-1)


@dataclass(frozen=True, eq=False)
class StateView:
    """The encoding of everything relative to one state."""

    state: State
    codec: Codec
    like: StateView | None = None  # a view of the same hands, whose latent values need not be worked out again

    @cached_property
    def _mirror(self) -> Array:
        return np.array([1.0 if self.state.lead == "right" else -1.0, 1.0, 1.0])

    @cached_property
    def _axes(self) -> Array:
        """(3, 3) from the world's directions to the view's."""
        return self._mirror[:, None] * self.state.performer.rotation.T

    @cached_property
    def _from_prop(self) -> Array:
        """(4, 4) from the prop's space, as it is at the start, to the view."""
        axes = self._axes @ self.state.pose[:3, :3]
        return rigid(axes / UNIT, -axes @ self.state.shape.centroid / UNIT)

    @cached_property
    def _places(self) -> Array:
        return transform(self._from_prop, self.state.shape.places)

    def columns(self, side: Side) -> slice:
        """Return the channels of one hand."""
        width = WRIST + self.codec.size
        first = HANDS + width * self.state.sides.index(side)
        return slice(first, first + width)

    def _hand(self, postures: Posture, codes: Array) -> Array:
        rotations = UNIT * self._from_prop[:3, :3] @ postures.rotation * self._mirror
        return np.c_[transform(self._from_prop, postures.position), _columns(rotations), codes]

    def wrists(self, side: Side, values: Array) -> tuple[Posture, Array]:
        """Return one hand's wrists in the prop's space and its latent values, from (N, channels) values."""
        hand, to_prop = values[:, self.columns(side)].astype(float), np.linalg.inv(self._from_prop)
        rotations = to_prop[:3, :3] / UNIT @ frame(hand[:, 3:6], hand[:, 6:WRIST]) * self._mirror
        return Posture(rotations, transform(to_prop, hand[:, :3]), np.zeros((len(hand), HINGES))), hand[:, WRIST:]

    def _prop(self, poses: Array) -> Array:
        state = self.state
        turns = self._axes @ poses[:, :3, :3] @ state.pose[:3, :3].T @ self._axes.T
        tip = state.shape.places[PLACES.index("tip")]
        moved = (transform(poses, tip[None])[:, 0] - transform(state.pose, tip[None])) @ self._axes.T / UNIT
        lowest = (poses[:, 2, :3] @ state.shape.points.T).min(axis=1) + poses[:, 2, 3] - state.table_height
        return np.c_[_columns(turns), moved, np.tanh(np.sqrt(np.maximum(lowest - GRAZING, 0) / LOW))]

    def poses(self, values: Array) -> tuple[Array, Array]:
        """Return the prop's (T, 4, 4) poses and (T,) intended clearance in metres, from (T, channels) values."""
        state, values = self.state, values.astype(float)
        turns = frame(values[:, TURN][:, :3], values[:, TURN][:, 3:])
        rotations = self._axes.T @ turns @ self._axes @ state.pose[:3, :3]
        tip = state.shape.places[PLACES.index("tip")]
        places = transform(state.pose, tip[None]) + UNIT * values[:, TIP] @ self._axes
        clearance = LOW * np.arctanh(np.clip(values[:, CLEARANCE], 0, MOST_CLEARANCE)) ** 2
        return rigid(rotations, places - rotations @ tip), clearance + np.minimum(clearance, GRAZING)

    def frames(self, poses: Array, hands: dict[Side, Posture], codes: dict[Side, Array] | None = None) -> Array:
        """Return (T, channels) values for the prop's poses and the hands that move. Other hands stay as they start."""
        values = np.tile(self.start, (len(poses), 1))
        values[:, PROP] = self._prop(poses)
        for side, postures in hands.items():
            code = codes[side] if codes else self.codec.encode(self.state.shape, side, postures)
            values[:, self.columns(side)] = self._hand(postures, code)
        return values

    def values(self, segment: SampledSegment, codes: dict[Side, Array] | None = None) -> Array:
        """Return the (T, channels) values of a segment, with its duration."""
        values = self.frames(segment.prop, segment.hands, codes)
        values[:, SECONDS] = np.log(segment.seconds)
        return values

    @cached_property
    def _codes(self) -> list[Array]:
        state = self.state
        if self.like:
            return self.like._codes
        return [self.codec.encode(state.shape, side, state.hands[side]) for side in state.sides]

    @cached_property
    def start(self) -> Array:
        """(channels,) the first frame of any segment."""
        state = self.state
        hands = [state.hands[side] for side in state.sides]
        return np.c_[self._prop(state.pose[None]), [[0]], *map(self._hand, hands, self._codes)][0]

    def origin(self, kind: SegmentKind) -> Array:
        """Return the (channels,) values that a segment is measured from: its start, or for a reach the handle."""
        origin = self.start.copy()
        origin[CLEARANCE] = 0
        for side in self.state.movers(kind) if kind.verb == "reach" else ():
            origin[self.columns(side)] = np.r_[self._places[PLACES.index("handle")], np.zeros(6 + self.codec.size)]
        return origin

    @cached_property
    def features(self) -> Array:
        """The model's input, apart from the text. The distances from the basis points come last."""
        state, shape, to_view = self.state, self.state.shape, UNIT * self._from_prop[:3, :3]
        directions = shape.directions @ to_view.T
        directions[DIRECTIONS.index("side")] *= self._mirror[0]
        centroid, home = (transform(pose, shape.centroid[None])[0] for pose in (state.pose, state.rest))
        basis = np.r_[BASIS, HANDLE_BASIS + UNIT * self._places[PLACES.index("handle")]] @ to_view + shape.centroid
        grasps = sum(KINDS[name].verb in ("reach", "regrip") for name in state.history)
        return np.concatenate(
            [
                self._places[1:].ravel(),
                directions.ravel(),
                shape.facts,
                to_view @ state.rest[2, :3],
                self._axes @ (state.performer.position - centroid) / UNIT - [0, USUAL_DISTANCE, 0],
                self._axes @ (home - centroid) / UNIT,
                [(centroid[2] - state.table_height) / UNIT, self.start[CLEARANCE]],
                self.start[HANDS:],
                [side in state.holding for side in state.sides],
                [name in state.history[-1:] for name in CHOICES],
                np.arange(MOST_GRASPS) < grasps,
                np.tanh(shape.tree.query(basis, eps=BASIS_TOLERANCE)[0] / BASIS_RANGE) * BASIS_GAIN - BASIS_OFFSET,
            ],
            dtype=np.float32,
        )


def unknown(kind: SegmentKind, code_size: int) -> Array:
    """Return a (frames, channels) mask of what is sampled. The start, a prop at rest and a kept grip are known."""
    sampled = np.zeros((kind.frames, channels(code_size)), bool)
    sampled[1:, PROP], sampled[:, SECONDS] = kind.moves_prop, True
    sampled[1:, HANDS:] = np.repeat(kind.moving, WRIST + code_size)
    return sampled
