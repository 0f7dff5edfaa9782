"""A standard QWERTY layout, fitted to a keyboard's keys, or else to its top face. Lengths are real metres."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull

from ..arrays import UP, Array, length, unit
from .prop_shape import REMEMBERED_PROPS, PropShape

# From the far row to the near one: its keys, what they give with shift, and its first key's pitches to the right of A.
ROWS = (
    ("`1234567890-=\b", "~!@#$%^&*()_+", -1.75),
    ("\tqwertyuiop[]\\", "QWERTYUIOP{}|", -1.25),
    ("asdfghjkl;'\n", 'ASDFGHJKL:"', 0.0),
    ("zxcvbnm,./", "ZXCVBNM<>?", 0.5),
)
HOME_ROW, HOME_KEYS = 2, "asdfjkl;"
LEFT_SHIFT, RIGHT_SHIFT, SPACE = "left shift", "right shift", " "
SHIFTED = {upper: key for keys, uppers, _ in ROWS for key, upper in zip(keys.lstrip("\t"), uppers)}
SPACE_FROM, SPACE_TO = 2.0, 7.0  # pitches to the right of A, between which the space bar lies
COLUMNS, FIRST_COLUMN = 15.0, 2.25  # pitches across the main block, and from its left edge to the middle of A
PITCH, LEAST_PITCH, MOST_PITCH = 0.019, 0.0135, 0.03  # from key to key: as usual, and what ten fingers can manage
BORDER = 0.3  # pitches that a layout leaves free round it
NUMBER_PAD_FROM = 20.0  # pitches of width, from which a plain keyboard has its letters on the left
PALM_REST_FROM, HINGE_ROOM = 8.0, 1.5  # pitches of depth from which it has its keys at the back, and so far from there
LEVEL = 0.85  # the least cosine between the vertical and the normal of a face that is typed on
DECK_DEPTH, SCREEN_FROM = 0.014, 0.05  # from the usual height of such faces to the furthest, and to a screen
KEY_SIZES = (0.007, 0.03)  # the least and the most depth of a key
FEWEST_KEYS, FEWEST_IN_A_ROW = 26, 7
WIDE, SPACE_BAR = 1.25, 2.8  # times the usual width, of a key that is no letter, and of the space bar
GRID_BIAS = 0.9  # on a row's stagger, so that keys in a plain grid are taken column by column
WELD = 1e-5  # within which two vertices are one


@dataclass(frozen=True, eq=False)
class Key:
    top: Array  # (3,) where it is struck
    ends: Array  # (2, 3) of the line along its middle, which has no length for a letter
    link: int | None = None  # the number of the prop's link, if it is an object of its own


@dataclass(frozen=True, eq=False)
class Keyboard:
    """In the prop's own space."""

    keys: dict[str, Key]
    right: Array  # (3,) level, along the rows
    pitch: float

    @property
    def away(self) -> Array:
        return np.cross(UP, self.right)

    def key_at(self, point: Array) -> str | None:
        """Return the key under a (3,) point, if any."""
        first, last = np.array([key.ends for key in self.keys.values()]).swapaxes(0, 1)
        along = np.clip((point - first) @ self.right, 0, (last - first) @ self.right)
        offsets = np.abs((point - first - along[:, None] * self.right) @ np.array([self.right, self.away]).T).max(
            axis=1
        )
        return list(self.keys)[offsets.argmin()] if offsets.min() < self.pitch / 2 else None


@dataclass(frozen=True, eq=False)
class _Islands:
    """The N separate pieces of a mesh that are as deep as keys, along (right, away, up)."""

    boxes: Array  # (N, 2, 3)
    links: Array  # (N,) the link that each is the whole of, or -1

    @property
    def middles(self) -> Array:
        return self.boxes.mean(axis=1)

    @property
    def widths(self) -> Array:
        return np.ptp(self.boxes[..., 0], axis=1)


def plain(text: str) -> str:
    """Return a text with the straight quotes of a keyboard in place of curled ones."""
    return text.translate(str.maketrans("\u2018\u2019\u201c\u201d", "''\"\""))


def keyboard_of(shape: PropShape, facing: Array) -> Keyboard | None:
    """Return a prop's keyboard, or None if it has no room for one.

    Its screen or its space bar shows which way round it is. Failing that, a typist who faces a (3,) way has it so.
    """
    if (deck := _deck(shape)) is None:
        return None
    away = front_of(shape)
    away = deck[1] * np.sign(deck[1] @ facing + 1e-9) if away is None else -away
    return _keyboard(shape, tuple(away))


