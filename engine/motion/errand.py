"""All that one grasp has to serve: the steps until the hand next lets go."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, length, rigid, transform
from ..grasp.holds import Hold
from ..grasp.wish import Wish
from ..hand.joints import Posture
from ..hand.skeleton import Side
from ..language.plan import Step
from .actions import ACTIONS
from .beats import Station
from .carrying import intrusion
from .performance import Performance
from .places import above, target_surface
from .stations import Options, overall, performer_vector, station_options

MOST_STATIONS, MOST_POSES = 3, 13  # that a grasp is tried against while it is being chosen
OVER_TARGET = {"spout": 0.05, "tip": 0.001}


def options_for(
    performance: Performance, station: Station, step: Step, side: Side, pair: bool, jitter: Array
) -> Options:
    workspace, offset, spot = performance.workspace, np.array(station.offset), None
    if station.point in ("centre", "grip") or station.landmark in ("table", "chest"):  # a mouth or an eye stays put
        offset = offset + jitter * [1, 1, not station.rests] * (station.landmark != "home" or not station.rests)
    if pair:
        offset[0] = 0
    if step.target and station.targeted:
        spot = above(target_surface(workspace, step.target))
        spot[2] += OVER_TARGET[station.point] + (
            station.offset[2] if station.axis == "up" and station.point == "tip" else 0
        )
        if not station.rests and station.axis == "forward":
            spot[2] -= min(0.04, 0.5 * np.ptp(workspace.objects[step.target].vertices[:, 2]))  # into the vessel
    return station_options(workspace, station, side, performance.pose, performance.rest, offset, spot)


def best_pose(performance: Performance, options: Options) -> Options:
    """The one option that suits the grasps that the hands have, moved clear of the table and the obstacles."""
    workspace, (spheres, radii) = performance.workspace, performance.riders()
    costs = sum(options.effort(side, grasp.posture)[0] for side, grasp in performance.grasps.items())
    extremes = options.extremes()
    if workspace.table_height is not None:
        lowest = (transform(extremes, spheres)[..., 2] - radii).min(axis=(1, 2))
        rise = np.maximum(workspace.table_height + (-0.001 if options.station.rests else 0.01) - lowest, 0)
        options.poses[:, 2, 3] += rise
        costs = costs + rise / (0.005 if options.station.rests else 0.05)
    costs = costs + 0.3 * performance.turns_to(options.poses)[1]
    order = np.argsort(costs + performance.rng.normal(0, 0.06, len(costs)))
    if workspace.to_obstacles is None or options.station.rests:
        return options[order[:1]]
    nudges = [
        (0, 0, 0),
        (0, 0, 0.03),
        (0, 0, 0.07),
        (0, -0.08, 0),
        (0.1, 0, 0.03),
        (-0.1, 0, 0.03),
        (0, 0, 0.15),
        (0, -0.15, -0.08),
    ]
    for nudge in nudges:
        shift = rigid(np.eye(3), performer_vector(workspace, options.side, nudge))
        for number in order[:4]:
            chosen = replace(options[number : number + 1], poses=shift @ options.poses[number : number + 1])
            swept = np.concatenate([chosen.extremes(share)[0] for share in (0.35, 0.7, 1.06)])
            if intrusion(workspace, swept, spheres, radii).max() <= 0:
                return chosen
    return options[order[:1]]


@dataclass(frozen=True, eq=False)
class Errand:
    performance: Performance
    hold: Hold
    steps: tuple[Step, ...]

    @property
    def part(self) -> str | None:
        return next((step.part for step in self.steps if step.part), None)

    @property
    def sets_down(self) -> bool:
        return ACTIONS[self.steps[-1].action].ending in ("put down", "let go")

    def options(self, side: Side, pair: bool = False) -> list[Options]:
        stations = [(station, step) for step in self.steps for station in ACTIONS[step.action].stations]
        stations.sort(key=lambda item: (item[0].axis is None, not item[0].gestures))
        everything = [
            options_for(self.performance, *item, side, pair, np.zeros(3)) for item in stations[:MOST_STATIONS]
        ]
        if pair and not self.hold.pair:  # both hands must mean the same pose
            return [options[options.costs.argmin()[None]] for options in everything]
        return [options[:: len(options.costs) // MOST_POSES + 1] for options in everything]

    def informed(self, wish: Wish, side: Side, at: Array | None, ahead: list[Options]) -> Wish:
        """A wish that also minds the arm and the weight: with the prop `at` a pose, and at the stations `ahead`."""
        workspace = self.performance.workspace
        arm = workspace.arm(side)
        ahead = [replace(options, coming_from=at) for options in ahead[:1]] + ahead[1:]

        def effort(postures: Posture) -> Array:
            costs = [options.effort(side, postures).min(axis=1) for options in ahead]
            if at is not None:
                held = postures.moved(at)
                costs.append(arm.discomfort(held.rotation, held.position))
            stacked = np.stack(costs, axis=1) if costs else np.zeros((len(postures), 1))
            return overall(stacked) * (1.3 if len(costs) > 1 else 1)

        poses = [options.extremes()[options.costs.argmin()] for options in ahead] + ([] if at is None else [at[None]])
        downs = -np.concatenate(poses)[:, 2, :3]
        downs = downs[[not (length(downs[:number] - down) < 0.2).any() for number, down in enumerate(downs)]]
        return replace(wish, effort=effort, downs=downs if len(wish.downs) else wish.downs)
