"""What becomes of a prop once it is launched, and whether that is what the step asked for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, length, rigid, transform
from ...errors import HandfulError
from ...language.plan import Step
from ...maths.tracks import Track
from ...plan.workspace import Workspace
from ...scene.hits import hits, is_over, lies_in
from ...scene.obstacles import box_around
from ...scene.performer import FURTHEST, Performer
from ...scene.resting import SUNK
from .air import Air
from .interception import interception
from .landing import simulation_of
from .marks import Mark, target_of
from .physics import Launch, Simulation

LOOK = 1 / 60  # seconds between the moments at which a flight is judged
CLEAR_AFTER = 0.15  # seconds after which it has left the thrower
BODY_RADIUS = 0.17  # adult metres round a performer's upright axis, down to the feet
ABYSS = 3.0  # metres under everything, at which a prop has missed all that it could land on
HANDY = 0.72  # of FURTHEST, within which a prop is easily taken up again
OTHER_HAND_AFTER = 0.2  # seconds after a drop from which the other hand can catch it


@dataclass(frozen=True, eq=False)
class Outcome:
    """A flight. Times count from the release."""

    poses: Track
    lands: float
    ends: float
    miss: str = ""  # why it will not do, as a clause
    is_poor: bool = False  # it will do, but another try may do better


@dataclass(frozen=True, eq=False)
class Referee:
    """Plays out the launches of one step, from about one moment."""

    workspace: Workspace
    step: Step
    air: Air
    release: float  # in the timeline's seconds
    places: Array  # (N, 3) that the prop is sure to come near
    vessel: str | None
    catcher: str | None  # as `marks_for` takes it
    is_fetched: bool

    @cached_property
    def _simulation(self) -> Simulation:
        return simulation_of(self.workspace, self.places, self.vessel, self.is_fetched, self.release, self.air.stretch)

    def _own(self, seconds: Array) -> Array:
        return self.release + self.air.stretch * seconds

    def performer(self, key: str, seconds: float) -> Performer:
        """Return a performer in the workspace, where it stands so long after the release."""
        workspace, performer = self.workspace, self.workspace.scene.performers[key]
        time = workspace.begins + self._own(np.array([seconds])) / workspace.speed
        return performer.moved(
            workspace.from_user @ (performer.motion.at(time)[0][0] if performer.motion else np.eye(4))
        )

    def target_poses(self, seconds: Array) -> Array:
        """Return the (T, 4, 4) motions of the step's target from where the workspace has it."""
        workspace, name = self.workspace, str(self.step.target)
        target = workspace.scene.targets[name]
        if target.prop is None:
            return np.tile(np.eye(4), (len(seconds), 1, 1))
        first = transform(workspace.from_user, target.mesh.vertices)
        planned = _fitted_motion(first, workspace.targets[name].vertices)
        return workspace.motion_from_user(workspace.poses_of(target.prop, self._own(seconds))) @ np.linalg.inv(planned)

    def outcome(self, launch: Launch, mark: Mark) -> Outcome:
        if mark.purpose == "caught":
            seconds = float(mark.arc(launch.place[None], launch.gravity)[1][0])
            return Outcome(launch, seconds, seconds, self._in_the_way(launch, seconds))
        workspace, simulation = self.workspace, self._simulation
        depths = [solid.vertices[:, 2].min() for solid in simulation.solids]
        if not (depths or simulation.ground):
            raise HandfulError(f"'{workspace.handled.name}' has nothing to land on in mid-air, so give it a floor.")
        bounces = simulation.run(launch, min([*depths, *self.places[:, 2]]) - ABYSS)
        if bounces is None:
            return Outcome(launch, 0.0, 0.0, "the prop finds nothing to come to rest on")
        ends = self._catch(bounces, bounces.lands, bounces.seconds) if self.catcher else bounces.seconds
        if ends is None:
            return Outcome(bounces, 0.0, 0.0, "the prop does not come back within reach")
        times = np.r_[np.arange(0, ends, LOOK), ends]
        points = transform(bounces(times), workspace.prop.outline[:: len(workspace.prop.outline) // 40 + 1])
        miss, is_poor = self._at_target(mark, times, points) if self.step.target else ("", False)
        for key, performer in workspace.scene.performers.items():
            if _runs_into(self.performer(key, 0.0), points[times > CLEAR_AFTER]):
                miss, is_poor = miss or "the prop runs into a performer" * performer.is_seen, True
        if self.is_fetched and not self._is_handy(points[-1]):
            miss = miss or "the prop comes to rest out of reach"
        return Outcome(bounces, min(bounces.lands, ends), ends, miss, is_poor)

    def _catch(self, poses: Track, lands: float, rests: float) -> float | None:
        times, workspace = (
            np.arange(min(lands, OTHER_HAND_AFTER) if self.catcher == "other" else lands, rests, LOOK / 2),
            self.workspace,
        )
        middles = transform(poses(times), workspace.prop.centroid[None])[:, 0] if len(times) else np.zeros((0, 3))
        return interception(workspace.performer, times, middles, workspace.table_height)

    def _at_target(self, mark: Mark, times: Array, points: Array) -> tuple[str, bool]:
        """Return why a flight of (T, N, 3) points misses its target, if it does, and whether it only glances off."""
        name, (surface, mouth) = self.step.target, target_of(self.workspace, self.step.target)
        points = transform(np.linalg.inv(self.target_poses(times)), points)
        if mark.purpose == "into":
            if lies_in(surface, np.eye(4), mouth, points[-1]):
                return "", False
            if self.step.into:
                return f"the prop does not stay in '{name}'", True
        if not hits(surface, points):
            return f"the prop misses '{name}'", True
        stays = is_over(surface, np.eye(4), points[-1].mean(axis=0)) and surface.closest(points[-1])[0].min() < SUNK
        return "", mark.purpose != "at" and not stays

    def _is_handy(self, points: Array) -> bool:
        performer, table = self.workspace.performer, self.workspace.table_height
        way = points.mean(axis=0) - performer.landmark("chest")
        is_near = length(way) < HANDY * FURTHEST * performer.size and way @ performer.forward > 0
        return bool((is_near or performer.legs) and (table is None or points[:, 2].min() > table - SUNK / 4))

    def _in_the_way(self, launch: Launch, seconds: float) -> str:
        """Return what a free flight of so many seconds runs into, as a clause, or nothing."""
        workspace, times = self.workspace, np.arange(0, seconds, LOOK * 2)
        points = transform(launch(times), workspace.prop.outline[:: len(workspace.prop.outline) // 40 + 1])
        world = workspace.scene.still(workspace.to_user(box_around(points))) + workspace.movers(self._own(times), ())
        world = world.solid_things().moved(workspace.from_user)
        for crossing in world.swept(points):
            return f"'{world.names[crossing.owners[0]]}' is in the way of the throw"
        return "the prop runs into a performer" * bool(workspace.bodies.overlap(points, 0.0)[0].max() > 0)


def _runs_into(performer: Performer, points: Array) -> bool:
    """Return whether any of (..., 3) points is in the column that a performer stands in."""
    inside = length((points - performer.position)[..., :2]) < BODY_RADIUS * performer.size
    return bool((inside & (points[..., 2] < performer.landmark("head")[2])).any())


def _fitted_motion(first: Array, moved: Array) -> Array:
    """Return the (4, 4) rigid motion between two copies of (N, 3) points."""
    middles = first.mean(axis=0), moved.mean(axis=0)
    rotation = Rotation.align_vectors(moved - middles[1], first - middles[0])[0].as_matrix()
    return rigid(rotation, middles[1] - rotation @ middles[0])