@lru_cache(REMEMBERED_PROPS)
def front_of(shape: PropShape) -> Array | None:
    """Return the (3,) level direction from a keyboard to its typist, if it has a screen or a space bar to show that."""
    if (deck := _deck(shape)) is None:
        return None
    points, across = deck
    if (screen := shape.points[:, 2] > np.median(points[:, 2]) + SCREEN_FROM).any():
        ways = np.array([across, -across, np.cross(UP, across), np.cross(across, UP)])
        return ways[(ways @ (points.mean(axis=0) - shape.points[screen].mean(axis=0))).argmax()]
    islands = _islands(shape, tuple(across))
    if len(islands.links) < FEWEST_KEYS or islands.widths.max() < SPACE_BAR * np.median(islands.widths):
        return None
    return across * np.sign(islands.middles[islands.widths.argmax(), 1] - np.median(islands.middles[:, 1]))


def short_side_of(shape: PropShape) -> Array | None:
    """Return a (3,) level direction across a keyboard's rows, either way, or None if it has no top face."""
    return None if (deck := _deck(shape)) is None else deck[1]


@lru_cache(REMEMBERED_PROPS)
def _deck(shape: PropShape) -> tuple[Array, Array] | None:
    """Return (N, 3) points of the top face, and the direction of the short side of the least rectangle round them."""
    points = shape.points[np.abs(shape.normals[:, 2]) > LEVEL]
    points = points[np.isinf(shape.surface.ray(points + 100 * WELD * UP, UP))] if len(points) else points
    points = points[np.abs(points[:, 2] - np.median(points[:, 2])) < DECK_DEPTH] if len(points) else points
    if len(points) < FEWEST_KEYS:
        return None
    corners = np.r_[points, shape.hull[np.abs(shape.hull[:, 2] - np.median(points[:, 2])) < DECK_DEPTH]] * [1, 1, 0]
    corners = corners[ConvexHull(corners[:, :2], qhull_options="QJ").vertices]
    edges = unit(np.roll(corners, 1, axis=0) - corners)
    ways = np.stack([edges, np.cross(UP, edges)], axis=1)
    sides = np.ptp(ways @ corners.T, axis=2)
    best = int(np.where(length(edges) > 0, sides.prod(axis=1), np.inf).argmin())
    return points, ways[best, sides[best].argmin()]


def _axes(away: tuple[float, ...]) -> Array:
    return np.array([np.cross(away, UP), away, UP])


@lru_cache(REMEMBERED_PROPS)
def _islands(shape: PropShape, away: tuple[float, ...]) -> _Islands:
    boxes, links, axes = [], [], _axes(away)
    for link, piece in enumerate(shape.pieces):
        vertices, numbers = np.unique(np.rint(piece.vertices / WELD), axis=0, return_inverse=True)
        faces, places = numbers.ravel()[piece.faces], WELD * vertices @ axes.T
        edges = coo_matrix((np.ones(2 * len(faces)), (faces[:, :2].ravel(), faces[:, 1:].ravel())), (len(places),) * 2)
        count, labels = connected_components(edges, directed=False)
        if (
            is_key := len(shape.pieces) > 1
            and np.ptp(places[:, 1]) < 2 * KEY_SIZES[1]
            and np.ptp(places[:, 0]) < COLUMNS * PITCH / 2
        ):
            count, labels = 1, 0 * labels  # with its legend, or whatever else it is made of
        own = np.tile([[np.inf], [-np.inf]], (count, 1, 3))
        np.minimum.at(own[:, 0], labels, places)
        np.maximum.at(own[:, 1], labels, places)
        boxes.append(own)
        links.append(np.full(count, link if is_key else -1))
    every, deck = np.concatenate(boxes), _deck(shape)
    assert deck
    depths = np.ptp(every[..., 1], axis=1)
    keys = (KEY_SIZES[0] < depths) & (depths < KEY_SIZES[1]) & (every[:, 1, 2] > np.median(deck[0][:, 2]) - DECK_DEPTH)
    keys &= np.ptp(every[..., 0], axis=1) > KEY_SIZES[0]
    if keys.any():  # a legend that lies on a key is no key itself
        keys &= depths > np.quantile(depths[keys], 0.75) / 2
    return _Islands(every[keys], np.concatenate(links)[keys])


@lru_cache(REMEMBERED_PROPS)
def _keyboard(shape: PropShape, away: tuple[float, ...]) -> Keyboard | None:
    axes, deck = _axes(away), _deck(shape)
    assert deck
    places, pitch = _on_keys(_islands(shape, away)) or _on_a_face(deck[0] @ axes.T)
    if not LEAST_PITCH <= pitch <= MOST_PITCH:
        return None
    keys, height = {}, np.median(deck[0][:, 2]) + 2 * DECK_DEPTH
    spread = pitch / 4 * np.r_[np.zeros((1, 3)), axes[:2], -axes[:2]]  # a fingertip does not drop between two keys
    for name, (x, y, first, last, link) in places.items():
        over = np.array([x, y, height]) @ axes
        if np.isfinite(drop := shape.surface.ray(over + spread, -UP).min()):
            ends = over - drop * UP + np.array([[first - x], [last - x]]) * axes[0]
            keys[name] = Key(over - drop * UP, ends, link if link >= 0 else None)
    return Keyboard(keys, axes[0], pitch) if keys.keys() >= set(HOME_KEYS) else None


