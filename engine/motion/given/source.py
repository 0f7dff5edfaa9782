"""The source of motion for a prop that the user has animated: hands take it, follow it and let go."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, rigid, transform
from ...errors import DeadEnd
from ...grasp.search import Grasp
from ...hand.joints import Posture
from ...hand.paths import backwards
from ...hand.skeleton import Side
from ...language.plan import Step
from ...maths.easing import ease
from ...request import HandChoice
from ..builder import FIRST_MOMENT, LAG, Approach, MotionBuilder
from ..flight.catch import Catch, catching_sides
from ..flight.free_hand import go_to_rest
from ..grasp_task import GraspTask
from ..scripted.hand_choice import PATIENCE, as_it_stands, is_pinched
from ..scripted.one_hand import working_slide
from ..timeline import Segment
from .prop_path import QUICKEST_REACH, RELEASE_SECONDS, moves
from .throws import release_into_flight
from .trajectory import PathGraspTask, Trajectory

SLIDE_SECONDS, SLIDE_HEIGHT = 0.65, 0.05  # that a change of grip takes, and the metres that it needs under the prop
FOLLOW_RAMP = (0.15, 0.65)  # shares of a reach over which the hand takes on the prop's motion
RELEASE_SHARE = 0.45  # of the time between two holds, which leaves the rest for the next reach
WAITS_TO_CATCH = 2.4  # seconds for which a hand stays up after a throw
BRIEF_RELEASE = 0.7  # seconds; with less, the hand withdraws only far enough to take hold again


def _following(way: Approach, trajectory: Trajectory, moment: float, seconds: float, leaving: bool) -> Approach:
    """Return a reach that ends at `moment`, or if `leaving` begins then, and that moves with the prop when near it."""
    centre, now = trajectory.workspace.prop.centroid, np.linalg.inv(trajectory.at_seconds(np.array([moment]))[0])

    def path(time: Array) -> Posture:
        motion = now @ trajectory.at_seconds(moment + (1 - time) * (seconds if leaving else -seconds))
        share = ease(time, *FOLLOW_RAMP)[:, None]
        turns = Rotation.from_rotvec(share * Rotation.from_matrix(motion[:, :3, :3]).as_rotvec()).as_matrix()
        centres = centre + share * (transform(motion, centre[None])[:, 0] - centre)
        return way.path(time).moved(rigid(turns, centres - turns @ centre))

    return replace(way, path=path, seconds=seconds)


@dataclass
class GivenSource:
    """Builds the hands' motion along a given path, for one attempt. The steps only say what the prop is held for."""

    builder: MotionBuilder
    trajectory: Trajectory
    hand: HandChoice
    _free_at: float = FIRST_MOMENT
    _thrown: dict[Side, Grasp] = field(default_factory=dict)  # the grasps from which the prop last flew

    def run(self, steps: tuple[Step, ...], holds: tuple[tuple[int, int | None], ...]) -> None:
        """Add the prop's path to the builder, and the hands for each hold: its frames of taking and of letting go."""
        builder, trajectory = self.builder, self.trajectory
        timeline, last = builder.timeline, len(trajectory.poses) - 1
        timeline.seconds = seconds = last / trajectory.fps
        timeline.link_segments.append(
            Segment("given", 0, seconds, lambda time, _: trajectory.at_seconds(time * seconds))
        )
        self.hand = next((step.hand for step in steps if step.hand), self.hand)
        planned = GraspTask.starting(builder, steps, self.hand)
        for (take, release), (again, _) in zip(holds, [*holds[1:], (None, None)]):
            frames = np.arange(take, (last if release is None else release) + 1)
            task = PathGraspTask(builder, planned.spec, planned.steps, trajectory, frames)
            given = bool(builder.given)
            if not builder.grasps:
                (self._catch if self._arrives(take) else self._take)(task, take)
            if not (given or self._arrives(take) or trajectory.keyed.flies_at(frames[-1])):
                self._settle(task, returns=release is not None)
            if release is not None:
                (self._throw if trajectory.keyed.flies_at(release) else self._release)(release, again)
        moving = np.flatnonzero(moves(trajectory.poses, trajectory.workspace.prop.outline)[holds[0][0] :])
        for frame in moving[:1]:
            builder.beat("lift", timeline.spans[0].side, (holds[0][0] + frame + 1) / trajectory.fps)
        builder.workspace = trajectory.workspace

    def _at(self, frame: int, time: float) -> None:
        """Move the builder to a time, with the prop and the performer as they are at a frame."""
        self.builder.workspace = self.trajectory.workspace_at(frame)
        self.builder.skip_to(time, self.trajectory.poses[frame])

    def _take(self, task: PathGraspTask, frame: int) -> None:
        """Add a reach that makes contact at a frame. If the clip leaves no time for one, it begins in the grasp."""
        builder, moment = self.builder, frame / self.trajectory.fps
        self._at(frame, moment)
        approaches = as_it_stands(task, self.hand)
        seconds = min(builder.reach_seconds(approaches[0]), moment - self._free_at)
        if seconds < QUICKEST_REACH and not builder.timeline.spans:
            for approach in approaches:
                builder.begin(approach.side, approach.grasp.posture, approach.grasp)
            return
        self._at(frame, moment - seconds - 1e-9)  # so that rounding does not put the contact a frame late
        builder.take(
            *(_following(way, self.trajectory, moment, seconds - LAG * n, False) for n, way in enumerate(approaches))
        )

    def _arrives(self, take: int) -> bool:
        """Return whether a hold begins with a catch, and not just before a throw."""
        flights = self.trajectory.keyed.flights
        return self.trajectory.keyed.flies_at(take) and any(each.first < take for each in flights)

    def _catch(self, task: PathGraspTask, frame: int) -> None:
        """Add a catch at a frame, by the hands that threw the prop if any did."""
        builder, trajectory, moment = self.builder, self.trajectory, frame / self.trajectory.fps
        self._at(frame, moment)
        sides = list(self._thrown) or catching_sides(builder, self.hand)
        flown = moment - max(each.first for each in trajectory.keyed.flights if each.first < frame) / trajectory.fps
        Catch(task, trajectory.at_seconds, moment, 1.0, given=True).add(sides, self._thrown or builder.given, flown)
        builder.given = {}

    def _throw(self, frame: int, again: int | None) -> None:
        """Add a release into flight at a frame. The hands go back to rest, unless they soon take hold `again`."""
        builder, trajectory, moment = self.builder, self.trajectory, frame / self.trajectory.fps
        self._at(frame, moment)
        self._thrown = dict(builder.grasps)
        release_into_flight(builder, trajectory.at_seconds, moment)
        until = builder.timeline.seconds if again is None else again / trajectory.fps
        for side in self._thrown if again is None or until - moment > WAITS_TO_CATCH else ():
            go_to_rest(builder, side, trajectory.at_seconds, min(until, moment + WAITS_TO_CATCH))
        self._free_at = max(builder.free_at[side] for side in self._thrown)

    def _settle(self, task: PathGraspTask, returns: bool) -> None:
        """Slide a tool that was pinched up into its working grip, and back again if it `returns` to the table."""
        builder, trajectory, table = self.builder, self.trajectory, self.trajectory.workspace.table_height
        if table is None or not is_pinched(task):
            return
        high = task.frames[trajectory.lowest[task.frames] > trajectory.lowest[task.frames[0]] + SLIDE_HEIGHT]
        if len(high) == 0:
            return
        frames = np.arange(high[0], (high[-1] if returns else task.frames[-1]) + 1)
        if len(frames) / trajectory.fps < SLIDE_SECONDS * (1 + 2 * returns):
            return
        self._at(frames[0], frames[0] / trajectory.fps)
        side, pinch = builder.lead, builder.grasps[builder.lead]
        if slid := working_slide(replace(task, frames=frames)):
            builder.slide(side, slid[1], frames[0] / trajectory.fps, SLIDE_SECONDS, slid[0])
            if returns:
                builder.slide(
                    side, backwards(slid[1]), frames[-1] / trajectory.fps - SLIDE_SECONDS, SLIDE_SECONDS, pinch
                )
        elif builder.setbacks < PATIENCE:
            raise DeadEnd("the prop cannot slide into its working grip")

    def _release(self, frame: int, again: int | None) -> None:
        """Add a release at a frame, short enough for the hand to take hold `again` at a later one."""
        builder, trajectory = self.builder, self.trajectory
        moment = frame / trajectory.fps
        time = RELEASE_SECONDS if again is None else RELEASE_SHARE * (again - frame) / trajectory.fps
        self._at(frame, moment)
        ways = builder.ways_out(list(builder.grasps), briefly=time < BRIEF_RELEASE)
        seconds = min(time, ways[0].seconds or time)
        builder.withdraw(
            *(_following(way, trajectory, moment, seconds, True) for way in ways), briefly=False, at=moment - 1e-9
        )
        self._free_at = moment + seconds + 1e-6
