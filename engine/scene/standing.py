"""Where a performer can stand to handle a prop. Lengths are metres for an adult, and grow with the performer."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import UP, Array, length
from ..errors import HandfulError
from .obstacles import Obstacles, box_around
from .performer import EASY_REACH, Performer

# Points in the performer's own space, as in LANDMARKS. Legs are left out, since they may go under a table.
TRUNK = np.array([(-0.06, 0, 0.13), (0.06, 0, 0.13), (-0.11, 0, 0.26), (0.11, 0, 0.26), (0, -0.01, 0.46)])
HIPS = np.array([(-0.07, 0, -0.03), (0.07, 0, -0.03), (-0.07, 0, -0.13), (0.07, 0, -0.13)])
WAIST = np.array([(0, 0, 0.03), (-0.12, -0.07, 0.03), (0.12, -0.07, 0.03), (-0.12, 0.07, 0.03), (0.12, 0.07, 0.03)])
WAITING_HANDS = np.array([[(side * 0.23, -0.17, 0.09), (side * 0.25, -0.14, 0.22)] for side in (-1, 1)])
ARMS = np.array([(0, -0.08, 0.18), (-0.18, 0, 0.28), (0.18, 0, 0.28), (-0.23, -0.13, 0.09), (0.23, -0.13, 0.09)])
BODY_RADIUS, HAND_RADIUS = 0.095, 0.065  # of the spheres at those points
CORE_RADIUS = 0.045  # a placed performer is in whatever comes this near to the middle of its head or shoulders
WORN_SIZE = 1.0  # a smaller object at a character may be its hair or its clothes

BELLY_ROOM = 0.22  # from the middle of the body to the side of a large prop
WAIST_BELOW = 0.3  # the most that the body is below the middle of a tall prop
STOOD_AT, STANDING_WAIST = 1.1, 0.95  # the height of a prop that nobody kneels to, such as a broom, and of the waist
TURNS = np.radians(np.arange(-165, 181, 15))  # round the prop
STEPS = np.r_[-0.08, np.arange(0, 0.49, 0.04)]  # back from an easy reach, for as far as a person can lean
FLOOR_PROBES = np.array([0.65, 0.85, 1.1])  # further back again, only to see where the floor is
OVER_THE_PROP = np.array([0.0, 0.06, 0.15, 0.3])  # heights from which a hand may come down on it
CONTENTS = 0.03  # an object that stays this near to the prop's box is part of it, such as a lid

LEG_ROOM = 0.65  # whatever is this far below the waist can be stood on
FURNITURE = (0.6, 1.4)  # heights above the floor of a top that is neither a seat nor another storey
KNEELING, SAME_LEVEL = 0.26, 0.05  # the least drop under hips that are clear, and the least step that counts
OPEN_ENOUGH = 0.5  # share of the best place's sight lines with which a performer stays where it is
TARGET_AT_HAND = 0.6  # from the chest

# The costs of a place. A half turn round the prop costs 1.
STEP_COST, CRAMPED_HAND_COST, HIDDEN_COST, FAR_TARGET_COST = 5.0, 1.5, 4.0, 10.0  # by metre, hand, share and metre
NEARNESS_COST, AMPLE_ROOM = 4.0, 0.2  # by metre that the hips lack of so much room, which squares them to a counter


def usual_performer(hull: Array, table: float) -> Performer:
    """Return the default performer: on the +Y side of a resting prop's (N, 3) hull, within easy reach."""
    middle = box_around(hull).mean(axis=0)
    behind = max(middle[1] + EASY_REACH, hull[:, 1].max() + BELLY_ROOM)
    waist = max(table, middle[2] - WAIST_BELOW)
    if np.ptp(hull[:, 2]) > STOOD_AT:
        waist = max(waist, hull[:, 2].min() + STANDING_WAIST)
    return Performer(np.array([middle[0], behind, waist]))