# For each key: where it is struck to the right and away, the ends of its middle line to the right, and its link or -1.
_Places = dict[str, tuple[float, float, float, float, int]]


def _on_a_face(points: Array) -> tuple[_Places, float]:
    """Return the places of a whole layout and its pitch, on a face with (N, 3) points along (right, away, up)."""
    low, high = points.min(axis=0), points.max(axis=0)
    width, depth = (high - low)[:2]
    pitch = min(PITCH, width / (COLUMNS + 2 * BORDER), depth / (len(ROWS) + 1 + 2 * BORDER))
    left, far = (low[0] + high[0] - COLUMNS * pitch) / 2, (low[1] + high[1]) / 2 + HOME_ROW * pitch
    if depth > PALM_REST_FROM * pitch:
        far = high[1] - (HINGE_ROOM + 1 / 2) * pitch if depth < COLUMNS * pitch else low[1] + PALM_REST_FROM * pitch
    elif width > NUMBER_PAD_FROM * pitch:
        left = low[0] + BORDER * pitch

    def place(
        column: float, row: int, first: float | None = None, last: float | None = None
    ) -> tuple[float, float, float, float, int]:
        x, start, end = (
            left + (FIRST_COLUMN + (column if each is None else each)) * pitch for each in (None, first, last)
        )
        return x, far - row * pitch, start, end, -1

    places = {key: place(first + n, row) for row, (keys, _, first) in enumerate(ROWS) for n, key in enumerate(keys)}
    keys, _, first = ROWS[-1]
    places |= {LEFT_SHIFT: place(first - 1, len(ROWS) - 1), RIGHT_SHIFT: place(first + len(keys), len(ROWS) - 1)}
    return places | {SPACE: place((SPACE_FROM + SPACE_TO) / 2, len(ROWS), SPACE_FROM, SPACE_TO)}, float(pitch)


def _on_keys(islands: _Islands) -> tuple[_Places, float] | None:
    """Return the places of the keys that a modelled keyboard has, and its pitch; or None if it has no rows of keys."""
    if len(islands.links) < FEWEST_KEYS:
        return None
    (x, y, _), widths, usual = islands.middles.T, islands.widths, np.median(islands.widths)
    order = np.argsort(y)
    rows = [row[np.argsort(x[row])] for row in np.split(order, np.flatnonzero(np.diff(y[order]) > usual / 3) + 1)]
    bar = int(widths.argmax()) if widths.max() > SPACE_BAR * usual else None
    rows = [row for row in rows if len(row) >= FEWEST_IN_A_ROW and (bar is None or y[row[0]] > y[bar] + usual / 2)]
    if bar is None and len(rows) > len(ROWS):  # a plain grid has its space bar in the nearest row
        bar, rows = int(rows[0][len(rows[0]) // 2]), rows[1:]
    if len(rows) < len(ROWS) - 1:
        return None
    home = rows[1]
    pitch = float(np.median(np.diff(x[home])))
    wide = np.flatnonzero(widths[home[: len(home) // 3]] > WIDE * usual)
    a_key = home[wide[-1] + 1 if len(wide) else np.clip((len(home) - len(ROWS[HOME_ROW][0]) + 2) // 2, 0, 1)]

    def place(key: int, near: float) -> tuple[float, float, float, float, int]:
        first, last = x[key] + np.array([-1, 1]) * max(widths[key] - usual, 0) / 2
        return float(np.clip(near, first, last)), y[key], first, last, int(islands.links[key])

    places, middle = {}, x[a_key] + (SPACE_FROM + SPACE_TO) / 2 * pitch
    for row, (keys, _, stagger) in zip(rows, ROWS[::-1]):
        lead = int(
            not keys[0].isalnum()
        )  # a row is found by its first letter or digit, since keyboards differ before that
        start = int(np.abs(x[row] - x[a_key] - GRID_BIAS * (stagger + lead) * pitch).argmin()) - lead
        names = [*keys]
        if row is rows[0]:  # a short left shift has another key between it and Z
            start, names = start - 1, [LEFT_SHIFT, *keys, RIGHT_SHIFT]
        for column, name in enumerate(names, start):
            column -= name == LEFT_SHIFT and column > 0 and widths[row[column - 1]] > widths[row[column]] + WELD * 100
            if 0 <= column < len(row) and (len(name) > 1 or not name.isalnum() or widths[row[column]] < WIDE * usual):
                places[name] = place(row[column], middle)
    return places | ({} if bar is None else {SPACE: place(bar, middle)}), pitch
