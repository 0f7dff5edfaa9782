"""The floor round a character, seen from above: where it can stand, and its way there.

All is in the space of its stances: adult metres from between its feet, as the user has left them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter1d, map_coordinates
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from ..arrays import UP, Array, length
from .mesh import Mesh
from .obstacles import Obstacles, box_around

CELL, MARGIN = 0.07, 1.6  # of the grid, and how far it extends past the start and the goal
STEP_OVER, KNEE_HIGH = 0.03, 0.3  # the height of what feet need not avoid, and of what the hips pass over
HEADROOM = 0.3  # above the shoulders
FLATTENED = 0.005  # the factor on heights that lays the obstacles on the floor, with their upright faces kept
UNDERFOOT = 0.06  # above and below the feet, within which a surface is the floor
SQUEEZE, BODY_ROOM, WALKING_ROOM = 0.12, 0.25, 0.46  # from an obstacle: the least, to stand, and to walk at ease
FEET_ROOM = 0.08  # by which low things and the floor's edge count as further off, since only the feet meet them
CRAMPED_COST = 25.0  # times a way's length, where it has no more room than SQUEEZE
SMOOTHING = 0.16  # metres of a way over which its corners are rounded
NEIGHBOURS = np.array([(1, 0), (0, 1), (1, 1), (1, -1), (2, 1), (1, 2), (2, -1), (1, -2)])


@dataclass(frozen=True, eq=False)
class FloorPlan:
    corner: Array  # (2,) the place of the first cell
    room: Array  # (X, Y) from each cell to the nearest obstacle
    start: Array  # (2,)

    @staticmethod
    def of(meshes: Sequence[Mesh], people: Array, start: Array, goal: Array, shoulder_height: float) -> FloorPlan:
        """Return the plan round two (2,) places, among meshes and the (N, 2) places of other people."""
        low, high = box_around(np.c_[[start, goal], np.zeros(2)], MARGIN)
        cells = np.stack(np.meshgrid(*(np.arange(low[n], high[n], CELL) for n in range(2)), indexing="ij"), axis=-1)
        points = np.concatenate([cells, np.zeros((*cells.shape[:2], 1))], axis=-1)
        obstacles = Obstacles.of(meshes).within(low, high * [1, 1, 0] + (shoulder_height + HEADROOM) * UP)
        tops, room = obstacles.face_boxes[:, 1, 2], np.full(cells.shape[:2], MARGIN)
        for chosen, spared in ((tops > KNEE_HIGH, 0.0), ((tops > STEP_OVER) & (tops <= KNEE_HIGH), FEET_ROOM)):
            flat = replace(obstacles.only(chosen), vertices=obstacles.vertices * [1, 1, FLATTENED])
            room = np.minimum(room, _spared(flat.nearest(points)[0], spared))
        for place in people:
            room = np.minimum(room, length(cells - place) - BODY_ROOM)
        ground = obstacles.only((tops > -UNDERFOOT) & (obstacles.face_boxes[:, 0, 2] < UNDERFOOT))
        if ground.nearest(np.r_[start, 0])[0] < UNDERFOOT:  # with no floor under the feet, any place is as good
            room = np.minimum(
                room, _spared(CELL * (distance_transform_edt(ground.nearest(points)[0] < UNDERFOOT) - 1), FEET_ROOM)
            )
        return FloorPlan(low[:2], room, start)

    def room_at(self, places: Array) -> Array:
        """Return the (...) distances of (..., 2) places from the nearest obstacle."""
        return map_coordinates(self.room, np.moveaxis(places - self.corner, -1, 0) / CELL, order=1, mode="nearest")

    def effort(self, places: Array) -> Array:
        """Return the (N,) lengths of the ways to (N, 2) places, with more for cramped ones; infinity for none."""
        return self._ways[0][self._cells(places)]

    def way_to(self, place: Array) -> Array:
        """Return (N, 2) places, about a cell apart, from the start to a (2,) place that has a finite `effort`."""
        straight = np.linspace(self.start, place, int(length(place - self.start) / CELL) + 2)
        room = self.room_at(straight)
        if (room > np.minimum(np.linspace(room[0], room[-1], len(room)), WALKING_ROOM) - CELL).all():
            return straight
        cells = [int(self._cells(place[None])[0])]
        while (earlier := self._ways[1][cells[-1]]) >= 0:
            cells.append(earlier)
        corners = self.corner + CELL * np.transpose(np.unravel_index(cells[::-1], self.room.shape))
        corners = np.r_[[self.start], corners[1:-1], [place]]
        along = np.cumsum(np.r_[0, length(np.diff(corners, axis=0))])
        even = np.transpose(
            [np.interp(np.linspace(0, along[-1], int(along[-1] / CELL) + 2), along, x) for x in corners.T]
        )
        mirrored = np.pad(even, ((len(even) - 1,) * 2, (0, 0)), "reflect", reflect_type="odd")  # so that its ends stay
        return gaussian_filter1d(mirrored, SMOOTHING / CELL, axis=0)[len(even) - 1 : 1 - len(even)]

    def _cells(self, places: Array) -> Array:
        return np.ravel_multi_index(
            tuple(np.rint((places - self.corner) / CELL).astype(int).T), self.room.shape, "clip"
        )

    @cached_property
    def _ways(self) -> tuple[Array, Array]:
        """For each cell, the effort of the way there and the cell before it."""
        (width, depth), room = self.room.shape, self.room.ravel()
        costs = 1 + CRAMPED_COST * (np.maximum(WALKING_ROOM - room, 0) / (WALKING_ROOM - SQUEEZE)) ** 2
        here = np.argwhere(np.ones((width, depth), bool))
        there = here + NEIGHBOURS[:, None]
        kinds, first = np.nonzero(((there >= 0) & (there < (width, depth))).all(axis=2))
        second, source = there[kinds, first] @ [depth, 1], self._cells(self.start[None])[0]
        free = np.minimum(room[first], room[second]) > min(SQUEEZE, room[source] - CELL / 2)
        efforts = CELL * length(NEIGHBOURS)[kinds] * (costs[first] + costs[second]) / 2
        graph = coo_array(
            (efforts[free], (first[free].astype(np.int32), second[free].astype(np.int32))), (len(room),) * 2
        )
        return dijkstra(graph.tocsr(), directed=False, indices=source, return_predecessors=True)


def _spared(room: Array, spared: float) -> Array:
    """Return distances with a little added, but for those of the cells that are in the thing itself."""
    return room + np.minimum(room, spared)