@dataclass(frozen=True, eq=False)
class _Places:
    """N candidate places for one performer, and what is in the way at each."""

    obstacles: Obstacles
    hull: Array
    positions: Array  # (N, 3)
    headings: Array  # (N,)
    size: float

    def at(self, points: Array) -> Array:
        """Return the (N, K, 3) world positions of (K, 3) points of the performer's own space."""
        x, y, z = self.size * points.T
        cosine, sine = np.cos(self.headings)[:, None], np.sin(self.headings)[:, None]
        turned = np.stack(np.broadcast_arrays(x * cosine - y * sine, x * sine + y * cosine, z), axis=-1)
        return self.positions[:, None] + turned

    def is_clear(self, points: Array, radius: float) -> Array:
        """Return (N, K) flags: whether a sphere at each of (K, 3) points is clear of the obstacles."""
        return self.obstacles.nearest(self.at(points))[0] > radius * self.size

    def _is_attached(self, points: Array) -> Array:
        """Return (N, K) flags: whether nothing lies between the neck and each of (K, 3) points."""
        return ~self.obstacles.crossings(self.at(TRUNK[2:4].mean(axis=0)[None]), self.at(points))[0]

    @cached_property
    def cramped_hands(self) -> Array:
        """(N,) how many hands have nowhere to wait."""
        points = WAITING_HANDS.reshape(-1, 3)
        free = self.is_clear(points, HAND_RADIUS) & self._is_attached(points)
        return (~free.reshape(-1, *WAITING_HANDS.shape[:2]).any(axis=2)).sum(axis=1)

    @cached_property
    def sight_lines(self) -> tuple[Array, Array]:
        """(N, A, G) whether each line from the arms to the prop is blocked, and (N, A, G, 3) where.

        The lines run from the A points of ARMS to G goals: the prop's middle, points above it, and its near side.
        """
        low, high = box_around(self.hull)
        middle, over = (low + high) / 2, np.r_[(low + high)[:2] / 2, high[2]] + OVER_THE_PROP[:, None] * UP
        goals = np.r_[[middle], over[~self.obstacles.crossings(middle, over)[0]]]
        ways = np.c_[-np.sin(self.headings), np.cos(self.headings), 0 * self.headings]
        sides = middle + ways * (ways @ (self.hull - middle).T).max(axis=1, keepdims=True)
        ends = np.concatenate([np.tile(goals, (len(ways), 1, 1)), sides[:, None]], axis=1)
        blocked, points = self.obstacles.crossings(self.at(ARMS)[:, :, None], ends[:, None])
        blocked[:, :, -1] |= self.obstacles.crossings(middle, sides)[0][:, None]  # the side of a box, not of the prop
        return blocked, points

    @cached_property
    def openness(self) -> Array:
        """(N,) the share of sight lines that are clear."""
        return (~self.sight_lines[0] & self._is_attached(ARMS)[..., None]).mean(axis=(1, 2))

    @cached_property
    def ground(self) -> tuple[Array, Array]:
        """The (N,) drop from the waist to the highest surface under it, or infinity, and the (N, 3) points there."""
        waist = self.at(WAIST)
        met, points = self.obstacles.crossings(waist, waist - self.size * (LEG_ROOM + FURNITURE[1]) * UP)
        drops = np.where(met, (waist - points)[..., 2] / self.size, np.inf)
        return drops.min(axis=1), points[np.arange(len(points)), drops.argmin(axis=1)]

    @cached_property
    def on_furniture(self) -> Array:
        """(N,) whether the body would be in or on something like a counter, to judge by the other places' ground."""
        drops, points = self.ground
        seen = drops[self.openness > 0]
        heights = np.max(seen, where=np.isfinite(seen), initial=0) - drops
        if np.isinf(seen).any():  # a scene without a floor: the object stands on its own lowest point
            own = (points[:, 2] - self.obstacles.boxes[self.obstacles.nearest(points)[1], 0, 2]) / self.size
            heights = np.maximum(heights, own)
        return (drops < LEG_ROOM) & (FURNITURE[0] < heights) & (heights < FURNITURE[1])

    @cached_property
    def has_body_room(self) -> Array:
        return self.is_clear(TRUNK, BODY_RADIUS).all(axis=1) & (self.openness > 0)

    @cached_property
    def has_hip_room(self) -> Array:
        return self.is_clear(HIPS, BODY_RADIUS).all(axis=1) & (self.ground[0] > KNEELING)


@dataclass(frozen=True, eq=False)
class Site:
    """A prop among obstacles, and a performer who moves only if something is in its way."""

    obstacles: Obstacles
    hull: Array  # (N, 3) of the prop
    performer: Performer
    targets: tuple[Array, ...] = ()  # (2, 3) boxes of the objects that it must reach too

    def standpoint(self) -> Performer | None:
        """Return the performer itself if nothing is in its way, or else at its best place, or None if it has none."""
        if self._is_plainly_free:
            return self.performer
        places, possible = self._around, self._possible
        is_open = places.openness[0] >= OPEN_ENOUGH * np.max(places.openness, where=possible, initial=0)
        if possible[0] and is_open and not places.cramped_hands[0]:
            return self.performer
        return next(iter(self.standpoints()), None)

    def standpoints(self) -> list[Performer]:
        """Return the performer at the best place on each side of the prop that has one, the best first."""
        places, middle = self._around, box_around(self.hull).mean(axis=0)
        turns = np.abs((places.headings - self.performer.heading + np.pi) % (2 * np.pi) - np.pi)
        costs = turns / np.pi + STEP_COST * np.abs(self._steps) + CRAMPED_HAND_COST * places.cramped_hands
        room = np.minimum(places.obstacles.nearest(places.at(HIPS))[0].min(axis=1) / places.size, AMPLE_ROOM)
        costs -= HIDDEN_COST * places.openness + NEARNESS_COST * room
        for box in self.targets:
            distance = length(places.at(ARMS[:1])[:, 0] - np.clip(middle, *box)) / places.size
            costs += FAR_TARGET_COST * np.maximum(distance - TARGET_AT_HAND, 0)
        best: dict[float, Performer] = {}
        for row in np.argsort(costs.round(6), kind="stable"):
            if self._possible[row]:
                heading = float(places.headings[row])
                best.setdefault(heading, replace(self.performer, position=places.positions[row], heading=heading))
        return list(best.values())

    def hindrance(self) -> str:
        """Return the name of the object that does most to leave the performer no place."""
        places = self._around
        reachable = self._steps <= STEPS[-1]
        if (cramped := reachable & (places.openness > 0)).any():
            return places.obstacles.commonest(places.at(TRUNK)[cramped][~places.is_clear(TRUNK, BODY_RADIUS)[cramped]])
        return places.obstacles.commonest(self._first_blocks(places))

    def check_placed(self, prop_name: str) -> None:
        """Raise if the user has put a performer's head or shoulders in an object, or one hides the prop from it.

        One that can walk may go round what hides the prop.
        """
        performer, here = self.performer, self._here
        who = f"'{performer.name}'" if performer.name else "The performer"
        if performer.name:
            sizes = length(np.ptp(here.obstacles.boxes, axis=1))
            here = replace(here, obstacles=here.obstacles.only(sizes[here.obstacles.owners] > WORN_SIZE * here.size))
        shoulders = np.array([performer.landmark(f"{side}_shoulder") for side in ("left", "right")])
        gaps, owners = here.obstacles.nearest(np.r_[shoulders, [shoulders.mean(axis=0), performer.landmark("head")]])
        if gaps.min() < CORE_RADIUS * performer.size:
            raise HandfulError(f"{who} stands in '{here.obstacles.names[owners[gaps.argmin()]]}', so move it clear.")
        if not performer.legs and here.sight_lines[0].all():
            name = here.obstacles.commonest(self._first_blocks(here))
            raise HandfulError(f"{who} cannot get at '{prop_name}' past '{name}', so move one of them.")

    def _first_blocks(self, places: _Places) -> Array:
        """Return (K, 3) points at which lines from the prop's middle to the arms, or else sight lines, are blocked."""
        blocked, points = places.obstacles.crossings(box_around(self.hull).mean(axis=0), places.at(ARMS))
        return points[blocked] if blocked.any() else places.sight_lines[1][places.sight_lines[0]]

    def _places(self, positions: Array, headings: Array, depth: float) -> _Places:
        """Return candidate places with the obstacles round them, down to `depth` below the waist."""
        size, (low, high), boxes = self.performer.size, box_around(self.hull, CONTENTS), self.obstacles.boxes
        box = box_around(np.r_[positions, self.hull], (WAITING_HANDS.max() + 2 * HAND_RADIUS) * size)
        box[:, 2] += np.array([-depth, TRUNK[-1, 2]]) * size
        near = self.obstacles.within(*box)
        contents = ((boxes[:, 0] > low) & (boxes[:, 1] < high)).all(axis=1)
        return _Places(near.only(~contents[near.owners]), self.hull, positions, headings, size)

    @cached_property
    def _here(self) -> _Places:
        """The performer's own place alone."""
        return self._places(self.performer.position[None], np.array([self.performer.heading]), LEG_ROOM)

    @cached_property
    def _is_plainly_free(self) -> bool:
        """Whether the performer can stay, to judge by its own place alone, which spares reading the whole room."""
        here = self._here
        free = here.has_body_room & here.has_hip_room & (here.ground[0] >= LEG_ROOM) & (here.cramped_hands == 0)
        return bool(free[0] and here.openness[0] >= OPEN_ENOUGH)

    @cached_property
    def _steps(self) -> Array:
        """(N,) how far back from an easy reach each place of `_around` is."""
        return np.r_[0, np.tile(np.r_[STEPS, FLOOR_PROBES], len(TURNS))]

    @cached_property
    def _around(self) -> _Places:
        """The performer's own place, and then rings of places that face the prop."""
        performer, middle = self.performer, box_around(self.hull).mean(axis=0)
        headings = np.repeat(performer.heading + TURNS, len(STEPS) + len(FLOOR_PROBES))
        ways = np.c_[-np.sin(headings), np.cos(headings), 0 * headings]
        beside = (ways @ (self.hull - middle).T).max(axis=1) + BELLY_ROOM * performer.size
        distances = np.maximum(EASY_REACH * performer.size, beside) + self._steps[1:] * performer.size
        positions = np.r_[middle[:2], performer.position[2]] + distances[:, None] * ways
        positions, headings = np.r_[[performer.position], positions], np.r_[performer.heading, headings]
        return self._places(positions, headings, LEG_ROOM + FURNITURE[1])

    @cached_property
    def _possible(self) -> Array:
        """(N,) the places with room to stand or sit. Without any, those where the performer kneels.

        It gets onto furniture only for a prop that cannot be reached from beside that, as in the middle of a bed.
        """
        places = self._around
        possible = (self._steps <= STEPS[-1]) & places.has_body_room
        if (beside := possible & ~places.on_furniture).any():
            possible = beside
        if (standing := possible & places.has_hip_room).any():
            return standing
        drops = places.ground[0]
        lowest = np.max(drops, where=possible & (drops < KNEELING), initial=0)
        return possible & (drops > lowest - SAME_LEVEL)
